/* In a build without libpq, every use of COPY declines. */
#include "lane/copy_source.h"

il_outcome il_lane_copy(il_transfer *transfer, il_need need)
{
    (void)transfer;
    (void)need;
    return IL_DECLINED;
}

il_outcome il_copy_values(il_context *cx, incload_db *db, const char *query,
                          bool (*take)(void *self, il_value value), void *self)
{
    (void)cx;
    (void)db;
    (void)query;
    (void)take;
    (void)self;
    return IL_DECLINED;
}

il_copy_source *il_copy_source_open(il_transfer *transfer, bool is_binary)
{
    (void)transfer;
    (void)is_binary;
    return NULL;
}

bool il_copy_source_read(il_context *cx, il_copy_source *source, il_block *block)
{
    (void)source;
    block->rows = 0;
    return il_ok(cx);
}

void il_copy_source_close(il_copy_source *source)
{
    (void)source;
}
