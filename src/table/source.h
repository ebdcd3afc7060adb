/* The public source object. */
#ifndef IL_TABLE_SOURCE_H
#define IL_TABLE_SOURCE_H

#include "base/column.h"
#include "db/db.h"

#include <incload/source.h>

/* An expression, or else a constant. */
typedef struct il_computed {
    const char *name;
    const char *sql;
    incload_type type;
    const char *value;
    struct il_computed *next;
} il_computed;

struct incload_source {
    il_object object;
    incload_db *db;
    const char *table;     /* or */
    const char *query;     /* or */
    const char *procedure; /* or */
    incload_block_callback fill;
    void *context;
    const char *name; /* of the host's rows */
    il_columns declared;
    il_computed *computed;
    il_names columns;
    il_names renames; /* one for each column */
    const char *filter;
    const char *flag_column;
    const char *flag_value;
};

#endif
