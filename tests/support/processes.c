#include "processes.h"

#include "database.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

pid_t process_fork(void)
{
    pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0) {
        runner_leave_to_parent();
    }
    return child;
}

int process_wait(pid_t child)
{
    int status = 0;
    EXPECT(waitpid(child, &status, WUNTRACED) == child);
    return status;
}

void process_expect_killed(pid_t child)
{
    int status = process_wait(child);
    EXPECT(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    EXPECT(file != NULL);
    EXPECT(fputs(text, file) >= 0);
    EXPECT(fclose(file) == 0);
}

const char *process_run(list words, const char *input)
{
    const char *in = temporary_path("input");
    const char *out = temporary_path("output");
    const char *errors = temporary_path("errors");
    write_file(in, input);
    pid_t child = process_fork();
    if (child == 0) {
        list_add(&words, NULL);
        if (freopen(in, "rb", stdin) && freopen(out, "wb", stdout) &&
            freopen(errors, "wb", stderr)) {
            execvp(words.items[0], (char *const *)words.items);
            perror(words.items[0]);
            EXPECT(fflush(stderr) == 0);
        }
        _exit(EXIT_FAILURE);
    }
    if (process_wait(child) != 0) {
        fail("%s failed: %.2000s%.2000s", words.items[0], text_read_file(errors),
             text_read_file(out));
    }
    return text_read_file(out);
}

void pause_for(long milliseconds)
{
    struct timespec span = {milliseconds / 1000, milliseconds % 1000 * 1000 * 1000};
    nanosleep(&span, NULL);
}
