/* A strategy at work on one target: shaping it, and merging a stage into it with set-based SQL. */
#ifndef IL_STRATEGY_MERGE_H
#define IL_STRATEGY_MERGE_H

#include "lane/plan.h"
#include "state/log.h"
#include "strategy/intervals.h"
#include "table/keys.h"

#include <incload/pipeline.h>

typedef struct il_merge il_merge;

typedef struct il_kernel {
    bool needs_key;

    /* Maps the columns to the target, and declares the stages and the ledger. */
    bool (*shape)(il_merge *merge, il_columns key);
    /* The steps of a merge; all but `apply` are optional. A job takes each for all its targets, and
     * the two that delete from the last target to the first. */
    bool (*arrange)(il_merge *merge); /* works on the stage alone */
    bool (*clear)(il_merge *merge);   /* deletes what nothing refers to */
    bool (*apply)(il_merge *merge);
    bool (*finish)(il_merge *merge); /* deletes the rest */

    /* In place of those steps, once a draft has become the target; or just before, if it is
     * proven. */
    bool (*adopt)(il_merge *merge);
    /* Optional: whether no later snapshot has been loaded. */
    bool (*is_latest)(il_merge *merge);
} il_kernel;

enum {
    IL_STAGE,
    IL_SETTLED,  /* the same with one row a key, if it had more */
    IL_KEYS,     /* all of a snapshot's keys, or those that left a range */
    IL_AFFECTED, /* the keys whose history changes */
    IL_WORKED,   /* their observations, or their rival batches */
    IL_KEPT,     /* the keys of rejected rows */
    IL_FILLING,  /* the whole source, for the values of a new column */
    IL_PATCH,    /* what has changed since a first load broke off */
    IL_PRESENT,  /* the keys that the source still has then */
    IL_STAGES
};

#define IL_KEYS_SUFFIX "k"
#define IL_FILLING_SUFFIX "f"
#define IL_PATCH_SUFFIX "p"
#define IL_PRESENT_SUFFIX "q"

/* What the ledger says of the time that is being loaded. */
typedef struct il_calendar {
    bool reloads;
    bool is_last; /* all loaded dates and the horizon are earlier */
    bool horizon_moved;
    const char *next;   /* the first loaded date after it, or NULL */
    const char *latest; /* the last loaded date that stays, or NULL */
} il_calendar;

/* A verify, or a repair. */
typedef struct il_comparison {
    incload_key_callback callback;
    void *context;
    bool mends;
} il_comparison;

struct il_merge {
    /* Set by the run. */
    const incload_strategy *strategy;
    il_origin *origin;
    il_target *target;
    const il_plan *plan;
    il_scope gives;          /* what the capture reads on an ordinary run */
    const il_column *cursor; /* the source's column by which it does that, if any */
    const char *partition_value;
    const char *label; /* for the control column */
    il_moment started;
    const char *time; /* the batch, the as-of time, or where to rewind to; may be NULL */
    const il_comparison *comparison; /* NULL for a load */
    uint64_t spared;                 /* rows that were read but not staged, as they are unchanged */
    const char *all_read;  /* then, unless no key can be absent: a relation with their keys too */
    const char *gone_keys; /* or else one with the keys that are no longer there */
    il_keys requested;     /* keys that the host asked for */
    const char *referred;  /* a condition: another target of the job refers to this row; or NULL */
    bool rewinds;
    bool rejects;
    bool starts_over;   /* what the ledger says is void */
    bool edited;        /* the host may have changed the stage */
    bool has_every_key; /* it is known that no key is absent */

    /* Set by il_merge_prepare. */
    const il_kernel *kernel;
    const char *name; /* with the settings that the stored rows depend on */
    il_sql sql;       /* binds $stage, $ledger, $columns, and the next three lists */
    il_columns key;
    il_columns sequence;
    il_columns values; /* the loaded columns that an update sets */
    il_columns untracked;
    il_columns unfilled;  /* new columns, whose values the old rows lack */
    il_columns on_insert; /* the library's own, with their literals */
    il_columns on_update;
    il_column flag; /* for soft deletes or current versions; it has no name if there is none */
    il_columns also_read;  /* from the source into the stage, beside the loaded columns */
    il_columns of_changes; /* the same, for rows that are changes */
    const il_column *batch_column;
    const il_column *time_column;
    il_timeline timeline; /* it has no scope unless rows have times */
    il_intervals intervals;
    il_appetite appetite;
    il_stage stages[IL_STAGES];
    il_table ledger; /* it has no columns if there is none */
    il_columns ledger_index;
    bool keys_rows; /* else the key only names rows in messages */
    bool key_is_unique;
    bool key_is_respelled; /* a change of its case is an update, as both sides ignore case */
    bool prunes;           /* absent keys are deleted */
    bool is_snapshot;      /* a dated one */
    bool replaces;         /* loading a time again takes back what it said */
    bool sifts;            /* unchanged rows need not be staged; $current are those compared */
    bool has_key_index;    /* a history table's key is the key and the start */
    bool may_promote;
    bool adopts_extras;      /* even if rows have operations or times; see il_draft_offer */
    il_columns first_values; /* of the target's other columns, in the rows of a first load */

    /* Set on the way. */
    bool reads_operations; /* else every staged row is a put */
    bool studied;
    bool refers_to_itself; /* the target has a foreign key to its own rows */
    bool had_duplicates;
    bool opens_calendar;
    bool starts_afresh;
    bool is_done; /* the kernel has nothing to do */
    bool wrote;   /* something that the counts do not show */
    il_calendar calendar;
    uint64_t absent;
    uint64_t live_before; /* for the delete limit */
    il_counts counts;
};

/* ---- merge.c ---- */

/* Refuses a strategy that cannot work with a capture, before any database is asked. */
bool il_merge_check_pairing(il_context *cx, const incload_strategy *strategy, il_scope gives);
bool il_merge_keeps_times(const incload_strategy *strategy, il_scope gives);

/* Resolves the names. The target must have been described. */
bool il_merge_prepare(il_merge *merge);

/* For a dry run where DDL would last: has the tables that need some stand for copies. */
bool il_merge_shadow(il_merge *merge);
/* Makes the permanent tables. */
bool il_merge_build(il_merge *merge);
bool il_merge_create_stages(il_merge *merge);

/* The change rows that the plan gives this strategy. */
il_select il_merge_select(il_merge *merge);

/* After that: lets the stage be a draft, if its rows can be the target's as they are. */
bool il_merge_offer_draft(il_merge *merge, bool hidden);
/* Whether a key from the target can be looked for in the source as it is written. */
bool il_merge_keeps_key_spelling(const il_merge *merge);
/* Whether it is known, without a look, that the stage has no key twice. */
bool il_merge_has_distinct_keys(const il_merge *merge);
/* Whether the snapshot's rows that the target has already can be left out of the stage. */
bool il_merge_may_sift(il_merge *merge);
bool il_merge_read_nothing(const il_merge *merge);

/* ---- steps.c ---- */

/* Numbers in the stage IL_KEYS the keys that the target has in the range, and the stage lacks. */
bool il_merge_list_strays(il_merge *merge);

/* The same for the keys whose last change is a delete. */
bool il_merge_list_doubtful(il_merge *merge);
/* Moves the rows of those keys from the stage IL_SETTLED to the main one, and drops the rest. */
bool il_merge_keep_strays(il_merge *merge);

/* Tells the planner of the stage, before the first statement that joins it. */
bool il_merge_study_stage(il_merge *merge);
/* See il_kernel. */
bool il_merge_arrange(il_merge *merge);
bool il_merge_clear(il_merge *merge);
bool il_merge_apply(il_merge *merge);
bool il_merge_finish(il_merge *merge);

/* ---- ordered.c: rows that are changes ---- */

/* Before and after the columns are mapped. */
bool il_ordered_check(il_merge *merge);
void il_ordered_shape(il_merge *merge);
/* Those columns as a stage has them. */
il_columns il_ordered_staged(il_merge *merge);
/* Fills in unsent values, and turns truncations into deletes. */
bool il_ordered_resolve(il_merge *merge);
/* Leaves in the stage @p settled the outcome for each key and time. */
bool il_ordered_settle(il_merge *merge);

/* ---- handover.c ---- */

/* Before the staged rows are written: frees the unique values that they take from other rows. */
bool il_free_unique_values(il_merge *merge);

/* ---- backfill.c ---- */

void il_backfill_declare(il_merge *merge);
/* Whether the stage IL_FILLING needs rows, and which. */
bool il_backfill_select(il_merge *merge, il_select *select);
bool il_backfill(il_merge *merge);

/* ---- compare.c ---- */

/* Refuses a load whose target is no copy of its source. */
bool il_compare_check(il_merge *merge);
/* The target's rows that are to be the source's. */
il_select il_compare_held(il_merge *merge);
/* Counts and reports the differences, and for a repair stages the deletes. */
bool il_compare(il_merge *merge);

/* ---- shape.c ---- */

/* The chosen columns for names in the source. The partition need not be one of the source's. */
il_columns il_shape_resolve(il_merge *merge, il_names names, const char *role);
bool il_shape_key(il_merge *merge, il_columns *key);

/* Maps @p data, and sets the key, the sequence, the values and the control columns. */
bool il_shape_columns(il_merge *merge, il_columns data, il_columns key, il_columns indexed);

/* Declares the stages that every keyed kernel has. */
void il_shape_stages(il_merge *merge);

/* ---- checks.c ---- */

/* Names the first row $s of a FROM clause by its key; NULL if there is no such row. */
const char *il_first_key(const il_sql *sql, il_columns key, const char *from);
bool il_check_nulls(il_merge *merge);

/* Leaves one row a key and time in $stage, or refuses. */
bool il_settle_duplicates(il_merge *merge);

/* Refuses keys that the target's collation would take for others that it has. */
bool il_check_key_spelling(il_merge *merge);
bool il_check_emptiness(il_merge *merge, bool would_delete);

/* Counts the rows that meet @p live, if a delete limit needs it. */
uint64_t il_count_for_limit(il_merge *merge, const char *live);
bool il_check_delete_limit(il_merge *merge, uint64_t deleted, uint64_t before);

/* ---- changes.c: statements that the kernels share ---- */

/* Adds an IL_ABSENT row for each key that meets @p live in the target and was not read. */
bool il_stage_absent_keys(il_merge *merge, const char *live);

/* The same for the keys that the host asked for. */
bool il_stage_lost_keys(il_merge *merge);
/* Adds an IL_WITHDRAWN row for each key that a finished query gives and the stage lacks. */
bool il_stage_withdrawn_keys(il_merge *merge, const char *keys);
bool il_analyze(il_merge *merge, const il_stage *stage);

/* The flag's literal; and the control columns @p own with the flag, if there is one. */
const char *il_flag_literal(il_merge *merge, bool truth);
il_columns il_with_flag(il_merge *merge, il_columns own, bool truth);

/* Inserts @p columns of the FROM clause @p rows, called $s, and the expressions @p own. */
bool il_insert_rows(il_merge *merge, const char *rows, il_columns columns, il_columns own,
                    uint64_t *count);

/* Inserts the staged rows that are new and updates those where $has_changed, in one statement. */
bool il_can_upsert(il_merge *merge);
bool il_upsert_rows(il_merge *merge);

/* Deletes the rows of the target's slice that meet a condition. */
bool il_delete_rows(il_merge *merge, const char *where, uint64_t *count);

/* A change to a table's rows that share their key with a row $s of another, in templates. */
typedef struct il_change {
    const char *table;
    const char *rows;
    const il_columns *key; /* in place of the merge's, if not NULL */
    const char *on;        /* what else it takes to leave one $s for each row; may be NULL */
    const char *where;
    il_columns set; /* with expressions on $s */
    il_columns own; /* with constants */
} il_change;

/* The columns, each with its value in $s as its expression. */
il_columns il_copied(il_merge *merge, il_columns columns);
bool il_update_joined(const il_merge *merge, const il_sql *sql, const il_change *change,
                      uint64_t *count);
bool il_delete_joined(const il_merge *merge, const il_sql *sql, const il_change *change,
                      uint64_t *count);

/* ---- ledger.c ---- */

void il_ledger_declare(il_merge *merge, il_columns columns, il_columns indexed);
bool il_ledger_build(il_merge *merge);
/* Deletes the rows that meet a condition, those of the calendar too. */
bool il_ledger_delete(il_merge *merge, const char *where);

/* Drops the staged rows that are older than what the target or a tombstone has, and buries the
 * deletes among the rest. */
bool il_ledger_guard_sequence(il_merge *merge);

/* ---- calendar.c ---- */

/* Declares a ledger of the columns @p kept and a time, and binds $at to the time that is loaded. */
void il_calendar_declare(il_merge *merge, il_columns kept, il_columns key);
bool il_calendar_is_open(il_merge *merge);

/* Starts the calendar, with a horizon and a query for dates called `loaded`; both may be NULL. */
bool il_calendar_open(il_merge *merge, const char *horizon, const char *dates);
bool il_calendar_mark(il_merge *merge, const char *time, bool has_rows);

/* Sets `calendar`. Refuses an empty reload, and an @p earliest time that is before the horizon. */
bool il_calendar_consult(il_merge *merge, const char *earliest);

/* Marks the time as loaded, or forgets all from it on after a rewind. */
bool il_calendar_record(il_merge *merge);

/* If the horizon moved, drops older rows that meet @p needless, which can use $is_superseded. */
bool il_calendar_prune(il_merge *merge, const char *needless);

/* ---- batches.c ---- */

/* Sets the timeline and the calendar, and binds $batch_of(row) and $undone(time). */
bool il_batches_shape(il_merge *merge, il_columns kept, il_columns key);
void il_batches_declare(il_merge *merge);
bool il_batches_consult(il_merge *merge);

/* Leaves in $stage what each key is to show, and in the ledger what it is not. */
bool il_batches_pick_winners(il_merge *merge);

/* ---- extend.c: each takes one staged row a key ---- */

/* The library's columns of a version that is open from a time on, which is a template. */
il_columns il_history_opening(il_merge *merge, const char *start);
/* For an empty table; a snapshot after all others; and a delta, which is spliced if it is late. */
bool il_extend_nothing(il_merge *merge);
bool il_extend_first_deletes(il_merge *merge); /* that one's part in the ledger */
bool il_extend_by_snapshot(il_merge *merge);
bool il_extend_by_delta(il_merge *merge);

/* ---- history_shape.c and splice.c ---- */

bool il_history_shape(il_merge *merge, il_columns key);
void il_splice_declare(il_merge *merge);
bool il_splice(il_merge *merge);

extern const il_kernel il_kernel_mirror, il_kernel_upsert, il_kernel_append, il_kernel_history,
    il_kernel_reader;

#endif
