/* Remedies for SQLite's ODBC driver. A column's type proves nothing about its values, and the
 * driver rounds reals and cuts text at a NUL, so each value is fetched as its class and an exact
 * text. */
#include "dialect/catalog.h"

static const char name[] = "sqlite";

static const il_type_name type_names[] = {
    {"", {.kind = IL_ANY}},
    {"boolean", {.kind = IL_BOOL}},
    {"bool", {.kind = IL_BOOL}},
    {"bit", {.kind = IL_BOOL}},
    {"numeric", {.kind = IL_DECIMAL, .traits = IL_APPROXIMATE}},
    {"decimal", {.kind = IL_DECIMAL, .traits = IL_APPROXIMATE}},
    {"number", {.kind = IL_DECIMAL, .traits = IL_APPROXIMATE}},
    {"money", {.kind = IL_DECIMAL, .traits = IL_APPROXIMATE}},
    {"decimal_text", {.kind = IL_DECIMAL, .traits = IL_HOLDS_NAN | IL_HOLDS_INFINITY}},
    {"float4", {.kind = IL_FLOAT, .size = 32, .traits = IL_HOLDS_INFINITY}},
    {"date", {.kind = IL_DATE}},
    {"time", {.kind = IL_TIME, .scale = 9}},
    {"datetime", {.kind = IL_TIMESTAMP, .scale = 9}},
    {"timestamp", {.kind = IL_TIMESTAMP, .scale = 9}},
    {"timestamp without time zone", {.kind = IL_TIMESTAMP, .scale = 9}},
    {"timestamptz", {.kind = IL_INSTANT, .scale = 9}},
    {"timestamp with time zone", {.kind = IL_INSTANT, .scale = 9}},
    {NULL, {0}},
};

/* SQLite's own rules for a name that it does not know, in its order. A name that matches none of
 * them, such as JSON or UUID, says nothing about the values. */
static il_type type_by_affinity(const char *words)
{
    static const il_type_name fragments[] = {
        {"interval", {.kind = IL_ANY}},
        {"point", {.kind = IL_ANY}},
        {"int", {.kind = IL_INT, .size = 64}},
        {"char", {.kind = IL_TEXT}},
        {"clob", {.kind = IL_TEXT}},
        {"text", {.kind = IL_TEXT}},
        {"blob", {.kind = IL_BINARY}},
        {"binary", {.kind = IL_BINARY}},
        {"bytea", {.kind = IL_BINARY}},
        {"real", {.kind = IL_FLOAT, .size = 64, .traits = IL_HOLDS_INFINITY}},
        {"floa", {.kind = IL_FLOAT, .size = 64, .traits = IL_HOLDS_INFINITY}},
        {"doub", {.kind = IL_FLOAT, .size = 64, .traits = IL_HOLDS_INFINITY}},
    };
    for (size_t i = 0; i < IL_COUNT(fragments); i++)
        if (strstr(words, fragments[i].name))
            return fragments[i].type;
    return (il_type){.kind = IL_ANY};
}

static il_type read_type(il_context *cx, const char *declared)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_ (),";
    il_declared parts = il_declared_split(cx, declared);
    il_type type = il_declared_find(type_names, &parts);
    if (type.kind == IL_OTHER)
        type = type_by_affinity(parts.words);
    if (type.kind == IL_TIME || il_type_is_moment(&type)) {
        type.traits |= IL_HOLDS_ZERO_DATES | IL_HOLDS_FAR_DATES | IL_HOLDS_DURATIONS;
        type.scale = type.kind == IL_DATE ? 0 : 9;
    }
    type.traits |= IL_LOOSE | IL_HOLDS_NUL;
    /* A declared type can be any text at all, so only a plain one is repeated in DDL. */
    type.native = declared[strspn(declared, plain)] ? "" : declared;
    type.home = name;
    return type;
}

/* An expression has no declared type, so its first values have to tell. */
static void infer_type(il_sql *sql, il_column *column)
{
    il_sql scope = il_sql_within(sql);
    il_let_name(&scope, "column", column->name);
    const char *declared = il_query_text(
        &scope,
        "SELECT CASE WHEN max(class) = min(class) THEN max(class)"
        "            WHEN max(class) = 'real' AND min(class) = 'integer' THEN 'real' END"
        "  FROM (SELECT nullif(typeof(q.$column), 'null') AS class"
        "          FROM temp.incload_shape q LIMIT 1000)");
    if (declared)
        column->type = read_type(sql->cx, declared);
}

/* The driver's description of a result invents types, and cuts names at a dot. */
static bool describe_source(il_sql *sql, il_columns *columns)
{
    il_rows rows;
    il_query(sql, "SELECT * FROM $source LIMIT 0", &rows); /* a view is not checked until used */
    il_exec(sql, "DROP VIEW IF EXISTS temp.incload_shape");
    il_exec(sql, "CREATE TEMPORARY VIEW incload_shape AS SELECT * FROM $source");
    il_query(sql, "SELECT name, type FROM pragma_table_xinfo('incload_shape', 'temp')", &rows);
    for (size_t row = 0; row < rows.count; row++) {
        il_column column = {.name = il_rows_at(&rows, row, 0),
                            .type = read_type(sql->cx, il_rows_at(&rows, row, 1))};
        if (column.type.kind == IL_ANY)
            infer_type(sql, &column);
        il_columns_add(sql->cx, columns, &column);
    }
    return il_exec(sql, "DROP VIEW temp.incload_shape");
}

/* One printf makes a row of its values' classes and quoted texts, which is twice as fast as a
 * column each. It takes only so many arguments. */
static const char *pack(const il_sql *sql, il_columns columns)
{
    enum { AT_ONCE = 50 };
    il_sql scope = il_sql_within(sql);
    const char *packed = NULL;
    for (size_t first = 0; first < columns.count; first += AT_ONCE) {
        size_t count = columns.count - first < AT_ONCE ? columns.count - first : AT_ONCE;
        il_let_list(&scope, "packed", (il_columns){columns.at + first, count});
        il_let_value(&scope, "format", il_expand(&scope, "$packed[%.1s%Q][]"));
        packed =
            il_join(sql->cx, packed, " || ",
                    il_expand(&scope, "printf($format, $packed[typeof($expr), $spelled($expr)])"));
    }
    return packed;
}

static const char *unquote(const char *at, char *out, size_t *length)
{
    char *start = out;
    for (at += *at != '\0'; *at && (*at != '\'' || *++at == '\''); at++)
        *out++ = *at;
    *length = (size_t)(out - start);
    return at;
}

static void decode(il_block *block, const il_value *packed, const il_form *forms)
{
    static const il_form classes[256] = {
        ['i'] = IL_AS_INT, ['r'] = IL_AS_REAL, ['b'] = IL_AS_BLOB, ['t'] = IL_AS_TEXT};
    const char *at = packed->data;
    (void)forms;
    if (!il_buffer_room(&block->bytes, packed->length + block->columns))
        return;
    for (size_t i = 0; i < block->columns; i++) {
        il_form form = classes[(unsigned char)*at];
        char *out = block->bytes.data + block->bytes.length;
        size_t length = 0;
        at = form == IL_NULL ? at + strnlen(at, strlen("nNULL")) : unquote(at + 1, out, &length);
        if (form == IL_AS_BLOB)
            length = il_unhex(out, out, length);
        else if (length && *out == '\1')
            length = il_unhex(out, out + 1, length - 1);
        il_block_seal(block, length, form);
    }
}

static const char *ordered(const il_column *column)
{
    if (column->type.kind == IL_DECIMAL && !il_type_has(&column->type, IL_APPROXIMATE))
        return "CAST($1 AS NUMERIC)";
    return il_type_is_number(&column->type) ? "$1" : "$ordered_text($1)";
}

static const char *as_native(const il_column *column)
{
    return il_type_is_number(&column->type) ? "CAST($1 AS INTEGER)" : "$1";
}

static const il_macro macros[] = {
    /* A database in memory has no file, and is like no other. */
    {"session_facts",
     "SELECT coalesce(nullif(file, ''), 'memory'), nullif(file, ''), 'main'"
     "  FROM pragma_database_list WHERE name = 'main'",
     NULL},
    {"session_saved",
     "SELECT 'PRAGMA synchronous = ' || synchronous FROM pragma_synchronous UNION ALL "
     "SELECT 'PRAGMA foreign_keys = ' || foreign_keys FROM pragma_foreign_keys UNION ALL "
     "SELECT 'DROP TABLE IF EXISTS temp.sqlite_stat1'"
     " WHERE 'sqlite_stat1' NOT IN (SELECT name FROM sqlite_temp_master)",
     NULL},
    /* Some builds wipe each page of a dropped stage, though its file has no name. */
    {"tune_own_session", "PRAGMA temp.secure_delete = OFF", NULL},
    /* The driver's own transactions are deferred, and miss a rollback that SQLite makes itself. */
    {"begin_write", "BEGIN IMMEDIATE", NULL},
    {"begin_snapshot", "BEGIN", NULL},
    {"isolate_snapshot", "PRAGMA schema_version", NULL},
    {"commit", "COMMIT", NULL},
    {"rollback", "ROLLBACK", NULL},
    {"first_row", "LIMIT 1", NULL},
    {"create_index", "CREATE INDEX $schema.$index ON $bare ($indexed)", NULL},

    /* Text that has a NUL goes in hex, after the byte 1. A real with few decimals goes as their
     * count of millionths, which is exact and quick to write; others need all their digits. */
    {"spelled",
     "CASE typeof($1) WHEN 'integer' THEN $1"
     " WHEN 'text' THEN CASE WHEN instr($1, char(0)) OR unicode($1) = 1"
     " THEN char(1) || hex($1) ELSE $1 END"
     " WHEN 'real' THEN CASE WHEN $1 > 0 AND $1 < 1e9 AND $millionths($1) / 1e6 = $1"
     "                       THEN printf('%de-6', $millionths($1)) ELSE printf('%!.20e', $1) END"
     " WHEN 'blob' THEN hex($1) END",
     NULL},
    {"millionths", "CAST($1 * 1e6 + 0.5 AS integer)", NULL},
    {"text", "CAST($1 AS text)", NULL},
    {"exact", "($1 COLLATE BINARY)", NULL},
    {"ordered", NULL, ordered},
    {"zoned_stamp_of",
     "CASE WHEN $1 LIKE '____-__-__%' THEN coalesce(strftime('%Y%m%d%H%M%f', $1),"
     " strftime('%Y%m%d%H%M%f', $1 || ':00')) END",
     NULL},
    {"table_habits",
     "SELECT (SELECT COUNT(*) FROM pragma_foreign_key_list($table_name, $schema_name)"
     "         WHERE \"table\" = $table_name COLLATE NOCASE),"
     "       (SELECT COUNT(*) FROM sqlite_master"
     " WHERE name = $table_name AND sql LIKE '%ON%CONFLICT%')",
     NULL},
    /* A declared type says nothing of how rows are stored, so its text can be edited. */
    {"table_ddl",
     "SELECT sql FROM $schema.sqlite_master WHERE type = 'table' AND name = $table_name", NULL},
    {"note_inside", " /* Made by libincload */", NULL},
    {"is_noted", "SELECT instr(sql, 'Made by libincload') FROM ($table_ddl)", NULL},
    {"ddl_version", "PRAGMA $schema.schema_version", NULL},
    {"unlock_ddl", "PRAGMA writable_schema = ON", NULL},
    {"write_ddl",
     "UPDATE $schema.sqlite_master SET sql = $before || $new_type || $after"
     " WHERE type = 'table' AND name = $table_name",
     NULL},
    {"lock_ddl", "PRAGMA writable_schema = RESET", NULL},
    {"respell_dates", "UPDATE $table SET # = # || ' 00:00:00' WHERE # LIKE '____-__-__'", NULL},
    {"respell_decimals",
     "UPDATE $table SET # = $padded(CASE typeof(#) WHEN 'real' THEN printf('%.*f', $old_scale, #)"
     " ELSE CAST(# AS text) END) WHERE # GLOB '*[0-9]'",
     NULL},
    /* The double that equals a float: multiplying by 2^29 + 1 splits off its first 24 bits. */
    {"respell_floats",
     "UPDATE $table SET # = # * 536870913.0 - (# * 536870913.0 - #)"
     " WHERE abs(#) BETWEEN 1e-37 AND 1e39",
     NULL},
    {"padded",
     "CASE WHEN $scale = 0 THEN $1 WHEN instr($1, '.') = 0 THEN $1 || '.' || $zeros($scale)"
     " ELSE $1 || $zeros($scale - length($1) + instr($1, '.')) END",
     NULL},
    {"zeros", "substr(hex(zeroblob($scale)), 1, max($1, 0))", NULL},
    {"on_conflict_fail", "OR ABORT", NULL},
    {"as_native", NULL, as_native},
    {"shift_days", "date($1, $2 || ' days')", NULL},
    {"shift_seconds", "datetime($1, $2 || ' seconds')", NULL},
    {"shift_digits",
     "strftime('%Y%m%d', printf('%.4s-%.2s-%.2s', $1, substr($1, 5), substr($1, 7)),"
     " $2 || ' days')",
     NULL},
    {"lowest", "-9e999", NULL},
    {"highest", "x'ff'", NULL},
    {"clock", "strftime('%Y-%m-%d %H:%M:%f', 'now')", NULL},
    {"earliest_clock", "min($clock, strftime('%Y-%m-%d %H:%M:%f', 'now', 'localtime'))", NULL},

    {"row_bytes", "$long_columns[ifnull(length($expr), 0)][ + ]", NULL},
    {"spool_create", "CREATE TEMPORARY TABLE $spool (incload_place INTEGER PRIMARY KEY, $selected)",
     NULL},
    {"spool_fill",
     "INSERT INTO $spool ($selected) SELECT $selected[$expr] FROM $source WHERE $wanted", NULL},
    {"spool_drop", "DROP TABLE IF EXISTS temp.$spool", NULL},
    {NULL, NULL, NULL},
};

static const char *const settings[] = {"PRAGMA synchronous = FULL", "PRAGMA foreign_keys = ON",
                                       NULL};

static const char *const more_types[] = {"DECIMAL_TEXT", NULL};

const il_driver il_driver_sqlite = {
    .name = name,
    .libraries = "sqlite3odbc",
    .before = "StepAPI=1;Timeout=20;NoWCHAR=1;",
    .after = "",
    .must_exist = "NoCreat=1;",
    .settings = settings,
    .macros = macros,
    .reports_busy_early = true,
    .types_each_value = true,
    .is_local = true,
    .cancels_through_any_statement = true,
    .streaming = IL_STREAM_OPENED,
    .more_types = more_types,
    .read_type = read_type,
    .describe_source = describe_source,
    .pack = pack,
    .decode = decode,
};
