/* An update does not send a large value that it left as it was. It is taken from the row's previous
 * change, if the backlog has that; else from the table, under the key that the row has by now. Once
 * a later change has replaced it, it is lost, and only the target can tell what was made of it. */
#include "capture/lineage.h"
#include "capture/usage.h"

typedef struct completion {
    il_backlog *backlog; /* is written anew */
    il_reading *reading;
    il_lineages lineages;
    il_usage usage;
    bool *is_unsent, *is_lost; /* in the present row */
    bool *is_recalled;         /* in any row, for each loaded column */
    il_buffer list;
} completion;

static void add_item(il_buffer *list, const char *sign, size_t place)
{
    char item[32];
    il_buffer_add(
        list, item,
        (size_t)snprintf(item, sizeof item, "%s%s%zu,", list->length ? "" : ",", sign, place));
}

il_value il_unsent_list(il_buffer *list, const il_value *row, size_t count)
{
    list->length = 0;
    for (size_t i = 0; i < count; i++)
        if (!row[i].data)
            add_item(list, "", i);
    return list->length ? (il_value){list->data, list->length, IL_AS_TEXT}
                        : (il_value){"", 0, IL_NULL};
}

/* A change that was rejected may have brought the value. */
static bool target_is_current(const il_reading *reading)
{
    return reading->appetite->remembers && !reading->state->has_rejects;
}

bool il_backlog_needs_the_present(const il_backlog *backlog)
{
    const il_reading *reading = backlog->follower->reading;
    il_usage usage;
    return backlog->incomplete_rows &&
           (!target_is_current(reading) || reading->origin->filter || reading->origin->flagged ||
            (il_usage_study(&usage, reading, backlog->generated) &&
             il_usage_evaluates(&usage, backlog->was_unsent)));
}

static size_t find_lost(const completion *c, const il_use *use)
{
    return il_usage_find(&c->usage, use, c->is_lost, true);
}

/* Lists the loaded columns that the target is to fill: those that read nothing but unsent values,
 * and so are what they were. Returns a lost value that another one needs, or SIZE_MAX. */
static size_t list_recalled(completion *c)
{
    bool is_lost = false;
    for (size_t i = 0; i < c->usage.count; i++) {
        const il_use *use = &c->usage.loaded[i];
        size_t lost = find_lost(c, use);
        bool is_kept = il_usage_find(&c->usage, use, c->is_unsent, false) == SIZE_MAX;
        if (lost != SIZE_MAX && !(is_kept && c->reading->appetite->remembers))
            return lost;
        if (lost != SIZE_MAX || (is_kept && use->is_copy && target_is_current(c->reading))) {
            add_item(&c->list, IL_UNSENT_RECALLED, i);
            c->is_recalled[i] = true;
        }
        is_lost |= lost != SIZE_MAX;
    }
    il_buffer_add_text(&c->list, is_lost ? IL_UNSENT_LOST "," : "");
    return SIZE_MAX;
}

static void locate(completion *c, il_value *row)
{
    il_columns key = c->reading->origin->earlier;
    const il_value *last = il_lineages_last(&c->lineages, row);
    for (size_t i = 0; i < c->usage.width; i++) {
        c->is_unsent[i] = !row[i].data;
        c->is_lost[i] = !row[i].data && (!last || last[i].data);
        c->backlog->was_unsent[i] |= !row[i].data;
    }
    for (size_t i = 0; last && i < key.count; i++)
        row[il_backlog_present_key(c->backlog) + i] =
            last[il_backlog_place(c->backlog, &key.at[i])];
}

/* A row that cannot be completed has a later change, so it is left out unless every change counts.
 * Returns whether to keep it. */
static bool complete_row(completion *c, il_value *row)
{
    const il_appetite *appetite = c->reading->appetite;
    il_backlog *backlog = c->backlog;
    locate(c, row);
    il_unsent_list(&c->list, row, c->usage.width);
    size_t decisive = find_lost(c, &c->usage.conditions);
    size_t lacking = decisive == SIZE_MAX ? list_recalled(c) : decisive;
    if (lacking != SIZE_MAX) {
        if (!appetite->trail && !appetite->dated)
            return false;
        backlog->lacking = backlog->layout.at[lacking].name;
        if (decisive != SIZE_MAX)
            return il_origin_refuse_lost_value(c->reading->origin, backlog->lacking);
        il_buffer_add_text(&c->list, IL_UNSENT_LACKING ",");
    }
    row[il_backlog_hidden(backlog, IL_HIDDEN_UNSENT)] =
        (il_value){c->list.data, c->list.length, IL_AS_TEXT};
    return !c->list.failed || il_fail_memory(c->reading->cx);
}

static bool rewrite(completion *c)
{
    il_context *cx = c->reading->cx;
    il_backlog *traced = &c->lineages.rows;
    il_backlog *backlog = c->backlog;
    il_value *row = backlog->values;
    if (!il_backlog_rewind(cx, traced))
        return false;
    while (il_ok(cx) && il_backlog_read(cx, traced, traced->file)) {
        for (size_t i = 0; i < backlog->layout.count; i++)
            row[i] = i < traced->layout.count ? traced->values[i] : (il_value){"", 0, IL_NULL};
        if (!il_backlog_is_incomplete(backlog, row) || complete_row(c, row))
            il_backlog_write(backlog, row);
    }
    return il_ok(cx);
}

static bool start_anew(il_backlog *backlog)
{
    il_context *cx = backlog->follower->reading->cx;
    il_columns key = backlog->follower->reading->origin->earlier;
    il_backlog_close(backlog);
    il_backlog_open(backlog, backlog->follower, backlog->generated);
    IL_EACH (column, key)
        il_columns_add(cx, &backlog->layout,
                       &(il_column){.name = il_format(cx, "incload_now_%td", column - key.at),
                                    .type = column->type});
    backlog->values = il_alloc(cx, backlog->layout.count, sizeof *backlog->values);
    return il_ok(cx);
}

bool il_backlog_complete(il_backlog *backlog)
{
    il_reading *reading = backlog->follower->reading;
    il_context *cx = reading->cx;
    il_columns loaded = reading->target->loaded;
    completion c = {.backlog = backlog,
                    .reading = reading,
                    .is_unsent = il_alloc(cx, backlog->layout.count, sizeof(bool)),
                    .is_lost = il_alloc(cx, backlog->layout.count, sizeof(bool)),
                    .is_recalled = il_alloc(cx, loaded.count, sizeof(bool))};
    if (il_usage_study(&c.usage, reading, backlog->generated) &&
        il_lineages_trace(&c.lineages, backlog) && start_anew(backlog) && rewrite(&c))
        for (size_t i = 0; i < loaded.count; i++)
            if (c.is_recalled[i])
                il_columns_add(cx, &reading->plan.unsent, &loaded.at[i]);
    il_lineages_close(&c.lineages);
    il_buffer_free(&c.list);
    return il_ok(cx);
}
