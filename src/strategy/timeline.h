/* The times by which versions and batches are ordered, and how one column keeps them. */
#ifndef IL_STRATEGY_TIMELINE_H
#define IL_STRATEGY_TIMELINE_H

#include "base/moment.h"
#include "db/tables.h"

#include <incload/history.h>

typedef struct il_timeline {
    il_sql *sql;
    incload_time_type unit;
    il_column stored; /* for literals and DDL */
    il_type wire;     /* what a value is converted to on its way there */
} il_timeline;

/* What a time of this type, or one that is written so, suggests. Either may be NULL. */
incload_time_type il_time_unit(const il_type *type, const char *example);

/* The type that a new table keeps such times in. */
il_type il_time_storage(incload_time_type unit);

/* Refuses a column that cannot keep such times. */
bool il_timeline_open(il_timeline *timeline, il_sql *sql, const il_column *stored,
                      incload_time_type unit);

/* For stamps that an integer column keeps as YYYYMMDDHHMMSS. */
void il_timeline_open_digits(il_timeline *timeline, il_sql *sql, const il_column *stored);

/* A time in the column's own spelling, and as a literal. NULL gives NULL. */
const char *il_timeline_value(const il_timeline *timeline, const char *text, const char *what);
const char *il_timeline_literal(const il_timeline *timeline, const char *text, const char *what);

/* The moment, cut to the unit. */
const char *il_timeline_cut(const il_timeline *timeline, il_moment moment);

/* SQL for the time that is so many units after an expression. */
const char *il_timeline_shift(const il_timeline *timeline, const char *expression, int units);

/* A column of a stage or ledger for such times. */
il_column il_timeline_column(const il_timeline *timeline, const char *name);

#endif
