/* What the library takes from the C library: memory, threads and files. */
#include "points.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_refused(const char *call)
{
    if (points_pass(AT_ALLOCATION, call, NO_SOCKET) == GO_AHEAD) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

static void *counted(void *memory)
{
    count_held(MEMORY, memory != NULL);
    return memory;
}

WRAP(void *, malloc, size_t size)
{
    return is_refused("malloc") ? NULL : counted(malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return is_refused("calloc") ? NULL : counted(calloc(count, size));
}

WRAP(void *, realloc, void *memory, size_t size)
{
    if (is_refused("realloc")) {
        return NULL;
    }
    return memory ? realloc(memory, size) : counted(malloc(size));
}

WRAP(char *, strdup, const char *text)
{
    return is_refused("strdup") ? NULL : counted(strdup(text));
}

WRAP(char *, strndup, const char *text, size_t length)
{
    return is_refused("strndup") ? NULL : counted(strndup(text, length));
}

WRAP(int, vasprintf, char **text, const char *format, va_list arguments)
{
    int length = is_refused("vasprintf") ? -1 : vasprintf(text, format, arguments);
    count_held(MEMORY, length >= 0);
    return length;
}

/* With _FORTIFY_SOURCE the compiler calls the checked forms. */
WRAP(int, __vasprintf_chk, char **text, int level, const char *format, va_list arguments)
{
    (void)level;
    return wrapped_vasprintf(text, format, arguments);
}

#define RETURN_FORMATTED(text, format)                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    int length = wrapped_vasprintf(text, format, arguments);                                       \
    va_end(arguments);                                                                             \
    return length

WRAP(int, asprintf, char **text, const char *format, ...)
{
    RETURN_FORMATTED(text, format);
}

WRAP(int, __asprintf_chk, char **text, int level, const char *format, ...)
{
    (void)level;
    RETURN_FORMATTED(text, format);
}

WRAP(void, free, void *memory)
{
    count_held(MEMORY, -(memory != NULL));
    free(memory);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*work)(void *), void *argument)
{
    int code =
        is_refused("pthread_create") ? EAGAIN : pthread_create(thread, attributes, work, argument);
    count_held(THREADS, code == 0);
    return code;
}

WRAP(int, pthread_join, pthread_t thread, void **value)
{
    count_held(THREADS, -1);
    return pthread_join(thread, value);
}

WRAP(FILE *, fdopen, int descriptor, const char *mode)
{
    FILE *file = is_refused("fdopen") ? NULL : fdopen(descriptor, mode);
    count_held(FILES, file != NULL);
    return file;
}

WRAP(int, fclose, FILE *file)
{
    count_held(FILES, -1);
    return fclose(file);
}
