/* The filter that drops the rows of a snapshot which are as the last snapshot had them. */
#ifndef IL_LANE_SIEVE_H
#define IL_LANE_SIEVE_H

#include "lane/index.h"
#include "lane/lane.h"

typedef struct il_sieve {
    il_context *cx;
    il_state *state;
    il_digest_log log;
    bool *is_key; /* for each selected column */

    il_index index; /* not open if there are no digests to compare with */
    FILE *entries;  /* what the log is to get */
    bool rewrites;  /* the log starts afresh, with every row */
    uint64_t new_keys;
    uint64_t unseen; /* keys that the snapshot no longer has */
    bool saw_twice;  /* a key, so a row that was dropped may have had a rival */
} il_sieve;

/* Adds the filter. It compares only if the stored log @p describes the same as is given here. */
bool il_sieve_add(il_sieve *sieve, il_transfer *transfer, const il_digest_log *stored,
                  const char *describes);

/* After the transfer: notes the keys that were not seen, and frees the index. */
bool il_sieve_finish(il_sieve *sieve);

/* In the transaction, after the merge. */
bool il_sieve_save(il_sieve *sieve, const char *describes);
void il_sieve_close(il_sieve *sieve);

#endif
