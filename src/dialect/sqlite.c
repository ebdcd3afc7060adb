/* SQLite's SQL. */
#include "dialect/catalog.h"

static const il_macro macros[] = {
    {"differs", "$exact($1) IS NOT $exact($2)", NULL},
    /* The plus has the second row's values converted as storing them in the first would. */
    {"are_identical", "($columns[$exact($1.#)]) IS ($columns[$exact(+$2.#)])", NULL},
    /* Numbers sort before all text. The dashes and the space keep these bounds from being read as
     * numbers; the last range has the days and months that start with a 2. */
    {"stamp_hint",
     "($1 >= $2 AND ($1 >= $3 OR $has_odd_time($1)) OR $1 IS NULL OR $1 < '1900-'"
     " OR ($1 >= '2 !' AND $1 < '200-'))",
     NULL},
    {"has_odd_time",
     "$1 NOT LIKE '__________ __:__:__' AND length($1) > 10"
     " AND (substr($1, 11) GLOB '[^ T]*' OR substr($1, 12) GLOB '*[^0-9:.Z]*')",
     NULL},
    /* The usual spelling is spared the tests for all others. */
    {"stamp_of",
     "CASE WHEN $1 GLOB '2[0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9] [0-9][0-9]:[0-9][0-9]:[0-9][0-9]'"
     " THEN replace(replace(replace($1, '-', ''), ':', ''), ' ', '')"
     " WHEN $1 GLOB '2[0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]' THEN replace($1, '-', '')"
     " ELSE $any_stamp_of($1) END",
     NULL},

    {"update_joined",
     "UPDATE $strictly $changed SET $1 FROM $joined WHERE $joined_on AND $joined_where", NULL},
    {"assign", "$1 = $2", NULL},
    /* That UPDATE first copies every joined row aside. */
    {"upsert", "$insert ON CONFLICT DO UPDATE SET $values[# = $s.#] WHERE $has_changed", NULL},
    {"upsert_alias", "excluded", NULL},
    /* A trigger would fire for the wrong event, and another index or collation pick the wrong row.
     */
    {"takes_upserts",
     "SELECT type = 'table' AND lower(name) <> 'excluded'"
     "   AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.name, t.schema) i,"
     "                                 pragma_index_xinfo(i.name, t.schema) x"
     "                    WHERE i.\"unique\" AND x.key"
     "                      AND (i.origin <> 'pk' OR upper(x.coll) <> 'BINARY'))"
     "   AND NOT EXISTS (SELECT 1 FROM (SELECT * FROM $schema.sqlite_master UNION ALL SELECT * FROM sqlite_temp_master) m"
     "                    WHERE m.type = 'trigger' AND m.tbl_name = t.name COLLATE NOCASE)"
     "  FROM pragma_table_list($table_name) t WHERE schema = $schema_name",
     NULL},
    /* The IN lets the delete start from the joined rows, where EXISTS alone scans the table. */
    {"delete_joined",
     "DELETE FROM $changed"
     " WHERE ($joined_key[$changed.#]) IN (SELECT $joined_key[$s.#] FROM $joined)"
     "   AND EXISTS (SELECT 1 FROM $joined WHERE $joined_on AND $joined_where)",
     NULL},
    {"among", "($key[$2.#]) IN ($1)", NULL},
    {"not_among", "($key[$2.#]) NOT IN ($1)", NULL},
    {"savepoint", "SAVEPOINT incload", NULL},
    {"release", "RELEASE SAVEPOINT incload", NULL},
    {"undo", "ROLLBACK TO SAVEPOINT incload", NULL},

    {"temporary", "temp.$1", NULL},
    {"create_temporary", "CREATE TEMPORARY TABLE $table ($definitions)", NULL},
    {"index_temporary", "CREATE INDEX temp.$index ON $bare ($indexed)", NULL},
    {"drop_temporary", "DROP TABLE IF EXISTS $table", NULL},
    {"analyze", "ANALYZE $stage", NULL},

    {"row_after", "LIMIT 1 OFFSET $1", NULL},
    {"compares_rows", "", NULL},
    {"drafts_with_key", "", NULL},
    /* An INTEGER PRIMARY KEY takes NULL for the next number, and refuses text. */
    {"never_numbered", "ifnull($1, 'NULL')", NULL},
    /* The new way fails if a view already names the table. */
    {"before_renaming", "PRAGMA legacy_alter_table = ON", NULL},
    {"rename_table", "ALTER TABLE $stage RENAME TO $table_name", NULL},
    {"after_renaming", "PRAGMA legacy_alter_table = OFF", NULL},
    {"attach",
     "ATTACH 'file:' || replace(replace(replace($file, '%', '%25'), char(63), '%3f'), '#', '%23')"
     " || char(63) || 'mode=ro' AS $attached",
     NULL},
    {"attached", "incload_source", NULL},
    {"read_attached", "PRAGMA $attached.schema_version", NULL},
    {"file_version", "PRAGMA data_version", NULL},
    {"lets_writers_pass", "SELECT journal_mode = 'wal' FROM pragma_journal_mode", NULL},
    {"names_own_schema",
     "SELECT 1 FROM sqlite_master WHERE type IN ('view', 'trigger')"
     " AND lower(sql) GLOB '*[^a-z_]main[^a-z_]*'",
     NULL},
    {"detach", "DETACH $attached", NULL},
    {"list_schemas", "SELECT name FROM pragma_database_list", NULL},
    {"list_tables",
     "SELECT schema, name, 1 FROM pragma_table_list"
     " WHERE $named(name, $table_name) AND coalesce($named(schema, $schema_name), 1)",
     NULL},
    /* Only an index tells a column's collation. ANY means no type, in a strict table. */
    {"list_columns",
     "SELECT name, CASE WHEN upper(type) <> 'ANY' THEN type END, \"notnull\", hidden > 1,"
     "       ' COLLATE \"' || replace(coll, '\"', '\"\"') || '\"', coll IS NOT NULL, 1"
     "  FROM (SELECT c.*, (SELECT x.coll FROM pragma_index_list($table_name, $schema_name) i,"
     "                           pragma_index_xinfo(i.name, $schema_name) x"
     "                     WHERE i.\"unique\" AND x.key AND x.cid = c.cid"
     "                       AND upper(x.coll) <> 'BINARY') AS coll"
     "          FROM pragma_table_xinfo($table_name, $schema_name) c WHERE c.hidden <> 1)"
     " ORDER BY cid",
     NULL},
    {"list_key",
     "SELECT '' AS chosen, name, pk FROM pragma_table_xinfo($table_name, $schema_name) WHERE pk"
     " UNION ALL "
     "SELECT i.name, x.name, x.seqno"
     "  FROM pragma_index_list($table_name, $schema_name) i,"
     "       pragma_index_info(i.name, $schema_name) x"
     " WHERE i.\"unique\" AND NOT i.partial AND NOT EXISTS ("
     "       SELECT 1 FROM pragma_index_info(i.name, $schema_name) y"
     "         LEFT JOIN pragma_table_xinfo($table_name, $schema_name) c ON c.cid = y.cid"
     "        WHERE c.\"notnull\" IS NOT 1)"
     " ORDER BY 1, 3",
     NULL},
    {"list_unique",
     "SELECT i.name, x.name FROM pragma_index_list($table_name, $schema_name) i,"
     "       pragma_index_info(i.name, $schema_name) x WHERE i.\"unique\" ORDER BY 1",
     NULL},
    /* A foreign key that names no column refers to the primary key. */
    {"is_referred_to",
     "SELECT 1 FROM pragma_table_list t, pragma_foreign_key_list(t.name, t.schema) f,"
     "       pragma_table_xinfo($table_name, $schema_name) c"
     " WHERE t.schema = $schema_name AND f.\"table\" = $table_name COLLATE NOCASE"
     "   AND c.name = $column_name AND coalesce(f.\"to\" = c.name COLLATE NOCASE, c.pk)",
     NULL},
    {NULL, NULL, NULL},
};

/* A column whose type has TEXT in it keeps every digit of a decimal; a NUMERIC one keeps 15. */
static const char *spell_decimal(il_context *cx, uint32_t digits, int32_t scale)
{
    if (digits == 0 || scale < 0)
        return "DECIMAL_TEXT";
    return il_format(cx, "%s(%u,%d)", digits <= 15 ? "NUMERIC" : "DECIMAL_TEXT", digits, scale);
}

static const char *spell(il_context *cx, const il_type *type)
{
    static const char *const plain[] = {
        [IL_ANY] = "",
        [IL_BOOL] = "BOOLEAN",
        [IL_INT] = "INTEGER",
        [IL_TEXT] = "TEXT",
        [IL_FLOAT] = "REAL",
        [IL_BINARY] = "BLOB",
        [IL_DATE] = "DATE",
        [IL_TIME] = "TIME",
        [IL_TIMESTAMP] = "TIMESTAMP",
        [IL_INSTANT] = "TIMESTAMPTZ",
        [IL_OTHER] = "TEXT",
    };
    if (type->kind == IL_DECIMAL)
        return spell_decimal(cx, type->size, type->scale);
    if (type->kind == IL_INT && !il_signed_bits(type))
        return spell_decimal(cx, 20, 0);
    if (type->kind == IL_FLOAT && type->size == 32)
        return "FLOAT4";
    if (type->kind == IL_TEXT && type->size)
        return il_format(cx, "VARCHAR(%u)", type->size);
    return plain[type->kind];
}

static il_type choose_type(il_sql *sql, const il_type *wanted, il_room room)
{
    (void)room;
    bool at_home = il_same_text(wanted->home, il_driver_sqlite.name);
    return il_driver_sqlite.read_type(sql->cx, at_home ? wanted->native : spell(sql->cx, wanted));
}

const il_dialect il_dialect_sqlite = {
    .product = "sqlite",
    .macros = macros,
    .writing = IL_WRITE_ROWS,
    .most_columns = 950, /* a comparison of rows is an expression, of depth 1,000 at most */
    .find_tables = il_catalog_find_tables,
    .describe = il_catalog_describe,
    .choose_type = choose_type,
};
