/* Other processes: copies of the test, and programs. */
#ifndef TESTS_PROCESSES_H
#define TESTS_PROCESSES_H

#include "text.h"

#include <sys/types.h>

/* Fork, and return 0 in the child, which must end with _exit() and use connections of its own. */
pid_t process_fork(void);

/* Wait until a child ends or stops, and return its status. */
int process_wait(pid_t child);

/* Wait for a child, and expect SIGKILL to have ended it. */
void process_expect_killed(pid_t child);

/* Feed a program and return what it prints. Fails with its complaints unless it succeeds. */
const char *process_run(list words, const char *input);

void pause_for(long milliseconds);

#endif
