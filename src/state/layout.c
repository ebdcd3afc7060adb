#include "state/layout.h"

il_columns il_lay_out(il_sql *sql, const il_layout *layout, il_table *table)
{
    static const il_type types[] = {
        [IL_FIELD_WORD] = {.kind = IL_TEXT, .size = 32},
        [IL_FIELD_TEXT] = {.kind = IL_TEXT},
        [IL_FIELD_COUNT] = {.kind = IL_INT, .size = 64},
        [IL_FIELD_TIME] = {.kind = IL_TIMESTAMP, .scale = 6},
        [IL_FIELD_BYTES] = {.kind = IL_BINARY},
    };
    for (size_t i = 0; i < IL_COUNT(layout->fields) && layout->fields[i].name; i++) {
        il_column column =
            il_own_column(sql, layout->fields[i].name, types[layout->fields[i].type]);
        column.not_null = i < layout->key_width + layout->index_width;
        il_columns_add(sql->cx, &table->columns, &column);
    }
    if (!il_ok(sql->cx))
        return (il_columns){0};
    table->key = (il_columns){table->columns.at, layout->key_width};
    return (il_columns){table->columns.at, layout->index_width};
}
