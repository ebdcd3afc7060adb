/* What a run tells the host on its way: progress, log messages, and a dry run's statements. */
#include "pipeline/run.h"

#include "base/convert.h"

#include <inttypes.h>

enum { LONGEST_STATEMENT = 1 << 16, MOST_STATEMENT_BYTES = 4 << 20, WORTH_ESTIMATING = 100000 };

void il_run_observe(void *self, const char *statement, bool is_part_of_load)
{
    incload_run *run = self;
    il_buffer *kept = &run->statements;
    il_control_log(run->control, INCLOAD_LEVEL_DEBUG, "%s", statement);
    if (!run->is_dry || !run->keeps_statements || !is_part_of_load ||
        kept->length > MOST_STATEMENT_BYTES)
        return;
    size_t length = il_cut_length(statement, strnlen(statement, LONGEST_STATEMENT));
    il_buffer_add(kept, statement, length);
    il_buffer_add_text(kept, statement[length] ? " ...;\n" : ";\n");
}

const char *il_run_statements(incload_run *run)
{
    il_context *cx = &run->object.cx;
    const char *text = il_buffer_finish(cx, &run->statements);
    IL_EACH_LOAD (load, run)
        IL_EACH (shadow, load->target.shadows)
            text = il_replace(cx, text, shadow->expr, shadow->name);
    return text;
}

void il_load_tell_progress(void *self, uint64_t more_rows)
{
    il_load *load = self;
    const incload_control *control = load->control;
    load->rows_so_far += more_rows;
    if (!control || !control->progress)
        return;
    bool is_outgrown = load->expected_rows && load->expected_rows < load->rows_so_far;
    if (is_outgrown || load->cx->step > INCLOAD_STEP_EXTRACT)
        load->expected_rows = load->rows_so_far;
    control->progress(control->progress_context, load->pipeline->table, load->cx->step,
                      load->rows_so_far, load->expected_rows);
}

uint64_t il_load_count_rows(il_load *load, const char *where)
{
    il_sql sql = il_table_scope(&load->origin.sql, &load->origin.table);
    bool is_whole = !where && !load->origin.partitioned_by;
    il_let(&sql, "within", load->origin.within);
    il_let(&sql, "wanted", where ? where : "1 = 1");
    int64_t rows =
        is_whole && il_sql_has(&sql, "estimate_rows") ? il_query_int(&sql, "$estimate_rows") : 0;
    if (rows < WORTH_ESTIMATING)
        rows = il_query_int(&sql, "SELECT COUNT(*) FROM $source WHERE $within AND $wanted");
    return (uint64_t)rows;
}

/* Counting a query would run it twice. */
void il_load_estimate(il_load *load)
{
    const il_plan *plan = &load->reading.plan;
    const char *filter = load->origin.filter;
    if (!load->control || !load->control->progress || plan->idle)
        return;
    load->expected_rows = plan->rows;
    if (load->origin.table.exists && (!plan->parts || plan->scope == IL_SCOPE_ALL))
        load->expected_rows = il_load_count_rows(
            load, plan->scope == IL_SCOPE_ALL ? filter
                                              : il_join(load->cx, filter, " AND ",
                                                        il_format(load->cx, "(%s)", plan->where)));
}

void il_load_tell_drift(const il_load *load)
{
    const il_target *target = &load->target;
    IL_EACH (column, target->added)
        il_control_log(load->control, INCLOAD_LEVEL_INFO, "%s gets the column %s %s",
                       target->table.label, column->name, column->type.native);
    IL_EACH (old, target->widened)
        il_control_log(load->control, INCLOAD_LEVEL_INFO,
                       "column %s of %s is widened from %s to %s", old->name, target->table.label,
                       old->type.native,
                       il_columns_find(target->table.columns, old->name)->type.native);
    if (target->skipped)
        il_control_log(load->control, INCLOAD_LEVEL_WARNING,
                       "these columns are not loaded into %s: %s", target->table.label,
                       target->skipped);
}

void il_load_tell_outcome(const il_load *load)
{
    const uint64_t *rows = load->merge.counts.rows;
    if (rows[INCLOAD_ROWS_REJECTED])
        il_control_log(load->control, INCLOAD_LEVEL_WARNING,
                       "%" PRIu64 " rows for %s are rejected%s", rows[INCLOAD_ROWS_REJECTED],
                       load->target.table.label, load->is_dry ? "" : "; see incload_rejects");
    il_control_log(
        load->control, INCLOAD_LEVEL_INFO,
        "%s%s: %" PRIu64 " read, %" PRIu64 " inserted, %" PRIu64 " updated, %" PRIu64 " deleted",
        load->target.table.label, load->is_dry ? " (not changed)" : "", rows[INCLOAD_ROWS_READ],
        rows[INCLOAD_ROWS_INSERTED], rows[INCLOAD_ROWS_UPDATED], rows[INCLOAD_ROWS_DELETED]);
}
