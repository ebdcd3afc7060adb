/* A source as one run sees it: looked up, described, and with the host's names resolved. */
#ifndef IL_TABLE_ORIGIN_H
#define IL_TABLE_ORIGIN_H

#include "db/stream.h"
#include "table/source.h"

typedef struct il_partition {
    const char *column; /* NULL if there is none */
    const char *value;
} il_partition;

typedef struct il_origin {
    const incload_source *source;
    incload_db *db;
    il_sql sql;     /* binds $source for FROM, and $src to qualify its columns */
    il_table table; /* every column has its expression */
    const char *label;
    const char *identity;
    bool has_markers;

    il_columns chosen;     /* what is loaded, under the names that it gets */
    const char *partition; /* the name of the one among them that is a constant, or NULL */
    const il_column *partitioned_by; /* the source's own column for it, or NULL */

    const char *within;  /* rows outside this condition are none of this pipeline's business */
    const char *filter;  /* rows can leave this one; NULL if there is none */
    const char *flagged; /* the condition for a delete; NULL if there is none */
    const il_column *flag;
} il_origin;

bool il_origin_open(il_origin *origin, il_context *cx, const incload_source *source, incload_db *db,
                    il_partition partition);

/* The source's column that a host named for some @p role; NULL on failure. */
il_column *il_origin_column(il_origin *origin, const char *typed, const char *role);

/* What a source column is loaded as; NULL if it is not loaded. */
il_column *il_origin_chosen(const il_origin *origin, const il_column *column);

/* Puts literals in the place of a query's markers. */
void il_origin_set_bounds(il_origin *origin, const char *low, const char *high);

/* A digest of everything that decides which rows and columns are loaded. */
const char *il_origin_shape(il_origin *origin, il_columns loaded);

#endif
