/** @file
 * Which of a source's rows a run reads.
 */
#ifndef INCLOAD_CAPTURE_H
#define INCLOAD_CAPTURE_H

#include <incload/publish.h>
#include <incload/source.h>
#include <incload/watermark.h>

INCLOAD_BEGIN_DECLS

/** A source, and the way in which its changes are found. Its position belongs to a pipeline. */
typedef struct incload_capture incload_capture;

/** Read every row, as one consistent snapshot. */
INCLOAD_API incload_capture *incload_capture_new_full(incload_source *source);

/**
 * Read the rows whose cursor moved since the last run. The first run reads everything, as does a
 * run that finds the target dropped or emptied, or the source gone backwards.
 */
INCLOAD_API incload_capture *incload_capture_new_watermark(incload_source *source,
                                                           incload_watermark *watermark);

/**
 * Read the host's rows from its committed position on, and commit the new one with them. Of two
 * rows with one key the later counts, unless the strategy has a sequence. It starts over as a
 * watermark does.
 */
INCLOAD_API incload_capture *incload_capture_new_delta(incload_source *source);

/**
 * Read the rows of one business date: those whose @p column holds the value that
 * incload_pipeline_set_batch() names. Batches can be loaded in any order, and loading one again
 * replaces what it said. A batch is a snapshot for the strategies that need one, and for upsert
 * that deletes absent keys; otherwise it is a delta.
 */
INCLOAD_API incload_capture *incload_capture_new_batch(incload_source *source, const char *column);

/**
 * Read the rows whose @p column lies in a range, which incload_capture_set_range() or
 * incload_capture_set_last() sets. The column holds dates, timestamps or numbers, or text that
 * sorts as one.
 */
INCLOAD_API incload_capture *incload_capture_new_window(incload_source *source, const char *column);

/**
 * Make a window the range from @p from up to, but not including, @p to. NULL leaves a side open.
 */
INCLOAD_API void incload_capture_set_range(incload_capture *capture, const char *from,
                                           const char *to);

/** What a rolling window counts. */
typedef enum incload_period {
    INCLOAD_PERIOD_DAYS = 0,
    INCLOAD_PERIOD_MONTHS = 1,
    INCLOAD_PERIOD_QUARTERS = 2
} incload_period;

/**
 * Make a window roll: it starts with the day, month or quarter that lies @p count before the
 * present one, has no end, and holds the rows without a date too. The first run reads everything.
 * After an outage the window starts where the last one ended, if that is earlier. An integer column
 * is taken to hold `YYYYMMDD`.
 */
INCLOAD_API void incload_capture_set_last(incload_capture *capture, uint32_t count,
                                          incload_period period);

/**
 * Say where a rolling window's days begin: an offset such as `+08:00`, or a name such as
 * `Asia/Shanghai` if the source database knows it. The default is UTC.
 */
INCLOAD_API void incload_capture_set_time_zone(incload_capture *capture, const char *zone);

/**
 * @name Captures that see each change
 * These read a table, and see its deletes and truncations. The first run reads all of it, and joins
 * the changes with no gap. So does a refresh, which also deletes the keys that the source has lost.
 *
 * Their rows have change columns, which can be chosen and renamed, or serve as a time column.
 * Append keeps an audit trail, and always loads the first three:
 * - `incload_operation`: `I` insert, `U` update, `O` the row before an update, `D` delete,
 *   `T` all rows so far are gone, `S` a row of a first load or a reload.
 * - `incload_order`: grows with each change of a key.
 * - `incload_changed_at`: when the row was written or committed; for an image, when it was read.
 * - `incload_user`, and `incload_changed` with the names of the columns that an update changed,
 *   separated by commas: from a subscription only.
 * @{
 */

/**
 * Read the rows whose date or time @p cursor lies within the prune period, and that are not in the
 * pipeline's image of what it has delivered. The first run installs that image and a delete trigger
 * in the source.
 */
INCLOAD_API incload_capture *incload_capture_new_image(incload_source *source, const char *cursor);

/** Set how far before the last run an image looks for changes. The default is 14 days. */
INCLOAD_API void incload_capture_set_prune_days(incload_capture *capture, uint32_t days);

/** Name a column that each update raises. Without one, an image compares the rows' values. */
INCLOAD_API void incload_capture_set_modification_number(incload_capture *capture,
                                                         const char *column);

/** Name an image's view of its last increment: the key, the loaded columns and the operation. */
INCLOAD_API void incload_capture_set_view(incload_capture *capture, const char *view);

/** Read a published table's changes. Pipelines that share a table and a subscription form a job. */
INCLOAD_API incload_capture *incload_capture_new_subscription(incload_source *source,
                                                              incload_subscription *subscription);

/**
 * Read PostgreSQL's log through the replication slot and the publication called @p slot, which the
 * first run makes. All pipelines of one slot must run as one job.
 */
INCLOAD_API incload_capture *incload_capture_new_log(incload_source *source, const char *slot);

/**
 * End a run at the first commit after this many log messages, by default 1,000,000; 0 is no limit.
 * See incload_report_get_lag() for what is left.
 */
INCLOAD_API void incload_capture_set_message_limit(incload_capture *capture, uint32_t messages);

/** @} */

/**
 * Make a watermark or image capture also read the rows that join to a changed row of another table.
 * @p related is a watermark or image capture of that table, on the same connection. The columns
 * chosen in its source are the join, each renamed to the column of this source that it equals.
 */
INCLOAD_API void incload_capture_add_related(incload_capture *capture, incload_capture *related);

/**
 * Drop the caller's reference. What the capture installed in a source stays: see
 * incload_pipeline_uninstall().
 */
INCLOAD_API void incload_capture_free(incload_capture *capture);

INCLOAD_END_DECLS

#endif
