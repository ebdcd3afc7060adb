/* Decimal numbers of any length, kept as their digits; and doubles as text, in any locale. */
#ifndef IL_BASE_NUMBER_H
#define IL_BASE_NUMBER_H

#include "base/buffer.h"

#include <stdint.h>

/* The value is 0.d1d2d3... times 10 to the power `point`. */
typedef struct il_number {
    const char *digits; /* the first that is not zero, within the parsed text */
    const char *dot;    /* a decimal point that lies among the digits, or NULL */
    long count;         /* up to the last that is not zero; 0 for the number zero */
    long point;
    bool negative;
} il_number;

/* Accepts a sign, digits with a point, and an exponent. The text must outlive the number. */
bool il_number_parse(il_number *number, const char *text, size_t length);

/* The digit at an index from the first significant one; zero beyond either end. */
static inline int il_number_digit(const il_number *number, long index)
{
    if (index < 0 || index >= number->count)
        return 0;
    const char *at = number->digits + index;
    return at[number->dot && at >= number->dot] - '0';
}

long il_number_scale(const il_number *number);
int il_number_compare(const il_number *a, const il_number *b);

/* Whether it is an integer within the range of this many bits. */
bool il_number_is_int(const il_number *number, uint32_t bits, bool is_unsigned);

/* Writes it without an exponent, with at least @p scale digits after the point. */
void il_number_write(il_buffer *out, const il_number *number, long scale);

/* Writes the number minus @p amount, exactly. */
void il_number_write_minus(il_buffer *out, const il_number *number, uint64_t amount);

enum { IL_DOUBLE_TEXT = 32, IL_INTEGER_TEXT = 24 };

/* Several times as fast as printf, which matters where it is done for every value. */
size_t il_integer_write(char out[IL_INTEGER_TEXT], int64_t value);

/* The text must be an integer of 64 bits. */
static inline int64_t il_integer_parse(const char *text)
{
    uint64_t magnitude = 0;
    for (const char *at = text + (*text == '-' || *text == '+'); *at >= '0' && *at <= '9'; at++)
        magnitude = magnitude * 10 + (uint64_t)(*at - '0');
    return (int64_t)(*text == '-' ? 0 - magnitude : magnitude);
}

/* ---- double.c ---- */

bool il_double_parse(double *value, const char *text, size_t length);

/* The shortest text that reads back as the same double, or as the same float for 32 bits. */
size_t il_double_write(char out[IL_DOUBLE_TEXT], double value, uint32_t bits);

/* The same for a double, but it may have more digits than it needs. */
size_t il_double_write_quickly(char out[IL_DOUBLE_TEXT], double value);

#endif
