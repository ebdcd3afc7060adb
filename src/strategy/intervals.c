#include "strategy/intervals.h"

#include <inttypes.h>

static const char *default_open_end(const il_intervals *intervals)
{
    const il_type *type = &intervals->timeline.stored.type;
    if (intervals->timeline.unit != INCLOAD_TIME_INTEGER)
        return "9999-12-31";
    if (type->kind == IL_DECIMAL && type->size && il_type_whole_digits(type) < 19)
        return il_format(intervals->sql->cx, "%.*s", (int)il_type_whole_digits(type),
                         "999999999999999999");
    uint32_t bits = type->kind == IL_INT ? type->size - !il_type_has(type, IL_UNSIGNED) : 63;
    return il_format(intervals->sql->cx, "%" PRIu64, UINT64_MAX >> (64 - (bits < 63 ? bits : 63)));
}

static void bind(il_intervals *intervals)
{
    il_sql *sql = intervals->sql;
    bool has_end = intervals->open_end != NULL;
    il_let(sql, "open_end", il_literal(sql, &intervals->timeline.stored, intervals->open_end));
    il_let_template(sql, "is_open", has_end ? "$1.$to = $open_end" : "$1.$to IS NULL");
    il_let_template(sql, "ends_after", intervals->inclusive ? "$1.$to >= $2" : "$1.$to > $2");
    il_let_template(sql, "holds_at",
                    has_end ? "($1.$from <= $2 AND $ends_after($1, $2))"
                            : "($1.$from <= $2 AND ($ends_after($1, $2) OR $is_open($1)))");
    const char *stored_end = il_expand(sql, "t.$to");
    il_let(sql, "end_of_t",
           intervals->inclusive ? il_timeline_shift(&intervals->timeline, stored_end, 1)
                                : stored_end);
}

bool il_intervals_open(il_intervals *intervals, il_sql *sql, const incload_strategy *strategy,
                       const il_table *table, const char *example)
{
    const il_type *type = &intervals->from.type;
    intervals->sql = sql;
    intervals->inclusive = strategy->inclusive_ends;
    il_let_name(sql, "from", intervals->from.name);
    il_let_name(sql, "to", intervals->to.name);
    bool type_tells = il_type_is_moment(type) && !il_type_has(type, IL_LOOSE);
    const char *kept = table->exists && !type_tells
                           ? il_query_text(sql, "SELECT $text($from) FROM $target $first_row")
                           : NULL;
    incload_time_type unit = strategy->time_type;
    if (unit == INCLOAD_TIME_AUTO)
        unit = il_time_unit(kept && !il_type_is_number(type) ? NULL : type, kept ? kept : example);
    if (!il_timeline_open(&intervals->timeline, sql, &intervals->from, unit))
        return false;
    if (intervals->inclusive && unit == INCLOAD_TIME_TIMESTAMP)
        intervals->timeline.wire.scale = 0;
    const char *open_end =
        strategy->has_open_end ? strategy->open_end : default_open_end(intervals);
    bool is_infinity = il_same_text(open_end, "infinity") && il_type_has(type, IL_HOLDS_FAR_DATES);
    intervals->open_end =
        is_infinity ? "infinity" : il_timeline_value(&intervals->timeline, open_end, "open end");
    bind(intervals);
    return il_ok(sql->cx);
}

const char *il_intervals_describe(const il_intervals *intervals)
{
    return il_format(intervals->sql->cx, "%s to %s, %s, open end %s", intervals->from.name,
                     intervals->to.name, intervals->inclusive ? "inclusive" : "half-open",
                     intervals->open_end ? intervals->open_end : "NULL");
}
