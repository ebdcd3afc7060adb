#include "odbc/handle.h"

bool il_statement_check(il_context *cx, SQLRETURN code, SQLHSTMT statement, const char *sql)
{
    return il_handle_check(cx, code, SQL_HANDLE_STMT, statement, sql);
}

SQLHSTMT il_statement_new(il_context *cx, il_odbc *odbc)
{
    SQLHSTMT statement = NULL;
    if (!il_odbc_is_usable(cx, odbc) ||
        !il_handle_check(cx, SQLAllocHandle(SQL_HANDLE_STMT, odbc->handle, &statement),
                         SQL_HANDLE_DBC, odbc->handle, NULL))
        return NULL;
    /* A driver that has no timeouts leaves the wait to the server's own limit. */
    if (odbc->timeout_seconds)
        SQLSetStmtAttr(statement, SQL_ATTR_QUERY_TIMEOUT, il_as_pointer(odbc->timeout_seconds), 0);
    if (odbc->holds_results)
        SQLSetStmtAttr(statement, SQL_ATTR_CURSOR_TYPE, il_as_pointer(SQL_CURSOR_STATIC), 0);
    return statement;
}

SQLHSTMT il_statement_run(il_context *cx, il_odbc *odbc, const char *sql)
{
    SQLHSTMT statement = il_statement_new(cx, odbc);
    if (!statement || il_statement_execute(cx, odbc, statement, sql, false))
        return statement;
    il_statement_free(statement);
    return NULL;
}

void il_statement_free(SQLHSTMT statement)
{
    if (statement)
        SQLFreeHandle(SQL_HANDLE_STMT, statement);
}

bool il_odbc_execute(il_context *cx, il_odbc *odbc, const char *sql, uint64_t *changed)
{
    SQLHSTMT statement = il_statement_run(cx, odbc, sql);
    SQLLEN count = 0;
    if (statement && changed)
        il_statement_check(cx, SQLRowCount(statement, &count), statement, sql);
    if (changed)
        *changed = count > 0 ? (uint64_t)count : 0;
    il_statement_free(statement);
    return il_ok(cx);
}
