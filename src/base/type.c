#include "base/type.h"

#include "base/context.h"

#include <stddef.h>

bool il_type_is_moment(const il_type *type)
{
    return type->kind == IL_DATE || type->kind == IL_TIMESTAMP || type->kind == IL_INSTANT;
}

bool il_type_is_number(const il_type *type)
{
    return type->kind == IL_INT || type->kind == IL_DECIMAL || type->kind == IL_FLOAT;
}

bool il_type_is_spelled_freely(const il_type *type)
{
    return type->kind == IL_TEXT || (il_type_has(type, IL_LOOSE) && !il_type_is_number(type));
}

bool il_type_is_long(const il_type *type)
{
    bool varies = il_type_is_string(type) || type->kind == IL_OTHER;
    return il_type_has(type, IL_LOOSE) || (varies && (type->size == 0 || type->size > 768));
}

uint32_t il_type_whole_digits(const il_type *type)
{
    if (type->kind == IL_INT) /* 0.30103 decimal digits a bit */
        return (type->size - !il_type_has(type, IL_UNSIGNED)) * 30103 / 100000 + 1;
    return type->size ? (uint32_t)((int32_t)type->size - type->scale) : 0;
}

static bool within(uint32_t size, uint32_t bound)
{
    return bound == 0 || (size != 0 && size <= bound);
}

static bool int_fits(const il_type *from, const il_type *to)
{
    bool from_unsigned = il_type_has(from, IL_UNSIGNED);
    if (il_type_has(to, IL_UNSIGNED))
        return from_unsigned && from->size <= to->size;
    return from->size + from_unsigned <= to->size;
}

static bool decimal_fits(const il_type *from, const il_type *to)
{
    if (il_type_has(to, IL_UNSIGNED) && !il_type_has(from, IL_UNSIGNED))
        return false;
    return to->size == 0 || (from->size != 0 && from->scale <= to->scale &&
                             il_type_whole_digits(from) <= il_type_whole_digits(to));
}

static bool string_fits(const il_type *from, const il_type *to)
{
    if (il_type_has(to, IL_PADS) && !(il_type_has(from, IL_PADS) && from->size == to->size))
        return false;
    if (il_type_has(to, IL_TRIMS) && !il_type_has(from, IL_TRIMS))
        return false;
    uint32_t bytes = from->max_bytes ? from->max_bytes : from->size * 4;
    return within(from->size, to->size) && within(bytes, to->max_bytes);
}

bool il_type_fits(const il_type *from, const il_type *to)
{
    if (il_type_has(to, IL_RESPELLED))
        return false;
    if (il_type_has(from, IL_LOOSE) || il_type_has(to, IL_LOOSE))
        return il_type_has(from, IL_LOOSE) && il_type_has(to, IL_LOOSE) &&
               (to->kind == IL_ANY ||
                (from->kind == to->kind && ((from->traits ^ to->traits) & IL_APPROXIMATE) == 0));
    if (from->traits & ~to->traits & IL_ODDITIES)
        return false;
    switch (to->kind) {
    case IL_INT:
        return from->kind == IL_INT && int_fits(from, to) &&
               !(to->traits & ~from->traits & IL_YEAR);
    case IL_DECIMAL:
        return (from->kind == IL_DECIMAL || from->kind == IL_INT) && decimal_fits(from, to);
    case IL_FLOAT:
        return from->kind == IL_FLOAT && from->size == to->size && from->scale == to->scale;
    case IL_TEXT:
        return (from->kind == IL_TEXT || from->kind == IL_OTHER) && string_fits(from, to);
    case IL_BINARY:
        return from->kind == IL_BINARY && string_fits(from, to);
    case IL_OTHER:
        return from->kind == IL_OTHER && il_same_text(from->native, to->native);
    default:
        return from->kind == to->kind && from->scale <= to->scale;
    }
}

static const il_type host_types[] = {
    [INCLOAD_TYPE_TEXT] = {.kind = IL_TEXT, .traits = IL_HOLDS_NUL},
    [INCLOAD_TYPE_BINARY] = {.kind = IL_BINARY},
    [INCLOAD_TYPE_BOOLEAN] = {.kind = IL_BOOL},
    [INCLOAD_TYPE_INTEGER] = {.kind = IL_INT, .size = 64},
    [INCLOAD_TYPE_DECIMAL] = {.kind = IL_DECIMAL, .traits = IL_HOLDS_NAN},
    [INCLOAD_TYPE_DOUBLE] = {.kind = IL_FLOAT,
                             .size = 64,
                             .traits = IL_HOLDS_NAN | IL_HOLDS_INFINITY},
    [INCLOAD_TYPE_DATE] = {.kind = IL_DATE},
    [INCLOAD_TYPE_TIME] = {.kind = IL_TIME, .scale = 6},
    [INCLOAD_TYPE_TIMESTAMP] = {.kind = IL_TIMESTAMP, .scale = 6},
    [INCLOAD_TYPE_INSTANT] = {.kind = IL_INSTANT, .scale = 6},
};

il_type il_type_of_host(incload_type type, uint32_t size, uint32_t scale)
{
    il_type neutral = host_types[type];
    if (il_type_is_string(&neutral) || neutral.kind == IL_DECIMAL)
        neutral.size = size;
    if (neutral.kind == IL_DECIMAL && size)
        neutral.scale = (int32_t)scale;
    return neutral;
}

incload_type il_type_for_host(const il_type *type)
{
    if (type->kind == IL_INT && type->size == 64 && il_type_has(type, IL_UNSIGNED))
        return INCLOAD_TYPE_DECIMAL;
    for (size_t i = 0; i < IL_COUNT(host_types); i++)
        if (host_types[i].kind == type->kind)
            return (incload_type)i;
    return INCLOAD_TYPE_TEXT;
}
