/* A stage is a table in the target database that holds change rows for the length of a run. A
 * strategy's work tables are stages too. */
#ifndef IL_TABLE_STAGE_H
#define IL_TABLE_STAGE_H

#include "dialect/operation.h"
#include "table/target.h"

typedef enum il_residence {
    IL_NOT_MADE,
    IL_TEMPORARY,
    IL_NAMED,    /* made on the target's connection */
    IL_APART,    /* made and committed by another session, or by an earlier transaction */
    IL_IN_TARGET /* it is the target */
} il_residence;

/* See draft.h. */
typedef struct il_draft {
    bool is_on; /* the stage has only the loaded columns and the extras then */
    bool is_keyed;
    bool is_proven; /* its rows are known to satisfy the key */
    bool is_kept;   /* after a failure; this also goes for a stage that is no draft */
    il_columns constants;
    il_columns extras;
    il_table ordinary; /* the stage's own table, while another stands in for it */
    il_residence ordinary_residence;
} il_draft;

typedef struct il_stage {
    il_target *target;
    il_table table;
    il_columns indexed;
    il_residence residence;
    il_draft draft;
    bool is_indexed_late; /* by il_stage_index, where that is a statement of its own */
    bool lacks_index;
    bool is_scattered;
    uint64_t rows;
} il_stage;

il_column il_operation_column(il_sql *sql);
/* Whether it is one of those that only stages have. */
bool il_is_stage_column(const char *name);

/* Describes a stage with these columns and incload_op. @p suffix tells a run's stages apart. */
void il_stage_declare(il_stage *stage, il_target *target, const char *suffix, il_columns columns,
                      il_columns indexed);

/* Whether stages have to be made before the transaction, since making one would commit. */
bool il_stages_precede_transaction(il_target *target);

/* Creates it unless it is there. */
bool il_stage_create(il_stage *stage);
bool il_stage_index(il_stage *stage);

/* Puts its rows on the nodes that have the target's, if it is made and can be placed alike. */
bool il_stage_can_scatter(const il_stage *stage);
bool il_stage_scatter(il_stage *stage);

/* What the host's SQL calls it. */
const char *il_stage_name(const il_stage *stage);
/* The run publishes only what it has seen to be whole. */
bool il_stage_check_count(il_stage *stage);

/* Call the first before the commit, and the second once the transaction has ended. */
bool il_stage_drop(il_stage *stage);
void il_stage_sweep(il_stage *stage, bool committed);

/* Named stages of this pipeline's other runs. Under the lock they are those of crashed runs. Where
 * stages precede the lock, a waiting run may have some too; they are of no use to it once this run
 * has committed, so they are dropped then. Each letter of @p suffixes names another stage that a
 * lane fills. */
bool il_stage_find_leftovers(il_target *target, const char *suffixes);
void il_stage_drop_leftovers(il_target *target);

#endif
