#include "capture/tally.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

static void add_condition(il_context *cx, il_columns *columns, const char *condition)
{
    if (condition)
        il_columns_add(
            cx, columns,
            &(il_column){.name = "",
                         .type = {.kind = IL_INT, .size = 16},
                         .expr = il_format(cx, "CASE WHEN %s THEN 1 ELSE 0 END", condition)});
}

il_columns il_tally_bind(il_cursor *cursor)
{
    il_context *cx = cursor->sql.cx;
    const il_origin *origin = cursor->origin;
    il_columns digested = il_columns_plus(cx, origin->chosen, (il_columns){0});
    if (!il_origin_chosen(origin, cursor->column))
        il_columns_add(cx, &digested, cursor->column);
    add_condition(cx, &digested, origin->filter);
    add_condition(cx, &digested, origin->flagged);
    il_let_list(&cursor->sql, "digested", digested);
    return digested;
}

/* The server's sum has any number of digits; ours wraps around. */
static uint64_t wrapped(const char *sum)
{
    uint64_t value = 0;
    bool negative = sum && *sum == '-';
    for (const char *at = sum ? sum + negative : ""; *at >= '0' && *at <= '9'; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    return negative ? 0 - value : value;
}

static bool tally_in_server(il_sql *sql, il_tally *tallies)
{
    il_rows rows;
    il_query(sql,
             "SELECT class, COUNT(*), $text(SUM(hash))"
             "  FROM (SELECT $class_of AS class, $hash AS hash FROM $source"
             "         WHERE $within AND ($tallied)) tallied"
             " GROUP BY class",
             &rows);
    for (size_t row = 0; row < rows.count; row++)
        tallies[(size_t)il_rows_int(&rows, row, 0) % IL_TALLY_CLASSES] =
            (il_tally){(uint64_t)il_rows_int(&rows, row, 1), wrapped(il_rows_at(&rows, row, 2))};
    return il_ok(sql->cx);
}

static void tally_block(const il_block *block, il_tally *tallies)
{
    size_t last = block->columns - 1;
    for (size_t row = 0; row < block->rows; row++) {
        uint64_t hash = 0;
        for (size_t i = 0; i < last; i++) {
            il_value value = il_block_get(block, row, i);
            hash = XXH3_64bits_withSeed(value.data, value.length, hash + value.form);
        }
        il_tally *tally =
            &tallies[strtoul(il_block_get(block, row, last).data, NULL, 10) % IL_TALLY_CLASSES];
        tally->count++;
        tally->sum += hash;
    }
}

static bool tally_here(il_sql *sql, const il_origin *origin, il_columns digested, il_tally *tallies)
{
    il_column class = {.name = "", .type = {.kind = IL_INT}, .expr = il_expand(sql, "$class_of")};
    il_select select = {.from = il_expand(sql, "$source"),
                        .where = il_expand(sql, "$within AND ($tallied)"),
                        .columns = il_columns_plus(sql->cx, digested, il_columns_of(&class)),
                        .unique = origin->table.key};
    il_stream *stream = il_stream_open(sql->cx, origin->db, &select);
    il_block block = {0};
    while (stream && il_stream_read(sql->cx, stream, &block) && block.rows)
        tally_block(&block, tallies);
    il_block_free(&block);
    il_stream_close(stream);
    return il_ok(sql->cx);
}

bool il_tally_rows(il_cursor *cursor, const char *class_of, const char *where, bool by_value,
                   il_tally tallies[IL_TALLY_CLASSES])
{
    il_columns digested = il_tally_bind(cursor);
    il_sql sql = il_sql_within(&cursor->sql);
    bool by_version = cursor->origin->table.versioned && !by_value;
    memset(tallies, 0, IL_TALLY_CLASSES * sizeof *tallies);
    il_let_template(&sql, "class_of", class_of);
    il_let_template(&sql, "tallied", where);
    il_let_template(&sql, "hash", by_version ? "$row_version" : "$row_digest");
    return il_sql_has(&sql, "row_digest") ? tally_in_server(&sql, tallies)
                                          : tally_here(&sql, cursor->origin, digested, tallies);
}

il_tally il_tally_total(const il_tally tallies[IL_TALLY_CLASSES], unsigned wanted)
{
    il_tally total = {0};
    for (unsigned class = 0; class < IL_TALLY_CLASSES; class ++) {
        if ((class & wanted) == wanted) {
            total.count += tallies[class].count;
            total.sum += tallies[class].sum;
        }
    }
    return total;
}

const char *il_tally_text(il_context *cx, il_tally tally)
{
    return il_format(cx, "%" PRIu64 ":%" PRIx64, tally.count, tally.sum);
}
