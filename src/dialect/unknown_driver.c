/* A driver that has no remedies here is taken at its word. */
#include "dialect/session.h"

static bool describe_source(il_sql *sql, il_columns *columns)
{
    const char *nothing = il_expand(sql, "SELECT * FROM $source WHERE 1 = 0");
    il_odbc_list_result(sql->cx, &sql->session->odbc, nothing, columns);
    IL_EACH (column, *columns) {
        il_type *type = &column->type;
        if (type->kind == IL_DECIMAL && type->size)
            type->native = il_format(sql->cx, "%s(%u,%d)", type->native, type->size, type->scale);
        else if (il_type_is_string(type) && type->size && !il_type_has(type, IL_UNORDERED))
            type->native = il_format(sql->cx, "%s(%u)", type->native, type->size);
    }
    return il_ok(sql->cx);
}

const il_driver il_driver_unknown = {
    .name = "unknown",
    .before = "",
    .after = "",
    .streaming = IL_STREAM_ITSELF,
    .describe_source = describe_source,
};
