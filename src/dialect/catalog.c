#include "dialect/catalog.h"

#include "base/name.h"

#include <stdlib.h>

bool il_catalog_find_tables(il_sql *sql, const char *schema, const char *name, bool exactly,
                            il_rows *tables)
{
    il_sql scope = il_sql_within(sql);
    il_let_value(&scope, "schema_name", schema);
    il_let_value(&scope, "table_name", name);
    il_let_template(&scope, "named", exactly ? "$1 = $2" : "lower($1) = lower($2)");
    return il_query(&scope, "$list_tables", tables);
}

static il_column read_column(il_sql *sql, const il_rows *rows, size_t row)
{
    enum { NAME, DECLARED, NOT_NULL, GENERATED, COLLATION, INEXACT, PORTABLE, MAKES_NO_BOUND };
    const char *declared = il_rows_at(rows, row, DECLARED);
    il_column column = {
        .name = il_rows_at(rows, row, NAME),
        .type = sql->session->driver->read_type(sql->cx, declared ? declared : ""),
        .not_null = il_rows_int(rows, row, NOT_NULL) != 0,
        .generated = il_rows_int(rows, row, GENERATED) == 1,
        .stamps_itself = il_rows_int(rows, row, GENERATED) == 2,
    };
    column.type.collation = il_rows_at(rows, row, COLLATION);
    column.type.traits &= ~(uint32_t)IL_INEXACT;
    column.type.traits |= il_rows_int(rows, row, INEXACT) ? IL_INEXACT : 0;
    column.type.traits |= il_rows_int(rows, row, MAKES_NO_BOUND) ? IL_MAKES_NO_BOUND : 0;
    if (!il_rows_int(rows, row, PORTABLE))
        column.type.home = NULL;
    return column;
}

bool il_catalog_describe(il_sql *sql, il_table *table)
{
    if (!sql->session->driver->read_type)
        return il_dialect_generic.describe(sql, table);
    il_sql scope = il_table_scope(sql, table);
    il_rows columns;
    il_rows key;
    if (!il_query(&scope, "$list_columns", &columns) || !il_query(&scope, "$list_key", &key))
        return false;
    for (size_t row = 0; row < columns.count; row++) {
        il_column column = read_column(sql, &columns, row);
        il_columns_add(sql->cx, &table->columns, &column);
    }
    for (size_t row = 0; row < key.count; row++)
        if (il_same_text(il_rows_at(&key, row, 0), il_rows_at(&key, 0, 0)))
            il_columns_add(sql->cx, &table->key, &(il_column){.name = il_rows_at(&key, row, 1)});
    return il_ok(sql->cx);
}

il_declared il_declared_split(il_context *cx, const char *declared)
{
    il_declared parts = {.words = il_name_lower(cx, declared)};
    const char *open = strchr(parts.words, '(');
    const char *close = strrchr(parts.words, ')');
    if (!open || !close || close < open)
        return parts;
    char *after = NULL;
    parts.size = strtol(open + 1, &after, 10);
    parts.numbers = after != open + 1;
    if (*after == ',') {
        parts.scale = strtol(after + 1, NULL, 10);
        parts.numbers++;
    }
    int length = (int)(open - parts.words) - (open > parts.words && open[-1] == ' ');
    parts.words = il_format(cx, "%.*s%s", length, parts.words, close + 1);
    return parts;
}

il_type il_declared_find(const il_type_name *names, const il_declared *declared)
{
    while (names->name && strcmp(names->name, declared->words) != 0)
        names++;
    il_type type = names->name ? names->type : (il_type){.kind = IL_OTHER};
    if (!declared->numbers)
        return type;
    if (type.kind == IL_DECIMAL || il_type_is_string(&type))
        type.size = (uint32_t)declared->size;
    if (type.kind == IL_DECIMAL || type.kind == IL_FLOAT)
        type.scale = (int32_t)declared->scale;
    if (type.kind == IL_TIME || type.kind == IL_TIMESTAMP || type.kind == IL_INSTANT)
        type.scale = (int32_t)declared->size;
    return type;
}

uint32_t il_signed_bits(const il_type *type)
{
    uint32_t needed = type->size + il_type_has(type, IL_UNSIGNED);
    for (uint32_t bits = 16; bits <= 64; bits *= 2)
        if (needed <= bits)
            return bits;
    return 0;
}
