/* Installing an image, building its increments, and syncing them. */
#include "capture/image.h"

#include "base/digest.h"
#include "state/layout.h"

static il_table own_table(il_image *image, const char *role)
{
    il_context *cx = image->source.cx;
    const char *about = il_format(cx, "%s_%s", role, image->follower.reading->origin->table.name);
    return il_table_called(&image->source, image->schema,
                           il_installed_name(cx, about, image->id, ""));
}

/* A related table's old values of the join tell which rows have lost their partner. */
static void choose_recorded(il_image *image, const il_reading *reading)
{
    il_recorder *recorder = &image->recorder;
    const il_origin *origin = reading->origin;
    il_columns partition = il_columns_of((il_column *)origin->partitioned_by);
    recorder->key =
        reading->key.count
            ? il_columns_plus(reading->cx, reading->key,
                              il_columns_among(reading->cx, partition, origin->table.key))
            : origin->table.key;
    recorder->published = recorder->identity = il_columns_plus(
        reading->cx, recorder->key, il_columns_minus(reading->cx, reading->joins, recorder->key));
    recorder->keeps_inserts = il_sql_has(&recorder->sql, "truncates_silently");
}

static bool choose_version(il_image *image, il_reading *reading)
{
    const char *named = reading->capture->image.modification_number;
    const il_column *number =
        named ? il_origin_column(reading->origin, named, "modification number") : NULL;
    bool is_hashed = il_sql_has(&image->sql, "row_digest");
    il_cursor_bind_digested(&image->cursor);
    image->version = il_own_column(&image->sql, "incload_version",
                                   is_hashed ? (il_type){.kind = IL_INT, .size = 64}
                                             : (il_type){.kind = IL_TEXT});
    image->version.expr = number ? number->expr : il_expand(&image->sql, "$row_print");
    if (number)
        image->version.type = number->type;
    il_let(&image->sql, "version", image->version.expr);
    return il_ok(reading->cx);
}

static il_column stamp_column(il_image *image)
{
    il_column stamp =
        il_own_column(&image->sql, "incload_stamp", (il_type){.kind = IL_TEXT, .size = 64});
    if (image->cursor.form == IL_CURSOR_MOMENT)
        stamp.type = image->cursor.column->type;
    stamp.expr = il_expand(&image->sql, "$cursor");
    return stamp;
}

bool il_image_name(il_image *image, il_reading *reading, const char *id)
{
    il_context *cx = reading->cx;
    il_sql *sql = &image->sql;
    il_table table = reading->origin->table;
    image->id = id;
    if (!il_source_scope(&image->source, cx, reading->origin->db, &image->schema))
        return false;
    il_table deleted = own_table(image, "d");
    table.columns = il_origin_stored(reading->origin);
    il_recorder_open(&image->recorder, &image->source, reading->origin->db, &table, &deleted, id);
    choose_recorded(image, reading);
    if (!image->recorder.key.count)
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "an image needs a key, and %s has none; name its columns with "
                       "incload_strategy_add_key",
                       table.label);
    *sql = il_sql_within(&image->cursor.sql);
    il_let(sql, "table", table.sql);
    il_let(sql, "changes", deleted.sql);
    il_let(sql, "delivered", own_table(image, "r").sql);
    il_let(sql, "increment", own_table(image, "i").sql);
    il_let(sql, "control", own_table(image, "image").sql);
    il_let_list(sql, "key", image->recorder.key);
    if (!choose_version(image, reading))
        return false;
    il_column marks[] = {stamp_column(image), image->version};
    il_let_list(sql, "marks", il_columns_copy(cx, (il_columns){marks, IL_COUNT(marks)}));
    il_let_template(
        sql, "matches",
        "$key[$1.# = $expr][ AND ] AND CASE $marks[WHEN $differs($1.#, $expr) THEN 0 ][]ELSE 1 END = 1");
    return il_ok(cx);
}

static void script_view(il_image *image, il_script *script)
{
    const il_reading *reading = image->follower.reading;
    const char *named = reading->capture->image.view;
    il_sql sql = il_sql_within(&image->sql);
    il_columns shown = {0};
    IL_EACH (column, image->recorder.table.columns)
        if (il_origin_chosen(reading->origin, column) ||
            il_columns_find(image->recorder.key, column->name))
            il_columns_add(sql.cx, &shown, column);
    il_let_list(&sql, "shown", shown);
    il_let(&sql, "view",
           named ? il_view_called(&sql, image->schema, named) : own_table(image, "increment").sql);
    il_let(&sql, "shower", own_table(image, "i").sql);
    if (il_sql_has(&sql, "increment_function")) {
        il_let_value(&sql, "body", il_expand(&sql, "$increment_body"));
        il_script_add(script, &sql, "$increment_function");
    }
    il_let_name(&sql, "schema", image->schema);
    il_script_add_view(script, &sql, "CREATE VIEW $view", "$increment_view");
}

static il_script script_images(il_image *image)
{
    il_sql *sql = &image->sql;
    il_script script = {.cx = sql->cx};
    il_column marks[] = {stamp_column(image), image->version};
    il_column operation =
        il_own_column(sql, "incload_operation", (il_type){.kind = IL_TEXT, .size = 1});
    il_table tables[] = {own_table(image, "r"), own_table(image, "i")};
    tables[0].key = image->recorder.key;
    tables[1].key = il_columns_plus(sql->cx, il_columns_of(&operation), image->recorder.key);
    for (size_t i = 0; i < IL_COUNT(tables); i++) {
        tables[i].columns =
            il_columns_plus(sql->cx, tables[i].key, (il_columns){marks, IL_COUNT(marks)});
        il_script_add_text(&script, il_table_ddl(sql, &tables[i]));
    }
    script_view(image, &script);
    return script;
}

/* The control table comes last, so that it proves that the rest exists. */
static bool install(il_image *image, const il_script *images, const char *definition)
{
    static const il_layout layout = {.fields = {{"definition", IL_FIELD_WORD},
                                                {"built", IL_FIELD_WORD},
                                                {"synced", IL_FIELD_WORD}}};
    il_sql *sql = &image->sql;
    il_script script = {.cx = sql->cx};
    il_table control = own_table(image, "image");
    il_lay_out(sql, &layout, &control);
    il_let_value(sql, "definition", definition);
    if (!il_image_drop(image))
        return false;
    il_recorder_script(&image->recorder, &script);
    script.statements = il_columns_plus(sql->cx, script.statements, images->statements);
    il_script_add_text(&script, il_table_ddl(sql, &control));
    il_script_add(&script, sql, "INSERT INTO $control (definition) VALUES ($definition)");
    return il_script_run(&script, sql) ||
           il_explain(
               sql->cx,
               il_format(sql->cx, "cannot install the image of %s: ", image->recorder.table.label),
               "; it takes the right to create tables and views in the source, and triggers on the table, which on PostgreSQL only its owner has");
}

bool il_image_ensure(il_image *image, const char **built, const char **synced)
{
    il_sql *sql = &image->sql;
    il_script images = script_images(image);
    il_table control = own_table(image, "image");
    il_rows row = {0};
    il_watch watch;
    il_turn turn;
    il_let_list(sql, "recorded", image->recorder.published);
    const char *definition =
        il_digest_text(sql->cx, il_join(sql->cx, il_script_text(&images, sql), "\n",
                                        il_expand(sql, "$recorded[# $type] $marks[$expr]")));
    if (il_table_probe(sql, &control) && control.exists)
        il_query(sql, "SELECT definition, built, synced FROM $control", &row);
    if (!il_recorder_watch(&image->recorder, &watch))
        return false;
    if (!watch.is_sound || !il_same_text(definition, il_rows_at(&row, 0, 0))) {
        row = (il_rows){0};
        image->is_missing = image->follower.reading->is_dry;
        if (image->is_missing)
            return true;
        if (il_turn_begin(&turn, sql->cx, image->recorder.db, image->id))
            install(image, &images, definition);
        if (il_turn_end(&turn))
            il_recorder_watch(&image->recorder, &watch);
    }
    il_follower_compare(&image->follower, watch.incarnation);
    *built = il_rows_at(&row, 0, 1);
    *synced = il_rows_at(&row, 0, 2);
    return il_ok(sql->cx);
}

bool il_image_drop(il_image *image)
{
    il_script script = {.cx = image->source.cx};
    il_script_add_drops(&script, &image->source, image->id, NULL);
    return il_script_run(&script, &image->source);
}

void il_image_bind_floor(il_image *image, const char *floor)
{
    il_sql *sql = &image->sql;
    il_let(sql, "near", il_cursor_near(&image->cursor, floor));
    il_let(sql, "from_floor", il_cursor_from(&image->cursor, floor));
    il_let_template(sql, "is_recent", "$near AND ($from_floor OR $cursor IS NULL)");
    il_let_template(sql, "is_new",
                    "NOT EXISTS (SELECT 1 FROM $delivered incload_r WHERE $matches(incload_r))");
    il_let_template(sql, "is_pending", "$within AND $is_recent AND $is_new");
}

static bool analyze(il_image *image, const char *table)
{
    il_sql sql = il_sql_within(&image->sql);
    il_let_template(&sql, "stage", table);
    il_let_template(&sql, "analyzed", "$key");
    return !il_sql_has(&sql, "tune_merge") || il_exec(&sql, "$tune_merge; $analyze");
}

/* A key in the delete image is looked at again: it is a delete only if no row has it now. The
 * deletes come first, so that a row which returns between the two statements is not missed by both.
 */
static bool add_deleted_keys(il_sql *sql, il_spans deletes)
{
    il_let_template(
        sql, "is_unlisted",
        "NOT EXISTS (SELECT 1 FROM $increment incload_i WHERE incload_i.incload_operation = $1"
        " AND $key[incload_i.# = $2.#][ AND ])");
    il_let_template(sql, "was",
                    "($key[$expr]) IN (SELECT $key[incload_d.#] FROM $changes incload_d"
                    " WHERE $wanted AND incload_d.incload_operation = $1)");
    while (deletes.count && il_ok(sql->cx)) {
        il_let(sql, "wanted",
               il_spans_condition(sql, il_spans_take(&deletes), "incload_d.incload_order"));
        il_exec(
            sql,
            "INSERT INTO $increment (incload_operation, $key)"
            " SELECT DISTINCT 'D', $key[incload_d.#] FROM $changes incload_d"
            "  WHERE $wanted AND incload_d.incload_operation = 'D' AND $is_unlisted('D', incload_d)"
            "    AND NOT EXISTS (SELECT 1 FROM $source WHERE $key[$expr = incload_d.#"
            " AND NOT ($differs($expr, incload_d.#))][ AND ])");
        il_exec(sql, "$add_puts $within AND $is_unlisted('U', $src) AND $was('D')");
        il_exec(sql, "$add_puts $within AND $is_unlisted('U', $src) AND $was('I') AND $is_new");
    }
    return il_ok(sql->cx);
}

bool il_image_build(il_image *image, const il_increment *increment)
{
    il_sql sql = il_sql_within(&image->sql);
    il_turn turn;
    il_let_value(&sql, "name", increment->name);
    il_let_template(&sql, "add_puts",
                    "INSERT INTO $increment (incload_operation, $key, $marks)"
                    " SELECT 'U', $key[$expr], $marks[$expr] FROM $source WHERE");
    if (il_turn_begin(&turn, sql.cx, image->recorder.db, image->id) &&
        il_exec(&sql, "DELETE FROM $increment") &&
        il_exec(&sql, increment->is_whole ? "$add_puts $within AND $is_recent"
                                          : "$add_puts $is_pending") &&
        analyze(image, "$increment") &&
        (increment->is_whole || add_deleted_keys(&sql, increment->deletes)))
        il_exec(&sql, "UPDATE $control SET built = $name");
    return il_turn_end(&turn);
}

static bool move_increment(il_image *image, il_sql *sql, const il_increment *increment)
{
    il_let(sql, "floor", il_cursor_bound(&image->cursor, increment->floor));
    il_let_template(sql, "changed", "$delivered");
    il_let_template(sql, "joined", "$increment $s");
    il_let_template(sql, "joined_on", "$key[$delivered.# = $s.#][ AND ]");
    il_let(sql, "joined_where", il_expand(sql, "$s.incload_operation IN ('D', 'U')"));
    il_let_list(sql, "joined_key", image->recorder.key);
    return il_exec(sql, increment->is_whole ? "DELETE FROM $delivered" : "$delete_joined") &&
           il_exec(sql, "DELETE FROM $delivered WHERE incload_stamp < $floor") &&
           il_exec(
               sql,
               "INSERT INTO $delivered ($key, $marks) SELECT $key, $marks FROM $increment"
               " WHERE incload_operation = 'U' AND (incload_stamp >= $floor OR incload_stamp IS NULL)") &&
           analyze(image, "$delivered") && il_recorder_forget(&image->recorder, increment->deletes);
}

bool il_image_sync(il_image *image, const il_increment *increment)
{
    il_sql sql = il_sql_within(&image->sql);
    il_turn turn;
    uint64_t is_ours = 0;
    il_let_value(&sql, "name", increment->name);
    if (il_turn_begin(&turn, sql.cx, image->recorder.db, image->id) &&
        il_exec_counted(&sql, "UPDATE $control SET synced = built WHERE built = $name", &is_ours) &&
        is_ours)
        move_increment(image, &sql, increment);
    return il_turn_end(&turn);
}
