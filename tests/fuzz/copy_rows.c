/* COPY's rows: any bytes are safe to split, and what is written in either format keeps its fields.
 */
#include "fuzz.h"

#include "lane/copy_rows.h"

enum { WIDTH = 3 };

static void check_text_row(const il_block *block, const char *text)
{
    il_buffer row = {0};
    il_copy_add_text_row(&row, block, 0);
    const char *at = row.data;
    for (; *text; text++, at++) {
        const char *special = strchr("\tt\nn\rr\\\\", *text);
        if (strchr("\t\n\r\\", *text)) {
            CHECK(at[0] == '\\' && at[1] == special[1]);
            at++;
        } else {
            CHECK(*at == *text);
        }
    }
    CHECK(strncmp(at, "\t\\N\t\\\\x", strlen("\t\\N\t\\\\x")) == 0);
    CHECK(strchr(at, '\n') == row.data + row.length - 1);
    il_buffer_free(&row);
}

static void check_binary_row(const il_block *block)
{
    il_column columns[WIDTH] = {
        {.type.kind = IL_TEXT}, {.type.kind = IL_DECIMAL}, {.type.kind = IL_BINARY}};
    il_value fields[WIDTH];
    il_buffer row = {0};
    CHECK(il_copy_add_binary_row(&row, block, 0, (il_columns){columns, WIDTH}));
    CHECK(il_copy_split_tuple((il_value){row.data, row.length, IL_AS_BLOB}, fields, WIDTH));
    for (size_t i = 0; i < WIDTH; i++) {
        il_value written = il_block_get(block, 0, i);
        check_bytes(fields[i], written.data, written.length);
        CHECK((fields[i].form == IL_NULL) == (written.form == IL_NULL));
    }
    il_buffer_free(&row);
}

void fuzz(input *in)
{
    const char *text = take_text(in);
    il_value bytes = take_rest(in);
    il_value fields[WIDTH];
    if (il_copy_split_tuple(bytes, fields, WIDTH)) {
        CHECK(fields[WIDTH - 1].data + fields[WIDTH - 1].length == bytes.data + bytes.length);
    }
    il_block block = {.columns = WIDTH};
    il_block_add(&block, (il_value){text, strlen(text), IL_AS_TEXT});
    il_block_add(&block, (il_value){"", 0, IL_NULL});
    il_block_add(&block, (il_value){bytes.data, bytes.length, IL_AS_BLOB});
    check_text_row(&block, text);
    check_binary_row(&block);
    il_block_free(&block);
}
