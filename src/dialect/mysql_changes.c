/* Change tables on MariaDB and MySQL. See changes.h. */
#include "dialect/changes.h"

/* A word becomes the number 0, and also equals it. */
static const char *is_converted(const il_column *column)
{
    if (column->type.kind == IL_TEXT || column->type.kind == IL_OTHER)
        return "$exact_text(CONVERT($retyped USING utf8mb4)) <=> $exact_text(CONVERT(# USING utf8mb4))";
    return "$retyped <=> # AND ASCII($retyped) <=> ASCII(#)";
}

static const char *listed_if_number(const il_column *column)
{
    return il_type_is_number(&column->type) && !il_type_has(&column->type, IL_CAST) ? ", $1.#" : "";
}

/* What the change table would round, cut or pad with no error. */
static const char *misfits(const il_column *column)
{
    const il_type *type = &column->type;
    switch (type->kind) {
    case IL_BOOL:
    case IL_INT:
        return " OR $1.# % 1";
    case IL_DECIMAL:
        return " OR $1.# <> ROUND($1.#, $expr)";
    case IL_FLOAT:
        return type->size == 32 ? " OR $1.# <> CAST($1.# AS FLOAT)" : "";
    case IL_DATE:
        return " OR TIME_TO_SEC($1.#)";
    case IL_TIME:
    case IL_TIMESTAMP:
    case IL_INSTANT:
        if (!type->scale)
            return " OR MICROSECOND($1.#)";
        return type->scale < 6 ? " OR MICROSECOND($1.#) % POW(10, 6 - $expr)" : "";
    case IL_TEXT:
        if (il_type_has(type, IL_TRIMS))
            return " OR LENGTH($1.#) <> LENGTH(RTRIM($1.#))";
        return type->size ? " OR CHAR_LENGTH($1.#) > $expr" : "";
    default:
        return il_type_has(type, IL_PADS) ? " OR LENGTH($1.#) <> $expr" : "";
    }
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
    {"order_column", "incload_order bigint NOT NULL $numbered PRIMARY KEY, incload_cascade bigint",
     NULL},
    {"numbered", "DEFAULT NEXTVAL($numbers)", NULL},
    {"last_number", "LASTVAL($numbers)", NULL},
    /* The start of the statement may lie before the commit of the row's previous writer. */
    {"change_time",
     "UTC_TIMESTAMP(6) + INTERVAL TIMESTAMPDIFF(MICROSECOND, NOW(6), SYSDATE(6)) MICROSECOND",
     NULL},
    {"retype_a", "ALTER TABLE $changes ADD $retyped $type", NULL},
    {"retype_b", "UPDATE IGNORE $changes SET $retyped = #", NULL},
    {"retype_c", "UPDATE IGNORE $changes SET $retyped = NULL, $mark_lost WHERE NOT ($is_converted)",
     NULL},
    {"retype_d", "ALTER TABLE $changes DROP #, CHANGE $retyped # $type", NULL},
    {"is_converted", NULL, is_converted},
    /* Nothing tells one ALTER from another, except its second and what it left of the columns. */
    {"list_meanings",
     "SELECT UNIX_TIMESTAMP(create_time) FROM information_schema.tables WHERE $is_the_table"
     " UNION ALL SELECT SUM(CRC32(CONCAT_WS(' ', ordinal_position, column_name, column_default,"
     " generation_expression))) FROM information_schema.columns WHERE $is_the_table",
     NULL},
    /* The clock that dates files lags by some milliseconds. */
    {"outwait_alter",
     "SELECT SLEEP(LEAST(1.1, GREATEST(0, UNIX_TIMESTAMP(create_time) + 1.05 - UNIX_TIMESTAMP(NOW(6)))))"
     "  FROM information_schema.tables WHERE $is_the_table",
     NULL},
    {"trigger_name", "$name", NULL},
    {"names_have_schemas", "", NULL},
    /* What an ALTER can cause: a table or column that is gone, or a value that no longer fits. And
     * a parent table that the publisher may not read. */
    {"guarded",
     "FOR EACH ROW BEGIN"
     " DECLARE EXIT HANDLER FOR 1054, 1142, 1143, 1146, 1264, 1265, 1267, 1292, 1366, 1367, 1406, 1411, 1416,"
     " 1525, 3140, 4025, 4078, 4079 $record_mark('R'); $1; END",
     NULL},
    /* Each variable costs every row its time, so only the triggers that need one have it. */
    {"declare_time", "DECLARE incload_at DATETIME(6) DEFAULT $change_time", NULL},
    {"record", "$record_with($1, $2, incload_at, incload_names)", NULL},
    {"record_with",
     "IF $has_number_as_text($1)$bounded[$misfits($1)][] THEN $record_mark('R'); ELSE"
     " INSERT INTO $changes (incload_operation, incload_changed_at, incload_user, incload_changed,"
     " $published) VALUES ($2, $3, USER(), $4, $published[$1.#]); END IF",
     NULL},
    {"misfits", NULL, misfits},
    /* A text is less coercible than a number, and one among numbers makes the whole a text. */
    {"has_number_as_text", "COERCIBILITY(COALESCE(0$bounded[$listed_if_number($1)][])) < 5", NULL},
    {"listed_if_number", NULL, listed_if_number},
    {"trigger_a",
     "CREATE TRIGGER $trigger_a_name AFTER INSERT ON $table $guarded($record_with(NEW, 'I', $change_time, NULL))",
     NULL},
    {"trigger_b",
     "CREATE TRIGGER $trigger_b_name AFTER DELETE ON $table $guarded($record_with(OLD, 'D', $change_time, NULL))",
     NULL},
    {"trigger_c", "CREATE TRIGGER $trigger_c_name AFTER UPDATE ON $table $guarded($on_update)",
     NULL},
    {"on_update",
     "BEGIN $declare_time; DECLARE incload_names LONGTEXT CHARACTER SET utf8mb4"
     " DEFAULT SUBSTR(CONCAT($published[IF($differs(OLD.#, NEW.#), $expr, '')]), 2);"
     " $judge IF incload_names <> '' AND $was_ignored THEN DO 0;"
     " ELSEIF false$identity[ OR $differs(OLD.#, NEW.#)][]"
     " THEN $record(OLD, 'D'); $record(NEW, 'I');"
     " ELSEIF incload_names <> '' THEN"
     "  IF $keeps_old THEN $record(OLD, 'O'); END IF;"
     "  IF $keeps_new THEN $record(NEW, 'U'); END IF;"
     " END IF; END",
     NULL},
    /* UPDATE IGNORE fires the trigger for a row that it leaves as it was. */
    {"row_remains", "EXISTS ($find_row(=, OLD) LOCK IN SHARE MODE)", NULL},
    {"find_row",
     "SELECT 1 FROM $table incload_t WHERE true$hurdle[ AND incload_t.# $1 $2.#][]"
     "  $published[AND NOT ($differs(incload_t.#, $2.#))][ ]",
     NULL},
    {"list_hurdles",
     "SELECT IF(column_name IS NULL, 'expression', 'unique'),"
     "       CONCAT(column_name IS NULL, index_name), column_name, seq_in_index $unique_parts"
     " UNION ALL SELECT 'referred', CONCAT(2, constraint_schema, '.', constraint_name),"
     "       referenced_column_name, ordinal_position FROM information_schema.key_column_usage"
     " WHERE referenced_table_schema = $schema_name AND referenced_table_name = $table_name"
     " UNION ALL SELECT 'partition', '3', column_name, ordinal_position"
     "  FROM information_schema.columns WHERE $is_the_table AND INSTR(($partitioning), column_name)"
     " ORDER BY 2, 4",
     NULL},
    {"is_the_table", "table_schema = $schema_name AND table_name = $table_name", NULL},
    {"unique_parts", "FROM information_schema.statistics WHERE $is_the_table AND non_unique = 0",
     NULL},
    {"partitioning",
     "SELECT MIN(partition_expression) FROM information_schema.partitions"
     " WHERE $is_the_table AND partition_method REGEXP 'RANGE|LIST'",
     NULL},
    {"hurdle_changes", "($hurdle[NOT ($exact_text(OLD.#) <=> $exact_text(NEW.#))][ OR ])", NULL},
    {"has_no_null", "($hurdle[$1.# IS NOT NULL][ AND ])", NULL},
    {"judge_update",
     "DECLARE incload_ignored BOOL DEFAULT false; IF incload_names <> '' THEN $searches"
     " IF incload_ignored $ignored THEN SET incload_ignored = true;"
     " ELSEIF false $doubtful THEN SET incload_ignored = true; $record_mark('R'); END IF; END IF;",
     NULL},
    /* Only a SELECT statement reads without locking gaps, which would stop other writers. It may
     * see an old snapshot, but always the writer's own row. */
    {"seek", "IF $hurdle_changes AND $1 THEN SELECT $2 OR $3 INTO $2; END IF;", NULL},
    {"seek_in_index", "$seek($has_no_null(NEW), incload_ignored, NOT EXISTS ($find_row(=, NEW)))",
     NULL},
    {"seek_in_partition", "$seek(true, incload_ignored, NOT EXISTS ($find_row(<=>, NEW)))", NULL},
    {"was_not_unique", "$memo AND $hurdle_changes AND $has_no_null(OLD) AND $row_remains", NULL},
    {"may_have_twin", "$memo AND $hurdle_changes AND NOT $has_no_null(OLD)", NULL},
    {"has_no_parent",
     "@@foreign_key_checks AND $hurdle_changes AND $has_no_null(NEW) AND NOT EXISTS (SELECT 1"
     " FROM $parent incload_p WHERE $hurdle[incload_p.$expr = NEW.#][ AND ] LOCK IN SHARE MODE)",
     NULL},
    /* What remains may be a twin of the row, if the index is not unique. */
    {"may_be_held", "$hurdle_changes AND $row_remains", NULL},
    /* Afterwards, a twin that was in the way could not be told from the new row. */
    {"note_taken",
     "CREATE TRIGGER $trigger_d_name BEFORE UPDATE ON $table $guarded(BEGIN SET $memo = false; $taken END)",
     NULL},
    {"seek_taken",
     "$seek($has_no_null(NEW), $memo,"
     " EXISTS (SELECT 1 FROM $table incload_t WHERE $hurdle[incload_t.# = NEW.#][ AND ]))",
     NULL},
    {"cascade_trigger",
     "CREATE TRIGGER $trigger BEFORE $event ON $parent"
     " $guarded(SET $memo = NULL;"
     " IF @@foreign_key_checks THEN BEGIN $declare_time; $steps END; END IF)",
     NULL},
    {"confirm_cascade",
     "CREATE TRIGGER $trigger AFTER DELETE ON $parent $guarded(IF $memo IS NOT NULL THEN"
     " UPDATE $changes SET incload_operation = 'C' WHERE incload_order = $memo; END IF)",
     NULL},
    {"happened",
     "c.incload_operation NOT IN ('P', 'C') AND (c.incload_cascade IS NULL OR 'C' = ("
     "SELECT head.incload_operation FROM $changes head WHERE head.incload_order = c.incload_cascade))",
     NULL},
    {"are_children", "$link[$alias.# = OLD.$expr][ AND ]", NULL},
    {"link_changes", "$link[NOT ($exact_text(OLD.$expr) <=> $exact_text(NEW.$expr))][ OR ]", NULL},
    /* Without the lock these would read the writer's snapshot, which the cascade does not. */
    {"cascade_deletes",
     "IF $memo IS NULL AND EXISTS (SELECT 1 FROM $descendants WHERE $are_children LOCK IN SHARE MODE)"
     " THEN $record_mark('P'); SET $memo = $last_number; END IF;"
     " INSERT INTO $changes (incload_operation, incload_changed_at, incload_user, incload_cascade,"
     " $published) SELECT 'D', incload_at, USER(), $memo, $published[incload_0.#]"
     " FROM $descendants WHERE $are_children LOCK IN SHARE MODE; ",
     NULL},
    {"cascade_spoils",
     "IF $is_affected THEN INSERT INTO $changes (incload_operation, incload_changed_at)"
     " SELECT 'R', incload_at FROM $child WHERE $are_children LIMIT 1 LOCK IN SHARE MODE; END IF; ",
     NULL},
    {"count_guards",
     "SELECT 0$ancestors[ + (SELECT COUNT(*) FROM information_schema.referential_constraints"
     " WHERE $expr AND CONCAT(delete_rule, update_rule) REGEXP 'CASCADE|SET')][]"
     "$keyless[ + $hurdles_print][]",
     NULL},
    {"hurdles_print",
     "(SELECT COALESCE(SUM(CRC32(CONCAT(index_name, column_name))), 0) $unique_parts)"
     " + (SELECT COALESCE(SUM(CRC32(CONCAT(column_name, referenced_table_name))), 0)"
     "      FROM information_schema.key_column_usage WHERE $is_the_table)"
     " + COALESCE(CRC32(($partitioning)), 0)",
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
     " WHERE $is_the_table",
     NULL},
    {"is_followable",
     "SELECT table_type <> 'VIEW' AND $engine_rolls_back FROM information_schema.tables t"
     " WHERE $is_the_table",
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
