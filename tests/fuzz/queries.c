/* Markers, comments and an index's commas count outside quotes, and never inside. */
#include "fuzz.h"

#include "table/query.h"

static void check_index(const il_sql *sql, const char *name, const char *value)
{
    const char *filter = NULL;
    const char *call = il_format(sql->cx, "f(%s, %s)", name, value);
    il_columns parts = il_query_split_index(
        sql, il_format(sql->cx, "CREATE INDEX %s ON t (%s,%s) WHERE %s", name, name, call, call),
        &filter);
    CHECK(parts.count == 2 && il_same_text(parts.at[0].expr, name));
    CHECK(il_same_text(parts.at[1].expr, call) && filter && il_same_text(filter + 1, call));
}

void fuzz(input *in)
{
    il_context *cx = in->cx;
    il_sql sql = take_scope(in);
    const char *typed = take_text(in);
    const char *filter = NULL;
    bool has_markers = false;
    il_query_split_index(&sql, typed, &filter);
    il_query_embed(&sql, typed, "1", "2", &has_markers);
    CHECK(!has_markers || strstr(typed, ":low") || strstr(typed, ":high"));

    const char *name = il_quote_name(&sql, typed);
    const char *value = il_quote_value(&sql, typed);
    const char *text = il_format(cx, "SELECT %s, %s/* ' */>:low; -- :high", name, value);
    CHECK(il_same_text(il_query_embed(&sql, text, "1", "2", &has_markers),
                       il_format(cx, "SELECT %s, %s > 1", name, value)));
    CHECK(il_query_mentions(cx, text, typed));
    check_index(&sql, name, value);
}
