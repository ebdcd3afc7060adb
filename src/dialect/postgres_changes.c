/* Change tables on PostgreSQL. See changes.h. */
#include "dialect/changes.h"

#include <string.h>

/* The values are taken inside a block that survives any ALTER, and written outside it, so that no
 * row costs a subtransaction id.
 *
 * A change that another trigger makes can be recorded before the one that caused it, and a
 * deferrable key can be given to one row before it is taken from another. So in those cases each
 * key's row is looked up, and the last record of a key is always its true state. */
static const char trigger_body[] =
    "DECLARE\n"
    "  incload_old $changes; incload_back $changes; incload_new $changes;\n"
    "  incload_at timestamptz := clock_timestamp();\n"
    "  incload_moved boolean := true; incload_doubt boolean; incload_names text;\n"
    "BEGIN\n"
    "  IF TG_OP = 'TRUNCATE' THEN $record_mark('T'); RETURN NULL; END IF;\n"
    "  IF pg_trigger_depth() > 1 THEN PERFORM set_config('incload.nested', 'on', true); END IF;\n"
    "  incload_doubt := $has_key AND ($deferrable"
    " OR current_setting('incload.nested', true) = 'on');\n"
    "  BEGIN\n"
    "    IF TG_OP = 'UPDATE' THEN\n"
    "      incload_names := substr(''$published[ || CASE WHEN $differs(OLD.#, NEW.#)"
    " THEN $expr ELSE '' END][], 2);\n"
    "      IF incload_names = '' THEN RETURN NULL; END IF;\n"
    "      incload_moved := false$identity[ OR $differs(OLD.#, NEW.#)][];\n"
    "    END IF;\n"
    "    IF TG_OP <> 'INSERT' AND (incload_moved OR $keeps_old) THEN\n"
    "      $take(incload_old, OLD, CASE WHEN incload_moved THEN 'D' ELSE 'O' END);\n"
    "      IF incload_moved AND incload_doubt THEN $look_up(incload_back, OLD, 'I'); END IF;\n"
    "    END IF;\n"
    "    IF TG_OP <> 'DELETE' AND (incload_moved OR $keeps_new) THEN\n"
    "      $take(incload_new, NEW, $put);\n"
    "      IF incload_doubt THEN $look_up(incload_new, NEW, $put); END IF;\n"
    "    END IF;\n"
    "  EXCEPTION WHEN syntax_error_or_access_rule_violation OR data_exception THEN\n"
    "    $record_mark('R'); RETURN NULL;\n"
    "  END;\n"
    "  $record(incload_old); $record(incload_back); $record(incload_new);\n"
    "  RETURN NULL;\n"
    "END";

static bool has_modifier(const il_type *type)
{
    return type->native && strchr(type->native, '(');
}

/* Whether the assignment of $2 to $1 rounded or cut the value, or read it in the writer's zone. */
static const char *misfits(const il_column *column)
{
    const il_type *type = &column->type;
    if (il_type_has(type, IL_CAST))
        return " OR $1.# <> $2.#::numeric";
    if (type->kind == IL_FLOAT || il_type_is_moment(type))
        return " OR $1.# <> $2.# OR $base_type($1.#) <> $base_type($2.#)";
    if (il_type_is_number(type) || type->kind == IL_TIME || type->kind == IL_BOOL)
        return " OR $1.# <> $2.#";
    return has_modifier(type) ? " OR $as_words($1.#) <> $as_words($2.#)" : "";
}

/* A type such as jsonb respells a value, but takes it whole or not at all. */
static const char *has_suffered(const il_column *column)
{
    return column->type.kind == IL_OTHER && !has_modifier(&column->type)
               ? "false"
               : "$carried(CAST($carried(#) AS $old_native)) <> $carried($retyped)";
}

const il_macro il_postgres_changes[] = {
    {"list_references",
     "SELECT f.oid, a.attname, n.nspname, p.relname, b.attname,"
     "       $rule(f.confdeltype), $rule(f.confupdtype)"
     "  FROM pg_constraint f JOIN pg_class p ON p.oid = f.confrelid"
     "  JOIN pg_namespace n ON n.oid = p.relnamespace"
     " CROSS JOIN generate_subscripts(f.conkey, 1) k"
     "  JOIN pg_attribute a ON a.attrelid = f.conrelid AND a.attnum = f.conkey[k]"
     "  JOIN pg_attribute b ON b.attrelid = f.confrelid AND b.attnum = f.confkey[k]"
     " WHERE f.conrelid = $relation::regclass AND f.contype = 'f' ORDER BY f.oid, k",
     NULL},
    {"rule", "CASE $1 WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' END", NULL},
    {"defer_references", "SET CONSTRAINTS ALL DEFERRED", NULL},
    /* Dropping a function takes its triggers along. */
    {"list_installed",
     "SELECT kind, nspname, name FROM pg_namespace n, LATERAL ("
     " SELECT 'VIEW', relname, 1 FROM pg_class WHERE relnamespace = n.oid AND relkind = 'v'"
     "    AND strpos(relname || pg_get_viewdef(oid), $id) > 0"
     " UNION ALL SELECT 'FUNCTION', proname, 2 FROM pg_proc WHERE pronamespace = n.oid"
     "    AND strpos(proname, $id) > 0"
     " UNION ALL SELECT 'TABLE', relname, 3 FROM pg_class WHERE relnamespace = n.oid"
     "    AND relkind = 'r' AND strpos(relname, $id) > 0) found (kind, name, place)"
     " WHERE nspname = $schema_name ORDER BY place",
     NULL},
    {"drop_installed", "DROP $kind IF EXISTS $object CASCADE", NULL},
    {"wait_at_most", "SET LOCAL lock_timeout = $patience", NULL},
    {"script_start",
     "SET client_encoding = 'UTF8';\nSET standard_conforming_strings = on;\nBEGIN;\n", NULL},
    {"script_end", "COMMIT;\n", NULL},
    {"statement_end", ";\n", NULL},
    {"grantee", "$role", NULL},
    {"grant_schema", "GRANT USAGE ON SCHEMA $schema TO $grantee", NULL},

    {"order_column", "incload_order bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY", NULL},
    {"without_zone", "($1 AT TIME ZONE 'UTC')", NULL},
    {"change_time", "clock_timestamp()", NULL},
    {"replace_view", "CREATE OR REPLACE VIEW", NULL},
    {"hold_writers", "LOCK TABLE $table IN SHARE ROW EXCLUSIVE MODE", NULL},
    /* A view would forbid ALTER TYPE, so it goes with the old column. */
    {"retype_a", "ALTER TABLE $changes RENAME # TO $retyped", NULL},
    {"retype_b", "ALTER TABLE $changes ADD # $type", NULL},
    {"retype_c", "DO $body", NULL},
    {"retype_d", "ALTER TABLE $changes DROP $retyped CASCADE", NULL},
    {"retype_body",
     "DECLARE incload_row bigint; BEGIN $convert_rows(true)"
     " EXCEPTION WHEN OTHERS THEN FOR incload_row IN SELECT incload_order FROM $changes LOOP"
     "  BEGIN $convert_rows(incload_order = incload_row) EXCEPTION WHEN OTHERS THEN"
     "   UPDATE $changes SET $mark_lost WHERE incload_order = incload_row; END;"
     " END LOOP; END",
     NULL},
    {"convert_rows",
     "UPDATE $changes SET # = CAST($carried($retyped) AS $native) WHERE $1;"
     " UPDATE $changes SET # = NULL, $mark_lost WHERE $1 AND $has_suffered;",
     NULL},
    {"has_suffered", NULL, has_suffered},
    {"as_words", "($1::text COLLATE \"C\")", NULL},
    {"base_type", "pg_typeof(COALESCE($1, NULL))", NULL},
    {"misfits", NULL, misfits},
    {"hides_rows", "SELECT row_security_active($relation::regclass)::int", NULL},
    /* An extension's operators lie outside the function's search path. */
    {"own_equality",
     "SELECT 'OPERATOR(' || quote_ident(nspname) || '.=)' FROM pg_attribute a"
     "  JOIN pg_type t ON t.oid = a.atttypid"
     "  JOIN pg_operator o ON oprname = '=' AND oprleft = oprright"
     "   AND oprleft = coalesce(nullif(t.typbasetype, 0), t.oid) AND oprnamespace = t.typnamespace"
     "  JOIN pg_namespace n ON n.oid = oprnamespace"
     " WHERE a.attrelid = $relation::regclass AND a.attname = $column",
     NULL},
    {"list_strays",
     "SELECT format('DROP TRIGGER %I ON %I.%I', tgname, nspname, relname) FROM pg_trigger"
     "  JOIN pg_class c ON c.oid = tgrelid JOIN pg_namespace n ON n.oid = relnamespace"
     " WHERE strpos(tgname, $id) > 0 AND tgparentid = 0 AND tgrelid <> $relation::regclass",
     NULL},
    /* ALTER writes a column's row in the catalog anew, and VACUUM FULL does not. */
    {"list_meanings",
     "WITH RECURSIVE loaded AS (SELECT attnum, atttypid, xmin AS writer FROM pg_attribute"
     "                 WHERE attrelid = $relation::regclass AND attname IN ($named[$expr])),"
     " used (id) AS (SELECT atttypid FROM loaded WHERE $is_user_type(atttypid)"
     "  UNION SELECT part FROM used, LATERAL ($parts_of_type) parts (part) WHERE $is_user_type(part))"
     " SELECT attnum || ':' || writer FROM loaded UNION ALL"
     " SELECT e.oid || ':' || hashtext(enumlabel::text) FROM used JOIN pg_enum e ON enumtypid = id"
     " UNION ALL SELECT id || ':' || hashtext(string_agg(attname || attnum, ' ' ORDER BY attnum))"
     "   FROM used, LATERAL (SELECT attname, attnum $attributes_of_type) a GROUP BY id",
     NULL},
    {"is_user_type", "$1 >= 16384", NULL},
    {"parts_of_type",
     "SELECT unnest(ARRAY[typelem, typbasetype]) FROM pg_type WHERE oid = id"
     " UNION ALL SELECT rngsubtype FROM pg_range WHERE id IN (rngtypid, rngmultitypid)"
     " UNION ALL SELECT atttypid $attributes_of_type",
     NULL},
    {"attributes_of_type",
     "FROM pg_attribute WHERE attrelid = (SELECT typrelid FROM pg_type WHERE oid = id) AND attnum > 0",
     NULL},
    {"key_is_deferrable",
     "SELECT COUNT(*) FROM pg_index WHERE indrelid = to_regclass($relation) AND NOT indimmediate",
     NULL},
    {"trigger_body", trigger_body, NULL},
    {"put", "CASE WHEN incload_moved THEN 'I' ELSE 'U' END", NULL},
    {"take",
     "$published[$1.# := $2.#; ][]$1.incload_operation := $3;"
     " IF false$published[$misfits($1, $2)][] THEN RAISE data_exception; END IF",
     NULL},
    {"look_up",
     "SELECT $3, $published[incload_t.#] INTO $1.incload_operation, $published[$1.#]"
     " FROM $table incload_t WHERE true$sought[ AND incload_t.# $expr $2.#][]",
     NULL},
    {"record",
     "IF $1.incload_operation IS NOT NULL THEN"
     " INSERT INTO $changes (incload_operation, incload_changed_at, incload_user, incload_changed,"
     " $published) VALUES ($1.incload_operation, incload_at, session_user, incload_names,"
     " $published[$1.#]); END IF",
     NULL},
    {"create_recorder",
     "CREATE OR REPLACE FUNCTION $recorder() RETURNS trigger LANGUAGE plpgsql"
     " SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET row_security = off"
     " SET extra_float_digits = 3 AS $body",
     NULL},
    /* Triggers fire in the order of their names, and these are to come first. */
    {"trigger_name", "!$name", NULL},
    {"trigger_a",
     "CREATE OR REPLACE TRIGGER $trigger_a_name AFTER $inserts[INSERT OR ][]DELETE"
     " OR UPDATE ON $table FOR EACH ROW EXECUTE FUNCTION $recorder()",
     NULL},
    {"trigger_b",
     "CREATE OR REPLACE TRIGGER $trigger_b_name AFTER TRUNCATE ON $table"
     " FOR EACH STATEMENT EXECUTE FUNCTION $recorder()",
     NULL},
    {"trigger_c",
     "ALTER TABLE $table ENABLE ALWAYS TRIGGER $trigger_a_name,"
     " ENABLE ALWAYS TRIGGER $trigger_b_name",
     NULL},
    /* Whoever may call the function could put it on a table of their own, and forge changes. */
    {"trigger_d", "REVOKE ALL ON FUNCTION $recorder() FROM PUBLIC", NULL},
    {"count_guards", "$key_is_deferrable", NULL},
    {"is_sound",
     "(SELECT COUNT(*) FILTER (WHERE tgrelid = to_regclass($relation)) = 2"
     "        AND bool_and(tgenabled IN ('A', 'O'))"
     "   FROM pg_trigger WHERE tgrelid = ANY (ARRAY($family)) AND strpos(tgname, $id) > 0)"
     " AND ($count_guards) = $guards",
     NULL},
    {"family",
     "SELECT to_regclass($relation)::oid"
     " UNION SELECT relid FROM pg_partition_tree(to_regclass($relation))",
     NULL},
    /* Partitions are attached, detached and truncated without a word. */
    {"incarnation",
     "SELECT md5(concat(to_regclass($relation)::oid, string_agg(' ' || relfilenode, ''"
     " ORDER BY oid)))"
     "  FROM pg_class WHERE oid = ANY (ARRAY($family)) AND oid <> to_regclass($relation)",
     NULL},
    {"is_followable",
     "SELECT (relkind = 'p' OR relkind = 'r' AND NOT EXISTS ("
     " SELECT FROM pg_inherits WHERE inhparent = oid))::int FROM pg_class"
     " WHERE oid = $relation::regclass",
     NULL},
    {"ids_in_gaps",
     "SELECT id FROM ($gaps) g, LATERAL (SELECT incload_order AS id FROM $changes"
     " WHERE incload_order > g.after_id AND incload_order < g.before_id OFFSET 0) c",
     NULL},
    {"delete_changes", "DELETE FROM $changes WHERE $1", NULL},
    {"delete_listed_changes", "$delete_changes($bounds AND incload_order IN $1)", NULL},
    {"row_print", "$quick_row_digest", NULL},
    /* A view on the table itself would forbid its owner to alter it. */
    {"increment_body",
     "SELECT incload_operation, $shown FROM $increment LEFT JOIN $table USING ($key)", NULL},
    {"increment_function",
     "CREATE FUNCTION $shower() RETURNS TABLE (incload_operation varchar, $shown[# $declared])"
     " LANGUAGE sql STABLE AS $body",
     NULL},
    {"declared", NULL, il_postgres_declared},
    {"increment_view", "SELECT * FROM $shower()", NULL},
    {NULL, NULL, NULL},
};
