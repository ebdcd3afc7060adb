/* Remedies for MariaDB's and MySQL's Connector/ODBC. The first never streams, and gives exact
 * values only as text. The SQL here is MariaDB's; mysql_server.c has what MySQL takes instead. */
#include "dialect/catalog.h"

static const char name[] = "mysql";

enum {
    TEXT = IL_HOLDS_NUL | IL_INEXACT,
    LONG_TEXT = TEXT | IL_UNORDERED,
    DATES = IL_HOLDS_ZERO_DATES,
    BITS = IL_UNSIGNED | IL_CAST | IL_UNORDERED
};

static const il_type_name type_names[] = {
    {"tinyint", {.kind = IL_INT, .size = 8}},
    {"smallint", {.kind = IL_INT, .size = 16}},
    {"mediumint", {.kind = IL_INT, .size = 24}},
    {"int", {.kind = IL_INT, .size = 32}},
    {"integer", {.kind = IL_INT, .size = 32}},
    {"bigint", {.kind = IL_INT, .size = 64}},
    {"year", {.kind = IL_INT, .size = 12, .traits = IL_YEAR | IL_UNSIGNED | IL_ZERO_FILLED}},
    {"bit", {.kind = IL_INT, .size = 1, .traits = BITS}},
    {"decimal", {.kind = IL_DECIMAL, .size = 10}},
    {"numeric", {.kind = IL_DECIMAL, .size = 10}},
    {"float", {.kind = IL_FLOAT, .size = 32, .traits = IL_WIDENED | IL_UNORDERED}},
    {"double", {.kind = IL_FLOAT, .size = 64, .traits = IL_UNORDERED}},
    {"char", {.kind = IL_TEXT, .size = 1, .traits = TEXT | IL_TRIMS}},
    {"varchar", {.kind = IL_TEXT, .traits = TEXT}},
    {"tinytext", {.kind = IL_TEXT, .max_bytes = 255, .traits = LONG_TEXT}},
    {"text", {.kind = IL_TEXT, .max_bytes = 65535, .traits = LONG_TEXT}},
    {"mediumtext", {.kind = IL_TEXT, .max_bytes = 16777215, .traits = LONG_TEXT}},
    {"longtext", {.kind = IL_TEXT, .traits = LONG_TEXT}},
    {"binary", {.kind = IL_BINARY, .size = 1, .traits = IL_PADS}},
    {"varbinary", {.kind = IL_BINARY}},
    {"tinyblob", {.kind = IL_BINARY, .size = 255, .traits = IL_UNORDERED}},
    {"blob", {.kind = IL_BINARY, .size = 65535, .traits = IL_UNORDERED}},
    {"mediumblob", {.kind = IL_BINARY, .size = 16777215, .traits = IL_UNORDERED}},
    {"longblob", {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {"geometry", {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {"point", {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {"linestring", {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {"polygon", {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {"multipoint", {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {"multilinestring", {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {"multipolygon", {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {"geometrycollection", {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {"geomcollection", {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {"vector", {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {"date", {.kind = IL_DATE, .traits = DATES}},
    {"time", {.kind = IL_TIME, .traits = IL_HOLDS_DURATIONS}},
    {"datetime", {.kind = IL_TIMESTAMP, .traits = DATES}},
    {"timestamp", {.kind = IL_INSTANT, .traits = DATES}},
    {"uuid", {.kind = IL_OTHER, .size = 36}},
    {"json", {.kind = IL_OTHER, .traits = IL_UNORDERED}},
    {"enum", {.kind = IL_OTHER, .size = 255, .traits = IL_LISTED | IL_UNORDERED}},
    {"set", {.kind = IL_OTHER, .size = 768, .traits = IL_LISTED | IL_UNORDERED}},
    {NULL, {0}},
};

static il_type read_type(il_context *cx, const char *declared)
{
    il_declared parts = il_declared_split(cx, declared);
    uint32_t traits = (strstr(parts.words, " unsigned") ? IL_UNSIGNED : 0U) |
                      (strstr(parts.words, " zerofill") ? IL_ZERO_FILLED : 0U);
    if (strncmp(parts.words, "long ", 5) != 0 && strcmp(parts.words, "double precision") != 0)
        parts.words = il_copy_bytes(cx, parts.words, strcspn(parts.words, " "));
    il_type type = il_declared_find(type_names, &parts);
    if (il_type_has(&type, IL_CAST) && parts.numbers)
        type.size = (uint32_t)parts.size;
    if (strcmp(parts.words, "vector") == 0) /* its number counts floats, not bytes */
        type.size = 0;
    type.traits |= traits;
    type.native = declared;
    type.home = il_type_has(&type, IL_LISTED) ? NULL : name;
    return type;
}

/* Puts a result column's description back together as DDL. */
static const char *declared_as(il_context *cx, const il_type *described)
{
    const char *base = described->native;
    if (strcmp(base, "bit") == 0)
        return il_format(cx, "bit(%u)", described->size ? described->size : 1);
    if (described->kind == IL_INT && il_type_has(described, IL_UNSIGNED) && *base != 'y' &&
        !strstr(base, "unsigned"))
        return il_format(cx, "%s unsigned", base);
    if (described->kind == IL_DECIMAL)
        return il_format(cx, "decimal(%u,%d)", described->size < 65 ? described->size : 65,
                         described->scale);
    if (described->kind == IL_TIME || described->kind == IL_TIMESTAMP)
        return il_format(cx, "%s(%d)", base, described->scale < 6 ? described->scale : 6);
    if ((described->kind != IL_TEXT && described->kind != IL_BINARY) || strcmp(base, "json") == 0)
        return base;
    /* An enum is described as CHAR, so it is no loss to call that VARCHAR. */
    if (il_type_has(described, IL_UNORDERED) || described->size == 0 || described->size > 16000)
        return described->kind == IL_TEXT ? "longtext" : "longblob";
    return il_format(cx, "%s(%u)", described->kind == IL_TEXT ? "varchar" : "varbinary",
                     described->size);
}

static il_type type_of_result(il_context *cx, const il_type *described)
{
    return read_type(cx, declared_as(cx, described));
}

/* A result describes an enum or a set as CHAR, so only a table's catalog has its labels. Through
 * MySQL's driver, the same goes for the digits of a time and the length of a BIT. */
static void find_labels(il_sql *sql, il_columns columns)
{
    il_rows listed = {0};
    if (il_sql_has(sql, "table_name"))
        il_query(sql,
                 "SELECT column_name, column_type FROM information_schema.columns"
                 " WHERE table_schema = $schema_name AND table_name = $table_name"
                 "   AND data_type IN ('enum', 'set', 'bit', 'time', 'datetime', 'timestamp')",
                 &listed);
    for (size_t row = 0; row < listed.count; row++) {
        il_column *column = il_columns_find(columns, il_rows_at(&listed, row, 0));
        if (column)
            column->type = read_type(sql->cx, il_rows_at(&listed, row, 1));
    }
}

/* MySQL's driver gives a BIT's length in bytes, and no time any digits after the point. */
static il_type type_of_myodbc_result(il_context *cx, const il_type *told)
{
    il_type widest = *told;
    if (strcmp(widest.native, "bit") == 0)
        widest.size *= 8;
    if (widest.kind == IL_TIME || widest.kind == IL_TIMESTAMP)
        widest.scale = 6;
    return type_of_result(cx, &widest);
}

static bool describe_source(il_sql *sql, il_columns *columns)
{
    const char *nothing = il_expand(sql, "SELECT * FROM $source LIMIT 0");
    il_odbc_list_result(sql->cx, &sql->session->odbc, nothing, columns);
    IL_EACH (column, *columns) {
        bool may_be_enum = column->type.kind == IL_TEXT && il_type_has(&column->type, IL_PADS);
        column->type = sql->session->driver->type_of_result(sql->cx, &column->type);
        column->type.traits |= may_be_enum ? IL_UNORDERED : 0;
    }
    find_labels(sql, *columns);
    return il_ok(sql->cx);
}

/* A FLOAT would come with six digits, and a BIT as raw bytes. The server spells numbers and dates
 * much faster than the driver does. */
static const char *read(const il_column *column)
{
    il_kind kind = column->type.kind;
    if (il_type_has(&column->type, IL_WIDENED))
        return "CONCAT(CAST($1 AS DOUBLE))";
    if (il_type_has(&column->type, IL_CAST))
        return "CAST($1 AS UNSIGNED)";
    return kind == IL_TEXT || kind == IL_BINARY || kind == IL_OTHER || kind == IL_DECIMAL
               ? "$1"
               : "CONCAT($1)";
}

static const char *index_part(const il_column *column)
{
    bool is_string = column->type.kind == IL_TEXT || column->type.kind == IL_BINARY;
    return is_string && il_type_is_long(&column->type) ? "#(191)" : "#";
}

static const char *parameter(const il_column *column)
{
    return il_type_has(&column->type, IL_CAST) ? "CAST(? AS UNSIGNED)" : "?";
}

/* A string function silently gives NULL for a result larger than max_allowed_packet. */
static const char *digest_part(const il_column *column)
{
    if (il_type_is_long(&column->type))
        return "IFNULL($hashed($1), '')";
    bool is_string = column->type.kind == IL_TEXT || column->type.kind == IL_BINARY ||
                     column->type.kind == IL_OTHER;
    if (column->type.kind == IL_BINARY) /* MySQL will not quote what is not text */
        return "QUOTE(HEX($1))";
    return is_string ? "QUOTE(CAST($1 AS BINARY))" : "IFNULL($read($1), '')";
}

static const il_macro macros[] = {
    {"session_facts",
     "SELECT CONCAT_WS('/', @@hostname, @@port, DATABASE()),"
     "       CONCAT_WS('/', @@hostname, @@port, DATABASE(), CURRENT_USER()), DATABASE()",
     NULL},
    {"session_saved",
     "SELECT CONCAT('SET character_set_client = ', @@character_set_client,"
     "  ', collation_connection = ', @@collation_connection,"
     "  ', character_set_results = ', IFNULL(@@character_set_results, 'NULL'),"
     "  ', time_zone = ', QUOTE(@@time_zone), ', sql_mode = ', QUOTE(@@sql_mode),"
     "  ', sql_select_limit = ', @@sql_select_limit, ', sql_safe_updates = ',"
     "  @@sql_safe_updates + 0, ', sql_auto_is_null = ', @@sql_auto_is_null + 0,"
     "  ', max_sort_length = ', @@max_sort_length,"
     "  ', innodb_lock_wait_timeout = ', @@innodb_lock_wait_timeout,"
     "  ', explicit_defaults_for_timestamp = ', @@explicit_defaults_for_timestamp + 0)",
     NULL},
    {"session_is_sound", "SELECT IF(HEX('\xc3\xa9\xf0\x9f\x98\x80') = 'C3A9F09F9880', '\n', NULL)",
     NULL},
    {"in_transaction", "SELECT @@in_transaction", NULL},
    /* At a higher level, INSERT ... SELECT locks the rows that it reads. */
    {"isolate_write", "SET TRANSACTION ISOLATION LEVEL READ COMMITTED", NULL},
    {"isolate_snapshot", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", NULL},
    {"first_row", "LIMIT 1", NULL},
    {"waiting_at_most", "SET STATEMENT innodb_lock_wait_timeout = $1 FOR", NULL},
    {"largest_statement", "SELECT @@max_allowed_packet", NULL},
    {"engine_rolls_back",
     "COALESCE((SELECT e.transactions = 'YES' AND e.engine <> 'Aria'"
     "            FROM information_schema.engines e WHERE e.engine = t.engine), 1)",
     NULL},
    /* The generic dialect, which asks this, would not have Spider's shards commit together. */
    {"rolls_back",
     "SELECT $engine_rolls_back AND NOT engine <=> 'SPIDER' FROM information_schema.tables t"
     " WHERE table_schema = $schema_name AND table_name = $table_name",
     NULL},

    {"read", NULL, read},
    {"parameter", NULL, parameter},
    {"hashed", "MD5($1)", NULL},
    {"digest_part", NULL, digest_part},
    /* Sorting looks only at the start of a long value. */
    {"row_identity", "$hashed(CONCAT_WS(',', $compared[$digest_part(#)]))", NULL},
    {"concatenated", "CONCAT($1, $2)", NULL},
    {"zoned_stamp_of",
     "CASE WHEN $1 LIKE '____-__-__%:__%+00' THEN $stamp_in_zone($1, 3, '+00:00')"
     " WHEN $1 REGEXP '^.{10}[ T].{5,}[+-]..:..$' THEN $stamp_in_zone($1, 6, RIGHT($1, 6)) END",
     NULL},
    {"stamp_in_zone",
     "DATE_FORMAT(CAST(LEFT($1, CHAR_LENGTH($1) - $2) AS DATETIME(6))"
     " - INTERVAL TIME_TO_SEC(REPLACE($3, '+', '')) SECOND, '%Y%m%d%H%i%s.%f')",
     NULL},
    {"change_type", "ALTER TABLE $1 MODIFY # $type", NULL},
    {"table_ddl", "SHOW CREATE TABLE $table", NULL},
    {"widen", "ALTER TABLE $table MODIFY # $native$rest", NULL},
    {"note_after", " COMMENT 'Made by libincload'", NULL},
    {"is_noted",
     "SELECT INSTR(table_comment, 'Made by libincload') FROM information_schema.tables"
     " WHERE table_schema = $schema_name AND table_name = $table_name",
     NULL},
    /* JSON is a text with a constraint. */
    {"list_json_columns",
     "SELECT constraint_name FROM information_schema.check_constraints"
     " WHERE constraint_schema = $schema_name AND table_name = $table_name AND check_clause LIKE 'json_valid(%)'",
     NULL},
    {"copy_shape", "CREATE TABLE $shadow LIKE $table", NULL},
    {"estimate_rows",
     "SELECT table_rows FROM information_schema.tables"
     " WHERE table_schema = $schema_name AND table_name = $table_name",
     NULL},
    {"index_part", NULL, index_part},
    {"index_inside", ", INDEX $index ($indexed[$index_part])", NULL},
    {"table_habits",
     "SELECT COUNT(*), 0 FROM information_schema.key_column_usage"
     " WHERE table_schema = $schema_name AND table_name = $table_name"
     "   AND referenced_table_schema = table_schema AND referenced_table_name = table_name",
     NULL},
    {"as_native", "$1", NULL},
    {"shift_days", "(CAST($1 AS DATE) + INTERVAL $2 DAY)", NULL},
    {"shift_seconds", "(CAST($1 AS DATETIME) + INTERVAL $2 SECOND)", NULL},
    {"shift_digits", "DATE_FORMAT($shift_days($1, $2), '%Y%m%d')", NULL},
    {"zone_offset", "SELECT TIMESTAMPDIFF(SECOND, $clock, CONVERT_TZ($clock, '+00:00', $zone))",
     NULL},
    {"clock", "UTC_TIMESTAMP(6)", NULL},
    {"earliest_clock",
     "LEAST($clock, COALESCE(CONVERT_TZ($clock, '+00:00', @@global.time_zone), $clock))", NULL},

    {"hex_as_text", "_utf8mb4 ", NULL},
    {"row_bytes", "$long_columns[IFNULL(LENGTH($expr), 0)][ + ]", NULL},
    {"row_slice", "CRC32(CONCAT_WS(',', $selected[$digest_part($expr)])) % $1", NULL},
    {"spool_create",
     "CREATE TEMPORARY TABLE $spool (incload_place BIGINT AUTO_INCREMENT PRIMARY KEY)"
     " SELECT $selected[$expr AS #] FROM $source LIMIT 0",
     NULL},
    /* Unlike INSERT ... SELECT, a cursor reads the snapshot and locks nothing. */
    {"spool_fill",
     "BEGIN NOT ATOMIC"
     " FOR incload_row IN (SELECT $selected[$expr AS #] FROM $source WHERE $wanted) DO"
     "   INSERT INTO $spool ($selected) VALUES ($selected[incload_row.#]);"
     " END FOR; END",
     NULL},
    {"spool_drop", "DROP TEMPORARY TABLE IF EXISTS $spool", NULL},
    /* A streamed result waits for its reader, and so for the target. */
    {"stream_patiently", "SET net_write_timeout = 86400", NULL},
    {"stream_error", "SHOW ERRORS LIMIT 1", NULL},
    {NULL, NULL, NULL},
};

/* Of the server's modes, only those that change how the host's own SQL parses are kept. */
static const char *const settings[] = {
    "SET character_set_client = utf8mb4, character_set_connection = utf8mb4,"
    " character_set_results = utf8mb4, time_zone = '+00:00',"
    " sql_mode = CONCAT_WS(',', 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION',"
    "   IF(FIND_IN_SET('ANSI_QUOTES', @@sql_mode), 'ANSI_QUOTES', NULL),"
    "   IF(FIND_IN_SET('PIPES_AS_CONCAT', @@sql_mode), 'PIPES_AS_CONCAT', NULL)),"
    " sql_select_limit = 18446744073709551615, sql_safe_updates = 0, sql_auto_is_null = 0,"
    " explicit_defaults_for_timestamp = 1, max_sort_length = 4096",
    NULL};

static const char *const more_types[] = {"datetime(6)", "time(6)", NULL};

const il_driver il_driver_mysql = {
    .name = name,
    .libraries = "maodbc",
    .before = "",
    .after = ";AUTO_RECONNECT=0",
    .settings = settings,
    .macros = macros,
    .backslash_escapes = true,
    .streaming = IL_STREAM_PAGES,
    .widest_index = 31, /* MariaDB allows 32, but a range on the last one crashes the server */
    .more_types = more_types,
    .read_type = read_type,
    .type_of_result = type_of_result,
    .cancels_through_any_statement = true,
    .describe_source = describe_source,
};

const il_driver il_driver_myodbc = {
    .name = name,
    .libraries = "myodbc",
    .before = "",
    .after =
        ";AUTO_RECONNECT=0;CHARSET=utf8mb4;NO_TRANSACTIONS=0;NO_CATALOG=0;NO_SCHEMA=1"
        ";NO_BIGINT=0;PAD_SPACE=0;FULL_COLUMN_NAMES=0;PREFETCH=0;FORWARD_CURSOR=0;NO_CACHE=1",
    .settings = settings,
    .macros = macros,
    .unsound_remedy =
        "use the ANSI driver of MySQL's Connector/ODBC (libmyodbc*a.so), not the "
        "Unicode one",
    .backslash_escapes = true,
    .misreads_names = true,
    .streaming = IL_STREAM_ALONE,
    .more_types = more_types,
    .read_type = read_type,
    .type_of_result = type_of_myodbc_result,
    .cancels_through_any_statement = true,
    .describe_source = describe_source,
};
