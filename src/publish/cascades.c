/* Where cascades fire no trigger, the tables that they start from get one.
 *
 * Rows that a chain of cascading deletes is about to remove are recorded as deleted. Whatever else
 * a foreign key may do to them, such as an update or a cascade in a circle, asks for a reload.
 *
 * The delete can still be called off. So those rows point to a head, which is written as P before
 * them and becomes C after the parent's row has gone. Readers ask whether a row $happened. */
#include "publish/recorder.h"

#include "db/references.h"

enum { MOST_PATHS = 64, DEEPEST = 15 };

/* A table on the way up from the recorded one, and which of its changes reach that. */
typedef struct rung {
    const il_table *table;
    const struct rung *below;
    size_t depth;
    const char *descendants; /* a FROM clause, in which this table is incload_<depth> */
    bool deletes_reach;
    bool deletes_are_exact;
    il_columns updates_reach; /* with their quoted names as expressions */
} rung;

typedef struct parent {
    il_table table;
    const char *steps[2]; /* before a delete, and before an update */
    bool records_deletes;
    struct parent *next;
} parent;

typedef struct climb {
    const il_recorder *recorder;
    il_sql *sql;
    parent *parents;
    il_columns ancestors;
    size_t paths;
    bool is_tangled;
} climb;

static void note_table(il_sql *sql, il_columns *list, const il_table *table, const char *condition)
{
    il_sql scope = il_table_scope(sql, table);
    if (!il_columns_find(*list, table->sql))
        il_columns_add(sql->cx, list,
                       &(il_column){.name = table->sql, .expr = il_expand(&scope, condition)});
}

static void add_step(climb *c, const rung *r, bool on_update, const char *step)
{
    const il_table *table = r->table;
    parent *p = c->parents;
    while (p && !il_same_text(p->table.sql, table->sql))
        p = p->next;
    if (!p && (p = il_alloc(c->sql->cx, 1, sizeof *p))) {
        *p = (parent){.table = *table, .next = c->parents};
        c->parents = p;
    }
    if (p)
        p->records_deletes |= r->deletes_are_exact;
    if (p && !(p->steps[on_update] && strstr(p->steps[on_update], step)))
        p->steps[on_update] = il_join(c->sql->cx, p->steps[on_update], "", step);
}

static bool is_on_the_way(const rung *r, const il_table *table)
{
    return r && (il_same_text(r->table->sql, table->sql) || is_on_the_way(r->below, table));
}

static bool touches(const il_sql *sql, const rung *r, const il_reference *reference)
{
    IL_EACH (column, reference->columns)
        IL_EACH (reached, r->updates_reach)
            if (il_same_text(reached->expr, il_quote_name(sql, column->name)))
                return true;
    return false;
}

static void climb_from(climb *c, const rung *r);

static void follow(climb *c, const rung *r, const il_reference *reference)
{
    il_sql sql = il_sql_within(c->sql);
    bool cascades = reference->on_delete == IL_CASCADES && r->deletes_reach;
    bool updates = touches(&sql, r, reference);
    rung above = {.table = &reference->parent,
                  .below = r,
                  .depth = r->depth + 1,
                  .deletes_reach = cascades || (updates && reference->on_delete == IL_SETS_NULL),
                  .deletes_are_exact = cascades && r->deletes_are_exact};
    if (updates && reference->on_update != IL_RESTRICTS)
        above.updates_reach = reference->columns;
    if (!above.deletes_reach && !above.updates_reach.count)
        return;

    il_let(&sql, "alias", il_format(sql.cx, "incload_%zu", r->depth));
    il_let(&sql, "next_alias", il_format(sql.cx, "incload_%zu", above.depth));
    il_let(&sql, "child", il_format(sql.cx, "%s incload_%zu", r->table->sql, r->depth));
    il_let(&sql, "parent", reference->parent.sql);
    il_let(&sql, "memo", il_trigger_memo(c->recorder, &reference->parent));
    il_let(&sql, "descendants", r->descendants);
    il_let_list(&sql, "link", reference->columns);

    il_let(&sql, "is_affected", "true");
    if (above.deletes_reach)
        add_step(c, &above, false,
                 il_expand(&sql, above.deletes_are_exact ? "$cascade_deletes" : "$cascade_spoils"));
    il_let_template(&sql, "is_affected", "$link_changes");
    if (above.updates_reach.count)
        add_step(c, &above, true, il_expand(&sql, "$cascade_spoils"));

    above.descendants = il_expand(
        &sql,
        "$descendants JOIN $parent $next_alias ON $link[$alias.# = $next_alias.$expr][ AND ]");
    c->is_tangled |= is_on_the_way(r, above.table) || ++c->paths > MOST_PATHS;
    if (!is_on_the_way(r, above.table) && above.depth < DEEPEST)
        climb_from(c, &above);
}

static void climb_from(climb *c, const rung *r)
{
    note_table(c->sql, &c->ancestors, r->table, "$is_table_of_reference");
    for (const il_reference *reference = il_table_references(c->sql, r->table); reference;
         reference = reference->next)
        follow(c, r, reference);
}

static climb climb_all(const il_recorder *recorder, il_sql *sql, bool exactly)
{
    climb c = {.recorder = recorder, .sql = sql};
    rung lowest = {.table = &recorder->table,
                   .descendants = il_format(sql->cx, "%s incload_0", recorder->table.sql),
                   .deletes_reach = true,
                   .deletes_are_exact = exactly,
                   .updates_reach = il_expand_each(sql, recorder->table.columns, "#")};
    climb_from(&c, &lowest);
    return c.is_tangled && exactly ? climb_all(recorder, sql, false) : c;
}

static void add_trigger(const il_recorder *recorder, il_sql *sql, const parent *p,
                        const char *template, il_script *triggers)
{
    const char *suffix = il_format(sql->cx, "c%zu", triggers->statements.count);
    il_let(sql, "trigger", il_trigger_name(recorder, &p->table, suffix));
    il_script_add(triggers, sql, template);
}

void il_cascades_script(const il_recorder *recorder, il_sql *sql, il_script *triggers)
{
    static const char *const events[] = {"DELETE", "UPDATE"};
    climb c = climb_all(recorder, sql, true);
    il_sql scope = il_sql_within(sql);
    il_columns triggered = {0};
    note_table(sql, &triggered, &recorder->table, "$is_table_of_trigger");
    for (const parent *p = c.parents; p; p = p->next) {
        note_table(sql, &triggered, &p->table, "$is_table_of_trigger");
        il_let(&scope, "parent", p->table.sql);
        il_let(&scope, "memo", il_trigger_memo(recorder, &p->table));
        for (size_t i = 0; i < IL_COUNT(events); i++) {
            il_let(&scope, "event", events[i]);
            il_let(&scope, "steps", p->steps[i]);
            if (p->steps[i])
                add_trigger(recorder, &scope, p, "$cascade_trigger", triggers);
        }
        if (p->records_deletes)
            add_trigger(recorder, &scope, p, "$confirm_cascade", triggers);
    }
    il_let_list(sql, "ancestors", c.ancestors);
    il_let_list(sql, "triggered", triggered);
}
