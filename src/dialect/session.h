/* A connection with its dialect and driver, and running templates on it. */
#ifndef IL_DIALECT_SESSION_H
#define IL_DIALECT_SESSION_H

#include "base/clock.h"
#include "base/error.h"
#include "dialect/dialect.h"

/* Is told of each statement; those that only look or tidy up are no part of a load. */
typedef struct il_observer {
    void (*see)(void *self, const char *statement, bool is_part_of_load);
    void *self;
} il_observer;

enum { IL_RESERVED_BYTES = 1024, IL_TIDY_TRIES = 2 };

typedef struct il_session {
    il_odbc odbc;
    il_odbc_facts facts;
    const il_driver *driver;
    const il_dialect *dialect;
    il_syntax syntax;
    il_context memory; /* of the facts and of what follows */
    il_sql learned;    /* names that every statement on this session can use */
    il_columns types;  /* what SQLGetTypeInfo lists, for the generic dialect */
    uint32_t patience; /* milliseconds to wait for a lock */
    il_observer observer;
    il_buffer reserve; /* room for the statements of il_tidy_up */
} il_session;

/* A new scope on the session. */
il_sql il_sql_on(il_context *cx, il_session *session);

/* A scope with a table's names as the literals $schema_name, $table_name and $relation. */
il_sql il_table_scope(const il_sql *sql, const il_table *table);

/* When a wait that starts now runs out of patience, by il_now. */
double il_deadline(const il_session *session);

void il_observe(const il_session *session, const char *statement, bool is_part_of_load);
bool il_exec(il_sql *sql, const char *template);

/* Runs a statement that is already complete. */
bool il_exec_text(il_sql *sql, const char *statement);

/* Adds the number of affected rows to @p changed. */
bool il_exec_counted(il_sql *sql, const char *template, uint64_t *changed);

/* Runs a macro that only some databases have. */
bool il_exec_if_known(il_sql *sql, const char *macro);

/* Runs a short statement that undoes something, and says whether it worked. It needs no memory,
 * since a lack of it may be why, and is tried twice. The scope's context is not used. */
bool il_tidy_up(const il_sql *sql, const char *template);

bool il_query(il_sql *sql, const char *template, il_rows *rows);

/* The first cell of the result; NULL if it is NULL, if there is none, or on failure. */
const char *il_query_text(il_sql *sql, const char *template);
int64_t il_query_int(il_sql *sql, const char *template);

/* Whether a query has a row, without asking the database for the rest. */
bool il_has_row(il_sql *sql, const char *template);

/* A literal of the column's type, from a value in the neutral spelling. */
const char *il_literal(const il_sql *sql, const il_column *column, const char *value);

/* The same for a value from a block, which may be binary. */
const char *il_value_literal(const il_sql *sql, const il_column *column, il_value value);

#endif
