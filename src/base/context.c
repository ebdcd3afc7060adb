#include "base/context.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct il_allocation {
    struct il_allocation *next;
    max_align_t bytes[];
};

void *il_alloc(il_context *cx, size_t count, size_t size)
{
    struct il_allocation *allocation = calloc(1, sizeof *allocation + count * size);
    if (!allocation) {
        il_fail_memory(cx);
        return NULL;
    }
    allocation->next = cx->allocations;
    cx->allocations = allocation;
    return allocation->bytes;
}

const char *il_copy_bytes(il_context *cx, const char *bytes, size_t length)
{
    char *copy = il_alloc(cx, length + 1, 1);
    if (copy && length)
        memcpy(copy, bytes, length);
    return copy ? copy : "";
}

const char *il_copy(il_context *cx, const char *text)
{
    return text ? il_copy_bytes(cx, text, strlen(text)) : NULL;
}

const char *il_format(il_context *cx, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        il_fail_memory(cx);
        return "";
    }
    const char *owned = il_copy_bytes(cx, text, (size_t)length);
    free(text);
    return owned;
}

const char *il_join(il_context *cx, const char *first, const char *separator, const char *second)
{
    return first && *first ? il_format(cx, "%s%s%s", first, separator, second) : second;
}

bool il_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

void il_context_clear(il_context *cx)
{
    while (cx->allocations) {
        struct il_allocation *next = cx->allocations->next;
        free(cx->allocations);
        cx->allocations = next;
    }
    il_forgive(cx);
}
