/* The kernel for targets that hold each key's current row: upsert and replace. */
#include "strategy/merge.h"

#include "base/convert.h"
#include "base/name.h"

static bool is_soft(const il_merge *merge)
{
    return merge->strategy->deletes == INCLOAD_DELETES_SOFT;
}

static bool is_replace(const il_merge *merge)
{
    return merge->strategy->algorithm == INCLOAD_REPLACE;
}

/* The control columns @p own, and the soft delete flag with this value. */
static il_columns flagged(il_merge *merge, il_columns own, bool deleted)
{
    il_sql *sql = &merge->sql;
    il_column flag = merge->deleted_flag;
    if (!is_soft(merge))
        return own;
    flag.expr = il_literal(
        sql, &flag,
        il_convert_setting(sql->cx, deleted ? "1" : "0", &flag.type, "soft delete flag"));
    return il_columns_plus(sql->cx, own, il_columns_of(&flag));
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
                       (il_type){.kind = IL_BOOL}, "soft delete flag", &merge->deleted_flag))
        return false;
    il_let_list(sql, "set_flag", flagged(merge, (il_columns){0}, true));
    il_let_template(sql, "live", "$set_flag[($target.# IS NULL OR $target.# <> $expr)]");
    return il_ok(sql->cx);
}

static bool shape(il_merge *merge, il_columns key)
{
    il_context *cx = merge->sql.cx;
    il_target *target = merge->target;
    incload_deletes deletes = merge->strategy->deletes;
    if (!key.count && deletes != INCLOAD_DELETES_HARD)
        return il_fail(
            cx, INCLOAD_ERROR_USAGE,
            "without a key no row can be told to be deleted; name a key, or keep hard deletes");
    if (!il_shape_columns(merge, data_columns(merge), key, key) || !shape_soft_flag(merge))
        return false;
    if (!target->table.exists)
        target->table.key = merge->key;
    merge->keys_rows = key.count > 0;
    merge->may_promote = true;
    merge->appetite.deletes = deletes != INCLOAD_DELETES_IGNORE && key.count;
    merge->appetite.departures = merge->appetite.deletes && merge->reads_changes;
    il_stage_declare(&merge->stages[IL_STAGE], target, "", target->loaded, merge->key);
    if (key.count)
        il_stage_declare(&merge->stages[IL_SETTLED], target, "s", target->loaded, merge->key);
    if (merge->sequence.count && merge->appetite.deletes && !is_replace(merge))
        il_ledger_declare(
            merge,
            il_columns_plus(cx, merge->key, il_columns_minus(cx, merge->sequence, merge->key)));
    return il_ok(cx);
}

static bool delete_rows(il_merge *merge)
{
    uint64_t *deleted = &merge->counts.rows[INCLOAD_ROWS_DELETED];
    uint64_t before = il_count_for_limit(merge, "$live");
    il_columns own = flagged(merge, merge->on_update, true);
    if (is_soft(merge)) {
        il_update_matched(merge, "s.incload_op = 1 AND $live", merge->values, own, deleted);
        il_update_matched(merge, "s.incload_op > 1 AND $live", (il_columns){0}, own, deleted);
    } else {
        il_delete_matched(merge, "$target", "s.incload_op > 0", deleted);
    }
    return il_check_delete_limit(merge, *deleted, before);
}

static bool update_rows(il_merge *merge, bool has_deletes)
{
    uint64_t *updated = &merge->counts.rows[INCLOAD_ROWS_UPDATED];
    il_let_template(&merge->sql, "has_changed", "(1 = 0$values[ OR $differs($target.#, s.#)][])");
    if (!merge->values.count && !is_soft(merge))
        return il_ok(merge->sql.cx);
    il_update_matched(merge,
                      is_soft(merge) ? "s.incload_op = 0 AND ($has_changed OR NOT $live)"
                                     : "s.incload_op = 0 AND $has_changed",
                      merge->values, flagged(merge, merge->on_update, false), updated);
    if (is_soft(merge) && has_deletes && merge->values.count)
        il_update_matched(merge, "s.incload_op = 1 AND $has_changed", merge->values,
                          merge->on_update, updated);
    return il_ok(merge->sql.cx);
}

/* A flagged row is kept even if its key is new, so that a first load gives what many loads do. */
static bool insert_rows(il_merge *merge, bool into_nothing)
{
    il_sql *sql = &merge->sql;
    uint64_t *inserted = &merge->counts.rows[INCLOAD_ROWS_INSERTED];
    il_columns columns = merge->target->loaded;
    il_let_template(sql, "new_rows",
                    into_nothing ? "$stage s WHERE s.incload_op = $1"
                                 : "$stage s WHERE s.incload_op = $1 AND $lacks($target, s)");
    il_insert_rows(merge, "$new_rows(0)", columns, flagged(merge, merge->on_insert, false),
                   inserted);
    if (is_soft(merge))
        il_insert_rows(merge, "$new_rows(1)", columns, flagged(merge, merge->on_insert, true),
                       inserted);
    return il_ok(sql->cx);
}

/* Where no key is enforced, only starting afresh makes the target equal the source. */
static bool delete_and_insert(il_merge *merge)
{
    uint64_t *rows = merge->counts.rows;
    if (!il_check_emptiness(merge, !merge->target->is_empty) ||
        !il_exec_counted(&merge->sql, "DELETE FROM $target WHERE $slice",
                         &rows[INCLOAD_ROWS_DELETED]) ||
        !insert_rows(merge, true))
        return false;
    merge->absent = rows[INCLOAD_ROWS_DELETED];
    uint64_t kept = rows[INCLOAD_ROWS_INSERTED];
    return il_check_delete_limit(merge, merge->absent > kept ? merge->absent - kept : 0,
                                 merge->absent);
}

static bool cannot_merge(il_merge *merge)
{
    if (!merge->key.count)
        return true;
    return is_replace(merge) && merge->strategy->deletes == INCLOAD_DELETES_HARD &&
           !il_columns_cover(merge->key, merge->target->table.key) &&
           il_has_row(&merge->sql,
                      "SELECT 1 FROM $target WHERE $slice GROUP BY $key"
                      " HAVING COUNT(*) > 1 $key[OR # IS NULL][ ]");
}

static bool apply(il_merge *merge)
{
    bool empty = merge->target->is_empty;
    bool prunes = (is_replace(merge) || merge->strategy->delete_absent) &&
                  merge->plan->scope == IL_SCOPE_ALL && merge->appetite.deletes && !empty;
    if (merge->key.count && !(il_settle_duplicates(merge) && il_check_key_spelling(merge)))
        return false;
    if (cannot_merge(merge))
        return delete_and_insert(merge);
    if (prunes && !il_stage_absent_keys(merge, "$live"))
        return false;
    if (merge->sequence.count && !is_replace(merge) && !il_ledger_guard_sequence(merge))
        return false;
    bool has_deletes = merge->absent || merge->edited || merge->reads_operations;
    if (!empty && !((!has_deletes || delete_rows(merge)) && update_rows(merge, has_deletes)))
        return false;
    bool all_updated = merge->counts.rows[INCLOAD_ROWS_UPDATED] == merge->stages[IL_STAGE].rows &&
                       il_columns_cover(merge->key, merge->target->table.key);
    return all_updated || insert_rows(merge, empty);
}

const il_kernel il_kernel_replace = {
    .name = "replace", .needs_snapshot = true, .shape = shape, .apply = apply};

const il_kernel il_kernel_upsert = {
    .name = "upsert", .needs_key = true, .shape = shape, .apply = apply};
