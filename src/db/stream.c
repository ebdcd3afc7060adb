#include "db/stream.h"

#include "base/digest.h"
#include "db/pages.h"
#include "odbc/sqlite.h"

#include <stdlib.h>

enum { CURSOR_BYTES = 4 << 20, CURSOR_CELLS = 1 << 17, PACED_ROWS = 4096 };

struct il_stream {
    il_context cx;
    il_sql sql;
    il_streaming way;
    size_t width;
    size_t fetched_width; /* before a page's key */
    il_form *forms;       /* of the values */
    il_form *fetched;     /* of the result's columns */
    il_pages pages;
    il_buffer statement;
    il_reader *reader;
    il_sqlite_statement *direct; /* in place of all that */
    size_t limit;                /* rows that the statement asked for; 0 if it asked for all */
    size_t got;
    bool started;
};

il_sql il_select_scope(il_context *cx, incload_db *db, const il_select *select)
{
    il_sql sql = il_db_sql(cx, db);
    il_let(&sql, "source", select->from);
    il_let(&sql, "wanted", select->where);
    il_let_list(&sql, "selected", select->columns);
    return sql;
}

static bool open_cursor(il_stream *stream, const il_select *select)
{
    il_sql *sql = &stream->sql;
    il_breadth breadth = il_breadth_of(sql->cx, select->columns);
    size_t by_cells = CURSOR_CELLS / select->columns.count;
    stream->limit =
        CURSOR_BYTES / breadth.bytes < by_cells ? CURSOR_BYTES / breadth.bytes + 1 : by_cells;
    if (breadth.long_columns.count)
        stream->limit = PACED_ROWS;
    il_let(sql, "cursor", il_format(sql->cx, "incload_%s", il_nonce(sql->cx)));
    il_let_count(sql, "page_rows", stream->limit);
    il_let_count(sql, "pace", CURSOR_BYTES / PACED_ROWS);
    return il_exec(sql, breadth.long_columns.count ? "$cursor_open($cursor_paced($all_rows, $pace))"
                                                   : "$cursor_open($all_rows)");
}

static bool choose_forms(il_stream *stream, const il_select *select)
{
    size_t most = stream->width + select->unique.count + 1;
    stream->forms = il_alloc(&stream->cx, stream->width, sizeof *stream->forms);
    stream->fetched = il_alloc(&stream->cx, most, sizeof *stream->fetched);
    if (!stream->forms || !stream->fetched)
        return false;
    for (size_t i = 0; i < stream->width; i++) {
        stream->forms[i] = il_form_of(&select->columns.at[i].type);
        stream->fetched[i] = stream->sql.session->driver->decode ? IL_AS_TEXT : stream->forms[i];
    }
    return true;
}

static bool start(il_stream *stream, incload_db *db, const il_select *select)
{
    stream->sql = il_select_scope(&stream->cx, db, select);
    stream->width = select->columns.count;
    if (db->session.odbc.sqlite && !select->odbc_only) {
        stream->direct = il_sqlite_prepare(
            &stream->cx, &db->session.odbc,
            il_expand(&stream->sql, "SELECT $selected[$expr] FROM $source WHERE $wanted"));
        return stream->direct != NULL;
    }
    stream->fetched_width = db->session.driver->pack ? 1 : stream->width;
    il_bind_row(&stream->sql, select->columns);
    stream->way = db->session.driver->streaming;
    if (stream->way == IL_STREAM_OPENED)
        stream->way = db->connection ? IL_STREAM_ITSELF : IL_STREAM_PAGES;
    if (stream->way == IL_STREAM_ALONE)
        stream->way = IL_STREAM_PAGES;
    if (select->is_small)
        stream->way = IL_STREAM_ITSELF;
    il_let_template(&stream->sql, "all_rows", "SELECT $select_row FROM $source WHERE $wanted");
    if (!choose_forms(stream, select))
        return false;
    if (stream->way == IL_STREAM_CURSOR)
        return open_cursor(stream, select);
    if (stream->way != IL_STREAM_PAGES)
        return true;
    il_pages_plan(&stream->pages, &stream->sql, select, db);
    for (size_t i = 0; i < stream->pages.key.count; i++)
        stream->fetched[stream->fetched_width + i] = il_form_of(&stream->pages.key.at[i].type);
    return il_ok(&stream->cx);
}

il_stream *il_stream_open(il_context *cx, incload_db *db, const il_select *select)
{
    il_stream *stream = il_ok(cx) ? calloc(1, sizeof *stream) : NULL;
    if (!stream) {
        il_record_memory(cx);
        return NULL;
    }
    if (start(stream, db, select))
        return stream;
    il_record_copy(cx, stream->cx.error);
    il_stream_close(stream);
    return NULL;
}

/* Builds the statement for the next part of the result; false if there is none. */
static bool next_statement(il_stream *stream)
{
    bool was_full = stream->limit && stream->got == stream->limit;
    bool first = !stream->started;
    stream->started = true;
    stream->statement.length = 0;
    if (stream->way == IL_STREAM_PAGES)
        return il_pages_next(&stream->pages, first || was_full, &stream->statement, &stream->limit);
    return (first || was_full) &&
           il_expand_into(&stream->statement, &stream->sql,
                          stream->way == IL_STREAM_CURSOR ? "$cursor_fetch" : "$all_rows");
}

static const il_value *next_row(il_stream *stream)
{
    for (;;) {
        const il_value *row = stream->reader ? il_reader_next(&stream->cx, stream->reader) : NULL;
        if (row) {
            if (++stream->got == stream->limit && stream->way == IL_STREAM_PAGES)
                il_pages_continue_after(&stream->pages, row + stream->fetched_width);
            if (stream->way == IL_STREAM_CURSOR && row->form == IL_NULL)
                continue; /* it only sets the pace */
            return row;
        }
        il_reader_close(stream->reader);
        stream->reader = NULL;
        if (!il_ok(&stream->cx) || !next_statement(stream))
            return NULL;
        stream->got = 0;
        stream->reader = il_reader_open(&stream->cx, &stream->sql.session->odbc,
                                        stream->statement.data, stream->fetched);
    }
}

bool il_stream_read(il_context *cx, il_stream *stream, il_block *block)
{
    const il_driver *driver = stream->sql.session->driver;
    const il_value *row = NULL;
    il_block_reset(block, stream->width);
    if (stream->direct)
        il_sqlite_read(cx, stream->direct, block);
    while (!stream->direct && !il_block_is_full(block) && !il_block_failed(block) &&
           (row = next_row(stream))) {
        if (driver->decode && row->form == IL_NULL)
            return il_fail(cx, INCLOAD_ERROR_DATA,
                           "a row is too long to be read; leave its longest columns out");
        if (driver->decode)
            driver->decode(block, row, stream->forms);
        else
            for (size_t i = 0; i < stream->width; i++)
                il_block_add(block, (il_value){row[i].data, row[i].length,
                                               row[i].form ? stream->forms[i] : IL_NULL});
        block->rows++;
    }
    if (stream->reader)
        il_reader_trim(stream->reader);
    if (il_block_failed(block))
        il_record_memory(cx);
    il_record_copy(cx, stream->cx.error);
    return il_ok(cx);
}

void il_stream_close(il_stream *stream)
{
    if (!stream)
        return;
    il_sqlite_close(stream->direct);
    il_reader_close(stream->reader);
    if (stream->way == IL_STREAM_CURSOR)
        il_exec(&stream->sql, "$cursor_close");
    il_forgive(&stream->cx);
    il_pages_close(&stream->pages);
    il_buffer_free(&stream->statement);
    il_context_clear(&stream->cx);
    free(stream);
}
