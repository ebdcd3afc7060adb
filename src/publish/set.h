/* Change sets and subscriptions: the public objects, and a set's tables in the source.
 *
 *   ..._tables        the published tables, each with the number of its last window
 *   ..._windows       for each table and window, the runs of change rows that belong to it
 *   ..._subscribers   for each subscriber and table: windows up to `settled` were purged, those up
 *                     to `low` purged or discarded, and those up to `high` are shown
 *
 * Rows commit out of order, so a window is never "all above the last number". It is what one
 * statement could see and no earlier window has, which makes it whole transactions. */
#ifndef IL_PUBLISH_SET_H
#define IL_PUBLISH_SET_H

#include "publish/recorder.h"
#include "table/source.h"

#include <incload/publish.h>

typedef struct il_listed {
    incload_source *table;
    incload_values values; /* in a change set */
    const char *view;      /* in a subscription */
    struct il_listed *next;
} il_listed;

struct incload_change_set {
    il_object object;
    incload_db *db;
    const char *name;
    il_listed *tables;
    il_names roles;
};

struct incload_subscription {
    il_object object;
    incload_change_set *set;
    const char *name;
    il_listed *views;
};

/* A change set as one piece of work sees it. */
typedef struct il_set {
    incload_db *db;
    il_sql sql; /* a source scope that binds $tables, $windows and $subscribers */
    const char *name;
    const char *schema;
    const char *id;
} il_set;

/* ---- set.c ---- */

bool il_set_open(il_set *set, il_context *cx, incload_db *db, const char *name);
/* Its own table with this suffix. */
il_table il_set_table(il_set *set, const char *suffix);
bool il_set_exists(il_set *set);
/* The same as a requirement. */
bool il_set_require(il_set *set);
/* The recorder of one of its tables, which also binds $table_id. */
void il_set_recorder(il_set *set, const il_table *table, il_recorder *recorder);
/* The same for a table that must be published and unaltered. */
bool il_set_follow(il_set *set, const il_table *table, il_recorder *recorder, il_watch *watch);
/* Calls @p visit for each published table that meets a condition on $tables. */
bool il_set_each(il_set *set, const char *where, bool (*visit)(il_recorder *, void *), void *self);
/* Names a subscriber as $subscriber_id and $subscriber, and returns the first. */
const char *il_set_name_subscriber(il_set *set, const char *name);

il_listed *il_listed_add(il_object *owner, il_listed **list, incload_source *table);
void il_listed_free(il_listed *list);
/* Runs @p work on the set's connection, and returns the status for the host. */
incload_status il_set_serve(const void *object, const incload_change_set *set,
                            bool (*work)(il_set *, const void *), const void *self,
                            incload_error **error);

/* ---- windows.c: each of these that writes needs the set's turn ---- */

/* Binds $unassigned, a query for the `id` of the change rows that no window has. */
void il_windows_bind(il_sql *sql);
bool il_windows_are_behind(il_set *set);
/* Puts all those rows into new windows. */
bool il_windows_assign(il_set *set);
/* Gives the subscriber a place in a table, after its last window, unless it has one. */
bool il_windows_join(il_recorder *recorder);
/* Widens the subscriber's windows on the tables that meet a condition. */
bool il_windows_extend(il_sql *sql, const char *where);
/* Deletes the change rows that nobody is waiting for. */
bool il_windows_sweep(il_set *set);

#endif
