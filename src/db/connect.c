#include "db/db.h"
#include "dialect/changes.h"
#include "odbc/sqlite.h"

#include <sys/stat.h>
#include <unistd.h>

static const il_driver *driver_of(il_context *cx, const incload_db *db)
{
    return il_driver_for(cx, il_odbc_find_driver(cx, db->connection));
}

bool il_db_can_be_created_later(il_context *cx, const incload_db *db)
{
    if (!driver_of(cx, db)->must_exist || il_keyword_resolve(cx, db->connection, "NoCreat"))
        return false;
    const char *path = il_keyword_resolve(cx, db->connection, "Database");
    if (!path || !*path || strcmp(path, ":memory:") == 0 || strncmp(path, "file:", 5) == 0)
        return false;
    const char *slash = strrchr(path, '/');
    const char *folder = slash ? il_copy_bytes(cx, path, (size_t)(slash - path) + 1) : ".";
    return access(path, F_OK) != 0 && access(folder, W_OK) == 0;
}

/* A failure is the caller's: left in the object, it would fail every later use too. */
static const char *remember(il_context *cx, incload_db *db, const char *text)
{
    const char *copy = il_copy(&db->object.cx, text);
    bool copied = il_object_check(cx, db);
    il_forgive(&db->object.cx);
    return copied ? copy : NULL;
}

static bool open_handle(il_context *cx, incload_db *db, il_access access)
{
    const il_driver *driver = driver_of(cx, db);
    bool may_create = (access & IL_TO_WRITE) || !driver->must_exist;
    db->made_its_file = il_db_can_be_created_later(cx, db);
    if (!may_create && db->made_its_file) {
        il_record(cx, INCLOAD_ERROR_CONNECTION,
                  "the database file %s does not exist; check its path",
                  il_keyword_resolve(cx, db->connection, "Database"));
        if (il_failed_with(cx, INCLOAD_ERROR_CONNECTION))
            cx->error->is_lasting = true;
        return false;
    }
    size_t length = strlen(db->connection);
    while (length && db->connection[length - 1] == ';')
        length--;
    const char *string = il_format(cx, "%s%s%.*s%s", may_create ? "" : driver->must_exist,
                                   driver->before, (int)length, db->connection, driver->after);
    const char *completed = NULL;
    if (!il_odbc_connect(cx, &db->session.odbc, string, &completed))
        return il_db_explain_refusal(cx, db);
    db->completed = remember(cx, db, completed);
    db->customized = il_keyword_resolve(cx, db->connection, "ConnSettings") ||
                     il_keyword_resolve(cx, db->connection, "INITSTMT");
    return il_ok(cx);
}

/* A failure is the caller's here too; the session's context has to outlast it. */
static bool take_failure(il_context *cx, il_session *session)
{
    il_record_copy(cx, session->memory.error);
    il_forgive(&session->memory);
    return il_ok(cx);
}

bool il_db_identify(il_context *cx, incload_db *db)
{
    il_session *session = &db->session;
    il_context *memory = &session->memory;
    session->reserve.failed = false;
    if (!il_buffer_room(&session->reserve, IL_RESERVED_BYTES))
        return il_fail_memory(cx);
    il_context_clear(memory);
    db->stale = true;
    if (!il_odbc_describe(memory, &session->odbc, &session->facts))
        return take_failure(cx, session);
    session->driver = il_driver_for(cx, session->facts.driver);
    session->odbc.holds_results = session->driver->streaming == IL_STREAM_ALONE;
    /* A dialect's catalog and values are right only through a driver whose habits are known. */
    bool generic = db->dialect == INCLOAD_DIALECT_GENERIC || session->driver == &il_driver_unknown;
    session->dialect = generic ? &il_dialect_generic : il_dialect_for(cx, session->facts.product);
    session->odbc.sqlite = db->connection && !generic ? il_sqlite_find(&session->odbc) : NULL;
    session->syntax = (il_syntax){
        .quote = session->facts.quote,
        .backslash_escapes = session->driver->backslash_escapes,
        .misreads_names = session->driver->misreads_names,
        .macros = {il_server_macros_for(cx, session->driver, session->facts.product),
                   session->dialect->macros, session->driver->macros, [5] = il_standard_macros},
    };
    il_add_change_macros(&session->syntax.macros[3], session->driver);
    session->learned = (il_sql){.cx = memory, .syntax = &session->syntax, .session = session};
    session->types = (il_columns){0};
    return il_ok(cx);
}

bool il_db_apply_settings(il_context *cx, incload_db *db)
{
    il_sql sql = il_db_sql(cx, db);
    const char *zone =
        il_sql_has(&sql, "session_zone") ? il_query_text(&sql, "$session_zone") : NULL;
    if (zone && !il_same_text(zone, db->zone))
        db->zone = remember(cx, db, zone);
    for (const char *const *setting = db->session.driver->settings; setting && *setting; setting++)
        il_exec(&sql, *setting);
    return il_ok(cx);
}

static const char *on_this_host(il_context *cx, const char *path)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    return il_format(cx, "%s:%s", host, path);
}

bool il_db_learn(il_context *cx, incload_db *db)
{
    il_session *session = &db->session;
    il_sql sql = il_sql_on(&session->memory, session);
    il_rows facts = {0};
    if (il_sql_has(&sql, "session_facts"))
        il_query(&sql, "$session_facts", &facts);
    db->identity = facts.count ? il_rows_at(&facts, 0, 0) : session->facts.identity;
    db->fingerprint = il_rows_at(&facts, 0, 1);
    db->schema = il_rows_at(&facts, 0, 2);
    if (session->driver->is_local)
        db->identity = on_this_host(sql.cx, db->identity);
    il_let_value(&session->learned, "zone", db->zone);
    if (session->dialect->prepare)
        session->dialect->prepare(&sql);
    db->stale = !take_failure(cx, session);
    return il_ok(cx);
}

/* A lack of memory says nothing against the connection, which may hold a database of its own. */
static bool still_answers(incload_db *db)
{
    il_context cx = {0};
    bool answers = (il_db_identify(&cx, db) && il_db_learn(&cx, db)) ||
                   il_failed_with(&cx, INCLOAD_ERROR_MEMORY);
    il_context_clear(&cx);
    return answers;
}

static bool set_up_own_session(il_context *cx, incload_db *db)
{
    il_sql sql = il_db_sql(cx, db);
    return il_db_apply_settings(cx, db) && il_exec_if_known(&sql, "$tune_own_session");
}

bool il_db_connect(il_context *cx, incload_db *db, il_access access)
{
    /* A new session would lack what the host set up in the old one. */
    if (db->session.odbc.handle && db->suspect && !still_answers(db) && !db->customized)
        il_db_disconnect(db);
    db->suspect = db->made_its_file = false;
    if (db->session.odbc.handle)
        return !db->stale || (il_db_identify(cx, db) && il_db_learn(cx, db));
    if (open_handle(cx, db, access) && il_db_identify(cx, db) && set_up_own_session(cx, db) &&
        (!db->session.driver->unsound_remedy || il_db_check_sound(cx, db)) && il_db_learn(cx, db))
        return true;
    il_db_disconnect(db);
    return false;
}

void il_db_close_side_session(incload_db *db)
{
    il_side_session side = db->side;
    il_db_set_side_session(db, (il_side_session){0});
    if (side.handle)
        side.close(&side);
}

void il_db_set_side_session(incload_db *db, il_side_session side)
{
    il_odbc_shield(&db->session.odbc, true);
    db->side = side;
    il_odbc_shield(&db->session.odbc, false);
}

void il_db_interrupt(incload_db *db)
{
    il_odbc_interrupt(&db->session.odbc);
    if (db->side.handle)
        db->side.interrupt(&db->side);
}

void il_db_unmake_file(incload_db *db)
{
    il_context cx = {0};
    struct stat file;
    const char *path =
        db->made_its_file ? il_keyword_resolve(&cx, db->connection, "Database") : NULL;
    if (path && stat(path, &file) == 0 && file.st_size == 0) {
        il_db_disconnect(db);
        unlink(path);
    }
    il_context_clear(&cx);
}

void il_db_disconnect(incload_db *db)
{
    il_db_close_side_session(db);
    il_odbc_disconnect(&db->session.odbc);
}
