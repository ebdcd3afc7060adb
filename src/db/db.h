/* The public connection object: its use by one piece of work at a time, its transactions and its
 * locks. */
#ifndef IL_DB_DB_H
#define IL_DB_DB_H

#include "base/object.h"
#include "dialect/session.h"

#include <incload/db.h>

/* A second connection to the same database, which a lane keeps between runs. */
typedef struct il_side_session {
    void *handle;
    void *canceller;
    void (*close)(struct il_side_session *side);
    void (*interrupt)(struct il_side_session *side);
    bool refused; /* it was tried, and cannot be had */
} il_side_session;

enum { IL_LOCK_DIGITS = 16 };

struct incload_db {
    il_object object;
    il_session session;
    atomic_bool in_use;

    incload_dialect dialect;
    const char *state_schema;
    uint32_t log_days;

    const char *connection; /* NULL if the handle is the host's */
    const char *completed;  /* as the driver completed it */
    const char *zone;
    bool suspect;       /* the last use failed, so the connection may be gone */
    bool made_its_file; /* when it was entered last */
    bool stale;         /* the facts below must be learned again */
    bool customized;    /* the session may see other rows than a fresh one would */
    il_side_session side;

    const char *identity;    /* of the database, as the state records it */
    const char *fingerprint; /* equal where the same names give the same rows; NULL if unknown */
    const char *schema;

    /* How an adopted handle was when it was entered. */
    il_rows host_settings;
    bool host_autocommit;

    bool in_transaction;
    bool in_snapshot;
    bool only_reads; /* in that snapshot */

    /* Locks that could not be released, as inside a failed transaction; and the last of them. */
    unsigned stuck_locks;
    char stuck_lock[IL_LOCK_DIGITS + 1];
};

typedef enum il_access {
    IL_TO_READ = 1,
    IL_TO_WRITE = 2,
    IL_TO_DO_BOTH = 3,
    IL_TO_PEEK = 4
} il_access;

/* ---- db.c ---- */

incload_db *il_db_new(il_context *cx);

static inline il_sql il_db_sql(il_context *cx, incload_db *db)
{
    return il_sql_on(cx, &db->session);
}

/* Takes the connection, ready for use. After success, il_db_leave must follow. */
bool il_db_enter(il_context *cx, incload_db *db, il_access access);

/* Rolls back what is open, and hands an adopted handle back as it was. */
void il_db_leave(incload_db *db, bool failed);

/* Whether both reach the same database as the same user, so that one can do the other's work. */
bool il_db_can_stand_in(il_context *cx, incload_db *stand_in, incload_db *db);

/* ---- connect.c ---- */

/* Connects if need be. A file that is to be written is created; see incload_db_open. */
bool il_db_connect(il_context *cx, incload_db *db, il_access access);
bool il_db_can_be_created_later(il_context *cx, const incload_db *db);
void il_db_disconnect(incload_db *db);

/* Learns the driver and the dialect; changes the session's settings; learns where it is. */
bool il_db_identify(il_context *cx, incload_db *db);
bool il_db_apply_settings(il_context *cx, incload_db *db);
bool il_db_learn(il_context *cx, incload_db *db);
void il_db_close_side_session(incload_db *db);
void il_db_set_side_session(incload_db *db, il_side_session side);
/* From the thread that holds the halt's mutex: stops what either session is doing. */
void il_db_interrupt(incload_db *db);
/* Removes a database file that connecting made, if nothing was written to it. */
void il_db_unmake_file(incload_db *db);

/* ---- refusal.c ---- */

/* Rewrites the failure of connecting, and returns false. */
bool il_db_explain_refusal(il_context *cx, const incload_db *db);

/* ---- adopt.c ---- */

bool il_db_borrow(il_context *cx, incload_db *db);
void il_db_give_back(incload_db *db);

/* Refuses a connection that changes text on its way. */
bool il_db_check_sound(il_context *cx, incload_db *db);

/* ---- transaction.c ---- */

/* Reading gives one snapshot. Doing both does too, where il_db_can_do_both says so. Peeking
 * sees rows that are not committed. */
bool il_db_begin(il_context *cx, incload_db *db, il_access access);
bool il_db_can_do_both(il_context *cx, incload_db *db);

/* Never commits once the context has failed: the drivers would keep the other statements. */
bool il_db_commit(il_context *cx, incload_db *db);
void il_db_rollback(incload_db *db);

/* Between uses: repeats what could not be undone, or else closes a connection that is ours. */
void il_db_settle(incload_db *db);

/* Session locks, named by 16 hex digits. Locking waits for the connection's lock timeout. */
bool il_db_has_locks(il_context *cx, incload_db *db);
bool il_db_try_lock(il_context *cx, incload_db *db, const char *lock);
bool il_db_lock(il_context *cx, incload_db *db, const char *lock);
void il_db_unlock(incload_db *db, const char *lock);

#endif
