/* The ways from a source to a target. A scenario picks ways, and may rule engines out. */
#ifndef TESTS_ROUTE_H
#define TESTS_ROUTE_H

#include "engine.h"
#include "text.h"

typedef unsigned route_set;

enum {
    NO_DATABASE = 1 << 0,
    EACH_ENGINE = 1 << 1,    /* Between two databases of one engine. */
    ACROSS_ENGINES = 1 << 2, /* The mixed pairs. */
    /* These stay within one engine. */
    PLAIN_ODBC = 1 << 3,
    GENERIC = 1 << 4,
    ADOPTED = 1 << 5,
    ONE_HANDLE = 1 << 6,  /* Source and target are one database, over one connection. */
    TWO_HANDLES = 1 << 7, /* The same, over two. */

    BOTH_DIALECTS = EACH_ENGINE | GENERIC,
    ALL_PAIRS = EACH_ENGINE | ACROSS_ENGINES,
    ALL_LANES = ALL_PAIRS | PLAIN_ODBC | ONE_HANDLE,
    ALL_ROUTES = ALL_LANES | GENERIC | ADOPTED | TWO_HANDLES,

    /* MySQL counts as MariaDB here. */
    NOT_FROM_SQLITE = 1 << 8,
    NOT_FROM_POSTGRES = 1 << 9,
    NOT_FROM_MARIADB = 1 << 10,
    NOT_TO_SQLITE = 1 << 11,
    NOT_TO_POSTGRES = 1 << 12,
    NOT_TO_MARIADB = 1 << 13,
    ONLY_WITH_MYSQL = 1 << 14, /* At one end or both. */

    FROM_SQLITE = NOT_FROM_POSTGRES | NOT_FROM_MARIADB,
    FROM_POSTGRES = NOT_FROM_SQLITE | NOT_FROM_MARIADB,
    FROM_MARIADB = NOT_FROM_SQLITE | NOT_FROM_POSTGRES,
    TO_SQLITE = NOT_TO_POSTGRES | NOT_TO_MARIADB,
    TO_POSTGRES = NOT_TO_SQLITE | NOT_TO_MARIADB,
    TO_MARIADB = NOT_TO_SQLITE | NOT_TO_POSTGRES,
    WITHOUT_SQLITE = NOT_FROM_SQLITE | NOT_TO_SQLITE,
};

typedef struct route {
    route_set way;
    const engine *source;
    const engine *target;
} route;

enum { MAX_ROUTES = 40 };

/* Write the routes of a set into an array of MAX_ROUTES, and return how many there are. */
size_t routes_list(route *routes, route_set set);

/* Return what a test's name ends in, such as " [sqlite-sqlite generic]". */
const char *route_label(route taken);

/* As runner_add; but the test is counted as skipped if an engine of the route is left out. */
void route_add_test(route taken, const char *name, void (*body)(const void *data), const void *data,
                    size_t size);

#endif
