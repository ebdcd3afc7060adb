#include "scenario.h"

typedef struct instance {
    const scenario *scenario;
    route route;
    settings settings;
} instance;

void scenario_perform(fixture *f, const scenario *played)
{
    const step *steps = played->steps;
    for (size_t i = 0; i < MAX_STEPS && steps[i].perform; i++) {
        /* A macro can put several steps on one line. */
        runner_set_place(text_format("step %zu, %s", i + 1, steps[i].file), steps[i].line);
        steps[i].perform(f, &steps[i]);
    }
}

static void play(const void *data)
{
    const instance *played = data;
    fixture *f = allocate(sizeof *f);
    fixture_start(f, played->route, played->settings);
    scenario_perform(f, played->scenario);
}

void add_group(group added)
{
    for (const scenario *each = added.scenarios; each < added.scenarios + added.count; each++) {
        instance planned = {.scenario = each, .settings = each->settings};
        if (added.vary) {
            added.vary(&planned.settings);
        }
        route routes[MAX_ROUTES];
        if (routes_list(routes, each->routes) == 0) {
            fail("no route is left for \"%s\"", each->name);
        }
        size_t count = routes_list(routes, each->routes & ~added.without);
        for (size_t i = 0; i < count; i++) {
            planned.route = routes[i];
            route_add_test(routes[i],
                           text_format("%s: %s%s", added.name, each->name, route_label(routes[i])),
                           play, &planned, sizeof planned);
        }
    }
    release_deferred();
}

void as_keyless_append(settings *chosen)
{
    chosen->algorithm = INCLOAD_APPEND;
    chosen->keyless = true;
}
