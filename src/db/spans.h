/* Sets of row numbers, as sorted ranges. Their memory belongs to a context. */
#ifndef IL_DB_SPANS_H
#define IL_DB_SPANS_H

#include "db/db.h"

typedef struct il_span {
    int64_t first;
    int64_t last;
} il_span;

typedef struct il_spans {
    const il_span *at;
    size_t count;
} il_spans;

/* Reads the columns first_id and last_id of a query. The connection must be in a transaction. */
bool il_spans_query(const il_sql *sql, incload_db *db, const char *template, il_spans *spans);
/* Binds $islands(query): the same two columns for the runs of consecutive `id` in that query. */
void il_spans_bind(il_sql *sql);

il_spans il_spans_minus(il_context *cx, il_spans spans, il_spans other);
/* Takes as many off the front as one statement should have. */
il_spans il_spans_take(il_spans *spans);
/* An item for each span, in parentheses. It can use $first and $last. */
const char *il_spans_list(const il_sql *sql, il_spans spans, const char *item,
                          const char *separator);
/* The condition that a number, which is a template, lies in one of them. */
const char *il_spans_condition(const il_sql *sql, il_spans spans, const char *number);

/* The same for all that lies between the first and the last. */
const char *il_spans_bounds(const il_sql *sql, il_spans spans, const char *number);
/* The stored form is `1-5,9-9`. NULL reads as no spans. */
const char *il_spans_write(il_context *cx, il_spans spans);
il_spans il_spans_read(il_context *cx, const char *text);

#endif
