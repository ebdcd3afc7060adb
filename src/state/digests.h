/* The digests of the rows that the last snapshots delivered, as a log in incload_digests.
 *
 * Part 0 says what they describe. Each later part is a run of 16-byte entries: the digest of a key
 * and that of its row, both little-endian. A later entry replaces an earlier one of its key, and a
 * row digest of 0 says that the key is gone. */
#ifndef IL_STATE_DIGESTS_H
#define IL_STATE_DIGESTS_H

#include "base/file.h"
#include "state/state.h"

typedef struct il_entry {
    uint64_t key;
    uint64_t row;
} il_entry;

typedef struct il_digest_log {
    const char *describes; /* the columns, the settings and the target's rows; NULL for no log */
    uint64_t parts;
    uint64_t entries;
    uint64_t keys; /* at least as many as there are distinct ones */
} il_digest_log;

bool il_digest_log_read(il_state *state, il_digest_log *log);

typedef bool (*il_entries_reader)(void *self, const il_entry *entries, size_t count);
bool il_digest_log_replay(il_state *state, const il_digest_log *log, il_entries_reader read,
                          void *self);

/* Adds the entries that a file holds from its start, and stores the log's description. */
bool il_digest_log_append(il_state *state, il_digest_log *log, FILE *entries);
bool il_digest_log_clear(il_state *state, il_digest_log *log);

#endif
