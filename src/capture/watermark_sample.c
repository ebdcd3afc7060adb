/* How far the source has come, found out before its snapshot is taken. */
#include "capture/tracker.h"

enum { TIME_OVERLAP = 3600, NUMBER_OVERLAP = 1000 };

static bool check_settings(il_reading *reading)
{
    il_tracker *t = reading->own;
    il_sql sql = il_sql_within(&t->cursor.sql);
    const il_table *table = &reading->origin->table;
    if (il_cursor_is_time(&t->cursor))
        return true;
    if (t->settings->advance != INCLOAD_ADVANCE_LARGEST)
        return il_fail(reading->cx, INCLOAD_ERROR_USAGE,
                       "the cursor %s is a number, so its mark cannot follow the clock; advance to "
                       "the largest value, or choose a date or time cursor",
                       reading->cursor->name);
    if (t->settings->has_overlap || !table->exists || !il_sql_has(&sql, "cached_sequence") ||
        il_columns_find(reading->origin->computed, reading->cursor->name))
        return true;
    il_let_value(&sql, "relation", table->sql);
    il_let_value(&sql, "column", reading->cursor->name);
    const char *sequence = il_query_text(&sql, "$cached_sequence");
    if (sequence)
        return il_fail(reading->cx, INCLOAD_ERROR_UNSUPPORTED,
                       "the sequence %s has a CACHE above 1, so it gives the cursor %s its ids out "
                       "of order; set CACHE 1, or set an overlap that covers every session's cache",
                       sequence, reading->cursor->name);
    return il_ok(reading->cx);
}

static uint64_t overlap_of(const il_tracker *t)
{
    if (t->settings->has_overlap)
        return t->settings->overlap;
    return il_cursor_is_time(&t->cursor) ? TIME_OVERLAP : NUMBER_OVERLAP;
}

/* A stamp without a zone may be UTC or the server's local time, so the earlier one counts. */
static const char *read_clock(il_tracker *t)
{
    il_cursor *cursor = &t->cursor;
    if (!il_cursor_is_time(cursor))
        return NULL;
    bool is_utc = cursor->column->type.kind == IL_INSTANT;
    il_let_template(&cursor->sql, "now", is_utc ? "$clock" : "$earliest_clock");
    return il_cursor_value(
        cursor,
        il_query_text(&cursor->sql, "SELECT $text($now), COUNT(*) FROM $source WHERE 1 = 0"));
}

const char *il_tracker_largest(il_tracker *t, const char *condition)
{
    il_cursor *cursor = &t->cursor;
    il_sql sql = il_sql_within(&cursor->sql);
    il_let(&sql, "near", il_cursor_near(cursor, t->old.floor));
    il_let(&sql, "condition", condition);
    /* The text that sorts last is likely to be near the latest, and an index finds it at once. */
    if (cursor->form == IL_CURSOR_STAMP_TEXT && il_sql_has(&sql, "has_odd_time") &&
        (!t->old.floor || il_same_text(condition, "1 = 1"))) {
        const char *last = il_query_text(&sql,
                                         "SELECT $cursor FROM $source WHERE $within AND $condition"
                                         " ORDER BY $column DESC $first_row");
        il_let(&sql, "near",
               il_cursor_near(cursor,
                              il_cursor_max(cursor, il_cursor_value(cursor, last), t->old.floor)));
    }
    return il_query_text(&sql,
                         "SELECT $text(MAX($cursor)) FROM $source"
                         " WHERE $within AND $near AND $condition");
}

const char *il_tracker_at_most(il_tracker *t, const char *value)
{
    il_sql sql = il_sql_within(&t->cursor.sql);
    il_let(&sql, "limit", il_cursor_bound(&t->cursor, value));
    return il_expand(&sql, "$cursor <= $limit");
}

/* Finds the top, and the largest cursor that counts: that of a row which passes the filter, and
 * which is not in the future, where one mistyped year would hide all later rows. */
static bool measure(il_tracker *t, const char *clock)
{
    il_cursor *cursor = &t->cursor;
    il_context *cx = cursor->sql.cx;
    const char *filter = cursor->origin->filter;
    il_cursor_bound_query(cursor, t->old.floor);
    t->new.top = il_tracker_largest(t, "1 = 1");
    const char *top = il_cursor_value(cursor, t->new.top);
    if (t->new.top && !top && !il_cursor_is_time(cursor))
        return il_fail(cx, INCLOAD_ERROR_DATA,
                       "the cursor %s holds a value that is not a number; correct it, or choose "
                       "another column",
                       cursor->column->name);
    if (t->old.seen && (top || !t->new.top) && il_cursor_compare(cursor, top, t->old.seen) < 0) {
        t->old = (il_progress){0}; /* the source went backwards */
        return measure(t, clock);
    }
    if (clock && t->new.top && (!top || il_cursor_compare(cursor, top, clock) > 0))
        filter = il_join(cx, filter, " AND ", il_tracker_at_most(t, clock));
    t->new.seen = il_cursor_max(
        cursor, filter ? il_cursor_value(cursor, il_tracker_largest(t, filter)) : top, t->old.seen);
    return il_ok(cx);
}

bool il_tracker_sample(il_reading *reading)
{
    il_tracker *t = reading->own;
    il_cursor *cursor = &t->cursor;
    if (!il_tracker_restore(reading) || !check_settings(reading))
        return false;
    const char *clock = read_clock(t);
    if (!il_tracker_keeps_mark(t)) {
        t->old.known = !reading->from_start && !reading->target->is_empty;
        t->old.floor = t->old.known ? il_cursor_minus(cursor, clock, overlap_of(t)) : NULL;
        return il_ok(reading->cx);
    }
    if (!measure(t, clock))
        return false;
    /* The floor trails what was seen even if the mark is the clock: a quiet source loses nothing by
     * that, and neither does one whose stamps lag its clock. */
    t->new.form = cursor->form;
    t->new.floor =
        il_cursor_max(cursor, il_cursor_minus(cursor, t->new.seen, overlap_of(t)), t->old.floor);
    t->new.mark = t->settings->advance == INCLOAD_ADVANCE_RUN_START
                      ? clock
                      : il_cursor_max(cursor, t->new.seen, t->old.mark);
    t->late = (il_late){.cursor = cursor, .old = &t->old, .new = &t->new};
    return il_late_watch(&t->late);
}
