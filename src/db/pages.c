#include "db/pages.h"

#include "base/digest.h"
#include "base/number.h"
#include "db/ranges.h"

#include <stdlib.h>

enum { PAGE_BYTES = 8 << 20, CELL_BYTES = 24 };

il_breadth il_breadth_of(il_context *cx, il_columns columns)
{
    il_breadth breadth = {.bytes = CELL_BYTES};
    IL_EACH (column, columns) {
        bool is_long = il_type_is_long(&column->type);
        bool is_string = il_type_is_string(&column->type);
        breadth.bytes += CELL_BYTES + (is_string && !is_long ? column->type.size : 0);
        if (is_long)
            il_columns_add(cx, &breadth.long_columns, column);
    }
    return breadth;
}

void il_bind_row(il_sql *sql, il_columns columns)
{
    const il_driver *driver = sql->session->driver;
    il_let_list(sql, "selected", columns);
    il_let(sql, "select_row",
           driver->pack ? driver->pack(sql, columns) : il_expand(sql, "$selected[$read($expr)]"));
}

static void select_columns(il_pages *pages, il_columns columns)
{
    il_sql *sql = pages->sql;
    pages->breadth = il_breadth_of(sql->cx, columns);
    il_bind_row(sql, columns);
    il_let_list(sql, "long_columns", pages->breadth.long_columns);
    il_let_template(sql, "long_bytes", pages->breadth.long_columns.count ? "$row_bytes" : "0");
    il_let_count(sql, "page_rows", PAGE_BYTES / pages->breadth.bytes + 1);
}

/* The bytes of the rows that a query counts. */
static uint64_t weigh(il_pages *pages, const char *rows_query)
{
    il_rows weight;
    il_let_template(pages->sql, "weighed", rows_query);
    il_query(pages->sql, "SELECT COUNT(*), SUM(long_bytes) FROM ($weighed) weighed", &weight);
    return (uint64_t)il_rows_int(&weight, 0, 0) * pages->breadth.bytes +
           (uint64_t)il_rows_int(&weight, 0, 1);
}

/* A page must be able to end on any row, so this asks more of a key than a range does. */
static bool can_page_on(const il_driver *driver, il_columns key)
{
    if (driver->widest_index && key.count > driver->widest_index)
        return false;
    IL_EACH (column, key)
        if (il_type_has(&column->type, IL_LOOSE) || column->type.kind == IL_OTHER ||
            il_type_is_long(&column->type))
            return false;
    return il_key_can_bound(key);
}

static bool spool(il_pages *pages, il_columns columns)
{
    il_sql *sql = pages->sql;
    il_context *cx = sql->cx;
    il_columns numbered = il_columns_copy(cx, columns);
    IL_EACH (column, numbered)
        column->name = il_format(cx, "c%td", column - numbered.at);
    il_let_list(sql, "selected", numbered);
    il_let(sql, "spool", il_format(cx, "incload_spool_%s", il_nonce(cx)));
    pages->spooled = il_exec(sql, "$spool_create");
    if (!pages->spooled || !il_exec(sql, "$spool_fill"))
        return false;
    IL_EACH (column, numbered)
        column->expr = column->name;
    select_columns(pages, numbered);
    il_let_template(sql, "source", "$spool");
    il_let(sql, "wanted", "1 = 1");
    return il_columns_add(cx, &pages->key,
                          &(il_column){.expr = "incload_place", .type = {.kind = IL_INT}});
}

static bool can_stream(const incload_db *db)
{
    return db->session.driver->streaming == IL_STREAM_ALONE && db->connection && db->in_snapshot &&
           db->only_reads;
}

static bool stream(il_pages *pages)
{
    pages->streamed = il_exec(pages->sql, "$stream_patiently");
    pages->sql->session->odbc.holds_results = !pages->streamed;
    return pages->streamed;
}

/* The driver takes an error in the middle of a streamed result for its end. */
static void check_streamed_to_the_end(il_pages *pages)
{
    enum { MESSAGE = 2 };
    il_rows errors;
    if (il_query(pages->sql, "$stream_error", &errors) && errors.count)
        il_record(pages->sql->cx, INCLOAD_ERROR_DATABASE, "%s", il_rows_at(&errors, 0, MESSAGE));
}

bool il_pages_plan(il_pages *pages, il_sql *sql, const il_select *select, const incload_db *db)
{
    bool in_snapshot = db->in_snapshot;
    *pages = (il_pages){.sql = sql, .slices = 1};
    select_columns(pages, select->columns);
    if (weigh(pages,
              "SELECT $long_bytes AS long_bytes FROM $source WHERE $wanted"
              " LIMIT $page_rows") <= PAGE_BYTES)
        return il_ok(sql->cx);
    il_buffer_add_text(&pages->after, "1 = 1");
    if (in_snapshot && can_page_on(db->session.driver, select->unique)) {
        pages->key = select->unique;
        return true;
    }
    if (can_stream(db))
        return stream(pages);
    if (!(in_snapshot && il_sql_has(sql, "spool_leaves_snapshot")) && spool(pages, select->columns))
        return true;
    if (!in_snapshot || !il_sql_has(sql, "row_slice") || !il_forgive_refusal(sql->cx))
        return false;
    pages->slices =
        weigh(pages, "SELECT $long_bytes AS long_bytes FROM $source WHERE $wanted") / PAGE_BYTES +
        1;
    return il_ok(sql->cx);
}

/* How many of the next rows fill a page, by the lengths of their long values. */
static size_t measure_page(il_pages *pages)
{
    il_sql *sql = pages->sql;
    size_t most = PAGE_BYTES / pages->breadth.bytes + 1;
    if (!pages->breadth.long_columns.count)
        return most;
    il_buffer text = {0};
    il_expand_into(&text, sql, "SELECT $long_bytes $next_rows LIMIT $page_rows");
    il_reader *reader = il_reader_open(sql->cx, &sql->session->odbc, text.data, NULL);
    size_t rows = 0;
    uint64_t bytes = 0;
    for (const il_value *row = NULL;
         reader && bytes < PAGE_BYTES && (row = il_reader_next(sql->cx, reader)); rows++)
        bytes += pages->breadth.bytes + strtoull(row->data, NULL, 10);
    il_reader_close(reader);
    il_buffer_free(&text);
    return bytes < PAGE_BYTES ? most : rows;
}

static bool add_number(il_sql *sql, il_buffer *statement, size_t number)
{
    char text[IL_INTEGER_TEXT];
    il_integer_write(text, (int64_t)number);
    return il_expand_into(statement, sql, text);
}

static bool next_slice(il_pages *pages, il_buffer *statement)
{
    il_sql *sql = pages->sql;
    if (pages->streamed && pages->next_slice)
        check_streamed_to_the_end(pages);
    if (pages->next_slice == pages->slices)
        return false;
    size_t slice = pages->next_slice++;
    if (pages->slices == 1)
        return il_expand_into(statement, sql, "$all_rows");
    il_let_count(sql, "slices", pages->slices);
    return il_expand_into(statement, sql,
                          "SELECT $select_row FROM $source"
                          " WHERE ($wanted) AND $row_slice($slices) = ") &&
           add_number(sql, statement, slice);
}

bool il_pages_next(il_pages *pages, bool last_was_full, il_buffer *statement, size_t *limit)
{
    il_sql *sql = pages->sql;
    if (!pages->key.count)
        return next_slice(pages, statement);
    if (pages->after.failed)
        return il_fail_memory(sql->cx);
    if (!last_was_full)
        return false;
    il_let(sql, "after", pages->after.data);
    il_let_list(sql, "page_key", pages->key);
    il_let_template(sql, "next_rows",
                    "FROM $source WHERE ($wanted) AND ($after) ORDER BY $page_key[$expr]");
    *limit = measure_page(pages);
    return il_expand_into(statement, sql,
                          "SELECT $select_row, $page_key[$expr] $next_rows LIMIT ") &&
           add_number(sql, statement, *limit);
}

static void add_comparison(il_pages *pages, const il_column *column, const char *relation,
                           il_value value)
{
    il_buffer *out = &pages->after;
    il_buffer_add_text(out, column->expr);
    il_buffer_add_text(out, relation);
    if (il_type_is_number(&column->type)) {
        il_buffer_add(out, value.data, value.length);
    } else if (column->type.kind == IL_BINARY || strlen(value.data) != value.length) {
        if (column->type.kind != IL_BINARY)
            il_expand_into(out, pages->sql, "$hex_as_text");
        il_buffer_add_text(out, "X'");
        il_buffer_add_hex(out, value.data, value.length);
        il_buffer_add_char(out, '\'');
    } else {
        il_add_quoted_value(out, pages->sql->syntax, value.data);
    }
}

/* This is a > 1 OR (a = 1 AND b > 2), since (a, b) > (1, 2) scans the index from its start. Unlike
 * il_range_after it takes none of the context's memory, as there can be any number of pages. */
void il_pages_continue_after(il_pages *pages, const il_value *key)
{
    pages->after.length = 0;
    for (size_t i = 0; i < pages->key.count; i++) {
        il_buffer_add_text(&pages->after, i ? " OR (" : "(");
        for (size_t equal = 0; equal < i; equal++) {
            add_comparison(pages, &pages->key.at[equal], " = ", key[equal]);
            il_buffer_add_text(&pages->after, " AND ");
        }
        add_comparison(pages, &pages->key.at[i], " > ", key[i]);
        il_buffer_add_char(&pages->after, ')');
    }
}

void il_pages_close(il_pages *pages)
{
    if (pages->streamed)
        pages->sql->session->odbc.holds_results = true;
    if (pages->spooled)
        il_tidy_up(pages->sql, "$spool_drop");
    il_buffer_free(&pages->after);
}
