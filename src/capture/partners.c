#include "capture/partners.h"

#include "base/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_ROWS = 5000, DIGITS = 16 };

typedef struct walk {
    il_reading *related;
    il_buffer digests;
    const char *known; /* sorted */
    il_buffer *lists;  /* of the new rows' values, one for each column of the join */
} walk;

static int compare(const void *a, const void *b)
{
    return memcmp(a, b, DIGITS);
}

static void list_row(walk *w, const il_block *block, size_t row)
{
    const il_origin *origin = w->related->origin;
    il_columns joins = w->related->joins;
    for (size_t i = 0; i < joins.count; i++) {
        const il_column *column = il_columns_find(origin->chosen, joins.at[i].name);
        il_value value = il_block_get(block, row, (size_t)(column - origin->chosen.at));
        il_buffer_add_text(&w->lists[i], w->lists[i].length ? ", " : "");
        il_buffer_add_text(&w->lists[i],
                           value.form ? il_value_literal(&origin->sql, column, value) : "NULL");
    }
}

static void digest_row(walk *w, const il_block *block, size_t row)
{
    char text[DIGITS + 1];
    uint64_t digest = 0;
    for (size_t i = 0; i < block->columns; i++)
        digest = il_digest_value(digest, il_block_get(block, row, i));
    (void)snprintf(text, sizeof text, "%016" PRIx64, digest);
    if (!w->lists)
        il_buffer_add(&w->digests, text, DIGITS);
    else if (!bsearch(text, w->known, strlen(w->known) / DIGITS, DIGITS, compare))
        list_row(w, block, row);
}

/* Returns false, with no failure, if there are too many. */
static bool walk_rows(walk *w, const char *where)
{
    il_origin *origin = w->related->origin;
    il_context *cx = w->related->cx;
    il_select select = {.from = il_expand(&origin->sql, "$source"),
                        .where = where,
                        .columns = origin->chosen,
                        .unique = origin->table.key};
    il_sql sql = il_select_scope(cx, origin->db, &select);
    if (il_query_int(&sql, "SELECT COUNT(*) FROM $source WHERE $wanted") > MOST_ROWS)
        return false;
    il_stream *stream = il_stream_open(cx, origin->db, &select);
    il_block block = {0};
    while (stream && il_stream_read(cx, stream, &block) && block.rows)
        for (size_t row = 0; row < block.rows; row++)
            digest_row(w, &block, row);
    il_block_free(&block);
    il_stream_close(stream);
    return il_ok(cx);
}

static const char *condition_for_new_rows(il_reading *related, const char *known)
{
    il_context *cx = related->cx;
    const char *condition = il_format(cx, "(%s)", related->plan.where);
    walk w = {.related = related,
              .known = known,
              .lists = il_alloc(cx, related->joins.count, sizeof(il_buffer))};
    if (!w.lists)
        return NULL;
    bool narrows = walk_rows(&w, condition);
    bool has_any = w.lists[0].length > 0;
    for (size_t i = 0; i < related->joins.count; i++) {
        const char *list = il_buffer_finish(cx, &w.lists[i]);
        if (narrows)
            condition =
                il_format(cx, "%s AND %s IN (%s)", condition, related->joins.at[i].expr, list);
    }
    return !narrows || has_any ? condition : NULL;
}

const char *il_partners_narrow(il_reading *related, bool wanted, const char **digests)
{
    const char *condition = wanted ? related->plan.where : NULL;
    if (related->origin->has_markers || !related->after.progress)
        return condition;
    if (wanted && *digests)
        condition = condition_for_new_rows(related, *digests);
    walk w = {.related = related};
    if (walk_rows(&w, il_watermark_recent(related)) && w.digests.length)
        qsort(w.digests.data, w.digests.length / DIGITS, DIGITS, compare);
    *digests = il_buffer_finish(related->cx, &w.digests);
    return condition;
}
