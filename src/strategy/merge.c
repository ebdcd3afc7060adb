#include "strategy/merge.h"

#include "strategy/placement.h"
#include "table/draft.h"

enum {
    DELTAS = 1 << IL_SCOPE_NONE,
    SNAPSHOTS = 1 << IL_SCOPE_ALL,
    RANGES = 1 << IL_SCOPE_RANGE,
    BATCHES = 1 << IL_SCOPE_BATCH,
    ANYTHING = DELTAS | SNAPSHOTS | RANGES | BATCHES
};

static const struct algorithm {
    const char *name; /* as the state records it */
    const il_kernel *kernel;
    unsigned takes;
} algorithms[] = {
    [IL_READ_ONLY] = {"reader", &il_kernel_reader, ANYTHING},
    [INCLOAD_REPLACE] = {"replace", &il_kernel_mirror, SNAPSHOTS | BATCHES},
    [INCLOAD_UPSERT] = {"upsert", &il_kernel_upsert, ANYTHING},
    [INCLOAD_APPEND] = {"append", &il_kernel_append, ANYTHING},
    [INCLOAD_HISTORY_FULL] = {"history-full", &il_kernel_history, SNAPSHOTS | BATCHES},
    [INCLOAD_HISTORY_INCREMENTAL] = {"history-incremental", &il_kernel_history, ANYTHING},
    [INCLOAD_HISTORY_DELETES] = {"history-deletes", &il_kernel_history, ANYTHING},
    [INCLOAD_HISTORY_FULL_DELETES] = {"history-full-deletes", &il_kernel_history,
                                      SNAPSHOTS | BATCHES},
    [INCLOAD_HISTORY_EVENTS] = {"history-events", &il_kernel_history, ANYTHING},
    [INCLOAD_OVERWRITE] = {"overwrite", &il_kernel_mirror, RANGES},
};

bool il_merge_keeps_times(const incload_strategy *strategy, il_scope gives)
{
    return (gives == IL_SCOPE_BATCH && (int)strategy->algorithm != IL_READ_ONLY) ||
           algorithms[strategy->algorithm].kernel == &il_kernel_history;
}

static bool has_history_settings(const incload_strategy *strategy)
{
    return strategy->time_type || strategy->time_column || strategy->has_open_end ||
           strategy->inclusive_ends || strategy->untracked.count || strategy->loaded_dates.count ||
           strategy->columns[INCLOAD_COLUMN_CURRENT];
}

bool il_merge_check_pairing(il_context *cx, const incload_strategy *strategy, il_scope gives)
{
    const struct algorithm *algorithm = &algorithms[strategy->algorithm];
    const char *complaint = NULL;
    if (!(algorithm->takes & 1U << gives))
        complaint =
            algorithm->takes == RANGES
                ? "needs a range; use a window capture"
                : "needs a snapshot, and this capture gives only part of the source; use a full or "
                  "batch capture, or a strategy that takes deltas";
    else if (strategy->horizon && !il_merge_keeps_times(strategy, gives))
        complaint = "has a horizon only when it loads by batch";
    else if (algorithm->kernel != &il_kernel_history && has_history_settings(strategy))
        complaint = "keeps no versions, so the settings of history.h make no sense for it";
    return !complaint || il_fail(cx, INCLOAD_ERROR_USAGE, "%s %s", algorithm->name, complaint);
}

bool il_merge_prepare(il_merge *merge)
{
    const incload_strategy *strategy = merge->strategy;
    il_columns key = {0};
    merge->kernel = algorithms[strategy->algorithm].kernel;
    merge->name = algorithms[strategy->algorithm].name;
    merge->sql = il_sql_within(&merge->target->sql);
    merge->batch_column = merge->gives == IL_SCOPE_BATCH ? merge->cursor : NULL;
    if (strategy->time_column)
        merge->time_column = il_origin_column(merge->origin, strategy->time_column, "time");
    il_let_template(&merge->sql, "is_not_kept", "1 = 1");
    if (merge->target->is_virtual)
        merge->target->table.columns = merge->origin->chosen;
    if (!il_ok(merge->sql.cx) || !il_shape_key(merge, &key) || !merge->kernel->shape(merge, key) ||
        !il_ordered_check(merge) || !il_placement_check(merge))
        return false;
    il_backfill_declare(merge);
    il_columns own_key = il_columns_minus(merge->sql.cx, merge->key, merge->target->partition);
    if (merge->rejects && (merge->keys_rows || merge->batch_column) && own_key.count &&
        !merge->target->is_virtual)
        il_stage_declare(&merge->stages[IL_KEPT], merge->target, "r", own_key, own_key);
    return !merge->comparison || il_compare_check(merge);
}

bool il_merge_create_stages(il_merge *merge)
{
    for (il_stage *stage = merge->stages; stage != merge->stages + IL_STAGES; stage++)
        if (stage->target && !il_stage_create(stage))
            return false;
    return true;
}

static bool needs_ddl(const il_target *target)
{
    return !target->table.exists || target->added.count || target->widened.count;
}

bool il_merge_shadow(il_merge *merge)
{
    il_target *target = merge->target;
    il_table *ledger = &merge->ledger;
    bool existed = target->table.exists;
    bool is_altered = needs_ddl(target);
    if (ledger->columns.count && il_table_probe(&merge->sql, ledger) &&
        (is_altered || !ledger->exists) &&
        il_target_shadow(target, ledger, "l", existed && ledger->exists))
        il_let(&merge->sql, "ledger", ledger->sql);
    if (is_altered && il_target_shadow(target, &target->table, "", existed))
        il_let(&target->sql, "target", target->table.sql);
    return il_ok(merge->sql.cx);
}

/* Once the real run has made the change, no dry run will need these copies, or drop them. */
static bool drop_old_shadows(il_merge *merge)
{
    il_target *target = merge->target;
    if (target->db->session.facts.transactional_ddl || target->shadows.count || !needs_ddl(target))
        return true;
    return il_target_drop_old_shadow(target, &target->table, "") &&
           (!merge->ledger.columns.count || il_target_drop_old_shadow(target, &merge->ledger, "l"));
}

bool il_merge_build(il_merge *merge)
{
    return merge->target->is_virtual ||
           (drop_old_shadows(merge) && il_ledger_build(merge) && il_target_build(merge->target));
}

il_select il_merge_select(il_merge *merge)
{
    il_context *cx = merge->sql.cx;
    il_target *target = merge->target;
    bool ordered = merge->plan->ordered;
    il_columns timing =
        il_columns_plus(cx, merge->also_read, ordered ? merge->of_changes : (il_columns){0});
    il_columns read = il_columns_plus(cx, target->read, timing);
    il_appetite appetite = merge->appetite;
    il_plan plan = *merge->plan;
    appetite.key = merge->key;
    appetite.timing = il_columns_plus(cx, merge->sequence, timing);
    merge->key_is_unique &= !ordered;
    appetite.key_is_unique = merge->key_is_unique || ordered;
    appetite.departures &= !target->is_empty || ordered;
    /* Without a key, rows from outside the range could not be told from those that are there. */
    if (plan.range && merge->prunes && !merge->keys_rows && !target->is_empty)
        plan.where = plan.range;
    il_select select =
        il_plan_select(&plan, merge->origin, read, &appetite, il_operation_column(&merge->sql));
    merge->reads_operations = select.columns.count > read.count;
    if (plan.again) {
        il_column again = merge->stages[IL_STAGE].table.columns.at[read.count];
        again.expr = il_format(cx, "CASE WHEN %s THEN 1 ELSE 0 END", plan.again);
        il_columns_add(cx, &select.columns, &again);
    }
    for (size_t i = IL_STAGE; i <= IL_SETTLED && !ordered; i++)
        if (merge->stages[i].residence == IL_NOT_MADE)
            merge->stages[i].table.columns =
                il_columns_minus(cx, merge->stages[i].table.columns, merge->of_changes);
    return select;
}

/* A keyed draft's refusals would be taken for bad rows. */
bool il_merge_offer_draft(il_merge *merge, bool hidden)
{
    il_target *target = merge->target;
    bool is_keyed = il_draft_needs_target(target);
    if (!merge->may_promote || merge->reads_operations || merge->plan->ordered ||
        merge->comparison || target->is_virtual || (is_keyed && merge->rejects) ||
        !il_draft_offer(&merge->stages[IL_STAGE], merge->first_values, hidden))
        return il_ok(merge->sql.cx);
    return !is_keyed || hidden || !target->db->session.facts.transactional_ddl ||
           il_merge_build(merge);
}

bool il_merge_keeps_key_spelling(const il_merge *merge)
{
    IL_EACH (column, merge->key) {
        const il_type *type = &il_columns_find(merge->target->read, column->name)->type;
        if (il_type_has(type, IL_LOOSE) && type->kind != IL_INT && type->kind != IL_TEXT &&
            !il_type_fits(type, &column->type))
            return false;
    }
    return true;
}

bool il_merge_read_nothing(const il_merge *merge)
{
    return merge->stages[IL_STAGE].rows + merge->spared + merge->stages[IL_KEPT].rows == 0;
}

bool il_merge_changes_only_staged(const il_merge *merge)
{
    return merge->spared && (merge->has_every_key || !(merge->prunes || merge->is_snapshot));
}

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
    il_let_template(
        &merge->sql, "is_not_kept",
        "NOT EXISTS (SELECT 1 FROM $kept_keys incload_k WHERE $kept_key[incload_k.# = $1.#][ AND ])");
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
    return merge->target->is_empty || il_analyze(merge, &merge->stages[IL_STAGE]);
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
    return list_keys(
        merge,
        "$stage GROUP BY $key"
        " HAVING MAX(CASE WHEN incload_op = $op_put THEN incload_turn ELSE 0 END) < MAX(incload_turn)"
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

static bool adopt(il_merge *merge)
{
    merge->is_done = true;
    merge->counts.rows[INCLOAD_ROWS_INSERTED] = merge->stages[IL_STAGE].rows;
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
    if (stage->draft.is_on && il_draft_promote(stage))
        return adopt(merge);
    if (!(built || il_target_build(merge->target)))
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
