#include "capture/log.h"

#include <stdlib.h>

enum { POLL_MS = 20 };

static bool lose_all(il_logged *log, const char *reason)
{
    IL_EACH_LOGGED (member, log)
        il_follower_lose(&member->follower, reason);
    return il_ok(log->sql.cx);
}

static const char *slot_name(const il_logged *log)
{
    return log->follower.reading->capture->slot;
}

/* Sets @p is_usable if the slot is there and has its log. */
static bool check_slot(il_logged *log, bool *is_usable)
{
    enum { CONFIRMED, IS_OURS, IS_LOST };
    il_context *cx = log->sql.cx;
    il_rows slot;
    il_rows present;
    if (!il_query(&log->sql, "$describe_slot", &slot) ||
        !il_query(&log->sql, "$log_present", &present))
        return false;
    if (slot.count && !il_rows_int(&slot, 0, IS_OURS))
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "the slot %s belongs to another database or plug-in; choose another name",
                       slot_name(log));
    *is_usable = slot.count && !il_rows_int(&slot, 0, IS_LOST);
    log->first->confirmed = il_rows_int(&slot, 0, CONFIRMED);
    if (!*is_usable)
        return lose_all(log, slot.count ? "the server has removed log that the slot still needed"
                                        : "the slot was dropped");
    IL_EACH_LOGGED (member, log) {
        if (member->position < log->first->confirmed)
            il_follower_lose(&member->follower,
                             "the slot was made anew or read by others,"
                             " or the target was restored from a backup");
        if (member->position > il_rows_int(&present, 0, IL_PRESENT_WRITTEN))
            il_follower_lose(&member->follower, "the source was restored from a backup");
    }
    return il_ok(cx);
}

static const il_logged *member_for(il_logged *log, int64_t relation)
{
    IL_EACH_LOGGED (member, log)
        if (member->relation == relation)
            return member;
    return NULL;
}

static const char *membership_of(const il_rows *published, const il_logged *member)
{
    for (size_t row = 0; row < published->count; row++)
        if (il_rows_int(published, row, 0) == member->relation)
            return il_rows_at(published, row, 2);
    return NULL;
}

/* Moving the slot would take the changes of another run's table away from it. */
static bool release_others(il_logged *log, const il_rows *published, il_script *script)
{
    il_sql sql = il_sql_within(&log->slot_sql);
    bool rebinds = false;
    IL_EACH_LOGGED (member, log)
        rebinds |= member->follower.reading->rebinds;
    for (size_t row = 0; row < published->count; row++) {
        if (member_for(log, il_rows_int(published, row, 0)))
            continue;
        if (!rebinds)
            return il_fail(sql.cx, INCLOAD_ERROR_USAGE,
                           "the slot %s also serves %s, which this run does not load; run its "
                           "pipelines as one job, give each its own slot, or ask to rebind",
                           slot_name(log), il_rows_at(published, row, 1));
        il_let(&sql, "table", il_rows_at(published, row, 1));
        il_script_add(script, &sql, "$unpublish_table");
    }
    return true;
}

static bool script_publication(il_logged *log, il_script *script, bool *is_new)
{
    il_rows publication;
    il_rows published;
    if (!il_query(&log->sql, "$describe_publication", &publication) ||
        !il_query(&log->sql, "$list_published", &published))
        return false;
    *is_new = !publication.count;
    if (*is_new && lose_all(log, "the publication was dropped"))
        il_script_add(script, &log->sql, "$create_publication");
    if (!*is_new && !il_rows_int(&publication, 0, 0))
        return il_fail(
            script->cx, INCLOAD_ERROR_UNSUPPORTED,
            "the publication %s leaves out rows, columns or operations, or publishes "
            "partitions as themselves; let it publish everything, via the partition root",
            slot_name(log));
    IL_EACH_LOGGED (member, log)
        if (!il_rows_int(&publication, 0, 1) && !membership_of(&published, member) &&
            member_for(log, member->relation) == member)
            il_script_add(script, &member->sql, "$publish_table");
    return release_others(log, &published, script);
}

static bool publish(il_logged *log, bool *is_new)
{
    il_context *cx = log->sql.cx;
    il_script script = {.cx = cx};
    il_turn turn;
    if (!script_publication(log, &script, is_new) || !script.statements.count)
        return il_ok(cx);
    if (il_turn_begin(&turn, cx, log->follower.reading->origin->db, slot_name(log)))
        il_script_run(&script, &log->sql);
    return il_turn_end(&turn) ||
           il_explain(cx, il_format(cx, "cannot set up the publication %s: ", slot_name(log)),
                      "; its tables' owner can create it beforehand");
}

static bool create_slot(il_logged *log)
{
    il_sql *sql = &log->sql;
    il_odbc *odbc = &sql->session->odbc;
    il_rows dropped;
    il_query(sql, "$drop_slot", &dropped);
    odbc->timeout_seconds = sql->session->patience / 1000 + 1;
    log->first->confirmed = il_query_int(sql, "$create_slot");
    odbc->timeout_seconds = 0;
    if (!il_failed_in_class(sql->cx, "57014"))
        return il_ok(sql->cx);
    sql->cx->error->status = INCLOAD_ERROR_BUSY;
    return il_explain(sql->cx, "a new slot waits for the source's open transactions to end: ",
                      "; try again later, or raise the lock timeout");
}

static bool has_any_of(const il_rows *rows, const il_rows *others)
{
    for (size_t row = 0; row < rows->count; row++)
        for (size_t other = 0; other < others->count; other++)
            if (il_same_text(il_rows_at(rows, row, 0), il_rows_at(others, other, 0)))
                return true;
    return false;
}

/* What a transaction wrote before its table was published is not in the stream, so it has to be in
 * the first snapshot. */
static bool outwait_writers(il_logged *member)
{
    il_sql *sql = &member->sql;
    double deadline = il_deadline(sql->session);
    il_rows first;
    il_rows now;
    il_query(sql, "$table_writers", &first);
    for (now = first; has_any_of(&first, &now); il_query(sql, "$table_writers", &now)) {
        if (il_now() >= deadline)
            return il_fail(sql->cx, INCLOAD_ERROR_BUSY,
                           "a transaction that wrote to %s before it was published is still open; "
                           "try again later, or raise the lock timeout",
                           member->follower.reading->origin->label);
        il_pause(POLL_MS);
    }
    return il_ok(sql->cx);
}

static void compare_incarnation(il_logged *member, const il_rows *published)
{
    il_follower_compare(&member->follower,
                        il_join(member->sql.cx, membership_of(published, member), " ",
                                il_query_text(&member->sql, "$incarnation")));
}

static bool join_stream(il_logged *member, const il_rows *published)
{
    il_follower *f = &member->follower;
    il_context *cx = member->sql.cx;
    compare_incarnation(member, published);
    if (!f->stored)
        member->position = member->first->confirmed;
    return il_ok(cx) && (il_same_text(f->incarnation, il_note(cx, f->stored, "incarnation")) ||
                         outwait_writers(member));
}

/* For a dry run: a pipeline that would have to set anything up reads its table whole. */
static bool only_look(il_logged *log)
{
    il_script unused = {.cx = log->sql.cx};
    bool ignored = false;
    il_rows published;
    if (check_slot(log, &ignored) && script_publication(log, &unused, &ignored) &&
        il_query(&log->sql, "$list_published", &published))
        IL_EACH_LOGGED (member, log)
            compare_incarnation(member, &published);
    return il_ok(unused.cx);
}

bool il_slot_prepare(il_logged *log)
{
    bool is_usable = false;
    bool is_new = false;
    il_rows published;
    if (!il_query_int(&log->sql, "$log_is_logical"))
        return il_fail(
            log->sql.cx, INCLOAD_ERROR_UNSUPPORTED,
            "the source's wal_level is not logical; set it and restart the server, or use "
            "a subscription");
    if (log->follower.reading->is_dry)
        return only_look(log);
    /* A slot cannot read log from before its publication was made. */
    if (!check_slot(log, &is_usable) || !publish(log, &is_new) ||
        ((!is_usable || is_new) && !create_slot(log)) ||
        !il_query(&log->sql, "$list_published", &published))
        return false;
    IL_EACH_LOGGED (member, log)
        if (!join_stream(member, &published))
            return false;
    return il_slot_advance(log);
}

bool il_slot_advance(il_logged *log)
{
    il_sql sql = il_sql_within(&log->slot_sql);
    int64_t position = INT64_MAX;
    IL_EACH_LOGGED (member, log)
        position = member->position < position ? member->position : position;
    il_let_count(&sql, "position", (uint64_t)position);
    if (position > log->first->confirmed && il_query_int(&sql, "$advance_slot"))
        log->first->confirmed = position;
    return il_ok(sql.cx);
}

bool il_slot_leave(il_logged *log, const il_table *table)
{
    il_sql sql = il_sql_within(&log->slot_sql);
    il_rows published;
    il_rows dropped;
    log->relation =
        table->exists && table->incarnation ? (uint32_t)strtoul(table->incarnation, NULL, 10) : 0;
    il_let(&sql, "table", table->sql);
    if (!il_query(&sql, "$list_published", &published))
        return false;
    bool is_member = membership_of(&published, log) != NULL;
    if (published.count > is_member)
        return !is_member || il_exec(&sql, "$unpublish_table");
    return il_query(&sql, "$drop_slot", &dropped) && il_exec(&sql, "$drop_publication");
}
