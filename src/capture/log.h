/* The log capture.
 *
 * The pipelines of a run that share a slot read it together, in the run's snapshot, and stop at the
 * first transaction that the snapshot does not show. A position is a place in the log. After the
 * table was read whole, it also has that reading's snapshot, whose transactions are skipped. */
#ifndef IL_CAPTURE_LOG_H
#define IL_CAPTURE_LOG_H

#include "capture/backlog.h"

typedef struct il_logged {
    il_follower follower;
    il_sql slot_sql; /* binds $slot and $publication */
    il_sql sql;      /* and the table's names */
    uint32_t relation;
    il_columns identity;    /* what the log has of a deleted row */
    il_columns key;         /* a change of these is a delete and an insert */
    bool holds_arrivals;    /* see arrivals.h */
    struct il_logged *next; /* of the slot, in this run */
    struct il_logged *first;

    int64_t position;
    const char *snapshot;
    int64_t snapshot_end; /* no transaction that it shows commits after this */
    int64_t confirmed;    /* where the slot stands */

    il_backlog backlog;
} il_logged;

/* The columns of $log_present. */
enum { IL_PRESENT_SNAPSHOT, IL_PRESENT_FLUSHED, IL_PRESENT_WRITTEN };

#define IL_EACH_LOGGED(member, of)                                                                 \
    for (il_logged * (member) = (of)->first; (member); (member) = (member)->next)

/* ---- log_slot.c: for the whole slot ---- */

/* Sets up the publication and the slot, checks the positions, and starts those that are new. */
bool il_slot_prepare(il_logged *log);
/* Lets the slot go as far as every pipeline has come. */
bool il_slot_advance(il_logged *log);
/* Takes one table out; with the last the slot goes too. */
bool il_slot_leave(il_logged *log, const il_table *table);

/* ---- log_decode.c ---- */

typedef struct il_stretch {
    const char *snapshot; /* the run's */
    int64_t end;          /* how far to read; afterwards, how far it was read */
    uint32_t step;        /* 0 for no limit */
    bool was_cut;
} il_stretch;

/* Fills the backlogs of the slot's pipelines that read changes. */
bool il_log_decode(il_logged *log, il_stretch *stretch);

#endif
