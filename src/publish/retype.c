/* A published column whose type changes, while the change table still has the old one.
 *
 * No value may be rounded or cut, neither on its way into that table before the republish, nor when
 * the republish converts it. Such a change becomes an R. */
#include "publish/recorder.h"

#include "base/digest.h"

il_columns il_retype_bounds(const il_recorder *recorder)
{
    il_context *cx = recorder->sql.cx;
    il_columns bounded = il_columns_copy(cx, recorder->published);
    IL_EACH (column, bounded)
        column->expr = il_type_is_string(&column->type) ? il_format(cx, "%u", column->type.size)
                                                        : il_format(cx, "%d", column->type.scale);
    return bounded;
}

static bool are_akin(const il_type *a, const il_type *b)
{
    return (il_type_is_number(a) && il_type_is_number(b)) ||
           (il_type_is_moment(a) && il_type_is_moment(b));
}

/* The table's owner may have cleaned its values up, and the change table still has the old ones. */
void il_retype_script(const il_sql *sql, const il_column *was, const il_column *column,
                      il_script *script)
{
    static const char *const steps[] = {"$retype_a", "$retype_b", "$retype_c", "$retype_d"};
    il_sql scope = il_sql_within(sql);
    il_let_name(&scope, "retyped", il_format(sql->cx, "incload_%s", il_nonce(sql->cx)));
    il_let_value(&scope, "column", column->name);
    il_let(&scope, "old_native", was->type.native);
    il_let_template(&scope, "carried",
                    are_akin(&was->type, &column->type) ? "$1" : "$as_words($1)");
    il_let_template(&scope, "mark_lost", "incload_operation = 'R', incload_changed = $column");
    if (il_sql_has(sql, "retype_body"))
        il_let_value(&scope, "body", il_expand_for(&scope, column, "$retype_body"));
    for (size_t i = 0; i < IL_COUNT(steps); i++)
        il_script_add_text(script, il_expand_for(&scope, column, steps[i]));
}
