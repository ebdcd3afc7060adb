/* Handles that belong to the host: borrowed for one call or run, and given back as they were. */
#include "db/db.h"

#include <incload/odbc.h>

static bool refuse_open_transaction(il_context *cx)
{
    return il_fail(cx, INCLOAD_ERROR_USAGE,
                   "the adopted connection has an open transaction; commit or roll it back first");
}

/* Where no query tells, a transaction of our own can be started only if there is none. */
static bool check_by_beginning(il_sql *sql, const incload_db *db)
{
    if (!db->host_autocommit)
        return il_fail(sql->cx, INCLOAD_ERROR_USAGE,
                       "this driver cannot tell whether the adopted connection has an open "
                       "transaction; commit, and turn autocommit on while the library uses it");
    if (il_exec_if_known(sql, "$begin_snapshot"))
        return !il_sql_has(sql, "rollback") || il_tidy_up(sql, "$rollback") ||
               il_fail(sql->cx, INCLOAD_ERROR_DATABASE,
                       "the adopted connection could not be rolled back");
    return il_forgive_refusal(sql->cx) && refuse_open_transaction(sql->cx);
}

static bool check_no_transaction(il_sql *sql, incload_db *db)
{
    if (!il_sql_has(sql, "in_transaction"))
        return check_by_beginning(sql, db);
    if (il_query_int(sql, "$in_transaction") || il_failed_in_class(sql->cx, "25")) {
        il_forgive(sql->cx);
        return refuse_open_transaction(sql->cx);
    }
    return db->host_autocommit ? il_ok(sql->cx)
                               : il_odbc_end_transaction(sql->cx, &db->session.odbc, false);
}

bool il_db_check_sound(il_context *cx, incload_db *db)
{
    il_sql sql = il_db_sql(cx, db);
    if (!il_sql_has(&sql, "session_is_sound") ||
        il_same_text(il_query_text(&sql, "$session_is_sound"), "\n"))
        return il_ok(cx);
    if (db->session.driver->unsound_remedy)
        return il_fail(cx, INCLOAD_ERROR_UNSUPPORTED, "the connection changes text on its way; %s",
                       db->session.driver->unsound_remedy);
    return il_fail(cx, INCLOAD_ERROR_UNSUPPORTED,
                   "the adopted connection changes text on its way; connect it with "
                   "SQLDriverConnect, not SQLDriverConnectW, and without LFConversion=1");
}

bool il_db_borrow(il_context *cx, incload_db *db)
{
    il_session *session = &db->session;
    if (!il_db_identify(cx, db) ||
        !il_odbc_get_autocommit(cx, &session->odbc, &db->host_autocommit))
        return false;
    il_sql sql = il_db_sql(cx, db);
    if (!check_no_transaction(&sql, db))
        return false;
    db->host_settings = (il_rows){0};
    il_odbc_set_autocommit(cx, &session->odbc, true);
    if (il_ok(cx) && il_sql_has(&sql, "session_saved")) {
        il_sql lasting = il_sql_on(&session->memory, session);
        il_query(&lasting, "$session_saved", &db->host_settings);
        il_record_copy(cx, session->memory.error);
    }
    if (il_db_apply_settings(cx, db) && il_db_check_sound(cx, db) && il_db_learn(cx, db))
        return true;
    il_db_give_back(db);
    return false;
}

void il_db_give_back(incload_db *db)
{
    il_context cx = {0};
    for (size_t row = 0; row < db->host_settings.count; row++) {
        il_odbc_execute(&cx, &db->session.odbc, il_rows_at(&db->host_settings, row, 0), NULL);
        il_forgive(&cx);
    }
    il_odbc_set_autocommit(&cx, &db->session.odbc, db->host_autocommit);
    il_context_clear(&cx);
}

incload_status incload_db_adopt(incload_db **db, SQLHDBC handle, incload_error **error)
{
    il_context cx = {0};
    incload_db *adopted = il_db_new(&cx);
    if (!handle)
        il_record(&cx, INCLOAD_ERROR_USAGE, "the ODBC handle is NULL");
    if (adopted && handle) {
        adopted->session.odbc.handle = handle;
        if (il_db_enter(&cx, adopted, IL_TO_READ))
            il_db_leave(adopted, false);
    }
    *db = il_ok(&cx) ? adopted : NULL;
    if (!*db)
        incload_db_free(adopted);
    return il_finish(&cx, error);
}
