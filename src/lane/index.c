#include "lane/index.h"

#include <stdlib.h>
#include <unistd.h>

enum { MOST_BYTES_IN_MEMORY = 28 << 20, LOOK_AHEAD = 16 };

bool il_index_open(il_index *index, il_context *cx, uint64_t keys)
{
    uint64_t capacity =
        (keys + keys / 3) / IL_INDEX_WINDOW * IL_INDEX_WINDOW + IL_INDEX_WINDOW * 2ULL;
    *index = (il_index){.cx = cx, .capacity = capacity, .window_at = capacity};
    index->seen = calloc(capacity / 8, 1);
    if (capacity * sizeof(il_entry) <= MOST_BYTES_IN_MEMORY) {
        index->slots = calloc(capacity, sizeof(il_entry));
        return (index->slots && index->seen) || il_fail_memory(cx);
    }
    index->file = il_temporary_file(cx);
    if (!index->file || ftruncate(fileno(index->file), (off_t)(capacity * sizeof(il_entry))) != 0)
        return il_fail_temporary_file(cx);
    return index->seen || il_fail_memory(cx);
}

/* After a failed read every slot looks empty, so that each search ends. */
static il_entry *slot(il_index *index, uint64_t at)
{
    if (index->slots)
        return &index->slots[at];
    uint64_t start = at - at % IL_INDEX_WINDOW;
    if (start != index->window_at &&
        pread(fileno(index->file), index->window, sizeof index->window,
              (off_t)(start * sizeof(il_entry))) != (ssize_t)sizeof index->window) {
        memset(index->window, 0, sizeof index->window);
        il_record_temporary_file(index->cx);
    }
    index->window_at = start;
    return &index->window[at - start];
}

/* The key's slot, or the empty one where it belongs; `capacity` if the table is full. */
static uint64_t find(il_index *index, uint64_t key)
{
    uint64_t at = key % index->capacity;
    for (uint64_t tried = 0; tried < index->capacity; tried++) {
        uint64_t held = slot(index, at)->key;
        if (held == key || held == 0)
            return at;
        at = at + 1 == index->capacity ? 0 : at + 1;
    }
    return index->capacity;
}

static bool put(il_index *self, il_entry entry)
{
    uint64_t at = find(self, entry.key);
    if (at == self->capacity)
        return il_fail(self->cx, INCLOAD_ERROR_STATE,
                       "incload_digests has more keys than it says; delete its rows");
    il_entry *held = slot(self, at);
    self->unseen = self->unseen + (entry.row != 0) - (held->row != 0);
    *held = entry;
    return self->slots ||
           pwrite(fileno(self->file), &entry, sizeof entry, (off_t)(at * sizeof entry)) ==
               (ssize_t)sizeof entry ||
           il_fail_temporary_file(self->cx);
}

void il_index_prefetch(const il_index *index, uint64_t key)
{
    if (index->slots)
        __builtin_prefetch(&index->slots[key % index->capacity]);
}

bool il_index_put(void *index, const il_entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            il_index_prefetch(index, entries[i + LOOK_AHEAD].key);
        if (!put(index, entries[i]))
            return false;
    }
    return true;
}

uint64_t il_index_get(il_index *index, uint64_t key)
{
    uint64_t at = find(index, key);
    return at < index->capacity ? slot(index, at)->row : 0;
}

static bool was_seen(const il_index *index, uint64_t at)
{
    return index->seen[at / 8] >> (at % 8) & 1;
}

il_visit il_index_visit(il_index *index, il_entry entry)
{
    uint64_t at = find(index, entry.key);
    uint64_t row = at < index->capacity ? slot(index, at)->row : 0;
    if (row == 0)
        return IL_NEW_KEY;
    if (was_seen(index, at))
        return IL_VISITED_TWICE;
    index->seen[at / 8] |= (uint8_t)(1U << (at % 8));
    index->unseen--;
    return row == entry.row ? IL_SAME_ROW : IL_OTHER_ROW;
}

bool il_index_each_unseen(il_index *index, bool (*read)(void *self, il_entry entry), void *self)
{
    for (uint64_t at = 0; index->unseen && at < index->capacity; at++)
        if (!was_seen(index, at) && slot(index, at)->row && !read(self, *slot(index, at)))
            return false;
    return il_ok(index->cx);
}

void il_index_close(il_index *index)
{
    free(index->slots);
    free(index->seen);
    if (index->file)
        (void)fclose(index->file);
    *index = (il_index){0};
}
