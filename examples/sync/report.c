#include "report.h"

#include "flags.h"
#include "watch.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *const count_names[] = {
    [INCLOAD_ROWS_READ] = "read",           [INCLOAD_ROWS_INSERTED] = "inserted",
    [INCLOAD_ROWS_UPDATED] = "updated",     [INCLOAD_ROWS_DELETED] = "deleted",
    [INCLOAD_ROWS_UNCHANGED] = "unchanged", [INCLOAD_ROWS_REJECTED] = "rejected",
    [INCLOAD_ROWS_MISSING] = "missing",     [INCLOAD_ROWS_EXTRA] = "extra",
    [INCLOAD_ROWS_DIFFERING] = "differing",
};

static struct {
    uint64_t rows[LENGTH(count_names)];
    char lane[32];
    double seconds;
    uint64_t lag;
} total = {.lane = "none"};

void add_report(const incload_report *report)
{
    const char *statements = incload_report_get_statements(report);
    const char *lane = incload_report_get_lane(report);

    clear_progress();
    if (statements)
        fputs(statements, stderr);
    for (size_t i = 0; i < LENGTH(count_names); i++)
        total.rows[i] += incload_report_get_rows(report, (incload_count)i);
    if (strcmp(lane, "none") != 0)
        snprintf(total.lane, sizeof total.lane, "%s", lane);
    total.seconds += incload_report_get_seconds(report, INCLOAD_STEP_NONE);
    total.lag = incload_report_get_lag(report);
}

void print_total(void)
{
    size_t last = given[VERIFY] || given[REPAIR] ? INCLOAD_ROWS_DIFFERING : INCLOAD_ROWS_REJECTED;

    putchar('{');
    for (size_t i = 0; i <= last; i++)
        printf("\"%s\": %" PRIu64 ", ", count_names[i], total.rows[i]);
    printf("\"lane\": \"%s\", \"seconds\": %.6f", total.lane, total.seconds);
    if (given[LOG])
        printf(", \"lag\": %" PRIu64, total.lag);
    puts("}");
}

bool tables_differ(void)
{
    return total.rows[INCLOAD_ROWS_MISSING] > 0 || total.rows[INCLOAD_ROWS_EXTRA] > 0 ||
           total.rows[INCLOAD_ROWS_DIFFERING] > 0;
}

void print_difference(void *context, incload_count difference, size_t count,
                      const char *const *names, const char *const *values)
{
    (void)context;
    clear_progress();
    fprintf(stderr, "%s:", count_names[difference]);
    for (size_t i = 0; i < count; i++)
        fprintf(stderr, "%s %s = %s", i > 0 ? "," : "", names[i], values[i] ? values[i] : "NULL");
    fputc('\n', stderr);
}
