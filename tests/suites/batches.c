/* Upsert, replace and append by batch, in any order. */
#include "suites.h"

#include "support/shorthand.h"

static incload_status run_batches(fixture *f, const char *range, incload_report **report)
{
    list ends = text_split(expand(f->source, range), "..");
    EXPECT(ends.count == 2);
    return incload_pipeline_run_batches(fixture_pipeline(f), ends.items[0], ends.items[1], report,
                                        &last_error);
}

static void step_load_batches(fixture *f, const step *self)
{
    incload_report *report = NULL;
    expect_success(run_batches(f, self->text, &report));
    f->report = keep_report(report);
    expect_no_stage(f);
    expect_target(f, self->detail);
}

static void step_batches_refused(fixture *f, const step *self)
{
    incload_report *report = NULL;
    expect_failure(run_batches(f, self->text, &report), (incload_status)self->number, self->detail);
    EXPECT(report == NULL);
}

#define LOAD_BATCHES(range, rows) STEP(step_load_batches, .text = (range), .detail = (rows))
#define BATCHES_REFUSED(range, status, words)                                                      \
    STEP(step_batches_refused, .text = (range), .number = (status), .detail = (words))

static size_t rows_in_ledger(fixture *f)
{
    list ledgers = database_list_tables_mentioning(f->target, "incload_ledger");
    EXPECT(ledgers.count == 1);
    return rows_of_table(f->target, ledgers.items[0], NULL).count;
}

static void load_and_expect_a_smaller_ledger(fixture *f)
{
    size_t before = rows_in_ledger(f);
    fixture_load(f);
    EXPECT(rows_in_ledger(f) < before);
}

#define SPELLINGS                                                                                  \
    "1,a,@d2 10:00:00; 2,a,@d2T10:00:00; 3,a,@d2T10:00:00Z; 4,a,@d2 10:00; 5,a,@d2 10:00:00.000"

static const scenario scenarios[] = {
    {"a later row that another has written stays",
     BOTH_DIALECTS,
     {BY_BATCH},
     {
         GIVEN("@d1", "1,a; 2,a"),
         IN_TARGET("UPDATE loaded SET name = 'x', day = '@d5' WHERE id = 1"),
         OFFER("@d2", "1,b; 2,b"),
         LOAD("1,x,@d5; 2,b,@d2"),
     }},
    {"upsert keeps each key's latest row, and falls back when that is withdrawn",
     ALL_ROUTES,
     {BY_BATCH},
     {
         GIVEN("@d3", "1,c; 3,c; 4,c"),
         GIVEN("@d2", "1,b"),
         OFFER("@d1", "1,a; 2,a"),
         LOAD("1,c,@d3; 2,a,@d1; 3,c,@d3; 4,c,@d3"),
         COUNTS("read 2, inserted 1, updated 0, deleted 0, unchanged 1"),
         LOAD_NOTHING,
         IN_SOURCE("DELETE FROM items"),
         RESTART,
         OFFER("@d3", "4,c"),
         LOAD("1,b,@d2; 2,a,@d1; 4,c,@d3"),
         COUNTS("read 1, inserted 0, updated 1, deleted 1, unchanged 1"),
     }},
    {"a batch that the source has purged is not withdrawn unless allowed",
     BOTH_DIALECTS,
     {BY_BATCH},
     {
         GIVEN("@d1", "1,a; 2,a"),
         GIVEN("@d2", "1,b"),
         OFFER("@d3", ""),
         LOAD_NOTHING,
         OFFER("@d1", ""),
         REFUSED(INCLOAD_ERROR_DATA, "empty"),
         ALLOW_EMPTY,
         LOAD("1,b,@d2"),
     }},
    {"an older batch does not revive a deleted key",
     BOTH_DIALECTS,
     {BY_BATCH, FLAGGED},
     {
         GIVEN("@d2", "1,b,D; 2,b,I"),
         OFFER("@d1", "1,a,I; 2,a,D"),
         LOAD("2,b,I,@d2"),
         OFFER("@d2", "3,b,I"),
         LOAD("1,a,I,@d1; 3,b,I,@d2"),
     }},
    {"soft deletes",
     BOTH_DIALECTS,
     {BY_BATCH, FLAGGED, .deletes = INCLOAD_DELETES_SOFT},
     {
         GIVEN("@d2", "1,b,D"),
         OFFER("@d1", "1,a,I"),
         LOAD("1,b,D,@d2,1"),
         REWIND("@d2", "1,a,I,@d1,0"),
     }},
    {"replace equals the latest batch",
     ALL_PAIRS | GENERIC,
     {BY_BATCH, .algorithm = INCLOAD_REPLACE},
     {
         GIVEN("@d1", "1,a; 2,a"),
         OFFER("@d3", "2,c; 3,c"),
         LOAD("2,c,@d3; 3,c,@d3"),
         COUNTS("inserted 1, updated 1, deleted 1"),
         OFFER("@d2", "1,b; 4,b"),
         LOAD_NOTHING,
         OFFER("@d4", ""),
         REFUSED(INCLOAD_ERROR_DATA, "empty"),
         REWIND("@d3", "1,b,@d2; 4,b,@d2"),
     }},
    {"append replaces a batch's rows",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .batch = "day"},
     {
         GIVEN("@d2", "1,a"),
         OFFER("@d1", "1,a; 1,a; 2,NULL"),
         LOAD("1,a,@d1; 1,a,@d1; 2,NULL,@d1; 1,a,@d2"),
         LOAD("1,a,@d1; 1,a,@d1; 2,NULL,@d1; 1,a,@d2"),
         OFFER("@d1", "1,a; 3,c"),
         LOAD("1,a,@d1; 3,c,@d1; 1,a,@d2"),
         OFFER("@d1", ""),
         REFUSED(INCLOAD_ERROR_DATA, "empty"),
         REWIND("@d2", "1,a,@d1; 3,c,@d1"),
         COUNTS("deleted 1"),
     }},
    {"a rewind brings back the earlier rows",
     BOTH_DIALECTS,
     {BY_BATCH},
     {
         GIVEN("@d1", "1,a"),
         GIVEN("@d3", "1,c; 2,c"),
         GIVEN("@d4", "1,d"),
         REWIND("@d2", "1,a,@d1"),
         COUNTS("inserted 0, updated 1, deleted 1"),
         OFFER("@d2", "1,b; 2,b"),
         LOAD("1,b,@d2; 2,b,@d2"),
     }},
    {"a horizon prunes the ledger, but not what a withdrawal needs",
     BOTH_DIALECTS,
     {BY_BATCH},
     {
         GIVEN("@d1", "1,a; 2,a; 3,a"),
         GIVEN("@d2", "1,b; 2,b; 3,b"),
         GIVEN("@d3", "1,c; 2,c; 3,c"),
         HORIZON("@d3"),
         CALL(load_and_expect_a_smaller_ledger),
         AT("@d2"),
         REFUSED(INCLOAD_ERROR_DATA, "horizon"),
         OFFER("@d3", "1,c"),
         LOAD("1,c,@d3; 2,b,@d2; 3,b,@d2"),
     }},
    {"each partition has its own batches",
     BOTH_DIALECTS,
     {BY_BATCH, .partition = "name=n"},
     {
         GIVEN("@d2", "1,n; 2,s"),
         SWITCH_TO(BY_BATCH, .partition = "name=s"),
         LOAD("1,n,@d2; 2,s,@d2"),
         OFFER("@d2", "1,s"),
         LOAD("1,n,@d2; 1,s,@d2"),
         REWIND("@d1", "1,n,@d2"),
     }},
    {"a date column, named in eight digits",
     BOTH_DIALECTS,
     {BY_BATCH},
     {
         GIVEN("@d2", "1,a; 2,a"),
         OFFER("@d2", "1,b"),
         AT("20200102"),
         LOAD("1,b,@d2"),
     }},
    {"an integer column, named as a date",
     BOTH_DIALECTS,
     {BY_BATCH, .day_type = "INTEGER"},
     {
         GIVEN("20200102", "1,a; 2,a"),
         OFFER("20200102", "1,b"),
         AT("@d2"),
         LOAD("1,b,20200102"),
     }},
    {"a column of eight digits, named as a date",
     BOTH_DIALECTS,
     {BY_BATCH, .day_type = "VARCHAR(8)"},
     {
         GIVEN("20200102", "1,a; 2,a"),
         OFFER("20200102", "1,b"),
         AT("@d2"),
         LOAD("1,b,20200102"),
     }},
    {"dates in a text column",
     BOTH_DIALECTS,
     {BY_BATCH, .day_type = "VARCHAR(10)"},
     {
         GIVEN("@d2", "1,b"),
         OFFER("@d1", "1,a; 2,a"),
         LOAD("1,b,@d2; 2,a,@d1"),
     }},
    {"a range of numbered batches",
     BOTH_DIALECTS,
     {BY_BATCH, .day_type = "INTEGER"},
     {
         INSERT("1,a,8; 1,b,9; 1,c,10; 1,d,11; 2,a,8; 3,b,9; 4,none,NULL"),
         LOAD_BATCHES("9..10", "1,c,10; 3,b,9"),
         COUNTS("read 3, inserted 2, updated 1"),
     }},
    {"a range of dates skips those with no rows",
     ALL_PAIRS | GENERIC,
     {BY_BATCH, HISTORY(FULL)},
     {
         INSERT("1,c,@d6; 1,a,@d2; 2,a,@d2; 1,b,@d4; 1,early,@d1; 1,late,@d7"),
         LOAD_BATCHES("@d2..@d6", "1,a,@d2,@d4; 1,b,@d4,@d6; 1,c,@d6,@end; 2,a,@d2,@d4"),
         COUNTS("read 4, inserted 4, deleted 1"),
         TARGET_SAYS("SELECT batch, rows_read FROM incload_log", "@d2,2; @d4,1; @d6,1"),
         LOAD_BATCHES("@d8..@d9", "1,a,@d2,@d4; 1,b,@d4,@d6; 1,c,@d6,@end; 2,a,@d2,@d4"),
         COUNTS("read 0"),
     }},
    {"a range stops at a bad batch, and keeps the earlier ones",
     BOTH_DIALECTS,
     {BY_BATCH},
     {
         INSERT("1,a,@d1; 4711,b,@d2; 4711,c,@d2; 3,c,@d3"),
         BATCHES_REFUSED("@d1..@d3", INCLOAD_ERROR_DATA, "4711"),
         TARGET_HOLDS("1,a,@d1"),
     }},
    {"a range needs two times in order, and a batch capture",
     EACH_ENGINE,
     {BY_BATCH},
     {
         INSERT("1,a,@d1"),
         BATCHES_REFUSED("@d3..@d1", INCLOAD_ERROR_USAGE, "after the last"),
         BATCHES_REFUSED("@d1..soon", ANY_FAILURE, "soon"),
         SWITCH_TO(.key = "id"),
         BATCHES_REFUSED("@d1..@d3", INCLOAD_ERROR_USAGE, "batch"),
     }},
    {"a rewind keeps the digits of a widened column",
     ALL_PAIRS | GENERIC | WITHOUT_SQLITE,
     {BY_BATCH, .columns = "cell NUMERIC(5,1)"},
     {
         GIVEN("@d1", "1,1.5"),
         WIDEN_CELL("NUMERIC(9,4)"),
         GIVEN("@d2", "1,1.2345"),
         GIVEN("@d3", "1,2.5"),
         REWIND("@d3", "1,1.2345,@d2"),
     }},
    {"numbers in a text column are ordered as numbers",
     ALL_PAIRS | GENERIC,
     {BY_BATCH, .day_type = "VARCHAR(10)"},
     {
         GIVEN("9", "1,a"),
         OFFER("10", "1,b; 2,b"),
         LOAD("1,b,10; 2,b,10"),
         OFFER("9", "1,c; 2,c; 3,c"),
         LOAD("1,b,10; 2,b,10; 3,c,9"),
         REWIND("10", "1,c,9; 2,c,9; 3,c,9"),
     }},
    {"a time in a text column is found in every spelling",
     ALL_PAIRS | GENERIC,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .batch = "day", .day_type = "VARCHAR(30)"},
     {
         INSERT(SPELLINGS "; 6,other,@d2T10:00:01"),
         AT("@d2 10:00:00"),
         LOAD(SPELLINGS),
         LOAD(SPELLINGS),
         AT("@d2T10:00:00Z"),
         LOAD(SPELLINGS),
     }},
    {"a batch that is neither time nor number is refused",
     BOTH_DIALECTS,
     {BY_BATCH, .day_type = "VARCHAR(10)"},
     {
         OFFER("a1", "1,a"),
         REFUSED(INCLOAD_ERROR_USAGE, "a1"),
     }},
};

static const char *const balance_dates[] = {"20101201", "20101202", "20101203", "20101204",
                                            "20101205"};

enum { DATES = COUNT_OF(balance_dates), ORDERS = 5 * 4 * 3 * 2 };

/* Each number below ORDERS stands for another order, with one digit for each date that is drawn. */
static list order_of_dates(size_t number)
{
    list order = {0};
    for (size_t i = 0; i < DATES; i++) {
        list_add(&order, balance_dates[i]);
    }
    for (size_t left = DATES; left > 1; number /= left--) {
        const char *drawn = order.items[number % left];
        order.items[number % left] = order.items[left - 1];
        order.items[left - 1] = drawn;
    }
    return order;
}

static void load_into_a_new_table(fixture *f, list dates)
{
    database_run(f->target, "DROP TABLE IF EXISTS loaded");
    for (size_t i = 0; i < dates.count; i++) {
        fixture_set_time(f, dates.items[i]);
        const incload_report *report = run_pipeline(fixture_pipeline(f));
        /* Otherwise the last order's rows have come back. */
        EXPECT(i > 0 || incload_report_get_rows(report, INCLOAD_ROWS_INSERTED) ==
                            incload_report_get_rows(report, INCLOAD_ROWS_READ));
    }
}

static void load_in_every_order(fixture *f)
{
    list latest = rows_of_table(f->source, "latest", NULL);
    EXPECT(latest.count == 11);
    for (size_t number = 0; number < ORDERS; number++) {
        list dates = order_of_dates(number);
        runner_set_note(text_format("in the order %s", list_join(dates, ", ")));
        load_into_a_new_table(f, dates);
        expect_rows("the balances", rows_of_table(f->target, "loaded", NULL), latest);
    }
}

#define BALANCE_COLUMNS "id VARCHAR(8) NOT NULL, balance DECIMAL(12,2), day VARCHAR(8) NOT NULL"

static const scenario orders[] = {
    {"all 120 orders of five dates give each account's latest balance",
     BOTH_DIALECTS,
     {BY_BATCH, .definition = BALANCE_COLUMNS ", PRIMARY KEY (id, day)"},
     {
         INSERT("1,10.10,20101201; 2,20.30,20101201; 8,232449.98,20101201; 9,3434.99,20101201;"
                "1,23.99,20101202; 2,20.30,20101202; 4,34545.09,20101202; 11,2343432.78,20101202;"
                "1,3333.98,20101203; 5,66.09,20101203; 10,3453252.09,20101203;"
                "3,22.10,20101204; 6,8889.08,20101204;"
                "4,33.80,20101205; 7,2324.07,20101205"),
         IN_SOURCE("CREATE TABLE latest (" BALANCE_COLUMNS ");\n"
                   "INSERT INTO latest SELECT * FROM items WHERE day <= '20101205'"
                   " AND (id, day) IN (SELECT id, max(day) FROM items GROUP BY id)"),
         CALL(load_in_every_order),
     }},
};

void add_batch_tests(void)
{
    add_group((group){GROUP("batches", scenarios)});
    add_group((group){GROUP("orders", orders)});
}
