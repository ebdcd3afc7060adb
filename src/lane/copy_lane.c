/* COPY into a PostgreSQL stage: as a binary stream from another PostgreSQL, or from blocks.
 * The stage is made and committed by its own session, and published by the run's transaction. */
#include "lane/lane.h"

#include "lane/copy_rows.h"
#include "lane/copy_source.h"
#include "lane/libpq.h"

enum { SEND_BYTES = 64 << 10, COUNTED_ROWS = 8192 };

typedef struct copier {
    il_transfer *transfer;
    PGconn *in;
    il_copy_source *out;
    il_buffer pending;
    bool is_binary;
    bool asked_to_commit;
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
           stage->draft.is_on ? il_table_ddl(&sql, &stage->table)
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
    c->asked_to_commit =
        send_pending(c) && PQputCopyEnd(c->in, NULL) == 1 && il_libpq_copy_ended(NULL, c->in, NULL);
    return c->asked_to_commit && il_libpq_exec(c->in, "COMMIT", PGRES_COMMAND_OK);
}

static bool is_kept(copier *c, il_value tuple)
{
    const il_transfer *transfer = c->transfer;
    size_t count = transfer->written.count;
    for (size_t i = 0; i < transfer->filter_count; i++) {
        const il_filter *filter = &transfer->filters[i];
        if (filter->keeps && il_copy_split_binary_row(tuple, c->fields, count) &&
            !filter->keeps(filter->self, c->fields, count, tuple))
            return false;
    }
    return true;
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
    il_value row;
    c->fields = il_alloc(cx, c->transfer->written.count, sizeof *c->fields);
    il_transfer_start(c->transfer);
    while (il_ok(cx) && il_copy_source_next(cx, c->out, &row)) {
        if (is_kept(c, row)) {
            c->transfer->rows_staged++;
            il_buffer_add(&c->pending, row.data, row.length);
        }
        if ((c->pending.length >= SEND_BYTES && !send_pending(c)) ||
            (++c->uncounted == COUNTED_ROWS && !count_rows(c)))
            return false;
    }
    return count_rows(c);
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
    il_block block = {0};
    c->is_binary =
        c->out || il_copy_can_be_binary(c->transfer->select.columns, c->transfer->written);
    if (c->is_binary)
        il_copy_add_binary_start(&c->pending);
    bool copied = begin_copy_in(c, c->is_binary) &&
                  (c->out ? relay(c) : il_pump(c->transfer, write_block, c, &block));
    if (c->is_binary)
        il_copy_add_binary_end(&c->pending);
    il_block_free(&block);
    il_copy_source_close(c->out);
    return copied && end_copy_in(c);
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
    if (need != IL_NEEDS_VALUES)
        c.out = il_copy_source_open(transfer, true);
    bool adds = transfer->stage->residence == IL_APART;
    bool copied = copy(&c);
    if (c.pending.failed)
        il_record_memory(cx);
    il_buffer_free(&c.pending);
    /* A commit that failed may have taken effect, so no other lane can take over the stage. */
    if (c.asked_to_commit)
        transfer->stage->residence = IL_APART;
    if (!copied) {
        if (c.asked_to_commit || (transfer->is_once && transfer->rows_read))
            il_record(cx,
                      PQstatus(c.in) == CONNECTION_OK ? INCLOAD_ERROR_DATABASE
                                                      : INCLOAD_ERROR_CONNECTION,
                      "copying into %s failed: %.*s", transfer->stage->table.label,
                      (int)strcspn(PQerrorMessage(c.in), "\n"), PQerrorMessage(c.in));
        il_db_close_side_session(target);
        return il_ok(cx) ? IL_DECLINED : IL_FAILED;
    }
    transfer->lane = "copy";
    transfer->is_unchecked = !adds && !transfer->stage->draft.is_kept;
    return IL_CARRIED;
}
