/** @file
 * Loading over connections that the host owns. Not part of incload.h, as it needs <sql.h>.
 */
#ifndef INCLOAD_ODBC_H
#define INCLOAD_ODBC_H

#include <incload/db.h>

#include <sql.h>

INCLOAD_BEGIN_DECLS

/**
 * Wrap a connected handle, made with the narrow (not the `W`) ODBC functions. It stays the host's,
 * and must outlive @p db and every object attached to it.
 *
 * The library changes session settings only for the length of a call or a run, and then puts them
 * back, so the host can use the handle in between. A call is refused while the handle has an open
 * transaction; where the driver cannot tell (SQLite, and unknown drivers), autocommit must be on.
 * An adopted connection never uses the COPY lane.
 */
INCLOAD_API incload_status incload_db_adopt(incload_db **db, SQLHDBC handle, incload_error **error);

INCLOAD_END_DECLS

#endif
