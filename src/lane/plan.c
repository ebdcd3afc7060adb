#include "lane/plan.h"

/* A row that fails the filter is a departure, unless another row of its key passes. Its other
 * values are not read, since they are not the target's business. */
static const char *departure_condition(il_origin *origin, il_sql *sql, il_columns key, bool unique)
{
    il_columns own =
        il_columns_minus(sql->cx, key, il_columns_of(&(il_column){.name = origin->partition}));
    il_let_list(sql, "key", own);
    if (unique || !own.count)
        return own.count ? "$key[$expr IS NOT NULL][ AND ]" : "1 = 0";
    return "$key[$expr IS NOT NULL][ AND ] AND NOT EXISTS ("
           "SELECT 1 FROM (SELECT $key[$expr AS #] FROM $source WHERE $within AND $filter) passing"
           " WHERE $key[passing.# = $expr][ AND ])";
}

static void hide_departed_values(il_sql *sql, il_columns columns, const il_appetite *appetite)
{
    IL_EACH (column, columns) {
        if (il_columns_find(appetite->key, column->name) ||
            il_columns_find(appetite->timing, column->name))
            continue;
        column->expr = il_expand_for(sql, column, "CASE WHEN $filter THEN $expr END");
    }
}

il_part *il_plan_add(il_context *cx, il_plan *plan, il_part part)
{
    il_part **last = &plan->parts;
    while (*last)
        last = &(*last)->next;
    *last = il_alloc(cx, 1, sizeof **last);
    if (*last)
        **last = part;
    plan->idle = false;
    return *last;
}

/* A change that is not a put or a delete with values has only a key, or not even that. */
static void bind_changes(il_sql *sql, const il_plan *plan, const il_origin *origin,
                         const il_appetite *appetite, bool departures)
{
    il_let(sql, "change", origin->hidden.at[IL_HIDDEN_OPERATION].expr);
    il_let_template(sql, "kept",
                    departures || !origin->filter ? "1 = 1"
                                                  : "($lacks_values($change) OR $filter)");
    il_let_template(
        sql, "operation",
        origin->filter || origin->flagged
            ? "CASE WHEN $lacks_values($change) THEN $change WHEN $filter"
              " THEN CASE WHEN $change = $op_delete OR $flagged THEN $op_delete ELSE $op_put END"
              " ELSE $op_gone END"
            : "$change");
    if (plan->truncates && !il_same_text(origin->within, "1 = 1"))
        il_let(sql, "within", il_expand(sql, "($change = $op_truncate OR $within)"));
    if (plan->removes && !appetite->removals)
        il_let(sql, "planned", il_expand(sql, "$change = $op_put"));
}

il_select il_plan_select(const il_plan *plan, il_origin *origin, il_columns read,
                         const il_appetite *appetite, il_column operation)
{
    il_sql sql = il_sql_within(&origin->sql);
    il_context *cx = sql.cx;
    bool departures = appetite->departures && origin->filter;
    il_select select = {.from = il_expand(&sql, "$source"),
                        .columns = il_columns_copy(cx, read),
                        .unique = origin->table.key,
                        .is_private = origin->spool.sql || plan->is_private};
    bool are_changes = plan->ordered && il_origin_is_followed(origin);
    il_let(&sql, "planned", plan->where);
    il_let(&sql, "within", origin->within);
    il_let(&sql, "filter", origin->filter ? origin->filter : "1 = 1");
    il_let(&sql, "flagged", origin->flagged ? origin->flagged : "1 = 0");
    il_let_template(&sql, "operation", "CASE WHEN $flagged THEN $op_delete ELSE $op_put END");
    il_let_template(&sql, "kept", "$filter");
    if (departures) {
        il_columns key = il_columns_among(cx, read, appetite->key);
        il_let_template(&sql, "departed",
                        departure_condition(origin, &sql, key, appetite->key_is_unique));
        il_let_template(&sql, "kept", "($filter OR $departed)");
        il_let_template(&sql, "verdict", "CASE WHEN $filter THEN $operation ELSE $op_gone END");
        hide_departed_values(&sql, select.columns, appetite);
    }
    if (are_changes)
        bind_changes(&sql, plan, origin, appetite, departures);
    select.where = il_expand(&sql, "($planned) AND $within AND $kept");
    if (origin->flagged && !appetite->deletes)
        select.where =
            il_format(cx, "%s AND %s", select.where, il_expand(&sql, "$operation = $op_put"));
    if (il_same_text(select.where, "(1 = 1) AND 1 = 1 AND 1 = 1"))
        select.where = "1 = 1";
    if (departures || (appetite->deletes && (origin->flagged || (are_changes && plan->removes)))) {
        operation.expr = il_expand(&sql, departures && !are_changes ? "$verdict" : "$operation");
        il_columns_add(cx, &select.columns, &operation);
    }
    return select;
}
