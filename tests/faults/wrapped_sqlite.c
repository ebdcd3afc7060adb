/* The library's calls to SQLite's own library. */
#include "points.h"

#include <sqlite3.h>
#include <stddef.h>

/* Whether this thread's last call was refused, which sqlite3_errcode has to explain. */
static _Thread_local bool was_refused;

static bool goes_ahead(const char *call)
{
    was_refused = points_pass(AT_CALL, call, NO_SOCKET) != GO_AHEAD;
    return !was_refused;
}

#define PASS(name, ...) (goes_ahead(#name) ? name(__VA_ARGS__) : SQLITE_ERROR)

WRAP(int, sqlite3_errcode, sqlite3 *db)
{
    return was_refused ? SQLITE_ERROR : sqlite3_errcode(db);
}

WRAP(const char *, sqlite3_errmsg, sqlite3 *db)
{
    return was_refused ? "the call was made to fail" : sqlite3_errmsg(db);
}

WRAP(int, sqlite3_prepare_v2, sqlite3 *db, const char *sql, int length, sqlite3_stmt **made,
     const char **rest)
{
    *made = NULL;
    int code = PASS(sqlite3_prepare_v2, db, sql, length, made, rest);
    count_held(STATEMENTS, *made != NULL);
    return code;
}

WRAP(int, sqlite3_finalize, sqlite3_stmt *statement)
{
    count_held(STATEMENTS, -(statement != NULL));
    return sqlite3_finalize(statement);
}

WRAP(int, sqlite3_step, sqlite3_stmt *statement)
{
    return PASS(sqlite3_step, statement);
}

WRAP(int, sqlite3_bind_null, sqlite3_stmt *statement, int place)
{
    return PASS(sqlite3_bind_null, statement, place);
}

WRAP(int, sqlite3_bind_int64, sqlite3_stmt *statement, int place, sqlite3_int64 value)
{
    return PASS(sqlite3_bind_int64, statement, place, value);
}

WRAP(int, sqlite3_bind_double, sqlite3_stmt *statement, int place, double value)
{
    return PASS(sqlite3_bind_double, statement, place, value);
}

WRAP(int, sqlite3_bind_blob64, sqlite3_stmt *statement, int place, const void *bytes,
     sqlite3_uint64 length, void (*release)(void *))
{
    return PASS(sqlite3_bind_blob64, statement, place, bytes, length, release);
}

WRAP(int, sqlite3_bind_text64, sqlite3_stmt *statement, int place, const char *text,
     sqlite3_uint64 length, void (*release)(void *), unsigned char encoding)
{
    return PASS(sqlite3_bind_text64, statement, place, text, length, release, encoding);
}

/* These two fail only for lack of memory. */
WRAP(const unsigned char *, sqlite3_value_text, sqlite3_value *value)
{
    bool refused = points_pass(AT_ALLOCATION, "sqlite3_value_text", NO_SOCKET) != GO_AHEAD;
    return refused ? NULL : sqlite3_value_text(value);
}

WRAP(const void *, sqlite3_value_blob, sqlite3_value *value)
{
    bool refused = points_pass(AT_ALLOCATION, "sqlite3_value_blob", NO_SOCKET) != GO_AHEAD;
    return refused ? NULL : sqlite3_value_blob(value);
}
