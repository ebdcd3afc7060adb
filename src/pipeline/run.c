/* The public steps of a run. */
#include "pipeline/run.h"

incload_run *incload_run_new(void)
{
    return il_object_new(sizeof(incload_run));
}

void incload_run_add(incload_run *run, incload_pipeline *pipeline)
{
    if (!run || run->ended)
        return;
    il_context *cx = &run->object.cx;
    if (run->done != INCLOAD_STEP_NONE)
        il_record(cx, INCLOAD_ERROR_USAGE, "a pipeline was added after the run began");
    il_load *load = il_ok(cx) ? il_alloc(cx, 1, sizeof *load) : NULL;
    if (!load)
        return;
    load->cx = cx;
    load->pipeline = il_object_attach(&run->object, pipeline, "run's pipeline");
    load->report = il_object_new(sizeof *load->report);
    if (!load->report)
        il_record_memory(cx);
    il_load **last = &run->loads;
    while (*last)
        last = &(*last)->next;
    *last = load;
}

/* DDL comes before the transaction where it would commit, and where other partitions need to see
 * the table. Elsewhere it waits for the merge, and is rolled back with it. */
static bool build_early(il_load *load)
{
    const il_target *target = &load->target;
    if (load->rewind_to && !target->table.exists)
        return true;
    load->awaits_stages = il_stages_precede_transaction(&load->target) && !target->is_virtual;
    bool shared = target->partition.count && !target->table.exists && !load->is_dry;
    return ((target->db->session.facts.transactional_ddl || load->checkpoints.step) && !shared) ||
           il_merge_build(&load->merge);
}

static bool shadow(il_load *load)
{
    return !load->is_dry || load->target.db->session.facts.transactional_ddl ||
           il_merge_shadow(&load->merge);
}

/* In a dry run a capture may begin the transaction itself. */
static bool stage_early(il_load *load)
{
    return !load->is_dry || !load->awaits_stages || il_merge_create_stages(&load->merge);
}

static bool keeping_statements(incload_run *run, bool (*work)(incload_run *))
{
    run->keeps_statements = true;
    bool ok = work(run);
    run->keeps_statements = false;
    return ok;
}

static bool build(incload_run *run)
{
    return il_run_each(run, build_early);
}

static bool begin(incload_run *run)
{
    return il_run_connect(run) && il_run_lock(run) && il_run_each(run, il_load_prepare) &&
           il_run_each(run, il_checkpoints_prepare) && il_run_each(run, shadow) &&
           keeping_statements(run, build) && il_run_each(run, stage_early) &&
           il_run_each(run, il_load_sample) && il_run_each(run, il_load_attach) &&
           il_run_begin_snapshots(run) && il_run_each(run, il_load_plan) &&
           il_run_each(run, il_checkpoints_confirm);
}

static bool extract(incload_run *run)
{
    IL_EACH_LOAD (load, run)
        if (!load->reading.plan.idle || load->pipeline->rebind)
            il_run_transact(run);
    run->keeps_statements = true; /* to the end of the merge */
    bool extracted = il_run_each(run, il_load_extract);
    il_run_end_snapshots(run);
    return extracted;
}

static bool commit(incload_run *run)
{
    il_context *cx = &run->object.cx;
    bool changed = run->host_wrote;
    run->keeps_statements = false;
    if (!il_run_each(run, il_load_save) || !il_watchdog_judge(cx, &run->watchdog))
        return false;
    il_watchdog_stop(&run->watchdog);
    const char *statements = run->is_dry && !run->loads->compares ? il_run_statements(run) : NULL;
    IL_EACH_LOAD (load, run) {
        changed |= load->records || load->merge.stages[IL_STAGE].residence == IL_APART;
        load->report->statements = il_copy(&load->report->object.cx, statements);
        il_object_check(cx, load->report);
    }
    if (!changed || run->is_dry)
        il_db_rollback(run->target);
    else if (!il_db_commit(cx, run->target))
        IL_EACH_LOAD (load, run)
            il_spread_explain_commit(&load->target.spread, cx);
    return il_run_each(run, il_checkpoints_publish);
}

static bool acknowledge(incload_run *run)
{
    return il_run_each(run, il_load_acknowledge);
}

static bool timed(incload_run *run, incload_step step, bool (*work)(incload_run *))
{
    double start = il_now();
    run->object.cx.step = step;
    IL_EACH_LOAD (load, run)
        if (step != INCLOAD_STEP_ACKNOWLEDGE)
            il_load_tell_progress(load, 0);
    bool ok = il_watchdog_judge(&run->object.cx, &run->watchdog) && work(run);
    if (il_watchdog_judge(&run->object.cx, &run->watchdog) && ok)
        run->done = step;
    double seconds = il_now() - start;
    IL_EACH_LOAD (load, run) {
        load->report->seconds[step] = seconds;
        load->report->seconds[INCLOAD_STEP_NONE] += seconds;
    }
    return run->done == step;
}

/* A call out of turn fails a run that is under way, and leaves a committed one as it is. */
static incload_status refuse(incload_run *run, const char *complaint, incload_error **error)
{
    il_context apart = {0};
    il_context *cx = run && !(run->ended && il_ok(&run->object.cx)) ? &run->object.cx : &apart;
    if (il_object_check(&apart, run) || cx != &apart)
        il_record(cx, INCLOAD_ERROR_USAGE, "%s", complaint);
    if (run)
        il_run_release(run, false);
    incload_status status = il_status(cx, error);
    il_context_clear(&apart);
    return status;
}

static bool is_under_way(const incload_run *run)
{
    return run && !run->ended && il_ok(&run->object.cx);
}

static incload_status take_step(incload_run *run, incload_step step, bool (*work)(incload_run *),
                                incload_error **error)
{
    if (!is_under_way(run) || run->done + 1 != step)
        return refuse(run,
                      "the steps of a run are begin, extract, merge and commit, once each and in "
                      "that order",
                      error);
    if (!timed(run, step, work)) {
        il_run_release(run, false);
    } else if (step == INCLOAD_STEP_COMMIT) {
        timed(run, INCLOAD_STEP_ACKNOWLEDGE, acknowledge);
        il_run_release(run, !run->is_dry);
    }
    return il_status(&run->object.cx, error);
}

incload_status incload_run_begin(incload_run *run, incload_error **error)
{
    return take_step(run, INCLOAD_STEP_BEGIN, begin, error);
}

incload_status incload_run_extract(incload_run *run, incload_error **error)
{
    return take_step(run, INCLOAD_STEP_EXTRACT, extract, error);
}

incload_status incload_run_merge(incload_run *run, incload_error **error)
{
    return take_step(run, INCLOAD_STEP_MERGE, il_run_merge, error);
}

incload_status incload_run_commit(incload_run *run, incload_error **error)
{
    return take_step(run, INCLOAD_STEP_COMMIT, commit, error);
}

incload_status incload_run_complete(incload_run *run, incload_error **error)
{
    static incload_status (*const steps[])(incload_run *, incload_error **) = {
        incload_run_begin, incload_run_extract, incload_run_merge, incload_run_commit};
    incload_status status = INCLOAD_OK;
    if (run)
        IL_EACH_LOAD (load, run)
            load->is_run_whole = run->done == INCLOAD_STEP_NONE;
    for (size_t i = 0; i < IL_COUNT(steps) && status == INCLOAD_OK; i++)
        status = steps[i](run, error);
    return status;
}

incload_status incload_run_execute(incload_run *run, const char *sql, incload_error **error)
{
    if (!is_under_way(run) || run->done == INCLOAD_STEP_NONE || !sql)
        return refuse(run, "a statement can be run only between begin and commit, and is not NULL",
                      error);
    il_sql scope = il_db_sql(&run->object.cx, run->target);
    run->host_wrote = true;
    IL_EACH_LOAD (load, run)
        il_load_expect_host_sql(load, sql, run->done);
    if (!il_run_transact(run) || !il_exec_text(&scope, sql)) {
        il_watchdog_judge(scope.cx, &run->watchdog);
        il_run_release(run, false);
    }
    return il_status(&run->object.cx, error);
}

static const il_load *load_of(const incload_run *run, const incload_pipeline *pipeline)
{
    for (const il_load *load = run ? run->loads : NULL; load; load = load->next)
        if (load->pipeline == pipeline)
            return load;
    return NULL;
}

const char *incload_run_get_stage(const incload_run *run, const incload_pipeline *pipeline)
{
    const il_load *load = load_of(run, pipeline);
    bool staged = load && is_under_way(run) && run->done == INCLOAD_STEP_EXTRACT &&
                  !load->reading.plan.idle && !load->target.is_virtual;
    return staged ? il_stage_name(&load->merge.stages[IL_STAGE]) : NULL;
}

const incload_report *incload_run_get_report(const incload_run *run,
                                             const incload_pipeline *pipeline)
{
    const il_load *load = load_of(run, pipeline);
    return load && run->done >= INCLOAD_STEP_COMMIT ? load->report : NULL;
}

void incload_run_free(incload_run *run)
{
    if (!il_object_release(run))
        return;
    il_run_release(run, false);
    IL_EACH_LOAD (load, run) {
        incload_pipeline_free(load->pipeline);
        incload_report_free(load->report);
    }
    incload_control_free(run->control);
    il_object_destroy(run);
}
