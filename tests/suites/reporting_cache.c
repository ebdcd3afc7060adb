/* A whole job: a cache of MariaDB's orders joined to their customers.
 *
 * One pipeline polls by update time and follows the customers. Another overwrites the last 30 days
 * each night, which catches what left no trace. A repair catches the same in older orders.
 */
#include "suites.h"

#define JOINED_ORDERS                                                                              \
    "SELECT o.id, o.customer_id, c.name AS customer, o.total, o.ordered_on, o.updated_at"          \
    " FROM orders o JOIN customers c ON c.id = o.customer_id"
#define CACHE .query = JOINED_ORDERS, .key = "id", .into = "cache", .compare = "id,customer,total"

static const settings customers = {
    .table = "customers", .choose = "id=customer_id", .cursor = "updated_at"};
static const settings polling = {CACHE, .name = "polling", .cursor = "updated_at",
                                 .related = &customers};
static const settings nightly = {CACHE, .name = "nightly", .algorithm = INCLOAD_OVERWRITE,
                                 .window = "ordered_on", .last = "30"};

static void open_the_shop(fixture *f)
{
    database_run(
        f->source,
        "CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(40), updated_at @STAMP);\n"
        "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, total DECIMAL(10,2),"
        " ordered_on DATE, updated_at @STAMP, INDEX (customer_id), INDEX (updated_at))");
    rows_insert(f->source, "customers", "1,ann,2019-06-01 09:00:00; 2,bob,2019-12-01 09:00:00");
    rows_insert(f->source, "orders",
                "1,1,10,2019-06-01,2019-06-01 09:00:00; 2,2,20,2019-07-01,2019-07-01 09:00:00;"
                "3,1,30,2019-12-20,2019-12-20 09:00:00; 4,2,40,2019-12-21,2019-12-21 09:00:00;"
                "5,2,50.25,@d1,@09:00");
}

/* The text is the day of the run. */
static void step_run(fixture *f, const step *self)
{
    f->settings = *self->settings;
    fixture_restart(f);
    fixture_set_time(f, self->text);
    fixture_load(f);
    expect_target(f, self->detail);
}

static void repair_the_old_orders(fixture *f)
{
    incload_report *report = NULL;
    expect_success(incload_pipeline_repair(fixture_new_pipeline(f, polling), NULL, NULL, &report,
                                           &last_error));
    expect_counts(keep_report(report), "inserted 0, updated 0, deleted 1");
    database_run(f->source, "CREATE TABLE expected AS " JOINED_ORDERS);
    expect_copy(f->target, "cache", f->source, "expected");
}

#define POLL(rows) STEP(step_run, .settings = &polling, .detail = (rows))
#define NIGHT(day, rows) STEP(step_run, .settings = &nightly, .text = (day), .detail = (rows))

static const scenario scenarios[] = {
    {"a reporting cache of orders and their customers",
     ALL_PAIRS | ONE_HANDLE | FROM_MARIADB,
     DEFAULTS,
     {
         CALL(open_the_shop),
         POLL("1,ann,10; 2,bob,20; 3,ann,30; 4,bob,40; 5,bob,50.25"),
         NIGHT("@d1", "1,ann,10; 2,bob,20; 3,ann,30; 4,bob,40; 5,bob,50.25"),
         COUNTS("inserted 0, updated 0, deleted 0"),

         IN_SOURCE("UPDATE orders SET total = 21, updated_at = '@d2 10:00:00' WHERE id = 2;\n"
                   "INSERT INTO orders VALUES (6, 2, 60, '@d2', '@d2 11:00:00');\n"
                   "UPDATE customers SET name = 'amy', updated_at = '@d2 12:00:00' WHERE id = 1"),
         POLL("1,amy,10; 2,bob,21; 3,amy,30; 4,bob,40; 5,bob,50.25; 6,bob,60"),
         COUNTS("inserted 1, updated 3"),

         IN_SOURCE("DELETE FROM orders WHERE id IN (1, 4);\n"
                   "UPDATE orders SET total = 33 WHERE id = 3"),
         POLL("1,amy,10; 2,bob,21; 3,amy,30; 4,bob,40; 5,bob,50.25; 6,bob,60"),
         LANE("none"),
         NIGHT("@d2", "1,amy,10; 2,bob,21; 3,amy,33; 5,bob,50.25; 6,bob,60"),
         COUNTS("read 3, updated 1, deleted 1"),
         POLL("1,amy,10; 2,bob,21; 3,amy,33; 5,bob,50.25; 6,bob,60"),
         LANE("none"),
         CALL(repair_the_old_orders),
     }},
};

void add_reporting_cache_tests(void)
{
    add_group((group){GROUP("whole jobs", scenarios)});
}
