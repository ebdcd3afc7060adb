/* A name or a value comes out of a template as one quoted token that spells it, however deep in
 * calls and lists it is used. */
#include "fuzz.h"

/* Reads the token as a server would, and returns what follows it. */
static const char *after_token(const char *at, char quote, bool escapes, const char *expected)
{
    CHECK(*at++ == quote);
    for (; *at != quote || at[1] == quote; at++, expected++) {
        if (*at == quote || (*at == '\\' && escapes)) {
            at++;
            CHECK(*at == at[-1]);
        }
        CHECK(*expected && *at == *expected);
    }
    CHECK(!*expected);
    return at + 1;
}

void fuzz(input *in)
{
    il_sql sql = take_scope(in);
    const char *name = take_text(in);
    const char *value = take_text(in);
    il_column column = {.name = name, .expr = il_quote_value(&sql, value)};
    il_let_name(&sql, "name", name);
    il_let_value(&sql, "value", value);
    il_let_list(&sql, "list", il_columns_of(&column));
    il_let_template(&sql, "pair", "$1=$2;");
    il_let_template(&sql, "nested", "$pair($1, $2)");
    const char *at = il_expand(&sql, "$name=$value;$nested($name, $value)$list[$nested(#, $expr)]");
    for (int i = 0; i < 3; i++) {
        at = after_token(at, sql.syntax->quote, false, name);
        CHECK(*at == '=');
        at = after_token(at + 1, '\'', sql.syntax->backslash_escapes, value);
        CHECK(*at++ == ';');
    }
    CHECK(!*at && il_ok(in->cx));
}
