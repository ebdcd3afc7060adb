#include "db/tables.h"

#include "base/digest.h"
#include "base/name.h"

enum { SCHEMA, NAME, TRANSACTIONAL, VERSIONED, INCARNATION, MAY_BE_SPREAD };

const char *il_fold(const il_sql *sql, const char *name)
{
    if (sql->session->facts.folding == IL_FOLDS_LOWER)
        return il_name_lower(sql->cx, name);
    return sql->session->facts.folding == IL_FOLDS_UPPER ? il_name_upper(sql->cx, name) : name;
}

il_table il_table_called(il_sql *sql, const char *schema, const char *name)
{
    return (il_table){
        .schema = schema,
        .name = name,
        .sql = il_join(sql->cx, schema ? il_quote_name(sql, schema) : NULL, ".",
                       il_quote_name(sql, name)),
        .label = il_join(sql->cx, schema, ".", name),
    };
}

il_table il_table_named(il_sql *sql, const char *schema, const char *name)
{
    return il_table_called(sql, schema, il_fold(sql, name));
}

il_sql il_table_scope(const il_sql *sql, const il_table *table)
{
    il_sql scope = il_sql_within(sql);
    il_let_value(&scope, "relation", table->sql);
    il_let_value(&scope, "schema_name", table->schema);
    il_let_value(&scope, "table_name", table->name);
    return scope;
}

static bool is_called(const char *actual, const char *wanted, bool exactly)
{
    if (!actual || !wanted)
        return true;
    return exactly ? strcmp(actual, wanted) == 0 : il_name_equal_ignoring_case(actual, wanted);
}

/* @p schema is what was asked for; a dialect without a search path looks in @p otherwise. */
static bool look_up(il_sql *sql, const char *schema, const char *otherwise, const char *name,
                    bool exactly, il_table *table)
{
    const il_dialect *dialect = sql->session->dialect;
    schema = schema || dialect != &il_dialect_generic ? schema : otherwise;
    il_rows rows = {0};
    const char *candidates = NULL;
    size_t count = 0;
    dialect->find_tables(sql, schema, name, exactly, &rows);
    for (size_t row = 0; row < rows.count; row++) {
        const char *owner = il_rows_at(&rows, row, SCHEMA);
        if (!is_called(owner, schema, exactly) ||
            !is_called(il_rows_at(&rows, row, NAME), name, exactly))
            continue;
        *table = il_table_called(sql, owner ? owner : schema, il_rows_at(&rows, row, NAME));
        table->exists = true;
        table->transactional = il_rows_int(&rows, row, TRANSACTIONAL) != 0;
        table->versioned = il_rows_int(&rows, row, VERSIONED) != 0;
        table->incarnation = il_rows_at(&rows, row, INCARNATION);
        table->may_be_spread = il_rows_int(&rows, row, MAY_BE_SPREAD) != 0;
        candidates = il_join(sql->cx, candidates, ", ", table->label);
        count++;
    }
    if (count > 1)
        return il_fail(sql->cx, INCLOAD_ERROR_NOT_FOUND,
                       "the table name %s is ambiguous; spell it exactly as one of: %s", name,
                       candidates);
    return il_ok(sql->cx);
}

static const char *find_schema(il_sql *sql, il_name typed)
{
    if (!il_sql_has(sql, "list_schemas"))
        return typed.quoted ? typed.text : il_fold(sql, typed.text);
    il_rows rows;
    il_columns schemas = {0};
    il_column *found = NULL;
    il_query(sql, "$list_schemas", &rows);
    for (size_t row = 0; row < rows.count; row++)
        il_columns_add(sql->cx, &schemas, &(il_column){.name = il_rows_at(&rows, row, 0)});
    if (il_name_match(sql->cx, schemas, typed.text, "this database", &found) && !found)
        il_record(sql->cx, INCLOAD_ERROR_NOT_FOUND,
                  "the schema %s does not exist; create it, or correct its name", typed.text);
    return found ? found->name : typed.text;
}

const char *il_schema_find(il_sql *sql, const char *typed)
{
    const char *name = il_name_unquote(sql->cx, typed);
    return find_schema(sql, (il_name){name, name != typed});
}

bool il_table_find(il_sql *sql, const incload_db *db, const char *typed, il_table *table)
{
    il_name schema;
    il_name name;
    *table = (il_table){0};
    if (!il_name_parse(sql->cx, typed, &schema, &name) ||
        !look_up(sql, schema.text, db->schema, name.text, true, table) ||
        (!table->exists && !look_up(sql, schema.text, db->schema, name.text, false, table)))
        return false;
    if (!table->exists)
        *table = il_table_called(sql, schema.text ? find_schema(sql, schema) : db->schema,
                                 name.quoted ? name.text : il_fold(sql, name.text));
    return il_ok(sql->cx);
}

bool il_table_probe(il_sql *sql, il_table *table)
{
    il_table found = {0};
    look_up(sql, table->schema, NULL, table->name, true, &found);
    table->exists = found.exists;
    table->transactional = found.transactional;
    table->may_be_spread = found.may_be_spread;
    return il_ok(sql->cx);
}

bool il_table_describe(il_sql *sql, il_table *table)
{
    table->columns = table->key = (il_columns){0};
    if (!sql->session->dialect->describe(sql, table))
        return false;
    IL_EACH (part, table->key) {
        const il_column *column = il_columns_find(table->columns, part->name);
        if (!column) {
            table->key = (il_columns){0};
            break;
        }
        *part = *column;
    }
    table->exists = table->columns.count > 0;
    return true;
}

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
    il_let_template(&scope, "room", table->is_updated ? "$room_for_updates" : "");
    il_let_template(&scope, "if_target", table->is_target ? "$1" : "");
    return il_expand(
        &scope,
        "CREATE TABLE $table ($definitions$key$clause$if_target($note_inside))$table_options$if_target($note_after)$room");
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
    /* A table that was renamed keeps its indexes, so a name must not be derived from the table's.
     */
    il_let_name(&scope, "index", il_fold(sql, il_format(cx, "incload_index_%s", il_nonce(cx))));
    il_let_name(&scope, "schema", table->schema ? table->schema : "");
    il_let_name(&scope, "bare", table->name);
    il_let(&scope, "table", table->sql);
    il_let_list(&scope, "indexed", indexed);
    return il_expand(&scope, macro);
}

bool il_exec_text(il_sql *sql, const char *statement)
{
    il_sql scope = il_sql_within(sql);
    il_let(&scope, "statement", statement);
    return il_exec(&scope, "$statement");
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

bool il_has_row(il_sql *sql, const char *template)
{
    il_sql scope = il_sql_within(sql);
    il_let_template(&scope, "query", template);
    il_rows rows;
    return il_query(&scope, "$query $first_row", &rows) && rows.count > 0;
}

void il_drop_quietly(incload_db *db, il_columns tables)
{
    IL_EACH (table, tables) {
        il_sql sql = il_db_sql(NULL, db);
        il_let(&sql, "table", table->expr);
        il_tidy_up(&sql, "DROP TABLE $table");
    }
}
