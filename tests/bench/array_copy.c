/* The baseline of the plain ODBC lane: copy a query's rows the way the ODBC manuals teach.
 * Blocks are fetched into bound columns, and the same buffers are the INSERT's parameter arrays.
 *
 *     array_copy SOURCE TARGET SELECT INSERT
 */
#include <sql.h>
#include <sqlext.h>

#include <stdio.h>
#include <stdlib.h>

enum { BLOCK_ROWS = 5000, BYTES_PER_CHARACTER = 4, ROOM_FOR_A_NUMBER = 32 };

typedef struct column {
    char *values;
    SQLLEN lengths[BLOCK_ROWS];
} column;

static _Noreturn void fail(const char *message)
{
    fprintf(stderr, "array_copy: %s\n", message);
    exit(EXIT_FAILURE);
}

static void check(SQLRETURN result, SQLSMALLINT type, SQLHANDLE handle)
{
    SQLCHAR message[SQL_MAX_MESSAGE_LENGTH] = "an ODBC call failed";
    SQLCHAR state[SQL_SQLSTATE_SIZE + 1];

    if (SQL_SUCCEEDED(result))
        return;
    SQLGetDiagRec(type, handle, 1, state, NULL, message, sizeof message, NULL);
    fail((const char *)message);
}

static void check_statement(SQLRETURN result, SQLHSTMT statement)
{
    check(result, SQL_HANDLE_STMT, statement);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    if (!memory)
        fail("out of memory");
    return memory;
}

static SQLHDBC open_connection(SQLHENV environment, char *string)
{
    SQLHDBC db = SQL_NULL_HDBC;

    check(SQLAllocHandle(SQL_HANDLE_DBC, environment, &db), SQL_HANDLE_ENV, environment);
    check(
        SQLDriverConnect(db, NULL, (SQLCHAR *)string, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT),
        SQL_HANDLE_DBC, db);
    check(SQLSetConnectAttr(db, SQL_ATTR_AUTOCOMMIT, (SQLPOINTER)SQL_AUTOCOMMIT_OFF, 0),
          SQL_HANDLE_DBC, db);
    return db;
}

static void commit_and_close(SQLHDBC db)
{
    check(SQLEndTran(SQL_HANDLE_DBC, db, SQL_COMMIT), SQL_HANDLE_DBC, db);
    SQLDisconnect(db);
    SQLFreeHandle(SQL_HANDLE_DBC, db);
}

static SQLHSTMT prepare(SQLHDBC db, char *sql)
{
    SQLHSTMT statement = SQL_NULL_HSTMT;

    check(SQLAllocHandle(SQL_HANDLE_STMT, db, &statement), SQL_HANDLE_DBC, db);
    check_statement(SQLPrepare(statement, (SQLCHAR *)sql, SQL_NTS), statement);
    return statement;
}

static void set_row_count(SQLHSTMT statement, SQLINTEGER attribute, SQLULEN rows)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): ODBC passes numbers as pointers. */
    check_statement(SQLSetStmtAttr(statement, attribute, (SQLPOINTER)rows, 0), statement);
}

/* Values travel as text, which the driver neither parses nor formats. */
static void bind_column(column *buffer, SQLUSMALLINT number, SQLHSTMT select, SQLHSTMT insert)
{
    SQLULEN size = 0;

    check_statement(SQLDescribeCol(select, number, NULL, 0, NULL, NULL, &size, NULL, NULL), select);
    size = size * BYTES_PER_CHARACTER + ROOM_FOR_A_NUMBER;
    buffer->values = allocate(BLOCK_ROWS, size);
    check_statement(
        SQLBindCol(select, number, SQL_C_CHAR, buffer->values, (SQLLEN)size, buffer->lengths),
        select);
    check_statement(SQLBindParameter(insert, number, SQL_PARAM_INPUT, SQL_C_CHAR, SQL_VARCHAR, size,
                                     0, buffer->values, (SQLLEN)size, buffer->lengths),
                    insert);
}

static void copy_blocks(SQLHSTMT select, SQLHSTMT insert)
{
    SQLULEN rows = 0;
    SQLRETURN result;

    check_statement(SQLSetStmtAttr(select, SQL_ATTR_ROWS_FETCHED_PTR, &rows, 0), select);
    while ((result = SQLFetch(select)) != SQL_NO_DATA) {
        /* A fetch's warning means that a value was cut. */
        check_statement(result == SQL_SUCCESS ? SQL_SUCCESS : SQL_ERROR, select);
        set_row_count(insert, SQL_ATTR_PARAMSET_SIZE, rows);
        check_statement(SQLExecute(insert), insert);
        check_statement(SQLFreeStmt(insert, SQL_CLOSE), insert);
    }
}

static void copy_rows(SQLHSTMT select, SQLHSTMT insert)
{
    SQLSMALLINT count = 0;

    set_row_count(select, SQL_ATTR_ROW_ARRAY_SIZE, BLOCK_ROWS);
    check_statement(SQLExecute(select), select);
    check_statement(SQLNumResultCols(select, &count), select);

    column *columns = allocate((size_t)count, sizeof *columns);
    for (int i = 0; i < count; i++)
        bind_column(&columns[i], (SQLUSMALLINT)(i + 1), select, insert);
    copy_blocks(select, insert);

    SQLFreeHandle(SQL_HANDLE_STMT, select);
    SQLFreeHandle(SQL_HANDLE_STMT, insert);
    for (int i = 0; i < count; i++)
        free(columns[i].values);
    free(columns);
}

int main(int argc, char **argv)
{
    SQLHENV environment = SQL_NULL_HENV;

    if (argc != 5)
        fail("expected SOURCE TARGET SELECT INSERT");
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &environment)))
        fail("the ODBC driver manager did not start");
    check(SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0),
          SQL_HANDLE_ENV, environment);

    SQLHDBC source = open_connection(environment, argv[1]);
    SQLHDBC target = open_connection(environment, argv[2]);
    copy_rows(prepare(source, argv[3]), prepare(target, argv[4]));
    commit_and_close(target);
    commit_and_close(source);
    SQLFreeHandle(SQL_HANDLE_ENV, environment);
    return EXIT_SUCCESS;
}
