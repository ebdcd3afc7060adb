/* Creating and dropping tables. */
#include "db/tables.h"

#include "base/digest.h"

il_column il_own_column(il_sql *sql, const char *name, il_type wanted)
{
    il_room room = {.index_width = 1, .table_width = 32};
    return (il_column){.name = il_fold(sql, name),
                       .type = sql->session->dialect->choose_type(sql, &wanted, room)};
}

const char *il_definitions(const il_sql *sql, il_columns columns)
{
    il_buffer text = {0};
    IL_EACH (column, columns) {
        il_buffer_add_text(&text, column == columns.at ? "" : ", ");
        il_buffer_add_text(&text, il_expand_for(sql, column, "# $type"));
        bool enclosed = column->default_value && il_sql_has(sql, "encloses_defaults");
        if (column->default_value)
            il_buffer_add_text(&text, il_format(sql->cx, enclosed ? " DEFAULT (%s)" : " DEFAULT %s",
                                                column->default_value));
        il_buffer_add_text(&text, column->not_null ? " NOT NULL" : "");
    }
    return il_buffer_finish(sql->cx, &text);
}

static const char *table_ddl_with(const il_sql *sql, const il_table *table, const char *clause)
{
    il_sql scope = il_sql_within(sql);
    il_let(&scope, "clause", clause);
    il_let(&scope, "table", table->sql);
    il_let(&scope, "definitions", il_definitions(sql, table->columns));
    il_let_list(&scope, "primary", table->key);
    il_let_template(&scope, "key", table->key.count ? ", PRIMARY KEY ($primary)" : "");
    il_let_template(&scope, "lacking", table->key.count ? "" : "$without_key");
    il_let_template(&scope, "room", table->is_updated ? "$room_for_updates" : "");
    il_let_template(&scope, "if_target", table->is_target ? "$1" : "");
    return il_expand(&scope,
                     "CREATE TABLE $table ($definitions$key$clause$if_target($note_inside))"
                     "$table_options$if_target($note_after)$room$lacking");
}

const char *il_table_ddl(const il_sql *sql, const il_table *table)
{
    return table_ddl_with(sql, table, "");
}

const char *il_index_ddl(const il_sql *sql, const il_table *table, il_columns indexed,
                         const char *macro)
{
    il_context *cx = sql->cx;
    il_sql scope = il_sql_within(sql);
    /* A renamed table keeps its indexes, so their names must not come from its own. */
    il_let_name(&scope, "index", il_fold(sql, il_format(cx, "incload_index_%s", il_nonce(cx))));
    il_let_name(&scope, "schema", table->schema ? table->schema : "");
    il_let_name(&scope, "bare", table->name);
    il_let(&scope, "table", table->sql);
    il_let_list(&scope, "indexed", indexed);
    return il_expand(&scope, macro);
}

static bool was_made_meanwhile(il_sql *sql, il_table *table)
{
    il_context cx = {0};
    il_sql fresh = il_sql_on(&cx, sql->session);
    bool exists = il_table_probe(&fresh, table) && table->exists;
    il_context_clear(&cx);
    return exists && il_forgive_refusal(sql->cx);
}

/* A crash between the two would leave the table without its index for good. NULL where it takes a
 * transaction to prevent that. */
static const char *ddl_with_index(const il_sql *sql, const il_table *table, il_columns indexed)
{
    if (il_sql_has(sql, "index_inside"))
        return table_ddl_with(sql, table, il_index_ddl(sql, table, indexed, "$index_inside"));
    if (!il_sql_has(sql, "together"))
        return NULL;
    il_sql scope = il_sql_within(sql);
    il_let(&scope, "first", il_table_ddl(sql, table));
    il_let(&scope, "second", il_index_ddl(sql, table, indexed, "$create_index"));
    return il_expand(&scope, "$together($first, $second)");
}

bool il_table_ensure(il_sql *sql, il_table *table, il_columns indexed, bool *made)
{
    *made = false;
    if (!il_table_probe(sql, table) || table->exists)
        return il_ok(sql->cx);
    const char *both = indexed.count ? ddl_with_index(sql, table, indexed) : NULL;
    if (!il_exec_text(sql, both ? both : il_table_ddl(sql, table)))
        return was_made_meanwhile(sql, table);
    *made = table->exists = table->transactional = true;
    return !indexed.count || both ||
           il_exec_text(sql, il_index_ddl(sql, table, indexed, "$create_index"));
}

void il_drop_quietly(incload_db *db, il_columns tables)
{
    IL_EACH (table, tables) {
        il_sql sql = il_db_sql(NULL, db);
        il_let(&sql, "table", table->expr);
        il_tidy_up(&sql, "DROP TABLE $table");
    }
}
