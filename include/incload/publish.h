/** @file
 * Publish and subscribe: triggers write each change of a table to a change table in the source, and
 * any number of subscribers read them, each at its own pace. PostgreSQL, MariaDB, MySQL and SQLite.
 */
#ifndef INCLOAD_PUBLISH_H
#define INCLOAD_PUBLISH_H

#include <incload/source.h>

INCLOAD_BEGIN_DECLS

/** Tables whose changes are handed out together, in windows of whole transactions. */
typedef struct incload_change_set incload_change_set;

/** Which rows an update leaves. One that changes the key is a delete and an insert. */
typedef enum incload_values {
    INCLOAD_VALUES_NEW = 0, /**< The row after it, with the operation `U`. */
    INCLOAD_VALUES_OLD = 1, /**< The row before it, with the operation `O`. */
    INCLOAD_VALUES_BOTH = 2 /**< `O`, and then `U`. */
} incload_values;

/** Name a change set. Its tables lie in the state schema of @p db, else in the default schema. */
INCLOAD_API incload_change_set *incload_change_set_new(incload_db *db, const char *name);

/** Add a table to be published: its key and its chosen columns, or all if none are chosen. */
INCLOAD_API void incload_change_set_add_table(incload_change_set *set, incload_source *table,
                                              incload_values values);

/**
 * Give a role (`user@host` on MariaDB) what a subscriber needs of the set's own tables, when it is
 * published. Beyond that it needs SELECT on the source tables, and CREATE for any views.
 */
INCLOAD_API void incload_change_set_add_role(incload_change_set *set, const char *role);

/**
 * Install what is missing or outdated for the tables that were added, and leave the set's other
 * tables as they are. Call it again to republish a table that was altered; no change is dropped,
 * and its pipelines then reload it.
 */
INCLOAD_API incload_status incload_change_set_publish(incload_change_set *set,
                                                      incload_error **error);

/**
 * Get what publishing would run now, as a script for `psql`, `mariadb` or `sqlite3`. Free @p sql
 * with incload_string_free().
 */
INCLOAD_API incload_status incload_change_set_get_sql(char **sql, incload_change_set *set,
                                                      incload_error **error);

/**
 * Pass @p callback one row for each subscriber, in the order of their names: `subscriber`,
 * `backlog` (the change rows that it has not purged) and `oldest_change` (in UTC; NULL if none).
 */
INCLOAD_API incload_status incload_change_set_read_status(incload_change_set *set,
                                                          incload_row_callback callback,
                                                          void *context, incload_error **error);

/** Remove the whole set: triggers, change tables, subscriptions and views. It need not exist. */
INCLOAD_API incload_status incload_change_set_drop(incload_change_set *set, incload_error **error);

/** Drop the caller's reference. What was published stays. */
INCLOAD_API void incload_change_set_free(incload_change_set *set);

/**
 * One reader of a change set. A pipeline (see capture.h) activates, extends and purges its own
 * table; the calls below are for reading the views yourself, and act on all of its tables.
 */
typedef struct incload_subscription incload_subscription;

/** Name a subscription to @p set. Nothing is made in the source until it is activated. */
INCLOAD_API incload_subscription *incload_subscription_new(incload_change_set *set,
                                                           const char *name);

/**
 * Subscribe to a published table. The view called @p view shows the current window: the source's
 * chosen columns, or all that are published, and the change columns that capture.h lists.
 */
INCLOAD_API void incload_subscription_add_view(incload_subscription *subscription,
                                               incload_source *table, const char *view);

/** Make the views, and keep changes from now on. A table that is active keeps its place. */
INCLOAD_API incload_status incload_subscription_activate(incload_subscription *subscription,
                                                         incload_error **error);

/** Widen the window to every transaction that has committed. */
INCLOAD_API incload_status incload_subscription_extend(incload_subscription *subscription,
                                                       incload_error **error);

/** Empty the window, as dealt with. Its rows go once every subscriber has purged them. */
INCLOAD_API incload_status incload_subscription_purge(incload_subscription *subscription,
                                                      incload_error **error);

/** Empty the window, as unwanted: pipelines go on without it, where a purge would stop them. */
INCLOAD_API incload_status incload_subscription_discard(incload_subscription *subscription,
                                                        incload_error **error);

/** Remove the subscription and its views, and the changes that only it was holding. */
INCLOAD_API incload_status incload_subscription_drop(incload_subscription *subscription,
                                                     incload_error **error);

/**
 * Drop the caller's reference. An active subscription goes on holding changes until it is dropped.
 */
INCLOAD_API void incload_subscription_free(incload_subscription *subscription);

INCLOAD_END_DECLS

#endif
