#include "base/block.h"

enum { BLOCK_BYTES = 1 << 20, BLOCK_CELLS = 1 << 17 };

il_form il_form_of(const il_type *type)
{
    switch (type->kind) {
    case IL_BOOL:
    case IL_INT:
        return IL_AS_INT;
    case IL_FLOAT:
        return IL_AS_REAL;
    case IL_BINARY:
        return IL_AS_BLOB;
    default:
        return IL_AS_TEXT;
    }
}

bool il_block_is_full(const il_block *block)
{
    return block->bytes.length >= BLOCK_BYTES || block->rows * block->columns >= BLOCK_CELLS;
}

void il_block_set(il_block *block, size_t row, size_t column, il_value value)
{
    il_cell *cell = il_block_cell(block, row, column);
    if (value.length <= cell->length) {
        memcpy(block->bytes.data + cell->offset, value.data, value.length);
        block->bytes.data[cell->offset + value.length] = '\0';
    } else {
        cell->offset = block->bytes.length;
        il_buffer_add(&block->bytes, value.data, value.length);
        il_buffer_add_char(&block->bytes, '\0');
    }
    cell->length = (uint32_t)value.length;
    cell->form = value.form;
}

void il_block_reset(il_block *block, size_t columns)
{
    block->columns = columns;
    block->rows = block->cells.length = block->bytes.length = 0;
}

void il_block_free(il_block *block)
{
    il_buffer_free(&block->cells);
    il_buffer_free(&block->bytes);
    block->rows = 0;
}
