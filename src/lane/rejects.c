/* Refusing a row: the run fails with a message that names it, or the row is set aside. */
#include "lane/rejects.h"

#include "base/convert.h"
#include "lane/lent.h"
#include "state/rejects.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_KEY_SHOWN = 80, LONGEST_ROW_KEPT = 1 << 20 };

static const char is_rejected[] = " is rejected: ";

static il_value cut(il_value value, size_t most)
{
    size_t length = value.length < most ? value.length : most;
    if (value.form != IL_AS_BLOB)
        length = il_cut_length(value.data, length);
    return (il_value){value.data, length, value.form};
}

static const char *shown(il_context *cx, il_value whole)
{
    il_buffer text = {0};
    il_value value = cut(whole, LONGEST_KEY_SHOWN);
    if (value.form == IL_NULL)
        return "NULL";
    if (value.form == IL_AS_BLOB || strlen(value.data) < value.length ||
        il_count_characters(whole) == SIZE_MAX)
        il_buffer_add_hex(&text, value.data, value.length);
    else
        il_buffer_add(&text, value.data, value.length);
    return il_buffer_finish(cx, &text);
}

/* NULL if there is no key. */
static const char *key_of(il_context *cx, const il_transfer *transfer, const il_block *block,
                          size_t row)
{
    const char *key = NULL;
    IL_EACH (column, transfer->key) {
        size_t place = il_transfer_place(transfer, column->name);
        if (place != SIZE_MAX)
            key = il_join(
                cx, key, ", ",
                il_format(cx, "%s = %s", column->name, shown(cx, il_block_get(block, row, place))));
    }
    return key;
}

static const char *row_name(il_context *cx, const il_transfer *transfer, const il_block *block,
                            size_t row)
{
    const char *key = key_of(cx, transfer, block, row);
    return key ? il_format(cx, "the row with key %s", key)
               : il_format(cx, "row %" PRIu64 " of those read (there is no key)",
                           transfer->rows_read - block->rows + row + 1);
}

/* Bytes that are not text are written as `\x` and hex digits. */
static void add_json(il_buffer *out, il_value whole, size_t most)
{
    il_value value = cut(whole, most);
    il_buffer_add_text(out, value.form == IL_NULL ? "null" : "\"");
    if (value.form == IL_NULL)
        return;
    bool is_text = value.form != IL_AS_BLOB && il_count_characters(whole) != SIZE_MAX;
    il_buffer_add_text(out, is_text ? "" : "\\\\x");
    il_buffer_add_hex(out, value.data, is_text ? 0 : value.length);
    for (size_t i = 0; is_text && i < value.length; i++) {
        unsigned char c = (unsigned char)value.data[i];
        char escape[8];
        if (c == '"' || c == '\\')
            il_buffer_add_char(out, '\\');
        if (c < ' ')
            il_buffer_add(out, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", c));
        else
            il_buffer_add_char(out, (char)c);
    }
    il_buffer_add_text(out, value.length < whole.length ? "...\"" : "\"");
}

static const char *values_of(il_context *cx, const il_transfer *transfer, const il_block *block,
                             size_t row)
{
    il_buffer out = {0};
    il_buffer scratch = {0};
    il_buffer_add_char(&out, '{');
    IL_EACH (column, transfer->select.columns) {
        il_value value = il_block_get(block, row, (size_t)(column - transfer->select.columns.at));
        if (il_is_stage_column(column->name))
            continue;
        il_buffer_add_text(&out, out.length > 1 ? ", " : "");
        add_json(&out, (il_value){column->name, strlen(column->name), IL_AS_TEXT}, SIZE_MAX);
        il_buffer_add_text(&out, ": ");
        add_json(&out, il_plain_value(cx, value, &column->type, &scratch),
                 out.length < LONGEST_ROW_KEPT ? LONGEST_ROW_KEPT : LONGEST_KEY_SHOWN);
    }
    il_buffer_add_char(&out, '}');
    il_buffer_free(&scratch);
    return il_buffer_finish(cx, &out);
}

/* A key that does not fit is none that the target has. */
static void keep_key(const il_transfer *transfer, const il_block *block, size_t row)
{
    il_rejects *rejects = transfer->rejects;
    il_block *keys = &rejects->keys;
    size_t cells = keys->cells.length;
    size_t skipped = transfer->key.count - rejects->key.count; /* the partition */
    size_t count = 0;
    il_buffer scratch = {0};
    IL_EACH (column, transfer->key) {
        size_t place = il_transfer_place(transfer, column->name);
        if (count == rejects->key.count || place == SIZE_MAX ||
            (skipped && !il_columns_find(rejects->key, column->name)))
            continue;
        il_value value = il_block_get(block, row, place);
        il_type from = {.kind = transfer->select.columns.at[place].type.kind, .traits = IL_LOOSE};
        if (value.form == IL_NULL ||
            il_convert(&value, &from, &rejects->key.at[count].type, &scratch))
            break;
        il_block_add(keys, value);
        count++;
    }
    keys->columns = rejects->key.count;
    keys->rows += count && count == rejects->key.count;
    keys->cells.length = count == rejects->key.count ? keys->cells.length : cells;
    keys->bytes.failed |= scratch.failed;
    il_buffer_free(&scratch);
}

/* Returns false, with no failure, if the limit leaves no room for it. */
static bool set_aside(il_context *cx, il_transfer *transfer, const il_block *block, size_t row,
                      const char *reason)
{
    il_rejects *rejects = transfer->rejects;
    const il_state *state = transfer->stage->target->state;
    il_reject reject = {key_of(cx, transfer, block, row), values_of(cx, transfer, block, row),
                        reason};
    bool is_known = state->has_rejects && il_reject_is_known(cx, state, &reject);
    rejects->known += is_known && rejects->are_reread;
    if (rejects->count + 1 - rejects->known > rejects->limit)
        return false;
    rejects->count++;
    keep_key(transfer, block, row);
    if (il_block_failed(&rejects->keys))
        return il_fail_memory(cx);
    return is_known || rejects->is_dry || il_reject_write(cx, state, &reject);
}

/* The message is @p before, the row's name, and @p after; the @p remedy is no part of a reason. */
static bool refuse(il_transfer *transfer, const il_block *block, size_t row, const char *before,
                   const char *after, const char *remedy)
{
    const il_rejects *rejects = transfer->rejects;
    il_context cx = {0};
    bool is_aside = rejects && set_aside(&cx, transfer, block, row,
                                         *before ? il_format(&cx, "%sthe row%s", before, after)
                                                 : after + strlen(is_rejected));
    il_record_copy(transfer->cx, cx.error);
    if (!is_aside)
        il_record(transfer->cx, INCLOAD_ERROR_DATA, "%s%s%s%s%s",
                  rejects ? il_format(&cx, "more than the limit of %" PRIu64 " rows are rejected: ",
                                      rejects->limit)
                          : "",
                  before, row_name(&cx, transfer, block, row), after, remedy);
    il_context_clear(&cx);
    return il_ok(transfer->cx);
}

bool il_refuse_row(il_transfer *transfer, const il_block *block, size_t row, const char *reason)
{
    il_context cx = {0};
    const char *after = il_join(&cx, is_rejected, "", reason);
    il_record_copy(transfer->cx, cx.error);
    if (il_ok(&cx))
        refuse(transfer, block, row, "", after, "");
    il_context_clear(&cx);
    return il_ok(transfer->cx);
}

bool il_refuse_value_as(il_transfer *transfer, const il_block *block, size_t row,
                        const il_column *column, const char *reason)
{
    il_context cx = {0};
    const char *type = column->type.native
                           ? il_format(&cx, "the type %s in %s", column->type.native,
                                       transfer->stage->target->table.label)
                           : "its declared type";
    const char *before = il_format(&cx, "the value of column %s in ", column->name);
    const char *after = il_format(&cx, " %s, so it does not fit %s", reason, type);
    il_record_copy(transfer->cx, cx.error);
    if (il_ok(&cx))
        refuse(transfer, block, row, before, after,
               "; correct the value, or change the target's column");
    il_context_clear(&cx);
    return il_ok(transfer->cx);
}

/* A column of the library's own is known to the user only by what it is read from. */
bool il_refuse_value(il_transfer *transfer, const il_block *block, size_t row, size_t column,
                     const char *reason)
{
    il_column written = transfer->written.at[column];
    if (il_is_stage_column(written.name))
        written.name = transfer->select.columns.at[column].expr;
    return il_refuse_value_as(transfer, block, row, &written, reason);
}

static bool read_keys(il_context *cx, void *self, const size_t *places, il_block *block)
{
    il_block *keys = self;
    (void)cx;
    (void)places;
    for (; keys->rows && !il_block_is_full(block); keys->rows--, block->rows++)
        for (size_t i = 0; i < keys->columns; i++)
            il_block_add(block, il_block_get(keys, keys->rows - 1, i));
    return true;
}

bool il_rejects_stage_keys(il_rejects *rejects, il_stage *stage)
{
    il_target *target = stage->target;
    il_columns key = il_columns_copy(target->sql.cx, rejects->key);
    IL_EACH (column, key)
        column->expr = column->name;
    il_feed feed = {.columns = key, .self = &rejects->keys, .read = read_keys};
    return il_transfer_feed(&feed, stage);
}

void il_rejects_close(il_rejects *rejects)
{
    il_block_free(&rejects->keys);
}
