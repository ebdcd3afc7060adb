#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SQL = 16384 };

/* Reporting a failed allocation must not need one. This is never written to. */
static incload_error out_of_memory = {.status = INCLOAD_ERROR_MEMORY,
                                      .message = (char[]){"out of memory"}};

static incload_error *copy_error(const incload_error *error)
{
    incload_error *copy = malloc(sizeof *copy);
    if (!copy)
        return &out_of_memory;
    *copy = *error;
    copy->message = strdup(error->message);
    copy->sql = error->sql ? strndup(error->sql, LONGEST_SQL) : NULL;
    if (copy->message && (copy->sql || !error->sql))
        return copy;
    incload_error_free(copy);
    return &out_of_memory;
}

void il_record_memory(il_context *cx)
{
    if (il_ok(cx))
        cx->error = &out_of_memory;
}

void il_record_copy(il_context *cx, const incload_error *error)
{
    if (!error || !il_ok(cx))
        return;
    incload_error stamped = *error;
    stamped.step = cx->step;
    cx->error = copy_error(&stamped);
}

void il_record_driver(il_context *cx, incload_status status, const char *message,
                      const char *sqlstate, int32_t native_code, const char *sql)
{
    incload_error error = {status, cx->step, native_code, "", (char *)message, (char *)sql, false};
    (void)snprintf(error.sqlstate, sizeof error.sqlstate, "%s", sqlstate);
    il_record_copy(cx, &error);
}

void il_record(il_context *cx, incload_status status, const char *format, ...)
{
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0) {
        il_record_memory(cx);
        return;
    }
    il_record_driver(cx, status, message, "", 0, NULL);
    free(message);
}

bool il_explain(il_context *cx, const char *before, const char *after)
{
    char *message = NULL;
    if (cx->error && cx->error != &out_of_memory &&
        asprintf(&message, "%s%s%s", before, cx->error->message, after) >= 0) {
        free(cx->error->message);
        cx->error->message = message;
    }
    return false;
}

bool il_failed_in_class(const il_context *cx, const char *sqlstate_prefix)
{
    return cx->error && strncmp(cx->error->sqlstate, sqlstate_prefix, strlen(sqlstate_prefix)) == 0;
}

void il_forgive(il_context *cx)
{
    incload_error_free(cx->error);
    cx->error = NULL;
}

bool il_forgive_refusal(il_context *cx)
{
    if (cx->error && cx->error->sqlstate[0] && cx->error->status != INCLOAD_ERROR_CONNECTION &&
        cx->error->status != INCLOAD_ERROR_BUSY)
        il_forgive(cx);
    return il_ok(cx);
}

incload_status il_status(const il_context *cx, incload_error **error)
{
    if (il_ok(cx))
        return INCLOAD_OK;
    if (!error)
        return cx->error->status;
    *error = copy_error(cx->error);
    return (*error)->status;
}

incload_status il_finish(il_context *cx, incload_error **error)
{
    incload_status status = il_status(cx, error);
    il_context_clear(cx);
    return status;
}

incload_status incload_error_get_status(const incload_error *error)
{
    return error->status;
}

const char *incload_error_get_message(const incload_error *error)
{
    return error->message;
}

const char *incload_error_get_sqlstate(const incload_error *error)
{
    return error->sqlstate;
}

int32_t incload_error_get_native_code(const incload_error *error)
{
    return error->native_code;
}

incload_step incload_error_get_step(const incload_error *error)
{
    return error->step;
}

const char *incload_error_get_sql(const incload_error *error)
{
    return error->sql;
}

bool incload_error_is_transient(const incload_error *error)
{
    incload_status status = error->status;
    bool lacks_resources = strncmp(error->sqlstate, "53", 2) == 0;
    return status == INCLOAD_ERROR_BUSY || status == INCLOAD_ERROR_TIMEOUT ||
           status == INCLOAD_ERROR_MEMORY ||
           (status == INCLOAD_ERROR_CONNECTION && !error->is_lasting) || lacks_resources;
}

void incload_error_free(incload_error *error)
{
    if (!error || error == &out_of_memory)
        return;
    free(error->message);
    free(error->sql);
    free(error);
}

const char *incload_step_get_name(incload_step step)
{
    static const char *const names[] = {"none",  "begin",  "extract",
                                        "merge", "commit", "acknowledge"};
    return (size_t)step < IL_COUNT(names) ? names[step] : "unknown";
}
