/* From the names that a host gave to the target's columns. */
#include "strategy/merge.h"

#include "base/convert.h"
#include "base/name.h"

il_columns il_shape_resolve(il_merge *merge, il_names names, const char *role)
{
    il_origin *origin = merge->origin;
    il_context *cx = merge->sql.cx;
    il_columns resolved = {0};
    for (size_t i = 0; i < names.count && il_ok(cx); i++) {
        bool is_partition =
            origin->partition &&
            il_name_equal_ignoring_case(il_name_unquote(cx, names.at[i]), origin->partition);
        const il_column *chosen =
            is_partition ? il_columns_find(origin->chosen, origin->partition)
                         : il_origin_chosen(origin, il_origin_column(origin, names.at[i], role));
        if (!chosen)
            il_record(cx, INCLOAD_ERROR_USAGE,
                      "the %s column %s is not among the chosen columns; add it to them", role,
                      names.at[i]);
        else if (!il_columns_find(resolved, chosen->name))
            il_columns_add(cx, &resolved, chosen);
    }
    return resolved;
}

/* What dates a row may be part of the source's key, but not of the key of what it describes. */
static il_columns key_of_source(const il_merge *merge)
{
    const il_origin *origin = merge->origin;
    il_columns key = {0};
    IL_EACH (column, origin->table.key) {
        const il_column *chosen = il_origin_chosen(origin, column);
        if ((merge->time_column && il_same_text(merge->time_column->name, column->name)) ||
            (merge->batch_column && il_same_text(merge->batch_column->name, column->name)))
            continue;
        if (!chosen)
            return (il_columns){0};
        il_columns_add(origin->sql.cx, &key, chosen);
    }
    return key;
}

/* The table's key without the ends of a version. */
static il_columns key_of_target(const il_merge *merge)
{
    il_context *cx = merge->sql.cx;
    const char *const *names = merge->strategy->columns;
    il_columns key = {0};
    IL_EACH (column, merge->target->table.key) {
        bool is_end = il_name_equal_ignoring_case(
                          column->name, il_name_unquote(cx, names[INCLOAD_COLUMN_VALID_FROM])) ||
                      il_name_equal_ignoring_case(
                          column->name, il_name_unquote(cx, names[INCLOAD_COLUMN_VALID_TO]));
        if (!is_end || merge->kernel != &il_kernel_history)
            il_columns_add(cx, &key, column);
    }
    return key;
}

/* Those of @p list that have the names of @p wanted; none unless it has them all. */
static il_columns matching(il_context *cx, il_columns list, il_columns wanted)
{
    il_columns matched = {0};
    IL_EACH (column, wanted) {
        il_column *found = NULL;
        if (!il_name_match(cx, list, column->name, "the key", &found) || !found)
            return (il_columns){0};
        il_columns_add(cx, &matched, found);
    }
    return matched;
}

static il_columns default_key(il_merge *merge)
{
    il_context *cx = merge->sql.cx;
    const il_table *table = &merge->target->table;
    il_columns key = key_of_source(merge);
    if (!table->exists || matching(cx, table->columns, key).count)
        return key;
    il_columns own = matching(cx, merge->origin->chosen, key_of_target(merge));
    return own.count || !merge->kernel->needs_key ? own : key;
}

bool il_shape_key(il_merge *merge, il_columns *key)
{
    il_context *cx = merge->sql.cx;
    const il_origin *origin = merge->origin;
    il_names named = merge->strategy->key;
    *key = named.count ? il_shape_resolve(merge, named, "key") : default_key(merge);
    if (!key->count && merge->kernel->needs_key)
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "%s needs a key, and %s has no primary key that is loaded; name the key's "
                       "columns with incload_strategy_add_key",
                       merge->name, origin->label);
    if (key->count && origin->partition && !il_columns_find(*key, origin->partition))
        *key = il_columns_plus(
            cx, il_columns_of(il_columns_find(origin->chosen, origin->partition)), *key);
    return il_ok(cx);
}

/* Keys that differ in the source may still meet in the target: by its collation, or because two
 * spellings stand for one value. */
static void study_key(il_merge *merge, il_columns key)
{
    /* Times and batches are respelled, so two that differ in the source may be one. */
    bool is_keyed_by_time =
        merge->time_column && il_columns_find(merge->origin->table.key, merge->time_column->name);
    merge->key_is_unique = il_columns_cover(key, key_of_source(merge)) && !is_keyed_by_time &&
                           !(merge->batch_column && merge->batch_column->type.kind != IL_DATE &&
                             merge->batch_column->type.kind != IL_INT);
    IL_EACH (column, merge->key) {
        const il_type *from = &il_columns_find(merge->target->read, column->name)->type;
        bool inexact = il_type_has(&column->type, IL_INEXACT);
        if (inexact || (!il_type_fits(from, &column->type) &&
                        (il_type_has(from, IL_LOOSE) || from->kind != column->type.kind)))
            merge->key_is_unique = false;
        merge->key_is_respelled |= inexact && il_type_has(from, IL_INEXACT);
    }
}

static bool add_control_column(il_merge *merge, incload_column which, const char *role)
{
    il_sql *sql = &merge->sql;
    const char *name = merge->strategy->columns[which];
    bool is_time = which != INCLOAD_COLUMN_SOURCE;
    il_type wanted =
        is_time ? (il_type){.kind = IL_INSTANT, .scale = 6} : (il_type){.kind = IL_TEXT};
    il_column column;
    if (!name || !il_target_own(merge->target, name, wanted, role, &column))
        return il_ok(sql->cx);
    const char *value =
        is_time ? il_moment_cut(sql->cx, merge->started, &column.type) : merge->label;
    column.expr = il_literal(sql, &column, il_convert_setting(sql->cx, value, &column.type, role));
    if (il_columns_find(merge->on_insert, column.name))
        return il_fail(sql->cx, INCLOAD_ERROR_USAGE, "two control columns are called %s", name);
    return il_columns_add(sql->cx, &merge->on_insert, &column) &&
           (which == INCLOAD_COLUMN_INSERTED_AT ||
            il_columns_add(sql->cx, &merge->on_update, &column));
}

bool il_shape_columns(il_merge *merge, il_columns data, il_columns key, il_columns indexed)
{
    il_sql *sql = &merge->sql;
    il_target *target = merge->target;
    il_columns sequence = il_shape_resolve(merge, merge->strategy->sequence, "sequence");
    if (!il_ok(sql->cx) ||
        !il_target_map(target, merge->origin, data, indexed,
                       merge->time_column || merge->batch_column ||
                           merge->kernel == &il_kernel_history) ||
        !il_target_slice(target, merge->origin, merge->partition_value))
        return false;
    merge->key = il_target_columns(target, key, "key");
    merge->sequence = il_target_columns(target, sequence, "sequence");
    study_key(merge, key);
    merge->values = il_columns_minus(sql->cx, target->loaded,
                                     merge->key_is_respelled ? target->partition : merge->key);
    il_let_list(sql, "columns", target->loaded);
    il_let_list(sql, "key", merge->key);
    il_let_list(sql, "sequence", merge->sequence);
    il_let_list(sql, "values", merge->values);
    il_ordered_shape(merge);
    return add_control_column(merge, INCLOAD_COLUMN_INSERTED_AT, "time of insertion") &&
           add_control_column(merge, INCLOAD_COLUMN_UPDATED_AT, "time of update") &&
           add_control_column(merge, INCLOAD_COLUMN_SOURCE, "name of the source");
}

void il_shape_stages(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_target *target = merge->target;
    il_columns columns = il_columns_plus(sql->cx, target->loaded, il_ordered_staged(merge));
    il_columns identity = merge->key;
    if (merge->timeline.sql) {
        il_column time = il_timeline_column(&merge->timeline, "incload_time");
        time.default_value = merge->time ? il_expand(sql, "$at") : NULL;
        columns = il_columns_plus(sql->cx, columns, il_columns_of(&time));
        identity =
            il_columns_plus(sql->cx, identity, il_columns_of(merge->time_column ? &time : NULL));
    }
    target->table.is_updated = merge->key.count > 0;
    il_let_list(sql, "identity", identity);
    il_stage_declare(&merge->stages[IL_STAGE], target, "", columns, identity);
    merge->stages[IL_STAGE].is_indexed_late = true;
    if (!merge->key.count)
        return;
    il_stage_declare(&merge->stages[IL_SETTLED], target, "s", columns, identity);
    il_column place = il_own_column(sql, "incload_place", (il_type){.kind = IL_INT, .size = 64});
    if (merge->sifts)
        il_stage_declare(&merge->stages[IL_KEYS], target, IL_KEYS_SUFFIX, merge->key, merge->key);
    else if (il_origin_is_followed(merge->origin) ||
             (merge->gives == IL_SCOPE_RANGE && (merge->prunes || merge->comparison)))
        il_stage_declare(&merge->stages[IL_KEYS], target, IL_KEYS_SUFFIX,
                         il_columns_plus(sql->cx, merge->key, il_columns_of(&place)),
                         il_columns_copy(sql->cx, il_columns_of(&place)));
}
