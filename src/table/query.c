#include "table/query.h"
#include "base/name.h"

static bool is_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           (c & 0x80);
}

static size_t up_to(const char *text, size_t from, const char *closing, size_t closing_length)
{
    const char *end = memmem(text + from, strlen(text + from), closing, closing_length);
    return end ? (size_t)(end - text) + closing_length : strlen(text);
}

/* The length of the quoted text that starts here, or 0. @p before is the character before it. */
static size_t quoted_length(const il_syntax *syntax, const char *at, char before)
{
    size_t length = 1;
    if (*at == '$' && !is_word(before)) { /* $tag$ ... $tag$ */
        while (is_word(at[length]))
            length++;
        return at[length] == '$' ? up_to(at, length + 1, at, length + 1) : 0;
    }
    if (*at != '\'' && *at != '"' && *at != '`')
        return 0;
    bool escapes =
        *at != '`' && (syntax->backslash_escapes || (*at == '\'' && (before | 32) == 'e'));
    for (; at[length] && at[length] != *at; length++)
        length += escapes && at[length] == '\\' && at[length + 1];
    return length + (at[length] != '\0');
}

static size_t comment_length(const il_syntax *syntax, const char *at)
{
    bool like_mysql = syntax->quote == '`';
    if (at[0] == '/' && at[1] == '*' && at[2] != '+' && at[2] != '!')
        return up_to(at, 2, "*/", 2);
    bool dashes = at[0] == '-' && at[1] == '-' && (!like_mysql || (unsigned char)at[2] <= ' ');
    return dashes || (like_mysql && *at == '#') ? strcspn(at, "\n") : 0;
}

static size_t marker_length(const char *at, char before, const char *marker)
{
    size_t length = strlen(marker);
    return before != ':' && strncmp(at, marker, length) == 0 && !is_word(at[length]) ? length : 0;
}

const char *il_query_embed(const il_sql *sql, const char *text, const char *low, const char *high,
                           bool *has_markers)
{
    il_buffer out = {0};
    *has_markers = false;
    for (const char *at = text; *at;) {
        char before = (char)(at == text ? ' ' : at[-1]);
        size_t low_length = marker_length(at, before, ":low");
        size_t length = low_length + marker_length(at, before, ":high");
        if (length) {
            *has_markers = true;
            il_buffer_add_char(&out, ' '); /* a minus sign must not meet another */
            il_buffer_add_text(&out, low_length ? low : high);
        } else if ((length = comment_length(sql->syntax, at))) {
            il_buffer_add_char(&out, ' ');
        } else {
            length = quoted_length(sql->syntax, at, before);
            length += length == 0;
            il_buffer_add(&out, at, length);
        }
        at += length;
    }
    while (out.length && strchr("; \t\r\n", out.data[out.length - 1]))
        out.length--;
    return il_buffer_finish(sql->cx, &out);
}

const char *il_query_clean(const il_sql *sql, const char *text)
{
    bool has_markers = false;
    return il_query_embed(sql, text, ":low", ":high", &has_markers);
}

bool il_query_mentions(il_context *cx, const char *text, const char *name)
{
    const char *lower = il_name_lower(cx, text);
    /* A quote in a name is doubled there. */
    const char *sought = il_name_lower(cx, il_copy_bytes(cx, name, strcspn(name, "\"`")));
    size_t length = strlen(sought);
    for (const char *at = lower; length && (at = strstr(at, sought)); at++)
        if ((at == lower || !is_word(at[-1])) && !is_word(at[length]))
            return true;
    return !length;
}

static const char *without_direction(il_context *cx, const char *start, const char *end)
{
    while (end > start && (unsigned char)end[-1] <= ' ')
        end--;
    const char *word = end;
    while (word > start && is_word(word[-1]))
        word--;
    const char *last = il_name_lower(cx, il_copy_bytes(cx, word, (size_t)(end - word)));
    bool is_direction = il_same_text(last, "asc") || il_same_text(last, "desc");
    return il_copy_bytes(cx, start, (size_t)((is_direction ? word : end) - start));
}

il_columns il_query_split_index(const il_sql *sql, const char *definition, const char **filter)
{
    const char *at = il_query_clean(sql, definition);
    const char *start = at;
    il_columns parts = {0};
    for (size_t depth = 0; *at && (depth || !parts.count);) {
        size_t quoted = *at == '[' ? up_to(at, 1, "]", 1) : quoted_length(sql->syntax, at, 'x');
        if (depth == 1 && (*at == ',' || *at == ')'))
            il_columns_add(sql->cx, &parts,
                           &(il_column){.expr = without_direction(sql->cx, start, at)});
        depth += *at == '(';
        start = depth == 1 && (*at == '(' || *at == ',') ? at + 1 : start;
        depth -= depth && *at == ')';
        at += quoted ? quoted : 1;
    }
    at += strspn(at, " \t\r\n");
    *filter = strlen(at) > strlen("WHERE") ? at + strlen("WHERE") : NULL;
    return parts;
}

const char *il_query_formula(const il_sql *sql, const char *definition)
{
    const char *rest = NULL;
    for (const char *at = definition; *at;) {
        size_t length = *at == '[' ? up_to(at, 1, "]", 1) : quoted_length(sql->syntax, at, 'x');
        while (is_word(*at) && is_word(at[length]))
            length++;
        bool is_as = length == 2 && (at[0] | 32) == 'a' && (at[1] | 32) == 's';
        at += length ? length : 1;
        if (is_as && at[strspn(at, " \t\r\n")] == '(') {
            il_columns parts = il_query_split_index(sql, at, &rest);
            return parts.count ? parts.at[0].expr : "NULL";
        }
    }
    return "NULL";
}
