/* Loading by batch, into a table that keeps each row's batch.
 *
 * Under upsert and replace, a key shows its row of the latest batch that has one, and the ledger
 * holds its other rows. So for the keys that a run touches, all that compete are ranked, and the
 * winners take the stage's place for the ordinary merge. */
#include "strategy/merge.h"

/* Text can spell one batch in several ways, so the ledger has its digits, or its number. */
static bool open_timeline(il_merge *merge, il_column stored)
{
    il_sql *sql = &merge->sql;
    il_notation kind = il_notation_of(merge->time);
    bool is_text = il_type_is_spelled_freely(&stored.type);
    incload_time_type unit = il_time_unit(&stored.type, merge->time);
    il_let_template(sql, "batch_of", "$batch[$1.#]");
    if (is_text && kind == IL_NOTATION_NUMBER) {
        unit = INCLOAD_TIME_INTEGER;
        stored = il_own_column(sql, "incload_time", il_time_storage(unit));
        il_let_template(sql, "batch_of", "$batch[$number_of($1.#)]");
    } else if (is_text) {
        stored = il_own_column(sql, "incload_time", il_time_storage(INCLOAD_TIME_INTEGER));
        il_let_template(
            sql, "batch_of",
            "$batch[$number_of(SUBSTR($concatenated($stamp_of($1.#), '000000'), 1, 14))]");
        il_timeline_open_digits(&merge->timeline, sql, &stored);
        return il_ok(sql->cx);
    }
    return il_timeline_open(&merge->timeline, sql, &stored, unit);
}

bool il_batches_shape(il_merge *merge, il_columns kept, il_columns key)
{
    il_sql *sql = &merge->sql;
    il_columns chosen = il_columns_of(il_origin_chosen(merge->origin, merge->batch_column));
    il_columns loaded = il_target_columns(merge->target, chosen, "batch");
    if (!loaded.count)
        return il_fail(sql->cx, INCLOAD_ERROR_USAGE,
                       "each row keeps its batch, so %s must be among the chosen columns",
                       merge->batch_column->name);
    il_let_list(sql, "batch", loaded);
    if (!open_timeline(merge, loaded.at[0]))
        return false;
    merge->replaces = true;
    merge->name = il_format(sql->cx, "%s by batch", merge->name);
    il_let_template(sql, "undone", merge->rewinds ? "$1 >= $at" : "$1 = $at");
    il_calendar_declare(merge, kept, key);
    return il_ok(sql->cx);
}

void il_batches_declare(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_column own[] = {il_timeline_column(&merge->timeline, "incload_time"),
                       il_own_column(sql, "incload_rank", (il_type){.kind = IL_INT, .size = 16}),
                       il_own_column(sql, "incload_place", (il_type){.kind = IL_INT, .size = 32})};
    il_stage_declare(
        &merge->stages[IL_WORKED], merge->target, "w",
        il_columns_plus(sql->cx, merge->target->loaded, (il_columns){own, IL_COUNT(own)}),
        merge->key);
}

/* A table that was filled by others has loaded the batches that it shows. */
bool il_batches_consult(il_merge *merge)
{
    const char *shown = "SELECT $batch_of($target) AS loaded FROM $target WHERE $slice";
    merge->opens_calendar = !il_calendar_is_open(merge);
    if (merge->opens_calendar)
        il_calendar_open(merge, NULL, merge->target->is_empty ? NULL : shown);
    return il_calendar_consult(merge, "$at");
}

static bool stage_missing_keys(il_merge *merge, il_sql *sql)
{
    il_let_template(sql, "shown", "SELECT $key FROM $target WHERE $slice AND $live");
    il_let_template(sql, "kept", "SELECT $key FROM $ledger WHERE $is_about_key(incload_op)");
    if (merge->is_snapshot && merge->rewinds)
        return il_stage_withdrawn_keys(
            merge, il_expand(sql, "$shown UNION $kept AND incload_time >= $latest"));
    const char *absent =
        merge->is_snapshot && !merge->calendar.next ? "1 = 1" : "$undone($batch_of($target))";
    il_let_template(sql, "is_absent", absent);
    if (merge->rewinds || merge->calendar.reloads)
        return il_stage_withdrawn_keys(
            merge, il_expand(sql, "$shown AND $is_absent UNION $kept AND $undone(incload_time)"));
    return !merge->is_snapshot || merge->calendar.next ||
           il_stage_withdrawn_keys(merge, il_expand(sql, "$shown"));
}

/* Of the ledger's rows only the latest can win. */
static const char rank_rivals[] =
    "INSERT INTO $worked ($columns, incload_time, incload_op, incload_rank, incload_place)"
    " SELECT $columns, incload_time, incload_op, incload_rank,"
    "        ROW_NUMBER() OVER (PARTITION BY $key ORDER BY"
    "            CASE WHEN incload_time IS NULL THEN 1 ELSE 0 END, incload_time DESC, incload_rank)"
    "   FROM (SELECT $columns, incload_time, incload_op, 0 AS incload_rank"
    "           FROM $stage WHERE incload_op <> $op_withdrawn"
    "         UNION ALL SELECT $columns[$target.#], $batch_of($target), $op_put, 1"
    "           FROM $stage JOIN $target ON $key[$target.# = $stage.#][ AND ]"
    "          WHERE $live AND CASE WHEN $undone($batch_of($target)) THEN 0 ELSE 1 END = 1"
    "         UNION ALL SELECT $columns[l.#], l.incload_time, l.incload_op, 2"
    "           FROM $stage $s JOIN $ledger l ON $key[l.# = $s.#][ AND ]"
    "          WHERE l.incload_time IS NULL OR l.incload_time = ("
    "                SELECT MAX(m.incload_time) FROM $ledger m"
    " WHERE $key[m.# = $s.#][ AND ])) rivals";

static bool write_ledger(il_merge *merge, il_sql *sql)
{
    uint64_t count = 0;
    il_change restored = {
        .table = "$ledger",
        .rows = "$worked",
        .where =
            "$s.incload_rank = 2 AND $is_shown($s) AND ($ledger.incload_time = $s.incload_time"
            " OR ($ledger.incload_time IS NULL AND $s.incload_time IS NULL))"};
    return il_delete_joined(merge, sql, &restored, &count) &&
           il_exec(sql,
                   "INSERT INTO $ledger ($columns, incload_time, incload_op)"
                   " SELECT $columns, incload_time, incload_op FROM $worked $s"
                   "  WHERE incload_rank < 2 AND CASE WHEN $is_shown($s) THEN 0 ELSE 1 END = 1");
}

static void keep_winners(const il_merge *merge, il_sql *sql)
{
    il_exec(sql, "DELETE FROM $worked WHERE incload_place > 1");
    if (merge->is_snapshot)
        il_exec(sql,
                "UPDATE $worked SET incload_op = $op_delete"
                " WHERE CASE WHEN $is_present($worked) THEN 0 ELSE 1 END = 1");
    /* A key with no row left in any batch has never been there. */
    if (merge->absent)
        il_exec(sql,
                "INSERT INTO $worked ($key, incload_op)"
                " SELECT $key[$s.#], $op_withdrawn FROM $stage $s"
                " WHERE $s.incload_op = $op_withdrawn AND $unlisted($worked, $s)");
}

/* Others may have written rows of a batch that the calendar does not know. */
static bool beats_every_rival(il_merge *merge)
{
    il_let_template(&merge->sql, "shown_rivals",
                    "FROM $stage $s JOIN $target ON $key[$target.# = $s.#][ AND ] WHERE $live");
    return merge->calendar.is_last && !merge->rewinds &&
           !il_has_row(&merge->sql, "SELECT 1 $shown_rivals AND $batch_of($target) >= $at");
}

/* The stage stays as it is, so nothing has to be ranked. */
static bool retire_rivals(il_merge *merge)
{
    il_sql sql = il_sql_within(&merge->sql);
    il_let_template(&sql, "keep",
                    "INSERT INTO $ledger ($columns, incload_time, incload_op) SELECT");
    if (merge->reads_operations || merge->edited)
        il_exec(
            &sql,
            "$keep $columns, incload_time, incload_op FROM $stage WHERE $removes_key(incload_op)");
    return (!merge->is_snapshot || il_stage_absent_keys(merge, "$live")) &&
           il_exec(&sql, "$keep $columns[$target.#], $batch_of($target), $op_put $shown_rivals");
}

static bool rank_all_rivals(il_merge *merge)
{
    il_stage *worked = &merge->stages[IL_WORKED];
    if (!il_stage_create(worked))
        return false;
    il_sql sql = il_sql_within(&merge->sql);
    const char *latest =
        merge->rewinds || merge->calendar.next ? merge->calendar.latest : merge->time;
    il_let(&sql, "worked", worked->table.sql);
    il_let(&sql, "latest",
           latest ? il_timeline_literal(&merge->timeline, latest, "batch")
                  : il_expand(&sql, "$at"));
    /* A key that the latest snapshot lacks is deleted, whatever earlier ones said. */
    il_let_template(&sql, "is_present", merge->is_snapshot ? "$1.incload_time = $latest" : "1 = 1");
    il_let_template(&sql, "is_shown",
                    "$1.incload_place = 1 AND $1.incload_op = $op_put AND $is_present($1)");
    if (!stage_missing_keys(merge, &sql) ||
        (merge->is_snapshot && !merge->rewinds && !il_check_emptiness(merge, merge->absent > 0)))
        return false;
    if (merge->rewinds || merge->calendar.reloads)
        il_exec(&sql,
                "DELETE FROM $ledger WHERE $is_about_key(incload_op) AND $undone(incload_time)");
    il_exec(&sql, rank_rivals);
    il_analyze(merge, worked);
    write_ledger(merge, &sql);
    keep_winners(merge, &sql);
    il_let(&merge->sql, "stage", worked->table.sql);
    merge->reads_operations = true;
    return il_ok(sql.cx);
}

bool il_batches_pick_winners(il_merge *merge)
{
    return (beats_every_rival(merge) ? retire_rivals : rank_all_rivals)(merge);
}
