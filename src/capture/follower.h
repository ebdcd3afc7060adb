/* What the captures that see each change share: when the table has to be read whole, and how those
 * rows take their place after the changes. */
#ifndef IL_CAPTURE_FOLLOWER_H
#define IL_CAPTURE_FOLLOWER_H

#include "capture/capture.h"
#include "capture/notes.h"
#include "publish/recorder.h"

typedef struct il_follower {
    il_reading *reading;
    const char *kind;
    const char *stored; /* the position's notes; NULL if there are none, or they are void */
    bool reloads;
    const char *shape;
    const char *meanings; /* see $list_meanings */
    const char *incarnation;
    const char *since; /* when the table was last read whole */
    const char *now;   /* the source's clock, once it was read */
    int64_t order;     /* the last that was given out */
    int64_t rows;      /* in the table, where a truncation is seen only by that; else -1 */
} il_follower;

bool il_follower_restore(il_follower *f, il_reading *reading, const char *kind);
/* The changes since the position are gone. That fails, unless a refresh is under way. */
bool il_follower_lose(il_follower *f, const char *reason);
/* These ask for a reload if rows have come or gone unseen. The second needs a snapshot. */
void il_follower_compare(il_follower *f, const char *incarnation);
bool il_follower_audit(il_follower *f, il_recorder *recorder, const il_survey *survey);
bool il_follower_read_clock(il_follower *f);
bool il_follower_reads_changes(const il_follower *f);

/* The expressions of a relation that stands in for the table. */
typedef struct il_given {
    il_sql sql;
    il_columns columns;
} il_given;

il_given il_given_start(const il_follower *f, const il_sql *sql);
/* Gives each column of a list, or one of the library's own, the template's expansion for it. */
void il_give(il_given *given, il_columns columns, const char *template);
void il_give_own(il_given *given, const il_column *column, const char *template);
/* Gives the operation, both as a letter and as a number, the order, and the time: now, for NULL. */
void il_give_change(il_given *given, const il_follower *f, const char *letter,
                    const char *operation, const char *order, const char *time);
/* Adds a part whose rows are changes: a SELECT of those expressions that ends in a template. */
il_part *il_follower_add_changes(il_follower *f, const il_given *given, const char *rest,
                                 il_columns unique);

/* After the changes, where rows can share the pipeline's key for a while. */
void il_follower_doubt_deletes(il_follower *f);
/* Adds the reload, if there is one, of the table's rows that meet @p where. Sets the position. */
bool il_follower_finish(il_follower *f, const char *where, const char *mark, const char *notes);
/* The table's present rows, with this letter. */
const char *il_follower_current(const il_follower *f, const char *letter, const char *where);

#endif
