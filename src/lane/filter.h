/* Work on rows between the source and the stage. What the filters need decides the lane. */
#ifndef IL_LANE_FILTER_H
#define IL_LANE_FILTER_H

#include "base/block.h"
#include "base/column.h"

struct il_transfer;

typedef enum il_need {
    IL_NEEDS_NOTHING, /* the rows need not leave the database */
    IL_NEEDS_BYTES,   /* they pass through the library, in any encoding */
    IL_NEEDS_VALUES   /* they pass through it as blocks */
} il_need;

typedef struct il_filter {
    il_need need;
    void *self;

    /* Optional: called before the first row, and again if another lane starts over. */
    bool (*start)(void *self);

    /* Changes, drops or refuses the rows of a block, on the caller's thread. */
    bool (*apply)(struct il_transfer *transfer, void *self, il_block *block);

    /* For IL_NEEDS_BYTES: whether to keep a row that is given in a lane's own encoding. */
    bool (*keeps)(void *self, const il_value *fields, size_t count, il_value whole);
} il_filter;

#endif
