/* A scenario is a row of a table: a name, routes, settings and steps. Each route is one test. */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include "fixture.h"

enum { MAX_STEPS = 24 };

typedef struct step {
    void (*perform)(fixture *f, const struct step *self);
    const char *file;
    int line;
    const char *text;
    const char *detail;
    int number;
    const settings *settings;
    void (*function)(fixture *f);
} step;

typedef struct scenario {
    const char *name;
    route_set routes;
    settings settings;
    step steps[MAX_STEPS];
} scenario;

/* One pass over a table of scenarios. */
typedef struct group {
    const char *name;
    const scenario *scenarios;
    size_t count;
    void (*vary)(settings *chosen); /* If set, changes the settings of each scenario. */
    route_set without;              /* Ways that this pass leaves out. */
} group;

#define GROUP(title, table) .name = (title), .scenarios = (table), .count = COUNT_OF(table)

void add_group(group added);

/* Take the steps, with a fixture that has been started. */
void scenario_perform(fixture *f, const scenario *played);

/* For group.vary. */
void as_keyless_append(settings *chosen);

/* The settings of a scenario that needs none. */
#define DEFAULTS                                                                                   \
    {                                                                                              \
        .algorithm = INCLOAD_UPSERT                                                                \
    }

/* A suite can define steps of its own with this. */
#define STEP(...)                                                                                  \
    {                                                                                              \
        .file = __FILE__, .line = __LINE__, .perform = __VA_ARGS__                                 \
    }

/* Changing the databases. Rows are written as in rows.h. */
#define INSERT(rows) STEP(step_insert, .text = (rows))
#define SOURCE_BECOMES(rows) STEP(step_source_becomes, .text = (rows))
#define FILL(count, expressions_of_n) STEP(step_fill, .number = (count), .text = (expressions_of_n))
#define IN_SOURCE(sql) STEP(step_in_source, .text = (sql))
#define IN_TARGET(sql) STEP(step_in_target, .text = (sql))
#define IN_OTHER_SESSION(sql) STEP(step_in_other_session, .text = (sql))
#define TARGET_TABLE(definition, rows)                                                             \
    STEP(step_target_table, .text = (definition), .detail = (rows))

/* Give the column `cell` a new type in source and target, neither of which may be SQLite. */
#define WIDEN_CELL(type) STEP(step_widen_cell, .text = (type))

/* Changing the pipeline. */
#define SWITCH_TO(...) STEP(step_switch_to, .settings = &(const settings){__VA_ARGS__})
#define READ_WITH_SELECT_ONLY CALL(read_with_select_only)
#define STATE_IN_THE_ANNEX CALL(keep_state_in_the_annex)
#define RESTART CALL(fixture_restart)
#define REFRESH CALL(request_refresh)
#define REBIND CALL(request_rebind)
#define WRITE_MARK(value) STEP(step_write_mark, .text = (value))

/* Running it, and what the target must then hold. */
#define LOAD(rows) STEP(step_load, .text = (rows))
#define LOAD_EITHER(rows, rows_if_appending)                                                       \
    STEP(step_load, .text = (rows), .detail = (rows_if_appending))
#define LOAD_COPY CALL(load_copy)
#define LOAD_NOTHING CALL(load_nothing)
#define REFUSED(status, words) STEP(step_refused, .number = (status), .text = (words))

/* Further checks. */
#define COUNTS(counts) STEP(step_counts, .text = (counts))
#define LANE(name) STEP(step_lane, .text = (name))
#define MARK(value) STEP(step_mark, .text = (value))
#define TARGET_HOLDS(rows) STEP(step_target_holds, .text = (rows))
#define TARGET_KEY(columns) STEP(step_target_key, .text = (columns))
#define TARGET_SAYS(query, rows) STEP(step_target_says, .text = (query), .detail = (rows))

/* Expect a query of the target to give the same rows as one of the source. */
#define SAME_ROWS(in_target, in_source)                                                            \
    STEP(step_same_rows, .text = (in_target), .detail = (in_source))

/* Anything else. */
#define CALL(name) STEP(step_call, .function = (name))

void step_insert(fixture *f, const step *self);
void step_source_becomes(fixture *f, const step *self);
void step_fill(fixture *f, const step *self);
void step_in_source(fixture *f, const step *self);
void step_in_target(fixture *f, const step *self);
void step_in_other_session(fixture *f, const step *self);
void step_target_table(fixture *f, const step *self);
void step_widen_cell(fixture *f, const step *self);
void step_switch_to(fixture *f, const step *self);
void step_write_mark(fixture *f, const step *self);
void step_load(fixture *f, const step *self);
void step_refused(fixture *f, const step *self);
void step_counts(fixture *f, const step *self);
void step_lane(fixture *f, const step *self);
void step_mark(fixture *f, const step *self);
void step_target_holds(fixture *f, const step *self);
void step_target_key(fixture *f, const step *self);
void step_target_says(fixture *f, const step *self);
void step_same_rows(fixture *f, const step *self);
void step_call(fixture *f, const step *self);

void read_with_select_only(fixture *f);
void keep_state_in_the_annex(fixture *f);
void request_refresh(fixture *f);
void request_rebind(fixture *f);

/* Load, and expect the target to equal `items`. */
void load_copy(fixture *f);

/* Load, and expect the process never to have used more than 64 MB. */
void load_in_bounded_memory(fixture *f);

/* Load, and expect the target to stay as it was, and the report to say so. */
void load_nothing(fixture *f);

#endif
