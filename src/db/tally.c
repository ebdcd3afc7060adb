#include "db/tally.h"

#include "base/digest.h"

#include <inttypes.h>
#include <stdlib.h>

/* The server's sum has any number of digits; ours wraps around. */
static uint64_t wrapped(const char *sum)
{
    uint64_t value = 0;
    bool negative = sum && *sum == '-';
    for (const char *at = sum ? sum + negative : ""; *at >= '0' && *at <= '9'; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    return negative ? 0 - value : value;
}

static bool tally_in_server(il_sql *sql, const il_tallied *tallied, il_tally *tallies)
{
    il_rows rows;
    il_let(sql, "class_of", tallied->class_of);
    il_let_list(sql, "digested", tallied->rows.columns);
    il_let_template(sql, "hash", tallied->by_version ? "$row_version" : "$row_digest");
    if (tallied->is_quick && il_sql_has(sql, "quick_row_digest"))
        il_let_template(sql, "hash", "$quick_row_digest");
    il_query(sql,
             "SELECT class, COUNT(*), $text(SUM(hash))"
             "  FROM (SELECT $class_of AS class, $hash AS hash FROM $source WHERE $wanted) tallied"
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
        for (size_t i = 0; i < last; i++)
            hash = il_digest_value(hash, il_block_get(block, row, i));
        size_t class = strtoul(il_block_get(block, row, last).data, NULL, 10) % IL_TALLY_CLASSES;
        tallies[class].count++;
        tallies[class].sum += hash;
    }
}

static bool tally_here(il_context *cx, incload_db *db, const il_tallied *tallied, il_tally *tallies)
{
    il_column class = {.name = "", .type = {.kind = IL_INT}, .expr = tallied->class_of};
    il_select select = tallied->rows;
    select.columns = il_columns_plus(cx, select.columns, il_columns_of(&class));
    il_stream *stream = il_stream_open(cx, db, &select);
    il_block block = {0};
    while (stream && il_stream_read(cx, stream, &block) && block.rows)
        tally_block(&block, tallies);
    il_block_free(&block);
    il_stream_close(stream);
    return il_ok(cx);
}

bool il_tally_rows(il_context *cx, incload_db *db, const il_tallied *tallied,
                   il_tally tallies[IL_TALLY_CLASSES])
{
    il_sql sql = il_select_scope(cx, db, &tallied->rows);
    memset(tallies, 0, IL_TALLY_CLASSES * sizeof *tallies);
    return il_sql_has(&sql, "row_digest") ? tally_in_server(&sql, tallied, tallies)
                                          : tally_here(cx, db, tallied, tallies);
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
