/* How a source's columns change over time. The state has a line for each that the last run saw. */
#ifndef IL_TABLE_DRIFT_H
#define IL_TABLE_DRIFT_H

#include "table/target.h"

const char *il_drift_describe(const il_target *target, const il_origin *origin);
/* Fails with the first column that is not as the last run saw it, or that the table lacks. */
bool il_drift_refuse(const il_target *target, const il_origin *origin, bool accepts_changes);
/* The loaded columns that the last run did not load. */
il_columns il_drift_unfilled(const il_target *target);

/* A type that holds the values of both the target's column and the source's; false if the first
 * does already, or there is none that keeps their meaning. */
bool il_drift_wider_type(il_sql *sql, const il_type *held, const il_type *read, il_room room,
                         il_type *wider);

#endif
