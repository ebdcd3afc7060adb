/* A watermark at work in one run.
 *
 *     settled          recent                 fresh
 *     ---------|----------------------|---------------->  cursor
 *            floor                   top
 *
 * The floor trails the largest cursor by the overlap. A run reads the fresh rows, and also the
 * recent ones, or those without a cursor, if their tally is not what it was. The strategies make
 * reading a row again harmless. */
#ifndef IL_CAPTURE_TRACKER_H
#define IL_CAPTURE_TRACKER_H

#include "capture/late.h"
#include "capture/watermark.h"
#include "state/store.h"

typedef struct il_tracker {
    const incload_watermark *settings;
    il_store store;
    const char *stored_mark;
    il_cursor cursor;
    il_progress old;
    il_progress new;
    il_late late;
} il_tracker;

static inline bool il_tracker_keeps_mark(const il_tracker *t)
{
    return t->settings->advance != INCLOAD_ADVANCE_NONE;
}

/* Opens the cursor, and sets `old` from the position or from a mark that someone else set. */
bool il_tracker_restore(il_reading *reading);

/* Finds the new top, floor and mark. */
bool il_tracker_sample(il_reading *reading);

/* The largest cursor from the old floor on, among the rows that meet a condition. */
const char *il_tracker_largest(il_tracker *t, const char *condition);
const char *il_tracker_at_most(il_tracker *t, const char *value);

/* Decides which of the ranges to read. */
bool il_tracker_plan(il_reading *reading);

#endif
