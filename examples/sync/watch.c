#define _XOPEN_SOURCE 700

#include "watch.h"

#include "flags.h"
#include "load.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool progress_is_shown;

void clear_progress(void)
{
    if (progress_is_shown)
        fputs("\r\033[K", stderr);
    progress_is_shown = false;
}

static void draw_bar(uint64_t rows, uint64_t total)
{
    static const char bar[] = "####################";
    const int width = (int)sizeof bar - 1;
    /* The total is an estimate, which the rows can pass. */
    double share = rows < total ? (double)rows / (double)total : 1;

    fprintf(stderr, "[%-*.*s] ", width, (int)(share * width), bar);
}

static void draw_progress(void *context, const char *target, incload_step step, uint64_t rows,
                          uint64_t total)
{
    (void)context;
    (void)target;
    clear_progress();
    fprintf(stderr, "%-8s ", incload_step_get_name(step));
    if (total > 0) {
        draw_bar(rows, total);
        fprintf(stderr, "%" PRIu64 " of about %" PRIu64 " rows", rows, total);
    } else {
        fprintf(stderr, "%" PRIu64 " rows", rows);
    }
    progress_is_shown = true;
}

static void print_message(void *context, incload_level level, const char *message)
{
    (void)context;
    clear_progress();
    fprintf(stderr, "sync: %s%s\n", level == INCLOAD_LEVEL_WARNING ? "warning: " : "", message);
}

static void cancel_runs(int signal_number)
{
    (void)signal_number;
    incload_control_cancel(load.control);
}

/* A handler serves once, so that a second signal ends a program that the first could not stop. */
static void handle_signals(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESETHAND | SA_RESTART};

    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void start_watching(void)
{
    load.control = incload_control_new();
    if (isatty(STDERR_FILENO))
        incload_control_set_progress(load.control, draw_progress, NULL);
    incload_control_set_log(load.control,
                            given[VERBOSE] ? INCLOAD_LEVEL_DEBUG : INCLOAD_LEVEL_WARNING,
                            print_message, NULL);
    if (given[TIMEOUT])
        incload_control_set_timeout(load.control, (uint32_t)as_number(TIMEOUT, UINT32_MAX));
    if (given[STATEMENT_TIMEOUT])
        incload_control_set_statement_timeout(load.control,
                                              (uint32_t)as_number(STATEMENT_TIMEOUT, UINT32_MAX));
    incload_pipeline_set_control(load.pipeline, load.control);
    handle_signals(cancel_runs);
}

void stop_watching(void)
{
    if (load.control)
        handle_signals(SIG_DFL);
}
