/* The shortest whole program: keep a copy of the table `orders`, by its column `updated_at`.
 * Usage: minimal SOURCE TARGET, two ODBC connection strings. It makes or updates `dw_orders`.
 */
#include <incload/incload.h>

#include <stdio.h>
#include <stdlib.h>

static void load_orders(incload_db *crm, incload_db *warehouse, incload_error **error)
{
    incload_source *orders = incload_source_new_table(crm, "orders");
    incload_watermark *mark = incload_watermark_new("updated_at");
    incload_capture *changes = incload_capture_new_watermark(orders, mark);
    incload_strategy *upsert = incload_strategy_new(INCLOAD_UPSERT);
    incload_pipeline *load = incload_pipeline_new(changes, upsert, warehouse, "dw_orders");

    if (incload_pipeline_run(load, NULL, error) == INCLOAD_OK)
        puts("dw_orders is up to date");

    incload_pipeline_free(load);
    incload_strategy_free(upsert);
    incload_capture_free(changes);
    incload_watermark_free(mark);
    incload_source_free(orders);
}

int main(int argc, char **argv)
{
    incload_db *crm = NULL, *warehouse = NULL;
    incload_error *error = NULL;

    if (argc != 3) {
        fputs("minimal: give the connection strings of the source and the target\n", stderr);
        return EXIT_FAILURE;
    }
    if (incload_db_open(&crm, argv[1], &error) == INCLOAD_OK &&
        incload_db_open(&warehouse, argv[2], &error) == INCLOAD_OK)
        load_orders(crm, warehouse, &error);
    incload_db_free(warehouse);
    incload_db_free(crm);
    if (!error)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", incload_error_get_message(error));
    incload_error_free(error);
    return EXIT_FAILURE;
}
