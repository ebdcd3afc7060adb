/* The run's public steps, and several pipelines in one run. */
#include "suites.h"

static void work_between_the_steps(fixture *f)
{
    incload_pipeline *pipeline = fixture_pipeline(f);
    incload_run *run = new_run(pipeline);
    EXPECT(incload_run_get_stage(run, pipeline) == NULL);
    run_through(run, INCLOAD_STEP_EXTRACT);

    const char *stage = incload_run_get_stage(run, pipeline);
    EXPECT(stage != NULL);
    expect_success(incload_run_execute(
        run, text_format("UPDATE %s SET label = upper(label)", stage), &last_error));
    expect_success(run_step(run, INCLOAD_STEP_MERGE));
    expect_success(incload_run_execute(run, "INSERT INTO audit VALUES (1)", &last_error));
    EXPECT(incload_run_get_stage(run, pipeline) == NULL);
    EXPECT(incload_run_get_report(run, pipeline) == NULL);

    expect_success(run_step(run, INCLOAD_STEP_COMMIT));
    f->report = incload_run_get_report(run, pipeline);
    expect_no_stage(f);
}

static void look_before_the_commit(fixture *f)
{
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_MERGE);
    expect_target(f, "1,ant");
    expect_success(run_step(run, INCLOAD_STEP_COMMIT));
    expect_target(f, "1,asp; 2,bee");
}

static void abandon_after_each_step(fixture *f)
{
    for (incload_step last = INCLOAD_STEP_BEGIN; last < INCLOAD_STEP_COMMIT; last++) {
        incload_run *run = incload_run_new();
        incload_run_add(run, fixture_pipeline(f));
        run_through(run, last);
        expect_success(incload_run_execute(run, "INSERT INTO audit VALUES (1)", &last_error));
        incload_run_free(run);
        expect_no_stage(f);
        expect_query(f->target, "SELECT * FROM audit", "");
    }
}

static void expect_no_target(fixture *f)
{
    EXPECT(!database_has_table(f->target, "loaded"));
}

static void fail_a_statement_of_the_hosts(fixture *f)
{
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_MERGE);
    expect_failure(incload_run_execute(run, "DELETE FROM no_such_table", &last_error), ANY_FAILURE,
                   "no_such_table");
    expect_failure(run_step(run, INCLOAD_STEP_COMMIT), ANY_FAILURE, "");
    EXPECT(incload_run_get_report(run, f->pipeline) == NULL);
}

static void call_out_of_turn(fixture *f)
{
    incload_pipeline *pipeline = fixture_pipeline(f);
    expect_failure(run_step(new_run(pipeline), INCLOAD_STEP_EXTRACT), INCLOAD_ERROR_USAGE, "");
    expect_failure(incload_run_execute(new_run(pipeline), "SELECT 1", &last_error),
                   INCLOAD_ERROR_USAGE, "");
    expect_failure(incload_run_complete(new_run(NULL), &last_error), INCLOAD_ERROR_USAGE, "");

    incload_run *empty = incload_run_new();
    expect_failure(run_step(empty, INCLOAD_STEP_BEGIN), INCLOAD_ERROR_USAGE, "pipeline");
    incload_run_free(empty);

    incload_run *unmerged = incload_run_new();
    incload_run_add(unmerged, pipeline);
    run_through(unmerged, INCLOAD_STEP_EXTRACT);
    expect_failure(run_step(unmerged, INCLOAD_STEP_COMMIT), INCLOAD_ERROR_USAGE, "");
    incload_run_free(unmerged);
    expect_no_target(f);

    incload_run *finished = new_run(pipeline);
    run_through(finished, INCLOAD_STEP_COMMIT);
    expect_failure(run_step(finished, INCLOAD_STEP_COMMIT), INCLOAD_ERROR_USAGE, "");
}

static void poll_step_by_step(fixture *f)
{
    incload_run *run = new_run(f->pipeline);
    run_through(run, INCLOAD_STEP_EXTRACT);
    EXPECT(incload_run_get_stage(run, f->pipeline) == NULL);
    expect_success(incload_run_execute(run, "INSERT INTO audit VALUES (1)", &last_error));
    expect_success(run_on_after(run, INCLOAD_STEP_EXTRACT));
    f->report = incload_run_get_report(run, f->pipeline);
}

static void expect_times_that_add_up(fixture *f)
{
    double sum = 0;
    for (incload_step each = INCLOAD_STEP_BEGIN; each <= INCLOAD_STEP_ACKNOWLEDGE; each++) {
        double seconds = incload_report_get_seconds(f->report, each);
        EXPECT(each == INCLOAD_STEP_ACKNOWLEDGE ? seconds >= 0 : seconds > 0);
        sum += seconds;
    }
    EXPECT(incload_report_get_seconds(f->report, INCLOAD_STEP_NONE) >= sum * 0.999);
}

/* The fixture's pipeline, and then one that loads the table `parts`. */
static incload_run *new_job(fixture *f, incload_pipeline **second)
{
    incload_run *run = new_run(fixture_pipeline(f));
    *second =
        fixture_new_pipeline(f, (settings){.table = "parts", .key = "id", .into = "parts_loaded"});
    incload_run_add(run, *second);
    return run;
}

static void step_job_loads(fixture *f, const step *self)
{
    incload_pipeline *second = NULL;
    incload_run *run = new_job(f, &second);
    expect_success(incload_run_complete(run, &last_error));
    expect_copy_of_items(f);
    expect_copy(f->target, "parts_loaded", f->source, "parts");
    expect_counts(incload_run_get_report(run, f->pipeline), self->text);
    expect_counts(incload_run_get_report(run, second), self->detail);
    expect_no_stage(f);
}

static void fail_the_jobs_second_pipeline(fixture *f)
{
    incload_pipeline *second = NULL;
    expect_failure(incload_run_complete(new_job(f, &second), &last_error), INCLOAD_ERROR_DATA,
                   "4711");
    expect_no_stage(f);
}

static void load_two_partitions_in_one_run(fixture *f)
{
    incload_run *run = new_run(fixture_pipeline(f));
    incload_run_add(run, fixture_new_pipeline(f, (settings){.partition = "site=2"}));
    expect_success(incload_run_complete(run, &last_error));
}

static void combine_pipelines_that_do_not_go_together(fixture *f)
{
    incload_run *same_table = new_run(fixture_pipeline(f));
    incload_run_add(same_table, fixture_new_pipeline(f, f->settings));
    expect_failure(incload_run_complete(same_table, &last_error), INCLOAD_ERROR_USAGE, "loaded");

    incload_run *two_targets = new_run(f->pipeline);
    fixture_restart(f);
    incload_run_add(two_targets, fixture_new_pipeline(f, (settings){.into = "other"}));
    expect_failure(incload_run_complete(two_targets, &last_error), INCLOAD_ERROR_USAGE,
                   "connection");
}

#define JOB_LOADS(first_counts, second_counts)                                                     \
    STEP(step_job_loads, .text = (first_counts), .detail = (second_counts))
#define WITH_AUDIT IN_TARGET("CREATE TABLE audit (n INTEGER)")
#define WITH_PARTS(rows)                                                                           \
    IN_SOURCE("CREATE TABLE parts (id INTEGER, owner INTEGER);\nINSERT INTO parts VALUES " rows)
#define EVERY_KIND (EACH_ENGINE | PLAIN_ODBC | GENERIC | ONE_HANDLE)

static const scenario scenarios[] = {
    {"the host edits the stage and writes in the transaction",
     EVERY_KIND,
     {.choose = "id,name=label"},
     {
         WITH_AUDIT,
         INSERT("1,ant"),
         CALL(work_between_the_steps),
         TARGET_HOLDS("1,ANT"),
         COUNTS("inserted 1"),
         INSERT("2,bee"),
         CALL(work_between_the_steps),
         TARGET_HOLDS("1,ANT; 2,BEE"),
         COUNTS("inserted 1, unchanged 1"),
         TARGET_SAYS("SELECT n FROM audit", "1; 1"),
     }},
    {"nothing shows before the commit",
     EVERY_KIND,
     {.algorithm = INCLOAD_REPLACE, .keyless = true},
     {
         INSERT("1,ant"),
         LOAD_COPY,
         SOURCE_BECOMES("1,asp; 2,bee"),
         CALL(look_before_the_commit),
     }},
    {"freeing a run abandons it",
     EVERY_KIND,
     {.cursor = "id"},
     {
         WITH_AUDIT,
         INSERT("1,ant"),
         CALL(abandon_after_each_step),
         CALL(expect_no_target),
         MARK(NULL),
         LOAD_COPY,
         INSERT("2,bee"),
         CALL(abandon_after_each_step),
         TARGET_HOLDS("1,ant"),
         MARK("1"),
         LOAD_COPY,
     }},
    {"the host's failed statement fails the run",
     EACH_ENGINE | GENERIC,
     {.cursor = "id"},
     {
         INSERT("1,ant"),
         LOAD_COPY,
         INSERT("2,bee"),
         CALL(fail_a_statement_of_the_hosts),
         TARGET_HOLDS("1,ant"),
         MARK("1"),
         TARGET_SAYS("SELECT outcome FROM incload_log WHERE statement LIKE '%no_such_table%'",
                     "failure"),
         LOAD_COPY,
     }},
    {"steps out of turn are refused",
     EACH_ENGINE,
     DEFAULTS,
     {INSERT("1,ant"), CALL(call_out_of_turn), TARGET_HOLDS("1,ant")}},
    {"with nothing new there is no stage, but the host's work commits",
     EACH_ENGINE,
     {.cursor = "id"},
     {
         WITH_AUDIT,
         INSERT("1,ant"),
         LOAD_COPY,
         CALL(poll_step_by_step),
         LANE("none"),
         TARGET_SAYS("SELECT n FROM audit", "1"),
     }},
    {"the report times each step",
     EACH_ENGINE | FROM_SQLITE,
     DEFAULTS,
     {INSERT("1,ant"), LOAD_COPY, CALL(expect_times_that_add_up)}},
    {"pipelines commit together or not at all",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {.cursor = "id"},
     {
         INSERT("1,ant"),
         WITH_PARTS("(4711, 1), (4711, 2)"),
         CALL(fail_the_jobs_second_pipeline),
         CALL(expect_no_target),
         IN_SOURCE("UPDATE parts SET id = owner"),
         JOB_LOADS("inserted 1", "inserted 2"),
         INSERT("2,bee"),
         IN_SOURCE("UPDATE parts SET id = 4711"),
         CALL(fail_the_jobs_second_pipeline),
         TARGET_HOLDS("1,ant"),
         MARK("1"),
         IN_SOURCE("UPDATE parts SET id = owner"),
         JOB_LOADS("inserted 1", "inserted 0"),
     }},
    {"pipelines are merged in order, so parents precede children",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20)", ""),
         IN_TARGET(
             "CREATE TABLE parts_loaded (id INTEGER PRIMARY KEY, owner INTEGER, FOREIGN KEY (owner) REFERENCES loaded (id))"),
         INSERT("1,ant"),
         WITH_PARTS("(7, 1)"),
         JOB_LOADS("inserted 1", "inserted 1"),
     }},
    {"two partitions of a new table in one run",
     EACH_ENGINE,
     {.partition = "site=1", .compare = "site,id"},
     {
         INSERT("7,ant"),
         CALL(load_two_partitions_in_one_run),
         TARGET_HOLDS("1,7; 2,7"),
     }},
    {"pipelines must share the connection and not the table",
     EACH_ENGINE,
     DEFAULTS,
     {
         INSERT("1,ant"),
         CALL(combine_pipelines_that_do_not_go_together),
         CALL(expect_no_target),
     }},
};

void add_run_tests(void)
{
    add_group((group){GROUP("runs", scenarios)});
}
