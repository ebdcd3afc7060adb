/* The public pipeline object. */
#ifndef IL_PIPELINE_PIPELINE_H
#define IL_PIPELINE_PIPELINE_H

#include "capture/capture.h"
#include "strategy/strategy.h"

#include <incload/pipeline.h>

struct incload_pipeline {
    il_object object;
    incload_capture *capture;
    incload_strategy *strategy;
    incload_db *source_db; /* NULL for the source's own */
    incload_db *target_db;
    const char *table;
    const char *name;
    il_partition partition;
    char *batch; /* these two change from run to run, so they are not the context's */
    char *as_of;
    incload_lane lane;
    uint32_t readers;
    uint64_t resumable_from;
    incload_block_callback transform, read;
    void *transform_context, *read_context;
    uint64_t reject_limit;
    incload_drift drift;
    incload_control *control;
    bool is_dry;
    bool refresh;
    bool rebind;
    il_keys requested;
    il_context requested_memory;
};

/* Fails with the first mistake of the pipeline or of anything attached to it. */
bool il_pipeline_check(il_context *cx, const incload_pipeline *pipeline);

void il_pipeline_forget_keys(incload_pipeline *pipeline);

#endif
