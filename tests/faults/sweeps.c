#include "sweeps.h"

#include "places.h"
#include "trial.h"

#include "support/processes.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_FOR_A_TRIAL = 600, MOST_FAILURES = 6 };

typedef struct sweep {
    const workload *load;
    route route;
    unsigned long number; /* Its place among all, whichever are run. */
} sweep;

/* Each play has a process of its own, so that it starts afresh and a crash ends only that one. */
static struct {
    rehearsal clean;
    progress so_far;
    long inflicted[FAULT_KINDS];
} * shared;

static long setting(const char *variable, long otherwise)
{
    const char *text = getenv(variable);
    long number = text ? strtol(text, NULL, 10) : otherwise;
    if (text && number <= 0) {
        fail("%s must be a number above 0", variable);
    }
    return number;
}

static bool is_brief(void)
{
    return !getenv("INCLOAD_FAULT_STRIDE") && !getenv("INCLOAD_FAULT_SAMPLE");
}

/* The same for one seed, test and fault, and unrelated for any other. */
static unsigned long chance_of(const sweep *planned, size_t kind)
{
    return (unsigned long)scramble((runner_seed() * 1000 + planned->number) * FAULT_KINDS + kind);
}

static bool is_taken(const sweep *planned, size_t kind)
{
    const char *words = getenv("INCLOAD_FAULT_KIND");
    if (words) {
        return strstr(faults[kind].name, words) != NULL;
    }
    return !is_brief() || chance_of(planned, kind) % (unsigned long)faults[kind].one_test_in == 0;
}

static progress first_points(const sweep *planned, const rehearsal *clean, size_t kind)
{
    progress start = {.in_a_row = setting("INCLOAD_FAULT_IN_A_ROW", is_brief() ? LONG_MAX : 1)};
    long sample = setting("INCLOAD_FAULT_SAMPLE", faults[kind].sample);
    unsigned long chance = chance_of(planned, kind);
    for (int day = 0; day < FAULTY_DAYS; day++) {
        long spread = (clean->points[kind][day] + sample - 1) / sample;
        start.stride[day] = setting("INCLOAD_FAULT_STRIDE", spread > 0 ? spread : 1);
        start.next[day] = 1 + (long)((chance >> (8 + day)) % (unsigned long)start.stride[day]);
    }
    start.by_place = faults[kind].has_places && setting("INCLOAD_FAULT_STRIDE", 0) == 1;
    start.trials = (long)(chance >> 16 & 1);
    return start;
}

static bool has_points_left(const rehearsal *clean, size_t kind, const progress *so_far)
{
    if (so_far->by_place) {
        return !so_far->is_done;
    }
    for (int day = 0; day < FAULTY_DAYS; day++) {
        if (so_far->next[day] <= clean->points[kind][day]) {
            return true;
        }
    }
    return false;
}

static void rehearse_apart(rehearsal *clean)
{
    pid_t child = process_fork();
    if (child == 0) {
        alarm(SECONDS_FOR_A_TRIAL);
        rehearse(clean);
        _exit(EXIT_SUCCESS);
    }
    EXPECT(process_wait(child) == 0);
}

static bool passes_trial(const rehearsal *clean, size_t kind, progress *so_far)
{
    long earlier = so_far->inflicted;
    pid_t child = process_fork();
    if (child == 0) {
        alarm(SECONDS_FOR_A_TRIAL);
        trial_play(clean, kind, so_far);
        _exit(EXIT_SUCCESS);
    }
    int status = process_wait(child);
    if (WIFSIGNALED(status)) {
        printf("FAIL %s%s\n     %s\n     %s\n", clean->load->name, route_label(clean->route),
               strsignal(WTERMSIG(status)), so_far->note);
    }
    so_far->trials++;
    so_far->is_done = so_far->is_surveyed && status == 0 && so_far->inflicted == earlier;
    so_far->is_surveyed = true;
    return status == 0;
}

/* Return how many trials failed. */
static int sweep_kind(const sweep *planned, const rehearsal *clean, size_t kind)
{
    progress *so_far = &shared->so_far;
    int failures = 0;
    *so_far = first_points(planned, clean, kind);
    long first_trial = so_far->trials;
    places_reset();
    while (failures < MOST_FAILURES && has_points_left(clean, kind, so_far)) {
        failures += !passes_trial(clean, kind, so_far);
    }
    shared->inflicted[kind] += so_far->inflicted;
    if (so_far->by_place) {
        printf("     %s: %ld times in %ld trials, for a clean run's %ld points\n",
               faults[kind].name, so_far->inflicted, so_far->trials - first_trial,
               clean->points[kind][0] + clean->points[kind][1]);
    }
    return failures;
}

static void run_sweep(const void *data)
{
    const sweep *planned = data;
    rehearsal *clean = &shared->clean;
    clean->load = planned->load;
    clean->route = planned->route;
    alarm(0); /* each play has its own */
    rehearse_apart(clean);
    int failures = 0;
    for (size_t kind = 0; kind < FAULT_KINDS; kind++) {
        failures += is_taken(planned, kind) ? sweep_kind(planned, clean, kind) : 0;
    }
    if (failures > 0) {
        fail("%d trials failed", failures);
    }
}

void add_sweeps(void)
{
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    EXPECT(shared != MAP_FAILED);
    sweep planned = {0};
    for (planned.load = workloads; planned.load < workloads + workload_count; planned.load++) {
        route routes[MAX_ROUTES];
        size_t count = routes_list(routes, planned.load->routes);
        for (size_t i = 0; i < count; i++) {
            planned.route = routes[i];
            planned.number += !is_left_out(routes[i].source) && !is_left_out(routes[i].target);
            route_add_test(routes[i],
                           text_format("faults: %s%s", planned.load->name, route_label(routes[i])),
                           run_sweep, &planned, sizeof planned);
        }
    }
}

void report_sweeps(void)
{
    for (size_t kind = 0; kind < FAULT_KINDS; kind++) {
        if (shared->inflicted[kind] > 0) {
            printf("%7ld times: %s\n", shared->inflicted[kind], faults[kind].name);
        }
    }
}
