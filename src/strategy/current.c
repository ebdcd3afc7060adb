/* The kernel for targets that hold each key's current row: upsert, replace and overwrite. */
#include "strategy/merge.h"

#include "base/name.h"

static bool is_soft(const il_merge *merge)
{
    return merge->strategy->deletes == INCLOAD_DELETES_SOFT;
}

/* The target is to equal the source, at least within the range. */
static bool mirrors(const il_merge *merge)
{
    return merge->strategy->algorithm != INCLOAD_UPSERT;
}

static bool by_batch(const il_merge *merge)
{
    return merge->gives == IL_SCOPE_BATCH;
}

/* A source's flag that has the name of the soft delete flag becomes it. */
static il_columns data_columns(il_merge *merge)
{
    il_context *cx = merge->sql.cx;
    il_column *flag = il_origin_chosen(merge->origin, merge->origin->flag);
    const char *name = il_name_unquote(cx, merge->strategy->columns[INCLOAD_COLUMN_DELETED]);
    bool taken_over = flag && is_soft(merge) && il_name_equal_ignoring_case(flag->name, name);
    return il_columns_minus(cx, merge->origin->chosen, il_columns_of(taken_over ? flag : NULL));
}

static bool shape_soft_flag(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_let(sql, "live", "1 = 1");
    if (!is_soft(merge))
        return true;
    if (!il_target_own(merge->target, merge->strategy->columns[INCLOAD_COLUMN_DELETED],
                       (il_type){.kind = IL_BOOL}, "soft delete flag", &merge->flag))
        return false;
    il_let_list(sql, "set_flag", il_with_flag(merge, (il_columns){0}, true));
    il_let_template(sql, "live", "$set_flag[($target.# IS NULL OR $target.# <> $expr)]");
    return il_ok(sql->cx);
}

static bool check_key(il_merge *merge, il_columns key)
{
    if (key.count || (merge->strategy->deletes == INCLOAD_DELETES_HARD && !by_batch(merge)))
        return true;
    return il_fail(
        merge->sql.cx, INCLOAD_ERROR_USAGE,
        "%s needs a key to load by batch, or to keep deleted rows; name its columns with "
        "incload_strategy_add_key",
        merge->name);
}

/* Each run finds the rows of a window by its column, so a new table gets an index on that. */
static bool shape_columns(il_merge *merge, il_columns key)
{
    il_context *cx = merge->sql.cx;
    il_target *target = merge->target;
    bool ranged = merge->gives == IL_SCOPE_RANGE && merge->prunes;
    il_columns window =
        il_columns_of(ranged ? il_origin_chosen(merge->origin, merge->cursor) : NULL);
    if (ranged && !window.count)
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "the target's rows are placed in the window by %s, so it must be among the "
                       "chosen columns",
                       merge->cursor->name);
    if (!il_shape_columns(merge, data_columns(merge), key,
                          il_columns_plus(cx, key, il_columns_minus(cx, window, key))))
        return false;
    target->indexed = il_target_columns(target, window, "window");
    if (!target->table.exists)
        target->table.key = merge->key;
    return shape_soft_flag(merge);
}

static bool shape(il_merge *merge, il_columns key)
{
    il_context *cx = merge->sql.cx;
    il_target *target = merge->target;
    bool deletes = merge->strategy->deletes != INCLOAD_DELETES_IGNORE;
    merge->prunes = deletes && (mirrors(merge) || merge->strategy->delete_absent);
    merge->is_snapshot = merge->prunes && by_batch(merge);
    merge->keys_rows = key.count > 0;
    if (!check_key(merge, key) || !shape_columns(merge, key) ||
        (by_batch(merge) && !il_batches_shape(merge, target->loaded, merge->key)))
        return false;
    merge->may_promote = true;
    merge->first_values = il_with_flag(merge, merge->on_insert, false);
    merge->appetite.deletes = deletes && key.count;
    merge->appetite.departures =
        merge->appetite.deletes &&
        (merge->gives == IL_SCOPE_NONE || (merge->gives == IL_SCOPE_RANGE && !merge->prunes));
    merge->sifts = merge->gives == IL_SCOPE_ALL && il_columns_cover(merge->key, target->table.key);
    il_let(&merge->sql, "current", "1 = 1");
    il_shape_stages(merge);
    if (by_batch(merge))
        il_batches_declare(merge);
    else if (merge->sequence.count && merge->appetite.deletes && !mirrors(merge))
        il_ledger_declare(
            merge,
            il_columns_plus(cx, merge->key, il_columns_minus(cx, merge->sequence, merge->key)),
            merge->key);
    merge->adopts_extras = !is_soft(merge) && !merge->ledger.columns.count;
    return il_ok(cx);
}

static bool update(il_merge *merge, const char *where, il_columns copied, il_columns own,
                   uint64_t *count)
{
    il_change change = {.table = "$target",
                        .rows = "$stage",
                        .where = where,
                        .set = il_copied(merge, copied),
                        .own = own};
    return il_update_joined(merge, &merge->sql, &change, count);
}

static bool has_deletes(const il_merge *merge)
{
    return merge->absent || merge->edited || merge->reads_operations;
}

static bool remove_rows(il_merge *merge, const char *where)
{
    il_let_template(&merge->sql, "is_removed",
                    is_soft(merge) ? "$s.incload_op = $op_withdrawn"
                                   : "$removes_key($s.incload_op)");
    il_change removal = {.table = "$target", .rows = "$stage", .where = where};
    return (is_soft(merge) && !by_batch(merge)) ||
           il_delete_joined(merge, &merge->sql, &removal,
                            &merge->counts.rows[INCLOAD_ROWS_DELETED]);
}

static bool flag_rows(il_merge *merge)
{
    uint64_t *deleted = &merge->counts.rows[INCLOAD_ROWS_DELETED];
    il_columns own = il_with_flag(merge, merge->on_update, true);
    return update(merge, "$s.incload_op = $op_delete AND $live", merge->values, own, deleted) &&
           update(merge, "$lacks_values($s.incload_op) AND $live", (il_columns){0}, own, deleted);
}

static bool update_rows(il_merge *merge)
{
    uint64_t *updated = &merge->counts.rows[INCLOAD_ROWS_UPDATED];
    if (!merge->values.count && !is_soft(merge))
        return il_ok(merge->sql.cx);
    update(merge,
           is_soft(merge) ? "$s.incload_op = $op_put AND ($has_changed OR NOT $live)"
                          : "$s.incload_op = $op_put AND $has_changed",
           merge->values, il_with_flag(merge, merge->on_update, false), updated);
    if (is_soft(merge) && has_deletes(merge) && merge->values.count)
        update(merge, "$s.incload_op = $op_delete AND $has_changed", merge->values,
               merge->on_update, updated);
    return il_ok(merge->sql.cx);
}

/* A flagged row is kept even if its key is new, so that a first load gives what many loads do. */
static bool insert_rows(il_merge *merge, bool into_nothing)
{
    il_sql *sql = &merge->sql;
    uint64_t *inserted = &merge->counts.rows[INCLOAD_ROWS_INSERTED];
    il_columns columns = merge->target->loaded;
    il_let_template(
        sql, "is_new",
        il_columns_cover(merge->key, merge->target->table.key)
            ? "$unlisted($target, $s)"
            : "$not_among(SELECT $key FROM $target WHERE $key[# IS NOT NULL][ AND ], $s)");
    il_let_template(sql, "new_rows",
                    into_nothing ? "$stage $s WHERE $s.incload_op = $1"
                                 : "$stage $s WHERE $s.incload_op = $1 AND $is_new");
    il_insert_rows(merge, "$new_rows($op_put)", columns,
                   il_with_flag(merge, merge->on_insert, false), inserted);
    if (is_soft(merge))
        il_insert_rows(merge, "$new_rows($op_delete)", columns,
                       il_with_flag(merge, merge->on_insert, true), inserted);
    return il_ok(sql->cx);
}

/* Where no key is enforced, only starting afresh makes the target equal the source. */
static bool cannot_merge(il_merge *merge)
{
    if (!merge->key.count)
        return true;
    return merge->strategy->algorithm == INCLOAD_REPLACE && !by_batch(merge) &&
           merge->strategy->deletes == INCLOAD_DELETES_HARD &&
           !il_columns_cover(merge->key, merge->target->table.key) &&
           il_has_row(&merge->sql,
                      "SELECT 1 FROM $target WHERE $slice GROUP BY $key"
                      " HAVING COUNT(*) > 1 $key[OR # IS NULL][ ]");
}

static bool arrange_batch(il_merge *merge)
{
    if (!il_batches_consult(merge))
        return false;
    bool is_alone = merge->opens_calendar && merge->target->is_empty && !merge->reads_operations;
    return is_alone || il_batches_pick_winners(merge);
}

static bool arrange(il_merge *merge)
{
    if (merge->key.count && !(il_settle_duplicates(merge) && il_check_key_spelling(merge)))
        return false;
    if (by_batch(merge))
        return arrange_batch(merge);
    merge->starts_afresh = cannot_merge(merge);
    if (merge->starts_afresh)
        return merge->gives == IL_SCOPE_RANGE ||
               il_check_emptiness(merge, !merge->target->is_empty);
    if (merge->prunes && merge->plan->scope != IL_SCOPE_NONE && !merge->target->is_empty &&
        !il_stage_absent_keys(merge, "$live AND $in_scope"))
        return false;
    return !merge->sequence.count || mirrors(merge) || merge->comparison ||
           il_ledger_guard_sequence(merge);
}

static bool has_rows_to_delete(const il_merge *merge)
{
    return !merge->starts_afresh && !merge->target->is_empty && has_deletes(merge);
}

/* Deletes come first, since they free the values that unique indexes hold. But a row can go only
 * once none refers to it, which in its own table is known only at the end. */
static bool clear(il_merge *merge)
{
    if (merge->starts_afresh || has_rows_to_delete(merge))
        merge->live_before = il_count_for_limit(merge, "$live");
    if (merge->starts_afresh)
        return il_delete_rows(merge, "$changed_if($in_scope)", &merge->absent);
    if (!has_rows_to_delete(merge))
        return il_ok(merge->sql.cx);
    il_let(&merge->sql, "is_referred", merge->referred ? merge->referred : "1 = 0");
    return (merge->refers_to_itself || remove_rows(merge, "$is_removed AND NOT ($is_referred)")) &&
           (!is_soft(merge) || flag_rows(merge));
}

/* A row whose delete has to wait first gets its last values, which may free a unique one. */
static bool update_doomed_rows(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    uint64_t updated = 0;
    if (!merge->referred || is_soft(merge) || !has_rows_to_delete(merge) || !merge->values.count ||
        !il_sql_has(sql, "savepoint"))
        return true;
    if (il_exec(sql, "$savepoint") &&
        !update(merge, "$s.incload_op = $op_delete", merge->values, (il_columns){0}, &updated) &&
        il_failed_with(sql->cx, INCLOAD_ERROR_DATA) && il_forgive_refusal(sql->cx))
        il_exec(sql, "$undo");
    return il_exec(sql, "$release");
}

static bool apply(il_merge *merge)
{
    if (merge->starts_afresh || merge->target->is_empty)
        return insert_rows(merge, true);
    if (!update_doomed_rows(merge) || (merge->plan->ordered && !il_free_unique_values(merge)))
        return false;
    il_let_template(&merge->sql, "has_changed", "(1 = 0$values[ OR $differs($target.#, $s.#)][])");
    if (il_can_upsert(merge))
        return il_upsert_rows(merge);
    if (merge->refers_to_itself) /* a row must exist before others refer to it */
        return insert_rows(merge, false) && update_rows(merge);
    if (!update_rows(merge))
        return false;
    bool all_updated = merge->counts.rows[INCLOAD_ROWS_UPDATED] == merge->stages[IL_STAGE].rows &&
                       il_columns_cover(merge->key, merge->target->table.key) && !by_batch(merge);
    return all_updated || insert_rows(merge, false);
}

/* Below the horizon only a key's latest row can ever be shown again. */
static bool finish_batch(il_merge *merge)
{
    return il_calendar_record(merge) && il_calendar_prune(merge, "$is_superseded") &&
           il_calendar_prune(merge,
                             "$among(SELECT $key FROM $target WHERE $slice AND $live"
                             " AND $batch_of($target) < $horizon, $ledger)");
}

static bool finish(il_merge *merge)
{
    uint64_t *rows = merge->counts.rows;
    if (has_rows_to_delete(merge) && (merge->refers_to_itself || merge->referred))
        remove_rows(merge, "$is_removed");
    uint64_t lost = rows[INCLOAD_ROWS_DELETED];
    if (merge->starts_afresh) {
        uint64_t kept = rows[INCLOAD_ROWS_INSERTED];
        rows[INCLOAD_ROWS_DELETED] = merge->absent;
        lost = merge->absent > kept ? merge->absent - kept : 0;
    }
    return (merge->rewinds || il_check_delete_limit(merge, lost, merge->live_before)) &&
           (!by_batch(merge) || finish_batch(merge));
}

static bool adopt(il_merge *merge)
{
    return !by_batch(merge) || (il_batches_consult(merge) && finish_batch(merge));
}

const il_kernel il_kernel_mirror = {.shape = shape,
                                    .arrange = arrange,
                                    .clear = clear,
                                    .apply = apply,
                                    .finish = finish,
                                    .adopt = adopt};
const il_kernel il_kernel_upsert = {.needs_key = true,
                                    .shape = shape,
                                    .arrange = arrange,
                                    .clear = clear,
                                    .apply = apply,
                                    .finish = finish,
                                    .adopt = adopt};
