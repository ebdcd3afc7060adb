/* The ledger holds what a target cannot show, such as the sequence at which a key was deleted. */
#include "strategy/merge.h"

#include "strategy/placement.h"

void il_ledger_declare(il_merge *merge, il_columns columns, il_columns indexed)
{
    il_sql *sql = &merge->sql;
    const il_state *state = merge->target->state;
    il_column operation = il_operation_column(sql);
    merge->ledger =
        il_table_named(sql, state->schema, il_format(sql->cx, "incload_ledger_%s", state->id));
    merge->ledger.columns = il_columns_plus(sql->cx, columns, il_columns_of(&operation));
    IL_EACH (column, merge->ledger.columns)
        column->not_null = false;
    merge->ledger_index = indexed;
    il_let(sql, "ledger", merge->ledger.sql);
    il_placement_find_calendar(merge);
}

bool il_ledger_delete(il_merge *merge, const char *where)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_let_template(&scope, "deleted", where);
    return il_exec(&scope, "DELETE FROM $ledger WHERE $deleted") &&
           (il_same_text(il_expand(&scope, "$calendar"), il_expand(&scope, "$ledger")) ||
            il_exec(&scope, "DELETE FROM $calendar WHERE $deleted"));
}

/* The ledger's rows go back into the target, so it must hold whatever that has come to hold. */
static bool follow_target(il_merge *merge)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_table stored = merge->ledger;
    il_table_describe(&scope, &stored);
    IL_EACH (column, merge->ledger.columns) {
        const il_column *kept = il_columns_find(stored.columns, column->name);
        bool is_outgrown = kept && il_columns_find(merge->target->loaded, column->name) &&
                           (il_type_has(&kept->type, IL_LOOSE)
                                ? il_columns_find(merge->target->widened, column->name) != NULL
                                : !il_type_fits(&column->type, &kept->type));
        il_let(&scope, "definition", il_definitions(&scope, il_columns_of(column)));
        if (!kept)
            il_exec(&scope, "$add_column($ledger, $definition)");
        else if (is_outgrown && il_type_has(&kept->type, IL_LOOSE))
            il_table_widen(&scope, &stored, kept, column);
        else if (is_outgrown)
            il_exec_text(&scope, il_expand_for(&scope, column, "$change_type($ledger)"));
    }
    return il_ok(scope.cx);
}

bool il_ledger_build(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_table *ledger = &merge->ledger;
    bool made = false;
    if (!ledger->columns.count || !il_table_probe(sql, ledger))
        return il_ok(sql->cx);
    if (!il_placement_gather_ledger(merge))
        return false;
    /* The target's types may be others now. */
    if (ledger->exists && !merge->target->table.exists && merge->starts_over)
        il_exec(sql, "DROP TABLE $ledger");
    else if (ledger->exists)
        return follow_target(merge) && il_placement_scatter_ledger(merge);
    return il_table_ensure(sql, ledger, merge->ledger_index, &made) &&
           il_placement_scatter_ledger(merge);
}

/* The condition that the row t comes after the staged row. NULL is the earliest value. */
static const char *later_than_staged(il_merge *merge)
{
    il_sql scope = il_sql_within(&merge->sql);
    const char *condition = "1 = 0";
    for (size_t i = merge->sequence.count; i-- > 0;) {
        il_let(&scope, "rest", condition);
        condition = il_expand_for(&scope, &merge->sequence.at[i],
                                  "($ordered(t.#) > $ordered($s.#)"
                                  " OR (t.# IS NOT NULL AND $s.# IS NULL)"
                                  " OR (($ordered(t.#) = $ordered($s.#)"
                                  "      OR (t.# IS NULL AND $s.# IS NULL)) AND $rest))");
    }
    return condition;
}

bool il_ledger_guard_sequence(il_merge *merge)
{
    il_sql scope = il_sql_within(&merge->sql);
    uint64_t replaced = 0;
    il_let(&scope, "is_later", later_than_staged(merge));
    il_let_template(&scope, "drop_outdated_by",
                    "DELETE FROM $stage WHERE $among(SELECT $key[$s.#] FROM $stage $s"
                    " JOIN $1 t ON $key[t.# = $s.#][ AND ] WHERE $is_later, $stage)");
    if (!merge->target->is_empty)
        il_exec(&scope, "$drop_outdated_by($target)");
    if (!merge->ledger.columns.count)
        return il_ok(scope.cx);
    il_let_list(&scope, "buried", merge->ledger.columns);
    return il_exec(&scope, "$drop_outdated_by($ledger)") &&
           il_delete_joined(merge, &scope,
                            &(il_change){.table = "$ledger", .rows = "$stage", .where = "1 = 1"},
                            &replaced) &&
           il_exec(&scope,
                   "INSERT INTO $ledger ($buried)"
                   " SELECT $buried FROM $stage WHERE $removes_key(incload_op)");
}
