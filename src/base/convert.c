#include "base/convert.h"

#include "base/error.h"
#include "base/moment.h"
#include "base/name.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>

enum { DOUBLE_DIGITS = 15 };

typedef struct conversion {
    il_value *value;
    const il_type *from;
    const il_type *to;
    il_buffer *scratch;
    char shortest[IL_DOUBLE_TEXT];
} conversion;

static const char *take_scratch(const conversion *c, il_form form)
{
    *c->value = (il_value){c->scratch->data, c->scratch->length, form};
    return c->scratch->failed ? "needs more memory than there is" : NULL;
}

static const char *respell(const conversion *c, const char *text, size_t length, il_form form)
{
    il_buffer_add(c->scratch, text, length);
    return take_scratch(c, form);
}

bool il_bool_parse(bool *truth, const char *text)
{
    static const char *const words[] = {"0", "1", "f", "t", "false", "true", "n", "y", "no", "yes"};
    for (size_t i = 0; i < IL_COUNT(words); i++) {
        *truth = i % 2;
        if (il_name_equal_ignoring_case(text, words[i]))
            return true;
    }
    return false;
}

/* A double stands for the shortest decimal that identifies it, however its source spelled it. */
static il_value as_decimal(conversion *c)
{
    double real = 0;
    if (c->value->form != IL_AS_REAL || !il_double_parse(&real, c->value->data, c->value->length))
        return *c->value;
    uint32_t bits = il_type_has(c->from, IL_WIDENED) ? 32 : 64;
    return (il_value){c->shortest, il_double_write(c->shortest, real, bits), IL_AS_REAL};
}

static const char *read_number(conversion *c, il_number *number)
{
    il_value text = *c->value;
    /* So few digits are already the shortest that identify their double. */
    if (text.form == IL_AS_REAL && il_number_parse(number, text.data, text.length) &&
        (number->count > DOUBLE_DIGITS || il_type_has(c->from, IL_WIDENED)))
        text = as_decimal(c);
    if (!il_number_parse(number, text.data, text.length))
        return "is not a finite number";
    if (c->from->kind == IL_TEXT && text.data[0] == '0' && text.length > 1 && text.data[1] != '.')
        return "would lose its leading zeros";
    if (number->negative && il_type_has(c->to, IL_UNSIGNED))
        return "is negative";
    return NULL;
}

static const char *to_bool(const conversion *c)
{
    bool truth = false;
    if (strlen(c->value->data) != c->value->length || !il_bool_parse(&truth, c->value->data))
        return "is neither true nor false";
    return respell(c, truth ? "1" : "0", 1, IL_AS_INT);
}

static const char *to_int(conversion *c)
{
    il_number number;
    const char *fault = read_number(c, &number);
    if (fault)
        return fault;
    if (!il_number_is_int(&number, c->to->size, il_type_has(c->to, IL_UNSIGNED)))
        return il_number_scale(&number) ? "has a fraction" : "is out of range";
    long year = il_type_has(c->to, IL_YEAR) ? strtol(c->value->data, NULL, 10) : 0;
    if (year && (year < 1901 || year > 2155))
        return "is not a year from 1901 to 2155";
    if (c->value->form == IL_AS_INT && !il_type_has(c->from, IL_ZERO_FILLED))
        return NULL;
    il_number_write(c->scratch, &number, 0);
    return take_scratch(c, IL_AS_INT);
}

static bool holds_special(const il_type *type, double value)
{
    return isnan(value) ? il_type_has(type, IL_HOLDS_NAN)
                        : isinf(value) && il_type_has(type, IL_HOLDS_INFINITY);
}

static const char *to_approximate_decimal(const conversion *c, const il_number *number)
{
    if (il_number_is_int(number, 64, false)) {
        il_number_write(c->scratch, number, 0);
        return take_scratch(c, IL_AS_INT);
    }
    if (c->value->form != IL_AS_REAL &&
        (number->count > DOUBLE_DIGITS || number->point > 300 || number->point < -300))
        return "has more digits than the column keeps";
    il_number_write(c->scratch, number, 0);
    return take_scratch(c, IL_AS_REAL);
}

static const char *to_decimal(conversion *c)
{
    il_number number;
    double special = 0;
    const char *fault = read_number(c, &number);
    if (fault) {
        bool held = il_double_parse(&special, c->value->data, c->value->length) &&
                    holds_special(c->to, special);
        return held ? respell(c, c->shortest, il_double_write(c->shortest, special, 64), IL_AS_TEXT)
                    : fault;
    }
    if (il_type_has(c->to, IL_APPROXIMATE))
        return to_approximate_decimal(c, &number);
    if (c->to->size && !il_type_has(c->to, IL_LOOSE) && number.count) {
        if (number.count - number.point > c->to->scale)
            return "has too many digits after the point";
        if (number.point > (long)c->to->size - c->to->scale)
            return "is out of range";
    }
    if (c->from->kind == IL_DECIMAL && !il_type_has(c->from, IL_LOOSE | IL_ZERO_FILLED))
        return NULL;
    il_number_write(c->scratch, &number, c->to->scale);
    return take_scratch(c, IL_AS_TEXT);
}

/* Whether a float of the target's size stands for the same decimal as the value. */
static bool survives_as_float(conversion *c, double real)
{
    char stored_text[IL_DOUBLE_TEXT];
    il_number wanted;
    il_number stored;
    if (c->value->form == IL_AS_REAL && c->to->scale == 0 &&
        (c->to->size == 64 || (double)(float)real == real))
        return true;
    size_t length = il_double_write(stored_text, real, c->to->size);
    return !read_number(c, &wanted) && il_number_parse(&stored, stored_text, length) &&
           il_number_compare(&wanted, &stored) == 0 &&
           (c->to->scale == 0 || il_number_scale(&wanted) <= c->to->scale);
}

static const char *to_float(conversion *c)
{
    double real = 0;
    if (!il_double_parse(&real, c->value->data, c->value->length))
        return "is not a number";
    bool special = !isfinite(real) && !strpbrk(c->value->data, "0123456789");
    if (special && !holds_special(c->to, real))
        return "is not a finite number";
    if (!special && (!isfinite(real) || (c->to->size == 32 && isinf((float)real)) ||
                     !survives_as_float(c, real)))
        return "would be rounded";
    if (il_type_has(c->from, IL_WIDENED)) {
        il_value shortest = as_decimal(c);
        return respell(c, shortest.data, shortest.length, IL_AS_REAL);
    }
    c->value->form = IL_AS_REAL;
    return NULL;
}

/* The length of the well-formed UTF-8 sequence at @p at, or 0. The terminator ends a short one. */
static size_t sequence_length(const unsigned char *at)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = (size_t)__builtin_clz(~((uint32_t)*at << 24));
    if (length < 2 || length > 4)
        return length == 0;
    uint32_t code = *at & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    bool valid = code >= smallest[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return valid ? length : 0;
}

bool il_is_plain_ascii(const char *text, size_t length)
{
    static const uint64_t ones = 0x0101010101010101U;
    uint64_t seen = 0;
    size_t at = 0;
    /* Taking one from each byte sets the top bit of a NUL. */
    for (uint64_t word = 0; at + sizeof word <= length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        seen |= word | (word - ones);
    }
    for (; at < length; at++)
        seen |= (uint8_t)text[at] | (uint8_t)(text[at] - 1);
    return (seen & ones << 7) == 0;
}

size_t il_count_characters(il_value text)
{
    size_t count = 0;
    if (il_is_plain_ascii(text.data, text.length))
        return text.length;
    for (size_t at = 0, step = 0; at < text.length; at += step, count++) {
        step = sequence_length((const unsigned char *)text.data + at);
        if (step == 0)
            return SIZE_MAX;
    }
    return count;
}

size_t il_cut_length(const char *text, size_t length)
{
    while (length && (text[length] & 0xc0) == 0x80)
        length--;
    return length;
}

/* Finds the label in a list such as ('a','it''s') from @p at on, and returns what follows it. */
static const char *after_label(const char *at, const char *label, size_t length)
{
    while ((at = strchr(at, '\''))) {
        size_t matched = 0;
        bool same = true;
        for (at++; *at && (*at != '\'' || *++at == '\''); at++) {
            at += at[0] == '\\' && at[1] == '\\';
            same = same && matched < length && label[matched++] == *at;
        }
        if (same && matched == length)
            return at;
    }
    return NULL;
}

/* One label; or for a set, any number in the order of the list. */
static bool is_listed(const char *native, il_value text)
{
    bool is_set = *native == 's';
    const char *at = native;
    if (!is_set || !text.length)
        return is_set || after_label(at, text.data, text.length);
    for (size_t start = 0, length = 0; at && start <= text.length; start += length + 1) {
        length = strcspn(text.data + start, ",");
        at = after_label(at, text.data + start, length);
    }
    return at != NULL;
}

static const char *check_text(const conversion *c, il_value text)
{
    if (!il_type_has(c->to, IL_HOLDS_NUL) && memchr(text.data, '\0', text.length))
        return "holds a NUL character";
    if (il_type_has(c->to, IL_LISTED))
        return is_listed(c->to->native, text) ? NULL : "is not spelled as the column lists it";
    if (il_type_has(c->to, IL_LOOSE))
        return NULL;
    bool count = il_type_has(c->from, IL_LOOSE) || il_type_has(c->to, IL_PADS) ||
                 (c->to->size && text.length > c->to->size);
    size_t characters = count ? il_count_characters(text) : 0;
    if (characters == SIZE_MAX)
        return "is not valid UTF-8";
    if ((c->to->size && characters > c->to->size) ||
        (c->to->max_bytes && text.length > c->to->max_bytes))
        return "is too long";
    bool loses_spaces =
        il_type_has(c->to, IL_TRIMS) || (il_type_has(c->to, IL_PADS) && characters != c->to->size);
    if (loses_spaces && !il_type_has(c->from, IL_PADS) && text.length &&
        text.data[text.length - 1] == ' ')
        return "would lose its trailing spaces";
    return NULL;
}

static const char *to_text(conversion *c)
{
    if (c->value->form == IL_AS_BLOB)
        return "is binary, not text";
    if (c->value->form == IL_AS_REAL && il_type_has(c->from, IL_LOOSE | IL_WIDENED)) {
        il_value shortest = as_decimal(c);
        if (respell(c, shortest.data, shortest.length, IL_AS_TEXT))
            return "needs more memory than there is";
    }
    c->value->form = IL_AS_TEXT;
    return check_text(c, *c->value);
}

static const char *to_binary(const conversion *c)
{
    if (c->value->form != IL_AS_BLOB && c->value->form != IL_AS_TEXT)
        return "is a number, not binary";
    if (c->to->size && c->value->length > c->to->size)
        return "is too long";
    if (il_type_has(c->to, IL_PADS) && c->value->length != c->to->size)
        return "would be padded";
    c->value->form = IL_AS_BLOB;
    return NULL;
}

/* A date or time that only its own database understands can go where that kind is held. */
static const char *pass_oddity(const conversion *c)
{
    uint32_t odd = IL_HOLDS_ZERO_DATES | IL_HOLDS_FAR_DATES | IL_HOLDS_DURATIONS;
    if (il_type_has(c->from, IL_LOOSE) || c->from->kind == IL_TEXT)
        return c->to->kind == IL_TIME ? "is not a time of day"
                                      : "is not a date with the year first, such as 2010-12-03";
    bool held = (c->from->traits & c->to->traits & odd) != 0 &&
                (c->from->scale <= c->to->scale || !strchr(c->value->data, '.'));
    return held ? NULL : "is a date or time that the column cannot hold";
}

static const char *to_moment(const conversion *c)
{
    il_moment moment;
    il_kind kind = c->to->kind;
    bool read = kind == IL_TIME ? il_moment_parse_time(&moment, c->value->data, c->value->length)
                                : il_moment_parse(&moment, c->value->data, c->value->length);
    /* Eight digits are a date, but ten or more could count seconds since 1970. */
    if (!read || (c->value->form != IL_AS_TEXT && c->value->length != 8))
        return pass_oddity(c);
    if (kind == IL_DATE && !il_moment_is_midnight(&moment))
        return "has a time of day";
    if (il_moment_scale(&moment) > c->to->scale)
        return "has too many fractional digits";
    char text[IL_MOMENT_TEXT];
    il_spelling spelling = kind == IL_TIME ? IL_SPELL_TIME : IL_SPELL_TIMESTAMP;
    if (kind == IL_DATE)
        spelling = il_type_has(c->to, IL_AS_DIGITS) ? IL_SPELL_DIGITS_DATE : IL_SPELL_DATE;
    else if (il_type_has(c->to, IL_AS_DIGITS))
        spelling = IL_SPELL_DIGITS_STAMP;
    size_t length = il_moment_write(text, &moment, spelling);
    return respell(c, text, length, IL_AS_TEXT);
}

const char *il_convert(il_value *value, const il_type *from, const il_type *to, il_buffer *scratch)
{
    conversion c = {.value = value, .from = from, .to = to, .scratch = scratch};
    scratch->length = 0;
    if (value->form == IL_AS_BLOB && to->kind != IL_BINARY && to->kind != IL_ANY)
        return "is binary";
    switch (to->kind) {
    case IL_ANY:
        return NULL;
    case IL_BOOL:
        return to_bool(&c);
    case IL_INT:
        return to_int(&c);
    case IL_DECIMAL:
        return to_decimal(&c);
    case IL_FLOAT:
        return to_float(&c);
    case IL_BINARY:
        return to_binary(&c);
    case IL_TEXT:
    case IL_OTHER:
        return to_text(&c);
    default:
        return to_moment(&c);
    }
}

const char *il_convert_setting(il_context *cx, const char *text, const il_type *to,
                               const char *what)
{
    static const il_type typed_in = {.kind = IL_TEXT, .traits = IL_LOOSE};
    il_value value = {text, strlen(text), IL_AS_TEXT};
    il_buffer scratch = {0};
    const char *fault = il_convert(&value, &typed_in, to, &scratch);
    const char *spelled = fault ? NULL : il_copy_bytes(cx, value.data, value.length);
    if (scratch.failed)
        il_record_memory(cx);
    if (fault)
        il_record(cx, INCLOAD_ERROR_USAGE, "the %s '%s' %s, so it does not fit the type %s", what,
                  text, fault, to->native ? to->native : "of its column");
    il_buffer_free(&scratch);
    return il_ok(cx) ? spelled : NULL;
}
