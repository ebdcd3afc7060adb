/* The only layer that calls ODBC. It uses the narrow functions with UTF-8, since the wide ones make
 * the PostgreSQL and MariaDB drivers encode text twice. */
#ifndef IL_ODBC_ODBC_H
#define IL_ODBC_ODBC_H

#include "base/block.h"
#include "base/column.h"

#include <pthread.h>
#include <stdatomic.h>

/* What the connections of one run share with the thread that can stop them. */
typedef struct il_halt {
    pthread_mutex_t mutex;
    const atomic_bool *cancelled;
    atomic_int reason;     /* an incload_status */
    uint32_t longest_wait; /* in milliseconds; 0 for no limit */
    atomic_bool wait_was_too_long;
} il_halt;

typedef struct il_odbc {
    void *environment; /* NULL when the handle is the host's */
    void *handle;
    void *sqlite;             /* see sqlite.h; NULL if there is none */
    uint32_t timeout_seconds; /* for the statements that follow; 0 for none */
    bool holds_results;       /* they get a static cursor, which keeps a driver from streaming */
    bool is_unsettled;        /* a rollback failed, and a statement might commit what it left */

    il_halt *halt;              /* NULL unless it is watched */
    atomic_uint_fast64_t waits; /* goes up before and after each wait for the database */
    void *running;
    void *spare;
    bool is_shielded;
} il_odbc;

/* A small result, owned by a context. */
typedef struct il_rows {
    size_t count;
    size_t width;
    const char **names;
    const char **cells; /* row by row; NULL for NULL */
} il_rows;

/* NULL outside the result, so that an empty result reads as NULLs. */
const char *il_rows_at(const il_rows *rows, size_t row, size_t column);
int64_t il_rows_int(const il_rows *rows, size_t row, size_t column);

/* ---- connection.c ---- */

/* @p completed is the string that the driver made of it, with host, user and password. */
bool il_odbc_connect(il_context *cx, il_odbc *odbc, const char *string, const char **completed);
void il_odbc_disconnect(il_odbc *odbc);

/* The library file behind the DRIVER or DSN of a connection string; "" if it is not known. */
const char *il_odbc_find_driver(il_context *cx, const char *string);

typedef struct il_odbc_facts {
    const char *driver;   /* the library's file name */
    const char *product;  /* such as "PostgreSQL 15.0.4" */
    const char *identity; /* server and database, as the driver names them */
    char quote;
    bool transactional;
    bool transactional_ddl;
    bool has_schemas; /* else a catalog is what qualifies a table */
    enum { IL_KEEPS_CASE, IL_FOLDS_LOWER, IL_FOLDS_UPPER } folding;
} il_odbc_facts;

bool il_odbc_describe(il_context *cx, il_odbc *odbc, il_odbc_facts *facts);
bool il_odbc_is_usable(il_context *cx, const il_odbc *odbc);
bool il_odbc_get_autocommit(il_context *cx, il_odbc *odbc, bool *on);
bool il_odbc_set_autocommit(il_context *cx, il_odbc *odbc, bool on);
bool il_odbc_end_transaction(il_context *cx, il_odbc *odbc, bool commit);

/* ---- keywords.c ---- */

/* The value of a keyword in a connection string, without its braces; NULL if it is absent. */
const char *il_keyword_get(il_context *cx, const char *string, const char *keyword);

/* The same, but a keyword that the string lacks is looked up in its DSN. */
const char *il_keyword_resolve(il_context *cx, const char *string, const char *keyword);

/* ---- statement.c ---- */

/* @p changed, which may be NULL, is the driver's count of affected rows. */
bool il_odbc_execute(il_context *cx, il_odbc *odbc, const char *sql, uint64_t *changed);

/* ---- diagnostics.c ---- */

/* Records a failure that another client library reports, as a driver's would be; returns false. */
bool il_fail_as_driver(il_context *cx, const char *sqlstate, int32_t native, const char *message,
                       const char *sql);

/* ---- halt.c ---- */

/* Some drivers stop the connection through any statement, and would pull the running one's result
 * from under its reader; they get a spare one. */
void il_odbc_watch(il_odbc *odbc, il_halt *halt, bool through_spare);
bool il_halt_is_called(const il_halt *halt);
void il_halt_call(il_halt *halt, incload_status reason);
/* Calls it if one statement, or its repetitions, have taken too long. */
void il_halt_judge_wait(il_halt *halt, double seconds);
/* Fails once a halt is called. */
bool il_odbc_may_go_on(il_context *cx, const il_odbc *odbc);
void il_odbc_mark_wait(il_odbc *odbc);
/* From the thread that holds the halt's mutex. */
void il_odbc_interrupt(il_odbc *odbc);
/* While it is on, cleaning up is neither refused nor interrupted. */
void il_odbc_shield(il_odbc *odbc, bool on);

/* ---- reader.c ---- */

typedef struct il_reader il_reader;

/* Runs a query. Columns whose entry in @p forms is IL_AS_BLOB are fetched as bytes, the rest as
 * text; @p forms may be NULL. */
il_reader *il_reader_open(il_context *cx, il_odbc *odbc, const char *sql, const il_form *forms);

/* The same for a statement that may not give the columns that it gave before. */
il_reader *il_reader_open_of_width(il_context *cx, il_odbc *odbc, const char *sql,
                                   const il_form *forms, size_t width);
/* The next row's values, valid until the next call; NULL at the end or on failure. */
const il_value *il_reader_next(il_context *cx, il_reader *reader);
/* Frees what the last row's long values took. */
void il_reader_trim(il_reader *reader);
void il_reader_close(il_reader *reader);

bool il_odbc_query(il_context *cx, il_odbc *odbc, const char *sql, il_rows *rows);

/* ---- parameters.c ---- */

typedef struct il_prepared il_prepared;

il_prepared *il_prepared_open(il_context *cx, il_odbc *odbc, const char *sql, size_t parameters);

/* Runs it once. Each value is bound as what its form says. */
bool il_prepared_run(il_context *cx, il_prepared *prepared, const il_value *values);

/* Runs it for some of a block's rows, as arrays of text or bytes with one parameter a column. */
bool il_prepared_run_rows(il_context *cx, il_prepared *prepared, const il_block *block,
                          size_t first, size_t count);
void il_prepared_close(il_prepared *prepared);

/* ---- catalog.c ---- */

/* Rows of (schema, name): the tables and views of a schema, or of all for NULL. */
bool il_odbc_list_tables(il_context *cx, il_odbc *odbc, const il_odbc_facts *facts,
                         const char *schema, il_rows *tables);
bool il_odbc_list_key(il_context *cx, il_odbc *odbc, const il_odbc_facts *facts, const char *schema,
                      const char *table, il_columns *key);

/* Each type is what the description would mean if it were true, with a bare native name. */
bool il_odbc_list_result(il_context *cx, il_odbc *odbc, const char *sql, il_columns *columns);

/* The database's types, each as a column whose size is the largest and whose `expr` lists the
 * parameters that it takes, such as "precision,scale". */
bool il_odbc_list_types(il_context *cx, il_odbc *odbc, il_columns *types);

#endif
