/* A block's rows in the two formats of PostgreSQL's COPY. The binary one spares the server the
 * parsing, which is most of its work. */
#ifndef IL_LANE_COPY_ROWS_H
#define IL_LANE_COPY_ROWS_H

#include "base/block.h"
#include "base/column.h"

/* Whether the values of each column @p read can be written in binary for the one @p written. */
bool il_copy_can_be_binary(il_columns read, il_columns written);

void il_copy_add_text_row(il_buffer *out, const il_block *block, size_t row);
/* Returns false for a value that is not of its column's type. */
bool il_copy_add_binary_row(il_buffer *out, const il_block *block, size_t row, il_columns written);
void il_copy_add_binary_start(il_buffer *out);
void il_copy_add_binary_end(il_buffer *out);

/* A binary row is a count of fields, and for each its length (-1 for NULL) and its bytes. */
bool il_copy_split_binary_row(il_value row, il_value *fields, size_t count);
/* Adds the cells of a row in text, which ends in a line feed. */
void il_copy_read_text_row(il_block *block, il_value row, il_columns columns);

#endif
