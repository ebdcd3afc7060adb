/* History in order. What comes after all that a key has needs no splice: versions close and open.
 */
#include "strategy/merge.h"

il_columns il_history_opening(il_merge *merge, const char *start)
{
    il_sql *sql = &merge->sql;
    il_columns own = il_columns_copy(sql->cx, merge->on_insert);
    il_columns_add(sql->cx, &own,
                   &(il_column){.name = merge->intervals.from.name, .expr = il_expand(sql, start)});
    il_columns_add(
        sql->cx, &own,
        &(il_column){.name = merge->intervals.to.name, .expr = il_expand(sql, "$open_end")});
    return il_with_flag(merge, own, true);
}

static bool open_versions(il_merge *merge, const char *rows)
{
    return il_insert_rows(merge, rows, merge->target->loaded,
                          il_history_opening(merge, "$s.incload_time"),
                          &merge->counts.rows[INCLOAD_ROWS_INSERTED]);
}

/* The change that ends versions at a time, which is a template. */
static il_change closing_at(il_merge *merge, const char *time)
{
    il_context *cx = merge->sql.cx;
    il_column end = {.name = merge->intervals.to.name, .expr = il_expand(&merge->sql, time)};
    if (merge->intervals.inclusive)
        end.expr = il_timeline_shift(&merge->timeline, end.expr, -1);
    return (il_change){.table = "$target",
                       .set = il_columns_copy(cx, il_columns_of(&end)),
                       .own = il_with_flag(merge, merge->on_update, false)};
}

bool il_extend_first_deletes(il_merge *merge)
{
    il_let_template(&merge->sql, "staged_time", merge->time ? "$at" : "incload_time");
    return merge->is_snapshot || !merge->reads_operations ||
           il_exec(
               &merge->sql,
               "INSERT INTO $ledger ($key, incload_time, incload_op) SELECT $key, $staged_time, incload_op"
               " FROM $stage WHERE $removes_key(incload_op)");
}

bool il_extend_nothing(il_merge *merge)
{
    return open_versions(merge, "$stage $s WHERE $s.incload_op = $op_put") &&
           il_extend_first_deletes(merge);
}

bool il_extend_by_snapshot(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    uint64_t *closed = &merge->counts.rows[INCLOAD_ROWS_DELETED];
    uint64_t before = il_count_for_limit(merge, "$current");
    uint64_t superseded = 0;
    il_change closing = closing_at(merge, "$at");
    closing.rows = "$stage";
    closing.where = "$current AND $removes_key($s.incload_op)";
    if (merge->absent || merge->reads_operations || merge->edited)
        il_update_joined(merge, sql, &closing, closed);
    closing.where = "$current AND (1 = 0$values[ OR $differs($target.#, $s.#)][])";
    return il_check_delete_limit(merge, *closed, before) &&
           il_update_joined(merge, sql, &closing, &superseded) &&
           open_versions(merge,
                         "$stage $s WHERE $s.incload_op = $op_put AND NOT EXISTS ("
                         "SELECT 1 FROM $target t WHERE $key[t.# = $s.#][ AND ] AND $is_open(t))");
}

/* What a staged row does, judged by its key's last version. */
typedef enum verdict { OPENS, REPLACES, CLOSES, REPEATS, IS_KNOWN, IS_LATE, VERDICTS } verdict;

static const char judge_rows[] =
    "INSERT INTO $affected ($key, incload_time, incload_since, incload_op)"
    " SELECT $key[$s.#], $s.incload_time, t.$from,"
    "        CASE WHEN t.$from = $s.incload_time AND $is_the_same THEN $is_known"
    "             WHEN t.$from >= $s.incload_time OR $ledger_is_ahead THEN $is_late"
    "             WHEN t.$from IS NOT NULL AND $is_open(t) THEN"
    "                  CASE WHEN $removes_key($s.incload_op) THEN $closes"
    "                       WHEN $is_the_same THEN $repeats ELSE $replaces END"
    "             WHEN $end_of_t >= $s.incload_time THEN $is_late"
    "             WHEN $removes_key($s.incload_op) THEN $repeats ELSE $opens END"
    "   FROM $stage $s LEFT JOIN $target t ON $key[t.# = $s.#][ AND ]"
    "    AND t.$from = (SELECT MAX(m.$from) FROM $target m WHERE $key[m.# = $s.#][ AND ])";

static bool judge(il_merge *merge, il_sql *sql, uint64_t counts[VERDICTS])
{
    static const char *const names[VERDICTS] = {"opens",   "replaces", "closes",
                                                "repeats", "is_known", "is_late"};
    il_rows rows;
    for (size_t i = 0; i < VERDICTS; i++)
        il_let_count(sql, names[i], i);
    il_let_template(
        sql, "is_the_same",
        "CASE WHEN $removes_key($s.incload_op)$values[ OR $differs(t.#, $s.#)][] THEN 0 ELSE 1 END = 1");
    il_let_template(
        sql, "ledger_is_ahead",
        "(SELECT MAX(l.incload_time) FROM $ledger l WHERE $key[l.# = $s.#][ AND ]) >= $s.incload_time");
    il_exec(sql, judge_rows);
    il_query(sql, "SELECT incload_op, COUNT(*) FROM $affected GROUP BY incload_op", &rows);
    for (size_t row = 0; row < rows.count; row++)
        counts[(size_t)il_rows_int(&rows, row, 0) % VERDICTS] =
            (uint64_t)il_rows_int(&rows, row, 1);
    return il_analyze(merge, &merge->stages[IL_AFFECTED]);
}

/* An observation that changes nothing is kept, since a late one may yet come before it. */
static bool write_verdicts(il_merge *merge, il_sql *sql, const uint64_t counts[VERDICTS])
{
    uint64_t before = il_count_for_limit(merge, "$current");
    uint64_t ended = 0;
    il_change closing = closing_at(merge, "$s.incload_time");
    closing.rows = "$affected";
    closing.on = "$target.$from = $s.incload_since";
    closing.where = "$s.incload_op IN ($replaces, $closes)";
    il_let_template(sql, "judged",
                    "$stage $s JOIN $affected k ON $key[k.# = $s.#][ AND ] WHERE k.incload_op");
    il_let(&merge->sql, "opened", il_expand(sql, "$judged IN ($opens, $replaces)"));
    merge->counts.rows[INCLOAD_ROWS_DELETED] = counts[CLOSES];
    merge->wrote |= counts[REPEATS] > 0;
    return il_check_delete_limit(merge, counts[CLOSES], before) &&
           (!(counts[REPLACES] + counts[CLOSES]) ||
            il_update_joined(merge, sql, &closing, &ended)) &&
           open_versions(merge, "$opened") &&
           (!counts[REPEATS] ||
            il_exec(
                sql,
                "INSERT INTO $ledger ($columns, incload_time, incload_op)"
                " SELECT $columns[$s.#], $s.incload_time, $s.incload_op FROM $judged = $repeats"));
}

bool il_extend_by_delta(il_merge *merge)
{
    il_stage *affected = &merge->stages[IL_AFFECTED];
    il_sql sql = il_sql_within(&merge->sql);
    uint64_t counts[VERDICTS] = {0};
    il_stage_create(affected);
    il_let(&sql, "affected", affected->table.sql);
    if (!judge(merge, &sql, counts))
        return false;
    return counts[IS_LATE] ? il_exec(&sql, "DELETE FROM $affected") && il_splice(merge)
                           : write_verdicts(merge, &sql, counts);
}
