/** @file
 * History ("zipper" or SCD type 2) tables: their settings, their audit, and reading them.
 */
#ifndef INCLOAD_HISTORY_H
#define INCLOAD_HISTORY_H

#include <incload/db.h>
#include <incload/strategy.h>

INCLOAD_BEGIN_DECLS

/** What the interval columns hold. */
typedef enum incload_time_type {
    /** As the existing table has it; for a new one, as the first time is written. */
    INCLOAD_TIME_AUTO = 0,
    INCLOAD_TIME_DATE = 1,
    INCLOAD_TIME_TIMESTAMP = 2,
    INCLOAD_TIME_INTEGER = 3,
    INCLOAD_TIME_YYYYMMDD = 4 /**< Eight digits: text in a new table, text or a number in yours. */
} incload_time_type;

/** Choose what the interval columns hold. The default is ::INCLOAD_TIME_AUTO. */
INCLOAD_API void incload_strategy_set_time_type(incload_strategy *strategy, incload_time_type type);

/**
 * Date each row by its own @p column, so that one run can bring many versions of a key. Required
 * for history-events, and possible for the other strategies that take deltas. Like the batch column
 * and the delete flag, it is not stored as data.
 */
INCLOAD_API void incload_strategy_set_time_column(incload_strategy *strategy, const char *column);

/**
 * Set the end of open versions; NULL makes it NULL. The default is 9999-12-31, or for integers the
 * largest that the column holds.
 */
INCLOAD_API void incload_strategy_set_open_end(incload_strategy *strategy, const char *time);

/**
 * End a version on the day before the next begins (for timestamps the second before, for integers
 * the number before). By default intervals are half-open: one ends where the next begins.
 */
INCLOAD_API void incload_strategy_set_inclusive_ends(incload_strategy *strategy, bool enabled);

/** Add a column whose changes make no version. Each version holds its latest value. */
INCLOAD_API void incload_strategy_add_untracked(incload_strategy *strategy, const char *column);

/**
 * Declare one of the dates that a table was loaded with before the library took it over. With all
 * of them declared, its past can be corrected; with none, its horizon is its latest boundary.
 */
INCLOAD_API void incload_strategy_add_loaded_date(incload_strategy *strategy, const char *time);

/**
 * Check any history table: no empty interval, no overlap, at most one open version a key, under the
 * open end and the ends that @p strategy has. A fault is an ::INCLOAD_ERROR_DATA that names its
 * key. The key is the strategy's, in the table's names; by default it is the table's own without
 * the interval columns. Nothing is written.
 */
INCLOAD_API incload_status incload_history_audit(incload_db *db, const char *table,
                                                 const incload_strategy *strategy,
                                                 incload_error **error);

/**
 * Get a SELECT for the versions of a history table that are valid at @p time. Free @p sql with
 * incload_string_free().
 */
INCLOAD_API incload_status incload_history_get_as_of_sql(char **sql, incload_db *db,
                                                         const char *table,
                                                         const incload_strategy *strategy,
                                                         const char *time, incload_error **error);

INCLOAD_END_DECLS

#endif
