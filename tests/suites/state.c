/* The library's own tables: whose state it is, where it is kept, and the run log. */
#include "suites.h"

#include <string.h>

static void move_the_source(fixture *f)
{
    database *moved = database_create(f->route.source, ROLE_OTHER);
    database_run(moved, "CREATE TABLE items (id INTEGER NOT NULL PRIMARY KEY, name VARCHAR(20))");
    rows_insert(moved, "items", "1,unseen; 5000,bee; 5001,cat");
    incload_pipeline_set_source_db(fixture_pipeline(f), open_db(moved->connection));
}

static void expect_only_the_target_table(fixture *f)
{
    expect_query(f->target, f->route.target->list_tables, "loaded");
}

static void create_state_from_its_ddl(fixture *f)
{
    fixture_connect(f);
    char *owned = NULL;
    expect_success(incload_db_get_state_ddl(&owned, f->target_db, &last_error));
    list statements = text_split(owned, ";\n");
    incload_string_free(owned);

    EXPECT(database_list_tables(f->target).count == 0);
    EXPECT(statements.count > 1 && strcmp(statements.items[statements.count - 1], "") == 0);
    database *administrator = database_join_untouched(f->target);
    for (size_t i = 0; i + 1 < statements.count; i++) {
        database_run_verbatim(administrator, statements.items[i]);
    }
    expect_query(
        f->target, f->route.target->list_tables,
        "incload_digests; incload_format; incload_log; incload_rejects; incload_state; incload_watermarks");
}

/* The role may write the tables that exist, and make temporary ones, but no others. */
static void load_as_a_role_that_cannot_create(fixture *f)
{
    if (f->route.target == &mysql) {
        skip("MySQL cannot open a temporary table twice in one statement, so stages need CREATE");
    }
    database_run_with(f->target, f->route.target->add_reader, f->target->name);
    database_run(
        f->target,
        f->route.target == &postgres
            ? "GRANT ALL ON ALL TABLES IN SCHEMA public TO reader; GRANT TEMPORARY ON DATABASE @DATABASE TO reader"
            : "GRANT INSERT, UPDATE, DELETE, CREATE TEMPORARY TABLES ON @DATABASE.* TO reader");
    fixture_restart(f);
    f->target_db = open_db(text_format("%s;Uid=reader;Pwd=reader", f->target->connection));
}

static void load_as_a_role_that_creates_only_in_the_annex(fixture *f)
{
    database_run_with(f->target, f->route.target->add_reader, f->target->name);
    database_run(f->target,
                 "CREATE SCHEMA @ANNEX;\nGRANT ALL ON @ANNEX.* TO reader;\n"
                 "GRANT INSERT, UPDATE, DELETE ON @DATABASE.* TO reader");
    f->target_db = open_db(text_format("%s;Uid=reader;Pwd=reader", f->target->connection));
    keep_state_in_the_annex(f);
}

static void poll_without_creating_a_table(fixture *f)
{
    const char *created = "SHOW GLOBAL STATUS LIKE 'Com_create_table'";
    list before = rows_of_query(f->target, created);
    load_nothing(f);
    expect_rows("the count of CREATE TABLE", rows_of_query(f->target, created), before);
}

static void expect_the_same_state(fixture *f)
{
    expect_copy(f->target, "incload_state", f->target, "before_poll");
}

static void step_keep_log(fixture *f, const step *self)
{
    incload_db_set_log_retention(f->target_db, (uint32_t)self->number);
}

#define KEEP_LOG(days) STEP(step_keep_log, .number = (days))
#define DATE_LOG(when)                                                                             \
    IN_TARGET("UPDATE incload_log SET started_at = '" when "', ended_at = '" when "'")
#define LOG_HAS(inserted) TARGET_SAYS("SELECT rows_inserted FROM incload_log", inserted)
#define TEN_DAYS_AGO "@now-864000"

static const scenario scenarios[] = {
    {"a refresh reads everything once",
     EACH_ENGINE | GENERIC,
     {.cursor = "id"},
     {
         INSERT("1,a; 2,a; 5000,a"),
         LOAD_COPY,
         SOURCE_BECOMES("1,b; 5000,a"),
         REFRESH,
         LOAD("1,b; 2,a; 5000,a"),
         SOURCE_BECOMES("1,c; 5000,a"),
         LOAD_NOTHING,
     }},
    {"a refresh appends only what is missing",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "id"},
     {
         INSERT("1,a; 5000,a"),
         LOAD_COPY,
         INSERT("1,a; 2,a"),
         LOAD_NOTHING,
         REFRESH,
         LOAD_COPY,
         COUNTS("inserted 2"),
     }},
    {"a refresh outlasts a run that fails",
     EACH_ENGINE,
     {.keyless = true, .key = "id", .cursor = "id"},
     {
         INSERT("1,a; 5000,a"),
         LOAD_COPY,
         INSERT("1,b"),
         REFRESH,
         REFUSED(INCLOAD_ERROR_DATA, "key"),
         SOURCE_BECOMES("1,b; 5000,a"),
         LOAD_COPY,
     }},
    {"another cursor, key or strategy is refused until rebound",
     EACH_ENGINE,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@01:00; 5000,b,@10:00"),
         LOAD_COPY,
         IN_SOURCE("UPDATE items SET name = 'c' WHERE id = 1"),
         SWITCH_TO(.cursor = "stamp", .key = "id,name"),
         REFUSED(INCLOAD_ERROR_STATE, "key|rebind"),
         SWITCH_TO(.cursor = "stamp", .algorithm = INCLOAD_APPEND),
         REFUSED(INCLOAD_ERROR_STATE, "rebind"),
         SWITCH_TO(.cursor = "id"),
         REFUSED(INCLOAD_ERROR_STATE, "cursor|rebind"),
         REBIND,
         LOAD_COPY,
         MARK("5000"),
         RESTART,
         LOAD_NOTHING,
     }},
    {"a source that has moved keeps its position when rebound",
     EACH_ENGINE,
     {.cursor = "id"},
     {
         INSERT("1,ant; 5000,bee"),
         LOAD_COPY,
         CALL(move_the_source),
         REFUSED(INCLOAD_ERROR_STATE, "rebind"),
         REBIND,
         LOAD("1,ant; 5000,bee; 5001,cat"),
     }},
    {"named pipelines have a mark each",
     EACH_ENGINE,
     {.cursor = "id", .name = "high", .query = "SELECT * FROM items WHERE id > 10", .key = "id"},
     {
         INSERT("1,ant; 5000,bee"),
         LOAD("5000,bee"),
         SWITCH_TO(.cursor = "id", .name = "low", .query = "SELECT * FROM items WHERE id <= 10",
                   .key = "id"),
         LOAD_COPY,
         TARGET_SAYS("SELECT name, mark FROM incload_state", "high,5000; low,1"),
     }},
    {"two spellings of a target share their state",
     EACH_ENGINE,
     {.cursor = "id"},
     {
         INSERT("7,ant"),
         LOAD_COPY,
         SWITCH_TO(.cursor = "id", .into = "LOADED", .table = "ITEMS"),
         MARK("7"),
     }},
    {"a newer format is refused",
     EACH_ENGINE,
     {.cursor = "id"},
     {
         INSERT("1,ant"),
         LOAD_COPY,
         IN_TARGET("UPDATE incload_format SET version = version + 1"),
         INSERT("2,bee"),
         REFUSED(INCLOAD_ERROR_STATE, "newer"),
         RESTART,
         REFUSED(INCLOAD_ERROR_STATE, "newer"),
     }},
    {"state that was dropped is made again",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .cursor = "id"},
     {
         INSERT("1,ant"),
         LOAD_COPY,
         IN_TARGET("DROP TABLE incload_log;\nDROP TABLE incload_state;\nDROP TABLE incload_format"),
         INSERT("2,bee"),
         LOAD_COPY,
         MARK("2"),
     }},
    {"it can be kept in another schema",
     EACH_ENGINE | NOT_TO_SQLITE,
     {.cursor = "id"},
     {
         STATE_IN_THE_ANNEX,
         INSERT("1,ant"),
         REFUSED(ANY_FAILURE, "annex"),
         IN_TARGET("CREATE SCHEMA @ANNEX"),
         LOAD_COPY,
         CALL(expect_only_the_target_table),
         TARGET_SAYS("SELECT mark FROM @ANNEX.incload_state", "1"),
     }},
    {"an administrator can create it",
     EACH_ENGINE | GENERIC,
     {.cursor = "id"},
     {CALL(create_state_from_its_ddl), INSERT("1,ant"), LOAD_COPY, MARK("1")}},
    {"the loading role then needs no right to create",
     EACH_ENGINE | NOT_TO_SQLITE,
     {.cursor = "id"},
     {
         CALL(create_state_from_its_ddl),
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20)", ""),
         CALL(load_as_a_role_that_cannot_create),
         INSERT("1,ant"),
         LOAD_COPY,
         INSERT("2,bee"),
         LOAD_COPY,
     }},
    {"stages need rights only in its schema",
     EACH_ENGINE | TO_MARIADB,
     {.algorithm = INCLOAD_REPLACE},
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20)", "9,old"),
         CALL(load_as_a_role_that_creates_only_in_the_annex),
         INSERT("1,ant"),
         LOAD_COPY,
     }},
    {"the log has each run's counts",
     EACH_ENGINE | GENERIC,
     {.algorithm = INCLOAD_REPLACE, .name = "nightly"},
     {
         INSERT("1,a; 2,a; 3,a"),
         LOAD_COPY,
         SOURCE_BECOMES("1,a; 2,b; 4,a; 5,a"),
         LOAD_COPY,
         TARGET_SAYS(
             "SELECT pipeline, outcome, rows_read, rows_inserted, rows_updated, rows_deleted, rows_unchanged, rows_rejected FROM incload_log"
             " WHERE target LIKE '%loaded%' AND started_at <= ended_at AND started_at BETWEEN '@now-60' AND '@now+600'",
             "nightly,success,3,3,0,0,0,0; nightly,success,4,2,1,1,1,0"),
     }},
    {"the log has a failure's step and message",
     EACH_ENGINE | GENERIC,
     {.keyless = true, .key = "id"},
     {
         INSERT("1,a"),
         LOAD_COPY,
         INSERT("4711,a; 4711,b"),
         REFUSED(INCLOAD_ERROR_DATA, "4711"),
         TARGET_SAYS("SELECT outcome, step FROM incload_log WHERE message LIKE '%4711%'",
                     "failure,merge"),
     }},
    {"a poll that finds nothing is not logged",
     EACH_ENGINE,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@10:00"),
         LOAD_COPY,
         IN_TARGET("CREATE TABLE before_poll AS SELECT * FROM incload_state"),
         LOAD_NOTHING,
         LOG_HAS("1"),
         CALL(expect_the_same_state),
     }},
    {"a poll that finds nothing makes no stage",
     EACH_ENGINE | ONE_HANDLE | TO_MARIADB,
     {.cursor = "stamp"},
     {INSERT("1,a,@10:00"), LOAD_COPY, CALL(poll_without_creating_a_table)}},
    {"old log entries go",
     EACH_ENGINE,
     DEFAULTS,
     {
         FILL(1, "n, 'a'"),
         LOAD_COPY,
         DATE_LOG(TEN_DAYS_AGO),
         FILL(2, "n + 10, 'a'"),
         LOAD_COPY,
         LOG_HAS("1; 2"),
         KEEP_LOG(7),
         FILL(3, "n + 20, 'a'"),
         LOAD_COPY,
         LOG_HAS("2; 3"),
         DATE_LOG("@10:00"),
         KEEP_LOG(0),
         FILL(4, "n + 30, 'a'"),
         LOAD_COPY,
         LOG_HAS("2; 3; 4"),
     }},
    {"by default they go after 90 days",
     EACH_ENGINE,
     DEFAULTS,
     {
         INSERT("1,a"),
         LOAD_COPY,
         DATE_LOG("@now-7800000"),
         INSERT("2,a; 3,a"),
         RESTART,
         LOAD_COPY,
         LOG_HAS("2"),
     }},
};

void add_state_tests(void)
{
    add_group((group){GROUP("state", scenarios)});
}
