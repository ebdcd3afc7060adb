/* Drift and dry run: see what a new source column would do to the target, and then load it.
 * Usage: drift [SOURCE TARGET], two ODBC connection strings. It remakes the tables below.
 */
#include <incload/incload.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SOURCE "incload_demo_parts"
#define TARGET "incload_demo_parts_copy"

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

static void change(const char *statement)
{
    printf("\n%s\n", statement);
    check(incload_db_execute(from, statement, &error));
}

static void load(incload_pipeline *pipeline)
{
    check(incload_pipeline_run(pipeline, NULL, &error));
    check(incload_db_query(to, "SELECT * FROM " TARGET " ORDER BY 1", show, "  target:", &error));
}

static void load_strictly(incload_pipeline *pipeline)
{
    incload_pipeline_set_drift(pipeline, INCLOAD_DRIFT_REFUSE);
    incload_status status = incload_pipeline_run(pipeline, NULL, &error);
    if (status == INCLOAD_ERROR_STATE) {
        printf("  refused: %s\n", incload_error_get_message(error));
        incload_error_free(error);
        error = NULL;
    } else {
        check(status);
    }
    incload_pipeline_set_drift(pipeline, INCLOAD_DRIFT_OWN_TABLES);
}

static void rehearse(incload_pipeline *pipeline)
{
    incload_report *report = NULL;

    incload_pipeline_set_dry_run(pipeline, true);
    check(incload_pipeline_run(pipeline, &report, &error));
    fputs(incload_report_get_statements(report), stdout);
    printf("  would update: %" PRIu64 "\n", incload_report_get_rows(report, INCLOAD_ROWS_UPDATED));
    incload_report_free(report);
    incload_pipeline_set_dry_run(pipeline, false);
    check(incload_db_query(to, "SELECT * FROM " TARGET " ORDER BY 1", show, "  still:", &error));
}

int main(int argc, char **argv)
{
    check(incload_db_open(&from, argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_open(&to, argc > 2 ? argv[2] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_execute(to, "DROP TABLE IF EXISTS " TARGET, &error));
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(incload_db_execute(from, "CREATE TABLE " SOURCE " (id INT PRIMARY KEY, stamp DATE)",
                             &error));

    incload_source *source = incload_source_new_table(from, SOURCE);
    incload_watermark *mark = incload_watermark_new("stamp");
    incload_capture *capture = incload_capture_new_watermark(source, mark);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_UPSERT);
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, TARGET);

    change("INSERT INTO " SOURCE " VALUES (1, '2024-01-01'), (2, '2024-03-01')");
    load(pipeline);

    /* No stamp moves, yet the column is filled in for the rows that are already loaded. */
    change("ALTER TABLE " SOURCE " ADD COLUMN colour VARCHAR(9) DEFAULT 'grey'");
    load_strictly(pipeline);
    rehearse(pipeline);
    load(pipeline);

    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_watermark_free(mark);
    incload_source_free(source);
    incload_db_free(to);
    incload_db_free(from);
}
