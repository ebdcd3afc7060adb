/* The neutral types. Dialects map to and from these, and never to each other. */
#ifndef IL_BASE_TYPE_H
#define IL_BASE_TYPE_H

#include <incload/block.h>

#include <stdbool.h>
#include <stdint.h>

typedef enum il_kind {
    IL_ANY, /* a SQLite column without a type */
    IL_BOOL,
    IL_INT,
    IL_DECIMAL,
    IL_FLOAT,
    IL_TEXT,
    IL_BINARY,
    IL_DATE,
    IL_TIME,
    IL_TIMESTAMP,
    IL_INSTANT, /* a timestamp with a zone, always handled in UTC */
    IL_OTHER    /* arrays, uuid, json and the like: themselves at home, text elsewhere */
} il_kind;

enum {
    /* Values that only some databases can hold, or spellings that only they understand. */
    IL_HOLDS_NUL = 1 << 0,
    IL_HOLDS_NAN = 1 << 1,
    IL_HOLDS_INFINITY = 1 << 2,
    IL_HOLDS_ZERO_DATES = 1 << 3, /* 0000-00-00, 2020-02-30 */
    IL_HOLDS_FAR_DATES = 1 << 4,  /* infinity, BC, years past 9999 */
    IL_HOLDS_DURATIONS = 1 << 5,  /* a time that is negative, or past 24:00 */
    IL_WITH_OFFSET = 1 << 6,      /* an instant spelled with "+00" */
    IL_WIDENED = 1 << 7,          /* a 32-bit float spelled as the double that equals it */
    IL_ZERO_FILLED = 1 << 8,
    IL_ODDITIES = (1 << 9) - 1,

    IL_UNSIGNED = 1 << 9,
    IL_LOOSE = 1 << 10,       /* the declared type proves nothing about the values */
    IL_APPROXIMATE = 1 << 11, /* a decimal that is stored as an integer or a double */
    IL_PADS = 1 << 12,        /* short values are padded to the size */
    IL_TRIMS = 1 << 13,       /* trailing spaces are dropped */
    IL_INEXACT = 1 << 14,     /* the collation may call different texts equal */
    IL_CAST = 1 << 15,        /* read and compared through a cast to the native type */
    IL_UNORDERED = 1 << 16,   /* sorting and comparing disagree, or are impossible */
    IL_RESPELLED = 1 << 17,   /* every value must be brought into the neutral spelling */
    IL_AS_DIGITS = 1 << 18,   /* written YYYYMMDD, or YYYYMMDDHHMMSS */
    IL_YEAR = 1 << 19,        /* other numbers than 0 and 1901 to 2155 are taken for short years */
    IL_LISTED = 1 << 20, /* the native type quotes its labels, and near misses are taken for them */
    IL_MAKES_NO_BOUND =
        1 << 21, /* a value may not come back from its literal, or not compare as it sorts */
};

typedef struct il_type {
    il_kind kind;
    uint32_t size;      /* bits of an int or float, digits of a decimal, characters of a text, bytes
                           of a binary; 0 if unbounded */
    uint32_t max_bytes; /* a second bound on a text; 0 if none */
    int32_t scale;      /* fractional digits of a bounded decimal or of a time */
    uint32_t traits;
    const char *native;    /* its spelling in DDL, in the database that it came from */
    const char *collation; /* a clause to follow that spelling, or NULL */
    const char *home;      /* the dialect in whose every database `native` is valid, or NULL */
} il_type;

static inline bool il_type_has(const il_type *type, uint32_t traits)
{
    return (type->traits & traits) != 0;
}

/* A date, timestamp or instant. */
bool il_type_is_moment(const il_type *type);
bool il_type_is_number(const il_type *type);

/* Of characters or of bytes. */
static inline bool il_type_is_string(const il_type *type)
{
    return type->kind == IL_TEXT || type->kind == IL_BINARY;
}

/* Text, or a column that takes any text for a date. */
bool il_type_is_spelled_freely(const il_type *type);

/* Whether one value can take more than a few kilobytes. */
bool il_type_is_long(const il_type *type);

/* The most decimal digits before the point; 0 if unbounded. */
uint32_t il_type_whole_digits(const il_type *type);

/* To and from the types that a host names. */
il_type il_type_of_host(incload_type type, uint32_t size, uint32_t scale);
incload_type il_type_for_host(const il_type *type);

/* Whether every value of @p from arrives in @p to unchanged, spelled as it was read. */
bool il_type_fits(const il_type *from, const il_type *to);

#endif
