#include "lane/copy_rows.h"

#include "base/moment.h"
#include "base/number.h"
#include "dialect/dialect.h"

#include <endian.h>
#include <math.h>

enum { LARGEST_FIXED = 8, NUMERIC_HEADER = 8, GROUP = 4 };

static void add_field(il_buffer *out, il_value value, char separator)
{
    static const char escapes[256] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['\\'] = '\\'};
    if (value.form == IL_NULL) {
        il_buffer_add(out, "\\N", 2);
    } else if (value.form == IL_AS_BLOB) {
        il_buffer_add(out, "\\\\x", 3);
        il_buffer_add_hex(out, value.data, value.length);
    } else {
        char *start = il_buffer_room(out, 2 * value.length);
        char *at = start;
        for (size_t i = 0; start && i < value.length; i++) {
            char escape = escapes[(unsigned char)value.data[i]];
            if (escape)
                *at++ = '\\';
            *at++ = (char)(escape ? escape : value.data[i]);
        }
        out->length += (size_t)(at - start);
    }
    il_buffer_add_char(out, separator);
}

void il_copy_add_text_row(il_buffer *out, const il_block *block, size_t row)
{
    for (size_t i = 0; i < block->columns; i++)
        add_field(out, il_block_get(block, row, i), i + 1 < block->columns ? '\t' : '\n');
}

/* A 32-bit float would be rounded twice on its way through a double. */
bool il_copy_can_be_binary(il_columns read, il_columns written)
{
    for (size_t i = 0; i < written.count; i++) {
        const il_type *from = &read.at[i].type;
        const il_type *to = &written.at[i].type;
        if (to->kind == IL_OTHER || il_type_has(to, IL_CAST) ||
            (to->kind == IL_FLOAT && to->size != 64) ||
            (il_type_has(from, IL_HOLDS_FAR_DATES) && !il_type_has(from, IL_LOOSE)))
            return false;
    }
    return true;
}

static inline char *put(char *at, uint64_t number, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        at[i] = (char)(number >> 8 * (bytes - 1 - i));
    return at + bytes;
}

static char *put_integer(char *at, il_value value, uint32_t bits)
{
    bool negative = *value.data == '-';
    uint64_t number = 0;
    for (size_t i = negative; i < value.length; i++) {
        if ((unsigned char)(value.data[i] - '0') > 9)
            return NULL;
        number = number * 10 + (uint64_t)(value.data[i] - '0');
    }
    number = negative ? 0 - number : number;
    return bits == 64 ? put(at, number, 8) : bits == 32 ? put(at, number, 4) : put(at, number, 2);
}

static char *put_double(char *at, il_value value)
{
    double real = 0;
    uint64_t bits = 0;
    if (!il_double_parse(&real, value.data, value.length))
        return NULL;
    memcpy(&bits, &real, sizeof bits);
    return put(at, bits, 8);
}

static char *put_special_numeric(char *at, il_value value)
{
    double real = 0;
    if (!il_double_parse(&real, value.data, value.length) || isfinite(real))
        return NULL;
    return put(put(put(at, 0, 4), isnan(real) ? 0xC000 : real > 0 ? 0xD000 : 0xF000, 2), 0, 2);
}

/* The count of its groups of four digits, the first one's weight, its sign, its scale, and the
 * groups. */
static char *put_numeric(char *at, il_value value)
{
    il_number number;
    if (!il_number_parse(&number, value.data, value.length))
        return put_special_numeric(at, value);
    const char *dot = memchr(value.data, '.', value.length);
    long written = dot && !memchr(dot, 'e', value.length - (size_t)(dot - value.data))
                       ? value.data + value.length - dot - 1
                       : 0;
    long scale = il_number_scale(&number) > written ? il_number_scale(&number) : written;
    long lead = (GROUP - number.point % GROUP) % GROUP;
    long groups = number.count ? (lead + number.count + GROUP - 1) / GROUP : 0;
    if (groups > INT16_MAX || scale > 0x3FFF || number.point / GROUP >= INT16_MAX)
        return NULL;
    at = put(put(at, (uint64_t)groups, 2), (uint64_t)((number.point + lead) / GROUP - 1), 2);
    at = put(put(at, number.negative ? 0x4000 : 0, 2), (uint64_t)scale, 2);
    for (long index = -lead; groups > 0; groups--) {
        int group = 0;
        for (int i = 0; i < GROUP; i++)
            group = group * 10 + il_number_digit(&number, index++);
        at = put(at, (uint64_t)group, 2);
    }
    return at;
}

/* Days, or microseconds, since the year 2000 began. */
static char *put_moment(char *at, il_value value, il_kind kind)
{
    il_moment moment;
    if (!(kind == IL_TIME ? il_moment_parse_time : il_moment_parse)(&moment, value.data,
                                                                    value.length))
        return NULL;
    int64_t days = kind == IL_TIME
                       ? 0
                       : il_moment_days(&moment) -
                             il_moment_days(&(il_moment){.year = 2000, .month = 1, .day = 1});
    int64_t seconds = ((days * 24 + moment.hour) * 60 + moment.minute) * 60 + moment.second;
    return kind == IL_DATE ? put(at, (uint64_t)days, 4)
                           : put(at, (uint64_t)(seconds * 1000000 + moment.nanosecond / 1000), 8);
}

static char *put_value(char *at, il_value value, const il_type *type)
{
    switch (type->kind) {
    case IL_BOOL:
        return put(at, *value.data == '1', 1);
    case IL_INT:
        return put_integer(at, value, type->size);
    case IL_FLOAT:
        return put_double(at, value);
    case IL_DECIMAL:
        return put_numeric(at, value);
    case IL_TEXT:
    case IL_BINARY:
        return mempcpy(at, value.data, value.length);
    default:
        return put_moment(at, value, type->kind);
    }
}

bool il_copy_add_binary_row(il_buffer *out, const il_block *block, size_t row, il_columns written)
{
    size_t most = 2;
    for (size_t i = 0; i < block->columns; i++)
        most += 4 + NUMERIC_HEADER + LARGEST_FIXED + il_block_cell(block, row, i)->length;
    char *at = il_buffer_room(out, most);
    if (!at)
        return false;
    at = put(at, block->columns, 2);
    for (size_t i = 0; i < block->columns; i++) {
        il_value value = il_block_get(block, row, i);
        char *end = value.form == IL_NULL ? at + 4 : put_value(at + 4, value, &written.at[i].type);
        if (!end)
            return false;
        put(at, value.form == IL_NULL ? UINT32_MAX : (uint64_t)(end - at - 4), 4);
        at = end;
    }
    out->length = (size_t)(at - out->data);
    return true;
}

void il_copy_add_binary_start(il_buffer *out)
{
    static const char header[] =
        "PGCOPY\n\377\r\n\0"
        "\0\0\0\0"
        "\0\0\0\0";
    il_buffer_add(out, header, sizeof header - 1);
}

void il_copy_add_binary_end(il_buffer *out)
{
    il_buffer_add(out, "\377\377", 2);
}

bool il_copy_split_binary_row(il_value row, il_value *fields, size_t count)
{
    size_t at = sizeof(int16_t);
    for (size_t i = 0; i < count; i++) {
        uint32_t length = 0;
        if (at + sizeof length > row.length)
            return false;
        memcpy(&length, row.data + at, sizeof length);
        at += sizeof length;
        bool is_null = length == UINT32_MAX;
        fields[i] = (il_value){row.data + at, is_null ? 0 : be32toh(length),
                               is_null ? IL_NULL : IL_AS_BLOB};
        at += fields[i].length;
    }
    return at == row.length;
}

static size_t unescape(char *out, const char *at, const char *end)
{
    static const char meanings[256] = {['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r',
                                       ['t'] = '\t', ['v'] = '\v', ['\\'] = '\\'};
    char *start = out;
    for (const char *slash = NULL;
         (slash = memchr(at, '\\', (size_t)(end - at))) && slash + 1 < end; at = slash + 2) {
        out = mempcpy(out, at, (size_t)(slash - at));
        *out++ = meanings[(unsigned char)slash[1]];
    }
    return (size_t)((char *)mempcpy(out, at, (size_t)(end - at)) - start);
}

void il_copy_read_text_row(il_block *block, il_value row, il_columns columns)
{
    const char *at = row.data;
    const char *last = row.data + row.length - (row.length > 0);
    if (!il_buffer_room(&block->bytes, row.length + columns.count))
        return;
    IL_EACH (column, columns) {
        const char *tab = memchr(at, '\t', (size_t)(last - at));
        const char *end = tab ? tab : last;
        char *out = block->bytes.data + block->bytes.length;
        if (end - at == 2 && at[0] == '\\' && at[1] == 'N')
            il_block_seal(block, 0, IL_NULL);
        else
            il_postgres_seal(block, unescape(out, at, end), il_form_of(&column->type));
        at = tab ? tab + 1 : last;
    }
}
