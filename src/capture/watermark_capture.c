/* The watermark capture.
 *
 *     settled          recent                 fresh
 *     ---------|----------------------|---------------->  cursor
 *            floor                   top
 *
 * The floor trails the largest cursor by the overlap. A run reads the fresh rows, and also the
 * recent ones, or those without a cursor, if their tally is not what it was. The strategies make
 * reading a row again harmless. */
#include "capture/watermark.h"

#include "capture/late.h"
#include "state/store.h"

enum { TIME_OVERLAP = 3600, NUMBER_OVERLAP = 1000 };

/* The classes of a tally. */
enum { UNSTAMPED = 1, WAS_RECENT = 2, IS_RECENT = 4, FRESH = 8 };

typedef struct tracker {
    const incload_watermark *settings;
    il_store store;
    const char *stored_mark;
    il_cursor cursor;
    il_progress old;
    il_progress new;
    il_late late;
} tracker;

static bool keeps_mark(const tracker *t)
{
    return t->settings->advance != INCLOAD_ADVANCE_NONE;
}

static bool recall(il_reading *reading)
{
    tracker *t = reading->own = il_alloc(reading->cx, 1, sizeof *t);
    if (!t)
        return false;
    t->settings = reading->capture->watermark;
    if (t->settings->store && il_store_open(&t->store, reading->cx, t->settings->store,
                                            reading->target->db, reading->state))
        t->stored_mark = il_store_read(&t->store);
    return il_ok(reading->cx);
}

const char *il_watermark_current(const il_reading *reading)
{
    const tracker *t = reading->own;
    return t->settings->store ? t->stored_mark : reading->before.mark;
}

static bool open(il_reading *reading)
{
    const tracker *t = reading->own;
    reading->cursor = il_origin_column(reading->origin, t->settings->cursor, "cursor");
    return reading->cursor != NULL;
}

static const char *chosen_mark(tracker *t, const char *mark)
{
    il_cursor *cursor = &t->cursor;
    const char *value = il_cursor_decide(cursor, mark) ? il_cursor_value(cursor, mark) : NULL;
    if (!value)
        il_record(cursor->sql.cx, INCLOAD_ERROR_USAGE,
                  "the watermark '%s' is not a value of the cursor %s; give a %s", mark,
                  cursor->column->name, il_cursor_is_time(cursor) ? "date or timestamp" : "number");
    return value;
}

bool il_watermark_move(il_reading *reading, const char *mark)
{
    tracker *t = reading->own;
    if (!keeps_mark(t))
        return il_fail(reading->cx, INCLOAD_ERROR_USAGE, "this watermark keeps no mark to move");
    reading->after = (il_position){0};
    if (mark && il_cursor_open(&t->cursor, reading->origin, reading->cursor, IL_CURSOR_UNDECIDED))
        reading->after.mark = chosen_mark(t, mark);
    return il_ok(reading->cx);
}

/* Follows a mark that someone else set. A store that merely missed its update looks the same, and
 * going back to its mark only reads some rows again. */
static bool follow(tracker *t, const char *mark)
{
    il_progress *old = &t->old;
    const char *value = mark ? chosen_mark(t, mark) : NULL;
    if (!value) {
        *old = (il_progress){0};
        return il_ok(t->cursor.sql.cx);
    }
    bool back = old->known && il_cursor_compare(&t->cursor, value, old->mark) < 0;
    *old = (il_progress){.known = true,
                         .shape = old->shape,
                         .mark = value,
                         .floor = back ? il_cursor_min(&t->cursor, value, old->floor) : value,
                         .stragglers = back ? old->stragglers : NULL};
    return true;
}

static bool restore(il_reading *reading)
{
    tracker *t = reading->own;
    const char *mark = il_watermark_current(reading);
    t->new.shape = il_origin_shape(reading->origin, reading->target->loaded);
    if (!il_progress_read(reading->cx, &t->old, keeps_mark(t) ? reading->before.progress : NULL))
        return false;
    t->new.incarnation = reading->origin->table.incarnation;
    bool remade = t->old.incarnation && t->new.incarnation && !reading->has_moved &&
                  !il_same_text(t->old.incarnation, t->new.incarnation);
    bool is_void = reading->from_start || remade ||
                   (t->old.shape && !il_same_text(t->old.shape, t->new.shape));
    if (!il_cursor_open(&t->cursor, reading->origin, reading->cursor,
                        is_void ? IL_CURSOR_UNDECIDED : t->old.form))
        return false;
    reading->before.mark = keeps_mark(t) ? mark : NULL;
    if (is_void || !keeps_mark(t))
        t->old = (il_progress){0};
    else if (!il_same_text(mark, t->old.mark))
        return follow(t, mark);
    return true;
}

static bool check_settings(il_reading *reading)
{
    tracker *t = reading->own;
    il_sql sql = il_sql_within(&t->cursor.sql);
    const il_table *table = &reading->origin->table;
    if (il_cursor_is_time(&t->cursor))
        return true;
    if (t->settings->advance != INCLOAD_ADVANCE_LARGEST)
        return il_fail(reading->cx, INCLOAD_ERROR_USAGE,
                       "the cursor %s is a number, so its mark cannot follow the clock; advance to "
                       "the largest value, or choose a date or time cursor",
                       reading->cursor->name);
    if (t->settings->has_overlap || !table->exists || !il_sql_has(&sql, "cached_sequence"))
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

static uint64_t overlap_of(const tracker *t)
{
    if (t->settings->has_overlap)
        return t->settings->overlap;
    return il_cursor_is_time(&t->cursor) ? TIME_OVERLAP : NUMBER_OVERLAP;
}

/* A stamp without a zone may be UTC or the server's local time, so the earlier one counts. */
static const char *read_clock(tracker *t)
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

/* The largest cursor from the old floor on, among the rows that meet a condition. */
static const char *largest(tracker *t, const char *condition)
{
    il_cursor *cursor = &t->cursor;
    il_sql sql = il_sql_within(&cursor->sql);
    il_let(&sql, "near", il_cursor_near(cursor, t->old.floor));
    il_let(&sql, "condition", condition);
    return il_query_text(&sql,
                         "SELECT $text(MAX($cursor)) FROM $source"
                         " WHERE $within AND $near AND $condition");
}

static const char *at_most(tracker *t, const char *value)
{
    il_sql sql = il_sql_within(&t->cursor.sql);
    il_let(&sql, "limit", il_cursor_bound(&t->cursor, value));
    return il_expand(&sql, "$cursor <= $limit");
}

/* Finds the top, and the largest cursor that counts: that of a row which passes the filter, and
 * which is not in the future, where one mistyped year would hide all later rows. */
static bool measure(tracker *t, const char *clock)
{
    il_cursor *cursor = &t->cursor;
    il_context *cx = cursor->sql.cx;
    const char *filter = cursor->origin->filter;
    il_cursor_bound_query(cursor, t->old.floor);
    t->new.top = largest(t, "1 = 1");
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
        filter = il_join(cx, filter, " AND ", at_most(t, clock));
    t->new.seen = il_cursor_max(cursor, filter ? il_cursor_value(cursor, largest(t, filter)) : top,
                                t->old.seen);
    return il_ok(cx);
}

static bool sample(il_reading *reading)
{
    tracker *t = reading->own;
    il_cursor *cursor = &t->cursor;
    if (!restore(reading) || !check_settings(reading))
        return false;
    const char *clock = read_clock(t);
    if (!keeps_mark(t)) {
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

/* Tallies the old and the new recent rows in one pass. */
static bool tally_ranges(tracker *t, il_tally tallies[IL_TALLY_CLASSES])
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

static bool tally_witnesses(tracker *t, const il_progress *of, il_tally tallies[IL_TALLY_CLASSES])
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
static bool ids_were_reused(tracker *t)
{
    il_context *cx = t->cursor.sql.cx;
    il_tally now[IL_TALLY_CLASSES];
    return t->old.witness && tally_witnesses(t, &t->old, now) && now[0].count + now[1].count > 0 &&
           !il_same_text(il_tally_text(cx, now[0]), t->old.at_witness) &&
           !il_same_text(il_tally_text(cx, now[1]), t->old.at_top);
}

static bool note_witnesses(tracker *t)
{
    il_context *cx = t->cursor.sql.cx;
    il_tally now[IL_TALLY_CLASSES];
    if (!il_cursor_is_time(&t->cursor) && t->new.floor)
        t->new.witness = largest(t, at_most(t, t->new.floor));
    if (t->new.witness && tally_witnesses(t, &t->new, now)) {
        t->new.at_witness = il_tally_text(cx, now[0]);
        t->new.at_top = il_tally_text(cx, now[1]);
    }
    return il_ok(cx);
}

static void read_from(il_reading *reading, const char *floor, const char *stamped, bool unstamped)
{
    tracker *t = reading->own;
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

static bool must_reread(tracker *t)
{
    return !t->old.recent || il_cursor_compare(&t->cursor, t->late.reread_from, t->old.floor) < 0;
}

static bool plan_ranges(il_reading *reading)
{
    tracker *t = reading->own;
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

static const char *tally_query(tracker *t, const char *floor)
{
    il_tally tallies[IL_TALLY_CLASSES];
    il_cursor_bound_query(&t->cursor, floor);
    il_cursor_tally(&t->cursor, "0", "1 = 1", true, tallies);
    return il_tally_text(t->cursor.sql.cx, tallies[0]);
}

/* A query with markers decides itself which rows lie above a floor. */
static bool plan_query(il_reading *reading)
{
    tracker *t = reading->own;
    reading->plan.idle =
        !must_reread(t) && il_same_text(tally_query(t, t->old.floor), t->old.recent);
    if (!reading->plan.idle) {
        t->new.recent = tally_query(t, t->new.floor);
        read_from(reading, t->late.reread_from, NULL, true);
    }
    return il_ok(reading->cx);
}

static bool plan(il_reading *reading)
{
    tracker *t = reading->own;
    reading->plan = (il_plan){.polls = true, .repeats = true};
    if (!keeps_mark(t))
        read_from(reading, t->old.floor, NULL, true);
    else if (il_late_hold(&t->late) &&
             (reading->origin->has_markers ? plan_query : plan_ranges)(reading))
        reading->after = reading->plan.idle
                             ? reading->before
                             : (il_position){t->new.mark, il_progress_write(reading->cx, &t->new)};
    return il_ok(reading->cx);
}

static bool acknowledge(il_reading *reading)
{
    tracker *t = reading->own;
    if (!t->settings->store || il_same_text(t->stored_mark, reading->after.mark))
        return true;
    return il_store_write(&t->store, reading->after.mark) ||
           il_explain(reading->cx,
                      "the rows are loaded, but the watermark's store was not updated: ",
                      "; the next run makes up for that");
}

static const il_capture_kind by_watermark = {
    .recall = recall, .open = open, .sample = sample, .plan = plan, .acknowledge = acknowledge};

incload_capture *incload_capture_new_watermark(incload_source *source, incload_watermark *watermark)
{
    incload_capture *capture = il_capture_new(&by_watermark, source);
    if (capture)
        capture->watermark = il_object_attach(&capture->object, watermark, "capture's watermark");
    return capture;
}
