#include "state/store.h"

#include "base/digest.h"

bool il_store_open(il_store *store, il_context *cx, incload_db *db, const incload_db *target_db,
                   const il_state *state)
{
    store->sql = il_db_sql(cx, db);
    il_sql *sql = &store->sql;
    store->schema = il_state_schema(sql, db, db->schema);
    il_state_bind(sql, store->schema);
    /* One store can serve many warehouses that each have a table of this name. */
    const char *owner = il_format(cx, "%s\n%s\n%s", target_db->identity, state->target, state->id);
    il_let_value(sql, "id", il_digest_text(cx, owner));
    il_let_value(sql, "target", state->target);
    if (!state->is_read_only)
        return il_state_ensure_watermarks(sql, store->schema);
    il_table table = il_table_named(sql, store->schema, "incload_watermarks");
    return il_table_probe(sql, &table) && table.exists;
}

const char *il_store_read(il_store *store)
{
    return il_query_text(&store->sql, "SELECT mark FROM $watermarks WHERE pipeline_id = $id");
}

bool il_store_write(il_store *store, const char *mark)
{
    il_sql *sql = &store->sql;
    il_let_value(sql, "mark", mark);
    if (!mark)
        return il_exec(sql, "DELETE FROM $watermarks WHERE pipeline_id = $id");
    if (il_has_row(sql, "SELECT 1 FROM $watermarks WHERE pipeline_id = $id"))
        return il_exec(sql, "UPDATE $watermarks SET mark = $mark WHERE pipeline_id = $id");
    return il_exec(sql,
                   "INSERT INTO $watermarks (pipeline_id, target, mark)"
                   " VALUES ($id, $target, $mark)");
}
