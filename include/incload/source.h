/** @file
 * The rows to load: a table, a view, a query, a stored procedure, or the host's own.
 */
#ifndef INCLOAD_SOURCE_H
#define INCLOAD_SOURCE_H

#include <incload/block.h>
#include <incload/db.h>

INCLOAD_BEGIN_DECLS

/** Where rows come from, and which of their columns are loaded. */
typedef struct incload_source incload_source;

/** Describe a table or view. It is looked up when a run begins. */
INCLOAD_API incload_source *incload_source_new_table(incload_db *db, const char *name);

/**
 * Describe one SELECT, whose columns have distinct names.
 *
 * A watermark wraps the query in its own conditions, unless the query has `:low` or `:high` where
 * the bounds belong, as in `WHERE o.updated_at >= :low OR c.updated_at >= :low`. Such a query
 * decides alone which rows have changed, those with a NULL cursor included.
 */
INCLOAD_API incload_source *incload_source_new_query(incload_db *db, const char *sql);

/**
 * Describe the result of a stored procedure on PostgreSQL, MariaDB or MySQL. @p call is its name
 * and arguments, such as `changed_orders(:low)`, where a watermark fills in the markers as for a
 * query. On PostgreSQL it is a function that returns rows, or a procedure with an INOUT refcursor,
 * whose argument is NULL. It may be called several times in a run, and once with NULL for the
 * markers.
 */
INCLOAD_API incload_source *incload_source_new_procedure(incload_db *db, const char *call);

/**
 * Describe rows that the host supplies; @p name stands for them in the state. A run calls @p fill
 * with an empty block until it adds no row. It takes a full, delta, batch or window capture. Its
 * filter and expressions are in the target's SQL.
 */
INCLOAD_API incload_source *incload_source_new_rows(const char *name, incload_block_callback fill,
                                                    void *context);

/**
 * Give the host's rows their next column. @p size is the most characters, bytes or decimal digits,
 * or 0 for no limit, and @p scale a decimal's digits after the point.
 */
INCLOAD_API void incload_source_declare_column(incload_source *source, const char *name,
                                               incload_type type, uint32_t size, uint32_t scale);

/**
 * Load only the columns that are added, in this order. @p rename is the column's name in the
 * target, or NULL to keep it. Keys, cursors, flags and filters use the source's own names.
 */
INCLOAD_API void incload_source_add_column(incload_source *source, const char *name,
                                           const char *rename);

/**
 * Also load a column that the source computes, such as `price * quantity`, in place of any of that
 * name. It can be a key, a cursor or a flag. Like the filter, it is sent as written.
 */
INCLOAD_API void incload_source_add_expression(incload_source *source, const char *name,
                                               const char *sql);

/** Also load a column that has one value, in place of any of that name. @p value may be NULL. */
INCLOAD_API void incload_source_add_constant(incload_source *source, const char *name,
                                             incload_type type, const char *value);

/**
 * Load only rows that meet an SQL condition, such as `status <> 'draft'`. It is sent as written, so
 * it must not be built from untrusted text. A changed row that stops meeting it is a delete.
 */
INCLOAD_API void incload_source_set_filter(incload_source *source, const char *condition);

/** Treat a row as a delete when @p column holds @p value. Case and padding are ignored. */
INCLOAD_API void incload_source_set_delete_flag(incload_source *source, const char *column,
                                                const char *value);

/** Drop the caller's reference. */
INCLOAD_API void incload_source_free(incload_source *source);

INCLOAD_END_DECLS

#endif
