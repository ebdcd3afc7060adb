/* What a capture asks for. A capture moves no rows itself: a lane carries the plan out. */
#ifndef IL_LANE_PLAN_H
#define IL_LANE_PLAN_H

#include "lane/filter.h"
#include "table/stage.h"

typedef enum il_scope {
    IL_SCOPE_NONE, /* a delta: a missing key means nothing */
    IL_SCOPE_ALL,  /* a snapshot */
    IL_SCOPE_RANGE,
    IL_SCOPE_BATCH
} il_scope;

/* A row's unsent values are listed as in `,3,7,-2,!,`. A number is a place among the origin's
 * columns. The rest is marked: */
#define IL_UNSENT_RECALLED "-" /* a place among the loaded columns, which the target is to fill */
#define IL_UNSENT_LOST "!"     /* the row is wrong unless the target does */
#define IL_UNSENT_LACKING "x"  /* the row is wrong in any case */

/* Rows that come as blocks, and not from a query. */
typedef struct il_feed {
    il_columns columns; /* it can give those that have an expression */
    void *self;
    /* Goes back to the first row. Without it, the rows come once, and on the caller's thread. */
    bool (*start)(il_context *cx, void *self);
    /* Refills the block with the columns at @p places; it is left empty at the end. */
    bool (*read)(il_context *cx, void *self, const size_t *places, il_block *block);
    /* Optional: drops or refuses rows of the block that was read last. */
    bool (*judge)(struct il_transfer *transfer, void *self, il_block *block);
} il_feed;

/* Some of a plan's rows. */
typedef struct il_part {
    const char *from; /* what stands in for the origin's $source, or NULL */
    const char *where;
    il_columns unique;   /* see il_select */
    const il_feed *feed; /* optional: the same rows, for when no SQL has to be run on them */
    /* Optional: sets `from` to the next piece, until it returns false. */
    bool (*advance)(il_context *cx, struct il_part *part);
    void *self;
    struct il_part *next;
} il_part;

typedef struct il_plan {
    bool idle;       /* nothing is new */
    bool polls;      /* a run that changes nothing leaves no trace */
    bool is_private; /* see il_select */
    il_scope scope;
    const char *where; /* on the origin's $source; its filter is applied apart */

    /* For a range: the condition in the source, which is `where` unless more is read, and in the
     * target, unless that is empty, lacks the column or has no appetite for it. */
    const char *range;
    const char *range_in_target;

    /* Some rows may have been delivered before. Equal rows are then all read, or none of them. */
    bool repeats;
    const char
        *again; /* for an appetite that wants them once: the rows that a later run may read too */
    uint64_t rows; /* about how many there are, if that is known */

    il_part *parts; /* if there are any, the rows are theirs; they do not overlap */
    /* For reading more of the table: the relation, or NULL; and the rows that are read already. */
    const char *current;
    const char *covered;

    /* The rows are changes, which count in their order. */
    bool ordered;
    bool removes;
    bool truncates;
    bool keys_overlap; /* a key's last delete may be that of a row which another has replaced */
    il_columns unsent; /* the loaded columns that some rows are to take from the target */
} il_plan;

/* What a strategy wants to be told of. */
typedef struct il_appetite {
    bool departures;   /* rows that stop meeting the filter */
    bool deletes;      /* flagged rows, as deletes; else they are not read */
    il_columns key;    /* as the target names them */
    il_columns timing; /* the other columns that a departure keeps */
    bool key_is_unique;
    bool removals;  /* rows that the source deleted */
    bool trail;     /* every change, as a row */
    bool dated;     /* every change, at its own time */
    bool remembers; /* the target can tell what a row's loaded columns last held */
    bool range;     /* which of the target's rows lie in a window */
    bool once;      /* there is no target to tell which rows it has had */
} il_appetite;

/* Adds a part at the end; NULL on failure. */
il_part *il_plan_add(il_context *cx, il_plan *plan, il_part part);

/* The SELECT of the change rows: the columns @p read, and incload_op if any row can be a delete. */
il_select il_plan_select(const il_plan *plan, il_origin *origin, il_columns read,
                         const il_appetite *appetite, il_column operation);

#endif
