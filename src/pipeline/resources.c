#include "pipeline/run.h"

bool il_run_each(incload_run *run, bool (*work)(il_load *))
{
    IL_EACH_LOAD (load, run)
        if (!il_ok(&run->object.cx) || !work(load))
            return false;
    return il_ok(&run->object.cx);
}

static bool enter(incload_run *run, incload_db *db, il_access access)
{
    il_context *cx = &run->object.cx;
    for (const il_entered *entered = run->entered; entered; entered = entered->next)
        if (entered->db == db)
            return true;
    il_entered *entered = il_alloc(cx, 1, sizeof *entered);
    if (!entered || !il_db_enter(cx, db, access))
        return false;
    *entered = (il_entered){il_object_attach(&run->object, db, "connection"), run->entered};
    run->entered = entered;
    if (run->is_dry || il_control_logs(run->control, INCLOAD_LEVEL_DEBUG))
        db->session.observer = (il_observer){il_run_observe, run};
    return il_watchdog_add(cx, &run->watchdog, db);
}

static bool check_pipelines(incload_run *run)
{
    il_context *cx = &run->object.cx;
    if (!run->loads)
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "the run has no pipeline; add one with incload_run_add");
    IL_EACH_LOAD (load, run) {
        if (!il_pipeline_check(cx, load->pipeline))
            return false;
        if (load->pipeline->target_db != run->loads->pipeline->target_db)
            return il_fail(cx, INCLOAD_ERROR_USAGE,
                           "the pipelines of one run commit together, so they must share the "
                           "target's connection");
        run->is_dry |= load->pipeline->is_dry || (load->compares && !load->compares->mends);
        if (load->pipeline->control && !run->control)
            run->control = il_object_attach(&run->object, load->pipeline->control, "control");
    }
    IL_EACH_LOAD (load, run) {
        load->is_dry = run->is_dry;
        load->control = run->control;
        il_load_tell_progress(load, 0);
    }
    run->target = run->loads->pipeline->target_db;
    return true;
}

static bool needs_snapshot(const incload_run *run)
{
    const incload_capture *capture = run->loads->pipeline->capture;
    return run->loads->next || capture->kind->needs_snapshot || capture->related ||
           run->loads->compares;
}

/* Rows need not leave a database that is both source and target; but the pipelines of a job share
 * one snapshot, which not every database can hold while it writes. */
static bool enter_source(incload_run *run, il_load *load)
{
    il_context *cx = &run->object.cx;
    const incload_pipeline *pipeline = load->pipeline;
    incload_db *store = il_capture_store(pipeline->capture);
    incload_db *source = pipeline->source_db ? pipeline->source_db : pipeline->capture->source->db;
    if (pipeline->capture->source->fill)
        source = run->target;
    if (!enter(run, source, IL_TO_READ) || (store && !enter(run, store, IL_TO_WRITE)))
        return false;
    bool wanted = pipeline->lane == INCLOAD_LANE_AUTO || source->session.driver->is_local;
    il_sql sql = il_db_sql(cx, run->target);
    bool possible = !needs_snapshot(run) || (il_db_can_do_both(cx, run->target) &&
                                             !il_sql_has(&sql, "copies_past_snapshot"));
    load->source_db =
        wanted && possible && il_db_can_stand_in(cx, run->target, source) ? run->target : source;
    return il_ok(cx);
}

bool il_run_connect(incload_run *run)
{
    il_context *cx = &run->object.cx;
    run->started = il_moment_now();
    if (!check_pipelines(run) || !il_watchdog_start(cx, &run->watchdog, run->control) ||
        !enter(run, run->target, IL_TO_WRITE))
        return false;
    IL_EACH_LOAD (load, run) {
        if (!il_load_locate_target(load, run->target, &run->started) || !enter_source(run, load) ||
            !il_load_recall(load))
            return false;
        load->reading.first = &run->loads->reading;
        load->reading.next = load->next ? &load->next->reading : NULL;
        for (const il_load *earlier = run->loads; earlier != load; earlier = earlier->next)
            if (il_same_text(earlier->lock, load->lock))
                return il_fail(cx, INCLOAD_ERROR_USAGE,
                               "two pipelines of one run load %s; run them one after the other",
                               load->target.table.label);
    }
    return true;
}

static bool explain_busy(incload_run *run, const il_load *load)
{
    il_context *cx = &run->object.cx;
    if (il_ok(cx) || cx->error->status != INCLOAD_ERROR_BUSY)
        return il_ok(cx);
    return il_explain(cx, il_format(cx, "%s is busy with another run: ", load->target.table.label),
                      "; try again later, or raise the lock timeout");
}

/* Locks are taken in the order of their names, so that two runs cannot wait for each other. */
static bool lock_in_order(incload_run *run, bool (*lock)(il_load *))
{
    for (const char *last = "";;) {
        il_load *next = NULL;
        IL_EACH_LOAD (load, run)
            if (strcmp(load->lock, last) > 0 && (!next || strcmp(load->lock, next->lock) < 0))
                next = load;
        if (!next || !lock(next))
            return !next || explain_busy(run, next);
        last = next->lock;
    }
}

static bool lock_session(il_load *load)
{
    load->locked = il_db_lock(load->cx, load->target.db, load->lock);
    return load->locked;
}

static bool reserve_row(il_load *load)
{
    bool reserved = il_state_reserve(&load->state);
    load->state.was_read = false;
    return reserved;
}

static bool lock_row(il_load *load)
{
    return il_state_claim(&load->state);
}

static bool locks_rows(incload_run *run)
{
    il_sql sql = il_db_sql(&run->object.cx, run->target);
    return !run->is_dry && !il_db_has_locks(sql.cx, run->target) &&
           !il_sql_has(&sql, "begin_write");
}

static il_access target_access(incload_run *run)
{
    IL_EACH_LOAD (load, run)
        if (load->source_db == run->target && !load->pipeline->capture->source->fill &&
            needs_snapshot(run) && il_db_can_do_both(&run->object.cx, run->target))
            return IL_TO_DO_BOTH;
    return IL_TO_WRITE;
}

/* A load that is known to be idle by now makes no table. */
static bool make_stages(il_load *load)
{
    return !load->awaits_stages || load->reading.plan.idle ||
           (il_stage_find_leftovers(&load->target, "") && il_merge_create_stages(&load->merge));
}

static bool ready_nodes(il_load *load)
{
    return !load->target.spread.is_spread ||
           il_exec_if_known(&load->target.sql, "$spread_transaction");
}

bool il_run_transact(incload_run *run)
{
    il_context *cx = &run->object.cx;
    if (run->target->in_transaction)
        return il_ok(cx);
    if (!il_run_each(run, make_stages))
        return false;
    if (!il_db_begin(cx, run->target, target_access(run)))
        return explain_busy(run, run->loads);
    return il_run_each(run, ready_nodes) && (!locks_rows(run) || lock_in_order(run, lock_row));
}

/* Where DDL would commit and no session lock exists, the tables are made before the lock is had,
 * and taking it then checks that no other run came in between. So too where a capture would wait
 * for it. */
bool il_run_lock(incload_run *run)
{
    if (il_db_has_locks(&run->object.cx, run->target))
        return lock_in_order(run, lock_session);
    if (locks_rows(run) && !il_run_each(run, reserve_row))
        return false;
    IL_EACH_LOAD (load, run)
        if (locks_rows(run) && load->pipeline->capture->kind->waits_for_writers)
            return true;
    return !run->target->session.facts.transactional_ddl || il_run_transact(run);
}

bool il_run_begin_snapshots(incload_run *run)
{
    il_context *cx = &run->object.cx;
    if (locks_rows(run) || target_access(run) == IL_TO_DO_BOTH)
        il_run_transact(run);
    IL_EACH_LOAD (load, run) {
        if (load->source_db != run->target && !load->source_db->in_transaction)
            il_db_begin(cx, load->source_db, IL_TO_READ);
        else if (load->source_db == run->target && load->origin.spool.sql)
            il_run_transact(run);
    }
    return il_ok(cx);
}

void il_run_end_snapshots(incload_run *run)
{
    for (const il_entered *entered = run->entered; entered; entered = entered->next)
        if (entered->db != run->target)
            il_db_rollback(entered->db);
}

void il_run_release(incload_run *run, bool committed)
{
    if (run->ended)
        return;
    run->ended = true;
    il_watchdog_stop(&run->watchdog);
    for (const il_entered *entered = run->entered; entered; entered = entered->next)
        entered->db->session.observer = (il_observer){0};
    il_buffer_free(&run->statements);
    for (const il_entered *entered = run->entered; entered; entered = entered->next)
        il_db_rollback(entered->db);
    IL_EACH_LOAD (load, run)
        il_load_clean_up(load, committed);
    IL_EACH_LOAD (load, run)
        if (load->locked)
            il_db_unlock(run->target, load->lock);
    for (const il_entered *entered = run->entered; entered; entered = entered->next) {
        if (run->is_dry)
            il_db_unmake_file(entered->db);
        il_db_leave(entered->db, !il_ok(&run->object.cx));
        incload_db_free(entered->db);
    }
}
