/* A run: its connections, its locks and its one target transaction. */
#ifndef IL_PIPELINE_RUN_H
#define IL_PIPELINE_RUN_H

#include "pipeline/load.h"

#include <incload/run.h>

typedef struct il_entered {
    incload_db *db;
    struct il_entered *next;
} il_entered;

struct incload_run {
    il_object object; /* its context is that of all its work */
    il_load *loads;
    incload_step done; /* the last step that succeeded */
    il_moment started;
    incload_db *target;
    il_entered *entered;
    bool host_wrote;
    bool ended;

    incload_control *control;
    il_watchdog watchdog;
    bool is_dry;
    bool keeps_statements;
    il_buffer statements;
};

#define IL_EACH_LOAD(load, run) for (il_load * (load) = (run)->loads; (load); (load) = (load)->next)

/* Does something for each load in turn, until one fails. */
bool il_run_each(incload_run *run, bool (*work)(il_load *));

/* ---- narrate.c ---- */

void il_run_observe(void *self, const char *statement, bool is_part_of_load);
const char *il_run_statements(incload_run *run);

/* ---- job.c ---- */

/* Merges every load, in the order that the targets' foreign keys need. */
bool il_run_merge(incload_run *run);

/* ---- resources.c ---- */

/* Takes the connections, and locates each load. */
bool il_run_connect(incload_run *run);

/* Takes the locks; where a transaction is the lock, that begins it. */
bool il_run_lock(incload_run *run);

/* Begins the target's transaction unless it has begun. */
bool il_run_transact(incload_run *run);

bool il_run_begin_snapshots(incload_run *run);
void il_run_end_snapshots(incload_run *run);

/* Ends what is open, and gives everything back. */
void il_run_release(incload_run *run, bool committed);

#endif
