/* Related tables: keep a wide table of orders with their customers right when either changes.
 * Usage: related-tables [SOURCE TARGET], two ODBC connection strings. It remakes the tables below.
 */
#include <incload/incload.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define ORDERS "incload_demo_sales"
#define CUSTOMERS "incload_demo_buyers"
#define TARGET "incload_demo_sales_wide"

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

static void make_tables(void)
{
    static const char *const statements[] = {
        "DROP TABLE IF EXISTS " ORDERS,
        "DROP TABLE IF EXISTS " CUSTOMERS,
        "CREATE TABLE " CUSTOMERS " (id INT PRIMARY KEY, city TEXT, stamp DATE)",
        "CREATE TABLE " ORDERS " (id INT PRIMARY KEY, customer_id INT, stamp DATE)",
        "INSERT INTO " CUSTOMERS " VALUES (7, 'Oslo', '2024-01-01'), (8, 'Rome', '2024-02-01')",
    };

    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++)
        check(incload_db_execute(from, statements[i], &error));
    check(incload_db_execute(to, "DROP TABLE IF EXISTS " TARGET, &error));
}

/* Takes over the caller's reference to the source. */
static incload_capture *watch(incload_source *source)
{
    incload_watermark *mark = incload_watermark_new("stamp");
    incload_capture *capture = incload_capture_new_watermark(source, mark);

    incload_watermark_free(mark);
    incload_source_free(source);
    return capture;
}

static void load(incload_pipeline *pipeline, const char *change)
{
    incload_report *report = NULL;

    printf("\n%s\n", change);
    check(incload_db_execute(from, change, &error));
    check(incload_pipeline_run(pipeline, &report, &error));
    printf("  read: %" PRIu64 "\n", incload_report_get_rows(report, INCLOAD_ROWS_READ));
    incload_report_free(report);
    check(incload_db_query(to, "SELECT * FROM " TARGET " ORDER BY 1", show, "  target:", &error));
}

int main(int argc, char **argv)
{
    check(incload_db_open(&from, argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_open(&to, argc > 2 ? argv[2] : "Driver=SQLite3;Database=:memory:", &error));
    make_tables();

    incload_source *wide = incload_source_new_query(from,
                                                    "SELECT o.id, o.customer_id, c.city, o.stamp"
                                                    "  FROM " ORDERS " o JOIN " CUSTOMERS
                                                    " c ON c.id = o.customer_id");
    incload_source *customers = incload_source_new_table(from, CUSTOMERS);
    /* The join: a customer's id is the wide row's customer_id. */
    incload_source_add_column(customers, "id", "customer_id");

    incload_capture *capture = watch(wide);
    incload_capture *related = watch(customers);
    incload_capture_add_related(capture, related);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_UPSERT);
    incload_strategy_add_key(strategy, "id");
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, TARGET);

    load(pipeline, "INSERT INTO " ORDERS " VALUES (1, 7, '2024-03-01'), (2, 8, '2024-02-10')");
    load(pipeline, "INSERT INTO " ORDERS " VALUES (3, 7, '2024-03-03')");
    /* No order changes, yet this customer's two are read again. */
    load(pipeline, "UPDATE " CUSTOMERS " SET city = 'Lima', stamp = '2024-03-04' WHERE id = 7");

    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(related);
    incload_capture_free(capture);
    incload_db_free(to);
    incload_db_free(from);
}
