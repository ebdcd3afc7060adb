/* Reading a transfer's rows from PostgreSQL by COPY, in the run's snapshot, over one session or
 * several. */
#ifndef IL_LANE_COPY_SOURCE_H
#define IL_LANE_COPY_SOURCE_H

#include "lane/lane.h"

typedef struct il_copy_source il_copy_source;

/* The rows come as text, or in binary as the types of the columns that are written. NULL, and no
 * failure, if that is not to be had. */
il_copy_source *il_copy_source_open(il_transfer *transfer, bool is_binary);
/* The next row, valid until the next call; false at the end or on failure. */
bool il_copy_source_next(il_context *cx, il_copy_source *source, il_value *row);
/* Refills the block from rows in text; it is left empty at the end. */
bool il_copy_source_read(il_context *cx, il_copy_source *source, il_block *block);
void il_copy_source_close(il_copy_source *source);

#endif
