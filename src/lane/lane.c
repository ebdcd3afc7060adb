#include "lane/lane.h"

bool il_transfer_start(il_transfer *transfer)
{
    transfer->rows_read = transfer->rows_staged = 0;
    for (const il_filter *filter = transfer->filters;
         filter != transfer->filters + transfer->filter_count; filter++)
        if (filter->start && !filter->start(filter->self))
            return false;
    return true;
}

static il_outcome same_database(il_transfer *transfer)
{
    il_stage *stage = transfer->stage;
    if (!il_stage_create(stage) || !il_transfer_start(transfer))
        return IL_FAILED;
    il_sql sql = il_select_scope(transfer->cx, transfer->source, &transfer->select);
    il_let(&sql, "stage", stage->table.sql);
    il_exec_counted(&sql,
                    "INSERT INTO $stage ($selected)"
                    " SELECT $selected[$expr] FROM $source WHERE $wanted",
                    &transfer->rows_staged);
    transfer->rows_read = transfer->rows_staged;
    transfer->lane = "same-database";
    return il_ok(sql.cx) ? IL_CARRIED : IL_FAILED;
}

static bool misses_snapshot(const il_transfer *transfer)
{
    il_sql sql = il_db_sql(transfer->cx, transfer->source);
    return transfer->source->in_snapshot && il_sql_has(&sql, "copies_past_snapshot");
}

static il_outcome carry(il_transfer *transfer)
{
    il_need need = IL_NEEDS_NOTHING;
    for (size_t i = 0; i < transfer->filter_count; i++)
        need = transfer->filters[i].need > need ? transfer->filters[i].need : need;
    bool one_connection = transfer->source == transfer->stage->target->db;
    il_residence residence = transfer->stage->residence;
    il_outcome outcome = IL_DECLINED;
    if (transfer->feed)
        need = IL_NEEDS_VALUES;
    if (!transfer->odbc_only && one_connection && need == IL_NEEDS_NOTHING &&
        !misses_snapshot(transfer))
        outcome = same_database(transfer);
    else if (!transfer->odbc_only && !one_connection &&
             (residence == IL_NOT_MADE || (residence == IL_APART && transfer->is_large)))
        outcome = il_lane_copy(transfer, need);
    return outcome == IL_DECLINED ? il_lane_odbc(transfer) : outcome;
}

bool il_transfer_run(il_transfer *transfer)
{
    IL_EACH (column, transfer->select.columns) {
        const il_column *written = il_columns_find(transfer->stage->table.columns, column->name);
        if (written)
            il_columns_add(transfer->cx, &transfer->written, written);
    }
    il_conformer conformer;
    bool carried = il_ok(transfer->cx) && il_conformer_add(&conformer, transfer);
    if (carried) {
        carried = carry(transfer) == IL_CARRIED;
        transfer->stage->rows += transfer->rows_staged;
        il_buffer_free(&conformer.scratch);
    }
    return carried;
}

#ifndef IL_HAVE_LIBPQ
il_outcome il_lane_copy(il_transfer *transfer, il_need need)
{
    (void)transfer;
    (void)need;
    return IL_DECLINED;
}
#endif
