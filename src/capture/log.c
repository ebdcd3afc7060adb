/* The log capture: what it asks of a table, and its position. */
#include "capture/log.h"

#include <inttypes.h>
#include <stdlib.h>

/* Storing a position is itself written to the log, if the target is on the same server. So a poll
 * that finds nothing moves on only over more than that. */
enum { DEFAULT_STEP = 1000000, WORTH_MOVING = 16384, LONGEST_NAME = 63 };

static il_logged *open_slot(il_reading *reading)
{
    il_logged *log = reading->own = il_alloc(reading->cx, 1, sizeof *log);
    if (!log)
        return NULL;
    log->slot_sql = il_db_sql(reading->cx, reading->origin->db);
    if (!il_sql_has(&log->slot_sql, "log_messages") ||
        log->slot_sql.session->dialect == &il_dialect_generic) {
        il_record(
            reading->cx, INCLOAD_ERROR_UNSUPPORTED,
            "only PostgreSQL's log can be read, and through its own dialect; use a subscription");
        return NULL;
    }
    il_let_value(&log->slot_sql, "slot", reading->capture->slot);
    il_let_name(&log->slot_sql, "publication", reading->capture->slot);
    reading->label = il_format(reading->cx, "log slot %s", reading->capture->slot);
    return log;
}

/* The table's columns that a query names; each gets the query's second value as its expression. */
static il_columns list_columns(il_logged *log, const il_table *table, const char *query)
{
    il_columns listed = {0};
    il_rows rows;
    il_query(&log->sql, query, &rows);
    for (size_t row = 0; row < rows.count; row++) {
        const il_column *column = il_columns_find(table->columns, il_rows_at(&rows, row, 0));
        if (column && il_columns_add(log->sql.cx, &listed, column))
            listed.at[listed.count - 1].expr = il_rows_at(&rows, row, 1);
    }
    return listed;
}

static bool describe(il_reading *reading)
{
    il_origin *origin = reading->origin;
    const il_table *table = &origin->table;
    il_logged *log = open_slot(reading);
    if (!log || !il_check_followable(&log->slot_sql, table) ||
        !il_check_no_row_is_hidden(&log->slot_sql, table))
        return false;
    log->sql = il_table_scope(&log->slot_sql, table);
    il_let(&log->sql, "table", table->sql);
    if (!il_query_int(&log->sql, "$is_logged"))
        return il_fail(reading->cx, INCLOAD_ERROR_UNSUPPORTED,
                       "%s is unlogged, so the log has none of its changes; use a subscription",
                       table->label);
    log->relation = (uint32_t)strtoul(table->incarnation, NULL, 10);
    log->identity = list_columns(log, table, "$list_logged_identity");
    if (!log->identity.count)
        return il_fail(
            reading->cx, INCLOAD_ERROR_UNSUPPORTED,
            "%s has no replica identity, so publishing it would make its updates and deletes "
            "fail; give it a primary key, or REPLICA IDENTITY FULL",
            table->label);
    bool is_whole = log->identity.count == table->columns.count;
    return il_origin_follow(origin, IL_CHANGE_TIME, is_whole ? (il_columns){0} : log->identity);
}

static bool choose_key(il_logged *log, const il_reading *reading, il_columns generated)
{
    il_columns logged = il_columns_minus(reading->cx, log->identity, generated);
    bool is_logged = !reading->key.count || il_columns_cover(logged, reading->key);
    il_columns partition = il_columns_of((il_column *)reading->origin->partitioned_by);
    log->key = is_logged ? il_columns_plus(reading->cx, reading->key,
                                           il_columns_among(reading->cx, partition, logged))
                         : logged;
    if (is_logged || reading->appetite->trail || !reading->appetite->removals)
        return true;
    return il_fail(
        reading->cx, INCLOAD_ERROR_UNSUPPORTED,
        "the log has only (%s) of a row that %s deletes, which is not the key (%s); give the "
        "table that replica identity, or REPLICA IDENTITY FULL",
        il_columns_names(reading->cx, logged), reading->origin->label,
        il_columns_names(reading->cx, reading->key));
}

static bool shares_slot(const il_reading *a, const il_reading *b)
{
    return a->capture->kind == b->capture->kind &&
           il_same_text(a->capture->slot, b->capture->slot) &&
           il_same_text(a->origin->db->identity, b->origin->db->identity);
}

static bool link_members(il_reading *reading)
{
    il_logged *log = reading->own;
    il_logged **last = &log->first;
    for (const il_reading *other = reading->first; other; other = other->next) {
        if (!shares_slot(reading, other))
            continue;
        if (other->origin->db != reading->origin->db)
            return il_fail(reading->cx, INCLOAD_ERROR_USAGE,
                           "the pipelines of the slot %s must read over one connection",
                           reading->capture->slot);
        *last = other->own;
        last = &(*last)->next;
    }
    return true;
}

static bool key_is_always_unique(il_logged *log)
{
    const il_origin *origin = log->follower.reading->origin;
    return origin->earlier.count || (il_columns_cover(log->key, origin->table.key) &&
                                     !il_query_int(&log->sql, "$key_is_deferrable"));
}

static bool sample(il_reading *reading)
{
    il_context *cx = reading->cx;
    il_logged *log = reading->own;
    il_follower *f = &log->follower;
    il_columns generated = list_columns(log, &reading->origin->table, "$list_generated");
    if (!il_follower_restore(f, reading, "log") || !choose_key(log, reading, generated) ||
        !il_backlog_open(&log->backlog, f, generated) || !link_members(reading))
        return false;
    const il_appetite *appetite = reading->appetite;
    log->holds_arrivals = appetite->removals && (appetite->trail || appetite->dated) &&
                          log->key.count && !key_is_always_unique(log);
    log->position = il_note_number(cx, f->stored, "position", 0);
    log->snapshot = il_note(cx, f->stored, "snapshot");
    log->snapshot_end = il_note_number(cx, f->stored, "snapshot_end", 0);
    return log->next || il_slot_prepare(log);
}

/* A pipeline that reads its table whole stands at the snapshot, so the others must come as far. */
static uint32_t step_of(il_logged *log)
{
    uint32_t step = INT32_MAX;
    IL_EACH_LOGGED (member, log) {
        uint32_t own = member->follower.reloads ? 0 : member->follower.reading->capture->step;
        step = own < step ? own : step;
    }
    return step;
}

static bool decode_step(il_logged *log, il_stretch *stretch)
{
    il_stretch rest = {.snapshot = stretch->snapshot, .end = stretch->end};
    bool goes_on = false;
    if (!il_log_decode(log, stretch))
        return false;
    IL_EACH_LOGGED (member, log)
        goes_on |= stretch->was_cut && il_backlog_needs_the_present(&member->backlog);
    if (!goes_on)
        return il_ok(log->sql.cx);
    IL_EACH_LOGGED (member, log)
        member->position = stretch->end > member->position ? stretch->end : member->position;
    *stretch = rest;
    return il_log_decode(log, stretch);
}

static bool read_slot(il_logged *log)
{
    il_rows present;
    if (!il_query(&log->sql, "$log_present", &present))
        return false;
    int64_t flushed = il_rows_int(&present, 0, IL_PRESENT_FLUSHED);
    il_stretch stretch = {.snapshot = il_rows_at(&present, 0, IL_PRESENT_SNAPSHOT),
                          .end = flushed,
                          .step = step_of(log)};
    if (!decode_step(log, &stretch))
        return false;
    bool moves = stretch.was_cut || stretch.end - log->confirmed >= WORTH_MOVING;
    IL_EACH_LOGGED (member, log)
        moves |= member->backlog.rows || member->follower.reloads;
    IL_EACH_LOGGED (member, log) {
        if (moves && stretch.end > member->position)
            member->position = stretch.end;
        if (member->follower.reloads) {
            member->snapshot = stretch.snapshot;
            member->snapshot_end = il_rows_int(&present, 0, IL_PRESENT_WRITTEN);
        }
        member->follower.reading->lag =
            stretch.was_cut && flushed > stretch.end ? (uint64_t)(flushed - stretch.end) : 0;
    }
    return true;
}

static bool plan(il_reading *reading)
{
    il_context *cx = reading->cx;
    il_logged *log = reading->own;
    if ((log == log->first && !read_slot(log)) || !il_backlog_plan(&log->backlog))
        return false;
    if ((reading->plan.removes || reading->origin->filter) && !key_is_always_unique(log))
        il_follower_doubt_deletes(&log->follower);
    const char *notes = il_note_add_number(cx, NULL, "position", log->position);
    if (log->position < log->snapshot_end) {
        notes = il_note_add(cx, notes, "snapshot", log->snapshot);
        notes = il_note_add_number(cx, notes, "snapshot_end", log->snapshot_end);
    }
    uint64_t position = (uint64_t)log->position;
    return il_follower_finish(
        &log->follower, "1 = 1",
        il_format(cx, "%" PRIX64 "/%" PRIX64, position >> 32, position & UINT32_MAX), notes);
}

static bool acknowledge(il_reading *reading)
{
    il_logged *log = reading->own;
    return log->next || il_slot_advance(log) ||
           il_explain(reading->cx, "the rows are loaded, but the slot was not advanced: ",
                      "; the next run makes up for that");
}

static bool uninstall(il_reading *reading)
{
    il_logged *log = open_slot(reading);
    il_table table;
    return log && (!reading->capture->source->table ||
                   (il_table_find(&log->slot_sql, reading->origin->db,
                                  reading->capture->source->table, &table) &&
                    il_slot_leave(log, &table)));
}

static void close_backlog(il_reading *reading)
{
    il_logged *log = reading->own;
    if (log)
        il_backlog_close(&log->backlog);
}

static const il_capture_kind by_log = {.needs_snapshot = true,
                                       .waits_for_writers = true,
                                       .describe = describe,
                                       .sample = sample,
                                       .plan = plan,
                                       .acknowledge = acknowledge,
                                       .uninstall = uninstall,
                                       .close = close_backlog};

incload_capture *incload_capture_new_log(incload_source *source, const char *slot)
{
    incload_capture *capture = il_capture_new(&by_log, source);
    if (!capture)
        return NULL;
    capture->step = DEFAULT_STEP;
    capture->slot = slot = il_object_text(&capture->object, slot, "slot's name");
    if (slot[strspn(slot, "abcdefghijklmnopqrstuvwxyz0123456789_")] || strlen(slot) > LONGEST_NAME)
        il_record(&capture->object.cx, INCLOAD_ERROR_USAGE,
                  "a slot's name has at most 63 lower-case letters, digits and underscores");
    return capture;
}

void incload_capture_set_message_limit(incload_capture *capture, uint32_t messages)
{
    if (il_capture_is(capture, &by_log, "only a log capture has a message limit"))
        capture->step = messages;
}
