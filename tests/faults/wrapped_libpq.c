/* The library's calls to libpq. */
#include "points.h"

#include <libpq-fe.h>

/* Cuts the connection if the reply is to be lost, and has libpq find that out. */
static bool is_answered(effect met, PGconn *session)
{
    if (met == LOSE_THE_REPLY) {
        cut_off(PQsocket(session));
        while (PQconsumeInput(session)) {
        }
    }
    return met == GO_AHEAD;
}

static effect exchange(const char *call, const PGconn *session)
{
    return points_pass(class_of_statement(call), call, PQsocket(session));
}

static PGresult *hand_over(PGresult *result, effect met, PGconn *session)
{
    if (!is_answered(met, session)) {
        PQclear(result);
        return NULL;
    }
    count_held(STATEMENTS, result != NULL);
    return result;
}

WRAP(PGconn *, PQconnectdbParams, const char *const *keywords, const char *const *values,
     int expand)
{
    bool refused = points_pass(AT_CALL, "PQconnectdbParams", NO_SOCKET) == FAIL_AT_ONCE;
    PGconn *session = refused ? NULL : PQconnectdbParams(keywords, values, expand);
    count_held(CONNECTIONS, session != NULL);
    return session;
}

WRAP(void, PQfinish, PGconn *session)
{
    count_held(CONNECTIONS, -(session != NULL));
    PQfinish(session);
}

WRAP(PGcancel *, PQgetCancel, PGconn *session)
{
    bool refused = points_pass(AT_CALL, "PQgetCancel", NO_SOCKET) == FAIL_AT_ONCE;
    PGcancel *canceller = refused ? NULL : PQgetCancel(session);
    count_held(MEMORY, canceller != NULL);
    return canceller;
}

WRAP(void, PQfreeCancel, PGcancel *canceller)
{
    count_held(MEMORY, -(canceller != NULL));
    PQfreeCancel(canceller);
}

WRAP(PGresult *, PQexec, PGconn *session, const char *sql)
{
    effect met = exchange(sql, session);
    return hand_over(met == FAIL_AT_ONCE ? NULL : PQexec(session, sql), met, session);
}

WRAP(PGresult *, PQgetResult, PGconn *session)
{
    effect met = exchange("PQgetResult", session);
    return hand_over(PQgetResult(session), met, session);
}

WRAP(void, PQclear, PGresult *result)
{
    count_held(STATEMENTS, -(result != NULL));
    PQclear(result);
}

WRAP(int, PQgetCopyData, PGconn *session, char **message, int at_once)
{
    if (!is_answered(exchange("PQgetCopyData", session), session)) {
        return -2;
    }
    int length = PQgetCopyData(session, message, at_once);
    count_held(MEMORY, length > 0);
    return length;
}

WRAP(void, PQfreemem, void *message)
{
    count_held(MEMORY, -(message != NULL));
    PQfreemem(message);
}

WRAP(int, PQputCopyData, PGconn *session, const char *bytes, int length)
{
    effect met = exchange("PQputCopyData", session);
    int code = met == FAIL_AT_ONCE ? -1 : PQputCopyData(session, bytes, length);
    return is_answered(met, session) ? code : -1;
}

WRAP(int, PQputCopyEnd, PGconn *session, const char *complaint)
{
    effect met = exchange("PQputCopyEnd", session);
    int code = met == FAIL_AT_ONCE ? -1 : PQputCopyEnd(session, complaint);
    return is_answered(met, session) ? code : -1;
}
