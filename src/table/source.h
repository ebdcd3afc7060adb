/* The public source object. */
#ifndef IL_TABLE_SOURCE_H
#define IL_TABLE_SOURCE_H

#include "db/db.h"

#include <incload/source.h>

struct incload_source {
    il_object object;
    incload_db *db;
    const char *table; /* or */
    const char *query;
    il_names columns;
    il_names renames; /* one for each column */
    const char *filter;
    const char *flag_column;
    const char *flag_value;
};

#endif
