/* The turn that a connection takes to change what is installed in a source. */
#ifndef IL_PUBLISH_TURN_H
#define IL_PUBLISH_TURN_H

#include "db/db.h"

/* A transaction under a lock. On a connection that has one open, it is part of that. */
typedef struct il_turn {
    il_context *cx;
    incload_db *db;
    const char *lock; /* NULL unless it is held */
    bool began;
} il_turn;

/* Whatever the first returns, the second must follow. It commits unless the context has failed. */
bool il_turn_begin(il_turn *turn, il_context *cx, incload_db *db, const char *id);
bool il_turn_end(il_turn *turn);

#endif
