/* The end of a load: its state, its log entry and its report, and what is tidied up afterwards. */
#include "pipeline/load.h"

bool il_load_save_position(il_load *load)
{
    il_state *state = &load->state;
    const uint64_t *rows = load->merge.counts.rows;
    il_buffer columns = {0};
    IL_EACH (column, load->target.loaded)
        il_buffer_add_text(&columns, il_format(load->cx, "%s\n", column->name));
    const char *loaded_now = il_buffer_finish(load->cx, &columns);
    state->columns = state->columns ? state->columns : loaded_now;
    state->bond = load->bond;
    if (!load->reading.plan.idle && !load->rewind_to && load->reading.plan.where)
        state->columns_seen = load->columns_seen;
    state->position = load->reading.after;
    state->had_rows =
        rows[INCLOAD_ROWS_INSERTED] ||
        (rows[INCLOAD_ROWS_DELETED] || load->merge.wrote ? il_target_has_rows(&load->target)
                                                         : !load->target.is_empty);
    return il_state_write(state);
}

static bool has_anything_to_record(const il_load *load)
{
    const il_reading *reading = &load->reading;
    const uint64_t *rows = load->merge.counts.rows;
    return !reading->plan.polls || load->checkpoints.was_stored || load->pipeline->rebind ||
           !load->state.bond.source || load->merge.starts_over || load->merge.wrote ||
           rows[INCLOAD_ROWS_INSERTED] || rows[INCLOAD_ROWS_UPDATED] ||
           rows[INCLOAD_ROWS_DELETED] || rows[INCLOAD_ROWS_REJECTED] ||
           (!reading->plan.idle && !il_same_text(load->columns_seen, load->state.columns_seen)) ||
           !il_same_text(reading->after.mark, load->state.position.mark) ||
           !il_same_text(reading->after.progress, load->state.position.progress);
}

static bool fill_report(il_load *load)
{
    incload_report *report = load->report;
    il_context *memory = &report->object.cx;
    report->counts = load->merge.counts;
    report->lag = load->reading.lag;
    report->old_position = il_copy(memory, load->reading.before.mark);
    report->new_position = il_copy(memory, load->reading.after.mark);
    report->skipped_columns = il_copy(memory, load->target.skipped);
    return il_object_check(load->cx, report);
}

bool il_load_save(il_load *load)
{
    il_log_entry entry = {
        .started = load->merge.started, .batch = load->merge.time, .counts = load->merge.counts};
    for (size_t i = 0; i < IL_STAGES; i++)
        il_stage_drop(&load->merge.stages[i]);
    il_checkpoints_conclude(load);
    load->records = !load->is_dry && has_anything_to_record(load) && load->target.table.exists;
    bool only_moves_on =
        load->reading.plan.idle && load->state.bond.source && !load->pipeline->rebind;
    if (load->records && il_load_save_position(load) && il_once_save(&load->once) && !only_moves_on)
        il_log_write(load->cx, &load->state, &entry, load->target.db->log_days);
    return fill_report(load);
}

bool il_load_acknowledge(il_load *load)
{
    il_load_tell_outcome(load);
    if (load->is_dry || load->compares)
        return true;
    load->pipeline->refresh = load->pipeline->rebind = false;
    il_pipeline_forget_keys(load->pipeline);
    return (load->rewind_to && !load->pipeline->capture->watermark) ||
           il_reading_acknowledge(&load->reading);
}

bool il_load_uninstall(il_load *load)
{
    il_state *state = &load->state;
    if (!il_state_read(state))
        return false;
    load->reading.before = state->position;
    load->origin = (il_origin){.db = load->source_db};
    bool had_checkpoint = state->checkpoint != NULL;
    load->target.state = state;
    if (!il_checkpoints_discard(load) || !il_reading_uninstall(&load->reading))
        return false;
    state->position = (il_position){0};
    return !state->stored || !(load->pipeline->capture->kind->uninstall || had_checkpoint) ||
           il_state_write(state);
}

/* A run that found the target busy, or was stopped, must not wait for it again. */
static void log_failure(il_load *load)
{
    il_context cx = {0};
    il_session *session = &load->target.db->session;
    uint32_t patience = session->patience;
    il_log_entry entry = {
        .started = load->merge.started, .batch = load->merge.time, .failure = load->cx->error};
    entry.counts.rows[INCLOAD_ROWS_READ] = load->merge.counts.rows[INCLOAD_ROWS_READ];
    incload_status status = entry.failure->status;
    if (status == INCLOAD_ERROR_BUSY || status == INCLOAD_ERROR_CANCELLED ||
        status == INCLOAD_ERROR_TIMEOUT)
        session->patience = 0;
    il_log_write(&cx, &load->state, &entry, load->target.db->log_days);
    session->patience = patience;
    il_context_clear(&cx);
}

void il_load_clean_up(il_load *load, bool committed)
{
    if (load->reading.capture && load->reading.capture->kind->close)
        load->reading.capture->kind->close(&load->reading);
    il_sieve_close(&load->sieve);
    il_supplier_close(&load->supplier);
    il_borrower_close(&load->transform);
    il_borrower_close(&load->reader);
    il_rejects_close(&load->rejects);
    il_once_close(&load->once);
    il_origin_close(&load->origin);
    il_load_detach(load);
    il_target_drop_shadows(&load->target);
    il_spread_leave(&load->target.spread, &load->target.sql);
    for (size_t i = 0; i < IL_STAGES; i++)
        il_stage_sweep(&load->merge.stages[i], committed);
    if (committed && load->records)
        il_stage_drop_leftovers(&load->target);
    if (committed || !load->can_log)
        return;
    if (!load->target.db->session.facts.transactional_ddl && !load->target.partition.count)
        il_target_unbuild(&load->target);
    il_checkpoints_doubt(load);
    if (!il_ok(load->cx))
        log_failure(load);
}
