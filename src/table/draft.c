#include "table/draft.h"

#include "base/name.h"

bool il_draft_needs_target(il_target *target)
{
    return il_sql_has(&target->sql, "drafts_with_key");
}

static void stand_in(il_stage *stage, il_table table)
{
    if (!stage->draft.ordinary.sql) {
        stage->draft.ordinary = stage->table;
        stage->draft.ordinary_residence = stage->residence;
    }
    table.columns = stage->table.columns;
    table.is_updated = stage->table.is_updated;
    table.key = (il_columns){0};
    stage->table = table;
    stage->residence = IL_NOT_MADE;
}

void il_draft_end(il_stage *stage)
{
    if (!stage->draft.ordinary.sql)
        return;
    stage->table = stage->draft.ordinary;
    stage->residence = stage->draft.ordinary_residence;
    stage->draft = (il_draft){0};
}

bool il_draft_offer(il_stage *stage, il_columns constants, il_columns extras, bool hidden)
{
    il_target *target = stage->target;
    bool is_keyed = il_draft_needs_target(target);
    if ((target->table.exists && !target->made) || target->partition.count ||
        (is_keyed && extras.count) || !il_sql_has(&target->sql, "rename_table") ||
        target->table.columns.count != target->loaded.count + constants.count)
        return false;
    stand_in(stage, is_keyed && !hidden
                        ? target->table
                        : il_table_named(&target->sql, target->table.schema, stage->table.name));
    stage->table.columns =
        il_columns_among(target->sql.cx, stage->table.columns,
                         il_columns_plus(target->sql.cx, target->loaded, extras));
    stage->table.is_updated = target->table.is_updated;
    stage->residence = is_keyed && !hidden ? IL_IN_TARGET : IL_NOT_MADE;
    stage->draft.is_on = true;
    stage->draft.is_keyed = is_keyed;
    stage->draft.constants = constants;
    stage->draft.extras = extras;
    return true;
}

il_table il_draft_kept_table(il_target *target, bool is_draft)
{
    return il_table_named(&target->sql, is_draft ? target->table.schema : target->state->schema,
                          il_format(target->sql.cx, "incload_draft_%s", target->state->id));
}

void il_draft_keep(il_stage *stage)
{
    stand_in(stage, il_draft_kept_table(stage->target, stage->draft.is_on));
    stage->draft.is_kept = true;
}

static il_sql scope_of(const il_stage *stage)
{
    il_sql sql = il_sql_within(&stage->target->sql);
    il_let(&sql, "stage", stage->table.sql);
    il_let_name(&sql, "table_name", stage->target->table.name);
    il_let(&sql, "renamed", stage->target->table.sql);
    return sql;
}

static bool add_index(il_sql *sql, const il_table *table, il_columns indexed)
{
    return !indexed.count || il_exec_text(sql, il_index_ddl(sql, table, indexed, "$create_index"));
}

bool il_draft_create(il_stage *stage)
{
    il_target *target = stage->target;
    il_sql sql = scope_of(stage);
    il_table table = stage->table;
    if (stage->draft.is_keyed) {
        table.columns = il_columns_copy(sql.cx, target->table.columns);
        table.key = target->table.key;
        table.is_target = true;
        IL_EACH (column, table.columns)
            column->not_null |= il_columns_find(table.key, column->name) != NULL;
    }
    stage->residence = il_exec_text(&sql, il_table_ddl(&sql, &table)) ? IL_NAMED : IL_NOT_MADE;
    return stage->draft.is_keyed ? add_index(&sql, &table, target->indexed) : il_ok(sql.cx);
}

il_columns il_draft_bind_insert(il_sql *sql, const il_stage *stage, il_columns written)
{
    il_columns key = stage->target->table.key;
    il_columns guarded = il_columns_copy(sql->cx, written);
    il_columns constants = stage->draft.is_keyed ? stage->draft.constants : (il_columns){0};
    il_column *sole =
        stage->draft.is_keyed && key.count == 1 ? il_columns_find(guarded, key.at->name) : NULL;
    if (sole && sole->expr && il_sql_has(sql, "never_numbered") &&
        il_name_equal_ignoring_case(key.at->type.native, "INTEGER"))
        sole->expr = il_expand_for(sql, sole, "$never_numbered($expr)");
    il_let(sql, "stage", stage->table.sql);
    il_let_list(sql, "constants", constants);
    il_let_list(sql, "inserted", il_columns_plus(sql->cx, written, constants));
    return guarded;
}

bool il_draft_demote(il_stage *stage)
{
    il_target *target = stage->target;
    il_sql sql = il_sql_within(&target->sql);
    il_let(&sql, "draft", stage->table.sql);
    il_let_list(&sql, "drafted", stage->table.columns);
    if (stage->draft.is_kept)
        il_columns_add(sql.cx, &target->leftovers, &(il_column){.expr = stage->table.sql});
    il_draft_end(stage);
    if (!il_stage_create(stage))
        return false;
    il_let(&sql, "stage", stage->table.sql);
    return il_exec(&sql, "INSERT INTO $stage ($drafted) SELECT $drafted FROM $draft") &&
           il_exec(&sql, "DELETE FROM $draft");
}

bool il_draft_give_up(il_stage *stage)
{
    il_sql sql = scope_of(stage);
    il_columns lacking =
        il_columns_minus(sql.cx, stage->draft.ordinary.columns, stage->table.columns);
    stage->table.columns = stage->draft.ordinary.columns;
    stage->draft.is_on = false;
    IL_EACH (column, lacking) {
        il_let(&sql, "definition", il_definitions(&sql, il_columns_of(column)));
        il_exec(&sql, "$add_column($stage, $definition)");
    }
    return il_ok(sql.cx);
}

static bool shed_extras(il_stage *stage, il_sql *sql)
{
    uint64_t deletes = 0;
    il_columns dropped = stage->draft.extras;
    IL_EACH (constant, stage->draft.constants)
        dropped =
            il_columns_minus(sql->cx, dropped, il_columns_of(&(il_column){.name = constant->expr}));
    if (il_columns_find(dropped, il_operation_column(sql).name))
        il_exec_counted(sql, "DELETE FROM $target WHERE $removes_key(incload_op)", &deletes);
    stage->rows -= deletes;
    il_let_list(sql, "dropped", dropped);
    return dropped.count ? il_exec(sql, "ALTER TABLE $target $dropped[DROP #]") : il_ok(sql->cx);
}

/* A column that is added with a constant default is written into no row. */
static bool add_constant(il_stage *stage, il_sql *sql, const il_column *constant)
{
    il_column column = *il_columns_find(stage->target->table.columns, constant->name);
    if (il_columns_find(stage->draft.extras, constant->expr))
        return il_exec_text(sql,
                            il_expand_for(sql, constant, "ALTER TABLE $target RENAME $expr TO #"));
    column.default_value = constant->expr;
    il_let(sql, "definition", il_definitions(sql, il_columns_of(&column)));
    return il_exec(sql, "$add_column($target, $definition)") &&
           il_exec_text(sql,
                        il_expand_for(sql, &column, "ALTER TABLE $target ALTER # DROP DEFAULT"));
}

static bool complete(il_stage *stage, il_sql *sql)
{
    il_target *target = stage->target;
    il_let_list(sql, "primary", target->table.key);
    if (!il_exec(sql, "$savepoint") || !il_exec(sql, "$rename_table") || !shed_extras(stage, sql))
        return false;
    IL_EACH (constant, stage->draft.constants)
        if (!add_constant(stage, sql, constant))
            return false;
    if (target->table.key.count &&
        !il_exec(sql, "ALTER TABLE $target ADD PRIMARY KEY ($primary)$with_key")) {
        if (!stage->draft.is_proven && il_failed_with(sql->cx, INCLOAD_ERROR_DATA) &&
            il_forgive_refusal(sql->cx) && il_exec(sql, "$undo"))
            il_draft_give_up(stage);
        return false;
    }
    return add_index(sql, &target->table, target->indexed) && il_exec_if_known(sql, "$note_table");
}

bool il_draft_awaits_name(const il_stage *stage)
{
    return stage->draft.is_on && stage->draft.is_kept &&
           !stage->target->db->session.facts.transactional_ddl;
}

bool il_draft_publish(il_stage *stage)
{
    il_sql sql = scope_of(stage);
    il_context cx = {0};
    il_exec_if_known(&sql, "$before_renaming");
    bool renamed = il_exec(&sql, "$rename_table");
    sql.cx = &cx;
    il_exec_if_known(&sql, "$after_renaming");
    il_context_clear(&cx);
    return renamed;
}

bool il_draft_promote(il_stage *stage)
{
    il_target *target = stage->target;
    il_sql sql = scope_of(stage);
    if (stage->residence == IL_IN_TARGET)
        return il_ok(sql.cx);
    if (il_draft_awaits_name(stage))
        il_let(&target->sql, "target", stage->table.sql);
    else if (!(stage->draft.is_keyed ? il_draft_publish(stage) : complete(stage, &sql)))
        return false;
    target->table.exists = target->state->created = true;
    target->table.versioned = il_sql_has(&sql, "row_version");
    return true;
}
