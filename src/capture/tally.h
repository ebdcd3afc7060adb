/* A count and an order-free digest of some of a source's rows. Where two agree, the rows need not
 * be read again. */
#ifndef IL_CAPTURE_TALLY_H
#define IL_CAPTURE_TALLY_H

#include "capture/cursor.h"

typedef struct il_tally {
    uint64_t count;
    uint64_t sum;
} il_tally;

enum { IL_TALLY_CLASSES = 16 };

/* Binds $digested: all that decides what a row becomes in the target. */
il_columns il_tally_bind(il_cursor *cursor);

/* Tallies the rows that meet the template @p where, by the value of the template @p class_of.
 * With @p by_value, rewriting a row with the values that it had makes no difference. */
bool il_tally_rows(il_cursor *cursor, const char *class_of, const char *where, bool by_value,
                   il_tally tallies[IL_TALLY_CLASSES]);

/* Adds up the classes that have all the bits of @p wanted. */
il_tally il_tally_total(const il_tally tallies[IL_TALLY_CLASSES], unsigned wanted);
const char *il_tally_text(il_context *cx, il_tally tally);

#endif
