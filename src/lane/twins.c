#include "lane/twins.h"

#include "base/convert.h"
#include "base/digest.h"
#include "base/number.h"
#include "base/thread.h"
#include "db/tally.h"

/* One side's work. The target's can run on a thread of its own. */
typedef struct side {
    il_context cx;
    incload_db *db;
    const il_select *select;
    il_columns columns; /* as the target has them */
    bool in_server;
    il_stream *stream;
    il_buffer scratch;
    il_tally tally;
} side;

static il_value without_zeros(il_value value)
{
    const char *dot = memchr(value.data, '.', value.length);
    if (!dot || dot + 1 + strspn(dot + 1, "0123456789") < value.data + value.length)
        return value;
    while (value.data[value.length - 1] == '0')
        value.length--;
    value.length -= value.data[value.length - 1] == '.';
    return value;
}

static uint64_t digest_value(side *s, uint64_t digest, il_value value, const il_type *type)
{
    static const il_type any_decimal = {.kind = IL_DECIMAL, .traits = IL_LOOSE};
    double real = 0;
    if (value.form == IL_NULL || value.form == IL_AS_BLOB)
        return il_digest_value(digest, value);
    if (type->kind == IL_FLOAT && il_double_parse(&real, value.data, value.length)) {
        real = type->size == 32 && !il_type_has(type, IL_LOOSE) ? (double)(float)real : real;
        return il_digest_value(digest, (il_value){(const char *)&real, sizeof real, IL_AS_REAL});
    }
    if (type->kind == IL_DECIMAL && memchr(value.data, 'e', value.length) &&
        il_convert(&value, &any_decimal, &any_decimal, &s->scratch))
        return il_digest_value(digest, value);
    if (type->kind == IL_INSTANT && value.length > 3 &&
        strcmp(value.data + value.length - 3, "+00") == 0)
        value.length -= 3;
    if (type->kind == IL_DECIMAL || type->kind == IL_TIME || il_type_is_moment(type))
        value = (il_value){value.data, without_zeros(value).length, IL_AS_TEXT};
    if (type->kind != IL_ANY)
        value.form = IL_AS_TEXT;
    return il_digest_value(digest, value);
}

static bool tally_block(il_transfer *transfer, void *self, il_block *block)
{
    side *s = self;
    (void)transfer;
    for (size_t row = 0; row < block->rows; row++) {
        uint64_t digest = 0;
        for (size_t i = 0; i < s->columns.count; i++)
            digest = digest_value(s, digest, il_block_get(block, row, i), &s->columns.at[i].type);
        s->tally.sum += digest;
    }
    s->tally.count += block->rows;
    return true;
}

static void *tally_side(void *self)
{
    side *s = self;
    il_tally tallies[IL_TALLY_CLASSES];
    il_block block = {0};
    if (s->in_server &&
        il_tally_rows(&s->cx, s->db,
                      &(il_tallied){.rows = *s->select, .class_of = "0", .is_quick = true},
                      tallies))
        s->tally = tallies[0];
    while (s->stream && il_stream_read(&s->cx, s->stream, &block) && block.rows)
        tally_block(NULL, s, &block);
    il_block_free(&block);
    return NULL;
}

static bool servers_hash_alike(const il_transfer *transfer, const il_select *held,
                               const incload_db *target)
{
    il_sql sql = il_db_sql(transfer->cx, transfer->source);
    if (!il_ok(sql.cx) || transfer->feed || transfer->filter_count ||
        !il_sql_has(&sql, "row_digest") ||
        memcmp(sql.syntax->macros, target->session.syntax.macros, sizeof sql.syntax->macros) != 0)
        return false;
    for (size_t i = 0; i < held->columns.count; i++)
        if (!il_same_text(transfer->select.columns.at[i].type.native,
                          held->columns.at[i].type.native))
            return false;
    return true;
}

bool il_rows_are_twins(il_transfer *transfer, const il_select *held, uint64_t *rows)
{
    il_context *cx = transfer->cx;
    incload_db *db = transfer->stage->target->db;
    bool in_server = servers_hash_alike(transfer, held, db);
    side source = {.db = transfer->source,
                   .select = &transfer->select,
                   .columns = held->columns,
                   .in_server = in_server};
    side target = {.db = db, .select = held, .columns = held->columns, .in_server = in_server};
    il_observer observer = db->session.observer; /* the host's callbacks stay on its own thread */
    pthread_t thread;
    target.stream = in_server ? NULL : il_stream_open(cx, db, held);
    db->session.observer = (il_observer){0};
    bool is_apart = il_ok(cx) && source.db != db && il_thread_start(&thread, tally_side, &target);
    if (!is_apart && il_ok(cx))
        tally_side(&target);
    transfer->sink = (il_filter){.self = &source, .apply = tally_block};
    if (in_server)
        tally_side(&source);
    else
        il_transfer_run(transfer);
    if (is_apart)
        pthread_join(thread, NULL);
    db->session.observer = observer;
    il_stream_close(target.stream);
    side *both[] = {&source, &target};
    for (size_t i = 0; i < IL_COUNT(both); i++) {
        il_record_copy(cx, both[i]->cx.error);
        il_context_clear(&both[i]->cx);
        il_buffer_free(&both[i]->scratch);
    }
    *rows = source.tally.count;
    return il_ok(cx) && source.tally.count == target.tally.count &&
           source.tally.sum == target.tally.sum;
}
