/* Runs that are cancelled, or that run out of time. */
#include "suites.h"

#include "support/changes.h"
#include "support/processes.h"
#include "support/queue.h"
#include "support/watchdog.h"

#include <pthread.h>
#include <signal.h>

enum { SHORT_LIMIT = 300 };

typedef enum stopper { CANCEL, SIGNAL, RUN_TIMEOUT, STATEMENT_TIMEOUT } stopper;

static incload_control *control;
static pthread_t running_thread;

static void cancel_on_signal(int number)
{
    (void)number;
    incload_control_cancel(control);
}

static void send_a_signal(incload_control *unused)
{
    (void)unused;
    pthread_kill(running_thread, SIGUSR1);
}

static void arm(fixture *f, stopper how)
{
    control = attach_control(f);
    incload_db_set_lock_timeout(f->source_db, TEN_MINUTES);
    incload_db_set_lock_timeout(f->target_db, TEN_MINUTES);
    if (how == SIGNAL) {
        running_thread = pthread_self();
        EXPECT(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = cancel_on_signal}, NULL) == 0);
        watchdog_start(f, control, send_a_signal);
        return;
    }
    incload_control_set_timeout(control, how == RUN_TIMEOUT ? SHORT_LIMIT : 0);
    incload_control_set_statement_timeout(control, how == STATEMENT_TIMEOUT ? SHORT_LIMIT : 0);
    watchdog_start(f, control, how == CANCEL ? incload_control_cancel : NULL);
}

static void disarm(void)
{
    watchdog_dismiss();
    incload_control_reset(control);
    incload_control_set_timeout(control, 0);
    incload_control_set_statement_timeout(control, 0);
}

/* This waits for any statement that the database is still running on the table. */
static void expect_to_be_free(database *db, const char *table)
{
    database_run_with(db, "ALTER TABLE # RENAME TO moved;\nALTER TABLE moved RENAME TO #", table);
}

/* The text names a table in which a statement was stuck, if any. */
static void step_stopped(fixture *f, const step *self)
{
    stopper how = (stopper)self->number;
    bool timed = how == RUN_TIMEOUT || how == STATEMENT_TIMEOUT;
    list before = rows_of_table(f->target, "loaded", NULL);
    arm(f, how);
    const incload_error *error =
        expect_failure(incload_pipeline_run(f->pipeline, NULL, &last_error),
                       timed ? INCLOAD_ERROR_TIMEOUT : INCLOAD_ERROR_CANCELLED, "");
    EXPECT(incload_error_is_transient(error) == timed);
    if (self->text) {
        expect_to_be_free(text_mentions(self->text, "items") ? f->source : f->target, self->text);
    }
    disarm();
    expect_rows("the target after a failure", rows_of_table(f->target, "loaded", NULL), before);
}

static void slow_down_the_source(fixture *f)
{
    f->settings.filter = text_format("%s = 0", slow_if(f->source, "name"));
}

static void slow_down_the_target(fixture *f)
{
    const char *form = "CREATE TRIGGER slow BEFORE INSERT ON loaded FOR EACH ROW DO #";
    if (f->route.target == &postgres) {
        form =
            "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql"
            " AS $$ BEGIN PERFORM #; RETURN new; END $$;\n"
            "CREATE TRIGGER slow BEFORE INSERT ON loaded FOR EACH ROW EXECUTE FUNCTION slow()";
    } else if (f->route.target == &sqlite) {
        form = "CREATE TRIGGER slow BEFORE INSERT ON loaded BEGIN SELECT #; END";
    }
    database_run_with(f->target, form, slow_if(f->target, "new.name"));
}

static void cancel_the_hosts_statement(fixture *f)
{
    arm(f, CANCEL);
    incload_run *run = new_run(f->pipeline);
    run_through(run, INCLOAD_STEP_MERGE);
    const char *update =
        text_format("UPDATE loaded SET name = 'x' WHERE %s = 0", slow_if(f->target, "name"));
    expect_failure(incload_run_execute(run, update, &last_error), INCLOAD_ERROR_CANCELLED, "");
    disarm();
}

static database *holder;

static void lock_the_targets_rows(fixture *f)
{
    holder = database_join(f->target);
    database_run(holder, "BEGIN;\nUPDATE loaded SET name = 'held'");
}

static void lock_the_source(fixture *f)
{
    const char *lock = "LOCK TABLES items WRITE";
    if (!is_like_mariadb(f->route.source)) {
        lock = f->route.source == &postgres ? "BEGIN;\nLOCK TABLE items" : "BEGIN EXCLUSIVE";
    }
    holder = database_join(f->source);
    database_run(holder, lock);
}

static void unlock(fixture *f)
{
    (void)f;
    database_run(holder, is_like_mariadb(holder->engine) ? "ROLLBACK;\nUNLOCK TABLES" : "ROLLBACK");
}

static incload_run *rival;

static void start_a_rival_run(fixture *f)
{
    rival = new_run(fixture_pipeline(f));
    run_through(rival, INCLOAD_STEP_EXTRACT);
    fixture_restart(f);
}

static void finish_the_rival_run(fixture *f)
{
    expect_success(run_on_after(rival, INCLOAD_STEP_EXTRACT));
    expect_copy_of_items(f);
}

static void cancel_at(void *chosen, const char *target, incload_step step, uint64_t rows,
                      uint64_t total)
{
    (void)target, (void)rows, (void)total;
    if (step == *(const incload_step *)chosen) {
        incload_control_cancel(control);
    }
}

static void cancel_at_each_step(fixture *f)
{
    static incload_step chosen;
    control = attach_control(f);
    incload_control_set_progress(control, cancel_at, &chosen);
    for (chosen = INCLOAD_STEP_BEGIN; chosen <= INCLOAD_STEP_COMMIT; chosen++) {
        EXPECT(incload_error_get_step(fixture_refuse(f, INCLOAD_ERROR_CANCELLED, "")) == chosen);
        incload_control_reset(control);
    }
    incload_control_set_progress(control, NULL, NULL);
}

static void cancel_before_and_after(fixture *f)
{
    control = attach_control(f);
    incload_pipeline *second = fixture_new_pipeline(f, (settings){.into = "second"});
    incload_control_cancel(control);
    fixture_refuse(f, INCLOAD_ERROR_CANCELLED, "");
    fixture_refuse(f, INCLOAD_ERROR_CANCELLED, "");
    expect_failure(incload_pipeline_verify(f->pipeline, NULL, NULL, NULL, &last_error),
                   INCLOAD_ERROR_CANCELLED, "");

    incload_run *job = new_run(second);
    incload_run_add(job, f->pipeline);
    expect_failure(incload_run_complete(job, &last_error), INCLOAD_ERROR_CANCELLED, "");
    EXPECT(!database_has_table(f->target, "second"));
    run_pipeline(second);
    expect_copy(f->target, "second", f->source, "items");
    incload_control_reset(control);
}

static void fill_without_end(void *context, incload_block *block)
{
    (void)context;
    incload_block_set_integer(block, incload_block_add_row(block), 0, 1);
    pause_for(1);
}

static void supply_rows_without_end(fixture *f)
{
    host_fill_with(f, fill_without_end, NULL);
}

static void dawdle_between_the_steps(fixture *f)
{
    control = attach_control(f);
    incload_control_set_timeout(control, SHORT_LIMIT);
    incload_run *run = new_run(f->pipeline);
    incload_status status = run_step(run, INCLOAD_STEP_BEGIN);
    pause_for(SHORT_LIMIT + 1);
    status = status == INCLOAD_OK ? run_on_after(run, INCLOAD_STEP_BEGIN) : status;
    expect_failure(status, INCLOAD_ERROR_TIMEOUT, "");
    incload_control_set_timeout(control, TEN_MINUTES);
    incload_control_set_statement_timeout(control, TEN_MINUTES);
}

#define STOPPED_IN(table, how) STEP(step_stopped, .number = (how), .text = (table))
#define STOPPED(how) STOPPED_IN(NULL, how)
#define A_FIRST_LOAD INSERT("1,ant"), LOAD_COPY
#define EVERY_WAY_TO_READ (EACH_ENGINE | PLAIN_ODBC | ONE_HANDLE | ADOPTED)

static const scenario for_increments[] = {
    {"a cancel at any step loses nothing",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, RENAME(1, "asp"), PUT("2,bee"), CALL(cancel_at_each_step),
      LOAD_COPY}},
};

static const scenario scenarios[] = {
    {"a cancel in a long read",
     EVERY_WAY_TO_READ,
     {.algorithm = INCLOAD_REPLACE},
     {CALL(slow_down_the_source), A_FIRST_LOAD, INSERT("2,slow"), STOPPED_IN("items", CANCEL),
      RENAME(2, "bee"), LOAD_COPY}},
    {"a cancel in a long merge",
     EACH_ENGINE | GENERIC | ADOPTED,
     DEFAULTS,
     {A_FIRST_LOAD, CALL(slow_down_the_target), SOURCE_BECOMES("1,asp; 2,slow"),
      STOPPED_IN("loaded", CANCEL), RENAME(2, "bee"), LOAD_COPY}},
    {"a cancel in the host's own statement",
     EACH_ENGINE,
     DEFAULTS,
     {A_FIRST_LOAD, INSERT("2,slow"), CALL(cancel_the_hosts_statement), TARGET_HOLDS("1,ant"),
      LOAD_COPY}},
    {"a signal and both timeouts in a long read",
     EACH_ENGINE,
     {.cursor = "id"},
     {CALL(slow_down_the_source), A_FIRST_LOAD, INSERT("2,slow"), STOPPED_IN("items", SIGNAL),
      STOPPED_IN("items", RUN_TIMEOUT), STOPPED_IN("items", STATEMENT_TIMEOUT), RENAME(2, "bee"),
      LOAD_COPY}},
    {"both timeouts in a long merge",
     EACH_ENGINE,
     DEFAULTS,
     {A_FIRST_LOAD, CALL(slow_down_the_target), INSERT("2,slow"), STOPPED_IN("loaded", RUN_TIMEOUT),
      STOPPED_IN("loaded", STATEMENT_TIMEOUT), RENAME(2, "bee"), LOAD_COPY}},
    {"waiting for another run",
     EACH_ENGINE,
     DEFAULTS,
     {A_FIRST_LOAD, INSERT("2,bee"), CALL(start_a_rival_run), STOPPED(CANCEL), STOPPED(RUN_TIMEOUT),
      CALL(finish_the_rival_run), INSERT("3,cat"), LOAD_COPY}},
    {"waiting for a row of the target",
     EACH_ENGINE,
     DEFAULTS,
     {A_FIRST_LOAD, RENAME(1, "asp"), CALL(lock_the_targets_rows), STOPPED(CANCEL),
      STOPPED(STATEMENT_TIMEOUT), CALL(unlock), LOAD_COPY}},
    {"waiting for the source",
     EACH_ENGINE,
     {.rollback_journal = true},
     {A_FIRST_LOAD, RENAME(1, "asp"), CALL(lock_the_source), STOPPED(CANCEL), CALL(unlock),
      LOAD_COPY}},
    {"a host whose rows never end",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND},
     {HOST_DELTAS(ID_AND_NAME), SEND("1,ant"), LOAD("1,ant"), CALL(supply_rows_without_end),
      STOPPED(RUN_TIMEOUT), MARK("1")}},
    {"a cancelled first run leaves no table",
     EACH_ENGINE,
     DEFAULTS,
     {INSERT("1,ant"), CALL(cancel_at_each_step), LOAD_COPY}},
    {"a cancelled control refuses its runs and jobs until it is reset",
     EACH_ENGINE,
     DEFAULTS,
     {A_FIRST_LOAD, INSERT("2,bee"), CALL(cancel_before_and_after), LOAD_COPY}},
    {"the time between the steps counts",
     EACH_ENGINE,
     DEFAULTS,
     {A_FIRST_LOAD, INSERT("2,bee"), CALL(dawdle_between_the_steps), TARGET_HOLDS("1,ant"),
      LOAD_COPY}},
};

void add_stopping_tests(void)
{
    add_group_by(BY_WATERMARK | BY_CHANGES, (group){GROUP("stopping", for_increments)});
    add_group((group){GROUP("stopping", scenarios)});
}
