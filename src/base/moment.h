/* Dates and times, read from every spelling that is not ambiguous. */
#ifndef IL_BASE_MOMENT_H
#define IL_BASE_MOMENT_H

#include "base/context.h"
#include "base/type.h"

typedef struct il_moment {
    int year, month, day;
    int hour, minute, second;
    int32_t nanosecond;
} il_moment;

enum { IL_MOMENT_TEXT = 40, IL_DAY = 86400 };

typedef enum il_spelling {
    IL_SPELL_DATE,        /* 2010-12-03 */
    IL_SPELL_TIMESTAMP,   /* 2010-12-03 10:15:00.25, with no trailing zeros */
    IL_SPELL_TIME,        /* 10:15:00.25 */
    IL_SPELL_DIGITS_DATE, /* 20101203 */
    IL_SPELL_DIGITS_STAMP /* 20101203101500.25 */
} il_spelling;

/* Reads a date of the years 1 to 9999, year first, with an optional time. An offset is applied,
 * which leaves UTC. */
bool il_moment_parse(il_moment *moment, const char *text, size_t length);

/* Reads a day whose month and day have two digits each, and whose time, if any, is midnight. */
bool il_moment_parse_day(il_moment *day, const char *text);

/* What a batch or a time is, by how a host wrote it. Digits are a date only from 1900 on. */
typedef enum il_notation {
    IL_NOTATION_NONE,
    IL_NOTATION_DAY,
    IL_NOTATION_STAMP,
    IL_NOTATION_NUMBER
} il_notation;

il_notation il_notation_of(const char *text);

/* Reads a time of day, up to 24:00:00. */
bool il_moment_parse_time(il_moment *moment, const char *text, size_t length);

size_t il_moment_write(char out[IL_MOMENT_TEXT], const il_moment *moment, il_spelling spelling);

/* The same as a text of the context's. */
const char *il_moment_text(il_context *cx, const il_moment *moment, il_spelling spelling);

/* A reading of the clock, cut to what a type can hold. */
const char *il_moment_cut(il_context *cx, il_moment moment, const il_type *type);

/* Days since 0001-01-01. Its years start in March, so that a leap day is their last. */
static inline int64_t il_moment_days(const il_moment *moment)
{
    int64_t year = moment->year - (moment->month < 3);
    int month = (moment->month + 9) % 12;
    return year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + moment->day -
           307;
}

/* The result stays within the years 1 to 9999. */
void il_moment_add(il_moment *moment, int64_t seconds);

int il_moment_compare(const il_moment *a, const il_moment *b);
bool il_moment_is_midnight(const il_moment *moment);

/* How many fractional digits it needs. */
int il_moment_scale(const il_moment *moment);

/* The host's clock, in UTC, to the microsecond. */
il_moment il_moment_now(void);

#endif
