/* Remedies for psqlODBC. It rewrites dates, uuids and numbers even when they are fetched as text,
 * so a whole row is fetched as the one text that the server makes of it. That is faster, too. */
#include "dialect/catalog.h"

static const char name[] = "postgres";

enum { SPECIALS = IL_HOLDS_NAN | IL_HOLDS_INFINITY, ZONED = IL_HOLDS_FAR_DATES | IL_WITH_OFFSET };

static const il_type_name type_names[] = {
    {"boolean", {.kind = IL_BOOL}},
    {"bool", {.kind = IL_BOOL}},
    {"smallint", {.kind = IL_INT, .size = 16}},
    {"int2", {.kind = IL_INT, .size = 16}},
    {"integer", {.kind = IL_INT, .size = 32}},
    {"int4", {.kind = IL_INT, .size = 32}},
    {"bigint", {.kind = IL_INT, .size = 64}},
    {"int8", {.kind = IL_INT, .size = 64}},
    {"numeric", {.kind = IL_DECIMAL, .traits = SPECIALS}},
    {"money",
     {.kind = IL_DECIMAL, .size = 19, .scale = 2, .traits = IL_CAST, .native = "numeric(19,2)"}},
    {"real", {.kind = IL_FLOAT, .size = 32, .traits = SPECIALS}},
    {"float4", {.kind = IL_FLOAT, .size = 32, .traits = SPECIALS}},
    {"double precision", {.kind = IL_FLOAT, .size = 64, .traits = SPECIALS}},
    {"float8", {.kind = IL_FLOAT, .size = 64, .traits = SPECIALS}},
    {"text", {.kind = IL_TEXT}},
    {"character varying", {.kind = IL_TEXT}},
    {"varchar", {.kind = IL_TEXT}},
    {"character", {.kind = IL_TEXT, .traits = IL_PADS}},
    {"char", {.kind = IL_TEXT, .traits = IL_PADS}},
    {"bpchar", {.kind = IL_TEXT}},
    {"name", {.kind = IL_TEXT, .max_bytes = 63}},
    {"bytea", {.kind = IL_BINARY}},
    {"date", {.kind = IL_DATE, .traits = IL_HOLDS_FAR_DATES}},
    {"time", {.kind = IL_TIME, .scale = 6}},
    {"time without time zone", {.kind = IL_TIME, .scale = 6}},
    {"timestamp", {.kind = IL_TIMESTAMP, .scale = 6, .traits = IL_HOLDS_FAR_DATES}},
    {"timestamp without time zone",
     {.kind = IL_TIMESTAMP, .scale = 6, .traits = IL_HOLDS_FAR_DATES}},
    {"timestamptz", {.kind = IL_INSTANT, .scale = 6, .traits = ZONED}},
    {"timestamp with time zone", {.kind = IL_INSTANT, .scale = 6, .traits = ZONED}},
    {"uuid", {.kind = IL_OTHER, .size = 36}},
    {NULL, {0}},
};

static il_type read_type(il_context *cx, const char *declared)
{
    il_declared parts = il_declared_split(cx, declared);
    il_type type = il_declared_find(type_names, &parts);
    if (type.kind == IL_DECIMAL && type.size)
        type.traits &= ~(uint32_t)IL_HOLDS_INFINITY;
    type.native = type.native ? type.native : declared;
    type.home = strncmp(declared, "reg", 3) == 0 ? NULL : name; /* regclass and its kin are ids */
    return type;
}

/* The server tells a column's type but not its size. The driver tells the size, but makes up 255
 * and (28,6) where there is none. */
static const char *with_size(il_context *cx, const char *base, const il_type *described)
{
    bool is_text = strcmp(base, "character varying") == 0 || strcmp(base, "bpchar") == 0;
    if (is_text && described->size && described->size != 255 && described->size != 8190)
        return il_format(cx, "%s(%u)", *base == 'b' ? "character" : base, described->size);
    if (strcmp(base, "numeric") == 0 && described->size &&
        (described->size != 28 || described->scale != 6))
        return il_format(cx, "numeric(%u,%d)", described->size, described->scale);
    if (strncmp(base, "timestamp", 9) == 0 && !strchr(base, '[') && described->scale < 6)
        return il_format(cx, "timestamp(%d)%s", described->scale, base + 9);
    return base;
}

/* The driver has short names for the types that it knows, and calls the others text. */
static il_type type_of_result(il_context *cx, const il_type *described)
{
    static const char *const names[][2] = {{"varchar", "character varying"},
                                           {"char", "bpchar"},
                                           {"timestamptz", "timestamp with time zone"},
                                           {"lo", "oid"}};
    const char *base = described->native;
    for (size_t i = 0; i < IL_COUNT(names); i++)
        base = strcmp(base, names[i][0]) == 0 ? names[i][1] : base;
    il_type type = read_type(cx, with_size(cx, base, described));
    return type.kind == IL_OTHER && !type.size ? read_type(cx, "text") : type;
}

static bool describe_source(il_sql *sql, il_columns *columns)
{
    il_sql scope = il_sql_within(sql);
    il_rows types;
    il_odbc_list_result(sql->cx, &sql->session->odbc,
                        il_expand(sql, "SELECT * FROM $source LIMIT 0"), columns);
    il_let_list(&scope, "columns", *columns);
    /* COALESCE turns a domain into its base type. */
    if (!il_query(&scope,
                  "SELECT format_type(types.id, -1), (types.id::oid < 16384)::int"
                  "  FROM (SELECT 1) one LEFT JOIN (SELECT * FROM $source LIMIT 0) q ON true,"
                  "       unnest(ARRAY[$columns[pg_typeof(coalesce(q.#, NULL))]])"
                  "       WITH ORDINALITY types (id, place)"
                  " ORDER BY types.place",
                  &types))
        return false;
    for (size_t i = 0; i < columns->count && i < types.count; i++) {
        il_type *type = &columns->at[i].type;
        *type = read_type(sql->cx, with_size(sql->cx, il_rows_at(&types, i, 0), type));
        type->home = il_rows_int(&types, i, 1) ? type->home : NULL;
    }
    return true;
}

static const char *pack(const il_sql *sql, il_columns columns)
{
    il_sql scope = il_sql_within(sql);
    il_let_list(&scope, "packed", columns);
    return il_expand(&scope, "ROW($packed[$read($expr)])::text");
}

/* Copies one field of a record's text, without its quoting, and returns where it ends. */
static const char *unquote_field(const char *at, char *out, size_t *length)
{
    char *start = out;
    if (*at == '"') {
        for (at++; *at && (*at != '"' || *++at == '"'); at++) {
            at += *at == '\\' && at[1];
            *out++ = *at;
        }
    } else {
        while (*at && *at != ',' && *at != ')')
            *out++ = *at++;
    }
    *length = (size_t)(out - start);
    return at;
}

void il_postgres_seal(il_block *block, size_t length, il_form form)
{
    char *out = block->bytes.data + block->bytes.length;
    if (form == IL_AS_BLOB && length >= 2)
        length = il_unhex(out, out + 2, length - 2);
    else if (form == IL_AS_INT && length == 1 && *out > '9')
        *out = *out == 't' ? '1' : '0';
    il_block_seal(block, length, form);
}

static void decode(il_block *block, const il_value *fetched, const il_form *forms)
{
    const char *at = fetched->data;
    if (!il_buffer_room(&block->bytes, fetched->length + block->columns))
        return;
    for (size_t i = 0; i < block->columns; i++) {
        const char *start = at + (*at != '\0');
        char *out = block->bytes.data + block->bytes.length;
        size_t length = 0;
        at = unquote_field(start, out, &length);
        il_postgres_seal(block, length, at == start ? IL_NULL : forms[i]);
    }
}

static const char *read(const il_column *column)
{
    return il_type_has(&column->type, IL_CAST) ? "CAST($1 AS $native)" : "$1";
}

static const il_macro macros[] = {
    {"together", "$1;\n$2", NULL},
    {"session_facts",
     "SELECT (SELECT system_identifier FROM pg_control_system()) || '/' || current_database(),"
     "       $fingerprint, current_schema()",
     NULL},
    {"session_zone", "SELECT current_setting('TimeZone')", NULL},
    {"fingerprint",
     "concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), current_setting('port'),"
     " current_database(), current_user, current_setting('search_path'))",
     NULL},
    {"session_saved",
     "SELECT string_agg(format('SET %s TO %L', name, current_setting(name)), '; ')"
     "  FROM unnest(ARRAY['client_encoding', 'TimeZone', 'IntervalStyle', 'extra_float_digits',"
     "       'bytea_output', 'standard_conforming_strings', 'cursor_tuple_fraction', 'jit',"
     "       'client_min_messages']) name",
     NULL},
    {"session_is_sound", "SELECT CASE WHEN octet_length('\xc3\xa9') = 2 THEN chr(10) END", NULL},
    {"in_transaction", "SELECT (transaction_timestamp() <> statement_timestamp())::int", NULL},
    {"isolate_write", "SET TRANSACTION ISOLATION LEVEL READ COMMITTED", NULL},
    {"isolate_snapshot", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY", NULL},
    {"isolate_both", "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", NULL},

    {"text", "CAST($1 AS text)", NULL},
    {"zoned_stamp_of",
     "CASE WHEN $1 ~ '^\\d{4}-\\d\\d-\\d\\d[ T]\\d\\d:\\d\\d[0-9:.]* ?[+-]\\d\\d(:?\\d\\d)?$'"
     " THEN to_char(CAST($1 AS timestamptz), 'YYYYMMDDHH24MISS.US') END",
     NULL},
    {"change_type", "ALTER TABLE $1 ALTER # TYPE $type USING CAST(CAST(# AS text) AS $native)",
     NULL},
    {"table_habits",
     "SELECT COUNT(*), 0 FROM pg_constraint"
     " WHERE conrelid = $relation::regclass AND confrelid = conrelid",
     NULL},
    {"widen", "ALTER TABLE $table ALTER # TYPE $type", NULL},
    /* The loads of other partitions may be adding it too. */
    {"add_column", "ALTER TABLE $1 ADD IF NOT EXISTS $2", NULL},
    /* Else no row can be changed in a database that publishes all its tables. */
    {"without_key", "; ALTER TABLE $table REPLICA IDENTITY FULL", NULL},
    {"with_key", ", REPLICA IDENTITY DEFAULT", NULL},
    {"note_table", "COMMENT ON TABLE $target IS 'Made by libincload'", NULL},
    {"is_noted",
     "SELECT strpos(obj_description($relation::regclass, 'pg_class'), 'Made by libincload')", NULL},
    {"constant", "CAST($1 AS $native)", NULL},
    {"estimate_rows", "SELECT reltuples::bigint FROM pg_class WHERE oid = $relation::regclass",
     NULL},
    {"count_pages",
     "SELECT MAX(pg_relation_size(oid)) / current_setting('block_size')::int FROM pg_class"
     " WHERE oid = ANY (ARRAY($family))",
     NULL},
    {"page", "format('(%s,0)', $1)::tid", NULL},
    {"rows_of_function", "SELECT * FROM $1", NULL},
    {"returned_cursor", "SELECT name FROM pg_cursors WHERE name IN ($names)", NULL},
    {"drain_cursor",
     "DECLARE incload_rows refcursor := $returned_name; incload_row $spool; BEGIN"
     " LOOP FETCH incload_rows INTO incload_row; EXIT WHEN NOT FOUND;"
     " INSERT INTO $spool VALUES (incload_row.*); END LOOP; CLOSE incload_rows; END",
     NULL},
    {"cursor_shape", "FETCH 0 FROM $returned", NULL},
    {"run_block", "DO $body", NULL},
    {"spool_drop", "DROP TABLE IF EXISTS pg_temp.$spool", NULL},
    {"hex", "encode($1, 'hex')", NULL},
    {"blob", "decode($1, 'hex')", NULL},
    {"shift_days", "(CAST($1 AS date) + $2)", NULL},
    {"zone_offset",
     "SELECT extract(epoch FROM utc_offset)::int FROM pg_timezone_names"
     " WHERE lower(name) = lower($zone)",
     NULL},
    {"read", NULL, read},
    {"keep_given_values", "OVERRIDING SYSTEM VALUE", NULL},
    {"clock", "(clock_timestamp() AT TIME ZONE 'UTC')", NULL},
    {"earliest_clock", "least($clock, clock_timestamp() AT TIME ZONE $zone)", NULL},

    {"cursor_open", "DECLARE $cursor NO SCROLL CURSOR FOR $1", NULL},
    {"cursor_fetch", "FETCH $page_rows FROM $cursor", NULL},
    {"cursor_close", "CLOSE $cursor", NULL},
    /* A NULL row follows for every $2 bytes of a row, so that a count of rows bounds the bytes. */
    {"cursor_paced",
     "SELECT CASE WHEN step = 0 THEN packed END"
     "  FROM (SELECT packed, generate_series(0, octet_length(packed) / $2) step"
     "          FROM ($1 OFFSET 0) source_rows (packed)) paced",
     NULL},
    {NULL, NULL, NULL},
};

static const char *const settings[] = {
    "SET client_encoding = 'UTF8'; SET TimeZone = 'UTC'; SET IntervalStyle = 'postgres';"
    " SET extra_float_digits = 3; SET bytea_output = 'hex'; SET standard_conforming_strings = on;"
    " SET cursor_tuple_fraction = 1; SET jit = off; SET client_min_messages = warning",
    NULL};

static const char *const more_types[] = {"timestamp", NULL};

const il_driver il_driver_postgres = {
    .name = name,
    .libraries = "psqlodbc",
    .before = "",
    /* Protocol turns off the savepoint that the driver hides around each statement. */
    .after =
        ";Protocol=7.4-0;LFConversion=0;UseDeclareFetch=0;UseServerSidePrepare=1;CommLog=0"
        ";UnknownSizes=0;MaxVarcharSize=255;MaxLongVarcharSize=8190;UpdatableCursors=0",
    .settings = settings,
    .macros = macros,
    .streaming = IL_STREAM_CURSOR,
    .more_types = more_types,
    .read_type = read_type,
    .type_of_result = type_of_result,
    .describe_source = describe_source,
    .pack = pack,
    .decode = decode,
};
