#include "database.h"

#include "shorthand.h"

#include <sqlext.h>

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const role_names[ROLE_COUNT] = {"test_source", "test_target", "test_other"};

static char *folder;

static void check(SQLRETURN code, SQLSMALLINT type, SQLHANDLE handle, const char *doing)
{
    if (SQL_SUCCEEDED(code) || code == SQL_NO_DATA) {
        return;
    }
    SQLCHAR state[SQL_SQLSTATE_SIZE + 1] = "";
    SQLCHAR message[SQL_MAX_MESSAGE_LENGTH] = "";
    SQLINTEGER native = 0;
    SQLSMALLINT length = 0;
    SQLGetDiagRec(type, handle, 1, state, &native, message, sizeof message, &length);
    fail("the test's own ODBC call failed: [%s] %s\n       in: %.500s", state, message, doing);
}

static void disconnect(void *object)
{
    database *db = object;
    SQLEndTran(SQL_HANDLE_DBC, db->handle, SQL_ROLLBACK);
    SQLDisconnect(db->handle);
    SQLFreeHandle(SQL_HANDLE_DBC, db->handle);
    SQLFreeHandle(SQL_HANDLE_ENV, db->environment);
}

database *database_join_untouched(const database *db)
{
    database *joined = allocate(sizeof *joined);
    *joined = (database){.engine = db->engine, .name = db->name, .connection = db->connection};
    EXPECT(SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, NULL, &joined->environment)));
    SQLSetEnvAttr(joined->environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0);
    EXPECT(SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_DBC, joined->environment, &joined->handle)));
    defer(disconnect, joined);
    check(SQLDriverConnect(joined->handle, NULL, (SQLCHAR *)db->connection, SQL_NTS, NULL, 0, NULL,
                           SQL_DRIVER_NOPROMPT),
          SQL_HANDLE_DBC, joined->handle, text_format("connecting to %s", db->engine->name));
    return joined;
}

database *database_join(const database *db)
{
    database *joined = database_join_untouched(db);
    database_run(joined, db->engine->set_up_session);
    return joined;
}

static SQLHSTMT execute(database *db, const char *sql)
{
    SQLHSTMT statement = NULL;
    check(SQLAllocHandle(SQL_HANDLE_STMT, db->handle, &statement), SQL_HANDLE_DBC, db->handle, sql);
    check(SQLExecDirect(statement, (SQLCHAR *)sql, SQL_NTS), SQL_HANDLE_STMT, statement, sql);
    return statement;
}

void database_run_verbatim(database *db, const char *statement)
{
    SQLFreeHandle(SQL_HANDLE_STMT, execute(db, statement));
}

void database_run(database *db, const char *statements)
{
    list each = text_split(expand(db, statements), ";\n");
    for (size_t i = 0; i < each.count; i++) {
        database_run_verbatim(db, each.items[i]);
    }
}

void database_run_with(database *db, const char *statements, const char *argument)
{
    database_run(db, text_replace(statements, "#", argument));
}

static const char *read_cell(SQLHSTMT statement, SQLUSMALLINT column)
{
    static char buffer[1 << 20];
    const char *cell = NULL;
    SQLLEN length = 0;
    do {
        check(SQLGetData(statement, column, SQL_C_CHAR, buffer, sizeof buffer, &length),
              SQL_HANDLE_STMT, statement, "reading a cell");
        if (length == SQL_NULL_DATA) {
            return NULL;
        }
        cell = cell ? text_format("%s%s", cell, buffer) : text_copy(buffer, strlen(buffer));
    } while (length == SQL_NO_TOTAL || length >= (SQLLEN)sizeof buffer);
    return cell;
}

result database_query(database *db, const char *query)
{
    SQLHSTMT statement = execute(db, expand(db, query));
    SQLSMALLINT width = 0;
    check(SQLNumResultCols(statement, &width), SQL_HANDLE_STMT, statement, query);
    result found = {.width = (size_t)width};
    for (SQLRETURN code = SQLFetch(statement); code != SQL_NO_DATA; code = SQLFetch(statement)) {
        check(code, SQL_HANDLE_STMT, statement, query);
        for (size_t i = 1; i <= found.width; i++) {
            list_add(&found.cells, read_cell(statement, (SQLUSMALLINT)i));
        }
    }
    SQLFreeHandle(SQL_HANDLE_STMT, statement);
    return found;
}

list database_list_tables(database *db)
{
    return database_query(db, db->engine->list_tables).cells;
}

list database_list_tables_mentioning(database *db, const char *part)
{
    list all = database_list_tables(db);
    list found = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (text_mentions(all.items[i], part)) {
            list_add(&found, all.items[i]);
        }
    }
    return found;
}

bool database_has_table(database *db, const char *table)
{
    return database_query(db, text_replace(db->engine->list_columns, "#", table)).cells.count > 0;
}

static void run_results_of(database *db, const char *query)
{
    database_run(db, list_join(database_query(db, query).cells, ";\n"));
}

void database_end_other_sessions(database *db)
{
    run_results_of(db, db->engine->end_other_sessions);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_folder(void *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    folder = NULL;
}

const char *temporary_path(const char *name)
{
    if (!folder) {
        const char *parent = getenv("TMPDIR");
        folder = mkdtemp(text_format("%s/incload-test.XXXXXX", parent ? parent : "/tmp"));
        EXPECT(folder != NULL);
        defer(remove_folder, folder);
    }
    return text_format("%s/%s", folder, name);
}

/* In odbc.ini the first of a repeated key wins, and PostgreSQL's driver has other names. */
void database_add_dsn(const database *db, const char *name, list keys)
{
    const char *section = "";
    for (size_t i = 0; i < keys.count; i++) {
        section = text_format("%s\n%s", keys.items[i], section);
    }
    if (db->engine == &postgres) {
        section = text_replace(section, "Server=", "Servername=");
        section = text_replace(section, "Uid=", "Username=");
        section = text_replace(section, "Pwd=", "Password=");
    }
    const char *path = temporary_path("odbc.ini");
    FILE *file = fopen(path, "a");
    EXPECT(file != NULL && fprintf(file, "[%s]\n%s\n", name, section) > 0 && fclose(file) == 0);
    EXPECT(setenv("ODBCINI", path, 1) == 0);
}

static const char *server_of(const engine *kind)
{
    const char *server = getenv(kind->variable);
    if (!server) {
        fail("%s is not set: run the suite through tests/run or tests/with-servers",
             kind->variable);
    }
    return server;
}

database *database_create(const engine *kind, role part)
{
    database wanted = {.engine = kind, .name = role_names[part]};
    if (!kind->variable) {
        wanted.connection = text_format("Driver=SQLite3;Database=%s", temporary_path(wanted.name));
        return database_join(&wanted);
    }
    /* Emptying a database is many times quicker than making one. The last key wins. */
    wanted.connection = text_format("%s;Database=%s", server_of(kind), wanted.name);
    database *db = database_join(&wanted);
    if (kind->end_prepared_transactions) {
        run_results_of(db, kind->end_prepared_transactions);
    }
    database_run_with(db, kind->empty_database, db->name);
    return db;
}

void databases_prepare(void)
{
    const engine *const servers[] = {&postgres, &mariadb, &mysql};
    for (size_t i = 0; i < COUNT_OF(servers); i++) {
        if (is_left_out(servers[i])) {
            continue;
        }
        database *server = database_join(
            &(database){.engine = servers[i], .name = "", .connection = server_of(servers[i])});
        for (size_t part = 0; part < ROLE_COUNT; part++) {
            database_run_with(server, "DROP DATABASE IF EXISTS #;\nCREATE DATABASE #",
                              role_names[part]);
        }
    }
    release_deferred();
}
