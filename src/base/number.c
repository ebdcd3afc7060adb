#include "base/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_EXPONENT = 200000 };

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *read_mantissa(il_number *number, const char *at, const char *end)
{
    const char *dot = NULL;
    const char *start = at;
    long seen = 0;
    for (; at < end && (is_digit(*at) || (*at == '.' && !dot)); at++) {
        if (*at == '.') {
            dot = at;
            number->dot = number->digits ? at : NULL;
        } else if (*at == '0' && !number->digits) {
            number->point -= dot != NULL;
        } else {
            number->digits = number->digits ? number->digits : at;
            number->point += dot == NULL;
            seen++;
            number->count = *at == '0' ? number->count : seen;
        }
    }
    return at - start > (dot ? 1 : 0) ? at : NULL;
}

bool il_number_parse(il_number *number, const char *text, size_t length)
{
    const char *end = text + length;
    *number = (il_number){.negative = length && *text == '-'};
    const char *at = read_mantissa(number, text + (length && (*text == '-' || *text == '+')), end);
    /* strtol would skip white space. */
    if (at && at + 1 < end && (*at == 'e' || *at == 'E') && at[1] > ' ') {
        char *after = NULL;
        long exponent = strtol(at + 1, &after, 10);
        if (exponent > LARGEST_EXPONENT || exponent < -LARGEST_EXPONENT)
            return false;
        number->point += exponent;
        at = after;
    }
    if (number->count == 0)
        *number = (il_number){0};
    return at == end;
}

long il_number_scale(const il_number *number)
{
    return number->count > number->point ? number->count - number->point : 0;
}

static int compare_magnitudes(const il_number *a, const il_number *b)
{
    if (!a->count || !b->count)
        return (a->count > 0) - (b->count > 0);
    if (a->point != b->point)
        return a->point < b->point ? -1 : 1;
    for (long i = 0; i < a->count || i < b->count; i++)
        if (il_number_digit(a, i) != il_number_digit(b, i))
            return il_number_digit(a, i) - il_number_digit(b, i);
    return 0;
}

int il_number_compare(const il_number *a, const il_number *b)
{
    if (a->negative != b->negative)
        return a->negative ? -1 : 1;
    return a->negative ? -compare_magnitudes(a, b) : compare_magnitudes(a, b);
}

bool il_number_is_int(const il_number *number, uint32_t bits, bool is_unsigned)
{
    if (il_number_scale(number) > 0 || (number->negative && is_unsigned))
        return false;
    uint64_t magnitude = 0;
    for (long i = 0; i < number->point; i++)
        if (__builtin_mul_overflow(magnitude, 10U, &magnitude) ||
            __builtin_add_overflow(magnitude, (unsigned)il_number_digit(number, i), &magnitude))
            return false;
    uint64_t largest = UINT64_MAX >> (64 - bits + !is_unsigned);
    return magnitude - number->negative <= largest;
}

void il_number_write(il_buffer *out, const il_number *number, long scale)
{
    if (scale < il_number_scale(number))
        scale = il_number_scale(number);
    if (number->negative)
        il_buffer_add_char(out, '-');
    for (long i = number->point > 0 ? 0 : number->point - 1; i < number->point + scale; i++) {
        if (i == number->point)
            il_buffer_add_char(out, '.');
        il_buffer_add_char(out, (char)('0' + il_number_digit(number, i)));
    }
}

/* Writes |big| + sign * |small| with leading zeros, where |big| is at least |small|. */
static void combine(il_buffer *out, const il_number *big, const il_number *small, int sign)
{
    long scale = il_number_scale(big) + il_number_scale(small);
    long whole = (big->point > 0 ? big->point : 0) + 1;
    char *text = il_buffer_room(out, (size_t)(whole + scale + 1));
    if (!text)
        return;
    int carry = 0;
    for (long place = scale - 1; place >= -whole; place--) {
        int sum = il_number_digit(big, big->point + place) + carry +
                  sign * il_number_digit(small, small->point + place);
        carry = sum < 0 ? -1 : sum / 10;
        text[whole + place + (place >= 0)] = (char)('0' + (sum + 10) % 10);
    }
    text[whole] = '.';
    out->length += (size_t)(whole + scale + 1);
}

void il_number_write_minus(il_buffer *out, const il_number *number, uint64_t amount)
{
    char amount_text[24];
    int length = snprintf(amount_text, sizeof amount_text, "%" PRIu64, amount);
    il_number other;
    il_number_parse(&other, amount_text, (size_t)length);
    bool larger = compare_magnitudes(number, &other) >= 0;

    il_buffer padded = {0};
    il_buffer_add_char(&padded, number->negative || !larger ? '-' : '+');
    combine(&padded, larger ? number : &other, larger ? &other : number, number->negative ? 1 : -1);
    il_number difference;
    if (!padded.failed && il_number_parse(&difference, padded.data, padded.length))
        il_number_write(out, &difference, 0);
    out->failed |= padded.failed;
    il_buffer_free(&padded);
}

size_t il_integer_write(char out[IL_INTEGER_TEXT], int64_t value)
{
    char digits[IL_INTEGER_TEXT];
    char *first = digits + sizeof digits;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    *--first = '\0';
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    size_t size = (size_t)(digits + sizeof digits - first);
    memcpy(out, first, size);
    return size - 1;
}
