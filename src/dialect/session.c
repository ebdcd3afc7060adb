#include "dialect/session.h"

#include "base/number.h"

il_sql il_sql_on(il_context *cx, il_session *session)
{
    return (il_sql){
        .cx = cx, .syntax = &session->syntax, .session = session, .parent = &session->learned};
}

il_sql il_table_scope(const il_sql *sql, const il_table *table)
{
    il_sql scope = il_sql_within(sql);
    il_let_value(&scope, "relation", table->sql);
    il_let_value(&scope, "schema_name", table->schema);
    il_let_value(&scope, "table_name", table->name);
    return scope;
}

double il_deadline(const il_session *session)
{
    return il_now() + session->patience / 1000.0;
}

void il_observe(const il_session *session, const char *statement, bool is_part_of_load)
{
    if (session->observer.see && !session->odbc.is_shielded)
        session->observer.see(session->observer.self, statement, is_part_of_load);
}

static bool worth_repeating(il_sql *sql, double started)
{
    double waited = il_now() - started;
    if (!sql->session->driver->reports_busy_early || waited * 1000 >= sql->session->patience ||
        sql->cx->error->status != INCLOAD_ERROR_BUSY)
        return false;
    il_halt_judge_wait(sql->session->odbc.halt, waited);
    il_forgive(sql->cx);
    il_pause(2);
    return true;
}

static bool send(il_sql *sql, const char *template, il_rows *rows, uint64_t *changed)
{
    il_buffer text = {0};
    il_odbc *odbc = &sql->session->odbc;
    double started = il_now();
    bool again = il_expand_into(&text, sql, template);
    if (again)
        il_observe(sql->session, text.data, !rows);
    while (again) {
        bool sent = rows ? il_odbc_query(sql->cx, odbc, text.data, rows)
                         : il_odbc_execute(sql->cx, odbc, text.data, changed);
        again = !sent && worth_repeating(sql, started);
    }
    il_buffer_free(&text);
    return il_ok(sql->cx);
}

bool il_exec(il_sql *sql, const char *template)
{
    return send(sql, template, NULL, NULL);
}

bool il_exec_text(il_sql *sql, const char *statement)
{
    il_sql scope = il_sql_within(sql);
    il_let(&scope, "statement", statement);
    return il_exec(&scope, "$statement");
}

bool il_exec_counted(il_sql *sql, const char *template, uint64_t *changed)
{
    uint64_t count = 0;
    bool ok = send(sql, template, NULL, &count);
    *changed += count;
    return ok;
}

bool il_exec_if_known(il_sql *sql, const char *macro)
{
    return il_sql_has(sql, macro + 1) ? il_exec(sql, macro) : il_ok(sql->cx);
}

bool il_tidy_up(const il_sql *sql, const char *template)
{
    il_context cx = {0};
    il_sql scope = il_sql_within(sql);
    il_buffer *text = &sql->session->reserve;
    scope.cx = &cx;
    bool done = false;
    for (int tries = 0; !done && tries < IL_TIDY_TRIES; tries++) {
        text->length = 0;
        text->failed = false;
        if (il_expand_into(text, &scope, template) && tries == 0)
            il_observe(sql->session, text->data, true);
        done = il_odbc_execute(&cx, &sql->session->odbc, text->data, NULL);
        il_context_clear(&cx);
    }
    return done;
}

bool il_query(il_sql *sql, const char *template, il_rows *rows)
{
    *rows = (il_rows){0};
    return send(sql, template, rows, NULL);
}

const char *il_query_text(il_sql *sql, const char *template)
{
    il_rows rows;
    il_query(sql, template, &rows);
    return il_rows_at(&rows, 0, 0);
}

int64_t il_query_int(il_sql *sql, const char *template)
{
    il_rows rows;
    il_query(sql, template, &rows);
    return il_rows_int(&rows, 0, 0);
}

bool il_has_row(il_sql *sql, const char *template)
{
    il_sql scope = il_sql_within(sql);
    il_let_template(&scope, "query", template);
    il_rows rows;
    return il_query(&scope, "$query $first_row", &rows) && rows.count > 0;
}

const char *il_literal(const il_sql *sql, const il_column *column, const char *value)
{
    il_number number;
    bool bare = value && (il_type_is_number(&column->type) || column->type.kind == IL_ANY) &&
                il_number_parse(&number, value, strlen(value));
    if (bare || !value)
        return value ? value : "NULL";
    if (strcmp(value, "infinity") == 0) /* which no ODBC escape takes */
        return "'infinity'";
    il_sql scope = il_sql_within(sql);
    il_let_value(&scope, "value", value);
    return il_expand_for(&scope, column, "$literal($value)");
}

const char *il_value_literal(const il_sql *sql, const il_column *column, il_value value)
{
    il_column typed = *column;
    if (column->type.kind == IL_ANY && value.form == IL_AS_TEXT)
        typed.type.kind = IL_TEXT;
    if (value.form != IL_AS_BLOB && strlen(value.data) == value.length)
        return il_literal(sql, &typed, value.data);
    il_sql scope = il_sql_within(sql);
    il_buffer hex = {0};
    il_buffer_add_hex(&hex, value.data, value.length);
    il_let_value(&scope, "hex", il_buffer_finish(sql->cx, &hex));
    return il_expand(&scope, value.form == IL_AS_BLOB ? "$blob($hex)" : "$text($blob($hex))");
}
