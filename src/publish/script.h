/* The statements that install something in a source, which are run or handed to an administrator;
 * and the turn that a connection takes to change what is installed. */
#ifndef IL_PUBLISH_SCRIPT_H
#define IL_PUBLISH_SCRIPT_H

#include "db/tables.h"

typedef struct il_script {
    il_context *cx;
    il_columns statements; /* each as the `expr` of an entry */
} il_script;

void il_script_add(il_script *script, const il_sql *sql, const char *template);
void il_script_add_text(il_script *script, const char *statement);
void il_script_add_if_known(il_script *script, const il_sql *sql, const char *macro);
/* Both are templates: all before AS, and all after it. */
void il_script_add_view(il_script *script, const il_sql *sql, const char *start, const char *query);
/* Adds the table's DDL, unless it exists. */
void il_script_add_table(il_script *script, il_sql *sql, il_table *table);
/* Adds drops for the objects in $schema_name that have @p id in their name or text: all of them, or
 * those of one @p kind. */
void il_script_add_drops(il_script *script, const il_sql *sql, const char *id, const char *kind);
bool il_script_run(const il_script *script, il_sql *sql);
const char *il_script_text(const il_script *script, const il_sql *sql);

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
