/* MariaDB's and MySQL's SQL. */
#include "dialect/catalog.h"

/* Long values cannot be indexed on the fly, so they stand as a digest of what their collation sees.
 */
static const char *indexable(const il_column *column)
{
    if (!il_type_is_long(&column->type))
        return "$1";
    if (!il_type_has(&column->type, IL_INEXACT))
        return "$hashed($1)";
    const char *collation = column->type.collation ? column->type.collation : "";
    bool heeds_spaces = strstr(collation, "_0900_") || strstr(collation, "_nopad_");
    return heeds_spaces ? "$hashed(WEIGHT_STRING($1))" : "$hashed(WEIGHT_STRING(RTRIM($1)))";
}

static const il_macro macros[] = {
    {"exact_text", "CAST($1 AS BINARY)", NULL},
    {"differs", "NOT ($exact($1) <=> $exact($2))", NULL},

    {"update_joined", "UPDATE $joined JOIN $changed ON $joined_on SET $1 WHERE $joined_where",
     NULL},
    /* That UPDATE visits each row twice, and the INSERT after it once more. This visits it once,
     * but its count does not tell new rows from changed ones. */
    {"upsert",
     "$insert ON DUPLICATE KEY UPDATE $first_key[$target.# = IF($is_counted, $target.#, NULL)]"
     "$values[, $target.# = $s.#][]",
     NULL},
    {"is_counted",
     "(@incload_met := @incload_met + 1) + (@incload_changed := @incload_changed + $has_changed) > 0",
     NULL},
    {"start_counting", "SET @incload_met = 0, @incload_changed = 0", NULL},
    {"counted", "SELECT $puts - @incload_met, @incload_changed", NULL},
    /* A trigger would fire for the wrong event, and another unique index pick the wrong row. */
    {"takes_upserts",
     "SELECT (SELECT table_type = 'BASE TABLE' AND engine = 'InnoDB' FROM information_schema.tables"
     "         WHERE table_schema = $schema_name AND table_name = $table_name)"
     "   AND (SELECT MIN(index_name = 'PRIMARY' AND sub_part IS NULL)"
     "          FROM information_schema.statistics"
     "         WHERE table_schema = $schema_name AND table_name = $table_name AND non_unique = 0)"
     "   AND NOT EXISTS (SELECT 1 FROM information_schema.triggers"
     "         WHERE event_object_schema = $schema_name AND event_object_table = $table_name)",
     NULL},
    {"assign", "$changed.$1 = $2", NULL},
    {"delete_joined",
     "DELETE $changed FROM $changed JOIN $joined ON $joined_on WHERE $joined_where", NULL},
    {"among", "($key[$indexable($2.#)]) IN ($gathered($1))", NULL},
    {"not_among", "($key[$indexable($2.#)]) NOT IN ($gathered($1))", NULL},
    /* The LIMIT has the rows gathered and indexed once; a DELETE would seek them for every row. */
    {"gathered",
     "SELECT * FROM (SELECT $key[$indexable(#) AS #] FROM ($1) listed LIMIT 18446744073709551615) gathered",
     NULL},
    {"indexable", NULL, indexable},
    {"savepoint", "SAVEPOINT incload", NULL},
    {"release", "RELEASE SAVEPOINT incload", NULL},
    {"undo", "ROLLBACK TO SAVEPOINT incload", NULL},

    /* Any other DDL on a temporary table would commit, so its index is made with it. */
    {"temporary", "$schema.$1", NULL},
    {"create_temporary",
     "CREATE TEMPORARY TABLE $table ($definitions$first_indexed[, INDEX ($indexed[$index_part])]) ENGINE=InnoDB",
     NULL},
    {"drop_temporary", "DROP TEMPORARY TABLE IF EXISTS $table", NULL},
    {"table_options", " ENGINE=InnoDB", NULL},
    {"foreign_types", " geomcollection vector ", NULL},
    {"exact_collation", " COLLATE utf8mb4_nopad_bin", NULL},

    {"try_lock", "SELECT GET_LOCK(CONCAT('incload_', $lock), 0)", NULL},
    {"unlock", "SELECT RELEASE_LOCK(CONCAT('incload_', $lock))", NULL},

    {"row_digest",
     "CAST(CONV(LEFT($hashed(CONCAT_WS(',', $digested[$digest_part($expr)])), 15), 16, 10) AS UNSIGNED)",
     NULL},
    {"isolate_uncommitted", "SET TRANSACTION ISOLATION LEVEL READ UNCOMMITTED", NULL},
    {"get_listed", "START TRANSACTION WITH CONSISTENT SNAPSHOT", NULL},
    /* This needs PROCESS, and comes from a cache that only a pause of 0.1 s refreshes. */
    {"proven_writers",
     "SELECT IF(trx_mysql_thread_id = CONNECTION_ID(), 'own', trx_id)"
     "  FROM information_schema.innodb_trx"
     " WHERE trx_rows_modified > 0 OR trx_query LIKE $nonce",
     NULL},
    {"rename_table", "RENAME TABLE $stage TO $renamed", NULL},
    {"drafts_with_key", "", NULL},
    {"needs_literal_bounds", "", NULL},
    {"row_after", "LIMIT 1 OFFSET $1", NULL},
    {"cursor_bucket", "($1 + 0e0)", NULL},

    {"list_schemas", "SELECT schema_name FROM information_schema.schemata", NULL},
    {"list_tables",
     "SELECT table_schema, table_name, $engine_rolls_back, 0, NULL, engine = 'SPIDER'"
     "  FROM information_schema.tables t"
     " WHERE $named(table_schema, COALESCE($schema_name, DATABASE()))"
     "   AND $is_sought_table",
     NULL},
    {"is_sought_table", "$named(table_name, $table_name)", NULL},
    /* A text in another character set may need more bytes in UTF-8. */
    {"list_columns",
     "SELECT column_name, column_type, is_nullable = 'NO', "
     " IF(extra LIKE '%on update%', 2, COALESCE(generation_expression, '') <> ''),"
     "       CONCAT(' COLLATE ', collation_name),"
     "       collation_name NOT LIKE '%nopad_bin' AND collation_name NOT LIKE '%0900_bin',"
     "       COALESCE(character_set_name LIKE 'utf8%', 1),"
     "       character_set_name NOT REGEXP '^(utf|latin1|ascii)'"
     "       OR data_type = 'char' AND collation_name REGEXP 'nopad|0900'"
     "  FROM information_schema.columns"
     " WHERE table_schema = $schema_name AND table_name = $table_name"
     " ORDER BY ordinal_position",
     NULL},
    {"list_key",
     "SELECT index_name, column_name FROM ("
     "    SELECT index_name, column_name, seq_in_index,"
     "           MAX(nullable = 'YES') OVER (PARTITION BY index_name) AS takes_null"
     "      FROM information_schema.statistics"
     "     WHERE table_schema = $schema_name AND table_name = $table_name AND non_unique = 0) s"
     " WHERE NOT takes_null ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index",
     NULL},
    {"list_unique",
     "SELECT index_name, column_name FROM information_schema.statistics"
     " WHERE table_schema = $schema_name AND table_name = $table_name AND non_unique = 0 ORDER BY 1",
     NULL},
    {"is_referred_to",
     "SELECT 1 FROM information_schema.key_column_usage WHERE referenced_table_schema = $schema_name"
     "   AND referenced_table_name = $table_name AND referenced_column_name = $column_name",
     NULL},
    {NULL, NULL, NULL},
};

/* An index holds 3,072 bytes and a row 65,535, at four bytes a character. */
static uint32_t longest_inline(il_room room, uint32_t bytes_each)
{
    size_t bytes = room.indexed ? 3072 / room.index_width : 64000 / room.table_width;
    return (uint32_t)(bytes / bytes_each);
}

static const char *spell_string(il_context *cx, const il_type *type, il_room room)
{
    bool binary = type->kind == IL_BINARY;
    uint32_t longest = longest_inline(room, binary ? 1 : 4);
    uint32_t size = type->size;
    if (room.indexed && (size == 0 || size > longest))
        size = longest;
    if (size && size <= longest)
        return il_format(cx, "%s(%u)", binary ? "varbinary" : "varchar", size);
    return binary ? "longblob" : "longtext";
}

static const char *spell_decimal(il_context *cx, const il_type *type, il_room room)
{
    if (type->size == 0)
        return "decimal(65,30)";
    int32_t scale = type->scale > 0 ? type->scale : 0;
    int32_t digits = (int32_t)type->size - type->scale + scale;
    if (digits > 65 || scale > 30)
        return spell_string(cx, &(il_type){.kind = IL_TEXT}, room);
    return il_format(cx, "decimal(%d,%d)", digits > scale ? digits : scale, scale);
}

static const char *spell(il_context *cx, const il_type *type, il_room room)
{
    static const char *const plain[] = {
        [IL_BOOL] = "tinyint(1)",       [IL_DATE] = "date",           [IL_TIME] = "time(6)",
        [IL_TIMESTAMP] = "datetime(6)", [IL_INSTANT] = "datetime(6)",
    };
    static const char *const ints[] = {"bigint unsigned", "smallint", "int", NULL, "bigint"};
    if (type->kind == IL_INT)
        return ints[il_signed_bits(type) / 16];
    if (type->kind == IL_FLOAT)
        return type->size == 32 ? "float" : "double";
    if (type->kind == IL_DECIMAL)
        return spell_decimal(cx, type, room);
    bool is_plain = type->kind < IL_COUNT(plain) && plain[type->kind];
    return is_plain ? plain[type->kind] : spell_string(cx, type, room);
}

/* InnoDB keeps a string of under 256 bytes in the page, where a row has about 8,000. */
static bool would_crowd_page(const il_type *type, il_room room)
{
    size_t bytes = type->kind == IL_TEXT ? type->size * 4U : type->size;
    return (type->kind == IL_TEXT || type->kind == IL_BINARY) && !room.indexed &&
           !il_type_has(type, IL_UNORDERED) && bytes > 20 && bytes < 256 &&
           bytes * room.table_width > 7800;
}

/* MariaDB and MySQL share their types, but for a few. */
static bool is_own_type(il_sql *sql, const il_type *type)
{
    if (!type->native || !il_same_text(type->home, il_driver_mysql.name))
        return false;
    const char *word = il_format(sql->cx, " %.*s ", (int)strcspn(type->native, "( "), type->native);
    return !strstr(il_expand(sql, "$foreign_types"), word);
}

static il_type choose_type(il_sql *sql, const il_type *wanted, il_room room)
{
    if (would_crowd_page(wanted, room))
        return choose_type(
            sql, &(il_type){.kind = wanted->kind, .size = wanted->kind == IL_TEXT ? 64 : 256},
            room);
    bool is_string = wanted->kind == IL_TEXT || wanted->kind == IL_BINARY;
    bool too_long =
        is_string &&
        (il_type_has(wanted, IL_UNORDERED) ? room.indexed : wanted->size > longest_inline(room, 4));
    bool at_home = is_own_type(sql, wanted) && !too_long;
    il_type type =
        il_driver_mysql.read_type(sql->cx, at_home ? wanted->native : spell(sql->cx, wanted, room));
    if (type.kind == IL_TEXT && room.indexed) {
        type.collation = il_expand(sql, "$exact_collation");
        type.traits &= ~(uint32_t)IL_INEXACT;
    } else if (type.kind == IL_TEXT) {
        type.collation = " CHARACTER SET utf8mb4";
    }
    return type;
}

const il_dialect il_dialect_mysql = {
    .product = "mariadb mysql",
    .macros = macros,
    .spread_macros = il_spider_macros,
    .writing = IL_WRITE_ARRAYS,
    .most_columns = 1000,
    .find_tables = il_catalog_find_tables,
    .describe = il_catalog_describe,
    .choose_type = choose_type,
};
