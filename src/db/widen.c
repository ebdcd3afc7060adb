/* Giving a column a type that holds more, with its values and all else that is said of it. */
#include "db/tables.h"

#include <strings.h>

/* Where the type starts in a table's DDL; NULL unless the name and the type stand there once. */
static const char *find_type(il_context *cx, const char *ddl, const il_column *column)
{
    static const char *const quotes[][2] = {{"\"", "\""}, {"`", "`"}, {"[", "]"}, {"", ""}};
    const char *found = NULL;
    size_t length = strlen(column->type.native);
    for (size_t i = 0; i < IL_COUNT(quotes); i++) {
        const char *name = quotes[i][0];
        for (const char *at = column->name; *at; at++)
            name = il_format(cx, "%s%c%s", name, *at,
                             *at == *quotes[i][0] && i < 2 ? quotes[i][0] : "");
        name = il_format(cx, "%s%s", name, quotes[i][1]);
        for (const char *at = ddl; il_ok(cx) && (at = strstr(at + 1, name));) {
            const char *type = at + strlen(name) + strspn(at + strlen(name), " \t\r\n");
            if (!strchr("(, \t\r\n", at[-1]) ||
                strncasecmp(type, column->type.native, length) != 0 ||
                !strchr("), \t\r\n", type[length]))
                continue;
            if (found)
                return NULL;
            found = type;
        }
    }
    return found;
}

/* The default comes before a comment, so it is the line's first text. */
static const char *enclose_default(il_context *cx, const char *line)
{
    static const char keyword[] = " DEFAULT ";
    const char *found = strstr(line, " DEFAULT '");
    const char *start = strchr(line, '\'');
    if (!found || start != found + strlen(keyword))
        return line;
    const char *end = start;
    while (end && *end == '\'') {
        end = strchr(end + 1, '\'');
        end = end ? end + 1 : NULL;
    }
    return end ? il_format(cx, "%.*s(%.*s)%s", (int)(start - line), line, (int)(end - start), start,
                           end)
               : line;
}

/* Binds $before and $after, the DDL on each side of the type, as literals; and $rest, what else the
 * type's line has. */
static bool bind_ddl(il_sql *sql, const il_column *old, const il_column *new)
{
    il_rows rows;
    il_query(sql, "$table_ddl", &rows);
    const char *ddl = rows.count ? il_rows_at(&rows, 0, rows.width - 1) : NULL;
    const char *type = ddl && *ddl ? find_type(sql->cx, ddl, old) : NULL;
    if (!type)
        return il_fail(sql->cx, INCLOAD_ERROR_UNSUPPORTED,
                       "its type is not found in the table's definition");
    const char *after = type + strlen(old->type.native);
    size_t line = strcspn(after, "\n");
    il_let_value(sql, "before", il_copy_bytes(sql->cx, ddl, (size_t)(type - ddl)));
    il_let_value(sql, "after", after);
    const char *rest = il_copy_bytes(sql->cx, after, line - (line && after[line - 1] == ','));
    bool encloses = il_sql_has(sql, "encloses_defaults") && il_type_is_long(&new->type);
    il_let(sql, "rest", encloses ? enclose_default(sql->cx, rest) : rest);
    return true;
}

/* Where values are kept as text, they are spelled as the source will now spell them. */
static bool respell(il_sql *sql, const il_column *old, const il_column *new)
{
    const il_type *type = &new->type;
    il_let_count(sql, "old_scale", old->type.scale > 0 ? (uint64_t)old->type.scale : 0);
    il_let_count(sql, "scale", type->scale > 0 ? (uint64_t)type->scale : 0);
    if (old->type.kind == IL_DATE && type->kind != IL_DATE)
        return il_exec_text(sql, il_expand_for(sql, new, "$respell_dates"));
    if (old->type.kind == IL_FLOAT)
        return il_exec_text(sql, il_expand_for(sql, new, "$respell_floats"));
    return type->kind != IL_DECIMAL || il_type_has(type, IL_APPROXIMATE) ||
           il_exec_text(sql, il_expand_for(sql, new, "$respell_decimals"));
}

static bool rewrite_ddl(il_sql *sql, const il_column *old, const il_column *new)
{
    il_let_value(sql, "new_type", new->type.native);
    il_let_count(sql, "version", (uint64_t)il_query_int(sql, "$ddl_version") + 1);
    if (il_exec(sql, "$unlock_ddl") && il_exec(sql, "$write_ddl"))
        il_query_text(sql,
                      "$ddl_version = $version"); /* the driver runs it only when it is fetched */
    il_tidy_up(sql, "$lock_ddl");
    return il_ok(sql->cx) && respell(sql, old, new);
}

bool il_table_widen(const il_sql *outer, const il_table *table, const il_column *old,
                    const il_column *new)
{
    il_sql sql = il_table_scope(outer, table);
    il_let(&sql, "table", table->sql);
    il_let_name(&sql, "schema", table->schema ? table->schema : "");
    bool ok = !il_sql_has(&sql, "table_ddl") || bind_ddl(&sql, old, new);
    if (ok)
        ok = il_sql_has(&sql, "write_ddl") ? rewrite_ddl(&sql, old, new)
                                           : il_exec_text(&sql, il_expand_for(&sql, new, "$widen"));
    return ok ||
           il_explain(sql.cx,
                      il_format(sql.cx, "cannot widen column %s of %s from %s to %s: ", old->name,
                                table->label, old->type.native, new->type.native),
                      "; alter it yourself");
}
