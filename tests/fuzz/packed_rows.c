/* The drivers' packed rows: any text is safe to decode, and a server's gives its values back. */
#include "fuzz.h"

#include "dialect/dialect.h"

enum { WIDTH = 3 };

static void add_quoted(il_buffer *out, const char *text, const char *doubled)
{
    il_buffer_add_char(out, *doubled);
    for (; *text; text++) {
        il_buffer_add(out, text, strchr(doubled, *text) != NULL);
        il_buffer_add_char(out, *text);
    }
    il_buffer_add_char(out, *doubled);
}

static void pack_as_postgres(il_buffer *out, const char *text, il_value bytes)
{
    il_buffer_add_char(out, '(');
    add_quoted(out, text, "\"\\");
    il_buffer_add_text(out, ",,\"\\\\x");
    il_buffer_add_hex(out, bytes.data, bytes.length);
    il_buffer_add_text(out, "\")");
}

static void pack_as_sqlite(il_buffer *out, const char *text, il_value bytes)
{
    il_buffer_add_char(out, 't');
    if (*text == '\1') {
        il_buffer_add_text(out, "'\1");
        il_buffer_add_hex(out, text, strlen(text));
        il_buffer_add_char(out, '\'');
    } else {
        add_quoted(out, text, "'");
    }
    il_buffer_add_text(out, "nNULLb'");
    il_buffer_add_hex(out, bytes.data, bytes.length);
    il_buffer_add_char(out, '\'');
}

static void decode(il_block *block, const il_driver *driver, const char *packed)
{
    static const il_form forms[WIDTH] = {IL_AS_TEXT, IL_AS_INT, IL_AS_BLOB};
    il_block_reset(block, WIDTH);
    driver->decode(block, &(il_value){packed, strlen(packed), IL_AS_TEXT}, forms);
    CHECK(block->cells.length == WIDTH * sizeof(il_cell));
}

void fuzz(input *in)
{
    bool is_postgres = take_byte(in) % 2;
    const il_driver *driver = is_postgres ? &il_driver_postgres : &il_driver_sqlite;
    const char *text = take_text(in);
    il_value bytes = take_rest(in);
    il_block block = {0};
    il_buffer packed = {0};
    decode(&block, driver, text);

    (is_postgres ? pack_as_postgres : pack_as_sqlite)(&packed, text, bytes);
    decode(&block, driver, il_buffer_finish(in->cx, &packed));
    check_bytes(il_block_get(&block, 0, 0), text, strlen(text));
    CHECK(il_block_get(&block, 0, 0).form == IL_AS_TEXT);
    CHECK(il_block_get(&block, 0, 1).form == IL_NULL);
    check_bytes(il_block_get(&block, 0, 2), bytes.data, bytes.length);
    il_block_free(&block);
}
