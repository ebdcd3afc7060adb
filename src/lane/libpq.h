/* A libpq session beside an ODBC connection, whose driver cannot COPY. Failing to get one is no
 * failure of the run: the lane declines, and plain ODBC then either works or says what is wrong. */
#ifndef IL_LANE_LIBPQ_H
#define IL_LANE_LIBPQ_H

#include "db/db.h"

#include <libpq-fe.h>

/* A session that is proven to be on the same database as the same role, and no less encrypted.
 * NULL if there is none to be had. The connection keeps it for later runs. */
PGconn *il_libpq_session(il_context *cx, incload_db *db);

/* Whether the statement ended in the expected way. */
bool il_libpq_exec(PGconn *session, const char *statement, ExecStatusType expected);

/* Another such session, which the caller closes. */
PGconn *il_libpq_connect(il_context *cx, incload_db *db);
/* Whether the COPY that has just ended succeeded. A failure is recorded, unless @p cx is NULL. */
bool il_libpq_copy_ended(il_context *cx, PGconn *session, const char *statement);
/* Records the failure of a result, or without one that of the session; returns false. */
bool il_libpq_fail(il_context *cx, PGconn *session, const PGresult *result, const char *statement);
void il_libpq_cancel(PGconn *session);

#endif
