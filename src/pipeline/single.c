/* Calls on one pipeline, each a run of its own. */
#include "pipeline/run.h"

#include "capture/batch.h"
#include "capture/watermark.h"

/* NULL only if memory ran out. */
static incload_run *run_of(incload_pipeline *pipeline)
{
    incload_run *run = incload_run_new();
    incload_run_add(run, pipeline);
    return run;
}

static incload_status finish(incload_run *run, bool committed, incload_error **error)
{
    il_context cx = {0};
    if (!run) {
        il_record_memory(&cx);
        return il_finish(&cx, error);
    }
    IL_EACH_LOAD (load, run)
        load->can_log = false;
    if (!il_ok(&run->object.cx))
        il_watchdog_judge(&run->object.cx, &run->watchdog);
    il_run_release(run, committed);
    incload_status status = il_status(&run->object.cx, error);
    incload_run_free(run);
    return status;
}

static incload_status complete(incload_run *run, incload_report **report, incload_error **error)
{
    bool done = run && incload_run_complete(run, NULL) == INCLOAD_OK;
    if (report)
        *report = done ? il_object_attach(&run->object, run->loads->report, "report") : NULL;
    return finish(run, done, error);
}

incload_status incload_pipeline_run(incload_pipeline *pipeline, incload_report **report,
                                    incload_error **error)
{
    return complete(run_of(pipeline), report, error);
}

static bool is_sound(incload_run *run)
{
    return run && il_ok(&run->object.cx) &&
           il_pipeline_check(&run->object.cx, run->loads->pipeline);
}

incload_status incload_pipeline_rewind(incload_pipeline *pipeline, const char *time,
                                       incload_report **report, incload_error **error)
{
    incload_run *run = run_of(pipeline);
    if (is_sound(run)) {
        run->loads->rewind_to = il_object_text(&run->object, time, "time to rewind to");
        if (!il_merge_keeps_times(pipeline->strategy, pipeline->capture->kind->gives))
            il_record(&run->object.cx, INCLOAD_ERROR_USAGE,
                      "only history, and loads by batch, keep what it takes to rewind");
    }
    return complete(run, report, error);
}

static incload_status compare(incload_pipeline *pipeline, const il_comparison *comparison,
                              incload_report **report, incload_error **error)
{
    incload_run *run = run_of(pipeline);
    if (is_sound(run))
        run->loads->compares = comparison;
    return complete(run, report, error);
}

incload_status incload_pipeline_verify(incload_pipeline *pipeline, incload_key_callback callback,
                                       void *context, incload_report **report,
                                       incload_error **error)
{
    return compare(pipeline, &(il_comparison){callback, context, false}, report, error);
}

incload_status incload_pipeline_repair(incload_pipeline *pipeline, incload_key_callback callback,
                                       void *context, incload_report **report,
                                       incload_error **error)
{
    return compare(pipeline, &(il_comparison){callback, context, true}, report, error);
}

static bool list_batches(incload_run *run, const char *first, const char *last, il_names *batches)
{
    if (!is_sound(run))
        return false;
    il_load *load = run->loads;
    const incload_pipeline *pipeline = load->pipeline;
    load->batch = il_object_text(&run->object, first, "first batch");
    last = il_object_text(&run->object, last, "last batch");
    return il_ok(load->cx) && il_run_connect(run) &&
           (!pipeline->capture->source->fill ||
            il_fail(load->cx, INCLOAD_ERROR_USAGE,
                    "the host's rows come once, so each batch of them needs its own run")) &&
           il_origin_open(&load->origin, load->cx, pipeline->capture->source, load->source_db,
                          pipeline->partition) &&
           il_origin_call(&load->origin) && il_batch_list(&load->reading, first, last, batches);
}

static bool run_batch(incload_run *listing, const char *batch)
{
    incload_run *run = run_of(listing->loads->pipeline);
    incload_report *report = NULL;
    incload_error *error = NULL;
    il_context *cx = &listing->object.cx;
    if (run && run->loads)
        run->loads->batch = batch;
    if (complete(run, &report, &error) == INCLOAD_OK) {
        il_report_add(listing->loads->report, report);
        incload_report_free(report);
        return il_object_check(cx, listing->loads->report);
    }
    cx->error = error;
    return il_explain(cx, il_format(cx, "batch %s: ", batch), "");
}

incload_status incload_pipeline_run_batches(incload_pipeline *pipeline, const char *first,
                                            const char *last, incload_report **report,
                                            incload_error **error)
{
    incload_run *listing = run_of(pipeline);
    il_names batches = {0};
    bool done = list_batches(listing, first, last, &batches);
    if (done) {
        listing->loads->report->lane = "none";
        il_run_release(listing, false);
    }
    for (size_t i = 0; done && i < batches.count; i++)
        done = run_batch(listing, batches.at[i]);
    if (report)
        *report =
            done ? il_object_attach(&listing->object, listing->loads->report, "report") : NULL;
    return finish(listing, done, error);
}

static bool connect_for_watermark(incload_run *run)
{
    if (!is_sound(run))
        return false;
    const incload_capture *capture = run->loads->pipeline->capture;
    if (!capture->watermark && capture->kind != &il_capture_by_delta)
        return il_fail(&run->object.cx, INCLOAD_ERROR_USAGE,
                       "the pipeline's capture has no watermark");
    return il_run_connect(run);
}

incload_status incload_pipeline_read_watermark(char **value, incload_pipeline *pipeline,
                                               incload_error **error)
{
    incload_run *run = run_of(pipeline);
    *value = NULL;
    if (connect_for_watermark(run) && il_state_read(&run->loads->state)) {
        il_load *load = run->loads;
        load->reading.before = load->state.position;
        il_string_export(load->cx, value,
                         pipeline->capture->watermark ? il_watermark_current(&load->reading)
                                                      : load->state.position.mark);
    }
    return finish(run, false, error);
}

static bool is_real(incload_run *run)
{
    return !run->is_dry || il_fail(&run->object.cx, INCLOAD_ERROR_USAGE,
                                   "this call has no dry run; turn that off first");
}

static bool move_position(il_load *load, const char *value)
{
    if (load->pipeline->capture->watermark)
        return il_watermark_move(&load->reading, value);
    load->reading.after = (il_position){.mark = value};
    return true;
}

incload_status incload_pipeline_write_watermark(incload_pipeline *pipeline, const char *value,
                                                incload_error **error)
{
    incload_run *run = run_of(pipeline);
    bool done = connect_for_watermark(run) && is_real(run) && il_run_lock(run) &&
                il_load_prepare(run->loads) && move_position(run->loads, value) &&
                il_run_transact(run) && il_load_save_position(run->loads) &&
                il_db_commit(&run->object.cx, run->target) &&
                il_reading_acknowledge(&run->loads->reading);
    return finish(run, done, error);
}

incload_status incload_pipeline_uninstall(incload_pipeline *pipeline, incload_error **error)
{
    incload_run *run = run_of(pipeline);
    bool done = is_sound(run) && il_run_connect(run) && is_real(run) && il_run_lock(run) &&
                il_load_uninstall(run->loads) && il_db_commit(&run->object.cx, run->target);
    return finish(run, done, error);
}
