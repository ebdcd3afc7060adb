#include "capture/late.h"

#include "base/digest.h"

enum { FIRST_LOAD_WAIT_MS = 1000, POLL_MS = 20, CACHED_POLL_MS = 120 };

static bool is_listed(const il_rows *open, const char *id)
{
    for (size_t row = 0; row < open->count; row++)
        if (il_same_text(il_rows_at(open, row, 0), id))
            return true;
    return false;
}

static bool is_remembered(const il_progress *progress, const char *id)
{
    for (const il_straggler *straggler = progress->stragglers; straggler;
         straggler = straggler->next)
        if (il_same_text(straggler->id, id))
            return true;
    return false;
}

static void keep_listed(il_rows *open, const il_rows *now)
{
    size_t kept = 0;
    for (size_t row = 0; row < open->count; row++)
        if (is_listed(now, open->cells[row]))
            open->cells[kept++] = open->cells[row];
    open->count = kept;
}

/* A straggler of the first load costs a second full read, so it gets a moment to end. */
static void wait_briefly(il_sql *sql, il_rows *open)
{
    for (unsigned waited = 0; open->count && waited < FIRST_LOAD_WAIT_MS; waited += POLL_MS) {
        il_rows now;
        il_pause(POLL_MS);
        il_query(sql, "$open_writers", &now);
        keep_listed(open, &now);
    }
}

static bool is_large(il_cursor *cursor)
{
    return il_query_text(&cursor->sql, "SELECT 1 FROM $source WHERE $within $row_after(20000)") !=
           NULL;
}

/* Comparing rows twice takes longer than loading them. A user who may list the open
 * transactions is spared that, if those that have written end soon. */
static bool all_writers_end(il_cursor *cursor, unsigned patience)
{
    il_sql sql = il_sql_within(&cursor->sql);
    il_rows open = {0};
    for (unsigned waited = 0; waited <= patience; waited += CACHED_POLL_MS) {
        il_pause(waited ? CACHED_POLL_MS : 0);
        il_rows now;
        il_let_value(&sql, "nonce", il_format(sql.cx, "%%%s%%", il_nonce(sql.cx)));
        if (!il_query(&sql, "$proven_writers", &now))
            break;
        if (is_listed(&now, "own") && open.count)
            keep_listed(&open, &now);
        else if (is_listed(&now, "own"))
            open = now;
        if (open.count == 1)
            return true;
    }
    il_forgive_refusal(sql.cx);
    return false;
}

static bool watch_writers(il_late *late)
{
    il_cursor *cursor = late->cursor;
    il_context *cx = cursor->sql.cx;
    const il_progress *old = late->old;
    /* While the floor stands still, a new straggler can as well be noted by a later run. */
    bool floor_moves = il_cursor_compare(cursor, late->new->floor, old->floor) != 0;
    il_rows open = {0};
    if (floor_moves || old->stragglers)
        il_query(&cursor->sql, "$open_writers", &open);
    if (!old->floor && floor_moves)
        wait_briefly(&cursor->sql, &open);
    for (const il_straggler *straggler = old->stragglers; straggler; straggler = straggler->next) {
        if (is_listed(&open, straggler->id))
            il_progress_add_straggler(cx, late->new, straggler->id, straggler->floor);
        else
            late->reread_from = il_cursor_min(cursor, late->reread_from, straggler->floor);
    }
    for (size_t row = 0; floor_moves && row < open.count; row++)
        if (!is_remembered(late->new, open.cells[row]))
            il_progress_add_straggler(cx, late->new, open.cells[row], old->floor);
    return il_ok(cx);
}

/* The rows that the floor is about to pass, in 64 buckets. */
static void peek(il_late *late)
{
    il_cursor *cursor = late->cursor;
    il_origin_call(cursor->origin);
    il_cursor_bind_digested(cursor);
    il_sql sql = il_sql_within(&cursor->sql);
    il_let(&sql, "from_old", il_cursor_from(cursor, late->old->floor));
    il_let(&sql, "from_new", il_cursor_from(cursor, late->new->floor));
    il_let_template(&sql, "passed", "$source WHERE $within AND $from_old AND NOT ($from_new)");
    const char *width = il_query_text(&sql,
                                      "SELECT ($cursor_bucket(MAX($cursor))"
                                      " - $cursor_bucket(MIN($cursor))) / 64 + 1 FROM $passed");
    if (!width)
        return;
    il_let_value(&sql, "width", width);
    late->buckets = il_expand(&sql,
                              "SELECT MIN($cursor), COUNT(*), SUM($row_digest) FROM $passed"
                              " GROUP BY FLOOR($cursor_bucket($cursor) / $width) ORDER BY 1");
    il_odbc_query(sql.cx, &sql.session->odbc, late->buckets, &late->uncommitted);
}

bool il_late_watch(il_late *late)
{
    il_cursor *cursor = late->cursor;
    incload_db *db = cursor->origin->db;
    late->reread_from = late->old->floor;
    if (il_sql_has(&cursor->sql, "open_writers"))
        return watch_writers(late);
    if (il_sql_has(&cursor->sql, "isolate_uncommitted") &&
        il_cursor_compare(cursor, late->new->floor, late->old->floor) > 0) {
        if (il_db_begin(cursor->sql.cx, db, IL_TO_PEEK) &&
            il_exec_if_known(&cursor->sql, "$get_listed") &&
            !all_writers_end(cursor,
                             !late->old->floor && is_large(cursor) ? FIRST_LOAD_WAIT_MS : 0))
            peek(late);
        il_db_rollback(db);
    }
    return il_ok(cursor->sql.cx);
}

static bool same_row(const il_rows *a, const il_rows *b, size_t row)
{
    for (size_t i = 0; i < a->width; i++)
        if (!il_same_text(il_rows_at(a, row, i), il_rows_at(b, row, i)))
            return false;
    return true;
}

bool il_late_hold(il_late *late)
{
    il_cursor *cursor = late->cursor;
    il_sql *sql = &cursor->sql;
    il_rows committed;
    if (!late->buckets || !il_odbc_query(sql->cx, &sql->session->odbc, late->buckets, &committed))
        return il_ok(sql->cx);
    for (size_t row = 0; row < late->uncommitted.count; row++) {
        if (same_row(&late->uncommitted, &committed, row))
            continue;
        const char *first = il_cursor_value(cursor, il_rows_at(&late->uncommitted, row, 0));
        late->new->floor = il_cursor_max(cursor, first, late->old->floor);
        break;
    }
    return il_ok(sql->cx);
}
