/* In a build without SQLite's library no connection has its object, so no statement is prepared. */
#include "odbc/sqlite.h"

#include "base/error.h"

void *il_sqlite_find(il_odbc *odbc)
{
    (void)odbc;
    return NULL;
}

il_sqlite_statement *il_sqlite_prepare(il_context *cx, il_odbc *odbc, const char *sql)
{
    (void)odbc;
    (void)sql;
    il_record(cx, INCLOAD_ERROR_UNSUPPORTED, "the library was built without SQLite's");
    return NULL;
}

bool il_sqlite_read(il_context *cx, il_sqlite_statement *statement, il_block *block)
{
    (void)statement;
    (void)block;
    return il_ok(cx);
}

bool il_sqlite_write(il_context *cx, il_sqlite_statement *statement, const il_block *block,
                     size_t first, size_t count)
{
    (void)first;
    (void)count;
    return il_sqlite_read(cx, statement, (il_block *)block);
}

void il_sqlite_close(il_sqlite_statement *statement)
{
    (void)statement;
}
