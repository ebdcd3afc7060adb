/* A value in braces is read back from a connection string, and hides no other keyword. */
#include "fuzz.h"

#include "odbc/odbc.h"

static const char *in_braces(il_context *cx, const char *value)
{
    il_buffer out = {0};
    il_buffer_add_char(&out, '{');
    for (; *value; value++) {
        il_buffer_add(&out, *value == '}' ? "}}" : value, *value == '}' ? 2 : 1);
    }
    il_buffer_add_char(&out, '}');
    return il_buffer_finish(cx, &out);
}

void fuzz(input *in)
{
    il_context *cx = in->cx;
    const char *text = take_text(in);
    const char *found = il_keyword_get(cx, text, "Pwd");
    CHECK(!found || strlen(found) < strlen(text));

    const char *string = il_format(cx, "Uid=me; PWD = %s;Port=1", in_braces(cx, text));
    CHECK(il_same_text(il_keyword_get(cx, string, "pwd"), text));
    CHECK(il_same_text(il_keyword_get(cx, string, "Uid"), "me"));
    CHECK(il_same_text(il_keyword_get(cx, string, "Port"), "1"));
    CHECK(il_keyword_get(cx, string, "DSN") == NULL);
}
