#include "publish/script.h"

#include "base/digest.h"
#include "base/name.h"
#include "state/schema.h"

enum { ID_DIGITS = 10, LONGEST_SLUG = 16 };

void il_script_add_text(il_script *script, const char *statement)
{
    il_columns_add(script->cx, &script->statements, &(il_column){.expr = statement});
}

void il_script_add(il_script *script, const il_sql *sql, const char *template)
{
    il_script_add_text(script, il_expand(sql, template));
}

void il_script_add_if_known(il_script *script, const il_sql *sql, const char *macro)
{
    if (il_sql_has(sql, macro + 1))
        il_script_add(script, sql, macro);
}

/* A SQLite file whose views name their own schema cannot be attached under another name. */
void il_script_add_view(il_script *script, const il_sql *sql, const char *start, const char *query)
{
    const char *text = il_expand(sql, query);
    if (il_sql_has(sql, "stays_in_schema"))
        text = il_replace(sql->cx, text, il_expand(sql, "$schema."), "");
    il_script_add_text(script, il_format(sql->cx, "%s AS %s", il_expand(sql, start), text));
}

void il_script_add_table(il_script *script, il_sql *sql, il_table *table)
{
    if (il_table_probe(sql, table) && !table->exists)
        il_script_add_text(script, il_table_ddl(sql, table));
}

void il_script_add_drops(il_script *script, const il_sql *sql, const char *id, const char *kind)
{
    il_sql scope = il_sql_within(sql);
    il_rows found;
    il_let_value(&scope, "id", id);
    il_query(&scope, "$list_installed", &found);
    for (size_t row = 0; row < found.count; row++) {
        il_let(&scope, "kind", il_rows_at(&found, row, 0));
        il_let(&scope, "object",
               il_table_called(&scope, il_rows_at(&found, row, 1), il_rows_at(&found, row, 2)).sql);
        if (!kind || il_same_text(kind, il_rows_at(&found, row, 0)))
            il_script_add(script, &scope, "$drop_installed");
    }
}

/* While DDL waits for a table, the table's writers wait behind it. */
bool il_script_run(const il_script *script, il_sql *sql)
{
    il_sql scope = il_sql_within(sql);
    if (!script->statements.count)
        return il_ok(sql->cx);
    il_let_count(&scope, "patience", sql->session->patience + 1ULL);
    il_exec_if_known(&scope, "$wait_at_most");
    IL_EACH (statement, script->statements)
        il_exec_text(sql, statement->expr);
    if (il_sql_has(&scope, "wait_as_before"))
        il_tidy_up(&scope, "$wait_as_before");
    return il_ok(sql->cx);
}

const char *il_script_text(const il_script *script, const il_sql *sql)
{
    il_sql scope = il_sql_within(sql);
    il_let_list(&scope, "statements", script->statements);
    return script->statements.count
               ? il_expand(&scope, "$script_start$statements[$expr$statement_end][]$script_end")
               : "";
}

bool il_source_scope(il_sql *sql, il_context *cx, incload_db *db, const char **schema)
{
    *sql = il_db_sql(cx, db);
    if (db->session.dialect == &il_dialect_generic)
        return il_fail(
            cx, INCLOAD_ERROR_UNSUPPORTED,
            "triggers and the log need the dialect of PostgreSQL, MariaDB or SQLite, not "
            "the generic one; use a watermark");
    *schema = il_state_schema(sql, db, db->schema);
    if (!*schema)
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "the source's connection has no default schema; choose one with "
                       "incload_db_set_state_schema");
    il_let_name(sql, "schema", *schema);
    il_let_value(sql, "schema_name", *schema);
    return il_ok(cx);
}

const char *il_installed_name(il_context *cx, const char *about, const char *id, const char *suffix)
{
    char slug[LONGEST_SLUG + 2] = "";
    size_t length = 0;
    for (const char *at = il_name_lower(cx, about); *at && length < LONGEST_SLUG; at++)
        if (strchr("abcdefghijklmnopqrstuvwxyz0123456789_", *at))
            slug[length++] = *at;
    return il_format(cx, "incload_%s_%s%s", slug, id, suffix);
}

const char *il_view_called(il_sql *sql, const char *schema, const char *typed)
{
    il_name given_schema = {0};
    il_name name = {.text = ""};
    if (il_name_parse(sql->cx, typed, &given_schema, &name) && given_schema.text &&
        !il_name_equal_ignoring_case(given_schema.text, schema))
        il_record(sql->cx, INCLOAD_ERROR_USAGE, "the view %s must lie in the schema %s", typed,
                  schema);
    return il_ok(sql->cx)
               ? il_table_called(sql, schema, name.quoted ? name.text : il_fold(sql, name.text)).sql
               : "";
}

const char *il_installed_id(il_context *cx, const char *first, const char *second)
{
    return il_format(cx, "%.*s", ID_DIGITS,
                     il_digest_text(cx, il_format(cx, "%s\n%s", first, second)));
}

bool il_turn_begin(il_turn *turn, il_context *cx, incload_db *db, const char *id)
{
    *turn = (il_turn){.cx = cx, .db = db};
    const char *lock = il_digest_text(cx, id);
    if (il_db_has_locks(cx, db) && !il_db_lock(cx, db, lock))
        return il_explain(cx, "the source's change tables are busy: ", "; try again later");
    turn->lock = il_db_has_locks(cx, db) ? lock : NULL;
    turn->began = !db->in_transaction;
    return turn->began ? il_db_begin(cx, db, IL_TO_WRITE) : il_ok(cx);
}

bool il_turn_end(il_turn *turn)
{
    if (turn->began && !il_db_commit(turn->cx, turn->db))
        il_db_rollback(turn->db);
    if (turn->lock)
        il_db_unlock(turn->db, turn->lock);
    return il_ok(turn->cx);
}
