/* The watermark capture: its position, its store, and marks that others set. */
#include "capture/notes.h"
#include "capture/tracker.h"

static bool recall(il_reading *reading)
{
    il_tracker *t = reading->own = il_alloc(reading->cx, 1, sizeof *t);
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
    const il_tracker *t = reading->own;
    return t->settings->store ? t->stored_mark : reading->before.mark;
}

static const char *from_floor(const il_tracker *t, const char *floor)
{
    il_sql sql = il_sql_within(&t->cursor.sql);
    il_let(&sql, "near", il_cursor_near(&t->cursor, floor));
    il_let(&sql, "stamped", il_cursor_from(&t->cursor, floor));
    return il_expand(&sql, "$near AND ($stamped OR $cursor IS NULL)");
}

const char *il_watermark_recent(const il_reading *reading)
{
    const il_tracker *t = reading->own;
    return from_floor(t, t->new.floor);
}

const char *il_watermark_settled(const il_reading *reading)
{
    const il_tracker *t = reading->own;
    return t->new.stragglers ? NULL : t->new.floor;
}

const char *il_watermark_since(const il_reading *reading, const char *settled)
{
    const il_tracker *t = reading->own;
    const char *floor = il_cursor_value(&t->cursor, settled);
    return floor && il_cursor_compare(&t->cursor, t->new.seen, floor) >= 0 ? from_floor(t, floor)
                                                                           : NULL;
}

void il_watermark_forget_tallies(il_reading *reading)
{
    const char *notes = il_notes_outside(reading->cx, reading->after.progress, "recent=");
    reading->after.progress = il_notes_outside(reading->cx, notes, "unstamped=");
}

static bool open(il_reading *reading)
{
    const il_tracker *t = reading->own;
    reading->cursor = il_origin_column(reading->origin, t->settings->cursor, "cursor");
    return reading->cursor != NULL;
}

static const char *chosen_mark(il_tracker *t, const char *mark)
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
    il_tracker *t = reading->own;
    if (!il_tracker_keeps_mark(t))
        return il_fail(reading->cx, INCLOAD_ERROR_USAGE, "this watermark keeps no mark to move");
    reading->after = (il_position){0};
    if (mark && il_cursor_open(&t->cursor, reading->origin, reading->cursor, IL_CURSOR_UNDECIDED))
        reading->after.mark = chosen_mark(t, mark);
    return il_ok(reading->cx);
}

/* Follows a mark that someone else set. A store that merely missed its update looks the same, and
 * going back to its mark only reads some rows again. */
static bool follow(il_tracker *t, const char *mark)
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

bool il_tracker_restore(il_reading *reading)
{
    il_tracker *t = reading->own;
    const char *mark = il_watermark_current(reading);
    t->new.shape = il_origin_shape(reading->origin, reading->target->loaded);
    if (!il_progress_read(reading->cx, &t->old,
                          il_tracker_keeps_mark(t) ? reading->before.progress : NULL))
        return false;
    t->new.incarnation = reading->origin->table.incarnation;
    bool remade = t->old.incarnation && t->new.incarnation && !reading->has_moved &&
                  !il_same_text(t->old.incarnation, t->new.incarnation);
    bool is_void = reading->from_start || remade ||
                   (t->old.shape && !il_same_text(t->old.shape, t->new.shape));
    if (!il_cursor_open(&t->cursor, reading->origin, reading->cursor,
                        is_void ? IL_CURSOR_UNDECIDED : t->old.form))
        return false;
    reading->before.mark = il_tracker_keeps_mark(t) ? mark : NULL;
    if (is_void || !il_tracker_keeps_mark(t))
        t->old = (il_progress){0};
    else if (!il_same_text(mark, t->old.mark))
        return follow(t, mark);
    return true;
}

static bool acknowledge(il_reading *reading)
{
    il_tracker *t = reading->own;
    if (!t->settings->store || il_same_text(t->stored_mark, reading->after.mark))
        return true;
    return il_store_write(&t->store, reading->after.mark) ||
           il_explain(reading->cx,
                      "the rows are loaded, but the watermark's store was not updated: ",
                      "; the next run makes up for that");
}

static const il_capture_kind by_watermark = {.rereads = true,
                                             .recall = recall,
                                             .open = open,
                                             .sample = il_tracker_sample,
                                             .plan = il_tracker_plan,
                                             .acknowledge = acknowledge};

incload_capture *incload_capture_new_watermark(incload_source *source, incload_watermark *watermark)
{
    incload_capture *capture = il_capture_new(&by_watermark, source);
    if (capture)
        capture->watermark = il_object_attach(&capture->object, watermark, "capture's watermark");
    return capture;
}
