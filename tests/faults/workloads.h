/* What the library is doing when a fault comes: three days of one table, loaded in many ways. */
#ifndef TESTS_WORKLOADS_H
#define TESTS_WORKLOADS_H

#include "support/fixture.h"

typedef struct workload {
    const char *name;
    settings settings;
    void (*build)(fixture *f);          /* If set, makes or changes the fixture's pipeline. */
    incload_status (*work)(fixture *f); /* If set, takes the place of running the pipeline. */
    const char *const *times;           /* If set, each day's as-of in place of its date. */
    const char *alteration;             /* If set, is run in the source on the second day. */
    route_set routes;
    int more_rows;      /* Added on each day. */
    bool makes_objects; /* Its work does, so that one of them may be NULL. */
} workload;

extern const workload workloads[];
extern const size_t workload_count;

enum { DAYS = 3 };

/* Make the databases, with an empty source. */
void workload_start(fixture *f, const workload *load, route taken);

/* Make the changes of a day, of which the first is 0. */
void workload_begin_day(fixture *f, const workload *load, int day);

/* Give the fixture new connections and a new pipeline. The old ones stay open. */
void workload_connect(fixture *f, const workload *load);

/* The error goes to last_error. */
incload_status workload_run(fixture *f, const workload *load);

/* Return what has been loaded, as one text. A missing table counts as an empty one. */
const char *workload_result(fixture *f);

#endif
