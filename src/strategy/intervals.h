/* How a history table writes the time for which a version is valid, and the audit of that. */
#ifndef IL_STRATEGY_INTERVALS_H
#define IL_STRATEGY_INTERVALS_H

#include "strategy/strategy.h"
#include "strategy/timeline.h"

typedef struct il_intervals {
    /* Binds $from and $to, the columns' names; $open_end; $is_open(row); $end_of_t, the first
     * time after the closed version t; and $holds_at(row, time). */
    il_sql *sql;
    il_timeline timeline;
    il_column from;
    il_column to;
    const char *open_end; /* NULL for NULL */
    bool inclusive;
} il_intervals;

/* @p sql must bind $target and $slice. @p example is a time that is about to be loaded, or NULL; it
 * tells what the columns are to hold where their type and their rows do not. */
bool il_intervals_open(il_intervals *intervals, il_sql *sql, const incload_strategy *strategy,
                       const il_table *table, const char *example);

/* Those settings, as the state records them. */
const char *il_intervals_describe(const il_intervals *intervals);

/* Fails with the first fault. */
bool il_intervals_audit(il_intervals *intervals, il_columns key, const char *label);

bool il_intervals_check_convention(il_intervals *intervals, il_columns key, const char *label);

#endif
