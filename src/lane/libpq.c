#include "lane/libpq.h"

enum { MOST_KEYWORDS = 12 };

static const char proof[] =
    "SELECT $fingerprint, (SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid())::int";

/* Waiting for a lock here, behind a statement that waits for the run's other session, would be a
 * deadlock that the server cannot see. The run's own commit makes the stage durable. */
static const char own_settings[] = "SET lock_timeout = '5s'; SET synchronous_commit = off";

bool il_libpq_exec(PGconn *session, const char *statement, ExecStatusType expected)
{
    PGresult *result = PQexec(session, statement);
    bool as_expected = PQresultStatus(result) == expected;
    PQclear(result);
    return as_expected;
}

bool il_libpq_fail(il_context *cx, PGconn *session, const PGresult *result, const char *statement)
{
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = sqlstate ? PQresultErrorMessage(result) : PQerrorMessage(session);
    return il_fail_as_driver(cx, sqlstate ? sqlstate : "08S01", 0,
                             il_copy_bytes(cx, message, strcspn(message, "\n")), statement);
}

bool il_libpq_copy_ended(il_context *cx, PGconn *session, const char *statement)
{
    PGresult *result = PQgetResult(session);
    bool succeeded = PQresultStatus(result) == PGRES_COMMAND_OK ||
                     (cx && il_libpq_fail(cx, session, result, statement));
    PQclear(result);
    PQclear(succeeded ? PQgetResult(session) : NULL);
    return succeeded;
}

void il_libpq_cancel(PGconn *session)
{
    char ignored[256];
    PGcancel *canceller = PQgetCancel(session);
    PQcancel(canceller, ignored, sizeof ignored);
    PQfreeCancel(canceller);
}

/* The driver completes the string with the password encoded as in a URL, but writes %ff for every
 * byte outside ASCII. Those are taken from the password as it was given. */
static const char *decode_password(il_context *cx, const incload_db *db)
{
    const char *encoded = il_keyword_get(cx, db->completed, "PWD");
    const char *given = il_keyword_resolve(cx, db->connection, "PWD");
    given = given ? given : il_keyword_resolve(cx, db->connection, "Password");
    il_buffer password = {0};
    for (const char *at = encoded; at && *at; at++) {
        char byte = (char)(*at == '+' ? ' ' : *at);
        if (*at == '%' && at[1] && at[2]) {
            il_unhex(&byte, at + 1, 2);
            at += 2;
        }
        while (given && *given && !(*given & 0x80))
            given++;
        if ((byte & 0x80) && given && *given)
            byte = *given++;
        il_buffer_add_char(&password, byte);
    }
    return il_buffer_finish(cx, &password);
}

static PGconn *connect_like(il_context *cx, const incload_db *db, bool encrypted)
{
    const char *string = db->completed;
    const char *mode = il_keyword_get(cx, string, "SSLmode");
    const char *options = il_keyword_get(cx, string, "pqopt");
    if (encrypted && !(mode && strncmp(mode, "verify", 6) == 0))
        mode = "require";
    /* The first dbname is expanded as a list of options, which override the keywords before it. */
    const char *const keywords[MOST_KEYWORDS] = {"host",
                                                 "port",
                                                 "user",
                                                 "password",
                                                 "sslmode",
                                                 "connect_timeout",
                                                 "fallback_application_name",
                                                 "dbname",
                                                 "dbname"};
    const char *const values[MOST_KEYWORDS] = {
        il_keyword_get(cx, string, "Server"),
        il_keyword_get(cx, string, "Port"),
        il_keyword_get(cx, string, "UID"),
        decode_password(cx, db),
        mode,
        "10",
        "libincload",
        options && *options ? options : "client_encoding=UTF8",
        il_keyword_get(cx, string, "Database"),
    };
    return il_ok(cx) ? PQconnectdbParams(keywords, values, 1) : NULL;
}

static bool is_twin(il_sql *sql, PGconn *session, const il_rows *expected)
{
    PGresult *result =
        PQexec(session, il_format(sql->cx, "%s; %s; %s", sql->session->driver->settings[0],
                                  own_settings, il_expand(sql, proof)));
    bool twin = PQresultStatus(result) == PGRES_TUPLES_OK &&
                il_same_text(PQgetvalue(result, 0, 0), il_rows_at(expected, 0, 0)) &&
                (*PQgetvalue(result, 0, 1) == '1' || !il_rows_int(expected, 0, 1));
    PQclear(result);
    return twin;
}

static void ignore_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static void close_session(il_side_session *side)
{
    PQfreeCancel(side->canceller);
    PQfinish(side->handle);
}

static void interrupt_session(il_side_session *side)
{
    char ignored[256];
    PQcancel(side->canceller, ignored, sizeof ignored);
}

PGconn *il_libpq_connect(il_context *cx, incload_db *db)
{
    il_sql sql = il_db_sql(cx, db);
    il_rows expected;
    if (!il_query(&sql, proof, &expected))
        return NULL;
    PGconn *session = connect_like(cx, db, il_rows_int(&expected, 0, 1) != 0);
    PQsetNoticeProcessor(session, ignore_notice, NULL);
    if (PQstatus(session) == CONNECTION_OK && is_twin(&sql, session, &expected))
        return session;
    db->side.refused = PQstatus(session) == CONNECTION_OK && il_ok(cx);
    PQfinish(session);
    return NULL;
}

PGconn *il_libpq_session(il_context *cx, incload_db *db)
{
    if (!db->session.dialect->speaks_libpq || !db->connection || db->customized || db->side.refused)
        return NULL;
    PGconn *session = db->side.handle ? NULL : il_libpq_connect(cx, db);
    if (session)
        il_db_set_side_session(db, (il_side_session){.handle = session,
                                                     .canceller = PQgetCancel(session),
                                                     .close = close_session,
                                                     .interrupt = interrupt_session});
    return db->side.handle;
}
