/* A change table, with the triggers that fill it and a view that describes and watches them. Both a
 * change set and an image are built on it. */
#ifndef IL_PUBLISH_RECORDER_H
#define IL_PUBLISH_RECORDER_H

#include "db/spans.h"
#include "publish/names.h"
#include "publish/script.h"
#include "publish/turn.h"

typedef struct il_recorder {
    incload_db *db;
    il_sql sql; /* binds $table with its names, $changes, $watch, $id and $happened */
    const char *id;
    il_table table;
    il_table changes;

    /* What is to be recorded; see dialect/changes.h. */
    il_columns published;
    il_columns key;
    il_columns identity;
    bool keeps_inserts;
    bool keeps_old;
    bool keeps_new;
} il_recorder;

/* What the view says. Its definition is NULL if there is no view. */
typedef struct il_watch {
    const char *definition; /* a digest of the triggers */
    const char *columns;    /* a line for each that is published */
    const char *incarnation;
    bool is_sound;
    bool keeps_old;
    bool keeps_new;
} il_watch;

/* What some change rows add up to. */
typedef struct il_survey {
    int64_t rows;
    int64_t growth; /* inserts minus deletes */
    bool deletes;
    int64_t first;
    int64_t last;
    bool truncates;
    bool asks_reload;
    const char *misfit; /* a column whose new type could not hold a recorded value, or NULL */
} il_survey;

/* ---- recorder.c ---- */

/* Names the objects; nothing is read. @p sql is a source scope, and must outlive the recorder. */
void il_recorder_open(il_recorder *recorder, const il_sql *sql, incload_db *db,
                      const il_table *table, const il_table *changes, const char *id);
/* Fails unless the table is one whose every change can be seen. */
bool il_check_followable(const il_sql *sql, const il_table *table);
/* Fails if the changes would show rows that this user cannot read in the table. */
bool il_check_no_row_is_hidden(const il_sql *sql, const il_table *table);
bool il_recorder_watch(il_recorder *recorder, il_watch *watch);
/* The table's columns that are published. It fails if one has been dropped or changed. */
bool il_recorder_list_published(il_recorder *recorder, const il_watch *watch, il_columns *columns);
/* A column as a line of the view has it. */
const char *il_recorder_describe(const il_recorder *recorder, const il_column *column);
bool il_recorder_survey(il_recorder *recorder, il_spans spans, il_survey *survey);
/* Deletes change rows, which must all be committed, and waits for no others. */
bool il_recorder_forget(il_recorder *recorder, il_spans spans);

/* ---- triggers.c ---- */

/* Adds what installs the recorder, unless it is as it should be. Returns whether it added any. */
bool il_recorder_script(il_recorder *recorder, il_script *script);

/* The published columns, as the library's own tables have them. */
il_columns il_recorder_columns(const il_recorder *recorder);

/* A trigger's name as CREATE TRIGGER takes it. */
const char *il_trigger_name(const il_recorder *recorder, const il_table *table, const char *suffix);
/* A variable of the session, in which one trigger on this table leaves a note for the next. */
const char *il_trigger_memo(const il_recorder *recorder, const il_table *table);

/* ---- retype.c ---- */

/* The published columns, each with its size if it is a string, or else its scale, as `expr`. */
il_columns il_retype_bounds(const il_recorder *recorder);
/* Converts a column of the change table. A change that loses by that becomes an R, with the
 * column's name as incload_changed. */
void il_retype_script(const il_sql *sql, const il_column *was, const il_column *column,
                      il_script *script);

/* ---- hurdles.c ---- */

/* Binds the condition $was_ignored, and the statements $judge that must come before it. */
void il_hurdles_script(const il_recorder *recorder, il_sql *sql, il_script *triggers);

/* ---- late_values.c ---- */

/* The table's columns, each with an `expr` for a trigger that fires before the write. */
typedef struct il_new_row {
    il_columns shown;   /* what the trigger is shown */
    il_columns written; /* what will be written, as far as that can be told; an automatic id is
                           `generated` */
    il_columns unknown; /* those in which a NULL stands for a value that cannot be told */
} il_new_row;

il_new_row il_new_row_of(const il_recorder *recorder, const il_sql *sql);
/* The columns that a text names. */
il_columns il_named_in(il_context *cx, il_columns columns, const char *text);

/* ---- rivals.c ---- */

void il_rivals_script(const il_recorder *recorder, il_sql *sql, il_script *helpers,
                      il_script *triggers);

/* ---- cascades.c ---- */

/* Adds triggers on the tables whose cascades reach this one. Binds $ancestors and $triggered. */
void il_cascades_script(const il_recorder *recorder, il_sql *sql, il_script *triggers);

#endif
