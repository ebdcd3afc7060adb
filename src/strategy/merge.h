/* A strategy at work on one target: shaping it, and merging a stage into it with set-based SQL. */
#ifndef IL_STRATEGY_MERGE_H
#define IL_STRATEGY_MERGE_H

#include "lane/plan.h"
#include "state/log.h"
#include "strategy/strategy.h"

typedef struct il_merge il_merge;

/* What differs between algorithms. */
typedef struct il_kernel {
    const char *name; /* as the state records it */
    bool needs_key;
    bool needs_snapshot;

    /* Maps the columns to the target, and declares the stages and the ledger. */
    bool (*shape)(il_merge *merge, il_columns key);
    bool (*apply)(il_merge *merge);
} il_kernel;

enum { IL_STAGE, IL_SETTLED, IL_STAGES };

struct il_merge {
    /* Set by the run. */
    const incload_strategy *strategy;
    il_origin *origin;
    il_target *target;
    const il_plan *plan;
    const char *partition_value;
    const char *label; /* for the source column */
    il_moment started;
    const il_column *cursor; /* the source's, if the capture has one */
    bool reads_changes;      /* the capture gives deltas, at least at times */
    bool starts_over;        /* what the ledger says is void */
    bool edited;             /* the host may have changed the stage */

    const il_kernel *kernel;
    il_sql sql; /* binds $stage, $ledger and the lists below */
    il_columns key;
    il_columns sequence;
    il_columns values;    /* the loaded columns that an update sets */
    il_columns on_insert; /* the library's own, with their literals */
    il_columns on_update;
    il_columns own_key; /* columns that the kernel adds to the table's key */
    bool keys_rows;     /* else the key only names rows in messages */
    bool key_is_unique;
    bool key_is_respelled; /* a change of its case is an update, as both sides ignore case */
    bool may_promote;
    il_appetite appetite;
    il_stage stages[IL_STAGES];
    il_table ledger; /* it has no columns if there is none */
    il_column deleted_flag;

    bool reads_operations; /* else every staged row is a put */
    uint64_t absent;
    il_counts counts;
};

/* ---- merge.c ---- */

/* Refuses a strategy that cannot work with a capture, before any database is asked. */
bool il_merge_check_pairing(il_context *cx, const incload_strategy *strategy, bool snapshots);

/* Resolves the names. The target must have been described. */
bool il_merge_prepare(il_merge *merge);

/* Makes the permanent tables, and the stages where they precede the transaction. */
bool il_merge_build(il_merge *merge);

/* The change rows that the plan gives this strategy. */
il_select il_merge_select(il_merge *merge);

bool il_merge_apply(il_merge *merge);

/* ---- shape.c: for the kernels ---- */

bool il_shape_key(il_merge *merge, il_columns *key);

/* Maps @p data, and sets the key, the sequence, the values and the control columns. */
bool il_shape_columns(il_merge *merge, il_columns data, il_columns key, il_columns indexed);

/* ---- checks.c ---- */

bool il_check_nulls(il_merge *merge);

/* Leaves one row a key in $stage, or refuses. */
bool il_settle_duplicates(il_merge *merge);

/* Refuses keys that the target's collation would take for others that it has. */
bool il_check_key_spelling(il_merge *merge);
bool il_check_emptiness(il_merge *merge, bool would_delete);

/* Counts the rows that meet @p live, if a delete limit needs it. */
uint64_t il_count_for_limit(il_merge *merge, const char *live);
bool il_check_delete_limit(il_merge *merge, uint64_t deleted, uint64_t before);

/* ---- changes.c: statements that the kernels share ---- */

/* Adds an IL_ABSENT row for each key that meets @p live in the target and is not in the stage. */
bool il_stage_absent_keys(il_merge *merge, const char *live);

/* Inserts @p columns from the query @p rows, which is called s, with the constants @p own. */
bool il_insert_rows(il_merge *merge, const char *rows, il_columns columns, il_columns own,
                    uint64_t *count);

/* Changes the target's rows that share their key with a row s of $stage, where @p where holds. */
bool il_update_matched(il_merge *merge, const char *where, il_columns copied, il_columns own,
                       uint64_t *count);
bool il_delete_matched(il_merge *merge, const char *table, const char *where, uint64_t *count);

/* ---- ledger.c ---- */

void il_ledger_declare(il_merge *merge, il_columns columns);
bool il_ledger_build(il_merge *merge);

/* Drops the staged rows that are older than what the target or a tombstone has, and buries the
 * deletes among the rest. */
bool il_ledger_guard_sequence(il_merge *merge);

extern const il_kernel il_kernel_replace, il_kernel_upsert, il_kernel_append;

#endif
