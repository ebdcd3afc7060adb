#include "base/number.h"

#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_EXPONENT = 200000, SURE_DIGITS = 15, ENOUGH_DIGITS = 17 };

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

/* The host, or a driver, may have chosen a locale with a decimal comma. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    freelocale(uselocale(previous));
}

/* Up to 15 digits and a power of ten up to 22 are exact as doubles, and so is their quotient. */
static bool parse_short_decimal(double *value, const char *text, size_t length)
{
    uint64_t digits = 0;
    double power = 1;
    size_t count = 0;
    bool has_dot = false;
    for (size_t i = *text == '-'; i < length; i++) {
        if (text[i] == '.' && !has_dot) {
            has_dot = true;
            continue;
        }
        if (!is_digit(text[i]) || ++count > SURE_DIGITS)
            return false;
        digits = digits * 10 + (uint64_t)(text[i] - '0');
        power *= has_dot ? 10 : 1;
    }
    *value = (*text == '-' ? -1.0 : 1.0) * ((double)digits / power);
    return count > 0;
}

/* Most doubles were typed with few decimals. Returns 0 for any other. */
static size_t write_short_decimal(char out[IL_DOUBLE_TEXT], double value)
{
    enum { DECIMALS = 6 };
    double size = fabs(value);
    int64_t millionths = size >= 1e-4 && size < 1e9 ? (int64_t)(size * 1e6 + 0.5) : 0;
    if (!millionths || (double)millionths / 1e6 != size)
        return 0;
    char fraction[IL_INTEGER_TEXT];
    size_t length = value < 0;
    *out = '-';
    length += il_integer_write(out + length, millionths / 1000000);
    il_integer_write(fraction, millionths % 1000000 + 1000000);
    *fraction = '.';
    size_t kept = DECIMALS + 1;
    while (kept && fraction[kept - 1] <= '0')
        kept--;
    memcpy(out + length, fraction, kept);
    out[length + kept] = '\0';
    return length + kept;
}

bool il_double_parse(double *value, const char *text, size_t length)
{
    if (parse_short_decimal(value, text, length))
        return true;
    char *end = NULL;
    locale_t previous = enter_c_locale();
    *value = strtod(text, &end);
    leave_c_locale(previous);
    return length > 0 && end == text + length;
}

static size_t write_double(char out[IL_DOUBLE_TEXT], double value, uint32_t bits, int fewest)
{
    size_t written = bits == 32 ? 0 : write_short_decimal(out, value);
    if (written)
        return written;

    if (isnan(value))
        return (size_t)snprintf(out, IL_DOUBLE_TEXT, "NaN");
    if (isinf(value))
        return (size_t)snprintf(out, IL_DOUBLE_TEXT, value < 0 ? "-Infinity" : "Infinity");
    int length = 0;
    locale_t previous = enter_c_locale();
    for (int digits = fewest; digits <= ENOUGH_DIGITS; digits++) {
        length = snprintf(out, IL_DOUBLE_TEXT, "%.*g", digits, value);
        if (digits == ENOUGH_DIGITS ||
            (bits == 32 ? strtof(out, NULL) == (float)value : strtod(out, NULL) == value))
            break;
    }
    leave_c_locale(previous);
    return (size_t)length;
}

size_t il_double_write(char out[IL_DOUBLE_TEXT], double value, uint32_t bits)
{
    return write_double(out, value, bits, bits == 32 ? 6 : SURE_DIGITS);
}

size_t il_double_write_quickly(char out[IL_DOUBLE_TEXT], double value)
{
    return write_double(out, value, 64, ENOUGH_DIGITS);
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
