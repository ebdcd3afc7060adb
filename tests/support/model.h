/* What each strategy means, worked out from nothing but a list of what was loaded.
 *
 * Keys, times and values are small numbers. It includes nothing of the library's.
 */
#ifndef TESTS_MODEL_H
#define TESTS_MODEL_H

#include <stdbool.h>
#include <stddef.h>

enum {
    MODEL_KEYS = 4,
    MODEL_TIMES = 6,
    NO_TIME = MODEL_TIMES, /* The end of an open version, or the date of a row that has none. */
    MOST_COPIES = 2,
    MOST_MODEL_ROWS = (MODEL_TIMES + 1) * MODEL_KEYS * MOST_COPIES
};

/* What a source says of one key at one time. With no copies, it says nothing. */
typedef struct observation {
    unsigned copies;
    bool flagged;
    unsigned name;
    unsigned note;
} observation;

typedef struct observations {
    observation of[MODEL_TIMES + 1][MODEL_KEYS];
} observations;

typedef enum model_table { VERSIONS, LATEST_ROWS, ALL_ROWS } model_table;

typedef struct model {
    model_table table;
    bool absence_deletes;
    bool keeps_deleted;
    bool ignores_flags;
    bool note_is_untracked;

    bool loaded[MODEL_TIMES];
    observations seen;
} model;

typedef struct model_row {
    size_t key;
    size_t time;
    size_t end; /* Of a version: when the next state began. */
    bool deleted;
    observation values;
} model_row;

typedef struct model_rows {
    model_row items[MOST_MODEL_ROWS];
    size_t count;
} model_rows;

/* Replace all that was said at one time. */
void model_reload(model *m, const observations *source, size_t time);

/* Add to what was said; for one key and time, the last word wins. */
void model_add(model *m, const observations *source);

void model_rewind(model *m, size_t time);

/* Overwrite the times from `from` up to `to`. If keyed, the source has each key only once. */
void model_overwrite(model *m, const observations *source, size_t from, size_t to, bool keyed);

model_rows model_target(const model *m);

#endif
