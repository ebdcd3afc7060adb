/* Where writing a row can remove others without a trigger, those in its way are noted before the
 * write, and recorded as deleted if they are gone after it. */
#include "base/name.h"
#include "db/tables.h"
#include "publish/recorder.h"
#include "table/query.h"

#include <string.h>

enum { INDEX, COLUMN, COLLATION, DEFINITION };

/* The rows that would collide with the new one in one index. */
typedef struct collision {
    const char *condition;
    il_columns equal; /* the columns in which they are identical to it */
    il_columns parts; /* each as the `expr` of an entry */
    const char *filter;
    size_t place;
} collision;

/* A trigger forbids dropping the columns that it names, so it names only those of the index. */
static void add_part(il_sql *sql, il_columns values, const il_rows *rows, size_t row, collision *c)
{
    const char *name = il_rows_at(rows, row, COLUMN);
    const il_column *column = name ? il_columns_find(values, name) : NULL;
    const char *collation = il_rows_at(rows, row, COLLATION);
    const char *part = c->place < c->parts.count ? c->parts.at[c->place].expr : "";
    c->place++;
    /* The next id is itself in no row's way. */
    il_let_template(sql, "value", column && column->generated ? "NEW.#" : "$expr");
    il_let_name(sql, "collation", collation);
    il_let(sql, "part", part);
    il_let_list(sql, "named", il_named_in(sql->cx, values, part));
    if (column && il_name_equal_ignoring_case(collation, "BINARY"))
        il_columns_add(sql->cx, &c->equal, column);
    c->condition = il_join(sql->cx, c->condition, " AND ",
                           column ? il_expand_for(sql, column, "$rival_column")
                                  : il_expand(sql, "$rival_expression"));
}

/* An index needs no guard if the row that it removes cannot be told from the new one. */
static void add_collisions(il_sql *sql, il_columns values, il_columns telling, il_columns *found)
{
    collision c = {0};
    il_rows rows;
    il_query(sql, "$list_rivals", &rows);
    for (size_t row = 0; row < rows.count; row++) {
        if (!c.place && il_rows_at(&rows, row, DEFINITION))
            c.parts = il_query_split_index(sql, il_rows_at(&rows, row, DEFINITION), &c.filter);
        add_part(sql, values, &rows, row, &c);
        if (il_same_text(il_rows_at(&rows, row, INDEX), il_rows_at(&rows, row + 1, INDEX)))
            continue;
        /* The filter lets the index be used. One that names its table cannot be repeated. */
        if (c.filter && !strchr(c.filter, '.'))
            c.condition = il_format(sql->cx, "%s AND (%s)", c.condition, c.filter);
        if (!il_columns_cover(c.equal, telling) && !il_columns_find(*found, c.condition))
            il_columns_add(sql->cx, found, &(il_column){.name = c.condition, .expr = c.condition});
        c = (collision){0};
    }
}

/* A row in the way of an unknown default, or of a rowid that is no column, asks for a reload. */
static void add_doubts(il_sql *sql, il_columns unknown, const char *condition, il_script *triggers)
{
    static il_column any = {.name = ""};
    bool has_rowid = il_query_int(sql, "$has_hidden_rowid") != 0;
    il_sql scope = il_sql_within(sql);
    il_columns unforeseen = {0};
    IL_EACH (column, unknown)
        if (strstr(condition, column->expr))
            il_columns_add(sql->cx, &unforeseen, column);
    if (!has_rowid && !unforeseen.count)
        return;
    il_let_list(&scope, "unforeseen", unforeseen);
    il_let_list(&scope, "rowids", il_columns_of(has_rowid ? &any : NULL));
    il_script_add(triggers, &scope, "$doubt_before_insert");
    il_script_add(triggers, &scope, "$doubt_before_update");
}

void il_rivals_script(const il_recorder *recorder, il_sql *sql, il_script *helpers,
                      il_script *triggers)
{
    il_columns telling =
        recorder->keeps_old || !recorder->key.count ? recorder->published : recorder->identity;
    il_sql scope = il_sql_within(sql);
    il_new_row new_row = il_new_row_of(recorder, sql);
    il_columns collisions = {0};
    /* An id of -1 may be meant, or stand for the next. */
    add_collisions(&scope, new_row.shown, telling, &collisions);
    add_collisions(&scope, new_row.written, telling, &collisions);
    il_let_list(&scope, "collisions", collisions);
    const char *condition = il_expand(&scope, "$collisions[$expr][ OR ]");
    il_let_list(sql, "telling", telling);
    add_doubts(sql, new_row.unknown, condition, triggers);
    if (!collisions.count)
        return;
    il_table rivals = il_table_called(sql, recorder->changes.schema,
                                      il_format(sql->cx, "%s_rivals", recorder->changes.name));
    rivals.columns = il_recorder_columns(recorder);
    il_let(sql, "rivals", rivals.sql);
    il_let_name(sql, "bare_rivals", rivals.name);
    il_let(sql, "is_rival", condition);
    il_let_template(sql, "bury_rivals", "$bury_noted");
    il_let_template(sql, "forget_rival", "$forget_noted");
    il_script_add(helpers, sql, "DROP TABLE IF EXISTS $rivals");
    il_script_add_text(helpers, il_table_ddl(sql, &rivals));
    il_script_add(triggers, sql, "$trigger_before_insert");
    il_script_add(triggers, sql, "$trigger_before_update");
}
