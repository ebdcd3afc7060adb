/* Finding, describing and creating tables. */
#ifndef IL_DB_TABLES_H
#define IL_DB_TABLES_H

#include "db/db.h"

/* ---- tables.c ---- */

/* Looks a table up by the name that a user typed. A missing one gets the name that CREATE TABLE
 * would give it, and `exists` is false. */
bool il_table_find(il_sql *sql, const incload_db *db, const char *typed, il_table *table);

/* The schema that a user typed, as the database spells it. */
const char *il_schema_find(il_sql *sql, const char *typed);

/* One of the library's own tables, which is not looked up. */
il_table il_table_named(il_sql *sql, const char *schema, const char *name);

/* The same for a name that is to be kept exactly. */
il_table il_table_called(il_sql *sql, const char *schema, const char *name);
/* Looks a table up again by its exact name, and sets `exists`. */
bool il_table_probe(il_sql *sql, il_table *table);

/* Fills in the columns and the key, and clears `exists` if there are none. */
bool il_table_describe(il_sql *sql, il_table *table);

/* A name as the database stores it when it is not quoted. */
const char *il_fold(const il_sql *sql, const char *name);

/* ---- ddl.c ---- */

/* One of the library's own columns, named so that templates need not quote it. */
il_column il_own_column(il_sql *sql, const char *name, il_type wanted);

/* Column definitions, for CREATE TABLE or ADD COLUMN. */
const char *il_definitions(const il_sql *sql, il_columns columns);

/* The statements that create a table with its `key`, and an index on it. */
const char *il_table_ddl(const il_sql *sql, const il_table *table);
const char *il_index_ddl(const il_sql *sql, const il_table *table, il_columns indexed,
                         const char *macro);

/* Creates the table unless it exists, or another connection is just making it; @p made tells
 * which. A refusal ends a PostgreSQL transaction, so there the caller must hold a lock. */
bool il_table_ensure(il_sql *sql, il_table *table, il_columns indexed, bool *made);

/* Drops what it can of the tables that are the `expr` of these entries. */
void il_drop_quietly(incload_db *db, il_columns tables);

/* ---- widen.c ---- */

bool il_table_widen(const il_sql *sql, const il_table *table, const il_column *old,
                    const il_column *new);

#endif
