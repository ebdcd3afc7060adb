/* The ledger's rows that have no key: the dates that were loaded, and the horizon. They are in
 * $calendar, which is the ledger itself unless that lies on other servers. */
#include "strategy/merge.h"

/* Every ledger in use has one row for its horizon, whose time is NULL while there is none. */
static const char is_mark[] = "$marked_key[# IS NULL AND ][]$is_about_calendar(incload_op)";

void il_calendar_declare(il_merge *merge, il_columns kept, il_columns key)
{
    il_sql *sql = &merge->sql;
    il_column time = il_timeline_column(&merge->timeline, "incload_time");
    il_ledger_declare(merge, il_columns_plus(sql->cx, kept, il_columns_of(&time)),
                      il_columns_plus(sql->cx, key, il_columns_of(&time)));
    il_let_list(sql, "marked_key", key);
    il_let_template(sql, "is_mark", is_mark);
    il_let(sql, "at", il_timeline_literal(&merge->timeline, merge->time, "time"));
}

bool il_calendar_is_open(il_merge *merge)
{
    return il_has_row(&merge->sql,
                      "SELECT 1 FROM $calendar WHERE $is_mark AND incload_op = $op_horizon");
}

bool il_calendar_open(il_merge *merge, const char *horizon, const char *dates)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_let(&scope, "horizon", il_timeline_literal(&merge->timeline, horizon, "horizon"));
    il_let_template(&scope, "dates", dates);
    return il_exec(
               &scope,
               "INSERT INTO $calendar (incload_time, incload_op) VALUES ($horizon, $op_horizon)") &&
           (!dates || il_exec(&scope,
                              "INSERT INTO $calendar (incload_time, incload_op)"
                              " SELECT DISTINCT loaded, $op_loaded FROM ($dates) dates"
                              " WHERE loaded IS NOT NULL"));
}

bool il_calendar_mark(il_merge *merge, const char *time, bool has_rows)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_let(&scope, "at", il_timeline_literal(&merge->timeline, time, "loaded date"));
    il_let_template(&scope, "mark", has_rows ? "$op_loaded" : "$op_loaded_empty");
    return il_exec(&scope,
                   "DELETE FROM $calendar WHERE $is_mark AND incload_op < $op_horizon"
                   " AND incload_time = $at") &&
           il_exec(&scope, "INSERT INTO $calendar (incload_time, incload_op) VALUES ($at, $mark)");
}

static bool advance_horizon(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    uint64_t moved = 0;
    if (!merge->strategy->horizon)
        return true;
    il_let(sql, "horizon",
           il_timeline_literal(&merge->timeline, merge->strategy->horizon, "horizon"));
    il_exec_counted(
        sql,
        "UPDATE $calendar SET incload_time = $horizon WHERE $is_mark AND incload_op = $op_horizon"
        " AND (incload_time IS NULL OR incload_time < $horizon)",
        &moved);
    merge->calendar.horizon_moved = moved > 0;
    merge->wrote |= moved > 0;
    return il_ok(sql->cx);
}

static bool refuse_empty_reload(il_merge *merge)
{
    return il_fail(merge->sql.cx, INCLOAD_ERROR_DATA,
                   "%s was loaded with rows for %s, and now the source is empty for it, as after a "
                   "purge; to withdraw them all, allow it with incload_strategy_set_allow_empty",
                   merge->target->table.label, merge->time);
}

bool il_calendar_consult(il_merge *merge, const char *earliest)
{
    enum { HORIZON, MARK, NEXT, LATEST, NOT_EARLIER };
    il_sql scope = il_sql_within(&merge->sql);
    il_calendar *calendar = &merge->calendar;
    il_rows row;
    il_let_template(&scope, "earliest", earliest);
    il_let_template(&scope, "stays", merge->rewinds ? "incload_time < $at" : "1 = 1");
    if (!advance_horizon(merge) ||
        !il_query(&scope,
                  "SELECT $text(MAX(CASE WHEN incload_op = $op_horizon AND incload_time > $earliest"
                  "                      THEN incload_time END)),"
                  "       MAX(CASE WHEN incload_op < $op_horizon AND incload_time = $at"
                  " THEN incload_op END),"
                  "       $text(MIN(CASE WHEN incload_op < $op_horizon AND incload_time > $at"
                  " THEN incload_time END)),"
                  "       $text(MAX(CASE WHEN incload_op < $op_horizon AND $stays"
                  " THEN incload_time END)),"
                  "       MAX(CASE WHEN incload_time >= $at THEN 1 END)"
                  "  FROM $calendar WHERE $is_mark",
                  &row))
        return false;
    if (il_rows_at(&row, 0, HORIZON))
        return il_fail(
            scope.cx, INCLOAD_ERROR_DATA,
            "the data is older than the horizon of %s, which is %s; what came before it "
            "cannot be corrected (for a table that was taken over, declare its loaded dates)",
            merge->target->table.label, il_rows_at(&row, 0, HORIZON));
    calendar->reloads = merge->replaces && !merge->rewinds && il_rows_at(&row, 0, MARK);
    calendar->is_last = !il_rows_at(&row, 0, NOT_EARLIER);
    calendar->next = il_rows_at(&row, 0, NEXT);
    calendar->latest = il_rows_at(&row, 0, LATEST);
    if (calendar->reloads && il_rows_int(&row, 0, MARK) == IL_LOADED &&
        il_merge_read_nothing(merge) && !merge->strategy->allow_empty)
        return refuse_empty_reload(merge);
    return true;
}

bool il_calendar_record(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    if (merge->rewinds)
        il_ledger_delete(merge, "incload_op < $op_horizon AND incload_time >= $at");
    else if (merge->replaces || merge->is_snapshot)
        il_calendar_mark(merge, merge->time, !il_merge_read_nothing(merge));
    return il_ok(sql->cx);
}

/* The last date before the horizon stays, since a rewind to the horizon comes to rest on it. */
bool il_calendar_prune(il_merge *merge, const char *needless)
{
    il_sql scope = il_sql_within(&merge->sql);
    if (!merge->calendar.horizon_moved)
        return il_ok(scope.cx);
    il_let_template(&scope, "needless", needless);
    il_let_template(
        &scope, "is_superseded",
        "EXISTS (SELECT 1 FROM $reread($ledger) later WHERE $key[later.# = $ledger.#][ AND ]"
        " AND later.incload_time > $ledger.incload_time AND later.incload_time < $horizon)");
    const char *last = il_query_text(&scope,
                                     "SELECT $text(MAX(incload_time)) FROM $calendar"
                                     " WHERE $is_mark AND incload_time < $horizon");
    il_let(&scope, "last", il_timeline_literal(&merge->timeline, last, "loaded date"));
    return il_exec(&scope,
                   "DELETE FROM $calendar WHERE $is_mark AND incload_op < $op_horizon"
                   " AND incload_time < $last") &&
           il_exec(&scope,
                   "DELETE FROM $ledger WHERE $is_about_key(incload_op) AND incload_time < $horizon"
                   " AND $needless");
}
