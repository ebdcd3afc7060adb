/* Control: watch a run, try again after a transient error, and stop a run that takes too long.
 * Usage: control [SOURCE TARGET], two ODBC connection strings. It remakes the tables below.
 */
#define _POSIX_C_SOURCE 200809L

#include <incload/incload.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SOURCE "incload_demo_digits"
#define TARGET "incload_demo_digits_copy"

/* It looks at more rows than any database could. */
static const char endless_query[] =
    "WITH t AS (SELECT id FROM " SOURCE
    "),"
    "     n AS (SELECT a.id FROM t a, t b, t c, t d)"
    " SELECT max(a.id + b.id + c.id + d.id + e.id + f.id) AS id FROM n a, n b, n c, n d, n e, n f";

static incload_db *from, *to;
static incload_control *control;
static incload_run *rival;
static incload_error *error;

static void check(incload_status status)
{
    if (status != INCLOAD_OK) {
        fprintf(stderr, "%s\n", incload_error_get_message(error));
        exit(EXIT_FAILURE);
    }
}

static void show(void *label, size_t count, const char *const *names, const char *const *row)
{
    for (size_t i = 0; i < count; i++)
        printf("%s %s=%s", i == 0 ? (char *)label : ",", names[i], row[i] ? row[i] : "NULL");
    putchar('\n');
}

static void show_progress(void *context, const char *target, incload_step step, uint64_t rows,
                          uint64_t total)
{
    fprintf(context, "  progress: %s, %s, %" PRIu64 " of about %" PRIu64 "\n", target,
            incload_step_get_name(step), rows, total);
}

static void show_message(void *context, incload_level level, const char *message)
{
    fprintf(context, "  %s: %s\n", level == INCLOAD_LEVEL_WARNING ? "warning" : "log", message);
}

static void pause_for(long milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, NULL);
}

/* In this demonstration, the run that was in the way ends meanwhile. */
static void back_off(int attempt)
{
    pause_for(100L << attempt);
    incload_run_free(rival);
    rival = NULL;
}

static void dismiss_error(const char *label)
{
    printf("  %s: %s\n", label, incload_error_get_message(error));
    incload_error_free(error);
    error = NULL;
}

static incload_status run_with_retries(incload_pipeline *pipeline)
{
    for (int attempt = 1;; attempt++) {
        incload_status status = incload_pipeline_run(pipeline, NULL, &error);

        if (status == INCLOAD_OK || !incload_error_is_transient(error) || attempt == 5)
            return status;
        dismiss_error("trying again");
        back_off(attempt);
    }
}

static void *cancel_soon(void *shared_control)
{
    pause_for(200);
    incload_control_cancel(shared_control);
    return NULL;
}

/* Takes over the caller's reference to the source. */
static incload_pipeline *copy_of(incload_source *source)
{
    incload_capture *capture = incload_capture_new_full(source);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_REPLACE);
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, TARGET);

    incload_pipeline_set_control(pipeline, control);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_source_free(source);
    return pipeline;
}

static void load_behind_a_rival(incload_pipeline *pipeline)
{
    puts("\nAnother run is in the way");
    rival = incload_run_new();
    incload_run_add(rival, pipeline);
    check(incload_run_begin(rival, &error));
    check(run_with_retries(pipeline));
    check(incload_db_query(to, "SELECT * FROM " TARGET " ORDER BY 1", show, "  target:", &error));
}

static void time_out(incload_pipeline *endless)
{
    puts("\nA statement takes too long");
    incload_control_set_statement_timeout(control, 500);
    if (incload_pipeline_run(endless, NULL, &error) == INCLOAD_ERROR_TIMEOUT)
        dismiss_error("timed out");
    incload_control_set_statement_timeout(control, 0);
}

static void cancel_from_a_thread(incload_pipeline *endless)
{
    pthread_t thread;

    puts("\nAnother thread cancels the run");
    if (pthread_create(&thread, NULL, cancel_soon, control) != 0)
        exit(EXIT_FAILURE);
    if (incload_pipeline_run(endless, NULL, &error) == INCLOAD_ERROR_CANCELLED)
        dismiss_error("cancelled");
    pthread_join(thread, NULL);
    incload_control_reset(control);
}

int main(int argc, char **argv)
{
    check(incload_db_open(&from, argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_open(&to, argc > 2 ? argv[2] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_execute(to, "DROP TABLE IF EXISTS " TARGET, &error));
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(incload_db_execute(from, "CREATE TABLE " SOURCE " (id INT PRIMARY KEY)", &error));
    check(incload_db_execute(from, "INSERT INTO " SOURCE " VALUES (1), (2), (3), (4)", &error));

    control = incload_control_new();
    incload_control_set_progress(control, show_progress, stdout);
    incload_control_set_log(control, INCLOAD_LEVEL_INFO, show_message, stdout);
    incload_control_set_timeout(control, 60 * 1000);

    incload_pipeline *endless = copy_of(incload_source_new_query(from, endless_query));
    incload_pipeline *digits = copy_of(incload_source_new_table(from, SOURCE));

    time_out(endless);
    cancel_from_a_thread(endless);
    load_behind_a_rival(digits);

    incload_pipeline_free(digits);
    incload_pipeline_free(endless);
    incload_control_free(control);
    incload_db_free(to);
    incload_db_free(from);
}
