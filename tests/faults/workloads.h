/* What the library is doing when a fault comes: three days of one table, loaded in many ways. */
#ifndef TESTS_WORKLOADS_H
#define TESTS_WORKLOADS_H

#include "support/fixture.h"

typedef struct workload {
    const char *name;
    settings settings;
    void (*build)(fixture *f);            /* If set, makes or changes the fixture's pipeline. */
    incload_status (*work)(fixture *f);   /* If set, takes the place of running the pipeline. */
    void (*prepare)(fixture *f, int day); /* If set, follows each day's changes. */
    const char *(*result)(fixture *f);    /* If set, returns what stands for the target's rows. */
    const char *calls; /* If set, the work must make a call or a statement with these words. */
    const char *const *times; /* If set, each day's as-of in place of its date. */
    const char *alteration;   /* If set, is run in the source on the second day. */
    route_set routes;
    int more_rows;      /* Added on each day. */
    int only_day;       /* If 1 or 2, the other days just run the pipeline, with no fault. */
    bool makes_objects; /* Its work does, so that one of them may be NULL. */
    bool connects;      /* Its work does. */
    bool uninstalls;    /* Its work does, and so leaves the rows alone. */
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

bool workload_works_on(const workload *load, int day);

/* The error goes to last_error. */
incload_status workload_run(fixture *f, const workload *load);

/* Return what has been loaded, as one text. A missing table counts as an empty one. */
const char *workload_result(fixture *f, const workload *load);

#endif
