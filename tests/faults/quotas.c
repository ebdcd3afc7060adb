#include "quotas.h"

#include "points.h"
#include "servers.h"

#include "support/scenario.h"

#include <stdlib.h>

static void step_runs_out(fixture *f, const step *self)
{
    const incload_error *error = fixture_refuse(f, ANY_FAILURE, self->text);
    EXPECT(incload_error_is_transient(error));
}

static void expect_nothing_held(fixture *f)
{
    (void)f;
    expect_no_leak();
}

static void lose_the_temporary_folder(fixture *f)
{
    const char *usual = getenv("TMPDIR");
    usual = text_format("%s", usual ? usual : "/tmp");
    EXPECT(setenv("TMPDIR", temporary_path("missing"), 1) == 0);
    step_runs_out(f, &(const step){.text = "temporary file|TMPDIR"});
    EXPECT(setenv("TMPDIR", usual, 1) == 0);
}

static void restart_with_temporary_space(fixture *f, const char *limit)
{
    server_keep_commits(f->target);
    server_crash_and_restart(
        &mariadb, text_format("--innodb-temp-data-file-path=ibtmp1:12M:autoextend%s", limit));
    fixture_rejoin(f);
}

/* The limit can be set only when the server starts. */
static void fill_the_temporary_tablespace(fixture *f)
{
    if (!server_can_restart(f->route.target)) {
        skip("only a server of tests/with-servers is restarted");
    }
    restart_with_temporary_space(f, ":max:12M");
    fixture_restart(f);
    list before = rows_of_table(f->target, "loaded", "id");
    incload_status status = incload_pipeline_run(fixture_pipeline(f), NULL, &last_error);
    restart_with_temporary_space(f, "");
    EXPECT(incload_error_is_transient(expect_failure(status, ANY_FAILURE, "is full")));
    expect_rows("the target after a failure", rows_of_table(f->target, "loaded", "id"), before);
    fixture_restart(f);
}

/* The quota refuses each of the run's writes in turn, and all that follow it. */
static void exhaust_the_hourly_quota(fixture *f)
{
    database_run(f->target,
                 "DROP USER IF EXISTS rationed;\nCREATE USER rationed IDENTIFIED BY 'rationed';\n"
                 "GRANT ALL ON @DATABASE.* TO rationed");
    const char *login = text_format("%s;Uid=rationed;Pwd=rationed", f->target->connection);
    list before = rows_of_table(f->target, "loaded", NULL);
    incload_status status = INCLOAD_ERROR_DATABASE;
    int writes = 0;
    while (status != INCLOAD_OK) {
        expect_rows("the target after a failure", rows_of_table(f->target, "loaded", NULL), before);
        database_run_with(f->target,
                          "ALTER USER rationed WITH MAX_UPDATES_PER_HOUR #;\nFLUSH USER_RESOURCES",
                          text_format("%d", ++writes));
        incload_pipeline_set_target_db(f->pipeline, open_db(login));
        status = incload_pipeline_run(f->pipeline, NULL, &last_error);
        if (status != INCLOAD_OK) {
            EXPECT(incload_error_is_transient(expect_failure(status, ANY_FAILURE, "exceeded")));
        }
    }
    EXPECT(writes > 2);
    expect_copy_of_items(f);
    incload_pipeline_set_target_db(f->pipeline, f->target_db);
}

#define RUNS_OUT(words) STEP(step_runs_out, .text = (words))
#define TWO_ROWS_LOADED INSERT("-1,ant; 0,bee"), LOAD_COPY
#define RECOVERS LOAD_COPY, LOAD_NOTHING, CALL(expect_nothing_held)
#define LONG_NAMES .algorithm = INCLOAD_REPLACE, .columns = "name VARCHAR(2000)"

static const scenario scenarios[] = {
    {"the temporary folder is missing",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE, .rollback_journal = true},
     {TWO_ROWS_LOADED, INSERT("1,cat"), CALL(lose_the_temporary_folder), RECOVERS}},
    /* A real one would take a file system of its own. */
    {"the server says halfway through the merge that its disk is full",
     EACH_ENGINE | PLAIN_ODBC | ONE_HANDLE | TO_POSTGRES,
     {.algorithm = INCLOAD_REPLACE},
     {
         TWO_ROWS_LOADED,
         FILL(100, "n, 'more'"),
         IN_TARGET("CREATE FUNCTION quota() RETURNS trigger LANGUAGE plpgsql"
                   " AS 'BEGIN RAISE disk_full; END';\n"
                   "CREATE TRIGGER quota BEFORE INSERT ON loaded"
                   " FOR EACH ROW WHEN (NEW.id = 50) EXECUTE FUNCTION quota()"),
         RUNS_OUT("disk_full"),
         IN_TARGET("DROP TRIGGER quota ON loaded"),
         RECOVERS,
     }},
    {"the stage fills its tablespace",
     EACH_ENGINE | TO_MARIADB,
     {LONG_NAMES},
     {
         TWO_ROWS_LOADED,
         FILL(7000, "n, repeat('x', 2000)"),
         CALL(fill_the_temporary_tablespace),
         IN_SOURCE("DELETE FROM items WHERE id > 10"),
         RECOVERS,
     }},
    {"the account's quota of writes runs out",
     EACH_ENGINE | TO_MARIADB,
     {.algorithm = INCLOAD_REPLACE},
     {TWO_ROWS_LOADED, SOURCE_BECOMES("0,bat; 1,cat"), CALL(exhaust_the_hourly_quota), RECOVERS}},
};

void add_quota_tests(void)
{
    add_group((group){GROUP("quotas", scenarios)});
}
