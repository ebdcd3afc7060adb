/* One table's changes from the log, held in a temporary file between the plan and the extract. The
 * log is thus decoded once for a whole job, and in bounded memory.
 *
 * A row has the origin's columns and then its hidden ones. Once the backlog is completed, they are
 * followed by the key under which the table has the row's unsent values. */
#ifndef IL_CAPTURE_BACKLOG_H
#define IL_CAPTURE_BACKLOG_H

#include "capture/follower.h"
#include "capture/pgoutput.h"

#include <stdio.h>

typedef struct il_backlog {
    il_follower *follower;
    il_columns layout;
    il_columns generated; /* each with its formula; the log does not have their values */
    FILE *file;
    uint64_t rows;
    uint64_t incomplete_rows; /* those with an unsent value */
    bool *was_unsent;         /* for each column */
    const char *lacking;      /* a column for which a row is IL_UNSENT_LACKING, or NULL */
    bool has_far_dates;
    il_buffer record;
    il_buffer written;
    il_value *values; /* of the row that was read last */
} il_backlog;

static inline size_t il_backlog_hidden(const il_backlog *backlog, il_hidden which)
{
    return backlog->follower->reading->origin->table.columns.count + which;
}

static inline size_t il_backlog_present_key(const il_backlog *backlog)
{
    return il_backlog_hidden(backlog, IL_HIDDEN_EARLIER) +
           backlog->follower->reading->origin->earlier.count;
}

static inline size_t il_backlog_place(const il_backlog *backlog, const il_column *column)
{
    return (size_t)(il_columns_find(backlog->layout, column->name) - backlog->layout.at);
}

static inline il_operation il_backlog_operation(const il_backlog *backlog, const il_value *row)
{
    return (il_operation)(*row[il_backlog_hidden(backlog, IL_HIDDEN_OPERATION)].data - '0');
}

static inline bool il_backlog_is_incomplete(const il_backlog *backlog, const il_value *row)
{
    return backlog->follower->reading->origin->earlier.count &&
           row[il_backlog_hidden(backlog, IL_HIDDEN_UNSENT)].form != IL_NULL;
}

/* ---- backlog.c ---- */

bool il_backlog_open(il_backlog *backlog, il_follower *follower, il_columns generated);
bool il_backlog_write(il_backlog *backlog, const il_value *row);
bool il_backlog_rewind(il_context *cx, il_backlog *backlog);
/* Reads the next row of a file of them into `values`; false at its end. */
bool il_backlog_read(il_context *cx, il_backlog *backlog, FILE *file);
/* Adds its rows to the plan. */
bool il_backlog_plan(il_backlog *backlog);
void il_backlog_close(il_backlog *backlog);

/* ---- unsent.c ---- */

/* Whether it takes unsent values from the table. It must then reach to the run's snapshot, since
 * only the later changes tell whether the table still has them. */
bool il_backlog_needs_the_present(const il_backlog *backlog);
/* Fills in the unsent values that an earlier row has, and says where the others are to be found. */
bool il_backlog_complete(il_backlog *backlog);
/* Writes the list of a row's unsent values, `,3,7,`, and returns it as a value; NULL if it has
 * none. */
il_value il_unsent_list(il_buffer *list, const il_value *row, size_t count);

#endif
