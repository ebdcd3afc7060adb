/* Time the four steps of a run, on connections that are already open.
 *
 * It takes the flags of `sync`, and prints the seconds of the whole and then of each step.
 */
#define _POSIX_C_SOURCE 200809L

#include "describe.h"
#include "flags.h"
#include "load.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static struct {
    const char *name;
    incload_status (*take)(incload_run *, incload_error **);
    double seconds;
} steps[] = {
    {"begin", incload_run_begin, 0},
    {"extract", incload_run_extract, 0},
    {"merge", incload_run_merge, 0},
    {"commit", incload_run_commit, 0},
};

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static const incload_report *take_steps(void)
{
    incload_run_free(load.run);
    load.run = incload_run_new();
    incload_run_add(load.run, load.pipeline);
    for (size_t i = 0; i < LENGTH(steps); i++) {
        double start = now();

        check(steps[i].take(load.run, &load.error));
        steps[i].seconds += now() - start;
    }
    return incload_run_get_report(load.run, load.pipeline);
}

int main(int argc, char **argv)
{
    const incload_report *report = NULL;

    read_flags(argc, argv);
    describe_pipeline();
    if (given[SUBSCRIBE]) {
        describe_published_table();
        check(incload_change_set_publish(load.change_set, &load.error));
    }

    double start = now();
    do
        report = take_steps();
    while (incload_report_get_lag(report) > 0);
    printf("%.6f", now() - start);

    for (size_t i = 0; i < LENGTH(steps); i++)
        printf(" %s=%.4f", steps[i].name, steps[i].seconds);
    printf(" lane=%s\n", incload_report_get_lane(report));
    leave(EXIT_SUCCESS);
}
