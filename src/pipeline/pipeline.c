#include "pipeline/pipeline.h"

#include "lane/lane.h"
#include "strategy/merge.h"

#include <stdlib.h>

enum { DEFAULT_RESUMABLE_FROM = 2000000 };

incload_pipeline *incload_pipeline_new(incload_capture *capture, incload_strategy *strategy,
                                       incload_db *target, const char *table)
{
    incload_pipeline *pipeline = il_object_new(sizeof *pipeline);
    if (!pipeline)
        return NULL;
    il_object *object = &pipeline->object;
    pipeline->capture = il_object_attach(object, capture, "pipeline's capture");
    pipeline->strategy = il_object_attach(object, strategy, "pipeline's strategy");
    incload_pipeline_set_target_db(pipeline, target);
    pipeline->table = il_object_text(object, table, "target's table name");
    pipeline->resumable_from = DEFAULT_RESUMABLE_FROM;
    return pipeline;
}

incload_pipeline *incload_pipeline_new_reader(incload_capture *capture, incload_block_callback read,
                                              void *context, incload_db *state, const char *name)
{
    incload_strategy *strategy = incload_strategy_new(INCLOAD_APPEND);
    incload_pipeline *pipeline =
        strategy ? incload_pipeline_new(capture, strategy, state, name) : NULL;
    if (pipeline) {
        strategy->algorithm = (incload_algorithm)IL_READ_ONLY;
        pipeline->read = read;
        pipeline->read_context = context;
        if (!read)
            il_record(&pipeline->object.cx, INCLOAD_ERROR_USAGE, "the reader's callback is NULL");
    }
    incload_strategy_free(strategy);
    return pipeline;
}

void incload_pipeline_set_transform(incload_pipeline *pipeline, incload_block_callback transform,
                                    void *context)
{
    if (pipeline) {
        pipeline->transform = transform;
        pipeline->transform_context = context;
    }
}

void incload_pipeline_set_reject_limit(incload_pipeline *pipeline, uint64_t rows)
{
    if (pipeline)
        pipeline->reject_limit = rows;
}

void incload_pipeline_set_drift(incload_pipeline *pipeline, incload_drift drift)
{
    if (pipeline && il_object_choice(&pipeline->object, (int)drift, 0, INCLOAD_DRIFT_REFUSE,
                                     "way to treat drift"))
        pipeline->drift = drift;
}

void incload_pipeline_set_dry_run(incload_pipeline *pipeline, bool enabled)
{
    if (pipeline)
        pipeline->is_dry = enabled;
}

void incload_pipeline_set_control(incload_pipeline *pipeline, incload_control *control)
{
    if (!pipeline)
        return;
    incload_control *previous = pipeline->control;
    pipeline->control = il_object_attach(&pipeline->object, control, "pipeline's control");
    incload_control_free(previous);
}

void incload_pipeline_set_name(incload_pipeline *pipeline, const char *name)
{
    if (pipeline)
        pipeline->name = il_object_text(&pipeline->object, name, "pipeline's name");
}

void incload_pipeline_set_partition(incload_pipeline *pipeline, const char *column,
                                    const char *value)
{
    if (!pipeline)
        return;
    pipeline->partition.column = il_object_text(&pipeline->object, column, "partition's column");
    pipeline->partition.value = il_object_text(&pipeline->object, value, "partition's value");
}

static void replace_text(incload_pipeline *pipeline, char **slot, const char *text)
{
    char *previous = *slot;
    il_string_export(&pipeline->object.cx, slot, text);
    free(previous);
}

void incload_pipeline_set_batch(incload_pipeline *pipeline, const char *batch)
{
    if (pipeline)
        replace_text(pipeline, &pipeline->batch, batch);
}

void incload_pipeline_set_as_of(incload_pipeline *pipeline, const char *time)
{
    if (pipeline)
        replace_text(pipeline, &pipeline->as_of, time);
}

void incload_pipeline_set_lane(incload_pipeline *pipeline, incload_lane lane)
{
    if (pipeline && il_object_choice(&pipeline->object, (int)lane, 0, INCLOAD_LANE_ODBC, "lane"))
        pipeline->lane = lane;
}

void incload_pipeline_set_source_connections(incload_pipeline *pipeline, uint32_t count)
{
    if (pipeline && (count < 1 || count > IL_MOST_READERS))
        il_record(&pipeline->object.cx, INCLOAD_ERROR_USAGE,
                  "a pipeline has from 1 to %d source connections", IL_MOST_READERS);
    else if (pipeline)
        pipeline->readers = count;
}

void incload_pipeline_set_resumable_from(incload_pipeline *pipeline, uint64_t rows)
{
    if (pipeline)
        pipeline->resumable_from = rows;
}

static void point(incload_pipeline *pipeline, incload_db **slot, incload_db *db)
{
    incload_db *previous = *slot;
    *slot = db ? il_object_attach(&pipeline->object, db, "pipeline's connection") : NULL;
    incload_db_free(previous);
}

void incload_pipeline_set_source_db(incload_pipeline *pipeline, incload_db *source)
{
    if (pipeline)
        point(pipeline, &pipeline->source_db, source);
}

void incload_pipeline_set_target_db(incload_pipeline *pipeline, incload_db *target)
{
    if (pipeline)
        point(pipeline, &pipeline->target_db, target);
}

void incload_pipeline_request_refresh(incload_pipeline *pipeline)
{
    if (pipeline)
        pipeline->refresh = true;
}

void incload_pipeline_request_key(incload_pipeline *pipeline, const char *const *values,
                                  size_t count)
{
    if (pipeline)
        il_keys_add(&pipeline->requested_memory, &pipeline->requested, values, count);
}

void il_pipeline_forget_keys(incload_pipeline *pipeline)
{
    pipeline->requested = (il_keys){0};
    il_context_clear(&pipeline->requested_memory);
}

void incload_pipeline_request_rebind(incload_pipeline *pipeline)
{
    if (pipeline)
        pipeline->rebind = true;
}

bool il_pipeline_check(il_context *cx, const incload_pipeline *pipeline)
{
    if (!il_object_check(cx, pipeline))
        return false;
    il_record_copy(cx, pipeline->requested_memory.error);
    return il_capture_check(cx, pipeline->capture) &&
           (pipeline->target_db ||
            il_fail(
                cx, INCLOAD_ERROR_USAGE,
                "the target's connection is NULL; set one with incload_pipeline_set_target_db")) &&
           il_object_check(cx, pipeline->strategy) &&
           (!pipeline->control || il_object_check(cx, pipeline->control)) &&
           il_merge_check_pairing(cx, pipeline->strategy, pipeline->capture->kind->gives);
}

void incload_pipeline_free(incload_pipeline *pipeline)
{
    if (!il_object_release(pipeline))
        return;
    incload_capture_free(pipeline->capture);
    incload_strategy_free(pipeline->strategy);
    incload_db_free(pipeline->source_db);
    incload_db_free(pipeline->target_db);
    il_pipeline_forget_keys(pipeline);
    incload_control_free(pipeline->control);
    free(pipeline->batch);
    free(pipeline->as_of);
    il_object_destroy(pipeline);
}
