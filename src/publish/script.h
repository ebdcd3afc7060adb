/* Statements that install something in a source. They are run, or handed to an administrator. */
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

#endif
