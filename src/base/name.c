#include "base/name.h"

#include "base/buffer.h"
#include "base/error.h"

static char closing_quote(char opening)
{
    if (opening == '[')
        return ']';
    if (opening == '"' || opening == '`')
        return opening;
    return '\0';
}

/* Reads a quoted name and returns what follows it; NULL if there is none at @p at. */
static const char *read_quoted(il_context *cx, const char *at, il_name *name)
{
    char quote = closing_quote(*at);
    il_buffer text = {0};
    for (at++; quote && *at; at++) {
        if (*at == quote && *++at != quote) {
            *name = (il_name){il_buffer_finish(cx, &text), true};
            return at;
        }
        il_buffer_add_char(&text, *at);
    }
    il_buffer_free(&text);
    return NULL;
}

static const char *read_part(il_context *cx, const char *at, il_name *name)
{
    const char *end = read_quoted(cx, at, name);
    if (end && (*end == '.' || !*end))
        return end;
    size_t length = strcspn(at, ".");
    *name = (il_name){il_copy_bytes(cx, at, length), false};
    return at + length;
}

bool il_name_parse(il_context *cx, const char *typed, il_name *schema, il_name *table)
{
    *schema = (il_name){0};
    const char *rest = read_part(cx, typed, table);
    if (*rest) {
        *schema = *table;
        rest = read_part(cx, rest + 1, table);
    }
    if (*rest || !*table->text || (schema->text && !*schema->text))
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "%s is not a table name; write table or schema.table, and put a name that "
                       "has a dot in double quotes",
                       typed);
    return il_ok(cx);
}

const char *il_name_unquote(il_context *cx, const char *typed)
{
    il_name name = {0};
    const char *end = read_quoted(cx, typed, &name);
    return end && !*end ? name.text : typed;
}

static char lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

const char *il_name_lower(il_context *cx, const char *text)
{
    il_buffer lowered = {0};
    while (*text)
        il_buffer_add_char(&lowered, lower(*text++));
    return il_buffer_finish(cx, &lowered);
}

const char *il_name_upper(il_context *cx, const char *text)
{
    il_buffer raised = {0};
    for (; *text; text++)
        il_buffer_add_char(&raised,
                           (char)(*text >= 'a' && *text <= 'z' ? *text - 'a' + 'A' : *text));
    return il_buffer_finish(cx, &raised);
}

bool il_name_equal_ignoring_case(const char *a, const char *b)
{
    for (; *a && lower(*a) == lower(*b); a++)
        b++;
    return lower(*a) == lower(*b);
}

bool il_name_starts_ignoring_case(const char *text, const char *start)
{
    for (; *start && lower(*start) == lower(*text); start++)
        text++;
    return !*start;
}

bool il_name_match(il_context *cx, il_columns list, const char *name, const char *owner,
                   il_column **found)
{
    *found = il_columns_find(list, name);
    if (*found)
        return true;
    il_columns candidates = {0};
    IL_EACH (column, list) {
        if (il_name_equal_ignoring_case(column->name, name)) {
            *found = column;
            il_columns_add(cx, &candidates, column);
        }
    }
    if (candidates.count > 1)
        return il_fail(cx, INCLOAD_ERROR_NOT_FOUND,
                       "the name %s is ambiguous in %s; spell it exactly as one of: %s", name,
                       owner, il_columns_names(cx, candidates));
    return il_ok(cx);
}

il_column *il_name_require(il_context *cx, il_columns list, const char *typed, const char *role,
                           const char *owner)
{
    il_column *found = il_columns_find(list, typed);
    if (!found && !il_name_match(cx, list, il_name_unquote(cx, typed), owner, &found))
        return NULL;
    if (!found)
        il_record(cx, INCLOAD_ERROR_NOT_FOUND, "%s has no column %s for the %s; choose among: %s",
                  owner, typed, role, il_columns_names(cx, list));
    return found;
}
