#include "db/ranges.h"

#include <string.h>

bool il_key_can_bound(il_columns key)
{
    IL_EACH (column, key) {
        const il_type *type = &column->type;
        bool is_plain = type->kind == IL_INT || il_type_is_string(type);
        bool is_exact = type->kind != IL_FLOAT && type->kind != IL_ANY &&
                        (type->kind != IL_OTHER || type->size);
        if (il_type_has(type, IL_UNORDERED | IL_CAST | IL_MAKES_NO_BOUND) ||
            !(il_type_has(type, IL_LOOSE) ? is_plain : is_exact))
            return false;
    }
    return key.count > 0;
}

/* Where (a, b) > (1, 2) would scan the index from its start, it is written out. */
static const char *compare(const il_sql *outer, il_columns key, const il_value *bound,
                           const char *strictly, const char *at_last)
{
    il_sql sql = il_sql_within(outer);
    il_columns literals = il_columns_copy(sql.cx, key);
    const char *condition = NULL;
    for (size_t i = literals.count; i-- > 0;) {
        const char *column = key.at[i].expr;
        const char *literal = literals.at[i].expr = il_value_literal(&sql, &key.at[i], bound[i]);
        condition = condition ? il_format(sql.cx, "(%s %s %s OR (%s = %s AND %s))", column,
                                          strictly, literal, column, literal, condition)
                              : il_format(sql.cx, "%s %s %s", column, at_last, literal);
    }
    il_let_list(&sql, "key", key);
    il_let_list(&sql, "literals", literals);
    il_let(&sql, "relation", at_last);
    return condition && !il_sql_has(&sql, "compares_rows")
               ? condition
               : il_expand(&sql, "($key[$expr]) $relation ($literals[$expr])");
}

const char *il_range_after(const il_sql *sql, il_columns key, const il_value *bound)
{
    return compare(sql, key, bound, ">", ">");
}

const char *il_range_up_to(const il_sql *sql, il_columns key, const il_value *bound)
{
    return compare(sql, key, bound, "<", "<=");
}

/* A value of another class than its column's would not compare as its literal does. */
static const il_value *keep_bound(il_context *cx, il_columns key, const il_block *block)
{
    il_value *bound = il_alloc(cx, key.count, sizeof *bound);
    for (size_t i = 0; bound && i < key.count; i++) {
        il_value value = il_block_get(block, 0, i);
        if (value.form != il_form_of(&key.at[i].type) ||
            (value.form != IL_AS_BLOB && strlen(value.data) != value.length))
            return NULL;
        bound[i] =
            (il_value){il_copy_bytes(cx, value.data, value.length), value.length, value.form};
    }
    return il_ok(cx) ? bound : NULL;
}

const il_value *il_range_bound(il_context *cx, incload_db *db, const il_select *select,
                               uint64_t rows)
{
    il_sql sql = il_select_scope(cx, db, select);
    il_select last = {.where = "1 = 1",
                      .columns = il_expand_each(&sql, select->columns, "last_row.#"),
                      .is_small = true};
    il_block block = {0};
    il_let_count(&sql, "skipped", rows - 1);
    last.from = il_expand(&sql,
                          "(SELECT $selected[$expr AS #] FROM $source WHERE $wanted"
                          " ORDER BY $selected[$expr] $row_after($skipped)) last_row");
    il_stream *stream = il_stream_open(cx, db, &last);
    bool found = stream && il_stream_read(cx, stream, &block) && block.rows;
    const il_value *bound = found ? keep_bound(cx, select->columns, &block) : NULL;
    il_block_free(&block);
    il_stream_close(stream);
    return bound;
}

const char *il_bound_write(il_context *cx, il_columns key, const il_value *bound)
{
    il_buffer text = {0};
    for (size_t i = 0; i < key.count; i++) {
        il_buffer_add_hex(&text, bound[i].data, bound[i].length);
        il_buffer_add_char(&text, ',');
    }
    return il_buffer_finish(cx, &text);
}

const il_value *il_bound_read(il_context *cx, il_columns key, const char *text)
{
    il_value *bound = text ? il_alloc(cx, key.count, sizeof *bound) : NULL;
    for (size_t i = 0; bound && i < key.count; i++) {
        size_t length = strcspn(text, ",");
        char *data = text[length] ? il_alloc(cx, length + 1, 1) : NULL;
        if (!data)
            return NULL;
        bound[i] = (il_value){data, il_unhex(data, text, length), il_form_of(&key.at[i].type)};
        text += length + 1;
    }
    return bound;
}
