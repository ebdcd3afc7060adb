#include "base/template.h"

#include "base/error.h"

#include <inttypes.h>

enum { MOST_ARGUMENTS = 4 };

typedef struct span {
    const char *at;
    const char *end;
} span;

/* Where an expansion stands: its column, and the arguments of the template that it is in. */
typedef struct frame {
    const il_sql *sql;
    il_buffer *out;
    const il_column *column;
    span arguments[MOST_ARGUMENTS];
    const struct frame *caller;
} frame;

static void expand(const frame *f, span template);

il_sql il_sql_within(const il_sql *parent)
{
    return (il_sql){
        .cx = parent->cx, .syntax = parent->syntax, .session = parent->session, .parent = parent};
}

static void bind(il_sql *sql, il_binding binding)
{
    size_t i = 0;
    while (i < sql->count && strcmp(sql->bindings[i].name, binding.name) != 0)
        i++;
    if (i == IL_BINDINGS) {
        il_record(sql->cx, INCLOAD_ERROR_USAGE, "internal error: no room for $%s", binding.name);
        return;
    }
    sql->bindings[i] = binding;
    sql->count += i == sql->count;
}

void il_let(il_sql *sql, const char *name, const char *text)
{
    bind(sql, (il_binding){.name = name, .kind = IL_BOUND_TEXT, .text = text});
}

void il_let_template(il_sql *sql, const char *name, const char *template)
{
    bind(sql, (il_binding){.name = name, .kind = IL_BOUND_TEMPLATE, .text = template});
}

void il_let_list(il_sql *sql, const char *name, il_columns list)
{
    bind(sql, (il_binding){.name = name, .kind = IL_BOUND_LIST, .list = list});
}

void il_let_name(il_sql *sql, const char *name, const char *identifier)
{
    il_let(sql, name, il_quote_name(sql, identifier));
}

void il_let_value(il_sql *sql, const char *name, const char *value)
{
    il_let(sql, name, il_quote_value(sql, value));
}

void il_let_count(il_sql *sql, const char *name, uint64_t count)
{
    il_let(sql, name, il_format(sql->cx, "%" PRIu64, count));
}

static void add_quoted(il_buffer *out, const char *text, char quote, bool double_backslashes)
{
    il_buffer_add_char(out, quote);
    for (; *text; text++) {
        if (*text == quote || (*text == '\\' && double_backslashes))
            il_buffer_add_char(out, *text);
        il_buffer_add_char(out, *text);
    }
    il_buffer_add_char(out, quote);
}

void il_add_quoted_value(il_buffer *out, const il_syntax *syntax, const char *value)
{
    add_quoted(out, value, '\'', syntax->backslash_escapes);
}

const char *il_quote_name(const il_sql *sql, const char *identifier)
{
    il_buffer out = {0};
    add_quoted(&out, identifier, sql->syntax->quote, false);
    const char *quoted = il_buffer_finish(sql->cx, &out);
    if (sql->syntax->misreads_names && strstr(quoted, (char[]){'\\', sql->syntax->quote, '\0'}))
        il_record(
            sql->cx, INCLOAD_ERROR_UNSUPPORTED,
            "the driver would misread the name %s, which has a backslash at its end or before "
            "a quote; use another name, or MariaDB's driver",
            identifier);
    return quoted;
}

const char *il_quote_value(const il_sql *sql, const char *value)
{
    if (!value)
        return "NULL";
    il_buffer out = {0};
    il_add_quoted_value(&out, sql->syntax, value);
    return il_buffer_finish(sql->cx, &out);
}

static span span_of(const char *text)
{
    return (span){text, text + strlen(text)};
}

static bool is_named(span name, const char *wanted)
{
    size_t length = (size_t)(name.end - name.at);
    return *name.at == *wanted && strncmp(wanted, name.at, length) == 0 && !wanted[length];
}

static const il_binding *find_binding(const il_sql *sql, span name)
{
    for (; sql; sql = sql->parent)
        for (size_t i = 0; i < sql->count; i++)
            if (is_named(name, sql->bindings[i].name))
                return &sql->bindings[i];
    return NULL;
}

static const il_macro *find_macro(const il_syntax *syntax, span name)
{
    for (size_t i = 0; i < IL_COUNT(syntax->macros); i++)
        for (const il_macro *macro = syntax->macros[i]; macro && macro->name; macro++)
            if (is_named(name, macro->name))
                return macro;
    return NULL;
}

bool il_sql_has(const il_sql *sql, const char *name)
{
    return find_binding(sql, span_of(name)) || find_macro(sql->syntax, span_of(name));
}

static const char *after_quoted(const char *at, const char *end)
{
    const char *close = memchr(at + 1, '\'', (size_t)(end - at - 1));
    return close ? close + 1 : end;
}

/* Takes text from @p rest up to one of @p stops that is not nested or quoted. */
static span take_until(span *rest, const char *stops)
{
    const char *at = rest->at;
    for (int depth = 0; at < rest->end && (depth || !strchr(stops, *at));) {
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        at = *at == '\'' ? after_quoted(at, rest->end) : at + 1;
    }
    span taken = {rest->at, at};
    rest->at = at;
    return taken;
}

static bool skip(span *rest, char wanted)
{
    bool found = rest->at < rest->end && *rest->at == wanted;
    rest->at += found;
    return found;
}

static span take_bracketed(span *rest, const char *otherwise)
{
    if (!skip(rest, '['))
        return span_of(otherwise);
    span inside = take_until(rest, "]");
    skip(rest, ']');
    return inside;
}

static void expand_list(const frame *f, il_columns list, span *rest)
{
    span item = take_bracketed(rest, "#");
    span separator = take_bracketed(rest, ", ");
    frame each = *f;
    IL_EACH (column, list) {
        if (column != list.at)
            expand(f, separator);
        each.column = column;
        expand(&each, item);
    }
}

static void expand_call(const frame *f, const char *template, span *rest)
{
    frame call = {.sql = f->sql, .out = f->out, .column = f->column, .caller = f};
    if (skip(rest, '(')) {
        for (size_t i = 0; i < MOST_ARGUMENTS && (i == 0 || skip(rest, ',')); i++) {
            skip(rest, ' ');
            call.arguments[i] = take_until(rest, ",)");
        }
        skip(rest, ')');
    }
    expand(&call, span_of(template));
}

static void add_type(il_buffer *out, const il_type *type)
{
    il_buffer_add_text(out, type->native ? type->native : "");
    il_buffer_add_text(out, type->collation ? type->collation : "");
}

static void expand_name(const frame *f, span name, span *rest)
{
    const il_binding *binding = find_binding(f->sql, name);
    const il_macro *macro = binding ? NULL : find_macro(f->sql->syntax, name);
    if (binding && binding->kind == IL_BOUND_TEXT)
        il_buffer_add_text(f->out, binding->text);
    else if (binding && binding->kind == IL_BOUND_LIST)
        expand_list(f, binding->list, rest);
    else if (binding)
        expand_call(f, binding->text, rest);
    else if (macro && (macro->text || f->column))
        expand_call(f, macro->text ? macro->text : macro->for_column(f->column), rest);
    else if (f->column && is_named(name, "type"))
        add_type(f->out, &f->column->type);
    else if (f->column && is_named(name, "native"))
        il_buffer_add_text(f->out, f->column->type.native);
    else if (f->column && f->column->expr && is_named(name, "expr"))
        il_buffer_add_text(f->out, f->column->expr);
    else
        il_record(f->sql->cx, INCLOAD_ERROR_USAGE, "internal error: $%.*s is not bound",
                  (int)(name.end - name.at), name.at);
}

static void expand_dollar(const frame *f, span *rest)
{
    if (*rest->at >= '1' && *rest->at < '1' + MOST_ARGUMENTS && f->caller) {
        expand(f->caller, f->arguments[*rest->at++ - '1']);
        return;
    }
    span name = {rest->at, rest->at};
    while (name.end < rest->end && ((*name.end >= 'a' && *name.end <= 'z') || *name.end == '_'))
        name.end++;
    rest->at = name.end;
    expand_name(f, name, rest);
}

static void expand(const frame *f, span template)
{
    while (template.at < template.end) {
        const char *plain = template.at;
        while (plain < template.end && *plain != '$' && *plain != '#')
            plain = *plain == '\'' ? after_quoted(plain, template.end) : plain + 1;
        il_buffer_add(f->out, template.at, (size_t)(plain - template.at));
        template.at = plain;
        if (skip(&template, '$'))
            expand_dollar(f, &template);
        else if (skip(&template, '#') && f->column)
            add_quoted(f->out, f->column->name, f->sql->syntax->quote, false);
    }
}

bool il_expand_into(il_buffer *out, const il_sql *sql, const char *template)
{
    expand(&(frame){.sql = sql, .out = out}, span_of(template));
    il_buffer_add_text(out, "");
    return out->failed ? il_fail_memory(sql->cx) : il_ok(sql->cx);
}

const char *il_expand_for(const il_sql *sql, const il_column *column, const char *template)
{
    il_buffer out = {0};
    expand(&(frame){.sql = sql, .out = &out, .column = column}, span_of(template));
    return il_buffer_finish(sql->cx, &out);
}

il_columns il_expand_each(const il_sql *sql, il_columns list, const char *template)
{
    il_columns expanded = il_columns_copy(sql->cx, list);
    IL_EACH (column, expanded)
        column->expr = il_expand_for(sql, column, template);
    return expanded;
}

const char *il_expand(const il_sql *sql, const char *template)
{
    return il_expand_for(sql, NULL, template);
}
