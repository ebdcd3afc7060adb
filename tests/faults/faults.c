#include "faults.h"

#include "servers.h"

#include "support/processes.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum { LONGEST_FUSE = 2000 * 1000 /* nanoseconds */, PAGE = 4096, ENTRY = 16, ENTRIES = 12 };

enum { AMPLE_PAGES = 1 << 24 };

static long fuse;
static route restarted;
static volatile sig_atomic_t file_was_refused;

static effect refuse(int socket)
{
    (void)socket;
    return FAIL_AT_ONCE;
}

static effect lose_the_reply(int socket)
{
    (void)socket;
    return LOSE_THE_REPLY;
}

static effect cut_the_connection(int socket)
{
    cut_off(socket);
    return GO_AHEAD;
}

/* The delay lets death come inside a call too, and between any two instructions. */
static effect light_the_fuse(int socket)
{
    (void)socket;
    timer_t timer;
    struct sigevent death = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    EXPECT(timer_create(CLOCK_MONOTONIC, &death, &timer) == 0);
    EXPECT(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = fuse}, NULL) == 0);
    return GO_AHEAD;
}

static effect restart_the_servers(int socket)
{
    (void)socket;
    server_crash_and_restart(restarted.source, NULL);
    if (restarted.target != restarted.source) {
        server_crash_and_restart(restarted.target, NULL);
    }
    return GO_AHEAD;
}

static ending run_into_trap(const fault *self, fixture *f, const workload *load, long point)
{
    points_arm(self->trap, point);
    incload_status status = workload_run(f, load);
    return (ending){true, status, points_disarm()};
}

static ending run_and_die(const fault *self, fixture *f, const workload *load, long point)
{
    fuse = 1 + (long)(((unsigned long)point + runner_seed()) * 2654435761U % LONGEST_FUSE);
    pid_t child = process_fork();
    if (child == 0) {
        workload_connect(f, load);
        expect_success(run_into_trap(self, f, load, point).status);
        (void)raise(SIGKILL);
    }
    process_expect_killed(child);
    return (ending){.place = "a moment later"};
}

static ending run_through_restart(const fault *self, fixture *f, const workload *load, long point)
{
    restarted = f->route;
    server_keep_commits(f->source);
    server_keep_commits(f->target);
    ending ended = run_into_trap(self, f, load, point);
    fixture_rejoin(f);
    return ended;
}

static long count_restarts(fixture *f)
{
    bool possible = server_can_restart(f->route.source) || server_can_restart(f->route.target);
    return possible ? points_passed(AT_EXCHANGE) : 0;
}

static long count_pages(fixture *f)
{
    return f->route.target == &sqlite
               ? strtol(database_query(f->target, "PRAGMA page_count").cells.items[0], NULL, 10)
               : 0;
}

/* Between servers, the only files are the library's temporary ones, which hold short entries. */
static long count_file_sizes(fixture *f)
{
    return f->route.target == &sqlite ? count_pages(f) : ENTRIES;
}

static void note_refused_file(int number)
{
    (void)number;
    file_was_refused = true;
}

static ending run_with_small_files(const fault *self, fixture *f, const workload *load, long point)
{
    (void)self;
    struct rlimit usual;
    EXPECT(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    rlim_t size = (rlim_t)(point - 1) * (f->route.target == &sqlite ? PAGE : ENTRY);
    file_was_refused = false;
    EXPECT(sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = note_refused_file}, NULL) == 0);
    EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, usual.rlim_max}) == 0);
    incload_status status = workload_run(f, load);
    EXPECT(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    return (ending){true, status, file_was_refused ? "a write" : NULL};
}

static void note_limit(void *limit, size_t count, const char *const *names,
                       const char *const *values)
{
    (void)count, (void)names;
    *(long *)limit = strtol(values[0], NULL, 10);
}

/* The driver runs this only if it is fetched. SQLite keeps the pages that the file has. */
static void limit_pages(fixture *f, long pages)
{
    long limit = 0;
    expect_success(incload_db_query(f->target_db, text_format("PRAGMA max_page_count = %ld", pages),
                                    note_limit, &limit, &last_error));
    EXPECT(limit >= pages);
}

/* SQLite then says that the disk is full, and may roll back by itself. */
static ending run_with_few_pages(const fault *self, fixture *f, const workload *load, long point)
{
    (void)self;
    expect_success(incload_db_execute(f->target_db, "SELECT 1", &last_error)); /* makes the file */
    limit_pages(f, point);
    incload_status status = workload_run(f, load);
    incload_error *error = last_error;
    last_error = NULL;
    limit_pages(f, AMPLE_PAGES);
    last_error = error;
    bool full = error && text_mentions(incload_error_get_message(error), "disk is full");
    return (ending){true, status, full ? "a new page" : NULL};
}

static long count_limits(fixture *f)
{
    return f->target_db ? count_pages(f) : 0;
}

#define TRAP(...) .inflict = run_into_trap, .has_places = true, .trap = {__VA_ARGS__}
#define LOST .is_transient = true, .breaks_connections = true

const fault faults[FAULT_KINDS] = {
    {"an allocation fails", TRAP(AT_ALLOCATION, refuse, false), .sample = 8, .one_test_in = 3,
     .is_transient = true},
    {"memory runs out", TRAP(AT_ALLOCATION, refuse, true), .sample = 8, .one_test_in = 6,
     .is_transient = true},
    {"a call fails", TRAP(AT_CALL, refuse, false), .sample = 8, .one_test_in = 3},
    {"a connection is cut", TRAP(AT_EXCHANGE, cut_the_connection, false), LOST, .sample = 4,
     .one_test_in = 7},
    {"a statement's reply is lost", TRAP(AT_EXCHANGE, lose_the_reply, false), LOST, .sample = 4,
     .one_test_in = 8},
    {"a commit's reply is lost", TRAP(AT_COMMIT, lose_the_reply, false), LOST, .sample = 3,
     .one_test_in = 6},
    {"the process is killed", .trap = {AT_CALL, light_the_fuse, false}, .inflict = run_and_die,
     .sample = 3, .one_test_in = 7},
    {"the servers restart", .trap = {AT_EXCHANGE, restart_the_servers, false},
     .inflict = run_through_restart, .count_points = count_restarts, LOST, .sample = 1,
     .one_test_in = 12},
    {"files cannot grow", .inflict = run_with_small_files, .count_points = count_file_sizes,
     .sample = 4, .one_test_in = 8},
    {"the disk is full", .inflict = run_with_few_pages, .count_points = count_limits,
     .is_transient = true, .sample = 4, .one_test_in = 4},
};
