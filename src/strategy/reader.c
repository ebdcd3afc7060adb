/* The kernel of a load that has no table: the rows go to the host as they are read. */
#include "strategy/merge.h"

static bool shape(il_merge *merge, il_columns key)
{
    il_target *target = merge->target;
    il_origin *origin = merge->origin;
    if (il_origin_is_followed(origin) && !il_origin_choose_trail(origin))
        return false;
    target->read = target->loaded = origin->chosen;
    merge->key = key;
    merge->appetite.deletes = true;
    merge->appetite.departures =
        key.count && merge->gives == IL_SCOPE_NONE && !il_origin_is_followed(origin);
    merge->appetite.once = true;
    il_column again =
        il_own_column(&merge->sql, "incload_again", (il_type){.kind = IL_INT, .size = 16});
    il_stage_declare(&merge->stages[IL_STAGE], target, "",
                     il_columns_plus(merge->sql.cx, origin->chosen, il_columns_of(&again)),
                     (il_columns){0});
    return il_ok(merge->sql.cx);
}

const il_kernel il_kernel_reader = {.shape = shape};
