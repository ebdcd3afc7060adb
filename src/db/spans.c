#include "db/spans.h"

#include "db/stream.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SPANS_AT_ONCE = 200 };

static void add(il_buffer *out, int64_t first, int64_t last)
{
    il_buffer_add(out, &(il_span){first, last}, sizeof(il_span));
}

static int compare(const void *a, const void *b)
{
    int64_t left = ((const il_span *)a)->first;
    int64_t right = ((const il_span *)b)->first;
    return (left > right) - (left < right);
}

static il_spans finish(il_context *cx, il_buffer *buffer)
{
    size_t count = buffer->length / sizeof(il_span);
    if (count)
        qsort(buffer->data, count, sizeof(il_span), compare);
    const il_span *at = (const il_span *)(const void *)il_buffer_finish(cx, buffer);
    return (il_spans){at, il_ok(cx) ? count : 0};
}

static int64_t number_at(const il_block *block, size_t row, size_t column)
{
    return strtoll(il_block_get(block, row, column).data, NULL, 10);
}

bool il_spans_query(const il_sql *sql, incload_db *db, const char *template, il_spans *spans)
{
    il_type number = {.kind = IL_INT, .size = 64};
    il_column ends[] = {{.name = "first_id", .expr = "first_id", .type = number},
                        {.name = "last_id", .expr = "last_id", .type = number}};
    il_select select = {.from = il_format(sql->cx, "(%s) spans", il_expand(sql, template)),
                        .where = "1 = 1",
                        .columns = {ends, IL_COUNT(ends)}};
    il_stream *stream = il_stream_open(sql->cx, db, &select);
    il_block block = {0};
    il_buffer read = {0};
    while (stream && il_stream_read(sql->cx, stream, &block) && block.rows)
        for (size_t row = 0; row < block.rows; row++)
            add(&read, number_at(&block, row, 0), number_at(&block, row, 1));
    il_block_free(&block);
    il_stream_close(stream);
    *spans = finish(sql->cx, &read);
    return il_ok(sql->cx);
}

void il_spans_bind(il_sql *sql)
{
    il_let_template(sql, "islands",
                    "SELECT MIN(id) AS first_id, MAX(id) AS last_id"
                    "  FROM (SELECT id, id - ROW_NUMBER() OVER (ORDER BY id) AS island"
                    "          FROM ($1) ids) numbered GROUP BY island");
}

il_spans il_spans_minus(il_context *cx, il_spans spans, il_spans other)
{
    il_buffer left = {0};
    size_t next = 0;
    for (size_t i = 0; i < spans.count; i++) {
        il_span rest = spans.at[i];
        while (next < other.count && other.at[next].last < rest.first)
            next++;
        bool is_covered = false;
        for (size_t j = next; !is_covered && j < other.count && other.at[j].first <= rest.last;
             j++) {
            if (other.at[j].first > rest.first)
                add(&left, rest.first, other.at[j].first - 1);
            is_covered = other.at[j].last >= rest.last;
            rest.first = is_covered ? rest.first : other.at[j].last + 1;
        }
        if (!is_covered && rest.first <= rest.last)
            add(&left, rest.first, rest.last);
    }
    return finish(cx, &left);
}

il_spans il_spans_take(il_spans *spans)
{
    il_spans taken = {spans->at, spans->count < SPANS_AT_ONCE ? spans->count : SPANS_AT_ONCE};
    if (taken.count)
        *spans = (il_spans){spans->at + taken.count, spans->count - taken.count};
    return taken;
}

const char *il_spans_list(const il_sql *sql, il_spans spans, const char *item,
                          const char *separator)
{
    il_sql scope = il_sql_within(sql);
    il_buffer text = {0};
    char first[24];
    char last[24];
    il_let(&scope, "first", first);
    il_let(&scope, "last", last);
    for (size_t i = 0; i < spans.count; i++) {
        (void)snprintf(first, sizeof first, "%" PRId64, spans.at[i].first);
        (void)snprintf(last, sizeof last, "%" PRId64, spans.at[i].last);
        il_buffer_add_text(&text, i ? separator : "(");
        il_expand_into(&text, &scope, item);
    }
    il_buffer_add_text(&text, spans.count ? ")" : "1 = 0");
    return il_buffer_finish(sql->cx, &text);
}

const char *il_spans_bounds(const il_sql *sql, il_spans spans, const char *number)
{
    il_span all =
        spans.count ? (il_span){spans.at[0].first, spans.at[spans.count - 1].last} : (il_span){0};
    return il_spans_list(sql, (il_spans){&all, 1},
                         il_format(sql->cx, "%s BETWEEN $first AND $last", number), "");
}

/* Without the bounds, a planner that has no statistics scans the table for a long list. */
const char *il_spans_condition(const il_sql *sql, il_spans spans, const char *number)
{
    const char *each = il_spans_list(
        sql, spans, il_format(sql->cx, "%s BETWEEN $first AND $last", number), " OR ");
    return spans.count > 1
               ? il_format(sql->cx, "(%s AND %s)", il_spans_bounds(sql, spans, number), each)
               : each;
}

const char *il_spans_write(il_context *cx, il_spans spans)
{
    il_buffer text = {0};
    for (size_t i = 0; i < spans.count; i++) {
        char span[48];
        (void)snprintf(span, sizeof span, "%s%" PRId64 "-%" PRId64, i ? "," : "", spans.at[i].first,
                       spans.at[i].last);
        il_buffer_add_text(&text, span);
    }
    return il_buffer_finish(cx, &text);
}

il_spans il_spans_read(il_context *cx, const char *text)
{
    il_buffer read = {0};
    for (char *end = NULL; text && *text; text = *end == ',' ? end + 1 : NULL) {
        int64_t first = strtoll(text, &end, 10);
        add(&read, first, *end == '-' ? strtoll(end + 1, &end, 10) : first);
    }
    return finish(cx, &read);
}
