/* History from daily deltas with deletes: a flagged row closes its key, which may come back.
 * Usage: history-deletes [SOURCE TARGET], two ODBC connection strings. It remakes the tables below.
 */
#include <incload/incload.h>

#include <stdio.h>
#include <stdlib.h>

#define SOURCE "incload_demo_seats"
#define TARGET "incload_demo_seats_history"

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

static void load(incload_pipeline *pipeline, const char *batch, const char *change)
{
    printf("\nbatch %s: %s\n", batch, change);
    check(incload_db_execute(from, change, &error));
    check(incload_db_query(from, "SELECT * FROM " SOURCE, show, "  source:", &error));
    incload_pipeline_set_batch(pipeline, batch);
    check(incload_pipeline_run(pipeline, NULL, &error));
    check(incload_db_query(to, "SELECT * FROM " TARGET " ORDER BY 1,3", show, "  target:", &error));
}

int main(int argc, char **argv)
{
    check(incload_db_open(&from, argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_open(&to, argc > 2 ? argv[2] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_execute(to, "DROP TABLE IF EXISTS " TARGET, &error));
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(incload_db_execute(from, "CREATE TABLE " SOURCE " (id INT, seats INT, op TEXT, day INT)",
                             &error));

    incload_source *source = incload_source_new_table(from, SOURCE);
    incload_source_set_delete_flag(source, "op", "D");
    incload_capture *capture = incload_capture_new_batch(source, "day");
    incload_strategy *strategy = incload_strategy_new(INCLOAD_HISTORY_DELETES);
    incload_strategy_add_key(strategy, "id");
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, TARGET);

    load(pipeline, "20240301", "INSERT INTO " SOURCE " VALUES (1, 10, 'I', 20240301)");
    load(pipeline, "20240303", "INSERT INTO " SOURCE " VALUES (1, 10, 'D', 20240303)");
    load(pipeline, "20240305", "INSERT INTO " SOURCE " VALUES (1, 30, 'I', 20240305)");
    /* A late change ends at the delete that follows it. */
    load(pipeline, "20240302", "INSERT INTO " SOURCE " VALUES (1, 20, 'U', 20240302)");

    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_source_free(source);
    incload_db_free(to);
    incload_db_free(from);
}
