/* What every kernel relies on, checked in the stage before the target is touched. */
#include "strategy/merge.h"

#include <inttypes.h>

const char *il_first_key(const il_sql *sql, il_columns key, const char *from)
{
    il_sql scope = il_sql_within(sql);
    il_rows row;
    il_let_template(&scope, "searched", from);
    il_let_list(&scope, "named", key);
    il_let_template(&scope, "query", "SELECT 1$named[, $text($s.#)][] FROM $searched");
    il_query(&scope, "$first_if_any($query)", &row);
    if (!row.count)
        return NULL;
    const char *text = NULL;
    for (size_t i = 0; i < key.count; i++) {
        const char *value = il_rows_at(&row, 0, i + 1);
        text = il_join(scope.cx, text, ", ",
                       il_format(scope.cx, "%s = %.80s", key.at[i].name, value ? value : "NULL"));
    }
    return text ? text : "(there is none)";
}

static const char *first_key(il_merge *merge, const char *from)
{
    return il_first_key(&merge->sql, merge->key, from);
}

static bool check_times(il_merge *merge)
{
    const char *key =
        merge->time_column ? first_key(merge, "$stage $s WHERE $s.incload_time IS NULL") : NULL;
    if (key)
        return il_fail(
            merge->sql.cx, INCLOAD_ERROR_DATA,
            "the time column %s is NULL in the row with key %s; fill it in, or filter such rows out",
            merge->time_column->name, key);
    return il_ok(merge->sql.cx);
}

static bool name_the_null(il_merge *merge, il_columns suspects)
{
    il_sql *sql = &merge->sql;
    IL_EACH (column, suspects) {
        il_let_list(sql, "required", il_columns_of(column));
        const char *key = first_key(merge, "$stage $s WHERE $has_null");
        if (key && il_columns_find(merge->key, column->name) && merge->keys_rows)
            return il_fail(sql->cx, INCLOAD_ERROR_DATA,
                           "the key column %s is NULL in a row of %s (%s); fill it in, filter such "
                           "rows out, or choose another key",
                           column->name, merge->origin->label, key);
        if (key)
            return il_fail(sql->cx, INCLOAD_ERROR_DATA,
                           "column %s is NULL in the row with key %s, and %s does not allow that; "
                           "fill it in, or drop the NOT NULL",
                           column->name, key, merge->target->table.label);
    }
    return il_ok(sql->cx);
}

bool il_check_nulls(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_target *target = merge->target;
    il_columns suspects = {0};
    for (size_t i = 0; i < target->loaded.count; i++) {
        il_column column = target->loaded.at[i];
        bool is_key = merge->keys_rows && il_columns_find(merge->key, column.name);
        column.expr = is_key ? "" : il_expand(sql, " AND incload_op = $op_put");
        if ((is_key || column.not_null) && (merge->edited || !target->read.at[i].not_null))
            il_columns_add(sql->cx, &suspects, &column);
    }
    il_let_list(sql, "required", suspects);
    il_let_template(sql, "has_null", "$required[(# IS NULL$expr)][ OR ]");
    if (suspects.count && il_has_row(sql, "SELECT 1 FROM $stage WHERE $has_null"))
        return name_the_null(merge, suspects);
    return check_times(merge);
}

static bool refuse_merged_keys(il_merge *merge, const char *key)
{
    return il_fail(merge->sql.cx, INCLOAD_ERROR_DATA,
                   "%s would take the key %s for another that differs only in case, accents or "
                   "trailing spaces; give its key columns a binary collation",
                   merge->target->table.label, key);
}

static bool has_inexact_key(const il_merge *merge)
{
    IL_EACH (column, merge->key)
        if (il_type_has(&column->type, IL_INEXACT))
            return !merge->key_is_respelled;
    return false;
}

static bool check_settled(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_let_template(sql, "twins",
                    "$stage twin JOIN $settled $s ON $identity[twin.# = $s.#][ AND ]");
    const char *key = NULL;
    if (has_inexact_key(merge) &&
        (key = first_key(merge, "$twins WHERE $key[$differs(twin.#, $s.#)][ OR ]")))
        return refuse_merged_keys(merge, key);
    if (merge->plan->ordered)
        return il_ok(sql->cx);
    key = first_key(merge,
                    "$twins WHERE $carries_values(twin.incload_op)"
                    " $sequence[AND NOT ($differs($ordered(twin.#), $ordered($s.#)))][ ]"
                    " AND (twin.incload_op <> $s.incload_op"
                    "      $staged[OR $differs(twin.#, $s.#)][ ])");
    if (key)
        return il_fail(sql->cx, INCLOAD_ERROR_DATA,
                       "%s has duplicate rows for the key %s, with different values; remove one, "
                       "choose a key that is unique, or add a sequence that orders them",
                       merge->origin->label, key);
    return il_ok(sql->cx);
}

static bool keep_first_rows(il_merge *merge)
{
    return il_exec(
        &merge->sql,
        "INSERT INTO $settled ($staged) SELECT $staged FROM ("
        "  SELECT $staged, ROW_NUMBER() OVER (PARTITION BY $identity ORDER BY"
        "           CASE WHEN $carries_values(incload_op) THEN 0 ELSE 1 END"
        "           $sequence[, CASE WHEN # IS NULL THEN 1 ELSE 0 END, $ordered(#) DESC][]"
        "         ) AS incload_place"
        "    FROM $stage) ranked"
        " WHERE incload_place = 1");
}

bool il_settle_duplicates(il_merge *merge)
{
    il_sql *sql = &merge->sql;
    il_stage *settled = &merge->stages[IL_SETTLED];
    if (il_merge_has_distinct_keys(merge) ||
        !il_has_row(sql, "SELECT 1 FROM $stage GROUP BY $identity HAVING COUNT(*) > 1") ||
        !il_stage_create(settled))
        return il_ok(sql->cx);
    il_let(sql, "settled", settled->table.sql);
    il_let_list(sql, "staged", settled->table.columns);
    (merge->plan->ordered ? il_ordered_settle : keep_first_rows)(merge);
    if (!il_analyze(merge, &merge->stages[IL_STAGE]) || !il_analyze(merge, settled) ||
        !check_settled(merge))
        return false;
    il_let(sql, "stage", settled->table.sql);
    merge->had_duplicates = true;
    return true;
}

bool il_check_key_spelling(il_merge *merge)
{
    if (!has_inexact_key(merge) || merge->target->is_empty)
        return true;
    const char *key = first_key(merge,
                                "$stage $s JOIN $target t ON $key[t.# = $s.#][ AND ]"
                                " WHERE $key[$differs(t.#, $s.#)][ OR ]");
    return key ? refuse_merged_keys(merge, key) : il_ok(merge->sql.cx);
}

bool il_check_emptiness(il_merge *merge, bool would_delete)
{
    if (!would_delete || merge->strategy->allow_empty || !il_merge_read_nothing(merge))
        return true;
    return il_fail(
        merge->sql.cx, INCLOAD_ERROR_DATA,
        "%s is empty, which would delete the rows of %s; if that is meant, allow it with "
        "incload_strategy_set_allow_empty",
        merge->origin->label, merge->target->table.label);
}

uint64_t il_count_for_limit(il_merge *merge, const char *live)
{
    il_sql scope = il_sql_within(&merge->sql);
    il_let_template(&scope, "counted", live);
    if (merge->strategy->delete_limit >= 1)
        return 0;
    return (uint64_t)il_query_int(&scope, "SELECT COUNT(*) FROM $target WHERE $slice AND $counted");
}

bool il_check_delete_limit(il_merge *merge, uint64_t deleted, uint64_t before)
{
    double limit = merge->strategy->delete_limit;
    if (limit >= 1 || !before || (double)deleted / (double)before <= limit)
        return il_ok(merge->sql.cx);
    return il_fail(merge->sql.cx, INCLOAD_ERROR_DATA,
                   "the run would delete %" PRIu64 " of the %" PRIu64
                   " keys in %s, which is above "
                   "the delete limit; check the source, or raise the limit",
                   deleted, before, merge->target->table.label);
}
