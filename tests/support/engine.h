/* What the tests need to say differently to each engine. In the SQL here, # marks the argument. */
#ifndef TESTS_ENGINE_H
#define TESTS_ENGINE_H

#include <stdbool.h>

/* How a column's values are brought to one spelling. */
typedef enum column_kind {
    KIND_PLAIN,
    KIND_FRACTIONAL, /* Decimals and times, whose trailing zeros mean nothing. */
    KIND_ZONED,
    KIND_FLOAT,
    KIND_DOUBLE,
    KIND_BITS,
    KIND_BLOB,
    KIND_COUNT
} column_kind;

/* Starts a cell that holds a double in a column of any kind, as SQLite allows. */
#define DOUBLE_TAG "\001"

typedef struct engine {
    const char *name;
    const char *variable; /* Holds the connection string of the server; NULL if there is none. */
    bool optional;        /* Its routes are skipped unless that is set. */

    /* Statements, separated by ";\n". */
    const char *set_up_session;
    const char *unusual_session; /* Settings that a host might have, and the library cannot use. */
    const char *empty_database;
    const char *add_reader; /* A login `reader`, with that password, which may only SELECT. */
    const char *set_time_zone;
    const char *begin_snapshot;
    const char *retype_cell; /* What ALTER TABLE takes to give the column `cell` a new type. */

    /* Queries whose rows are statements to run. */
    const char *end_other_sessions;
    const char *end_prepared_transactions;

    const char *describe_session; /* Settings, locks and temporary tables, where they show. */
    const char *list_tables;
    const char *list_columns; /* Name and type. */
    const char *list_key;
    const char *series; /* A table of the numbers 1 to #, in the column n. */
    const char *blob_literal;

    const char *stamp_type;
    const char *zoned_type;
    const char *text_type;
    const char *blob_type;
    const char *uuid_type;
    const char *exact_collation; /* Only where the default one ignores case. */

    /* The column as lossless text. A kind that is not given is read as KIND_PLAIN is. */
    const char *read_as[KIND_COUNT];
} engine;

extern const engine sqlite, postgres, mariadb, mysql;

/* What holds for MariaDB holds for MySQL, unless a test says otherwise. */
bool is_like_mariadb(const engine *kind);

/* Whether it is optional, and no server was given. */
bool is_left_out(const engine *kind);

#endif
