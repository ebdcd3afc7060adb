/* Whether an error says that trying again may help. */
#include "suites.h"

#include "support/changes.h"
#include "support/host.h"
#include "support/processes.h"

#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void expect_transience(const incload_error *error, bool expected)
{
    if (incload_error_is_transient(error) != expected) {
        fail("this should %sbe transient: [%s] %s", expected ? "" : "not ",
             incload_error_get_sqlstate(error), incload_error_get_message(error));
    }
}

static void step_lasting(fixture *f, const step *self)
{
    expect_transience(fixture_refuse(f, (incload_status)self->number, self->text), false);
}

static void expect_no_connection(const char *connection, bool transient)
{
    incload_db *db = NULL;
    incload_status status = incload_db_open(&db, connection, &last_error);
    incload_db_free(db);
    expect_transience(expect_failure(status, INCLOAD_ERROR_CONNECTION, ""), transient);
}

static void connect_wrongly(fixture *f)
{
    expect_no_connection(text_format("%s;Pwd=wrong", f->source->connection), false);
    expect_no_connection(text_format("%s;Database=no_such_database", f->source->connection), false);
    expect_no_connection("Driver=No Such Driver", false);
}

/* A port that is bound and not listened on is the test's own, and refuses every connection. */
static void connect_to_a_server_that_is_down(fixture *f)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int bound = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT(bound >= 0 && bind(bound, (struct sockaddr *)&address, size) == 0);
    EXPECT(getsockname(bound, (struct sockaddr *)&address, &size) == 0);
    expect_no_connection(
        text_format("%s;Server=127.0.0.1;Port=%d", f->source->connection, ntohs(address.sin_port)),
        true);
    EXPECT(close(bound) == 0);
}

static void meet_another_run(fixture *f)
{
    incload_run *first = new_run(fixture_pipeline(f));
    run_through(first, INCLOAD_STEP_EXTRACT);
    fixture_restart(f);
    fixture_connect(f);
    incload_db_set_lock_timeout(f->target_db, 50);
    incload_status status = incload_pipeline_run(fixture_pipeline(f), NULL, &last_error);
    expect_transience(expect_failure(status, INCLOAD_ERROR_BUSY, ""), true);
    expect_success(run_on_after(first, INCLOAD_STEP_EXTRACT));
}

static void lose_a_connection(fixture *f, database *db)
{
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_BEGIN);
    database_end_other_sessions(db);
    incload_status status = run_step(run, INCLOAD_STEP_EXTRACT);
    status = status == INCLOAD_OK ? run_step(run, INCLOAD_STEP_MERGE) : status;
    expect_transience(expect_failure(status, INCLOAD_ERROR_CONNECTION, ""), true);
}

static void lose_the_source(fixture *f)
{
    lose_a_connection(f, f->source);
}

static void lose_the_target(fixture *f)
{
    lose_a_connection(f, f->target);
}

/* The servers spare this side of a deadlock: MariaDB since it has written more, and PostgreSQL
 * since it is slow to look for one. It stops once it holds its first lock. */
static void take_the_locks_in_reverse(const fixture *f)
{
    database *other = database_join(f->target);
    if (other->engine == &postgres) {
        database_run(other, "SET deadlock_timeout = '10min'");
    }
    database_run(other, "BEGIN;\nUPDATE latches SET turns = 1 WHERE id = 2");
    database_run_with(other, "INSERT INTO ballast SELECT n FROM #",
                      text_replace(other->engine->series, "#", "1000"));
    (void)raise(SIGSTOP);
    database_run(other, "UPDATE latches SET turns = 1 WHERE id = 1;\nCOMMIT");
}

static void wait_for_a_blocked_session(fixture *f)
{
    const char *blocked = f->route.target == &postgres
                              ? "SELECT 1 FROM pg_locks WHERE NOT granted"
                              : "SELECT 1 FROM information_schema.processlist"
                                " WHERE info LIKE 'UPDATE latches%id = 1'";
    while (database_query(f->target, blocked).cells.count == 0) {
        pause_for(10);
    }
}

static void lose_a_deadlock(fixture *f)
{
    database_run(f->target,
                 "CREATE TABLE latches (id INTEGER PRIMARY KEY, turns INTEGER);\n"
                 "INSERT INTO latches VALUES (1, 0), (2, 0);\nCREATE TABLE ballast (n INTEGER)");
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_MERGE);
    expect_success(
        incload_run_execute(run, "UPDATE latches SET turns = 2 WHERE id = 1", &last_error));
    pid_t child = process_fork();
    if (child == 0) {
        take_the_locks_in_reverse(f);
        _exit(EXIT_SUCCESS);
    }
    EXPECT(WIFSTOPPED(process_wait(child)) && kill(child, SIGCONT) == 0);
    wait_for_a_blocked_session(f);
    incload_status status =
        incload_run_execute(run, "UPDATE latches SET turns = 2 WHERE id = 2", &last_error);
    expect_transience(expect_failure(status, ANY_FAILURE, ""), true);
    EXPECT(process_wait(child) == 0);
}

#define LASTING(status, words) STEP(step_lasting, .number = (status), .text = (words))
#define A_ROW_TO_LOAD INSERT("1,ant"), LOAD_COPY, INSERT("2,bee")

static const scenario scenarios[] = {
    {"a busy target is", EACH_ENGINE, DEFAULTS, {A_ROW_TO_LOAD, CALL(meet_another_run), LOAD_COPY}},
    {"a lost connection is, and the same call then succeeds",
     SERVERS,
     DEFAULTS,
     {A_ROW_TO_LOAD, CALL(lose_the_source), LOAD_COPY, INSERT("3,cat"), CALL(lose_the_target),
      LOAD_COPY}},
    {"a deadlock is",
     SERVERS,
     DEFAULTS,
     {A_ROW_TO_LOAD, CALL(lose_a_deadlock), TARGET_HOLDS("1,ant"), LOAD_COPY}},
    {"a server that is down is", SERVERS, DEFAULTS, {CALL(connect_to_a_server_that_is_down)}},
    {"a wrong password, database or driver is not", SERVERS, DEFAULTS, {CALL(connect_wrongly)}},
    {"bad rows and bad settings are not",
     EACH_ENGINE,
     {REPEATED_IDS, .columns = "name VARCHAR(20), stamp @STAMP"},
     {
         PICKY_TARGET,
         PUT("1,bad"),
         LASTING(ANY_FAILURE, "picky"),
         PUT("1,fatal"),
         LASTING(INCLOAD_ERROR_DATA, "key"),
         REMOVE(1),
         PUT("1,fatal"),
         TIDY,
         LASTING(INCLOAD_ERROR_HOST, "gave up"),
         SWITCH_TO(.table = "no_such_table"),
         LASTING(INCLOAD_ERROR_NOT_FOUND, "no_such_table"),
         SWITCH_TO(.filter = "no_such_function(id) = 1"),
         LASTING(ANY_FAILURE, "no_such_function"),
         SWITCH_TO(.into = "other"),
         LASTING(INCLOAD_ERROR_USAGE, "key"),
     }},
};

void add_transient_tests(void)
{
    add_group((group){GROUP("transient errors", scenarios)});
}
