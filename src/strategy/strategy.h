/* The public strategy object. */
#ifndef IL_STRATEGY_STRATEGY_H
#define IL_STRATEGY_STRATEGY_H

#include "base/object.h"

#include <incload/strategy.h>

enum { IL_OWN_COLUMNS = INCLOAD_COLUMN_DELETED + 1 };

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
};

#endif
