/* SQL templates. Names and values enter a statement only through a scope, which quotes them.
 *
 *     $name               what the scope, or else the dialect, has under that name
 *     $name(a, b)         a template with arguments, which it uses as $1 to $4
 *     $list               the quoted names of a list of columns
 *     $list[item]         the item for each column, separated by ", "
 *     $list[item][sep]    the same with another separator
 *     #  $expr            in an item: the column's quoted name, and its expression
 *     $native  $type      in an item: the column's type, without and with its collation
 *
 * Text in single quotes is copied as it is. */
#ifndef IL_BASE_TEMPLATE_H
#define IL_BASE_TEMPLATE_H

#include "base/buffer.h"
#include "base/column.h"

/* A piece of syntax that a dialect supplies. A table of them ends with a NULL name. */
typedef struct il_macro {
    const char *name;
    const char *text;
    const char *(*for_column)(const il_column *column); /* instead of the text */
} il_macro;

typedef struct il_syntax {
    char quote;
    bool backslash_escapes;
    bool misreads_names;       /* the driver thinks that a backslash escapes in a name, too */
    const il_macro *macros[6]; /* searched in order; any may be NULL */
} il_syntax;

typedef struct il_binding {
    const char *name;
    enum { IL_BOUND_TEXT, IL_BOUND_TEMPLATE, IL_BOUND_LIST } kind;
    const char *text;
    il_columns list;
} il_binding;

enum { IL_BINDINGS = 48 };

typedef struct il_sql {
    il_context *cx;
    const il_syntax *syntax;
    struct il_session *session; /* where its statements run */
    const struct il_sql *parent;
    size_t count;
    il_binding bindings[IL_BINDINGS];
} il_sql;

/* A scope that sees its parent's names, and may hide them. */
il_sql il_sql_within(const il_sql *parent);

/* Bind finished SQL; a template, expanded where it is used; a list of columns. */
void il_let(il_sql *sql, const char *name, const char *text);
void il_let_template(il_sql *sql, const char *name, const char *template);
void il_let_list(il_sql *sql, const char *name, il_columns list);

/* Bind a quoted identifier; a text literal, or NULL; a number. */
void il_let_name(il_sql *sql, const char *name, const char *identifier);
void il_let_value(il_sql *sql, const char *name, const char *value);
void il_let_count(il_sql *sql, const char *name, uint64_t count);

bool il_sql_has(const il_sql *sql, const char *name);

const char *il_quote_name(const il_sql *sql, const char *identifier);
const char *il_quote_value(const il_sql *sql, const char *value);
void il_add_quoted_value(il_buffer *out, const il_syntax *syntax, const char *value);

/* The result lives as long as the scope's context. */
const char *il_expand(const il_sql *sql, const char *template);

/* Expands as an item would be, for one column. */
const char *il_expand_for(const il_sql *sql, const il_column *column, const char *template);

/* A copy of a list, in which each column has that expansion as its expression. */
il_columns il_expand_each(const il_sql *sql, il_columns list, const char *template);

/* Appends to a buffer instead, for statements that are built again and again. */
bool il_expand_into(il_buffer *out, const il_sql *sql, const char *template);

#endif
