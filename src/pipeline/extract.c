/* Filling a load's stage: the planned rows, and what a strategy needs beyond them. */
#include "capture/watermark.h"
#include "lane/twins.h"
#include "pipeline/load.h"

static bool transform(il_transfer *transfer, void *self, il_block *block)
{
    return il_transform(transfer, self, block);
}

static bool deliver(il_transfer *transfer, void *self, il_block *block)
{
    return il_deliver(transfer, self, block);
}

il_transfer il_load_transfer(il_load *load, il_stage *stage, il_select select)
{
    const incload_pipeline *pipeline = load->pipeline;
    bool is_fed = load->origin.source->fill && !load->origin.spool.sql;
    il_transfer transfer = {.cx = load->cx,
                            .source = load->source_db,
                            .select = select,
                            .feed = is_fed ? &load->supplier.feed : NULL,
                            .stage = stage,
                            .key = load->merge.key,
                            .odbc_only = pipeline->lane == INCLOAD_LANE_ODBC,
                            .readers =
                                load->reading.plan.scope == IL_SCOPE_NONE ? 1 : pipeline->readers,
                            .table = load->origin.table.incarnation ? load->origin.table.sql : NULL,
                            .is_once = pipeline->transform || pipeline->reject_limit,
                            .rejects = pipeline->reject_limit ? &load->rejects : NULL,
                            .progress = il_load_tell_progress,
                            .progress_self = load};
    if (load->reading.plan.again)
        transfer.filters[transfer.filter_count++] =
            (il_filter){.need = IL_NEEDS_VALUES, .self = &load->once, .apply = il_once_sift};
    if (pipeline->transform)
        transfer.filters[transfer.filter_count++] =
            (il_filter){.need = IL_NEEDS_VALUES, .self = &load->transform, .apply = transform};
    if (pipeline->read)
        transfer.sink = (il_filter){.self = &load->reader, .apply = deliver};
    return transfer;
}

/* A key that comes twice must be judged with all its rows. */
static bool extract_unsifted(il_load *load, il_transfer *transfer)
{
    il_sql sql = il_db_sql(load->cx, load->target.db);
    il_let(&sql, "stage", transfer->stage->table.sql);
    transfer->stage->rows = 0;
    *transfer = il_load_transfer(load, transfer->stage, transfer->select);
    load->merge.had_duplicates = true;
    return il_exec(&sql, "DELETE FROM $stage") && il_transfer_run(transfer);
}

/* Digests tell how many keys are gone, but not which, unless they are numbers. */
static bool list_keys(il_load *load, const il_transfer *transfer)
{
    il_merge *merge = &load->merge;
    il_stage *listed = &merge->stages[IL_KEYS];
    il_select keys = transfer->select;
    keys.columns = il_columns_among(load->cx, keys.columns, merge->key);
    il_transfer of_keys = il_load_transfer(load, listed, keys);
    if (!(load->sieve.gone ? il_sieve_stage_gone(&load->sieve, listed) : il_transfer_run(&of_keys)))
        return false;
    *(load->sieve.gone ? &merge->gone_keys : &merge->all_read) = listed->table.sql;
    return il_analyze(merge, listed);
}

static bool finish_sifting(il_load *load, il_transfer *transfer)
{
    il_merge *merge = &load->merge;
    if (!il_sieve_finish(&load->sieve))
        return false;
    if (load->sieve.is_void)
        return extract_unsifted(load, transfer);
    merge->spared = transfer->rows_read - transfer->stage->rows;
    merge->has_every_key = merge->spared && !load->sieve.unseen;
    return !merge->spared || merge->has_every_key || !(merge->prunes || merge->is_snapshot) ||
           list_keys(load, transfer);
}

/* Each look-up scans a source that has no index, and cannot find a key that was respelled. */
static bool can_look_up(const il_load *load, uint64_t keys)
{
    enum { FEW_KEYS = 2000 };
    bool indexed = load->origin.table.key.count > 0;
    IL_EACH (column, load->origin.table.key) {
        const il_column *loaded =
            il_target_column(&load->target, il_origin_chosen(&load->origin, column));
        indexed = indexed && loaded && il_columns_find(load->merge.key, loaded->name);
    }
    return il_merge_keeps_key_spelling(&load->merge) && (indexed || keys <= FEW_KEYS);
}

/* Stages those of the selected rows whose keys the stage IL_KEYS has. */
static bool extract_listed(il_load *load, il_select select)
{
    il_merge *merge = &load->merge;
    il_stage *listed = &merge->stages[IL_KEYS];
    il_transfer transfer = il_load_transfer(load, &merge->stages[IL_STAGE], select);
    if (can_look_up(load, listed->rows))
        return il_transfer_keys(&transfer, listed);
    transfer.stage = &merge->stages[IL_SETTLED];
    return il_stage_create(transfer.stage) && il_transfer_run(&transfer) &&
           il_merge_keep_strays(merge);
}

/* A key that has left the range in the source may only have moved, so it is looked for outside. */
static bool follow_moved_rows(il_load *load, il_transfer *transfer)
{
    il_merge *merge = &load->merge;
    il_plan *plan = &load->reading.plan;
    il_stage *strays = &merge->stages[IL_KEYS];
    if (!strays->target || merge->gives != IL_SCOPE_RANGE || !merge->keys_rows ||
        !plan->range_in_target || plan->where != plan->range || !il_merge_list_strays(merge) ||
        !strays->rows)
        return il_ok(load->cx);
    plan->where = il_format(load->cx, "CASE WHEN %s THEN 0 ELSE 1 END = 1", plan->range);
    uint64_t before = transfer->stage->rows;
    extract_listed(load, il_merge_select(merge));
    transfer->rows_read += transfer->stage->rows - before;
    return il_ok(load->cx);
}

/* `SET id = id + 1` gives each key to one row before it takes it from another, and a row outside
 * the filter may share its key with one inside. Only the table tells whether a key is gone. */
static bool confirm_deletes(il_load *load)
{
    il_merge *merge = &load->merge;
    const il_plan *plan = &load->reading.plan;
    if (!plan->keys_overlap || !il_merge_list_doubtful(merge) || !merge->stages[IL_KEYS].rows)
        return il_ok(load->cx);
    il_select present = il_merge_select(merge);
    present.from = plan->current;
    present.where = il_join(load->cx, load->origin.filter, " AND ", present.where);
    return extract_listed(load, present);
}

/* The host's own rows come only once, so they cannot be looked at first. */
static bool digests_agree(il_load *load)
{
    il_merge *merge = &load->merge;
    il_target *target = &load->target;
    if (!target->table.exists || target->added.count || target->widened.count ||
        load->origin.source->fill || load->pipeline->reject_limit)
        return false;
    il_select held = il_compare_held(merge);
    il_select source = il_plan_select(&load->reading.plan, &load->origin, target->read,
                                      &(il_appetite){0}, (il_column){0});
    il_transfer transfer = il_load_transfer(load, &merge->stages[IL_STAGE], source);
    uint64_t rows = 0;
    bool agree = il_rows_are_twins(&transfer, &held, &rows);
    merge->stages[IL_STAGE].rows = load->rows_so_far = 0;
    if (agree)
        merge->counts.rows[INCLOAD_ROWS_READ] = merge->counts.rows[INCLOAD_ROWS_UNCHANGED] = rows;
    return agree;
}

/* A draft that gets its name only after the commit would leave the host's own SQL no target. */
static bool offer_draft(il_load *load)
{
    bool hidden = load->checkpoints.step > 0;
    if (hidden && !load->is_run_whole && !load->target.db->session.facts.transactional_ddl)
        return true;
    return il_merge_offer_draft(&load->merge, hidden);
}

static bool carry_out(il_load *load, il_transfer *transfer)
{
    il_part *parts = load->reading.plan.parts;
    if (load->checkpoints.step)
        return il_checkpoints_extract(load, transfer);
    return parts ? il_transfer_parts(transfer, parts) : il_transfer_run(transfer);
}

static bool extract_planned(il_load *load)
{
    il_merge *merge = &load->merge;
    il_transfer transfer = il_load_transfer(load, &merge->stages[IL_STAGE], il_merge_select(merge));
    bool is_attached = il_load_read_attached(load, &transfer);
    if (offer_draft(load) &&
        (is_attached ? il_load_sift_attached : il_load_add_sieve)(load, &transfer) &&
        carry_out(load, &transfer)) {
        load->report->lane = is_attached ? "attach" : transfer.lane;
        (load->sifted ? finish_sifting : follow_moved_rows)(load, &transfer);
    }
    if (load->attached_rows) {
        merge->spared = load->attached_rows - transfer.rows_read;
        il_transfer_count(&transfer, merge->spared);
    }
    merge->counts.rows[INCLOAD_ROWS_READ] += transfer.rows_read;
    if (load->target.is_virtual)
        merge->counts.rows[INCLOAD_ROWS_INSERTED] = merge->stages[IL_STAGE].rows;
    return il_ok(load->cx);
}

/* Old rows that are bad have been rejected in their time, or get no value now. */
static bool extract_new_columns(il_load *load)
{
    il_select everything;
    il_rejects ignored = {.limit = UINT64_MAX, .is_dry = true};
    if (!il_backfill_select(&load->merge, &everything))
        return il_ok(load->cx);
    il_transfer transfer = il_load_transfer(load, &load->merge.stages[IL_FILLING], everything);
    transfer.rejects = transfer.rejects ? &ignored : NULL;
    return il_transfer_run(&transfer);
}

static bool finish_rejects(il_load *load)
{
    load->merge.counts.rows[INCLOAD_ROWS_REJECTED] = load->rejects.count;
    return !load->rejects.keys.rows ||
           il_rejects_stage_keys(&load->rejects, &load->merge.stages[IL_KEPT]);
}

bool il_load_extract(il_load *load)
{
    il_merge *merge = &load->merge;
    il_plan *plan = &load->reading.plan;
    load->report->lane = "none";
    plan->idle |= load->compares && digests_agree(load);
    if (!plan->idle && merge->rewinds)
        return il_stage_create(&merge->stages[IL_STAGE]);
    load->rejects.are_reread = plan->repeats && merge->gives == IL_SCOPE_NONE;
    if (load->compares && !plan->idle && load->pipeline->capture->watermark)
        il_watermark_forget_tallies(&load->reading);
    if (!plan->idle && il_ok(load->cx) &&
        (!plan->again || il_once_open(&load->once, &load->state, load->reading.from_start)) &&
        extract_planned(load) && confirm_deletes(load) && extract_new_columns(load))
        finish_rejects(load);
    il_load_note_supplied(load);
    return il_ok(load->cx);
}
