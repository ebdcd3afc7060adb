#include "publish/names.h"

#include "base/digest.h"
#include "base/name.h"
#include "state/schema.h"

enum { ID_DIGITS = 10, LONGEST_SLUG = 16 };

bool il_source_scope(il_sql *sql, il_context *cx, incload_db *db, const char **schema)
{
    *sql = il_db_sql(cx, db);
    if (db->session.dialect == &il_dialect_generic)
        return il_fail(
            cx, INCLOAD_ERROR_UNSUPPORTED,
            "triggers and the log need the dialect of PostgreSQL, MariaDB or SQLite, not "
            "the generic one; use a watermark");
    *schema = il_state_schema(sql, db, db->schema);
    if (!*schema)
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "the source's connection has no default schema; choose one with "
                       "incload_db_set_state_schema");
    il_let_name(sql, "schema", *schema);
    il_let_value(sql, "schema_name", *schema);
    return il_ok(cx);
}

const char *il_installed_name(il_context *cx, const char *about, const char *id, const char *suffix)
{
    char slug[LONGEST_SLUG + 2] = "";
    size_t length = 0;
    for (const char *at = il_name_lower(cx, about); *at && length < LONGEST_SLUG; at++)
        if (strchr("abcdefghijklmnopqrstuvwxyz0123456789_", *at))
            slug[length++] = *at;
    return il_format(cx, "incload_%s_%s%s", slug, id, suffix);
}

const char *il_view_called(il_sql *sql, const char *schema, const char *typed)
{
    il_name given_schema = {0};
    il_name name = {.text = ""};
    if (il_name_parse(sql->cx, typed, &given_schema, &name) && given_schema.text &&
        !il_name_equal_ignoring_case(given_schema.text, schema))
        il_record(sql->cx, INCLOAD_ERROR_USAGE, "the view %s must lie in the schema %s", typed,
                  schema);
    return il_ok(sql->cx)
               ? il_table_called(sql, schema, name.quoted ? name.text : il_fold(sql, name.text)).sql
               : "";
}

const char *il_installed_id(il_context *cx, const char *first, const char *second)
{
    return il_format(cx, "%.*s", ID_DIGITS,
                     il_digest_text(cx, il_format(cx, "%s\n%s", first, second)));
}
