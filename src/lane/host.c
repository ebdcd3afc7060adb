#include "lane/host.h"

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
    return true;
}

static bool judge_supplied(il_transfer *transfer, void *self, il_block *block)
{
    return carry_out_verdicts(transfer, &((il_supplier *)self)->lent, block);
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
