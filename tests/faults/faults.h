/* The kinds of fault, each of which can be put at any of a run's points. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include "points.h"
#include "workloads.h"

/* How a run that was given a fault ended. */
typedef struct ending {
    bool returned; /* Not if it was killed. */
    incload_status status;
    const char *place; /* Where the fault came, or NULL if the run never got there. */
} ending;

typedef struct fault {
    const char *name;
    trap trap;
    ending (*inflict)(const struct fault *self, fixture *f, const workload *load, long point);
    /* If set, says how many points the run that has just ended had. Otherwise its trap does. */
    long (*count_points)(fixture *f);
    long sample;      /* How many points of a run are taken by default. */
    long one_test_in; /* By default it is left out of the others. */
    bool has_places;  /* Its points can be told by places.h. */
    bool is_transient;
    bool breaks_connections;
} fault;

extern const fault faults[];

enum { FAULT_KINDS = 10 };

#endif
