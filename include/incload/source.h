/** @file
 * The rows to load: a table, a view or a query.
 */
#ifndef INCLOAD_SOURCE_H
#define INCLOAD_SOURCE_H

#include <incload/db.h>

INCLOAD_BEGIN_DECLS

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
 * Load only the columns that are added, in this order. @p rename is the column's name in the
 * target, or NULL to keep it. Keys, cursors, flags and filters use the source's own names.
 */
INCLOAD_API void incload_source_add_column(incload_source *source, const char *name,
                                           const char *rename);

/**
 * Load only rows that meet an SQL condition, such as `status <> 'draft'`. It is sent as written,
 * so it must not be built from untrusted text. A changed row that stops meeting it is a delete.
 */
INCLOAD_API void incload_source_set_filter(incload_source *source, const char *condition);

/** Treat a row as a delete when @p column holds @p value. Case and padding are ignored. */
INCLOAD_API void incload_source_set_delete_flag(incload_source *source, const char *column,
                                                const char *value);

INCLOAD_API void incload_source_free(incload_source *source);

INCLOAD_END_DECLS

#endif
