/* COPY's rows: any bytes are safe to split, and a row in either format keeps its fields. */
#include "fuzz.h"

#include "lane/copy_rows.h"

enum { WIDTH = 3 };

static il_column columns[WIDTH] = {
    {.type.kind = IL_TEXT}, {.type.kind = IL_INT}, {.type.kind = IL_BINARY}};

static void read_text_row(il_block *read, il_value row)
{
    il_block_reset(read, WIDTH);
    il_copy_read_text_row(read, row, (il_columns){columns, WIDTH});
}

static void check_field(il_value field, il_value written)
{
    check_bytes(field, written.data, written.length);
    CHECK((field.form == IL_NULL) == (written.form == IL_NULL));
}

static void check_text_row(const il_block *block, il_value anything)
{
    il_buffer row = {0};
    il_block read = {0};
    read_text_row(&read, anything);
    il_copy_add_text_row(&row, block, 0);
    CHECK(strcspn(row.data, "\r\n") == row.length - 1);
    read_text_row(&read, (il_value){row.data, row.length, IL_AS_TEXT});
    for (size_t i = 0; i < WIDTH; i++) {
        check_field(il_block_get(&read, 0, i), il_block_get(block, 0, i));
    }
    il_block_free(&read);
    il_buffer_free(&row);
}

static void check_binary_row(const il_block *block)
{
    il_value fields[WIDTH];
    il_buffer row = {0};
    CHECK(il_copy_add_binary_row(&row, block, 0, (il_columns){columns, WIDTH}));
    CHECK(il_copy_split_binary_row((il_value){row.data, row.length, IL_AS_BLOB}, fields, WIDTH));
    for (size_t i = 0; i < WIDTH; i++) {
        check_field(fields[i], il_block_get(block, 0, i));
    }
    il_buffer_free(&row);
}

void fuzz(input *in)
{
    const char *text = take_text(in);
    il_value bytes = take_rest(in);
    il_value fields[WIDTH];
    if (il_copy_split_binary_row(bytes, fields, WIDTH)) {
        CHECK(fields[WIDTH - 1].data + fields[WIDTH - 1].length == bytes.data + bytes.length);
    }
    il_block block = {.columns = WIDTH};
    il_block_add(&block, (il_value){text, strlen(text), IL_AS_TEXT});
    il_block_add(&block, (il_value){"", 0, IL_NULL});
    il_block_add(&block, (il_value){bytes.data, bytes.length, IL_AS_BLOB});
    check_text_row(&block, bytes);
    check_binary_row(&block);
    il_block_free(&block);
}
