#include "odbc/handle.h"

#include "base/name.h"

#include <odbcinst.h>

/* Reads a value into @p out, if that is given, and returns where the next keyword starts. */
static const char *read_value(const char *at, il_buffer *out)
{
    at += strspn(at, " ");
    if (*at == '{') {
        for (at++; *at && (*at != '}' || *++at == '}'); at++)
            if (out)
                il_buffer_add_char(out, *at);
    } else if (out) {
        il_buffer_add(out, at, strcspn(at, ";"));
    }
    return at + strcspn(at, ";");
}

const char *il_keyword_get(il_context *cx, const char *string, const char *keyword)
{
    const char *found = NULL;
    for (const char *at = string + strspn(string, "; "); *at; at += strspn(at, "; ")) {
        size_t length = strcspn(at, "=;");
        const char *after = at + length;
        while (length && at[length - 1] == ' ')
            length--;
        bool is_wanted = length == strlen(keyword) && il_name_starts_ignoring_case(at, keyword);
        il_buffer value = {0};
        at = *after == '=' ? read_value(after + 1, is_wanted ? &value : NULL) : after;
        if (is_wanted)
            found = il_buffer_finish(cx, &value);
    }
    return found;
}

const char *il_keyword_resolve(il_context *cx, const char *string, const char *keyword)
{
    const char *given = il_keyword_get(cx, string, keyword);
    const char *dsn = il_keyword_get(cx, string, "DSN");
    if (given || !dsn)
        return given;
    char value[1024] = "";
    SQLGetPrivateProfileString(dsn, keyword, "", value, sizeof value, "odbc.ini");
    return *value ? il_copy(cx, value) : NULL;
}
