/* Steps for pipelines that know about time: history, batches and windows. */
#ifndef TESTS_DATED_H
#define TESTS_DATED_H

#include "scenario.h"

#define HISTORY(kind) .algorithm = INCLOAD_HISTORY_##kind
#define REPEATED_IDS .keyless = true, .key = "id"
#define BY_BATCH REPEATED_IDS, .batch = "day"
#define EVENTS HISTORY(EVENTS), REPEATED_IDS, .time_column = "day"
#define OVERWRITE .algorithm = INCLOAD_OVERWRITE, .window = "day"
#define FLAGGED .columns = "name VARCHAR(20), op VARCHAR(4)", .delete_flag = "op=D"

/* A history table that the library did not make. */
#define OLD_HISTORY(time_type, rows)                                                               \
    TARGET_TABLE("id INTEGER, name VARCHAR(20), valid_from " time_type ", valid_to " time_type,    \
                 rows)

/* Set the batch or the as-of. */
#define AT(time) STEP(step_at, .text = (time))

/* Do that and fixture_offer(). */
#define OFFER(time, rows) STEP(step_offer, .text = (time), .detail = (rows))

/* Do that and load, where only a later step looks at the target. */
#define GIVEN(time, rows) STEP(step_given, .text = (time), .detail = (rows))

#define ALLOW_EMPTY CALL(allow_empty)
#define HORIZON(time) STEP(step_horizon, .text = (time))
#define REWIND(time, rows) STEP(step_rewind, .text = (time), .detail = (rows))
#define REWIND_REFUSED(time, status, words)                                                        \
    STEP(step_rewind_refused, .text = (time), .number = (status), .detail = (words))
#define AUDIT_PASSES CALL(expect_a_clean_audit)

/* Expect the rows that the library's own SELECT finds at a time. */
#define VALID_AT(time, ids_and_names) STEP(step_valid_at, .text = (time), .detail = (ids_and_names))

void step_at(fixture *f, const step *self);
void step_offer(fixture *f, const step *self);
void step_given(fixture *f, const step *self);
void step_horizon(fixture *f, const step *self);
void step_rewind(fixture *f, const step *self);
void step_rewind_refused(fixture *f, const step *self);
void step_valid_at(fixture *f, const step *self);

void allow_empty(fixture *f);
void expect_a_clean_audit(fixture *f);

/* Make these the source's rows, or those of one batch. A batch's are given without their day. */
void fixture_offer(fixture *f, const char *time, const char *rows);

void fixture_rewind(fixture *f, const char *time);
incload_status fixture_audit(fixture *f);

#endif
