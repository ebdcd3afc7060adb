#include "odbc/handle.h"

#include "base/number.h"

#include <stdlib.h>

/* Arrays give every row the room of the longest value, so long values make for short arrays. */
enum { ARRAY_BYTES = 4 << 20 };

typedef struct parameter {
    union {
        SQLBIGINT integer;
        double real;
    } number;
    SQLLEN indicator;
    size_t stride;
    il_buffer array;
    il_buffer indicators;
} parameter;

struct il_prepared {
    il_odbc *odbc;
    SQLHSTMT statement;
    /* MariaDB's driver sends garbage if one statement is run both for arrays and for lone rows. */
    il_prepared *for_lone_rows;
    char *sql;
    size_t count;
    parameter parameters[];
};

il_prepared *il_prepared_open(il_context *cx, il_odbc *odbc, const char *sql, size_t parameters)
{
    il_prepared *prepared = calloc(1, sizeof *prepared + parameters * sizeof(parameter));
    if (!prepared) {
        il_record_memory(cx);
        return NULL;
    }
    prepared->odbc = odbc;
    prepared->count = parameters;
    prepared->sql = strdup(sql);
    if (!prepared->sql)
        il_record_memory(cx);
    prepared->statement = il_statement_new(cx, odbc);
    if (prepared->statement &&
        il_statement_check(cx, SQLPrepare(prepared->statement, (SQLCHAR *)sql, SQL_NTS),
                           prepared->statement, sql))
        return prepared;
    il_prepared_close(prepared);
    return NULL;
}

void il_prepared_close(il_prepared *prepared)
{
    if (!prepared)
        return;
    il_prepared_close(prepared->for_lone_rows);
    il_statement_free(prepared->statement);
    for (size_t i = 0; i < prepared->count; i++) {
        il_buffer_free(&prepared->parameters[i].array);
        il_buffer_free(&prepared->parameters[i].indicators);
    }
    free(prepared->sql);
    free(prepared);
}

static bool check(il_context *cx, const il_prepared *prepared, SQLRETURN code)
{
    return il_statement_check(cx, code, prepared->statement, prepared->sql);
}

static bool bind(il_context *cx, il_prepared *prepared, size_t index, il_form form,
                 const void *data, size_t size, SQLLEN *indicator)
{
    static const struct {
        SQLSMALLINT c_type, sql_type;
    } types[] = {
        [IL_NULL] = {SQL_C_CHAR, SQL_VARCHAR},        [IL_AS_TEXT] = {SQL_C_CHAR, SQL_VARCHAR},
        [IL_AS_INT] = {SQL_C_SBIGINT, SQL_BIGINT},    [IL_AS_REAL] = {SQL_C_DOUBLE, SQL_DOUBLE},
        [IL_AS_BLOB] = {SQL_C_BINARY, SQL_VARBINARY},
    };
    return check(cx, prepared,
                 SQLBindParameter(prepared->statement, (SQLUSMALLINT)(index + 1), SQL_PARAM_INPUT,
                                  types[form].c_type, types[form].sql_type, size ? size : 1, 0,
                                  (SQLPOINTER)data, (SQLLEN)size, indicator));
}

static bool bind_value(il_context *cx, il_prepared *prepared, size_t index, il_value value)
{
    parameter *p = &prepared->parameters[index];
    p->indicator = value.form == IL_NULL ? SQL_NULL_DATA : (SQLLEN)value.length;
    if (value.form == IL_AS_INT)
        p->number.integer = il_integer_parse(value.data);
    else if (value.form == IL_AS_REAL)
        il_double_parse(&p->number.real, value.data, value.length);
    else
        return bind(cx, prepared, index, value.form, value.data, value.length, &p->indicator);
    return bind(cx, prepared, index, value.form, &p->number, sizeof p->number, &p->indicator);
}

bool il_prepared_run(il_context *cx, il_prepared *prepared, const il_value *values)
{
    for (size_t i = 0; i < prepared->count; i++)
        if (!bind_value(cx, prepared, i, values[i]))
            return false;
    return il_statement_execute(cx, prepared->odbc, prepared->statement, prepared->sql, true);
}

/* Sets the strides for as many rows as fit the budget, at least one, and returns how many. */
static size_t measure(il_prepared *prepared, const il_block *block, size_t first, size_t count)
{
    for (size_t i = 0; i < prepared->count; i++)
        prepared->parameters[i].stride = 1;
    for (size_t rows = 0; rows < count; rows++) {
        const il_cell *cells = il_block_cell(block, first + rows, 0);
        size_t width = 0;
        for (size_t i = 0; i < prepared->count; i++) {
            size_t stride = prepared->parameters[i].stride;
            width += cells[i].length >= stride ? cells[i].length + 1 : stride;
        }
        if (rows && width * (rows + 1) > ARRAY_BYTES)
            return rows;
        for (size_t i = 0; i < prepared->count; i++)
            if (cells[i].length >= prepared->parameters[i].stride)
                prepared->parameters[i].stride = cells[i].length + 1;
    }
    return count;
}

static bool bind_array(il_context *cx, il_prepared *prepared, size_t column, const il_block *block,
                       size_t first, size_t rows)
{
    parameter *p = &prepared->parameters[column];
    char *array = il_buffer_room(&p->array, rows * p->stride);
    SQLLEN *indicators = (SQLLEN *)(void *)il_buffer_room(&p->indicators, rows * sizeof(SQLLEN));
    if (!array || !indicators)
        return il_fail_memory(cx);
    il_form form = IL_AS_TEXT;
    for (size_t row = 0; row < rows; row++) {
        il_value value = il_block_get(block, first + row, column);
        memcpy(array + row * p->stride, value.data, value.length + 1);
        indicators[row] = value.form == IL_NULL ? SQL_NULL_DATA : (SQLLEN)value.length;
        form = value.form == IL_AS_BLOB ? IL_AS_BLOB : form;
    }
    return bind(cx, prepared, column, form, array, p->stride, indicators);
}

static bool run_array(il_context *cx, il_prepared *prepared, const il_block *block, size_t first,
                      size_t rows)
{
    for (size_t i = 0; i < prepared->count; i++)
        if (!bind_array(cx, prepared, i, block, first, rows))
            return false;
    SQLHSTMT statement = prepared->statement;
    return check(cx, prepared,
                 SQLSetStmtAttr(statement, SQL_ATTR_PARAMSET_SIZE, il_as_pointer(rows), 0)) &&
           il_statement_execute(cx, prepared->odbc, statement, prepared->sql, true);
}

static bool run_lone_row(il_context *cx, il_prepared *prepared, const il_block *block, size_t row)
{
    if (!prepared->for_lone_rows)
        prepared->for_lone_rows =
            il_prepared_open(cx, prepared->odbc, prepared->sql, prepared->count);
    il_prepared *lone = prepared->for_lone_rows;
    return lone && run_array(cx, lone, block, row, measure(lone, block, row, 1));
}

bool il_prepared_run_rows(il_context *cx, il_prepared *prepared, const il_block *block,
                          size_t first, size_t count)
{
    for (size_t rows = 0; count && il_ok(cx); first += rows, count -= rows) {
        rows = measure(prepared, block, first, count);
        if (rows == 1)
            run_lone_row(cx, prepared, block, first);
        else
            run_array(cx, prepared, block, first, rows);
    }
    return il_ok(cx);
}
