/* Replace: make the target equal the source, writing only the rows that differ.
 *
 *     cc replace.c $(pkg-config --cflags --libs incload) && ./a.out [SOURCE TARGET]
 *
 * SOURCE and TARGET are ODBC connection strings. Only the two demo tables are dropped and made.
 */
#include <incload/incload.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SOURCE "incload_demo_stock"
#define TARGET "incload_demo_stock_copy"

static incload_db *from, *to;
static incload_error *error;

static void check(incload_status status)
{
    if (status != INCLOAD_OK) {
        fprintf(stderr, "%s\n", incload_error_get_message(error));
        exit(EXIT_FAILURE);
    }
}

static void print_row(void *label, size_t count, const char *const *names, const char *const *row)
{
    for (size_t i = 0; i < count; i++)
        printf("%s %s=%s", i == 0 ? (char *)label : ",", names[i], row[i] ? row[i] : "NULL");
    putchar('\n');
}

static void change_and_load(incload_pipeline *pipeline, const char *change)
{
    incload_report *report = NULL;

    printf("\n%s\n", change);
    check(incload_db_execute(from, change, &error));
    check(incload_db_query(from, "SELECT * FROM " SOURCE, print_row, "  source:", &error));
    check(incload_pipeline_run(pipeline, &report, &error));
    printf("  inserted %" PRIu64 ", updated %" PRIu64 ", deleted %" PRIu64 "\n",
           incload_report_get_rows(report, INCLOAD_ROWS_INSERTED),
           incload_report_get_rows(report, INCLOAD_ROWS_UPDATED),
           incload_report_get_rows(report, INCLOAD_ROWS_DELETED));
    check(incload_db_query(to, "SELECT * FROM " TARGET " ORDER BY 1", print_row,
                           "  target:", &error));
    incload_report_free(report);
}

int main(int argc, char **argv)
{
    check(incload_db_open(&from, argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_open(&to, argc > 2 ? argv[2] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_execute(to, "DROP TABLE IF EXISTS " TARGET, &error));
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(incload_db_execute(
        from, "CREATE TABLE " SOURCE " (id INT PRIMARY KEY, item TEXT, units INT)", &error));

    incload_source *source = incload_source_new_table(from, SOURCE);
    incload_capture *capture = incload_capture_new_full(source);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_REPLACE);
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, TARGET);

    change_and_load(pipeline, "INSERT INTO " SOURCE " VALUES (1, 'tea', 40), (2, 'rice', 15)");
    change_and_load(pipeline, "UPDATE " SOURCE " SET units = 35 WHERE id = 1");
    change_and_load(pipeline, "DELETE FROM " SOURCE " WHERE id = 2");

    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_source_free(source);
    incload_db_free(to);
    incload_db_free(from);
    return EXIT_SUCCESS;
}
