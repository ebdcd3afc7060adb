/* Runs of the fixture's pipeline in other processes, on connections of their own. */
#ifndef TESTS_RIVALS_H
#define TESTS_RIVALS_H

#include "fixture.h"

/* Restart the fixture, and take a run through a step. */
incload_run *run_on_new_connections(fixture *f, incload_step last);

/* Have another process do that, and be killed there. */
void crash_after(fixture *f, incload_step last);

/* Start three processes, and expect a run to succeed in each. */
void run_three_at_once(fixture *f);

#endif
