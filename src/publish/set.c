#include "publish/set.h"

il_table il_set_table(il_set *set, const char *suffix)
{
    return il_table_called(&set->sql, set->schema,
                           il_installed_name(set->sql.cx, set->name, set->id, suffix));
}

bool il_set_open(il_set *set, il_context *cx, incload_db *db, const char *name)
{
    *set = (il_set){.db = db, .name = name};
    if (!il_source_scope(&set->sql, cx, db, &set->schema))
        return false;
    set->id = il_installed_id(cx, set->schema, name);
    il_let(&set->sql, "tables", il_set_table(set, "_tables").sql);
    il_let(&set->sql, "windows", il_set_table(set, "_windows").sql);
    il_let(&set->sql, "subscribers", il_set_table(set, "_subscribers").sql);
    il_windows_bind(&set->sql);
    return il_ok(cx);
}

bool il_set_exists(il_set *set)
{
    il_table tables = il_set_table(set, "_tables");
    return il_table_probe(&set->sql, &tables) && tables.exists;
}

bool il_set_require(il_set *set)
{
    return il_set_exists(set) ||
           il_fail(set->sql.cx, INCLOAD_ERROR_NOT_FOUND,
                   "there is no change set %s in %s, or this user may not read it; publish it with "
                   "incload_change_set_publish",
                   set->name, set->schema);
}

void il_set_recorder(il_set *set, const il_table *table, il_recorder *recorder)
{
    il_context *cx = set->sql.cx;
    const char *id = il_format(cx, "%s%s", set->id, il_installed_id(cx, table->sql, set->id));
    il_table changes =
        il_table_called(&set->sql, set->schema, il_installed_name(cx, table->name, id, ""));
    il_recorder_open(recorder, &set->sql, set->db, table, &changes, id);
    il_let_value(&recorder->sql, "table_id", id);
}

bool il_set_follow(il_set *set, const il_table *table, il_recorder *recorder, il_watch *watch)
{
    il_set_recorder(set, table, recorder);
    if (!il_set_require(set))
        return false;
    if (!il_has_row(&recorder->sql, "SELECT 1 FROM $tables WHERE table_id = $table_id"))
        return il_fail(set->sql.cx, INCLOAD_ERROR_NOT_FOUND,
                       "%s is not published in the change set %s; add it, and publish the set",
                       table->label, set->name);
    return il_recorder_watch(recorder, watch) &&
           il_recorder_list_published(recorder, watch, &recorder->published);
}

bool il_set_each(il_set *set, const char *where, bool (*visit)(il_recorder *, void *), void *self)
{
    il_sql sql = il_sql_within(&set->sql);
    il_rows rows;
    il_let_template(&sql, "wanted", where);
    il_query(&sql, "SELECT source_schema, source_table FROM $tables WHERE $wanted", &rows);
    for (size_t row = 0; row < rows.count && il_ok(sql.cx); row++) {
        il_table table =
            il_table_called(&sql, il_rows_at(&rows, row, 0), il_rows_at(&rows, row, 1));
        il_recorder recorder;
        il_set_recorder(set, &table, &recorder);
        visit(&recorder, self);
    }
    return il_ok(sql.cx);
}

const char *il_set_name_subscriber(il_set *set, const char *name)
{
    const char *id = il_installed_id(set->sql.cx, set->id, name);
    il_let_value(&set->sql, "subscriber_id", id);
    il_let_value(&set->sql, "subscriber", name);
    return id;
}

il_listed *il_listed_add(il_object *owner, il_listed **list, incload_source *table)
{
    il_listed *listed = il_alloc(&owner->cx, 1, sizeof *listed);
    if (!listed)
        return NULL;
    while (*list)
        list = &(*list)->next;
    listed->table = il_object_attach(owner, table, "table");
    if (table && !table->table)
        il_record(&owner->cx, INCLOAD_ERROR_USAGE, "only a table can be published, not a query");
    return *list = listed;
}

void il_listed_free(il_listed *list)
{
    for (; list; list = list->next)
        incload_source_free(list->table);
}

incload_status il_set_serve(const void *object, const incload_change_set *set,
                            bool (*work)(il_set *, const void *), const void *self,
                            incload_error **error)
{
    il_context cx = {0};
    il_set opened;
    if (il_object_check(&cx, object) && il_object_check(&cx, set) &&
        il_db_enter(&cx, set->db, IL_TO_READ)) {
        if (il_set_open(&opened, &cx, set->db, set->name))
            work(&opened, self);
        il_db_leave(set->db, !il_ok(&cx));
    }
    return il_finish(&cx, error);
}
