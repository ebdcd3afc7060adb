/* Eight threads, each with its own connections and pipeline, that start at one moment.
 *
 * The tests' strings and checks are not for other threads, so a worker only keeps its first error.
 */
#include "suites.h"

#include "support/administration.h"
#include "support/changes.h"
#include "support/host.h"
#include "support/shorthand.h"

#include <pthread.h>
#include <stdatomic.h>

enum { WORKERS = 8, ROUNDS = 3, ROWS = 40, PATIENCE = 100000 };

static pthread_barrier_t starting_line;
static atomic_uint messages;

typedef struct worker {
    fixture f;
    const char *changes[ROUNDS];
    pthread_t thread;
    incload_status status;
    incload_error *error;
} worker;

static void count_message(void *context, incload_level level, const char *message)
{
    (void)context;
    (void)level;
    (void)message;
    atomic_fetch_add(&messages, 1);
}

static void *work(void *context)
{
    worker *self = context;
    pthread_barrier_wait(&starting_line);
    for (size_t round = 0; round < ROUNDS && self->status == INCLOAD_OK; round++) {
        self->status = incload_db_execute(self->f.source_db, self->changes[round], &self->error);
        if (self->status == INCLOAD_OK) {
            self->status = incload_pipeline_run(self->f.pipeline, NULL, &self->error);
        }
    }
    return NULL;
}

static void prepare(worker *self, int number, const char *table, incload_control *shared)
{
    for (int round = 0; round < ROUNDS; round++) {
        self->changes[round] =
            expand(self->f.source, text_format("INSERT INTO %s VALUES (%d, 'by %d', '@now', '@d1')",
                                               table, ROWS + 1 + number * ROUNDS + round, number));
    }
    fixture_restart(&self->f);
    fixture_set_time(&self->f, self->f.settings.batch ? "@d1" : NULL);
    incload_pipeline_set_control(fixture_pipeline(&self->f), shared);
    incload_db_set_lock_timeout(self->f.source_db, PATIENCE);
    incload_db_set_lock_timeout(self->f.target_db, PATIENCE);
}

static incload_control *new_shared_control(fixture *f)
{
    incload_control *shared = attach_control(f);
    incload_control_set_log(shared, INCLOAD_LEVEL_INFO, count_message, NULL);
    incload_control_set_timeout(shared, PATIENCE);
    return shared;
}

static void run_all_at_once(worker *workers)
{
    EXPECT(pthread_barrier_init(&starting_line, NULL, WORKERS) == 0);
    for (worker *each = workers; each < workers + WORKERS; each++) {
        EXPECT(pthread_create(&each->thread, NULL, work, each) == 0);
    }
    for (worker *each = workers; each < workers + WORKERS; each++) {
        EXPECT(pthread_join(each->thread, NULL) == 0);
    }
    EXPECT(pthread_barrier_destroy(&starting_line) == 0);
    for (worker *each = workers; each < workers + WORKERS; each++) {
        last_error = each->error;
        expect_success(each->status);
    }
    EXPECT(messages > 0);
}

static void load_a_table_each(fixture *f)
{
    const settings *const kinds[WORKERS] = {
        &(const settings){.algorithm = INCLOAD_REPLACE},
        &(const settings){.cursor = "stamp"},
        &(const settings){.cursor = "stamp", .algorithm = INCLOAD_APPEND},
        &(const settings){.batch = "day"},
        &(const settings){OVERWRITE, .range = "@d1..@d2"},
        &(const settings){HISTORY(FULL)},
        &(const settings){.capture = BY_IMAGE, .cursor = "stamp"},
        &(const settings){.capture = BY_SUBSCRIPTION},
    };
    worker *workers = allocate(WORKERS * sizeof *workers);
    incload_control *shared = new_shared_control(f);
    for (int i = 0; i < WORKERS; i++) {
        const char *table = text_format("items%d", i);
        database_run_with(f->source,
                          text_format("CREATE TABLE # (%s);\nINSERT INTO # SELECT * FROM items",
                                      f->settings.definition),
                          table);
        workers[i].f = *f;
        workers[i].f.settings = *kinds[i];
        workers[i].f.settings.table = table;
        workers[i].f.settings.into = text_format("loaded%d", i);
        prepare(&workers[i], i, table, shared);
    }
    run_all_at_once(workers);
    for (worker *each = workers; each < workers + WORKERS; each++) {
        const settings *chosen = &each->f.settings;
        expect_rows(chosen->into, rows_of_table(f->target, chosen->into, "id,name"),
                    rows_of_table(f->source, chosen->table, "id,name"));
    }
    expect_no_stage(f);
}

static void load_one_table(fixture *f)
{
    worker *workers = allocate(WORKERS * sizeof *workers);
    incload_control *shared = new_shared_control(f);
    for (int i = 0; i < WORKERS; i++) {
        workers[i].f = *f;
        prepare(&workers[i], i, "items", shared);
    }
    run_all_at_once(workers);
    expect_copy_of_items(f);
    expect_no_stage(f);
}

static void fill_the_source(fixture *f)
{
    database_allow_writes_during_reads(f->source);
    step_fill(f, &(step){.number = ROWS, .text = "n, 'row ' || n, '@now-9', '@d1'"});
}

/* To several blocks, so that a second thread reads ahead. */
static void widen_every_row(fixture *f)
{
    database_run(f->source, text_format("UPDATE items SET name = id || '%0100000d'", 0));
}

#define ITEMS .definition = "id INTEGER PRIMARY KEY, name VARCHAR(20), stamp @STAMP, day DATE"

static const scenario scenarios[] = {
    {"each loads a table of its own, in its own way",
     EACH_ENGINE,
     {ITEMS},
     {CALL(fill_the_source), CALL(load_a_table_each)}},
    {"all append to one table",
     EACH_ENGINE,
     {ITEMS, .algorithm = INCLOAD_APPEND, .cursor = "stamp"},
     {CALL(fill_the_source), CALL(load_one_table)}},
};

static const scenario within_a_run[] = {
    {"one reads while the other writes",
     PLAIN_ODBC | ACROSS_ENGINES,
     {.columns = "name @TEXT"},
     {FILL(ROWS, "n, ''"), CALL(widen_every_row), LOAD_COPY}},
};

void add_thread_tests(void)
{
    add_group((group){GROUP("eight threads", scenarios)});
    add_group((group){GROUP("two threads", within_a_run)});
}
