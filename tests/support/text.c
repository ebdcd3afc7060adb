#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    EXPECT(memory != NULL);
    defer(free, memory);
    return memory;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    EXPECT(length >= 0);

    char *text = allocate((size_t)length + 1);
    va_start(arguments, format);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

char *text_copy(const char *start, size_t length)
{
    return memcpy(allocate(length + 1), start, length);
}

char *text_replace(const char *text, const char *old, const char *replacement)
{
    return list_join(text_split(text, old), replacement);
}

list text_split(const char *text, const char *separator)
{
    list pieces = {0};
    if (!text || !*text) {
        return pieces;
    }
    for (const char *end = strstr(text, separator); end; end = strstr(text, separator)) {
        list_add(&pieces, text_copy(text, (size_t)(end - text)));
        text = end + strlen(separator);
    }
    list_add(&pieces, text_copy(text, strlen(text)));
    return pieces;
}

bool text_mentions(const char *text, const char *part)
{
    for (; *text; text++) {
        if (strncasecmp(text, part, strlen(part)) == 0) {
            return true;
        }
    }
    return false;
}

char *text_read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        return NULL;
    }
    list pieces = {0};
    char buffer[BUFSIZ];
    for (size_t length = 0; (length = fread(buffer, 1, sizeof buffer, file)) > 0;) {
        list_add(&pieces, text_copy(buffer, length));
    }
    EXPECT(fclose(file) == 0);
    return list_join(pieces, "");
}

void expect_text(const char *what, const char *actual, const char *expected)
{
    if (actual && expected ? strcmp(actual, expected) != 0 : actual != expected) {
        fail("%s differs\n       expected: %s\n       actual:   %s", what,
             expected ? expected : "(none)", actual ? actual : "(none)");
    }
}

void list_add(list *to, const char *item)
{
    if (to->count == to->capacity) {
        to->capacity = to->capacity * 2 + 4;
        const char **larger = allocate(to->capacity * sizeof *larger);
        for (size_t i = 0; i < to->count; i++) {
            larger[i] = to->items[i];
        }
        to->items = larger;
    }
    to->items[to->count++] = item;
}

char *list_join(list pieces, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < pieces.count; i++) {
        size += strlen(pieces.items[i]) + strlen(separator);
    }
    char *text = allocate(size);
    char *end = text;
    for (size_t i = 0; i < pieces.count; i++) {
        end = stpcpy(stpcpy(end, i > 0 ? separator : ""), pieces.items[i]);
    }
    return text;
}

static int compare_items(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void list_sort(list *items)
{
    if (items->count > 1) {
        qsort(items->items, items->count, sizeof *items->items, compare_items);
    }
}
