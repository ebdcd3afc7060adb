/* Rows in memory. Values are text in one neutral spelling, or raw bytes for binary: booleans are
 * 1 and 0, dates and times are ISO 8601 with a space, and numbers have a decimal point. */
#ifndef IL_BASE_BLOCK_H
#define IL_BASE_BLOCK_H

#include "base/buffer.h"
#include "base/type.h"

/* How a value is to be stored where columns do not decide that, as in SQLite. */
typedef enum il_form { IL_NULL, IL_AS_TEXT, IL_AS_INT, IL_AS_REAL, IL_AS_BLOB } il_form;

/* A terminator follows the data. */
typedef struct il_value {
    const char *data;
    size_t length;
    il_form form;
} il_value;

typedef struct il_cell {
    size_t offset;
    uint32_t length;
    il_form form;
} il_cell;

typedef struct il_block {
    size_t columns;
    size_t rows;
    il_buffer cells; /* il_cell, row by row */
    il_buffer bytes;
} il_block;

il_form il_form_of(const il_type *type);

static inline bool il_block_failed(const il_block *block)
{
    return block->cells.failed || block->bytes.failed;
}

/* Whether it is big enough to be worth a round trip, yet small enough to stay in the cache. */
bool il_block_is_full(const il_block *block);

static inline il_cell *il_block_cell(const il_block *block, size_t row, size_t column)
{
    return (il_cell *)(void *)block->cells.data + row * block->columns + column;
}

static inline il_value il_block_get(const il_block *block, size_t row, size_t column)
{
    const il_cell *cell = il_block_cell(block, row, column);
    return (il_value){block->bytes.data + cell->offset, cell->length, cell->form};
}

/* Ends a cell whose bytes were written into il_buffer_room(&block->bytes, ...). */
static inline void il_block_seal(il_block *block, size_t length, il_form form)
{
    il_cell cell = {block->bytes.length, (uint32_t)length, form};
    block->bytes.data[block->bytes.length + length] = '\0';
    block->bytes.length += length + 1;
    il_buffer_add(&block->cells, &cell, sizeof cell);
}

/* Appends the next cell. The caller counts the row once it has all its cells. */
static inline void il_block_add(il_block *block, il_value value)
{
    char *room = il_buffer_room(&block->bytes, value.length + 1);
    if (!room)
        return;
    if (value.length)
        memcpy(room, value.data, value.length);
    il_block_seal(block, value.length, value.form);
}

/* For dropping rows: puts one in the place of an earlier one. */
static inline void il_block_move_row(il_block *block, size_t to, size_t from)
{
    if (to != from)
        memcpy(il_block_cell(block, to, 0), il_block_cell(block, from, 0),
               block->columns * sizeof(il_cell));
}

/* Replaces a value with one that lies outside the block. */
void il_block_set(il_block *block, size_t row, size_t column, il_value value);

/* Empties the block for rows of this width, and keeps its memory. */
void il_block_reset(il_block *block, size_t columns);
void il_block_free(il_block *block);

#endif
