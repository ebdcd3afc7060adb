#include "strategy/merge.h"

static const il_kernel *kernel_of(const incload_strategy *strategy)
{
    static const il_kernel *const kernels[] = {
        [INCLOAD_REPLACE] = &il_kernel_replace,
        [INCLOAD_UPSERT] = &il_kernel_upsert,
        [INCLOAD_APPEND] = &il_kernel_append,
    };
    return kernels[strategy->algorithm];
}

bool il_merge_check_pairing(il_context *cx, const incload_strategy *strategy, bool snapshots)
{
    const il_kernel *kernel = kernel_of(strategy);
    if (kernel->needs_snapshot && !snapshots)
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "%s needs a snapshot, and this capture gives only changes; use a full "
                       "capture, or a strategy such as upsert",
                       kernel->name);
    return true;
}

bool il_merge_prepare(il_merge *merge)
{
    il_columns key = {0};
    merge->kernel = kernel_of(merge->strategy);
    merge->sql = il_sql_within(&merge->target->sql);
    return il_shape_key(merge, &key) && merge->kernel->shape(merge, key);
}

static bool create_stages(il_merge *merge)
{
    for (il_stage *stage = merge->stages; stage != merge->stages + IL_STAGES; stage++)
        if (stage->target && !il_stage_create(stage))
            return false;
    return true;
}

bool il_merge_build(il_merge *merge)
{
    return il_ledger_build(merge) && il_target_build(merge->target) &&
           (!il_stages_precede_transaction(merge->target) || create_stages(merge));
}

il_select il_merge_select(il_merge *merge)
{
    il_target *target = merge->target;
    il_appetite appetite = merge->appetite;
    appetite.key = merge->key;
    appetite.timing = merge->sequence;
    appetite.key_is_unique = merge->key_is_unique;
    appetite.departures &= !target->is_empty;
    il_select select = il_plan_select(merge->plan, merge->origin, target->read, &appetite,
                                      il_operation_column(&merge->sql));
    merge->reads_operations = select.columns.count > target->read.count;
    if (merge->may_promote && !merge->reads_operations)
        il_stage_offer_as_target(&merge->stages[IL_STAGE]);
    return select;
}

static bool study_stage(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_let_list(sql, "analyzed", merge->key.count ? merge->key : merge->target->loaded);
    if (merge->target->is_empty)
        return il_ok(sql->cx);
    il_exec_if_known(sql, "$tune_merge");
    return il_exec_if_known(sql, "$analyze");
}

static void count_unchanged(il_merge *merge)
{
    uint64_t *rows = merge->counts.rows;
    uint64_t seen = rows[INCLOAD_ROWS_READ] + merge->absent;
    uint64_t changed =
        rows[INCLOAD_ROWS_INSERTED] + rows[INCLOAD_ROWS_UPDATED] + rows[INCLOAD_ROWS_DELETED];
    rows[INCLOAD_ROWS_UNCHANGED] = seen > changed ? seen - changed : 0;
}

bool il_merge_apply(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_stage *stage = &merge->stages[IL_STAGE];
    il_let(sql, "stage", stage->table.sql);
    if (merge->edited)
        stage->rows = (uint64_t)il_query_int(sql, "SELECT COUNT(*) FROM $stage");
    bool built = !merge->target->db->session.facts.transactional_ddl;
    if (!built)
        il_ledger_build(merge);
    if (stage->promotable && il_stage_promote(stage)) {
        merge->counts.rows[INCLOAD_ROWS_INSERTED] = stage->rows;
    } else if (built || il_target_build(merge->target)) {
        if (merge->starts_over && merge->ledger.exists)
            il_exec(sql, "DELETE FROM $ledger");
        if (study_stage(merge) && il_check_nulls(merge))
            merge->kernel->apply(merge);
    }
    count_unchanged(merge);
    if (!il_ok(sql->cx) && sql->cx->error->sql && sql->cx->error->status == INCLOAD_ERROR_DATA)
        il_explain(sql->cx, il_format(sql->cx, "%s refuses the rows: ", merge->target->table.label),
                   "; correct them, or make the pipeline's key and strategy suit the table's "
                   "constraints");
    return il_ok(sql->cx);
}
