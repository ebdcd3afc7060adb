/* Recording failures in a context, and handing them to the host. */
#ifndef IL_BASE_ERROR_H
#define IL_BASE_ERROR_H

#include "base/context.h"

struct incload_error {
    incload_status status;
    incload_step step;
    int32_t native_code;
    char sqlstate[6];
    char *message;
    char *sql;
    bool is_lasting; /* a connection was refused for a reason that waiting does not mend */
};

/* Each of these keeps an earlier failure if there is one. */
void il_record(il_context *cx, incload_status status, const char *format, ...) IL_PRINTF(3);
void il_record_memory(il_context *cx);
void il_record_driver(il_context *cx, incload_status status, const char *message,
                      const char *sqlstate, int32_t native_code, const char *sql);
void il_record_copy(il_context *cx, const incload_error *error);

static inline bool il_failed(void)
{
    return false;
}

/* Record a failure and yield false. They are macros so that static analysis sees the false. */
#define il_fail(...) (il_record(__VA_ARGS__), il_failed())
#define il_fail_memory(cx) (il_record_memory(cx), il_failed())

/* Puts what the caller knows around the recorded message, and returns false. */
bool il_explain(il_context *cx, const char *before, const char *after);

/* Whether the recorded failure came from a driver, with an SQLSTATE that starts so. */
bool il_failed_in_class(const il_context *cx, const char *sqlstate_prefix);

static inline bool il_failed_with(const il_context *cx, incload_status status)
{
    return cx->error && cx->error->status == status;
}

/* Drops the recorded failure. */
void il_forgive(il_context *cx);

/* Drops a database's refusal of an attempt that has an alternative. Returns whether all is well. */
bool il_forgive_refusal(il_context *cx);

/* Returns the context's status, with a copy of its failure if the host asked for one. */
incload_status il_status(const il_context *cx, incload_error **error);

/* The same, and clears the context: the last line of a public function. */
incload_status il_finish(il_context *cx, incload_error **error);

#endif
