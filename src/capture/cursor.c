#include "capture/cursor.h"

#include "base/moment.h"
#include "base/number.h"

#include <inttypes.h>

enum { DATE_DIGITS = 8, DAY_LENGTH = 10, HOUR_LENGTH = 13 };

bool il_cursor_is_time(const il_cursor *cursor)
{
    return cursor->form != IL_CURSOR_NUMBER && cursor->form != IL_CURSOR_NUMBER_TEXT;
}

static bool is_text(const il_cursor *cursor)
{
    return cursor->form != IL_CURSOR_NUMBER && cursor->form != IL_CURSOR_MOMENT;
}

static void bind_expression(il_cursor *cursor)
{
    const char *template = "$ordered($expr)";
    if (is_text(cursor))
        template = il_cursor_is_time(cursor) ? "$stamp_of($expr)" : "$number_of($expr)";
    il_let(&cursor->sql, "cursor", il_expand_for(&cursor->sql, cursor->column, template));
}

bool il_cursor_decide(il_cursor *cursor, const char *value)
{
    il_moment moment;
    il_number number;
    if (cursor->form != IL_CURSOR_UNDECIDED || !value)
        return il_ok(cursor->sql.cx);
    bool is_number = il_number_parse(&number, value, strlen(value));
    /* Ten digits are more likely to count seconds, or to be an id. */
    if (il_moment_parse(&moment, value, strlen(value)) && moment.year >= 1900 && moment.year < 3000)
        cursor->form = is_number ? IL_CURSOR_DIGITS_TEXT : IL_CURSOR_STAMP_TEXT;
    else if (is_number)
        cursor->form = IL_CURSOR_NUMBER_TEXT;
    else if (il_moment_parse(&moment, value, strlen(value)))
        cursor->form = IL_CURSOR_STAMP_TEXT;
    else
        return il_fail(
            cursor->sql.cx, INCLOAD_ERROR_DATA,
            "the cursor %s holds text that is neither a number nor a date with the year "
            "first, so it does not sort; choose another column, or convert it in a query",
            cursor->column->name);
    bind_expression(cursor);
    return il_ok(cursor->sql.cx);
}

static il_cursor_form form_of_type(const il_type *type)
{
    if (il_type_is_number(type))
        return IL_CURSOR_NUMBER;
    return il_type_is_moment(type) && !il_type_has(type, IL_LOOSE) ? IL_CURSOR_MOMENT
                                                                   : IL_CURSOR_UNDECIDED;
}

bool il_cursor_open(il_cursor *cursor, il_origin *origin, const il_column *column,
                    il_cursor_form known)
{
    const il_type *type = &column->type;
    *cursor = (il_cursor){origin, column, form_of_type(type), il_sql_within(&origin->sql)};
    if (!il_type_is_number(type) && !il_type_is_moment(type) && type->kind != IL_TEXT &&
        type->kind != IL_ANY)
        return il_fail(
            cursor->sql.cx, INCLOAD_ERROR_USAGE,
            "the cursor %s has the type %s; choose an integer, decimal, date or timestamp "
            "column, or text that sorts as one",
            column->name, type->native);
    if (cursor->form == IL_CURSOR_UNDECIDED && known >= IL_CURSOR_NUMBER_TEXT &&
        known <= IL_CURSOR_DIGITS_TEXT)
        cursor->form = known;
    il_let(&cursor->sql, "within", origin->within);
    il_let(&cursor->sql, "column", column->expr);
    bind_expression(cursor);
    if (!origin->call || cursor->form == IL_CURSOR_UNDECIDED)
        il_cursor_bound_query(cursor, NULL);
    if (cursor->form != IL_CURSOR_UNDECIDED)
        return il_ok(cursor->sql.cx);
    return il_cursor_decide(cursor, il_query_text(&cursor->sql,
                                                  "SELECT $text(MAX($column)) FROM $source"
                                                  " WHERE $within AND $column <> ''"));
}

static const char *spell_value(const il_cursor *cursor, const il_moment *moment)
{
    if (cursor->form == IL_CURSOR_DIGITS_TEXT)
        return il_moment_text(cursor->sql.cx, moment,
                              il_moment_is_midnight(moment) ? IL_SPELL_DIGITS_DATE
                                                            : IL_SPELL_DIGITS_STAMP);
    il_kind kind = cursor->column->type.kind;
    bool is_date = cursor->form == IL_CURSOR_MOMENT ? kind == IL_DATE
                                                    : kind != IL_TIMESTAMP && kind != IL_INSTANT &&
                                                          il_moment_is_midnight(moment);
    return il_moment_text(cursor->sql.cx, moment, is_date ? IL_SPELL_DATE : IL_SPELL_TIMESTAMP);
}

static il_moment moment_of(const char *value)
{
    il_moment moment;
    il_moment_parse(&moment, value, strlen(value));
    return moment;
}

static il_number number_of(const char *value)
{
    il_number number;
    il_number_parse(&number, value, strlen(value));
    return number;
}

const char *il_cursor_value(const il_cursor *cursor, const char *text)
{
    il_moment moment;
    il_number number;
    il_buffer out = {0};
    if (!text)
        return NULL;
    if (il_cursor_is_time(cursor)) {
        /* Without its separators, a time such as 9:05 is no time; its day still is a day. */
        bool read = il_moment_parse(&moment, text, strlen(text)) ||
                    (is_text(cursor) && strspn(text, "0123456789") > DATE_DIGITS &&
                     il_moment_parse(&moment, text, DATE_DIGITS));
        return read ? spell_value(cursor, &moment) : NULL;
    }
    if (!il_number_parse(&number, text, strlen(text)))
        return NULL;
    il_number_write(&out, &number, 0);
    return il_buffer_finish(cursor->sql.cx, &out);
}

int il_cursor_compare(const il_cursor *cursor, const char *a, const char *b)
{
    if (!a || !b)
        return (a != NULL) - (b != NULL);
    if (il_cursor_is_time(cursor)) {
        il_moment moments[] = {moment_of(a), moment_of(b)};
        return il_moment_compare(&moments[0], &moments[1]);
    }
    il_number numbers[] = {number_of(a), number_of(b)};
    return il_number_compare(&numbers[0], &numbers[1]);
}

const char *il_cursor_max(const il_cursor *cursor, const char *a, const char *b)
{
    return il_cursor_compare(cursor, a, b) >= 0 ? a : b;
}

const char *il_cursor_min(const il_cursor *cursor, const char *a, const char *b)
{
    return il_cursor_compare(cursor, a, b) <= 0 ? a : b;
}

const char *il_cursor_minus(const il_cursor *cursor, const char *value, uint64_t amount)
{
    if (!value)
        return NULL;
    if (!il_cursor_is_time(cursor)) {
        il_buffer out = {0};
        il_number number = number_of(value);
        il_number_write_minus(&out, &number, amount);
        return il_buffer_finish(cursor->sql.cx, &out);
    }
    il_moment moment = moment_of(value);
    bool whole_days = is_text(cursor) && il_moment_is_midnight(&moment); /* it may hold dates */
    il_moment_add(&moment, amount > INT64_MAX ? -INT64_MAX : -(int64_t)amount);
    if (whole_days)
        moment = (il_moment){.year = moment.year, .month = moment.month, .day = moment.day};
    return spell_value(cursor, &moment);
}

const char *il_cursor_literal(const il_cursor *cursor, const char *fetched)
{
    if (is_text(cursor) && il_cursor_is_time(cursor))
        return il_quote_value(&cursor->sql, fetched);
    const char *value = il_cursor_value(cursor, fetched);
    if (!value)
        return il_quote_value(&cursor->sql, fetched); /* infinity, or a zero date */
    return il_cursor_is_time(cursor) ? il_literal(&cursor->sql, cursor->column, value) : value;
}

const char *il_cursor_bound(const il_cursor *cursor, const char *value)
{
    if (!is_text(cursor) || !il_cursor_is_time(cursor))
        return il_cursor_literal(cursor, value);
    /* Without trailing zeros, it is not above a stamp that leaves its seconds out. */
    il_moment moment = moment_of(value);
    const char *digits = il_moment_text(cursor->sql.cx, &moment, IL_SPELL_DIGITS_STAMP);
    size_t length = strlen(digits);
    while (length > DATE_DIGITS && digits[length - 1] == '0')
        length--;
    return il_quote_value(&cursor->sql, il_copy_bytes(cursor->sql.cx, digits, length));
}

/* A stamp with an offset can be spelled with the day before. */
static const char *day_before(const il_cursor *cursor, const char *floor, il_spelling spelling)
{
    il_moment moment = moment_of(floor);
    il_moment_add(&moment, -IL_DAY);
    return il_quote_value(&cursor->sql, il_moment_text(cursor->sql.cx, &moment, spelling));
}

const char *il_cursor_near(const il_cursor *cursor, const char *floor)
{
    if (!floor || !is_text(cursor) || !il_cursor_is_time(cursor))
        return "1 = 1";
    il_sql scope = il_sql_within(&cursor->sql);
    il_let(&scope, "day", day_before(cursor, floor, IL_SPELL_DATE));
    il_moment moment = moment_of(floor);
    const char *stamp = il_moment_text(scope.cx, &moment, IL_SPELL_TIMESTAMP);
    il_let_value(&scope, "hour",
                 il_format(scope.cx, "%.*s", moment.hour ? HOUR_LENGTH : DAY_LENGTH, stamp));
    return il_expand(&scope, "$stamp_hint($column, $day, $hour)");
}

const char *il_cursor_from(const il_cursor *cursor, const char *floor)
{
    il_sql scope = il_sql_within(&cursor->sql);
    if (!floor)
        return il_expand(&scope, "$cursor IS NOT NULL");
    il_let(&scope, "floor", il_cursor_bound(cursor, floor));
    return il_expand(&scope, "$cursor >= $floor");
}

/* A parameter takes no value outside its type, which is presumably the cursor's. */
static void fit_arguments(const il_cursor *cursor, const char *floor, const char **low,
                          const char **high)
{
    const il_type *type = &cursor->column->type;
    const il_sql *sql = &cursor->sql;
    if (type->kind == IL_INSTANT && il_type_has(type, IL_HOLDS_ZERO_DATES)) {
        *low = floor ? *low : "'1970-01-01 00:00:01'";
        *high = "'2038-01-19 03:14:07'";
    } else if (type->kind == IL_INT) {
        bool is_unsigned = il_type_has(type, IL_UNSIGNED);
        const char *most =
            il_format(sql->cx, "%" PRIu64, UINT64_MAX >> (64 - type->size + !is_unsigned));
        const char *least = is_unsigned ? "0" : il_format(sql->cx, "-%s", most);
        *low = il_quote_value(sql, il_cursor_max(cursor, floor, least));
        *high = il_quote_value(sql, most);
    }
}

/* Its rows from a lower floor hold those from this one, and each call costs a copy of them. */
static void call_procedure(const il_cursor *cursor, const char *floor)
{
    il_origin *origin = cursor->origin;
    origin->was_called = true;
    origin->called_from = floor;
    il_origin_call(origin);
}

void il_cursor_bound_query(const il_cursor *cursor, const char *floor)
{
    const il_sql *sql = &cursor->sql;
    const char *low = is_text(cursor) ? "''" : "-9223372036854775807";
    const char *high = is_text(cursor) ? "'99999999999999999999'" : "18446744073709551615";
    il_origin *origin = cursor->origin;
    if (origin->was_called &&
        (!origin->has_markers || il_cursor_compare(cursor, floor, origin->called_from) >= 0))
        return;
    if (!origin->has_markers && !origin->call)
        return;
    if (il_type_has(&cursor->column->type, IL_LOOSE)) {
        low = il_expand(sql, "$lowest");
        high = il_expand(sql, "$highest");
    } else if (cursor->form == IL_CURSOR_MOMENT) {
        low = il_cursor_literal(cursor, "0001-01-01");
        high = il_cursor_literal(cursor, "9999-12-31 23:59:59.999999");
    }
    if (floor && !is_text(cursor))
        low = il_cursor_bound(cursor, floor);
    else if (floor && il_cursor_is_time(cursor))
        low = day_before(cursor, floor,
                         cursor->form == IL_CURSOR_DIGITS_TEXT ? IL_SPELL_DIGITS_DATE
                                                               : IL_SPELL_DATE);
    if (origin->source->procedure)
        fit_arguments(cursor, floor, &low, &high);
    il_origin_set_bounds(origin, low, high);
    if (origin->call)
        call_procedure(cursor, floor);
}

static void add_condition(il_context *cx, il_columns *columns, const char *condition)
{
    if (condition)
        il_columns_add(
            cx, columns,
            &(il_column){.name = "",
                         .type = {.kind = IL_INT, .size = 16},
                         .expr = il_format(cx, "CASE WHEN %s THEN 1 ELSE 0 END", condition)});
}

il_columns il_cursor_bind_digested(il_cursor *cursor)
{
    il_context *cx = cursor->sql.cx;
    const il_origin *origin = cursor->origin;
    il_columns digested = {0};
    IL_EACH (column, origin->chosen)
        if (!il_origin_is_change_column(origin, column))
            il_columns_add(cx, &digested, column);
    if (!il_origin_chosen(origin, cursor->column))
        il_columns_add(cx, &digested, cursor->column);
    add_condition(cx, &digested, origin->filter);
    add_condition(cx, &digested, origin->flagged);
    il_let_list(&cursor->sql, "digested", digested);
    return digested;
}

bool il_cursor_tally(il_cursor *cursor, const char *class_of, const char *where, bool by_value,
                     il_tally tallies[IL_TALLY_CLASSES])
{
    const il_origin *origin = cursor->origin;
    il_sql *sql = &cursor->sql;
    il_let_template(sql, "tallied", where);
    il_tallied tallied = {.rows = {.from = il_expand(sql, "$source"),
                                   .where = il_expand(sql, "$within AND ($tallied)"),
                                   .columns = il_cursor_bind_digested(cursor),
                                   .unique = origin->table.key},
                          .class_of = il_expand(sql, class_of),
                          .by_version = origin->table.versioned && !by_value};
    return il_tally_rows(sql->cx, origin->db, &tallied, tallies);
}
