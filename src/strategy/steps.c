/* The steps of a merge, once the stage is filled: what all kernels share, around their own. */
#include "strategy/merge.h"

#include "strategy/placement.h"
#include "table/draft.h"

static void bind_stage(il_merge *merge)
{
    const char *range = merge->plan->range_in_target;
    il_let(&merge->sql, "stage", merge->stages[IL_STAGE].table.sql);
    il_let(&merge->sql, "in_scope", range ? range : "1 = 1");
    const il_stage *kept = &merge->stages[IL_KEPT];
    if (!kept->rows)
        return;
    il_let(&merge->sql, "kept_keys", kept->table.sql);
    il_let_list(&merge->sql, "kept_key", kept->indexed);
    il_let_template(&merge->sql, "is_not_kept",
                    "NOT EXISTS (SELECT 1 FROM $kept_keys incload_k"
                    " WHERE $kept_key[incload_k.# = $1.#][ AND ])");
}

static void learn_habits(il_merge *merge)
{
    const il_table *table = &merge->target->table;
    il_sql scope = il_table_scope(&merge->sql, table);
    il_rows habits = {0};
    if (table->exists && il_sql_has(&scope, "table_habits"))
        il_query(&scope, "$table_habits", &habits);
    merge->refers_to_itself = il_rows_int(&habits, 0, 0) > 0;
    if (il_rows_int(&habits, 0, 1))
        il_let_template(&merge->sql, "strictly", "$on_conflict_fail");
}

bool il_merge_study_stage(il_merge *merge)
{
    if (!il_placement_scatter_stages(merge) || merge->studied)
        return il_ok(merge->sql.cx);
    merge->studied = true;
    learn_habits(merge);
    il_exec_if_known(&merge->sql, "$tune_merge");
    il_stage *stage = &merge->stages[IL_STAGE];
    bool is_only_copied = merge->target->is_empty && il_merge_has_distinct_keys(merge) &&
                          (merge->starts_over || !merge->ledger.columns.count);
    if (!is_only_copied)
        il_stage_index(stage);
    return merge->target->is_empty ? il_ok(merge->sql.cx) : il_analyze(merge, stage);
}

static bool list_keys(il_merge *merge, const char *rows)
{
    il_stage *keys = &merge->stages[IL_KEYS];
    bind_stage(merge);
    il_sql sql = il_sql_within(&merge->sql);
    if (!il_merge_study_stage(merge) || !il_stage_create(keys))
        return false;
    il_let(&sql, "keys", keys->table.sql);
    il_let_template(&sql, "rows", rows);
    return il_exec_counted(&sql,
                           "INSERT INTO $keys ($key, incload_place)"
                           " SELECT $key, ROW_NUMBER() OVER (ORDER BY $key) FROM $rows",
                           &keys->rows);
}

bool il_merge_list_strays(il_merge *merge)
{
    return list_keys(
        merge,
        "$target WHERE $slice AND $in_scope AND $live AND $current AND $unlisted($stage, $target)");
}

bool il_merge_list_doubtful(il_merge *merge)
{
    return list_keys(merge,
                     "$stage GROUP BY $key"
                     " HAVING MAX(CASE WHEN incload_op = $op_put"
                     " THEN incload_turn ELSE 0 END) < MAX(incload_turn)"
                     " AND MIN(incload_op) < $op_truncate");
}

bool il_merge_keep_strays(il_merge *merge)
{
    il_stage *outside = &merge->stages[IL_SETTLED];
    il_sql sql = il_sql_within(&merge->sql);
    il_let(&sql, "outside", outside->table.sql);
    il_let(&sql, "keys", merge->stages[IL_KEYS].table.sql);
    il_let_list(&sql, "staged", outside->table.columns);
    return il_analyze(merge, outside) &&
           il_exec_counted(&sql,
                           "INSERT INTO $stage ($staged) SELECT $staged FROM $outside $s"
                           " WHERE $among(SELECT $key FROM $keys, $s)",
                           &merge->stages[IL_STAGE].rows) &&
           il_exec(&sql, "DELETE FROM $outside");
}

static void count_unchanged(il_merge *merge)
{
    uint64_t *rows = merge->counts.rows;
    uint64_t seen = rows[INCLOAD_ROWS_READ] + merge->absent;
    uint64_t changed = rows[INCLOAD_ROWS_REJECTED] + rows[INCLOAD_ROWS_INSERTED] +
                       rows[INCLOAD_ROWS_UPDATED] + rows[INCLOAD_ROWS_DELETED];
    if (merge->comparison && !merge->comparison->mends)
        changed += rows[INCLOAD_ROWS_MISSING] + rows[INCLOAD_ROWS_DIFFERING];
    rows[INCLOAD_ROWS_UNCHANGED] = seen > changed ? seen - changed : 0;
}

static bool take_step(il_merge *merge, bool (*step)(il_merge *))
{
    il_context *cx = merge->sql.cx;
    if (!il_ok(cx) || !step || merge->is_done || step(merge))
        return il_ok(cx);
    if (il_failed_with(cx, INCLOAD_ERROR_DATA) && cx->error->sql)
        il_explain(cx, il_format(cx, "%s refuses the rows: ", merge->target->table.label),
                   "; correct them, or make the pipeline's key and strategy suit the table's "
                   "constraints");
    return false;
}

/* The checks and the ledger need the deletes and times, which the target will not have. */
static bool promote_proven(il_merge *merge, il_stage *stage)
{
    if (merge->edited)
        return il_draft_give_up(stage);
    merge->is_done =
        il_check_nulls(merge) && merge->kernel->adopt(merge) && il_draft_promote(stage);
    return merge->is_done;
}

static bool promote(il_merge *merge, il_stage *stage)
{
    if (stage->draft.is_proven)
        return promote_proven(merge, stage);
    merge->is_done = il_draft_promote(stage);
    if (!merge->is_done)
        return il_ok(merge->sql.cx);
    il_let_template(&merge->sql, "stage", "$target");
    return merge->kernel->adopt(merge);
}

static bool make_ready(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_stage *stage = &merge->stages[IL_STAGE];
    bool built = !merge->target->db->session.facts.transactional_ddl;
    bind_stage(merge);
    if (merge->edited)
        stage->rows = (uint64_t)il_query_int(sql, "SELECT COUNT(*) FROM $stage");
    if (!built)
        il_ledger_build(merge);
    if (merge->starts_over && merge->ledger.exists)
        il_ledger_delete(merge, "1 = 1");
    if (stage->draft.is_on && promote(merge, stage) && merge->is_done) {
        merge->counts.rows[INCLOAD_ROWS_INSERTED] = stage->rows;
        return true;
    }
    if (!il_ok(sql->cx) || !(built || il_target_build(merge->target)))
        return false;
    return il_merge_study_stage(merge) && il_ordered_resolve(merge) && il_check_nulls(merge) &&
           il_stage_lost_keys(merge) && (!merge->comparison || il_compare(merge)) &&
           il_backfill(merge);
}

bool il_merge_arrange(il_merge *merge)
{
    merge->is_done = merge->target->is_virtual;
    take_step(merge, make_ready);
    merge->is_done |= merge->comparison && !merge->comparison->mends;
    return take_step(merge, merge->kernel->arrange);
}

bool il_merge_clear(il_merge *merge)
{
    return take_step(merge, merge->kernel->clear);
}

bool il_merge_apply(il_merge *merge)
{
    return take_step(merge, merge->kernel->apply);
}

bool il_merge_finish(il_merge *merge)
{
    take_step(merge, merge->kernel->finish);
    count_unchanged(merge);
    return il_ok(merge->sql.cx);
}
