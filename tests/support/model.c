#include "model.h"

void model_reload(model *m, const observations *source, size_t time)
{
    m->loaded[time] = true;
    for (size_t key = 0; key < MODEL_KEYS; key++) {
        m->seen.of[time][key] = source->of[time][key];
    }
}

void model_add(model *m, const observations *source)
{
    for (size_t time = 0; time < MODEL_TIMES; time++) {
        for (size_t key = 0; key < MODEL_KEYS; key++) {
            if (source->of[time][key].copies > 0) {
                m->seen.of[time][key] = source->of[time][key];
            }
        }
    }
}

void model_rewind(model *m, size_t time)
{
    for (; time < MODEL_TIMES; time++) {
        model_reload(m, &(observations){0}, time);
        m->loaded[time] = false;
    }
}

static bool has_key_between(const observations *rows, size_t key, size_t from, size_t to)
{
    for (size_t time = from; time < to; time++) {
        if (rows->of[time][key].copies > 0) {
            return true;
        }
    }
    return false;
}

void model_overwrite(model *m, const observations *source, size_t from, size_t to, bool keyed)
{
    for (size_t key = 0; key < MODEL_KEYS; key++) {
        bool follows = keyed && (has_key_between(source, key, from, to) ||
                                 has_key_between(&m->seen, key, from, to));
        for (size_t time = 0; time <= NO_TIME; time++) {
            if (follows || (time >= from && time < to)) {
                m->seen.of[time][key] = source->of[time][key];
            }
        }
    }
}

static bool is_absent(const model *m, size_t key, size_t time)
{
    return m->absence_deletes && m->loaded[time] && m->seen.of[time][key].copies == 0;
}

static void add_versions(model_rows *rows, const model *m, size_t key)
{
    model_row *open = NULL;
    for (size_t time = 0; time < MODEL_TIMES; time++) {
        observation seen = m->seen.of[time][key];
        if (seen.copies == 0 && !is_absent(m, key, time)) {
            continue;
        }
        bool exists = seen.copies > 0 && !seen.flagged;
        if (open && exists && seen.name == open->values.name &&
            (m->note_is_untracked || seen.note == open->values.note)) {
            open->values = seen;
            continue;
        }
        if (open) {
            open->end = time;
            open = NULL;
        }
        if (exists) {
            open = &rows->items[rows->count++];
            *open = (model_row){.key = key, .time = time, .end = NO_TIME, .values = seen};
        }
    }
}

static void add_latest_row(model_rows *rows, const model *m, size_t key)
{
    model_row latest = {0};
    for (size_t time = 0; time < MODEL_TIMES; time++) {
        observation seen = m->seen.of[time][key];
        if (seen.copies > 0 && !(seen.flagged && m->ignores_flags)) {
            latest = (model_row){.key = key, .time = time, .deleted = seen.flagged, .values = seen};
        } else if (is_absent(m, key, time)) {
            latest.deleted = true;
        }
    }
    if (latest.values.copies > 0 && (!latest.deleted || m->keeps_deleted)) {
        rows->items[rows->count++] = latest;
    }
}

static void add_all_rows(model_rows *rows, const model *m, size_t key)
{
    for (size_t time = 0; time <= NO_TIME; time++) {
        observation seen = m->seen.of[time][key];
        for (unsigned copy = 0; copy < seen.copies; copy++) {
            rows->items[rows->count++] = (model_row){.key = key, .time = time, .values = seen};
        }
    }
}

model_rows model_target(const model *m)
{
    static void (*const add_rows_of_key[])(model_rows *, const model *, size_t) = {
        [VERSIONS] = add_versions,
        [LATEST_ROWS] = add_latest_row,
        [ALL_ROWS] = add_all_rows,
    };
    model_rows rows = {0};
    for (size_t key = 0; key < MODEL_KEYS; key++) {
        add_rows_of_key[m->table](&rows, m, key);
    }
    return rows;
}
