/* Checked calls into the library. What they return is freed when the test ends. */
#ifndef TESTS_CALLS_H
#define TESTS_CALLS_H

#include "database.h"

#include <incload/incload.h>

/* For expect_failure(), where the kind of failure is the database's to choose. */
#define ANY_FAILURE INCLOAD_OK

/* The error argument of a call whose status goes to expect_success() or expect_failure(). */
extern incload_error *last_error;

void expect_success(incload_status status);

/* Expect a failure whose message has all the words, separated by "|". Returns the error. */
const incload_error *expect_failure(incload_status status, incload_status expected,
                                    const char *words);

incload_db *open_db(const char *connection);
incload_db *adopt_db(const database *host);
incload_pipeline *keep_pipeline(incload_pipeline *pipeline);
incload_strategy *keep_strategy(incload_strategy *strategy);
const incload_report *keep_report(incload_report *report);
incload_run *new_run(incload_pipeline *pipeline);
const incload_report *run_pipeline(incload_pipeline *pipeline);

/* Call one of begin, extract, merge and commit. */
incload_status run_step(incload_run *run, incload_step step);

/* Expect every step up to and including the last to succeed. */
void run_through(incload_run *run, incload_step last);

/* Take the steps that follow one, up to the commit or the first failure. */
incload_status run_on_after(incload_run *run, incload_step done);

/* Expect some of a report's counts, given as in "inserted 2, deleted 0". */
void expect_counts(const incload_report *report, const char *counts);

#endif
