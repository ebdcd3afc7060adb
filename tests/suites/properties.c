/* Random loads, with the target compared after each to the model of support/model.h.
 *
 *   INCLOAD_TEST_SEED=7      the first seed; 1 by default
 *   INCLOAD_TEST_ROUNDS=50   how many seeds to try; 1 by default
 *
 * A test's name holds its seed, and alone decides what the test does.
 */
#include "suites.h"

#include "support/model.h"

enum { STEPS = 12 };

/* How rows get their time. */
typedef enum feed { AS_OF_OR_BATCH, BATCH, TIME_COLUMN, RANGE, UNDATED } feed;

typedef struct subject {
    const char *name;
    incload_algorithm algorithm;
    feed feed;
    model_table table;
    bool flagged;
    bool absence_deletes;
    bool keyless;
    incload_deletes deletes;
} subject;

#define SUBJECT(title, strategy, fed_by, result)                                                   \
    .name = (title), .algorithm = INCLOAD_##strategy, .feed = (fed_by), .table = (result)

static const subject subjects[] = {
    {SUBJECT("history-full", HISTORY_FULL, AS_OF_OR_BATCH, VERSIONS), .absence_deletes = true},
    {SUBJECT("history-incremental", HISTORY_INCREMENTAL, AS_OF_OR_BATCH, VERSIONS)},
    {SUBJECT("history-deletes", HISTORY_DELETES, AS_OF_OR_BATCH, VERSIONS), .flagged = true},
    {SUBJECT("history-full-deletes", HISTORY_FULL_DELETES, AS_OF_OR_BATCH, VERSIONS),
     .flagged = true, .absence_deletes = true},
    {SUBJECT("history-events", HISTORY_EVENTS, TIME_COLUMN, VERSIONS), .flagged = true},
    {SUBJECT("upsert", UPSERT, BATCH, LATEST_ROWS), .flagged = true},
    {SUBJECT("upsert, deleting softly", UPSERT, BATCH, LATEST_ROWS), .flagged = true,
     .deletes = INCLOAD_DELETES_SOFT},
    {SUBJECT("upsert, ignoring deletes", UPSERT, BATCH, LATEST_ROWS), .flagged = true,
     .deletes = INCLOAD_DELETES_IGNORE},
    {SUBJECT("upsert, deleting absent keys", UPSERT, BATCH, LATEST_ROWS), .flagged = true,
     .absence_deletes = true},
    {SUBJECT("replace", REPLACE, BATCH, LATEST_ROWS), .absence_deletes = true},
    {SUBJECT("replace, deleting softly", REPLACE, BATCH, LATEST_ROWS), .flagged = true,
     .absence_deletes = true, .deletes = INCLOAD_DELETES_SOFT},
    {SUBJECT("append", APPEND, BATCH, ALL_ROWS), .keyless = true},
    {SUBJECT("overwrite", OVERWRITE, RANGE, ALL_ROWS), .keyless = true},
    {SUBJECT("overwrite with a key", OVERWRITE, RANGE, ALL_ROWS)},
    {SUBJECT("upsert of snapshots", UPSERT, UNDATED, LATEST_ROWS), .flagged = true},
    {SUBJECT("replace of snapshots", REPLACE, UNDATED, LATEST_ROWS), .flagged = true,
     .absence_deletes = true},
};

/* One way to write the model's times. Some are neighbours, for inclusive ends to meet. */
typedef struct scale {
    incload_time_type type;
    const char *column_type;
    const char *times;
    const char *times_before;
    const char *default_end;
    const char *other_end;
} scale;

static const scale scales[] = {
    {INCLOAD_TIME_DATE, "DATE", "2019-12-31,2020-01-01,2020-02-28,2020-02-29,2020-03-01,2020-03-05",
     "2019-12-30,2019-12-31,2020-02-27,2020-02-28,2020-02-29,2020-03-04", "@end", "3000-12-31"},
    {INCLOAD_TIME_YYYYMMDD, "VARCHAR(8)", "20191231,20200101,20200228,20200229,20200301,20200305",
     "20191230,20191231,20200227,20200228,20200229,20200304", "99991231", "30001231"},
    {INCLOAD_TIME_TIMESTAMP, "@STAMP",
     "@d1 09:00:00,@d1 10:00:00,@d1 10:00:01,@d1 23:59:59,@d2 00:00:00,@d3 00:00:00",
     "@d1 08:59:59,@d1 09:59:59,@d1 10:00:00,@d1 23:59:58,@d1 23:59:59,@d2 23:59:59",
     "@end 00:00:00", "2999-12-31 23:59:59"},
    {INCLOAD_TIME_INTEGER, "BIGINT", "1,2,9,10,11,100", "0,1,8,9,10,99", "9223372036854775807",
     "9999"},
};

/* Values repeat, so that neighbouring observations are often equal. */
static const char *const values[] = {"a", "NULL", "b", "''"};
static const unsigned value_odds[] = {0, 0, 0, 0, 1, 1, 2, 3};

static const char *const single_keys[MODEL_KEYS] = {"1,x", "2,x", "3,x", "4,x"};
static const char *const composite_keys[MODEL_KEYS] = {"1,x", "1,y", "2,x", "2,y"};

typedef struct plan {
    const subject *subject;
    route route;
    uint64_t random;
} plan;

typedef struct trial {
    const subject *subject;
    uint64_t random;
    fixture fixture;
    model model;
    observations source;
    const char *const *keys;
    list times;
    list ends; /* Of a version that is followed at each time, and then of an open one. */
    size_t horizon;
    list story;
} trial;

static size_t draw(trial *t, size_t choices)
{
    t->random = t->random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(t->random >> 33) % choices;
}

static bool one_in(trial *t, size_t chances)
{
    return draw(t, chances) == 0;
}

static size_t draw_time(trial *t)
{
    return t->horizon + draw(t, MODEL_TIMES - t->horizon);
}

static void tell(trial *t, const char *event)
{
    list_add(&t->story, event);
    runner_set_note(list_join(t->story, "\n       "));
}

static void choose_intervals(trial *t, settings *chosen, const scale *written)
{
    const char *const open_ends[] = {NULL, "NULL", written->other_end};
    chosen->open_end = open_ends[draw(t, COUNT_OF(open_ends))];
    chosen->time_type =
        one_in(t, 2) && t->subject->feed != TIME_COLUMN ? INCLOAD_TIME_AUTO : written->type;
    chosen->inclusive = one_in(t, 2);
    chosen->untracked = one_in(t, 2) ? "note" : NULL;
    chosen->control[INCLOAD_COLUMN_CURRENT] = one_in(t, 2) ? "is_current" : NULL;
    t->ends = text_split(chosen->inclusive ? written->times_before : written->times, ",");
    list_add(&t->ends, chosen->open_end ? chosen->open_end : written->default_end);
    tell(t, text_format("time type %d, %s ends, open end %s, untracked: %s", chosen->time_type,
                        chosen->inclusive ? "inclusive" : "half-open", t->ends.items[NO_TIME],
                        chosen->untracked ? chosen->untracked : "none"));
}

static void choose_feed(trial *t, settings *chosen)
{
    feed fed_by = t->subject->feed;
    if (fed_by == BATCH || (fed_by == AS_OF_OR_BATCH && one_in(t, 2))) {
        chosen->batch = "day";
    } else if (fed_by == TIME_COLUMN) {
        chosen->time_column = "day";
    } else if (fed_by == RANGE) {
        chosen->window = "day";
    }
}

static settings choose_settings(trial *t)
{
    const subject *tried = t->subject;
    const scale *written = &scales[draw(t, COUNT_OF(scales))];
    bool composite = one_in(t, 2);
    settings chosen = {
        .columns = text_format("part VARCHAR(4), name VARCHAR(9), note VARCHAR(9)%s",
                               tried->flagged ? ", op VARCHAR(4)" : ""),
        .keyless = true,
        .delete_flag = tried->flagged ? "op=D" : NULL,
        .day_type = written->column_type,
        .algorithm = tried->algorithm,
        .deletes = tried->deletes,
        .delete_absent = tried->absence_deletes && tried->algorithm == INCLOAD_UPSERT,
        .allow_empty = true,
    };
    if (!tried->keyless) {
        chosen.key = composite ? "id,part" : "id";
    }
    t->keys = composite ? composite_keys : single_keys;
    t->times = text_split(written->times, ",");
    list_add(&t->times, "NULL");
    choose_feed(t, &chosen);
    tell(t, text_format("key %s, times as %s%s", chosen.key ? chosen.key : "none",
                        written->column_type, chosen.batch ? ", by batch" : ""));
    if (tried->table == VERSIONS) {
        choose_intervals(t, &chosen, written);
    }
    return chosen;
}

static const char *spell_data(const trial *t, size_t key, observation seen, bool with_flag)
{
    const char *flag = seen.flagged ? ",D" : ",I";
    return text_format("%s,%s,%s%s", t->keys[key], values[seen.name], values[seen.note],
                       with_flag && t->subject->flagged ? flag : "");
}

static const char *spell_target_row(const trial *t, model_row row)
{
    const settings *chosen = &t->fixture.settings;
    bool versioned = t->subject->table == VERSIONS;
    list cells = {0};
    list_add(&cells, spell_data(t, row.key, row.values, !versioned));
    if (t->subject->feed != UNDATED) {
        list_add(&cells, t->times.items[row.time]);
    }
    if (versioned) {
        list_add(&cells, t->ends.items[row.end]);
    }
    if (chosen->control[INCLOAD_COLUMN_CURRENT]) {
        list_add(&cells, row.end == NO_TIME ? "1" : "0");
    }
    if (chosen->deletes == INCLOAD_DELETES_SOFT) {
        list_add(&cells, row.deleted ? "1" : "0");
    }
    return list_join(cells, ",");
}

static void expect_the_models_rows(trial *t)
{
    model_rows rows = model_target(&t->model);
    list spelt = {0};
    for (size_t i = 0; i < rows.count; i++) {
        list_add(&spelt, spell_target_row(t, rows.items[i]));
    }
    expect_target(&t->fixture, list_join(spelt, "; "));
}

static void spell_source_rows(list *rows, const trial *t, size_t time, bool dated)
{
    for (size_t key = 0; key < MODEL_KEYS; key++) {
        observation seen = t->source.of[time][key];
        for (unsigned copy = 0; copy < seen.copies; copy++) {
            const char *data = spell_data(t, key, seen, true);
            list_add(rows, dated ? text_format("%s,%s", data, t->times.items[time]) : data);
        }
    }
}

static void load(trial *t, const char *time, list rows)
{
    const char *notation = list_join(rows, "; ");
    tell(t, text_format("load %s: %s", time ? time : "the source", notation));
    fixture_offer(&t->fixture, time, notation);
    fixture_load(&t->fixture);
}

static void load_every_time(trial *t)
{
    list rows = {0};
    for (size_t time = 0; time <= NO_TIME; time++) {
        spell_source_rows(&rows, t, time, true);
    }
    load(t, NULL, rows);
}

static observation draw_observation(trial *t)
{
    observation seen = {0};
    if (!one_in(t, 4)) {
        seen.copies = one_in(t, 8) ? MOST_COPIES : 1;
        seen.flagged = t->subject->flagged && one_in(t, 4);
        seen.name = value_odds[draw(t, COUNT_OF(value_odds))];
        seen.note = one_in(t, 3) ? 1 : 0;
    }
    return seen;
}

/* A time that was loaded before is repeated as it was, or corrected. */
static void load_one_time(trial *t, size_t time)
{
    bool again = t->model.loaded[time];
    bool repeated = again && one_in(t, 4);
    bool emptied = !repeated && one_in(t, 16);
    for (size_t key = 0; key < MODEL_KEYS; key++) {
        if (emptied) {
            t->source.of[time][key] = (observation){0};
        } else if (!repeated && (!again || one_in(t, 2))) {
            t->source.of[time][key] = draw_observation(t);
        }
    }
    list rows = {0};
    spell_source_rows(&rows, t, time, false);
    load(t, t->subject->feed == UNDATED ? NULL : t->times.items[time], rows);
}

static void load_a_day(trial *t)
{
    size_t time = draw_time(t);
    load_one_time(t, time);
    model_reload(&t->model, &t->source, time);
}

static void load_the_present(trial *t)
{
    load_one_time(t, 0);
    t->model.loaded[0] = true;
    if (t->subject->absence_deletes) {
        model_reload(&t->model, &t->source, 0);
    } else {
        model_add(&t->model, &t->source);
    }
}

static void load_events(trial *t)
{
    t->source = (observations){0};
    for (size_t left = 1 + draw(t, 8); left > 0; left--) {
        size_t time = draw_time(t);
        size_t key = draw(t, MODEL_KEYS);
        t->source.of[time][key] = draw_observation(t);
    }
    load_every_time(t);
    model_add(&t->model, &t->source);
}

/* Give the key one new date, which may be NULL, or take it away. */
static void move_key(trial *t, size_t key)
{
    for (size_t time = 0; time <= NO_TIME; time++) {
        t->source.of[time][key] = (observation){0};
    }
    observation seen = draw_observation(t);
    if (!t->subject->keyless && seen.copies > 1) {
        seen.copies = 1;
    }
    t->source.of[draw(t, NO_TIME + 1)][key] = seen;
}

static void load_a_range(trial *t)
{
    for (size_t key = 0; key < MODEL_KEYS; key++) {
        if (one_in(t, 2)) {
            move_key(t, key);
        }
    }
    size_t from = draw(t, MODEL_TIMES);
    size_t to = from + 1 + draw(t, MODEL_TIMES - from);
    bool open_start = from == 0 && to < MODEL_TIMES;
    t->fixture.settings.range = text_format("%s..%s", open_start ? "" : t->times.items[from],
                                            to < MODEL_TIMES ? t->times.items[to] : "");
    t->fixture.pipeline = NULL;
    tell(t, text_format("range %s", t->fixture.settings.range));
    load_every_time(t);
    model_overwrite(&t->model, &t->source, from, to, !t->subject->keyless);
}

static void rewind_some_days(trial *t)
{
    size_t time = draw_time(t);
    tell(t, text_format("rewind to %s", t->times.items[time]));
    fixture_rewind(&t->fixture, t->times.items[time]);
    model_rewind(&t->model, time);
}

/* The model is not told: a horizon must change nothing about the times that are still allowed. */
static void raise_the_horizon(trial *t)
{
    t->horizon += draw(t, (MODEL_TIMES - t->horizon + 1) / 2);
    t->fixture.settings.horizon = t->times.items[t->horizon];
    t->fixture.pipeline = NULL;
    tell(t, text_format("horizon %s", t->fixture.settings.horizon));
}

static void take_a_step(trial *t, size_t number)
{
    static void (*const loaders[])(trial *) = {
        [AS_OF_OR_BATCH] = load_a_day, [BATCH] = load_a_day,         [TIME_COLUMN] = load_events,
        [RANGE] = load_a_range,        [UNDATED] = load_the_present,
    };
    bool keeps_times = t->subject->feed != RANGE && t->subject->feed != UNDATED;
    if (keeps_times && number > STEPS / 2 && one_in(t, 6)) {
        raise_the_horizon(t);
    }
    if (keeps_times && number > 2 && one_in(t, 6)) {
        rewind_some_days(t);
    } else {
        loaders[t->subject->feed](t);
    }
}

static void try_subject(const void *data)
{
    const plan *planned = data;
    const subject *tried = planned->subject;
    trial *t = allocate(sizeof *t);
    *t = (trial){.subject = tried, .random = planned->random};
    tell(t, "set INCLOAD_TEST_SEED to the seed in the name to repeat these steps:");
    settings chosen = choose_settings(t);
    t->model = (model){
        .table = tried->table,
        .absence_deletes = tried->absence_deletes,
        .keeps_deleted = tried->deletes == INCLOAD_DELETES_SOFT,
        .ignores_flags = tried->deletes == INCLOAD_DELETES_IGNORE,
        .note_is_untracked = chosen.untracked != NULL,
    };
    fixture_start(&t->fixture, planned->route, chosen);
    for (size_t number = 0; number < STEPS; number++) {
        take_a_step(t, number);
        expect_the_models_rows(t);
    }
    if (tried->table == VERSIONS) {
        tell(t, "audit");
        expect_a_clean_audit(&t->fixture);
    }
}

static uint64_t hash_of(const char *text)
{
    uint64_t hash = 14695981039346656037U;
    for (; *text; text++) {
        hash = (hash ^ (unsigned char)*text) * 1099511628211U;
    }
    return hash;
}

static void add_round(unsigned long seed, route_set ways)
{
    route routes[MAX_ROUTES];
    size_t count = routes_list(routes, ways);
    for (const subject *each = subjects; each < subjects + COUNT_OF(subjects); each++) {
        for (size_t i = 0; i < count; i++) {
            const char *name =
                text_format("properties: %s, seed %lu%s", each->name, seed, route_label(routes[i]));
            plan planned = {each, routes[i], hash_of(name)};
            route_add_test(planned.route, name, try_subject, &planned, sizeof planned);
        }
    }
    release_deferred();
}

void add_property_tests(void)
{
    unsigned long first = runner_seed() > 0 ? runner_seed() : 1;
    unsigned long rounds = runner_rounds() > 0 ? runner_rounds() : 1;
    /* A run that was asked for also crosses engines and takes the other lanes. */
    bool requested = runner_seed() > 0 || runner_rounds() > 0;
    for (unsigned long round = 0; round < rounds; round++) {
        add_round(first + round, requested ? ALL_LANES | GENERIC : BOTH_DIALECTS);
    }
}
