/* Print the mean seconds of a watermark upsert that finds nothing new, on open connections.
 *
 *     idle_runs SOURCE TARGET TABLE INTO CURSOR
 */
#define _POSIX_C_SOURCE 200809L

#include <incload/incload.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TIMED_RUNS = 100 };

static incload_error *error;

static _Noreturn void fail(const char *message)
{
    fprintf(stderr, "idle_runs: %s\n", message);
    exit(EXIT_FAILURE);
}

static incload_db *open_db(const char *connection)
{
    incload_db *db = NULL;

    if (incload_db_open(&db, connection, &error) != INCLOAD_OK)
        fail(incload_error_get_message(error));
    return db;
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void run_idle(incload_pipeline *pipeline)
{
    incload_report *report = NULL;

    if (incload_pipeline_run(pipeline, &report, &error) != INCLOAD_OK)
        fail(incload_error_get_message(error));
    if (incload_report_get_rows(report, INCLOAD_ROWS_INSERTED) > 0 ||
        incload_report_get_rows(report, INCLOAD_ROWS_UPDATED) > 0 ||
        incload_report_get_rows(report, INCLOAD_ROWS_DELETED) > 0)
        fail("the run changed the target, so it was not idle");
    incload_report_free(report);
}

static double mean_seconds(incload_pipeline *pipeline)
{
    run_idle(pipeline); /* A host that polls pays only once for the first use of a connection. */

    double start = now();
    for (int i = 0; i < TIMED_RUNS; i++)
        run_idle(pipeline);
    return (now() - start) / TIMED_RUNS;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        fail("expected SOURCE TARGET TABLE INTO CURSOR");

    incload_db *from = open_db(argv[1]);
    incload_db *to = open_db(argv[2]);
    incload_source *source = incload_source_new_table(from, argv[3]);
    incload_watermark *mark = incload_watermark_new(argv[5]);
    incload_capture *capture = incload_capture_new_watermark(source, mark);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_UPSERT);
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, argv[4]);

    printf("%.6f\n", mean_seconds(pipeline));

    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_watermark_free(mark);
    incload_source_free(source);
    incload_db_free(to);
    incload_db_free(from);
    return EXIT_SUCCESS;
}
