/* The public strategy object. */
#ifndef IL_STRATEGY_STRATEGY_H
#define IL_STRATEGY_STRATEGY_H

#include "base/object.h"

#include <incload/history.h>

enum { IL_OWN_COLUMNS = INCLOAD_COLUMN_CURRENT + 1, IL_READ_ONLY = 0 /* a reader's algorithm */ };

struct incload_strategy {
    il_object object;
    incload_algorithm algorithm;
    il_names key;
    il_names sequence;
    incload_deletes deletes;
    bool delete_absent;
    bool allow_empty;
    double delete_limit;
    const char *columns[IL_OWN_COLUMNS];
    const char *horizon;

    /* For history. */
    incload_time_type time_type;
    const char *time_column;
    const char *open_end;
    bool has_open_end; /* which may be NULL */
    bool inclusive_ends;
    il_names untracked;
    il_names loaded_dates;
};

#endif
