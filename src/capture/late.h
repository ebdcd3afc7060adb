/* Late commits. A transaction that is open during a run commits its rows later, with cursors that
 * the floor has passed by then. Databases let a reader with no privilege see this in two ways:
 *
 * - They list the transactions that have written. Each is remembered with the floor under which it
 *   cannot have written, and the rows from there on are read again once it has ended.
 * - They show rows that are not committed. The floor is then held where those first differ from the
 *   committed ones. */
#ifndef IL_CAPTURE_LATE_H
#define IL_CAPTURE_LATE_H

#include "capture/progress.h"

typedef struct il_late {
    il_cursor *cursor;
    const il_progress *old;
    il_progress *new;
    const char *reread_from; /* the old floor, or a lower one; NULL for all */
    const char *buckets;     /* the query that was run on the uncommitted rows */
    il_rows uncommitted;
} il_late;

/* After the cursor was sampled and before the snapshot. */
bool il_late_watch(il_late *late);

/* In the snapshot; it may lower the new floor. */
bool il_late_hold(il_late *late);

#endif
