/* The library's objects, and the ways out. */
#ifndef SYNC_LOAD_H
#define SYNC_LOAD_H

#include <incload/incload.h>

extern struct load {
    incload_db *source_db, *target_db, *store_db;
    incload_source *source;
    incload_watermark *watermark;
    incload_change_set *change_set;
    incload_subscription *subscription;
    incload_capture *capture;
    incload_strategy *strategy;
    incload_pipeline *pipeline;
    incload_control *control;
    incload_run *run;
    incload_report *report;
    incload_error *error;
} load;

/* Free them all, and exit. */
_Noreturn void leave(int exit_status);

/* Unless a call has succeeded, print load.error and leave. */
void check(incload_status status);

#endif
