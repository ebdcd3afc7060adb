/** @file
 * What a run did to one target.
 */
#ifndef INCLOAD_REPORT_H
#define INCLOAD_REPORT_H

#include <incload/error.h>

INCLOAD_BEGIN_DECLS

/** A report never changes once returned. Its strings live as long as it does. */
typedef struct incload_report incload_report;

/** What a report counts. */
typedef enum incload_count {
    INCLOAD_ROWS_READ = 0,      /**< Taken from the source, a watermark's rereads included. */
    INCLOAD_ROWS_INSERTED = 1,  /**< In history: versions opened. */
    INCLOAD_ROWS_UPDATED = 2,   /**< In history: versions whose values were changed in place. */
    INCLOAD_ROWS_DELETED = 3,   /**< In history: keys closed; after a rewind, versions removed. */
    INCLOAD_ROWS_UNCHANGED = 4, /**< Read, and made no difference to the target. */
    INCLOAD_ROWS_REJECTED = 5,  /**< Set aside as bad. */
    INCLOAD_ROWS_MISSING = 6,   /**< Of a verify or a repair: only in the source. */
    INCLOAD_ROWS_EXTRA = 7,     /**< Only in the target. */
    INCLOAD_ROWS_DIFFERING = 8  /**< In both, with different values. */
} incload_count;

/** Return one of the counts. */
INCLOAD_API uint64_t incload_report_get_rows(const incload_report *report, incload_count count);

/** Return the capture's position before the run, such as a watermark's value; NULL if none. */
INCLOAD_API const char *incload_report_get_old_position(const incload_report *report);

/** Return the capture's position after the run; NULL if none. */
INCLOAD_API const char *incload_report_get_new_position(const incload_report *report);

/**
 * Return the bytes of log that a log capture's message limit left for the next run; 0 if it caught
 * up.
 */
INCLOAD_API uint64_t incload_report_get_lag(const incload_report *report);

/**
 * Return how the rows moved: "odbc", "same-database", "copy", "sqlite", "attach", or "none" if
 * nothing was new. Later versions may add lanes.
 */
INCLOAD_API const char *incload_report_get_lane(const incload_report *report);

/** Return the source columns that the target lacks, separated by ", "; NULL if it has them all. */
INCLOAD_API const char *incload_report_get_skipped_columns(const incload_report *report);

/** Return what a dry run read and wrote, each statement ending in ";\n"; NULL for other runs. */
INCLOAD_API const char *incload_report_get_statements(const incload_report *report);

/** Return the time that one step of the run took, or all of them for ::INCLOAD_STEP_NONE. */
INCLOAD_API double incload_report_get_seconds(const incload_report *report, incload_step step);

/** Free a report that was returned through an `incload_report **`, and its strings. */
INCLOAD_API void incload_report_free(incload_report *report);

INCLOAD_END_DECLS

#endif
