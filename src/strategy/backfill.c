/* Giving the target's old rows their values of a new column, where the load itself would not.
 *
 * A row is found by its key and batch; or under append and without a key, by all that it had
 * before. If that leaves two values to choose from, it gets none. */
#include "strategy/merge.h"

#include "table/drift.h"

enum { MOST_ANCHORS = 8 };

void il_backfill_declare(il_merge *merge)
{
    il_target *target = merge->target;
    if (target->is_empty || merge->kernel == &il_kernel_history || merge->appetite.trail ||
        target->is_virtual)
        return;
    merge->unfilled = il_drift_unfilled(target);
    if (merge->unfilled.count && merge->unfilled.count < target->loaded.count)
        il_stage_declare(&merge->stages[IL_FILLING], target, IL_FILLING_SUFFIX, target->loaded,
                         (il_columns){0});
}

static bool is_needed(const il_merge *merge)
{
    bool is_rewritten = merge->plan->scope == IL_SCOPE_ALL && merge->kernel != &il_kernel_append;
    return merge->stages[IL_FILLING].target && !merge->rewinds && !is_rewritten &&
           (merge->plan->scope == IL_SCOPE_ALL ||
            !(merge->origin->source->fill || merge->plan->parts));
}

bool il_backfill_select(il_merge *merge, il_select *select)
{
    il_plan everything = {.where = "1 = 1"};
    if (!is_needed(merge) || merge->plan->scope == IL_SCOPE_ALL)
        return false;
    *select = il_plan_select(&everything, merge->origin, merge->target->read, &(il_appetite){0},
                             (il_column){0});
    return true;
}

static il_columns identifying_columns(il_merge *merge)
{
    il_context *cx = merge->sql.cx;
    il_columns old = il_columns_minus(cx, merge->target->loaded, merge->unfilled);
    il_column *cursor =
        il_target_column(merge->target, il_origin_chosen(merge->origin, merge->cursor));
    il_columns first =
        il_columns_plus(cx, merge->key, il_columns_minus(cx, il_columns_of(cursor), merge->key));
    if (merge->keys_rows)
        return merge->batch_column ? first : merge->key;
    first = il_columns_among(cx, first, old);
    return il_columns_plus(cx, first, il_columns_minus(cx, old, first));
}

/* A database can join on those that have no NULL and a plain equality. The more values they have,
 * the fewer rows are left to compare. */
static il_columns find_anchors(il_sql *sql, il_columns compared)
{
    il_columns plain = {0};
    il_columns anchors = {0};
    il_rows values = {0};
    IL_EACH (column, compared)
        if (column->type.kind != IL_OTHER && !il_type_has(&column->type, IL_UNORDERED))
            il_columns_add(sql->cx, &plain, column);
    il_let_list(sql, "plain", plain);
    if (plain.count)
        il_query(
            sql,
            "SELECT $plain[CASE WHEN COUNT(*) = COUNT(#) THEN COUNT(DISTINCT #) END] FROM $filling",
            &values);
    while (values.count && anchors.count < MOST_ANCHORS) {
        size_t best = 0;
        for (size_t i = 1; i < plain.count; i++)
            best = il_rows_int(&values, 0, i) > il_rows_int(&values, 0, best) ? i : best;
        if (!il_rows_int(&values, 0, best) || !il_columns_add(sql->cx, &anchors, &plain.at[best]))
            break;
        values.cells[best] = NULL;
    }
    return anchors;
}

bool il_backfill(il_merge *merge)
{
    if (!is_needed(merge))
        return true;
    il_sql sql = il_sql_within(&merge->sql);
    il_columns compared = identifying_columns(merge);
    uint64_t filled = 0;
    il_let(&sql, "filling",
           merge->stages[merge->plan->scope == IL_SCOPE_ALL ? IL_STAGE : IL_FILLING].table.sql);
    il_let_list(&sql, "compared", il_columns_plus(sql.cx, compared, merge->unfilled));
    il_let(&sql, "whole_identity", il_expand(&sql, "$row_identity"));
    il_let_list(&sql, "compared", compared);
    il_let_list(&sql, "anchors", merge->keys_rows ? compared : find_anchors(&sql, compared));
    il_let_list(&sql, "unfilled", merge->unfilled);
    il_let_template(
        &sql, "values_found",
        "(SELECT $compared, $unfilled FROM (SELECT $compared, $unfilled,"
        "   ROW_NUMBER() OVER (PARTITION BY $row_identity ORDER BY $row_identity) AS incload_place,"
        "   COUNT(*) OVER (PARTITION BY $row_identity) AS incload_rows,"
        "   COUNT(*) OVER (PARTITION BY $whole_identity) AS incload_same FROM $filling) counted"
        "  WHERE incload_place = 1 AND incload_rows = incload_same)");
    il_change change = {
        .table = "$target",
        .rows = "$values_found",
        .key = &(il_columns){0},
        .on = "$anchors[$target.# = $s.# AND ][]$compared[NOT ($differs($target.#, $s.#))][ AND ]",
        .where = "$slice AND ($unfilled[$differs($target.#, $s.#)][ OR ])",
        .set = il_copied(merge, merge->unfilled)};
    il_update_joined(merge, &sql, &change, &filled);
    merge->wrote |= filled > 0;
    return il_ok(sql.cx);
}
