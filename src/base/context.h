/* A context owns the memory of one piece of work, and latches its first failure.
 *
 * Private functions return false once they have recorded a failure. Nothing is sent to a database
 * through a failed context, so a string that could not be built needs no check where it is made. */
#ifndef IL_BASE_CONTEXT_H
#define IL_BASE_CONTEXT_H

#include <incload/error.h>

#include <stdbool.h>
#include <stddef.h>

#define IL_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define IL_COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct il_context {
    struct il_allocation *allocations;
    incload_error *error;
    incload_step step;
} il_context;

static inline bool il_ok(const il_context *cx)
{
    return cx->error == NULL;
}

/* Zeroed memory that lives as long as the context; NULL on failure. */
void *il_alloc(il_context *cx, size_t count, size_t size);

/* These return "" on failure. il_copy passes NULL through. */
const char *il_copy(il_context *cx, const char *text);
const char *il_copy_bytes(il_context *cx, const char *bytes, size_t length);
const char *il_format(il_context *cx, const char *format, ...) IL_PRINTF(2);

/* Joins two texts with a separator, unless the first is NULL or empty. */
const char *il_join(il_context *cx, const char *first, const char *separator, const char *second);

/* Equality in which NULL equals only NULL. */
bool il_same_text(const char *a, const char *b);

/* Frees the memory and the failure. The context can be used again. */
void il_context_clear(il_context *cx);

#endif
