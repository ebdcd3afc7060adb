/* The host's part in a transfer: as its source, as a filter, or as its end. */
#ifndef IL_LANE_HOST_H
#define IL_LANE_HOST_H

#include "lane/lane.h"
#include "lane/lent.h"

typedef struct il_supplier {
    const il_origin *origin;
    il_feed feed;
    incload_block lent;
    il_block block;
    bool has_ended;
    bool is_ahead; /* the block has been filled, and not yet passed on */
    uint64_t rows;
} il_supplier;

/* Asks for the first rows, from @p position on. */
bool il_supplier_start(il_supplier *supplier, const il_origin *origin, const char *position);
void il_supplier_close(il_supplier *supplier);

/* A callback that is lent each block of a transfer. */
typedef struct il_borrower {
    incload_block_callback callback;
    void *context;
    size_t shown; /* how many of the selected columns it sees */
    bool shows_truncations;
    incload_block lent;
    il_buffer rows;
} il_borrower;

bool il_transform(il_transfer *transfer, il_borrower *transform, il_block *block);
bool il_deliver(il_transfer *transfer, il_borrower *reader, il_block *block);
void il_borrower_close(il_borrower *borrower);

#endif
