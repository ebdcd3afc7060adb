/* A load from one database file into another, by the target's connection alone. */
#include "pipeline/load.h"

static bool is_own_file(const incload_db *db)
{
    return db->connection && db->fingerprint && !db->customized;
}

bool il_load_can_attach(const il_load *load)
{
    const il_origin *origin = &load->origin;
    const incload_pipeline *pipeline = load->pipeline;
    bool is_plain_table = origin->table.exists && !origin->filter && !pipeline->capture->related &&
                          !origin->partition && !origin->computed.count &&
                          !il_origin_is_followed(origin);
    return load->source_db != load->target.db && il_sql_has(&origin->sql, "attach") &&
           il_sql_has(&load->target.sql, "attach") && is_own_file(load->source_db) &&
           is_own_file(load->target.db) && is_plain_table &&
           il_same_text(origin->table.schema, origin->db->schema) &&
           pipeline->lane == INCLOAD_LANE_AUTO && !pipeline->transform && !pipeline->reject_limit &&
           !load->target.is_virtual && !load->compares && load->reading.first == &load->reading &&
           !load->next;
}

/* It starts to read at once, and keeps that snapshot for the rest of its transaction. So it must
 * not hold up the source's writers for the length of a merge. */
bool il_load_attach(il_load *load)
{
    il_sql sql = il_sql_within(&load->target.sql);
    if (!il_load_can_attach(load) || load->source_db->in_transaction ||
        !(load->target.is_empty || il_query_int(&load->origin.sql, "$lets_writers_pass")) ||
        il_has_row(&load->origin.sql, "$names_own_schema"))
        return il_ok(load->cx);
    const char *version = il_query_text(&load->origin.sql, "$file_version");
    il_let_value(&sql, "file", load->source_db->fingerprint);
    load->is_attached = il_exec(&sql, "$attach");
    load->attached_version = il_query_text(&sql, "$read_attached") ? version : NULL;
    return il_forgive_refusal(load->cx);
}

/* Else a snapshot is better sifted by its digests. */
static bool has_comparable_keys(const il_load *load)
{
    IL_EACH (column, load->merge.key)
        if (!il_type_fits(&il_columns_find(load->target.read, column->name)->type, &column->type))
            return false;
    return il_merge_has_distinct_keys(&load->merge);
}

/* To the target's connection, the source's schema is its own. */
static bool names_schema(il_load *load, const char *where)
{
    return strstr(where, il_quote_name(&load->origin.sql, load->origin.table.schema)) != NULL;
}

/* The two snapshots are one if nothing was committed from before the first until after the second.
 */
bool il_load_read_attached(il_load *load, il_transfer *transfer)
{
    il_sql sql = il_sql_within(&load->target.sql);
    if (!load->attached_version || load->reading.plan.parts ||
        names_schema(load, transfer->select.where) ||
        (load->merge.sifts && !has_comparable_keys(load)) ||
        !il_same_text(load->attached_version, il_query_text(&load->origin.sql, "$file_version")))
        return false;
    il_let_name(&sql, "table", load->origin.table.name);
    transfer->source = load->target.db;
    transfer->select.from = il_expand(&sql, "$attached.$table");
    return il_ok(load->cx);
}

/* Both tables are at hand, so rows are compared where they lie, and need no digests. */
bool il_load_sift_attached(il_load *load, il_transfer *transfer)
{
    il_merge *merge = &load->merge;
    il_sql source = il_select_scope(load->cx, transfer->source, &transfer->select);
    il_sql sql = il_sql_within(&merge->sql);
    if (load->target.is_empty || load->target.added.count || load->target.widened.count ||
        merge->starts_over || !il_merge_may_sift(merge))
        return il_ok(load->cx);
    load->attached_rows =
        (uint64_t)il_query_int(&source, "SELECT COUNT(*) FROM $source WHERE $wanted");
    merge->all_read =
        il_expand(&source, "(SELECT $selected[$expr AS #] FROM $source WHERE $wanted)");
    il_let(&sql, "all_read", merge->all_read);
    il_let_template(&sql, "is_delete",
                    merge->reads_operations ? "$removes_key($s.incload_op)" : "1 = 0");
    transfer->select =
        (il_select){.from = il_expand(&sql, "$all_read $s"),
                    .where = il_expand(&sql,
                                       "($is_delete OR NOT EXISTS (SELECT 1 FROM $target"
                                       " WHERE $key[$target.# = $s.#][ AND ] AND $live AND $current"
                                       " AND $are_identical($target, $s)))"),
                    .columns = il_expand_each(&sql, transfer->select.columns, "$s.#")};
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
