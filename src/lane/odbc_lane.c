/* The lane that any driver has: blocks are written through parameters, in the way that is fastest
 * for the target. */
#include "lane/lane.h"
#include "odbc/sqlite.h"
#include "table/draft.h"

enum { PARAMETERS_A_STATEMENT = 500 };

typedef struct writer {
    il_transfer *transfer;
    il_sql sql;
    il_writing way;
    size_t width;
    il_prepared *single;
    il_sqlite_statement *direct; /* in place of the others */
    il_prepared *multiple;       /* IL_WRITE_ROWS: for `group` rows at once */
    size_t group;
    il_value *values;
    il_buffer *literals; /* IL_WRITE_LITERALS: one a column */
    bool refused;        /* the database refused a block */
} writer;

static void add_element(il_buffer *out, il_value value)
{
    if (value.form == IL_NULL) {
        il_buffer_add(out, "NULL,", 5);
    } else if (value.form == IL_AS_BLOB) {
        il_buffer_add(out, "\\\\x", 3);
        il_buffer_add_hex(out, value.data, value.length);
        il_buffer_add_char(out, ',');
    } else {
        char *start = il_buffer_room(out, 2 * value.length + 3);
        char *at = start;
        if (!start)
            return;
        *at++ = '"';
        for (const char *in = value.data; in != value.data + value.length; *at++ = *in++)
            if (*in == '"' || *in == '\\')
                *at++ = '\\';
        *at++ = '"';
        *at++ = ',';
        out->length += (size_t)(at - start);
    }
}

static bool write_literals(writer *w, const il_block *block, size_t first, size_t count)
{
    for (size_t i = 0; i < w->width; i++) {
        w->literals[i].length = 0;
        il_buffer_add_char(&w->literals[i], '{');
    }
    for (size_t row = first; row < first + count; row++)
        for (size_t i = 0; i < w->width; i++)
            add_element(&w->literals[i], il_block_get(block, row, i));
    for (size_t i = 0; i < w->width; i++) {
        il_buffer *literal = &w->literals[i];
        if (literal->failed)
            return il_fail_memory(w->sql.cx);
        literal->data[literal->length - 1] = '}';
        literal->data[literal->length] = '\0';
        w->values[i] = (il_value){literal->data, literal->length, IL_AS_TEXT};
    }
    return il_prepared_run(w->sql.cx, w->single, w->values);
}

static il_prepared *prepare_rows(writer *w, size_t rows)
{
    il_buffer text = {0};
    il_expand_into(&text, &w->sql, "INSERT INTO $stage ($inserted) VALUES $row");
    for (size_t row = 1; row < rows; row++)
        il_expand_into(&text, &w->sql, ", $row");
    return il_prepared_open(w->sql.cx, &w->sql.session->odbc, il_buffer_finish(w->sql.cx, &text),
                            rows * w->width);
}

/* Text is exact for every number, where the database converts it to the column's type. */
static il_value as_bound(const writer *w, il_value value)
{
    bool is_number = value.form == IL_AS_INT || value.form == IL_AS_REAL;
    if (is_number && !w->sql.session->driver->types_each_value)
        value.form = IL_AS_TEXT;
    return value;
}

static bool write_rows(writer *w, const il_block *block, size_t first, size_t count)
{
    if (count >= w->group && !w->multiple)
        w->multiple = prepare_rows(w, w->group);
    while (count && il_ok(w->sql.cx)) {
        size_t rows = count >= w->group ? w->group : 1;
        for (size_t i = 0; i < rows * w->width; i++)
            w->values[i] = as_bound(w, il_block_get(block, first, i));
        il_prepared_run(w->sql.cx, rows == w->group ? w->multiple : w->single, w->values);
        first += rows;
        count -= rows;
    }
    return il_ok(w->sql.cx);
}

static bool write_range(writer *w, const il_block *block, size_t first, size_t count)
{
    if (w->direct)
        return il_sqlite_write(w->sql.cx, w->direct, block, first, count);
    if (w->way == IL_WRITE_ARRAYS)
        return il_prepared_run_rows(w->sql.cx, w->single, block, first, count);
    return (w->way == IL_WRITE_ROWS ? write_rows : write_literals)(w, block, first, count);
}

static const char refused_by_database[] = "is refused by the database";

static bool is_refused(writer *w, const il_block *block, size_t first, size_t count)
{
    il_context *cx = w->sql.cx;
    bool refused = il_exec(&w->sql, "$undo") && !write_range(w, block, first, count) &&
                   il_failed_with(cx, INCLOAD_ERROR_DATA);
    il_forgive(cx);
    return refused;
}

/* The column whose value is refused even alone; SIZE_MAX if there is none. */
static size_t find_refused_column(writer *w, const il_block *block, size_t row)
{
    il_block single = {0};
    size_t column = 0;
    for (; column < w->width; column++) {
        il_block_reset(&single, w->width);
        for (size_t i = 0; i < w->width; i++)
            il_block_add(&single,
                         i == column ? il_block_get(block, row, i) : (il_value){"", 0, IL_NULL});
        if (!il_block_failed(&single) && is_refused(w, &single, 0, 1))
            break;
    }
    il_block_free(&single);
    return column < w->width ? column : SIZE_MAX;
}

/* Rows that the database refuses are halved, until each that is to blame stands alone. */
static bool write_what_fits(writer *w, const il_block *block, size_t first, size_t count)
{
    il_context *cx = w->sql.cx;
    if (il_exec(&w->sql, "$savepoint") && write_range(w, block, first, count))
        return il_exec(&w->sql, "$release");
    if (!il_failed_with(cx, INCLOAD_ERROR_DATA))
        return false;
    il_forgive(cx);
    size_t column = count == 1 ? find_refused_column(w, block, first) : SIZE_MAX;
    if (!il_exec(&w->sql, "$undo") || !il_exec(&w->sql, "$release"))
        return false;
    if (count > 1)
        return write_what_fits(w, block, first, count / 2) &&
               write_what_fits(w, block, first + count / 2, count - count / 2);
    w->transfer->rows_staged--;
    return column == SIZE_MAX
               ? il_refuse_row(w->transfer, block, first, "the database refuses it")
               : il_refuse_value(w->transfer, block, first, column, refused_by_database);
}

static bool prepare(writer *w)
{
    il_sql *sql = &w->sql;
    il_odbc *odbc = &sql->session->odbc;
    il_columns written = il_expand_each(sql, w->transfer->written, "$parameter");
    il_let_list(sql, "written", il_draft_bind_insert(sql, w->transfer->stage, written));
    il_let_template(sql, "row", "($written[$expr]$constants[, $expr][])");
    if (odbc->sqlite && !w->transfer->odbc_only)
        w->direct = il_sqlite_prepare(sql->cx, odbc,
                                      il_expand(sql, "INSERT INTO $stage ($inserted) VALUES $row"));
    else if (w->way == IL_WRITE_LITERALS)
        w->single = il_prepared_open(
            sql->cx, odbc, il_expand(sql, "INSERT INTO $stage ($inserted) SELECT $written[$expr]"),
            w->width);
    else
        w->single = prepare_rows(w, 1);
    return il_ok(sql->cx);
}

static void unprepare(writer *w)
{
    il_sqlite_close(w->direct);
    il_prepared_close(w->single);
    il_prepared_close(w->multiple);
    w->direct = NULL;
    w->single = w->multiple = NULL;
}

/* A block that the draft refuses goes to the ordinary stage, after the rows so far. */
static bool write_to_draft(writer *w, const il_block *block)
{
    if (write_range(w, block, 0, block->rows))
        return il_exec(&w->sql, "$release") && il_exec(&w->sql, "$savepoint");
    if (!il_transfer_leave_draft(w->transfer))
        return false;
    unprepare(w);
    return il_exec(&w->sql, "$undo") && il_exec(&w->sql, "$release") &&
           il_draft_demote(w->transfer->stage) && prepare(w) && il_exec(&w->sql, "$savepoint");
}

static bool write_block(void *self, const il_block *block)
{
    writer *w = self;
    const il_draft *draft = &w->transfer->stage->draft;
    if (w->transfer->rejects && il_sql_has(&w->sql, "undo"))
        return write_what_fits(w, block, 0, block->rows);
    if (draft->is_keyed && (!write_to_draft(w, block) || draft->is_keyed))
        return il_ok(w->sql.cx);
    w->refused = !write_range(w, block, 0, block->rows);
    return !w->refused;
}

static bool open_writer(writer *w, il_transfer *transfer)
{
    il_context *cx = transfer->cx;
    il_session *session = &transfer->stage->target->db->session;
    w->sql = il_sql_on(cx, session);
    bool by_rows = session->driver->types_each_value || il_sql_has(&w->sql, "lacks_arrays");
    w->way = by_rows ? IL_WRITE_ROWS : session->dialect->writing;
    w->width = transfer->written.count;
    w->group = PARAMETERS_A_STATEMENT / w->width + 1;
    w->values = il_alloc(cx, w->group * w->width, sizeof *w->values);
    w->literals = il_alloc(cx, w->width, sizeof *w->literals);
    return prepare(w) && (transfer->rejects || il_exec_if_known(&w->sql, "$savepoint"));
}

/* Some values only the database can judge, such as JSON. Its message names neither the key nor,
 * often, the column, and it quotes the value; so the culprit is sought by writing less and less. */
static void find_culprit(writer *w, il_block *block)
{
    il_context *cx = w->sql.cx;
    incload_error *refusal = cx->error;
    cx->error = NULL;
    size_t row = 0;
    for (size_t count = block->rows; count > 1;) {
        bool in_first_half = is_refused(w, block, row, count / 2);
        row += in_first_half ? 0 : count / 2;
        count = in_first_half ? count / 2 : count - count / 2;
    }
    size_t column = find_refused_column(w, block, row);
    if (column != SIZE_MAX)
        il_refuse_value(w->transfer, block, row, column, refused_by_database);
    il_record_copy(cx, refusal);
    incload_error_free(refusal);
}

il_outcome il_lane_odbc(il_transfer *transfer)
{
    il_context *cx = transfer->cx;
    writer w = {.transfer = transfer};
    il_block block = {0};

    if (il_stage_create(transfer->stage) && open_writer(&w, transfer) &&
        il_pump(transfer, write_block, &w, &block) && !transfer->rejects)
        il_exec_if_known(&w.sql, "$release");
    if (w.refused && il_failed_with(cx, INCLOAD_ERROR_DATA) && il_sql_has(&w.sql, "undo"))
        find_culprit(&w, &block);
    if (w.direct)
        transfer->lane = "sqlite";
    il_block_free(&block);
    unprepare(&w);
    for (size_t i = 0; w.literals && i < w.width; i++)
        il_buffer_free(&w.literals[i]);
    return il_ok(cx) ? IL_CARRIED : IL_FAILED;
}
