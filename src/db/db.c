#include "db/db.h"

#include "base/digest.h"
#include "base/name.h"

enum { DEFAULT_PATIENCE = 30000, DEFAULT_LOG_DAYS = 90 };

incload_db *il_db_new(il_context *cx)
{
    incload_db *db = il_object_new(sizeof *db);
    if (!db) {
        il_record_memory(cx);
        return NULL;
    }
    db->session.patience = DEFAULT_PATIENCE;
    db->log_days = DEFAULT_LOG_DAYS;
    return db;
}

incload_status incload_db_open(incload_db **db, const char *connection, incload_error **error)
{
    il_context cx = {0};
    incload_db *opened = il_db_new(&cx);
    if (opened) {
        il_object *object = &opened->object;
        connection = il_object_text(object, connection, "connection string");
        opened->connection =
            strchr(connection, '=') ? connection : il_format(&object->cx, "DSN=%s", connection);
        if (il_object_check(&cx, opened) && !il_db_can_be_created_later(&cx, opened))
            il_db_connect(&cx, opened, IL_TO_READ);
    }
    *db = il_ok(&cx) ? opened : NULL;
    if (!*db)
        incload_db_free(opened);
    return il_finish(&cx, error);
}

void incload_db_free(incload_db *db)
{
    if (!il_object_release(db))
        return;
    il_db_disconnect(db);
    il_context_clear(&db->session.memory);
    il_buffer_free(&db->session.reserve);
    il_object_destroy(db);
}

void incload_db_set_dialect(incload_db *db, incload_dialect dialect)
{
    if (db && il_object_choice(&db->object, (int)dialect, 0, INCLOAD_DIALECT_GENERIC, "dialect")) {
        db->stale |= db->dialect != dialect;
        db->dialect = dialect;
    }
}

void incload_db_set_lock_timeout(incload_db *db, uint32_t milliseconds)
{
    if (db)
        db->session.patience = milliseconds;
}

void incload_db_set_state_schema(incload_db *db, const char *schema)
{
    if (db)
        db->state_schema = il_object_text(&db->object, schema, "state schema");
}

void incload_db_set_log_retention(incload_db *db, uint32_t days)
{
    if (db)
        db->log_days = days;
}

bool il_db_enter(il_context *cx, incload_db *db, il_access access)
{
    if (!il_object_check(cx, db))
        return false;
    if (atomic_exchange(&db->in_use, true))
        return il_fail(cx, INCLOAD_ERROR_BUSY,
                       "the connection is serving a run; commit or free that run first, or open "
                       "another connection");
    il_db_settle(db);
    if (db->connection ? il_db_connect(cx, db, access) : il_db_borrow(cx, db))
        return true;
    db->suspect = true;
    atomic_store(&db->in_use, false);
    return false;
}

void il_db_leave(incload_db *db, bool failed)
{
    il_db_rollback(db);
    il_db_settle(db);
    if (!db->connection)
        il_db_give_back(db);
    db->suspect = failed;
    atomic_store(&db->in_use, false);
}

/* Containers and clones can agree on every fact, but not on who holds a lock. */
static bool share_locks(il_context *cx, incload_db *a, incload_db *b)
{
    const char *lock = il_nonce(cx);
    if (!il_db_try_lock(cx, a, lock))
        return false;
    bool apart = il_db_try_lock(cx, b, lock);
    il_db_unlock(a, lock);
    if (apart)
        il_db_unlock(b, lock);
    return !apart && il_ok(cx);
}

bool il_db_can_stand_in(il_context *cx, incload_db *stand_in, incload_db *db)
{
    if (stand_in == db)
        return true;
    if (!db->fingerprint || !il_same_text(stand_in->fingerprint, db->fingerprint) ||
        db->customized || stand_in->customized)
        return false;
    if (db->session.driver->is_local)
        return true;
    return db->connection && stand_in->connection && il_db_has_locks(cx, db) &&
           il_db_has_locks(cx, stand_in) && share_locks(cx, stand_in, db);
}

/* Whether a host's statement may have given this session its own view of the database. */
static bool may_customize(il_context *cx, const char *statement)
{
    static const char *const signs[] = {"set_config", " temp ", " temporary ", "attach "};
    const char *lower = il_name_lower(cx, statement + strspn(statement, " \t\r\n"));
    for (size_t i = 0; i < IL_COUNT(signs); i++)
        if (strstr(lower, signs[i]))
            return true;
    return strncmp(lower, "set ", 4) == 0 || strncmp(lower, "use ", 4) == 0;
}

static bool send_for_host(il_context *cx, incload_db *db, const char *statement, il_rows *rows)
{
    if (!statement)
        return il_fail(cx, INCLOAD_ERROR_USAGE, "the statement is NULL");
    if (!il_db_enter(cx, db, rows ? IL_TO_READ : IL_TO_WRITE))
        return false;
    il_sql sql = il_db_sql(cx, db);
    il_let(&sql, "statement", statement);
    if (may_customize(cx, statement))
        db->customized = db->stale = true;
    bool ok = rows ? il_query(&sql, "$statement", rows) : il_exec(&sql, "$statement");
    il_db_leave(db, !ok);
    return ok;
}

incload_status incload_db_execute(incload_db *db, const char *sql, incload_error **error)
{
    il_context cx = {0};
    send_for_host(&cx, db, sql, NULL);
    return il_finish(&cx, error);
}

incload_status incload_db_query(incload_db *db, const char *sql, incload_row_callback callback,
                                void *context, incload_error **error)
{
    il_context cx = {0};
    il_rows rows = {0};
    if (!callback)
        il_record(&cx, INCLOAD_ERROR_USAGE, "the callback is NULL");
    else if (send_for_host(&cx, db, sql, &rows))
        for (size_t row = 0; row < rows.count; row++)
            callback(context, rows.width, rows.names, rows.cells + row * rows.width);
    return il_finish(&cx, error);
}
