/* PostgreSQL's logical decoding, through SQL. $slot is the name of both the slot and the
 * publication, and $publication the same as an identifier. Positions are numbers of bytes. */
#include "dialect/changes.h"

const char *il_postgres_declared(const il_column *column)
{
    return il_type_has(&column->type, IL_CAST) ? "money" : "$native";
}

const il_macro il_postgres_log[] = {
    {"log_is_logical", "SELECT (current_setting('wal_level') = 'logical')::int", NULL},
    {"is_logged",
     "SELECT bool_and(relpersistence = 'p')::int FROM pg_class WHERE oid = ANY (ARRAY($family))",
     NULL},
    /* The columns that the log has of a deleted row, in every partition. */
    {"list_logged_identity",
     "WITH leaves AS (SELECT oid, relreplident FROM pg_class"
     "                 WHERE oid = ANY (ARRAY($family)) AND relkind = 'r')"
     " SELECT root.attname FROM pg_attribute root"
     "  WHERE root.attrelid = $relation::regclass AND root.attnum > 0 AND NOT root.attisdropped"
     "    AND NOT EXISTS (SELECT FROM leaves WHERE relreplident <> 'f' AND NOT EXISTS ("
     "     SELECT FROM pg_index i JOIN pg_attribute a ON a.attrelid = i.indrelid"
     "        AND a.attnum = ANY ((i.indkey::int2[])[0:i.indnkeyatts - 1])"
     "      WHERE i.indexrelid = pg_get_replica_identity_index(leaves.oid)"
     "        AND i.indimmediate AND a.attname = root.attname))",
     NULL},
    {"list_generated",
     "SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attribute"
     "  JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum"
     " WHERE attrelid = $relation::regclass AND attgenerated <> ''",
     NULL},
    /* Whether it has every kind of change, and whether it has every table. */
    {"describe_publication",
     "SELECT (pubinsert AND pubupdate AND pubdelete AND pubtruncate AND NOT EXISTS ("
     "         SELECT FROM pg_publication_rel r WHERE prpubid = p.oid"
     "            AND (to_jsonb(r) ->> 'prqual' IS NOT NULL"
     " OR to_jsonb(r) ->> 'prattrs' IS NOT NULL"
     "                 OR NOT pubviaroot AND (SELECT relkind FROM pg_class"
     " WHERE oid = prrelid) = 'p'))"
     "       )::int, puballtables::int"
     "  FROM pg_publication p WHERE pubname = $slot",
     NULL},
    {"list_published",
     "SELECT prrelid, prrelid::regclass::text, r.oid FROM pg_publication_rel r"
     "  JOIN pg_publication p ON p.oid = prpubid WHERE pubname = $slot",
     NULL},
    {"create_publication",
     "CREATE PUBLICATION $publication WITH (publish_via_partition_root = true)", NULL},
    {"publish_table", "ALTER PUBLICATION $publication ADD TABLE $table", NULL},
    {"unpublish_table", "ALTER PUBLICATION $publication DROP TABLE $table", NULL},
    {"drop_publication", "DROP PUBLICATION IF EXISTS $publication", NULL},
    {"table_writers",
     "SELECT DISTINCT virtualtransaction FROM pg_locks"
     " WHERE relation = ANY (ARRAY($family)) AND mode <> 'AccessShareLock' AND granted"
     "   AND mode NOT IN ('RowShareLock', 'ShareUpdateExclusiveLock')"
     "   AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
     NULL},

    /* Where it stands, whether it is ours to read, and whether its log is gone. */
    {"describe_slot",
     "SELECT $bytes(confirmed_flush_lsn),"
     "       (plugin = 'pgoutput' AND database = current_database())::int,"
     "       (wal_status = 'lost')::int"
     "  FROM pg_replication_slots WHERE slot_name = $slot",
     NULL},
    {"create_slot", "SELECT $bytes(lsn) FROM pg_create_logical_replication_slot($slot, 'pgoutput')",
     NULL},
    {"advance_slot", "SELECT 1 FROM pg_replication_slot_advance($slot, $lsn($position))", NULL},
    {"drop_slot",
     "SELECT 1 FROM pg_replication_slots, pg_drop_replication_slot(slot_name)"
     " WHERE slot_name = $slot AND database = current_database()",
     NULL},
    /* The snapshot; how far the log is on disk; and how far it is written at all. */
    {"log_present",
     "SELECT pg_current_snapshot()::text, $bytes(pg_current_wal_flush_lsn()),"
     "       $bytes(pg_current_wal_insert_lsn())",
     NULL},
    {"log_messages",
     "pg_logical_slot_peek_binary_changes($slot, $lsn($position), $step,"
     " 'proto_version', '1', 'publication_names', $slot)",
     NULL},
    {"bytes", "($1 - '0/0')::text", NULL},
    {"lsn", "('0/0'::pg_lsn + $1)", NULL},
    {NULL, NULL, NULL},
};
