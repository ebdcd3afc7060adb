/* Print the count of the lines on standard input, and a sum of their hashes that ignores order.
 *
 * Values have tabs between them. Engines differ in the zeros that they print at the end of a
 * fraction, so those do not count.
 */
#define _POSIX_C_SOURCE 200809L

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Return the length of the line once 1.50 has become 1.5, and 2.0 has become 2. */
static size_t trim_fractions(char *line, size_t length)
{
    char *end = line + length, *kept = line, *rest = line;

    for (char *point; (point = memchr(rest, '.', (size_t)(end - rest)));) {
        char *after = point + 1 + strspn(point + 1, "0123456789");
        char *cut = after;

        while (cut[-1] == '0')
            cut--;
        if (cut == point + 1)
            cut = point;
        memmove(kept, rest, (size_t)(cut - rest));
        kept += cut - rest;
        rest = after;
    }
    memmove(kept, rest, (size_t)(end - rest));
    return (size_t)(kept - line) + (size_t)(end - rest);
}

int main(void)
{
    char *line = NULL;
    size_t capacity = 0;
    uint64_t count = 0, sum = 0;

    for (ssize_t length; (length = getline(&line, &capacity, stdin)) > 0; count++)
        sum += XXH3_64bits(line, trim_fractions(line, (size_t)length));
    free(line);
    /* With a sign, so that the shell's arithmetic can add two digests. */
    printf("%" PRIu64 " %" PRId64 "\n", count, (int64_t)sum);
    return ferror(stdin) ? EXIT_FAILURE : EXIT_SUCCESS;
}
