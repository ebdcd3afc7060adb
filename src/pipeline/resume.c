/* Bringing the rows that an earlier run staged into line with this run's snapshot. */
#include "base/name.h"
#include "capture/watermark.h"
#include "lane/twins.h"
#include "pipeline/load.h"
#include "table/draft.h"
#include "table/query.h"

#include <stdlib.h>
#include <string.h>

bool il_resume_is_exact(const il_load *load)
{
    return load->origin.table.versioned && il_sql_has(&load->origin.sql, "oldest_open");
}

const char *il_resume_moment(il_load *load)
{
    if (il_resume_is_exact(load))
        return il_query_text(&load->origin.sql, "SELECT $oldest_open");
    return load->pipeline->capture->watermark ? il_watermark_settled(&load->reading) : NULL;
}

/* The condition for the rows that may have changed; NULL if they cannot be told. */
static const char *changed_since(il_load *load, const char *moment)
{
    il_sql sql = il_sql_within(&load->origin.sql);
    const incload_pipeline *pipeline = load->pipeline;
    bool trusts_cursor = pipeline->capture->watermark && !pipeline->refresh && !pipeline->rebind;
    if (!moment || !il_resume_is_exact(load))
        return moment && trusts_cursor ? il_watermark_since(&load->reading, moment) : NULL;
    il_let_count(&sql, "then", strtoull(moment, NULL, 10));
    il_let(&sql, "table", load->origin.table.sql);
    il_let_list(&sql, "key", load->origin.table.key);
    if (!il_query_int(&sql, "$can_tell_since($then)"))
        return NULL;
    return il_expand(&sql,
                     load->reading.plan.parts
                         ? "($key[$expr]) IN (SELECT $key FROM $table WHERE $written_since($then))"
                         : "$written_since($then)");
}

static il_columns staged_columns(const il_transfer *transfer)
{
    il_columns staged = {0};
    IL_EACH (column, transfer->select.columns)
        il_columns_add(transfer->cx, &staged,
                       il_columns_find(transfer->stage->table.columns, column->name));
    return staged;
}

static bool are_twins(il_load *load, il_transfer *transfer)
{
    il_stage *stage = transfer->stage;
    il_select held = {
        .from = stage->table.sql, .where = "1 = 1", .columns = staged_columns(transfer)};
    il_transfer compared = *transfer;
    uint64_t rows = 0;
    IL_EACH (column, held.columns)
        column->expr = il_quote_name(&load->target.sql, column->name);
    held.unique = stage->draft.is_keyed && il_columns_cover(load->merge.key, load->checkpoints.held)
                      ? il_columns_among(load->cx, held.columns, load->checkpoints.held)
                      : (il_columns){0};
    compared.progress = NULL;
    bool agree = il_checkpoints_pause(load, NULL, IL_TO_DO_BOTH) &&
                 il_rows_are_twins(&compared, &held, &rows);
    stage->rows = rows;
    return agree;
}

static bool make_work_stages(il_load *load)
{
    return !il_stages_precede_transaction(&load->target) ||
           (il_stage_create(&load->merge.stages[IL_PATCH]) &&
            il_stage_create(&load->merge.stages[IL_PRESENT]));
}

static bool declare_work_stages(il_load *load, const il_transfer *transfer)
{
    il_columns held = load->checkpoints.held;
    il_column operation = il_operation_column(&load->target.sql);
    il_stage_declare(
        &load->merge.stages[IL_PATCH], &load->target, IL_PATCH_SUFFIX,
        il_columns_minus(load->cx, staged_columns(transfer), il_columns_of(&operation)), held);
    il_stage_declare(&load->merge.stages[IL_PRESENT], &load->target, IL_PRESENT_SUFFIX, held, held);
    return il_checkpoints_pause(load, make_work_stages, IL_TO_WRITE);
}

static bool fill(il_load *load, const il_transfer *whole, il_stage *work, il_select select)
{
    il_transfer transfer = *whole;
    transfer.stage = work;
    transfer.select = select;
    transfer.progress = NULL;
    return il_transfer_run(&transfer) && il_analyze(&load->merge, work);
}

static bool replace_changed(il_load *load, il_transfer *transfer, const char *changed)
{
    il_sql sql = il_sql_within(&load->merge.sql);
    il_stage *patch = &load->merge.stages[IL_PATCH];
    il_select select = transfer->select;
    il_change removal = {
        .table = "$stage", .rows = "$patch", .key = &load->checkpoints.held, .where = "1 = 1"};
    uint64_t removed = 0;
    select.where = il_format(load->cx, "%s AND %s", select.where, changed);
    if (!fill(load, transfer, patch, select))
        return false;
    transfer->rows_read = patch->rows;
    il_let(&sql, "patch", patch->table.sql);
    il_let_list(&sql, "staged", staged_columns(transfer));
    il_draft_bind_insert(&sql, transfer->stage, staged_columns(transfer));
    return !patch->rows ||
           (il_delete_joined(&load->merge, &sql, &removal, &removed) &&
            il_exec(
                &sql,
                "INSERT INTO $stage ($inserted) SELECT $staged$constants[, $expr][] FROM $patch"));
}

/* The stage has every row that the source has, so equal counts mean equal rows. */
static bool remove_deleted(il_load *load, il_transfer *transfer)
{
    il_sql source = il_select_scope(load->cx, transfer->source, &transfer->select);
    il_sql sql = il_sql_within(&load->merge.sql);
    il_stage *stage = transfer->stage;
    il_stage *present = &load->merge.stages[IL_PRESENT];
    il_select keys = transfer->select;
    uint64_t wanted = (uint64_t)il_query_int(&source, "SELECT COUNT(*) FROM $source WHERE $wanted");
    uint64_t removed = 0;
    il_let(&sql, "stage", stage->table.sql);
    il_let_list(&sql, "key", load->checkpoints.held);
    stage->rows = (uint64_t)il_query_int(&sql, "SELECT COUNT(*) FROM $stage");
    keys.columns = il_columns_among(load->cx, keys.columns, load->checkpoints.held);
    if (stage->rows > wanted && fill(load, transfer, present, keys)) {
        il_let(&sql, "present", present->table.sql);
        il_exec_counted(&sql, "DELETE FROM $stage WHERE $unlisted($present, $stage)", &removed);
    }
    stage->rows -= removed;
    return il_ok(load->cx) && stage->rows == wanted;
}

/* A temporary table that is committed with the next range would outlast a failed run. */
static bool drop_if_temporary(il_stage *work)
{
    return work->residence != IL_TEMPORARY || il_stage_drop(work);
}

static bool patch_up(il_load *load, il_transfer *transfer, const char *changed)
{
    bool is_patched = declare_work_stages(load, transfer) &&
                      replace_changed(load, transfer, changed) && remove_deleted(load, transfer);
    return drop_if_temporary(&load->merge.stages[IL_PATCH]) &&
           drop_if_temporary(&load->merge.stages[IL_PRESENT]) && is_patched;
}

/* SQL with no parenthesis calls no function and reads no table. */
static bool may_look_elsewhere(il_context *cx, const char *text)
{
    static const char *const signs[] = {"(", "current_", "localtime", "utc_",        "user",
                                        "@", "'now'",    "'today'",   "'yesterday'", "'tomorrow'"};
    const char *lower = il_replace(cx, il_name_lower(cx, text ? text : ""), " in (", " in ");
    for (size_t i = 0; i < IL_COUNT(signs); i++)
        if (strstr(lower, signs[i]))
            return true;
    return il_query_mentions(cx, lower, "select") || il_query_mentions(cx, lower, "table");
}

/* Else a row can come, go or differ without having been written. */
static bool rows_decide_alone(il_load *load)
{
    const il_origin *origin = &load->origin;
    il_sql sql = il_table_scope(&origin->sql, &origin->table);
    for (const il_computed *computed = origin->source->computed; computed;
         computed = computed->next)
        if (may_look_elsewhere(load->cx, computed->sql))
            return false;
    return !may_look_elsewhere(load->cx, origin->source->filter) &&
           !(il_sql_has(&sql, "hides_rows") && il_query_int(&sql, "$hides_rows"));
}

bool il_resume(il_load *load, il_transfer *transfer, const char *moment)
{
    const char *changed = changed_since(load, moment);
    bool is_current = changed ? patch_up(load, transfer, changed) &&
                                    (rows_decide_alone(load) || are_twins(load, transfer))
                              : are_twins(load, transfer);
    /* A keyed draft refuses rows that only a merge can judge. */
    if (transfer->stage->draft.is_keyed && il_failed_with(load->cx, INCLOAD_ERROR_DATA) &&
        load->cx->error->sql)
        il_forgive_refusal(load->cx);
    if (is_current)
        il_load_tell_progress(load, transfer->stage->rows);
    return is_current;
}
