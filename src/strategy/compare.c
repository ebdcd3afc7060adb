/* The differences between a staged snapshot and the target's live rows. */
#include "strategy/merge.h"

#include "lane/lent.h"

bool il_compare_check(il_merge *merge)
{
    const il_origin *origin = merge->origin;
    bool has_change_columns = false;
    IL_EACH (column, origin->chosen)
        has_change_columns |= il_origin_is_change_column(origin, column);
    if (merge->batch_column || merge->time_column || has_change_columns ||
        merge->target->is_virtual || (origin->source->fill && merge->gives == IL_SCOPE_NONE))
        return il_fail(
            merge->sql.cx, INCLOAD_ERROR_USAGE,
            "%s is not a copy of what its source holds now, so the two cannot be compared: "
            "it is loaded by batch, from deltas of the host, or as a record of changes",
            merge->target->table.label);
    return true;
}

static il_sql scope_of(il_merge *merge)
{
    il_sql sql = il_sql_within(&merge->sql);
    const char *range = merge->plan->range_in_target;
    il_let(&sql, "in_scope", range ? range : "1 = 1");
    il_let_template(&sql, "is_held", "$slice AND $live AND $current");
    return sql;
}

il_select il_compare_held(il_merge *merge)
{
    il_sql sql = scope_of(merge);
    return (il_select){.from = merge->target->table.sql,
                       .where = il_expand(&sql, "$is_held AND $in_scope"),
                       .columns = il_expand_each(&sql, merge->target->loaded, "$target.#"),
                       .unique = il_expand_each(&sql, merge->target->table.key, "$target.#")};
}

static void tell_block(il_merge *merge, incload_count difference, const il_block *block)
{
    il_context cx = {0};
    il_buffer scratch = {0};
    size_t count = merge->key.count;
    const char **texts = il_alloc(&cx, 2 * count, sizeof *texts);
    for (size_t row = 0; texts && row < block->rows && il_ok(&cx); row++) {
        for (size_t i = 0; i < count; i++) {
            il_value value =
                il_plain_value(&cx, il_block_get(block, row, i), &merge->key.at[i].type, &scratch);
            il_buffer hex = {0};
            if (value.form == IL_AS_BLOB) {
                il_buffer_add_hex(&hex, value.data, value.length);
                value.data = il_buffer_finish(&cx, &hex);
            }
            texts[i] = merge->key.at[i].name;
            texts[count + i] = value.form == IL_NULL ? NULL : value.data;
        }
        if (il_ok(&cx))
            merge->comparison->callback(merge->comparison->context, difference, count, texts,
                                        texts + count);
    }
    il_record_copy(merge->sql.cx, cx.error);
    il_buffer_free(&scratch);
    il_context_clear(&cx);
}

/* Counts the rows of a query for the key, and passes their keys to the host. */
static bool tell(il_merge *merge, il_sql *sql, incload_count difference, const char *query)
{
    uint64_t *count = &merge->counts.rows[difference];
    il_let_template(sql, "different", query);
    if (!merge->comparison->callback || !merge->key.count) {
        *count += (uint64_t)il_query_int(sql, "SELECT COUNT(*) FROM ($different) different");
        return il_ok(sql->cx);
    }
    il_select select = {.from = il_expand(sql, "($different) different"),
                        .where = "1 = 1",
                        .columns = il_expand_each(sql, merge->key, "different.#")};
    il_stream *stream = il_stream_open(sql->cx, merge->target->db, &select);
    il_block block = {0};
    while (stream && il_stream_read(sql->cx, stream, &block) && block.rows) {
        *count += block.rows;
        tell_block(merge, difference, &block);
    }
    il_block_free(&block);
    il_stream_close(stream);
    return il_ok(sql->cx);
}

/* Where no index forbids it, the target can have a key of the source's twice. A repair removes both
 * rows, and the merge then adds the right one. */
static bool find_doubles(il_merge *merge, il_sql *sql)
{
    if (il_columns_cover(merge->key, merge->target->table.key))
        return true;
    il_let_template(sql, "doubles",
                    "SELECT $key FROM (SELECT $key, ROW_NUMBER() OVER (PARTITION BY $key"
                    " ORDER BY $key) AS incload_place"
                    "  FROM $target WHERE $is_held) incload_t"
                    " WHERE incload_place > 1 AND $among(SELECT $key FROM $stage"
                    " WHERE incload_op = $op_put, incload_t)");
    return tell(merge, sql, INCLOAD_ROWS_EXTRA, "$doubles");
}

static bool remove_doubles(il_merge *merge, il_sql *sql)
{
    return !merge->counts.rows[INCLOAD_ROWS_EXTRA] || !il_sql_has(sql, "doubles") ||
           merge->kernel == &il_kernel_history ||
           il_exec_counted(sql, "DELETE FROM $target WHERE $slice AND $among($doubles, $target)",
                           &merge->counts.rows[INCLOAD_ROWS_DELETED]);
}

static bool compare_by_key(il_merge *merge, il_sql *sql)
{
    return il_settle_duplicates(merge) && find_doubles(merge, sql) &&
           tell(merge, sql, INCLOAD_ROWS_MISSING,
                "SELECT $key FROM $stage $s WHERE $s.incload_op = $op_put"
                " AND $not_among(SELECT $key FROM $target"
                " WHERE $is_held AND $key[# IS NOT NULL][ AND ], $s)") &&
           tell(merge, sql, INCLOAD_ROWS_EXTRA,
                "SELECT $key FROM $target WHERE $is_held AND $in_scope AND $is_not_kept($target)"
                " AND NOT EXISTS ("
                "SELECT 1 FROM $stage $s WHERE $key[$s.# = $target.#][ AND ]"
                " AND $s.incload_op = $op_put)") &&
           tell(merge, sql, INCLOAD_ROWS_DIFFERING,
                "SELECT $key[$s.#] FROM $stage $s JOIN $target ON $key[$target.# = $s.#][ AND ]"
                " WHERE $s.incload_op = $op_put AND $is_held AND (1 = 0$values["
                " OR $differs($target.#, $s.#)][])");
}

/* A row that one side has n times and the other m times is there n - m times too often. */
static bool compare_whole_rows(il_merge *merge, il_sql *sql)
{
    il_let_list(sql, "compared", merge->target->loaded);
    il_let_template(
        sql, "surplus",
        "SELECT $key[#, ][]incload_side FROM (SELECT $key[#, ][]incload_side,"
        "   ROW_NUMBER() OVER (PARTITION BY $row_identity, incload_side"
        " ORDER BY incload_side) AS incload_place,"
        "   SUM(CASE WHEN incload_side = $1 THEN 0 ELSE 1 END) OVER (PARTITION BY $row_identity)"
        " AS incload_others"
        "  FROM (SELECT $columns, 0 AS incload_side FROM $stage WHERE incload_op = $op_put"
        "        UNION ALL SELECT $columns, 1 FROM $target"
        " WHERE $is_held AND $in_scope) both_sides) counted"
        " WHERE incload_side = $1 AND incload_place > incload_others");
    return tell(merge, sql, INCLOAD_ROWS_MISSING, "$surplus(0)") &&
           tell(merge, sql, INCLOAD_ROWS_EXTRA, "$surplus(1)");
}

bool il_compare(il_merge *merge)
{
    il_sql sql = scope_of(merge);
    if (!(merge->keys_rows ? compare_by_key : compare_whole_rows)(merge, &sql))
        return false;
    bool finds_absent_itself = merge->prunes || merge->is_snapshot;
    if (!merge->comparison->mends || merge->target->is_empty)
        return true;
    return remove_doubles(merge, &sql) &&
           (!merge->appetite.deletes || finds_absent_itself ||
            il_stage_absent_keys(merge, "$live AND $current AND $in_scope"));
}
