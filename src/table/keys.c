#include "table/keys.h"

#include "base/convert.h"

/* SQLite nests each OR in the next, and allows only so much nesting. */
enum { GROUP = 100 };

void il_keys_add(il_context *cx, il_keys *keys, const char *const *values, size_t width)
{
    if (!values || !width || (keys->count && keys->values.count != keys->count * width))
        il_record(cx, INCLOAD_ERROR_USAGE,
                  "each requested key needs one value for each key column");
    if (keys->count == IL_MOST_KEYS)
        il_record(cx, INCLOAD_ERROR_USAGE,
                  "at most %d keys can be requested for one run; request a refresh", IL_MOST_KEYS);
    for (size_t i = 0; values && i < width && il_ok(cx); i++) {
        if (!values[i])
            il_record(cx, INCLOAD_ERROR_USAGE, "a requested key has a NULL value");
        il_names_add(cx, &keys->values, il_copy(cx, values[i]));
    }
    keys->count += il_ok(cx);
}

static const char *literal_of(const il_sql *sql, const il_column *column, const char *value)
{
    if (!il_type_is_spelled_freely(&column->type))
        value = il_convert_setting(sql->cx, value, &column->type, "requested key");
    return il_literal(sql, column, value);
}

const char *il_keys_condition(const il_sql *sql, il_columns key, const il_keys *keys)
{
    il_buffer text = {0};
    const char *const *value = keys->values.at;
    if (keys->values.count != keys->count * key.count) {
        il_record(sql->cx, INCLOAD_ERROR_USAGE,
                  "a requested key must have one value for each of (%s)",
                  il_columns_names(sql->cx, key));
        return "";
    }
    if (key.count == 1)
        il_buffer_add_text(&text, il_format(sql->cx, "%s IN (", key.at->expr));
    for (size_t i = 0; i < keys->count; i++) {
        if (key.count == 1)
            il_buffer_add_text(&text, i ? ", " : "");
        else
            il_buffer_add_text(&text, i % GROUP ? " OR " : i ? ") OR (" : "((");
        IL_EACH (column, key) {
            if (key.count > 1)
                il_buffer_add_text(&text, il_format(sql->cx, "%s%s = ",
                                                    column == key.at ? "" : " AND ", column->expr));
            il_buffer_add_text(&text, literal_of(sql, column, *value++));
        }
    }
    il_buffer_add_text(&text, key.count == 1 ? ")" : "))");
    return il_buffer_finish(sql->cx, &text);
}
