#include "table/target.h"

#include "base/convert.h"
#include "base/name.h"
#include "table/drift.h"

bool il_target_find(il_target *target, il_context *cx, incload_db *db, const char *typed)
{
    *target = (il_target){.db = db, .sql = il_db_sql(cx, db)};
    if (!il_table_find(&target->sql, db, typed, &target->table))
        return false;
    il_let(&target->sql, "target", target->table.sql);
    il_let(&target->sql, "slice", "1 = 1");
    if (!db->session.facts.transactional || il_sql_has(&target->sql, "only_inexact_text"))
        return il_fail(cx, INCLOAD_ERROR_UNSUPPORTED,
                       "this database cannot be a target: it has no transactions, or no way to "
                       "compare texts exactly");
    return true;
}

void il_target_imagine(il_target *target, il_context *cx, incload_db *db, const char *name)
{
    const char *label = il_format(cx, "reader %s", name);
    *target =
        (il_target){.db = db,
                    .sql = il_db_sql(cx, db),
                    .is_virtual = true,
                    .table = {.schema = db->schema, .name = label, .label = label, .exists = true}};
}

/* A table that is empty may have been dropped, and another made in its place. */
static bool check_still_ours(il_target *target)
{
    il_sql sql = il_table_scope(&target->sql, &target->table);
    il_let_name(&sql, "schema", target->table.schema ? target->table.schema : "");
    if (il_sql_has(&sql, "is_noted") && !il_has_row(&sql, "SELECT 1 FROM $target") &&
        !il_query_int(&sql, "$is_noted"))
        target->state->is_disowned = true;
    target->state->created &= !target->state->is_disowned;
    return il_ok(sql.cx);
}

bool il_target_describe(il_target *target, il_state *state)
{
    il_table *table = &target->table;
    target->state = state;
    target->is_empty = !target->is_virtual || !state->bond.source;
    if (target->is_virtual)
        return true;
    if (!table->exists && !il_table_probe(&target->sql, table))
        return false;
    if (!table->exists || !il_table_describe(&target->sql, table))
        return il_ok(target->sql.cx);
    if (table->exists && !table->transactional)
        return il_fail(
            target->sql.cx, INCLOAD_ERROR_UNSUPPORTED,
            "%s cannot be rolled back (as MyISAM, Aria and foreign tables cannot), so a "
            "crash could leave it half loaded; use a transactional engine such as InnoDB",
            table->label);
    return il_spread_enter(&target->spread, &target->sql, table) &&
           (!table->exists || !state->created || check_still_ours(target));
}

bool il_target_learn_json(il_target *target)
{
    il_sql sql = il_table_scope(&target->sql, &target->table);
    il_rows rows = {0};
    if (target->table.exists && !target->is_virtual && il_sql_has(&sql, "list_json_columns"))
        il_query(&sql, "$list_json_columns", &rows);
    for (size_t row = 0; row < rows.count; row++) {
        il_column *column = il_columns_find(target->table.columns, il_rows_at(&rows, row, 0));
        if (column)
            column->type = target->db->session.driver->read_type(sql.cx, "json");
    }
    return il_ok(sql.cx);
}

/* A name that a database would cut must not pass for the whole. */
static bool check_length(il_target *target, const char *name)
{
    size_t longest = target->db->session.dialect->longest_name;
    if (longest && strlen(name) > longest)
        return il_fail(target->sql.cx, INCLOAD_ERROR_USAGE,
                       "the name %s is longer than the target's limit of %zu bytes; rename it",
                       name, longest);
    return true;
}

static bool check_index_width(il_target *target, size_t key_width, size_t more)
{
    size_t widest = target->db->session.driver->widest_index;
    if (widest && key_width + more > widest)
        return il_fail(target->sql.cx, INCLOAD_ERROR_UNSUPPORTED,
                       "the key has %zu columns, and this load into %s can have at most %zu; "
                       "choose a shorter key",
                       key_width, target->table.label, widest - more);
    return true;
}

/* A first load needs less room than later ones, and must not start what they cannot go on with. */
static bool check_width(il_target *target)
{
    size_t most = target->db->session.dialect->most_columns;
    if (most && target->loaded.count > most && !target->is_virtual)
        return il_fail(target->sql.cx, INCLOAD_ERROR_UNSUPPORTED,
                       "%zu columns are to be loaded into %s, and its database allows at most %zu; "
                       "choose fewer",
                       target->loaded.count, target->table.label, most);
    return true;
}

/* Gives the table a column for these values: in its design, or by a later ALTER TABLE. */
static bool design(il_target *target, const il_column *wanted, il_room room, il_column *column)
{
    il_sql *sql = &target->sql;
    *column = (il_column){.name = wanted->name,
                          .type = sql->session->dialect->choose_type(sql, &wanted->type, room)};
    return check_length(target, column->name) &&
           (!target->table.exists || il_columns_add(sql->cx, &target->added, column)) &&
           il_columns_add(sql->cx, &target->table.columns, column);
}

static bool may_alter(il_target *target)
{
    return (target->alters_any || il_state_target_is_ours(target->state)) &&
           !(target->spread.is_spread && il_sql_has(&target->sql, "keeps_its_columns"));
}

/* Where a type decides how a key is stored, its kind has to stay. */
static void widen(il_target *target, const il_column *wanted, il_room room, il_column *found)
{
    il_type wider;
    if (!il_drift_wider_type(&target->sql, &found->type, &wanted->type, room, &wider) ||
        !may_alter(target) ||
        (il_type_has(&wider, IL_LOOSE) && wider.kind != found->type.kind &&
         il_columns_find(target->table.key, found->name)))
        return;
    il_columns_add(target->sql.cx, &target->widened, found);
    found->type = wider;
}

/* Sets @p found to the table's column for a source's, unless that is better left for another whose
 * name is exact. */
static bool match(il_target *target, il_columns data, const il_column *wanted, il_column **found)
{
    *found = NULL;
    if (target->table.exists && !il_name_match(target->sql.cx, target->table.columns, wanted->name,
                                               target->table.label, found))
        return false;
    if (*found && !il_same_text((*found)->name, wanted->name) &&
        (il_columns_find(data, (*found)->name) || il_columns_find(target->loaded, (*found)->name)))
        *found = NULL;
    return true;
}

static bool skip(il_target *target, const il_origin *origin, const il_column *wanted)
{
    il_context *cx = target->sql.cx;
    if (il_origin_is_change_column(origin, wanted) &&
        !il_same_text(wanted->expr, il_origin_change_column(origin, IL_CHANGE_LETTER)->expr))
        return true;
    if (origin->source->columns.count || il_origin_is_change_column(origin, wanted))
        return il_fail(
            cx, INCLOAD_ERROR_NOT_FOUND,
            "%s has no column %s, which is to be loaded; add it, or rename it to one of: %s",
            target->table.label, wanted->name, il_columns_names(cx, target->table.columns));
    target->skipped = il_join(cx, target->skipped, ", ", wanted->name);
    return true;
}

static bool load(il_target *target, const il_column *wanted, const il_column *column)
{
    il_column read = *wanted;
    read.name = column->name;
    return il_columns_add(target->sql.cx, &target->read, &read) &&
           il_columns_add(target->sql.cx, &target->loaded, column);
}

bool il_target_map(il_target *target, const il_origin *origin, il_columns data, il_columns indexed,
                   size_t more_indexed)
{
    il_context *cx = target->sql.cx;
    target->skipped = origin->source->columns.count ? NULL : origin->withheld;
    il_room room = {.index_width = indexed.count + more_indexed, .table_width = data.count + 4};
    if (!check_index_width(target, indexed.count, more_indexed))
        return false;
    IL_EACH (wanted, data) {
        il_column *found = NULL;
        il_column column;
        room.indexed = il_columns_find(indexed, wanted->name) != NULL;
        if (!match(target, data, wanted, &found))
            return false;
        if (found && found->generated)
            continue;
        if (found)
            widen(target, wanted, room, found);
        if (found)
            load(target, wanted, found);
        else if (target->table.exists && (room.indexed || !may_alter(target)))
            skip(target, origin, wanted);
        else if (design(target, wanted, room, &column))
            load(target, wanted, &column);
    }
    if (target->loaded.count == target->added.count && il_ok(cx))
        return il_fail(cx, INCLOAD_ERROR_NOT_FOUND,
                       "%s has none of the source's columns (%s); check the table, or rename them",
                       target->table.label, il_columns_names(cx, data));
    return il_ok(cx) && check_width(target) &&
           (target->table.exists || check_length(target, target->table.name));
}

il_column *il_target_column(const il_target *target, const il_column *chosen)
{
    il_column *found = NULL;
    for (size_t i = 0; chosen && i < target->read.count; i++) {
        const il_column *read = &target->read.at[i];
        if (il_same_text(read->expr, chosen->expr) &&
            (!found || il_name_equal_ignoring_case(read->name, chosen->name)))
            found = &target->loaded.at[i];
    }
    return found;
}

il_columns il_target_columns(il_target *target, il_columns chosen, const char *role)
{
    il_context *cx = target->sql.cx;
    il_columns columns = {0};
    IL_EACH (wanted, chosen) {
        const il_column *column = il_target_column(target, wanted);
        if (column)
            il_columns_add(cx, &columns, column);
        else
            il_record(cx, INCLOAD_ERROR_NOT_FOUND,
                      "%s has no column %s, which the %s needs; add it to the table",
                      target->table.label, wanted->name, role);
    }
    return columns;
}

bool il_target_own(il_target *target, const char *typed, il_type wanted, const char *role,
                   il_column *column)
{
    il_context *cx = target->sql.cx;
    il_column own = {.name = il_name_unquote(cx, typed), .type = wanted};
    il_column *found = NULL;
    if (!il_name_match(cx, target->table.columns, own.name, target->table.label, &found))
        return false;
    if (found && il_columns_find(target->loaded, found->name))
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "the source has a column %s, which is also the %s; give one another name",
                       own.name, role);
    if (found) {
        *column = *found;
        return true;
    }
    if (target->table.exists && !may_alter(target))
        return il_name_require(cx, target->table.columns, typed, role, target->table.label) != NULL;
    return design(target, &own, (il_room){.table_width = target->table.columns.count + 4}, column);
}

bool il_target_has_rows(il_target *target)
{
    return target->table.exists && !target->is_virtual &&
           il_has_row(&target->sql, "SELECT 1 FROM $target WHERE $slice");
}

static bool check_partition_spelling(il_target *target, il_column *column)
{
    il_sql scope = il_sql_within(&target->sql);
    if (!target->table.exists || target->state->bond.source ||
        !il_type_has(&column->type, IL_INEXACT) ||
        !il_has_row(&scope,
                    "SELECT 1 FROM $target WHERE $slice AND $partition[$differs(#, $expr)]"))
        return il_ok(scope.cx);
    return il_fail(scope.cx, INCLOAD_ERROR_DATA,
                   "%s has a partition whose value differs from this one only in case, accents or "
                   "trailing spaces; spell it as the table does, or give %s a binary collation",
                   target->table.label, column->name);
}

bool il_target_slice(il_target *target, const il_origin *origin, const char *value)
{
    il_sql *sql = &target->sql;
    if (origin->partition) {
        il_columns chosen = il_columns_of(il_columns_find(origin->chosen, origin->partition));
        target->partition = il_target_columns(target, chosen, "partition");
    }
    IL_EACH (column, target->partition) {
        column->expr = il_literal(
            sql, column, il_convert_setting(sql->cx, value, &column->type, "partition's value"));
        il_let_list(sql, "partition", target->partition);
        il_let_template(sql, "slice", "$partition[$target.# = $expr]");
        if (!check_partition_spelling(target, column))
            return false;
        /* The one value is known to fit, so it need not slow the lane. */
        il_type *read = &il_columns_find(target->read, column->name)->type;
        if (read->kind == column->type.kind && !origin->partitioned_by)
            read->size = column->type.size;
    }
    target->is_empty = !il_target_has_rows(target);
    return il_ok(sql->cx);
}

bool il_target_build(il_target *target)
{
    il_sql scope = il_sql_within(&target->sql);
    IL_EACH (column, target->added) {
        il_let(&scope, "definition", il_definitions(&scope, il_columns_of(column)));
        il_exec(&scope, "$add_column($target, $definition)");
    }
    IL_EACH (old, target->widened)
        if (!il_ok(scope.cx) || !il_table_widen(&scope, &target->table, old,
                                                il_columns_find(target->table.columns, old->name)))
            return false;
    target->added = target->widened = (il_columns){0};
    if (target->table.exists)
        return il_ok(scope.cx);
    IL_EACH (column, target->table.key)
        il_columns_find(target->table.columns, column->name)->not_null = true;
    target->table.is_target = true;
    if (!il_table_ensure(&scope, &target->table, target->indexed, &target->made))
        return il_explain(scope.cx, il_format(scope.cx, "cannot create %s: ", target->table.label),
                          "");
    target->table.versioned = target->made && il_sql_has(&scope, "row_version");
    return !target->made ||
           (il_exec_if_known(&scope, "$note_table") && il_state_note_created(target->state));
}

void il_target_unbuild(il_target *target)
{
    il_context cx = {0};
    il_sql sql = il_sql_within(&target->sql);
    sql.cx = &cx;
    if (target->made && !il_has_row(&sql, "SELECT 1 FROM $target"))
        il_exec(&sql, "DROP TABLE $target");
    il_context_clear(&cx);
}
