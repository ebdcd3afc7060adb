/* Cutting a table into ranges of its key. A bound is a value for each of the key's columns. */
#ifndef IL_DB_RANGES_H
#define IL_DB_RANGES_H

#include "db/stream.h"

/* The key must sort as it compares, and must come back from its own literal. */
bool il_key_can_bound(il_columns key);

/* The condition for the rows after a bound, or up to it. The columns have their expressions. */
const char *il_range_after(const il_sql *sql, il_columns key, const il_value *bound);
const char *il_range_up_to(const il_sql *sql, il_columns key, const il_value *bound);

/* The key of the last of the first @p rows rows; NULL if there are fewer, or it makes no bound. The
 * select's columns are the key. */
const il_value *il_range_bound(il_context *cx, incload_db *db, const il_select *select,
                               uint64_t rows);

/* The stored form. Reading gives NULL for a text that is no bound of this key. */
const char *il_bound_write(il_context *cx, il_columns key, const il_value *bound);
const il_value *il_bound_read(il_context *cx, il_columns key, const char *text);

#endif
