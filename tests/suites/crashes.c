/* Processes that die, connections that drop, and runs and readers that meet. */
#include "suites.h"

#include "support/administration.h"
#include "support/rivals.h"

/* Dying after the commit is also what the host sees when the commit's reply is lost. */
static void crash_after_each_step(fixture *f)
{
    for (incload_step last = INCLOAD_STEP_BEGIN; last <= INCLOAD_STEP_COMMIT; last++) {
        database_run(f->target, "DROP TABLE IF EXISTS loaded");
        crash_after(f, last);
        load_copy(f);

        list before = rows_of_table(f->target, "loaded", NULL);
        rows_insert(f->source, "items", text_format("%d,new", 5000 * last));
        crash_after(f, last);
        expect_rows("the target after a crash", rows_of_table(f->target, "loaded", NULL),
                    last == INCLOAD_STEP_COMMIT ? rows_of_table(f->source, "items", NULL) : before);
        load_copy(f);
    }
}

static void lose_the_target_after_each_step(fixture *f)
{
    for (incload_step last = INCLOAD_STEP_BEGIN; last < INCLOAD_STEP_COMMIT; last++) {
        list before = rows_of_table(f->target, "loaded", NULL);
        rows_insert(f->source, "items", text_format("%d,new", 5000 * last));
        incload_run *run = new_run(fixture_pipeline(f));
        run_through(run, last);
        database_end_other_sessions(f->target);

        /* A lane with a session of its own may get one step further. */
        expect_failure(run_on_after(run, last), INCLOAD_ERROR_CONNECTION, "");
        expect_rows("the target after a lost connection", rows_of_table(f->target, "loaded", NULL),
                    before);
        incload_pipeline_set_target_db(f->pipeline, open_db(f->target->connection));
        load_copy(f);
    }
}

static void lose_the_source_before_it_is_read(fixture *f)
{
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_BEGIN);
    database_end_other_sessions(f->source);
    expect_failure(run_step(run, INCLOAD_STEP_EXTRACT), INCLOAD_ERROR_CONNECTION, "");
    incload_pipeline_set_source_db(f->pipeline, open_db(f->source->connection));
}

static void replace_under_an_old_snapshot(fixture *f)
{
    database_allow_writes_during_reads(f->target);
    database *reader = database_join(f->target);
    database_run(reader, f->route.target->begin_snapshot);
    /* This takes the snapshot, and no lock on the table that is replaced. */
    expect_query(reader, "SELECT count(*) FROM children", "2");
    load_copy(f);
    expect_query(reader, "SELECT id, name FROM loaded", "1,ant; 2,bee; 3,cat");
    database_run(reader, "COMMIT");
}

static void meet_a_run_in_progress(fixture *f)
{
    incload_run *first = new_run(fixture_pipeline(f));
    run_through(first, INCLOAD_STEP_EXTRACT);
    incload_pipeline *sharing =
        fixture_new_pipeline(f, (settings){.algorithm = INCLOAD_APPEND, .into = "other"});
    expect_failure(incload_pipeline_run(sharing, NULL, &last_error), INCLOAD_ERROR_BUSY, "");
    expect_failure(incload_db_execute(f->target_db, "SELECT 1", &last_error), INCLOAD_ERROR_BUSY,
                   "");

    fixture_restart(f);
    fixture_connect(f);
    incload_db_set_lock_timeout(f->target_db, 100);
    expect_failure(incload_pipeline_run(fixture_pipeline(f), NULL, &last_error), INCLOAD_ERROR_BUSY,
                   "");

    expect_success(run_on_after(first, INCLOAD_STEP_EXTRACT));
    expect_copy_of_items(f);
}

static void start_three_runs_together(fixture *f)
{
    run_three_at_once(f);
    expect_copy_of_items(f);
}

#define APPEND_BY_ID .algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "id"

static const scenario scenarios[] = {
    {"append survives death after each step",
     ALL_LANES | GENERIC,
     {APPEND_BY_ID},
     {INSERT("1,ant; 1,ant"), CALL(crash_after_each_step)}},
    {"replace survives death after each step",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE},
     {INSERT("1,ant"), CALL(crash_after_each_step)}},
    {"upsert survives death after each step, with its mark elsewhere",
     EACH_ENGINE,
     {.cursor = "id", .store = STORE_IN_REPOSITORY},
     {INSERT("1,ant"), CALL(crash_after_each_step)}},
    {"the target's connection drops after each step",
     EACH_ENGINE | PLAIN_ODBC | NOT_TO_SQLITE,
     {APPEND_BY_ID},
     {
         INSERT("1,ant"),
         LOAD_COPY,
         CALL(lose_the_target_after_each_step),
     }},
    {"the source's connection drops",
     ALL_PAIRS | NOT_FROM_SQLITE,
     {.algorithm = INCLOAD_REPLACE},
     {
         INSERT("1,ant"),
         LOAD_COPY,
         SOURCE_BECOMES("2,bee"),
         CALL(lose_the_source_before_it_is_read),
         TARGET_HOLDS("1,ant"),
         LOAD("2,bee"),
     }},
    {"replace fails halfway",
     EACH_ENGINE | GENERIC | ONE_HANDLE,
     {.algorithm = INCLOAD_REPLACE, .keyless = true},
     {
         TARGET_TABLE("id INTEGER, name VARCHAR(20), CONSTRAINT small CHECK (id < 900)",
                      "1,old; 0,old"),
         FILL(1000, "n, 'new'"),
         REFUSED(ANY_FAILURE, "small"),
         SWITCH_TO(.algorithm = INCLOAD_REPLACE, .key = "id"),
         REBIND,
         REFUSED(ANY_FAILURE, "small"),
         TARGET_HOLDS("0,old; 1,old"),
     }},
    {"the source fails in the middle of its rows",
     ALL_PAIRS | FROM_POSTGRES,
     {.algorithm = INCLOAD_REPLACE, .query = "SELECT id, 1 / (30000 - id) AS ratio FROM items"},
     {
         INSERT("0,a"),
         LOAD("0,0"),
         FILL(30000, "n, 'a'"),
         REFUSED(ANY_FAILURE, "zero"),
     }},
    {"replace keeps children, views and an old snapshot",
     EACH_ENGINE | GENERIC,
     {.algorithm = INCLOAD_REPLACE},
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20)", ""),
         INSERT("1,ant; 2,bee; 3,cat"),
         LOAD_COPY,
         IN_TARGET(
             "CREATE VIEW names AS SELECT name FROM loaded;\n"
             "CREATE TABLE children (parent INTEGER, FOREIGN KEY (parent) REFERENCES loaded (id) ON DELETE CASCADE);\n"
             "INSERT INTO children VALUES (1), (2)"),
         SOURCE_BECOMES("1,ant; 2,bat; 4,dog"),
         CALL(replace_under_an_old_snapshot),
         TARGET_SAYS("SELECT parent FROM children", "1; 2"),
         TARGET_SAYS("SELECT name FROM names", "ant; bat; dog"),
     }},
    {"a second run reports busy",
     EACH_ENGINE | GENERIC | ONE_HANDLE,
     {APPEND_BY_ID},
     {
         INSERT("1,ant"),
         LOAD_COPY,
         INSERT("2,bee"),
         CALL(meet_a_run_in_progress),
         LOAD_NOTHING,
     }},
    {"runs that start together take turns",
     EACH_ENGINE,
     {APPEND_BY_ID},
     {
         FILL(500, "n, 'a'"),
         CALL(start_three_runs_together),
         FILL(500, "n + 500, 'b'"),
         CALL(start_three_runs_together),
         CALL(expect_no_stage),
     }},
};

void add_crash_tests(void)
{
    add_group((group){GROUP("crashes", scenarios)});
}
