/* A value in another unique index of the target, which passes from one row to another. The index is
 * checked row by row, so the row that has the value must let go of it first. The dialect has:
 *
 *   list_unique     query: (index, column) for the unique indexes of $relation that are checked at
 *                   once, index by index; the column is NULL for an expression
 *   is_referred_to  query: a row if a foreign key refers to its column $column_name */
#include "strategy/merge.h"

/* Binds $givers($1): the staged rows $g that meet a condition, and whose row $t in the target gives
 * up a value that another takes. */
static void bind_givers(il_merge *merge, il_sql *sql, il_columns index)
{
    il_sql of_index = il_sql_within(sql);
    il_let_list(sql, "index", index);
    il_let(sql, "g", "incload_g");
    il_let(sql, "t", "incload_t");
    il_let_template(sql, "is_written", merge->flag.name ? "$carries_values($1)" : "$1 = $op_put");
    il_let_template(sql, "is_doomed", merge->flag.name ? "1 = 0" : "$removes_key($g.incload_op)");
    il_let_list(&of_index, "key", index);
    il_let(
        sql, "is_taken",
        il_expand(&of_index, "$among(SELECT $key FROM $stage WHERE $is_written(incload_op), $t)"));
    il_let_template(sql, "gives",
                    "($is_doomed OR $is_written($g.incload_op)"
                    " AND ($index[$differs($t.#, $g.#)][ OR ])) AND $is_taken");
    il_let_template(
        sql, "givers",
        "(SELECT $columns[$g.#], ROW_NUMBER() OVER (ORDER BY $key[$g.#]) AS incload_place"
        "   FROM $stage $g JOIN $target $t ON $key[$t.# = $g.#][ AND ]"
        "  WHERE $gives AND $1)");
}

static bool has_givers(il_sql *sql)
{
    return il_has_row(sql, "SELECT 1 FROM $givers(1 = 1) $s");
}

/* The table's other constraints may be against it; the merge then goes on, and says what fails. */
static void attempt(il_merge *merge, il_sql *sql, const il_change *change, uint64_t *count)
{
    if (il_exec(sql, "$savepoint") && !il_update_joined(merge, sql, change, count) &&
        il_failed_with(sql->cx, INCLOAD_ERROR_DATA) && il_forgive_refusal(sql->cx))
        il_exec(sql, "$undo");
    il_exec(sql, "$release");
}

static void update_those_with_free_values(il_merge *merge, il_sql *sql)
{
    il_let_template(sql, "is_free",
                    "$g.incload_op = $op_put AND NOT EXISTS (SELECT 1 FROM $target incload_o"
                    " WHERE $index[incload_o.# = $g.#][ AND ])");
    attempt(merge, sql,
            &(il_change){.table = "$target",
                         .rows = "$givers($is_free)",
                         .where = "1 = 1",
                         .set = il_copied(merge, merge->values),
                         .own = il_with_flag(merge, merge->on_update, false)},
            &merge->counts.rows[INCLOAD_ROWS_UPDATED]);
}

/* A value for the row $s that no other is likely to have; NULL if the type has none. */
static const char *spare_value(il_sql *sql, const il_column *column)
{
    if (!column->not_null)
        return "NULL";
    if (column->type.kind == IL_TEXT)
        return il_expand(sql, "$text(0 - $s.incload_place)");
    if (column->type.kind != IL_INT && column->type.kind != IL_DECIMAL)
        return NULL;
    il_let_name(sql, "column", column->name);
    const char *greatest =
        il_query_text(sql,
                      "SELECT $text(MAX(incload_most)) FROM (SELECT MAX($column) AS incload_most"
                      " FROM $target UNION ALL SELECT MAX($column) FROM $stage) incload_both");
    il_let(sql, "greatest", il_literal(sql, column, greatest));
    return il_expand(sql, "$greatest + $s.incload_place");
}

/* The rest are in a chain or a ring, or wait to be deleted. They hold a spare value until their
 * turn, unless a foreign key would pass that on. */
static void park(il_merge *merge, il_sql *sql, il_column column)
{
    uint64_t parked = 0;
    il_let_value(sql, "column_name", column.name);
    column.expr = il_has_row(sql, "$is_referred_to") ? NULL : spare_value(sql, &column);
    if (column.expr)
        attempt(merge, sql,
                &(il_change){.table = "$target",
                             .rows = "$givers(1 = 1)",
                             .where = "1 = 1",
                             .set = il_columns_of(&column)},
                &parked);
}

static void free_index(il_merge *merge, il_columns index)
{
    il_sql sql = il_table_scope(&merge->sql, &merge->target->table);
    bind_givers(merge, &sql, index);
    if (!has_givers(&sql))
        return;
    update_those_with_free_values(merge, &sql);
    IL_EACH (column, index)
        if (il_columns_find(merge->values, column->name) && has_givers(&sql))
            park(merge, &sql, *column);
}

bool il_free_unique_values(il_merge *merge)
{
    il_sql sql = il_table_scope(&merge->sql, &merge->target->table);
    il_columns index = {0};
    il_rows rows = {0};
    bool is_loaded = true;
    if (il_sql_has(&sql, "list_unique") && merge->values.count &&
        merge->stages[IL_STAGE].rows + merge->absent > 1 && !merge->target->spread.is_spread)
        il_query(&sql, "$list_unique", &rows);
    for (size_t row = 0; row < rows.count; row++) {
        const char *name = il_rows_at(&rows, row, 1);
        const il_column *column = name ? il_columns_find(merge->target->loaded, name) : NULL;
        is_loaded = is_loaded && column && il_columns_add(sql.cx, &index, column);
        if (row + 1 < rows.count &&
            il_same_text(il_rows_at(&rows, row, 0), il_rows_at(&rows, row + 1, 0)))
            continue;
        if (is_loaded && !il_columns_cover(index, merge->key))
            free_index(merge, index);
        index = (il_columns){0};
        is_loaded = true;
    }
    return il_ok(sql.cx);
}
