/* Each workload on each of its routes is one test, which takes the faults through their points.
 * README.md lists the variables that say how many. */
#ifndef TESTS_SWEEPS_H
#define TESTS_SWEEPS_H

void add_sweeps(void);

/* Print how many faults of each kind were met. */
void report_sweeps(void);

#endif
