/* COPY into a PostgreSQL stage: as a binary stream from another PostgreSQL, or from blocks.
 * The stage is made and committed by its own session, and published by the run's transaction. */
#include "lane/lane.h"

#include "lane/copy_rows.h"
#include "lane/libpq.h"

#include <endian.h>
#include <poll.h>

enum { SEND_BYTES = 64 << 10, HEADER_BYTES = 19, COUNTED_ROWS = 8192 };

typedef struct copier {
    il_transfer *transfer;
    PGconn *in;
    PGconn *out;
    il_buffer pending;
    bool is_binary;
    il_value *fields;
    uint64_t uncounted; /* rows */
} copier;

static bool send_pending(copier *c)
{
    bool sent = !c->pending.failed && c->pending.length <= INT32_MAX &&
                PQputCopyData(c->in, c->pending.data, (int)c->pending.length) == 1;
    c->pending.length = 0;
    return sent;
}

/* A stage that becomes the target must be logged; freezing spares its readers a rewrite. */
static bool begin_copy_in(copier *c, bool binary)
{
    il_stage *stage = c->transfer->stage;
    il_sql sql = il_sql_within(&stage->target->sql);
    il_let(&sql, "stage", stage->table.sql);
    il_let(&sql, "definitions", il_definitions(&sql, stage->table.columns));
    il_let(&sql, "create",
           stage->promotable ? il_table_ddl(&sql, &stage->table)
                             : il_expand(&sql, "CREATE UNLOGGED TABLE $stage ($definitions)"));
    il_let(&sql, "format", binary ? "binary" : "text");
    il_let_list(&sql, "written", c->transfer->written);
    const char *statements = il_expand(
        &sql, stage->residence == IL_APART
                  ? "BEGIN; COPY $stage ($written) FROM STDIN (FORMAT $format)"
                  : "BEGIN; $create; COPY $stage ($written) FROM STDIN (FORMAT $format, FREEZE)");
    if (il_ok(sql.cx))
        il_observe(sql.session, statements + strlen("BEGIN; "), true);
    return il_ok(sql.cx) && il_libpq_exec(c->in, statements, PGRES_COPY_IN);
}

static bool end_copy_in(copier *c)
{
    return send_pending(c) && PQputCopyEnd(c->in, NULL) == 1 && il_libpq_copy_succeeded(c->in) &&
           il_libpq_exec(c->in, "COMMIT", PGRES_COMMAND_OK);
}

static bool ask_for_rows(PGconn *session, il_odbc *watched, const char *statements)
{
    il_odbc_mark_wait(watched);
    bool begun = il_libpq_exec(session, statements, PGRES_COPY_OUT);
    il_odbc_mark_wait(watched);
    return begun;
}

/* The binary format has no conversions, so each value is cast to the very type of its column. */
static bool begin_copy_out(copier *c)
{
    il_transfer *transfer = c->transfer;
    il_sql sql = il_select_scope(transfer->cx, transfer->source, &transfer->select);
    il_columns cast = il_columns_copy(sql.cx, transfer->written);
    for (size_t i = 0; i < cast.count; i++)
        cast.at[i].expr = transfer->select.columns.at[i].expr;
    il_let_list(&sql, "selected", cast);
    il_let_value(&sql, "snapshot", il_query_text(&sql, "SELECT pg_export_snapshot()"));
    const char *statements =
        il_expand(&sql,
                  "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;"
                  " SET TRANSACTION SNAPSHOT $snapshot;"
                  " COPY (SELECT $selected[CAST($expr AS $native)] FROM $source WHERE $wanted)"
                  " TO STDOUT (FORMAT binary)");
    return il_ok(sql.cx) && ask_for_rows(c->out, &sql.session->odbc, statements);
}

/* A tuple is a count of fields, and for each its length, which is -1 for NULL, and its bytes. */
static bool split_tuple(il_value tuple, il_value *fields, size_t count)
{
    size_t at = sizeof(int16_t);
    for (size_t i = 0; i < count; i++) {
        uint32_t length = 0;
        if (at + sizeof length > tuple.length)
            return false;
        memcpy(&length, tuple.data + at, sizeof length);
        at += sizeof length;
        bool is_null = length == UINT32_MAX;
        fields[i] = (il_value){tuple.data + at, is_null ? 0 : be32toh(length),
                               is_null ? IL_NULL : IL_AS_BLOB};
        at += fields[i].length;
    }
    return at == tuple.length;
}

static bool is_kept(copier *c, il_value tuple)
{
    const il_transfer *transfer = c->transfer;
    size_t count = transfer->written.count;
    for (size_t i = 0; i < transfer->filter_count; i++) {
        const il_filter *filter = &transfer->filters[i];
        if (filter->keeps && split_tuple(tuple, c->fields, count) &&
            !filter->keeps(filter->self, c->fields, count, tuple))
            return false;
    }
    return true;
}

/* Each message is a tuple, or the trailer. The first has the stream's header before it. */
static il_value tuple_of(il_value message, bool is_first)
{
    size_t header = is_first && message.length >= HEADER_BYTES ? HEADER_BYTES : 0;
    return (il_value){message.data + header, message.length - header, IL_AS_BLOB};
}

static void relay_message(copier *c, il_value message, bool is_first)
{
    il_value tuple = tuple_of(message, is_first);
    bool is_row = tuple.length > sizeof(int16_t);
    bool kept = !is_row || is_kept(c, tuple);
    c->uncounted += is_row;
    c->transfer->rows_staged += is_row && kept;
    il_buffer_add(&c->pending, message.data, kept ? message.length : message.length - tuple.length);
}

/* The server sends 8 kB at a time, and is slowed by waking a reader for each. So a reader that has
 * caught up stays away for a moment. */
static int next_message(PGconn *session, il_odbc *watched, char **message)
{
    int length = PQgetCopyData(session, message, 1);
    if (length != 0)
        return length;
    if (poll(&(struct pollfd){.fd = PQsocket(session), .events = POLLIN}, 1, 0) == 0)
        il_pause(1);
    il_odbc_mark_wait(watched);
    length = PQgetCopyData(session, message, 0);
    il_odbc_mark_wait(watched);
    return length;
}

static bool count_rows(copier *c)
{
    uint64_t rows = c->uncounted;
    c->uncounted = 0;
    return il_transfer_count(c->transfer, rows);
}

static bool relay(copier *c)
{
    il_context *cx = c->transfer->cx;
    char *message = NULL;
    int length = 0;
    c->fields = il_alloc(cx, c->transfer->written.count, sizeof *c->fields);
    il_transfer_start(c->transfer);
    for (bool first = true;
         il_ok(cx) &&
         (length = next_message(c->out, &c->transfer->source->session.odbc, &message)) > 0;
         first = false) {
        relay_message(c, (il_value){message, (size_t)length, IL_AS_BLOB}, first);
        PQfreemem(message);
        if ((c->pending.length >= SEND_BYTES && !send_pending(c)) ||
            (c->uncounted == COUNTED_ROWS && !count_rows(c)))
            return false;
    }
    return length == -1 && count_rows(c) && il_libpq_copy_succeeded(c->out) &&
           il_libpq_exec(c->out, "ROLLBACK", PGRES_COMMAND_OK);
}

static bool write_block(void *self, const il_block *block)
{
    copier *c = self;
    for (size_t row = 0; row < block->rows; row++) {
        if (!c->is_binary)
            il_copy_add_text_row(&c->pending, block, row);
        else if (!il_copy_add_binary_row(&c->pending, block, row, c->transfer->written))
            return false;
        if (c->pending.length >= SEND_BYTES && !send_pending(c))
            return false;
    }
    return true;
}

static bool copy(copier *c)
{
    if (c->out)
        return begin_copy_out(c) && begin_copy_in(c, true) && relay(c) && end_copy_in(c);
    il_block block = {0};
    c->is_binary = il_copy_can_be_binary(c->transfer->select.columns, c->transfer->written);
    if (c->is_binary)
        il_copy_add_binary_start(&c->pending);
    bool copied = begin_copy_in(c, c->is_binary) && il_pump(c->transfer, write_block, c, &block);
    if (c->is_binary)
        il_copy_add_binary_end(&c->pending);
    il_block_free(&block);
    return copied && end_copy_in(c);
}

/* The run publishes only what it has seen to be whole. */
static bool check_stage(il_stage *stage, uint64_t rows)
{
    il_sql sql = il_sql_within(&stage->target->sql);
    il_let(&sql, "stage", stage->table.sql);
    if ((uint64_t)il_query_int(&sql, "SELECT COUNT(*) FROM $stage") == rows)
        return il_ok(sql.cx);
    return il_fail(sql.cx, INCLOAD_ERROR_DATABASE,
                   "the stage %s does not hold the rows that were copied into it; run again",
                   stage->table.label);
}

il_outcome il_lane_copy(il_transfer *transfer, il_need need)
{
    il_context *cx = transfer->cx;
    incload_db *target = transfer->stage->target->db;
    /* A transaction with one snapshot would not see what another session commits. */
    copier c = {.transfer = transfer,
                .in = target->in_snapshot ? NULL : il_libpq_session(cx, target)};
    if (!c.in)
        return il_ok(cx) ? IL_DECLINED : IL_FAILED;
    if (need != IL_NEEDS_VALUES && !transfer->select.is_private)
        c.out = il_libpq_session(cx, transfer->source);
    bool adds = transfer->stage->residence == IL_APART;
    bool copied = copy(&c);
    il_buffer_free(&c.pending);
    if (!copied) {
        if (transfer->is_once && transfer->rows_read)
            il_record(cx,
                      PQstatus(c.in) == CONNECTION_OK ? INCLOAD_ERROR_DATABASE
                                                      : INCLOAD_ERROR_CONNECTION,
                      "copying into %s failed: %.*s", transfer->stage->table.label,
                      (int)strcspn(PQerrorMessage(c.in), "\n"), PQerrorMessage(c.in));
        il_db_close_side_session(target);
        il_db_close_side_session(transfer->source);
        if (adds) /* it may have committed after all */
            check_stage(transfer->stage, transfer->stage->rows);
        return il_ok(cx) ? IL_DECLINED : IL_FAILED;
    }
    transfer->stage->residence = IL_APART;
    transfer->lane = "copy";
    return adds || check_stage(transfer->stage, transfer->rows_staged) ? IL_CARRIED : IL_FAILED;
}

il_outcome il_copy_values(il_context *cx, incload_db *db, const char *query,
                          bool (*take)(void *self, il_value value), void *self)
{
    PGconn *session = il_libpq_session(cx, db);
    il_odbc *watched = &db->session.odbc;
    char *message = NULL;
    int length = 0;
    bool is_first = true;
    bool wants_more =
        session &&
        ask_for_rows(session, watched, il_format(cx, "COPY (%s) TO STDOUT (FORMAT binary)", query));
    for (bool begun = wants_more; begun && il_odbc_may_go_on(cx, watched) &&
                                  (length = next_message(session, watched, &message)) > 0;
         is_first = false) {
        il_value value;
        if (wants_more &&
            split_tuple(tuple_of((il_value){message, (size_t)length, IL_AS_BLOB}, is_first), &value,
                        1))
            wants_more = take(self, value);
        PQfreemem(message);
    }
    if (length == -1 && il_libpq_copy_succeeded(session))
        return il_ok(cx) ? IL_CARRIED : IL_FAILED;
    if (!is_first)
        il_record(cx, INCLOAD_ERROR_CONNECTION, "reading from the source broke off: %.*s",
                  (int)strcspn(PQerrorMessage(session), "\n"), PQerrorMessage(session));
    if (session)
        il_db_close_side_session(db);
    return il_ok(cx) ? IL_DECLINED : IL_FAILED;
}
