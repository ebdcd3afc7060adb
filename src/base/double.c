/* Doubles as text, in any locale. */
#include "base/number.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SURE_DIGITS = 15, ENOUGH_DIGITS = 17 };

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
        if (text[i] < '0' || text[i] > '9' || ++count > SURE_DIGITS)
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
