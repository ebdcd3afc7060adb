#include "publish/script.h"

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
