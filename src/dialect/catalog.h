/* What the dialects that have a catalog of their own share. */
#ifndef IL_DIALECT_CATALOG_H
#define IL_DIALECT_CATALOG_H

#include "dialect/session.h"

/* Runs $list_tables with $schema_name (or NULL), $table_name and the comparison $named(a, b). */
bool il_catalog_find_tables(il_sql *sql, const char *schema, const char *name, bool exactly,
                            il_rows *tables);

/* Runs $list_columns and $list_key on $schema_name, $table_name and $relation, its quoted name as a
 * literal. The first gives (name, declared type, not null, 1 if generated or 2 if set on update,
 * collation clause, inexact, portable, and optionally IL_MAKES_NO_BOUND); the second (index,
 * column) in the order of preference. */
bool il_catalog_describe(il_sql *sql, il_table *table);

/* A name in DDL and the type that it stands for. A table of them ends with a NULL name. */
typedef struct il_type_name {
    const char *name;
    il_type type;
} il_type_name;

/* A declared type taken apart: `numeric(12,2) unsigned` is "numeric unsigned", 12 and 2. */
typedef struct il_declared {
    const char *words; /* in lower case */
    int numbers;
    long size;
    long scale;
} il_declared;

il_declared il_declared_split(il_context *cx, const char *declared);

/* The entry for exactly these words, with the numbers applied; IL_OTHER if there is none. */
il_type il_declared_find(const il_type_name *names, const il_declared *declared);

/* The bits of the narrowest signed integer, from 16 to 64, that holds the type; else 0. */
uint32_t il_signed_bits(const il_type *type);

#endif
