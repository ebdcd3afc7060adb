/* The columns that a host adds to a source: expressions and constants. */
#include "table/origin.h"

#include "base/convert.h"
#include "base/name.h"
#include "db/tables.h"
#include "table/query.h"

static bool make_constant(il_origin *origin, const il_computed *computed, il_column *column)
{
    il_sql sql = il_sql_within(&origin->sql);
    column->type = il_type_of_host(computed->type, 0, 0);
    column->type.traits = 0;
    const char *value = computed->value;
    if (value && column->type.kind != IL_BINARY)
        value = il_convert_setting(sql.cx, value, &column->type,
                                   il_format(sql.cx, "constant %s", column->name));
    column->type.native = il_own_column(&sql, column->name, column->type).type.native;
    if (value && (column->type.kind == IL_BINARY || column->type.kind == IL_INT))
        il_let(&sql, "value",
               il_value_literal(&sql, column,
                                (il_value){value, strlen(value), il_form_of(&column->type)}));
    else
        il_let_value(&sql, "value", value);
    column->expr = il_expand_for(&sql, column, "($constant($value))");
    return il_ok(sql.cx);
}

static bool make_expression(il_origin *origin, const il_computed *computed, il_column *column)
{
    il_sql sql = il_sql_within(&origin->sql);
    il_columns described = {0};
    column->expr = il_format(sql.cx, "(%s)", il_query_clean(&sql, computed->sql));
    il_let(&sql, "source",
           il_expand_for(&sql, column, "(SELECT $expr AS computed FROM $source) computed"));
    if (!sql.session->driver->describe_source(&sql, &described) || described.count != 1) {
        il_record(sql.cx, INCLOAD_ERROR_USAGE, "it must be one value");
        return il_explain(sql.cx, il_format(sql.cx, "the expression for %s fails: ", column->name),
                          "");
    }
    column->type = described.at[0].type;
    return true;
}

bool il_origin_compute(il_origin *origin)
{
    il_context *cx = origin->sql.cx;
    for (const il_computed *computed = origin->source->computed; computed;
         computed = computed->next) {
        il_column column = {.name = il_name_unquote(cx, computed->name)};
        il_column *hidden = NULL;
        if (il_name_match(cx, origin->table.columns, column.name, origin->label, &hidden) && hidden)
            column.name = hidden->name;
        if (il_columns_find(origin->computed, column.name))
            return il_fail(cx, INCLOAD_ERROR_USAGE, "two expressions or constants are called %s",
                           column.name);
        if (!(computed->sql ? make_expression : make_constant)(origin, computed, &column))
            return false;
        il_columns_add(cx, &origin->computed, &column);
    }
    return il_ok(cx);
}

bool il_origin_choose_computed(il_origin *origin)
{
    IL_EACH (column, origin->computed) {
        il_column *hidden = il_columns_find(origin->chosen, column->name);
        if (hidden)
            *hidden = *column;
        else
            il_columns_add(origin->sql.cx, &origin->chosen, column);
    }
    return il_ok(origin->sql.cx);
}
