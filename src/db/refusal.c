/* Explaining a connection that was refused, without showing a password. */
#include "db/db.h"

#include <strings.h>

/* Some drivers repeat the connection string in their complaint. */
static void hide_password(il_context *cx, const incload_db *db, const char *keyword)
{
    il_context scratch = {0};
    const char *password = il_keyword_resolve(&scratch, db->connection, keyword);
    const char *user = il_keyword_resolve(&scratch, db->connection, "UID");
    size_t length = password && !il_same_text(password, user) ? strlen(password) : 0;
    for (char *at = cx->error->message; length > 3 && (at = strstr(at, password)); at += length)
        memset(at, '*', length);
    il_context_clear(&scratch);
}

/* A missing semicolon or brace leaves a password inside another value, with no telling where it
 * ends. Returns how much of a text comes before any. */
static size_t length_before_password(const char *text)
{
    for (const char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '=')) {
        const char *end = equals;
        while (end > text && end[-1] == ' ')
            end--;
        if ((end - text >= 3 && strncasecmp(end - 3, "pwd", 3) == 0) ||
            (end - text >= 8 && strncasecmp(end - 8, "password", 8) == 0))
            return (size_t)(equals + 1 - text);
    }
    return strlen(text);
}

/* A URL, or user/password@host, would pass for the name of a DSN. */
static const char *name_to_show(il_context *cx, const incload_db *db)
{
    const char *name = il_keyword_get(cx, db->connection, "DSN");
    if (name && strchr(name, '@'))
        return "a DSN that looks like a URL, which ODBC does not take";
    name = name ? name : il_keyword_get(cx, db->connection, "Driver");
    return name ? il_copy_bytes(cx, name, length_before_password(name)) : "ODBC";
}

/* The drivers give most refusals one SQLSTATE, so the server's words have to tell. */
static bool is_lasting(const il_context *cx)
{
    static const char *const signs[] = {
        "authentication failed", "no password",      "does not exist",
        "pg_hba.conf",           "not permitted",    "permission denied",
        "Access denied",         "Unknown database", "connect failed"};
    for (size_t i = 0; i < IL_COUNT(signs); i++)
        if (strstr(cx->error->message, signs[i]))
            return true;
    return il_failed_in_class(cx, "28");
}

bool il_db_explain_refusal(il_context *cx, const incload_db *db)
{
    if (il_failed_with(cx, INCLOAD_ERROR_MEMORY))
        return false;
    cx->error->status = INCLOAD_ERROR_CONNECTION;
    hide_password(cx, db, "PWD");
    hide_password(cx, db, "Password");
    bool unknown_name = il_failed_in_class(cx, "IM") || il_failed_in_class(cx, "01000");
    cx->error->is_lasting = unknown_name || is_lasting(cx);
    cx->error->message[length_before_password(cx->error->message)] = '\0';
    il_context scratch = {0};
    il_explain(cx, il_format(&scratch, "cannot connect through %s: ", name_to_show(&scratch, db)),
               unknown_name ? "; check the driver or DSN name (odbcinst -q -d lists drivers)"
                            : "; check the server, database, user and password");
    il_context_clear(&scratch);
    return false;
}
