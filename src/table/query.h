/* SQL that the host wrote, made fit to go inside another statement. */
#ifndef IL_TABLE_QUERY_H
#define IL_TABLE_QUERY_H

#include "base/template.h"

/* Drops comments, which confuse the drivers, and a closing semicolon. Replaces the markers :low
 * and :high, outside quotes, and says whether there were any. */
const char *il_query_embed(const il_sql *sql, const char *text, const char *low, const char *high,
                           bool *has_markers);

/* The same where the markers mean nothing, and stay. */
const char *il_query_clean(const il_sql *sql, const char *text);

/* Whether the text may name a column. */
bool il_query_mentions(il_context *cx, const char *text, const char *name);
/* The parts of a CREATE INDEX, each as the `expr` of an entry; and its WHERE, or NULL. */
il_columns il_query_split_index(const il_sql *sql, const char *definition, const char **filter);
/* What is in the parentheses after AS in a column's definition; "NULL" if it has none. */
const char *il_query_formula(const il_sql *sql, const char *definition);

#endif
