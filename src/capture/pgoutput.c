#include "capture/pgoutput.h"

static const unsigned char *take(il_wire *wire, size_t length)
{
    const unsigned char *start = wire->at;
    if (length > wire->left) {
        *wire = (il_wire){.at = start, .is_spoiled = true};
        return NULL;
    }
    wire->at += length;
    wire->left -= length;
    return start;
}

static uint64_t take_number(il_wire *wire, size_t bytes)
{
    const unsigned char *at = take(wire, bytes);
    uint64_t number = 0;
    for (size_t i = 0; at && i < bytes; i++)
        number = number << 8 | at[i];
    return number;
}

static const char *take_text(il_wire *wire)
{
    size_t length = wire->left ? strnlen((const char *)wire->at, wire->left) : 0;
    const unsigned char *text = take(wire, length + 1);
    return text ? (const char *)text : "";
}

static il_value take_value(il_wire *wire)
{
    uint64_t kind = take_number(wire, 1);
    if (kind == 'u')
        return IL_UNSENT;
    wire->is_spoiled |= kind != 'n' && kind != 't';
    size_t length = kind == 't' ? take_number(wire, 4) : 0;
    const unsigned char *data = kind == 't' ? take(wire, length) : NULL;
    return data ? (il_value){(const char *)data, length, IL_AS_TEXT} : (il_value){"", 0, IL_NULL};
}

static il_wire take_row(il_wire *wire)
{
    il_wire row = *wire;
    for (uint64_t count = take_number(wire, 2); count && !wire->is_spoiled; count--)
        take_value(wire);
    return row;
}

static void parse_change(il_message *message, il_wire *wire)
{
    message->relation = (uint32_t)take_number(wire, 4);
    uint64_t tag = take_number(wire, 1);
    bool has_old = tag == 'K' || tag == 'O';
    if (has_old) {
        message->old_is_whole = tag == 'O';
        message->old_row = take_row(wire);
    }
    if (message->kind == 'D') {
        wire->is_spoiled |= !has_old;
        return;
    }
    tag = has_old ? take_number(wire, 1) : tag;
    message->new_row = *wire;
    wire->is_spoiled |= tag != 'N' || !wire->left;
}

bool il_message_parse(il_message *message, il_value bytes)
{
    il_wire wire = {(const unsigned char *)bytes.data, bytes.length, false};
    *message = (il_message){.kind = (char)take_number(&wire, 1)};
    switch (message->kind) {
    case 'B':
        message->position = take_number(&wire, 8);
        message->time = (int64_t)take_number(&wire, 8);
        message->transaction = (uint32_t)take_number(&wire, 4);
        break;
    case 'C':
        take(&wire, 1 + 8); /* flags, and where the commit starts */
        message->position = take_number(&wire, 8);
        break;
    case 'R':
        message->relation = (uint32_t)take_number(&wire, 4);
        take_text(&wire); /* its schema, its name and its kind of identity */
        take_text(&wire);
        take(&wire, 1);
        message->count = take_number(&wire, 2);
        break;
    case 'T':
        message->count = take_number(&wire, 4);
        take(&wire, 1); /* options */
        wire.is_spoiled |= message->count > wire.left / 4;
        break;
    case 'I':
    case 'U':
    case 'D':
        parse_change(message, &wire);
        break;
    default:
        break;
    }
    message->items = wire;
    return !wire.is_spoiled;
}

const char *il_wire_column_name(il_wire *items)
{
    take(items, 1); /* flags */
    const char *name = take_text(items);
    take(items, 4 + 4); /* type and modifier */
    return name;
}

uint32_t il_wire_relation(il_wire *items)
{
    return (uint32_t)take_number(items, 4);
}

bool il_wire_row(il_wire row, il_value *values, size_t count)
{
    if (take_number(&row, 2) != count)
        return false;
    for (size_t i = 0; i < count; i++)
        values[i] = take_value(&row);
    return !row.is_spoiled;
}
