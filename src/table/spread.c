#include "table/spread.h"

#include <stdlib.h>

static void bind_macros(il_sql *sql)
{
    for (const il_macro *macro = sql->session->dialect->spread_macros; macro->name; macro++)
        il_let_template(sql, macro->name, macro->text);
}

/* A savepoint is the transaction's, which other targets and the lanes share. */
static void share_savepoints(il_session *session)
{
    for (const il_macro *macro = session->dialect->spread_macros; macro->name; macro++)
        if (il_same_text(macro->name, "savepoint") || il_same_text(macro->name, "release"))
            il_let_template(&session->learned, macro->name, macro->text);
}

il_spread il_spread_describe(const il_sql *sql, const il_table *table)
{
    enum { COLUMN, GROUP, OBJECTION, HAS_SHARDS_HERE };
    if (!table->exists || !table->may_be_spread)
        return (il_spread){0};
    il_sql scope = il_table_scope(sql, table);
    il_rows rows;
    bind_macros(&scope);
    il_query(&scope, "$describe_spread", &rows);
    return (il_spread){.is_spread = rows.count > 0,
                       .has_shards_here = il_rows_int(&rows, 0, HAS_SHARDS_HERE) != 0,
                       .column = il_rows_at(&rows, 0, COLUMN),
                       .group = il_rows_at(&rows, 0, GROUP),
                       .objection = il_rows_at(&rows, 0, OBJECTION)};
}

static const char *still_unsettled(const il_sql *sql, const char *earlier)
{
    il_sql scope = il_sql_within(sql);
    il_let_value(&scope, "earlier", earlier);
    return il_query_text(&scope, "$unsettled");
}

/* A node that was lost in the middle of a commit shows the rows as they were before it, and a merge
 * with those would be wrong. A commit that is merely under way ends in a moment. */
static bool await_settlement(il_sql *sql, const il_table *table)
{
    enum { PAUSE_MS = 50 };
    double deadline = il_deadline(sql->session);
    const char *unsettled = still_unsettled(sql, NULL);
    if (!il_ok(sql->cx))
        return il_explain(sql->cx,
                          "cannot tell whether every node has ended its last commit: ", "");
    if (unsettled)
        il_exec_if_known(sql, "$settle");
    while (unsettled && (unsettled = still_unsettled(sql, unsettled))) {
        if (il_now() >= deadline)
            return il_fail(sql->cx, INCLOAD_ERROR_BUSY,
                           "a node of %s has not ended a commit that others have (%s); %s",
                           table->label, unsettled, il_expand(sql, "$how_to_settle"));
        il_pause(PAUSE_MS);
    }
    return il_ok(sql->cx);
}

static bool ready_session(il_spread *spread, const il_sql *sql)
{
    il_sql scope = il_sql_within(sql);
    if (!il_sql_has(sql, "spread_session"))
        return true;
    il_let_value(&scope, "coming", il_expand(sql, "$spread_session"));
    spread->restore = il_query_text(&scope, "$spread_saved");
    return il_exec(&scope, "$spread_session");
}

bool il_spread_enter(il_spread *spread, il_sql *sql, il_table *table)
{
    *spread = il_spread_describe(sql, table);
    if (!spread->is_spread)
        return il_ok(sql->cx);
    if (spread->objection)
        return il_fail(sql->cx, INCLOAD_ERROR_UNSUPPORTED, "%s cannot be a target: %s",
                       table->label, spread->objection);
    table->versioned = false; /* a row's version tells it apart only within its shard */
    bind_macros(sql);
    if (spread->has_shards_here)
        il_let_template(sql, "analyze", "$analyze_beside_shards");
    il_let_value(sql, "spread_target", table->sql);
    il_let_value(sql, "spread_column", spread->column);
    il_column placing = {.name = spread->column};
    il_let_list(sql, "placing",
                il_columns_copy(sql->cx, il_columns_of(placing.name ? &placing : NULL)));
    share_savepoints(sql->session);
    if (il_sql_has(sql, "commit_refusal")) {
        spread->commit_refusal = strtol(il_expand(sql, "$commit_refusal"), NULL, 10);
        spread->commit_remedy = il_expand(sql, "$commit_remedy");
    }
    return ready_session(spread, sql) && await_settlement(sql, table);
}

void il_spread_leave(il_spread *spread, const il_sql *sql)
{
    if (!spread->restore)
        return;
    il_sql fresh = il_sql_on(NULL, sql->session);
    il_let(&fresh, "statement", spread->restore);
    il_odbc_shield(&sql->session->odbc, true);
    il_tidy_up(&fresh, "$statement");
    il_odbc_shield(&sql->session->odbc, false);
    spread->restore = NULL;
}

void il_spread_explain_commit(const il_spread *spread, il_context *cx)
{
    if (spread->commit_remedy && !il_ok(cx) && cx->error->native_code == spread->commit_refusal)
        il_explain(cx, "", spread->commit_remedy);
}

bool il_spread_can_scatter(const il_spread *spread, const il_sql *sql, il_columns columns)
{
    return spread->is_spread && il_sql_has(sql, "scatter") &&
           (!spread->column || il_columns_find(columns, spread->column));
}

bool il_spread_scatter(const il_sql *sql, const il_table *table)
{
    il_sql scope = il_table_scope(sql, table);
    return il_exec(&scope, "$scatter");
}

bool il_spread_gather(const il_sql *sql, const il_table *table)
{
    il_sql scope = il_table_scope(sql, table);
    bind_macros(&scope);
    return il_exec(&scope, "$gather");
}
