/* Log: read PostgreSQL's own log, so that the source needs neither a stamp nor a trigger.
 * Usage: log SOURCE [TARGET], two ODBC connection strings. It remakes the tables below.
 * SOURCE is a PostgreSQL server with wal_level = logical, and a role with REPLICATION.
 */
#include <incload/incload.h>

#include <stdio.h>
#include <stdlib.h>

#define SOURCE "incload_demo_seats"
#define TARGET "incload_demo_seats_copy"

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

/* A run takes a bounded step through the log, so a long backlog takes several. */
static void catch_up(incload_pipeline *pipeline)
{
    uint64_t lag;

    do {
        incload_report *report = NULL;

        check(incload_pipeline_run(pipeline, &report, &error));
        printf("  position: %s\n", incload_report_get_new_position(report));
        lag = incload_report_get_lag(report);
        incload_report_free(report);
    } while (lag > 0);
}

static void load(incload_pipeline *pipeline, const char *change)
{
    printf("\n%s\n", change);
    check(incload_db_execute(from, change, &error));
    catch_up(pipeline);
    check(incload_db_query(to, "SELECT * FROM " TARGET " ORDER BY 1", show, "  target:", &error));
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("log: give the connection string of a PostgreSQL database\n", stderr);
        return EXIT_FAILURE;
    }
    check(incload_db_open(&from, argv[1], &error));
    check(incload_db_open(&to, argc > 2 ? argv[2] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_execute(to, "DROP TABLE IF EXISTS " TARGET, &error));
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(incload_db_execute(from, "CREATE TABLE " SOURCE " (id INT PRIMARY KEY, guest TEXT)",
                             &error));

    incload_source *source = incload_source_new_table(from, SOURCE);
    incload_capture *capture = incload_capture_new_log(source, "incload_demo");
    incload_strategy *strategy = incload_strategy_new(INCLOAD_UPSERT);
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, TARGET);

    load(pipeline, "INSERT INTO " SOURCE " VALUES (1, 'ant'), (2, 'bee'), (3, 'cat')");
    load(pipeline, "UPDATE " SOURCE " SET guest = 'asp' WHERE id = 1");
    load(pipeline, "UPDATE " SOURCE " SET id = 4 WHERE id = 2");
    load(pipeline, "DELETE FROM " SOURCE " WHERE id = 3");

    /* A slot that nobody reads keeps the server's log until the disk is full, so drop it. */
    check(incload_pipeline_uninstall(pipeline, &error));

    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_source_free(source);
    incload_db_free(to);
    incload_db_free(from);
}
