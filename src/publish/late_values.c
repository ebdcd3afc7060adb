/* The values that a row gets only after the triggers before its write have fired: an automatic id,
 * the default that OR REPLACE puts for a NULL, and what is generated from those. */
#include "publish/recorder.h"

#include "table/query.h"

enum { NAME, KIND, DEFINITION };

il_columns il_named_in(il_context *cx, il_columns columns, const char *text)
{
    il_columns named = {0};
    IL_EACH (column, columns)
        if (il_query_mentions(cx, text, column->name))
            il_columns_add(cx, &named, column);
    return named;
}

static const char *formula_of(const il_sql *sql, const il_rows *rows, size_t row)
{
    const char *rest = NULL;
    il_columns columns = il_query_split_index(sql, il_rows_at(rows, row, DEFINITION), &rest);
    return row < columns.count ? il_query_formula(sql, columns.at[row].expr) : "NULL";
}

/* A formula can name other generated columns, in any order but never in a circle. */
static const char *generate(const il_sql *sql, il_columns given, il_columns formulas,
                            il_column *generated)
{
    il_sql scope = il_sql_within(sql);
    il_columns others = il_columns_minus(sql->cx, formulas, il_columns_of(generated));
    il_columns named = il_named_in(sql->cx, others, generated->expr);
    IL_EACH (column, named)
        column->expr = generate(sql, given, others, column);
    il_let(&scope, "part", generated->expr);
    il_let_list(&scope, "named",
                il_columns_plus(sql->cx, named, il_named_in(sql->cx, given, generated->expr)));
    return il_expand(&scope, "$evaluated");
}

static const char *foresee(il_sql *sql, const il_column *column, const il_rows *rows, size_t row)
{
    const char *kind = il_rows_at(rows, row, KIND);
    if (!il_same_text(kind, "constant"))
        return il_expand_for(sql, column, column->generated ? "$next_rowid" : "NEW.#");
    il_let(sql, "constant", il_query_clean(sql, il_rows_at(rows, row, DEFINITION)));
    return il_expand_for(sql, column, "coalesce(NEW.#, $constant)");
}

il_new_row il_new_row_of(const il_recorder *recorder, const il_sql *sql)
{
    il_sql scope = il_sql_within(sql);
    il_new_row new_row = {.shown = il_expand_each(sql, recorder->table.columns, "NEW.#")};
    il_columns given = {0};
    il_columns formulas = {0};
    il_rows rows;
    il_query(&scope, "$list_late_values", &rows);
    for (size_t row = 0; row < rows.count; row++) {
        il_column column = {.name = il_rows_at(&rows, row, NAME),
                            .generated = il_same_text(il_rows_at(&rows, row, KIND), "automatic")};
        bool is_generated = il_same_text(il_rows_at(&rows, row, KIND), "generated");
        column.expr =
            is_generated ? formula_of(sql, &rows, row) : foresee(&scope, &column, &rows, row);
        il_columns_add(sql->cx, is_generated ? &formulas : &given, &column);
        if (il_same_text(il_rows_at(&rows, row, KIND), "unknown"))
            il_columns_add(sql->cx, &new_row.unknown, &column);
    }
    new_row.written = il_columns_copy(sql->cx, given);
    IL_EACH (formula, formulas) {
        il_column column = {.name = formula->name, .expr = generate(sql, given, formulas, formula)};
        il_columns_add(sql->cx, &new_row.written, &column);
    }
    return new_row;
}
