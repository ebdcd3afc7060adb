/* What a history strategy observes and when, and the table that it keeps. */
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

bool il_history_shape(il_merge *merge, il_columns key)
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
    il_let(&merge->sql, "live", "1 = 1");
    il_let_template(&merge->sql, "current", "$is_open($target)");
    il_calendar_declare(merge, target->loaded, merge->key);
    il_shape_stages(merge);
    il_splice_declare(merge);
    return il_ok(cx);
}
