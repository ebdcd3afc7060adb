/* Runs CUnit tests, each in its own process, so that a crash or a hang fails only that test. */
#ifndef TESTS_RUNNER_H
#define TESTS_RUNNER_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(index) __attribute__((format(printf, (index), (index) + 1)))

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0 : fail("%s:%d: expected %s", __FILE__, __LINE__, #condition))

/* Start with the words that the name of a test must all hold for it to be run. With
 * INCLOAD_TEST_PARTS=N, only part INCLOAD_TEST_PART of those is run, counting from 1.
 */
void runner_start(int word_count, char **words);

/* Add a test. It gets its own copy of the name and of the size bytes at data. */
void runner_add(const char *name, void (*body)(const void *data), const void *data, size_t size);

/* Count a test as skipped because a variable is not set. One line reports all such tests. */
void runner_leave_out(const char *name, const char *variable);

/* Run the tests, print the totals, and return the exit status. */
int runner_finish(void);

/* Return INCLOAD_TEST_ROUNDS and INCLOAD_TEST_SEED, or 0 for one that is not set. */
unsigned long runner_rounds(void);
unsigned long runner_seed(void);

/* Say where the test has got to, for a failure to cite. */
void runner_set_place(const char *file, int line);

/* Have a failure end with this text, which must last until the test does. */
void runner_set_note(const char *note);

/* End the current test. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void skip(const char *format, ...) PRINTF_LIKE(1);

/* Release an object when the test ends, however it ends. The last deferred goes first. */
void defer(void (*release)(void *object), void *object);

/* In a process that a test has forked: what was deferred so far stays the parent's to release. */
void runner_leave_to_parent(void);

/* Release all that was deferred. The runner does so after each test. */
void release_deferred(void);

#endif
