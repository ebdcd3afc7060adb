/* From the slot's messages to the rows of each pipeline's backlog. */
#include "capture/arrivals.h"
#include "capture/log.h"
#include "lane/lane.h"

#include <inttypes.h>
#include <stdlib.h>

/* A pipeline's part in the decoding. */
typedef struct listener {
    il_logged *log;
    bool skips; /* the present transaction */
    char time[IL_MOMENT_TEXT];
    size_t width; /* of the relation, as the log last described it */
    size_t room;
    size_t *places; /* of its columns among the origin's, or SIZE_MAX */
    il_value *sent;
    il_value *old_row, *new_row;
    il_buffer unsent;
    il_arrivals arrivals;
} listener;

typedef struct decoder {
    il_context *cx;
    il_stretch *stretch;
    listener *listeners;
    size_t count;
    uint64_t messages;
    int64_t committed; /* where the last transaction ended */
    bool has_stopped;
} decoder;

/* A snapshot is `xmin:xmax:open,open`. The log has only the low 32 bits of an id. */
static bool shows(const char *snapshot, uint32_t transaction)
{
    char *at = NULL;
    (void)strtoull(snapshot, &at, 10);
    uint32_t next = (uint32_t)strtoull(at + (*at != '\0'), &at, 10);
    if ((int32_t)(transaction - next) >= 0)
        return false;
    while (*at && at[1])
        if ((uint32_t)strtoull(at + 1, &at, 10) == transaction)
            return false;
    return true;
}

/* A change that was committed as the table was being read must not be dated before that. */
static void begin(listener *l, const il_message *message)
{
    const il_logged *log = l->log;
    const char *since = log->follower.since;
    il_moment time = {.year = 2000,
                      .month = 1,
                      .day = 1,
                      .nanosecond = (int32_t)(message->time % 1000000) * 1000};
    il_moment earliest;
    l->skips = message->position < (uint64_t)log->position ||
               (log->snapshot && shows(log->snapshot, message->transaction));
    il_moment_add(&time, message->time / 1000000);
    if (log->follower.reading->appetite->dated && since &&
        il_moment_parse(&earliest, since, strlen(since)) && il_moment_compare(&time, &earliest) < 0)
        time = earliest;
    memcpy(l->time + il_moment_write(l->time, &time, IL_SPELL_TIMESTAMP), "+00", sizeof "+00");
}

/* The table is described again after each ALTER, and at times without one. */
static bool learn_columns(il_context *cx, listener *l, il_message message)
{
    il_columns stored = il_origin_stored(l->log->follower.reading->origin);
    if (message.count > l->room) {
        l->room = message.count;
        l->places = il_alloc(cx, message.count, sizeof *l->places);
        l->sent = il_alloc(cx, message.count, sizeof *l->sent);
    }
    l->width = message.count;
    for (size_t i = 0; il_ok(cx) && i < message.count; i++) {
        const il_column *column = il_columns_find(stored, il_wire_column_name(&message.items));
        l->places[i] = column ? (size_t)(column - stored.at) : SIZE_MAX;
    }
    return il_ok(cx) && !message.items.is_spoiled;
}

static bool read_row(listener *l, il_wire wire, il_value *row)
{
    for (size_t i = 0; i < l->log->backlog.layout.count; i++)
        row[i] = (il_value){"", 0, IL_NULL};
    if (wire.left && !il_wire_row(wire, l->sent, l->width))
        return false;
    for (size_t i = 0; wire.left && i < l->width; i++)
        if (l->places[i] != SIZE_MAX)
            row[l->places[i]] = l->sent[i];
    return true;
}

static il_value text(const char *data)
{
    return (il_value){data, strlen(data), IL_AS_TEXT};
}

static bool write_row(listener *l, il_value *row, const char *letter, il_operation operation)
{
    static const char *const numbers[] = {"0", "1", "2", "3", "4", "5"};
    il_logged *log = l->log;
    il_reading *reading = log->follower.reading;
    il_value *change = row + il_origin_stored(reading->origin).count;
    char order[24];
    bool is_wanted = operation == IL_PUT || reading->appetite->removals;
    if (!is_wanted && !log->backlog.incomplete_rows) /* else it may take an unsent value away */
        return true;
    (void)snprintf(order, sizeof order, "%" PRId64, ++log->follower.order);
    change[IL_CHANGE_LETTER] = text(letter);
    change[IL_CHANGE_ORDER] = text(order);
    change[IL_CHANGE_TIME] = text(l->time);
    row[il_backlog_hidden(&log->backlog, IL_HIDDEN_OPERATION)] = text(numbers[operation]);
    reading->plan.removes |= is_wanted && operation != IL_PUT;
    reading->plan.truncates |= is_wanted && operation == IL_TRUNCATE;
    return il_backlog_write(&log->backlog, row);
}

static bool key_has_changed(const listener *l)
{
    IL_EACH (column, l->log->key) {
        il_value before = l->old_row[il_backlog_place(&l->log->backlog, column)];
        il_value after = l->new_row[il_backlog_place(&l->log->backlog, column)];
        if (before.form != after.form || before.length != after.length ||
            (before.length && memcmp(before.data, after.data, before.length) != 0))
            return true;
    }
    return false;
}

static bool note_unsent(il_context *cx, listener *l, bool has_old)
{
    const il_backlog *backlog = &l->log->backlog;
    const il_origin *origin = l->log->follower.reading->origin;
    size_t stored = il_origin_stored(origin).count;
    for (size_t i = 0; i < stored; i++) {
        if (!l->new_row[i].data && l->old_row[i].form != IL_NULL)
            l->new_row[i] = l->old_row[i];
        backlog->was_unsent[i] |= !l->new_row[i].data;
    }
    il_value list = il_unsent_list(&l->unsent, l->new_row, stored);
    if (l->unsent.failed)
        return il_fail_memory(cx);
    if (list.form == IL_NULL && !(has_old && backlog->incomplete_rows))
        return true;
    if (!origin->earlier.count)
        return il_fail(
            cx, INCLOAD_ERROR_UNSUPPORTED,
            "the log lacks a large value of %s from before its replica identity was changed; "
            "uninstall the pipeline to start anew",
            origin->label);
    l->new_row[il_backlog_hidden(backlog, IL_HIDDEN_UNSENT)] = list;
    for (size_t i = 0; i < origin->earlier.count; i++)
        l->new_row[il_backlog_hidden(backlog, IL_HIDDEN_EARLIER) + i] =
            (has_old ? l->old_row : l->new_row)[il_backlog_place(backlog, &origin->earlier.at[i])];
    return true;
}

/* Writes the rows that wait, up to the one with this number. */
static bool admit(il_context *cx, listener *l, uint64_t last)
{
    for (il_value *row = NULL; (row = il_arrivals_take(&l->arrivals, last));)
        if (!write_row(l, row, "I", IL_PUT))
            break;
    return il_ok(cx);
}

static bool write_new_row(listener *l, bool brings_key)
{
    return brings_key && l->log->holds_arrivals
               ? il_arrivals_add(&l->arrivals, l->new_row)
               : write_row(l, l->new_row, brings_key ? "I" : "U", IL_PUT);
}

static bool change(il_context *cx, listener *l, const il_message *message)
{
    bool has_old = message->old_row.left > 0;
    if (!read_row(l, message->old_row, l->old_row) || !read_row(l, message->new_row, l->new_row) ||
        (message->kind == 'U' && !note_unsent(cx, l, has_old)) ||
        (has_old && l->log->holds_arrivals &&
         !admit(cx, l, il_arrivals_find(&l->arrivals, l->old_row))))
        return false;
    bool leaves = message->kind == 'D' || (has_old && key_has_changed(l));
    return (!leaves ||
            write_row(l, l->old_row, "D", message->old_is_whole ? IL_DELETE : IL_GONE)) &&
           (message->kind == 'D' || write_new_row(l, message->kind == 'I' || leaves));
}

static bool truncates(listener *l, il_message message)
{
    for (size_t i = 0; i < message.count; i++)
        if (il_wire_relation(&message.items) == l->log->relation)
            return true;
    return false;
}

static bool hear(il_context *cx, listener *l, const il_message *message)
{
    if (message->kind == 'B')
        begin(l, message);
    if ((message->kind == 'C' || message->kind == 'T') && l->log->holds_arrivals &&
        !admit(cx, l, UINT64_MAX))
        return false;
    if (message->kind == 'T' && !l->skips && truncates(l, *message))
        return read_row(l, (il_wire){0}, l->new_row) && write_row(l, l->new_row, "T", IL_TRUNCATE);
    if (message->relation != l->log->relation)
        return true;
    return message->kind == 'R' ? learn_columns(cx, l, *message)
                                : l->skips || change(cx, l, message);
}

/* Returns whether to go on. */
static bool decode(void *self, il_value bytes)
{
    decoder *d = self;
    il_message message;
    bool is_sound = il_message_parse(&message, bytes);
    d->messages++;
    d->has_stopped = message.kind == 'B' && !shows(d->stretch->snapshot, message.transaction);
    if (message.kind == 'C')
        d->committed = (int64_t)message.position;
    for (size_t i = 0; is_sound && !d->has_stopped && i < d->count; i++)
        is_sound = hear(d->cx, &d->listeners[i], &message);
    if (!is_sound)
        il_record(d->cx, INCLOAD_ERROR_DATABASE,
                  "the slot gave a message that is not of pgoutput's protocol");
    return is_sound && !d->has_stopped;
}

static bool gather_listeners(decoder *d, il_logged *log)
{
    size_t most = 0;
    IL_EACH_LOGGED (member, log)
        most++;
    d->listeners = il_alloc(d->cx, most, sizeof *d->listeners);
    for (il_logged *member = log->first; d->listeners && member; member = member->next) {
        size_t width = member->backlog.layout.count;
        if (!il_follower_reads_changes(&member->follower))
            continue;
        listener *l = &d->listeners[d->count++];
        *l = (listener){.log = member,
                        .old_row = il_alloc(d->cx, width, sizeof(il_value)),
                        .new_row = il_alloc(d->cx, width, sizeof(il_value))};
        if (member->holds_arrivals)
            il_arrivals_open(&l->arrivals, &member->backlog, member->identity);
    }
    return il_ok(d->cx);
}

static bool read_messages(decoder *d, il_logged *log)
{
    il_sql sql = il_sql_within(&log->slot_sql);
    il_column data = {.name = "data", .expr = "data", .type = {.kind = IL_BINARY}};
    il_let_count(&sql, "position", (uint64_t)d->stretch->end);
    il_let(&sql, "step",
           d->stretch->step ? il_format(d->cx, "%" PRIu32, d->stretch->step) : "NULL");
    il_select select = {.from = il_expand(&sql, "$log_messages"),
                        .where = "1 = 1",
                        .columns = il_columns_of(&data)};
    const il_reading *reading = log->follower.reading;
    if (!reading->odbc_only &&
        il_copy_values(d->cx, reading->origin->db,
                       il_expand(&sql, "SELECT data FROM $log_messages"), decode, d) != IL_DECLINED)
        return il_ok(d->cx);
    il_stream *stream = il_stream_open(d->cx, reading->origin->db, &select);
    il_block block = {0};
    while (stream && !d->has_stopped && il_stream_read(d->cx, stream, &block) && block.rows)
        for (size_t row = 0; row < block.rows && !d->has_stopped && il_ok(d->cx); row++)
            decode(d, il_block_get(&block, row, 0));
    il_block_free(&block);
    il_stream_close(stream);
    return il_ok(d->cx);
}

bool il_log_decode(il_logged *log, il_stretch *stretch)
{
    decoder d = {.cx = log->sql.cx, .stretch = stretch, .committed = log->first->confirmed};
    bool reads = gather_listeners(&d, log) && d.count && stretch->end > d.committed &&
                 read_messages(&d, log);
    for (size_t i = 0; i < d.count; i++) {
        il_buffer_free(&d.listeners[i].unsent);
        il_arrivals_close(&d.listeners[i].arrivals);
    }
    stretch->was_cut = !d.has_stopped && stretch->step && d.messages >= stretch->step;
    if (!reads || d.has_stopped || stretch->was_cut || d.committed > stretch->end)
        stretch->end = d.committed;
    return il_ok(d.cx);
}
