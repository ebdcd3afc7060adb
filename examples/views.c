/* Views: read a subscription's windows with your own SQL, and with no pipeline.
 * Usage: views [SOURCE], an ODBC connection string. It remakes the table below.
 */
#include <incload/incload.h>

#include <stdio.h>
#include <stdlib.h>

#define SOURCE "incload_demo_rooms"
#define VIEW "incload_demo_room_changes"

static incload_db *from;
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

static void read_window(incload_subscription *subscription, const char *change)
{
    const char *query = "SELECT incload_operation, id, beds FROM " VIEW " ORDER BY incload_order";

    printf("\n%s\n", change);
    check(incload_db_execute(from, change, &error));
    check(incload_subscription_extend(subscription, &error));
    check(incload_db_query(from, query, show, "  window:", &error));
    check(incload_subscription_purge(subscription, &error));
}

int main(int argc, char **argv)
{
    check(incload_db_open(&from, argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(
        incload_db_execute(from, "CREATE TABLE " SOURCE " (id INT PRIMARY KEY, beds INT)", &error));

    incload_source *source = incload_source_new_table(from, SOURCE);
    incload_change_set *set = incload_change_set_new(from, "demo_rooms");
    incload_change_set_add_table(set, source, INCLOAD_VALUES_NEW);
    check(incload_change_set_publish(set, &error));

    incload_subscription *subscription = incload_subscription_new(set, "front_desk");
    incload_subscription_add_view(subscription, source, VIEW);
    check(incload_subscription_activate(subscription, &error));

    read_window(subscription, "INSERT INTO " SOURCE " VALUES (1, 2)");
    read_window(subscription, "UPDATE " SOURCE " SET beds = 3");
    read_window(subscription, "DELETE FROM " SOURCE);

    /* Only when the set is retired: this removes its triggers, changes, subscriptions and views. */
    check(incload_change_set_drop(set, &error));

    incload_subscription_free(subscription);
    incload_change_set_free(set);
    incload_source_free(source);
    incload_db_free(from);
}
