/** @file
 * Connections to the databases that are read and loaded.
 */
#ifndef INCLOAD_DB_H
#define INCLOAD_DB_H

#include <incload/error.h>

#include <stddef.h>

INCLOAD_BEGIN_DECLS

/** One ODBC connection. It serves one run at a time, as source, as target or as both. */
typedef struct incload_db incload_db;

/** Which SQL the library speaks to a database. */
typedef enum incload_dialect {
    INCLOAD_DIALECT_AUTO = 0,   /**< PostgreSQL's, MariaDB's or SQLite's; else the generic one. */
    INCLOAD_DIALECT_GENERIC = 1 /**< Standard SQL, whatever the database. */
} incload_dialect;

/**
 * Connect with an ODBC connection string, or with the bare name of a DSN. The library adds the
 * driver settings that it needs, and its session works in UTC and UTF-8.
 *
 * A SQLite file that does not exist is created when it is first written, and is an error when read.
 * On failure @p db is set to NULL.
 */
INCLOAD_API incload_status incload_db_open(incload_db **db, const char *connection,
                                           incload_error **error);

/** Choose the dialect. The default is ::INCLOAD_DIALECT_AUTO. */
INCLOAD_API void incload_db_set_dialect(incload_db *db, incload_dialect dialect);

/** Set how long a run waits for another before it reports busy. The default is 30 seconds. */
INCLOAD_API void incload_db_set_lock_timeout(incload_db *db, uint32_t milliseconds);

/** Keep the library's `incload_` tables in an existing schema. The default is the target's own. */
INCLOAD_API void incload_db_set_state_schema(incload_db *db, const char *schema);

/** Set how long run log entries are kept; 0 keeps them for good. The default is 90 days. */
INCLOAD_API void incload_db_set_log_retention(incload_db *db, uint32_t days);

/**
 * Get the statements that create the library's tables, each ending in ";\n", for an administrator
 * to run where the loading role may not. Free @p ddl with incload_string_free().
 */
INCLOAD_API incload_status incload_db_get_state_ddl(char **ddl, incload_db *db,
                                                    incload_error **error);

/** Run one statement and commit it. During a run, use incload_run_execute() instead. */
INCLOAD_API incload_status incload_db_execute(incload_db *db, const char *sql,
                                              incload_error **error);

/** Receives one row as text; a NULL value is a NULL pointer. The strings live for this call. */
typedef void (*incload_row_callback)(void *context, size_t count, const char *const *names,
                                     const char *const *values);

/**
 * Run a small query, such as a look at the run log, and pass each row to @p callback as the driver
 * spells it. The whole result is held in memory.
 */
INCLOAD_API incload_status incload_db_query(incload_db *db, const char *sql,
                                            incload_row_callback callback, void *context,
                                            incload_error **error);

/** Drop the caller's reference. The last one disconnects, unless the handle was adopted. */
INCLOAD_API void incload_db_free(incload_db *db);

INCLOAD_END_DECLS

#endif
