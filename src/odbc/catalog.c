#include "odbc/handle.h"

static const struct {
    SQLSMALLINT code;
    il_type type;
} known[] = {
    {SQL_BIT, {.kind = IL_BOOL}},
    {SQL_TINYINT, {.kind = IL_INT, .size = 8}},
    {SQL_SMALLINT, {.kind = IL_INT, .size = 16}},
    {SQL_INTEGER, {.kind = IL_INT, .size = 32}},
    {SQL_BIGINT, {.kind = IL_INT, .size = 64}},
    {SQL_REAL, {.kind = IL_FLOAT, .size = 32}},
    {SQL_FLOAT, {.kind = IL_FLOAT, .size = 64}},
    {SQL_DOUBLE, {.kind = IL_FLOAT, .size = 64}},
    {SQL_NUMERIC, {.kind = IL_DECIMAL}},
    {SQL_DECIMAL, {.kind = IL_DECIMAL}},
    {SQL_CHAR, {.kind = IL_TEXT, .traits = IL_INEXACT | IL_PADS}},
    {SQL_WCHAR, {.kind = IL_TEXT, .traits = IL_INEXACT | IL_PADS}},
    {SQL_VARCHAR, {.kind = IL_TEXT, .traits = IL_INEXACT}},
    {SQL_WVARCHAR, {.kind = IL_TEXT, .traits = IL_INEXACT}},
    {SQL_LONGVARCHAR, {.kind = IL_TEXT, .traits = IL_INEXACT | IL_UNORDERED}},
    {SQL_WLONGVARCHAR, {.kind = IL_TEXT, .traits = IL_INEXACT | IL_UNORDERED}},
    {SQL_BINARY, {.kind = IL_BINARY, .traits = IL_PADS}},
    {SQL_VARBINARY, {.kind = IL_BINARY}},
    {SQL_LONGVARBINARY, {.kind = IL_BINARY, .traits = IL_UNORDERED}},
    {SQL_TYPE_DATE, {.kind = IL_DATE}},
    {SQL_DATE, {.kind = IL_DATE}},
    {SQL_TYPE_TIME, {.kind = IL_TIME}},
    {SQL_TIME, {.kind = IL_TIME}},
    {SQL_TYPE_TIMESTAMP, {.kind = IL_TIMESTAMP}},
    {SQL_TIMESTAMP, {.kind = IL_TIMESTAMP}},
};

static il_type neutral_type(int64_t code, int64_t size, int64_t digits, const char *name)
{
    il_type type = {.kind = IL_OTHER};
    for (size_t i = 0; i < IL_COUNT(known); i++)
        if (known[i].code == code)
            type = known[i].type;
    if (type.kind == IL_DECIMAL || il_type_is_string(&type))
        type.size = size > 0 && size <= INT32_MAX ? (uint32_t)size : 0;
    if (type.kind == IL_DECIMAL || type.kind == IL_TIME || type.kind == IL_TIMESTAMP)
        type.scale = digits > 0 ? (int32_t)digits : 0;
    type.native = name ? name : "";
    return type;
}

/* The catalog and schema arguments that stand for our one qualifier. */
typedef struct qualifier {
    SQLCHAR *catalog;
    SQLCHAR *schema;
} qualifier;

static qualifier qualify(const il_odbc_facts *facts, const char *schema)
{
    return facts->has_schemas ? (qualifier){NULL, (SQLCHAR *)schema}
                              : (qualifier){(SQLCHAR *)schema, NULL};
}

static SQLSMALLINT length_of(const SQLCHAR *text)
{
    return text ? SQL_NTS : 0;
}

static bool collect(il_context *cx, SQLHSTMT statement, SQLRETURN code, il_rows *rows)
{
    *rows = (il_rows){0};
    if (il_statement_check(cx, code, statement, NULL))
        return il_statement_collect(cx, statement, NULL, rows);
    il_statement_free(statement);
    return false;
}

bool il_odbc_list_tables(il_context *cx, il_odbc *odbc, const il_odbc_facts *facts,
                         const char *schema, il_rows *tables)
{
    SQLHSTMT statement = il_statement_new(cx, odbc);
    qualifier in = qualify(facts, schema);
    if (!statement || !collect(cx, statement,
                               SQLTables(statement, in.catalog, length_of(in.catalog), in.schema,
                                         length_of(in.schema), (SQLCHAR *)"%", SQL_NTS, NULL, 0),
                               tables))
        return false;
    for (size_t row = 0; row < tables->count; row++) {
        const char *owner = il_rows_at(tables, row, facts->has_schemas ? 1 : 0);
        const char *name = il_rows_at(tables, row, 2);
        tables->cells[row * tables->width] = owner && *owner ? owner : NULL;
        tables->cells[row * tables->width + 1] = name;
    }
    return true;
}

bool il_odbc_list_key(il_context *cx, il_odbc *odbc, const il_odbc_facts *facts, const char *schema,
                      const char *table, il_columns *key)
{
    SQLHSTMT statement = il_statement_new(cx, odbc);
    qualifier in = qualify(facts, schema);
    il_rows rows;
    if (!statement ||
        !collect(cx, statement,
                 SQLPrimaryKeys(statement, in.catalog, length_of(in.catalog), in.schema,
                                length_of(in.schema), (SQLCHAR *)table, SQL_NTS),
                 &rows))
        return false;
    for (size_t row = 0; row < rows.count; row++)
        il_columns_add(cx, key, &(il_column){.name = il_rows_at(&rows, row, 3)});
    return il_ok(cx);
}

static bool describe_result_column(il_context *cx, SQLHSTMT statement, SQLUSMALLINT number,
                                   il_column *column)
{
    char name[512] = "";
    char type_name[256] = "";
    SQLSMALLINT length = 0;
    SQLSMALLINT code = 0;
    SQLSMALLINT digits = 0;
    SQLSMALLINT nullable = 0;
    SQLULEN size = 0;
    SQLLEN is_unsigned = 0;
    SQLRETURN result = SQLDescribeCol(statement, number, (SQLCHAR *)name, sizeof name, &length,
                                      &code, &size, &digits, &nullable);
    if (SQL_SUCCEEDED(result))
        result = SQLColAttribute(statement, number, SQL_DESC_TYPE_NAME, type_name, sizeof type_name,
                                 &length, NULL);
    if (SQL_SUCCEEDED(result))
        result = SQLColAttribute(statement, number, SQL_DESC_UNSIGNED, NULL, 0, NULL, &is_unsigned);
    *column =
        (il_column){.name = il_copy(cx, name),
                    .type = neutral_type(code, (int64_t)size, digits, il_copy(cx, type_name))};
    if (is_unsigned && column->type.kind == IL_INT)
        column->type.traits |= IL_UNSIGNED;
    return il_statement_check(cx, result, statement, NULL);
}

bool il_odbc_list_result(il_context *cx, il_odbc *odbc, const char *sql, il_columns *columns)
{
    SQLHSTMT statement = il_statement_run(cx, odbc, sql);
    SQLSMALLINT width = 0;
    if (statement)
        il_statement_check(cx, SQLNumResultCols(statement, &width), statement, sql);
    for (int number = 1; number <= width && il_ok(cx); number++) {
        il_column column;
        if (describe_result_column(cx, statement, (SQLUSMALLINT)number, &column))
            il_columns_add(cx, columns, &column);
    }
    il_statement_free(statement);
    return il_ok(cx);
}

bool il_odbc_list_types(il_context *cx, il_odbc *odbc, il_columns *types)
{
    enum { NAME, CODE, SIZE, PARAMETERS = 5, UNSIGNED = 9, LARGEST_SCALE = 14 };
    SQLHSTMT statement = il_statement_new(cx, odbc);
    il_rows rows;
    if (!statement || !collect(cx, statement, SQLGetTypeInfo(statement, SQL_ALL_TYPES), &rows))
        return false;
    for (size_t row = 0; row < rows.count; row++) {
        il_column type = {
            .name = il_rows_at(&rows, row, NAME),
            .type =
                neutral_type(il_rows_int(&rows, row, CODE), il_rows_int(&rows, row, SIZE),
                             il_rows_int(&rows, row, LARGEST_SCALE), il_rows_at(&rows, row, NAME)),
            .expr = il_rows_at(&rows, row, PARAMETERS),
        };
        if (type.type.kind == IL_INT && il_rows_int(&rows, row, UNSIGNED))
            type.type.traits |= IL_UNSIGNED;
        il_columns_add(cx, types, &type);
    }
    return il_ok(cx);
}
