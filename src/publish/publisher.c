/* The public change set object, and what a publisher does with it. */
#include "publish/set.h"

#include "base/name.h"
#include "state/layout.h"
#include "table/origin.h"

incload_change_set *incload_change_set_new(incload_db *db, const char *name)
{
    incload_change_set *set = il_object_new(sizeof *set);
    if (set) {
        set->db = il_object_attach(&set->object, db, "change set's connection");
        set->name = il_object_text(&set->object, name, "change set's name");
    }
    return set;
}

void incload_change_set_add_table(incload_change_set *set, incload_source *table,
                                  incload_values values)
{
    il_listed *listed = set ? il_listed_add(&set->object, &set->tables, table) : NULL;
    if (listed &&
        il_object_choice(&set->object, (int)values, 0, INCLOAD_VALUES_BOTH, "choice of values"))
        listed->values = values;
}

void incload_change_set_add_role(incload_change_set *set, const char *role)
{
    if (set)
        il_object_add_name(&set->object, &set->roles, role, "role");
}

void incload_change_set_free(incload_change_set *set)
{
    if (!il_object_release(set))
        return;
    il_listed_free(set->tables);
    incload_db_free(set->db);
    il_object_destroy(set);
}

/* The list of tables comes last, so that it proves that the rest exists. */
static const il_layout layouts[] = {
    {.name = "_windows",
     .key_width = 2,
     .fields = {{"table_id", IL_FIELD_WORD},
                {"first_id", IL_FIELD_COUNT},
                {"last_id", IL_FIELD_COUNT},
                {"window_number", IL_FIELD_COUNT}}},
    {.name = "_subscribers",
     .key_width = 2,
     .fields = {{"subscriber_id", IL_FIELD_WORD},
                {"table_id", IL_FIELD_WORD},
                {"subscriber", IL_FIELD_TEXT},
                {"nonce", IL_FIELD_WORD},
                {"settled", IL_FIELD_COUNT},
                {"low", IL_FIELD_COUNT},
                {"high", IL_FIELD_COUNT}}},
    {.name = "_tables",
     .key_width = 1,
     .fields = {{"table_id", IL_FIELD_WORD},
                {"source_schema", IL_FIELD_TEXT},
                {"source_table", IL_FIELD_TEXT},
                {"last_window", IL_FIELD_COUNT}}},
};

typedef struct il_granting {
    il_script *script;
    il_names roles;
} il_granting;

static void grant(il_script *script, const il_sql *sql, il_names roles, const char *template)
{
    il_sql scope = il_sql_within(sql);
    for (size_t i = 0; i < roles.count && il_sql_has(sql, "grantee"); i++) {
        const char *role = roles.at[i];
        const char *at = il_sql_has(sql, "accounts_have_hosts") ? strrchr(role, '@') : NULL;
        role = at ? il_copy_bytes(sql->cx, role, (size_t)(at - role)) : role;
        il_let_name(&scope, "role", il_name_unquote(sql->cx, role));
        il_let_name(&scope, "host", at ? il_name_unquote(sql->cx, at + 1) : "%");
        il_script_add(script, &scope, template);
    }
}

/* A subscriber extends and purges through any table of the set, so it needs them all. */
static bool grant_table(il_recorder *recorder, void *self)
{
    il_granting *granting = self;
    grant(granting->script, &recorder->sql, granting->roles,
          "GRANT SELECT, DELETE ON $changes TO $grantee");
    grant(granting->script, &recorder->sql, granting->roles, "GRANT SELECT ON $watch TO $grantee");
    return true;
}

static bool script_table(il_set *set, const il_listed *listed, il_granting *granting,
                         bool set_exists)
{
    il_context *cx = set->sql.cx;
    il_origin origin;
    il_recorder recorder;
    if (!il_object_check(cx, listed->table) ||
        !il_origin_open(&origin, cx, listed->table, set->db, (il_partition){0}))
        return false;
    if (origin.filter || origin.flag)
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "every row of %s is published; give the filter or flag to a pipeline",
                       origin.label);
    il_set_recorder(set, &origin.table, &recorder);
    recorder.key = recorder.identity = origin.table.key;
    IL_EACH (column, origin.table.columns)
        if (il_origin_chosen(&origin, column) || il_columns_find(recorder.key, column->name))
            il_columns_add(cx, &recorder.published, column);
    recorder.keeps_inserts = true;
    recorder.keeps_old = listed->values != INCLOAD_VALUES_NEW;
    recorder.keeps_new = listed->values != INCLOAD_VALUES_OLD;
    il_recorder_script(&recorder, granting->script);
    if (set_exists && il_has_row(&recorder.sql, "SELECT 1 FROM $tables WHERE table_id = $table_id"))
        return true;
    il_script_add(granting->script, &recorder.sql,
                  "INSERT INTO $tables (table_id, source_schema, source_table, last_window)"
                  " VALUES ($table_id, $schema_name, $table_name, 0)");
    return grant_table(&recorder, granting) && il_ok(cx);
}

static bool write_script(il_set *set, const incload_change_set *object, il_script *script)
{
    il_sql *sql = &set->sql;
    il_granting granting = {script, object->roles};
    bool exists = il_set_exists(set);
    *script = (il_script){.cx = sql->cx};
    if (!exists && !object->tables)
        return il_fail(sql->cx, INCLOAD_ERROR_USAGE,
                       "the change set has no table; add one with incload_change_set_add_table");
    for (size_t i = 0; !exists && i < IL_COUNT(layouts); i++) {
        il_table table = il_set_table(set, layouts[i].name);
        il_lay_out(sql, &layouts[i], &table);
        il_script_add_table(script, sql, &table);
    }
    for (const il_listed *listed = object->tables; listed; listed = listed->next)
        if (!script_table(set, listed, &granting, exists))
            return false;
    if (il_sql_has(sql, "grant_schema"))
        grant(script, sql, object->roles, "$grant_schema");
    grant(script, sql, object->roles, "GRANT SELECT, UPDATE ON $tables TO $grantee");
    grant(script, sql, object->roles, "GRANT SELECT, INSERT, DELETE ON $windows TO $grantee");
    grant(script, sql, object->roles,
          "GRANT SELECT, INSERT, UPDATE, DELETE ON $subscribers TO $grantee");
    return !exists || il_set_each(set, "1 = 1", grant_table, &granting);
}

static bool publish(il_set *set, const void *object)
{
    il_turn turn;
    il_script script;
    if (il_turn_begin(&turn, set->sql.cx, set->db, set->id) && write_script(set, object, &script) &&
        !il_script_run(&script, &set->sql) && il_failed_with(script.cx, INCLOAD_ERROR_DATABASE))
        il_explain(script.cx, "cannot publish: ",
                   "; if this user lacks a right,"
                   " have the tables' owner run the script of incload_change_set_get_sql");
    return il_turn_end(&turn);
}

incload_status incload_change_set_publish(incload_change_set *set, incload_error **error)
{
    return il_set_serve(set, set, publish, set, error);
}

typedef struct text_request {
    const incload_change_set *object;
    char **text;
} text_request;

static bool export_script(il_set *set, const void *self)
{
    const text_request *request = self;
    il_script script;
    return write_script(set, request->object, &script) &&
           il_string_export(set->sql.cx, request->text, il_script_text(&script, &set->sql));
}

incload_status incload_change_set_get_sql(char **sql, incload_change_set *set,
                                          incload_error **error)
{
    *sql = NULL;
    return il_set_serve(set, set, export_script, &(text_request){set, sql}, error);
}

static bool drop(il_set *set, const void *unused)
{
    il_turn turn;
    il_script script = {.cx = set->sql.cx};
    (void)unused;
    if (il_turn_begin(&turn, script.cx, set->db, set->id)) {
        il_script_add_drops(&script, &set->sql, set->id, NULL);
        il_script_run(&script, &set->sql);
    }
    return il_turn_end(&turn);
}

incload_status incload_change_set_drop(incload_change_set *set, incload_error **error)
{
    return il_set_serve(set, set, drop, NULL, error);
}

typedef struct status_request {
    incload_row_callback callback;
    void *context;
} status_request;

static bool add_backlog(il_recorder *recorder, void *query)
{
    return il_expand_into(
        query, &recorder->sql,
        " UNION ALL SELECT s.subscriber_id, w.last_id - w.first_id + 1, c.incload_changed_at"
        "  FROM $subscribers s JOIN $windows w ON w.table_id = s.table_id"
        " AND w.window_number > s.low"
        "  JOIN $changes c ON c.incload_order = w.first_id WHERE s.table_id = $table_id"
        " UNION ALL SELECT s.subscriber_id, r.last_id - r.first_id + 1, c.incload_changed_at"
        "  FROM $subscribers s CROSS JOIN ($islands($unassigned)) r"
        "  JOIN $changes c ON c.incload_order = r.first_id WHERE s.table_id = $table_id");
}

static bool read_status(il_set *set, const void *self)
{
    const status_request *request = self;
    il_sql *sql = &set->sql;
    il_buffer backlogs = {0};
    il_rows rows = {0};
    if (!request->callback)
        return il_fail(sql->cx, INCLOAD_ERROR_USAGE, "the callback is NULL");
    if (il_set_require(set))
        il_set_each(set, "1 = 1", add_backlog, &backlogs);
    il_let(sql, "backlogs", il_buffer_finish(sql->cx, &backlogs));
    il_query(sql,
             "SELECT (SELECT MIN(subscriber) FROM $subscribers WHERE subscriber_id = waiting.id)"
             "         AS subscriber, $text(SUM(changes)) AS backlog,"
             "       $text($without_zone(MIN(changed_at))) AS oldest_change"
             "  FROM (SELECT subscriber_id AS id, 0 AS changes, NULL AS changed_at"
             "          FROM $subscribers$backlogs) waiting GROUP BY id ORDER BY 1",
             &rows);
    for (size_t row = 0; row < rows.count; row++)
        request->callback(request->context, rows.width, rows.names, rows.cells + row * rows.width);
    return il_ok(sql->cx);
}

incload_status incload_change_set_read_status(incload_change_set *set,
                                              incload_row_callback callback, void *context,
                                              incload_error **error)
{
    return il_set_serve(set, set, read_status, &(status_request){callback, context}, error);
}
