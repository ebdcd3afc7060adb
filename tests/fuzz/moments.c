/* Dates and times are written as they were read, and count days as the calendar does. */
#include "fuzz.h"

#include "base/moment.h"

static void check_spelling(const il_moment *moment, il_spelling spelling)
{
    char text[IL_MOMENT_TEXT];
    il_moment again;
    size_t length = il_moment_write(text, moment, spelling);
    CHECK(
        (spelling == IL_SPELL_TIME ? il_moment_parse_time : il_moment_parse)(&again, text, length));
    CHECK(memcmp(&again, moment, sizeof again) == 0);
}

void fuzz(input *in)
{
    int64_t days = take_byte(in);
    il_value text = take_rest(in);
    il_moment moment;
    if (il_moment_parse_time(&moment, text.data, text.length)) {
        check_spelling(&moment, IL_SPELL_TIME);
    }
    if (il_moment_parse_day(&moment, text.data)) {
        check_spelling(&moment, IL_SPELL_DATE);
        check_spelling(&moment, IL_SPELL_DIGITS_DATE);
    }
    if (!il_moment_parse(&moment, text.data, text.length)) {
        return;
    }
    CHECK(strlen(text.data) == text.length);
    check_spelling(&moment, IL_SPELL_TIMESTAMP);
    check_spelling(&moment, IL_SPELL_DIGITS_STAMP);
    il_moment later = moment;
    il_moment_add(&later, days * IL_DAY);
    CHECK(later.year == 9999 || il_moment_days(&later) - il_moment_days(&moment) == days);
}
