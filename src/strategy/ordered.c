/* Rows that are changes. They are brought into the form that every other capture's rows have, so
 * the kernels need not know. In the stage their order is incload_turn. */
#include "strategy/merge.h"

static bool dates_by_own_column(const il_merge *merge)
{
    return merge->time_column && !il_origin_is_change_column(merge->origin, merge->time_column);
}

/* Where one key has many rows, deleting an old one says nothing of the key. */
static bool has_a_row_for_each_key(const il_merge *merge)
{
    const il_origin *origin = merge->origin;
    IL_EACH (column, origin->table.key) {
        const il_column *loaded = il_target_column(merge->target, il_origin_chosen(origin, column));
        if (!loaded || !il_columns_find(merge->key, loaded->name))
            return false;
    }
    return origin->table.key.count > 0;
}

/* The loaded column for one of the origin's, which is given by name; NULL if there is none. */
static il_column *loaded_as(const il_merge *merge, const il_column *named)
{
    const il_column *column = il_columns_find(merge->origin->table.columns, named->name);
    return il_target_column(merge->target, il_origin_chosen(merge->origin, column));
}

/* Whether a row of the target is found by what names it in the log. */
static bool can_fill_from_target(const il_merge *merge)
{
    il_columns earlier = merge->origin->earlier;
    size_t partitions = merge->target->partition.count;
    IL_EACH (column, earlier) {
        const il_column *loaded = loaded_as(merge, column);
        if (!loaded || !il_columns_find(merge->key, loaded->name))
            return false;
        partitions -= il_columns_find(merge->target->partition, loaded->name) != NULL;
    }
    return earlier.count && earlier.count + partitions == merge->key.count;
}

static il_column *loaded_order(const il_merge *merge)
{
    return loaded_as(merge, il_origin_change_column(merge->origin, IL_CHANGE_ORDER));
}

/* A target that is not told when a row leaves cannot know whether it has the row's last values.
 * And what it has would come too late for a transform. */
static bool remembers_values(const il_merge *merge)
{
    const il_origin *origin = merge->origin;
    return !merge->target->is_virtual && !merge->edited && can_fill_from_target(merge) &&
           (!merge->appetite.trail || loaded_order(merge)) &&
           (merge->appetite.deletes || !(origin->filter || origin->flagged));
}

bool il_ordered_check(il_merge *merge)
{
    il_appetite *appetite = &merge->appetite;
    if (!il_origin_is_followed(merge->origin))
        return true;
    if (merge->sequence.count)
        return il_fail(
            merge->sql.cx, INCLOAD_ERROR_USAGE,
            "the changes of %s come in their own order, so the strategy takes no sequence",
            merge->origin->label);
    if (dates_by_own_column(merge) && appetite->deletes && has_a_row_for_each_key(merge))
        return il_fail(merge->sql.cx, INCLOAD_ERROR_USAGE,
                       "a deleted row of %s has no %s to close its version at; make "
                       "incload_changed_at the time column, or use history-incremental",
                       merge->origin->label, merge->time_column->name);
    appetite->trail = merge->kernel == &il_kernel_append || merge->kernel == &il_kernel_reader;
    appetite->dated = merge->time_column != NULL;
    appetite->removals = appetite->trail || (appetite->deletes && !dates_by_own_column(merge));
    appetite->remembers = remembers_values(merge);
    return true;
}

void il_ordered_shape(il_merge *merge)
{
    il_context *cx = merge->sql.cx;
    const il_origin *origin = merge->origin;
    if (!origin->turn.name || (merge->sequence.count && !il_origin_is_followed(origin)))
        return;
    il_column turn = origin->turn;
    turn.name = il_fold(&merge->sql, "incload_turn");
    if (merge->kernel != &il_kernel_append)
        il_columns_add(cx, &merge->of_changes, &turn);
    for (size_t i = IL_HIDDEN_UNSENT; i < origin->hidden.count && can_fill_from_target(merge); i++)
        il_columns_add(cx, &merge->of_changes, &origin->hidden.at[i]);
}

il_columns il_ordered_staged(il_merge *merge)
{
    const il_origin *origin = merge->origin;
    il_columns staged = il_columns_copy(merge->sql.cx, merge->of_changes);
    IL_EACH (column, staged) {
        const il_column *hidden = il_columns_find(origin->hidden, column->name);
        ptrdiff_t place = hidden ? hidden - origin->hidden.at - IL_HIDDEN_EARLIER : -1;
        il_type own = {.kind = hidden ? IL_TEXT : IL_INT, .size = hidden ? 0 : 64};
        column->type = place >= 0 ? loaded_as(merge, &origin->earlier.at[place])->type
                                  : il_own_column(&merge->sql, column->name, own).type;
    }
    return staged;
}

/* Binds $known, the target's last value of $filled for each key. A softly deleted row is kept up
 * to date, unless it has left a filter. */
static void bind_known_values(il_merge *merge, il_sql *sql)
{
    il_let_list(sql, "turn", il_columns_of(loaded_order(merge)));
    il_let_template(sql, "known", "SELECT $key, $filled FROM $target WHERE $slice AND $is_last");
    il_let_template(sql, "is_last",
                    merge->appetite.trail
                        ? "$target.$turn = (SELECT MAX(incload_t.$turn) FROM $target incload_t"
                          " WHERE $key[incload_t.# = $target.#][ AND ])"
                    : merge->origin->filter ? "$live AND $current"
                                            : "$current");
}

/* An unsent value is never NULL, but the host or an expression can make one of it. */
static bool may_be_null(const il_merge *merge, const il_column *loaded)
{
    IL_EACH (column, il_origin_stored(merge->origin))
        if (!column->generated && loaded_as(merge, column) == loaded)
            return merge->edited;
    return true;
}

/* A row that the target could not complete has a later change, which is enough unless every change
 * counts. */
static bool dismiss_unfilled_rows(il_merge *merge, il_sql *sql, const il_column *column)
{
    il_let_template(sql, "unfilled",
                    "FROM $stage WHERE incload_unsent LIKE $listing"
                    " AND incload_unsent LIKE '%" IL_UNSENT_LOST "%'");
    if (!merge->appetite.trail && !merge->appetite.dated)
        return il_exec(sql, "DELETE $unfilled AND $carries_values(incload_op)");
    if (il_has_row(sql, merge->appetite.trail ? "SELECT 1 $unfilled"
                                              : "SELECT 1 $unfilled AND incload_op = $op_put"))
        return il_origin_refuse_lost_value(merge->origin, column->name);
    return il_ok(sql->cx);
}

/* The source's table may have lost an unsent value since. The target has what was made of it, under
 * the key that the row had then. A column that is filled is struck off the row's list. */
static bool fill_unsent_values(il_merge *merge)
{
    const il_origin *origin = merge->origin;
    il_sql sql = il_sql_within(&merge->sql);
    il_columns names = {0};
    bind_known_values(merge, &sql);
    for (size_t i = 0; i < origin->earlier.count; i++)
        il_columns_add(sql.cx, &names,
                       &(il_column){.name = loaded_as(merge, &origin->earlier.at[i])->name,
                                    .expr = origin->hidden.at[IL_HIDDEN_EARLIER + i].name});
    il_let_list(&sql, "names", names);
    il_let_template(&sql, "changed", "$stage");
    il_let_template(&sql, "joined", "($known) $s");
    il_let_template(&sql, "joined_on", "$names[$s.# = $stage.$expr][ AND ]");
    il_let_template(&sql, "joined_where", "$stage.incload_unsent LIKE $listing AND $is_known");
    IL_EACH (unsent, merge->plan->unsent) {
        il_column *column = il_columns_find(merge->target->loaded, unsent->name);
        const char *item =
            il_format(sql.cx, "," IL_UNSENT_RECALLED "%td,", column - merge->target->loaded.at);
        il_let_list(&sql, "filled", il_columns_of(column));
        il_let_value(&sql, "item", item);
        il_let_value(&sql, "listing", il_format(sql.cx, "%%%s%%", item));
        il_let_template(&sql, "is_known",
                        may_be_null(merge, column) ? "1 = 1" : "$s.$filled IS NOT NULL");
        il_let_template(&sql, "strike_off", "incload_unsent = REPLACE(incload_unsent, $item, ',')");
        il_exec(&sql, "$update_joined($filled[$assign(#, $s.#)]$filled[, $strike_off][])");
        dismiss_unfilled_rows(merge, &sql, column);
    }
    return il_ok(sql.cx);
}

static bool drop_truncations(il_merge *merge)
{
    uint64_t dropped = 0;
    il_exec_counted(&merge->sql, "DELETE FROM $stage WHERE incload_op = $op_truncate", &dropped);
    merge->counts.rows[INCLOAD_ROWS_READ] -= dropped;
    return il_ok(merge->sql.cx);
}

/* A truncation deletes each staged key that came before it, and the first also the target's keys.
 * Where only the outcome counts, a key that has a staged row needs no more than that. */
static bool spell_out_truncations(il_merge *merge)
{
    il_sql sql = il_sql_within(&merge->sql);
    il_column time = {.name = il_fold(&sql, "incload_time")};
    if (il_state_has_neighbours(merge->target->state))
        return il_fail(sql.cx, INCLOAD_ERROR_STATE,
                       "%s was truncated or is read anew, but other pipelines load %s too, and "
                       "their rows cannot be told apart; give each a partition",
                       merge->origin->label, merge->target->table.label);
    il_let_list(&sql, "time", il_columns_of(merge->time_column ? &time : NULL));
    il_let_template(&sql, "add_deletes",
                    "INSERT INTO $stage ($key, incload_op, incload_turn$time[, #][])");
    il_let_template(&sql, "cuts",
                    "SELECT incload_turn$time[, #][] FROM $stage WHERE incload_op = $op_truncate");
    il_let_template(
        &sql, "is_needed",
        merge->time_column
            ? "1 = 1"
            : "$not_among(SELECT $key FROM $stage WHERE incload_op < $op_truncate, $target)");
    return il_exec(&sql,
                   "$add_deletes SELECT $key[$s.#], $op_gone, MIN(cuts.incload_turn)$time[,"
                   " MIN(cuts.#)][]"
                   "  FROM $stage $s JOIN ($cuts) cuts ON cuts.incload_turn > $s.incload_turn"
                   " WHERE $s.incload_op = $op_put GROUP BY $key[$s.#], $s.incload_turn") &&
           il_exec_counted(&sql,
                           "$add_deletes SELECT $key, $op_gone, incload_turn$time[, #][] FROM ("
                           " SELECT $key[$target.#], cut.incload_turn$time[, cut.#][],"
                           "        COUNT(*) OVER ($on_each_node) AS incload_count"
                           "   FROM (SELECT MIN(incload_turn) AS incload_turn$time[, MIN(#) AS #][]"
                           "           FROM ($cuts) cuts) cut CROSS JOIN $target"
                           "  WHERE cut.incload_turn IS NOT NULL AND $slice AND $live AND $current"
                           "    AND $key[$target.# IS NOT NULL][ AND ] AND $is_needed"
                           " AND $is_not_kept($target)) found"
                           " WHERE incload_count > 0",
                           &merge->absent) &&
           drop_truncations(merge) && il_analyze(merge, &merge->stages[IL_STAGE]);
}

bool il_ordered_resolve(il_merge *merge)
{
    const il_plan *plan = merge->plan;
    bool truncates = plan->truncates && merge->appetite.removals && !merge->appetite.trail;
    return (!plan->unsent.count || fill_unsent_values(merge)) &&
           (!truncates || spell_out_truncations(merge));
}

/* The last change says what happens. If it is a delete with no values, it gets the last that there
 * were, which a soft delete keeps. */
bool il_ordered_settle(il_merge *merge)
{
    il_sql sql = il_sql_within(&merge->sql);
    il_column operation = il_operation_column(&sql);
    il_let_list(&sql, "carried",
                il_columns_minus(sql.cx, merge->stages[IL_SETTLED].table.columns,
                                 il_columns_of(&operation)));
    return il_exec(
        &sql,
        "INSERT INTO $settled ($carried, incload_op)"
        " SELECT $carried, CASE WHEN $lacks_values(incload_last) AND $carries_values(incload_op)"
        " THEN $op_delete ELSE incload_last END"
        "   FROM (SELECT $carried, incload_op,"
        "           ROW_NUMBER() OVER (PARTITION BY $identity ORDER BY"
        "             CASE WHEN $carries_values(incload_op) THEN 0 ELSE 1 END, incload_turn DESC)"
        " AS incload_place,"
        "           FIRST_VALUE(incload_op) OVER (PARTITION BY $identity"
        "             ORDER BY incload_turn DESC) AS incload_last"
        "           FROM $stage) ranked"
        "  WHERE incload_place = 1");
}
