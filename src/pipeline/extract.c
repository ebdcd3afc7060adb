/* Filling a load's stage: the planned rows, and what a strategy needs beyond them. */
#include "pipeline/load.h"

static il_transfer transfer_into(il_load *load, il_stage *stage, il_select select)
{
    return (il_transfer){.cx = load->cx,
                         .source = load->source_db,
                         .select = select,
                         .stage = stage,
                         .key = load->merge.key,
                         .odbc_only = load->pipeline->lane == INCLOAD_LANE_ODBC};
}

/* A key that comes twice must be judged with all its rows. */
static bool extract_unsifted(il_load *load, il_transfer *transfer)
{
    il_sql sql = il_db_sql(load->cx, load->target.db);
    il_let(&sql, "stage", transfer->stage->table.sql);
    transfer->stage->rows = 0;
    *transfer = transfer_into(load, transfer->stage, transfer->select);
    load->merge.had_duplicates = true;
    return il_exec(&sql, "DELETE FROM $stage") && il_transfer_run(transfer);
}

/* Digests tell how many keys are gone, but not which. */
static bool finish_sifting(il_load *load, il_transfer *transfer)
{
    il_merge *merge = &load->merge;
    if (!il_sieve_finish(&load->sieve))
        return false;
    if (load->sieve.saw_twice)
        return extract_unsifted(load, transfer);
    merge->spared = transfer->rows_read - transfer->stage->rows;
    merge->has_every_key = merge->spared && !load->sieve.unseen;
    if (!merge->spared || il_merge_changes_only_staged(merge))
        return true;
    il_select keys = transfer->select;
    keys.columns = il_columns_among(load->cx, keys.columns, merge->key);
    il_transfer of_keys = transfer_into(load, &merge->stages[IL_KEYS], keys);
    return il_transfer_run(&of_keys) && il_analyze(merge, of_keys.stage);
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

/* A key that has left the range in the source may only have moved, so it is looked for outside. */
static bool follow_moved_rows(il_load *load, il_transfer *transfer)
{
    il_merge *merge = &load->merge;
    il_plan *plan = &load->reading.plan;
    il_stage *strays = &merge->stages[IL_KEYS];
    if (!merge->prunes || !merge->keys_rows || !plan->range_in_target ||
        plan->where != plan->range || !il_merge_list_strays(merge) || !strays->rows)
        return il_ok(load->cx);
    plan->where = il_format(load->cx, "CASE WHEN %s THEN 0 ELSE 1 END = 1", plan->range);
    il_transfer outside = transfer_into(load, transfer->stage, il_merge_select(merge));
    uint64_t before = transfer->stage->rows;
    if (can_look_up(load, strays->rows)) {
        il_transfer_keys(&outside, strays);
    } else {
        outside.stage = &merge->stages[IL_SETTLED];
        if (il_stage_create(outside.stage) && il_transfer_run(&outside))
            il_merge_keep_strays(merge);
    }
    transfer->rows_read += transfer->stage->rows - before;
    return il_ok(load->cx);
}

bool il_load_extract(il_load *load)
{
    il_merge *merge = &load->merge;
    il_stage *stage = &merge->stages[IL_STAGE];
    load->report->lane = "none";
    if (load->reading.plan.idle || merge->rewinds)
        return load->reading.plan.idle || il_stage_create(stage);
    il_part *parts = load->reading.plan.parts;
    il_transfer transfer = transfer_into(load, stage, il_merge_select(merge));
    if (il_load_add_sieve(load, &transfer) &&
        (parts ? il_transfer_parts(&transfer, parts) : il_transfer_run(&transfer))) {
        load->report->lane = transfer.lane;
        (load->sifted ? finish_sifting : follow_moved_rows)(load, &transfer);
    }
    merge->counts.rows[INCLOAD_ROWS_READ] = transfer.rows_read;
    return il_ok(load->cx);
}
