/* Checking a history table against the settings, for a takeover or for the host. */
#include "strategy/intervals.h"

#include "strategy/merge.h"

enum { FAR_YEARS = 5 };

/* Each version with the start of the next. */
static const char with_successors[] =
    "(SELECT $key, $from, $to, LEAD($from) OVER (PARTITION BY $key ORDER BY $from) AS incload_next"
    "   FROM $target WHERE $slice)";

static bool find(il_sql *sql, il_columns key, const char *rows, const char *fault,
                 const char *label)
{
    const char *found = il_first_key(sql, key, rows);
    return found ? il_fail(sql->cx, INCLOAD_ERROR_DATA, "the history table %s has %s (key %s)",
                           label, fault, found)
                 : il_ok(sql->cx);
}

/* An end that is far later than every start is some other open end. */
static bool check_open_end(il_intervals *intervals, il_sql *sql, il_columns key, const char *label)
{
    il_moment far = il_moment_now();
    far = (il_moment){.year = far.year + FAR_YEARS, .month = 1, .day = 1};
    if (intervals->timeline.unit != INCLOAD_TIME_INTEGER) {
        const il_timeline *timeline = &intervals->timeline;
        il_let(sql, "far", il_timeline_literal(timeline, il_timeline_cut(timeline, far), "time"));
        il_let_template(sql, "is_far", "$s.$to >= $far");
    } else {
        il_let_template(sql, "is_far", "$s.$to / 10 > (SELECT MAX($from) FROM $target) + 99998");
    }
    const char *fault = il_format(sql->cx,
                                  "an open end other than %s; set the one that it has with "
                                  "incload_strategy_set_open_end",
                                  intervals->open_end ? intervals->open_end : "NULL");
    return find(sql, key,
                "(SELECT * FROM $target WHERE $slice) $s WHERE CASE WHEN $is_open($s) THEN 0"
                " WHEN $s.$to IS NULL THEN 1 WHEN $s.$to > $open_end THEN 1"
                " WHEN $is_far AND $s.$to > (SELECT MAX($from) FROM $target) THEN 1 ELSE 0 END = 1",
                fault, label);
}

/* Another convention for ends looks like the same small gap after every version. One such gap in a
 * sound table looks the same, so only a takeover is this careful. */
bool il_intervals_check_convention(il_intervals *intervals, il_columns key, const char *label)
{
    const il_timeline *timeline = &intervals->timeline;
    bool in_seconds = timeline->unit == INCLOAD_TIME_TIMESTAMP;
    il_sql sql = il_sql_within(intervals->sql);
    il_let_list(&sql, "key", key);
    il_let_template(&sql, "versions", with_successors);
    const char *next = il_expand(&sql, "$s.incload_next");
    il_let(&sql, "unit_before", il_timeline_shift(timeline, next, -1));
    il_let(&sql, "day_before", il_timeline_shift(timeline, next, in_seconds ? -IL_DAY : -1));
    il_let_template(&sql, "meeting", intervals->inclusive ? "$unit_before" : "$s.incload_next");
    if (il_first_key(&sql, key, "$versions $s WHERE $s.$to = $meeting"))
        return true;
    return find(&sql, key, "$versions $s WHERE $s.$to >= $unit_before OR $s.$to = $day_before",
                "versions that end just before the next begins, and none that end as the settings "
                "say; set inclusive ends, and the time type date if they end on the day before",
                label);
}

/* Times that are kept as text are compared as text, so they must all be spelled in one way. */
static bool check_spellings(il_intervals *intervals, il_sql *sql, il_columns key, const char *label)
{
    static const char stamp[] =
        "($1 LIKE '____-__-__ __:__:__'"
        " OR ($1 LIKE '____-__-__ __:__:__.%' AND $1 NOT LIKE '%0' AND $1 NOT LIKE '%Z'"
        "     AND $1 NOT LIKE '%:%:%:%'))";
    static const char *const canonical[] = {
        [INCLOAD_TIME_DATE] = "$1 LIKE '____-__-__'",
        [INCLOAD_TIME_TIMESTAMP] = stamp,
        [INCLOAD_TIME_YYYYMMDD] = "$1 LIKE '________' AND $1 NOT LIKE '%-%'",
    };
    const il_timeline *timeline = &intervals->timeline;
    if (!il_type_is_spelled_freely(&timeline->stored.type))
        return true;
    bool has_time =
        timeline->stored.type.kind == IL_TIMESTAMP || timeline->stored.type.kind == IL_INSTANT;
    il_let_template(sql, "is_canonical",
                    canonical[has_time ? INCLOAD_TIME_TIMESTAMP : timeline->unit]);
    return find(sql, key, "$rows $s WHERE NOT ($is_canonical($s.$from) AND $is_canonical($s.$to))",
                "times in a spelling that would not sort with the library's, which is 2010-12-03, "
                "2010-12-03 10:15:00 or 20101203 by the time type; respell them",
                label);
}

bool il_intervals_audit(il_intervals *intervals, il_columns key, const char *label)
{
    il_sql sql = il_sql_within(intervals->sql);
    il_let_list(&sql, "key", key);
    il_let_template(&sql, "versions", with_successors);
    il_let_template(&sql, "rows", "(SELECT $key, $from, $to FROM $target WHERE $slice)");
    return find(&sql, key, "$rows $s WHERE $s.$from IS NULL $key[OR $s.# IS NULL][ ]",
                "a version whose key or start is NULL; fill it in", label) &&
           check_spellings(intervals, &sql, key, label) &&
           check_open_end(intervals, &sql, key, label) &&
           find(&sql, key,
                "(SELECT $key FROM $rows t WHERE $is_open(t) GROUP BY $key HAVING COUNT(*) > 1) $s",
                "more than one open version of a key; close all but the last", label) &&
           find(&sql, key, "$rows $s WHERE NOT ($holds_at($s, $s.$from))",
                "an empty interval; remove that version,"
                " or set inclusive ends if the table has them",
                label) &&
           find(&sql, key, "$versions $s WHERE $holds_at($s, $s.incload_next)",
                intervals->inclusive
                    ? "versions that overlap; correct them, or do not set inclusive ends "
                      "if one ends where the next begins"
                    : "versions that overlap; correct them",
                label);
}
