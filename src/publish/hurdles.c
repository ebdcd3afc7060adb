/* Where the trigger fires for an update that was ignored, it has to find that out. A key leads to
 * the row, which is then as it was. A table without one is asked at each constraint that the update
 * may have run into, since that has an index. */
#include "publish/recorder.h"

#include "db/references.h"

enum { KIND, NAME, COLUMN };

typedef struct checks {
    const char *taken;    /* statements before the update */
    const char *searches; /* and after it, for the new row */
    const char *ignored;  /* conditions, each after an OR */
    const char *doubtful;
} checks;

static void add(const il_sql *sql, const char **text, const char *template)
{
    *text = il_join(sql->cx, *text, " ", il_expand(sql, template));
}

static void add_hurdle(const il_sql *sql, const char *kind, checks *c)
{
    if (il_same_text(kind, "unique")) {
        add(sql, &c->taken, "$seek_taken");
        add(sql, &c->searches, "$seek_in_index");
        add(sql, &c->ignored, "OR $was_not_unique");
        add(sql, &c->doubtful, "OR $may_have_twin");
    } else if (il_same_text(kind, "partition")) {
        add(sql, &c->searches, "$seek_in_partition");
    } else {
        add(sql, &c->doubtful,
            il_same_text(kind, "referred") ? "OR $may_be_held" : "OR $row_remains");
    }
}

static void add_own_hurdles(const il_recorder *recorder, il_sql *sql, checks *c)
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
        add_hurdle(sql, il_rows_at(&rows, row, KIND), c);
        hurdle = (il_columns){0};
    }
}

void il_hurdles_script(const il_recorder *recorder, il_sql *sql, il_script *triggers)
{
    il_let(sql, "judge", "");
    il_let_list(sql, "hurdle", recorder->key);
    il_let_template(sql, "was_ignored", recorder->key.count ? "$row_remains" : "false");
    if (recorder->key.count)
        return;
    il_sql scope = il_sql_within(sql);
    checks c = {0};
    il_let(&scope, "memo",
           il_format(sql->cx, "%s_taken", il_trigger_memo(recorder, &recorder->table)));
    add_own_hurdles(recorder, &scope, &c);
    for (const il_reference *reference = il_table_references(sql, &recorder->table); reference;
         reference = reference->next) {
        il_let(&scope, "parent", reference->parent.sql);
        il_let_list(&scope, "hurdle", reference->columns);
        add(&scope, &c.ignored, "OR $has_no_parent");
    }
    if (c.taken) {
        il_let(&scope, "taken", c.taken);
        il_script_add(triggers, &scope, "$note_taken");
    }
    if (!c.searches && !c.ignored && !c.doubtful)
        return;
    il_let(&scope, "searches", c.searches ? c.searches : "");
    il_let(&scope, "ignored", c.ignored ? c.ignored : "");
    il_let(&scope, "doubtful", c.doubtful ? c.doubtful : "");
    il_let(sql, "judge", il_expand(&scope, "$judge_update"));
    il_let(sql, "was_ignored", "incload_ignored");
}
