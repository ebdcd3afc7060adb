#include "capture/usage.h"

#include "table/query.h"

static il_use study_text(const il_origin *origin, il_columns generated, const char *text)
{
    il_context *cx = origin->sql.cx;
    il_columns columns = origin->table.columns;
    il_use use = {.reads = il_alloc(cx, columns.count, sizeof(bool))};
    IL_EACH (column, generated)
        if (il_query_mentions(cx, text, column->name))
            text = il_join(cx, text, " ", column->expr);
    for (size_t i = 0; use.reads && i < columns.count; i++)
        use.reads[i] = !il_columns_find(generated, columns.at[i].name) &&
                       il_query_mentions(cx, text, columns.at[i].name);
    return use;
}

static il_use study_loaded(const il_origin *origin, il_columns generated, const il_column *loaded)
{
    il_columns columns = origin->table.columns;
    IL_EACH (column, columns) {
        if (!il_same_text(column->expr, loaded->expr))
            continue;
        const il_column *formula = il_columns_find(generated, column->name);
        if (formula)
            return study_text(origin, generated, formula->expr);
        il_use use = {il_alloc(origin->sql.cx, columns.count, sizeof(bool)), true};
        if (use.reads)
            use.reads[column - columns.at] = true;
        return use;
    }
    return study_text(origin, generated, loaded->expr);
}

bool il_usage_study(il_usage *usage, const il_reading *reading, il_columns generated)
{
    il_context *cx = reading->cx;
    const il_origin *origin = reading->origin;
    il_columns loaded = reading->target->read;
    const char *conditions = il_format(cx, "%s %s", origin->filter ? origin->filter : "",
                                       origin->flagged ? origin->flagged : "");
    *usage = (il_usage){.width = origin->table.columns.count,
                        .conditions = study_text(origin, generated, conditions),
                        .loaded = il_alloc(cx, loaded.count, sizeof(il_use)),
                        .count = loaded.count};
    for (size_t i = 0; usage->loaded && i < loaded.count; i++)
        usage->loaded[i] = study_loaded(origin, generated, &loaded.at[i]);
    return il_ok(cx);
}

size_t il_usage_find(const il_usage *usage, const il_use *use, const bool *marks, bool marked)
{
    for (size_t i = 0; i < usage->width; i++)
        if (use->reads[i] && marks[i] == marked)
            return i;
    return SIZE_MAX;
}

bool il_usage_evaluates(const il_usage *usage, const bool *marks)
{
    for (const il_use *use = usage->loaded; use != usage->loaded + usage->count; use++)
        if (!use->is_copy && il_usage_find(usage, use, marks, true) != SIZE_MAX)
            return true;
    return il_usage_find(usage, &usage->conditions, marks, true) != SIZE_MAX;
}
