#include "route.h"

#include "runner.h"

static const struct {
    route_set way;
    const char *suffix;
} ways[] = {
    {EACH_ENGINE, ""},
    {ACROSS_ENGINES, ""},
    {PLAIN_ODBC, " odbc"},
    {GENERIC, " generic"},
    {ADOPTED, " adopted"},
    {ONE_HANDLE, " one-handle"},
    {TWO_HANDLES, " two-handles"},
};

static const struct {
    const engine *engine;
    route_set not_from;
    route_set not_to;
} ends[] = {
    {&sqlite, NOT_FROM_SQLITE, NOT_TO_SQLITE},
    {&postgres, NOT_FROM_POSTGRES, NOT_TO_POSTGRES},
    {&mariadb, NOT_FROM_MARIADB, NOT_TO_MARIADB},
    {&mysql, NOT_FROM_MARIADB, NOT_TO_MARIADB},
};

static size_t list_pairs(route *routes, route_set way, route_set set)
{
    size_t count = 0;
    for (size_t from = 0; from < COUNT_OF(ends); from++) {
        for (size_t to = 0; to < COUNT_OF(ends); to++) {
            bool ruled_out = set & (ends[from].not_from | ends[to].not_to);
            ruled_out |=
                (set & ONLY_WITH_MYSQL) && ends[from].engine != &mysql && ends[to].engine != &mysql;
            if (!ruled_out && (from != to) == (way == ACROSS_ENGINES)) {
                routes[count++] = (route){way, ends[from].engine, ends[to].engine};
            }
        }
    }
    return count;
}

size_t routes_list(route *routes, route_set set)
{
    size_t count = 0;
    if (set & NO_DATABASE) {
        routes[count++] = (route){.way = NO_DATABASE};
    }
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        if (set & ways[i].way) {
            count += list_pairs(routes + count, ways[i].way, set);
        }
    }
    return count;
}

const char *route_label(route taken)
{
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        if (ways[i].way == taken.way) {
            return text_format(" [%s-%s%s]", taken.source->name, taken.target->name,
                               ways[i].suffix);
        }
    }
    return "";
}

void route_add_test(route taken, const char *name, void (*body)(const void *data), const void *data,
                    size_t size)
{
    const engine *doubtful = is_left_out(taken.source) ? taken.source : taken.target;
    if (is_left_out(doubtful)) {
        runner_leave_out(name, doubtful->variable);
    } else {
        runner_add(name, body, data, size);
    }
}
