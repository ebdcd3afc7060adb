/* Rows are fetched one at a time into bound buffers, and a value that overflows its buffer is read
 * again with SQLGetData. With larger rowsets two of the three drivers return another row's data. */
#include "odbc/handle.h"

#include <stdlib.h>

enum { BUFFER_BYTES = 32768, SMALLEST_BUFFER = 128 };

typedef struct field {
    SQLSMALLINT c_type;
    SQLLEN indicator;
    char *bound;
    il_buffer overflow;
} field;

struct il_reader {
    il_odbc *odbc; /* NULL if its waits need no watching */
    SQLHSTMT statement;
    il_context memory;
    const char *sql;
    size_t width;
    size_t buffer_size;
    bool bound; /* false for drivers that cannot read a bound column again */
    field *fields;
    il_value *values;
};

static bool bind_fields(il_context *cx, il_reader *reader, const il_form *forms)
{
    for (size_t i = 0; i < reader->width; i++) {
        field *f = &reader->fields[i];
        f->c_type = forms && forms[i] == IL_AS_BLOB ? SQL_C_BINARY : SQL_C_CHAR;
        f->bound = il_alloc(&reader->memory, reader->buffer_size + 1, 1);
        if (!f->bound)
            return il_fail_memory(cx);
        if (reader->bound &&
            !il_statement_check(cx,
                                SQLBindCol(reader->statement, (SQLUSMALLINT)(i + 1), f->c_type,
                                           f->bound, (SQLLEN)reader->buffer_size, &f->indicator),
                                reader->statement, reader->sql))
            return false;
    }
    return true;
}

static il_reader *wrap(il_context *cx, SQLHSTMT statement, const char *sql, bool bound,
                       const il_form *forms)
{
    il_reader *reader = statement ? calloc(1, sizeof *reader) : NULL;
    if (!reader) {
        il_statement_free(statement);
        il_record_memory(cx);
        return NULL;
    }
    SQLSMALLINT width = 0;
    il_statement_check(cx, SQLNumResultCols(statement, &width), statement, sql);
    *reader = (il_reader){.statement = statement, .width = (size_t)width, .bound = bound};
    reader->buffer_size = BUFFER_BYTES / (reader->width + 1) + SMALLEST_BUFFER;
    reader->sql = il_copy(&reader->memory, sql);
    reader->fields = il_alloc(&reader->memory, reader->width, sizeof *reader->fields);
    reader->values = il_alloc(&reader->memory, reader->width, sizeof *reader->values);
    il_record_copy(cx, reader->memory.error);
    if (reader->fields && reader->values && il_ok(cx) && bind_fields(cx, reader, forms))
        return reader;
    il_reader_close(reader);
    return NULL;
}

il_reader *il_reader_open_of_width(il_context *cx, il_odbc *odbc, const char *sql,
                                   const il_form *forms, size_t width)
{
    SQLUINTEGER extensions = 0;
    SQLUINTEGER needed = SQL_GD_BOUND | SQL_GD_ANY_COLUMN;
    SQLSMALLINT given = 0;
    SQLGetInfo(odbc->handle, SQL_GETDATA_EXTENSIONS, &extensions, sizeof extensions, NULL);
    SQLHSTMT statement = il_statement_run(cx, odbc, sql);
    if (statement && width && SQL_SUCCEEDED(SQLNumResultCols(statement, &given)) &&
        (size_t)given != width) {
        il_record(cx, INCLOAD_ERROR_DATA, "it gave %zu columns, and now %d", width, given);
        forms = NULL;
    }
    il_reader *reader = wrap(cx, statement, sql, (extensions & needed) == needed, forms);
    if (reader && odbc->halt)
        reader->odbc = odbc;
    return reader;
}

il_reader *il_reader_open(il_context *cx, il_odbc *odbc, const char *sql, const il_form *forms)
{
    return il_reader_open_of_width(cx, odbc, sql, forms, 0);
}

static SQLRETURN fetch(il_reader *reader)
{
    if (!reader->odbc)
        return SQLFetch(reader->statement);
    il_odbc_mark_wait(reader->odbc);
    SQLRETURN code = SQLFetch(reader->statement);
    il_odbc_mark_wait(reader->odbc);
    return code;
}

/* Reads a whole value, in as many pieces as it takes. */
static bool read_whole(il_context *cx, il_reader *reader, size_t index)
{
    field *f = &reader->fields[index];
    size_t terminator = f->c_type == SQL_C_CHAR;
    size_t piece = reader->bound && f->indicator > 0 ? (size_t)f->indicator : reader->buffer_size;
    f->overflow.length = 0;
    for (;;) {
        char *room = il_buffer_room(&f->overflow, piece + 1);
        if (!room)
            return il_fail_memory(cx);
        SQLLEN left = 0;
        SQLRETURN code = SQLGetData(reader->statement, (SQLUSMALLINT)(index + 1), f->c_type, room,
                                    (SQLLEN)(piece + terminator), &left);
        if (!il_statement_check(cx, code, reader->statement, reader->sql))
            return false;
        bool last = code == SQL_NO_DATA || (left != SQL_NO_TOTAL && left <= (SQLLEN)piece);
        size_t got = last ? (size_t)(left > 0 ? left : 0) : piece;
        f->overflow.length += got;
        room[got] = '\0';
        if (last) {
            f->indicator = left == SQL_NULL_DATA ? left : (SQLLEN)f->overflow.length;
            return true;
        }
        piece = left == SQL_NO_TOTAL ? 2 * piece : (size_t)left - piece;
    }
}

const il_value *il_reader_next(il_context *cx, il_reader *reader)
{
    if (reader->width == 0)
        return NULL;
    SQLRETURN code = fetch(reader);
    if (code == SQL_NO_DATA || !il_statement_check(cx, code, reader->statement, reader->sql))
        return NULL;
    for (size_t i = 0; i < reader->width; i++) {
        field *f = &reader->fields[i];
        char *data = f->bound;
        /* Only the length tells: MariaDB's driver reports success for a cut value. */
        if (!reader->bound || f->indicator == SQL_NO_TOTAL ||
            f->indicator >= (SQLLEN)reader->buffer_size) {
            if (!read_whole(cx, reader, i))
                return NULL;
            data = f->overflow.data;
        }
        il_form form = f->c_type == SQL_C_BINARY ? IL_AS_BLOB : IL_AS_TEXT;
        size_t length = f->indicator > 0 ? (size_t)f->indicator : 0;
        data[length] = '\0';
        reader->values[i] =
            (il_value){data, length, f->indicator == SQL_NULL_DATA ? IL_NULL : form};
    }
    return reader->values;
}

void il_reader_trim(il_reader *reader)
{
    for (size_t i = 0; reader->fields && i < reader->width; i++)
        il_buffer_free(&reader->fields[i].overflow);
}

void il_reader_close(il_reader *reader)
{
    if (!reader)
        return;
    il_statement_free(reader->statement);
    il_reader_trim(reader);
    il_context_clear(&reader->memory);
    free(reader);
}

static void collect_names(il_context *cx, const il_reader *reader, il_rows *rows)
{
    rows->names = il_alloc(cx, reader->width, sizeof *rows->names);
    for (size_t i = 0; rows->names && i < reader->width; i++) {
        char name[512] = "";
        SQLSMALLINT length = 0;
        SQLRETURN code = SQLColAttribute(reader->statement, (SQLUSMALLINT)(i + 1), SQL_DESC_LABEL,
                                         name, sizeof name, &length, NULL);
        il_statement_check(cx, code, reader->statement, reader->sql);
        rows->names[i] = il_copy(cx, name);
    }
}

static bool collect(il_context *cx, il_reader *reader, il_rows *rows)
{
    *rows = (il_rows){0};
    if (!reader)
        return false;
    il_buffer cells = {0};
    size_t count = 0;
    collect_names(cx, reader, rows);
    for (const il_value *row = NULL; il_ok(cx) && (row = il_reader_next(cx, reader)); count++) {
        for (size_t i = 0; i < reader->width; i++) {
            const char *text = row[i].form ? il_copy_bytes(cx, row[i].data, row[i].length) : NULL;
            il_buffer_add(&cells, (const void *)&text, sizeof text);
        }
    }
    rows->cells = (const char **)(void *)il_buffer_finish(cx, &cells);
    rows->width = reader->width;
    rows->count = il_ok(cx) ? count : 0;
    il_reader_close(reader);
    return il_ok(cx);
}

bool il_statement_collect(il_context *cx, SQLHSTMT statement, const char *sql, il_rows *rows)
{
    return collect(cx, wrap(cx, statement, sql, false, NULL), rows);
}

bool il_odbc_query(il_context *cx, il_odbc *odbc, const char *sql, il_rows *rows)
{
    return collect(cx, il_reader_open(cx, odbc, sql, NULL), rows);
}

const char *il_rows_at(const il_rows *rows, size_t row, size_t column)
{
    return row < rows->count && column < rows->width ? rows->cells[row * rows->width + column]
                                                     : NULL;
}

int64_t il_rows_int(const il_rows *rows, size_t row, size_t column)
{
    const char *text = il_rows_at(rows, row, column);
    return text ? strtoll(text, NULL, 10) : 0;
}
