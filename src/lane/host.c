#include "lane/host.h"

#include "base/convert.h"
#include "base/name.h"
#include "base/number.h"

#include <stdlib.h>

static int compare_verdicts(const void *a, const void *b)
{
    const il_verdict *first = a;
    const il_verdict *second = b;
    if (first->row != second->row)
        return first->row < second->row ? -1 : 1;
    return (first->reason != NULL) -
           (second->reason != NULL); /* a row that is dropped is not bad */
}

static bool refuse(il_transfer *transfer, const il_block *block, const incload_block *lent,
                   il_verdict verdict)
{
    if (verdict.column == SIZE_MAX)
        return il_refuse_row(transfer, block, verdict.row, verdict.reason);
    return il_refuse_value_as(transfer, block, verdict.row, &lent->fit.at[verdict.column],
                              verdict.reason);
}

static bool carry_out_verdicts(il_transfer *transfer, incload_block *lent, il_block *block)
{
    il_verdict *verdict = (il_verdict *)(void *)lent->verdicts.data;
    size_t left = lent->verdicts.length / sizeof *verdict;
    size_t kept = 0;
    if (!left)
        return true;
    qsort(verdict, left, sizeof *verdict, compare_verdicts);
    for (size_t row = 0; row < block->rows; row++) {
        if (!left || verdict->row != row)
            il_block_move_row(block, kept++, row);
        else if (verdict->reason && !refuse(transfer, block, lent, *verdict))
            return false;
        for (; left && verdict->row == row; left--)
            verdict++;
    }
    block->rows = kept;
    return true;
}

static bool fill(il_context *cx, il_supplier *s)
{
    const incload_source *source = s->origin->source;
    il_block_reset(&s->block, s->feed.columns.count);
    if (!il_lend(cx, &s->lent, source->fill, source->context))
        return false;
    s->has_ended = s->block.rows == 0;
    for (size_t row = 0; s->origin->turn.name && row < s->block.rows; row++) {
        char text[IL_INTEGER_TEXT];
        il_value turn = {text, il_integer_write(text, (int64_t)(s->rows + row)), IL_AS_INT};
        il_block_set(&s->block, row, s->block.columns - 1, turn);
    }
    s->rows += s->block.rows;
    return !il_block_failed(&s->block) || il_fail_memory(cx);
}

static bool is_repeated(const size_t *places, size_t column)
{
    for (size_t i = 0; i < column; i++)
        if (places[i] == places[column])
            return true;
    return false;
}

/* Values are changed in place, so two cells must not share their bytes. */
static void copy_column(il_block *block, size_t column)
{
    for (size_t row = 0; row < block->rows; row++) {
        il_cell *cell = il_block_cell(block, row, column);
        char *room = il_buffer_room(&block->bytes, cell->length + 1);
        if (!room)
            return;
        memcpy(room, block->bytes.data + cell->offset, cell->length + 1);
        cell->offset = block->bytes.length;
        block->bytes.length += cell->length + 1;
    }
}

static bool read_supplied(il_context *cx, void *self, const size_t *places, il_block *block)
{
    il_supplier *s = self;
    if (!s->is_ahead && (s->has_ended || !fill(cx, s)))
        return il_ok(cx);
    s->is_ahead = false;
    il_buffer bytes = block->bytes;
    block->bytes = s->block.bytes;
    s->block.bytes = bytes;
    il_cell *cells = (il_cell *)(void *)il_buffer_room(
        &block->cells, s->block.rows * block->columns * sizeof *cells);
    for (; cells && block->rows < s->block.rows; block->rows++)
        for (size_t i = 0; i < block->columns; i++)
            *cells++ = *il_block_cell(&s->block, block->rows, places[i]);
    for (size_t i = 0; i < block->columns && !il_block_failed(block); i++)
        if (is_repeated(places, i))
            copy_column(block, i);
    return true;
}

static bool is_flagged(const il_supplier *s, size_t row)
{
    const incload_source *source = s->origin->source;
    const il_column *flag =
        s->origin->flag ? il_columns_find(s->lent.columns, s->origin->flag->name) : NULL;
    il_value value =
        flag ? il_block_get(s->lent.rows, row, (size_t)(flag - s->lent.columns.at)) : (il_value){0};
    bool wanted = false;
    bool given = false;
    if (value.form == IL_NULL)
        return false;
    if (il_bool_parse(&wanted, source->flag_value) && il_bool_parse(&given, value.data))
        return wanted == given;
    return il_name_equal_ignoring_case(value.data, source->flag_value);
}

/* To reject a delete for a value that it does not need would keep its key alive. */
static void save_deletes(const il_transfer *transfer, il_supplier *s, il_block *block)
{
    il_verdict *verdicts = (il_verdict *)(void *)s->lent.verdicts.data;
    size_t kept = 0;
    s->lent.rows = block;
    for (size_t i = 0; i < s->lent.verdicts.length / sizeof *verdicts; i++) {
        il_verdict verdict = verdicts[i];
        if (verdict.column != SIZE_MAX &&
            !il_columns_find(transfer->key, s->lent.columns.at[verdict.column].name) &&
            is_flagged(s, verdict.row))
            il_block_set(block, verdict.row, verdict.column, (il_value){"", 0, IL_NULL});
        else
            verdicts[kept++] = verdict;
    }
    s->lent.verdicts.length = kept * sizeof *verdicts;
    s->lent.rows = &s->block;
}

/* Rows with a flag go to the spool, which has all their columns in their order. */
static bool judge_supplied(il_transfer *transfer, void *self, il_block *block)
{
    il_supplier *s = self;
    if (transfer->rejects && s->origin->flagged)
        save_deletes(transfer, s, block);
    return carry_out_verdicts(transfer, &s->lent, block);
}

bool il_supplier_start(il_supplier *s, const il_origin *origin, const char *position)
{
    il_context *cx = origin->sql.cx;
    il_columns declared = il_columns_copy(cx, origin->source->declared);
    for (size_t i = 0; i < declared.count; i++)
        declared.at[i].expr = origin->table.columns.at[i].expr;
    il_column turn = origin->turn;
    turn.type = (il_type){.kind = IL_INT, .size = 64};
    *s = (il_supplier){
        .origin = origin,
        .feed = {.columns = il_columns_plus(cx, declared, il_columns_of(turn.name ? &turn : NULL)),
                 .self = s,
                 .read = read_supplied,
                 .judge = judge_supplied},
        .lent = {.use = IL_LENT_TO_FILL,
                 .rows = &s->block,
                 .columns = declared,
                 .fit = declared,
                 .operation = SIZE_MAX},
        .is_ahead = true};
    if (position)
        il_buffer_add_text(&s->lent.position, position);
    return il_ok(cx) && fill(cx, s);
}

void il_supplier_close(il_supplier *supplier)
{
    il_lent_free(&supplier->lent);
    il_block_free(&supplier->block);
}

static bool lend(il_transfer *transfer, il_borrower *b, il_block *block)
{
    incload_block *lent = &b->lent;
    lent->rows = block;
    lent->columns = (il_columns){transfer->select.columns.at, b->shown};
    lent->fit = transfer->written;
    lent->operation = il_transfer_place(transfer, "incload_op");
    lent->shown = NULL;
    b->rows.length = 0;
    if (lent->operation != SIZE_MAX && !b->shows_truncations) {
        for (size_t row = 0; row < block->rows; row++)
            if (*il_block_get(block, row, lent->operation).data != '0' + IL_TRUNCATE)
                il_buffer_add(&b->rows, &row, sizeof row);
        if (!b->rows.length)
            return !b->rows.failed || il_fail_memory(transfer->cx);
        lent->shown = (const size_t *)(const void *)b->rows.data;
        lent->shown_count = b->rows.length / sizeof(size_t);
    }
    return (!b->rows.failed || il_fail_memory(transfer->cx)) &&
           il_lend(transfer->cx, lent, b->callback, b->context);
}

bool il_transform(il_transfer *transfer, il_borrower *transform, il_block *block)
{
    transform->lent.use = IL_LENT_TO_CHANGE;
    transform->lent.verdicts.length = 0;
    return !block->rows || (lend(transfer, transform, block) &&
                            carry_out_verdicts(transfer, &transform->lent, block));
}

bool il_deliver(il_transfer *transfer, il_borrower *reader, il_block *block)
{
    return lend(transfer, reader, block);
}

void il_borrower_close(il_borrower *borrower)
{
    il_lent_free(&borrower->lent);
    il_buffer_free(&borrower->rows);
}
