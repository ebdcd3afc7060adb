/* The filter behind the promise of exact values. Databases round, cut and trim without an error, so
 * each value whose type does not prove that it fits is checked here. */
#include "lane/lane.h"

#include "base/convert.h"
#include "lane/rejects.h"

enum { CELL_OVERHEAD = 16 };

typedef struct fault {
    size_t column;
    const char *reason; /* NULL if there is none */
} fault;

/* A statement above the server's limit would silently end the connection. */
static fault check_row_length(const il_conformer *conformer, const il_block *block, size_t row)
{
    const il_cell *cells = il_block_cell(block, row, 0);
    uint64_t bytes = 0;
    size_t longest = 0;
    for (size_t i = 0; i < block->columns; i++) {
        bytes += cells[i].length + CELL_OVERHEAD;
        longest = cells[i].length > cells[longest].length ? i : longest;
    }
    return (fault){longest, bytes < conformer->longest_row
                                ? NULL
                                : "is longer than the server's max_allowed_packet allows"};
}

static il_operation operation_of(const il_conformer *conformer, const il_block *block, size_t row)
{
    return conformer->operation == SIZE_MAX
               ? IL_PUT
               : (il_operation)(*il_block_get(block, row, conformer->operation).data - '0');
}

static bool is_in_key(const il_transfer *transfer, size_t column)
{
    return il_columns_find(transfer->key, transfer->written.at[column].name) != NULL;
}

static fault check_nulls(const il_conformer *conformer, const il_block *block, size_t row)
{
    il_operation operation = operation_of(conformer, block, row);
    for (size_t i = 0; i < block->columns && operation != IL_TRUNCATE; i++)
        if (conformer->needs_value[i] && il_block_cell(block, row, i)->form == IL_NULL &&
            (operation == IL_PUT || is_in_key(conformer->transfer, i)))
            return (fault){i, "is NULL"};
    return (fault){0};
}

/* To reject a delete for a value that it does not need would keep its key alive. */
static bool save_delete(const il_conformer *conformer, il_block *block, size_t row, size_t column)
{
    const il_transfer *transfer = conformer->transfer;
    if (!transfer->rejects || operation_of(conformer, block, row) == IL_PUT ||
        is_in_key(transfer, column) || il_is_stage_column(transfer->written.at[column].name))
        return false;
    il_block_set(block, row, column, (il_value){"", 0, IL_NULL});
    il_block_set(block, row, conformer->operation,
                 (il_value){(char[]){'0' + IL_GONE}, 1, IL_AS_INT});
    return true;
}

static fault conform_row(il_conformer *conformer, il_block *block, size_t row)
{
    il_transfer *transfer = conformer->transfer;
    for (size_t i = 0; i < conformer->suspect_count && !il_block_failed(block); i++) {
        size_t column = conformer->suspects[i];
        il_value value = il_block_get(block, row, column);
        const char *read = value.data;
        if (value.form == IL_NULL)
            continue;
        const char *reason = il_convert(&value, &transfer->select.columns.at[column].type,
                                        &transfer->written.at[column].type, &conformer->scratch);
        if (reason && !save_delete(conformer, block, row, column))
            return (fault){column, reason};
        if (!reason && value.data == read)
            il_block_cell(block, row, column)->form = value.form;
        else if (!reason)
            il_block_set(block, row, column, value);
    }
    fault found = conformer->needs_value ? check_nulls(conformer, block, row) : (fault){0};
    return !found.reason && conformer->longest_row ? check_row_length(conformer, block, row)
                                                   : found;
}

static bool conform(il_transfer *transfer, void *self, il_block *block)
{
    il_conformer *conformer = self;
    size_t kept = 0;
    for (size_t row = 0; row < block->rows; row++) {
        fault found = conform_row(conformer, block, row);
        if (conformer->scratch.failed || il_block_failed(block))
            return il_fail_memory(transfer->cx);
        if (!found.reason)
            il_block_move_row(block, kept++, row);
        else if (!il_refuse_value(transfer, block, row, found.column, found.reason))
            return false;
    }
    block->rows = kept;
    return true;
}

/* Without rejects, NULLs are looked for in the stage, so that they need not slow the lane. */
static bool *list_needed_values(const il_transfer *transfer)
{
    const il_target *target = transfer->stage->target;
    bool *needed = il_alloc(transfer->cx, transfer->written.count, sizeof *needed);
    size_t time = il_transfer_place(transfer, "incload_time");
    for (size_t i = 0; needed && i < transfer->written.count; i++) {
        const il_column *loaded = il_columns_find(target->loaded, transfer->written.at[i].name);
        needed[i] = i == time ||
                    (loaded &&
                     (loaded->not_null || (transfer->rejects->needs_key &&
                                           il_columns_find(transfer->rejects->key, loaded->name))));
    }
    return needed;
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
    conformer->operation = il_transfer_place(transfer, "incload_op");
    if (transfer->rejects && !transfer->keeps_nulls)
        conformer->needs_value = list_needed_values(transfer);
    bool needs_values = transfer->rejects != NULL;
    bool has_long = false;
    for (size_t i = 0; conformer->suspects && i < count; i++) {
        const il_column *from = &transfer->select.columns.at[i];
        const il_column *to = &transfer->written.at[i];
        if (!il_type_fits(&from->type, &to->type) && check_modifiers(transfer, from, to))
            conformer->suspects[conformer->suspect_count++] = i;
        needs_values |= !casts_faithfully(&from->type, &to->type);
        has_long |= il_type_is_long(&from->type);
    }
    if (has_long && !transfer->sink.apply && il_sql_has(&target->sql, "largest_statement"))
        conformer->longest_row = (uint64_t)il_query_int(&target->sql, "$largest_statement") - 1024;
    needs_values |= conformer->suspect_count > 0;
    transfer->filters[transfer->filter_count++] =
        (il_filter){.need = needs_values ? IL_NEEDS_VALUES : IL_NEEDS_NOTHING,
                    .self = conformer,
                    .apply = conform};
    return il_ok(cx);
}
