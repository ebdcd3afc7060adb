/* The filter that gives a reader each row once, where no target shows what was delivered.
 *
 * It keeps the digests of the rows that can be read again, each as often as it came. The plan reads
 * all those rows whenever it reads any, so each run's list replaces the last. */
#ifndef IL_LANE_ONCE_H
#define IL_LANE_ONCE_H

#include "lane/index.h"
#include "lane/lane.h"

typedef struct il_once {
    il_state *state;
    il_digest_log log;
    il_index delivered;
    FILE *entries;
    uint64_t count;
} il_once;

/* With @p forgets, every row is new. */
bool il_once_open(il_once *once, il_state *state, bool forgets);
/* Rows have the column incload_again, which says whether they can be read again. */
bool il_once_sift(il_transfer *transfer, void *once, il_block *block);
bool il_once_save(il_once *once);
void il_once_close(il_once *once);

#endif
