/* Strings and lists that last until the test ends, so that no test frees one. */
#ifndef TESTS_TEXT_H
#define TESTS_TEXT_H

#include "runner.h"

#include <stdbool.h>

typedef struct list {
    const char **items;
    size_t count;
    size_t capacity;
} list;

/* Return zeroed memory. */
void *allocate(size_t size);

char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_copy(const char *start, size_t length);
char *text_replace(const char *text, const char *old, const char *replacement);

/* Return the pieces between separators; none for NULL or "". */
list text_split(const char *text, const char *separator);

/* Say whether text holds part, ignoring case. */
bool text_mentions(const char *text, const char *part);

/* Return a file's contents, or NULL if it cannot be opened. */
char *text_read_file(const char *path);

/* Fail unless the two are equal. Either may be NULL. */
void expect_text(const char *what, const char *actual, const char *expected);

void list_add(list *to, const char *item);
char *list_join(list pieces, const char *separator);
void list_sort(list *items);

#endif
