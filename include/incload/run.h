/** @file
 * One execution of one or more pipelines, step by step.
 */
#ifndef INCLOAD_RUN_H
#define INCLOAD_RUN_H

#include <incload/pipeline.h>

INCLOAD_BEGIN_DECLS

/**
 * A run owns the locks, one snapshot of each source and one target transaction. Its pipelines share
 * the target connection, load different tables or partitions, and commit together or not at all.
 *
 * Call begin, extract, merge and commit once each, in that order. A step that fails rolls the run
 * back and releases all that it held, and later steps fail too.
 */
typedef struct incload_run incload_run;

/** Make a run with no pipelines. It can be carried out once. */
INCLOAD_API incload_run *incload_run_new(void);

/**
 * Add a pipeline, before the run begins. Pipelines are merged in the order they were added, except
 * as the targets' foreign keys demand: parents are written before their children, and deleted
 * after.
 */
INCLOAD_API void incload_run_add(incload_run *run, incload_pipeline *pipeline);

/** Take the locks, look up the tables, read the state and decide what to read. */
INCLOAD_API incload_status incload_run_begin(incload_run *run, incload_error **error);

/** Copy the captured rows into a stage in the target database, one for each pipeline. */
INCLOAD_API incload_status incload_run_extract(incload_run *run, incload_error **error);

/** Check the stages and merge them into the targets. Nothing is visible to others yet. */
INCLOAD_API incload_status incload_run_merge(incload_run *run, incload_error **error);

/** Commit the rows, the positions and the log entries together, and then tell the sources. */
INCLOAD_API incload_status incload_run_commit(incload_run *run, incload_error **error);

/** Do all four steps. */
INCLOAD_API incload_status incload_run_complete(incload_run *run, incload_error **error);

/**
 * Return the quoted name of a pipeline's stage, between extract and merge. Its columns are named as
 * in the target. Returns NULL at other times, and when nothing was new. The run owns the string.
 */
INCLOAD_API const char *incload_run_get_stage(const incload_run *run,
                                              const incload_pipeline *pipeline);

/**
 * Run one statement in the target transaction, between begin and commit. It must not end the
 * transaction, as DDL does on MariaDB. If it fails, so does the run.
 */
INCLOAD_API incload_status incload_run_execute(incload_run *run, const char *sql,
                                               incload_error **error);

/** Return a pipeline's report once the run has committed, else NULL. The run owns the report. */
INCLOAD_API const incload_report *incload_run_get_report(const incload_run *run,
                                                         const incload_pipeline *pipeline);

/** Free the run. If it has not committed, it is rolled back. */
INCLOAD_API void incload_run_free(incload_run *run);

INCLOAD_END_DECLS

#endif
