/* One pipeline's row in incload_state. */
#ifndef IL_STATE_STATE_H
#define IL_STATE_STATE_H

#include "state/schema.h"

/* What the state was recorded for. A run that differs is refused. */
typedef struct il_bond {
    const char *source_database;
    const char *source;
    const char *key;
    const char *cursor;
    const char *strategy;
} il_bond;

/* How far a capture has come. */
typedef struct il_position {
    const char *mark;     /* for people */
    const char *progress; /* the capture's own, in a format that starts with its version */
} il_position;

typedef struct il_state {
    il_sql sql;
    const char *schema;
    const char *id; /* a digest of the next three */
    const char *target;
    const char *partition;
    const char *name;

    bool is_read_only; /* in a dry run, which may also find that there are no tables */
    bool is_missing;
    bool has_rejects; /* their table is there, and of use */
    bool was_read;
    bool stored;    /* it has a row */
    bool claimed;   /* the row is locked by this transaction */
    int64_t serial; /* counts the commits */
    il_bond bond;
    il_position position;
    const char *checkpoint;   /* of a first load that is under way; see pipeline/checkpoint.h */
    const char *columns;      /* those that the first load had, one a line */
    const char *columns_seen; /* see table/drift.h */
    bool had_rows;            /* the last run left the target with rows */
    bool created;             /* the library made the target */
    bool is_disowned;         /* that was once so, of a table with this name */
} il_state;

/* Names the state of a target; nothing is read yet. */
bool il_state_open(il_state *state, il_context *cx, incload_db *db, const il_table *target,
                   const char *partition, const char *name);

bool il_state_read(il_state *state);

/* Gives the state an empty row if it has none. No transaction may be open. */
bool il_state_reserve(il_state *state);

/* Locks the row until the transaction ends, where a database has no session locks. If the state
 * was read before, it must not have changed since. */
bool il_state_claim(il_state *state);

/* Refuses state that was recorded for something else, unless @p rebind. */
bool il_state_check(il_state *state, const il_bond *bond, bool rebind, bool *keep_position);

/* Refuses to mix a pipeline that owns the whole target with one that owns a partition. */
bool il_state_check_partitioning(il_state *state);

/* Whether a pipeline of another name loads the same rows of the target. */
bool il_state_has_neighbours(il_state *state);
/* Whether this or another pipeline made the target. */
bool il_state_target_is_ours(il_state *state);
bool il_state_note_created(il_state *state);

bool il_state_write(il_state *state);
/* Writes the checkpoint alone. */
bool il_state_checkpoint(il_state *state, const char *checkpoint);

#endif
