/* What a watermark remembers between runs, and its stored form: lines of `name=value`. */
#ifndef IL_CAPTURE_PROGRESS_H
#define IL_CAPTURE_PROGRESS_H

#include "capture/cursor.h"

/* A transaction that had written and was still open. Its rows lie above the floor. */
typedef struct il_straggler {
    const char *id;
    const char *floor;
    struct il_straggler *next;
} il_straggler;

typedef struct il_progress {
    bool known; /* else everything has to be read */
    il_cursor_form form;
    const char *shape;       /* see il_origin_shape */
    const char *incarnation; /* of the source table, which a restore may have made anew */
    const char *mark;
    const char *seen;  /* the largest cursor so far that was not in the future */
    const char *floor; /* rows below it are settled; NULL if none are */
    const char *top;   /* the largest cursor of all, as it was fetched */

    /* Tallies of the rows from the floor to the top, and of those with no cursor. */
    const char *recent;
    const char *unstamped;

    /* For numbers: a cursor at or below the floor, and tallies of the rows there and at the top. */
    const char *witness;
    const char *at_witness;
    const char *at_top;

    il_straggler *stragglers;
} il_progress;

bool il_progress_read(il_context *cx, il_progress *progress, const char *stored);
const char *il_progress_write(il_context *cx, const il_progress *progress);
bool il_progress_add_straggler(il_context *cx, il_progress *progress, const char *id,
                               const char *floor);

#endif
