/* Verify and repair: find what a watermark cannot see, such as hard deletes, and mend it.
 * Usage: verify [SOURCE TARGET], two ODBC connection strings. It remakes the tables below.
 */
#include <incload/incload.h>

#include <stdio.h>
#include <stdlib.h>

#define SOURCE "incload_demo_members"
#define TARGET "incload_demo_members_copy"

static incload_db *from, *to;
static incload_error *error;

static void check(incload_status status)
{
    if (status != INCLOAD_OK) {
        fprintf(stderr, "%s\n", incload_error_get_message(error));
        exit(EXIT_FAILURE);
    }
}

static void show(void *label, size_t count, const char *const *names, const char *const *row)
{
    for (size_t i = 0; i < count; i++)
        printf("%s %s=%s", i == 0 ? (char *)label : ",", names[i], row[i] ? row[i] : "NULL");
    putchar('\n');
}

static void list_key(void *context, incload_count difference, size_t count,
                     const char *const *names, const char *const *values)
{
    char *label = difference == INCLOAD_ROWS_MISSING ? "  missing:"
                  : difference == INCLOAD_ROWS_EXTRA ? "  extra:"
                                                     : "  differing:";

    (void)context;
    show(label, count, names, values);
}

static bool is_equal(incload_pipeline *pipeline)
{
    incload_report *report = NULL;

    check(incload_pipeline_verify(pipeline, list_key, NULL, &report, &error));
    uint64_t differences = incload_report_get_rows(report, INCLOAD_ROWS_MISSING) +
                           incload_report_get_rows(report, INCLOAD_ROWS_EXTRA) +
                           incload_report_get_rows(report, INCLOAD_ROWS_DIFFERING);
    incload_report_free(report);
    return differences == 0;
}

static void load(incload_pipeline *pipeline, const char *change)
{
    printf("\n%s\n", change);
    check(incload_db_execute(from, change, &error));
    check(incload_pipeline_run(pipeline, NULL, &error));
    check(incload_db_query(to, "SELECT * FROM " TARGET " ORDER BY 1", show, "  target:", &error));
}

int main(int argc, char **argv)
{
    check(incload_db_open(&from, argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_open(&to, argc > 2 ? argv[2] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_execute(to, "DROP TABLE IF EXISTS " TARGET, &error));
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(incload_db_execute(from, "CREATE TABLE " SOURCE " (id INT PRIMARY KEY, n INT, day DATE)",
                             &error));

    incload_source *source = incload_source_new_table(from, SOURCE);
    incload_watermark *mark = incload_watermark_new("day");
    incload_capture *capture = incload_capture_new_watermark(source, mark);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_UPSERT);
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, TARGET);

    load(pipeline, "INSERT INTO " SOURCE " VALUES (1, 10, '2024-01-01'), (2, 20, '2024-01-01')");
    load(pipeline, "INSERT INTO " SOURCE " VALUES (3, 30, '2024-03-01')");
    /* These three lie far behind the watermark. */
    load(pipeline, "DELETE FROM " SOURCE " WHERE id = 1");
    load(pipeline, "UPDATE " SOURCE " SET n = 21 WHERE id = 2");
    load(pipeline, "INSERT INTO " SOURCE " VALUES (4, 40, '2023-01-01')");

    puts("\nVerify, and repair");
    if (!is_equal(pipeline))
        check(incload_pipeline_repair(pipeline, NULL, NULL, NULL, &error));
    printf("  equal: %s\n", is_equal(pipeline) ? "yes" : "no");
    check(incload_db_query(to, "SELECT * FROM " TARGET " ORDER BY 1", show, "  target:", &error));

    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_watermark_free(mark);
    incload_source_free(source);
    incload_db_free(to);
    incload_db_free(from);
}
