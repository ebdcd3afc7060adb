#include "state/schema.h"
#include "state/layout.h"

enum { FORMAT = 1 };

static const il_layout state_table = {"state",
                                      "incload_state",
                                      1,
                                      0,
                                      {{"id", IL_FIELD_WORD},
                                       {"target", IL_FIELD_TEXT},
                                       {"partition_value", IL_FIELD_TEXT},
                                       {"name", IL_FIELD_TEXT},
                                       {"source_database", IL_FIELD_TEXT},
                                       {"source", IL_FIELD_TEXT},
                                       {"key_columns", IL_FIELD_TEXT},
                                       {"cursor_column", IL_FIELD_TEXT},
                                       {"strategy", IL_FIELD_TEXT},
                                       {"columns_loaded", IL_FIELD_TEXT},
                                       {"columns_seen", IL_FIELD_TEXT},
                                       {"mark", IL_FIELD_TEXT},
                                       {"progress", IL_FIELD_TEXT},
                                       {"checkpoint_notes", IL_FIELD_TEXT},
                                       {"serial", IL_FIELD_COUNT},
                                       {"had_rows", IL_FIELD_COUNT},
                                       {"created", IL_FIELD_COUNT}}};

static const il_layout log_table = {"log",
                                    "incload_log",
                                    0,
                                    2,
                                    {{"pipeline_id", IL_FIELD_WORD},
                                     {"started_at", IL_FIELD_TIME},
                                     {"ended_at", IL_FIELD_TIME},
                                     {"pipeline", IL_FIELD_TEXT},
                                     {"target", IL_FIELD_TEXT},
                                     {"batch", IL_FIELD_TEXT},
                                     {"outcome", IL_FIELD_WORD},
                                     {"rows_read", IL_FIELD_COUNT},
                                     {"rows_inserted", IL_FIELD_COUNT},
                                     {"rows_updated", IL_FIELD_COUNT},
                                     {"rows_deleted", IL_FIELD_COUNT},
                                     {"rows_unchanged", IL_FIELD_COUNT},
                                     {"rows_rejected", IL_FIELD_COUNT},
                                     {"step", IL_FIELD_WORD},
                                     {"message", IL_FIELD_TEXT},
                                     {"statement", IL_FIELD_TEXT}}};

static const il_layout digests_table = {"digests",
                                        "incload_digests",
                                        2,
                                        0,
                                        {{"pipeline_id", IL_FIELD_WORD},
                                         {"part", IL_FIELD_COUNT},
                                         {"describes", IL_FIELD_TEXT},
                                         {"entries", IL_FIELD_BYTES}}};

static const il_layout format_table = {
    "format", "incload_format", 1, 0, {{"version", IL_FIELD_COUNT}}};

static const il_layout watermarks_table = {
    "watermarks",
    "incload_watermarks",
    1,
    0,
    {{"pipeline_id", IL_FIELD_WORD}, {"target", IL_FIELD_TEXT}, {"mark", IL_FIELD_TEXT}}};

static const il_layout rejects_table = {"rejects",
                                        "incload_rejects",
                                        2,
                                        0,
                                        {{"pipeline_id", IL_FIELD_WORD},
                                         {"digest", IL_FIELD_WORD},
                                         {"target", IL_FIELD_TEXT},
                                         {"rejected_at", IL_FIELD_TIME},
                                         {"row_key", IL_FIELD_TEXT},
                                         {"row_values", IL_FIELD_TEXT},
                                         {"reason", IL_FIELD_TEXT}}};

/* The format comes last, so that its row proves that the rest exists. */
static const il_layout *const tables[] = {&state_table,  &log_table,        &digests_table,
                                          &format_table, &watermarks_table, &rejects_table};
enum { ALWAYS_NEEDED = 4 };

static const char record_format[] = "INSERT INTO $format (version) VALUES ($version)";

static il_table lay_out(il_sql *sql, const char *schema, const il_layout *spec, il_columns *indexed)
{
    il_table table = il_table_named(sql, schema, spec->name);
    *indexed = il_lay_out(sql, spec, &table);
    return table;
}

static bool ensure(il_sql *sql, const char *schema, const il_layout *spec)
{
    il_columns indexed = {0};
    il_table table = lay_out(sql, schema, spec, &indexed);
    bool made = false;
    return il_table_ensure(sql, &table, indexed, &made) ||
           il_explain(
               sql->cx, il_format(sql->cx, "cannot create %s: ", table.label),
               "; grant the right, choose a schema with incload_db_set_state_schema, or have "
               "the statements of incload_db_get_state_ddl run");
}

const char *il_state_schema(il_sql *sql, const incload_db *db, const char *otherwise)
{
    return db->state_schema ? il_schema_find(sql, db->state_schema) : otherwise;
}

void il_state_bind(il_sql *sql, const char *schema)
{
    for (size_t i = 0; i < IL_COUNT(tables); i++)
        il_let(sql, tables[i]->binding, il_table_named(sql, schema, tables[i]->name).sql);
    il_let_count(sql, "version", FORMAT);
}

bool il_state_exists(il_sql *sql)
{
    int64_t version = il_query_int(sql, "SELECT MAX(version) FROM $format");
    if (version > FORMAT)
        return il_fail(
            sql->cx, INCLOAD_ERROR_STATE,
            "%s has format %d, which is newer than this library's %d; upgrade libincload",
            il_expand(sql, "$format"), (int)version, FORMAT);
    return il_forgive_refusal(sql->cx) && version > 0;
}

static bool create_state(il_sql *sql, const char *schema)
{
    for (size_t i = 0; i < ALWAYS_NEEDED; i++)
        if (!il_ok(sql->cx) || !ensure(sql, schema, tables[i]))
            return false;
    if (!il_exec(sql, record_format) && il_failed_with(sql->cx, INCLOAD_ERROR_DATA))
        il_forgive(sql->cx); /* another run recorded it first */
    return il_ok(sql->cx);
}

/* Where a transaction has the database to itself, one keeps each table together with its index. */
bool il_state_ensure(il_sql *sql, incload_db *db, const char *schema)
{
    if (il_state_exists(sql) || !il_ok(sql->cx))
        return il_ok(sql->cx);
    if (db->in_transaction || !il_sql_has(sql, "begin_write"))
        return create_state(sql, schema);
    return il_db_begin(sql->cx, db, IL_TO_WRITE) && create_state(sql, schema) &&
           il_db_commit(sql->cx, db);
}

bool il_state_ensure_watermarks(il_sql *sql, const char *schema)
{
    return ensure(sql, schema, &watermarks_table);
}

bool il_state_ensure_rejects(il_sql *sql, const char *schema)
{
    return ensure(sql, schema, &rejects_table);
}

static const char *all_statements(il_sql *sql, const char *schema)
{
    const char *text = "";
    for (size_t i = 0; i < IL_COUNT(tables); i++) {
        il_columns indexed = {0};
        const il_layout *spec = tables[i];
        il_table table = lay_out(sql, schema, spec, &indexed);
        text = il_format(sql->cx, "%s%s;\n", text, il_table_ddl(sql, &table));
        if (indexed.count)
            text = il_format(sql->cx, "%s%s;\n", text,
                             il_index_ddl(sql, &table, indexed, "$create_index"));
    }
    il_state_bind(sql, schema);
    return il_format(sql->cx, "%s%s;\n", text, il_expand(sql, record_format));
}

incload_status incload_db_get_state_ddl(char **ddl, incload_db *db, incload_error **error)
{
    il_context cx = {0};
    *ddl = NULL;
    if (il_db_enter(&cx, db, IL_TO_WRITE)) {
        il_sql sql = il_db_sql(&cx, db);
        il_string_export(&cx, ddl, all_statements(&sql, il_state_schema(&sql, db, db->schema)));
        il_db_leave(db, !il_ok(&cx));
    }
    return il_finish(&cx, error);
}
