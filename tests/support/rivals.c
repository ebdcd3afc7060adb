#include "rivals.h"

#include "processes.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

incload_run *run_on_new_connections(fixture *f, incload_step last)
{
    fixture_restart(f);
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, last);
    return run;
}

void crash_after(fixture *f, incload_step last)
{
    pid_t child = process_fork();
    if (child == 0) {
        run_on_new_connections(f, last);
        (void)raise(SIGKILL);
    }
    process_expect_killed(child);
}

void run_three_at_once(fixture *f)
{
    pid_t children[3];
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        children[i] = process_fork();
        if (children[i] == 0) {
            run_on_new_connections(f, INCLOAD_STEP_COMMIT);
            _exit(EXIT_SUCCESS);
        }
    }
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        failures += process_wait(children[i]) != 0;
    }
    EXPECT(failures == 0);
}
