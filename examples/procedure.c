/* Stored procedure: load its result, and pass it the watermark.
 * Usage: procedure SOURCE [TARGET], two ODBC connection strings. It remakes the tables below.
 * SOURCE is a PostgreSQL, MariaDB or MySQL database.
 */
#include <incload/incload.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SOURCE "incload_demo_bills"
#define ROUTINE "incload_demo_changed_bills"
#define TARGET "incload_demo_bills_copy"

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

static void note_postgres(void *flag, size_t count, const char *const *names,
                          const char *const *row)
{
    (void)names;
    *(bool *)flag = count == 1 && strstr(row[0], "PostgreSQL");
}

static void make_routine(void)
{
    static const char for_postgres[] =
        "CREATE OR REPLACE FUNCTION " ROUTINE
        "(since DATE)"
        "  RETURNS TABLE (id INT, due INT, stamp DATE) LANGUAGE sql"
        "  AS 'SELECT id, total - paid, stamp FROM " SOURCE " WHERE stamp >= since'";
    static const char for_mariadb[] =
        "CREATE PROCEDURE " ROUTINE
        "(since DATE)"
        "  SELECT id, total - paid AS due, stamp FROM " SOURCE " WHERE stamp >= since";
    bool is_postgres = false;

    check(incload_db_query(from, "SELECT version()", note_postgres, &is_postgres, &error));
    if (!is_postgres)
        check(incload_db_execute(from, "DROP PROCEDURE IF EXISTS " ROUTINE, &error));
    check(incload_db_execute(from, is_postgres ? for_postgres : for_mariadb, &error));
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
    if (argc < 2) {
        fputs("procedure: give the connection string of a PostgreSQL or MariaDB source\n", stderr);
        return EXIT_FAILURE;
    }
    check(incload_db_open(&from, argv[1], &error));
    check(incload_db_open(&to, argc > 2 ? argv[2] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_execute(to, "DROP TABLE IF EXISTS " TARGET, &error));
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(incload_db_execute(
        from, "CREATE TABLE " SOURCE " (id INT, total INT, paid INT, stamp DATE)", &error));
    make_routine();

    incload_source *source = incload_source_new_procedure(from, ROUTINE "(:low)");
    incload_watermark *mark = incload_watermark_new("stamp");
    incload_capture *capture = incload_capture_new_watermark(source, mark);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_UPSERT);
    incload_strategy_add_key(strategy, "id");
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, TARGET);

    load(pipeline, "INSERT INTO " SOURCE " VALUES (1, 90, 0, '2024-03-01')");
    load(pipeline, "INSERT INTO " SOURCE " VALUES (2, 40, 0, '2024-03-02')");
    load(pipeline, "UPDATE " SOURCE " SET paid = 60, stamp = '2024-03-03' WHERE id = 1");

    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_watermark_free(mark);
    incload_source_free(source);
    incload_db_free(to);
    incload_db_free(from);
}
