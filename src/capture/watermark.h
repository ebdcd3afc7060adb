/* The public watermark object. */
#ifndef IL_CAPTURE_WATERMARK_H
#define IL_CAPTURE_WATERMARK_H

#include "capture/capture.h"

struct incload_watermark {
    il_object object;
    const char *cursor;
    incload_advance advance;
    uint64_t overlap;
    bool has_overlap;
    incload_db *store;
};

/* The mark as it stands, once the reading has recalled its store. */
const char *il_watermark_current(const il_reading *reading);

/* After the plan: the condition for the rows that a later run may read again. */
const char *il_watermark_recent(const il_reading *reading);
/* After the plan: the cursor below which no row can change unseen any more, or NULL. */
const char *il_watermark_settled(const il_reading *reading);
/* The condition for the rows from such a value on; NULL if the source has gone back behind it. */
const char *il_watermark_since(const il_reading *reading, const char *settled);
/* After a repair, the recent rows may be as they were at the last run and yet not the target's. */
void il_watermark_forget_tallies(il_reading *reading);
/* Sets the position that the reading saves to a mark that the host chose, or to none. */
bool il_watermark_move(il_reading *reading, const char *mark);

#endif
