/* Before a merge: choosing the kernel, making the tables, and saying which rows to stage. */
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
    merge->appetite.range = merge->prunes || merge->comparison;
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

/* A keyed draft's refusals would be taken for bad rows. And the target's key would not show that a
 * delete, or a row of another time, shares its key with a row. The order of the host's rows matters
 * only if a key comes twice, which it does show. */
bool il_merge_offer_draft(il_merge *merge, bool hidden)
{
    il_context *cx = merge->sql.cx;
    il_target *target = merge->target;
    il_stage *stage = &merge->stages[IL_STAGE];
    il_column operation = il_operation_column(&merge->sql);
    il_columns extras = il_columns_plus(cx, merge->also_read,
                                        il_columns_of(merge->reads_operations ? &operation : NULL));
    bool is_keyed = il_draft_needs_target(target);
    bool is_ordered = merge->plan->ordered;
    if (!merge->may_promote ||
        (extras.count && !(merge->adopts_extras && il_merge_has_distinct_keys(merge))) ||
        (is_ordered && il_origin_is_followed(merge->origin)) || merge->comparison ||
        target->is_virtual || (is_keyed && merge->rejects) ||
        !il_draft_offer(stage, merge->first_values, is_ordered ? merge->of_changes : extras,
                        hidden))
        return il_ok(cx);
    stage->draft.is_proven = extras.count > 0;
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

bool il_merge_has_distinct_keys(const il_merge *merge)
{
    return merge->key_is_unique && !merge->edited;
}

bool il_merge_may_sift(il_merge *merge)
{
    return merge->sifts && (!merge->kernel->is_latest || merge->kernel->is_latest(merge));
}

bool il_merge_read_nothing(const il_merge *merge)
{
    return merge->stages[IL_STAGE].rows + merge->spared + merge->stages[IL_KEPT].rows == 0;
}
