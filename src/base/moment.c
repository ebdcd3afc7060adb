#include "base/moment.h"

#include <string.h>
#include <time.h>

static const int64_t first_second = -62135596800; /* 0001-01-01 00:00:00 */
static const int64_t last_second = 253402300799;  /* 9999-12-31 23:59:59 */

typedef struct scanner {
    const char *at;
    const char *end;
} scanner;

static bool at_digit(const scanner *in)
{
    return in->at < in->end && *in->at >= '0' && *in->at <= '9';
}

static bool accept(scanner *in, char wanted)
{
    bool found = in->at < in->end && *in->at == wanted;
    in->at += found;
    return found;
}

static bool read_digits(scanner *in, int fewest, int most, int *value)
{
    int count = 0;
    for (*value = 0; count < most && at_digit(in); count++)
        *value = *value * 10 + (*in->at++ - '0');
    return count >= fewest;
}

static bool accept_separator(scanner *in)
{
    return accept(in, '-') || accept(in, '/') || accept(in, '.');
}

static bool read_date(scanner *in, il_moment *moment)
{
    if (!read_digits(in, 4, 4, &moment->year))
        return false;
    if (at_digit(in))
        return read_digits(in, 2, 2, &moment->month) && read_digits(in, 2, 2, &moment->day);
    return accept_separator(in) && read_digits(in, 1, 2, &moment->month) && accept_separator(in) &&
           read_digits(in, 1, 2, &moment->day);
}

static bool read_fraction(scanner *in, il_moment *moment)
{
    if (!accept(in, '.') && !accept(in, ','))
        return true;
    for (int32_t weight = 100000000; at_digit(in); weight /= 10, in->at++) {
        if (weight == 0 && *in->at != '0')
            return false;
        moment->nanosecond += (*in->at - '0') * weight;
    }
    return true;
}

static bool read_time(scanner *in, il_moment *moment)
{
    if (!read_digits(in, 1, 2, &moment->hour))
        return false;
    accept(in, ':');
    if (!read_digits(in, 2, 2, &moment->minute))
        return false;
    if ((accept(in, ':') || at_digit(in)) &&
        !(read_digits(in, 2, 2, &moment->second) && read_fraction(in, moment)))
        return false;
    return moment->minute < 60 && moment->second < 60;
}

static bool read_offset(scanner *in, int *seconds)
{
    accept(in, ' ');
    bool behind = accept(in, '-');
    if (!behind && !accept(in, '+')) {
        if (in->end - in->at == 3 && memcmp(in->at, "UTC", 3) == 0)
            in->at = in->end;
        return accept(in, 'Z') || accept(in, 'z') || in->at == in->end;
    }
    int hours = 0;
    int minutes = 0;
    if (!read_digits(in, 2, 2, &hours) ||
        ((accept(in, ':') || at_digit(in)) && !read_digits(in, 2, 2, &minutes)))
        return false;
    *seconds = (behind ? -60 : 60) * (hours * 60 + minutes);
    return hours < 24 && minutes < 60;
}

static bool is_real_date(const il_moment *moment)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool leap = moment->year % 4 == 0 && (moment->year % 100 != 0 || moment->year % 400 == 0);
    return moment->year >= 1 && moment->month >= 1 && moment->month <= 12 && moment->day >= 1 &&
           moment->day <= lengths[moment->month - 1] + (leap && moment->month == 2);
}

static int64_t to_seconds(const il_moment *moment)
{
    return first_second +
           ((il_moment_days(moment) * 24 + moment->hour) * 60 + moment->minute) * 60 +
           moment->second;
}

/* Adding stops at the ends of the years 1 to 9999, which would leave another moment. */
static bool apply_offset(il_moment *moment, int offset)
{
    int64_t in_utc = to_seconds(moment) - offset;
    il_moment_add(moment, -offset);
    return to_seconds(moment) == in_utc;
}

bool il_moment_parse(il_moment *moment, const char *text, size_t length)
{
    scanner in = {text, text + length};
    int offset = 0;
    *moment = (il_moment){0};
    while (in.end > in.at && in.end[-1] == ' ')
        in.end--;
    if (!read_date(&in, moment) || !is_real_date(moment))
        return false;
    if (in.at == in.end)
        return true;
    if (!accept(&in, ' ') && !accept(&in, 'T'))
        accept(&in, 't');
    if (!read_time(&in, moment) || moment->hour > 23 || !read_offset(&in, &offset))
        return false;
    return in.at == in.end && (!offset || apply_offset(moment, offset));
}

bool il_moment_parse_day(il_moment *day, const char *text)
{
    size_t length = strcspn(text, " Tt");
    bool is_padded =
        (length == 10 && text[4] != '.') || (length == 8 && strspn(text, "0123456789") == 8);
    il_moment written;
    return is_padded && il_moment_parse(&written, text, length) &&
           il_moment_parse(day, text, strlen(text)) && il_moment_compare(day, &written) == 0;
}

il_notation il_notation_of(const char *text)
{
    il_moment moment;
    bool is_digits = *text && !text[strspn(text, "0123456789")];
    if (il_moment_parse(&moment, text, strlen(text)) && (!is_digits || moment.year >= 1900))
        return il_moment_parse_day(&moment, text) && !strchr(text, ':') ? IL_NOTATION_DAY
                                                                        : IL_NOTATION_STAMP;
    return is_digits ? IL_NOTATION_NUMBER : IL_NOTATION_NONE;
}

bool il_moment_parse_time(il_moment *moment, const char *text, size_t length)
{
    scanner in = {text, text + length};
    *moment = (il_moment){0};
    return memchr(text, ':', length) && read_time(&in, moment) && in.at == in.end &&
           (moment->hour < 24 ||
            (moment->hour == 24 && !moment->minute && !moment->second && !moment->nanosecond));
}

static char *write_digits(char *out, int value, int count, char separator)
{
    for (int i = count - 1; i >= 0; i--, value /= 10)
        out[i] = (char)('0' + value % 10);
    out[count] = separator;
    return out + count + (separator != '\0');
}

size_t il_moment_write(char out[IL_MOMENT_TEXT], const il_moment *moment, il_spelling spelling)
{
    bool digits = spelling == IL_SPELL_DIGITS_DATE || spelling == IL_SPELL_DIGITS_STAMP;
    char dash = digits ? '\0' : '-';
    char colon = digits ? '\0' : ':';
    char *at = out;
    if (spelling != IL_SPELL_TIME) {
        at = write_digits(at, moment->year, 4, dash);
        at = write_digits(at, moment->month, 2, dash);
        at = write_digits(at, moment->day, 2, spelling == IL_SPELL_TIMESTAMP ? ' ' : '\0');
    }
    if (spelling != IL_SPELL_DATE && spelling != IL_SPELL_DIGITS_DATE) {
        int scale = il_moment_scale(moment);
        at = write_digits(at, moment->hour, 2, colon);
        at = write_digits(at, moment->minute, 2, colon);
        at = write_digits(at, moment->second, 2, scale ? '.' : '\0');
        write_digits(at, moment->nanosecond, 9, '\0');
        at += scale;
    }
    *at = '\0';
    return (size_t)(at - out);
}

const char *il_moment_text(il_context *cx, const il_moment *moment, il_spelling spelling)
{
    char text[IL_MOMENT_TEXT];
    return il_copy_bytes(cx, text, il_moment_write(text, moment, spelling));
}

const char *il_moment_cut(il_context *cx, il_moment moment, const il_type *type)
{
    int32_t unit = 1;
    for (int32_t digits = il_type_is_moment(type) ? type->scale : 6; digits < 9; digits++)
        unit *= 10;
    moment.nanosecond -= moment.nanosecond % unit;
    return il_moment_text(cx, &moment, type->kind == IL_DATE ? IL_SPELL_DATE : IL_SPELL_TIMESTAMP);
}

static il_moment from_seconds(time_t seconds, int32_t nanosecond)
{
    struct tm parts;
    gmtime_r(&seconds, &parts);
    return (il_moment){parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday, parts.tm_hour,
                       parts.tm_min,         parts.tm_sec,     nanosecond};
}

void il_moment_add(il_moment *moment, int64_t seconds)
{
    int64_t start = to_seconds(moment);
    if (seconds < first_second - start)
        *moment = from_seconds(first_second, 0);
    else if (seconds > last_second - start)
        *moment = from_seconds(last_second, 0);
    else
        *moment = from_seconds(start + seconds, moment->nanosecond);
}

int il_moment_compare(const il_moment *a, const il_moment *b)
{
    int64_t difference = to_seconds(a) - to_seconds(b);
    if (difference == 0)
        difference = a->nanosecond - b->nanosecond;
    return (difference > 0) - (difference < 0);
}

bool il_moment_is_midnight(const il_moment *moment)
{
    return !moment->hour && !moment->minute && !moment->second && !moment->nanosecond;
}

int il_moment_scale(const il_moment *moment)
{
    int scale = moment->nanosecond ? 9 : 0;
    for (int32_t rest = moment->nanosecond; scale && rest % 10 == 0; rest /= 10)
        scale--;
    return scale;
}

il_moment il_moment_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return from_seconds(now.tv_sec, (int32_t)(now.tv_nsec / 1000 * 1000));
}
