#include "strategy/merge.h"

bool il_stage_absent_keys(il_merge *merge, const char *live)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_let_template(&scope, "present", live);
    il_let_list(&scope, "carried",
                il_columns_plus(scope.cx, merge->key,
                                il_columns_minus(scope.cx, merge->sequence, merge->key)));
    return il_exec_counted(&scope,
                           "INSERT INTO $stage ($carried, incload_op)"
                           " SELECT $carried[$target.#], 3 FROM $target"
                           "  WHERE $slice AND $present AND $lacks($stage, $target)",
                           &merge->absent) &&
           il_check_emptiness(merge, merge->absent > 0);
}

bool il_insert_rows(il_merge *merge, const char *rows, il_columns columns, il_columns own,
                    uint64_t *count)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_let_template(&scope, "rows", rows);
    il_let_list(&scope, "copied", columns);
    il_let_list(&scope, "own", own);
    return il_exec_counted(&scope,
                           "INSERT INTO $target ($copied$own[, #][]) $keep_given_values"
                           " SELECT $copied[s.#]$own[, $expr][] FROM $rows",
                           count);
}

static il_sql join_stage(il_merge *merge, const char *table, const char *where)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_let_template(&scope, "changed", table);
    il_let_template(&scope, "joined", "$stage s");
    il_let_template(&scope, "joined_on", "$key[$changed.# = s.#][ AND ]");
    il_let_template(&scope, "joined_where", where);
    il_let_list(&scope, "joined_key", merge->key);
    return scope;
}

bool il_update_matched(il_merge *merge, const char *where, il_columns copied, il_columns own,
                       uint64_t *count)
{
    il_sql scope = join_stage(merge, "$target", where);
    il_let_list(&scope, "copied", copied);
    il_let_list(&scope, "own", own);
    return il_exec_counted(&scope,
                           copied.count
                               ? "$update_joined($copied[$assign(#, s.#)]$own[, # = $expr][])"
                               : "$update_joined($own[# = $expr])",
                           count);
}

bool il_delete_matched(il_merge *merge, const char *table, const char *where, uint64_t *count)
{
    il_sql scope = join_stage(merge, table, where);
    return il_exec_counted(&scope, "$delete_joined", count);
}
