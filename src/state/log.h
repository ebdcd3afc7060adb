/* The run log. */
#ifndef IL_STATE_LOG_H
#define IL_STATE_LOG_H

#include "base/moment.h"
#include "state/state.h"

#include <incload/report.h>

typedef struct il_counts {
    uint64_t rows[INCLOAD_ROWS_REJECTED + 1];
} il_counts;

typedef struct il_log_entry {
    il_moment started;
    const char *batch;
    il_counts counts;
    const incload_error *failure; /* NULL for a success */
} il_log_entry;

/* Adds an entry, and drops this pipeline's entries that are older than @p days. It records in
 * @p cx, since a failure is logged when the state's own context has failed. */
bool il_log_write(il_context *cx, const il_state *state, const il_log_entry *entry, uint32_t days);

#endif
