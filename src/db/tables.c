/* Naming, finding and describing tables. */
#include "db/tables.h"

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
