/* One pipeline's part in a run. The run decides when each of these happens. */
#ifndef IL_PIPELINE_LOAD_H
#define IL_PIPELINE_LOAD_H

#include "db/tally.h"
#include "lane/host.h"
#include "lane/once.h"
#include "lane/rejects.h"
#include "lane/sieve.h"
#include "pipeline/checkpoint.h"
#include "pipeline/control.h"
#include "pipeline/pipeline.h"
#include "pipeline/report.h"
#include "strategy/merge.h"

struct il_load {
    incload_pipeline *pipeline;
    struct il_load *next;
    il_context *cx;
    incload_db *source_db; /* the target's connection, where that can do the reading */
    const char *batch;     /* instead of the pipeline's, if not NULL */
    const char *rewind_to; /* NULL for an ordinary run */
    const il_comparison *compares;
    const incload_control *control;
    const char *lock;
    bool is_dry;
    bool locked;
    bool can_log;
    bool awaits_stages; /* they are to be made just before the transaction */
    bool records;       /* it has state to write and a log entry to make */

    il_target target;
    il_state state;
    il_bond bond;
    il_origin origin;
    il_reading reading;
    il_merge merge;
    incload_report *report;

    il_supplier supplier;
    il_borrower transform;
    il_borrower reader;
    il_rejects rejects;
    il_once once;
    const char *columns_seen;
    uint64_t rows_so_far;
    uint64_t expected_rows;

    /* For a snapshot whose unchanged rows are not staged. */
    il_sieve sieve;
    il_select select;
    il_tally target_rows;
    il_tally merged_rows; /* those of them that the merge can change */
    il_tally stage_rows;  /* before the host had its turn */
    bool spoils_digests;
    bool sifted;

    il_checkpoints checkpoints;
    bool is_run_whole; /* the host takes no step between the others */
    bool is_attached;
    const char *attached_version; /* of the source's file, before that */
    uint64_t attached_rows;       /* of a snapshot that was sifted there */
};

/* ---- load.c ---- */

/* Finds the target and its state's tables. No transaction is open. */
bool il_load_locate_target(il_load *load, incload_db *target_db, const il_moment *started);
bool il_load_recall(il_load *load);

/* Under the lock: reads the state, and resolves every name on both sides. */
bool il_load_prepare(il_load *load);

/* ---- plan.c ---- */

bool il_load_sample(il_load *load);
bool il_load_plan(il_load *load);

/* ---- extract.c ---- */

/* A transfer with the host's filters. */
il_transfer il_load_transfer(il_load *load, il_stage *stage, il_select select);
bool il_load_extract(il_load *load);

/* ---- attach.c ---- */

bool il_load_can_attach(il_load *load);
/* Just before the source's snapshot is taken. */
bool il_load_attach(il_load *load);
/* Points the transfer at the attached file, if that has the snapshot's rows. */
bool il_load_read_attached(il_load *load, il_transfer *transfer);
/* Then narrows it to the rows of a snapshot that the target lacks, and counts them all. */
bool il_load_sift_attached(il_load *load, il_transfer *transfer);
void il_load_detach(il_load *load);

/* ---- snapshot.c ---- */

bool il_load_add_sieve(il_load *load, il_transfer *transfer);
void il_load_expect_host_sql(il_load *load, const char *statement, incload_step done);
bool il_load_before_merge(il_load *load);
bool il_load_before_writing(il_load *load);
bool il_load_after_merge(il_load *load);

/* ---- record.c ---- */

/* In the transaction: writes the position and the log entry, if there is anything to record. */
bool il_load_save(il_load *load);
bool il_load_save_position(il_load *load);
bool il_load_acknowledge(il_load *load);

/* Under the lock, instead of all that: removes what the capture installed, and its position. */
bool il_load_uninstall(il_load *load);
/* Once the transaction has ended: removes what is left, and logs a failure. */
void il_load_clean_up(il_load *load, bool committed);

/* ---- supply.c ---- */

/* Before the plan, in the target's transaction: asks the host for its first rows, or for all. */
bool il_load_receive(il_load *load);
/* After the extract: takes the host's position. */
void il_load_note_supplied(il_load *load);

/* ---- narrate.c ---- */

/* About how many rows of the source's table meet a condition, which may be NULL. */
uint64_t il_load_count_rows(il_load *load, const char *where);
void il_load_estimate(il_load *load);
void il_load_tell_progress(void *self, uint64_t more_rows);
void il_load_tell_drift(const il_load *load);
void il_load_tell_outcome(const il_load *load);

#endif
