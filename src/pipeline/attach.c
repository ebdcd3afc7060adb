/* A first load from one database file into another, by the target's connection alone. */
#include "pipeline/load.h"

static bool is_own_file(const incload_db *db)
{
    return db->connection && db->fingerprint && !db->customized;
}

bool il_load_can_attach(const il_load *load)
{
    const il_origin *origin = &load->origin;
    const incload_pipeline *pipeline = load->pipeline;
    bool is_plain_table = origin->table.exists && !origin->filter && !origin->flag &&
                          !origin->partition && !origin->computed.count &&
                          !il_origin_is_followed(origin);
    return load->source_db != load->target.db && il_sql_has(&origin->sql, "attach") &&
           il_sql_has(&load->target.sql, "attach") && is_own_file(load->source_db) &&
           is_own_file(load->target.db) && is_plain_table &&
           il_same_text(origin->table.schema, origin->db->schema) &&
           pipeline->lane == INCLOAD_LANE_AUTO && !pipeline->transform && !pipeline->reject_limit &&
           load->target.is_empty && !load->target.is_virtual && !load->compares &&
           load->reading.first == &load->reading && !load->next;
}

/* It starts to read at once, and keeps that snapshot for the rest of its transaction. */
bool il_load_attach(il_load *load)
{
    il_sql sql = il_sql_within(&load->target.sql);
    if (!il_load_can_attach(load) || load->source_db->in_transaction ||
        il_has_row(&load->origin.sql, "$names_own_schema"))
        return il_ok(load->cx);
    const char *version = il_query_text(&load->origin.sql, "$file_version");
    il_let_value(&sql, "file", load->source_db->fingerprint);
    load->is_attached = il_exec(&sql, "$attach");
    load->attached_version = il_query_text(&sql, "$read_attached") ? version : NULL;
    return il_forgive_refusal(load->cx);
}

/* The two snapshots are one if nothing was committed from before the first until after the second.
 */
bool il_load_read_attached(il_load *load, il_transfer *transfer)
{
    il_sql sql = il_sql_within(&load->target.sql);
    il_columns columns = il_columns_copy(load->cx, transfer->select.columns);
    if (!load->attached_version || load->reading.plan.parts ||
        !il_same_text(transfer->select.where, "1 = 1") ||
        !il_same_text(load->attached_version, il_query_text(&load->origin.sql, "$file_version")))
        return false;
    IL_EACH (column, columns) {
        const il_column *stored = load->origin.table.columns.at;
        while (!il_same_text(stored->expr, column->expr))
            stored++;
        column->expr = il_expand_for(&sql, stored, "src.#");
    }
    il_let_name(&sql, "table", load->origin.table.name);
    transfer->source = load->target.db;
    transfer->select = (il_select){
        .from = il_expand(&sql, "$attached.$table src"), .where = "1 = 1", .columns = columns};
    return il_ok(load->cx);
}

void il_load_detach(il_load *load)
{
    il_context cx = {0};
    il_sql sql = il_sql_within(&load->target.sql);
    sql.cx = &cx;
    if (load->is_attached && !il_exec(&sql, "$detach"))
        load->target.db->suspect = true;
    il_context_clear(&cx);
}
