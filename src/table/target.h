/* The table that a run loads: matched to the source's columns, or designed and created. */
#ifndef IL_TABLE_TARGET_H
#define IL_TABLE_TARGET_H

#include "state/state.h"
#include "table/origin.h"
#include "table/spread.h"

typedef struct il_target {
    incload_db *db;
    il_sql sql; /* binds $target, and $slice to the condition for this pipeline's rows */
    il_table table;
    il_spread spread;
    il_state *state;
    bool is_empty;        /* within the partition */
    bool made;            /* by this run */
    bool is_virtual;      /* a reader's: there is only its state */
    bool scatters_stages; /* the merge has begun, so a new stage goes to the nodes at once */
    bool alters_any;      /* also a table that the library did not create */

    /* Two lists with the same names: how each column is read, and how the target keeps it. */
    il_columns read;
    il_columns loaded;
    il_columns partition; /* none or one of those loaded, with its literal as the expression */
    const char *skipped;  /* source columns that an existing table lacks */

    il_columns added;     /* columns that an existing table of ours is yet to get */
    il_columns widened;   /* as they are; the table's own list has them as they are to be */
    il_columns shadows;   /* see shadow.c: the real names, with the copies' as expressions */
    il_columns leftovers; /* stages of other runs, each as the `expr` of an entry */
    il_columns indexed;   /* a new table's index, beside its key */
} il_target;

bool il_target_find(il_target *target, il_context *cx, incload_db *db, const char *typed);

/* The same for a reader, which has a name and no table. */
void il_target_imagine(il_target *target, il_context *cx, incload_db *db, const char *name);
/* Describes the table; call it under the lock. */
bool il_target_describe(il_target *target, il_state *state);

/* Where JSON is a constraint and not a type, has the stage check it too. */
bool il_target_learn_json(il_target *target);

/* Matches the source's columns to the table's, or designs them. @p indexed are those among them
 * that a new table must be able to index, together with @p more_indexed columns of its own. */
bool il_target_map(il_target *target, const il_origin *origin, il_columns data, il_columns indexed,
                   size_t more_indexed);

/* Sets the partition's literal, and looks whether the slice is empty. */
bool il_target_slice(il_target *target, const il_origin *origin, const char *value);

/* The loaded column that a chosen one goes into; NULL if the table lacks it. */
il_column *il_target_column(const il_target *target, const il_column *chosen);

/* The same for several, which the table must have for some @p role. */
il_columns il_target_columns(il_target *target, il_columns chosen, const char *role);

/* Finds or designs a column that the library fills itself. */
bool il_target_own(il_target *target, const char *typed, il_type wanted, const char *role,
                   il_column *column);

bool il_target_has_rows(il_target *target);

/* Creates the table, or adds what it is yet to get. */
bool il_target_build(il_target *target);

/* Drops a table that this run created outside its transaction. */
void il_target_unbuild(il_target *target);

/* ---- shadow.c ---- */

/* Makes @p table stand for a copy that is dropped after the run; without rows, it is yet to be
 * made. */
bool il_target_shadow(il_target *target, il_table *table, const char *suffix, bool with_rows);
void il_target_drop_shadows(il_target *target);

/* Drops the copy of @p table that a dry run left when it crashed. */
bool il_target_drop_old_shadow(il_target *target, const il_table *table, const char *suffix);

#endif
