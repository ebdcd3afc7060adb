/* First loads: rows that are written once, loads that are resumed, and reading shared out. */
#include "suites.h"

#include "build.h"
#include "support/administration.h"
#include "support/changes.h"
#include "support/host.h"
#include "support/processes.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { ROWS = 2400, NINE_TENTHS = ROWS / 10 * 9, MOST_READ_AGAIN = ROWS / 100 * (10 + 15) };

static void die_late(void *context, const char *target, incload_step at, uint64_t rows,
                     uint64_t total)
{
    (void)context;
    (void)target;
    (void)total;
    if (at == INCLOAD_STEP_EXTRACT && rows >= NINE_TENTHS) {
        (void)raise(SIGKILL);
    }
}

static incload_pipeline *resumable(fixture *f)
{
    incload_pipeline_set_resumable_from(fixture_pipeline(f), 1000);
    return f->pipeline;
}

static list drafts(fixture *f)
{
    return database_list_tables_mentioning(f->target, "incload_draft");
}

static void die_at_nine_tenths(fixture *f)
{
    bool existed = database_has_table(f->target, "loaded");
    pid_t child = process_fork();
    if (child == 0) {
        fixture_restart(f);
        incload_control_set_progress(attach_control(f), die_late, NULL);
        run_pipeline(resumable(f));
        _exit(EXIT_SUCCESS);
    }
    process_expect_killed(child);
    EXPECT(drafts(f).count == 1);
    if (existed) {
        expect_target(f, "");
    } else {
        EXPECT(!database_has_table(f->target, "loaded"));
    }
}

static void load_resumably(fixture *f)
{
    resumable(f);
    fixture_load(f);
    EXPECT(drafts(f).count == 0);
}

static void be_refused_resumably(fixture *f)
{
    resumable(f);
    fixture_refuse(f, INCLOAD_ERROR_DATA, "name|NULL");
}

static void collate_names_exactly(fixture *f)
{
    database_run_with(f->source, "ALTER TABLE items MODIFY name CHAR(4) COLLATE # NOT NULL",
                      f->route.source->exact_collation);
}

static void expect_little_to_be_read(fixture *f)
{
    uint64_t read = incload_report_get_rows(f->report, INCLOAD_ROWS_READ);
    if (read > MOST_READ_AGAIN) {
        fail("the resumed load read %" PRIu64 " of %d rows", read, ROWS);
    }
}

static void expect_no_draft(fixture *f)
{
    EXPECT(drafts(f).count == 0);
}

static void load_step_by_step(fixture *f)
{
    incload_run *run = new_run(resumable(f));
    run_through(run, INCLOAD_STEP_MERGE);
    expect_success(incload_run_execute(run, "DELETE FROM loaded WHERE id = 7", &last_error));
    expect_success(run_step(run, INCLOAD_STEP_COMMIT));
    f->report = incload_run_get_report(run, f->pipeline);
}

#define MANY FILL(ROWS, "n, 'a'")
#define MANY_STAMPED                                                                               \
    FILL(ROWS, "n, 'a', '@d1 00:00:00'"),                                                          \
        IN_SOURCE("UPDATE items SET stamp = '@d4 00:00:00' WHERE id = 1")
#define DIES CALL(die_at_nine_tenths)
#define STARTS_ANEW CALL(load_resumably)
#define RESUMES CALL(load_resumably), CALL(expect_little_to_be_read)
#define IS_A_COPY CALL(expect_copy_of_items)
#define CHANGES_MEANWHILE                                                                          \
    IN_SOURCE(                                                                                     \
        "UPDATE items SET name = 'b', stamp = '@d5 00:00:00' WHERE id % 100 = 5;\n"                \
        "DELETE FROM items WHERE id % 100 = 7;\n"                                                  \
        "INSERT INTO items VALUES (-1, 'first', '@d5 00:00:00'), (9000, 'last', '@d5 00:00:00')")

static const scenario resumed[] = {
    {"what changed meanwhile is not lost",
     ALL_PAIRS | PLAIN_ODBC | ADOPTED,
     {.cursor = "stamp", .filter = "id > -9"},
     {MANY_STAMPED, DIES, CHANGES_MEANWHILE, RESUMES, IS_A_COPY, TARGET_KEY("id"),
      COUNTS("inserted 2378"), LOAD_NOTHING}},
    {"twice",
     EACH_ENGINE,
     {.cursor = "stamp", .filter = "id > -9", .algorithm = INCLOAD_APPEND},
     {MANY_STAMPED, DIES, CHANGES_MEANWHILE, DIES, IN_SOURCE("DELETE FROM items WHERE id = 50"),
      RESUMES, IS_A_COPY}},
    {"a snapshot of a quiet source",
     ALL_PAIRS,
     {.algorithm = INCLOAD_REPLACE, .filter = "id > 0"},
     {MANY, DIES, RESUMES, IS_A_COPY}},
    {"a snapshot of a changed source",
     ALL_PAIRS,
     {.algorithm = INCLOAD_REPLACE, .filter = "id > 0"},
     {MANY, DIES, IN_SOURCE("UPDATE items SET name = 'b' WHERE id = 5"), STARTS_ANEW, IS_A_COPY}},
    {"PostgreSQL tells which rows of a snapshot changed",
     ALL_PAIRS | FROM_POSTGRES,
     {.algorithm = INCLOAD_REPLACE},
     {MANY, DIES, IN_SOURCE("UPDATE items SET name = 'b' WHERE id = 5"), RESUMES, IS_A_COPY}},
    {"rows that left the filter",
     EACH_ENGINE,
     {.cursor = "stamp", .filter = "name = 'a'"},
     {MANY_STAMPED, DIES, CHANGES_MEANWHILE, RESUMES,
      SAME_ROWS("SELECT id, name FROM loaded", "SELECT id, name FROM items WHERE name = 'a'")}},
    {"into an empty table of the user's",
     ALL_PAIRS,
     {.cursor = "stamp", .filter = "id > -9"},
     {TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20), stamp @STAMP", ""), MANY_STAMPED,
      DIES, CHANGES_MEANWHILE, RESUMES, IS_A_COPY}},
    {"history has the date of the run that ends it",
     EACH_ENGINE,
     {HISTORY(FULL), .filter = "id > 0"},
     {MANY, AT("@d1"), DIES, AT("@d2"), RESUMES, IN_SOURCE("DELETE FROM items WHERE id > 1"),
      AT("@d3"), STARTS_ANEW,
      TARGET_SAYS("SELECT valid_from, valid_to, COUNT(*) FROM loaded GROUP BY valid_from, valid_to",
                  "@d2,@d3,2399; @d2,@end,1")}},
    {"a row that was flagged meanwhile",
     EACH_ENGINE | TO_POSTGRES,
     {HISTORY(DELETES), FLAGGED},
     {FILL(ROWS, "n, 'a', CASE WHEN n = 2 THEN 'D' END"), AT("@d1"), DIES,
      IN_SOURCE("UPDATE items SET op = 'D' WHERE id = 3"), RESUMES,
      TARGET_SAYS("SELECT id FROM loaded WHERE id < 5", "1; 4"), COUNTS("inserted 2398")}},
    {"a composite key of text",
     ALL_PAIRS,
     {.algorithm = INCLOAD_REPLACE,
      .filter = "id > 0",
      .definition = "id INTEGER NOT NULL, name VARCHAR(20) NOT NULL, PRIMARY KEY (name, id)"},
     {FILL(ROWS, "n, CASE n % 3 WHEN 0 THEN 'it''s' WHEN 1 THEN 'B' ELSE 'é' END"), DIES, RESUMES,
      IS_A_COPY}},
    {"a column that was added meanwhile",
     EACH_ENGINE,
     {.cursor = "stamp", .filter = "id > 0"},
     {MANY_STAMPED, DIES, IN_SOURCE("ALTER TABLE items ADD legs INTEGER DEFAULT 6"), STARTS_ANEW,
      IS_A_COPY}},
    {"a run that is not resumable drops the draft",
     EACH_ENGINE,
     {.cursor = "stamp", .filter = "id > 0"},
     {MANY_STAMPED, DIES, LOAD_COPY, CALL(expect_no_draft)}},
    {"so does uninstalling",
     EACH_ENGINE,
     {.cursor = "stamp", .filter = "id > 0"},
     {MANY_STAMPED, DIES, UNINSTALL, CALL(expect_no_draft), LOAD_COPY}},
    {"the host's SQL finds the table",
     EACH_ENGINE,
     {.cursor = "stamp", .filter = "id > 0"},
     {MANY_STAMPED, CALL(load_step_by_step), CALL(expect_no_draft),
      IN_SOURCE("DELETE FROM items WHERE id = 7"), IS_A_COPY}},
    {"a key that the rows do not satisfy",
     EACH_ENGINE,
     {.key = "name", .sequence = "id", .filter = "id > 0"},
     {FILL(ROWS, "n, CASE WHEN n > 2000 THEN 2000 ELSE n END"), STARTS_ANEW,
      SAME_ROWS("SELECT id, name FROM loaded", "SELECT MAX(id), name FROM items GROUP BY name")}},
    {"a bad row that is corrected with no new cursor",
     EACH_ENGINE,
     {.cursor = "id", .overlap = "5"},
     {TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL", ""),
      FILL(ROWS, "n, NULLIF(n, 3)"), CALL(be_refused_resumably),
      IN_SOURCE("UPDATE items SET name = 'mended' WHERE id = 3"), STARTS_ANEW, IS_A_COPY}},
    {"a refresh does not trust the cursor",
     EACH_ENGINE,
     {.cursor = "stamp", .filter = "id > 0"},
     {MANY_STAMPED, DIES, IN_SOURCE("UPDATE items SET name = 'b' WHERE id = 5"), REFRESH,
      STARTS_ANEW, IS_A_COPY}},
    {"a filter that reads another table",
     EACH_ENGINE,
     {.cursor = "stamp", .filter = "id NOT IN (SELECT id FROM barred)"},
     {MANY_STAMPED, IN_SOURCE("CREATE TABLE barred (id INTEGER);\nINSERT INTO barred VALUES (5)"),
      DIES, IN_SOURCE("UPDATE barred SET id = 6"), STARTS_ANEW,
      TARGET_SAYS("SELECT id FROM loaded WHERE id IN (5, 6)", "5")}},
    {"a key that compares in another order than it sorts",
     EACH_ENGINE | TO_MARIADB,
     {.algorithm = INCLOAD_REPLACE,
      .definition = "id INTEGER NOT NULL, name CHAR(4) NOT NULL, PRIMARY KEY (name, id)"},
     {CALL(collate_names_exactly),
      FILL(ROWS, "n, ELT(n % 4 + 1, 'a', CONCAT('a', CHAR(9)), 'b', CONCAT('b', CHAR(10)))"),
      STARTS_ANEW, IS_A_COPY}},
    {"a key that does not come back from its literal",
     EACH_ENGINE | TO_MARIADB,
     {.algorithm = INCLOAD_APPEND,
      .definition =
          "id INTEGER NOT NULL, name VARCHAR(4) CHARACTER SET cp932 NOT NULL, PRIMARY KEY (name, id)"},
     {FILL(ROWS, "n, ELT(n % 2 + 1, _cp932 X'8790', _cp932 X'81E0')"), STARTS_ANEW,
      SAME_ROWS("SELECT id FROM loaded", "SELECT id FROM items")}},
    {"a draft that the state has forgotten",
     EACH_ENGINE,
     {.cursor = "stamp", .filter = "id > 0"},
     {MANY_STAMPED, DIES, IN_TARGET("DELETE FROM incload_state"), STARTS_ANEW, IS_A_COPY}},
    {"a view that waits for the table",
     EACH_ENGINE | TO_SQLITE,
     {.algorithm = INCLOAD_REPLACE, .filter = "id > 0"},
     {MANY, IN_TARGET("CREATE VIEW names AS SELECT name FROM loaded"), STARTS_ANEW,
      SAME_ROWS("SELECT name FROM names", "SELECT name FROM items")}},
};

static const scenario resumed_by_changes[] = {
    {"the changes join a load that was resumed",
     EACH_ENGINE,
     DEFAULTS,
     {MANY_STAMPED, DIES, CHANGES_MEANWHILE, STARTS_ANEW, CALL(expect_target_to_follow), REMOVE(1),
      PUT("9001,new"), FOLLOWS}},
};

static void read_over_three_connections(fixture *f)
{
    incload_pipeline_set_source_connections(fixture_pipeline(f), 3);
}

static void count_readers(void *context, const char *target, incload_step at, uint64_t rows,
                          uint64_t total)
{
    fixture *f = context;
    (void)target;
    (void)total;
    if (at == INCLOAD_STEP_EXTRACT && rows) {
        expect_query(
            f->source,
            "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'BEGIN%COPY%'",
            HAVE_LIBPQ ? "3" : "0");
    }
}

static void change_the_source_after_its_snapshot(fixture *f)
{
    list before = rows_of_table(f->source, "items", NULL);
    incload_control_set_progress(attach_control(f), count_readers, f);
    incload_run *run = new_run(f->pipeline);
    run_through(run, INCLOAD_STEP_BEGIN);
    database_run(f->source, "UPDATE items SET name = 'late' WHERE id % 10 = 0");
    expect_success(run_on_after(run, INCLOAD_STEP_BEGIN));
    expect_rows("the target", rows_of_table(f->target, "loaded", NULL), before);
}

static void ask_for_no_connection(fixture *f)
{
    incload_pipeline_set_source_connections(fixture_pipeline(f), 0);
    expect_failure(incload_pipeline_run(f->pipeline, NULL, &last_error), INCLOAD_ERROR_USAGE,
                   "source connections");
}

static void publish_all_of_the_target(fixture *f)
{
    database_keep_free_of_slots(f->target);
    database_run(f->target, "CREATE PUBLICATION everything FOR ALL TABLES");
}

static void renumber_a_staged_row(fixture *f)
{
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_EXTRACT);
    const char *stage = incload_run_get_stage(run, f->pipeline);
    expect_success(incload_run_execute(run, text_format("UPDATE %s SET id = 9 WHERE id = 1", stage),
                                       &last_error));
    expect_success(run_on_after(run, INCLOAD_STEP_EXTRACT));
}

#define DATED_BY_DAY HISTORY(EVENTS), FLAGGED, .time_column = "day"

static const scenario scenarios[] = {
    {"several readers share one snapshot",
     ALL_PAIRS | FROM_POSTGRES,
     {.algorithm = INCLOAD_REPLACE},
     {FILL(20000, "n, 'a'"), CALL(read_over_three_connections),
      CALL(change_the_source_after_its_snapshot), LOAD_COPY}},
    {"where no snapshot can be shared, one reads",
     ALL_PAIRS | NOT_FROM_POSTGRES,
     {.algorithm = INCLOAD_REPLACE},
     {MANY, CALL(read_over_three_connections), LOAD_COPY}},
    {"a pipeline needs a reader", EACH_ENGINE | TO_SQLITE, DEFAULTS, {CALL(ask_for_no_connection)}},
    {"flagged rows are left out",
     ALL_LANES,
     {FLAGGED},
     {INSERT("1,ant,I; 2,bee,D"), LOAD("1,ant,I"), COUNTS("read 2, inserted 1, deleted 0"),
      TARGET_KEY("id")}},
    {"also where the database publishes all its tables",
     EACH_ENGINE | TO_POSTGRES,
     {FLAGGED},
     {CALL(publish_all_of_the_target), INSERT("1,ant,I; 2,bee,D"), LOAD("1,ant,I"),
      SOURCE_BECOMES("1,asp,U"), LOAD("1,asp,U"),
      TARGET_SAYS("SELECT relreplident FROM pg_class WHERE relname = 'loaded'", "d")}},
    {"history remembers them for a late row",
     ALL_LANES,
     {HISTORY(DELETES), FLAGGED},
     {OFFER("@d2", "1,a,I; 2,b,D"), LOAD("1,a,@d2,@end"), COUNTS("read 2, inserted 1"),
      OFFER("@d1", "2,b,I"), LOAD("1,a,@d2,@end; 2,b,@d1,@d2")}},
    {"so it does where each row has its time",
     ALL_LANES,
     {DATED_BY_DAY},
     {INSERT("1,a,I,@d2; 2,b,D,@d3"), LOAD("1,a,@d2,@end"), TARGET_KEY("id,valid_from"),
      SOURCE_BECOMES("2,b,I,@d1"), LOAD("1,a,@d2,@end; 2,b,@d1,@d3")}},
    {"each such time is checked",
     EACH_ENGINE,
     {DATED_BY_DAY, .horizon = "@d2"},
     {INSERT("1,a,I,@d2; 4711,a,D,NULL"), REFUSED(INCLOAD_ERROR_DATA, "4711"),
      SOURCE_BECOMES("1,a,I,@end"), REFUSED(INCLOAD_ERROR_DATA, "open end"),
      SOURCE_BECOMES("1,a,I,@d2; 2,a,D,@d1"), REFUSED(INCLOAD_ERROR_DATA, "horizon")}},
    {"the host edits a stage that has deletes",
     EACH_ENGINE,
     {DATED_BY_DAY},
     {INSERT("1,a,I,@d2; 9,a,D,@d3"), CALL(renumber_a_staged_row), TARGET_HOLDS("9,a,@d2,@d3")}},
    {"a duplicate after many rows",
     ALL_LANES,
     {.keyless = true, .key = "id"},
     {FILL(80000, "n, 'a'"), INSERT("5,a"), CALL(fixture_load), TARGET_KEY("id"),
      TARGET_SAYS("SELECT name, COUNT(*), MIN(id), MAX(id) FROM loaded GROUP BY name",
                  "a,80000,1,80000")}},
    {"a NULL key gets no number",
     ALL_LANES,
     {.keyless = true, .key = "id"},
     {INSERT("1,ant; NULL,bee"), REFUSED(INCLOAD_ERROR_DATA, "id|NULL")}},
};

void add_first_load_tests(void)
{
    add_group((group){GROUP("first loads, resumed", resumed)});
    add_group_by(BY_CHANGES, (group){GROUP("first loads, resumed", resumed_by_changes)});
    add_group((group){GROUP("first loads", scenarios)});
}
