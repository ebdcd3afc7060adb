#include "state/log.h"

#include "base/convert.h"

enum { LONGEST_TEXT = 4000 };

void il_let_moment(il_sql *sql, const char *name, const il_moment *moment)
{
    const char *text = il_moment_text(sql->cx, moment, IL_SPELL_TIMESTAMP);
    il_let(sql, name, il_literal(sql, &(il_column){.type.kind = IL_TIMESTAMP}, text));
}

/* The entry must not be lost to the very bytes that failed the run. */
const char *il_storable(il_context *cx, const char *text)
{
    if (!text)
        return NULL;
    size_t length = il_cut_length(text, strnlen(text, LONGEST_TEXT));
    char *copy = il_alloc(cx, length + 1, 1);
    if (!copy)
        return NULL;
    memcpy(copy, text, length);
    if (il_count_characters((il_value){copy, length, IL_AS_TEXT}) == SIZE_MAX)
        for (char *at = copy; *at; at++)
            *at = (char)(*at & 0x80 ? '?' : *at);
    return copy;
}

static void let_outcome(il_sql *sql, const il_log_entry *entry)
{
    static const char *const counts[] = {"read_rows", "inserted",  "updated",
                                         "deleted",   "unchanged", "rejected"};
    const incload_error *failure = entry->failure;
    for (size_t i = 0; i < IL_COUNT(counts); i++)
        il_let_count(sql, counts[i], entry->counts.rows[i]);
    il_let_value(sql, "batch", entry->batch);
    il_let_value(sql, "outcome", failure ? "failure" : "success");
    il_let_value(sql, "step", failure ? incload_step_get_name(failure->step) : NULL);
    il_let_value(sql, "message", failure ? il_storable(sql->cx, failure->message) : NULL);
    il_let_value(sql, "statement", failure ? il_storable(sql->cx, failure->sql) : NULL);
}

bool il_log_write(il_context *cx, const il_state *state, const il_log_entry *entry, uint32_t days)
{
    il_sql sql = il_sql_within(&state->sql);
    sql.cx = cx;
    il_moment now = il_moment_now();
    il_moment oldest = now;
    il_moment_add(&oldest, -(int64_t)days * IL_DAY);
    il_let_moment(&sql, "started", &entry->started);
    il_let_moment(&sql, "ended", &now);
    il_let_moment(&sql, "oldest", &oldest);
    let_outcome(&sql, entry);
    il_let_value(&sql, "pipeline", state->name ? state->name : state->partition);
    if (days)
        il_exec(&sql, "DELETE FROM $log WHERE pipeline_id = $id AND started_at < $oldest");
    return il_exec(&sql,
                   "INSERT INTO $log (pipeline_id, started_at, ended_at, pipeline, target, batch,"
                   "    outcome, rows_read, rows_inserted, rows_updated, rows_deleted,"
                   "    rows_unchanged, rows_rejected, step, message, statement)"
                   " VALUES ($id, $started, $ended, $pipeline, $target, $batch,"
                   "    $outcome, $read_rows, $inserted, $updated, $deleted,"
                   "    $unchanged, $rejected, $step, $message, $statement)");
}
