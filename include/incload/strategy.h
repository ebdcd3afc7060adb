/** @file
 * How captured rows change the target.
 */
#ifndef INCLOAD_STRATEGY_H
#define INCLOAD_STRATEGY_H

#include <incload/base.h>

#include <stdbool.h>

INCLOAD_BEGIN_DECLS

typedef struct incload_strategy incload_strategy;

typedef enum incload_algorithm {
    INCLOAD_REPLACE = 1, /**< The target equals the source. Needs a snapshot. */
    INCLOAD_UPSERT = 2,  /**< The latest row of each key. Unchanged rows are not rewritten. */
    INCLOAD_APPEND = 3   /**< Every row once, and a changed row once more. Needs no key. */
} incload_algorithm;

/** What a delete does to the target's row, in replace and upsert. */
typedef enum incload_deletes {
    INCLOAD_DELETES_HARD = 0,  /**< Remove it. */
    INCLOAD_DELETES_SOFT = 1,  /**< Keep it, and set the ::INCLOAD_COLUMN_DELETED flag. */
    INCLOAD_DELETES_IGNORE = 2 /**< Leave it as it is. */
} incload_deletes;

/** Columns of the target that the library fills itself. */
typedef enum incload_column {
    INCLOAD_COLUMN_INSERTED_AT = 0, /**< Start of the run that inserted the row, in UTC. */
    INCLOAD_COLUMN_UPDATED_AT = 1,  /**< Start of the run that last wrote the row, in UTC. */
    INCLOAD_COLUMN_SOURCE = 2,      /**< The pipeline's name if it has one, else the source's. */
    INCLOAD_COLUMN_DELETED = 3      /**< The flag of soft deletes; `is_deleted` by default. */
} incload_column;

INCLOAD_API incload_strategy *incload_strategy_new(incload_algorithm algorithm);

/** Add a column to the key. The default is the source's key, or else the existing target's. */
INCLOAD_API void incload_strategy_add_key(incload_strategy *strategy, const char *column);

/**
 * Add a column to the sequence that orders the rows of one key; NULL comes first. An older row then
 * never overwrites a newer one, or revives a deleted key. Without a sequence the later read wins.
 */
INCLOAD_API void incload_strategy_add_sequence(incload_strategy *strategy, const char *column);

/** Choose what a delete does. The default is ::INCLOAD_DELETES_HARD. */
INCLOAD_API void incload_strategy_set_deletes(incload_strategy *strategy, incload_deletes deletes);

/** Make upsert also delete the keys that the source lacks, on each run that reads all of it. */
INCLOAD_API void incload_strategy_set_delete_absent(incload_strategy *strategy, bool enabled);

/** Let an empty snapshot empty the target. By default that is refused, as a likely accident. */
INCLOAD_API void incload_strategy_set_allow_empty(incload_strategy *strategy, bool enabled);

/** Refuse a run that would delete more than @p share (0 to 1, by default 1) of the target's keys.
 */
INCLOAD_API void incload_strategy_set_delete_limit(incload_strategy *strategy, double share);

/** Name one of the library's columns. Those without a default exist only once they are named. */
INCLOAD_API void incload_strategy_set_column(incload_strategy *strategy, incload_column column,
                                             const char *name);

INCLOAD_API void incload_strategy_free(incload_strategy *strategy);

INCLOAD_END_DECLS

#endif
