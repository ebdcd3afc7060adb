/* The points at which the library can meet a fault, and a count of what it holds.
 *
 * The linker sends the library's calls, and no others, to the wrappers in wrapped_*.c.
 */
#ifndef TESTS_POINTS_H
#define TESTS_POINTS_H

#include <stdbool.h>

/* Define the function that the library calls in place of this one. meson.build lists them. */
#define WRAP(type, name, ...)                                                                      \
    type wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                     \
    type wrapped_##name(__VA_ARGS__)

enum { NO_SOCKET = -1 };

/* As a point: the first whose place has had no fault yet. See places.h. */
enum { NEW_PLACE = -1 };

typedef enum point_class {
    AT_ALLOCATION, /* Of memory, a thread or a file. */
    AT_CALL,       /* To ODBC, libpq or SQLite. */
    AT_EXCHANGE,   /* A call that may talk to a server. */
    AT_COMMIT,     /* A call that commits. */
    POINT_CLASSES
} point_class;

typedef enum effect { GO_AHEAD, FAIL_AT_ONCE, LOSE_THE_REPLY } effect;

typedef struct trap {
    point_class at;
    effect (*spring)(int socket);
    bool lasts; /* It springs at every later point too. */
} trap;

/* Count from zero, and spring the trap at the given point, of which the first is 1. */
void points_arm(trap set, long point);

/* Return the call at which the trap sprang, or NULL. */
const char *points_disarm(void);

long points_passed(point_class at);

/* Look out for a call or a statement that has these words, and say later whether one came. */
void points_watch_for(const char *words);
bool points_saw_it(void);

/* For the wrappers. A commit is also an exchange, if it has a socket, and both are calls. */
effect points_pass(point_class at, const char *call, int socket);
point_class class_of_statement(const char *sql);
void cut_off(int socket);

typedef enum resource { MEMORY, THREADS, FILES, CONNECTIONS, STATEMENTS, RESOURCES } resource;

void count_held(resource kind, int change);
void expect_none_held(resource kind);

/* Free all that the test has made, and expect the library to hold nothing. */
void expect_no_leak(void);

#endif
