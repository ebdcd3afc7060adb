/* Calls on one pipeline, each a run of its own. */
#include "pipeline/run.h"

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
    il_run_release(run, committed);
    incload_status status = il_status(&run->object.cx, error);
    incload_run_free(run);
    return status;
}

incload_status incload_pipeline_run(incload_pipeline *pipeline, incload_report **report,
                                    incload_error **error)
{
    incload_run *run = run_of(pipeline);
    bool done = run && incload_run_complete(run, NULL) == INCLOAD_OK;
    if (report)
        *report = done ? il_object_attach(&run->object, run->loads->report, "report") : NULL;
    return finish(run, done, error);
}

static bool connect_for_watermark(incload_run *run)
{
    if (!run || !il_ok(&run->object.cx) ||
        !il_pipeline_check(&run->object.cx, run->loads->pipeline))
        return false;
    if (!run->loads->pipeline->capture->watermark)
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
        il_string_export(load->cx, value, il_watermark_current(&load->reading));
    }
    return finish(run, false, error);
}

incload_status incload_pipeline_write_watermark(incload_pipeline *pipeline, const char *value,
                                                incload_error **error)
{
    incload_run *run = run_of(pipeline);
    bool done = connect_for_watermark(run) && il_run_lock(run) && il_load_prepare(run->loads) &&
                il_watermark_move(&run->loads->reading, value) && il_run_transact(run) &&
                il_load_save_position(run->loads) && il_db_commit(&run->object.cx, run->target) &&
                run->loads->pipeline->capture->kind->acknowledge(&run->loads->reading);
    return finish(run, done, error);
}
