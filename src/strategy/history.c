/* The five history strategies: what each observes, and when. splice.c does the rest. */
#include "strategy/merge.h"

/* Each column is compared with its predecessor in one SELECT, which databases limit. */
enum { MOST_COLUMNS = 750 };

static bool takes_snapshots(const incload_strategy *strategy)
{
    return strategy->algorithm == INCLOAD_HISTORY_FULL ||
           strategy->algorithm == INCLOAD_HISTORY_FULL_DELETES;
}

static bool takes_deletes(const incload_strategy *strategy)
{
    return strategy->algorithm != INCLOAD_HISTORY_FULL &&
           strategy->algorithm != INCLOAD_HISTORY_INCREMENTAL;
}

static bool check_settings(il_merge *merge)
{
    const incload_strategy *strategy = merge->strategy;
    const char *complaint = NULL;
    if (merge->origin->flag && !takes_deletes(strategy))
        complaint = "takes no delete flag; use history-deletes or history-full-deletes";
    else if (strategy->time_column && takes_snapshots(strategy))
        complaint =
            "dates a whole snapshot at once, so it takes no time column; use history-events";
    else if (!strategy->time_column && strategy->algorithm == INCLOAD_HISTORY_EVENTS)
        complaint = "needs the rows' time column; name it with incload_strategy_set_time_column";
    else if (merge->origin->chosen.count > MOST_COLUMNS)
        complaint = "can compare at most 750 columns; choose fewer";
    else if (strategy->deletes != INCLOAD_DELETES_HARD)
        complaint = "closes a version for a delete, so deletes cannot be soft or ignored";
    return !complaint ||
           il_fail(merge->sql.cx, INCLOAD_ERROR_USAGE, "%s %s", merge->name, complaint);
}

/* What dates a row or says that it is deleted is not part of it. */
static il_columns data_columns(il_merge *merge, il_columns key)
{
    il_context *cx = merge->sql.cx;
    const il_origin *origin = merge->origin;
    const il_column *const apart[] = {origin->flag, merge->batch_column, merge->time_column};
    il_columns data = origin->chosen;
    for (size_t i = 0; i < IL_COUNT(apart); i++)
        data = il_columns_minus(
            cx, data, il_columns_minus(cx, il_columns_of(il_origin_chosen(origin, apart[i])), key));
    return data;
}

/* A time that is about to be loaded. One with a time of day is preferred, as it needs more room. */
static const char *example_time(il_merge *merge)
{
    const il_column *column = merge->time_column;
    il_sql scope = il_sql_within(&merge->origin->sql);
    if (!column)
        return merge->time;
    if (il_type_is_moment(&column->type))
        return column->type.kind == IL_DATE ? "2000-01-01" : NULL;
    il_let(&scope, "column", column->expr);
    const char *with_time =
        il_type_is_number(&column->type)
            ? NULL
            : il_query_text(
                  &scope, "SELECT $text($column) FROM $source WHERE $column LIKE '%:%' $first_row");
    return with_time
               ? with_time
               : il_query_text(
                     &scope,
                     "SELECT $text($column) FROM $source WHERE $column IS NOT NULL $first_row");
}

static il_type new_storage(const il_merge *merge, const char *example)
{
    const il_column *dating = merge->time_column ? merge->time_column : merge->batch_column;
    const il_type *type = dating ? &dating->type : NULL;
    incload_time_type unit = merge->strategy->time_type;
    if (unit != INCLOAD_TIME_AUTO)
        return il_time_storage(unit);
    if (type && (il_type_is_number(type) || type->kind == IL_INSTANT))
        return type->kind == IL_INSTANT ? (il_type){.kind = IL_INSTANT, .scale = 6}
                                        : il_time_storage(INCLOAD_TIME_INTEGER);
    return il_time_storage(il_time_unit(type, example));
}

static bool shape_intervals(il_merge *merge)
{
    il_target *target = merge->target;
    il_intervals *intervals = &merge->intervals;
    const char *const *names = merge->strategy->columns;
    const char *example = target->is_empty ? example_time(merge) : NULL;
    il_type storage = new_storage(merge, example);
    size_t added = target->added.count;
    if (!il_target_own(target, names[INCLOAD_COLUMN_VALID_FROM], storage, "start of a version",
                       &intervals->from) ||
        !il_target_own(target, names[INCLOAD_COLUMN_VALID_TO], storage, "end of a version",
                       &intervals->to))
        return false;
    if (target->added.count > added && !target->is_empty)
        return il_fail(merge->sql.cx, INCLOAD_ERROR_STATE,
                       "%s has rows, but not the interval columns %s and %s; name its own, or load "
                       "the history into another table",
                       target->table.label, intervals->from.name, intervals->to.name);
    if (il_same_text(intervals->from.name, intervals->to.name))
        return il_fail(merge->sql.cx, INCLOAD_ERROR_USAGE, "both ends of a version are called %s",
                       intervals->to.name);
    il_table readable = target->table;
    readable.exists &= target->added.count == added;
    if (!il_intervals_open(intervals, &merge->sql, merge->strategy, &readable, example))
        return false;
    merge->timeline = intervals->timeline;
    merge->name = il_format(merge->sql.cx, "%s, %s", merge->name, il_intervals_describe(intervals));
    return !names[INCLOAD_COLUMN_CURRENT] ||
           il_target_own(target, names[INCLOAD_COLUMN_CURRENT], (il_type){.kind = IL_BOOL},
                         "current flag", &merge->flag);
}

static bool shape_untracked(il_merge *merge)
{
    il_context *cx = merge->sql.cx;
    il_columns chosen = il_shape_resolve(merge, merge->strategy->untracked, "untracked");
    IL_EACH (column, chosen) {
        const il_column *loaded = il_target_column(merge->target, column);
        if (loaded && il_columns_find(merge->key, loaded->name))
            return il_fail(cx, INCLOAD_ERROR_USAGE, "the key column %s cannot be untracked",
                           loaded->name);
        if (loaded)
            il_columns_add(cx, &merge->untracked, loaded);
    }
    return il_ok(cx);
}

static bool shape_time(il_merge *merge)
{
    il_context *cx = merge->sql.cx;
    if (merge->time_column && !merge->rewinds)
        merge->time = NULL;
    else if (!merge->time && merge->timeline.unit == INCLOAD_TIME_INTEGER)
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "%s counts time in integers, so each run needs one; give it with "
                       "incload_pipeline_set_as_of",
                       merge->target->table.label);
    else if (!merge->time)
        merge->time = il_timeline_cut(&merge->timeline, merge->started);
    if (merge->time_column) {
        il_column read = *merge->time_column;
        read.name = il_fold(&merge->sql, "incload_time");
        il_columns_add(cx, &merge->also_read, &read);
    }
    return il_ok(cx);
}

static bool has_key_index(const il_merge *merge)
{
    il_columns key = merge->target->table.key;
    return key.count == merge->key.count + 1 &&
           il_columns_cover(merge->key, (il_columns){key.at, merge->key.count}) &&
           il_same_text(key.at[merge->key.count].name, merge->intervals.from.name);
}

static bool shape(il_merge *merge, il_columns key)
{
    il_context *cx = merge->sql.cx;
    il_target *target = merge->target;
    merge->is_snapshot = takes_snapshots(merge->strategy);
    merge->replaces = !merge->time_column && merge->time &&
                      (merge->gives == IL_SCOPE_BATCH || merge->gives == IL_SCOPE_ALL);
    merge->keys_rows = true;
    if (!check_settings(merge) || !il_shape_columns(merge, data_columns(merge, key), key, key) ||
        !shape_intervals(merge) || !shape_untracked(merge) || !shape_time(merge))
        return false;
    if (!target->table.exists)
        target->table.key = il_columns_plus(cx, merge->key, il_columns_of(&merge->intervals.from));
    merge->appetite.deletes = takes_deletes(merge->strategy);
    merge->appetite.departures = merge->appetite.deletes &&
                                 (merge->gives == IL_SCOPE_NONE || merge->gives == IL_SCOPE_RANGE);
    merge->has_key_index = has_key_index(merge);
    merge->sifts = merge->is_snapshot;
    il_let_template(&merge->sql, "current", "$is_open($target)");
    il_calendar_declare(merge, target->loaded, merge->key);
    il_shape_stages(merge);
    il_splice_declare(merge);
    return il_ok(cx);
}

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
                                   merge->time ? "$stage s WHERE $at >= $open_end"
                                               : "$stage s WHERE s.incload_time >= $open_end");
    if (key)
        return il_fail(merge->sql.cx, INCLOAD_ERROR_DATA,
                       "the time of the row with key %s is not before the open end %s; correct it",
                       key, merge->intervals.open_end);
    return il_ok(merge->sql.cx);
}

static bool open_versions(il_merge *merge, const char *rows)
{
    il_sql *sql = &merge->sql;
    il_columns own = il_columns_plus(sql->cx, merge->on_insert, (il_columns){0});
    il_columns_add(sql->cx, &own,
                   &(il_column){.name = merge->intervals.from.name, .expr = "s.incload_time"});
    il_columns_add(
        sql->cx, &own,
        &(il_column){.name = merge->intervals.to.name, .expr = il_expand(sql, "$open_end")});
    return il_insert_rows(merge, rows, merge->target->loaded, il_with_flag(merge, own, true),
                          &merge->counts.rows[INCLOAD_ROWS_INSERTED]);
}

/* With nothing before or after it, each row is simply an open version. */
static bool start_history(il_merge *merge)
{
    return open_versions(merge, "$stage s WHERE s.incload_op = 0") &&
           (merge->is_snapshot || !merge->reads_operations ||
            il_exec(&merge->sql,
                    "INSERT INTO $ledger ($key, incload_time, incload_op)"
                    " SELECT $key, incload_time, incload_op FROM $stage WHERE incload_op > 0"));
}

/* The everyday case, a snapshot after all others, has nothing to splice: versions close and open.
 */
static bool extend_history(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    uint64_t *closed = &merge->counts.rows[INCLOAD_ROWS_DELETED];
    uint64_t before = il_count_for_limit(merge, "$current");
    uint64_t superseded = 0;
    il_column end = {.name = merge->intervals.to.name, .expr = il_expand(sql, "$at")};
    if (merge->intervals.inclusive)
        end.expr = il_timeline_shift(&merge->timeline, end.expr, -1);
    il_change closing = {
        .table = "$target",
        .rows = "$stage",
        .where = "$current AND s.incload_op > 0",
        .own = il_with_flag(merge, il_columns_plus(sql->cx, merge->on_update, il_columns_of(&end)),
                            false)};
    if (merge->absent || merge->reads_operations || merge->edited)
        il_update_joined(merge, sql, &closing, closed);
    closing.where = "$current AND (1 = 0$values[ OR $differs($target.#, s.#)][])";
    return il_check_delete_limit(merge, *closed, before) &&
           il_update_joined(merge, sql, &closing, &superseded) &&
           open_versions(merge,
                         "$stage s WHERE s.incload_op = 0 AND NOT EXISTS ("
                         "SELECT 1 FROM $target t WHERE $key[t.# = s.#][ AND ] AND $is_open(t))");
}

static bool only_extends(const il_merge *merge)
{
    return merge->is_snapshot && merge->calendar.is_last && merge->calendar.latest &&
           !merge->rewinds && !merge->untracked.count && merge->has_key_index;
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
            " UNION SELECT $key FROM $ledger WHERE incload_op < 8 AND $undone(incload_time)"));
}

static bool apply(il_merge *merge)
{
    bool is_new = !il_calendar_is_open(merge);
    if (!il_settle_duplicates(merge) || !il_check_key_spelling(merge) ||
        (is_new && !take_over(merge)) || !check_before_open_end(merge) ||
        !il_calendar_consult(merge, merge->time ? "$at" : "(SELECT MIN(incload_time) FROM $stage)"))
        return false;
    if (is_new && merge->target->is_empty && merge->time)
        start_history(merge);
    else if (stage_missing_keys(merge))
        (!is_new && only_extends(merge) ? extend_history : il_splice)(merge);
    return il_calendar_record(merge) &&
           il_calendar_prune(merge, merge->untracked.count ? "$is_superseded" : "1 = 1");
}

static bool is_latest(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    if (merge->starts_over || !il_table_probe(sql, &merge->ledger) || !merge->ledger.exists ||
        !il_calendar_is_open(merge))
        return merge->target->is_empty;
    return !il_has_row(sql, "SELECT 1 FROM $ledger WHERE $is_mark AND incload_time > $at");
}

const il_kernel il_kernel_history = {
    .needs_key = true, .shape = shape, .apply = apply, .is_latest = is_latest};
