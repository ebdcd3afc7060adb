/* For drivers that hold a whole result in memory: the result, cut into many small ones.
 *
 * A small result is read at once. A large one is paged on a unique key. Without one it is
 * streamed if the driver can and nothing else needs the connection. Else it is first spooled into a
 * numbered temporary table, or where that is not possible, read in hash slices. */
#ifndef IL_DB_PAGES_H
#define IL_DB_PAGES_H

#include "db/stream.h"

/* How wide rows can be. */
typedef struct il_breadth {
    size_t bytes; /* of a typical row, without its long columns */
    il_columns long_columns;
} il_breadth;

il_breadth il_breadth_of(il_context *cx, il_columns columns);

/* Binds $selected, and $select_row to what is fetched for those columns. */
void il_bind_row(il_sql *sql, il_columns columns);

typedef struct il_pages {
    il_sql *sql;
    il_breadth breadth;
    il_columns key;  /* selected after the values */
    il_buffer after; /* the condition for the rows that are still to come */
    size_t slices;
    size_t next_slice;
    bool spooled;
    bool streamed;
} il_pages;

/* @p sql is the select's scope, which this changes. */
bool il_pages_plan(il_pages *pages, il_sql *sql, const il_select *select, const incload_db *db);

/* Writes the next statement and the number of rows that it asks for; false at the end. */
bool il_pages_next(il_pages *pages, bool last_was_full, il_buffer *statement, size_t *limit);

/* Takes note of the key of a full page's last row. */
void il_pages_continue_after(il_pages *pages, const il_value *key);
void il_pages_close(il_pages *pages);

#endif
