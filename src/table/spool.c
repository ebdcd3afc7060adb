/* Sources that no query can name: the host's rows, and a stored procedure's. A temporary table
 * stands for them, which lasts until the origin is closed. */
#include "table/origin.h"

#include "base/digest.h"
#include "db/tables.h"
#include "table/query.h"

static bool create_spool(il_origin *origin, il_columns columns)
{
    il_sql *sql = &origin->sql;
    if (!il_sql_has(sql, "spool_drop"))
        return il_fail(sql->cx, INCLOAD_ERROR_UNSUPPORTED,
                       "%s needs a temporary table, and this database's are not known",
                       origin->label);
    il_table spool =
        il_table_named(sql, NULL, il_format(sql->cx, "incload_spool_%s", il_nonce(sql->cx)));
    spool.columns = il_columns_copy(sql->cx, columns);
    IL_EACH (column, spool.columns)
        column->not_null = false;
    il_let(sql, "spool", spool.sql);
    il_let(sql, "definitions", il_definitions(sql, spool.columns));
    il_let_template(sql, "source", "$spool src");
    if (il_exec(sql, "CREATE TEMPORARY TABLE $spool ($definitions)"))
        origin->spool = spool;
    return il_ok(sql->cx);
}

void il_origin_close(il_origin *origin)
{
    if (origin->spool.sql)
        il_tidy_up(&origin->sql, "$spool_drop");
    origin->spool.sql = NULL;
}

bool il_origin_open_supplied(il_origin *origin, bool needs_sql, bool is_ordered)
{
    il_sql *sql = &origin->sql;
    const incload_source *source = origin->source;
    il_room room = {.index_width = 1, .table_width = source->declared.count + 4};
    origin->label = origin->identity = source->name;
    if (!source->declared.count)
        return il_fail(sql->cx, INCLOAD_ERROR_USAGE,
                       "%s has no columns; declare them with incload_source_declare_column",
                       source->name);
    origin->table.columns = il_columns_copy(sql->cx, source->declared);
    IL_EACH (column, origin->table.columns)
        column->type = sql->session->dialect->choose_type(sql, &column->type, room);
    il_let(sql, "src", "src");
    if (is_ordered) {
        origin->turn = il_own_column(sql, "incload_turn", (il_type){.kind = IL_INT, .size = 64});
        origin->turn.expr = "src.incload_turn";
    }
    if (needs_sql || source->filter || source->flag_column || source->computed)
        return create_spool(origin,
                            il_columns_plus(sql->cx, origin->table.columns,
                                            il_columns_of(is_ordered ? &origin->turn : NULL)));
    il_let_list(sql, "declared_columns", origin->table.columns);
    il_let_template(sql, "source", "(SELECT $declared_columns[$as_native(NULL) AS #]) src");
    return il_ok(sql->cx);
}

/* Binds $result to a statement that gives the procedure's rows, and $returned to its cursor, if it
 * answers with one. */
static bool call(il_origin *origin, il_sql *sql)
{
    il_rows answer;
    const char *names = "NULL";
    il_let(sql, "call", origin->call);
    il_let_template(sql, "result", "CALL $call");
    if (!il_sql_has(sql, "returned_cursor") || !il_query(sql, "CALL $call", &answer))
        return il_ok(sql->cx);
    for (size_t i = 0; i < answer.width; i++)
        names = il_join(sql->cx, names, ", ", il_quote_value(sql, il_rows_at(&answer, 0, i)));
    il_let(sql, "names", names);
    const char *cursor = il_query_text(sql, "$returned_cursor");
    if (!cursor)
        return il_fail(sql->cx, INCLOAD_ERROR_USAGE, "it opens no cursor");
    il_let_name(sql, "returned", cursor);
    il_let_value(sql, "returned_name", cursor);
    il_let_template(sql, "result", "$cursor_shape");
    return true;
}

/* The driver holds the whole result anyway, and the connection is not free until that is read. */
static bool copy_result(il_origin *origin, il_sql *sql)
{
    il_context *cx = sql->cx;
    il_odbc *odbc = &sql->session->odbc;
    il_columns columns = origin->spool.columns;
    il_form *forms = il_alloc(cx, columns.count, sizeof *forms);
    il_block block = {.columns = columns.count};
    for (size_t i = 0; forms && i < columns.count; i++)
        forms[i] = il_form_of(&columns.at[i].type);
    il_reader *reader =
        forms ? il_reader_open_of_width(cx, odbc, il_expand(sql, "$result"), forms, columns.count)
              : NULL;
    for (const il_value *row = NULL; reader && (row = il_reader_next(cx, reader)); block.rows++)
        for (size_t i = 0; i < columns.count; i++)
            il_block_add(&block, row[i]);
    il_reader_close(reader);
    if (il_block_failed(&block))
        il_record_memory(cx);
    il_let_list(sql, "columns", columns);
    il_prepared *insert = il_prepared_open(
        cx, odbc, il_expand(sql, "INSERT INTO $spool VALUES ($columns[?])"), columns.count);
    if (insert)
        il_prepared_run_rows(cx, insert, &block, 0, block.rows);
    il_prepared_close(insert);
    il_block_free(&block);
    return il_ok(cx);
}

static bool fill_spool(il_origin *origin, il_sql *sql)
{
    if (!il_sql_has(sql, "returned"))
        return il_exec(sql, "DELETE FROM $spool") && copy_result(origin, sql);
    il_let_value(sql, "body", il_expand(sql, "$drain_cursor"));
    return il_exec(sql, "DELETE FROM $spool") && il_exec(sql, "$run_block");
}

static bool describe_result(il_origin *origin, il_sql *sql)
{
    il_context *cx = sql->cx;
    il_odbc_list_result(cx, &sql->session->odbc, il_expand(sql, "$result"), &origin->table.columns);
    if (!origin->table.columns.count)
        return il_fail(cx, INCLOAD_ERROR_USAGE, "it returns no rows");
    IL_EACH (column, origin->table.columns) {
        column->type = sql->session->driver->type_of_result(cx, &column->type);
        column->not_null = false;
        if (!il_sql_has(sql, "returned") && il_type_has(&column->type, IL_WIDENED | IL_CAST))
            return il_fail(
                cx, INCLOAD_ERROR_UNSUPPORTED,
                "the driver cannot read its column %s exactly; cast it to DOUBLE or UNSIGNED",
                column->name);
    }
    return il_ok(cx);
}

/* A cursor lasts only as long as its transaction. */
static bool call_and(il_origin *origin, bool (*work)(il_origin *, il_sql *), bool keeps)
{
    il_sql sql = il_sql_within(&origin->sql);
    bool begins = !origin->db->in_transaction;
    bool ok = (!begins || il_db_begin(sql.cx, origin->db, IL_TO_READ)) && call(origin, &sql) &&
              work(origin, &sql);
    if (begins && !(keeps && il_db_commit(sql.cx, origin->db)))
        il_db_rollback(origin->db);
    return (ok && il_ok(sql.cx)) ||
           il_explain(sql.cx, il_format(sql.cx, "%s fails: ", origin->label), "");
}

bool il_origin_open_procedure(il_origin *origin)
{
    il_sql *sql = &origin->sql;
    origin->label = il_format(sql->cx, "the procedure %s", origin->source->procedure);
    origin->identity = origin->source->procedure;
    origin->call =
        il_query_embed(sql, origin->source->procedure, "NULL", "NULL", &origin->has_markers);
    il_let(sql, "src", "src");
    if (!sql->session->driver->type_of_result)
        return il_fail(
            sql->cx, INCLOAD_ERROR_UNSUPPORTED,
            "stored procedures are read on PostgreSQL, MariaDB and MySQL only; use a query");
    return call_and(origin, describe_result, false) && create_spool(origin, origin->table.columns);
}

bool il_origin_call(il_origin *origin)
{
    return !origin->call || call_and(origin, fill_spool, true);
}
