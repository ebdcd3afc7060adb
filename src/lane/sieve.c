#include "lane/sieve.h"

#include "base/digest.h"

/* Below this many entries a log is not worth compacting. */
enum { SMALL_LOG = 4096, SMALL_LOG_PARTS = 64 };

static bool note(void *self, il_entry entry)
{
    il_sieve *sieve = self;
    return fwrite_unlocked(&entry, sizeof entry, 1, sieve->entries) == 1 ||
           il_fail_temporary_file(sieve->cx);
}

/* Zero means an empty slot, or a key that is gone. */
static bool passes(il_sieve *sieve, il_entry entry)
{
    entry = (il_entry){entry.key ? entry.key : 1, entry.row ? entry.row : 1};
    il_visit visit = sieve->index.capacity ? il_index_visit(&sieve->index, entry) : IL_NEW_KEY;
    sieve->saw_twice |= visit == IL_VISITED_TWICE;
    sieve->new_keys += visit == IL_NEW_KEY || sieve->rewrites;
    if (visit != IL_SAME_ROW || sieve->rewrites)
        note(sieve, entry);
    return visit != IL_SAME_ROW;
}

static bool sift_block(il_transfer *transfer, void *self, il_block *block)
{
    il_sieve *sieve = self;
    size_t kept = 0;
    for (size_t row = 0; row < block->rows; row++) {
        il_entry entry = {0};
        for (size_t i = 0; i < block->columns; i++) {
            il_value value = il_block_get(block, row, i);
            entry.key = sieve->is_key[i] ? il_digest_value(entry.key, value) : entry.key;
            entry.row = il_digest_value(entry.row, value);
        }
        if (passes(sieve, entry))
            il_block_move_row(block, kept++, row);
    }
    block->rows = kept;
    return il_ok(transfer->cx);
}

static bool sift_tuple(void *self, const il_value *fields, size_t count, il_value whole)
{
    il_sieve *sieve = self;
    il_entry entry = {0};
    for (size_t i = 0; i < count; i++)
        if (sieve->is_key[i])
            entry.key = il_digest_value(entry.key, fields[i]);
    if (sieve->index.capacity)
        il_index_prefetch(&sieve->index, entry.key);
    entry.row = il_digest_value(0, whole);
    return passes(sieve, entry);
}

/* A lane that declined may have sifted some rows already. */
static bool start(void *self)
{
    il_sieve *sieve = self;
    il_sieve_close(sieve);
    sieve->new_keys = 0;
    sieve->saw_twice = false;
    sieve->entries = il_temporary_file(sieve->cx);
    if (!sieve->log.describes)
        return il_ok(sieve->cx);
    return il_index_open(&sieve->index, sieve->cx, sieve->log.keys) &&
           il_digest_log_replay(sieve->state, &sieve->log, il_index_put, &sieve->index);
}

bool il_sieve_add(il_sieve *sieve, il_transfer *transfer, const il_digest_log *stored,
                  const char *describes)
{
    il_columns selected = transfer->select.columns;
    *sieve = (il_sieve){.cx = transfer->cx, .state = transfer->stage->target->state};
    if (il_same_text(stored->describes, describes))
        sieve->log = *stored;
    il_digest_log *log = &sieve->log;
    sieve->rewrites = !log->describes || log->entries > 2 * log->keys + SMALL_LOG ||
                      log->parts > log->entries / SMALL_LOG + SMALL_LOG_PARTS;
    sieve->is_key = il_alloc(sieve->cx, selected.count, sizeof *sieve->is_key);
    for (size_t i = 0; sieve->is_key && i < selected.count; i++)
        sieve->is_key[i] = il_columns_find(transfer->key, selected.at[i].name) != NULL;
    transfer->filters[transfer->filter_count++] = (il_filter){.need = IL_NEEDS_BYTES,
                                                              .self = sieve,
                                                              .start = start,
                                                              .apply = sift_block,
                                                              .keeps = sift_tuple};
    return il_ok(sieve->cx);
}

static bool note_gone(void *self, il_entry entry)
{
    return note(self, (il_entry){entry.key, 0});
}

bool il_sieve_finish(il_sieve *sieve)
{
    sieve->unseen = sieve->index.unseen;
    if (sieve->unseen && !sieve->rewrites)
        il_index_each_unseen(&sieve->index, note_gone, sieve);
    il_index_close(&sieve->index);
    return il_ok(sieve->cx);
}

bool il_sieve_save(il_sieve *sieve, const char *describes)
{
    if (sieve->rewrites && !il_digest_log_clear(sieve->state, &sieve->log))
        return false;
    sieve->log.describes = describes;
    sieve->log.keys += sieve->new_keys;
    return il_digest_log_append(sieve->state, &sieve->log, sieve->entries);
}

void il_sieve_close(il_sieve *sieve)
{
    il_index_close(&sieve->index);
    if (sieve->entries)
        (void)fclose(sieve->entries);
    sieve->entries = NULL;
}
