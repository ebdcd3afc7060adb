#include "publish/recorder.h"

#include "base/digest.h"

enum { FORMAT = 1 };

void il_recorder_open(il_recorder *recorder, const il_sql *sql, incload_db *db,
                      const il_table *table, const il_table *changes, const char *id)
{
    *recorder = (il_recorder){.db = db,
                              .sql = il_table_scope(sql, table),
                              .id = id,
                              .table = *table,
                              .changes = *changes};
    il_sql *own = &recorder->sql;
    const char *watch = il_format(own->cx, "%s_watch", changes->name);
    il_let(own, "table", table->sql);
    il_let(own, "changes", changes->sql);
    il_let(own, "watch", il_table_called(own, changes->schema, watch).sql);
    il_let_value(own, "id", id);
    il_let_count(own, "format", FORMAT);
    if (!il_sql_has(own, "happened"))
        il_let(own, "happened", "1 = 1");
    il_spans_bind(own);
}

bool il_check_followable(const il_sql *sql, const il_table *table)
{
    il_sql scope = il_table_scope(sql, table);
    return il_query_int(&scope, "$is_followable") ||
           il_fail(sql->cx, INCLOAD_ERROR_UNSUPPORTED,
                   "%s is a view, has tables that inherit from it, or has no transactions, so its "
                   "changes cannot be followed; follow the tables behind it, or use a watermark",
                   table->label);
}

bool il_check_no_row_is_hidden(const il_sql *sql, const il_table *table)
{
    il_sql scope = il_table_scope(sql, table);
    if (!il_sql_has(sql, "hides_rows") || !il_query_int(&scope, "$hides_rows"))
        return il_ok(sql->cx);
    return il_fail(
        sql->cx, INCLOAD_ERROR_UNSUPPORTED,
        "row-level security hides rows of %s from this user, but not their changes; use a "
        "watermark or an image, or a user who sees every row",
        table->label);
}

bool il_recorder_watch(il_recorder *recorder, il_watch *watch)
{
    enum { VERSION, DEFINITION, COLUMNS, INCARNATION, SOUND, KEEPS_OLD, KEEPS_NEW };
    il_sql *sql = &recorder->sql;
    il_table view = il_table_called(sql, recorder->changes.schema,
                                    il_format(sql->cx, "%s_watch", recorder->changes.name));
    il_rows row = {0};
    if (il_table_probe(sql, &view) && view.exists)
        il_query(sql,
                 "SELECT format, definition, published, incarnation, is_sound, keeps_old, keeps_new"
                 " FROM $watch",
                 &row);
    *watch = (il_watch){.definition = il_rows_at(&row, 0, DEFINITION),
                        .columns = il_rows_at(&row, 0, COLUMNS),
                        .incarnation = il_rows_at(&row, 0, INCARNATION),
                        .is_sound = il_rows_int(&row, 0, SOUND) != 0,
                        .keeps_old = il_rows_int(&row, 0, KEEPS_OLD) != 0,
                        .keeps_new = il_rows_int(&row, 0, KEEPS_NEW) != 0};
    if (il_rows_int(&row, 0, VERSION) > FORMAT)
        il_record(sql->cx, INCLOAD_ERROR_STATE,
                  "%s has a newer format than this library knows; upgrade libincload",
                  recorder->changes.label);
    return il_ok(sql->cx);
}

static bool ask_to_republish(const il_recorder *recorder, const char *reason)
{
    return il_fail(recorder->sql.cx, INCLOAD_ERROR_STATE,
                   "%s was altered since it was published (%s); republish it with "
                   "incload_change_set_publish",
                   recorder->table.label, reason);
}

bool il_recorder_list_published(il_recorder *recorder, const il_watch *watch, il_columns *columns)
{
    il_context *cx = recorder->sql.cx;
    const char *lines = il_format(cx, "\n%s\n", watch->columns ? watch->columns : "");
    size_t unmatched = 0;
    for (const char *at = lines + 1; *at; at++)
        unmatched += *at == '\n';
    *columns = (il_columns){0};
    IL_EACH (column, recorder->table.columns) {
        if (!strstr(lines, il_format(cx, "\n%s\n", il_recorder_describe(recorder, column))))
            continue;
        il_columns_add(cx, columns, column);
        unmatched--;
    }
    if (!watch->is_sound)
        return ask_to_republish(recorder, "its triggers are missing, or its keys are others");
    return unmatched
               ? ask_to_republish(recorder, "a column or its key was dropped, renamed or changed")
               : il_ok(cx);
}

const char *il_recorder_describe(const il_recorder *recorder, const il_column *column)
{
    il_context *cx = recorder->sql.cx;
    return il_digest_text(cx,
                          il_format(cx, "%s\n%s\n%d", column->name, column->type.native,
                                    il_columns_find(recorder->table.key, column->name) != NULL));
}

bool il_recorder_survey(il_recorder *recorder, il_spans spans, il_survey *survey)
{
    enum { ROWS, INSERTS, DELETES, FIRST, LAST, TRUNCATES, RELOADS, MISFIT };
    il_sql sql = il_sql_within(&recorder->sql);
    *survey = (il_survey){0};
    il_let_template(&sql, "tally", "SUM(CASE WHEN incload_operation = $1 THEN 1 ELSE 0 END)");
    while (spans.count && il_ok(sql.cx)) {
        il_rows row;
        il_let(&sql, "wanted", il_spans_condition(&sql, il_spans_take(&spans), "incload_order"));
        il_query(
            &sql,
            "SELECT COUNT(*), $tally('I'), $tally('D'), MIN(incload_order), MAX(incload_order),"
            "       $tally('T'), $tally('R'),"
            "       MAX(CASE WHEN incload_operation = 'R' THEN incload_changed END)"
            "  FROM $changes c WHERE $wanted AND $happened",
            &row);
        if (!il_rows_int(&row, 0, ROWS))
            continue;
        survey->first = survey->rows ? survey->first : il_rows_int(&row, 0, FIRST);
        survey->last = il_rows_int(&row, 0, LAST);
        survey->rows += il_rows_int(&row, 0, ROWS);
        survey->growth += il_rows_int(&row, 0, INSERTS) - il_rows_int(&row, 0, DELETES);
        survey->deletes |= il_rows_int(&row, 0, DELETES) > 0;
        survey->truncates |= il_rows_int(&row, 0, TRUNCATES) > 0;
        survey->asks_reload |= il_rows_int(&row, 0, RELOADS) > 0;
        survey->misfit = survey->misfit ? survey->misfit : il_rows_at(&row, 0, MISFIT);
    }
    return il_ok(sql.cx);
}

/* To find the end of a range, InnoDB locks the row after it, whose writer may be open for hours. So
 * each range stops before its own last row, which is then deleted by its number. */
bool il_recorder_forget(il_recorder *recorder, il_spans spans)
{
    il_sql sql = il_sql_within(&recorder->sql);
    while (spans.count && il_ok(sql.cx)) {
        il_spans some = il_spans_take(&spans);
        il_let(
            &sql, "starts",
            il_spans_list(&sql, some, "incload_order >= $first AND incload_order < $last", " OR "));
        il_let(&sql, "ends", il_spans_list(&sql, some, "SELECT $last AS id", " UNION ALL "));
        il_let(&sql, "bounds", il_spans_bounds(&sql, some, "incload_order"));
        il_exec(&sql, "$delete_changes($bounds AND $starts)");
        il_exec(&sql, "$delete_listed_changes($ends)");
    }
    return il_ok(sql.cx);
}
