/* The filter that drops the rows of a snapshot which are as the last snapshot had them. */
#ifndef IL_LANE_SIEVE_H
#define IL_LANE_SIEVE_H

#include "lane/index.h"
#include "lane/lane.h"

typedef struct il_sieve {
    il_context *cx;
    il_state *state;
    il_digest_log log;
    bool *is_key;      /* for each selected column */
    bool numbers_keys; /* the key is one integer, which its digest gives back */

    il_index index; /* not open if there are no digests to compare with */
    FILE *entries;  /* what the log is to get */
    bool rewrites;  /* the log starts afresh, with every row */
    uint64_t new_keys;
    uint64_t unseen; /* keys that the snapshot no longer has */
    FILE *gone;      /* those keys, if they are numbers */
    bool is_void; /* a key came twice, so a dropped row may have had a rival; or it is no number */
} il_sieve;

/* Adds the filter. It compares only if the stored log @p describes the same as is given here. */
bool il_sieve_add(il_sieve *sieve, il_transfer *transfer, const il_digest_log *stored,
                  const char *describes);

/* After the transfer: notes the keys that were not seen, and frees the index. */
bool il_sieve_finish(il_sieve *sieve);

/* Puts the keys of `gone` into a stage that has only the key. */
bool il_sieve_stage_gone(il_sieve *sieve, il_stage *stage);

/* In the transaction, after the merge. */
bool il_sieve_save(il_sieve *sieve, const char *describes);
void il_sieve_close(il_sieve *sieve);

#endif
