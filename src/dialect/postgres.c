/* PostgreSQL's SQL. */
#include "dialect/catalog.h"

static const char *exact(const il_column *column)
{
    const il_type *type = &column->type;
    if (type->kind == IL_OTHER || (type->kind == IL_DECIMAL && !type->size))
        return "($1::text COLLATE \"C\")";
    if (type->kind == IL_FLOAT) /* -0 equals 0 */
        return "float8send($1)";
    if (il_type_has(type, IL_CAST))
        return "CAST($1 AS $native)";
    return il_type_has(type, IL_INEXACT) ? "($1 COLLATE \"C\")" : "$1";
}

/* The hash of a number drops its sign, and that of 64 bits folds them into 32. */
static const char *hashable(const il_column *column)
{
    static const char *const forms[] = {[IL_DECIMAL] = "numeric_send(CAST($1 AS numeric))",
                                        [IL_TIME] = "time_send($1)",
                                        [IL_TIMESTAMP] = "timestamp_send($1)",
                                        [IL_INSTANT] = "timestamptz_send($1)",
                                        [IL_TEXT] = "($1::text COLLATE \"C\")",
                                        [IL_DATE] = "$1::date",
                                        [IL_BOOL] = "$1::boolean",
                                        [IL_OTHER] = NULL};
    const il_type *type = &column->type;
    if (type->kind == IL_INT && type->size == 64)
        return "int8send($1)";
    return forms[type->kind] ? forms[type->kind] : "$exact($1)";
}

/* An explicit cast would cut a long text, where the assignment refuses it. */
static const char *parameter(const il_column *column)
{
    if (column->type.kind == IL_OTHER)
        return "CAST(unnest(CAST(? AS text[])) AS $native)";
    return column->type.kind == IL_TEXT ? "unnest(CAST(? AS text[]))"
                                        : "unnest(CAST(? AS $native[]))";
}

static const il_macro macros[] = {
    {"exact", NULL, exact},
    {"differs", "$exact($1) IS DISTINCT FROM $exact($2)", NULL},
    {"literal", "$1", NULL},
    {"parameter", NULL, parameter},

    {"update_joined",
     "UPDATE $changed SET $1 FROM $joined WHERE $joined_on AND $changed_if($joined_where)", NULL},
    {"assign", "$1 = $2", NULL},
    {"delete_joined", "DELETE FROM $changed USING $joined WHERE $joined_on AND $joined_where",
     NULL},
    {"savepoint", "SAVEPOINT incload", NULL},
    {"release", "RELEASE SAVEPOINT incload", NULL},
    {"undo", "ROLLBACK TO SAVEPOINT incload", NULL},

    {"temporary", "pg_temp.$1", NULL},
    {"create_temporary", "CREATE TEMPORARY TABLE $table ($definitions) ON COMMIT DROP", NULL},
    /* A row that can stay in its page is updated without touching any index. */
    {"room_for_updates", " WITH (fillfactor = 95)", NULL},
    {"rename_table", "ALTER TABLE $stage RENAME TO $table_name", NULL},
    /* Counting on an early match, the planner would join by comparing every two rows. */
    {"first_if_any", "WITH found AS MATERIALIZED ($1) SELECT * FROM found LIMIT 1", NULL},
    {"row_after", "LIMIT 1 OFFSET $1", NULL},
    {"compares_rows", "", NULL},
    {"era", "SELECT timeline_id FROM pg_control_checkpoint()", NULL},
    {"oldest_open", "pg_snapshot_xmin(pg_current_snapshot())::text::bigint", NULL},
    {"can_tell_since", "SELECT ($oldest_open - $1 BETWEEN 0 AND 1000000000)::int", NULL},
    {"written_since", "age(xmin) <= age(($1 % 4294967296)::text::xid)", NULL},
    {"analyze", "ANALYZE $stage ($analyzed)", NULL},
    /* With the stock cost of a random page, 1% of a table is merged by scanning all of it. */
    {"tune_merge",
     "SET LOCAL random_page_cost = 1; SET LOCAL work_mem = '64MB';"
     " SET LOCAL default_statistics_target = 10",
     NULL},

    {"try_lock", "SELECT pg_try_advisory_lock($lock_number)::int", NULL},
    {"unlock", "SELECT pg_advisory_unlock($lock_number)", NULL},
    {"lock_number", "('x' || $lock)::bit(64)::bigint", NULL},

    {"row_digest", "hashtextextended(ROW($digested[$expr])::text, 0)", NULL},
    /* A record's hash is a weighted sum of its fields', so it is mixed again before rows are added
       up. */
    {"quick_row_digest",
     "hashtextextended(hash_record_extended(ROW($digested[$hashable($expr)]), 0)::text, 0)", NULL},
    {"hashable", NULL, hashable},
    {"row_version", "hashtidextended($source.ctid, $source.xmin::text::bigint)", NULL},
    /* Any role sees all of pg_locks. A standby has none of these locks, but knows the ids. */
    {"open_writers",
     "SELECT l.transactionid::text FROM pg_lock_status() l"
     " WHERE l.locktype = 'transactionid' AND l.mode = 'ExclusiveLock'"
     "   AND l.pid IS DISTINCT FROM pg_backend_pid()"
     "   AND (l.pid IS NULL OR EXISTS ("
     "       SELECT FROM pg_stat_get_activity(l.pid) a, pg_database d"
     "        WHERE d.oid = a.datid AND d.datname = current_database()))"
     " UNION ALL "
     "SELECT (id % 4294967296)::text"
     "  FROM pg_snapshot_xmin(pg_current_snapshot()) oldest,"
     "       generate_series(oldest::text::bigint, oldest::text::bigint + age(oldest::xid) - 1) id"
     " WHERE pg_is_in_recovery() AND pg_xact_status(id::text::xid8) = 'in progress'",
     NULL},
    {"cached_sequence",
     "SELECT s.seqrelid::regclass::text FROM pg_sequence s, pg_attribute a"
     " WHERE s.seqcache > 1 AND a.attrelid = $relation::regclass AND a.attname = $column"
     "   AND (s.seqrelid = pg_get_serial_sequence($relation, $column)::regclass OR EXISTS ("
     "       SELECT FROM pg_attrdef f JOIN pg_depend d ON d.objid = f.oid"
     "        WHERE d.classid = 'pg_attrdef'::regclass AND d.refobjid = s.seqrelid"
     "          AND f.adrelid = a.attrelid AND f.adnum = a.attnum))",
     NULL},

    {"list_schemas", "SELECT nspname FROM pg_namespace", NULL},
    {"list_tables",
     "SELECT n.nspname, c.relname, (c.relkind <> 'f')::int,"
     "       (c.relkind IN ('r', 'p') AND NOT c.relhassubclass"
     "        AND has_table_privilege(c.oid, 'SELECT'))::int,"
     "       CASE WHEN c.relkind IN ('r', 'p') THEN c.oid END,"
     "       (to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL)::int"
     "  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
     " WHERE $named(c.relname, $table_name) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')"
     "   AND coalesce($named(n.nspname, $schema_name), pg_table_is_visible(c.oid))",
     NULL},
    /* Types from 16384 on are this database's own. A domain counts as its base type. */
    {"list_columns",
     "SELECT a.attname,"
     "       CASE t.typbasetype WHEN 0 THEN format_type(t.oid, a.atttypmod)"
     "            ELSE format_type(t.typbasetype, t.typtypmod) END,"
     "       (a.attnotnull OR t.typnotnull)::int, (a.attgenerated <> '')::int,"
     "       CASE WHEN a.attcollation NOT IN (0, 100)"
     "            THEN ' COLLATE ' || a.attcollation::regcollation END,"
     "       (t.typname = 'citext' OR a.attcollation >= 16384 AND NOT ("
     "           SELECT collisdeterministic FROM pg_collation WHERE oid = a.attcollation))::int,"
     "       (coalesce(nullif(t.typbasetype, 0), t.oid) < 16384)::int"
     "  FROM pg_attribute a, LATERAL (SELECT * FROM pg_type WHERE oid = a.atttypid OFFSET 0) t"
     " WHERE a.attrelid = $relation::regclass AND a.attnum > 0 AND NOT a.attisdropped"
     " ORDER BY a.attnum",
     NULL},
    /* A parent's key says nothing of the rows that inherit from it. */
    {"list_key",
     "SELECT i.indexrelid,"
     "       (SELECT attname FROM pg_attribute WHERE attrelid = i.indrelid AND attnum = i.indkey[k])"
     "  FROM pg_index i, generate_series(0, i.indnkeyatts - 1) k"
     " WHERE i.indrelid = $relation::regclass AND i.indisunique AND i.indisvalid"
     "   AND i.indpred IS NULL AND i.indexprs IS NULL"
     "   AND (SELECT relkind <> 'r' OR NOT relhassubclass FROM pg_class WHERE oid = i.indrelid)"
     "   AND (i.indisprimary OR (SELECT bool_and(attnotnull) FROM pg_attribute"
     "                            WHERE attrelid = i.indrelid AND attnum = ANY (i.indkey)))"
     " ORDER BY i.indisprimary DESC, i.indexrelid, k",
     NULL},
    {"list_unique",
     "SELECT i.indexrelid,"
     "       (SELECT attname FROM pg_attribute WHERE attrelid = i.indrelid AND attnum = i.indkey[k])"
     "  FROM pg_index i, generate_series(0, i.indnkeyatts - 1) k"
     " WHERE i.indrelid = $relation::regclass AND i.indisunique AND i.indimmediate ORDER BY 1",
     NULL},
    {"is_referred_to",
     "SELECT 1 FROM pg_constraint JOIN pg_attribute ON attrelid = confrelid AND attnum = ANY (confkey)"
     " WHERE confrelid = $relation::regclass AND attname = $column_name",
     NULL},
    {NULL, NULL, NULL},
};

static const char *spell_int(uint32_t bits)
{
    if (bits == 0)
        return "numeric(20,0)";
    if (bits == 64)
        return "bigint";
    return bits == 32 ? "integer" : "smallint";
}

static const char *spell(il_context *cx, const il_type *type)
{
    enum { LONGEST_VARCHAR = 10485760, MOST_DIGITS = 1000 };
    static const char *const plain[] = {
        [IL_ANY] = "text",
        [IL_BOOL] = "boolean",
        [IL_DECIMAL] = "numeric",
        [IL_TEXT] = "text",
        [IL_FLOAT] = "double precision",
        [IL_BINARY] = "bytea",
        [IL_DATE] = "date",
        [IL_TIME] = "time",
        [IL_TIMESTAMP] = "timestamp",
        [IL_INSTANT] = "timestamptz",
        [IL_OTHER] = "text",
    };
    if (type->kind == IL_INT)
        return spell_int(il_signed_bits(type));
    if (type->kind == IL_FLOAT && type->size == 32)
        return "real";
    if (type->kind == IL_DECIMAL && type->size && type->size <= MOST_DIGITS)
        return il_format(cx, "numeric(%u,%d)", type->size, type->scale);
    if (type->kind == IL_TEXT && type->size && type->size <= LONGEST_VARCHAR)
        return il_format(cx, "character varying(%u)", type->size);
    return plain[type->kind];
}

static il_type choose_type(il_sql *sql, const il_type *wanted, il_room room)
{
    /* These have no equality, so they cannot be a key. */
    bool at_home = il_same_text(wanted->home, il_driver_postgres.name) &&
                   !(room.indexed &&
                     (il_same_text(wanted->native, "json") || il_same_text(wanted->native, "xml")));
    return il_driver_postgres.read_type(sql->cx, at_home ? wanted->native : spell(sql->cx, wanted));
}

const il_dialect il_dialect_postgres = {
    .product = "postgresql",
    .macros = macros,
    .spread_macros = il_citus_macros,
    .writing = IL_WRITE_LITERALS,
    .speaks_libpq = true,
    .longest_name = 63,
    .most_columns = 1590,
    .find_tables = il_catalog_find_tables,
    .describe = il_catalog_describe,
    .choose_type = choose_type,
};
