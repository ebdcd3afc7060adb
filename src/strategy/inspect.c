/* The public calls on a history table that the host names, outside any run. */
#include "strategy/intervals.h"

#include "base/name.h"

typedef struct inspection {
    il_sql sql;
    il_table table;
    il_intervals intervals;
} inspection;

static bool inspect(inspection *in, il_context *cx, incload_db *db, const char *name,
                    const incload_strategy *strategy, const char *example)
{
    il_table *table = &in->table;
    in->sql = il_db_sql(cx, db);
    if (!name)
        return il_fail(cx, INCLOAD_ERROR_USAGE, "the table's name is NULL");
    if (!il_table_find(&in->sql, db, name, table) ||
        (table->exists && !il_table_describe(&in->sql, table)))
        return false;
    if (!table->exists)
        return il_fail(cx, INCLOAD_ERROR_NOT_FOUND,
                       "the history table %s does not exist; check its name", name);
    const il_column *from =
        il_name_require(cx, table->columns, strategy->columns[INCLOAD_COLUMN_VALID_FROM],
                        "start of a version", table->label);
    const il_column *to =
        il_name_require(cx, table->columns, strategy->columns[INCLOAD_COLUMN_VALID_TO],
                        "end of a version", table->label);
    if (!from || !to)
        return false;
    in->intervals = (il_intervals){.from = *from, .to = *to};
    il_let(&in->sql, "target", table->sql);
    il_let(&in->sql, "slice", "1 = 1");
    return il_intervals_open(&in->intervals, &in->sql, strategy, table, example);
}

static il_columns key_of(inspection *in, const incload_strategy *strategy)
{
    il_context *cx = in->sql.cx;
    il_columns key = {0};
    for (size_t i = 0; i < strategy->key.count; i++) {
        const il_column *column =
            il_name_require(cx, in->table.columns, strategy->key.at[i], "key", in->table.label);
        if (column)
            il_columns_add(cx, &key, column);
    }
    il_columns times =
        il_columns_plus(cx, il_columns_of(&in->intervals.from), il_columns_of(&in->intervals.to));
    /* A key without a time in it numbers the versions, and would make each a key of its own. */
    if (!strategy->key.count && il_columns_among(cx, in->table.key, times).count)
        key = il_columns_minus(cx, in->table.key, times);
    if (!key.count)
        il_record(cx, INCLOAD_ERROR_USAGE,
                  "%s has no primary key that tells the key of its versions; name that with "
                  "incload_strategy_add_key",
                  in->table.label);
    return key;
}

incload_status incload_history_audit(incload_db *db, const char *table,
                                     const incload_strategy *strategy, incload_error **error)
{
    il_context cx = {0};
    inspection in;
    if (il_object_check(&cx, strategy) && il_db_enter(&cx, db, IL_TO_READ)) {
        if (inspect(&in, &cx, db, table, strategy, NULL))
            il_intervals_audit(&in.intervals, key_of(&in, strategy), in.table.label);
        il_db_leave(db, !il_ok(&cx));
    }
    return il_finish(&cx, error);
}

/* A table of days, asked for a time of day, is asked for that day. */
static const char *as_of_query(inspection *in, const char *time)
{
    const il_timeline *timeline = &in->intervals.timeline;
    il_moment moment;
    if (timeline->unit != INCLOAD_TIME_INTEGER && il_moment_parse(&moment, time, strlen(time)))
        time = il_timeline_cut(timeline, moment);
    il_let(&in->sql, "time", il_timeline_literal(timeline, time, "time"));
    return il_expand(&in->sql, "SELECT * FROM $target t WHERE $holds_at(t, $time)");
}

incload_status incload_history_get_as_of_sql(char **sql, incload_db *db, const char *table,
                                             const incload_strategy *strategy, const char *time,
                                             incload_error **error)
{
    il_context cx = {0};
    inspection in;
    *sql = NULL;
    if (!time) {
        il_record(&cx, INCLOAD_ERROR_USAGE, "the time is NULL");
    } else if (il_object_check(&cx, strategy) && il_db_enter(&cx, db, IL_TO_READ)) {
        if (inspect(&in, &cx, db, table, strategy, time))
            il_string_export(&cx, sql, as_of_query(&in, time));
        il_db_leave(db, !il_ok(&cx));
    }
    return il_finish(&cx, error);
}
