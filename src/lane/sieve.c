#include "lane/sieve.h"

#include "base/digest.h"
#include "base/number.h"

/* Below this many entries a log is not worth compacting. */
enum { SMALL_LOG = 4096, SMALL_LOG_PARTS = 64 };

/* Each factor undoes the other, and the offset keeps the key 0 from looking like an empty slot. */
static const uint64_t scrambling = 0x9e3779b97f4a7c15U;
static const uint64_t unscrambling = 0xf1de83e19937733dU;
static const uint64_t offset = 0x7fb5d329728ea185U;

static uint64_t digest_number(int64_t key)
{
    uint64_t product = ((uint64_t)key + offset) * scrambling;
    return product ^ product >> 32;
}

static int64_t number_of_digest(uint64_t digest)
{
    return (int64_t)((digest ^ digest >> 32) * unscrambling - offset);
}

static uint64_t digest_key_value(il_sieve *sieve, uint64_t digest, il_value value)
{
    if (!sieve->numbers_keys)
        return il_digest_value(digest, value);
    sieve->is_void |= value.form != IL_AS_INT;
    return value.form == IL_AS_INT ? digest_number(il_integer_parse(value.data)) : 0;
}

/* A field has the most significant byte of its integer first. */
static uint64_t digest_key_field(il_sieve *sieve, uint64_t digest, il_value field)
{
    if (!sieve->numbers_keys)
        return il_digest_value(digest, field);
    uint64_t bits = field.length && (uint8_t)*field.data > INT8_MAX ? UINT64_MAX : 0;
    for (size_t i = 0; i < field.length; i++)
        bits = bits << 8 | (uint8_t)field.data[i];
    sieve->is_void |= field.form == IL_NULL;
    return digest_number((int64_t)bits);
}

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
    sieve->is_void |= visit == IL_VISITED_TWICE;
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
            entry.key = sieve->is_key[i] ? digest_key_value(sieve, entry.key, value) : entry.key;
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
            entry.key = digest_key_field(sieve, entry.key, fields[i]);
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
    sieve->is_void = false;
    sieve->entries = il_temporary_file(sieve->cx);
    if (!sieve->log.describes)
        return il_ok(sieve->cx);
    return il_index_open(&sieve->index, sieve->cx, sieve->log.keys) &&
           il_digest_log_replay(sieve->state, &sieve->log, il_index_put, &sieve->index);
}

static bool is_plain_integer(const il_column *column)
{
    return column && column->type.kind == IL_INT &&
           (column->type.size < 64 || !il_type_has(&column->type, IL_UNSIGNED)) &&
           !il_type_has(&column->type, IL_YEAR | IL_CAST);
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
    sieve->numbers_keys = transfer->key.count == 1 && is_plain_integer(transfer->key.at) &&
                          is_plain_integer(il_columns_find(selected, transfer->key.at->name));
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
    il_sieve *sieve = self;
    int64_t key = number_of_digest(entry.key);
    if (sieve->gone && fwrite_unlocked(&key, sizeof key, 1, sieve->gone) != 1)
        return il_fail_temporary_file(sieve->cx);
    return sieve->rewrites || note(sieve, (il_entry){entry.key, 0});
}

bool il_sieve_finish(il_sieve *sieve)
{
    sieve->unseen = sieve->index.unseen;
    if (sieve->unseen && sieve->numbers_keys)
        sieve->gone = il_temporary_file(sieve->cx);
    if (sieve->unseen)
        il_index_each_unseen(&sieve->index, note_gone, sieve);
    il_index_close(&sieve->index);
    return il_ok(sieve->cx);
}

static bool read_gone(il_context *cx, void *file, const size_t *places, il_block *block)
{
    (void)places;
    for (int64_t key = 0; !il_block_is_full(block) && fread(&key, sizeof key, 1, file) == 1;
         block->rows++) {
        char text[IL_INTEGER_TEXT];
        il_block_add(block, (il_value){text, il_integer_write(text, key), IL_AS_INT});
    }
    return !ferror(file) || il_fail_temporary_file(cx);
}

bool il_sieve_stage_gone(il_sieve *sieve, il_stage *stage)
{
    const char *name = stage->indexed.at->name;
    il_column key = {.name = name, .type = {.kind = IL_INT, .size = 64}, .expr = name};
    il_feed feed = {.columns = il_columns_of(&key), .self = sieve->gone, .read = read_gone};
    return (fseek(sieve->gone, 0, SEEK_SET) == 0 || il_fail_temporary_file(sieve->cx)) &&
           il_transfer_feed(&feed, stage);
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
    if (sieve->gone)
        (void)fclose(sieve->gone);
    sieve->entries = sieve->gone = NULL;
}
