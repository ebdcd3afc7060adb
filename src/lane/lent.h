/* A block as a host's callback has it. */
#ifndef IL_LANE_LENT_H
#define IL_LANE_LENT_H

#include "base/block.h"
#include "base/column.h"

#include <incload/block.h>

/* What became of a row. With no reason it is dropped. */
typedef struct il_verdict {
    size_t row;
    size_t column; /* whose value does not fit; SIZE_MAX if the host judged the row */
    const char *reason;
} il_verdict;

struct incload_block {
    enum { IL_LENT_TO_READ, IL_LENT_TO_CHANGE, IL_LENT_TO_FILL } use;
    il_block *rows;
    il_columns columns;  /* the first of the block's; the host sees no others */
    il_columns fit;      /* for each, the type that a new value must have */
    il_columns fixed;    /* those by which the library finds rows, so they cannot change */
    size_t operation;    /* the place of incload_op, or SIZE_MAX */
    const size_t *shown; /* the rows that the host sees, if not all */
    size_t shown_count;

    il_context cx; /* of one call: its texts and its failure */
    il_buffer verdicts;
    il_buffer scratch;
    il_buffer position; /* it has no data for NULL */
};

/* Makes the call, and takes over its failure. The verdicts last until the next. */
bool il_lend(il_context *cx, incload_block *lent, incload_block_callback callback, void *context);
void il_lent_free(incload_block *lent);
/* A value as block.h says it is written, if it can be; it lives as long as the context or the
 * value. */
il_value il_plain_value(il_context *cx, il_value value, const il_type *type, il_buffer *scratch);

#endif
