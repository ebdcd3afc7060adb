/* Subscription: triggers record each change, and two subscribers read them at their own pace.
 * Usage: subscription [SOURCE TARGET], two ODBC connection strings. It remakes the tables below.
 */
#include <incload/incload.h>

#include <stdio.h>
#include <stdlib.h>

#define SOURCE "incload_demo_stock"
#define TARGET "incload_demo_stock_copy"
#define TRAIL "incload_demo_stock_trail"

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

static incload_pipeline *subscribe(incload_change_set *set, incload_source *source,
                                   incload_algorithm algorithm, const char *table)
{
    incload_subscription *subscription = incload_subscription_new(set, table);
    incload_capture *capture = incload_capture_new_subscription(source, subscription);
    incload_strategy *strategy = incload_strategy_new(algorithm);
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, table);

    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_subscription_free(subscription);
    return pipeline;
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
    check(incload_db_execute(to, "DROP TABLE IF EXISTS " TRAIL, &error));
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(incload_db_execute(from, "CREATE TABLE " SOURCE " (id INT PRIMARY KEY, n INT)", &error));

    incload_source *source = incload_source_new_table(from, SOURCE);
    incload_change_set *set = incload_change_set_new(from, "demo_stock");
    incload_change_set_add_table(set, source, INCLOAD_VALUES_NEW);
    check(incload_change_set_publish(set, &error));

    incload_pipeline *copy = subscribe(set, source, INCLOAD_UPSERT, TARGET);
    incload_pipeline *trail = subscribe(set, source, INCLOAD_APPEND, TRAIL);

    /* A subscriber's changes are kept from its first run on, which reads the whole table. */
    load(copy, "INSERT INTO " SOURCE " VALUES (1, 10)");
    check(incload_pipeline_run(trail, NULL, &error));

    load(copy, "INSERT INTO " SOURCE " VALUES (2, 20)");
    load(copy, "UPDATE " SOURCE " SET n = 19 WHERE id = 2");
    load(copy, "DELETE FROM " SOURCE " WHERE id = 1");

    puts("\nThe audit trail is behind, and then catches up");
    check(incload_change_set_read_status(set, show, "  status:", &error));
    check(incload_pipeline_run(trail, NULL, &error));
    check(incload_db_query(to,
                           "SELECT incload_operation, id, n FROM " TRAIL " ORDER BY incload_order",
                           show, "  trail:", &error));

    /* Only when the set is retired: this removes its triggers, changes and subscriptions. */
    check(incload_change_set_drop(set, &error));

    incload_pipeline_free(trail);
    incload_pipeline_free(copy);
    incload_change_set_free(set);
    incload_source_free(source);
    incload_db_free(to);
    incload_db_free(from);
}
