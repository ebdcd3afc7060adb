#include "db/references.h"

enum { CONSTRAINT, COLUMN, SCHEMA, PARENT, PARENT_COLUMN, ON_DELETE, ON_UPDATE };

static il_rule rule_called(const char *name)
{
    if (il_same_text(name, "CASCADE"))
        return IL_CASCADES;
    return il_same_text(name, "SET NULL") ? IL_SETS_NULL : IL_RESTRICTS;
}

static il_reference *start_reference(il_sql *sql, const il_rows *rows, size_t row,
                                     il_reference *next)
{
    il_reference *reference = il_alloc(sql->cx, 1, sizeof *reference);
    if (reference)
        *reference = (il_reference){.parent = il_table_called(sql, il_rows_at(rows, row, SCHEMA),
                                                              il_rows_at(rows, row, PARENT)),
                                    .on_delete = rule_called(il_rows_at(rows, row, ON_DELETE)),
                                    .on_update = rule_called(il_rows_at(rows, row, ON_UPDATE)),
                                    .next = next};
    return reference;
}

il_reference *il_table_references(const il_sql *sql, const il_table *table)
{
    il_sql scope = il_table_scope(sql, table);
    il_reference *first = NULL;
    const char *constraint = NULL;
    il_rows rows = {0};
    if (il_sql_has(sql, "list_references"))
        il_query(&scope, "$list_references", &rows);
    for (size_t row = 0; row < rows.count && il_ok(scope.cx); row++) {
        if (!il_rows_at(&rows, row, PARENT) || !il_rows_at(&rows, row, PARENT_COLUMN))
            continue; /* SQLite lets a key refer to a table that is not there */
        if (!il_same_text(constraint, il_rows_at(&rows, row, CONSTRAINT)))
            first = start_reference(&scope, &rows, row, first);
        constraint = il_rows_at(&rows, row, CONSTRAINT);
        il_column column = {.name = il_rows_at(&rows, row, COLUMN),
                            .expr = il_quote_name(sql, il_rows_at(&rows, row, PARENT_COLUMN))};
        if (first)
            il_columns_add(scope.cx, &first->columns, &column);
    }
    return il_ok(scope.cx) ? first : NULL;
}
