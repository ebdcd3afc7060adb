/* Stopping a connection's work from another thread. */
#include "odbc/handle.h"

static bool is_watched(const il_odbc *odbc)
{
    return odbc->halt && !odbc->is_shielded;
}

bool il_halt_is_called(const il_halt *halt)
{
    return atomic_load(&halt->reason) != INCLOAD_OK || atomic_load(halt->cancelled);
}

void il_halt_call(il_halt *halt, incload_status reason)
{
    int none = INCLOAD_OK;
    atomic_compare_exchange_strong(&halt->reason, &none, (int)reason);
}

void il_halt_judge_wait(il_halt *halt, double seconds)
{
    if (!halt || !halt->longest_wait || seconds * 1000 < halt->longest_wait)
        return;
    atomic_store(&halt->wait_was_too_long, true);
    il_halt_call(halt, INCLOAD_ERROR_TIMEOUT);
}

bool il_odbc_may_go_on(il_context *cx, const il_odbc *odbc)
{
    return is_watched(odbc) && il_halt_is_called(odbc->halt)
               ? il_fail(cx, INCLOAD_ERROR_CANCELLED, "the run was stopped")
               : il_ok(cx);
}

void il_odbc_mark_wait(il_odbc *odbc)
{
    if (is_watched(odbc))
        atomic_fetch_add_explicit(&odbc->waits, 1, memory_order_relaxed);
}

static void set_running(il_odbc *odbc, SQLHSTMT statement)
{
    if (!is_watched(odbc))
        return;
    pthread_mutex_lock(&odbc->halt->mutex);
    odbc->running = statement;
    il_odbc_mark_wait(odbc);
    pthread_mutex_unlock(&odbc->halt->mutex);
}

/* A cancel that comes just too late closes the result instead, so it must not be read. */
bool il_statement_execute(il_context *cx, il_odbc *odbc, SQLHSTMT statement, const char *sql,
                          bool is_prepared)
{
    if (!il_odbc_may_go_on(cx, odbc))
        return false;
    set_running(odbc, statement);
    SQLRETURN code = (SQLRETURN)(is_prepared ? SQLExecute(statement)
                                             : SQLExecDirect(statement, (SQLCHAR *)sql, SQL_NTS));
    set_running(odbc, NULL);
    return il_statement_check(cx, code, statement, sql) && il_odbc_may_go_on(cx, odbc);
}

void il_odbc_watch(il_odbc *odbc, il_halt *halt, bool through_spare)
{
    il_statement_free(odbc->spare);
    odbc->spare = NULL;
    odbc->halt = halt;
    if (halt && through_spare &&
        !SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_STMT, odbc->handle, &odbc->spare)))
        odbc->spare = NULL;
}

void il_odbc_interrupt(il_odbc *odbc)
{
    if (odbc->spare || odbc->running)
        SQLCancel(odbc->spare ? odbc->spare : odbc->running);
}

void il_odbc_shield(il_odbc *odbc, bool on)
{
    if (odbc->halt)
        (on ? pthread_mutex_lock : pthread_mutex_unlock)(&odbc->halt->mutex);
    odbc->is_shielded = on;
}
