/* Where the trigger fires for an update that was ignored, it has to find that out. A key leads to
 * the row, which is then as it was. A table without one is asked at each constraint that the update
 * may have run into, since that has an index. */
#include "publish/recorder.h"

#include "db/references.h"

enum { KIND, NAME, COLUMN };

/* Conditions, each a list of alternatives. */
typedef struct verdicts {
    const char *ignored;
    const char *doubtful;
    const char *taken;
} verdicts;

static void add_alternative(const il_sql *sql, const char **condition, const char *template)
{
    *condition = il_join(sql->cx, *condition, " OR ", il_expand(sql, template));
}

static void add_hurdle(const il_sql *sql, const char *kind, verdicts *v)
{
    if (il_same_text(kind, "unique")) {
        add_alternative(sql, &v->ignored, "$is_not_unique");
        add_alternative(sql, &v->taken, "$is_taken");
    } else if (il_same_text(kind, "partition")) {
        add_alternative(sql, &v->ignored, "$has_no_partition");
    } else {
        add_alternative(sql, &v->doubtful,
                        il_same_text(kind, "referred") ? "$may_be_held" : "$row_remains");
    }
}

static void add_own_hurdles(const il_recorder *recorder, il_sql *sql, verdicts *v)
{
    il_columns hurdle = {0};
    il_rows rows;
    il_query(sql, "$list_hurdles", &rows);
    for (size_t row = 0; row < rows.count; row++) {
        const char *name = il_rows_at(&rows, row, COLUMN);
        const il_column *column = name ? il_columns_find(recorder->table.columns, name) : NULL;
        if (name)
            il_columns_add(sql->cx, &hurdle, column ? column : &(il_column){.name = name});
        if (il_same_text(il_rows_at(&rows, row, NAME), il_rows_at(&rows, row + 1, NAME)))
            continue;
        il_let_list(sql, "hurdle", hurdle);
        add_hurdle(sql, il_rows_at(&rows, row, KIND), v);
        hurdle = (il_columns){0};
    }
}

void il_hurdles_script(const il_recorder *recorder, il_sql *sql, il_script *triggers)
{
    if (recorder->key.count) {
        il_let_list(sql, "hurdle", recorder->key);
        il_let_template(sql, "was_ignored", "$row_remains");
        return;
    }
    il_sql scope = il_sql_within(sql);
    verdicts v = {"false", "false", NULL};
    il_let(&scope, "memo",
           il_format(sql->cx, "%s_taken", il_trigger_memo(recorder, &recorder->table)));
    add_own_hurdles(recorder, &scope, &v);
    for (const il_reference *reference = il_table_references(sql, &recorder->table); reference;
         reference = reference->next) {
        il_let(&scope, "parent", reference->parent.sql);
        il_let_list(&scope, "hurdle", reference->columns);
        add_alternative(&scope, &v.ignored, "$has_no_parent");
    }
    if (v.taken) {
        il_let(&scope, "taken", v.taken);
        il_script_add(triggers, &scope, "$note_taken");
        add_alternative(&scope, &v.doubtful, "$memo");
    }
    il_let(sql, "was_ignored", v.ignored);
    il_let(sql, "is_doubtful", v.doubtful);
}
