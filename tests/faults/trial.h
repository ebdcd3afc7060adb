/* A workload is played once with no fault, and then many times with faults, to the same end. */
#ifndef TESTS_TRIAL_H
#define TESTS_TRIAL_H

#include "faults.h"

/* The last day has no fault, and shows what the others left behind. */
enum { FAULTY_DAYS = DAYS - 1, LONGEST_RESULT = 256 * 1024 };

typedef struct rehearsal {
    const workload *load;
    route route;
    char before[DAYS][LONGEST_RESULT]; /* The rows, before and after each day's work. */
    char after[DAYS][LONGEST_RESULT];
    char objects[DAYS][LONGEST_RESULT]; /* What source and target hold after it. */
    long points[FAULT_KINDS][FAULTY_DAYS];
} rehearsal;

/* How far the trials of one kind of fault have got. */
typedef struct progress {
    long next[FAULTY_DAYS];
    long stride[FAULTY_DAYS];
    bool by_place; /* Each fault goes to a new place, whatever its number. */
    bool is_surveyed;
    bool is_done;  /* A whole trial found no new place. */
    long in_a_row; /* The most faults before a clean run. */
    long trials;
    long inflicted;
    char note[400]; /* The last fault. */
} progress;

void rehearse(rehearsal *clean);

/* Play the days from empty databases, with a fault at the next points of each. */
void trial_play(const rehearsal *clean, size_t kind, progress *so_far);

#endif
