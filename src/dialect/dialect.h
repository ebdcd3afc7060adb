/* All that differs by database.
 *
 * A dialect is the SQL that a database speaks; a driver is the remedies that its ODBC driver needs,
 * which stay on when the generic dialect is forced. Both are mostly tables of macros, looked up in
 * the order server, dialect, driver, changes, standard. standard.c and changes.h say what each
 * means. */
#ifndef IL_DIALECT_DIALECT_H
#define IL_DIALECT_DIALECT_H

#include "base/template.h"
#include "odbc/odbc.h"

/* A table or view as its database has it, or the shape of a query. */
typedef struct il_table {
    const char *schema; /* NULL where the database has none to give */
    const char *name;
    const char *sql;   /* quoted and qualified */
    const char *label; /* for messages */
    bool exists;
    bool transactional;
    bool is_updated;         /* for a new table: its rows will be changed in place */
    bool is_target;          /* for a new table: it gets a note of who made it */
    bool versioned;          /* $row_version works on it */
    bool may_be_spread;      /* over other servers; see table/spread.h */
    const char *incarnation; /* changes when it is dropped and made again; NULL if unknown */
    il_columns columns;
    il_columns key; /* the primary key, else a unique index on columns that are NOT NULL */
} il_table;

/* What a new column has to share a table with. */
typedef struct il_room {
    bool indexed;
    size_t index_width; /* columns in that index */
    size_t table_width;
} il_room;

/* How rows are written through ODBC. */
typedef enum il_writing {
    IL_WRITE_ARRAYS,   /* parameter arrays */
    IL_WRITE_LITERALS, /* one array literal a column */
    IL_WRITE_ROWS      /* many rows of single parameters */
} il_writing;

typedef struct il_dialect {
    const char *product; /* words of SQL_DBMS_NAME that choose it, separated by spaces */
    const il_macro *macros;
    const il_macro *spread_macros; /* needed if a table may be spread; all are texts */
    il_writing writing;
    bool speaks_libpq;
    size_t longest_name; /* in bytes, where a longer one is silently cut; else 0 */
    size_t most_columns; /* that can be loaded, which leaves room for the library's; 0 if unknown */

    /* Optional: learns what it must from a new session. */
    bool (*prepare)(il_sql *sql);

    /* Rows of (schema, name, transactional, versioned, incarnation, may be spread) for the tables
     * that have this name, exactly or ignoring case. More may be returned. */
    bool (*find_tables)(il_sql *sql, const char *schema, const char *name, bool exactly,
                        il_rows *tables);

    /* Fills in the columns, and the names of the key. */
    bool (*describe)(il_sql *sql, il_table *table);

    /* The type to create for values of @p wanted. */
    il_type (*choose_type)(il_sql *sql, const il_type *wanted, il_room room);
} il_dialect;

/* How a driver is made to hold only part of a result. */
typedef enum il_streaming {
    IL_STREAM_ITSELF,
    IL_STREAM_OPENED, /* itself on connections that the library opened, else in pages */
    IL_STREAM_ALONE,  /* in pages, as a result that streams leaves its connection good for nothing
                         else */
    IL_STREAM_CURSOR,
    IL_STREAM_PAGES
} il_streaming;

typedef struct il_driver {
    const char *name;
    const char *libraries;       /* words of the library's file name, separated by spaces */
    const char *before, *after;  /* connection keywords; the first or the last one wins */
    const char *must_exist;      /* the keyword that stops it from creating a database */
    const char *const *settings; /* statements that set a session up, ending in NULL */
    const il_macro *macros;
    const char *unsound_remedy; /* if even a connection that the library opens can change text */
    bool backslash_escapes;
    bool misreads_names;     /* see il_syntax */
    bool reports_busy_early; /* it gives up on a lock at once, and the statement can be repeated */
    bool types_each_value;   /* so it needs IL_WRITE_ROWS */
    bool is_local;           /* its databases are files on this host */
    bool cancels_through_any_statement; /* see il_odbc_watch */
    il_streaming streaming;
    size_t widest_index; /* in columns, where a wider one is not safe to search; else 0 */

    /* Types that SQLGetTypeInfo omits or misdescribes, ending in NULL. */
    const char *const *more_types;

    /* Optional: the type that a name in DDL stands for. */
    il_type (*read_type)(il_context *cx, const char *declared);

    /* Optional: the type that a column of a procedure's result stands for. */
    il_type (*type_of_result)(il_context *cx, const il_type *described);
    /* The true columns of the relation $source. */
    bool (*describe_source)(il_sql *sql, il_columns *columns);

    /* Optional: one expression that holds a whole row as text; and how that is undone, which adds
     * the cells to the block. */
    const char *(*pack)(const il_sql *sql, il_columns columns);
    void (*decode)(il_block *block, const il_value *packed, const il_form *forms);
} il_driver;

extern const il_macro il_standard_macros[], il_mysql_server_macros[];
extern const il_macro il_citus_macros[], il_spider_macros[];
extern const il_dialect il_dialect_generic, il_dialect_postgres, il_dialect_mysql,
    il_dialect_sqlite;
extern const il_driver il_driver_unknown, il_driver_postgres, il_driver_mysql, il_driver_sqlite;
extern const il_driver il_driver_myodbc;

/* Ends a cell that is in PostgreSQL's spelling, and makes bytes and truths neutral. */
void il_postgres_seal(il_block *block, size_t length, il_form form);

const il_dialect *il_dialect_for(il_context *cx, const char *product);
const il_driver *il_driver_for(il_context *cx, const char *library);

/* Macros that come before all others, where one dialect serves two kinds of server; else NULL. */
const il_macro *il_server_macros_for(il_context *cx, const il_driver *driver, const char *product);

#endif
