#include "strategy/placement.h"

bool il_placement_check(il_merge *merge)
{
    const il_target *target = merge->target;
    const char *column = target->spread.column;
    if (!column || !merge->keys_rows || il_columns_find(merge->key, column))
        return true;
    return il_fail(
        merge->sql.cx, INCLOAD_ERROR_UNSUPPORTED,
        "%s is distributed by %s, which is not part of the key (%s), so its nodes cannot "
        "merge their own rows; add it to the key, or distribute the table by one of those",
        target->table.label, column, il_columns_names(merge->sql.cx, merge->key));
}

/* A truncation has no key and may lie anywhere, so it borrows a place. With no row to borrow from
 * there is nothing to truncate. */
static bool place_truncations(il_merge *merge, il_sql *sql)
{
    uint64_t dropped = 0;
    il_let_template(sql, "any_place",
                    "(SELECT $placing FROM $1 WHERE $placing IS NOT NULL $first_row)");
    il_exec(sql,
            "UPDATE $stage SET $placing = COALESCE($any_place($stage), $any_place($target))"
            " WHERE incload_op = $op_truncate");
    il_exec_counted(sql, "DELETE FROM $stage WHERE incload_op = $op_truncate AND $placing IS NULL",
                    &dropped);
    merge->counts.rows[INCLOAD_ROWS_READ] -= dropped;
    return il_ok(sql->cx);
}

static bool check_places(il_merge *merge, const il_stage *stage)
{
    il_sql sql = il_sql_within(&merge->sql);
    il_let(&sql, "stage", stage->table.sql);
    if (merge->plan->truncates && !merge->appetite.trail && !place_truncations(merge, &sql))
        return false;
    const char *key = il_first_key(&sql, il_columns_among(sql.cx, merge->key, stage->table.columns),
                                   "$stage $s WHERE $placing IS NULL");
    if (key)
        return il_fail(
            sql.cx, INCLOAD_ERROR_DATA,
            "column %s is NULL in the row with key %s, and %s is distributed by it; fill "
            "it in, or filter such rows out",
            merge->target->spread.column, key, merge->target->table.label);
    return il_ok(sql.cx);
}

bool il_placement_scatter_stages(il_merge *merge)
{
    merge->target->scatters_stages = true;
    for (il_stage *stage = merge->stages; stage != merge->stages + IL_STAGES; stage++)
        if (il_stage_can_scatter(stage) &&
            !((!merge->target->spread.column || check_places(merge, stage)) &&
              il_stage_scatter(stage)))
            return false;
    return true;
}

/* No node takes a row without a key, so these stay behind in a table of their own. */
static il_table calendar_apart(il_merge *merge)
{
    const il_state *state = merge->target->state;
    il_sql *sql = &merge->sql;
    return il_table_named(sql, state->schema, il_format(sql->cx, "incload_calendar_%s", state->id));
}

static il_spread spread_of_ledger(il_merge *merge)
{
    il_table ledger = merge->ledger;
    if (merge->target->table.may_be_spread && !ledger.exists)
        il_table_probe(&merge->sql, &ledger);
    return il_spread_describe(&merge->sql, &ledger);
}

static void bind_calendar(il_merge *merge, bool is_apart)
{
    if (is_apart)
        il_let(&merge->sql, "calendar", calendar_apart(merge).sql);
    else
        il_let_template(&merge->sql, "calendar", "$ledger");
}

void il_placement_find_calendar(il_merge *merge)
{
    bind_calendar(merge, spread_of_ledger(merge).is_spread);
}

bool il_placement_gather_ledger(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    const il_spread *wanted = &merge->target->spread;
    il_spread found = il_spread_describe(sql, &merge->ledger);
    if (!found.is_spread ||
        (il_same_text(found.group, wanted->group) && il_same_text(found.column, wanted->column)))
        return il_ok(sql->cx);
    il_sql scope = il_sql_within(sql);
    il_table calendar = calendar_apart(merge);
    il_table_describe(&scope, &calendar);
    il_let(&scope, "calendar", calendar.sql);
    il_let_list(&scope, "noted", calendar.columns);
    bind_calendar(merge, false);
    return il_spread_gather(sql, &merge->ledger) &&
           il_exec(&scope, "INSERT INTO $ledger ($noted) SELECT $noted FROM $calendar") &&
           il_exec(&scope, "DROP TABLE $calendar");
}

bool il_placement_scatter_ledger(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_target *target = merge->target;
    if (!il_spread_can_scatter(&target->spread, sql, merge->ledger.columns) ||
        il_spread_describe(sql, &merge->ledger).is_spread)
        return il_ok(sql->cx);
    bind_calendar(merge, true);
    return il_exec(sql, "DROP TABLE IF EXISTS $calendar") &&
           il_exec(sql,
                   "CREATE TABLE $calendar AS SELECT * FROM $ledger"
                   " WHERE $is_about_calendar(incload_op)") &&
           il_exec(sql, "DELETE FROM $ledger WHERE $is_about_calendar(incload_op)") &&
           il_spread_scatter(sql, &merge->ledger);
}
