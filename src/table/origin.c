#include "table/origin.h"

#include "base/convert.h"
#include "base/digest.h"
#include "base/name.h"
#include "db/tables.h"
#include "table/query.h"

#include <stdlib.h>

void il_origin_set_bounds(il_origin *origin, const char *low, const char *high)
{
    il_sql *sql = &origin->sql;
    const char *text = il_query_embed(sql, origin->call ? origin->source->procedure : origin->query,
                                      low, high, &origin->has_markers);
    if (origin->call)
        origin->call = text;
    else
        il_let(sql, "source", il_format(sql->cx, "(%s) src", text));
}

/* SQLite tells a repeated name from the first by a colon and a number. */
static bool check_distinct_names(il_origin *origin)
{
    il_context *cx = origin->sql.cx;
    IL_EACH (column, origin->table.columns) {
        const char *name = il_copy_bytes(cx, column->name, strcspn(column->name, ":"));
        const il_column *first = il_columns_find(origin->table.columns, name);
        if (first && first < column)
            return il_fail(cx, INCLOAD_ERROR_USAGE,
                           "the query has two columns called %s; give each its own name with AS",
                           name);
    }
    return true;
}

static bool open_query(il_origin *origin)
{
    il_sql *sql = &origin->sql;
    origin->label = "the source query";
    origin->identity = origin->query;
    il_let(sql, "src", "src");
    il_origin_set_bounds(origin, il_expand(sql, "$lowest"), il_expand(sql, "$highest"));
    bool described = sql->session->driver->describe_source(sql, &origin->table.columns);
    il_context *cx = sql->cx;
    if (il_failed_in_class(cx, "42702") || il_failed_in_class(cx, "42S21"))
        cx->error->status = INCLOAD_ERROR_USAGE;
    return described ? check_distinct_names(origin)
                     : il_explain(cx, "the source query fails: ",
                                  "; it must be one SELECT whose columns have distinct names");
}

/* A function that returns rows is read as a query. */
static bool open_routine(il_origin *origin)
{
    il_sql *sql = &origin->sql;
    if (!il_sql_has(sql, "rows_of_function"))
        return il_origin_open_procedure(origin);
    il_let(sql, "call", origin->source->procedure);
    origin->query = il_expand(sql, "$rows_of_function($call)");
    if (open_query(origin) || !il_failed_in_class(sql->cx, "42809"))
        return il_ok(sql->cx);
    il_forgive(sql->cx);
    return il_origin_open_procedure(origin);
}

static bool open_table(il_origin *origin)
{
    il_sql *sql = &origin->sql;
    il_table *table = &origin->table;
    if (!il_table_find(sql, origin->db, origin->source->table, table) ||
        (table->exists && !il_table_describe(sql, table)))
        return false;
    if (!table->exists)
        return il_fail(sql->cx, INCLOAD_ERROR_NOT_FOUND,
                       "the source table %s does not exist in %s, or this user may not read it; "
                       "check its name and the connection",
                       origin->source->table, origin->db->identity);
    origin->label = table->label;
    origin->identity = il_same_text(table->schema, origin->db->schema) ? table->name : table->label;
    il_let(sql, "source", table->sql);
    il_let(sql, "src", table->sql);
    if (il_sql_has(sql, "attach")) /* its columns are the same in any schema that it is given */
        il_let_name(sql, "src", table->name);
    return true;
}

il_column *il_origin_column(il_origin *origin, const char *typed, const char *role)
{
    il_context *cx = origin->sql.cx;
    il_column *computed = NULL;
    if (origin->computed.count &&
        il_name_match(cx, origin->computed, il_name_unquote(cx, typed), origin->label, &computed) &&
        computed)
        return computed;
    return il_name_require(cx, origin->table.columns, typed, role, origin->label);
}

il_column *il_origin_chosen(const il_origin *origin, const il_column *column)
{
    if (column && column == origin->partitioned_by)
        return il_columns_find(origin->chosen, origin->partition);
    IL_EACH (chosen, origin->chosen)
        if (column && il_same_text(chosen->expr, column->expr))
            return chosen;
    return NULL;
}

static bool choose_columns(il_origin *origin)
{
    il_context *cx = origin->sql.cx;
    const incload_source *source = origin->source;
    if (!source->columns.count)
        origin->chosen = il_columns_copy(cx, il_origin_stored(origin));
    for (size_t i = 0; i < source->columns.count; i++) {
        const il_column *found = il_origin_column(origin, source->columns.at[i], "chosen column");
        if (!found)
            return false;
        il_column column = *found;
        if (strcmp(source->renames.at[i], source->columns.at[i]) != 0)
            column.name = il_name_unquote(cx, source->renames.at[i]);
        if (il_columns_find(origin->chosen, column.name))
            return il_fail(cx, INCLOAD_ERROR_USAGE,
                           "two chosen columns are called %s; rename one of them", column.name);
        il_columns_add(cx, &origin->chosen, &column);
    }
    return il_ok(cx);
}

static const char *equals_setting(il_origin *origin, const il_column *column, const char *value,
                                  const char *what)
{
    il_sql scope = il_sql_within(&origin->sql);
    const char *spelled = il_convert_setting(scope.cx, value, &column->type, what);
    il_let(&scope, "value", il_literal(&scope, column, spelled));
    return il_expand_for(&scope, column, "$expr = $value");
}

static bool is_plain_integer(il_context *cx, const char *text)
{
    return strcmp(il_format(cx, "%lld", strtoll(text, NULL, 10)), text) == 0;
}

/* A row cannot change its key and remain the same row, so it cannot leave such a partition. */
static void restrict_to_partition(il_origin *origin, const il_column *column, const char *value)
{
    const char *condition = equals_setting(origin, column, value, "partition's value");
    if (il_columns_find(origin->table.key, column->name))
        origin->within = condition;
    else
        origin->filter = il_join(origin->sql.cx, origin->filter, " AND ", condition);
}

static bool add_partition(il_origin *origin, il_partition partition)
{
    il_context *cx = origin->sql.cx;
    il_column constant = {.name = il_name_unquote(cx, partition.column), .not_null = true};
    il_column *own = NULL;
    if (!il_name_match(cx, origin->table.columns, constant.name, origin->label, &own))
        return false;
    if (own) {
        restrict_to_partition(origin, own, partition.value);
        constant.name = own->name;
        constant.type = own->type;
        partition.value = il_convert_setting(cx, partition.value, &own->type, "partition's value");
    } else {
        constant.type = is_plain_integer(cx, partition.value)
                            ? (il_type){.kind = IL_INT, .size = 64}
                            : (il_type){.kind = IL_TEXT, .size = 190};
    }
    constant.expr = il_literal(&origin->sql, &constant, partition.value);
    il_column *chosen = il_origin_chosen(origin, own);
    if (chosen) {
        constant.name = chosen->name;
        *chosen = constant;
    } else if (il_columns_find(origin->chosen, constant.name)) {
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "a chosen column is renamed to %s, which is the partition's name",
                       constant.name);
    } else {
        il_columns_add(cx, &origin->chosen, &constant);
    }
    origin->partition = constant.name;
    origin->partitioned_by = own;
    return il_ok(cx);
}

/* A flag that is a truth value is kept in many spellings, often in one column. */
static const char *flag_condition(il_origin *origin, const il_column *flag, const char *value)
{
    il_sql scope = il_sql_within(&origin->sql);
    bool truth = false;
    bool is_truth = il_bool_parse(&truth, value);
    if (il_type_is_number(&flag->type) && !(is_truth && il_type_has(&flag->type, IL_LOOSE)))
        return equals_setting(origin, flag, is_truth ? (truth ? "1" : "0") : value, "delete flag");
    if (flag->type.kind == IL_BOOL &&
        !il_convert_setting(scope.cx, value, &flag->type, "delete flag"))
        return NULL;
    il_let(&scope, "spellings",
           !is_truth ? il_format(scope.cx, "UPPER(TRIM(%s))", il_quote_value(&scope, value))
           : truth   ? "'1', 'T', 'TRUE', 'Y', 'YES'"
                     : "'0', 'F', 'FALSE', 'N', 'NO'");
    return il_expand_for(&scope, flag, "UPPER(TRIM($text($expr))) IN ($spellings)");
}

static bool add_conditions(il_origin *origin)
{
    const incload_source *source = origin->source;
    il_sql *sql = &origin->sql;
    if (source->filter)
        origin->filter = il_format(sql->cx, "(%s)", il_query_clean(sql, source->filter));
    if (source->flag_column)
        origin->flag = il_origin_column(origin, source->flag_column, "delete flag");
    if (origin->flag)
        origin->flagged = flag_condition(origin, origin->flag, source->flag_value);
    return il_ok(sql->cx);
}

bool il_origin_open(il_origin *origin, il_context *cx, const incload_source *source, incload_db *db,
                    il_partition partition)
{
    return il_origin_find(origin, cx, source, db) && il_origin_choose(origin, partition);
}

bool il_origin_find(il_origin *origin, il_context *cx, const incload_source *source, incload_db *db)
{
    *origin = (il_origin){.source = source, .db = db, .sql = il_db_sql(cx, db), .within = "1 = 1"};
    origin->query = source->query;
    if (source->procedure)
        return open_routine(origin);
    return source->fill || (source->query ? open_query(origin) : open_table(origin));
}

bool il_origin_choose(il_origin *origin, il_partition partition)
{
    IL_EACH (column, origin->table.columns)
        column->expr = il_expand_for(&origin->sql, column, "$src.#");
    origin->table.key = il_expand_each(&origin->sql, origin->table.key, "$src.#");
    return il_origin_compute(origin) && choose_columns(origin) &&
           il_origin_choose_computed(origin) && add_conditions(origin) &&
           il_origin_check_published(origin) &&
           (!partition.column || add_partition(origin, partition));
}

const char *il_origin_shape(il_origin *origin, il_columns loaded)
{
    il_context *cx = origin->sql.cx;
    const incload_source *source = origin->source;
    il_buffer shape = {0};
    const char *const parts[] = {source->filter, source->flag_column, source->flag_value,
                                 il_columns_names(cx, loaded)};
    for (size_t i = 0; i < IL_COUNT(parts); i++)
        il_buffer_add_text(&shape, il_format(cx, "%s\n", parts[i] ? parts[i] : ""));
    for (size_t i = 0; i < source->columns.count; i++)
        il_buffer_add_text(&shape, il_format(cx, "%s\n", source->columns.at[i]));
    IL_EACH (column, origin->computed)
        il_buffer_add_text(&shape, il_format(cx, "%s\n", column->expr));
    return il_digest_text(cx, il_buffer_finish(cx, &shape));
}
