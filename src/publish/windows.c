#include "publish/set.h"

#include "base/digest.h"

void il_windows_bind(il_sql *sql)
{
    il_let_template(sql, "gaps",
                    "SELECT * FROM (SELECT last_id AS after_id, COALESCE(LEAD(first_id)"
                    "                 OVER (ORDER BY first_id), 9223372036854775807) AS before_id"
                    "  FROM (SELECT first_id, last_id FROM $windows WHERE table_id = $table_id"
                    "        UNION ALL SELECT 0, 0) assigned) neighbours"
                    " WHERE before_id > after_id + 1");
    il_let_template(sql, "unassigned", "$ids_in_gaps");
}

static bool note_if_behind(il_recorder *recorder, void *behind)
{
    *(bool *)behind = *(bool *)behind || il_has_row(&recorder->sql, "$unassigned");
    return true;
}

bool il_windows_are_behind(il_set *set)
{
    bool behind = false;
    return il_set_each(set, "1 = 1", note_if_behind, &behind) && behind;
}

static bool add_runs(il_recorder *recorder, void *query)
{
    il_buffer_add_text(query, ((il_buffer *)query)->length ? " UNION ALL " : "");
    return il_expand_into(query, &recorder->sql,
                          "SELECT $table_id AS table_id, first_id, last_id"
                          " FROM ($islands($unassigned)) runs");
}

/* One statement has one snapshot, so it takes each transaction whole, across all the tables. */
bool il_windows_assign(il_set *set)
{
    il_sql sql = il_sql_within(&set->sql);
    il_buffer runs = {0};
    il_set_each(set, "1 = 1", add_runs, &runs);
    const char *query = il_buffer_finish(sql.cx, &runs);
    if (!*query)
        return il_ok(sql.cx);
    il_let(&sql, "runs", query);
    return il_exec(&sql,
                   "INSERT INTO $windows (table_id, window_number, first_id, last_id)"
                   " SELECT t.table_id, t.last_window + 1, r.first_id, r.last_id"
                   "   FROM ($runs) r JOIN $tables t ON t.table_id = r.table_id") &&
           il_exec(&sql,
                   "UPDATE $tables SET last_window = last_window + 1"
                   " WHERE EXISTS (SELECT 1 FROM $windows w WHERE w.table_id = $tables.table_id"
                   "                  AND w.window_number > $tables.last_window)");
}

bool il_windows_join(il_recorder *recorder)
{
    il_sql sql = il_sql_within(&recorder->sql);
    il_let_value(&sql, "nonce", il_nonce(sql.cx));
    return il_exec(&sql,
                   "INSERT INTO $subscribers (subscriber_id, table_id, subscriber, nonce,"
                   "                          settled, low, high)"
                   " SELECT $subscriber_id, table_id, $subscriber, $nonce,"
                   "        last_window, last_window, last_window"
                   "   FROM $tables WHERE table_id = $table_id AND table_id NOT IN ("
                   "    SELECT table_id FROM $subscribers WHERE subscriber_id = $subscriber_id)");
}

bool il_windows_extend(il_sql *sql, const char *where)
{
    il_sql scope = il_sql_within(sql);
    il_let_template(&scope, "wanted", where);
    il_let_template(&scope, "last",
                    "(SELECT last_window FROM $tables t WHERE t.table_id = $subscribers.table_id)");
    return il_exec(&scope,
                   "UPDATE $subscribers SET high = $last"
                   " WHERE subscriber_id = $subscriber_id AND $wanted AND high < $last");
}

static bool sweep(il_recorder *recorder, void *unused)
{
    il_spans spans;
    (void)unused;
    return il_spans_query(&recorder->sql, recorder->db,
                          "SELECT first_id, last_id FROM $windows WHERE $is_spent($table_id)",
                          &spans) &&
           il_recorder_forget(recorder, spans) &&
           il_exec(&recorder->sql, "DELETE FROM $windows WHERE $is_spent($table_id)");
}

bool il_windows_sweep(il_set *set)
{
    il_let_template(&set->sql, "is_spent",
                    "$windows.table_id = $1 AND NOT EXISTS (SELECT 1 FROM $subscribers s"
                    " WHERE s.table_id = $windows.table_id AND s.low < $windows.window_number)");
    return il_set_each(set, "EXISTS (SELECT 1 FROM $windows WHERE $is_spent($tables.table_id))",
                       sweep, NULL);
}
