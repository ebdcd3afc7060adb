#include "engine.h"

#include <stdlib.h>

#define COUNTING                                                                                   \
    "(WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < #)"                 \
    " SELECT n FROM s) numbers"

const engine sqlite = {
    .name = "sqlite",
    .set_up_session = "PRAGMA synchronous = OFF",
    .unusual_session = "PRAGMA synchronous = OFF;\nPRAGMA foreign_keys = ON",
    .begin_snapshot = "BEGIN",
    .describe_session =
        "SELECT *, (SELECT count(*) FROM sqlite_temp_master),"
        " (SELECT count(*) FROM pragma_database_list WHERE name <> 'temp')"
        " FROM pragma_synchronous, pragma_foreign_keys, pragma_cache_size,"
        " pragma_temp_store, pragma_journal_mode, pragma_query_only",
    .list_tables = "SELECT name FROM sqlite_master WHERE type = 'table'",
    .list_columns = "SELECT name, lower(type) FROM pragma_table_xinfo('#') ORDER BY cid",
    .list_key =
        "SELECT name FROM pragma_table_info('#') WHERE pk > 0 UNION"
        " SELECT c.name FROM pragma_index_list('#') i, pragma_index_info(i.name) c"
        " WHERE i.\"unique\"",
    .series = COUNTING,
    .blob_literal = "X'#'",
    .stamp_type = "TIMESTAMP",
    .zoned_type = "TIMESTAMP",
    .text_type = "TEXT",
    .blob_type = "BLOB",
    .uuid_type = "TEXT",
    .read_as = {[KIND_PLAIN] =
                    "CASE typeof(#) WHEN 'real' THEN '" DOUBLE_TAG "' || printf('%!.20e', #)"
                    " WHEN 'blob' THEN '0x' || lower(hex(#)) ELSE CAST(# AS TEXT) END"},
};

const engine postgres = {
    .name = "postgres",
    .variable = "INCLOAD_TEST_POSTGRES",
    .set_up_session =
        "SET client_encoding = 'UTF8'; SET TimeZone = 'UTC'; SET DateStyle = 'ISO';"
        " SET client_min_messages = warning",
    .unusual_session =
        "SET TimeZone = 'Asia/Tokyo'; SET IntervalStyle = 'iso_8601';"
        " SET extra_float_digits = 0; SET lock_timeout = '77s'",
    .empty_database =
        "DROP SCHEMA IF EXISTS public, #_annex CASCADE; CREATE SCHEMA public;"
        " ALTER DATABASE # RESET ALL",
    .add_reader =
        "DO $$ BEGIN CREATE ROLE reader LOGIN PASSWORD 'reader';"
        " EXCEPTION WHEN duplicate_object THEN NULL; END $$;\n"
        "REVOKE TEMPORARY ON DATABASE # FROM PUBLIC;\n"
        "GRANT USAGE ON SCHEMA public TO reader;\n"
        "GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader",
    .set_time_zone = "ALTER DATABASE @DATABASE SET TimeZone = '#'",
    .begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ",
    .retype_cell = "ALTER cell TYPE #",
    .end_other_sessions =
        "SELECT 'SELECT pg_terminate_backend(' || pid || ', 10000)'"
        " FROM pg_stat_activity WHERE datname = current_database()"
        " AND backend_type = 'client backend' AND pid <> pg_backend_pid()",
    .end_prepared_transactions =
        "SELECT 'ROLLBACK PREPARED ' || quote_literal(gid)"
        " FROM pg_prepared_xacts WHERE database = current_database()",
    .describe_session =
        "SELECT name::text, setting FROM pg_settings UNION ALL"
        " SELECT 'lock', objid::text FROM pg_locks WHERE locktype = 'advisory'"
        " AND pid = pg_backend_pid() UNION ALL SELECT 'table', relname FROM pg_class"
        " WHERE relnamespace = pg_my_temp_schema()",
    .list_tables =
        "SELECT relname FROM pg_class"
        " WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace",
    .list_columns =
        "SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute"
        " WHERE attrelid = to_regclass(quote_ident('#')) AND attnum > 0"
        " AND NOT attisdropped ORDER BY attnum",
    .list_key =
        "SELECT DISTINCT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid"
        " AND attnum = ANY (indkey) WHERE indisunique"
        " AND indrelid = to_regclass(quote_ident('#'))",
    .series = "generate_series(1, #) n",
    .blob_literal = "decode('#', 'hex')",
    .stamp_type = "TIMESTAMP(6)",
    .zoned_type = "TIMESTAMPTZ",
    .text_type = "TEXT",
    .blob_type = "BYTEA",
    .uuid_type = "UUID",
    .read_as = {[KIND_PLAIN] = "#::text",
                [KIND_ZONED] = "(# AT TIME ZONE 'UTC')::text",
                [KIND_BITS] = "#::int",
                [KIND_BLOB] = "'0x' || encode(#, 'hex')"},
};

/* With these modes they read quotes and || as the other two do. */
#define STANDARD_SESSION                                                                           \
    "SET time_zone = '+00:00', sql_mode ="                                                         \
    " 'STRICT_ALL_TABLES,ANSI_QUOTES,PIPES_AS_CONCAT,NO_BACKSLASH_ESCAPES'"

#define UNUSUAL_SESSION(isolation)                                                                 \
    "SET time_zone = '+09:00', sql_mode = 'NO_BACKSLASH_ESCAPES', " isolation                      \
    " = 'SERIALIZABLE', character_set_results = latin1"

#define LIKE_MARIADB                                                                               \
    .empty_database =                                                                              \
        "DROP DATABASE IF EXISTS #_annex;\nDROP DATABASE #;\nCREATE DATABASE #;\n"                 \
        "USE #;\nSET GLOBAL time_zone = DEFAULT, GLOBAL sql_mode = DEFAULT",                       \
    .add_reader =                                                                                  \
        "DROP USER IF EXISTS reader;\nCREATE USER reader IDENTIFIED BY 'reader';\n"                \
        "GRANT SELECT ON #.* TO reader",                                                           \
    .set_time_zone = "SET GLOBAL time_zone = '#'",                                                 \
    .begin_snapshot = "START TRANSACTION WITH CONSISTENT SNAPSHOT",                                \
    .retype_cell = "MODIFY cell #",                                                                \
    .end_other_sessions =                                                                          \
        "SELECT 'KILL ' || id FROM information_schema.processlist"                                 \
        " WHERE db = database() AND id <> connection_id()",                                        \
    .list_tables =                                                                                 \
        "SELECT table_name FROM information_schema.tables"                                         \
        " WHERE table_schema = database() AND table_type = 'BASE TABLE'",                          \
    .list_columns =                                                                                \
        "SELECT column_name, column_type FROM information_schema.columns"                          \
        " WHERE table_schema = database() AND table_name = '#'"                                    \
        " ORDER BY ordinal_position",                                                              \
    .list_key =                                                                                    \
        "SELECT DISTINCT column_name FROM information_schema.statistics"                           \
        " WHERE table_schema = database() AND table_name = '#' AND non_unique = 0",                \
    .blob_literal = "X'#'", .stamp_type = "DATETIME(6)", .zoned_type = "TIMESTAMP(6) NULL",        \
    .text_type = "LONGTEXT", .blob_type = "LONGBLOB",                                              \
    .read_as = {[KIND_PLAIN] = "#",                                                                \
                [KIND_FLOAT] = "CAST(# AS DOUBLE)",                                                \
                [KIND_BITS] = "# + 0",                                                             \
                [KIND_BLOB] = "'0x' || lower(hex(#))"}

const engine mariadb = {
    .name = "mariadb",
    .variable = "INCLOAD_TEST_MARIADB",
    .set_up_session = STANDARD_SESSION,
    .unusual_session = UNUSUAL_SESSION("tx_isolation"),
    .describe_session =
        "SELECT variable_name, variable_value"
        " FROM information_schema.session_variables WHERE variable_name NOT IN"
        " ('TIMESTAMP', 'RAND_SEED1', 'RAND_SEED2', 'WARNING_COUNT', 'ERROR_COUNT')",
    .series = "(SELECT CAST(seq AS SIGNED) AS n FROM seq_1_to_#) numbers",
    .uuid_type = "UUID",
    .exact_collation = "utf8mb4_nopad_bin",
    LIKE_MARIADB,
};

const engine mysql = {
    .name = "mysql",
    .variable = "INCLOAD_TEST_MYSQL",
    .optional = true,
    .set_up_session = STANDARD_SESSION
    ", character_set_client = utf8mb4, character_set_connection = utf8mb4,"
    " character_set_results = utf8mb4, cte_max_recursion_depth = 100000000",
    .unusual_session = UNUSUAL_SESSION("transaction_isolation"),
    .describe_session =
        "SELECT variable_name, variable_value"
        " FROM performance_schema.session_variables WHERE variable_name NOT IN"
        " ('timestamp', 'statement_id', 'warning_count', 'error_count')",
    .series = COUNTING,
    .uuid_type = "CHAR(36)",
    .exact_collation = "utf8mb4_0900_bin",
    LIKE_MARIADB,
};

bool is_like_mariadb(const engine *kind)
{
    return kind == &mariadb || kind == &mysql;
}

bool is_left_out(const engine *kind)
{
    return kind && kind->optional && !getenv(kind->variable);
}
