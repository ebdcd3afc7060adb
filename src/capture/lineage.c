#include "capture/lineage.h"

#include "base/digest.h"
#include "base/file.h"

static il_context *context_of(const il_lineages *l)
{
    return l->rows.follower->reading->cx;
}

/* A row's earlier key is its own, unless it has another. */
static uint64_t digest_key(const il_backlog *backlog, const il_value *row, bool earlier)
{
    il_columns names = backlog->follower->reading->origin->earlier;
    const il_value *was = row + il_backlog_hidden(backlog, IL_HIDDEN_EARLIER);
    uint64_t digest = 0;
    for (size_t i = 0; i < names.count; i++)
        digest = il_digest_value(digest, earlier && was[i].form != IL_NULL
                                             ? was[i]
                                             : row[il_backlog_place(backlog, &names.at[i])]);
    return digest ? digest : 1;
}

static const il_value *row_at(il_lineages *l, uint64_t place)
{
    FILE *file = l->rows.file;
    if (!place)
        return NULL;
    off_t resumed = ftello(file);
    if (fseeko(file, (off_t)place - 1, SEEK_SET) == 0 &&
        il_backlog_read(context_of(l), &l->found, file) && fseeko(file, resumed, SEEK_SET) == 0)
        return l->found.values;
    il_record_temporary_file(context_of(l));
    return NULL;
}

static void note(il_index *index, uint64_t key, uint64_t value)
{
    il_index_put(index, &(il_entry){key, value}, 1);
}

static bool inherit(il_lineages *l, il_value *row, uint64_t key)
{
    il_backlog *rows = &l->rows;
    const il_value *previous = row_at(l, il_index_get(&l->places, key));
    for (size_t i = 0; previous && i < rows->layout.count; i++)
        if (!row[i].data || i >= il_backlog_hidden(rows, IL_HIDDEN_EARLIER))
            row[i] = previous[i];
    row[il_backlog_hidden(rows, IL_HIDDEN_UNSENT)] =
        il_unsent_list(&l->list, row, il_origin_stored(rows->follower->reading->origin).count);
    return l->list.failed ? il_fail_memory(context_of(l)) : il_ok(context_of(l));
}

/* Each change ends the line of its row, and one that still has unsent values takes it up again. */
static bool trace_row(il_lineages *l, il_value *row)
{
    il_backlog *rows = &l->rows;
    il_operation operation = il_backlog_operation(rows, row);
    uint64_t place = rows->file ? (uint64_t)ftello(rows->file) + 1 : 1;
    uint64_t before = digest_key(rows, row, true);
    uint64_t after = digest_key(rows, row, false);
    uint64_t root = il_index_get(&l->roots, before);
    if (root) {
        note(&l->ends, root, 0);
        note(&l->roots, before, 0);
    }
    if (operation == IL_TRUNCATE)
        l->truncated = place;
    if (il_backlog_is_incomplete(rows, row) && inherit(l, row, before) &&
        il_backlog_is_incomplete(rows, row)) {
        root = digest_key(rows, row, true);
        note(&l->roots, after, root);
        note(&l->ends, root, place);
    }
    if (operation == IL_PUT)
        note(&l->places, after, place);
    return il_ok(context_of(l)) &&
           ((operation != IL_PUT && !rows->follower->reading->appetite->removals) ||
            il_backlog_write(rows, row));
}

bool il_lineages_trace(il_lineages *lineages, il_backlog *backlog)
{
    il_context *cx = backlog->follower->reading->cx;
    if (!il_backlog_open(&lineages->rows, backlog->follower, backlog->generated) ||
        !il_backlog_open(&lineages->found, backlog->follower, backlog->generated) ||
        !il_index_open(&lineages->places, cx, backlog->rows) ||
        !il_index_open(&lineages->roots, cx, backlog->incomplete_rows) ||
        !il_index_open(&lineages->ends, cx, backlog->incomplete_rows) ||
        !il_backlog_rewind(cx, backlog))
        return false;
    while (il_backlog_read(cx, backlog, backlog->file) && trace_row(lineages, backlog->values))
        continue;
    return il_ok(cx);
}

const il_value *il_lineages_last(il_lineages *lineages, const il_value *row)
{
    uint64_t place = il_index_get(&lineages->ends, digest_key(&lineages->rows, row, true));
    return place >= lineages->truncated ? row_at(lineages, place) : NULL;
}

void il_lineages_close(il_lineages *lineages)
{
    il_backlog_close(&lineages->rows);
    il_backlog_close(&lineages->found);
    il_index_close(&lineages->places);
    il_index_close(&lineages->roots);
    il_index_close(&lineages->ends);
    il_buffer_free(&lineages->list);
}
