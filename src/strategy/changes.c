#include "strategy/merge.h"

#include "base/convert.h"

/* The window count makes a database find all the rows before it inserts the first. Else, thinking
 * the stage small, it may scan it for each of them while it grows. */
static bool stage_keys(il_merge *merge, il_sql *scope, const char *rows, il_operation operation)
{
    uint64_t added = 0;
    il_let_template(scope, "missing", rows);
    il_let_count(scope, "operation", operation);
    il_exec_counted(
        scope,
        "INSERT INTO $stage ($carried, incload_op) SELECT $carried, $operation"
        "  FROM (SELECT $carried, COUNT(*) OVER ($on_each_node) AS incload_count FROM $missing) found"
        " WHERE incload_count > 0",
        &added);
    merge->absent += added;
    return added && !merge->had_duplicates ? il_analyze(merge, &merge->stages[IL_STAGE])
                                           : il_ok(scope->cx);
}

static bool stage_absent_keys(il_merge *merge, const char *live)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_context *cx = scope.cx;
    if (merge->has_every_key)
        return il_ok(cx);
    il_let_template(&scope, "present", live);
    il_let_list(&scope, "carried",
                il_columns_plus(cx, merge->key, il_columns_minus(cx, merge->sequence, merge->key)));
    il_let_template(
        &scope, "is_held",
        "$slice AND $present AND $key[$target.# IS NOT NULL][ AND ] AND $is_not_kept($target)");
    if (merge->gone_keys) {
        il_let(&scope, "gone", merge->gone_keys);
        return stage_keys(merge, &scope,
                          "(SELECT $carried[$target.#] FROM $gone $s JOIN $target"
                          " ON $key[$target.# = $s.#][ AND ] WHERE $is_held) gone",
                          IL_ABSENT);
    }
    il_let(&scope, "listed", merge->spared ? merge->all_read : il_expand(&scope, "$stage"));
    return stage_keys(merge, &scope, "$target WHERE $is_held AND $unlisted($listed, $target)",
                      IL_ABSENT);
}

bool il_stage_absent_keys(il_merge *merge, const char *live)
{
    return stage_absent_keys(merge, live) &&
           (merge->gives == IL_SCOPE_RANGE || il_check_emptiness(merge, merge->absent > 0));
}

bool il_stage_lost_keys(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_columns key =
        il_columns_copy(sql->cx, il_columns_minus(sql->cx, merge->key, merge->target->partition));
    if (!merge->requested.count || !merge->appetite.deletes || merge->time_column ||
        merge->target->is_empty || !il_merge_keeps_key_spelling(merge))
        return il_ok(sql->cx);
    IL_EACH (column, key)
        column->expr = il_expand_for(sql, column, "$target.#");
    il_let(sql, "is_requested", il_keys_condition(sql, key, &merge->requested));
    return merge->plan->scope == IL_SCOPE_ALL && merge->prunes
               ? il_ok(sql->cx)
               : stage_absent_keys(merge, "$live AND $current AND $is_requested");
}

bool il_stage_withdrawn_keys(il_merge *merge, const char *keys)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_let(&scope, "keys", keys);
    il_let_list(&scope, "carried", merge->key);
    return stage_keys(
        merge, &scope,
        "($keys) withdrawn WHERE $unlisted($stage, withdrawn) AND $is_not_kept(withdrawn)",
        IL_WITHDRAWN);
}

bool il_analyze(il_merge *merge, const il_stage *stage)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_let(&scope, "stage", stage->table.sql);
    il_let_list(&scope, "analyzed",
                il_columns_minus(scope.cx, stage->table.columns,
                                 merge->key.count ? merge->values : (il_columns){0}));
    return il_exec_if_known(&scope, "$analyze");
}

const char *il_flag_literal(il_merge *merge, bool truth)
{
    static const char *const spellings[2][2] = {{"0", "1"}, {"N", "Y"}};
    const il_column *flag = &merge->flag;
    const char *spelled = spellings[flag->type.kind == IL_TEXT][truth];
    return il_literal(&merge->sql, flag,
                      il_convert_setting(merge->sql.cx, spelled, &flag->type, "flag"));
}

il_columns il_with_flag(il_merge *merge, il_columns own, bool truth)
{
    il_column flag = merge->flag;
    if (!flag.name)
        return own;
    flag.expr = il_flag_literal(merge, truth);
    return il_columns_plus(merge->sql.cx, own, il_columns_of(&flag));
}

il_columns il_copied(il_merge *merge, il_columns columns)
{
    il_columns copied = il_columns_copy(merge->sql.cx, columns);
    IL_EACH (column, copied)
        column->expr = il_expand_for(&merge->sql, column, "$s.#");
    return copied;
}

static il_sql insertion(const il_merge *merge, const char *rows, il_columns columns, il_columns own)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_let_template(&scope, "rows", rows);
    il_let_list(&scope, "copied", columns);
    il_let_list(&scope, "own", own);
    il_let_template(&scope, "insert",
                    "INSERT $strictly INTO $target ($copied$own[, #][]) $keep_given_values"
                    " SELECT $copied[$s.#]$own[, $expr][] FROM $rows");
    return scope;
}

bool il_insert_rows(il_merge *merge, const char *rows, il_columns columns, il_columns own,
                    uint64_t *count)
{
    il_sql scope = insertion(merge, rows, columns, own);
    return il_exec_counted(&scope, "$insert", count);
}

/* A row that will be updated is first offered as a new one, so it must have every column. */
bool il_can_upsert(il_merge *merge)
{
    const il_table *table = &merge->target->table;
    il_sql scope = il_table_scope(&merge->sql, table);
    il_let_name(&scope, "schema", table->schema ? table->schema : "");
    return il_sql_has(&scope, "upsert") && merge->values.count &&
           table->columns.count == merge->target->loaded.count && !merge->refers_to_itself &&
           table->key.count == merge->key.count && il_columns_cover(merge->key, table->key) &&
           il_query_int(&scope, "$takes_upserts");
}

static bool upsert_and_count(il_merge *merge, il_sql *scope, uint64_t *inserted, uint64_t *updated)
{
    il_rows counts;
    il_let_list(scope, "first_key", il_columns_of(merge->key.at));
    il_let_template(scope, "puts", "(SELECT COUNT(*) FROM $rows)");
    if (!il_exec(scope, "$start_counting") || !il_exec(scope, "$upsert") ||
        !il_query(scope, "$counted", &counts))
        return false;
    *inserted += (uint64_t)il_rows_int(&counts, 0, 0);
    *updated += (uint64_t)il_rows_int(&counts, 0, 1);
    return true;
}

bool il_upsert_rows(il_merge *merge)
{
    il_sql scope = insertion(merge, "$stage $s WHERE $s.incload_op = $op_put",
                             merge->target->loaded, (il_columns){0});
    uint64_t *inserted = &merge->counts.rows[INCLOAD_ROWS_INSERTED];
    uint64_t *updated = &merge->counts.rows[INCLOAD_ROWS_UPDATED];
    if (il_sql_has(&scope, "counted"))
        return upsert_and_count(merge, &scope, inserted, updated);
    il_let_template(&scope, "s", "$upsert_alias");
    uint64_t fresh =
        (uint64_t)il_query_int(&scope, "SELECT COUNT(*) FROM $rows AND $unlisted($target, $s)");
    uint64_t written = 0;
    il_exec_counted(&scope, "$upsert", &written);
    *inserted += fresh;
    *updated += written - fresh;
    return il_ok(scope.cx);
}

bool il_delete_rows(il_merge *merge, const char *where, uint64_t *count)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_let_template(&scope, "deleted", where);
    il_let_template(&scope, "from_target", "FROM $target WHERE $slice AND $deleted");
    if (!il_sql_has(&scope, "miscounts_deletes"))
        return il_exec_counted(&scope, "DELETE $from_target", count);
    *count += (uint64_t)il_query_int(&scope, "SELECT COUNT(*) $from_target");
    return il_exec(&scope, "DELETE $from_target");
}

static il_sql join(const il_merge *merge, const il_sql *sql, const il_change *change)
{
    il_sql scope = il_sql_within(sql);
    il_let_template(&scope, "changed", change->table);
    il_let_template(&scope, "joined_rows", change->rows);
    il_let_template(&scope, "joined", "$joined_rows $s");
    il_let_template(&scope, "joined_also", change->on ? change->on : "1 = 1");
    il_let_template(&scope, "joined_on", "$joined_key[$changed.# = $s.# AND ][]$joined_also");
    il_let_template(&scope, "joined_where", change->where);
    il_let_list(&scope, "joined_key", change->key ? *change->key : merge->key);
    return scope;
}

bool il_update_joined(const il_merge *merge, const il_sql *sql, const il_change *change,
                      uint64_t *count)
{
    il_sql scope = join(merge, sql, change);
    il_columns set = il_columns_copy(scope.cx, change->set);
    IL_EACH (column, merge->target->loaded)
        if (column->stamps_itself && !il_columns_find(set, column->name))
            il_columns_add(scope.cx, &set,
                           &(il_column){.name = column->name,
                                        .expr = il_expand_for(&scope, column, "$target.#")});
    il_let_list(&scope, "set", set);
    il_let_list(&scope, "own", change->own);
    return il_exec_counted(&scope,
                           set.count ? "$update_joined($set[$assign(#, $expr)]$own[, # = $expr][])"
                                     : "$update_joined($own[# = $expr])",
                           count);
}

bool il_delete_joined(const il_merge *merge, const il_sql *sql, const il_change *change,
                      uint64_t *count)
{
    il_sql scope = join(merge, sql, change);
    return il_exec_counted(&scope, "$delete_joined", count);
}
