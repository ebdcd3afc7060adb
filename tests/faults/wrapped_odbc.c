/* The library's calls to ODBC. */
#include "points.h"

#include "support/runner.h"

#include <sql.h>
#include <sqlext.h>

#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>

enum { MOST_HANDLES = 128, MOST_DESCRIPTORS = 128 };

/* A statement has the socket of its connection. */
static struct {
    SQLHANDLE handle;
    int socket;
} handles[MOST_HANDLES];

static pthread_mutex_t handles_mutex = PTHREAD_MUTEX_INITIALIZER;

/* What befell this thread's last call, which SQLGetDiagRec has to explain. */
static _Thread_local effect last_effect;

static size_t place_of(SQLHANDLE handle)
{
    size_t place = 0;
    while (place < MOST_HANDLES && handles[place].handle != handle) {
        place++;
    }
    return place;
}

static int socket_of(SQLHANDLE handle)
{
    pthread_mutex_lock(&handles_mutex);
    size_t place = handle ? place_of(handle) : MOST_HANDLES;
    int socket = place < MOST_HANDLES ? handles[place].socket : NO_SOCKET;
    pthread_mutex_unlock(&handles_mutex);
    return socket;
}

static void replace_entry(SQLHANDLE old, SQLHANDLE handle, int socket)
{
    pthread_mutex_lock(&handles_mutex);
    size_t place = place_of(old);
    if (place < MOST_HANDLES) {
        handles[place].handle = handle;
        handles[place].socket = socket;
    }
    pthread_mutex_unlock(&handles_mutex);
    EXPECT(place < MOST_HANDLES);
}

static bool goes_ahead(point_class at, const char *call, SQLHANDLE handle)
{
    last_effect = points_pass(at, call, socket_of(handle));
    return last_effect != FAIL_AT_ONCE;
}

static SQLRETURN reply(SQLHANDLE handle, int code)
{
    if (last_effect == LOSE_THE_REPLY) {
        cut_off(socket_of(handle));
    }
    return (SQLRETURN)(last_effect == GO_AHEAD ? code : SQL_ERROR);
}

#define PASS_AS(at, call, name, handle, ...)                                                       \
    reply(handle, goes_ahead(at, call, handle) ? name(__VA_ARGS__) : SQL_ERROR)
#define PASS(at, name, handle, ...) PASS_AS(at, #name, name, handle, handle, __VA_ARGS__)

static resource resource_of(SQLSMALLINT type)
{
    return type == SQL_HANDLE_STMT ? STATEMENTS : CONNECTIONS;
}

WRAP(SQLRETURN, SQLAllocHandle, SQLSMALLINT type, SQLHANDLE parent, SQLHANDLE *made)
{
    SQLRETURN code = PASS_AS(AT_CALL, "SQLAllocHandle", SQLAllocHandle, parent, type, parent, made);
    if (SQL_SUCCEEDED(code)) {
        replace_entry(NULL, *made, socket_of(parent));
        count_held(resource_of(type), 1);
    }
    return code;
}

/* Nothing can be done about a failure to let go, so this and SQLDisconnect are spared. */
WRAP(SQLRETURN, SQLFreeHandle, SQLSMALLINT type, SQLHANDLE handle)
{
    replace_entry(handle, NULL, NO_SOCKET);
    SQLRETURN code = SQLFreeHandle(type, handle);
    count_held(resource_of(type), -SQL_SUCCEEDED(code));
    return code;
}

static bool is_socket(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode);
}

/* No driver tells its socket, so it is the one that was not open before. */
WRAP(SQLRETURN, SQLDriverConnect, SQLHDBC db, SQLHWND window, SQLCHAR *in, SQLSMALLINT length,
     SQLCHAR *out, SQLSMALLINT size, SQLSMALLINT *written, SQLUSMALLINT completion)
{
    bool was_socket[MOST_DESCRIPTORS];
    for (int i = 0; i < MOST_DESCRIPTORS; i++) {
        was_socket[i] = is_socket(i);
    }
    SQLRETURN code =
        PASS(AT_CALL, SQLDriverConnect, db, window, in, length, out, size, written, completion);
    for (int i = 0; i < MOST_DESCRIPTORS; i++) {
        if (!was_socket[i] && is_socket(i)) {
            replace_entry(db, db, i);
        }
    }
    return code;
}

WRAP(SQLRETURN, SQLGetDiagRec, SQLSMALLINT type, SQLHANDLE handle, SQLSMALLINT record,
     SQLCHAR *state, SQLINTEGER *native, SQLCHAR *message, SQLSMALLINT size, SQLSMALLINT *length)
{
    if (last_effect == GO_AHEAD) {
        return SQLGetDiagRec(type, handle, record, state, native, message, size, length);
    }
    bool lost = last_effect == LOSE_THE_REPLY;
    (void)snprintf((char *)state, SQL_SQLSTATE_SIZE + 1, "%s", lost ? "08S01" : "HY000");
    *length = (SQLSMALLINT)snprintf((char *)message, (size_t)size, "%s",
                                    lost ? "the reply was lost" : "the call was made to fail");
    *native = 0;
    return SQL_SUCCESS;
}

WRAP(SQLRETURN, SQLEndTran, SQLSMALLINT type, SQLHANDLE db, SQLSMALLINT how)
{
    bool commits = how == SQL_COMMIT;
    return PASS_AS(commits ? AT_COMMIT : AT_EXCHANGE, commits ? "the commit" : "the rollback",
                   SQLEndTran, db, type, db, how);
}

WRAP(SQLRETURN, SQLExecDirect, SQLHSTMT statement, SQLCHAR *sql, SQLINTEGER length)
{
    return PASS_AS(class_of_statement((const char *)sql), (const char *)sql, SQLExecDirect,
                   statement, statement, sql, length);
}

WRAP(SQLRETURN, SQLExecute, SQLHSTMT statement)
{
    return PASS_AS(AT_EXCHANGE, "SQLExecute", SQLExecute, statement, statement);
}

WRAP(SQLRETURN, SQLFetch, SQLHSTMT statement)
{
    return PASS_AS(AT_EXCHANGE, "SQLFetch", SQLFetch, statement, statement);
}

WRAP(SQLRETURN, SQLPrepare, SQLHSTMT statement, SQLCHAR *sql, SQLINTEGER length)
{
    return PASS(AT_EXCHANGE, SQLPrepare, statement, sql, length);
}

WRAP(SQLRETURN, SQLSetConnectAttr, SQLHDBC db, SQLINTEGER name, SQLPOINTER value, SQLINTEGER length)
{
    return PASS(AT_EXCHANGE, SQLSetConnectAttr, db, name, value, length);
}

WRAP(SQLRETURN, SQLTables, SQLHSTMT statement, SQLCHAR *catalog, SQLSMALLINT catalog_length,
     SQLCHAR *schema, SQLSMALLINT schema_length, SQLCHAR *table, SQLSMALLINT table_length,
     SQLCHAR *type, SQLSMALLINT type_length)
{
    return PASS(AT_EXCHANGE, SQLTables, statement, catalog, catalog_length, schema, schema_length,
                table, table_length, type, type_length);
}

WRAP(SQLRETURN, SQLPrimaryKeys, SQLHSTMT statement, SQLCHAR *catalog, SQLSMALLINT catalog_length,
     SQLCHAR *schema, SQLSMALLINT schema_length, SQLCHAR *table, SQLSMALLINT table_length)
{
    return PASS(AT_EXCHANGE, SQLPrimaryKeys, statement, catalog, catalog_length, schema,
                schema_length, table, table_length);
}

WRAP(SQLRETURN, SQLGetTypeInfo, SQLHSTMT statement, SQLSMALLINT type)
{
    return PASS(AT_CALL, SQLGetTypeInfo, statement, type);
}

WRAP(SQLRETURN, SQLGetConnectAttr, SQLHDBC db, SQLINTEGER name, SQLPOINTER value, SQLINTEGER size,
     SQLINTEGER *length)
{
    return PASS(AT_CALL, SQLGetConnectAttr, db, name, value, size, length);
}

WRAP(SQLRETURN, SQLGetInfo, SQLHDBC db, SQLUSMALLINT name, SQLPOINTER value, SQLSMALLINT size,
     SQLSMALLINT *length)
{
    return PASS(AT_CALL, SQLGetInfo, db, name, value, size, length);
}

WRAP(SQLRETURN, SQLSetEnvAttr, SQLHENV environment, SQLINTEGER name, SQLPOINTER value,
     SQLINTEGER length)
{
    return PASS(AT_CALL, SQLSetEnvAttr, environment, name, value, length);
}

WRAP(SQLRETURN, SQLSetStmtAttr, SQLHSTMT statement, SQLINTEGER name, SQLPOINTER value,
     SQLINTEGER length)
{
    return PASS(AT_CALL, SQLSetStmtAttr, statement, name, value, length);
}

WRAP(SQLRETURN, SQLBindCol, SQLHSTMT statement, SQLUSMALLINT column, SQLSMALLINT type,
     SQLPOINTER values, SQLLEN size, SQLLEN *lengths)
{
    return PASS(AT_CALL, SQLBindCol, statement, column, type, values, size, lengths);
}

WRAP(SQLRETURN, SQLBindParameter, SQLHSTMT statement, SQLUSMALLINT place, SQLSMALLINT direction,
     SQLSMALLINT c_type, SQLSMALLINT sql_type, SQLULEN precision, SQLSMALLINT scale,
     SQLPOINTER values, SQLLEN size, SQLLEN *lengths)
{
    return PASS(AT_CALL, SQLBindParameter, statement, place, direction, c_type, sql_type, precision,
                scale, values, size, lengths);
}

WRAP(SQLRETURN, SQLColAttribute, SQLHSTMT statement, SQLUSMALLINT column, SQLUSMALLINT name,
     SQLPOINTER text, SQLSMALLINT size, SQLSMALLINT *length, SQLLEN *number)
{
    return PASS(AT_CALL, SQLColAttribute, statement, column, name, text, size, length, number);
}

WRAP(SQLRETURN, SQLDescribeCol, SQLHSTMT statement, SQLUSMALLINT column, SQLCHAR *name,
     SQLSMALLINT size, SQLSMALLINT *length, SQLSMALLINT *type, SQLULEN *precision,
     SQLSMALLINT *scale, SQLSMALLINT *nullable)
{
    return PASS(AT_CALL, SQLDescribeCol, statement, column, name, size, length, type, precision,
                scale, nullable);
}

WRAP(SQLRETURN, SQLGetData, SQLHSTMT statement, SQLUSMALLINT column, SQLSMALLINT type,
     SQLPOINTER value, SQLLEN size, SQLLEN *length)
{
    return PASS(AT_CALL, SQLGetData, statement, column, type, value, size, length);
}

WRAP(SQLRETURN, SQLNumResultCols, SQLHSTMT statement, SQLSMALLINT *count)
{
    return PASS(AT_CALL, SQLNumResultCols, statement, count);
}

WRAP(SQLRETURN, SQLRowCount, SQLHSTMT statement, SQLLEN *count)
{
    return PASS(AT_CALL, SQLRowCount, statement, count);
}
