/* The history kernel.
 *
 * An observation is a key, a time, and values or a delete. A history table is each key's
 * observations in time order, with equal neighbours joined. The table shows most of them itself, as
 * the starts and ends of its versions, and the ledger holds the rest. So for the keys that a run
 * touches, their observations are gathered, the new ones put among them, the versions worked out
 * again, and the difference written. Late, corrected and withdrawn data all take this one path.
 *
 * A snapshot observes every key, but only its changes are kept: what it saw of the others follows
 * from its date. Changing a key before a later snapshot therefore first pins what that one saw. */
#include "strategy/merge.h"

/* Of several observations of a key at one time, the one of the lowest rank counts. */
static const char observations[] =
    /* 0: the new ones */
    "SELECT $columns[$s.#], $s.incload_time, $s.incload_op, 0 AS incload_rank"
    "  FROM $stage $s JOIN $affected k ON $of_k($s)"
    /* 1: the ledger's */
    " UNION ALL SELECT $columns[l.#], l.incload_time, l.incload_op, 1"
    "  FROM $affected k JOIN $ledger l ON $of_k(l) AND l.incload_time >= $ledger_since AND $is_observation(l.incload_op)"
    /* 2 and 3: the starts and the ends of versions */
    " UNION ALL SELECT $columns[t.#], t.$from, $op_put, 2 FROM $affected k JOIN $target t ON $touched(t)"
    " UNION ALL SELECT $columns[t.#], $end_of_t, $op_delete, 3 FROM $affected k JOIN $target t ON $touched(t)"
    "  WHERE NOT ($is_open(t))";

/* What the next snapshot saw: the values that held until now, else that the key was absent. */
static const char pins[] =
    " UNION ALL SELECT $columns[l.#], $next, $op_put, 4"
    "  FROM $affected k JOIN $target t ON $touched(t) AND $holds_at(t, $at)"
    "  JOIN $ledger l ON $of_k(l) AND l.incload_time >= t.$from"
    "   AND l.incload_time = $last_in_ledger(<=) AND $is_observation(l.incload_op)"
    " UNION ALL SELECT $columns[t.#], $next, $op_put, 5"
    "  FROM $affected k JOIN $target t ON $touched(t) AND $holds_at(t, $at)"
    " UNION ALL SELECT $columns[$s.#], $next, $op_delete, 6 FROM $stage $s JOIN $affected k ON $of_k($s)";

/* A snapshot whose row for a key was rejected says nothing of that key. */
static const char next_that_saw_it[] =
    "CASE WHEN EXISTS (SELECT 1 FROM $ledger u WHERE $of_k(u) AND $is_unseen(u, $next_loaded)) THEN ("
    "    SELECT MIN(d.incload_time) FROM $ledger u CROSS JOIN ($later_dates) d"
    "     WHERE $of_k(u) AND $is_unseen(u, $next_loaded) AND NOT EXISTS ("
    "           SELECT 1 FROM $ledger r WHERE $key[r.# = u.#][ AND ] AND $is_unseen(r, d.incload_time)))"
    " ELSE $next_loaded END";

static const char ranked[] =
    "SELECT $columns, incload_time, incload_op, incload_rank,"
    "       ROW_NUMBER() OVER (PARTITION BY $key, incload_time ORDER BY incload_rank) AS incload_place,"
    "       $has_rank(2) AS incload_was_start, $has_rank(3) AS incload_was_end"
    "  FROM ($observations $pins) observations WHERE incload_time IS NOT NULL";

static const char paired[] =
    "SELECT $carried, LAG(incload_op) $in_time AS incload_last_op"
    "       $previous[, LAG(#) $in_time AS $expr][]"
    "  FROM ($ranked) ranked WHERE incload_place = 1 AND incload_op <> $op_withdrawn AND $survives";

/* A boundary opens or closes a version; a repeat says nothing new at all. */
static const char judged[] =
    "SELECT $carried,"
    "       CASE WHEN $removes_key(incload_op) THEN CASE WHEN incload_last_op = $op_put THEN 1 ELSE 0 END"
    "            WHEN incload_last_op = $op_put THEN $any_differs($tracked[ OR $differs(#, $expr)][])"
    "            ELSE 1 END AS incload_boundary,"
    "       CASE WHEN $removes_key(incload_op) THEN 0"
    "            ELSE $any_differs($untracked[ OR $differs(#, $expr)][]) END AS incload_news"
    "  FROM ($paired) paired";

static const char linked[] =
    "SELECT $carried, incload_boundary, incload_news, LEAD(incload_time) $in_time AS incload_next,"
    "       COALESCE(LEAD(incload_boundary) $in_time, 1) AS incload_last"
    "  FROM ($judged) judged";

/* A version is carried by its last observation, which has its latest untracked values. */
static const char work_out_versions[] =
    "INSERT INTO $worked ($carried, incload_boundary, incload_news, incload_last, incload_start,"
    "                     incload_stored, incload_end)"
    " SELECT $carried, incload_boundary, incload_news, incload_last, $of_start(incload_time),"
    "        $of_start(incload_was_start),"
    "        CASE WHEN incload_next IS NULL THEN $open_end ELSE $end_before_next END"
    "   FROM ($linked) linked";

void il_splice_declare(il_merge *merge)
{
    static const char *const marks[] = {"incload_rank",     "incload_was_start", "incload_was_end",
                                        "incload_boundary", "incload_news",      "incload_last",
                                        "incload_stored"};
    static const char *const times[] = {"incload_time", "incload_since", "incload_start",
                                        "incload_end"};
    il_sql *sql = &merge->sql;
    il_context *cx = sql->cx;
    il_column time[IL_COUNT(times)];
    for (size_t i = 0; i < IL_COUNT(times); i++)
        time[i] = il_timeline_column(&merge->timeline, times[i]);
    il_stage_declare(&merge->stages[IL_AFFECTED], merge->target, "a",
                     il_columns_plus(cx, merge->key, (il_columns){time, 2}), merge->key);
    il_columns worked = il_columns_plus(cx, merge->target->loaded, (il_columns){&time[2], 2});
    il_columns_add(cx, &worked, &time[0]);
    for (size_t i = 0; i < IL_COUNT(marks); i++) {
        il_column mark = il_own_column(sql, marks[i], (il_type){.kind = IL_INT, .size = 16});
        il_columns_add(cx, &worked, &mark);
    }
    il_stage_declare(&merge->stages[IL_WORKED], merge->target, "w", worked,
                     il_columns_plus(cx, merge->key, il_columns_of(&time[2])));
}

/* The keys, each with its earliest new time and the start of the version before that. Earlier
 * versions cannot change, and with an index on the key and the start they are not even read. */
static bool find_affected(il_merge *merge, il_sql *sql, uint64_t *count)
{
    static const char by_index[] =
        "SELECT $key[k.#], k.incload_time, COALESCE((SELECT MAX(t.$from) FROM $target t"
        "        WHERE $of_k(t) AND t.$from < k.incload_time), k.incload_time) FROM ($earliest) k";
    static const char by_scan[] =
        "SELECT $key, MIN(incload_time), COALESCE(MAX(incload_since), MIN(incload_time)) FROM ("
        "    SELECT $key[k.#], k.incload_time, t.$from AS incload_since"
        "      FROM ($earliest) k JOIN $target t ON $of_k(t) AND t.$from < k.incload_time"
        "    UNION ALL SELECT $key, incload_time, NULL FROM ($earliest) k) starts GROUP BY $key";
    il_let_template(sql, "of_k", "$key[$1.# = k.#][ AND ]");
    il_let_template(sql, "touched", "$of_k($1) AND $1.$from >= k.incload_since");
    il_let_template(sql, "earliest",
                    "SELECT $key[$s.#], MIN($s.incload_time) AS incload_time"
                    "  FROM $stage $s WHERE $matters GROUP BY $key[$s.#]");
    il_let_template(sql, "with_starts", merge->has_key_index ? by_index : by_scan);
    /* A version shows its latest untracked values, which are those of this date only if the ledger
     * has nothing later. */
    il_let_template(sql, "unchanged",
                    "SELECT $key[same.#] FROM $stage same"
                    "  JOIN $target t ON $key[t.# = same.#][ AND ] AND $holds_at(t, $at)"
                    " WHERE same.incload_op = $op_put $values[AND NOT ($differs(t.#, same.#))][ ]"
                    "   AND NOT EXISTS (SELECT 1 FROM $ledger l WHERE $key[l.# = same.#][ AND ]"
                    "                                             AND l.incload_time >= $at)");
    bool skips_unchanged = merge->is_snapshot && !merge->rewinds && !merge->spared;
    il_let_template(sql, "matters", skips_unchanged ? "$not_among($unchanged, $s)" : "1 = 1");
    return il_exec_counted(sql,
                           "INSERT INTO $affected ($key, incload_time, incload_since) $with_starts",
                           count) &&
           il_analyze(merge, &merge->stages[IL_AFFECTED]);
}

static void bind_lists(il_merge *merge, il_sql *sql)
{
    il_context *cx = sql->cx;
    il_columns previous = il_columns_copy(cx, merge->values);
    IL_EACH (column, previous)
        column->expr = il_format(cx, "incload_last_%td", column - previous.at);
    il_let_list(sql, "previous", previous);
    il_let_list(sql, "tracked", il_columns_minus(cx, previous, merge->untracked));
    il_let_list(sql, "untracked", il_columns_among(cx, previous, merge->untracked));
}

static void bind_next(il_merge *merge, il_sql *sql, const char *next)
{
    il_let(sql, "next_loaded", il_timeline_literal(&merge->timeline, next, "loaded date"));
    il_let_template(sql, "is_unseen", "$1.incload_op = $op_unseen AND $1.incload_time = $2");
    il_let_template(sql, "later_dates",
                    "SELECT DISTINCT incload_time FROM $calendar"
                    " WHERE $is_mark AND incload_op < $op_horizon AND incload_time > $at");
    bool has_rejected =
        next && merge->rejects &&
        il_has_row(sql, "SELECT 1 FROM $ledger u WHERE $is_unseen(u, $next_loaded)");
    il_let_template(sql, "next", has_rejected ? next_that_saw_it : "$next_loaded");
}

static bool work_out(il_merge *merge, const il_sql *outer)
{
    il_sql sql = il_sql_within(outer);
    const char *next = merge->is_snapshot && !merge->rewinds ? merge->calendar.next : NULL;
    bind_lists(merge, &sql);
    bind_next(merge, &sql, next);
    il_let(&sql, "end_before_next",
           merge->intervals.inclusive ? il_timeline_shift(&merge->timeline, "incload_next", -1)
                                      : "incload_next");
    il_let_template(
        &sql, "last_in_ledger",
        "(SELECT MAX(m.incload_time) FROM $ledger m WHERE $of_k(m) AND $is_observation(m.incload_op)"
        " AND m.incload_time $1 k.incload_time)");
    /* Of the earlier observations that changed nothing, only the last can matter, by its untracked
     * values; and none from before the version that is read first. */
    il_let_template(&sql, "ledger_since",
                    merge->untracked.count ? "COALESCE($last_in_ledger(<), k.incload_time) "
                                             " AND l.incload_time >= k.incload_since"
                                           : "k.incload_time");
    il_let_template(&sql, "observations", observations);
    il_let_template(&sql, "pins", next ? pins : "");
    il_let_template(&sql, "ranked", ranked);
    il_let_template(&sql, "paired", paired);
    il_let_template(&sql, "judged", judged);
    il_let_template(&sql, "linked", linked);
    il_let_template(&sql, "survives", merge->rewinds ? "incload_time < $at" : "1 = 1");
    il_let_template(
        &sql, "carried",
        "$columns, incload_time, incload_op, incload_rank, incload_was_start, incload_was_end");
    il_let_template(&sql, "in_time", "OVER (PARTITION BY $key ORDER BY incload_time)");
    il_let_template(
        &sql, "has_rank",
        "MAX(CASE WHEN incload_rank = $1 THEN 1 ELSE 0 END) OVER (PARTITION BY $key, incload_time)");
    il_let_template(&sql, "any_differs", "CASE WHEN 1 = 0 $1 THEN 1 ELSE 0 END");
    il_let_template(
        &sql, "of_start",
        "CASE WHEN incload_boundary = 1 THEN $1 ELSE LAG($1) OVER (PARTITION BY $key,"
        " CASE WHEN incload_boundary + incload_last > 0 THEN 1 ELSE 0 END ORDER BY incload_time) END");
    return il_exec(&sql, work_out_versions) && il_analyze(merge, &merge->stages[IL_WORKED]);
}

/* The end of the version s, and whether it is current. */
static il_columns ending(il_merge *merge, il_sql *sql)
{
    il_columns columns = {0};
    il_columns_add(
        sql->cx, &columns,
        &(il_column){.name = merge->intervals.to.name, .expr = il_expand(sql, "$s.incload_end")});
    if (!merge->flag.name)
        return columns;
    il_column flag = merge->flag;
    il_let(sql, "yes", il_flag_literal(merge, true));
    il_let(sql, "no", il_flag_literal(merge, false));
    il_let_template(sql, "ends_open",
                    merge->intervals.open_end ? "$s.incload_end = $open_end"
                                              : "$s.incload_end IS NULL");
    flag.expr =
        il_expand_for(sql, &flag, "$as_native(CASE WHEN $ends_open THEN $yes ELSE $no END)");
    il_columns_add(sql->cx, &columns, &flag);
    return columns;
}

static bool remove_versions(il_merge *merge, const il_sql *outer, uint64_t *removed)
{
    il_sql sql = il_sql_within(outer);
    il_change change = {
        .table = "$target",
        .rows = "$affected",
        .where =
            "$target.$from >= $s.incload_time AND NOT EXISTS ("
            "    SELECT 1 FROM $worked incload_w WHERE $key[incload_w.# = $target.#][ AND ]"
            "       AND incload_w.incload_start = $target.$from AND $is_version(incload_w))"};
    return il_delete_joined(merge, &sql, &change, removed);
}

static bool write_versions(il_merge *merge, il_sql *sql)
{
    uint64_t *rows = merge->counts.rows;
    uint64_t removed = 0;
    uint64_t ended = 0;
    il_columns end = ending(merge, sql);
    il_let_template(&merge->sql, "is_version", "$1.incload_op = $op_put AND $1.incload_last = 1");
    il_let_list(sql, "end", il_columns_of(&merge->intervals.to));
    il_change change = {
        .table = "$target",
        .rows = "$worked",
        .set = il_copied(merge, merge->values),
        .own = merge->on_update,
        .on = "$target.$from = $s.incload_start AND $is_version($s) AND $s.incload_stored = 1",
        .where = "(1 = 0$values[ OR $differs($target.#, $s.#)][])"};
    /* Both of these read the target at each key, and a load in order has no work for them. */
    if (merge->absent || il_has_row(sql,
                                    "SELECT 1 FROM $worked WHERE incload_was_start = 1"
                                    " AND (incload_boundary = 0 OR $removes_key(incload_op))"))
        remove_versions(merge, sql, &removed);
    if (merge->values.count &&
        il_has_row(sql,
                   "SELECT 1 FROM $worked $s WHERE $is_version($s)"
                   " AND incload_stored = 1 AND (incload_rank <> 2 OR incload_boundary = 0)"))
        il_update_joined(merge, sql, &change, &rows[INCLOAD_ROWS_UPDATED]);
    change.set = end;
    change.where = "$end[$differs($target.#, $s.incload_end)]";
    il_update_joined(merge, sql, &change, &ended);

    il_columns own = il_columns_plus(sql->cx, merge->on_insert, end);
    il_columns_add(sql->cx, &own,
                   &(il_column){.name = merge->intervals.from.name,
                                .expr = il_expand(sql, "$s.incload_start")});
    il_insert_rows(merge, "$worked $s WHERE $is_version($s) AND $s.incload_stored = 0",
                   merge->target->loaded, own, &rows[INCLOAD_ROWS_INSERTED]);
    if (merge->rewinds)
        rows[INCLOAD_ROWS_DELETED] = removed;
    merge->wrote |= removed + ended > 0;
    return il_ok(sql->cx);
}

/* The ledger gets what the versions do not show: observations that are no boundary, and the first
 * untracked values of a version that has had others since. */
static bool write_ledger(il_merge *merge, il_sql *sql)
{
    uint64_t dropped = 0;
    uint64_t added = 0;
    il_change change = {
        .table = "$ledger",
        .rows = "$affected",
        .where = "$ledger.incload_time >= $s.incload_time AND $is_observation($ledger.incload_op)"};
    il_let_template(sql, "unshown",
                    merge->is_snapshot ? "$s.incload_boundary = 0 AND $s.incload_news = 1"
                                       : "$s.incload_boundary = 0");
    il_let_template(
        sql, "overwritten",
        merge->untracked.count
            ? "$s.incload_boundary = 1 AND $s.incload_op = $op_put AND $s.incload_last = 0"
            : "1 = 0");
    il_delete_joined(merge, sql, &change, &dropped);
    il_exec_counted(sql,
                    "INSERT INTO $ledger ($columns, incload_time, incload_op)"
                    " SELECT $columns[$s.#], $s.incload_time, $s.incload_op FROM $worked $s"
                    "  WHERE ($unshown OR $overwritten) AND NOT EXISTS ("
                    "        SELECT 1 FROM $ledger l WHERE $key[l.# = $s.#][ AND ]"
                    "    AND l.incload_time = $s.incload_time AND $is_observation(l.incload_op))",
                    &added);
    merge->wrote |= added != dropped || merge->untracked.count;
    return il_ok(sql->cx);
}

static bool count_closed_keys(il_merge *merge, il_sql *sql)
{
    uint64_t before =
        il_count_for_limit(merge, merge->time ? "$holds_at($target, $at)" : "$current");
    uint64_t closed = (uint64_t)il_query_int(
        sql,
        "SELECT COUNT(*) FROM $worked WHERE incload_rank = 0 AND $removes_key(incload_op)"
        " AND (incload_was_start = 1 OR (incload_boundary = 1 AND incload_was_end = 0))");
    merge->counts.rows[INCLOAD_ROWS_DELETED] = closed;
    return il_check_delete_limit(merge, closed, before);
}

bool il_splice(il_merge *merge)
{
    il_stage *affected = &merge->stages[IL_AFFECTED];
    il_stage *worked = &merge->stages[IL_WORKED];
    if (!il_stage_create(affected) || !il_stage_create(worked))
        return false;
    il_let(&merge->sql, "worked", worked->table.sql);
    il_sql sql = il_sql_within(&merge->sql);
    il_let(&sql, "affected", affected->table.sql);
    if (!find_affected(merge, &sql, &affected->rows) || !affected->rows)
        return il_ok(sql.cx);
    return work_out(merge, &sql) && count_closed_keys(merge, &sql) && write_versions(merge, &sql) &&
           write_ledger(merge, &sql);
}
