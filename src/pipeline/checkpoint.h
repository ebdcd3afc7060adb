/* A large first load, in ranges of the source's key. Each range is committed into a stage that
 * nobody reads, with a checkpoint in the state.
 *
 * A run that finds a checkpoint first brings the rows up to it into line with its own snapshot.
 * From there on it is like any first load, so no capture or strategy need know. */
#ifndef IL_PIPELINE_CHECKPOINT_H
#define IL_PIPELINE_CHECKPOINT_H

#include "lane/lane.h"

typedef struct il_load il_load;

typedef struct il_checkpoints {
    uint64_t step;   /* rows in a range; 0 if the load is not cut up */
    bool was_stored; /* the state had one when the run began */
    il_columns held; /* the source's key, as the stage has it */
} il_checkpoints;

/* ---- checkpoint.c ---- */

/* Decides whether the load is cut up. If not, it removes what an earlier run left. */
bool il_checkpoints_prepare(il_load *load);
/* Once there is a plan, which may not suit; or when the host's SQL must not be committed early. */
bool il_checkpoints_confirm(il_load *load);
bool il_checkpoints_give_up(il_load *load);
bool il_checkpoints_discard(il_load *load);
/* In place of running the transfer. */
bool il_checkpoints_extract(il_load *load, il_transfer *transfer);
/* Before the state is written; after the commit; and after a failure. */
void il_checkpoints_conclude(il_load *load);
bool il_checkpoints_publish(il_load *load);
void il_checkpoints_doubt(il_load *load);

/* Commits, and begins another transaction after @p work, which may be NULL. */
bool il_checkpoints_pause(il_load *load, bool (*work)(il_load *), il_access access);

/* ---- resume.c ---- */

/* Whether the source itself tells which rows were written. */
bool il_resume_is_exact(const il_load *load);
/* What a later run needs to find the rows that have changed since this snapshot; NULL if it will
 * have to compare them all. */
const char *il_resume_moment(il_load *load);
/* Makes the stage's rows those that the transfer selects. Returns false without a failure if that
 * takes starting anew. */
bool il_resume(il_load *load, il_transfer *transfer, const char *moment);

#endif
