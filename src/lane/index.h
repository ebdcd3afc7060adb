/* A hash table from key digests to row digests. A large one lies in a temporary file, so that it
 * takes one bit of memory a key. */
#ifndef IL_LANE_INDEX_H
#define IL_LANE_INDEX_H

#include "state/digests.h"

enum { IL_INDEX_WINDOW = 32 };

typedef struct il_index {
    il_context *cx;
    uint64_t capacity;
    il_entry *slots; /* or */
    FILE *file;
    il_entry window[IL_INDEX_WINDOW]; /* the file's slots from `window_at` on */
    uint64_t window_at;
    uint8_t *seen;
    uint64_t unseen; /* keys that have a row, and were not visited */
} il_index;

bool il_index_open(il_index *index, il_context *cx, uint64_t keys);
bool il_index_put(void *index, const il_entry *entries, size_t count);

/* The row digest of a key; 0 if it has none. */
uint64_t il_index_get(il_index *index, uint64_t key);
/* Hints that a key is about to be visited. */
void il_index_prefetch(const il_index *index, uint64_t key);

typedef enum il_visit { IL_NEW_KEY, IL_SAME_ROW, IL_OTHER_ROW, IL_VISITED_TWICE } il_visit;
il_visit il_index_visit(il_index *index, il_entry entry);

/* Calls @p read with each entry that was not visited. */
bool il_index_each_unseen(il_index *index, bool (*read)(void *self, il_entry entry), void *self);
void il_index_close(il_index *index);

#endif
