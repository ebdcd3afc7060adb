/* The library's own tables, and the version of their format. */
#ifndef IL_STATE_SCHEMA_H
#define IL_STATE_SCHEMA_H

#include "db/tables.h"

/* The schema that holds the tables: the host's choice, else @p otherwise. */
const char *il_state_schema(il_sql *sql, const incload_db *db, const char *otherwise);

/* Binds $format, $state, $log, $digests, $watermarks and $rejects to the tables of that schema. */
void il_state_bind(il_sql *sql, const char *schema);

/* Creates what is missing, and refuses a newer format. No transaction may be open. */
bool il_state_ensure(il_sql *sql, incload_db *db, const char *schema);

/* Whether the tables are there, with the same check of their format. */
bool il_state_exists(il_sql *sql);

/* These create a table that only some pipelines need, if it is missing. */
bool il_state_ensure_watermarks(il_sql *sql, const char *schema);

bool il_state_ensure_rejects(il_sql *sql, const char *schema);

#endif
