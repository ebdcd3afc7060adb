/* Numbers are written as they were read, and compare as the C library's do. */
#include "fuzz.h"

#include "base/number.h"

#include <stdlib.h>

enum { MOST_PLACES = 400 };

static bool parse(il_number *number, const char *text)
{
    return il_number_parse(number, text, strlen(text));
}

static void check_writing(il_context *cx, const il_number *number, unsigned amount)
{
    il_buffer out = {0};
    il_number again;
    il_number_write(&out, number, amount % 4);
    CHECK(parse(&again, il_buffer_finish(cx, &out)) && il_number_compare(number, &again) == 0);
    il_number_write_minus(&out, number, amount);
    const char *less = il_buffer_finish(cx, &out);
    CHECK(parse(&again, less) && (il_number_compare(number, &again) > 0) == (amount > 0));
    if (il_number_is_int(number, 32, false)) {
        char expected[IL_INTEGER_TEXT];
        il_number_write(&out, number, 0);
        il_integer_write(expected, strtoll(il_buffer_finish(cx, &out), NULL, 10) - amount);
        CHECK(il_same_text(less, expected));
    }
}

static double check_double(const char *text)
{
    char shortest[IL_DOUBLE_TEXT];
    double real = 0;
    double again = 0;
    CHECK(il_double_parse(&real, text, strlen(text)));
    CHECK(il_double_parse(&again, shortest, il_double_write(shortest, real, 64)) && again == real);
    return real;
}

void fuzz(input *in)
{
    unsigned amount = take_byte(in);
    const char *first = take_text(in);
    const char *second = take_text(in);
    il_number a;
    il_number b;
    if (!parse(&a, first)) {
        return;
    }
    double real = check_double(first);
    if (labs(a.point) < MOST_PLACES) {
        check_writing(in->cx, &a, amount);
    }
    if (parse(&b, second)) {
        double other = check_double(second);
        CHECK(real == other || (real < other) == (il_number_compare(&a, &b) < 0));
    }
}
