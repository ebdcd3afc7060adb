#include "lane/copy_source.h"

#include "lane/copy_rows.h"
#include "lane/libpq.h"

#include <poll.h>
#include <stdlib.h>

enum { HEADER_BYTES = 19, POLL_MS = 100 };

typedef struct session {
    PGconn *handle;
    bool is_reading;
    bool has_begun; /* its first message has come */
} session;

/* The first session is the one that the connection keeps. */
struct il_copy_source {
    incload_db *db;
    il_columns columns;
    const char *statement;
    bool is_binary;
    bool is_in_transaction;
    char *message;
    size_t turn;
    size_t reading;
    size_t count;
    session sessions[IL_MOST_READERS];
};

static il_copy_source *open_sessions(il_context *cx, incload_db *db, size_t wanted)
{
    PGconn *first = il_libpq_session(cx, db);
    il_copy_source *source = first ? calloc(1, sizeof *source) : NULL;
    if (!source) {
        if (first)
            il_record_memory(cx);
        return NULL;
    }
    *source = (il_copy_source){.db = db, .count = 1, .sessions = {{.handle = first}}};
    while (source->count < wanted &&
           (source->sessions[source->count].handle = il_libpq_connect(cx, db)))
        source->count++;
    return source;
}

static bool ask(il_copy_source *source, session *s, const char *statements)
{
    il_odbc_mark_wait(&source->db->session.odbc);
    s->is_reading = il_libpq_exec(s->handle, statements, PGRES_COPY_OUT);
    il_odbc_mark_wait(&source->db->session.odbc);
    source->reading += s->is_reading;
    return s->is_reading;
}

/* Whatever went wrong, plain ODBC then either works or says what it is. */
static il_copy_source *decline(il_copy_source *source)
{
    source->reading++;
    il_copy_source_close(source);
    return NULL;
}

/* The binary format has no conversions, so each value is cast to the very type of its column. */
static il_sql copy_scope(il_transfer *transfer, bool is_binary)
{
    il_sql sql = il_select_scope(transfer->cx, transfer->source, &transfer->select);
    il_columns cast =
        il_columns_copy(sql.cx, is_binary ? transfer->written : transfer->select.columns);
    for (size_t i = 0; i < cast.count; i++)
        cast.at[i].expr = transfer->select.columns.at[i].expr;
    il_let_list(&sql, "selected", cast);
    il_let_template(&sql, "copy",
                    is_binary ? "COPY (SELECT $selected[CAST($expr AS $native)] FROM $source"
                                " WHERE ($wanted) AND $1) TO STDOUT (FORMAT binary)"
                              : "COPY (SELECT $selected[$read($expr)] FROM $source"
                                " WHERE ($wanted) AND $1) TO STDOUT");
    il_let_value(&sql, "snapshot", il_query_text(&sql, "SELECT pg_export_snapshot()"));
    return sql;
}

/* Each session reads a range of the table's pages. */
static bool ask_for_shares(il_copy_source *source, il_sql *sql)
{
    il_let_template(sql, "relation", "$shared");
    uint64_t pages = source->count > 1 ? (uint64_t)il_query_int(sql, "$count_pages") : 0;
    source->is_in_transaction = true;
    source->statement = il_expand(sql, "$copy(true)");
    for (size_t i = 0; i < source->count; i++) {
        il_let_count(sql, "first", pages * i / source->count);
        il_let_count(sql, "next", pages * (i + 1) / source->count);
        il_let_template(sql, "from_first", i ? "ctid >= $page($first)" : "true");
        il_let_template(sql, "to_next", i + 1 < source->count ? "ctid < $page($next)" : "true");
        const char *statements =
            il_expand(sql,
                      "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;"
                      " SET TRANSACTION SNAPSHOT $snapshot; $copy($from_first AND $to_next)");
        if (!il_ok(sql->cx) || !ask(source, &source->sessions[i], statements))
            return false;
    }
    return true;
}

il_copy_source *il_copy_source_open(il_transfer *transfer, bool is_binary)
{
    incload_db *db = transfer->source;
    if (transfer->odbc_only || transfer->feed || transfer->select.is_private || !db->in_snapshot ||
        db == transfer->stage->target->db)
        return NULL;
    bool is_shared = transfer->readers > 1 && il_same_text(transfer->select.from, transfer->table);
    il_copy_source *source = open_sessions(transfer->cx, db, is_shared ? transfer->readers : 1);
    if (!source)
        return NULL;
    il_sql sql = copy_scope(transfer, is_binary);
    il_let_value(&sql, "shared", transfer->table);
    source->columns = transfer->select.columns;
    source->is_binary = is_binary;
    return ask_for_shares(source, &sql) ? source : decline(source);
}

static bool end(il_context *cx, il_copy_source *source, session *s)
{
    if (!il_libpq_copy_ended(cx, s->handle, source->statement))
        return false;
    s->is_reading = false;
    source->reading--;
    return true;
}

/* The server sends 8 kB at a time, and is slowed by waking a reader for each. So a reader that has
 * caught up stays away for a moment. */
static bool wait_for_data(il_context *cx, il_copy_source *source)
{
    struct pollfd sockets[IL_MOST_READERS];
    il_odbc *watched = &source->db->session.odbc;
    for (size_t i = 0; i < source->count; i++)
        sockets[i] = (struct pollfd){
            .fd = source->sessions[i].is_reading ? PQsocket(source->sessions[i].handle) : -1,
            .events = POLLIN};
    if (poll(sockets, source->count, 0) <= 0) {
        il_pause(source->sessions->has_begun ? 1 : 0);
        il_odbc_mark_wait(watched);
        while (poll(sockets, source->count, POLL_MS) <= 0 && il_odbc_may_go_on(cx, watched))
            continue;
        il_odbc_mark_wait(watched);
    }
    for (size_t i = 0; i < source->count; i++)
        if (sockets[i].revents && !PQconsumeInput(source->sessions[i].handle))
            return il_libpq_fail(cx, source->sessions[i].handle, NULL, source->statement);
    return il_ok(cx);
}

/* Takes all that one session has at hand before it turns to the next. */
static bool next_message(il_context *cx, il_copy_source *source, il_value *message)
{
    for (size_t idle = 0; source->reading; source->turn = (source->turn + 1) % source->count) {
        session *s = &source->sessions[source->turn];
        int length = s->is_reading ? PQgetCopyData(s->handle, &source->message, 1) : 0;
        if (length > 0) {
            size_t header =
                source->is_binary && !s->has_begun && length >= HEADER_BYTES ? HEADER_BYTES : 0;
            *message = (il_value){source->message + header, (size_t)length - header, IL_AS_BLOB};
            s->has_begun = true;
            return true;
        }
        if (length < 0 ? !end(cx, source, s)
                       : ++idle % source->count == 0 && !wait_for_data(cx, source))
            return false;
    }
    return false;
}

bool il_copy_source_next(il_context *cx, il_copy_source *source, il_value *row)
{
    for (;;) {
        PQfreemem(source->message);
        source->message = NULL;
        if (!next_message(cx, source, row))
            return false;
        if (!source->is_binary || row->length > sizeof(int16_t)) /* else it is the trailer */
            return true;
    }
}

bool il_copy_source_read(il_context *cx, il_copy_source *source, il_block *block)
{
    il_value row;
    il_block_reset(block, source->columns.count);
    for (; !il_block_is_full(block) && !il_block_failed(block) &&
           il_copy_source_next(cx, source, &row);
         block->rows++)
        il_copy_read_text_row(block, row, source->columns);
    PQfreemem(source->message);
    source->message = NULL;
    return il_block_failed(block) ? il_fail_memory(cx) : il_ok(cx);
}

void il_copy_source_close(il_copy_source *source)
{
    if (!source)
        return;
    PQfreemem(source->message);
    for (size_t i = 0; i < source->count; i++)
        if (source->sessions[i].is_reading)
            il_libpq_cancel(source->sessions[i].handle);
    for (size_t i = 1; i < source->count; i++)
        PQfinish(source->sessions[i].handle);
    if (source->reading || (source->is_in_transaction &&
                            !il_libpq_exec(source->sessions->handle, "ROLLBACK", PGRES_COMMAND_OK)))
        il_db_close_side_session(source->db);
    free(source);
}

static il_copy_source *open_query(il_context *cx, incload_db *db, const char *query)
{
    il_copy_source *source = open_sessions(cx, db, 1);
    if (!source)
        return NULL;
    source->is_binary = true;
    source->statement = il_format(cx, "COPY (%s) TO STDOUT (FORMAT binary)", query);
    return il_ok(cx) && ask(source, source->sessions, source->statement) ? source : decline(source);
}

il_outcome il_copy_values(il_context *cx, incload_db *db, const char *query,
                          bool (*take)(void *self, il_value value), void *self)
{
    il_copy_source *source = open_query(cx, db, query);
    il_value row;
    il_value value;
    if (!source)
        return il_ok(cx) ? IL_DECLINED : IL_FAILED;
    for (bool wants_more = true;
         il_odbc_may_go_on(cx, &db->session.odbc) && il_copy_source_next(cx, source, &row);)
        if (wants_more && il_copy_split_binary_row(row, &value, 1))
            wants_more = take(self, value);
    il_copy_source_close(source);
    return il_ok(cx) ? IL_CARRIED : IL_FAILED;
}
