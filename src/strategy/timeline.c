#include "strategy/timeline.h"

#include "base/convert.h"
#include "base/number.h"

static incload_time_type unit_of_example(const char *example)
{
    il_number number;
    if (il_number_parse(&number, example, strlen(example)))
        return il_notation_of(example) == IL_NOTATION_DAY ? INCLOAD_TIME_YYYYMMDD
                                                          : INCLOAD_TIME_INTEGER;
    return strchr(example, ':') ? INCLOAD_TIME_TIMESTAMP : INCLOAD_TIME_DATE;
}

incload_time_type il_time_unit(const il_type *type, const char *example)
{
    incload_time_type written = example ? unit_of_example(example) : INCLOAD_TIME_TIMESTAMP;
    if (type && il_type_is_number(type))
        return written == INCLOAD_TIME_YYYYMMDD || written == INCLOAD_TIME_DATE
                   ? INCLOAD_TIME_YYYYMMDD
                   : INCLOAD_TIME_INTEGER;
    if (type && il_type_is_moment(type))
        return type->kind == IL_DATE ? INCLOAD_TIME_DATE : INCLOAD_TIME_TIMESTAMP;
    if (type && type->kind == IL_TEXT && type->size == 8)
        return INCLOAD_TIME_YYYYMMDD;
    if (type && type->kind == IL_TEXT && type->size == 10 && written == INCLOAD_TIME_TIMESTAMP)
        return INCLOAD_TIME_DATE;
    return written;
}

il_type il_time_storage(incload_time_type unit)
{
    static const il_type types[] = {
        [INCLOAD_TIME_DATE] = {.kind = IL_DATE},
        [INCLOAD_TIME_TIMESTAMP] = {.kind = IL_TIMESTAMP, .scale = 6},
        [INCLOAD_TIME_INTEGER] = {.kind = IL_INT, .size = 64},
        [INCLOAD_TIME_YYYYMMDD] = {.kind = IL_TEXT, .size = 8},
    };
    return types[unit];
}

static bool can_keep(const il_type *type, incload_time_type unit)
{
    bool is_number = type->kind == IL_INT || type->kind == IL_DECIMAL || type->kind == IL_ANY;
    if (unit == INCLOAD_TIME_INTEGER)
        return is_number;
    if (type->kind == IL_TEXT || type->kind == IL_ANY)
        return true;
    if (unit == INCLOAD_TIME_YYYYMMDD)
        return is_number || (type->kind == IL_DATE && il_type_has(type, IL_LOOSE));
    return il_type_is_moment(type) && (type->kind != IL_DATE || unit == INCLOAD_TIME_DATE);
}

bool il_timeline_open(il_timeline *timeline, il_sql *sql, const il_column *stored,
                      incload_time_type unit)
{
    *timeline = (il_timeline){.sql = sql, .unit = unit, .stored = *stored, .wire = stored->type};
    il_type *type = &timeline->stored.type;
    il_type *wire = &timeline->wire;
    if (!can_keep(type, unit))
        return il_fail(
            sql->cx, INCLOAD_ERROR_USAGE,
            "the column %s has the type %s, which cannot keep times of this type; set the "
            "time type that suits it",
            stored->name, type->native);
    bool as_number = unit == INCLOAD_TIME_INTEGER || unit == INCLOAD_TIME_YYYYMMDD;
    if (as_number && type->kind != IL_TEXT && !il_type_is_number(type)) {
        type->kind = wire->kind = IL_INT; /* SQLite keeps them as numbers there */
        type->size = wire->size = 64;
    }
    if (unit == INCLOAD_TIME_INTEGER)
        return true;
    if (unit != INCLOAD_TIME_TIMESTAMP) {
        wire->kind = IL_DATE;
        wire->scale = 0;
    } else if (!il_type_is_moment(type)) {
        wire->kind = IL_TIMESTAMP;
        wire->scale = 6;
    }
    /* A time that does not sort with the others, such as infinity, has no place on the line. */
    wire->traits = IL_RESPELLED | (unit == INCLOAD_TIME_YYYYMMDD ? IL_AS_DIGITS : 0);
    return true;
}

void il_timeline_open_digits(il_timeline *timeline, il_sql *sql, const il_column *stored)
{
    *timeline = (il_timeline){
        .sql = sql, .unit = INCLOAD_TIME_TIMESTAMP, .stored = *stored, .wire = stored->type};
    timeline->wire.kind = IL_TIMESTAMP;
    timeline->wire.traits = IL_RESPELLED | IL_AS_DIGITS;
}

static bool keeps_days_in_stamps(const il_timeline *timeline)
{
    il_kind kind = timeline->stored.type.kind;
    return timeline->unit == INCLOAD_TIME_DATE && (kind == IL_TIMESTAMP || kind == IL_INSTANT);
}

const char *il_timeline_value(const il_timeline *timeline, const char *text, const char *what)
{
    il_context *cx = timeline->sql->cx;
    while (text && timeline->unit == INCLOAD_TIME_INTEGER && text[0] == '0' && text[1])
        text++;
    const char *value = text ? il_convert_setting(cx, text, &timeline->wire, what) : NULL;
    bool day_in_stamp = keeps_days_in_stamps(timeline);
    return value && day_in_stamp ? il_format(cx, "%s 00:00:00", value) : value;
}

const char *il_timeline_literal(const il_timeline *timeline, const char *text, const char *what)
{
    return il_literal(timeline->sql, &timeline->stored, il_timeline_value(timeline, text, what));
}

const char *il_timeline_cut(const il_timeline *timeline, il_moment moment)
{
    return il_moment_cut(timeline->sql->cx, moment, &timeline->wire);
}

const char *il_timeline_shift(const il_timeline *timeline, const char *expression, int units)
{
    static const char *const shifts[] = {
        [INCLOAD_TIME_DATE] = "$as_native($shift_days($shifted, $units))",
        [INCLOAD_TIME_TIMESTAMP] = "$as_native($shift_seconds($shifted, $units))",
        [INCLOAD_TIME_INTEGER] = "($shifted + $units)",
        [INCLOAD_TIME_YYYYMMDD] = "$as_native($shift_digits($shifted, $units))",
    };
    il_sql scope = il_sql_within(timeline->sql);
    bool day_in_stamp = keeps_days_in_stamps(timeline);
    il_let(&scope, "shifted", expression);
    il_let(&scope, "units", il_format(scope.cx, "(%d)", day_in_stamp ? units * IL_DAY : units));
    return il_expand_for(&scope, &timeline->stored,
                         shifts[day_in_stamp ? INCLOAD_TIME_TIMESTAMP : timeline->unit]);
}

il_column il_timeline_column(const il_timeline *timeline, const char *name)
{
    return (il_column){.name = il_fold(timeline->sql, name), .type = timeline->wire};
}
