/* An update does not send a large value that it left as it was. It is taken from the row's previous
 * change, if the backlog has that. If not, the row says which key had it before the backlog began,
 * and the merge looks there. */
#include "capture/backlog.h"

#include "base/digest.h"
#include "base/file.h"
#include "lane/index.h"

typedef struct completion {
    il_backlog *backlog; /* is written anew */
    il_backlog old;
    il_backlog previous; /* reads what has been written */
    il_index places;     /* from a key to where its last row was written, plus one */
    il_buffer list;
    bool *is_left;
    il_columns evaluated;
} completion;

il_value il_unsent_list(il_buffer *list, const il_value *row, size_t count)
{
    list->length = 0;
    for (size_t i = 0; i < count; i++) {
        char item[24];
        if (!row[i].data)
            il_buffer_add(
                list, item,
                (size_t)snprintf(item, sizeof item, "%s%zu,", list->length ? "" : ",", i));
    }
    return list->length ? (il_value){list->data, list->length, IL_AS_TEXT}
                        : (il_value){"", 0, IL_NULL};
}

static uint64_t digest_key(const il_backlog *backlog, const il_value *row, bool earlier)
{
    il_columns names = backlog->follower->reading->origin->earlier;
    uint64_t digest = 0;
    for (size_t i = 0; i < names.count; i++) {
        size_t own =
            (size_t)(il_columns_find(backlog->layout, names.at[i].name) - backlog->layout.at);
        digest = il_digest_value(
            digest, row[earlier ? il_backlog_hidden(backlog, IL_HIDDEN_EARLIER) + i : own]);
    }
    return digest ? digest : 1;
}

/* Reads the last row that was written for a key into `previous`; false if there is none. */
static bool find_previous(il_context *cx, completion *c, uint64_t key)
{
    FILE *file = c->backlog->file;
    uint64_t place = il_index_get(&c->places, key);
    if (place && (fseeko(file, (off_t)place - 1, SEEK_SET) != 0 ||
                  !il_backlog_read(cx, &c->previous, file) || fseeko(file, 0, SEEK_END) != 0))
        return il_fail_temporary_file(cx);
    return place != 0;
}

/* SQL sees the table's value in the place of an unsent one. That is wrong once a later change has
 * replaced it, and matters where every change counts. */
static bool check_still_in_table(il_context *cx, completion *c, const il_value *row, bool is_put)
{
    if (!c->evaluated.count || !find_previous(cx, c, digest_key(c->backlog, row, false)))
        return il_ok(cx);
    IL_EACH (column, c->evaluated) {
        size_t i =
            (size_t)(il_columns_find(c->backlog->layout, column->name) - c->backlog->layout.at);
        if (!c->previous.values[i].data && (row[i].data || !is_put))
            return il_fail(
                cx, INCLOAD_ERROR_UNSUPPORTED,
                "a filter or expression needs a large value of %s that the log did not send, and "
                "%s no longer has; give it REPLICA IDENTITY FULL,"
                " and uninstall the pipeline to start anew",
                column->name, c->backlog->follower->reading->origin->label);
    }
    return true;
}

static bool inherit(il_context *cx, completion *c, il_value *row)
{
    il_backlog *backlog = c->backlog;
    size_t stored = il_origin_stored(backlog->follower->reading->origin).count;
    bool has_previous = find_previous(cx, c, digest_key(backlog, row, true));
    for (size_t i = 0; i < backlog->layout.count; i++) {
        if (has_previous && (!row[i].data || i >= il_backlog_hidden(backlog, IL_HIDDEN_EARLIER)))
            row[i] = c->previous.values[i];
        c->is_left[i] |= !row[i].data;
    }
    row[il_backlog_hidden(backlog, IL_HIDDEN_UNSENT)] = il_unsent_list(&c->list, row, stored);
    return c->list.failed ? il_fail_memory(cx) : il_ok(cx);
}

static bool rewrite(il_context *cx, completion *c)
{
    il_backlog *backlog = c->backlog;
    il_value *row = c->old.values;
    if (fseek(c->old.file, 0, SEEK_SET) != 0)
        return il_fail_temporary_file(cx);
    while (il_ok(cx) && il_backlog_read(cx, &c->old, c->old.file)) {
        bool is_put = *row[il_backlog_hidden(backlog, IL_HIDDEN_OPERATION)].data == '0' + IL_PUT;
        if (!check_still_in_table(cx, c, row, is_put) ||
            (il_backlog_is_incomplete(backlog, row) && !inherit(cx, c, row)))
            return false;
        il_entry entry = {digest_key(backlog, row, false),
                          backlog->file ? (uint64_t)ftello(backlog->file) + 1 : 1};
        if (il_backlog_write(backlog, row) && is_put)
            il_index_put(&c->places, &entry, 1);
    }
    return il_ok(cx);
}

bool il_backlog_complete(il_backlog *backlog)
{
    il_reading *reading = backlog->follower->reading;
    il_context *cx = reading->cx;
    completion c = {.backlog = backlog,
                    .old = *backlog,
                    .is_left = il_alloc(cx, backlog->layout.count, sizeof(bool))};
    IL_EACH (column, il_origin_stored(reading->origin))
        if ((reading->appetite->trail || reading->appetite->dated) &&
            il_origin_evaluates(reading->origin, column))
            il_columns_add(cx, &c.evaluated, column);
    il_backlog_open(backlog, backlog->follower, backlog->generated);
    if (il_backlog_open(&c.previous, backlog->follower, backlog->generated) && c.is_left &&
        il_index_open(&c.places, cx, c.old.rows) && rewrite(cx, &c))
        for (size_t i = 0; i < backlog->layout.count; i++)
            if (c.is_left[i])
                il_columns_add(cx, &reading->plan.unsent, &backlog->layout.at[i]);
    il_index_close(&c.places);
    il_backlog_close(&c.old);
    il_backlog_close(&c.previous);
    il_buffer_free(&c.list);
    return il_ok(cx);
}
