#include "watchdog.h"

#include "processes.h"

#include <pthread.h>
#include <stdatomic.h>

enum { TICK = 10, QUIET_TICKS = 20, POLLING_TICKS = 100, PATIENT_TICKS = 2000 };

static struct {
    fixture *fixture;
    incload_control *control;
    void (*stop)(incload_control *control);
    pthread_t thread;
    bool watching;
    bool has_stopped;
    atomic_uint statements;
    atomic_bool dismissed;
} dog;

static void count_statement(void *context, incload_level level, const char *message)
{
    (void)context, (void)level, (void)message;
    dog.statements++;
}

/* A run that polls for a lock never goes quiet. */
static void wait_for_quiet(void)
{
    unsigned seen = 0;
    int quiet = 0;
    for (int ticks = 0; ticks < POLLING_TICKS && quiet < QUIET_TICKS && !dog.dismissed; ticks++) {
        pause_for(TICK);
        quiet++;
        if (dog.statements != seen) {
            seen = dog.statements;
            quiet = 0;
        }
    }
}

/* The test's own thread is stuck, so this one ends the process. A statement that was left running
 * would hold up the tests that follow. */
static void give_up(void)
{
    runner_leave_to_parent();
    database *const ends[] = {dog.fixture->source, dog.fixture->target};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (ends[i]->engine->end_other_sessions) {
            database_end_other_sessions(database_join(ends[i]));
        }
    }
    fail("the run, or its statement, did not stop");
}

static void *watch(void *unused)
{
    if (dog.stop) {
        wait_for_quiet();
        dog.has_stopped = !dog.dismissed;
        dog.stop(dog.control);
    }
    for (int ticks = 0; !dog.dismissed; ticks++) {
        if (ticks == PATIENT_TICKS) {
            give_up();
        }
        pause_for(TICK);
    }
    return unused;
}

static void call_off(void *unused)
{
    (void)unused;
    if (dog.watching) {
        dog.dismissed = true;
        pthread_join(dog.thread, NULL);
        dog.watching = false;
    }
}

void watchdog_start(fixture *f, incload_control *control, void (*stop)(incload_control *control))
{
    dog.fixture = f;
    dog.control = control;
    dog.stop = stop;
    dog.dismissed = false;
    if (stop) {
        incload_control_set_log(control, INCLOAD_LEVEL_DEBUG, count_statement, NULL);
    }
    defer(call_off, NULL);
    dog.watching = pthread_create(&dog.thread, NULL, watch, NULL) == 0;
    EXPECT(dog.watching);
}

void watchdog_dismiss(void)
{
    call_off(NULL);
    EXPECT(!dog.stop || dog.has_stopped);
}

const char *slow_if(const database *db, const char *value)
{
    const char *slow = "sleep(600)";
    if (db->engine == &postgres) {
        slow = "length(pg_sleep(600)::text)";
    } else if (db->engine == &sqlite) {
        slow =
            "(WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 1e11)"
            " SELECT min(n) - 1 FROM s)";
    }
    return text_format("CASE WHEN %s = 'slow' THEN %s ELSE 0 END", value, slow);
}
