/* Which rows a watermark has to read, by what has changed in each range. */
#include "capture/tracker.h"

/* The classes of a tally. */
enum { UNSTAMPED = 1, WAS_RECENT = 2, IS_RECENT = 4, FRESH = 8 };

/* Tallies the old and the new recent rows in one pass. */
static bool tally_ranges(il_tracker *t, il_tally tallies[IL_TALLY_CLASSES])
{
    il_cursor *cursor = &t->cursor;
    il_sql *sql = &cursor->sql;
    bool had_recent = t->old.recent && t->old.top;
    il_let(sql, "old_top", il_cursor_literal(cursor, t->old.top));
    il_let(sql, "new_top", il_cursor_literal(cursor, t->new.top));
    il_let(sql, "from_old", il_cursor_from(cursor, t->old.floor));
    il_let(sql, "from_new", il_cursor_from(cursor, t->new.floor));
    il_let(sql, "near", il_cursor_near(cursor, t->old.recent ? t->old.floor : t->new.floor));
    il_let_template(sql, "was_recent", had_recent ? "$from_old AND $cursor <= $old_top" : "1 = 0");
    return il_cursor_tally(cursor,
                           "CASE WHEN $cursor IS NULL THEN 1 ELSE"
                           " CASE WHEN $was_recent THEN 2 ELSE 8 END +"
                           " CASE WHEN $from_new AND $cursor <= $new_top THEN 4 ELSE 0 END END",
                           "$near AND ($cursor IS NULL OR $from_new OR $was_recent)", false,
                           tallies);
}

static bool tally_witnesses(il_tracker *t, const il_progress *of,
                            il_tally tallies[IL_TALLY_CLASSES])
{
    il_cursor *cursor = &t->cursor;
    il_let(&cursor->sql, "witness", il_cursor_literal(cursor, of->witness));
    il_let(&cursor->sql, "top", il_cursor_literal(cursor, of->top));
    return il_cursor_tally(cursor, "CASE WHEN $cursor = $witness THEN 0 ELSE 1 END",
                           "$cursor IN ($witness, $top)", true, tallies);
}

/* A source that was restored gives out the same ids again, and may have passed the mark with them.
 * Then other rows stand both at the top and below the floor, which edits hardly ever bring about.
 */
static bool ids_were_reused(il_tracker *t)
{
    il_context *cx = t->cursor.sql.cx;
    il_tally now[IL_TALLY_CLASSES];
    return t->old.witness && tally_witnesses(t, &t->old, now) && now[0].count + now[1].count > 0 &&
           !il_same_text(il_tally_text(cx, now[0]), t->old.at_witness) &&
           !il_same_text(il_tally_text(cx, now[1]), t->old.at_top);
}

static bool note_witnesses(il_tracker *t)
{
    il_context *cx = t->cursor.sql.cx;
    il_tally now[IL_TALLY_CLASSES];
    if (!il_cursor_is_time(&t->cursor) && t->new.floor)
        t->new.witness = il_tracker_largest(t, il_tracker_at_most(t, t->new.floor));
    if (t->new.witness && tally_witnesses(t, &t->new, now)) {
        t->new.at_witness = il_tally_text(cx, now[0]);
        t->new.at_top = il_tally_text(cx, now[1]);
    }
    return il_ok(cx);
}

static void read_from(il_reading *reading, const char *floor, const char *stamped, bool unstamped)
{
    il_tracker *t = reading->own;
    il_sql sql = il_sql_within(&t->cursor.sql);
    il_let(&sql, "near", il_cursor_near(&t->cursor, floor));
    il_let(&sql, "stamped", stamped ? stamped : il_cursor_from(&t->cursor, floor));
    il_cursor_bound_query(&t->cursor, floor);
    bool everything = !floor && !stamped && unstamped;
    reading->plan.scope = everything ? IL_SCOPE_ALL : IL_SCOPE_NONE;
    if (everything || reading->origin->has_markers)
        reading->plan.where = "1 = 1";
    else
        reading->plan.where = il_expand(&sql, unstamped ? "$near AND ($stamped OR $cursor IS NULL)"
                                                        : "$near AND $stamped");
}

static bool must_reread(il_tracker *t)
{
    return !t->old.recent || il_cursor_compare(&t->cursor, t->late.reread_from, t->old.floor) < 0;
}

static bool plan_ranges(il_reading *reading)
{
    il_tracker *t = reading->own;
    il_context *cx = reading->cx;
    il_tally tallies[IL_TALLY_CLASSES];
    if (!tally_ranges(t, tallies))
        return false;
    t->new.recent = il_tally_text(cx, il_tally_total(tallies, IS_RECENT));
    t->new.unstamped = il_tally_text(cx, il_tally_total(tallies, UNSTAMPED));
    bool recent =
        !il_same_text(il_tally_text(cx, il_tally_total(tallies, WAS_RECENT)), t->old.recent);
    bool unstamped = !il_same_text(t->new.unstamped, t->old.unstamped);
    bool fresh = il_tally_total(tallies, FRESH).count > 0 || !il_same_text(t->new.top, t->old.top);
    if (recent && ids_were_reused(t))
        read_from(reading, NULL, NULL, true);
    else if (recent || must_reread(t) || (fresh && !t->old.top))
        read_from(reading, t->late.reread_from, NULL, unstamped);
    else if (fresh || unstamped)
        read_from(reading, t->old.floor,
                  t->old.top ? il_expand(&t->cursor.sql, "$cursor > $old_top") : "1 = 0",
                  unstamped);
    else
        reading->plan.idle = true;
    return reading->plan.idle || note_witnesses(t);
}

static const char *tally_query(il_tracker *t, const char *floor)
{
    il_tally tallies[IL_TALLY_CLASSES];
    il_cursor_bound_query(&t->cursor, floor);
    il_cursor_tally(&t->cursor, "0", "1 = 1", true, tallies);
    return il_tally_text(t->cursor.sql.cx, tallies[0]);
}

/* A query with markers decides itself which rows lie above a floor. */
static bool plan_query(il_reading *reading)
{
    il_tracker *t = reading->own;
    reading->plan.idle =
        !must_reread(t) && il_same_text(tally_query(t, t->old.floor), t->old.recent);
    if (!reading->plan.idle) {
        t->new.recent = tally_query(t, t->new.floor);
        read_from(reading, t->late.reread_from, NULL, true);
    }
    return il_ok(reading->cx);
}

/* Each of those rows is read whenever one is, so that one list of them replaces the last. */
static void read_all_that_can_come_again(il_reading *reading)
{
    il_tracker *t = reading->own;
    il_sql sql = il_sql_within(&t->cursor.sql);
    const char *floor = il_tracker_keeps_mark(t) ? t->new.floor : t->old.floor;
    const char *from = il_tracker_keeps_mark(t) ? t->late.reread_from : t->old.floor;
    for (const il_straggler *open = t->new.stragglers; open; open = open->next)
        floor = il_cursor_min(&t->cursor, floor, open->floor);
    if (reading->plan.scope != IL_SCOPE_ALL)
        read_from(reading, il_cursor_min(&t->cursor, floor, from), NULL, true);
    il_let(&sql, "stamped", il_cursor_from(&t->cursor, floor));
    reading->plan.again =
        reading->origin->has_markers ? "1 = 1" : il_expand(&sql, "$stamped OR $cursor IS NULL");
}

bool il_tracker_plan(il_reading *reading)
{
    il_tracker *t = reading->own;
    reading->plan = (il_plan){.polls = true, .repeats = true};
    if (!il_tracker_keeps_mark(t))
        read_from(reading, t->old.floor, NULL, true);
    else if (il_late_hold(&t->late) &&
             (reading->origin->has_markers ? plan_query : plan_ranges)(reading))
        reading->after = reading->plan.idle
                             ? reading->before
                             : (il_position){t->new.mark, il_progress_write(reading->cx, &t->new)};
    if (reading->appetite->once && !reading->plan.idle)
        read_all_that_can_come_again(reading);
    return il_ok(reading->cx);
}
