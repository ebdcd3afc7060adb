/* Append: every row once.
 *
 * A capture may read a row again. What was delivered is not kept on the side, since the target
 * itself shows it: a row that was read n times and is there m times is added n - m times. */
#include "strategy/merge.h"

static bool shape(il_merge *merge, il_columns key)
{
    il_target *target = merge->target;
    il_origin *origin = merge->origin;
    if (il_origin_is_followed(origin) && !il_origin_choose_trail(origin))
        return false;
    il_column *cursor = il_origin_chosen(origin, merge->cursor);
    if (merge->cursor && !cursor)
        return il_fail(merge->sql.cx, INCLOAD_ERROR_USAGE,
                       "append finds the rows that it has delivered by their cursor, so %s must be "
                       "among the chosen columns",
                       merge->cursor->name);
    il_columns indexed = il_columns_of(cursor);
    if (origin->partition && (!cursor || !il_same_text(cursor->name, origin->partition)))
        indexed = il_columns_plus(merge->sql.cx,
                                  il_columns_of(il_columns_find(origin->chosen, origin->partition)),
                                  indexed);
    if (origin->earlier.count) /* a value that the log does not send is found by its key */
        indexed = key;
    origin->flagged = NULL; /* a delete is a row like any other */
    if (!il_shape_columns(merge, origin->chosen, key, indexed))
        return false;
    target->indexed = il_target_columns(target, indexed, "capture");
    il_let(&merge->sql, "live", "1 = 1");
    il_let(&merge->sql, "current", "1 = 1");
    merge->may_promote = true;
    merge->first_values = merge->on_insert;
    if (merge->batch_column && !il_batches_shape(merge, (il_columns){0}, (il_columns){0}))
        return false;
    il_stage_declare(&merge->stages[IL_STAGE], target, "",
                     il_columns_plus(merge->sql.cx, target->loaded, il_ordered_staged(merge)),
                     (il_columns){0});
    return il_ok(merge->sql.cx);
}

/* Rows that were delivered before a column existed lack its value, and are the same rows still. */
static il_columns identifying_columns(il_merge *merge)
{
    il_context *cx = merge->sql.cx;
    const char *first = merge->target->state->columns;
    const char *lines = il_format(cx, "\n%s\n", first ? first : "");
    il_columns compared = {0};
    IL_EACH (column, merge->target->loaded)
        if (strstr(lines, il_format(cx, "\n%s\n", column->name)))
            il_columns_add(cx, &compared, column);
    return compared.count ? compared : merge->target->loaded;
}

static void bind_bound(il_sql *sql, const il_column *cursor, const char *name, const char *query)
{
    il_let_template(sql, name, query);
    if (cursor && il_sql_has(sql, "needs_literal_bounds"))
        il_let(sql, name,
               il_literal(sql, cursor,
                          il_query_text(sql, il_format(sql->cx, "SELECT $text($%s)", name))));
}

/* Rows above the target's last cursor cannot be there, and are spared the comparison. */
static bool bind_fresh(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    const il_column *cursor =
        il_target_column(merge->target, il_origin_chosen(merge->origin, merge->cursor));
    if (!cursor || il_type_has(&cursor->type, IL_UNORDERED))
        return false;
    bind_bound(sql, cursor, "last",
               "(SELECT MAX($cursor) FROM $target WHERE $slice AND $cursor >= $least)");
    il_let_template(sql, "is_fresh", "$cursor > $last");
    return true;
}

/* The target's rows that can equal a staged one. With only a lower bound, a planner expects a third
 * of the table, and scans it. */
static void bind_candidates(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_column *cursor =
        il_target_column(merge->target, il_origin_chosen(merge->origin, merge->cursor));
    il_let_list(sql, "cursor", il_columns_of(cursor));
    bind_bound(sql, cursor, "least", "(SELECT MIN($cursor) FROM $stage)");
    bind_bound(sql, cursor, "greatest", "(SELECT MAX($cursor) FROM $stage)");
    il_let_template(sql, "is_in_range", "$cursor BETWEEN $least AND $greatest");
    il_let(sql, "is_fresh", "1 = 0");
    il_let_template(sql, "from_target",
                    "SELECT $columns, 1 AS incload_held FROM $target WHERE $slice");
    if (!cursor || il_type_has(&cursor->type, IL_UNORDERED))
        il_let_template(sql, "candidates", "$from_target");
    else if (il_has_row(sql, "SELECT 1 FROM $stage WHERE $cursor IS NULL"))
        il_let_template(sql, "candidates",
                        "$from_target AND $is_in_range UNION ALL $from_target AND $cursor IS NULL");
    else
        il_let_template(sql, "candidates", "$from_target AND $is_in_range");
}

static bool insert(il_merge *merge, const char *rows)
{
    return il_insert_rows(merge, rows, merge->target->loaded, merge->on_insert,
                          &merge->counts.rows[INCLOAD_ROWS_INSERTED]);
}

/* A batch replaces the rows that it brought before. */
static bool apply_batch(il_merge *merge)
{
    uint64_t *rows = merge->counts.rows;
    if (!il_batches_consult(merge))
        return false;
    if (merge->rewinds || merge->calendar.reloads)
        il_delete_rows(
            merge,
            merge->stages[IL_KEPT].rows
                ? "$changed_if($undone($batch_of($target)))"
                  " AND ($is_not_kept($target) OR $among(SELECT $key FROM $stage, $target))"
                : "$changed_if($undone($batch_of($target)))",
            &merge->absent);
    rows[INCLOAD_ROWS_DELETED] = merge->absent;
    return insert(merge, "$stage $s") && il_calendar_record(merge) &&
           il_calendar_prune(merge, "1 = 1");
}

static bool apply(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    if (merge->batch_column)
        return apply_batch(merge);
    il_let_list(sql, "compared", identifying_columns(merge));
    bind_candidates(merge);
    bool may_repeat =
        merge->plan->repeats && !merge->target->is_empty && il_has_row(sql, "$candidates");
    const char *missing_rows =
        "(SELECT $columns, incload_held,"
        "        ROW_NUMBER() OVER (PARTITION BY $row_identity ORDER BY incload_held DESC)"
        "            AS incload_place,"
        "        SUM(incload_held) OVER (PARTITION BY $row_identity) AS incload_delivered"
        "   FROM (SELECT $columns, 0 AS incload_held FROM $stage"
        "          WHERE CASE WHEN $is_fresh THEN 0 ELSE 1 END = 1 UNION ALL $candidates) both_sides) $s"
        " WHERE $s.incload_place > 2 * $s.incload_delivered";
    bool has_fresh = may_repeat && bind_fresh(merge);
    return insert(merge, may_repeat ? missing_rows : "$stage $s") &&
           (!has_fresh || insert(merge, "$stage $s WHERE $is_fresh"));
}

static bool adopt(il_merge *merge)
{
    return !merge->batch_column || (il_batches_consult(merge) && il_calendar_record(merge));
}

const il_kernel il_kernel_append = {.shape = shape, .apply = apply, .adopt = adopt};
