/* The filter behind the promise of exact values. Databases round, cut and trim without an error, so
 * each value whose type does not prove that it fits is checked here. */
#include "lane/lane.h"

#include "base/convert.h"

#include <inttypes.h>

enum { LONGEST_KEY_SHOWN = 80, CELL_OVERHEAD = 16 };

static const char *shown(il_context *cx, il_value value)
{
    il_buffer text = {0};
    size_t length = value.length < LONGEST_KEY_SHOWN ? value.length : LONGEST_KEY_SHOWN;
    while (length && value.form != IL_AS_BLOB && (value.data[length] & 0xc0) == 0x80)
        length--;
    if (value.form == IL_NULL)
        return "NULL";
    if (value.form == IL_AS_BLOB || strlen(value.data) < length)
        il_buffer_add_hex(&text, value.data, length);
    else
        il_buffer_add(&text, value.data, length);
    return il_buffer_finish(cx, &text);
}

static const char *row_name(il_transfer *transfer, const il_block *block, size_t row)
{
    il_context *cx = transfer->cx;
    const char *key = NULL;
    IL_EACH (column, transfer->key) {
        const il_column *written = il_columns_find(transfer->written, column->name);
        if (!written)
            continue;
        il_value value = il_block_get(block, row, (size_t)(written - transfer->written.at));
        key = il_join(cx, key, ", ", il_format(cx, "%s = %s", column->name, shown(cx, value)));
    }
    return key ? il_format(cx, "the row with key %s", key)
               : il_format(cx, "row %" PRIu64 " of those read (there is no key)",
                           transfer->rows_read - block->rows + row + 1);
}

/* A column of the library's own is known to the user only by what it is read from. */
static const char *name_in_source(const il_transfer *transfer, size_t column)
{
    const il_column *read = &transfer->select.columns.at[column];
    return il_columns_find(transfer->stage->target->loaded, read->name) ? read->name : read->expr;
}

bool il_refuse_value(il_transfer *transfer, const il_block *block, size_t row, size_t column,
                     const char *reason)
{
    const il_column *written = &transfer->written.at[column];
    return il_fail(transfer->cx, INCLOAD_ERROR_DATA,
                   "the value of column %s in %s %s, so it does not fit the type %s in %s; correct "
                   "the value, or change the target's column",
                   name_in_source(transfer, column), row_name(transfer, block, row), reason,
                   written->type.native, transfer->stage->target->table.label);
}

/* A statement above the server's limit would silently end the connection. */
static bool check_row_length(il_conformer *conformer, const il_block *block, size_t row)
{
    const il_cell *cells = il_block_cell(block, row, 0);
    uint64_t bytes = 0;
    size_t longest = 0;
    for (size_t i = 0; i < block->columns; i++) {
        bytes += cells[i].length + CELL_OVERHEAD;
        longest = cells[i].length > cells[longest].length ? i : longest;
    }
    return bytes < conformer->longest_row ||
           il_refuse_value(conformer->transfer, block, row, longest,
                           "is longer than the server's max_allowed_packet allows");
}

static bool conform_row(il_conformer *conformer, il_block *block, size_t row)
{
    il_transfer *transfer = conformer->transfer;
    for (size_t i = 0; i < conformer->suspect_count; i++) {
        size_t column = conformer->suspects[i];
        il_value value = il_block_get(block, row, column);
        const char *read = value.data;
        if (value.form == IL_NULL)
            continue;
        const char *reason = il_convert(&value, &transfer->select.columns.at[column].type,
                                        &transfer->written.at[column].type, &conformer->scratch);
        if (conformer->scratch.failed)
            return il_fail_memory(transfer->cx);
        if (reason)
            return il_refuse_value(transfer, block, row, column, reason);
        if (value.data == read)
            il_block_cell(block, row, column)->form = value.form;
        else
            il_block_set(block, row, column, value);
        if (il_block_failed(block))
            return il_fail_memory(transfer->cx);
    }
    return !conformer->longest_row || check_row_length(conformer, block, row);
}

static bool conform(il_context *cx, void *self, il_block *block)
{
    for (size_t row = 0; row < block->rows; row++)
        if (!conform_row(self, block, row))
            return false;
    return il_ok(cx);
}

/* Where the database's own cast gives other text than a fetch does, the lanes would differ. */
static bool casts_faithfully(const il_type *from, const il_type *to)
{
    if (il_type_has(from, IL_PADS) && !il_type_has(to, IL_PADS))
        return false;
    return !(from->kind == IL_OTHER && to->kind == IL_TEXT && from->home);
}

/* A cast into an array or bit string with another size rounds or cuts, and no value tells. */
static bool check_modifiers(il_transfer *transfer, const il_column *from, const il_column *to)
{
    const char *wanted = to->type.native;
    if (to->type.kind != IL_OTHER || from->type.kind != IL_OTHER || !to->type.home ||
        !strchr(wanted, '(') || il_same_text(from->type.native, wanted))
        return true;
    return il_fail(transfer->cx, INCLOAD_ERROR_DATA,
                   "column %s is %s in the source and %s in the target, which could round or cut "
                   "its values; give both the same type",
                   to->name, from->type.native, wanted);
}

bool il_conformer_add(il_conformer *conformer, il_transfer *transfer)
{
    il_context *cx = transfer->cx;
    il_target *target = transfer->stage->target;
    size_t count = transfer->written.count;
    *conformer =
        (il_conformer){.transfer = transfer, .suspects = il_alloc(cx, count, sizeof(size_t))};
    bool needs_values = false;
    bool has_long = false;
    for (size_t i = 0; conformer->suspects && i < count; i++) {
        const il_column *from = &transfer->select.columns.at[i];
        const il_column *to = &transfer->written.at[i];
        if (!il_type_fits(&from->type, &to->type) && check_modifiers(transfer, from, to))
            conformer->suspects[conformer->suspect_count++] = i;
        needs_values |= !casts_faithfully(&from->type, &to->type);
        has_long |= il_type_is_long(&from->type);
    }
    if (has_long && il_sql_has(&target->sql, "largest_statement"))
        conformer->longest_row = (uint64_t)il_query_int(&target->sql, "$largest_statement") - 1024;
    needs_values |= conformer->suspect_count > 0;
    transfer->filters[transfer->filter_count++] =
        (il_filter){.need = needs_values ? IL_NEEDS_VALUES : IL_NEEDS_NOTHING,
                    .self = conformer,
                    .apply = conform};
    return il_ok(cx);
}
