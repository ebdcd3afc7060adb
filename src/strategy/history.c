/* A load into a history table: its takeover, and the cases that need no splice. */
#include "strategy/merge.h"

/* What the table's loader saw without changing anything is unknown, so its past can be corrected
 * only if the host says on which dates it looked. */
static bool take_over(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_names dates = merge->strategy->loaded_dates;
    const char *label = merge->target->table.label;
    const char *boundary = NULL;
    if (!merge->target->is_empty &&
        !(il_intervals_audit(&merge->intervals, merge->key, label) &&
          il_intervals_check_convention(&merge->intervals, merge->key, label)))
        return il_explain(sql->cx, "the table cannot be taken over: ", "");
    if (!merge->target->is_empty)
        boundary =
            il_query_text(sql,
                          "SELECT $text(MAX(CASE WHEN $is_open(t) THEN t.$from ELSE $end_of_t END))"
                          "  FROM (SELECT $from, $to FROM $target WHERE $slice) t");
    if (il_same_text(boundary, "-infinity"))
        boundary = NULL;
    il_calendar_open(merge, dates.count ? NULL : boundary, NULL);
    if (boundary && dates.count) /* it was loaded then, whether or not the host says so */
        il_calendar_mark(merge, boundary, true);
    for (size_t i = 0; !merge->target->is_empty && i < dates.count; i++)
        il_calendar_mark(merge, dates.at[i], true);
    return il_ok(sql->cx);
}

static bool check_before_open_end(il_merge *merge)
{
    if (!merge->intervals.open_end || merge->rewinds)
        return true;
    const char *key = il_first_key(&merge->sql, merge->key,
                                   merge->time ? "$stage $s WHERE $at >= $open_end"
                                               : "$stage $s WHERE $s.incload_time >= $open_end");
    if (key)
        return il_fail(merge->sql.cx, INCLOAD_ERROR_DATA,
                       "the time of the row with key %s is not before the open end %s; correct it",
                       key, merge->intervals.open_end);
    return il_ok(merge->sql.cx);
}

static bool shape(il_merge *merge, il_columns key)
{
    if (!il_history_shape(merge, key))
        return false;
    /* A draft's column of times could not come after the control columns, as the target's does. */
    merge->may_promote = !merge->time_column || !merge->on_insert.count;
    merge->adopts_extras = true;
    merge->first_values = il_history_opening(merge, merge->time_column ? "incload_time" : "$at");
    return il_ok(merge->sql.cx);
}

static bool has_one_row_a_key(il_merge *merge)
{
    return merge->time || il_merge_has_distinct_keys(merge) ||
           !il_has_row(&merge->sql, "SELECT 1 FROM $stage GROUP BY $key HAVING COUNT(*) > 1");
}

static bool write_versions(il_merge *merge)
{
    const il_calendar *calendar = &merge->calendar;
    if (merge->rewinds || merge->untracked.count || !merge->has_key_index)
        return il_splice(merge);
    bool may_extend =
        merge->is_snapshot
            ? !merge->opens_calendar && calendar->is_last && calendar->latest
            : !calendar->reloads && !merge->target->spread.is_spread && has_one_row_a_key(merge);
    if (!may_extend)
        return il_splice(merge);
    return (merge->is_snapshot ? il_extend_by_snapshot : il_extend_by_delta)(merge);
}

static bool stage_missing_keys(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    if (merge->is_snapshot && !merge->rewinds)
        return merge->target->is_empty || il_stage_absent_keys(merge, "$holds_at($target, $at)");
    if (!merge->rewinds && !merge->calendar.reloads)
        return true;
    il_let_template(sql, "undone", merge->rewinds ? "$1 >= $at" : "$1 = $at");
    return il_stage_withdrawn_keys(
        merge,
        il_expand(
            sql,
            "SELECT $key FROM (SELECT $key, $from, $to FROM $target WHERE $slice) t"
            " WHERE $undone(t.$from) OR CASE WHEN $is_open(t) THEN 0"
            "                                WHEN $undone($end_of_t) THEN 1 END = 1"
            " UNION SELECT $key FROM $ledger WHERE $is_about_key(incload_op) AND $undone(incload_time)"));
}

static bool note_rejected_keys(il_merge *merge)
{
    il_sql sql = il_sql_within(&merge->sql);
    if (!merge->is_snapshot)
        return true;
    il_let_template(&sql, "undone", merge->rewinds ? ">= $at" : "= $at");
    if (merge->rewinds || merge->calendar.reloads)
        il_exec(&sql, "DELETE FROM $ledger WHERE incload_op = $op_unseen AND incload_time $undone");
    il_let_list(&sql, "own_partition", merge->target->partition);
    return merge->stages[IL_KEPT].rows
               ? il_exec(
                     &sql,
                     "INSERT INTO $ledger ($kept_key$own_partition[, #][], incload_time, incload_op)"
                     " SELECT $kept_key$own_partition[, $expr][], $at, $op_unseen FROM $kept_keys")
               : il_ok(sql.cx);
}

static bool consult(il_merge *merge)
{
    merge->opens_calendar = !il_calendar_is_open(merge);
    bool lacks_horizon =
        merge->opens_calendar && merge->target->is_empty && !merge->strategy->horizon;
    return (!merge->opens_calendar || take_over(merge)) && check_before_open_end(merge) &&
           il_calendar_consult(merge, merge->time || lacks_horizon
                                          ? "$at"
                                          : "(SELECT MIN(incload_time) FROM $stage)");
}

static bool record(il_merge *merge)
{
    return note_rejected_keys(merge) && il_calendar_record(merge) &&
           il_calendar_prune(merge, merge->untracked.count ? "$is_superseded" : "1 = 1");
}

static bool arrange(il_merge *merge)
{
    if (!il_settle_duplicates(merge) || !il_check_key_spelling(merge) || !consult(merge))
        return false;
    merge->starts_afresh =
        merge->opens_calendar && merge->target->is_empty && has_one_row_a_key(merge);
    return merge->starts_afresh || stage_missing_keys(merge);
}

static bool apply(il_merge *merge)
{
    return (merge->starts_afresh ? il_extend_nothing : write_versions)(merge) && record(merge);
}

static bool adopt(il_merge *merge)
{
    return consult(merge) && il_extend_first_deletes(merge) && record(merge);
}

static bool is_latest(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    if (merge->starts_over || !il_table_probe(sql, &merge->ledger) || !merge->ledger.exists ||
        !il_calendar_is_open(merge))
        return merge->target->is_empty;
    return !il_has_row(sql, "SELECT 1 FROM $calendar WHERE $is_mark AND incload_time > $at");
}

const il_kernel il_kernel_history = {.needs_key = true,
                                     .shape = shape,
                                     .arrange = arrange,
                                     .apply = apply,
                                     .adopt = adopt,
                                     .is_latest = is_latest};
