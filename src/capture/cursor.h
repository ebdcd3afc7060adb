/* A cursor column: its values as text, arithmetic on them, and conditions on it in SQL. */
#ifndef IL_CAPTURE_CURSOR_H
#define IL_CAPTURE_CURSOR_H

#include "db/tally.h"
#include "table/origin.h"

/* These numbers are stored. */
typedef enum il_cursor_form {
    IL_CURSOR_UNDECIDED = 0, /* text with no value yet */
    IL_CURSOR_NUMBER = 1,
    IL_CURSOR_MOMENT = 2,
    IL_CURSOR_NUMBER_TEXT = 3,
    IL_CURSOR_STAMP_TEXT = 4, /* 2010-12-03T10:15:00 */
    IL_CURSOR_DIGITS_TEXT = 5 /* 20101203 */
} il_cursor_form;

typedef struct il_cursor {
    il_origin *origin;
    const il_column *column;
    il_cursor_form form;

    /* Binds $cursor, which sorts as the values do, and $within. A stamp in a spelling that does not
     * sort is NULL there, so its row is treated like one without a cursor: never skipped. */
    il_sql sql;
} il_cursor;

/* Text gets the form that it is @p known to have, or else that of its values. */
bool il_cursor_open(il_cursor *cursor, il_origin *origin, const il_column *column,
                    il_cursor_form known);

/* Gives text that has no value yet the form of this one. */
bool il_cursor_decide(il_cursor *cursor, const char *value);
bool il_cursor_is_time(const il_cursor *cursor);

/* A value in the one spelling that the functions below take; NULL if it is none. */
const char *il_cursor_value(const il_cursor *cursor, const char *text);

/* NULL is less than every value. */
int il_cursor_compare(const il_cursor *cursor, const char *a, const char *b);
const char *il_cursor_max(const il_cursor *cursor, const char *a, const char *b);
const char *il_cursor_min(const il_cursor *cursor, const char *a, const char *b);
const char *il_cursor_minus(const il_cursor *cursor, const char *value, uint64_t amount);

/* For comparing with $cursor: a value as a lower bound, and a text exactly as $cursor gave it. */
const char *il_cursor_bound(const il_cursor *cursor, const char *value);
const char *il_cursor_literal(const il_cursor *cursor, const char *fetched);

/* The condition for rows from @p floor on; a NULL floor has all that have a cursor. */
const char *il_cursor_from(const il_cursor *cursor, const char *floor);

/* A cheap condition that those rows meet, and the ones without a cursor too. */
const char *il_cursor_near(const il_cursor *cursor, const char *floor);

/* Binds $digested to all that decides what a row becomes in the target, and returns it. */
il_columns il_cursor_bind_digested(il_cursor *cursor);

/* Tallies the rows that meet the template @p where, by the value of the template @p class_of. With
 * @p by_value, rewriting a row with the values that it had makes no difference. */
bool il_cursor_tally(il_cursor *cursor, const char *class_of, const char *where, bool by_value,
                     il_tally tallies[IL_TALLY_CLASSES]);

/* Fills in a query's markers, if it has any, for reading from @p floor on. */
void il_cursor_bound_query(const il_cursor *cursor, const char *floor);

#endif
