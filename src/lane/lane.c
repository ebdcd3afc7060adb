#include "lane/lane.h"
#include "base/name.h"
#include "table/draft.h"

bool il_transfer_start(il_transfer *transfer)
{
    transfer->rows_read = transfer->rows_staged = 0;
    for (const il_filter *filter = transfer->filters;
         filter != transfer->filters + transfer->filter_count; filter++)
        if (filter->start && !filter->start(filter->self))
            return false;
    return true;
}

size_t il_transfer_place(const il_transfer *transfer, const char *name)
{
    il_columns selected = transfer->select.columns;
    const il_column *column = il_columns_find(selected, name);
    for (size_t i = selected.count; !column && i-- > 0 && il_is_stage_column(selected.at[i].name);)
        column = il_name_equal_ignoring_case(selected.at[i].name, name) ? &selected.at[i] : NULL;
    return column ? (size_t)(column - selected.at) : SIZE_MAX;
}

bool il_transfer_count(il_transfer *transfer, uint64_t rows)
{
    transfer->rows_read += rows;
    if (transfer->progress && rows)
        transfer->progress(transfer->progress_self, rows);
    return il_odbc_may_go_on(transfer->cx, &transfer->source->session.odbc);
}

static bool insert_selected(il_transfer *transfer)
{
    il_sql sql = il_select_scope(transfer->cx, transfer->source, &transfer->select);
    il_let_list(&sql, "guarded",
                il_draft_bind_insert(&sql, transfer->stage, transfer->select.columns));
    return il_exec_counted(
        &sql,
        "INSERT INTO $stage ($inserted)"
        " SELECT $guarded[$expr]$constants[, $expr][] FROM $source WHERE $wanted",
        &transfer->rows_staged);
}

bool il_transfer_leave_draft(il_transfer *transfer)
{
    return transfer->stage->draft.is_keyed && il_failed_with(transfer->cx, INCLOAD_ERROR_DATA) &&
           il_forgive_refusal(transfer->cx);
}

static il_outcome same_database(il_transfer *transfer)
{
    if (!il_stage_create(transfer->stage) || !il_transfer_start(transfer))
        return IL_FAILED;
    if (!insert_selected(transfer) && il_transfer_leave_draft(transfer) &&
        il_draft_demote(transfer->stage))
        insert_selected(transfer);
    transfer->lane = "same-database";
    return il_transfer_count(transfer, transfer->rows_staged) ? IL_CARRIED : IL_FAILED;
}

static bool misses_snapshot(const il_transfer *transfer)
{
    il_sql sql = il_db_sql(transfer->cx, transfer->source);
    return transfer->source->in_snapshot && il_sql_has(&sql, "copies_past_snapshot");
}

static bool pour(void *transfer, const il_block *block)
{
    const il_filter *sink = &((il_transfer *)transfer)->sink;
    return sink->apply(transfer, sink->self, (il_block *)block);
}

static il_outcome into_sink(il_transfer *transfer)
{
    il_block block = {0};
    bool carried = il_pump(transfer, pour, transfer, &block);
    il_block_free(&block);
    return carried ? IL_CARRIED : IL_FAILED;
}

/* A failed COPY does not say which row it failed on, so another lane would have to start over. Only
 * the database can judge the values of such types. */
static bool may_need_second_try(const il_transfer *transfer)
{
    IL_EACH (column, transfer->written)
        if (column->type.kind == IL_OTHER)
            return true;
    return false;
}

static il_outcome carry(il_transfer *transfer)
{
    il_need need = IL_NEEDS_NOTHING;
    for (size_t i = 0; i < transfer->filter_count; i++)
        need = transfer->filters[i].need > need ? transfer->filters[i].need : need;
    bool one_connection = !transfer->feed && transfer->source == transfer->stage->target->db;
    il_residence residence = transfer->stage->residence;
    il_outcome outcome = IL_DECLINED;
    if (transfer->sink.apply)
        return into_sink(transfer);
    if (transfer->feed)
        need = IL_NEEDS_VALUES;
    if (!transfer->odbc_only && one_connection && need == IL_NEEDS_NOTHING &&
        !misses_snapshot(transfer))
        outcome = same_database(transfer);
    else if (!transfer->odbc_only && !one_connection &&
             !(transfer->is_once && may_need_second_try(transfer)) &&
             (residence == IL_NOT_MADE || (residence == IL_APART && transfer->is_large)))
        outcome = il_lane_copy(transfer, need);
    return outcome == IL_DECLINED ? il_lane_odbc(transfer) : outcome;
}

/* A feed's values are of its own types. */
static void take_types_from_feed(il_transfer *transfer)
{
    const il_feed *feed = transfer->feed;
    const size_t *places = il_feed_places(transfer->cx, feed, transfer->select.columns);
    transfer->select.columns = il_columns_copy(transfer->cx, transfer->select.columns);
    for (size_t i = 0; places && i < transfer->select.columns.count; i++)
        transfer->select.columns.at[i].type = feed->columns.at[places[i]].type;
    transfer->is_once |= !feed->start;
}

static void observe_select(const il_transfer *transfer)
{
    il_sql sql = il_select_scope(transfer->cx, transfer->source, &transfer->select);
    if (transfer->source->session.observer.see)
        il_observe(sql.session,
                   il_expand(&sql, "SELECT $selected[$expr] FROM $source WHERE $wanted"), true);
}

bool il_transfer_run(il_transfer *transfer)
{
    if (transfer->feed)
        take_types_from_feed(transfer);
    else
        observe_select(transfer);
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
        carried = carried && (!transfer->is_unchecked || il_stage_check_count(transfer->stage));
        transfer->is_unchecked = false;
        il_buffer_free(&conformer.scratch);
    }
    return carried;
}

bool il_transfer_feed(const il_feed *feed, il_stage *stage)
{
    il_transfer transfer = {.cx = stage->target->sql.cx,
                            .source = stage->target->db,
                            .select = {.columns = feed->columns},
                            .feed = feed,
                            .stage = stage,
                            .odbc_only = true};
    return il_transfer_run(&transfer);
}
