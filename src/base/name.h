/* Names as users type them, and how they are matched to the names that a database has. */
#ifndef IL_BASE_NAME_H
#define IL_BASE_NAME_H

#include "base/column.h"

typedef struct il_name {
    const char *text; /* without its quotes; NULL if this part was not given */
    bool quoted;
} il_name;

/* Splits `table` or `schema.table`. A part may be quoted with "", `` or []. */
bool il_name_parse(il_context *cx, const char *typed, il_name *schema, il_name *table);

/* One name without its quotes. A dot is part of it. */
const char *il_name_unquote(il_context *cx, const char *typed);

/* The text with its ASCII letters in lower case, whatever the locale. */
const char *il_name_lower(il_context *cx, const char *text);
const char *il_name_upper(il_context *cx, const char *text);
bool il_name_equal_ignoring_case(const char *a, const char *b);
bool il_name_starts_ignoring_case(const char *text, const char *start);

/* Finds the exact name, else the only one that differs in case. With none @p found is NULL; with
 * several this fails and lists them. @p owner says whose columns they are, for the message. */
bool il_name_match(il_context *cx, il_columns list, const char *name, const char *owner,
                   il_column **found);

/* The same for a name that a user typed, which must exist. @p role is what it was given as. */
il_column *il_name_require(il_context *cx, il_columns list, const char *typed, const char *role,
                           const char *owner);

#endif
