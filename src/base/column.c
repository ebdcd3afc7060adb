#include "base/column.h"

#include "base/buffer.h"

bool il_columns_add(il_context *cx, il_columns *list, const il_column *column)
{
    bool full = (list->count & (list->count - 1)) == 0; /* the capacity is a power of two */
    if (full) {
        il_column *grown = il_alloc(cx, list->count ? 2 * list->count : 1, sizeof *grown);
        if (!grown)
            return false;
        for (size_t i = 0; i < list->count; i++)
            grown[i] = list->at[i];
        list->at = grown;
    }
    list->at[list->count++] = *column;
    return true;
}

il_columns il_columns_plus(il_context *cx, il_columns list, il_columns other)
{
    il_columns both = {0};
    IL_EACH (column, list)
        il_columns_add(cx, &both, column);
    IL_EACH (column, other)
        il_columns_add(cx, &both, column);
    return both;
}

il_columns il_columns_copy(il_context *cx, il_columns list)
{
    return il_columns_plus(cx, list, (il_columns){0});
}

static il_columns pick(il_context *cx, il_columns list, il_columns other, bool present)
{
    il_columns picked = {0};
    IL_EACH (column, list)
        if ((il_columns_find(other, column->name) != NULL) == present)
            il_columns_add(cx, &picked, column);
    return picked;
}

il_columns il_columns_minus(il_context *cx, il_columns list, il_columns other)
{
    return pick(cx, list, other, false);
}

il_columns il_columns_among(il_context *cx, il_columns list, il_columns other)
{
    return pick(cx, list, other, true);
}

il_columns il_columns_of(il_column *column)
{
    return (il_columns){column, column ? 1 : 0};
}

il_column *il_columns_find(il_columns list, const char *name)
{
    IL_EACH (column, list)
        if (il_same_text(column->name, name))
            return column;
    return NULL;
}

bool il_columns_cover(il_columns list, il_columns part)
{
    IL_EACH (column, part)
        if (!il_columns_find(list, column->name))
            return false;
    return part.count > 0;
}

const char *il_columns_names(il_context *cx, il_columns list)
{
    il_buffer names = {0};
    IL_EACH (column, list) {
        il_buffer_add_text(&names, column == list.at ? "" : ", ");
        il_buffer_add_text(&names, column->name);
    }
    return il_buffer_finish(cx, &names);
}
