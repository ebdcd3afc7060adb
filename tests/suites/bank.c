/* Loads of a bank whose tellers keep working, by a quick reader and a slow one.
 *
 * INCLOAD_TEST_ROUNDS=5 makes five times as many loads, on more routes.
 */
#include "suites.h"

#include "support/changes.h"
#include "support/tellers.h"

enum { LOADS = 7, SLOWNESS = 3, SLOW_MESSAGES = 100, MOST_LOADS = 150 };

/* A job that copies both tables, and from a stream also keeps a trail of the accounts. */
typedef struct reader {
    const char *name;
    incload_pipeline *pipelines[3];
    size_t count;
} reader;

/* An image promises each table's rows, but not that two tables agree at all times. */
static bool keeps_the_total(const fixture *f)
{
    return f->settings.capture != BY_IMAGE;
}

static void add_pipeline(fixture *f, reader *r, settings chosen, const char *suffix)
{
    chosen.feed = r->name;
    chosen.into = text_format("%s_%s", r->name, suffix);
    chosen.delete_absent = f->settings.capture == BY_SNAPSHOT;
    r->pipelines[r->count++] = fixture_new_pipeline(f, captured_by(f->settings.capture, chosen));
}

static reader new_reader(fixture *f, const char *name, uint32_t messages)
{
    const char *reference = ", FOREIGN KEY (account) REFERENCES #_accounts (id)";
    database_run_with(f->target,
                      text_format("CREATE TABLE #_accounts (" ACCOUNT_COLUMNS ");\n"
                                  "CREATE TABLE #_deposits (" DEPOSIT_COLUMNS "%s)",
                                  keeps_the_total(f) ? reference : ""),
                      name);
    reader r = {.name = name};
    add_pipeline(
        f, &r,
        (settings){.table = "deposits", .modification_number = "version", .messages = messages},
        "deposits");
    add_pipeline(f, &r, (settings){.table = "accounts", .messages = messages}, "accounts");
    if (f->settings.capture & BY_STREAMS) {
        add_pipeline(f, &r, (settings){.table = "accounts", AUDIT_TRAIL, .messages = messages},
                     "trail");
    }
    return r;
}

static void expect_of(fixture *f, const reader *r, const char *query, const char *rows)
{
    expect_query(f->target, text_replace(query, "#", r->name), rows);
}

/* Returns the lag. */
static uint64_t load(fixture *f, const reader *r)
{
    incload_run *run = new_run(r->pipelines[0]);
    for (size_t i = 1; i < r->count; i++) {
        incload_run_add(run, r->pipelines[i]);
    }
    expect_success(incload_run_complete(run, &last_error));
    if (keeps_the_total(f)) {
        expect_of(f, r,
                  "SELECT (SELECT sum(balance) FROM #_accounts)"
                  " + (SELECT sum(balance) FROM #_deposits)",
                  BANK_TOTAL);
    }
    return incload_report_get_lag(incload_run_get_report(run, r->pipelines[0]));
}

/* The accounts that every teller writes to must show each version once, and in order. */
static void expect_a_whole_trail(fixture *f, const reader *r)
{
    expect_of(f, r,
              "SELECT id, version, previous FROM (SELECT id, version,"
              " lag(version) OVER (PARTITION BY id ORDER BY incload_order) AS previous"
              " FROM #_trail WHERE id % 1000 = 0) steps WHERE version <> previous + 1",
              "");
    const char *latest = "SELECT id, max(version) FROM # WHERE id % 1000 = 0 GROUP BY id";
    expect_rows(
        "the trail's end",
        rows_of_query(f->target, text_replace(latest, "#", text_format("%s_trail", r->name))),
        rows_of_query(f->source, text_replace(latest, "#", "accounts")));
}

static void expect_everything(fixture *f, const reader *r)
{
    expect_copy(f->target, text_format("%s_accounts", r->name), f->source, "accounts");
    expect_copy(f->target, text_format("%s_deposits", r->name), f->source, "deposits");
    if (f->settings.capture & BY_STREAMS) {
        expect_a_whole_trail(f, r);
    }
}

static void load_while_the_tellers_work(fixture *f)
{
    unsigned long loads = LOADS * (runner_rounds() > 0 ? runner_rounds() : 1);
    /* More would be taken for a test that hangs. */
    loads = loads < MOST_LOADS ? loads : MOST_LOADS;
    tellers *staff = tellers_start(f->source, (unsigned)loads);
    reader quick = new_reader(f, "quick", 0);
    reader slow = new_reader(f, "slow", SLOW_MESSAGES);
    for (unsigned long i = 0; i < loads || !tellers_outlasted_a_load(staff); i++) {
        load(f, &quick);
        if (i % SLOWNESS == 0) {
            load(f, &slow);
        }
        tellers_carry_on(staff);
    }
    tellers_stop(staff);

    EXPECT(load(f, &quick) == 0);
    expect_everything(f, &quick);
    while (load(f, &slow) > 0) {
        EXPECT(f->settings.capture == BY_LOG);
    }
    expect_everything(f, &slow);
    if (f->settings.capture == BY_SUBSCRIPTION) {
        expect_backlog(f, "quick,0; slow,0");
    }
}

static const scenario scenarios[] = {
    {"two readers end with every change",
     ALL_LANES | TWO_HANDLES,
     DEFAULTS,
     {CALL(load_while_the_tellers_work)}},
};

void add_bank_tests(void)
{
    route_set optional = runner_rounds() > 0 ? 0 : ACROSS_ENGINES | PLAIN_ODBC | TWO_HANDLES;
    add_group_by(BY_SNAPSHOT | BY_SUBSCRIPTION,
                 (group){GROUP("bank", scenarios), .without = optional});
    add_group_by(BY_IMAGE | BY_LOG, (group){GROUP("bank", scenarios),
                                            .without = optional ? optional | ONE_HANDLE : 0});
}
