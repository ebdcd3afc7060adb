/* An origin whose rows are changes. */
#include "table/origin.h"

#include "db/tables.h"
#include "table/query.h"

void il_origin_narrow(il_origin *origin, il_columns kept)
{
    il_context *cx = origin->sql.cx;
    il_columns withheld = origin->unpublished = il_columns_minus(cx, origin->table.columns, kept);
    origin->withheld = withheld.count ? il_columns_names(cx, withheld) : NULL;
    origin->table.columns = il_columns_among(cx, origin->table.columns, kept);
}

static void add_hidden(il_origin *origin, il_column column)
{
    column.expr = il_expand_for(&origin->sql, &column, "$src.#");
    il_columns_add(origin->sql.cx, &origin->hidden, &column);
}

il_column il_change_column(il_sql *sql, size_t which)
{
    static const il_column changes[] = {
        {.name = "incload_operation", .type = {.kind = IL_TEXT, .size = 1}},
        {.name = "incload_order", .type = {.kind = IL_INT, .size = 64}},
        {.name = "incload_changed_at", .type = {.kind = IL_INSTANT, .scale = 6}},
        {.name = "incload_user", .type = {.kind = IL_TEXT, .size = 400}},
        {.name = "incload_changed", .type = {.kind = IL_TEXT}}};
    return il_own_column(sql, changes[which].name, changes[which].type);
}

bool il_origin_follow(il_origin *origin, size_t last, il_columns earlier)
{
    il_sql *sql = &origin->sql;
    il_table *table = &origin->table;
    il_let_name(sql, "src", table->name);
    il_let(sql, "source", il_format(sql->cx, "%s %s", table->sql, il_quote_name(sql, table->name)));
    table->columns = il_columns_copy(sql->cx, table->columns);
    for (size_t i = 0; i <= last; i++) {
        il_column column = il_change_column(sql, i);
        if (il_columns_find(table->columns, column.name))
            return il_fail(sql->cx, INCLOAD_ERROR_UNSUPPORTED,
                           "%s has a column %s, which is the name of a change column; rename it",
                           table->label, column.name);
        origin->change_columns += il_columns_add(sql->cx, &table->columns, &column);
    }
    if (!il_ok(sql->cx))
        return false;
    origin->earlier = earlier;
    origin->turn = *il_origin_change_column(origin, IL_CHANGE_ORDER);
    origin->turn.expr = il_expand_for(sql, &origin->turn, "$src.#");
    add_hidden(origin, il_own_column(sql, "incload_op", (il_type){.kind = IL_INT, .size = 16}));
    if (earlier.count)
        add_hidden(origin, il_own_column(sql, "incload_unsent", (il_type){.kind = IL_TEXT}));
    IL_EACH (column, earlier)
        add_hidden(origin,
                   (il_column){.name = il_format(sql->cx, "incload_was_%td", column - earlier.at),
                               .type = column->type});
    return il_ok(sql->cx);
}

il_columns il_origin_stored(const il_origin *origin)
{
    return (il_columns){origin->table.columns.at,
                        origin->table.columns.count - origin->change_columns};
}

il_column *il_origin_change_column(const il_origin *origin, size_t which)
{
    return &origin->table.columns.at[il_origin_stored(origin).count + which];
}

bool il_origin_is_change_column(const il_origin *origin, const il_column *column)
{
    for (size_t i = 0; i < origin->change_columns; i++)
        if (il_same_text(il_origin_change_column(origin, i)->expr, column->expr))
            return true;
    return false;
}

bool il_origin_choose_trail(il_origin *origin)
{
    for (size_t i = 0; i <= IL_CHANGE_TIME; i++)
        if (!il_origin_chosen(origin, il_origin_change_column(origin, i)))
            il_columns_add(origin->sql.cx, &origin->chosen, il_origin_change_column(origin, i));
    return il_ok(origin->sql.cx);
}

const char *il_origin_stand_in(const il_origin *origin, il_context *cx, il_columns given,
                               const char *rest)
{
    il_sql sql = il_sql_within(&origin->sql);
    sql.cx = cx;
    il_let_list(&sql, "given", given);
    il_let_list(
        &sql, "lacking",
        il_columns_minus(cx, il_columns_plus(cx, origin->table.columns, origin->hidden), given));
    il_let(&sql, "rest", rest);
    return il_expand(&sql,
                     "(SELECT $given[$expr AS #]$lacking[, $as_native(NULL) AS #][] $rest) $src");
}

bool il_origin_evaluates(const il_origin *origin, const il_column *column)
{
    il_context *cx = origin->sql.cx;
    const char *text = il_join(cx, origin->filter, " ", origin->flagged ? origin->flagged : "");
    IL_EACH (computed, origin->computed)
        text = il_join(cx, text, " ", computed->expr);
    return il_query_mentions(cx, text, column->name);
}

/* Only the database can tell a name from a value that looks like it. The column is offered twice,
 * so that its name is ambiguous: SQLite takes an unknown one in quotes for a text. */
bool il_origin_check_published(const il_origin *origin)
{
    il_sql sql = il_sql_within(&origin->sql);
    il_rows none;
    il_let(&sql, "filter", origin->filter ? origin->filter : "1 = 1");
    il_let_list(&sql, "computed", origin->computed);
    IL_EACH (column, origin->unpublished) {
        if (!il_ok(sql.cx) || !il_origin_evaluates(origin, column))
            continue;
        il_let_name(&sql, "sought", column->name);
        il_let(&sql, "published",
               il_origin_stand_in(origin, sql.cx, il_origin_stored(origin),
                                  il_expand(&sql, "FROM $source WHERE 1 = 0")));
        if (il_query(
                &sql,
                "SELECT 1$computed[, $expr][] FROM $published, (SELECT 1 AS $sought) incload_a,"
                " (SELECT 1 AS $sought) incload_b WHERE $filter",
                &none) ||
            !il_forgive_refusal(sql.cx))
            continue;
        return il_fail(sql.cx, INCLOAD_ERROR_USAGE,
                       "a filter or expression uses the column %s of %s, which is not published; "
                       "publish it too",
                       column->name, origin->label);
    }
    return il_ok(sql.cx);
}

bool il_origin_refuse_lost_value(const il_origin *origin, const char *column)
{
    return il_fail(origin->sql.cx, INCLOAD_ERROR_UNSUPPORTED,
                   "a change needs a large value for %s that the log did not send, and %s no "
                   "longer has; give it REPLICA IDENTITY FULL, and uninstall the pipeline to start "
                   "anew",
                   column, origin->label);
}

const char *il_origin_meanings(const il_origin *origin)
{
    il_sql sql = il_table_scope(&origin->sql, &origin->table);
    il_columns named = il_columns_copy(sql.cx, il_origin_stored(origin));
    il_buffer words = {0};
    il_rows rows = {0};
    IL_EACH (column, named)
        column->expr = il_origin_chosen(origin, column) || il_origin_evaluates(origin, column)
                           ? il_quote_value(&sql, column->name)
                           : "NULL";
    il_let_list(&sql, "named", named);
    if (il_sql_has(&sql, "list_meanings"))
        il_query(&sql, "$list_meanings", &rows);
    for (size_t row = 0; row < rows.count; row++)
        il_buffer_add_text(
            &words,
            il_format(sql.cx, "<%s>", il_rows_at(&rows, row, 0) ? il_rows_at(&rows, row, 0) : ""));
    return il_buffer_finish(sql.cx, &words);
}

bool il_origin_outwait_alter(const il_origin *origin)
{
    il_sql sql = il_table_scope(&origin->sql, &origin->table);
    if (il_sql_has(&sql, "outwait_alter"))
        il_query_int(&sql, "$outwait_alter");
    return il_ok(sql.cx);
}
