#include "pipeline/load.h"

#include "base/digest.h"
#include "base/name.h"
#include "capture/cursor.h"
#include "table/drift.h"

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
    if (by_batch && !load->merge.time && !load->compares)
        return il_fail(load->cx, INCLOAD_ERROR_USAGE,
                       "a batch capture needs its batch; name it with incload_pipeline_set_batch");
    if (!by_batch && reading->batch)
        return il_fail(load->cx, INCLOAD_ERROR_USAGE, "only a batch capture can be given a batch");
    return il_ok(load->cx);
}

static bool open_state(il_load *load)
{
    const incload_pipeline *pipeline = load->pipeline;
    il_state *state = &load->state;
    if (!il_state_open(state, load->cx, load->target.db, &load->target.table,
                       pipeline->partition.value, pipeline->name))
        return false;
    state->is_read_only = load->is_dry;
    if (load->is_dry)
        state->is_missing = !il_state_exists(&state->sql);
    else
        load->can_log =
            il_state_ensure(&state->sql, state->schema) &&
            (!pipeline->reject_limit || il_state_ensure_rejects(&state->sql, state->schema));
    il_table rejects = il_table_named(&state->sql, state->schema, "incload_rejects");
    state->has_rejects =
        pipeline->reject_limit &&
        (!load->is_dry || (il_table_probe(&state->sql, &rejects) && rejects.exists));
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
                                 .rebinds = pipeline->rebind,
                                 .odbc_only = pipeline->lane == INCLOAD_LANE_ODBC,
                                 .is_dry = load->is_dry};
    load->merge = (il_merge){.strategy = pipeline->strategy,
                             .origin = &load->origin,
                             .target = &load->target,
                             .plan = &load->reading.plan,
                             .partition_value = partition,
                             .started = *started,
                             .gives = pipeline->capture->kind->gives,
                             .requested = pipeline->requested,
                             .comparison = load->compares,
                             .rejects = pipeline->reject_limit > 0,
                             .rewinds = load->rewind_to != NULL};
    if (!choose_time(load))
        return false;
    if (pipeline->read)
        il_target_imagine(&load->target, cx, target_db, pipeline->table);
    if ((!pipeline->read && !il_target_find(&load->target, cx, target_db, pipeline->table)) ||
        !open_state(load))
        return false;
    load->target.alters_any = pipeline->drift == INCLOAD_DRIFT_ANY_TABLE;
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
    if (same_database && load->origin.table.sql &&
        il_same_text(load->origin.table.sql, load->target.table.sql))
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
        .source_database = load->origin.source->fill ? "the host" : load->source_db->identity,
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
    bool lost = target->is_empty && !target->is_virtual &&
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
    if (state->bond.source || rebind || !target->table.exists || target->is_virtual)
        return true;
    return !il_has_row(&load->target.sql, "SELECT 1 FROM $target") ||
           il_state_check_partitioning(state);
}

static bool find_key_in_origin(il_load *load)
{
    il_columns key = il_columns_minus(load->cx, load->merge.key, load->target.partition);
    il_columns known = il_columns_plus(load->cx, load->origin.table.columns, load->origin.computed);
    IL_EACH (part, key) {
        const il_column *read = il_columns_find(load->target.read, part->name);
        IL_EACH (column, known)
            if (il_same_text(column->expr, read->expr))
                il_columns_add(load->cx, &load->reading.key, column);
    }
    return il_ok(load->cx);
}

static il_columns fixed_columns(il_load *load)
{
    const il_merge *merge = &load->merge;
    il_columns fixed = il_columns_copy(load->cx, load->target.partition);
    bool is_placed = merge->gives == IL_SCOPE_RANGE || merge->gives == IL_SCOPE_BATCH;
    il_column *place =
        is_placed ? il_target_column(&load->target, il_origin_chosen(&load->origin, merge->cursor))
                  : NULL;
    bool looks_up =
        (merge->gives == IL_SCOPE_RANGE && merge->stages[IL_KEYS].target) || merge->requested.count;
    return il_columns_plus(load->cx, il_columns_plus(load->cx, fixed, il_columns_of(place)),
                           looks_up ? merge->key : (il_columns){0});
}

/* A row that the spool cannot take is rejected before an expression could give it its key. */
static bool check_rejects(const il_load *load)
{
    bool has_computed_key =
        il_columns_among(load->cx, load->reading.key, load->origin.computed).count > 0;
    return !load->pipeline->reject_limit || !load->origin.source->fill || !has_computed_key ||
           il_fail(
               load->cx, INCLOAD_ERROR_USAGE,
               "the key of a rejected row must be known, so that of the host's rows cannot be an "
               "expression or a constant; supply it as a column");
}

static void prepare_callbacks(il_load *load)
{
    const incload_pipeline *pipeline = load->pipeline;
    size_t shown = load->target.read.count;
    load->transform = (il_borrower){.callback = pipeline->transform,
                                    .context = pipeline->transform_context,
                                    .shown = shown,
                                    .lent.fixed = fixed_columns(load)};
    load->reader = (il_borrower){.callback = pipeline->read,
                                 .context = pipeline->read_context,
                                 .shown = shown,
                                 .shows_truncations = true};
    load->rejects = (il_rejects){.limit = pipeline->reject_limit,
                                 .is_dry = load->is_dry,
                                 .key = load->merge.stages[IL_KEPT].indexed,
                                 .needs_key = load->merge.keys_rows};
}

bool il_load_prepare(il_load *load)
{
    const incload_pipeline *pipeline = load->pipeline;
    const incload_capture *capture = pipeline->capture;
    if (!il_state_read(&load->state) ||
        !il_reading_open(&load->reading, load->source_db, pipeline->partition) ||
        !check_origin(load) || !il_target_describe(&load->target, &load->state) ||
        (pipeline->reject_limit && !il_target_learn_json(&load->target)))
        return false;
    load->merge.label = pipeline->name           ? pipeline->name
                        : capture->source->table ? capture->source->table
                        : capture->source->name  ? capture->source->name
                                                 : "query";
    load->merge.cursor = il_origin_is_followed(&load->origin) ? NULL : load->reading.cursor;
    if (!il_merge_prepare(&load->merge) || !find_key_in_origin(load) || !check_rejects(load) ||
        !check_state(load) ||
        (pipeline->drift == INCLOAD_DRIFT_REFUSE &&
         !il_drift_refuse(&load->target, &load->origin, pipeline->rebind)))
        return false;
    load->columns_seen = il_drift_describe(&load->target, &load->origin);
    prepare_callbacks(load);
    il_load_tell_drift(load);
    return il_ok(load->cx);
}

bool il_load_sample(il_load *load)
{
    return load->rewind_to || load->compares || il_reading_sample(&load->reading);
}

/* A comparison reads everything, or a window's range, and leaves the position alone. */
static bool plan_comparison(il_load *load)
{
    il_reading *reading = &load->reading;
    const il_capture_kind *kind = load->pipeline->capture->kind;
    il_cursor cursor;
    reading->plan = (il_plan){.scope = IL_SCOPE_ALL, .where = "1 = 1", .repeats = true};
    if (load->origin.has_markers &&
        il_cursor_open(&cursor, &load->origin, reading->cursor, IL_CURSOR_UNDECIDED))
        il_cursor_bound_query(&cursor, NULL);
    if (kind->gives == IL_SCOPE_RANGE && kind->plan(reading))
        reading->plan.where = reading->plan.range;
    reading->plan.polls = true;
    reading->after = reading->from_start ? (il_position){0} : reading->before;
    return il_ok(load->cx);
}

static bool drop_stages_of_crashed_runs(il_load *load)
{
    const il_stage *stages = load->merge.stages;
    const char *suffixes = il_format(load->cx, "%s%s", load->merge.sifts ? IL_KEYS_SUFFIX : "",
                                     stages[IL_FILLING].target ? "f" : "");
    if (load->target.db->session.dialect->speaks_libpq && !load->target.is_virtual &&
        il_stage_find_leftovers(&load->target, suffixes))
        il_stage_drop_leftovers(&load->target);
    return il_ok(load->cx);
}

bool il_load_plan(il_load *load)
{
    il_reading *reading = &load->reading;
    il_origin *origin = &load->origin;
    if (load->rewind_to)
        reading->plan.idle = !load->target.table.exists;
    else if ((origin->source->fill && !il_load_receive(load)) ||
             (!(load->compares && origin->has_markers) && !il_origin_call(origin)) ||
             !(load->compares ? plan_comparison(load) : il_reading_plan(reading)))
        return false;
    if (origin->source->fill && !load->rewind_to)
        reading->plan.ordered = load->merge.of_changes.count > 0;
    if (!load->rewind_to)
        il_load_estimate(load);
    return reading->plan.idle || drop_stages_of_crashed_runs(load);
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
    return !reading->plan.polls || load->pipeline->rebind || !load->state.bond.source ||
           load->merge.starts_over || load->merge.wrote || rows[INCLOAD_ROWS_INSERTED] ||
           rows[INCLOAD_ROWS_UPDATED] || rows[INCLOAD_ROWS_DELETED] ||
           rows[INCLOAD_ROWS_REJECTED] ||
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
    if (!il_reading_uninstall(&load->reading))
        return false;
    state->position = (il_position){0};
    return !state->stored || !load->pipeline->capture->kind->uninstall || il_state_write(state);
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
    il_target_drop_shadows(&load->target);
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
