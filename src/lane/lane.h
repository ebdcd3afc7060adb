/* Ways to move rows in bulk. All of them leave the same rows in the stage. */
#ifndef IL_LANE_LANE_H
#define IL_LANE_LANE_H

#include "lane/filter.h"
#include "lane/plan.h"
#include "table/stage.h"

enum { IL_MOST_FILTERS = 5, IL_MOST_READERS = 64 };

typedef struct il_transfer {
    il_context *cx;
    incload_db *source;
    il_select select;
    const il_feed *feed; /* gives the selected columns in place of the source, if not NULL */
    il_stage *stage;
    il_columns key;    /* to name a row in a message */
    const char *table; /* the source's, or NULL */
    size_t readers;    /* how many connections may share the reading of that */
    il_filter filters[IL_MOST_FILTERS];
    size_t filter_count;
    il_filter sink;             /* takes the rows in place of the stage, if it has an `apply` */
    struct il_rejects *rejects; /* NULL if a bad row is a failure */
    void (*progress)(void *self, uint64_t more_rows);
    void *progress_self;
    bool odbc_only;
    bool is_large;    /* so it is worth a fast lane even if the stage has rows */
    bool is_once;     /* the host sees the rows, so no lane can start over */
    bool keeps_nulls; /* they are judged by a later transfer */

    /* Set on the way. */
    bool is_unchecked;  /* another session has made the stage */
    il_columns written; /* the stage's columns, one for each that is selected */
    uint64_t rows_read;
    uint64_t rows_staged;
    const char *lane;
} il_transfer;

/* Adds the rows to the stage, which is created if need be, through the fastest safe lane. */
bool il_transfer_run(il_transfer *transfer);

/* The same for rows that the library has at hand, with no filter. */
bool il_transfer_feed(const il_feed *feed, il_stage *stage);
/* The same for each of a plan's parts. */
bool il_transfer_parts(il_transfer *transfer, il_part *parts);
/* The same, for only the keys that the stage @p keys numbers from 1 in incload_place. */
bool il_transfer_keys(il_transfer *transfer, const il_stage *keys);

/* Counts rows that were read, tells the host, and fails if the run is to stop. */
bool il_transfer_count(il_transfer *transfer, uint64_t rows);

/* The place of a selected column, ignoring the case of the library's own; SIZE_MAX if there is
 * none. */
size_t il_transfer_place(const il_transfer *transfer, const char *name);

/* A lane that declines leaves no trace, and the next one is tried. */
typedef enum il_outcome { IL_FAILED, IL_CARRIED, IL_DECLINED } il_outcome;

/* Passes on each value of a query for one binary column, until @p take returns false. The rows must
 * not depend on the connection's snapshot. It declines unless there is a faster way than ODBC. */
il_outcome il_copy_values(il_context *cx, incload_db *db, const char *query,
                          bool (*take)(void *self, il_value value), void *self);

/* ---- Within this layer ---- */

bool il_transfer_start(il_transfer *transfer);
/* Whether the failure is a keyed draft's refusal. It is forgiven then, and the draft is to be
 * demoted. */
bool il_transfer_leave_draft(il_transfer *transfer);
/* Where a feed has the selected columns; NULL if it lacks one. */
const size_t *il_feed_places(il_context *cx, const il_feed *feed, il_columns selected);
il_outcome il_lane_copy(il_transfer *transfer, il_need need);
il_outcome il_lane_odbc(il_transfer *transfer);

/* Streams the source through the filters into @p write, reading one block while another is
 * written. After a failed write, @p block holds the rows that it was given. */
typedef bool (*il_block_writer)(void *writer, const il_block *block);
bool il_pump(il_transfer *transfer, il_block_writer write, void *writer, il_block *block);

/* Adds the filter that checks and respells values, if any column needs it. */
typedef struct il_conformer {
    il_transfer *transfer;
    size_t *suspects; /* the columns that may not fit */
    size_t suspect_count;
    uint64_t longest_row; /* in bytes; 0 for no limit */
    bool *needs_value;    /* for each column, where a NULL is to be rejected */
    size_t operation;
    il_buffer scratch;
} il_conformer;

bool il_conformer_add(il_conformer *conformer, il_transfer *transfer);

/* These fail with a message that names the row, or set it aside and return true: it is then to be
 * dropped. A value is that of a selected column, or of another. */
bool il_refuse_row(il_transfer *transfer, const il_block *block, size_t row, const char *reason);
bool il_refuse_value(il_transfer *transfer, const il_block *block, size_t row, size_t column,
                     const char *reason);
bool il_refuse_value_as(il_transfer *transfer, const il_block *block, size_t row,
                        const il_column *column, const char *reason);

#endif
