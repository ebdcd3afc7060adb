/* A table's foreign keys. */
#ifndef IL_DB_REFERENCES_H
#define IL_DB_REFERENCES_H

#include "db/tables.h"

typedef enum il_rule { IL_RESTRICTS, IL_CASCADES, IL_SETS_NULL } il_rule;

typedef struct il_reference {
    il_table parent;    /* only its names */
    il_columns columns; /* the child's, each with the parent's quoted column as its expression */
    il_rule on_delete;
    il_rule on_update;
    struct il_reference *next;
} il_reference;

/* NULL if there are none, or the driver cannot tell. */
il_reference *il_table_references(const il_sql *sql, const il_table *table);

#endif
