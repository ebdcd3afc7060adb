/* Marks that are kept outside the target: in the source, or in a repository database. */
#ifndef IL_STATE_STORE_H
#define IL_STATE_STORE_H

#include "state/state.h"

typedef struct il_store {
    il_sql sql;
    const char *schema;
} il_store;

/* The store's connection must be outside a transaction, here and for writing. In a dry run this
 * is false, with no failure, if the table is missing. */
bool il_store_open(il_store *store, il_context *cx, incload_db *db, const incload_db *target_db,
                   const il_state *state);

/* NULL if there is no mark. */
const char *il_store_read(il_store *store);
bool il_store_write(il_store *store, const char *mark);

#endif
