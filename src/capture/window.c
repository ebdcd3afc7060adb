/* The window capture: the rows of a range, which is given or rolls with the calendar. Its mark is
 * the day on which a rolling window last ended. */
#include "capture/capture.h"

#include "base/moment.h"
#include "capture/cursor.h"

#include <stdlib.h>

typedef struct range {
    const char *from;
    const char *to;
    bool has_undated;
} range;

static bool open(il_reading *reading)
{
    const il_window *window = &reading->capture->window;
    if (window->kind == IL_WINDOW_UNSET)
        return il_fail(reading->cx, INCLOAD_ERROR_USAGE,
                       "the window has no range; set one with incload_capture_set_range or "
                       "incload_capture_set_last");
    reading->cursor = il_origin_column(reading->origin, reading->capture->column, "window");
    return reading->cursor != NULL;
}

/* An offset is read as part of a stamp; a name is left to the source database. */
static bool offset_of_zone(il_reading *reading, int64_t *seconds)
{
    const char *zone = reading->capture->window.zone;
    il_sql sql = il_sql_within(&reading->origin->sql);
    il_moment utc;
    const char *noon = il_format(sql.cx, "2000-01-02 00:00:00 %s", zone ? zone : "UTC");
    if (il_moment_parse(&utc, noon, strlen(noon))) {
        *seconds = (2 - utc.day) * (int64_t)IL_DAY - utc.hour * 3600LL - utc.minute * 60LL;
        return true;
    }
    il_let_value(&sql, "zone", zone);
    const char *known =
        il_sql_has(&sql, "zone_offset") ? il_query_text(&sql, "$zone_offset") : NULL;
    *seconds = known ? strtoll(known, NULL, 10) : 0;
    return known ||
           il_fail(sql.cx, INCLOAD_ERROR_USAGE,
                   "the source database does not know the time zone %s; give an offset such "
                   "as +08:00",
                   zone);
}

static bool read_today(il_reading *reading, il_moment *today)
{
    int64_t offset = 0;
    if (!offset_of_zone(reading, &offset))
        return false;
    *today = reading->started;
    if (reading->as_of && !il_moment_parse(today, reading->as_of, strlen(reading->as_of)))
        return il_fail(reading->cx, INCLOAD_ERROR_USAGE,
                       "the as-of time '%s' is not a date with the year first", reading->as_of);
    if (!reading->as_of || strchr(reading->as_of, ':'))
        il_moment_add(today, offset);
    *today = (il_moment){.year = today->year, .month = today->month, .day = today->day};
    return true;
}

/* The start of the period that lies @p count before the one that holds the day. */
static il_moment period_start(il_moment day, incload_period period, uint32_t count)
{
    if (period == INCLOAD_PERIOD_DAYS) {
        il_moment_add(&day, -(int64_t)count * IL_DAY);
        return day;
    }
    int64_t months = period == INCLOAD_PERIOD_QUARTERS ? 3 : 1;
    int64_t month = ((day.year * 12LL + day.month - 1) / months - count) * months;
    month = month < 12 ? 12 : month;
    return (il_moment){.year = (int)(month / 12), .month = (int)(month % 12) + 1, .day = 1};
}

static bool roll(il_reading *reading, range *wanted, bool *reads_all)
{
    const il_window *window = &reading->capture->window;
    const char *shape = il_origin_shape(reading->origin, reading->target->loaded);
    const char *last = reading->before.mark;
    il_moment today;
    il_moment ended;
    if (!read_today(reading, &today))
        return false;
    il_moment start = period_start(today, window->period, window->count);
    bool continues = last && il_moment_parse(&ended, last, strlen(last));
    if (continues && il_moment_compare(&ended, &start) < 0)
        start = period_start(ended, window->period, 0);
    /* A zoned stamp is compared in UTC, where the day starts at another hour. */
    int64_t offset = 0;
    if (reading->cursor->type.kind == IL_INSTANT && offset_of_zone(reading, &offset))
        il_moment_add(&start, -offset);
    *wanted = (range){.from = il_moment_text(reading->cx, &start, IL_SPELL_TIMESTAMP),
                      .has_undated = true};
    reading->after = (il_position){il_moment_text(reading->cx, &today, IL_SPELL_DATE),
                                   il_format(reading->cx, "window=1\nshape=%s\n", shape)};
    *reads_all = !continues || reading->from_start ||
                 !il_same_text(reading->before.progress, reading->after.progress);
    return il_ok(reading->cx);
}

static bool holds_digit_dates(il_cursor *cursor)
{
    il_moment day;
    const char *largest =
        il_query_text(&cursor->sql, "SELECT $text(MAX($column)) FROM $source WHERE $within");
    return !largest || il_moment_parse_day(&day, largest) ||
           il_fail(cursor->sql.cx, INCLOAD_ERROR_DATA,
                   "the window is given in dates, and its column %s holds numbers that are not "
                   "YYYYMMDD; give a range of such numbers, or convert the column in a query",
                   cursor->column->name);
}

/* A day lies at its midnight, so a bound later in the day passes over it. */
static const char *bound(il_cursor *cursor, const char *text)
{
    il_context *cx = cursor->sql.cx;
    il_moment moment;
    bool is_moment = il_moment_parse(&moment, text, strlen(text));
    bool in_digits = is_moment && !il_cursor_value(cursor, text) && holds_digit_dates(cursor);
    if (is_moment && (in_digits || cursor->column->type.kind == IL_DATE)) {
        il_moment_add(&moment, il_moment_is_midnight(&moment) ? 0 : IL_DAY);
        text = il_moment_text(cx, &moment, IL_SPELL_DIGITS_DATE);
    }
    const char *value = il_cursor_value(cursor, text);
    if (!value)
        il_record(cx, INCLOAD_ERROR_USAGE,
                  "the window's bound '%s' is not a value of its column %s", text,
                  cursor->column->name);
    return value;
}

/* A row whose date cannot be placed would silently be in no range. One that starts with a day well
 * before the range lies outside, whatever follows. */
static bool check_spellings(il_cursor *cursor)
{
    if (cursor->form == IL_CURSOR_NUMBER || cursor->form == IL_CURSOR_MOMENT ||
        !il_has_row(
            &cursor->sql,
            "SELECT 1 FROM $source WHERE $within AND ($column NOT LIKE '____-__-__%' OR $near)"
            " AND $cursor IS NULL AND $column <> ''"))
        return il_ok(cursor->sql.cx);
    return il_fail(
        cursor->sql.cx, INCLOAD_ERROR_DATA,
        "the window's column %s of %s holds text that is not a date with the year first, "
        "such as 2010-12-03; correct it, or convert it in a query",
        cursor->column->name, cursor->origin->label);
}

static const char *condition_on(il_origin *origin, const il_column *column, const range *wanted)
{
    il_cursor cursor;
    if (!il_cursor_open(&cursor, origin, column, IL_CURSOR_UNDECIDED) ||
        !il_cursor_decide(&cursor, wanted->from ? wanted->from : wanted->to))
        return NULL;
    il_sql *sql = &cursor.sql;
    const char *from = wanted->from ? bound(&cursor, wanted->from) : NULL;
    const char *to = wanted->to ? bound(&cursor, wanted->to) : NULL;
    il_let(sql, "near", il_cursor_near(&cursor, from));
    if (!wanted->has_undated && !check_spellings(&cursor))
        return NULL;
    il_let(sql, "from_start", il_cursor_from(&cursor, from));
    il_let(sql, "to", to ? il_cursor_bound(&cursor, to) : "");
    il_let_template(sql, "after_start", "$near AND $from_start");
    il_let_template(sql, "before_end", to ? "$cursor < $to" : "1 = 1");
    return il_expand(sql, wanted->has_undated ? "($after_start AND $before_end OR $cursor IS NULL)"
                                              : "($after_start AND $before_end)");
}

/* The same range in the target, whose column may be of another type. */
static const char *condition_on_target(il_reading *reading, const range *wanted)
{
    const il_target *target = reading->target;
    const il_column *loaded =
        il_target_column(target, il_origin_chosen(reading->origin, reading->cursor));
    if (!loaded || !reading->appetite->range || target->is_empty || target->is_virtual)
        return NULL;
    il_origin held = {
        .db = target->db, .sql = il_sql_within(&target->sql), .label = target->table.label};
    il_column column = *loaded;
    held.within = il_expand(&held.sql, "$slice");
    il_let(&held.sql, "source", target->table.sql);
    column.expr = il_expand_for(&held.sql, &column, "$target.#");
    return condition_on(&held, &column, wanted);
}

static bool check_order(il_reading *reading, const range *wanted)
{
    il_cursor cursor;
    if (!wanted->from || !wanted->to ||
        !il_cursor_open(&cursor, reading->origin, reading->cursor, IL_CURSOR_UNDECIDED) ||
        !il_cursor_decide(&cursor, wanted->from))
        return il_ok(reading->cx);
    const char *from = il_cursor_value(&cursor, wanted->from);
    const char *to = il_cursor_value(&cursor, wanted->to);
    if (from && to && il_cursor_compare(&cursor, from, to) > 0)
        return il_fail(reading->cx, INCLOAD_ERROR_USAGE,
                       "the window ends at %s, before it starts at %s", wanted->to, wanted->from);
    return true;
}

static bool plan(il_reading *reading)
{
    const il_window *window = &reading->capture->window;
    range wanted = {window->from, window->to, false};
    bool reads_all = false;
    reading->after = reading->from_start ? (il_position){0} : reading->before;
    if (window->kind == IL_WINDOW_ROLLING ? !roll(reading, &wanted, &reads_all)
                                          : !check_order(reading, &wanted))
        return false;
    const char *in_range = condition_on(reading->origin, reading->cursor, &wanted);
    reading->plan = (il_plan){.scope = IL_SCOPE_RANGE,
                              .where = reads_all ? "1 = 1" : in_range,
                              .repeats = true,
                              .range = in_range,
                              .range_in_target = condition_on_target(reading, &wanted)};
    return il_ok(reading->cx);
}

static const il_capture_kind by_window = {.gives = IL_SCOPE_RANGE, .open = open, .plan = plan};

incload_capture *incload_capture_new_window(incload_source *source, const char *column)
{
    incload_capture *capture = il_capture_new(&by_window, source);
    if (capture)
        capture->column = il_object_text(&capture->object, column, "window's column");
    return capture;
}

static bool is_window(incload_capture *capture)
{
    return il_capture_is(capture, &by_window, "only a window capture has a range or a time zone");
}

void incload_capture_set_range(incload_capture *capture, const char *from, const char *to)
{
    if (!is_window(capture))
        return;
    capture->window.kind = IL_WINDOW_GIVEN;
    capture->window.from = il_copy(&capture->object.cx, from);
    capture->window.to = il_copy(&capture->object.cx, to);
}

void incload_capture_set_last(incload_capture *capture, uint32_t count, incload_period period)
{
    if (!is_window(capture) ||
        !il_object_choice(&capture->object, (int)period, 0, INCLOAD_PERIOD_QUARTERS, "period"))
        return;
    capture->window.kind = IL_WINDOW_ROLLING;
    capture->window.count = count;
    capture->window.period = period;
}

void incload_capture_set_time_zone(incload_capture *capture, const char *zone)
{
    if (is_window(capture))
        capture->window.zone = il_object_text(&capture->object, zone, "time zone");
}
