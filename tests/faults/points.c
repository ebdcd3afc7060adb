#include "points.h"

#include "places.h"

#include "support/runner.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

static trap armed;
static atomic_long armed_point;
static atomic_long passed[POINT_CLASSES];
static atomic_long held[RESOURCES];
static char sprung_at[160];
static const char *watched;
static atomic_bool seen;

void points_arm(trap set, long point)
{
    for (size_t i = 0; i < POINT_CLASSES; i++) {
        passed[i] = 0;
    }
    sprung_at[0] = '\0';
    armed = set;
    armed_point = point;
}

const char *points_disarm(void)
{
    armed.spring = NULL;
    return sprung_at[0] ? sprung_at : NULL;
}

long points_passed(point_class at)
{
    return passed[at];
}

void points_watch_for(const char *words)
{
    watched = words;
    seen = false;
}

bool points_saw_it(void)
{
    return seen;
}

/* Only one thread at a time may choose, so that no place is taken without its fault. */
static void choose_if_new(long point)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    if (armed_point == NEW_PLACE && places_take()) {
        armed_point = point;
    }
    pthread_mutex_unlock(&mutex);
}

static effect pass_one(point_class at, const char *call, int socket)
{
    long point = ++passed[at];
    if (!armed.spring || armed.at != at) {
        return GO_AHEAD;
    }
    choose_if_new(point);
    if (armed_point == NEW_PLACE) {
        return GO_AHEAD;
    }
    if (point == armed_point) {
        (void)snprintf(sprung_at, sizeof sprung_at, "%s", call);
    }
    bool springs = armed.lasts ? point >= armed_point : point == armed_point;
    return springs ? armed.spring(socket) : GO_AHEAD;
}

effect points_pass(point_class at, const char *call, int socket)
{
    const bool belongs[POINT_CLASSES] = {
        [AT_ALLOCATION] = at == AT_ALLOCATION,
        [AT_CALL] = at >= AT_CALL,
        [AT_EXCHANGE] = at >= AT_EXCHANGE && socket != NO_SOCKET,
        [AT_COMMIT] = at == AT_COMMIT,
    };
    if (watched && strstr(call, watched)) {
        seen = true;
    }
    if (armed.spring && armed_point == NEW_PLACE) {
        places_advance(at >= AT_EXCHANGE);
    }
    effect outcome = GO_AHEAD;
    for (point_class each = AT_ALLOCATION; each < POINT_CLASSES; each++) {
        effect met = belongs[each] ? pass_one(each, call, socket) : GO_AHEAD;
        outcome = met == GO_AHEAD ? outcome : met;
    }
    return outcome;
}

point_class class_of_statement(const char *sql)
{
    return strcmp(sql, "COMMIT") == 0 ? AT_COMMIT : AT_EXCHANGE;
}

void cut_off(int socket)
{
    if (socket != NO_SOCKET) {
        shutdown(socket, SHUT_RDWR);
    }
}

void count_held(resource kind, int change)
{
    held[kind] += change;
}

void expect_none_held(resource kind)
{
    static const char *const names[RESOURCES] = {"blocks of memory", "threads", "files",
                                                 "connection handles", "statements or results"};
    if (held[kind] != 0) {
        fail("the library still holds %ld %s", (long)held[kind], names[kind]);
    }
}

void expect_no_leak(void)
{
    release_deferred();
    for (resource kind = MEMORY; kind < RESOURCES; kind++) {
        expect_none_held(kind);
    }
}
