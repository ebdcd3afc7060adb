/* What a capture asks for. A capture moves no rows itself: a lane carries the plan out. */
#ifndef IL_LANE_PLAN_H
#define IL_LANE_PLAN_H

#include "table/stage.h"

typedef enum il_scope {
    IL_SCOPE_NONE, /* a delta: a missing key means nothing */
    IL_SCOPE_ALL,  /* a snapshot */
    IL_SCOPE_RANGE,
    IL_SCOPE_BATCH
} il_scope;

/* What a batch is, by how the host wrote it. */
typedef enum il_batch_kind {
    IL_BATCH_NEITHER,
    IL_BATCH_DAY,
    IL_BATCH_STAMP,
    IL_BATCH_NUMBER
} il_batch_kind;

il_batch_kind il_batch_kind_of(const char *batch);

typedef struct il_plan {
    bool idle;  /* nothing is new */
    bool polls; /* a run that changes nothing leaves no trace */
    il_scope scope;
    const char *where; /* on the origin's $source; its filter is applied apart */

    /* For a range: the condition in the source, which is `where` unless more is read, and in the
     * target, unless that is empty or lacks the column. */
    const char *range;
    const char *range_in_target;

    /* Some rows may have been delivered before. Equal rows are then all read, or none of them. */
    bool repeats;
} il_plan;

/* What a strategy wants to be told of. */
typedef struct il_appetite {
    bool departures;   /* rows that stop meeting the filter */
    bool deletes;      /* flagged rows, as deletes; else they are not read */
    il_columns key;    /* as the target names them */
    il_columns timing; /* the other columns that a departure keeps */
    bool key_is_unique;
} il_appetite;

/* The SELECT of the change rows: the columns @p read, and incload_op if any row can be a delete. */
il_select il_plan_select(const il_plan *plan, il_origin *origin, il_columns read,
                         const il_appetite *appetite, il_column operation);

#endif
