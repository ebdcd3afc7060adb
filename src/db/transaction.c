#include "db/db.h"

#include <stdio.h>

bool il_db_can_do_both(il_context *cx, incload_db *db)
{
    il_sql sql = il_db_sql(cx, db);
    return il_sql_has(&sql, "isolate_both") || il_sql_has(&sql, "begin_write");
}

bool il_db_begin(il_context *cx, incload_db *db, il_access access)
{
    static const char *const isolate[] = {[IL_TO_READ] = "$isolate_snapshot",
                                          [IL_TO_WRITE] = "$isolate_write",
                                          [IL_TO_DO_BOTH] = "$isolate_both",
                                          [IL_TO_PEEK] = "$isolate_uncommitted"};
    il_sql sql = il_db_sql(cx, db);
    bool by_statement = il_sql_has(&sql, "begin_write");
    if (by_statement)
        db->in_transaction =
            il_exec(&sql, access & IL_TO_WRITE ? "$begin_write" : "$begin_snapshot");
    else
        db->in_transaction = il_odbc_set_autocommit(cx, &db->session.odbc, false);
    db->in_snapshot = db->in_transaction && (by_statement || access != IL_TO_WRITE);
    db->only_reads = access == IL_TO_READ;
    if (by_statement && access == IL_TO_READ) /* the driver runs a query only when it is fetched */
        return il_query_text(&sql, isolate[access]) != NULL;
    return il_exec_if_known(&sql, isolate[access]);
}

/* Turning autocommit on would commit whatever a failed rollback left. */
static bool end(il_context *cx, il_odbc *odbc, bool commit)
{
    return il_odbc_end_transaction(cx, odbc, commit) && il_odbc_set_autocommit(cx, odbc, true);
}

bool il_db_commit(il_context *cx, incload_db *db)
{
    il_sql sql = il_db_sql(cx, db);
    if (db->in_transaction &&
        (il_sql_has(&sql, "commit") ? il_exec(&sql, "$commit") : end(cx, &db->session.odbc, true)))
        db->in_transaction = db->in_snapshot = false;
    return il_ok(cx);
}

static void roll_back_through_driver(il_odbc *odbc)
{
    bool done = false;
    odbc->is_unsettled = false;
    for (int tries = 0; !done && tries < IL_TIDY_TRIES; tries++) {
        il_context cx = {0};
        done = end(&cx, odbc, false);
        il_context_clear(&cx);
    }
    odbc->is_unsettled = !done;
}

/* The statement is refused if the database has rolled back by itself. */
void il_db_rollback(incload_db *db)
{
    il_sql sql = il_db_sql(NULL, db);
    il_odbc_shield(&db->session.odbc, true);
    if (db->in_transaction && il_sql_has(&sql, "rollback"))
        il_tidy_up(&sql, "$rollback");
    else if (db->in_transaction)
        roll_back_through_driver(&db->session.odbc);
    il_odbc_shield(&db->session.odbc, false);
    db->in_transaction = db->in_snapshot = false;
}

static bool release(incload_db *db, const char *lock)
{
    char literal[IL_LOCK_DIGITS + sizeof "''"];
    (void)snprintf(literal, sizeof literal, "'%s'", lock);
    il_sql sql = il_db_sql(NULL, db);
    il_let(&sql, "lock", literal);
    il_odbc_shield(&db->session.odbc, true);
    bool released = il_tidy_up(&sql, "$unlock");
    il_odbc_shield(&db->session.odbc, false);
    return released;
}

void il_db_settle(incload_db *db)
{
    il_odbc *odbc = &db->session.odbc;
    if (odbc->is_unsettled)
        roll_back_through_driver(odbc);
    if (db->stuck_locks && release(db, db->stuck_lock))
        db->stuck_locks--;
    if ((odbc->is_unsettled || db->stuck_locks) && db->connection && !db->customized)
        il_db_disconnect(db);
    db->stuck_locks = 0;
}

bool il_db_has_locks(il_context *cx, incload_db *db)
{
    il_sql sql = il_db_sql(cx, db);
    return il_sql_has(&sql, "try_lock");
}

bool il_db_try_lock(il_context *cx, incload_db *db, const char *lock)
{
    il_sql sql = il_db_sql(cx, db);
    il_let_value(&sql, "lock", lock);
    if (!il_ok(cx))
        return false;
    bool granted = il_query_int(&sql, "$try_lock") == 1;
    if (!il_ok(cx))
        il_db_unlock(db, lock); /* it may be only the answer that is missing */
    return granted && il_ok(cx);
}

bool il_db_lock(il_context *cx, incload_db *db, const char *lock)
{
    double deadline = il_deadline(&db->session);
    for (unsigned pause = 2; !il_db_try_lock(cx, db, lock); pause += pause < 100 ? pause / 2 : 0) {
        if (!il_ok(cx) || il_now() >= deadline)
            return il_fail(cx, INCLOAD_ERROR_BUSY, "its lock is held");
        il_pause(pause);
    }
    return true;
}

void il_db_unlock(incload_db *db, const char *lock)
{
    if (release(db, lock))
        return;
    db->stuck_locks++;
    (void)snprintf(db->stuck_lock, sizeof db->stuck_lock, "%s", lock);
}
