/* A whole job: 20 SQLite sites poll into partitions of one PostgreSQL table, all at once, each on a
 * connection that it borrows from the host's pool.
 *
 * The tests' strings and checks are not for other threads, so a site only keeps its first error.
 */
#include "suites.h"

#include <incload/odbc.h>

#include <pthread.h>
#include <stdio.h>

enum { SITES = 20, POOL_SIZE = 8, POLLS = 5, LONGEST_STATEMENT = 256 };

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t returned;
    database *idle[POOL_SIZE];
    size_t idle_count;
} pool = {.mutex = PTHREAD_MUTEX_INITIALIZER, .returned = PTHREAD_COND_INITIALIZER};

static pthread_barrier_t starting_line;

typedef struct site {
    int number;
    const char *partition;
    database *file;
    incload_db *db;
    incload_pipeline *pipeline;
    pthread_t thread;
    incload_status status;
    incload_error *error;
} site;

static database *borrow(void)
{
    pthread_mutex_lock(&pool.mutex);
    while (pool.idle_count == 0) {
        pthread_cond_wait(&pool.returned, &pool.mutex);
    }
    database *connection = pool.idle[--pool.idle_count];
    pthread_mutex_unlock(&pool.mutex);
    return connection;
}

static void give_back(database *connection)
{
    pthread_mutex_lock(&pool.mutex);
    pool.idle[pool.idle_count++] = connection;
    pthread_cond_signal(&pool.returned);
    pthread_mutex_unlock(&pool.mutex);
}

static incload_pipeline *new_site_pipeline(const site *at)
{
    incload_source *sales = incload_source_new_table(at->db, "sales");
    incload_watermark *mark = incload_watermark_new("revision");
    incload_capture *changes = incload_capture_new_watermark(sales, mark);
    incload_strategy *upsert = incload_strategy_new(INCLOAD_UPSERT);
    incload_pipeline *pipeline = incload_pipeline_new(changes, upsert, NULL, "all_sales");
    incload_pipeline_set_partition(pipeline, "site", at->partition);
    incload_strategy_free(upsert);
    incload_capture_free(changes);
    incload_watermark_free(mark);
    incload_source_free(sales);
    return pipeline;
}

static incload_status poll_once(site *at)
{
    database *connection = borrow();
    incload_db *warehouse = NULL;
    incload_status status = incload_db_adopt(&warehouse, connection->handle, &at->error);
    if (status == INCLOAD_OK) {
        incload_pipeline_set_target_db(at->pipeline, warehouse);
        status = incload_pipeline_run(at->pipeline, NULL, &at->error);
        incload_pipeline_set_target_db(at->pipeline, NULL);
    }
    incload_db_free(warehouse);
    give_back(connection);
    return status;
}

/* Every site uses the same ids. Each round adds a sale, and changes the first. */
static incload_status sell(site *at, int round)
{
    char sql[LONGEST_STATEMENT];
    snprintf(sql, sizeof sql, "REPLACE INTO sales VALUES (0, %d, %d), (%d, %d, %d)",
             at->number * round, round, round, at->number, round);
    return incload_db_execute(at->db, sql, &at->error);
}

static void *trade_and_poll(void *context)
{
    site *at = context;
    at->pipeline = new_site_pipeline(at);
    pthread_barrier_wait(&starting_line);
    for (int round = 1; round <= POLLS && at->status == INCLOAD_OK; round++) {
        bool is_quiet = round > 1 && (round + at->number) % 3 == 0;
        at->status = is_quiet ? INCLOAD_OK : sell(at, round);
        at->status = at->status == INCLOAD_OK ? poll_once(at) : at->status;
    }
    incload_pipeline_free(at->pipeline);
    return NULL;
}

static site new_site(int number)
{
    const char *name = text_format("%d", number);
    database *file = database_join(&(database){
        .engine = &sqlite,
        .name = name,
        .connection = text_format("Driver=SQLite3;Database=%s", temporary_path(name)),
    });
    database_run(file,
                 "CREATE TABLE sales (id INTEGER PRIMARY KEY, amount INTEGER, revision INTEGER)");
    return (site){
        .number = number, .partition = name, .file = file, .db = open_db(file->connection)};
}

static void run_all_at_once(site *sites)
{
    EXPECT(pthread_barrier_init(&starting_line, NULL, SITES) == 0);
    for (site *at = sites; at < sites + SITES; at++) {
        EXPECT(pthread_create(&at->thread, NULL, trade_and_poll, at) == 0);
    }
    for (site *at = sites; at < sites + SITES; at++) {
        EXPECT(pthread_join(at->thread, NULL) == 0);
    }
    EXPECT(pthread_barrier_destroy(&starting_line) == 0);
}

static void expect_its_partition(fixture *f, const site *at)
{
    last_error = at->error;
    expect_success(at->status);
    const char *query =
        text_format("SELECT id, amount, revision FROM all_sales WHERE site = %d", at->number);
    expect_rows(query, rows_of_query(f->target, query), rows_of_table(at->file, "sales", NULL));
}

static void poll_from_every_site(fixture *f)
{
    for (size_t i = 0; i < POOL_SIZE; i++) {
        database *connection = database_join_untouched(f->target);
        database_run(connection, postgres.unusual_session);
        give_back(connection);
    }
    list session = rows_of_query(pool.idle[0], postgres.describe_session);
    site *sites = allocate(SITES * sizeof *sites);
    for (int i = 0; i < SITES; i++) {
        sites[i] = new_site(i + 1);
    }

    run_all_at_once(sites);

    for (size_t i = 0; i < SITES; i++) {
        expect_its_partition(f, &sites[i]);
    }
    for (size_t i = 0; i < POOL_SIZE; i++) {
        expect_rows("a pooled session", rows_of_query(pool.idle[i], postgres.describe_session),
                    session);
    }
    expect_no_stage(f);
}

static void make_a_pipeline_without_a_target(fixture *f)
{
    fixture_connect(f);
    incload_source *items = fixture_new_origin(f, &f->settings);
    incload_capture *capture = incload_capture_new_full(items);
    f->pipeline = keep_pipeline(incload_pipeline_new(capture, fixture_strategy(f), NULL, "loaded"));
    incload_capture_free(capture);
    incload_source_free(items);
}

/* The pool closes the connection afterwards, while the pipeline lives on. */
static void load_over_a_lent_connection(fixture *f)
{
    database *connection = database_join_untouched(f->target);
    list session = rows_of_query(connection, f->route.target->describe_session);
    incload_db *lent = NULL;
    expect_success(incload_db_adopt(&lent, connection->handle, &last_error));
    incload_pipeline_set_target_db(f->pipeline, lent);
    incload_db_free(lent);
    load_copy(f);
    incload_pipeline_set_target_db(f->pipeline, NULL);
    expect_rows("the session", rows_of_query(connection, f->route.target->describe_session),
                session);
    EXPECT(SQL_SUCCEEDED(SQLDisconnect(connection->handle)));
}

static const scenario scenarios[] = {
    {"20 sites poll into one table, on pooled connections",
     ACROSS_ENGINES | FROM_SQLITE | TO_POSTGRES,
     DEFAULTS,
     {CALL(poll_from_every_site), TARGET_SAYS("SELECT count(DISTINCT site) FROM all_sales", "20")}},
    {"a pipeline has a target only while the pool lends it one",
     EACH_ENGINE,
     DEFAULTS,
     {INSERT("1,ant"), CALL(make_a_pipeline_without_a_target),
      REFUSED(INCLOAD_ERROR_USAGE, "target"), CALL(load_over_a_lent_connection), INSERT("2,bee"),
      REFUSED(INCLOAD_ERROR_USAGE, "target"), CALL(load_over_a_lent_connection)}},
};

void add_polling_site_tests(void)
{
    add_group((group){GROUP("whole jobs", scenarios)});
}
