/* Where the things that are installed in a source lie, and what they are called. */
#ifndef IL_PUBLISH_NAMES_H
#define IL_PUBLISH_NAMES_H

#include "db/db.h"

/* A scope for things that lie in the connection's state schema, which is $schema and $schema_name.
 * It fails where the database has no change tables. */
bool il_source_scope(il_sql *sql, il_context *cx, incload_db *db, const char **schema);
/* A name that starts with incload_, tells people what it is for, and holds the @p id. */
const char *il_installed_name(il_context *cx, const char *about, const char *id,
                              const char *suffix);
/* The quoted name of a view that a host named. Views lie beside what they show. */
const char *il_view_called(il_sql *sql, const char *schema, const char *typed);
/* Ten hex digits for these two texts. */
const char *il_installed_id(il_context *cx, const char *first, const char *second);

#endif
