/* SQLite's own interface, on the connection that its ODBC driver has opened. It shares that
 * connection's transaction, and moves typed values several times as fast as the driver does. */
#ifndef IL_ODBC_SQLITE_H
#define IL_ODBC_SQLITE_H

#include "odbc/odbc.h"

typedef struct il_sqlite_statement il_sqlite_statement;

/* The connection's sqlite3 object; NULL unless the driver is known to give it. */
void *il_sqlite_find(il_odbc *odbc);

/* @p odbc must have that object. NULL on failure. */
il_sqlite_statement *il_sqlite_prepare(il_context *cx, il_odbc *odbc, const char *sql);
/* Adds a query's next rows to the block, until that is full. */
bool il_sqlite_read(il_context *cx, il_sqlite_statement *statement, il_block *block);
/* Runs the statement for each of some rows, with one parameter a column. */
bool il_sqlite_write(il_context *cx, il_sqlite_statement *statement, const il_block *block,
                     size_t first, size_t count);
void il_sqlite_close(il_sqlite_statement *statement);

#endif
