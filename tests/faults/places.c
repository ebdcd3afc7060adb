/* A place is the call stack of the last exchange, the depths of the stack at the points since, and
 * how often the run has been there. Unwinding the stack at every point would take too long.
 */
#include "places.h"

#include "support/runner.h"

#include <execinfo.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>

enum { MOST_PLACES = 1 << 18, MOST_FRAMES = 64, PAGE = 4096 };

typedef struct place {
    uint64_t trail;
    long run; /* The last that came here. */
    long visits;
    long known; /* The most visits by a run that no fault came before. */
    long taken; /* How many of those. */
} place;

static struct {
    long runs;
    long count;
    place places[MOST_PLACES];
} * shared;

static pthread_mutex_t places_mutex = PTHREAD_MUTEX_INITIALIZER;
static int today;
static run_kind present_run;
static _Thread_local uint64_t trail;
static _Thread_local uintptr_t depth_of_last_exchange;

uint64_t scramble(uint64_t bits)
{
    for (int round = 0; round < 2; round++) {
        bits *= 0x9e3779b97f4a7c15U;
        bits ^= bits >> 32;
    }
    return bits;
}

void places_reset(void)
{
    EXPECT(!shared || munmap(shared, sizeof *shared) == 0);
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    EXPECT(shared != MAP_FAILED);
}

void places_begin_run(int day, run_kind kind)
{
    shared->runs++;
    today = day;
    present_run = kind;
    trail = 0;
    depth_of_last_exchange = 0;
}

static uint64_t digest_of_stack(void)
{
    void *frames[MOST_FRAMES];
    uint64_t digest = 0;
    for (int i = backtrace(frames, MOST_FRAMES); i > 0; i--) {
        digest = scramble(digest + (uintptr_t)frames[i - 1]);
    }
    return digest;
}

/* The stacks of threads lie anywhere, but on whole pages. */
void places_advance(bool is_exchange)
{
    uintptr_t depth = 1 + (uintptr_t)__builtin_frame_address(0) % PAGE;
    if (is_exchange && depth != depth_of_last_exchange) {
        depth_of_last_exchange = depth;
        trail = digest_of_stack();
    }
    trail = scramble(trail + depth);
}

static place *find(uint64_t wanted)
{
    size_t slot = wanted % MOST_PLACES;
    while (shared->places[slot].run && shared->places[slot].trail != wanted) {
        slot = (slot + 1) % MOST_PLACES;
    }
    shared->count += !shared->places[slot].run;
    EXPECT(shared->count < MOST_PLACES);
    shared->places[slot].trail = wanted;
    return &shared->places[slot];
}

bool places_take(void)
{
    pthread_mutex_lock(&places_mutex);
    place *here = find(trail + (uint64_t)today);
    here->visits = here->run == shared->runs ? here->visits + 1 : 1;
    here->run = shared->runs;
    here->known += present_run != AFTER_FAULT && here->visits > here->known;
    bool is_new =
        present_run != SURVEY && here->visits > here->taken && here->visits <= here->known;
    here->taken += is_new;
    pthread_mutex_unlock(&places_mutex);
    return is_new;
}
