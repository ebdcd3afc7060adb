/* The library's own tables, described once for every dialect. */
#ifndef IL_STATE_LAYOUT_H
#define IL_STATE_LAYOUT_H

#include "db/tables.h"

typedef enum il_field_type {
    IL_FIELD_WORD,
    IL_FIELD_TEXT,
    IL_FIELD_COUNT,
    IL_FIELD_TIME,
    IL_FIELD_BYTES
} il_field_type;

typedef struct il_layout {
    const char *binding;
    const char *name;
    size_t key_width;   /* the first columns are the primary key, */
    size_t index_width; /* or an index */
    struct {
        const char *name;
        il_field_type type;
    } fields[17];
} il_layout;

/* Gives the table its columns and its key, and returns the columns of its index. */
il_columns il_lay_out(il_sql *sql, const il_layout *layout, il_table *table);

#endif
