/* Installing a recorder, and bringing it up to date with its table.
 *
 * The view goes first and comes last, so where DDL commits as it goes, an installation that was cut
 * short is not taken for a sound one. */
#include "publish/recorder.h"

#include "base/digest.h"
#include "base/name.h"
#include "table/origin.h"

static const char *truth(bool value)
{
    return value ? "1 = 1" : "1 = 0";
}

const char *il_trigger_name(const il_recorder *recorder, const il_table *table, const char *suffix)
{
    il_sql sql = il_sql_within(&recorder->sql);
    il_let(&sql, "name", il_format(sql.cx, "%s_%s", recorder->changes.name, suffix));
    const char *schema = il_sql_has(&sql, "names_have_schemas") ? table->schema : NULL;
    return il_table_called(&sql, schema, il_expand(&sql, "$trigger_name")).sql;
}

const char *il_trigger_memo(const il_recorder *recorder, const il_table *table)
{
    il_context *cx = recorder->sql.cx;
    return il_format(cx, "@incload_%.32s",
                     il_digest_text(cx, il_join(cx, recorder->changes.sql, " ", table->sql)));
}

static il_sql trigger_scope(const il_recorder *recorder)
{
    static const char *const names[] = {"trigger_a_name", "trigger_b_name", "trigger_c_name",
                                        "trigger_d_name", "trigger_e_name", "trigger_f_name",
                                        "trigger_g_name"};
    static il_column any = {.name = ""};
    il_sql sql = il_sql_within(&recorder->sql);
    il_columns published = il_columns_copy(sql.cx, recorder->published);
    IL_EACH (column, published)
        column->expr = il_quote_value(&sql, il_format(sql.cx, ",%s", column->name));
    for (size_t i = 0; i < IL_COUNT(names); i++)
        il_let(&sql, names[i],
               il_trigger_name(recorder, &recorder->table, il_format(sql.cx, "%zu", i)));
    il_let_list(&sql, "published", published);
    il_let_list(&sql, "bounded", il_retype_bounds(recorder));
    il_let_list(&sql, "key", recorder->key);
    il_let_list(&sql, "identity", recorder->identity);
    il_let_list(&sql, "inserts", il_columns_of(recorder->keeps_inserts ? &any : NULL));
    il_let_list(&sql, "keyless", il_columns_of(recorder->key.count ? NULL : &any));
    il_let(&sql, "has_key", truth(recorder->key.count));
    il_let(&sql, "keeps_inserts", truth(recorder->keeps_inserts));
    il_let(&sql, "keeps_old", truth(recorder->keeps_old));
    il_let(&sql, "keeps_new", truth(recorder->keeps_new));
    il_let_name(&sql, "bare_table", recorder->table.name);
    il_let_name(&sql, "bare_changes", recorder->changes.name);
    il_let(&sql, "recorder", recorder->changes.sql);
    il_let(&sql, "numbers",
           il_table_called(&sql, recorder->changes.schema,
                           il_format(sql.cx, "%s_order", recorder->changes.name))
               .sql);
    il_let(&sql, "bury_rivals", "");
    il_let(&sql, "forget_rival", "");
    il_let_template(&sql, "record_mark",
                    "INSERT INTO $changes (incload_operation, incload_changed_at)"
                    " VALUES ($1, $change_time)");
    return sql;
}

il_columns il_recorder_columns(const il_recorder *recorder)
{
    il_columns plain = il_columns_copy(recorder->sql.cx, recorder->published);
    IL_EACH (column, plain)
        column->not_null = false;
    return plain;
}

static void create_change_table(il_recorder *recorder, il_sql *sql, il_script *script)
{
    il_column own[] = {il_change_column(sql, IL_CHANGE_LETTER),
                       il_change_column(sql, IL_CHANGE_TIME), il_change_column(sql, IL_CHANGE_USER),
                       il_change_column(sql, IL_CHANGE_NAMES)};
    il_let(sql, "definitions",
           il_definitions(sql, il_columns_plus(sql->cx, (il_columns){own, IL_COUNT(own)},
                                               il_recorder_columns(recorder))));
    il_script_add_if_known(script, sql, "$create_order");
    il_script_add(script, sql, "CREATE TABLE $changes ($order_column, $definitions)$table_options");
}

/* A column that is no longer published stays, with the changes that are yet to be read. */
static void follow_columns(il_recorder *recorder, il_sql *sql, il_script *script)
{
    il_table_describe(sql, &recorder->changes);
    il_columns wanted = il_recorder_columns(recorder);
    IL_EACH (column, wanted) {
        il_column *kept = NULL;
        il_name_match(sql->cx, recorder->changes.columns, column->name, "the change table", &kept);
        if (kept && !il_sql_has(sql, "names_have_schemas") &&
            !il_same_text(kept->name, column->name))
            kept = NULL; /* there, names that differ in case are two */
        il_let(sql, "definition", il_definitions(sql, il_columns_of(column)));
        if (!kept)
            il_script_add(script, sql, "$add_column($changes, $definition)");
        else if (il_sql_has(sql, "retype_a") &&
                 !il_same_text(kept->type.native, column->type.native))
            il_retype_script(sql, kept, column, script);
    }
}

/* The key's columns, each with the operator that its index knows. */
static il_columns key_with_equality(const il_recorder *recorder, const il_sql *sql)
{
    il_sql scope = il_sql_within(sql);
    il_columns key = il_columns_copy(sql->cx, recorder->key);
    IL_EACH (column, key) {
        il_let_value(&scope, "column", column->name);
        const char *own = column->type.home ? NULL : il_query_text(&scope, "$own_equality");
        column->expr = own ? own : "=";
    }
    return key;
}

/* A table that was renamed takes its triggers along. */
static void drop_triggers(const il_recorder *recorder, il_sql *sql, il_script *script)
{
    il_rows strays = {0};
    il_script_add_drops(script, recorder->sql.parent, recorder->id, "TRIGGER");
    if (il_sql_has(sql, "list_strays"))
        il_query(sql, "$list_strays", &strays);
    for (size_t row = 0; row < strays.count; row++)
        il_script_add_text(script, il_rows_at(&strays, row, 0));
}

static il_script write_triggers(const il_recorder *recorder, il_sql *sql)
{
    static const char *const macros[] = {"$trigger_a", "$trigger_b", "$trigger_c", "$trigger_d"};
    il_script script = {.cx = sql->cx};
    il_script triggers = {.cx = sql->cx};
    if (il_sql_has(sql, "list_rivals"))
        il_rivals_script(recorder, sql, &script, &triggers);
    if (il_sql_has(sql, "cascade_trigger"))
        il_cascades_script(recorder, sql, &triggers);
    if (il_sql_has(sql, "list_hurdles"))
        il_hurdles_script(recorder, sql, &triggers);
    if (il_sql_has(sql, "trigger_body")) {
        il_let(sql, "deferrable", truth(il_query_int(sql, "$key_is_deferrable")));
        il_let_list(sql, "sought", key_with_equality(recorder, sql));
        il_let_value(sql, "body", il_expand(sql, "$trigger_body"));
        il_script_add(&script, sql, "$create_recorder");
    }
    for (size_t i = 0; i < IL_COUNT(macros); i++)
        il_script_add_if_known(&triggers, sql, macros[i]);
    il_let_count(sql, "triggers", triggers.statements.count);
    script.statements = il_columns_plus(sql->cx, script.statements, triggers.statements);
    return script;
}

static void bind_description(const il_recorder *recorder, il_sql *sql, const il_script *triggers,
                             const char **definition)
{
    il_context *cx = sql->cx;
    il_buffer columns = {0};
    IL_EACH (column, recorder->published) {
        il_buffer_add_text(&columns, columns.length ? "\n" : "");
        il_buffer_add_text(&columns, il_recorder_describe(recorder, column));
    }
    const char *published = il_buffer_finish(cx, &columns);
    *definition = il_digest_text(cx, il_join(cx, published, "\n", il_script_text(triggers, sql)));
    il_let_value(sql, "columns", published);
    il_let_value(sql, "digest", *definition);
}

static void script_installation(il_recorder *recorder, il_sql *sql, const il_script *triggers,
                                il_script *script)
{
    bool existed = recorder->changes.exists;
    il_let_count(sql, "guards", (uint64_t)il_query_int(sql, "$count_guards"));
    il_script_add_if_known(script, sql, "$hold_writers");
    bool replaces = il_sql_has(sql, "replace_view");
    il_let_template(sql, "create_view", replaces ? "$replace_view" : "CREATE VIEW");
    if (!replaces)
        il_script_add(script, sql, "DROP VIEW IF EXISTS $watch");
    drop_triggers(recorder, sql, script);
    (existed ? follow_columns : create_change_table)(recorder, sql, script);
    script->statements = il_columns_plus(sql->cx, script->statements, triggers->statements);
    il_script_add_if_known(script, sql, "$drop_checker");
    il_script_add_if_known(script, sql, "$create_checker");
    il_let_template(sql, "checked", il_sql_has(sql, "create_checker") ? "$watch()" : "$is_sound");
    if (existed)
        il_script_add(script, sql, "$record_mark('R')");
    il_script_add_view(script, sql, "$create_view $watch",
                       "SELECT $format AS format, $digest AS definition,"
                       " $columns AS published, ($incarnation) AS incarnation,"
                       " CASE WHEN $checked THEN 1 ELSE 0 END AS is_sound,"
                       " CASE WHEN $keeps_old THEN 1 ELSE 0 END AS keeps_old,"
                       " CASE WHEN $keeps_new THEN 1 ELSE 0 END AS keeps_new");
}

bool il_recorder_script(il_recorder *recorder, il_script *script)
{
    il_sql sql = trigger_scope(recorder);
    il_watch watch;
    const char *definition = NULL;
    if (il_sql_has(&sql, "stays_in_schema") &&
        !il_same_text(recorder->table.schema, recorder->changes.schema))
        return il_fail(
            sql.cx, INCLOAD_ERROR_UNSUPPORTED,
            "a trigger on %s can write only to its own schema; make that the state schema",
            recorder->table.label);
    il_script triggers = write_triggers(recorder, &sql);
    bind_description(recorder, &sql, &triggers, &definition);
    if (!il_recorder_watch(recorder, &watch) ||
        (watch.is_sound && il_same_text(watch.definition, definition)) ||
        !il_check_followable(&sql, &recorder->table) || !il_table_probe(&sql, &recorder->changes))
        return false;
    script_installation(recorder, &sql, &triggers, script);
    return il_ok(sql.cx);
}
