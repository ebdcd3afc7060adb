/* A load from one database file into another, by the target's connection alone. */
#include "base/name.h"
#include "pipeline/load.h"

static bool is_own_file(const incload_db *db)
{
    return db->connection && db->fingerprint && !db->customized;
}

/* The source is read from the attachment until the target commits. Unless that is all the run
 * does, this must not hold up the source's writers, nor last through the host's steps. */
static bool may_hold_source(il_load *load)
{
    return (load->target.is_empty && !load->origin.flag) ||
           (load->is_run_whole && il_query_int(&load->origin.sql, "$lets_writers_pass"));
}

bool il_load_can_attach(il_load *load)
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
           !load->next && may_hold_source(load);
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

/* Else a snapshot is better sifted by its digests. Keys of two types or collations would meet where
 * their values differ, or miss an index. */
static bool has_comparable_rows(const il_load *load)
{
    for (size_t i = 0; i < load->target.loaded.count; i++) {
        const il_column *held = &load->target.loaded.at[i];
        const il_type *read = &load->target.read.at[i].type;
        bool is_alike = !il_type_has(read, IL_INEXACT) &&
                        il_name_equal_ignoring_case(read->native, held->type.native);
        if (!il_type_fits(read, &held->type) ||
            (!is_alike && il_columns_find(load->merge.key, held->name)))
            return false;
    }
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
        (load->merge.sifts && !has_comparable_rows(load)) ||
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
        merge->starts_over || load->reading.from_start || !il_merge_may_sift(merge))
        return il_ok(load->cx);
    load->attached_rows =
        (uint64_t)il_query_int(&source, "SELECT COUNT(*) FROM $source WHERE $wanted");
    merge->all_read =
        il_expand(&source, "(SELECT $selected[$exact($expr) AS #] FROM $source WHERE $wanted)");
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
