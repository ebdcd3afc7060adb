#include "lane/lent.h"

#include "base/convert.h"
#include "base/error.h"
#include "base/name.h"
#include "base/number.h"
#include "table/stage.h"

#include <stdlib.h>

bool il_lend(il_context *cx, incload_block *lent, incload_block_callback callback, void *context)
{
    il_context_clear(&lent->cx);
    lent->verdicts.length = 0;
    callback(context, lent);
    if (il_block_failed(lent->rows) || lent->verdicts.failed || lent->scratch.failed ||
        lent->position.failed)
        il_record_memory(cx);
    il_record_copy(cx, lent->cx.error);
    return il_ok(cx);
}

void il_lent_free(incload_block *lent)
{
    il_context_clear(&lent->cx);
    il_buffer_free(&lent->verdicts);
    il_buffer_free(&lent->scratch);
    il_buffer_free(&lent->position);
}

size_t incload_block_get_row_count(const incload_block *block)
{
    return block->shown ? block->shown_count : block->rows->rows;
}

size_t incload_block_get_column_count(const incload_block *block)
{
    return block->columns.count;
}

static bool has_column(incload_block *block, size_t column)
{
    return column < block->columns.count ||
           il_fail(&block->cx, INCLOAD_ERROR_USAGE,
                   "a callback named column %zu of a block that has %zu", column,
                   block->columns.count);
}

/* Turns the host's number of a row into the block's. */
static bool find_row(incload_block *block, size_t *row)
{
    size_t count = incload_block_get_row_count(block);
    if (*row >= count)
        return il_fail(&block->cx, INCLOAD_ERROR_USAGE,
                       "a callback named row %zu of a block that has %zu", *row, count);
    *row = block->shown ? block->shown[*row] : *row;
    return !il_block_failed(block->rows);
}

static bool may(incload_block *block, bool is_allowed, const char *complaint)
{
    return is_allowed || il_fail(&block->cx, INCLOAD_ERROR_USAGE, "%s", complaint);
}

static bool may_change(incload_block *block)
{
    return may(block, block->use != IL_LENT_TO_READ,
               "a reader cannot change its block; use a transform");
}

static bool may_fill(incload_block *block)
{
    return may(block, block->use == IL_LENT_TO_FILL,
               "only a source's callback adds rows and sets a position");
}

const char *incload_block_get_column_name(incload_block *block, size_t column)
{
    return has_column(block, column) ? block->columns.at[column].name : "";
}

incload_type incload_block_get_column_type(incload_block *block, size_t column)
{
    return has_column(block, column) ? il_type_for_host(&block->columns.at[column].type)
                                     : INCLOAD_TYPE_TEXT;
}

size_t incload_block_find_column(incload_block *block, const char *name)
{
    const il_column *found = name ? il_columns_find(block->columns, name) : NULL;
    if (!found)
        found = il_name_require(&block->cx, block->columns, name ? name : "NULL",
                                "callback's column", "the block");
    return found ? (size_t)(found - block->columns.at) : SIZE_MAX;
}

static il_value plain_double(il_context *cx, il_value value, const il_type *type)
{
    char text[IL_DOUBLE_TEXT];
    double real = 0;
    if (!il_double_parse(&real, value.data, value.length))
        return value;
    value.length = il_double_write(text, real, il_type_has(type, IL_WIDENED) ? 32 : 64);
    value.data = il_copy_bytes(cx, text, value.length);
    return value;
}

il_value il_plain_value(il_context *cx, il_value value, const il_type *type, il_buffer *scratch)
{
    il_type plain = {.kind = type->kind, .size = 64, .scale = 9};
    il_value converted = value;
    if (value.form == IL_AS_REAL && type->kind != IL_DECIMAL)
        return plain_double(cx, value, type);
    if (value.form == IL_NULL || !il_type_has(type, IL_LOOSE | IL_WITH_OFFSET | IL_ZERO_FILLED) ||
        il_type_is_string(type) || type->kind == IL_FLOAT)
        return value;
    if (plain.kind == IL_DECIMAL)
        plain = (il_type){.kind = IL_DECIMAL, .scale = type->scale};
    if (il_convert(&converted, type, &plain, scratch) || converted.data == value.data)
        return value;
    converted.data = il_copy_bytes(cx, converted.data, converted.length);
    return converted;
}

const char *incload_block_get_text(incload_block *block, size_t row, size_t column, size_t *length)
{
    il_value value = {"", 0, IL_NULL};
    if (has_column(block, column) && find_row(block, &row))
        value = il_plain_value(&block->cx, il_block_get(block->rows, row, column),
                               &block->columns.at[column].type, &block->scratch);
    if (length)
        *length = value.form == IL_NULL ? 0 : value.length;
    return value.form == IL_NULL ? NULL : value.data;
}

static void refuse_number(incload_block *block, size_t column, const char *wanted)
{
    il_record(&block->cx, INCLOAD_ERROR_DATA,
              "a callback asked for a value of %s as %s, which it is not; get it as text",
              block->columns.at[column].name, wanted);
}

int64_t incload_block_get_integer(incload_block *block, size_t row, size_t column)
{
    il_value value = {.form = IL_AS_TEXT};
    value.data = incload_block_get_text(block, row, column, &value.length);
    if (!value.data)
        return 0;
    if (!il_convert(&value, &(il_type){.kind = IL_DECIMAL}, &(il_type){.kind = IL_INT, .size = 64},
                    &block->scratch))
        return strtoll(value.data, NULL, 10);
    refuse_number(block, column, "an integer");
    return 0;
}

double incload_block_get_double(incload_block *block, size_t row, size_t column)
{
    size_t length = 0;
    double value = 0;
    const char *text = incload_block_get_text(block, row, column, &length);
    if (text && !il_double_parse(&value, text, length))
        refuse_number(block, column, "a number");
    return value;
}

bool incload_block_is_delete(incload_block *block, size_t row)
{
    return find_row(block, &row) && block->operation != SIZE_MAX &&
           *il_block_get(block->rows, row, block->operation).data != '0' + IL_PUT;
}

static void judge(incload_block *block, il_verdict verdict)
{
    il_buffer_add(&block->verdicts, &verdict, sizeof verdict);
}

static void forget_fault(incload_block *block, size_t row, size_t column)
{
    il_verdict *verdicts = (il_verdict *)(void *)block->verdicts.data;
    size_t count = block->verdicts.length / sizeof *verdicts;
    for (size_t i = count; i-- > 0 && verdicts[i].row == row;)
        if (verdicts[i].column == column)
            verdicts[i] = verdicts[--count];
    block->verdicts.length = count * sizeof *verdicts;
}

static bool check_unfixed(incload_block *block, size_t row, size_t column, il_value value)
{
    const il_column *changed = &block->columns.at[column];
    if (!il_columns_find(block->fixed, changed->name))
        return true;
    il_value old = il_plain_value(&block->cx, il_block_get(block->rows, row, column),
                                  &changed->type, &block->scratch);
    if ((old.form == IL_NULL) != (value.form == IL_NULL) || old.length != value.length ||
        memcmp(old.data, value.data, old.length) != 0)
        il_record(&block->cx, INCLOAD_ERROR_USAGE,
                  "a transform cannot change %s, by which rows are placed in a partition,"
                  " a batch or a window, or "
                  "looked up in the source; compute it with an expression",
                  changed->name);
    return false;
}

/* Most values are short ASCII texts and small integers, which need no closer look. */
static il_form form_at_a_glance(const char *text, size_t length, const il_type *fit)
{
    enum { SAFE_DIGITS = 18 };
    if (fit->traits & ~(uint32_t)IL_HOLDS_NUL || fit->max_bytes)
        return IL_NULL;
    if (fit->kind == IL_TEXT)
        return (!fit->size || length <= fit->size) && il_is_plain_ascii(text, length) ? IL_AS_TEXT
                                                                                      : IL_NULL;
    if (fit->kind != IL_INT || fit->size != 64 || length - 1 >= SAFE_DIGITS ||
        (*text == '0' && length > 1))
        return IL_NULL;
    for (size_t i = 0; i < length; i++)
        if (text[i] < '0' || text[i] > '9')
            return IL_NULL;
    return IL_AS_INT;
}

/* A value is put into its cell first, since converting it takes a terminator, and one that does not
 * fit is shown as it came. */
static void set(incload_block *block, size_t row, size_t column, const char *text, size_t length,
                il_kind given)
{
    static const il_form forms[] = {
        [IL_TEXT] = IL_AS_TEXT, [IL_INT] = IL_AS_INT, [IL_FLOAT] = IL_AS_REAL};
    il_value value = text ? (il_value){text, length, forms[given]} : (il_value){"", 0, IL_NULL};
    if (!may_change(block) || !has_column(block, column) || !find_row(block, &row) ||
        !may(block, value.length < INT32_MAX, "a value can have at most 2 GB"))
        return;
    if (block->fixed.count && !check_unfixed(block, row, column, value))
        return;
    if (block->verdicts.length)
        forget_fault(block, row, column);
    const il_type *fit = &block->fit.at[column].type;
    if (given == IL_TEXT && value.form != IL_NULL && fit->kind == IL_BINARY)
        value.form = IL_AS_BLOB;
    if (given == IL_TEXT && value.form != IL_NULL && fit->kind == IL_FLOAT &&
        block->use == IL_LENT_TO_FILL)
        value.form = IL_AS_REAL; /* the host has declared it a double */
    il_form sure =
        value.form == IL_NULL ? IL_NULL : form_at_a_glance(value.data, value.length, fit);
    il_block_set(block->rows, row, column,
                 (il_value){value.data, value.length, sure ? sure : value.form});
    if (value.form == IL_NULL || sure || il_block_failed(block->rows))
        return;
    value = il_block_get(block->rows, row, column);
    const char *stored = value.data;
    const char *reason =
        il_convert(&value, &(il_type){.kind = given, .traits = IL_LOOSE}, fit, &block->scratch);
    if (reason)
        judge(block, (il_verdict){row, column, reason});
    else if (value.data == stored)
        il_block_cell(block->rows, row, column)->form = value.form;
    else
        il_block_set(block->rows, row, column, value);
}

void incload_block_set_text(incload_block *block, size_t row, size_t column, const char *text,
                            size_t length)
{
    const il_buffer *bytes = &block->rows->bytes;
    if (text && length == INCLOAD_TERMINATED)
        length = strlen(text);
    if ((uintptr_t)text - (uintptr_t)bytes->data <
        bytes->length) /* the block may move as it grows */
        text = il_copy_bytes(&block->cx, text, length);
    if (il_ok(&block->cx))
        set(block, row, column, text, length, IL_TEXT);
}

void incload_block_set_integer(incload_block *block, size_t row, size_t column, int64_t value)
{
    char text[IL_INTEGER_TEXT];
    set(block, row, column, text, il_integer_write(text, value), IL_INT);
}

void incload_block_set_double(incload_block *block, size_t row, size_t column, double value)
{
    char text[IL_DOUBLE_TEXT];
    set(block, row, column, text, il_double_write(text, value, 64), IL_FLOAT);
}

/* Its cells all point at the terminator that the block starts with. */
size_t incload_block_add_row(incload_block *block)
{
    il_block *rows = block->rows;
    size_t bytes = rows->columns * sizeof(il_cell);
    if (!may_fill(block))
        return 0;
    if (!rows->bytes.length)
        il_buffer_add_char(&rows->bytes, '\0');
    char *cells = il_buffer_room(&rows->cells, bytes);
    if (!cells)
        return 0;
    memset(cells, 0, bytes);
    rows->cells.length += bytes;
    return rows->rows++;
}

bool incload_block_is_full(const incload_block *block)
{
    return il_block_is_full(block->rows) || il_block_failed(block->rows) || !il_ok(&block->cx);
}

const char *incload_block_get_position(const incload_block *block)
{
    return block->position.data;
}

void incload_block_set_position(incload_block *block, const char *position)
{
    if (!may_fill(block) || !may(block, position != NULL, "a position cannot be NULL"))
        return;
    il_buffer *text = &block->scratch; /* it may be part of the old one */
    text->length = 0;
    il_buffer_add_text(text, position);
    il_buffer old = block->position;
    block->position = *text;
    *text = old;
}

void incload_block_drop_row(incload_block *block, size_t row)
{
    if (may_change(block) && find_row(block, &row))
        judge(block, (il_verdict){row, SIZE_MAX, NULL});
}

void incload_block_reject_row(incload_block *block, size_t row, const char *reason)
{
    if (may_change(block) && find_row(block, &row))
        judge(block, (il_verdict){row, SIZE_MAX,
                                  il_copy(&block->cx, reason ? reason : "no reason was given")});
}

void incload_block_fail(incload_block *block, const char *message)
{
    il_record(&block->cx, INCLOAD_ERROR_HOST, "%s",
              message ? message : "a callback failed the run");
}
