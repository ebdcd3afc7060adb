#include "pipeline/control.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

incload_control *incload_control_new(void)
{
    return il_object_new(sizeof(incload_control));
}

void incload_control_set_progress(incload_control *control, incload_progress_callback callback,
                                  void *context)
{
    if (control) {
        control->progress = callback;
        control->progress_context = context;
    }
}

void incload_control_set_log(incload_control *control, incload_level level,
                             incload_log_callback callback, void *context)
{
    if (control &&
        il_object_choice(&control->object, (int)level, 0, INCLOAD_LEVEL_DEBUG, "level")) {
        control->level = level;
        control->log = callback;
        control->log_context = context;
    }
}

void incload_control_set_timeout(incload_control *control, uint32_t milliseconds)
{
    if (control)
        control->timeout = milliseconds;
}

void incload_control_set_statement_timeout(incload_control *control, uint32_t milliseconds)
{
    if (control)
        control->statement_timeout = milliseconds;
}

void incload_control_cancel(incload_control *control)
{
    if (control)
        atomic_store(&control->cancelled, true);
}

void incload_control_reset(incload_control *control)
{
    if (control)
        atomic_store(&control->cancelled, false);
}

void incload_control_free(incload_control *control)
{
    if (il_object_release(control))
        il_object_destroy(control);
}

bool il_control_logs(const incload_control *control, incload_level level)
{
    return control && control->log && level <= control->level;
}

void il_control_log(const incload_control *control, incload_level level, const char *format, ...)
{
    char *message = NULL;
    va_list arguments;
    if (!il_control_logs(control, level))
        return;
    va_start(arguments, format);
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    control->log(control->log_context, level, message);
    free(message);
}
