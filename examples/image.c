/* Image: read the recent rows that are not in the image of what was delivered, and the deletes.
 * Usage: image [SOURCE TARGET], two ODBC connection strings. It remakes the tables below.
 */
#include <incload/incload.h>

#include <stdio.h>
#include <stdlib.h>

#define SOURCE "incload_demo_leads"
#define INCREMENT "incload_demo_leads_increment"
#define TARGET "incload_demo_leads_copy"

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

static void load(incload_pipeline *pipeline, const char *change)
{
    printf("\n%s\n", change);
    check(incload_db_execute(from, change, &error));
    check(incload_pipeline_run(pipeline, NULL, &error));
    check(incload_db_query(from, "SELECT id, state, incload_operation FROM " INCREMENT, show,
                           "  increment:", &error));
    check(incload_db_query(to, "SELECT * FROM " TARGET " ORDER BY 1", show, "  target:", &error));
}

int main(int argc, char **argv)
{
    check(incload_db_open(&from, argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_open(&to, argc > 2 ? argv[2] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_execute(to, "DROP TABLE IF EXISTS " TARGET, &error));
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(incload_db_execute(
        from, "CREATE TABLE " SOURCE " (id INT PRIMARY KEY, state TEXT, stamp DATE)", &error));

    incload_source *source = incload_source_new_table(from, SOURCE);
    incload_source_add_column(source, "id", NULL);
    incload_source_add_column(source, "state", NULL);
    incload_capture *capture = incload_capture_new_image(source, "stamp");
    incload_capture_set_prune_days(capture, 7);
    incload_capture_set_view(capture, INCREMENT);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_UPSERT);
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, TARGET);

    load(pipeline, "INSERT INTO " SOURCE " VALUES (1, 'new', CURRENT_DATE)");
    load(pipeline, "INSERT INTO " SOURCE " VALUES (2, 'new', CURRENT_DATE)");
    /* The stamp stays, but the row no longer matches the image. */
    load(pipeline, "UPDATE " SOURCE " SET state = 'won' WHERE id = 1");
    load(pipeline, "DELETE FROM " SOURCE " WHERE id = 2");

    /* Only when the pipeline is retired: this removes its images, triggers and view. */
    check(incload_pipeline_uninstall(pipeline, &error));

    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_source_free(source);
    incload_db_free(to);
    incload_db_free(from);
}
