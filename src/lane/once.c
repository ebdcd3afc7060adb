#include "lane/once.h"

#include "base/digest.h"
#include "base/file.h"

static bool count_entries(void *index, const il_entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!il_index_put(index,
                          &(il_entry){entries[i].key, il_index_get(index, entries[i].key) + 1}, 1))
            return false;
    return true;
}

bool il_once_open(il_once *once, il_state *state, bool forgets)
{
    il_context *cx = state->sql.cx;
    *once = (il_once){.state = state, .entries = il_temporary_file(cx)};
    return (forgets || il_digest_log_read(state, &once->log)) &&
           il_index_open(&once->delivered, cx, once->log.entries) &&
           il_digest_log_replay(state, &once->log, count_entries, &once->delivered);
}

bool il_once_sift(il_transfer *transfer, void *self, il_block *block)
{
    il_once *once = self;
    size_t again = il_transfer_place(transfer, "incload_again");
    size_t operation = il_transfer_place(transfer, "incload_op"); /* which not every run selects */
    size_t kept = 0;
    for (size_t row = 0; row < block->rows; row++) {
        il_entry entry = {0, 1};
        for (size_t i = 0; i < block->columns; i++)
            if (i != again && (i != operation || *il_block_get(block, row, i).data != '0' + IL_PUT))
                entry.key = il_digest_value(entry.key, il_block_get(block, row, i));
        entry.key += !entry.key;
        if (*il_block_get(block, row, again).data == '1' && ++once->count &&
            fwrite_unlocked(&entry, sizeof entry, 1, once->entries) != 1)
            return il_fail_temporary_file(transfer->cx);
        uint64_t times = il_index_get(&once->delivered, entry.key);
        if (times)
            il_index_put(&once->delivered, &(il_entry){entry.key, times - 1}, 1);
        else
            il_block_move_row(block, kept++, row);
    }
    block->rows = kept;
    return il_ok(once->state->sql.cx);
}

bool il_once_save(il_once *once)
{
    if (!once->entries || !il_digest_log_clear(once->state, &once->log))
        return !once->entries;
    once->log.describes = "delivered";
    once->log.keys = once->count;
    return il_digest_log_append(once->state, &once->log, once->entries);
}

void il_once_close(il_once *once)
{
    il_index_close(&once->delivered);
    if (once->entries)
        (void)fclose(once->entries);
    once->entries = NULL;
}
