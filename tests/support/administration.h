/* What an administrator does to a source, with SQL and with the engine's own programs. */
#ifndef TESTS_ADMINISTRATION_H
#define TESTS_ADMINISTRATION_H

#include "database.h"

/* Run one statement, and return the complaint about it. Fails if there is none. */
const char *database_refusal(database *db, const char *statement);

/* Return the names of all tables, views, triggers, routines, slots and the like, sorted. */
list database_list_objects(database *db);

void database_drop_triggers(database *db);

/* Let a SQLite file be written while it is read. Servers always do. */
void database_allow_writes_during_reads(database *db);

/* Drop PostgreSQL's slots and publications, which outlive the schema, now and at the test's end. */
void database_keep_free_of_slots(database *db);

/* Make a login that has these rights on `items` and no others, and return it, not yet connected. */
database *database_add_login(database *db, const char *login, const char *rights);

/* Return a login's name as the engine's GRANT would know it. */
const char *database_role_of(const database *db, const char *login);

/* Run a script through psql, mariadb or sqlite3, stopping at the first error. */
void database_run_script(const database *db, const char *script);

/* Take a backup, and return the script that restores it. */
const char *database_back_up(const database *db);

#endif
