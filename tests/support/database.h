/* The tests' own way into a database: plain ODBC, which shares no code with the library. */
#ifndef TESTS_DATABASE_H
#define TESTS_DATABASE_H

#include "engine.h"
#include "text.h"

#include <sql.h>

/* A connection, closed when the test ends. Whatever goes wrong on it fails the test. */
typedef struct database {
    const engine *engine;
    const char *name;
    const char *connection;
    SQLHENV environment;
    SQLHDBC handle;
} database;

/* Cells row by row, as the driver spells them. A NULL is a NULL pointer. */
typedef struct result {
    list cells;
    size_t width;
} result;

/* A test can have one database of each engine in each role. */
typedef enum role { ROLE_SOURCE, ROLE_TARGET, ROLE_OTHER, ROLE_COUNT } role;

/* Before any test: make the databases that tests take turns in. Fails if a server is missing. */
void databases_prepare(void);

/* Return the path of a file in a folder that is removed when the test ends. */
const char *temporary_path(const char *name);

/* Return an empty database. */
database *database_create(const engine *kind, role part);

/* Connect once more: with the tests' session settings, or as the driver leaves it. */
database *database_join(const database *db);
database *database_join_untouched(const database *db);

/* Add a DSN to the test's own odbc.ini. Its keys are those of a connection string: "Uid=me". */
void database_add_dsn(const database *db, const char *name, list keys);

/* Run statements, separated by ";\n", after expanding the shorthand of shorthand.h. */
void database_run(database *db, const char *statements);

/* Run one of the engine's scripts, with the argument in place of #. */
void database_run_with(database *db, const char *statements, const char *argument);

/* Run one statement exactly as it is written. */
void database_run_verbatim(database *db, const char *statement);

result database_query(database *db, const char *query);
list database_list_tables(database *db);
list database_list_tables_mentioning(database *db, const char *part);
bool database_has_table(database *db, const char *table);

/* Have the server drop every other connection to this database. */
void database_end_other_sessions(database *db);

#endif
