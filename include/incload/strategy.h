/** @file
 * How captured rows change the target.
 */
#ifndef INCLOAD_STRATEGY_H
#define INCLOAD_STRATEGY_H

#include <incload/base.h>

#include <stdbool.h>

INCLOAD_BEGIN_DECLS

/** An algorithm with its settings. Those that only history has are in history.h. */
typedef struct incload_strategy incload_strategy;

/** What the target holds after a run. */
typedef enum incload_algorithm {
    INCLOAD_REPLACE = 1,      /**< The target equals the source. Needs a snapshot. */
    INCLOAD_UPSERT = 2,       /**< The latest row of each key. Unchanged rows are not rewritten. */
    INCLOAD_APPEND = 3,       /**< Every row once, and a changed row once more. Needs no key. */
    INCLOAD_HISTORY_FULL = 4, /**< Versions, from snapshots. An absent key closes. */
    INCLOAD_HISTORY_INCREMENTAL = 5, /**< Versions, from deltas. Only a newer version closes one. */
    INCLOAD_HISTORY_DELETES = 6,     /**< Versions, from deltas. A delete closes. */
    INCLOAD_HISTORY_FULL_DELETES = 7, /**< Versions, from snapshots. A delete or absence closes. */
    INCLOAD_HISTORY_EVENTS = 8,       /**< Versions, dated by the rows' own time column. */
    INCLOAD_OVERWRITE = 9             /**< Replace, within the range of a window capture. */
} incload_algorithm;

/** What a delete does to the target's row, in replace, upsert and overwrite. */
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
    INCLOAD_COLUMN_DELETED = 3,     /**< The flag of soft deletes; `is_deleted` by default. */
    INCLOAD_COLUMN_VALID_FROM = 4,  /**< Start of a version; `valid_from` by default. */
    INCLOAD_COLUMN_VALID_TO = 5,    /**< End of a version; `valid_to` by default. */
    INCLOAD_COLUMN_CURRENT = 6      /**< A flag that is true for open versions. */
} incload_column;

/** Make a strategy with the default settings. */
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

/**
 * Let an empty snapshot empty the target, and an empty reload withdraw a batch. By default both are
 * refused, as likely accidents.
 */
INCLOAD_API void incload_strategy_set_allow_empty(incload_strategy *strategy, bool enabled);

/**
 * Refuse a run that would delete more than @p share (0 to 1, by default 1) of the target's keys.
 */
INCLOAD_API void incload_strategy_set_delete_limit(incload_strategy *strategy, double share);

/** Name one of the library's columns. Those without a default exist only once they are named. */
INCLOAD_API void incload_strategy_set_column(incload_strategy *strategy, incload_column column,
                                             const char *name);

/**
 * Give up loading anything older than @p time, which is then refused, and let the library drop what
 * it kept for that. For history, and for loads by batch. A horizon never moves back.
 */
INCLOAD_API void incload_strategy_set_horizon(incload_strategy *strategy, const char *time);

/** Drop the caller's reference. */
INCLOAD_API void incload_strategy_free(incload_strategy *strategy);

INCLOAD_END_DECLS

#endif
