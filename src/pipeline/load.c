/* Preparing a load: its target, its state, and every name on both sides. */
#include "pipeline/load.h"

#include "base/digest.h"
#include "base/name.h"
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
            il_state_ensure(&state->sql, load->target.db, state->schema) &&
            (!pipeline->reject_limit || il_state_ensure_rejects(&state->sql, state->schema));
    il_table rejects = il_table_named(&state->sql, state->schema, "incload_rejects");
    state->has_rejects =
        pipeline->reject_limit &&
        (!load->is_dry || (il_table_probe(&state->sql, &rejects) && rejects.exists));
    return il_ok(load->cx);
}

static void start_reading_and_merge(il_load *load, const il_moment *started)
{
    const incload_pipeline *pipeline = load->pipeline;
    load->reading = (il_reading){.cx = load->cx,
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
                             .partition_value = pipeline->partition.value,
                             .started = *started,
                             .gives = pipeline->capture->kind->gives,
                             .requested = pipeline->requested,
                             .comparison = load->compares,
                             .rejects = pipeline->reject_limit > 0,
                             .edited = pipeline->transform != NULL,
                             .rewinds = load->rewind_to != NULL};
}

bool il_load_locate_target(il_load *load, incload_db *target_db, const il_moment *started)
{
    il_context *cx = load->cx;
    const incload_pipeline *pipeline = load->pipeline;
    const char *partition = pipeline->partition.value;
    start_reading_and_merge(load, started);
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
