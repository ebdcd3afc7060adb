/* Transforms and rejects: rename, compute and mask columns, drop some rows and set bad ones aside.
 * Usage: transform [SOURCE TARGET], two ODBC connection strings. It remakes the tables below.
 */
#include <incload/incload.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SOURCE "incload_demo_carts"
#define TARGET "incload_demo_carts_clean"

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

static void keep_only_the_domain(void *context, incload_block *block)
{
    size_t buyer = incload_block_find_column(block, "buyer");

    (void)context;
    for (size_t row = 0; row < incload_block_get_row_count(block); row++) {
        const char *address = incload_block_get_text(block, row, buyer, NULL);
        const char *at = address ? strchr(address, '@') : NULL;

        if (!at)
            incload_block_reject_row(block, row, "not an address");
        else if (strcmp(at, "@shop.test") == 0)
            incload_block_drop_row(block, row);
        else
            incload_block_set_text(block, row, buyer, at + 1, INCLOAD_TERMINATED);
    }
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
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(incload_db_execute(
        from, "CREATE TABLE " SOURCE " (id INT PRIMARY KEY, email TEXT, price INT, n INT)",
        &error));

    incload_source *source = incload_source_new_table(from, SOURCE);
    incload_source_add_column(source, "id", NULL);
    incload_source_add_column(source, "email", "buyer");
    incload_source_add_expression(source, "total", "price * n");
    incload_source_add_constant(source, "shop", INCLOAD_TYPE_TEXT, "north");
    incload_capture *capture = incload_capture_new_full(source);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_REPLACE);
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, TARGET);
    incload_pipeline_set_transform(pipeline, keep_only_the_domain, NULL);
    incload_pipeline_set_reject_limit(pipeline, 10);

    load(pipeline,
         "INSERT INTO " SOURCE " VALUES (1, 'a@one.test', 5, 2), (2, 'b@two.test', 7, 3)");
    load(pipeline, "INSERT INTO " SOURCE " VALUES (3, 'probe@shop.test', 1, 1)");
    /* A rejected row is not a delete: the target keeps what it has for key 2. */
    load(pipeline, "UPDATE " SOURCE " SET email = 'unknown', n = 4 WHERE id = 2");
    check(incload_db_query(
        to, "SELECT row_key, reason FROM incload_rejects WHERE target LIKE '%" TARGET "%'", show,
        "  rejected:", &error));

    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_source_free(source);
    incload_db_free(to);
    incload_db_free(from);
}
