#include "pipeline/report.h"

void il_report_add(incload_report *sum, const incload_report *report)
{
    il_context *memory = &sum->object.cx;
    if (!sum->new_position)
        sum->old_position = il_copy(memory, report->old_position);
    sum->new_position = il_copy(memory, report->new_position);
    sum->skipped_columns = il_copy(memory, report->skipped_columns);
    sum->lane = report->lane;
    if (report->statements)
        sum->statements =
            il_format(memory, "%s%s", sum->statements ? sum->statements : "", report->statements);
    for (size_t i = 0; i < IL_COUNT(sum->counts.rows); i++)
        sum->counts.rows[i] += report->counts.rows[i];
    for (size_t i = 0; i < IL_STEPS; i++)
        sum->seconds[i] += report->seconds[i];
}

uint64_t incload_report_get_rows(const incload_report *report, incload_count count)
{
    return (size_t)count < IL_COUNT(report->counts.rows) ? report->counts.rows[count] : 0;
}

const char *incload_report_get_old_position(const incload_report *report)
{
    return report->old_position;
}

const char *incload_report_get_new_position(const incload_report *report)
{
    return report->new_position;
}

uint64_t incload_report_get_lag(const incload_report *report)
{
    return report->lag;
}

const char *incload_report_get_lane(const incload_report *report)
{
    return report->lane;
}

const char *incload_report_get_skipped_columns(const incload_report *report)
{
    return report->skipped_columns;
}

const char *incload_report_get_statements(const incload_report *report)
{
    return report->statements;
}

double incload_report_get_seconds(const incload_report *report, incload_step step)
{
    return (size_t)step < IL_STEPS ? report->seconds[step] : 0;
}

void incload_report_free(incload_report *report)
{
    if (il_object_release(report))
        il_object_destroy(report);
}
