#include "odbc/handle.h"

#include <odbcinst.h>

static bool check(il_context *cx, il_odbc *odbc, SQLRETURN code)
{
    return il_handle_check(cx, code, SQL_HANDLE_DBC, odbc->handle, NULL);
}

static bool allocate(il_context *cx, il_odbc *odbc)
{
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &odbc->environment)))
        return il_fail_memory(cx);
    SQLHENV environment = odbc->environment;
    SQLRETURN code =
        SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, il_as_pointer(SQL_OV_ODBC3), 0);
    if (SQL_SUCCEEDED(code))
        code = SQLAllocHandle(SQL_HANDLE_DBC, environment, &odbc->handle);
    return il_handle_check(cx, code, SQL_HANDLE_ENV, environment, NULL);
}

bool il_odbc_connect(il_context *cx, il_odbc *odbc, const char *string, const char **completed)
{
    char out[4096] = "";
    SQLSMALLINT length = 0;
    if (il_ok(cx) && allocate(cx, odbc) &&
        check(cx, odbc,
              SQLDriverConnect(odbc->handle, NULL, (SQLCHAR *)string, SQL_NTS, (SQLCHAR *)out,
                               sizeof out, &length, SQL_DRIVER_NOPROMPT)))
        *completed = il_copy(cx, out);
    explicit_bzero(out, sizeof out);
    if (!il_ok(cx))
        il_odbc_disconnect(odbc);
    return il_ok(cx);
}

void il_odbc_disconnect(il_odbc *odbc)
{
    if (odbc->environment && odbc->handle) {
        SQLDisconnect(odbc->handle);
        SQLFreeHandle(SQL_HANDLE_DBC, odbc->handle);
    }
    if (odbc->environment)
        SQLFreeHandle(SQL_HANDLE_ENV, odbc->environment);
    *odbc = (il_odbc){0};
}

const char *il_odbc_find_driver(il_context *cx, const char *string)
{
    char library[1024] = "";
    const char *name = il_keyword_resolve(cx, string, "Driver");
    if (!name)
        return "";
    SQLGetPrivateProfileString(name, "Driver", "", library, sizeof library, "odbcinst.ini");
    return *library ? il_copy(cx, library) : name;
}

static const char *info_text(il_context *cx, il_odbc *odbc, SQLUSMALLINT item)
{
    char text[1024] = "";
    SQLSMALLINT length = 0;
    check(cx, odbc, SQLGetInfo(odbc->handle, item, text, sizeof text, &length));
    return il_copy(cx, text);
}

static SQLUSMALLINT info_number(il_context *cx, il_odbc *odbc, SQLUSMALLINT item)
{
    SQLUSMALLINT number = 0;
    check(cx, odbc, SQLGetInfo(odbc->handle, item, &number, sizeof number, NULL));
    return number;
}

bool il_odbc_describe(il_context *cx, il_odbc *odbc, il_odbc_facts *facts)
{
    const char *quote = info_text(cx, odbc, SQL_IDENTIFIER_QUOTE_CHAR);
    SQLUSMALLINT transactions = info_number(cx, odbc, SQL_TXN_CAPABLE);
    SQLUSMALLINT folding = info_number(cx, odbc, SQL_IDENTIFIER_CASE);
    *facts = (il_odbc_facts){
        .driver = info_text(cx, odbc, SQL_DRIVER_NAME),
        .product = il_format(cx, "%s %s", info_text(cx, odbc, SQL_DBMS_NAME),
                             info_text(cx, odbc, SQL_DBMS_VER)),
        .quote = (char)(*quote && *quote != ' ' ? *quote : '"'),
        .transactional = transactions != SQL_TC_NONE,
        .transactional_ddl = transactions == SQL_TC_ALL,
        .has_schemas = *info_text(cx, odbc, SQL_SCHEMA_TERM) != '\0',
        .folding = folding == SQL_IC_LOWER   ? IL_FOLDS_LOWER
                   : folding == SQL_IC_UPPER ? IL_FOLDS_UPPER
                                             : IL_KEEPS_CASE,
    };
    facts->identity = il_format(cx, "%s/%s", info_text(cx, odbc, SQL_SERVER_NAME),
                                info_text(cx, odbc, SQL_DATABASE_NAME));
    return il_ok(cx);
}

bool il_odbc_is_usable(il_context *cx, const il_odbc *odbc)
{
    if (odbc->is_unsettled)
        return il_fail(cx, INCLOAD_ERROR_CONNECTION,
                       "the connection was lost, or could not be rolled back");
    return il_ok(cx);
}

bool il_odbc_get_autocommit(il_context *cx, il_odbc *odbc, bool *on)
{
    SQLULEN value = 0;
    bool ok =
        check(cx, odbc, SQLGetConnectAttr(odbc->handle, SQL_ATTR_AUTOCOMMIT, &value, 0, NULL));
    *on = (SQLUINTEGER)value == SQL_AUTOCOMMIT_ON;
    return ok;
}

bool il_odbc_set_autocommit(il_context *cx, il_odbc *odbc, bool on)
{
    SQLPOINTER value = il_as_pointer(on ? SQL_AUTOCOMMIT_ON : SQL_AUTOCOMMIT_OFF);
    return il_odbc_is_usable(cx, odbc) &&
           check(cx, odbc, SQLSetConnectAttr(odbc->handle, SQL_ATTR_AUTOCOMMIT, value, 0));
}

bool il_odbc_end_transaction(il_context *cx, il_odbc *odbc, bool commit)
{
    return il_ok(cx) &&
           check(cx, odbc,
                 SQLEndTran(SQL_HANDLE_DBC, odbc->handle, commit ? SQL_COMMIT : SQL_ROLLBACK));
}
