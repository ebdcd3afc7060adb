/* The public control object, and its work in a run: the host's callbacks, and a thread that watches
 * for a cancel or a timeout. */
#ifndef IL_PIPELINE_CONTROL_H
#define IL_PIPELINE_CONTROL_H

#include "db/db.h"

#include <incload/control.h>

struct incload_control {
    il_object object;
    incload_progress_callback progress;
    void *progress_context;
    incload_log_callback log;
    void *log_context;
    incload_level level;
    uint32_t timeout;
    uint32_t statement_timeout;
    atomic_bool cancelled;
};

typedef struct il_watched {
    incload_db *db;
    uint64_t waits;
    double since; /* they were last seen to change */
    struct il_watched *next;
} il_watched;

typedef struct il_watchdog {
    const incload_control *control; /* NULL unless it runs */
    il_halt halt;
    il_watched *watched;
    double started;
    bool is_dismissed;
    pthread_cond_t wakes;
    pthread_t thread;
} il_watchdog;

bool il_control_logs(const incload_control *control, incload_level level);
void il_control_log(const incload_control *control, incload_level level, const char *format, ...)
    IL_PRINTF(3);

bool il_watchdog_start(il_context *cx, il_watchdog *dog, const incload_control *control);
bool il_watchdog_add(il_context *cx, il_watchdog *dog, incload_db *db);
/* If a halt was called, that becomes the context's failure, in place of whatever it led to. */
bool il_watchdog_judge(il_context *cx, il_watchdog *dog);
void il_watchdog_stop(il_watchdog *dog);

#endif
