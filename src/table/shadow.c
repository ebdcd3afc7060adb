/* Where DDL cannot be rolled back, a dry run that needs some works on copies. */
#include "table/target.h"

#include "db/tables.h"

static bool copy_rows(il_sql *sql, il_table table)
{
    il_columns stored = {0};
    il_table_describe(sql, &table);
    IL_EACH (column, table.columns)
        if (!column->generated)
            il_columns_add(sql->cx, &stored, column);
    il_let_list(sql, "columns", stored);
    return il_exec(sql, "$copy_shape") &&
           il_exec(sql, "INSERT INTO $shadow ($columns) SELECT $columns FROM $table");
}

/* A copy's name is always the same, so that one which a crash left behind can be found. */
static il_table free_shadow(il_target *target, const il_table *table, const char *suffix)
{
    il_sql sql = il_sql_within(&target->sql);
    il_table shadow = il_table_named(
        &sql, table->schema, il_format(sql.cx, "incload_dry_%s%s", target->state->id, suffix));
    il_let(&sql, "shadow", shadow.sql);
    if (il_table_probe(&sql, &shadow) && shadow.exists)
        il_exec(&sql, "DROP TABLE $shadow");
    return shadow;
}

bool il_target_drop_old_shadow(il_target *target, const il_table *table, const char *suffix)
{
    free_shadow(target, table, suffix);
    return il_ok(target->sql.cx);
}

bool il_target_shadow(il_target *target, il_table *table, const char *suffix, bool with_rows)
{
    il_sql sql = il_sql_within(&target->sql);
    il_table shadow = free_shadow(target, table, suffix);
    il_let(&sql, "shadow", shadow.sql);
    il_let(&sql, "table", table->sql);
    il_columns_add(sql.cx, &target->shadows, &(il_column){.name = table->sql, .expr = shadow.sql});
    if (with_rows)
        copy_rows(&sql, *table);
    table->name = shadow.name;
    table->sql = shadow.sql;
    table->exists = with_rows;
    return il_ok(sql.cx);
}

void il_target_drop_shadows(il_target *target)
{
    il_drop_quietly(target->db, target->shadows);
}
