#include "table/stage.h"

#include "base/digest.h"
#include "table/draft.h"

#include <strings.h>

il_column il_operation_column(il_sql *sql)
{
    il_column column = il_own_column(sql, "incload_op", (il_type){.kind = IL_INT, .size = 16});
    column.default_value = il_expand(sql, "$op_put");
    return column;
}

static bool can_be_temporary(const il_sql *sql)
{
    return il_sql_has(sql, "temporary") && !il_sql_has(sql, "opens_temporary_once");
}

bool il_stages_precede_transaction(il_target *target)
{
    return !can_be_temporary(&target->sql) && !target->db->session.facts.transactional_ddl;
}

static const char *name_prefix(const il_target *target)
{
    return il_format(target->sql.cx, "incload_stage_%s", target->state->id);
}

void il_stage_declare(il_stage *stage, il_target *target, const char *suffix, il_columns columns,
                      il_columns indexed)
{
    il_sql *sql = &target->sql;
    const char *name = il_format(sql->cx, "%s%s", name_prefix(target), suffix);
    if (il_stages_precede_transaction(target))
        name = il_format(sql->cx, "%s_%s", name, il_nonce(sql->cx));
    *stage = (il_stage){.target = target,
                        .table = il_table_named(sql, target->state->schema, name),
                        .indexed = indexed};
    il_column operation = il_operation_column(sql);
    stage->table.columns = il_columns_plus(sql->cx, columns, il_columns_of(&operation));
    IL_EACH (column, stage->table.columns)
        column->not_null = false;
}

static il_sql scope_of(const il_stage *stage, il_context *cx)
{
    il_sql sql = il_sql_within(&stage->target->sql);
    sql.cx = cx;
    il_let(&sql, "table", stage->table.sql);
    il_let(&sql, "stage", stage->table.sql);
    return sql;
}

static const char *temporary_name(il_sql *sql, const il_table *table)
{
    il_let_name(sql, "schema", table->schema);
    il_let_name(sql, "bare", table->name);
    return il_expand(sql, "$temporary($bare)");
}

static bool create_temporary(il_stage *stage, il_sql *sql)
{
    stage->table.sql = temporary_name(sql, &stage->table);
    il_let(sql, "table", stage->table.sql);
    il_let(sql, "definitions", il_definitions(sql, stage->table.columns));
    il_let_list(sql, "indexed", stage->indexed);
    il_let_list(sql, "first_indexed", (il_columns){stage->indexed.at, stage->indexed.count > 0});
    stage->residence = il_exec(sql, "$create_temporary") ? IL_TEMPORARY : IL_NOT_MADE;
    stage->lacks_index = stage->indexed.count && il_sql_has(sql, "index_temporary");
    return stage->is_indexed_late ? il_ok(sql->cx) : il_stage_index(stage);
}

bool il_stage_index(il_stage *stage)
{
    il_sql sql = scope_of(stage, stage->target->sql.cx);
    if (stage->lacks_index)
        il_exec_text(&sql, il_index_ddl(&sql, &stage->table, stage->indexed, "$index_temporary"));
    stage->lacks_index = false;
    return il_ok(sql.cx);
}

bool il_stage_create(il_stage *stage)
{
    il_sql sql = scope_of(stage, stage->target->sql.cx);
    if (stage->residence != IL_NOT_MADE)
        return il_ok(sql.cx);
    if (stage->draft.is_on)
        return il_draft_create(stage);
    if (!stage->draft.is_kept && can_be_temporary(&sql))
        return create_temporary(stage, &sql) &&
               (!stage->target->scatters_stages || il_stage_scatter(stage));
    if (stage->target->db->in_transaction && il_stages_precede_transaction(stage->target))
        return il_fail(sql.cx, INCLOAD_ERROR_USAGE, "internal error: making %s now would commit",
                       stage->table.name);
    if (il_sql_has(&sql, "stage_options"))
        il_let_template(&sql, "table_options", "$stage_options");
    stage->residence =
        il_exec_text(&sql, il_table_ddl(&sql, &stage->table)) ? IL_NAMED : IL_NOT_MADE;
    if (stage->indexed.count)
        il_exec_text(&sql, il_index_ddl(&sql, &stage->table, stage->indexed, "$create_index"));
    return il_ok(sql.cx);
}

bool il_stage_can_scatter(const il_stage *stage)
{
    return stage->residence != IL_NOT_MADE && !stage->is_scattered &&
           il_spread_can_scatter(&stage->target->spread, &stage->target->sql, stage->table.columns);
}

bool il_stage_scatter(il_stage *stage)
{
    if (!il_stage_can_scatter(stage))
        return true;
    stage->is_scattered = true;
    return il_spread_scatter(&stage->target->sql, &stage->table);
}

const char *il_stage_name(const il_stage *stage)
{
    il_sql sql = scope_of(stage, stage->target->sql.cx);
    if (stage->residence != IL_IN_TARGET)
        return stage->table.sql;
    return can_be_temporary(&sql) ? temporary_name(&sql, &stage->draft.ordinary)
                                  : stage->draft.ordinary.sql;
}

bool il_stage_check_count(il_stage *stage)
{
    il_sql sql = scope_of(stage, stage->target->sql.cx);
    if ((uint64_t)il_query_int(&sql, "SELECT COUNT(*) FROM $stage") == stage->rows)
        return il_ok(sql.cx);
    return il_fail(sql.cx, INCLOAD_ERROR_DATABASE,
                   "the stage %s does not hold the rows that were copied into it; run again",
                   stage->table.label);
}

/* NULL if there is nothing to do. */
static const char *drop_statement(const il_stage *stage, const il_sql *sql)
{
    if (stage->residence == IL_TEMPORARY)
        return il_sql_has(sql, "drop_temporary") ? "$drop_temporary" : NULL;
    return stage->residence == IL_NOT_MADE ? NULL : "DROP TABLE $table";
}

bool il_stage_drop(il_stage *stage)
{
    if (!stage->target || stage->draft.is_on || !stage->target->db->session.facts.transactional_ddl)
        return true;
    il_sql sql = scope_of(stage, stage->target->sql.cx);
    const char *statement = drop_statement(stage, &sql);
    return statement ? il_exec(&sql, statement) : il_ok(sql.cx);
}

static void tidy_up(const il_stage *stage)
{
    il_sql sql = scope_of(stage, NULL);
    const char *statement = drop_statement(stage, &sql);
    if (statement)
        il_tidy_up(&sql, statement);
}

void il_stage_sweep(il_stage *stage, bool committed)
{
    if (!stage->target)
        return;
    bool has_lasting_ddl = !stage->target->db->session.facts.transactional_ddl;
    bool is_left =
        has_lasting_ddl ? !stage->draft.is_on : stage->residence == IL_APART && !committed;
    if (is_left && (committed || !stage->draft.is_kept))
        tidy_up(stage);
    if (has_lasting_ddl && stage->draft.ordinary.sql) {
        il_draft_end(stage);
        tidy_up(stage);
    }
    stage->residence = IL_NOT_MADE;
}

static void list_leftovers(il_target *target, const char *schema, const char *suffix)
{
    il_sql *sql = &target->sql;
    const char *prefix = il_fold(sql, name_prefix(target));
    il_rows tables = {0};
    sql->session->dialect->find_tables(sql, schema, il_format(sql->cx, "%s%s", prefix, suffix),
                                       true, &tables);
    for (size_t row = 0; row < tables.count; row++) {
        const char *name = il_rows_at(&tables, row, 1);
        if (strncmp(name, prefix, strlen(prefix)) == 0)
            il_columns_add(sql->cx, &target->leftovers,
                           &(il_column){.expr = il_table_named(sql, schema, name).sql});
    }
}

bool il_stage_find_leftovers(il_target *target, const char *suffixes)
{
    list_leftovers(target, target->state->schema, "");
    for (; *suffixes; suffixes++)
        list_leftovers(target, target->state->schema, (char[]){*suffixes, '\0'});
    if (!il_same_text(target->table.schema, target->state->schema))
        list_leftovers(target, target->table.schema, "");
    return il_ok(target->sql.cx);
}

void il_stage_drop_leftovers(il_target *target)
{
    il_drop_quietly(target->db, target->leftovers);
    target->leftovers = (il_columns){0};
}

bool il_is_stage_column(const char *name)
{
    static const char *const own[] = {"incload_op",     "incload_turn", "incload_time",
                                      "incload_unsent", "incload_was_", "incload_again"};
    for (size_t i = 0; i < IL_COUNT(own); i++)
        if (strncasecmp(name, own[i], strlen(own[i])) == 0 &&
            !name[strlen(own[i]) + strspn(name + strlen(own[i]), "0123456789")])
            return true;
    return false;
}
