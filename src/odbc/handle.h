/* What the files of this layer share. */
#ifndef IL_ODBC_HANDLE_H
#define IL_ODBC_HANDLE_H

#include "base/error.h"
#include "odbc/odbc.h"

#include <sql.h>
#include <sqlext.h>

/* Turns a return code into success, or into the handle's diagnostics as a failure. */
bool il_handle_check(il_context *cx, SQLRETURN code, SQLSMALLINT kind, SQLHANDLE handle,
                     const char *sql);
bool il_statement_check(il_context *cx, SQLRETURN code, SQLHSTMT statement, const char *sql);

/* NULL on failure, and always once the context has failed. */
SQLHSTMT il_statement_new(il_context *cx, il_odbc *odbc);
SQLHSTMT il_statement_run(il_context *cx, il_odbc *odbc, const char *sql);
bool il_statement_execute(il_context *cx, il_odbc *odbc, SQLHSTMT statement, const char *sql,
                          bool is_prepared);
void il_statement_free(SQLHSTMT statement);

/* Reads all of a statement's result, and frees the statement. */
bool il_statement_collect(il_context *cx, SQLHSTMT statement, const char *sql, il_rows *rows);

/* ODBC passes small integers in pointers. */
static inline SQLPOINTER il_as_pointer(uintptr_t value)
{
    return (SQLPOINTER)value; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
