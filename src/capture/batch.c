#include "capture/batch.h"

#include "base/convert.h"
#include "base/moment.h"
#include "base/number.h"

#include <stdlib.h>

static bool check_notation(il_context *cx, const char *batch)
{
    return il_notation_of(batch) != IL_NOTATION_NONE ||
           il_fail(cx, INCLOAD_ERROR_USAGE,
                   "the batch '%s' is neither a number nor a date with the year first", batch);
}

static bool open(il_reading *reading)
{
    reading->cursor = il_origin_column(reading->origin, reading->capture->column, "batch");
    return reading->cursor && (!reading->batch || check_notation(reading->cx, reading->batch));
}

static il_sql scope_of(il_reading *reading)
{
    il_sql sql = il_sql_within(&reading->origin->sql);
    il_let(&sql, "within", reading->origin->within);
    il_let(&sql, "column", reading->cursor->expr);
    return sql;
}

static bool list_values(il_sql *sql, il_rows *values)
{
    return il_query(sql,
                    "SELECT $text(batch) FROM (SELECT DISTINCT $column AS batch FROM $source"
                    " WHERE $within AND $column IS NOT NULL) batches",
                    values);
}

/* As dates if both are, else as numbers if both are, else as text. */
static int compare_batches(const char *a, const char *b)
{
    il_moment moments[2];
    il_number numbers[2];
    if (il_moment_parse(&moments[0], a, strlen(a)) && il_moment_parse(&moments[1], b, strlen(b)))
        return il_moment_compare(&moments[0], &moments[1]);
    if (il_number_parse(&numbers[0], a, strlen(a)) && il_number_parse(&numbers[1], b, strlen(b)))
        return il_number_compare(&numbers[0], &numbers[1]);
    return strcmp(a, b);
}

static bool refuse_value(const il_reading *reading, const char *value)
{
    return il_fail(
        reading->cx, INCLOAD_ERROR_DATA,
        "the batch column %s holds '%.40s', which is not a batch like the one asked for; "
        "write dates with the year first, as 20101203 or 2010-12-03, convert the column "
        "in a query, or use a window if rows have times of day",
        reading->cursor->name, value);
}

/* Whether it is a batch of this kind, spelled so that the target can order it too. */
static bool is_of_kind(const char *text, il_notation kind)
{
    il_moment moment;
    if (kind == IL_NOTATION_DAY)
        return il_moment_parse_day(&moment, text);
    if (kind == IL_NOTATION_NUMBER)
        return !text[strspn(text, "0123456789")];
    return il_moment_parse(&moment, text, strlen(text)) && text[4] != '.' &&
           (strcspn(text, " T") == 10 || !strpbrk(text, "-/")) &&
           (!strchr(text, ':') || text[13] == ':');
}

/* A batch that is kept as text is found in each spelling that the column has for it. */
static const char *text_condition(il_reading *reading, il_sql *sql, const char *batch,
                                  il_notation kind)
{
    il_rows values;
    const char *spellings = NULL;
    list_values(sql, &values);
    for (size_t row = 0; row < values.count; row++) {
        const char *text = il_rows_at(&values, row, 0);
        if (!text[strspn(text, " ")])
            continue;
        if (!is_of_kind(text, kind) && !refuse_value(reading, text))
            return NULL;
        if (compare_batches(text, batch) == 0)
            spellings = il_join(sql->cx, spellings, ", ", il_quote_value(sql, text));
    }
    il_let(sql, "spellings", spellings);
    il_let_template(sql, "spelled",
                    reading->cursor->type.kind == IL_ANY ? "$text($column)" : "$column");
    return spellings ? il_expand(sql, "$spelled IN ($spellings)") : "1 = 0";
}

/* Rows of that day with a time of day would belong to no batch. */
static bool check_whole_day(il_reading *reading, il_sql *sql, il_moment day)
{
    il_moment_add(&day, IL_DAY);
    const char *text = il_moment_text(sql->cx, &day, IL_SPELL_TIMESTAMP);
    il_let(sql, "next_day", il_literal(sql, reading->cursor, text));
    const char *within_day =
        il_query_text(sql,
                      "SELECT $text($column) FROM $source WHERE $within"
                      " AND $column > $batch AND $column < $next_day $first_row");
    return !within_day || refuse_value(reading, within_day);
}

static const char *condition_for(il_reading *reading, const char *batch)
{
    il_sql sql = scope_of(reading);
    const il_type *type = &reading->cursor->type;
    il_notation kind = il_notation_of(batch);
    il_moment day;
    if (!check_notation(sql.cx, batch))
        return NULL;
    if (il_type_is_spelled_freely(type))
        return text_condition(reading, &sql, batch, kind);
    bool is_day = kind == IL_NOTATION_DAY && il_moment_parse_day(&day, batch);
    if (is_day && il_type_is_number(type))
        batch = il_moment_text(sql.cx, &day, IL_SPELL_DIGITS_DATE);
    il_let(&sql, "batch",
           il_literal(&sql, reading->cursor, il_convert_setting(sql.cx, batch, type, "batch")));
    if (is_day && (type->kind == IL_TIMESTAMP || type->kind == IL_INSTANT))
        check_whole_day(reading, &sql, day);
    return il_expand(&sql, "$column = $batch");
}

static bool plan(il_reading *reading)
{
    reading->plan =
        (il_plan){.scope = IL_SCOPE_BATCH, .where = condition_for(reading, reading->batch)};
    reading->after.mark = reading->batch;
    return il_ok(reading->cx);
}

static const il_capture_kind by_batch = {.gives = IL_SCOPE_BATCH, .open = open, .plan = plan};

incload_capture *incload_capture_new_batch(incload_source *source, const char *column)
{
    incload_capture *capture = il_capture_new(&by_batch, source);
    if (capture)
        capture->column = il_object_text(&capture->object, column, "batch column");
    return capture;
}

static int compare_listed(const void *a, const void *b)
{
    return compare_batches(*(const char *const *)a, *(const char *const *)b);
}

/* The first batch decides what a new history table's times look like, so each is spelled as the
 * host spelled the start of the range. */
static const char *spelled_like(il_context *cx, const char *batch, const char *model)
{
    il_moment day;
    if (strchr(model, ':') || !il_moment_parse_day(&day, model) ||
        !il_moment_parse_day(&day, batch))
        return batch;
    return il_moment_text(cx, &day, strlen(model) == 8 ? IL_SPELL_DIGITS_DATE : IL_SPELL_DATE);
}

bool il_batch_list(il_reading *reading, const char *first, const char *last, il_names *batches)
{
    il_context *cx = reading->cx;
    il_rows values;
    if (compare_batches(first, last) > 0)
        return il_fail(cx, INCLOAD_ERROR_USAGE, "the first batch, %s, comes after the last, %s",
                       first, last);
    if (!open(reading) || !condition_for(reading, first) || !condition_for(reading, last))
        return false;
    il_sql sql = scope_of(reading);
    if (!list_values(&sql, &values))
        return false;
    qsort((void *)values.cells, values.count, sizeof *values.cells, compare_listed);
    *batches = (il_names){values.cells, 0};
    for (size_t row = 0; row < values.count; row++) {
        const char *batch = values.cells[row];
        if (compare_batches(batch, first) >= 0 && compare_batches(batch, last) <= 0 &&
            (!batches->count || compare_batches(batch, batches->at[batches->count - 1]) != 0))
            batches->at[batches->count++] = spelled_like(cx, batch, first);
    }
    return il_ok(cx);
}
