#include "table/drift.h"

#include "base/digest.h"
#include "dialect/catalog.h"

/* A line is the digest of the chosen name, that of its type, that of the loaded name or dashes, and
 * the name for messages. */
enum { DIGEST = 16, TYPE_AT = DIGEST + 1, LOADED_AT = 2 * TYPE_AT, NAME_AT = 3 * TYPE_AT };

/* What SQLite says of a query's types depends on the rows of the moment. */
static const char *line_for(const il_target *target, const il_origin *origin,
                            const il_column *chosen)
{
    il_context *cx = target->sql.cx;
    const il_column *loaded = il_target_column(target, chosen);
    bool is_guessed = il_type_has(&chosen->type, IL_LOOSE) && !origin->source->fill &&
                      (!origin->table.exists || il_columns_find(origin->computed, chosen->name));
    const char *type = is_guessed || !chosen->type.native ? "" : chosen->type.native;
    return il_format(cx, "%s %s %s %.*s\n", il_digest_text(cx, chosen->name),
                     il_digest_text(cx, type),
                     loaded ? il_digest_text(cx, loaded->name) : "----------------",
                     (int)strcspn(chosen->name, "\n"), chosen->name);
}

const char *il_drift_describe(const il_target *target, const il_origin *origin)
{
    il_buffer lines = {0};
    IL_EACH (chosen, origin->chosen)
        il_buffer_add_text(&lines, line_for(target, origin, chosen));
    return il_buffer_finish(target->sql.cx, &lines);
}

/* The line that has these digits at this place, or NULL. */
static const char *find_line(const char *text, size_t place, const char *digits)
{
    for (const char *line = text; line && *line; line += strcspn(line, "\n"), line += *line != '\0')
        if (strcspn(line, "\n") >= NAME_AT && strncmp(line + place, digits, DIGEST) == 0)
            return line;
    return NULL;
}

/* Fails with the first of @p lines that @p others lack, or have with another type. */
static bool compare(const il_origin *origin, const char *lines, const char *others,
                    const char *lacking)
{
    for (const char *line = lines; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        const char *other = strcspn(line, "\n") >= NAME_AT ? find_line(others, 0, line) : line;
        if (!other || strncmp(line, other, LOADED_AT) != 0)
            return il_fail(
                origin->sql.cx, INCLOAD_ERROR_STATE,
                "column %.*s of %s %s, and drift is refused; to accept it, ask to rebind",
                (int)strcspn(line + NAME_AT, "\n"), line + NAME_AT, origin->label,
                other ? "has changed its type" : lacking);
    }
    return true;
}

bool il_drift_refuse(const il_target *target, const il_origin *origin, bool accepts_changes)
{
    il_context *cx = target->sql.cx;
    const char *before = target->table.exists ? target->state->columns_seen : NULL;
    const char *now = il_drift_describe(target, origin);
    if (before && !accepts_changes &&
        !(compare(origin, now, before, "is new") && compare(origin, before, now, "is gone")))
        return false;
    il_columns altered =
        accepts_changes ? (il_columns){0} : il_columns_plus(cx, target->added, target->widened);
    const char *lacking = altered.count ? il_columns_names(cx, altered) : target->skipped;
    if (lacking && !il_same_text(lacking, origin->withheld))
        return il_fail(
            cx, INCLOAD_ERROR_STATE,
            "%s has no room for %s, and drift is refused; alter the table, or choose other columns",
            target->table.label, lacking);
    return il_ok(cx);
}

il_columns il_drift_unfilled(const il_target *target)
{
    il_context *cx = target->sql.cx;
    const char *before = target->state->columns_seen;
    il_columns unfilled = {0};
    IL_EACH (column, target->loaded)
        if (before ? !find_line(before, LOADED_AT, il_digest_text(cx, column->name))
                   : il_columns_find(target->added, column->name) != NULL)
            il_columns_add(cx, &unfilled, column);
    return unfilled;
}

/* Only by size and kind: the values that some databases cannot hold are refused one by one. */
static bool holds(const il_type *type, const il_type *other)
{
    il_type from = *other;
    il_type to = *type;
    from.traits &= IL_UNSIGNED;
    to.traits &= IL_UNSIGNED;
    if (from.kind == IL_INT && il_type_has(type, IL_APPROXIMATE) &&
        !il_type_has(other, IL_UNSIGNED))
        return true;
    if (from.kind == IL_FLOAT && to.kind == IL_FLOAT)
        return from.size <= to.size;
    if (from.kind == IL_TEXT && to.kind == IL_TEXT && !from.size && to.size)
        from.size = from.max_bytes;
    return il_type_fits(&from, &to) || (from.kind == IL_DATE && to.kind == IL_TIMESTAMP);
}

static bool is_exact_number(const il_type *type)
{
    return type->kind == IL_INT || (type->kind == IL_DECIMAL && type->size);
}

static il_type decimal_for(const il_type *a, const il_type *b)
{
    int32_t scale = a->scale > b->scale ? a->scale : b->scale;
    uint32_t whole = il_type_whole_digits(a) > il_type_whole_digits(b) ? il_type_whole_digits(a)
                                                                       : il_type_whole_digits(b);
    return (il_type){.kind = IL_DECIMAL, .size = whole + (uint32_t)scale, .scale = scale};
}

/* SQLite holds no text to its declared length, but others read the declaration. */
static il_type as_declared(il_context *cx, const il_type *type, bool heeds_it)
{
    il_type declared = *type;
    if (heeds_it && type->kind == IL_TEXT && il_type_has(type, IL_LOOSE))
        declared.size = (uint32_t)il_declared_split(cx, type->native).size;
    return declared;
}

bool il_drift_wider_type(il_sql *sql, const il_type *held, const il_type *read, il_room room,
                         il_type *wider)
{
    const il_dialect *dialect = sql->session->dialect;
    bool is_loose = il_type_has(held, IL_LOOSE);
    il_type old = as_declared(sql->cx, held, is_loose);
    il_type needed = as_declared(sql->cx, read, is_loose);
    if (old.kind == IL_OTHER || old.kind == IL_ANY || holds(&old, &needed))
        return false;
    *wider = dialect->choose_type(sql, read, room);
    if (!holds(wider, &old) && is_exact_number(&old) && is_exact_number(read)) {
        il_type both = decimal_for(&old, read);
        *wider = dialect->choose_type(sql, &both, room);
    }
    wider->collation = held->collation;
    wider->traits = (wider->traits & ~(uint32_t)IL_INEXACT) | (held->traits & IL_INEXACT);
    return holds(wider, &old) && !holds(&old, wider) && !il_same_text(wider->native, held->native);
}
