#include "calls.h"

#include <incload/odbc.h>

#include <inttypes.h>
#include <string.h>

#define DEFINE_RELEASE(object)                                                                     \
    static void release_##object(void *pointer)                                                    \
    {                                                                                              \
        incload_##object##_free(pointer);                                                          \
    }

DEFINE_RELEASE(db)
DEFINE_RELEASE(error)
DEFINE_RELEASE(pipeline)
DEFINE_RELEASE(report)
DEFINE_RELEASE(run)
DEFINE_RELEASE(strategy)

incload_error *last_error;

static const incload_error *take_error(incload_status status)
{
    incload_error *error = last_error;
    last_error = NULL;
    if (!error) {
        fail("status %d came without an error", status);
    }
    defer(release_error, error);
    EXPECT(incload_error_get_status(error) == status);
    return error;
}

static const char *describe(const incload_error *error)
{
    const char *sql = incload_error_get_sql(error);
    return text_format("status %d in step %s [%s %" PRId32 "]: %s\n       SQL: %.2000s",
                       incload_error_get_status(error),
                       incload_step_get_name(incload_error_get_step(error)),
                       incload_error_get_sqlstate(error), incload_error_get_native_code(error),
                       incload_error_get_message(error), sql ? sql : "(none)");
}

void expect_success(incload_status status)
{
    if (status != INCLOAD_OK) {
        fail("%s", describe(take_error(status)));
    }
    EXPECT(last_error == NULL);
}

const incload_error *expect_failure(incload_status status, incload_status expected,
                                    const char *words)
{
    if (status == INCLOAD_OK) {
        fail("the call succeeded, but should have failed with \"%s\"", words);
    }
    const incload_error *error = take_error(status);
    if (expected != ANY_FAILURE && status != expected) {
        fail("expected status %d, but got %s", expected, describe(error));
    }
    list wanted = text_split(words, "|");
    for (size_t i = 0; i < wanted.count; i++) {
        if (!text_mentions(incload_error_get_message(error), wanted.items[i])) {
            fail("the message lacks \"%s\": %s", wanted.items[i], describe(error));
        }
    }
    return error;
}

incload_db *open_db(const char *connection)
{
    incload_db *db = NULL;
    expect_success(incload_db_open(&db, connection, &last_error));
    defer(release_db, db);
    return db;
}

incload_db *adopt_db(const database *host)
{
    incload_db *db = NULL;
    expect_success(incload_db_adopt(&db, host->handle, &last_error));
    defer(release_db, db);
    return db;
}

incload_pipeline *keep_pipeline(incload_pipeline *pipeline)
{
    EXPECT(pipeline != NULL);
    defer(release_pipeline, pipeline);
    return pipeline;
}

incload_strategy *keep_strategy(incload_strategy *strategy)
{
    EXPECT(strategy != NULL);
    defer(release_strategy, strategy);
    return strategy;
}

const incload_report *keep_report(incload_report *report)
{
    EXPECT(report != NULL);
    defer(release_report, report);
    return report;
}

incload_run *new_run(incload_pipeline *pipeline)
{
    incload_run *run = incload_run_new();
    EXPECT(run != NULL);
    defer(release_run, run);
    incload_run_add(run, pipeline);
    return run;
}

const incload_report *run_pipeline(incload_pipeline *pipeline)
{
    incload_report *report = NULL;
    expect_success(incload_pipeline_run(pipeline, &report, &last_error));
    return keep_report(report);
}

incload_status run_step(incload_run *run, incload_step step)
{
    static incload_status (*const steps[])(incload_run *, incload_error **) = {
        [INCLOAD_STEP_BEGIN] = incload_run_begin,
        [INCLOAD_STEP_EXTRACT] = incload_run_extract,
        [INCLOAD_STEP_MERGE] = incload_run_merge,
        [INCLOAD_STEP_COMMIT] = incload_run_commit,
    };
    EXPECT(step >= INCLOAD_STEP_BEGIN && step <= INCLOAD_STEP_COMMIT);
    return steps[step](run, &last_error);
}

void run_through(incload_run *run, incload_step last)
{
    for (incload_step step = INCLOAD_STEP_BEGIN; step <= last; step++) {
        expect_success(run_step(run, step));
    }
}

incload_status run_on_after(incload_run *run, incload_step done)
{
    incload_status status = INCLOAD_OK;
    for (incload_step next = done + 1; status == INCLOAD_OK && next <= INCLOAD_STEP_COMMIT;
         next++) {
        status = run_step(run, next);
    }
    return status;
}

void expect_counts(const incload_report *report, const char *counts)
{
    static const char *const names[] = {
        [INCLOAD_ROWS_READ] = "read",           [INCLOAD_ROWS_INSERTED] = "inserted",
        [INCLOAD_ROWS_UPDATED] = "updated",     [INCLOAD_ROWS_DELETED] = "deleted",
        [INCLOAD_ROWS_UNCHANGED] = "unchanged", [INCLOAD_ROWS_REJECTED] = "rejected",
    };
    EXPECT(report != NULL);
    list actual = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strstr(counts, names[i])) {
            uint64_t rows = incload_report_get_rows(report, (incload_count)i);
            list_add(&actual, text_format("%s %" PRIu64, names[i], rows));
        }
    }
    list expected = text_split(counts, ", ");
    list_sort(&actual);
    list_sort(&expected);
    expect_text("the report", list_join(actual, ", "), list_join(expected, ", "));
}
