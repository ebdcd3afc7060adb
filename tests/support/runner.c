#include "runner.h"

#include <CUnit/CUnit.h>

#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_UNTIL_HUNG = 120 };

/* These are also the exit statuses of a test's process. */
typedef enum outcome { PASSED = 0, FAILED = 1, SKIPPED = 77 } outcome;

typedef struct test {
    CU_pTest unit;
    void (*body)(const void *data);
    struct test *next;
    max_align_t data[];
} test;

typedef struct deferred {
    void (*release)(void *object);
    void *object;
    struct deferred *next;
} deferred;

static struct {
    int word_count;
    char **words;
    unsigned long met; /* how many tests have had the words so far */
    CU_pSuite suite;
    test *first;
    test **end;
    const test *current;
    const char *file;
    int line;
    const char *note;
    unsigned left_out;
    const char *unset_variable;
    bool skipped;
    bool forked;
    deferred *deferred;
} runner;

static void *must_have(void *pointer)
{
    if (!pointer) {
        fail("the runner is out of memory, or two tests have one name");
    }
    return pointer;
}

void defer(void (*release)(void *object), void *object)
{
    deferred *entry = must_have(malloc(sizeof *entry));
    *entry = (deferred){release, object, runner.deferred};
    runner.deferred = entry;
}

void release_deferred(void)
{
    while (runner.deferred) {
        deferred entry = *runner.deferred;
        free(runner.deferred);
        runner.deferred = entry.next;
        entry.release(entry.object);
    }
}

void runner_leave_to_parent(void)
{
    runner.deferred = NULL;
    runner.forked = true;
}

static unsigned long number_from_environment(const char *variable)
{
    const char *text = getenv(variable);
    if (!text) {
        return 0;
    }
    char *end = NULL;
    unsigned long number = strtoul(text, &end, 10);
    if (*end || number == 0) {
        fail("%s must be a number above 0", variable);
    }
    return number;
}

unsigned long runner_rounds(void)
{
    return number_from_environment("INCLOAD_TEST_ROUNDS");
}

unsigned long runner_seed(void)
{
    return number_from_environment("INCLOAD_TEST_SEED");
}

void runner_set_place(const char *file, int line)
{
    runner.file = file;
    runner.line = line;
}

void runner_set_note(const char *note)
{
    runner.note = note;
}

static void announce(const char *verdict, const char *format, va_list arguments)
{
    printf("%s %s\n     ", verdict, runner.current ? runner.current->unit->pName : "set-up");
    if (runner.file) {
        printf("%s:%d: ", runner.file, runner.line);
    }
    vprintf(format, arguments);
    printf("\n");
    if (runner.note) {
        printf("     %s\n", runner.note);
    }
}

static _Noreturn void leave_test(void)
{
    if (runner.forked) {
        _exit(FAILED);
    }
    if (CU_is_test_running()) {
        CU_FAIL_FATAL("the test ended early");
    }
    exit(FAILED);
}

void fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    announce("FAIL", format, arguments);
    va_end(arguments);
    leave_test();
}

void skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    announce("SKIP", format, arguments);
    va_end(arguments);
    runner.skipped = true;
    leave_test();
}

void runner_start(int word_count, char **words)
{
    /* Nothing may sit in the buffer at a fork or a crash. */
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    runner.word_count = word_count;
    runner.words = words;
    runner.end = &runner.first;
    EXPECT(CU_initialize_registry() == CUE_SUCCESS);
    runner.suite = must_have(CU_add_suite("libincload", NULL, NULL));
}

static void run_current_body(void)
{
    runner.current->body(runner.current->data);
}

/* The tests are dealt out in turn, so that the parts take about as long. */
static bool falls_to_this_part(void)
{
    unsigned long parts = number_from_environment("INCLOAD_TEST_PARTS");
    return parts == 0 || runner.met++ % parts + 1 == number_from_environment("INCLOAD_TEST_PART");
}

static bool is_chosen(const char *name)
{
    for (int i = 0; i < runner.word_count; i++) {
        if (!strstr(name, runner.words[i])) {
            return false;
        }
    }
    return falls_to_this_part();
}

void runner_leave_out(const char *name, const char *variable)
{
    runner.left_out += is_chosen(name);
    runner.unset_variable = variable;
}

void runner_add(const char *name, void (*body)(const void *data), const void *data, size_t size)
{
    if (!is_chosen(name)) {
        return;
    }
    test *added = must_have(calloc(1, sizeof *added + size));
    *runner.end = added;
    runner.end = &added->next;
    added->unit = must_have(CU_add_test(runner.suite, name, run_current_body));
    added->body = body;
    memcpy(added->data, data, size);
}

static outcome run_here(const test *chosen)
{
    runner.current = chosen;
    bool passed =
        CU_run_test(runner.suite, chosen->unit) == CUE_SUCCESS && CU_get_number_of_failures() == 0;
    release_deferred();
    if (runner.skipped) {
        return SKIPPED;
    }
    return passed ? PASSED : FAILED;
}

static outcome run_in_child(const test *chosen)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_UNTIL_HUNG);
        exit((int)run_here(chosen));
    }
    int status = 0;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child);
    if (WIFSIGNALED(status)) {
        printf("FAIL %s\n     %s\n", chosen->unit->pName,
               WTERMSIG(status) == SIGALRM ? "it hung" : strsignal(WTERMSIG(status)));
        return FAILED;
    }
    return (outcome)WEXITSTATUS(status);
}

int runner_finish(void)
{
    unsigned passed = 0;
    unsigned failed = 0;
    unsigned skipped = runner.left_out;
    /* A single test stays in this process, where a debugger sees it. */
    bool alone = runner.first && !runner.first->next;
    for (const test *each = runner.first; each; each = each->next) {
        outcome result = alone ? run_here(each) : run_in_child(each);
        if (result == PASSED) {
            printf("ok   %s\n", each->unit->pName);
            passed++;
        } else if (result == SKIPPED) {
            skipped++;
        } else {
            failed++;
        }
    }
    if (runner.left_out) {
        printf("SKIP %u tests\n     %s is not set\n", runner.left_out, runner.unset_variable);
    } else if (!runner.first) {
        printf("No test has all of those words in its name.\n");
    }
    printf("%u passed, %u failed, %u skipped\n", passed, failed, skipped);
    return runner.first && failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
