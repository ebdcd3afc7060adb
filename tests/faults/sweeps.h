/* Each workload on each of its routes is one test, which takes every fault through its points.
 *
 *   INCLOAD_FAULT_STRIDE=N     every Nth point of every fault, and a clean run after each: 1 for
 * all INCLOAD_FAULT_SAMPLE=N     N points of each run instead, evenly spread
 *   INCLOAD_FAULT_IN_A_ROW=N   up to N faults before that clean run
 *   INCLOAD_FAULT_KIND=WORDS   only the faults whose names hold this
 *   INCLOAD_TEST_SEED=N        which points are taken
 *
 * With neither of the first two, a test takes a few of the faults, each at a few points in a row.
 */
#ifndef TESTS_SWEEPS_H
#define TESTS_SWEEPS_H

void add_sweeps(void);

/* Print how many faults of each kind were met. */
void report_sweeps(void);

#endif
