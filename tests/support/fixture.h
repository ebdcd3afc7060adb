/* A source table, a target database, and a pipeline between them that is described by settings. */
#ifndef TESTS_FIXTURE_H
#define TESTS_FIXTURE_H

#include "calls.h"
#include "route.h"
#include "rows.h"

typedef enum mark_store { STORE_IN_TARGET, STORE_IN_SOURCE, STORE_IN_REPOSITORY } mark_store;

/* See changes.h. */
typedef enum capture_kind {
    BY_SNAPSHOT = 1 << 0,
    BY_WATERMARK = 1 << 1,
    BY_IMAGE = 1 << 2,
    BY_SUBSCRIPTION = 1 << 3,
    BY_LOG = 1 << 4
} capture_kind;

/* Left at zero, these upsert all of `items` into `loaded`. Lists are written "a,b". */
typedef struct settings {
    /* The table `items` has an id, which is its key unless keyless, and then these columns:
     * by default a name, and a stamp too if that is the cursor. */
    const char *columns;
    bool rollback_journal; /* A SQLite source is not put into WAL mode. */
    bool keyless;
    bool unpublished;       /* A subscription leaves publishing to the test. */
    const char *definition; /* All of `items` instead, with no id added. */

    const char *table;
    const char *query;
    const char *choose; /* "id,name=label" */
    const char *filter;
    const char *delete_flag; /* "op=D" */

    const char *cursor; /* Without this, a batch or a window, the capture is full. */
    const char *overlap;
    incload_advance advance;
    mark_store store;
    const struct settings *related;

    capture_kind capture; /* Needed only for an image, a subscription or the log. */
    uint32_t prune_days;
    const char *modification_number;
    const char *view;
    const char *feed;      /* The subscription or the slot. */
    const char *published; /* The columns; by default all. */
    incload_values values;
    uint32_t messages; /* The log's step. */

    /* A batch, window or time column called `day` is added to `items`, as its last. */
    const char *day_type; /* By default DATE. */
    const char *batch;
    const char *window;
    const char *range; /* "from..to", either of which may be left out. */
    const char *last;
    incload_period period;
    const char *zone;

    incload_algorithm algorithm;
    const char *key;
    const char *sequence;
    incload_deletes deletes;
    bool delete_absent;
    bool allow_empty;
    double delete_limit;
    const char *control[INCLOAD_COLUMN_CURRENT + 1];
    const char *horizon;

    incload_time_type time_type;
    const char *time_column;
    const char *open_end; /* May be "NULL". */
    bool inclusive;
    const char *untracked;
    const char *loaded_dates;

    const char *into;
    const char *name;
    const char *partition; /* "site=1" */
    const char *compare;   /* The target's columns that are checked; by default all. */
} settings;

typedef struct fixture {
    route route;
    settings settings;
    const char *time; /* The pipeline's batch if it reads batches, else its as-of. */

    /* The test's own connections. */
    database *source;
    database *target;
    database *repository; /* Only with STORE_IN_REPOSITORY. */
    database *writer;     /* A second session in the source, once a step has opened it. */

    /* The library's side, made on first use so that a test can prepare the databases before. */
    const char *source_connection;
    incload_db *source_db;
    incload_db *target_db;
    incload_pipeline *pipeline;
    const incload_report *report; /* Of the last load. */
} fixture;

void fixture_start(fixture *f, route taken, settings chosen);

/* Have later calls use new connections and a new pipeline, as another process would. */
void fixture_restart(fixture *f);

/* Open the library's connections, unless they are open. */
void fixture_connect(fixture *f);

incload_pipeline *fixture_pipeline(fixture *f);

/* Return one more pipeline, over the same connections. */
incload_pipeline *fixture_new_pipeline(fixture *f, settings chosen);

/* The parts of that, for a pipeline that settings alone cannot describe. The caller frees the
 * source and the capture. */
incload_source *fixture_new_origin(const fixture *f, const settings *chosen);
void fixture_shape_source(incload_source *source, const settings *chosen);
incload_capture *fixture_new_capture(const fixture *f, const settings *chosen,
                                     incload_source *source);
void fixture_set_partition_and_lane(const fixture *f, const settings *chosen,
                                    incload_pipeline *pipeline);

/* Return a strategy as the fixture's pipeline has it. */
incload_strategy *fixture_strategy(const fixture *f);

/* Set the batch or as-of, for this pipeline and those that replace it. */
void fixture_set_time(fixture *f, const char *time);

const char *fixture_target_table(const fixture *f);

/* Run the pipeline, expecting success and no stage left behind. */
void fixture_load(fixture *f);

/* Run it, expecting a failure as expect_failure() does, with target and position unchanged. */
const incload_error *fixture_refuse(fixture *f, incload_status expected, const char *words);

void expect_target(fixture *f, const char *rows);
void expect_copy_of_items(fixture *f);
void expect_no_stage(fixture *f);

/* Expect the watermark to be this value, which may be shorthand, or NULL. */
void expect_mark(fixture *f, const char *expected);

#endif
