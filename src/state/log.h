/* The run log. */
#ifndef IL_STATE_LOG_H
#define IL_STATE_LOG_H

#include "base/moment.h"
#include "state/state.h"

#include <incload/report.h>

typedef struct il_counts {
    uint64_t rows[INCLOAD_ROWS_DIFFERING + 1];
} il_counts;

typedef struct il_log_entry {
    il_moment started;
    const char *batch;
    il_counts counts;
    const incload_error *failure; /* NULL for a success */
} il_log_entry;

/* Binds a literal of a timestamp. */
void il_let_moment(il_sql *sql, const char *name, const il_moment *moment);
/* The start of a message, as text that any database takes. */
const char *il_storable(il_context *cx, const char *text);

/* Adds an entry, and drops this pipeline's entries that are older than @p days. It records in
 * @p cx, since a failure is logged when the state's own context has failed. */
bool il_log_write(il_context *cx, const il_state *state, const il_log_entry *entry, uint32_t days);

#endif
