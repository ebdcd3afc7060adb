/* A source as one run sees it: looked up, described, and with the host's names resolved. */
#ifndef IL_TABLE_ORIGIN_H
#define IL_TABLE_ORIGIN_H

#include "db/stream.h"
#include "table/source.h"

typedef struct il_partition {
    const char *column; /* NULL if there is none */
    const char *value;
} il_partition;

/* The places of the change columns, and of the hidden ones. From IL_HIDDEN_EARLIER on there is one
 * for each of `earlier`: what it held when the unsent values were last seen. */
enum { IL_CHANGE_LETTER, IL_CHANGE_ORDER, IL_CHANGE_TIME, IL_CHANGE_USER, IL_CHANGE_NAMES };
typedef enum il_hidden { IL_HIDDEN_OPERATION, IL_HIDDEN_UNSENT, IL_HIDDEN_EARLIER } il_hidden;

typedef struct il_origin {
    const incload_source *source;
    incload_db *db;
    il_sql sql;     /* binds $source for FROM, and $src to qualify its columns */
    il_table table; /* every column has its expression */
    const char *label;
    const char *identity;
    bool has_markers;
    const char *query;       /* the host's, or one that calls its function */
    const char *call;        /* of a procedure, with its markers filled in */
    const char *called_from; /* the floor that they stand for */
    bool was_called;
    il_table spool; /* stands for a source that no query can name; else it has no `sql` */
    il_columns computed;
    il_column turn; /* orders the rows of a key; it has no name if nothing does */

    il_columns chosen;     /* what is loaded, under the names that it gets */
    const char *partition; /* the name of the one among them that is a constant, or NULL */
    const il_column *partitioned_by; /* the source's own column for it, or NULL */

    const char *within;  /* rows outside this condition are none of this pipeline's business */
    const char *filter;  /* rows can leave this one; NULL if there is none */
    const char *flagged; /* the condition for a delete; NULL if there is none */
    const il_column *flag;
    const char *withheld;   /* names of the table's columns that the capture does not have */
    il_columns unpublished; /* those columns */

    /* For a capture that sees each change. The table's columns end with the change columns. */
    size_t change_columns;
    il_columns hidden;  /* what its rows have beyond those, as il_hidden lists */
    il_columns earlier; /* the columns that name a row in the log, if values can be unsent */
} il_origin;

bool il_origin_open(il_origin *origin, il_context *cx, const incload_source *source, incload_db *db,
                    il_partition partition);

/* The same in two steps, between which a capture can change what columns there are. */
bool il_origin_find(il_origin *origin, il_context *cx, const incload_source *source,
                    incload_db *db);
bool il_origin_choose(il_origin *origin, il_partition partition);

/* The source's column that a host named for some @p role; NULL on failure. */
il_column *il_origin_column(il_origin *origin, const char *typed, const char *role);

/* What a source column is loaded as; NULL if it is not loaded. */
il_column *il_origin_chosen(const il_origin *origin, const il_column *column);

/* Puts literals in the place of a query's markers. */
void il_origin_set_bounds(il_origin *origin, const char *low, const char *high);

/* A digest of everything that decides which rows and columns are loaded. */
const char *il_origin_shape(il_origin *origin, il_columns loaded);

/* ---- computed.c ---- */

bool il_origin_compute(il_origin *origin);
bool il_origin_choose_computed(il_origin *origin);

/* ---- spool.c ---- */

/* In place of il_origin_find's looking up. The host's rows get a spool only if SQL is to be run on
 * them. */
bool il_origin_open_supplied(il_origin *origin, bool needs_sql, bool is_ordered);
bool il_origin_open_procedure(il_origin *origin);
/* Fills the spool anew, if the source is a procedure. */
bool il_origin_call(il_origin *origin);
/* Outside a transaction. */
void il_origin_close(il_origin *origin);

/* ---- followed.c ---- */

/* A change column, as this database has it. */
il_column il_change_column(il_sql *sql, size_t which);

/* Keeps only these of the table's columns. */
void il_origin_narrow(il_origin *origin, il_columns kept);
/* Adds change columns up to the one called @p last, and gives the table its own name as an alias,
 * so that rows from elsewhere can stand in for it. */
bool il_origin_follow(il_origin *origin, size_t last, il_columns earlier);
static inline bool il_origin_is_followed(const il_origin *origin)
{
    return origin->change_columns > 0;
}
/* The table's own columns; one of the change columns; whether a column is one. */
il_columns il_origin_stored(const il_origin *origin);
il_column *il_origin_change_column(const il_origin *origin, size_t which);
bool il_origin_is_change_column(const il_origin *origin, const il_column *column);
/* Whether a filter, flag or expression may use the column. */
bool il_origin_evaluates(const il_origin *origin, const il_column *column);
/* Refuses a filter or expression that uses a column which il_origin_narrow took away. */
bool il_origin_check_published(const il_origin *origin);
/* Fails, since a change needs an unsent value that is nowhere to be had. */
bool il_origin_refuse_lost_value(const il_origin *origin, const char *column);
/* Words in angle brackets; see $list_meanings. */
const char *il_origin_meanings(const il_origin *origin);
/* Before a reload for an ALTER: waits until the next one is sure to change those words. */
bool il_origin_outwait_alter(const il_origin *origin);
/* Chooses the change columns that an audit trail has. */
bool il_origin_choose_trail(il_origin *origin);
/* A relation that stands in for the table: a SELECT that ends in @p rest, with the expressions
 * @p given for the columns of those names, and NULL for the others. */
const char *il_origin_stand_in(const il_origin *origin, il_context *cx, il_columns given,
                               const char *rest);

#endif
