/* Pipelines that the settings alone cannot describe. Each step here gives the fixture a new
 * pipeline, from its settings and from all that these steps have said so far.
 */
#ifndef TESTS_HOST_H
#define TESTS_HOST_H

#include "scenario.h"

/* Read the queue of queue.h, whole or from the position on. Its columns are declared as in
 * "id INTEGER, name TEXT 20, price DECIMAL 6 2". */
#define HOST_ROWS(columns) STEP(step_host_rows, .text = (columns))
#define HOST_DELTAS(columns) STEP(step_host_rows, .text = (columns), .number = true)
#define ID_AND_NAME "id INTEGER, name TEXT 20"

#define CALLING(procedure) STEP(step_calling, .text = (procedure))

/* A pipeline has the last expression and the last constant that were given. */
#define EXPRESSION(name, sql) STEP(step_expression, .text = (name), .detail = (sql))
#define CONSTANT(name, type, value)                                                                \
    STEP(step_constant, .text = (name), .number = INCLOAD_TYPE_##type, .detail = (value))

/* These take the place of RESTART, and follow SWITCH_TO. */
#define HOST_RESTART CALL(host_restart)
#define REBUILD CALL(host_rebuild)

/* These change only the present pipeline. TIDY is a transform that writes names in lower case. It
 * drops the name `junk`, rejects `bad` as "not a name", and fails on `fatal` with "gave up". */
#define TIDY CALL(tidy_names)
#define REJECT_LIMIT(rows) STEP(step_reject_limit, .number = (rows))
#define DRIFT(mode) STEP(step_drift, .number = INCLOAD_DRIFT_##mode)

#define REJECTED(keys) TARGET_SAYS("SELECT row_key FROM incload_rejects", keys)

/* Take a run through its merge, and free it. */
#define ABANDON CALL(abandon_a_run)

void step_host_rows(fixture *f, const step *self);
void step_calling(fixture *f, const step *self);
void step_expression(fixture *f, const step *self);
void step_constant(fixture *f, const step *self);
void step_reject_limit(fixture *f, const step *self);
void step_drift(fixture *f, const step *self);

void host_rebuild(fixture *f);
void host_restart(fixture *f);
void tidy_names(fixture *f);
void abandon_a_run(fixture *f);

/* Have another callback than the queue's supply the declared columns. */
void host_fill_with(fixture *f, incload_block_callback fill, void *context);

/* Make the pipeline a reader, with its state in the target, under the settings' name or `inbox`. */
void host_read_with(fixture *f, incload_block_callback read, void *context);

/* Have another process take a run through a step, and be killed there if it has not been before. */
void host_crash_after(fixture *f, incload_step last);

/* Give the present pipeline a control, which is freed when the test ends. */
incload_control *attach_control(fixture *f);

const char *type_name(incload_type type);

#endif
