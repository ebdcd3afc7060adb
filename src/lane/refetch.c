/* Extracting given keys, a few hundred at a time. */
#include "lane/lane.h"

#include "base/convert.h"

enum { KEYS_AT_ONCE = 250 };

/* Adds `(a = 1 AND b = 2)`. A value that the source's column cannot hold matches no row. */
static void add_key(il_buffer *out, il_sql *sql, const il_transfer *transfer, const il_block *block,
                    size_t row)
{
    il_buffer scratch = {0};
    il_buffer_add_text(out, row ? " OR (" : "(");
    for (size_t i = 0; i < transfer->key.count; i++) {
        const il_column *held = &transfer->key.at[i];
        const il_column *read = il_columns_find(transfer->select.columns, held->name);
        il_value value = il_block_get(block, row, i);
        bool fits =
            value.form != IL_NULL && (il_type_fits(&held->type, &read->type) ||
                                      !il_convert(&value, &held->type, &read->type, &scratch));
        il_buffer_add_text(out, i ? " AND " : "");
        il_buffer_add_text(out, fits ? il_format(sql->cx, "%s = %s", read->expr,
                                                 il_value_literal(sql, read, value))
                                     : "1 = 0");
    }
    il_buffer_add_char(out, ')');
    out->failed |= scratch.failed;
    il_buffer_free(&scratch);
}

static const char *condition_for(il_context *cx, const il_transfer *transfer, const il_stage *keys,
                                 uint64_t after)
{
    il_sql target = il_db_sql(cx, keys->target->db);
    il_sql source = il_db_sql(cx, transfer->source);
    il_let_count(&target, "after", after);
    il_let_count(&target, "last", after + KEYS_AT_ONCE);
    il_select select = {.from = keys->table.sql,
                        .where =
                            il_expand(&target, "incload_place > $after AND incload_place <= $last"),
                        .columns = il_expand_each(&target, transfer->key, "#")};
    il_stream *stream = il_stream_open(cx, keys->target->db, &select);
    il_block block = {0};
    il_buffer condition = {0};
    while (stream && il_stream_read(cx, stream, &block) && block.rows) {
        il_buffer_add_text(&condition, condition.length ? " OR " : "");
        for (size_t row = 0; row < block.rows; row++)
            add_key(&condition, &source, transfer, &block, row);
    }
    il_block_free(&block);
    il_stream_close(stream);
    return il_buffer_finish(cx, &condition);
}

bool il_transfer_keys(il_transfer *transfer, const il_stage *keys)
{
    for (uint64_t after = 0; after < keys->rows && il_ok(transfer->cx); after += KEYS_AT_ONCE) {
        il_context cx = {0};
        il_transfer part = *transfer;
        part.cx = &cx;
        part.select.where = il_format(&cx, "%s AND (%s)", transfer->select.where,
                                      condition_for(&cx, transfer, keys, after));
        il_transfer_run(&part);
        il_record_copy(transfer->cx, cx.error);
        il_context_clear(&cx);
    }
    return il_ok(transfer->cx);
}
