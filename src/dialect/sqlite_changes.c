/* Change tables on SQLite. See changes.h.
 *
 * Triggers fire in no fixed order, and the application's own often rewrite the row. So a key's row
 * is looked up, and the last record of a key is always its true state. Inside a trigger no table
 * can be qualified. */
#include "dialect/changes.h"

const il_macro il_sqlite_changes[] = {
    {"list_references",
     "SELECT f.id, f.\"from\", $schema_name,"
     "       (SELECT name FROM pragma_table_list WHERE name = f.\"table\" COLLATE NOCASE),"
     "       coalesce(f.\"to\", (SELECT name FROM pragma_table_info(f.\"table\", $schema_name)"
     "                            WHERE pk = f.seq + 1)), f.on_delete, f.on_update"
     "  FROM pragma_foreign_key_list($table_name, $schema_name) f ORDER BY f.id, f.seq",
     NULL},
    {"defer_references", "PRAGMA defer_foreign_keys = ON", NULL},
    {"list_installed",
     "SELECT upper(type), $schema_name, name FROM $schema.sqlite_master"
     " WHERE type <> 'index' AND instr(CASE type WHEN 'view' THEN sql ELSE name END, $id)"
     " ORDER BY type DESC",
     NULL},
    {"drop_installed", "DROP $kind IF EXISTS $object", NULL},
    {"script_start", "BEGIN IMMEDIATE;\n", NULL},
    {"script_end", "COMMIT;\n", NULL},
    {"statement_end", ";\n", NULL},

    {"order_column", "incload_order INTEGER PRIMARY KEY AUTOINCREMENT", NULL},
    {"change_time", "$clock", NULL},
    /* SQLite refuses to drop a column that a trigger uses, and its error has the trigger's name. */
    {"trigger_name", "$name: republish without a column to drop it", NULL},
    {"names_have_schemas", "", NULL},
    {"stays_in_schema", "", NULL},
    {"recorded",
     "INSERT INTO $bare_changes (incload_operation, incload_changed_at, incload_changed,"
     " $published)",
     NULL},
    {"is_row", "$has_key$key[ AND incload_t.# IS $1.#][]", NULL},
    {"is_new_row", "($is_row(NEW)$keyless[ OR incload_t.rowid = NEW.rowid][])", NULL},
    {"record_old", "$recorded SELECT $1, $clock, $2, $published[OLD.#] WHERE $3", NULL},
    {"record_found",
     "$recorded SELECT $1, $clock, $2, $published[incload_t.#] FROM $bare_table incload_t WHERE $3",
     NULL},
    {"changed_names",
     "substr(''$published[ || CASE WHEN $is_other(#) THEN $expr ELSE '' END][], 2)", NULL},
    {"is_other", "($differs(OLD.$1, NEW.$1) OR typeof(OLD.$1) <> typeof(NEW.$1))", NULL},
    {"moved", "(0$identity[ OR $is_other(#)][])", NULL},
    {"trigger_a",
     "CREATE TRIGGER $trigger_a_name AFTER INSERT ON $bare_table BEGIN $bury_rivals"
     " $record_found('I', NULL, $keeps_inserts AND $is_new_row); END",
     NULL},
    {"trigger_b",
     "CREATE TRIGGER $trigger_b_name AFTER DELETE ON $bare_table BEGIN $forget_rival"
     " $record_old('D', NULL, 1); $record_found('I', NULL, $is_row(OLD)); END",
     NULL},
    {"trigger_c",
     "CREATE TRIGGER $trigger_c_name AFTER UPDATE ON $bare_table BEGIN $bury_rivals"
     " $record_old(CASE WHEN $moved THEN 'D' ELSE 'O' END, $changed_names,"
     "             $moved OR $keeps_old AND $changed_names <> '');"
     " $record_found('I', NULL, $moved AND $is_row(OLD) AND NOT $is_new_row);"
     " $record_found(CASE WHEN $moved THEN 'I' ELSE 'U' END, $changed_names,"
     "               ($moved OR $keeps_new AND $changed_names <> '') AND $is_new_row); END",
     NULL},

    /* OR REPLACE removes the rows in its way without a trigger. The second query is for an INTEGER
     * PRIMARY KEY, which has no index. */
    {"list_rivals",
     "SELECT i.name, x.name, x.coll, m.sql, x.seqno"
     "  FROM pragma_index_list($table_name, $schema_name) i"
     "  JOIN pragma_index_xinfo(i.name, $schema_name) x ON x.key"
     "  LEFT JOIN $schema.sqlite_master m ON m.name = i.name AND m.type = 'index'"
     " WHERE i.\"unique\" UNION ALL "
     "SELECT '', name, 'BINARY', NULL, 0 FROM pragma_table_info($table_name, $schema_name)"
     " WHERE pk AND NOT $key_has_index"
     " ORDER BY 1, 5",
     NULL},
    {"rival_column", "incload_t.# = $value COLLATE $collation", NULL},
    {"rival_expression", "($part) = $evaluated COLLATE $collation", NULL},
    {"evaluated", "(SELECT $part FROM (SELECT 1$named[, $expr AS #][]))", NULL},
    /* A default that is a bare word, or calls a function, cannot be repeated. */
    {"list_late_values",
     "SELECT name, CASE WHEN hidden THEN 'generated' WHEN pk AND NOT $key_has_index THEN 'automatic'"
     "   WHEN NOT \"notnull\" OR dflt_value IS NULL THEN NULL"
     "   WHEN dflt_value GLOB '[-+.0-9'']*' AND NOT instr(dflt_value, '(') THEN 'constant'"
     "   ELSE 'unknown' END, CASE WHEN hidden THEN ("
     "    SELECT sql FROM $schema.sqlite_master WHERE type = 'table' AND name = $table_name)"
     "   ELSE dflt_value END FROM pragma_table_xinfo($table_name, $schema_name) ORDER BY cid",
     NULL},
    {"key_has_index", "'pk' IN (SELECT origin FROM pragma_index_list($table_name, $schema_name))",
     NULL},
    {"next_rowid",
     "CASE NEW.# WHEN -1 THEN 1 + (SELECT coalesce(max(used), 0) FROM ("
     "SELECT max(#) AS used FROM $bare_table UNION ALL"
     " SELECT seq FROM sqlite_sequence WHERE name = $table_name)) ELSE NEW.# END",
     NULL},
    {"has_hidden_rowid",
     "SELECT NOT wr AND ($key_has_index OR NOT EXISTS ("
     " SELECT 1 FROM pragma_table_info($table_name, $schema_name) WHERE pk))"
     "  FROM pragma_table_list WHERE schema = $schema_name AND name = $table_name",
     NULL},
    /* These are rare, and noting rivals would double the cost of every other write. */
    {"doubt_rivals",
     "ON $bare_table WHEN 0$unforeseen[ OR NEW.# IS NULL][]$rowids[ OR EXISTS (SELECT 1"
     " FROM $bare_table incload_t WHERE incload_t._rowid_ = NEW._rowid_ AND $1)][]"
     " BEGIN INSERT INTO $bare_changes (incload_operation, incload_changed_at) VALUES ('R', $clock); END",
     NULL},
    {"doubt_before_insert",
     "CREATE TRIGGER $trigger_f_name BEFORE INSERT $doubt_rivals(NOT ($is_same(incload_t, NEW)))",
     NULL},
    {"doubt_before_update",
     "CREATE TRIGGER $trigger_g_name BEFORE UPDATE OF $unforeseen[#, ][]rowid, oid, _rowid_"
     " $doubt_rivals(NEW._rowid_ <> OLD._rowid_)",
     NULL},
    {"is_same", "1$key[ AND $1.# IS $2.#][]$telling[ AND NOT ($differs($1.#, $2.#))][]", NULL},
    /* The application's triggers can write both before and after ours fire, so a row that is still
     * there stays noted for a while. */
    {"note_rivals",
     "ON $bare_table BEGIN $2 $bury_noted"
     " INSERT INTO $bare_rivals ($published) SELECT $published[incload_t.#]"
     "   FROM $bare_table incload_t WHERE ($is_rival) AND NOT ($is_same(incload_t, $1)); END",
     NULL},
    {"forget_noted", "DELETE FROM $bare_rivals WHERE $is_same($bare_rivals, OLD);", NULL},
    {"trigger_before_insert", "CREATE TRIGGER $trigger_d_name BEFORE INSERT $note_rivals(NEW, )",
     NULL},
    {"trigger_before_update",
     "CREATE TRIGGER $trigger_e_name BEFORE UPDATE $note_rivals(OLD, $forget_noted)", NULL},
    {"bury_noted",
     "$recorded SELECT DISTINCT 'D', $clock, NULL, $published[incload_r.#]"
     " FROM $bare_rivals incload_r"
     " WHERE $is_gone(incload_r);"
     " DELETE FROM $bare_rivals WHERE $is_gone($bare_rivals)"
     "     OR _rowid_ < (SELECT MAX(_rowid_) FROM $bare_rivals) - 16;",
     NULL},
    {"is_gone", "NOT EXISTS (SELECT 1 FROM $bare_table incload_t WHERE $is_same(incload_t, $1))",
     NULL},
    {"count_guards",
     "SELECT COUNT(*) FROM $schema.sqlite_master WHERE type = 'index' AND tbl_name = $table_name"
     " AND sql LIKE 'CREATE UNIQUE%'",
     NULL},
    {"is_sound",
     "(SELECT COUNT(*) FROM $schema.sqlite_master WHERE type = 'trigger'"
     "  AND tbl_name = $table_name AND instr(name, $id)) = $triggers AND ($count_guards) = $guards",
     NULL},
    /* No pragma tells a column's collation, but a union takes that of its first part. */
    {"list_collations",
     "SELECT $texts[CASE WHEN # = 'A' THEN ' COLLATE NOCASE' WHEN # = 'a '"
     " THEN ' COLLATE RTRIM' END]"
     "  FROM (SELECT $texts[incload_t.#] FROM $table incload_t WHERE 0 UNION ALL"
     " SELECT $texts['a'] LIMIT 1)",
     NULL},
    {"incarnation", "SELECT NULL", NULL},
    {"is_followable",
     "SELECT type = 'table' FROM pragma_table_list"
     " WHERE schema = $schema_name AND name = $table_name",
     NULL},
    {"ids_in_gaps",
     "SELECT c.incload_order AS id FROM ($gaps) g CROSS JOIN $changes c"
     " ON c.incload_order > g.after_id AND c.incload_order < g.before_id",
     NULL},
    {"delete_changes", "DELETE FROM $changes WHERE $1", NULL},
    {"delete_listed_changes", "$delete_changes(incload_order IN $1)", NULL},
    {"row_print", "($digested[typeof($expr) || quote($spelled($expr))][ || ',' || ])", NULL},
    /* Naming the columns would forbid the table's owner to drop them. */
    {"increment_view", "SELECT * FROM $increment LEFT JOIN $table USING ($key)", NULL},
    {NULL, NULL, NULL},
};
