/* Any text is a table's name or is refused, and a quoted name is read back as it was. */
#include "fuzz.h"

#include "base/error.h"
#include "base/name.h"

void fuzz(input *in)
{
    il_context *cx = in->cx;
    il_sql sql = take_scope(in);
    const char *first = take_text(in);
    const char *second = take_text(in);
    il_name schema;
    il_name table;
    if (il_name_parse(cx, first, &schema, &table)) {
        CHECK(*table.text && (!schema.text || *schema.text));
    }
    il_forgive(cx);

    CHECK(il_same_text(il_name_unquote(cx, il_quote_name(&sql, first)), first));
    CHECK(il_name_equal_ignoring_case(il_name_upper(cx, first), il_name_lower(cx, first)));
    const char *both = il_join(cx, il_quote_name(&sql, first), ".", il_quote_name(&sql, second));
    CHECK(il_name_parse(cx, both, &schema, &table) == (*first && *second));
    CHECK(il_same_text(schema.text, first) && il_same_text(table.text, second));
}
