/* Columns, and lists of them. A list's memory belongs to a context. */
#ifndef IL_BASE_COLUMN_H
#define IL_BASE_COLUMN_H

#include "base/context.h"
#include "base/type.h"

typedef struct il_column {
    const char *name;
    il_type type;
    const char *expr;          /* SQL that gives its value, where a statement needs one */
    const char *default_value; /* SQL, for a column that is to be created */
    bool not_null;
    bool stamps_itself; /* an update changes it, unless it is assigned */
    bool generated;     /* computed by the database, so it cannot be written */
} il_column;

typedef struct il_columns {
    il_column *at;
    size_t count;
} il_columns;

#define IL_EACH(column, list)                                                                      \
    for (il_column * (column) = (list).at; (column) && (column) != (list).at + (list).count;       \
         (column)++)

/* Appends a copy. A list that was assigned from another must be copied before it grows. */
bool il_columns_add(il_context *cx, il_columns *list, const il_column *column);

il_columns il_columns_copy(il_context *cx, il_columns list);

/* New lists: both in order; those of @p list that @p other lacks, or also has, by name. */
il_columns il_columns_plus(il_context *cx, il_columns list, il_columns other);
il_columns il_columns_minus(il_context *cx, il_columns list, il_columns other);
il_columns il_columns_among(il_context *cx, il_columns list, il_columns other);

/* A list of the one column, or of none for NULL. */
il_columns il_columns_of(il_column *column);

/* The column with exactly this name, or NULL. */
il_column *il_columns_find(il_columns list, const char *name);

/* Whether @p part is not empty, and @p list has all of it. */
bool il_columns_cover(il_columns list, il_columns part);

/* The names, separated by ", ". */
const char *il_columns_names(il_context *cx, il_columns list);

#endif
