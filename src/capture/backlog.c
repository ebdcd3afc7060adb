#include "capture/backlog.h"

#include "base/file.h"

/* A record is its length, and for each value a header, the bytes and a terminator. */
typedef struct header {
    uint32_t length;
    uint32_t form;
} header;

enum { UNSENT_FORM = 255, PIECE_BYTES = 1 << 20 };

typedef enum selection { COMPLETE = 1, INCOMPLETE = 2, ALL_ROWS = 3 } selection;

typedef struct reader {
    il_backlog *backlog;
    selection wanted;
    bool has_started;
    il_feed feed;
    il_given given;
    const char *before, *after; /* the SQL around the rows */
} reader;

bool il_backlog_open(il_backlog *backlog, il_follower *follower, il_columns generated)
{
    const il_origin *origin = follower->reading->origin;
    il_context *cx = follower->reading->cx;
    *backlog = (il_backlog){.follower = follower,
                            .layout = il_columns_plus(cx, origin->table.columns, origin->hidden),
                            .generated = generated};
    backlog->values = il_alloc(cx, backlog->layout.count, sizeof *backlog->values);
    backlog->was_unsent = il_alloc(cx, backlog->layout.count, sizeof *backlog->was_unsent);
    return il_ok(cx);
}

static bool is_far_date(const il_type *type, il_value value)
{
    return il_type_has(type, IL_HOLDS_FAR_DATES) && value.data && value.length &&
           (value.length < strlen("2000-01-01") || value.data[4] != '-' ||
            value.data[value.length - 1] == 'C');
}

bool il_backlog_write(il_backlog *backlog, const il_value *row)
{
    il_context *cx = backlog->follower->reading->cx;
    size_t length = 0;
    if (!backlog->file && !(backlog->file = il_temporary_file(cx)))
        return false;
    for (size_t i = 0; i < backlog->layout.count; i++)
        length += sizeof(header) + row[i].length + 1;
    il_buffer *out = &backlog->written;
    char *at = il_buffer_room(out, sizeof length + length);
    if (!at)
        return il_fail_memory(cx);
    at = mempcpy(at, &length, sizeof length);
    for (size_t i = 0; i < backlog->layout.count; i++) {
        at =
            mempcpy(at, &(header){(uint32_t)row[i].length, row[i].data ? row[i].form : UNSENT_FORM},
                    sizeof(header));
        at = row[i].data ? mempcpy(at, row[i].data, row[i].length) : at;
        *at++ = '\0';
        backlog->has_far_dates |= is_far_date(&backlog->layout.at[i].type, row[i]);
    }
    backlog->rows++;
    backlog->incomplete_rows += il_backlog_is_incomplete(backlog, row);
    return fwrite_unlocked(out->data, sizeof length + length, 1, backlog->file) == 1 ||
           il_fail_temporary_file(cx);
}

bool il_backlog_rewind(il_context *cx, il_backlog *backlog)
{
    return fseek(backlog->file, 0, SEEK_SET) == 0 || il_fail_temporary_file(cx);
}

bool il_backlog_read(il_context *cx, il_backlog *backlog, FILE *file)
{
    size_t length = 0;
    if (fread(&length, sizeof length, 1, file) != 1)
        return ferror(file) && il_fail_temporary_file(cx);
    char *at = il_buffer_room(&backlog->record, length);
    if (!at)
        return il_fail_memory(cx);
    if (fread(at, length, 1, file) != 1)
        return il_fail_temporary_file(cx);
    for (size_t i = 0; i < backlog->layout.count; i++) {
        header h;
        memcpy(&h, at, sizeof h);
        backlog->values[i] = h.form == UNSENT_FORM
                                 ? IL_UNSENT
                                 : (il_value){at + sizeof h, h.length, (il_form)h.form};
        at += sizeof h + h.length + 1;
    }
    return true;
}

void il_backlog_close(il_backlog *backlog)
{
    if (backlog->file)
        (void)fclose(backlog->file);
    backlog->file = NULL;
    il_buffer_free(&backlog->record);
    il_buffer_free(&backlog->written);
}

static bool start(il_context *cx, void *self)
{
    reader *r = self;
    r->has_started = true;
    return il_backlog_rewind(cx, r->backlog);
}

static const il_value *next_row(il_context *cx, reader *r)
{
    while (il_backlog_read(cx, r->backlog, r->backlog->file))
        if (r->wanted &
            (il_backlog_is_incomplete(r->backlog, r->backlog->values) ? INCOMPLETE : COMPLETE))
            return r->backlog->values;
    return NULL;
}

static void add_value(il_block *block, const il_type *type, il_value value)
{
    char *room = il_buffer_room(&block->bytes, value.length + 1);
    if (!room)
        return;
    if (value.length)
        memcpy(room, value.data, value.length);
    il_postgres_seal(block, value.length, value.form == IL_NULL ? IL_NULL : il_form_of(type));
}

static bool read_block(il_context *cx, void *self, const size_t *places, il_block *block)
{
    reader *r = self;
    for (const il_value *row = NULL;
         !il_block_is_full(block) && !il_block_failed(block) && (row = next_row(cx, r));
         block->rows++)
        for (size_t i = 0; i < block->columns; i++)
            add_value(block, &r->backlog->layout.at[places[i]].type, row[places[i]]);
    return il_ok(cx);
}

/* Where SQL has to be run on the rows, they go back to the source as a list of values. */
static bool advance(il_context *cx, il_part *part)
{
    reader *r = part->self;
    const il_origin *origin = r->backlog->follower->reading->origin;
    il_buffer rest = {0};
    size_t rows = 0;
    if (!r->has_started && !start(cx, r))
        return false;
    il_buffer_add_text(&rest, r->before);
    for (const il_value *row = NULL;
         rest.length < PIECE_BYTES + strlen(r->before) && (row = next_row(cx, r)); rows++) {
        for (size_t i = 0; i < r->backlog->layout.count; i++) {
            il_buffer_add_text(&rest, i ? "," : rows ? "),(" : "(");
            if (row[i].form == IL_NULL)
                il_buffer_add_text(&rest, "NULL");
            else
                il_add_quoted_value(&rest, origin->sql.syntax, row[i].data);
        }
    }
    il_buffer_add_text(&rest, r->after);
    part->from = il_origin_stand_in(origin, cx, r->given.columns, il_buffer_finish(cx, &rest));
    return rows && il_ok(cx);
}

static const char *join_table(const il_backlog *backlog, il_sql *sql)
{
    il_columns key = il_columns_copy(sql->cx, backlog->follower->reading->origin->earlier);
    for (size_t i = 0; i < key.count; i++)
        key.at[i].expr =
            il_expand_for(sql, &backlog->layout.at[il_backlog_present_key(backlog) + i], "$logged");
    il_let_list(sql, "names", key);
    return il_expand(sql, "LEFT JOIN $source ON $names[$src.# = $expr][ AND ]");
}

static void prepare_sql(reader *r)
{
    const il_backlog *backlog = r->backlog;
    const il_origin *origin = backlog->follower->reading->origin;
    il_given typed = il_given_start(backlog->follower, &origin->sql);
    il_sql *sql = &typed.sql;
    il_let_template(sql, "logged", "CAST(incload_v.# AS $declared)$collation");
    IL_EACH (column, backlog->layout) {
        bool may_be_unsent =
            r->wanted & INCOMPLETE && backlog->was_unsent[column - backlog->layout.at];
        il_let(sql, "collation", column->type.collation ? column->type.collation : "");
        il_let_value(sql, "listing", il_format(sql->cx, "%%,%td,%%", column - backlog->layout.at));
        il_give_own(
            &typed, column,
            may_be_unsent
                ? "CASE WHEN incload_v.incload_unsent LIKE $listing THEN $expr ELSE $logged END"
                : "$logged");
    }
    r->given = il_given_start(backlog->follower, &origin->sql);
    il_give(&r->given, il_columns_minus(sql->cx, backlog->layout, backlog->generated),
            "incload_typed.#");
    il_give(&r->given, backlog->generated,
            "CASE WHEN $carries_values(incload_op) THEN CAST($expr AS $declared) END");
    il_let(sql, "collation", "");
    il_let_list(sql, "typed", typed.columns);
    il_let(sql, "table", r->wanted & INCOMPLETE ? join_table(backlog, sql) : "");
    il_let(sql, "order", r->wanted == ALL_ROWS ? "ORDER BY incload_order" : "");
    r->before = il_expand(sql, "FROM (SELECT $typed[$expr AS #] FROM (VALUES ");
    r->after = il_expand(sql, ")) incload_v ($typed) $table $order) incload_typed");
}

/* A row that lacks a value does no harm outside the filter. */
static bool check_nothing_is_lacking(reader r)
{
    const il_origin *origin = r.backlog->follower->reading->origin;
    il_part part = {.self = &r};
    for (bool has_more = true; has_more && il_ok(origin->sql.cx);) {
        il_context cx = {0};
        il_sql sql = il_sql_within(&origin->sql);
        sql.cx = &cx;
        has_more = advance(&cx, &part);
        il_let(&sql, "piece", part.from);
        il_let(&sql, "wanted", il_join(&cx, origin->filter, " AND ", origin->within));
        if (has_more && il_has_row(&sql,
                                   "SELECT 1 FROM $piece WHERE $wanted"
                                   " AND incload_unsent LIKE '%" IL_UNSENT_LACKING "%'"))
            il_origin_refuse_lost_value(origin, r.backlog->lacking);
        il_record_copy(origin->sql.cx, cx.error);
        il_context_clear(&cx);
    }
    return il_ok(origin->sql.cx);
}

static bool add_part(il_backlog *backlog, selection wanted)
{
    il_reading *reading = backlog->follower->reading;
    reader *r = il_alloc(reading->cx, 1, sizeof *r);
    if (!r)
        return false;
    *r = (reader){.backlog = backlog, .wanted = wanted};
    r->feed = (il_feed){il_columns_copy(reading->cx, backlog->layout), r, start, read_block, NULL};
    IL_EACH (column, r->feed.columns) /* money is spelled by the server's locale */
        if (il_columns_find(backlog->generated, column->name) ||
            il_type_has(&column->type, IL_CAST))
            column->expr = NULL;
    IL_EACH (column, r->feed.columns)
        column->type.traits &= backlog->has_far_dates ? UINT32_MAX : ~(uint32_t)IL_HOLDS_FAR_DATES;
    prepare_sql(r);
    if (wanted & INCOMPLETE && backlog->lacking && !check_nothing_is_lacking(*r))
        return false;
    reading->plan.ordered = true;
    reading->plan.rows = backlog->rows;
    return il_plan_add(reading->cx, &reading->plan,
                       (il_part){.feed = wanted & INCOMPLETE ? NULL : &r->feed,
                                 .advance = advance,
                                 .self = r}) != NULL;
}

/* A host's reader gets the rows as they come, so there the two kinds stay together. */
bool il_backlog_plan(il_backlog *backlog)
{
    if (backlog->incomplete_rows && !il_backlog_complete(backlog))
        return false;
    if (backlog->incomplete_rows && backlog->follower->reading->target->is_virtual)
        return add_part(backlog, ALL_ROWS);
    return (backlog->rows == backlog->incomplete_rows || add_part(backlog, COMPLETE)) &&
           (!backlog->incomplete_rows || add_part(backlog, INCOMPLETE));
}
