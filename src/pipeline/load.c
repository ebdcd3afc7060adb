#include "pipeline/load.h"

#include "base/digest.h"
#include "base/name.h"

static bool choose_time(il_load *load)
{
    il_reading *reading = &load->reading;
    const incload_pipeline *pipeline = load->pipeline;
    bool by_batch = load->merge.gives == IL_SCOPE_BATCH;
    reading->started = load->merge.started;
    reading->as_of = il_copy(load->cx, pipeline->as_of);
    reading->batch = il_copy(load->cx, load->batch ? load->batch : pipeline->batch);
    load->merge.time = by_batch ? reading->batch : reading->as_of;
    if (load->rewind_to)
        load->merge.time = load->rewind_to;
    if (by_batch && !load->merge.time)
        return il_fail(load->cx, INCLOAD_ERROR_USAGE,
                       "a batch capture needs its batch; name it with incload_pipeline_set_batch");
    if (!by_batch && reading->batch)
        return il_fail(load->cx, INCLOAD_ERROR_USAGE, "only a batch capture can be given a batch");
    return il_ok(load->cx);
}

bool il_load_locate_target(il_load *load, incload_db *target_db, const il_moment *started)
{
    il_context *cx = load->cx;
    const incload_pipeline *pipeline = load->pipeline;
    const char *partition = pipeline->partition.value;
    load->reading = (il_reading){.cx = cx,
                                 .capture = pipeline->capture,
                                 .origin = &load->origin,
                                 .target = &load->target,
                                 .state = &load->state,
                                 .appetite = &load->merge.appetite,
                                 .requested = &pipeline->requested,
                                 .rebinds = pipeline->rebind};
    load->merge = (il_merge){.strategy = pipeline->strategy,
                             .origin = &load->origin,
                             .target = &load->target,
                             .plan = &load->reading.plan,
                             .partition_value = partition,
                             .started = *started,
                             .gives = pipeline->capture->kind->gives,
                             .requested = pipeline->requested,
                             .rewinds = load->rewind_to != NULL};
    if (!choose_time(load))
        return false;
    if (!il_target_find(&load->target, cx, target_db, pipeline->table) ||
        !il_state_open(&load->state, cx, target_db, &load->target.table, partition,
                       pipeline->name) ||
        !il_state_ensure(&load->state.sql, load->state.schema))
        return false;
    load->can_log = true;
    /* Two runs that would create the table must meet, however they spell it. */
    load->lock =
        il_digest_text(cx, il_format(cx, "%s\n%s", il_name_lower(cx, load->target.table.label),
                                     partition ? partition : ""));
    return il_ok(cx);
}

bool il_load_recall(il_load *load)
{
    const il_capture_kind *kind = load->pipeline->capture->kind;
    return !kind->recall || kind->recall(&load->reading);
}

static bool check_origin(const il_load *load)
{
    if (load->origin.has_markers && !load->pipeline->capture->watermark)
        return il_fail(load->cx, INCLOAD_ERROR_USAGE,
                       "the query has :low or :high, which only a watermark capture fills in");
    const incload_db *source = load->source_db;
    const incload_db *target = load->target.db;
    bool same_database =
        source == target || (source->session.driver->is_local && source->fingerprint &&
                             il_same_text(source->fingerprint, target->fingerprint));
    if (same_database && il_same_text(load->origin.table.sql, load->target.table.sql))
        return il_fail(load->cx, INCLOAD_ERROR_USAGE,
                       "%s is both the source and the target; load it into another table",
                       load->target.table.label);
    return true;
}

/* State that describes rows which are gone binds nobody. */
static bool check_state(il_load *load)
{
    il_state *state = &load->state;
    const il_target *target = &load->target;
    bool rebind = load->pipeline->rebind;
    bool fits = true;
    load->bond = (il_bond){
        .source_database = load->source_db->identity,
        .source = load->origin.identity,
        .key = load->merge.keys_rows ? il_columns_names(load->cx, load->merge.key) : NULL,
        .cursor = load->reading.cursor && !load->reading.label ? load->reading.cursor->name
                                                               : load->reading.label,
        .strategy = load->merge.name,
    };
    if (!il_state_check(state, &load->bond, rebind || target->is_empty, &fits))
        return false;
    if (!rebind && state->bond.source)
        fits &= il_same_text(state->bond.source_database, load->bond.source_database);
    bool lost = target->is_empty &&
                (state->had_rows || (!target->table.exists && state->position.progress));
    /* The ledger describes the target's rows, whichever source they came from. */
    bool ledger_fits =
        fits || (!target->is_empty && il_same_text(state->bond.key, load->bond.key) &&
                 il_same_text(state->bond.strategy, load->bond.strategy));
    load->merge.starts_over = lost || !ledger_fits || !target->table.exists;
    load->reading.before = fits ? state->position : (il_position){0};
    load->reading.has_moved = rebind;
    load->reading.starts_over = load->merge.starts_over;
    load->reading.from_start = lost || !fits || load->pipeline->refresh;
    if (load->merge.starts_over)
        state->columns = NULL;
    if (state->bond.source || rebind || !target->table.exists)
        return true;
    return !il_has_row(&load->target.sql, "SELECT 1 FROM $target") ||
           il_state_check_partitioning(state);
}

static bool find_key_in_origin(il_load *load)
{
    il_columns key = il_columns_minus(load->cx, load->merge.key, load->target.partition);
    IL_EACH (part, key) {
        const il_column *read = il_columns_find(load->target.read, part->name);
        IL_EACH (column, load->origin.table.columns)
            if (il_same_text(column->expr, read->expr))
                il_columns_add(load->cx, &load->reading.key, column);
    }
    return il_ok(load->cx);
}

bool il_load_prepare(il_load *load)
{
    const incload_pipeline *pipeline = load->pipeline;
    const incload_capture *capture = pipeline->capture;
    if (!il_state_read(&load->state) ||
        !il_reading_open(&load->reading, load->source_db, pipeline->partition) ||
        !check_origin(load) || !il_target_describe(&load->target, &load->state))
        return false;
    load->merge.label = pipeline->name           ? pipeline->name
                        : capture->source->query ? "query"
                                                 : capture->source->table;
    load->merge.cursor = il_origin_is_followed(&load->origin) ? NULL : load->reading.cursor;
    return il_merge_prepare(&load->merge) && find_key_in_origin(load) && check_state(load);
}

bool il_load_sample(il_load *load)
{
    return load->rewind_to || il_reading_sample(&load->reading);
}

bool il_load_plan(il_load *load)
{
    il_reading *reading = &load->reading;
    if (load->rewind_to)
        reading->plan.idle = !load->target.table.exists;
    else if (!il_reading_plan(reading))
        return false;
    if (!reading->plan.idle && load->target.db->session.dialect->speaks_libpq &&
        il_stage_find_leftovers(&load->target, load->merge.sifts ? IL_KEYS_SUFFIX : NULL))
        il_stage_drop_leftovers(&load->target);
    return il_ok(load->cx);
}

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
    return !reading->plan.polls || load->pipeline->rebind || !load->state.bond.source ||
           load->merge.starts_over || load->merge.wrote || rows[INCLOAD_ROWS_INSERTED] ||
           rows[INCLOAD_ROWS_UPDATED] || rows[INCLOAD_ROWS_DELETED] ||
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
    load->records = has_anything_to_record(load) && load->target.table.exists;
    bool only_moves_on =
        load->reading.plan.idle && load->state.bond.source && !load->pipeline->rebind;
    if (load->records && il_load_save_position(load) && !only_moves_on)
        il_log_write(load->cx, &load->state, &entry, load->target.db->log_days);
    return fill_report(load);
}

bool il_load_acknowledge(il_load *load)
{
    load->pipeline->refresh = load->pipeline->rebind = false;
    il_pipeline_forget_keys(load->pipeline);
    return load->rewind_to && !load->pipeline->capture->watermark
               ? true
               : il_reading_acknowledge(&load->reading);
}

bool il_load_uninstall(il_load *load)
{
    il_state *state = &load->state;
    if (!il_state_read(state))
        return false;
    load->reading.before = state->position;
    load->origin = (il_origin){.db = load->source_db};
    if (!il_reading_uninstall(&load->reading))
        return false;
    state->position = (il_position){0};
    return !state->stored || !load->pipeline->capture->kind->uninstall || il_state_write(state);
}

/* A run that found the target busy must not wait for it a second time. */
static void log_failure(il_load *load)
{
    il_context cx = {0};
    il_session *session = &load->target.db->session;
    uint32_t patience = session->patience;
    il_log_entry entry = {
        .started = load->merge.started, .batch = load->merge.time, .failure = load->cx->error};
    entry.counts.rows[INCLOAD_ROWS_READ] = load->merge.counts.rows[INCLOAD_ROWS_READ];
    if (entry.failure->status == INCLOAD_ERROR_BUSY)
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
    for (size_t i = 0; i < IL_STAGES; i++)
        il_stage_sweep(&load->merge.stages[i], committed);
    if (committed && load->records)
        il_stage_drop_leftovers(&load->target);
    if (committed || !load->can_log)
        return;
    if (!load->target.db->session.facts.transactional_ddl && !load->target.partition.count)
        il_target_unbuild(&load->target);
    if (!il_ok(load->cx))
        log_failure(load);
}
