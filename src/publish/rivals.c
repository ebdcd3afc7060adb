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
static il_columns named_in(const il_recorder *recorder, const char *text)
{
    il_columns named = {0};
    IL_EACH (column, recorder->table.columns)
        if (il_query_mentions(recorder->sql.cx, text, column->name))
            il_columns_add(recorder->sql.cx, &named, column);
    return named;
}

static void add_part(const il_recorder *recorder, il_sql *sql, const il_rows *rows, size_t row,
                     collision *c)
{
    il_column column = {.name = il_rows_at(rows, row, COLUMN)};
    const char *collation = il_rows_at(rows, row, COLLATION);
    const char *part = c->place < c->parts.count ? c->parts.at[c->place].expr : "";
    c->place++;
    il_let_name(sql, "collation", collation);
    il_let(sql, "part", part);
    il_let_list(sql, "named", named_in(recorder, part));
    if (column.name && il_name_equal_ignoring_case(collation, "BINARY"))
        il_columns_add(sql->cx, &c->equal, &column);
    c->condition = il_join(sql->cx, c->condition, " AND ",
                           column.name ? il_expand_for(sql, &column, "$rival_column")
                                       : il_expand(sql, "$rival_expression"));
}

/* An index needs no guard if the row that it removes cannot be told from the new one. */
static const char *rival_condition(const il_recorder *recorder, il_sql *sql, il_columns telling)
{
    const char *any = NULL;
    collision c = {0};
    il_rows rows;
    il_query(sql, "$list_rivals", &rows);
    for (size_t row = 0; row < rows.count; row++) {
        if (!c.place && il_rows_at(&rows, row, DEFINITION))
            c.parts = il_query_split_index(sql, il_rows_at(&rows, row, DEFINITION), &c.filter);
        add_part(recorder, sql, &rows, row, &c);
        if (il_same_text(il_rows_at(&rows, row, INDEX), il_rows_at(&rows, row + 1, INDEX)))
            continue;
        /* The filter lets the index be used. One that names its table cannot be repeated. */
        if (c.filter && !strchr(c.filter, '.'))
            c.condition = il_format(sql->cx, "%s AND (%s)", c.condition, c.filter);
        if (!il_columns_cover(c.equal, telling))
            any = il_join(sql->cx, any, " OR ", c.condition);
        c = (collision){0};
    }
    return any;
}

void il_rivals_script(const il_recorder *recorder, il_sql *sql, il_script *helpers,
                      il_script *triggers)
{
    il_columns telling =
        recorder->keeps_old || !recorder->key.count ? recorder->published : recorder->identity;
    const char *condition = rival_condition(recorder, sql, telling);
    if (!condition)
        return;
    il_table rivals = il_table_called(sql, recorder->changes.schema,
                                      il_format(sql->cx, "%s_rivals", recorder->changes.name));
    rivals.columns = il_recorder_columns(recorder);
    il_let(sql, "rivals", rivals.sql);
    il_let_name(sql, "bare_rivals", rivals.name);
    il_let(sql, "is_rival", condition);
    il_let_list(sql, "telling", telling);
    il_let_template(sql, "bury_rivals", "$bury_noted");
    il_let_template(sql, "forget_rival", "$forget_noted");
    il_script_add(helpers, sql, "DROP TABLE IF EXISTS $rivals");
    il_script_add_text(helpers, il_table_ddl(sql, &rivals));
    il_script_add(triggers, sql, "$trigger_before_insert");
    il_script_add(triggers, sql, "$trigger_before_update");
}
