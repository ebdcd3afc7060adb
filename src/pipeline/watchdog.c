/* The thread that stops a run. It polls, so that a signal handler can cancel by setting a flag. */
#include "base/thread.h"
#include "pipeline/control.h"

#include <inttypes.h>
#include <time.h>

enum { POLL_NANOSECONDS = 20000000 };

static void look_at_clock(il_watchdog *dog)
{
    const incload_control *control = dog->control;
    if (atomic_load(&control->cancelled))
        il_halt_call(&dog->halt, INCLOAD_ERROR_CANCELLED);
    if (control->timeout && (il_now() - dog->started) * 1000 >= control->timeout)
        il_halt_call(&dog->halt, INCLOAD_ERROR_TIMEOUT);
}

/* A cancel that reaches a database before its statement is lost, so it is sent at every poll. */
static void look_at(il_watchdog *dog, il_watched *w)
{
    uint64_t waits = atomic_load(&w->db->session.odbc.waits);
    if (waits != w->waits || waits % 2 == 0) {
        w->waits = waits;
        w->since = il_now();
    } else if (il_halt_is_called(&dog->halt)) {
        il_db_interrupt(w->db);
    } else {
        il_halt_judge_wait(&dog->halt, il_now() - w->since);
    }
}

static void *watch(void *self)
{
    il_watchdog *dog = self;
    pthread_mutex_lock(&dog->halt.mutex);
    while (!dog->is_dismissed) {
        struct timespec until;
        look_at_clock(dog);
        for (il_watched *w = dog->watched; w; w = w->next)
            look_at(dog, w);
        clock_gettime(CLOCK_MONOTONIC, &until);
        until.tv_nsec += POLL_NANOSECONDS;
        until = (struct timespec){until.tv_sec + until.tv_nsec / 1000000000,
                                  until.tv_nsec % 1000000000};
        pthread_cond_timedwait(&dog->wakes, &dog->halt.mutex, &until);
    }
    pthread_mutex_unlock(&dog->halt.mutex);
    return NULL;
}

bool il_watchdog_start(il_context *cx, il_watchdog *dog, const incload_control *control)
{
    pthread_condattr_t monotonic;
    if (!control)
        return true;
    *dog = (il_watchdog){.control = control,
                         .halt = {.mutex = PTHREAD_MUTEX_INITIALIZER,
                                  .cancelled = &control->cancelled,
                                  .longest_wait = control->statement_timeout},
                         .started = il_now()};
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&dog->wakes, &monotonic);
    pthread_condattr_destroy(&monotonic);
    if (il_thread_start(&dog->thread, watch, dog))
        return il_watchdog_judge(cx, dog);
    dog->control = NULL;
    return il_fail_memory(cx);
}

bool il_watchdog_add(il_context *cx, il_watchdog *dog, incload_db *db)
{
    il_watched *w = dog->control ? il_alloc(cx, 1, sizeof *w) : NULL;
    if (!w)
        return il_ok(cx);
    pthread_mutex_lock(&dog->halt.mutex);
    il_odbc_watch(&db->session.odbc, &dog->halt, db->session.driver->cancels_through_any_statement);
    *w = (il_watched){.db = db, .next = dog->watched};
    dog->watched = w;
    pthread_mutex_unlock(&dog->halt.mutex);
    return true;
}

bool il_watchdog_judge(il_context *cx, il_watchdog *dog)
{
    const incload_control *control = dog->control;
    if (!control)
        return il_ok(cx);
    pthread_mutex_lock(&dog->halt.mutex);
    look_at_clock(dog);
    int reason = atomic_load(&dog->halt.reason);
    bool of_statement = atomic_load(&dog->halt.wait_was_too_long);
    pthread_mutex_unlock(&dog->halt.mutex);
    if (reason == INCLOAD_OK)
        return il_ok(cx);
    const char *sql = cx->error ? il_copy(cx, cx->error->sql) : NULL;
    const char *message =
        reason == INCLOAD_ERROR_CANCELLED
            ? "the run was cancelled"
            : il_format(cx, "%s took longer than its timeout of %" PRIu32 " ms",
                        of_statement ? "a statement" : "the run",
                        of_statement ? control->statement_timeout : control->timeout);
    il_forgive(cx);
    il_record_driver(cx, (incload_status)reason, message, "", 0, sql);
    return false;
}

void il_watchdog_stop(il_watchdog *dog)
{
    if (!dog->control)
        return;
    pthread_mutex_lock(&dog->halt.mutex);
    dog->is_dismissed = true;
    pthread_cond_signal(&dog->wakes);
    pthread_mutex_unlock(&dog->halt.mutex);
    pthread_join(dog->thread, NULL);
    for (const il_watched *w = dog->watched; w; w = w->next)
        il_odbc_watch(&w->db->session.odbc, NULL, false);
    pthread_cond_destroy(&dog->wakes);
    dog->control = NULL;
}
