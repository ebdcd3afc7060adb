/* PostgreSQL's log: its slot, replica identities and bounded steps. */
#include "suites.h"

#include "support/administration.h"
#include "support/changes.h"

enum { TRANSACTIONS = 12 };

static const char *source_says(fixture *f, const char *query)
{
    list rows = rows_of_query(f->source, query);
    EXPECT(rows.count == 1);
    return rows.items[0];
}

static const char *slot_position(fixture *f)
{
    return source_says(f, "SELECT confirmed_flush_lsn::text FROM pg_replication_slots");
}

static void expect_positions(fixture *f, const char *left, const char *relation, const char *right)
{
    EXPECT(left != NULL && right != NULL);
    expect_query(f->source,
                 text_format("SELECT ('%s'::pg_lsn %s '%s'::pg_lsn)::text", left, relation, right),
                 "true");
}

static void advance_only_after_the_commit(fixture *f)
{
    const char *before = slot_position(f);
    const char *written = source_says(f, "SELECT pg_current_wal_insert_lsn()::text");
    rows_insert(f->source, "items", "2,bee,NULL");
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_MERGE);
    expect_text("the slot's position", slot_position(f), before);
    expect_success(run_step(run, INCLOAD_STEP_COMMIT));

    const incload_report *report = incload_run_get_report(run, f->pipeline);
    expect_text("the old position", incload_report_get_old_position(report),
                incload_report_get_new_position(f->report));
    expect_positions(f, incload_report_get_new_position(report), ">", written);
    expect_positions(f, incload_report_get_new_position(report), "=", slot_position(f));
    EXPECT(incload_report_get_lag(report) == 0);
}

static void advance_past_other_tables(fixture *f)
{
    database_run(f->source, "CREATE TABLE other AS SELECT n FROM generate_series(1, 2000) n");
    const char *written = source_says(f, "SELECT pg_current_wal_lsn()::text");
    database_run(f->source, "INSERT INTO other VALUES (0)");
    load_nothing(f);
    expect_positions(f, slot_position(f), ">=", written);
    EXPECT(incload_report_get_lag(f->report) == 0);
}

/* With its begin and commit a transaction has five messages, so a step of 12 ends in the third. */
static void catch_up_in_steps(fixture *f)
{
    for (int i = 0; i < TRANSACTIONS; i++) {
        database_run_with(f->source,
                          "INSERT INTO items SELECT # * 3 + n, 'a' FROM generate_series(1, 3) n",
                          text_format("%d", i));
    }
    size_t runs = 0;
    size_t loaded = 0;
    do {
        fixture_load(f);
        list rows = rows_of_table(f->target, "loaded", "id");
        EXPECT(rows.count > loaded || incload_report_get_lag(f->report) == 0);
        EXPECT(rows.count % 3 == 0 && rows.count <= loaded + 9);
        loaded = rows.count;
        expect_rows(
            "the rows so far", rows,
            rows_of_query(f->source, text_format("SELECT id FROM items WHERE id <= %zu", loaded)));
        runs++;
    } while (incload_report_get_lag(f->report) > 0);
    EXPECT(runs >= TRANSACTIONS / 3);
    expect_copy_of_items(f);
}

static void be_impatient(fixture *f)
{
    fixture_connect(f);
    incload_db_set_lock_timeout(f->source_db, 200);
}

static void read_as_a_replicator(fixture *f)
{
    f->source_connection = database_add_login(f->source, "replicator", "SELECT")->connection;
    database_run(f->source, "ALTER ROLE replicator REPLICATION");
    fixture_restart(f);
}

#define DROP_SLOT IN_SOURCE("SELECT pg_drop_replication_slot('feed')")
#define MAKE_SLOT IN_SOURCE("SELECT pg_create_logical_replication_slot('feed', 'pgoutput')")
#define MENDED REFRESH, LOAD("9,ant"), PUT("2,bee"), LOAD("2,bee; 9,ant")

static const scenario slots[] = {
    {"the slot advances only after the commit, to the report's position",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, CALL(advance_only_after_the_commit), TARGET_HOLDS("1,ant; 2,bee")}},
    {"the slot advances when only other tables change",
     ALL_PAIRS,
     DEFAULTS,
     {
         PUT("1,ant"),
         LOAD_COPY,
         CALL(advance_past_other_tables),
         TARGET_SAYS("SELECT rows_inserted FROM incload_log", "1"),
         REKEY(1, 9),
         LOAD("9,ant"),
     }},
    {"a backlog is read in steps of whole transactions",
     ALL_PAIRS | ONE_HANDLE,
     {.messages = 12},
     {LOAD(""), CALL(catch_up_in_steps)}},
    {"a transaction larger than the step is not split",
     EACH_ENGINE,
     {.messages = 1},
     {LOAD(""), FILL(100, "n, 'a'"), LOAD_COPY}},
    {"a dropped slot has lost the position",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, REKEY(1, 9), DROP_SLOT, POSITION_LOST, POSITION_LOST, MENDED}},
    {"so has one that was made again",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, REKEY(1, 9), DROP_SLOT, MAKE_SLOT, POSITION_LOST, MENDED}},
    {"so has one that someone else advanced",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, REKEY(1, 9),
      IN_SOURCE("SELECT pg_replication_slot_advance('feed', pg_current_wal_lsn())"), POSITION_LOST,
      MENDED}},
    {"a table that left the publication is not stale in silence",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, IN_SOURCE("ALTER PUBLICATION feed DROP TABLE items"), REKEY(1, 9),
      FOLLOWS_OR_ASKS, PUT("2,bee"), LOAD("2,bee; 9,ant")}},
    {"nor is one whose publication was dropped",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, IN_SOURCE("DROP PUBLICATION feed"), REKEY(1, 9), FOLLOWS_OR_ASKS,
      PUT("2,bee"), LOAD("2,bee; 9,ant")}},
    {"making the slot waits for open transactions, and then is busy",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {
         CALL(be_impatient),
         IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (1, 'late', NULL)"),
         REFUSED(INCLOAD_ERROR_BUSY, ""),
         IN_OTHER_SESSION("COMMIT"),
         RESTART,
         TRAIL("1: S late"),
     }},
    {"once it is set up, reading needs only REPLICATION and SELECT",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, CALL(read_as_a_replicator), REKEY(1, 9), LOAD("9,ant")}},
    {"a table without a replica identity is refused, and stays writable",
     EACH_ENGINE,
     {REPEATED_IDS},
     {
         PUT("1,ant"),
         NOTE_OBJECTS,
         REFUSED(INCLOAD_ERROR_UNSUPPORTED, "replica identity"),
         NOTHING_ADDED,
         IN_SOURCE("ALTER TABLE items ADD PRIMARY KEY (id), REPLICA IDENTITY NOTHING"),
         NOTE_OBJECTS,
         REFUSED(INCLOAD_ERROR_UNSUPPORTED, "replica identity"),
         NOTHING_ADDED,
         RENAME(1, "asp"),
     }},
    {"the replica identity must cover the pipeline's key",
     EACH_ENGINE,
     {.key = "name", .columns = "name VARCHAR(20) NOT NULL UNIQUE, stamp @STAMP"},
     {
         PUT("1,ant; 2,bee"),
         NOTE_OBJECTS,
         REFUSED(INCLOAD_ERROR_UNSUPPORTED, "replica identity"),
         NOTHING_ADDED,
         IN_SOURCE("ALTER TABLE items REPLICA IDENTITY USING INDEX items_name_key"),
         LOAD_COPY,
         RENAME(1, "asp"),
         REMOVE(2),
         LOAD("1,asp"),
     }},
    {"a full identity needs no key in the table",
     EACH_ENGINE,
     {REPEATED_IDS, AUDIT_TRAIL},
     {
         IN_SOURCE("ALTER TABLE items REPLICA IDENTITY FULL"),
         PUT("1,ant; 2,bee"),
         FOLLOWS,
         RENAME(1, "asp"),
         REKEY(2, 9),
         TRAIL("1: S ant, U asp; 2: S bee, D; 9: I bee"),
     }},
    {"a slot's name has small letters, digits and underscores",
     EACH_ENGINE,
     {.feed = "Odd-Name"},
     {NOTE_OBJECTS, REFUSED(INCLOAD_ERROR_USAGE, "slot"), NOTHING_ADDED}},
};

static const scenario other_engines[] = {
    {"other engines have none",
     EACH_ENGINE | NOT_FROM_POSTGRES,
     {.capture = BY_LOG},
     {REFUSED(INCLOAD_ERROR_UNSUPPORTED, "PostgreSQL")}},
};

void add_slot_tests(void)
{
    add_group_by(BY_LOG, (group){GROUP("slots", slots)});
    add_group((group){GROUP("slots", other_engines)});
}
