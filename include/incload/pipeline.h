/** @file
 * A capture, a strategy and a target: the description of one load.
 */
#ifndef INCLOAD_PIPELINE_H
#define INCLOAD_PIPELINE_H

#include <incload/capture.h>
#include <incload/control.h>
#include <incload/report.h>
#include <incload/strategy.h>

INCLOAD_BEGIN_DECLS

/** A pipeline can be run any number of times. Its state lives in the target database. */
typedef struct incload_pipeline incload_pipeline;

/** How rows may travel. Every lane gives the same table. */
typedef enum incload_lane {
    INCLOAD_LANE_AUTO = 0, /**< The fastest that is safe. */
    INCLOAD_LANE_ODBC = 1  /**< Through the two ODBC connections, and nothing else. */
} incload_lane;

/**
 * Describe a load into @p table of @p target. A missing table is created, with the source's types
 * and the key. An existing one is used as it stands, with its columns matched by name.
 */
INCLOAD_API incload_pipeline *incload_pipeline_new(incload_capture *capture,
                                                   incload_strategy *strategy, incload_db *target,
                                                   const char *table);

/**
 * Describe a load into the host, with no table: a run passes what it captures to @p read while it
 * extracts, and its commit acknowledges that. Rows come again until then, and never after, except
 * that a snapshot, a batch or a window comes whole each time. Captures that see each change give
 * their audit trail. The state lives in @p state under @p name.
 */
INCLOAD_API incload_pipeline *incload_pipeline_new_reader(incload_capture *capture,
                                                          incload_block_callback read,
                                                          void *context, incload_db *state,
                                                          const char *name);

/** Name the pipeline, so that it has its own state beside others that load the same target. */
INCLOAD_API void incload_pipeline_set_name(incload_pipeline *pipeline, const char *name);

/**
 * Own only the slice of the target where @p column holds @p value. The column joins the key, and
 * bounds deletes, state and the lock, so that many sources can load one table side by side.
 *
 * If the source has the column, only its rows with that value are read. If not, the value is added
 * to each row; a new target then holds it as an integer if it is written as one, else as text.
 */
INCLOAD_API void incload_pipeline_set_partition(incload_pipeline *pipeline, const char *column,
                                                const char *value);

/** Name the batch that a batch capture reads from the next run on, such as `20101203`. */
INCLOAD_API void incload_pipeline_set_batch(incload_pipeline *pipeline, const char *batch);

/**
 * Say what time the next runs stand for: history dates its versions with it, and a rolling window
 * takes it for the present (in UTC, if it has a time of day). NULL, the default, means the start of
 * each run. Loading a full capture again with the same time replaces what it said.
 */
INCLOAD_API void incload_pipeline_set_as_of(incload_pipeline *pipeline, const char *time);

/**
 * Pass the rows through @p transform on their way to the stage. It sees the loaded columns under
 * the target's names, and can change, drop and reject rows. It must treat a row the same way each
 * time, and leave alone the column of a partition, batch or window, and a key that is looked up in
 * the source.
 */
INCLOAD_API void incload_pipeline_set_transform(incload_pipeline *pipeline,
                                                incload_block_callback transform, void *context);

/**
 * Let a run set up to @p rows bad rows aside in the table `incload_rejects`, in its transaction.
 * With the default, 0, the first fails the run. A row is bad if a value does not fit its column, if
 * a NULL stands where none may, or if a callback says so. The target keeps what it has for that
 * key.
 */
INCLOAD_API void incload_pipeline_set_reject_limit(incload_pipeline *pipeline, uint64_t rows);

/** What happens when the source's columns are no longer the target's. */
typedef enum incload_drift {
    /** Add, fill in and widen columns, but only in a table that the library created. */
    INCLOAD_DRIFT_OWN_TABLES = 0,
    /** Do so whoever created it. */
    INCLOAD_DRIFT_ANY_TABLE = 1,
    /** Refuse a column that the table lacks; and until a rebind, one added, dropped or changed. */
    INCLOAD_DRIFT_REFUSE = 2
} incload_drift;

/** Choose how changed columns are met. The default is ::INCLOAD_DRIFT_OWN_TABLES. */
INCLOAD_API void incload_pipeline_set_drift(incload_pipeline *pipeline, incload_drift drift);

/**
 * Make runs do all their work and then undo it, so that the report has the counts and the
 * statements of a real run while neither database changes. In a job it holds for every pipeline.
 */
INCLOAD_API void incload_pipeline_set_dry_run(incload_pipeline *pipeline, bool enabled);

/** Have @p control watch the pipeline's runs, and be able to stop them. */
INCLOAD_API void incload_pipeline_set_control(incload_pipeline *pipeline, incload_control *control);

/** Restrict the lanes. The default is ::INCLOAD_LANE_AUTO. */
INCLOAD_API void incload_pipeline_set_lane(incload_pipeline *pipeline, incload_lane lane);

/**
 * Read a whole table, a batch or a window over up to @p count connections that share one snapshot;
 * 1, the default, to 64. Only PostgreSQL can share one. It helps where the source is the slower
 * side.
 */
INCLOAD_API void incload_pipeline_set_source_connections(incload_pipeline *pipeline,
                                                         uint32_t count);

/**
 * Let a first load of more than about @p rows rows save its progress twelve times, out of readers'
 * sight, so that the next run goes on from there after a failure. The default is 2,000,000, and 0
 * turns it off.
 */
INCLOAD_API void incload_pipeline_set_resumable_from(incload_pipeline *pipeline, uint64_t rows);

/**
 * Read over another connection, such as one from the host's pool; NULL goes back to the source's.
 */
INCLOAD_API void incload_pipeline_set_source_db(incload_pipeline *pipeline, incload_db *source);

/**
 * Write over another connection. NULL lets go of it, so that a pool can have its handle back; the
 * pipeline may be made with NULL too, and needs a connection only to run.
 */
INCLOAD_API void incload_pipeline_set_target_db(incload_pipeline *pipeline, incload_db *target);

/**
 * Read the whole source again, until a run has committed. The strategy keeps its meaning: append
 * adds only what is missing, and upsert deletes absent keys only if it was asked to.
 */
INCLOAD_API void incload_pipeline_request_refresh(incload_pipeline *pipeline);

/**
 * Have a watermark or image capture read one key again, until a run has committed. @p values are
 * the key's, in its order and without the partition. A key that the source lacks is a delete.
 */
INCLOAD_API void incload_pipeline_request_key(incload_pipeline *pipeline, const char *const *values,
                                              size_t count);

/**
 * Take over state that was recorded for another source, key, cursor or strategy, until a run has
 * committed. The position is kept if only the source's database differs, as after a move.
 */
INCLOAD_API void incload_pipeline_request_rebind(incload_pipeline *pipeline);

/**
 * Run all the steps of run.h. On failure the target and the position are as they were, unless the
 * error's step is commit (the outcome may be unknown) or acknowledge (the rows are loaded). In
 * every case the next run finishes the job.
 *
 * @p report may be NULL. Otherwise it is set to a report that the caller frees, or on failure NULL.
 */
INCLOAD_API incload_status incload_pipeline_run(incload_pipeline *pipeline, incload_report **report,
                                                incload_error **error);

/**
 * Load, in order, every batch from @p first to @p last that the source has rows for. Each commits
 * by itself, so a failure leaves the earlier ones loaded. The report adds them up.
 */
INCLOAD_API incload_status incload_pipeline_run_batches(incload_pipeline *pipeline,
                                                        const char *first, const char *last,
                                                        incload_report **report,
                                                        incload_error **error);

/**
 * Undo every batch or observation from @p time on, as if they had never been loaded. For history,
 * and for loads by batch. A watermark is reset, so that the next run reads what was undone.
 */
INCLOAD_API incload_status incload_pipeline_rewind(incload_pipeline *pipeline, const char *time,
                                                   incload_report **report, incload_error **error);

/**
 * Receives a key that is ::INCLOAD_ROWS_MISSING, _EXTRA or _DIFFERING, as text in the key's order.
 */
typedef void (*incload_key_callback)(void *context, incload_count difference, size_t count,
                                     const char *const *names, const char *const *values);

/**
 * Compare the whole source, or a window's range, with the target's live rows or open versions, and
 * change nothing. The report counts the differences, and @p callback, which may be NULL, gets their
 * keys if there are any. Not for batches, audit trails, the host's deltas, or history that rows
 * date themselves.
 */
INCLOAD_API incload_status incload_pipeline_verify(incload_pipeline *pipeline,
                                                   incload_key_callback callback, void *context,
                                                   incload_report **report, incload_error **error);

/**
 * Do as incload_pipeline_verify(), and mend the differences as the strategy would: an extra key is
 * a delete, which append ignores. The position stays.
 */
INCLOAD_API incload_status incload_pipeline_repair(incload_pipeline *pipeline,
                                                   incload_key_callback callback, void *context,
                                                   incload_report **report, incload_error **error);

/**
 * Get the watermark, or a delta capture's position, as text; NULL if there is none yet. Free it
 * with incload_string_free().
 */
INCLOAD_API incload_status incload_pipeline_read_watermark(char **value, incload_pipeline *pipeline,
                                                           incload_error **error);

/**
 * Move the watermark: the next run reads the rows whose cursor is @p value or more. NULL resets it,
 * and the next run reads everything. For a delta capture this sets the position.
 */
INCLOAD_API incload_status incload_pipeline_write_watermark(incload_pipeline *pipeline,
                                                            const char *value,
                                                            incload_error **error);

/**
 * Remove what the capture keeps in the source: its images and triggers, its place in a
 * subscription, or its slot and publication. The target stays, and a later run starts with a
 * reload. After a failure, call it again: until then a run may report that its position is lost.
 */
INCLOAD_API incload_status incload_pipeline_uninstall(incload_pipeline *pipeline,
                                                      incload_error **error);

/** Drop the caller's reference. The target and its state stay. */
INCLOAD_API void incload_pipeline_free(incload_pipeline *pipeline);

INCLOAD_END_DECLS

#endif
