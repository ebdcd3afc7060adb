#include "odbc/sqlite.h"

#include "base/number.h"
#include "odbc/handle.h"

#include <sqlite3.h>
#include <stdlib.h>

struct il_sqlite_statement {
    il_odbc *odbc;
    sqlite3_stmt *handle;
    bool has_ended;
};

/* How the driver's connection starts, in the version that il_sqlite_find accepts. */
typedef struct driver_connection {
    int magic;
    void *environment;
    void *next;
    sqlite3 *sqlite;
} driver_connection;

enum { DRIVER_MAGIC = 0x53544144 };

static bool says(il_odbc *odbc, SQLUSMALLINT item, const char *expected)
{
    char text[64] = "";
    SQLSMALLINT length = 0;
    return SQL_SUCCEEDED(SQLGetInfo(odbc->handle, item, text, sizeof text, &length)) &&
           strcmp(text, expected) == 0;
}

/* A driver with a SQLite of its own has other file systems than the one that is linked here, and a
 * connection starts with its file system. */
void *il_sqlite_find(il_odbc *odbc)
{
    driver_connection *connection = NULL;
    if (!says(odbc, SQL_DRIVER_NAME, "sqlite3odbc.so") || !says(odbc, SQL_DRIVER_VER, "0.9998") ||
        !SQL_SUCCEEDED(
            SQLGetInfo(odbc->handle, SQL_DRIVER_HDBC, (void *)&connection, sizeof(void *), NULL)) ||
        !connection || connection->magic != DRIVER_MAGIC || !connection->sqlite)
        return NULL;
    return *(sqlite3_vfs **)(void *)connection->sqlite == sqlite3_vfs_find(NULL)
               ? connection->sqlite
               : NULL;
}

static bool fail(il_context *cx, const il_odbc *odbc, const char *sql)
{
    int code = sqlite3_errcode(odbc->sqlite);
    return code == SQLITE_NOMEM
               ? il_fail_memory(cx)
               : il_fail_as_driver(cx, "HY000", code, sqlite3_errmsg(odbc->sqlite), sql);
}

il_sqlite_statement *il_sqlite_prepare(il_context *cx, il_odbc *odbc, const char *sql)
{
    il_sqlite_statement *statement = il_ok(cx) ? calloc(1, sizeof *statement) : NULL;
    if (!statement) {
        il_record_memory(cx);
        return NULL;
    }
    statement->odbc = odbc;
    if (sqlite3_prepare_v2(odbc->sqlite, sql, -1, &statement->handle, NULL) == SQLITE_OK)
        return statement;
    fail(cx, odbc, sql);
    free(statement);
    return NULL;
}

/* Holding the connection's mutex for a whole block makes each call's own locking cheap. */
static bool enter(il_context *cx, const il_sqlite_statement *statement)
{
    il_odbc_mark_wait(statement->odbc);
    sqlite3_mutex_enter(sqlite3_db_mutex(statement->odbc->sqlite));
    return il_odbc_may_go_on(cx, statement->odbc);
}

static bool leave(il_context *cx, const il_sqlite_statement *statement)
{
    sqlite3_mutex_leave(sqlite3_db_mutex(statement->odbc->sqlite));
    il_odbc_mark_wait(statement->odbc);
    return il_ok(cx);
}

static void add_number(il_block *block, sqlite3_value *value, bool is_real)
{
    char *room = il_buffer_room(&block->bytes, IL_DOUBLE_TEXT);
    if (room && is_real)
        il_block_seal(block, il_double_write_quickly(room, sqlite3_value_double(value)),
                      IL_AS_REAL);
    else if (room)
        il_block_seal(block, il_integer_write(room, sqlite3_value_int64(value)), IL_AS_INT);
}

static void add_value(il_block *block, sqlite3_value *value)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER || type == SQLITE_FLOAT) {
        add_number(block, value, type == SQLITE_FLOAT);
    } else if (type == SQLITE_NULL) {
        il_block_add(block, (il_value){"", 0, IL_NULL});
    } else {
        const void *bytes =
            type == SQLITE_BLOB ? sqlite3_value_blob(value) : sqlite3_value_text(value);
        size_t length = (size_t)sqlite3_value_bytes(value);
        block->bytes.failed |= length && !bytes;
        il_block_add(block, (il_value){bytes, bytes ? length : 0,
                                       type == SQLITE_BLOB ? IL_AS_BLOB : IL_AS_TEXT});
    }
}

bool il_sqlite_read(il_context *cx, il_sqlite_statement *statement, il_block *block)
{
    bool goes_on = enter(cx, statement);
    while (goes_on && !statement->has_ended && !il_block_is_full(block) &&
           !il_block_failed(block)) {
        int code = sqlite3_step(statement->handle);
        statement->has_ended = code != SQLITE_ROW;
        if (code != SQLITE_ROW && code != SQLITE_DONE)
            fail(cx, statement->odbc, sqlite3_sql(statement->handle));
        for (size_t i = 0; code == SQLITE_ROW && i < block->columns; i++)
            add_value(block, sqlite3_column_value(statement->handle, (int)i));
        block->rows += code == SQLITE_ROW;
    }
    return leave(cx, statement);
}

static int bind_value(sqlite3_stmt *handle, int place, il_value value)
{
    double real = 0;
    switch (value.form) {
    case IL_NULL:
        return sqlite3_bind_null(handle, place);
    case IL_AS_INT:
        return sqlite3_bind_int64(handle, place, il_integer_parse(value.data));
    case IL_AS_REAL:
        il_double_parse(&real, value.data, value.length);
        return sqlite3_bind_double(handle, place, real);
    case IL_AS_BLOB:
        return sqlite3_bind_blob64(handle, place, value.data, value.length, SQLITE_STATIC);
    default:
        return sqlite3_bind_text64(handle, place, value.data, value.length, SQLITE_STATIC,
                                   SQLITE_UTF8);
    }
}

bool il_sqlite_write(il_context *cx, il_sqlite_statement *statement, const il_block *block,
                     size_t first, size_t count)
{
    sqlite3_stmt *handle = statement->handle;
    bool goes_on = enter(cx, statement);
    for (size_t row = first; goes_on && row < first + count; row++) {
        for (size_t i = 0; goes_on && i < block->columns; i++)
            goes_on = bind_value(handle, (int)i + 1, il_block_get(block, row, i)) == SQLITE_OK;
        goes_on = (goes_on && sqlite3_step(handle) == SQLITE_DONE) ||
                  fail(cx, statement->odbc, sqlite3_sql(handle));
        sqlite3_reset(handle);
    }
    sqlite3_clear_bindings(handle);
    return leave(cx, statement);
}

void il_sqlite_close(il_sqlite_statement *statement)
{
    if (statement)
        sqlite3_finalize(statement->handle);
    free(statement);
}
