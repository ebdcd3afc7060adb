/* Change tables on MariaDB and MySQL. See changes.h. */
#include "dialect/changes.h"

/* A word becomes the number 0, and also equals it. */
static const char *is_converted(const il_column *column)
{
    if (column->type.kind == IL_TEXT || column->type.kind == IL_OTHER)
        return "$exact_text(CONVERT($retyped USING utf8mb4)) <=> $exact_text(CONVERT(# USING utf8mb4))";
    return "$retyped <=> # AND ASCII($retyped) <=> ASCII(#)";
}

const il_macro il_mysql_changes[] = {
    {"list_references",
     "SELECT k.constraint_name, k.column_name, k.referenced_table_schema, k.referenced_table_name,"
     "       k.referenced_column_name, r.delete_rule, r.update_rule"
     "  FROM information_schema.key_column_usage k"
     "  LEFT JOIN information_schema.referential_constraints r"
     "    ON r.constraint_schema = $schema_name AND r.table_name = $table_name"
     "   AND r.constraint_name = k.constraint_name"
     " WHERE k.table_schema = $schema_name AND k.table_name = $table_name"
     "   AND k.referenced_table_name IS NOT NULL ORDER BY k.constraint_name, k.ordinal_position",
     NULL},
    /* A trigger lies in its table's schema, which may be any. */
    {"list_installed",
     "SELECT 'VIEW', table_schema, table_name, 1 FROM information_schema.views"
     " WHERE table_schema = $schema_name"
     "   AND (INSTR(table_name, $id) OR INSTR(view_definition, $id))"
     " UNION ALL SELECT 'TRIGGER', trigger_schema, trigger_name, 2"
     "  FROM information_schema.triggers WHERE INSTR(trigger_name, $id)"
     " UNION ALL SELECT 'FUNCTION', routine_schema, routine_name, 2"
     " FROM information_schema.routines"
     " WHERE routine_schema = $schema_name AND INSTR(routine_name, $id)"
     " UNION ALL SELECT 'TABLE', table_schema, table_name, 3 FROM information_schema.tables"
     " WHERE table_schema = $schema_name AND table_type <> 'VIEW' AND INSTR(table_name, $id)"
     " ORDER BY 4",
     NULL},
    {"drop_installed", "DROP $kind IF EXISTS $object", NULL},
    {"wait_at_most", "SET lock_wait_timeout = CEIL($patience / 1000)", NULL},
    {"wait_as_before", "SET lock_wait_timeout = DEFAULT", NULL},
    /* A trigger keeps the modes that it was made under. */
    {"script_start",
     "SET NAMES utf8mb4, explicit_defaults_for_timestamp = 1,"
     " sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION';\nDELIMITER ;;\n",
     NULL},
    {"script_end", "DELIMITER ;\n", NULL},
    {"statement_end", ";;\n", NULL},
    {"grantee", "$role@$host", NULL},
    {"accounts_have_hosts", "", NULL},

    /* In it, INSERT ... SELECT reads the latest rows and not the snapshot. */
    {"isolate_both", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", NULL},
    {"copies_past_snapshot", "", NULL},

    /* AUTO_INCREMENT would have each UPDATE and DELETE lock the change table until it ends, which
     * deadlocks writers that did not before. */
    {"create_order", "CREATE SEQUENCE IF NOT EXISTS $numbers", NULL},
    {"order_column", "incload_order bigint NOT NULL DEFAULT NEXTVAL($numbers) PRIMARY KEY", NULL},
    /* The start of the statement may lie before the commit of the row's previous writer. */
    {"change_time",
     "UTC_TIMESTAMP(6) + INTERVAL TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6)) MICROSECOND",
     NULL},
    {"retype_a", "ALTER TABLE $changes ADD $retyped $type", NULL},
    {"retype_b", "UPDATE IGNORE $changes SET $retyped = #", NULL},
    {"retype_c", "UPDATE IGNORE $changes SET $retyped = NULL WHERE NOT ($is_converted)", NULL},
    {"retype_d", "ALTER TABLE $changes DROP #, CHANGE $retyped # $type", NULL},
    {"is_converted", NULL, is_converted},
    /* Nothing tells one ALTER from another. */
    {"list_meanings",
     "SELECT UNIX_TIMESTAMP(create_time) FROM information_schema.tables"
     " WHERE table_schema = $schema_name AND table_name = $table_name",
     NULL},
    {"trigger_name", "$name", NULL},
    {"names_have_schemas", "", NULL},
    /* What an ALTER can cause: a table or column that is gone, or a value that no longer fits. */
    {"guarded",
     "FOR EACH ROW BEGIN"
     " DECLARE incload_at DATETIME(6) DEFAULT $change_time;"
     " DECLARE incload_names LONGTEXT CHARACTER SET utf8mb4;"
     " DECLARE EXIT HANDLER FOR 1054, 1146, 1264, 1265, 1267, 1292, 1366, 1367, 1406, 1411, 1416,"
     " 1525, 3140, 4025, 4078, 4079 $record_mark('R'); $1; END",
     NULL},
    {"recorded",
     "INSERT INTO $changes (incload_operation, incload_changed_at, incload_user, incload_changed,"
     " $published)",
     NULL},
    {"record", "$recorded VALUES ($2, incload_at, USER(), incload_names, $published[$1.#])", NULL},
    {"trigger_a",
     "CREATE TRIGGER $trigger_a_name AFTER INSERT ON $table $guarded($record(NEW, 'I'))", NULL},
    {"trigger_b",
     "CREATE TRIGGER $trigger_b_name AFTER DELETE ON $table $guarded($record(OLD, 'D'))", NULL},
    {"trigger_c", "CREATE TRIGGER $trigger_c_name AFTER UPDATE ON $table $guarded($on_update)",
     NULL},
    {"on_update",
     "SET incload_names = SUBSTR(CONCAT($published[IF($differs(OLD.#, NEW.#), $expr, '')]), 2);"
     " IF incload_names <> '' AND $has_key AND $was_ignored THEN DO 0;"
     " ELSEIF false$identity[ OR $differs(OLD.#, NEW.#)][]"
     " THEN $record(OLD, 'D'); $record(NEW, 'I');"
     " ELSEIF incload_names <> '' THEN"
     "  IF $keeps_old THEN $record(OLD, 'O'); END IF;"
     "  IF $keeps_new THEN $record(NEW, 'U'); END IF;"
     " END IF",
     NULL},
    /* UPDATE IGNORE fires the trigger for a row that it leaves as it was. */
    {"was_ignored",
     "EXISTS (SELECT 1 FROM $table incload_t WHERE true$key[ AND incload_t.# = OLD.#][]"
     "  $published[AND NOT ($differs(incload_t.#, OLD.#))][ ] LOCK IN SHARE MODE)",
     NULL},
    {"cascade_trigger",
     "CREATE TRIGGER $trigger BEFORE $event ON $parent"
     " $guarded(IF @@foreign_key_checks THEN $steps END IF)",
     NULL},
    {"are_children", "$link[$alias.# = OLD.$expr][ AND ]", NULL},
    {"link_changes", "$link[NOT ($exact_text(OLD.$expr) <=> $exact_text(NEW.$expr))][ OR ]", NULL},
    /* Without the lock these would read the writer's snapshot, which the cascade does not. */
    {"cascade_deletes",
     "$recorded SELECT 'D', incload_at, USER(), NULL, $published[incload_0.#]"
     " FROM $descendants WHERE $are_children LOCK IN SHARE MODE; ",
     NULL},
    {"cascade_spoils",
     "IF $is_affected THEN INSERT INTO $changes (incload_operation, incload_changed_at)"
     " SELECT 'R', incload_at FROM $child WHERE $are_children LIMIT 1 LOCK IN SHARE MODE; END IF; ",
     NULL},
    {"count_guards",
     "SELECT 0$ancestors[ + (SELECT COUNT(*) FROM information_schema.referential_constraints"
     " WHERE $expr AND CONCAT(delete_rule, update_rule) REGEXP 'CASCADE|SET')][]",
     NULL},
    {"is_sound",
     "0$triggered[ + (SELECT COUNT(*) FROM information_schema.triggers"
     " WHERE $expr AND INSTR(trigger_name, $id))][] = $triggers AND ($count_guards) = $guards",
     NULL},
    {"is_table_of_reference", "constraint_schema = $schema_name AND table_name = $table_name",
     NULL},
    {"is_table_of_trigger",
     "event_object_schema = $schema_name AND event_object_table = $table_name", NULL},
    /* Partitions are dropped, exchanged and truncated without a word. */
    {"incarnation",
     "SELECT SUM(CRC32(CONCAT(partition_name, create_time))) FROM information_schema.partitions"
     " WHERE table_schema = $schema_name AND table_name = $table_name",
     NULL},
    {"is_followable",
     "SELECT table_type <> 'VIEW' AND $engine_rolls_back FROM information_schema.tables t"
     " WHERE table_schema = $schema_name AND table_name = $table_name",
     NULL},
    {"truncates_silently", "", NULL},
    {"count_up_to", "SELECT COUNT(*) FROM (SELECT 1 FROM $table LIMIT $1) some_rows", NULL},
    {"ids_in_gaps",
     "SELECT c.incload_order AS id FROM ($gaps) g STRAIGHT_JOIN $changes c"
     " ON c.incload_order > g.after_id AND c.incload_order < g.before_id",
     NULL},
    {"delete_changes", "DELETE $changes FROM $changes FORCE INDEX (PRIMARY) WHERE $1", NULL},
    /* A list of numbers would be read as ranges. */
    {"delete_listed_changes",
     "DELETE $changes FROM $1 listed STRAIGHT_JOIN $changes FORCE INDEX (PRIMARY)"
     " ON incload_order = listed.id",
     NULL},
    {"row_print", "$row_digest", NULL},
    {"increment_view",
     "SELECT incload_operation, $shown FROM $increment"
     " LEFT JOIN $table USING ($key)",
     NULL},
    {NULL, NULL, NULL},
};
