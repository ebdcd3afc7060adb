#include "base/buffer.h"

#include "base/error.h"

#include <stdlib.h>

bool il_buffer_grow(il_buffer *buffer, size_t extra)
{
    size_t needed = buffer->length + extra + 1;
    size_t capacity = buffer->capacity + buffer->capacity / 2 + 256;
    if (capacity < needed)
        capacity = needed;
    char *data = buffer->failed ? NULL : realloc(buffer->data, capacity);
    if (!data) {
        buffer->failed = true;
        return false;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void il_buffer_add_hex(il_buffer *buffer, const void *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    char *out = il_buffer_room(buffer, 2 * length);
    if (!out)
        return;
    for (const unsigned char *byte = bytes; length--; byte++) {
        *out++ = digits[*byte >> 4];
        *out++ = digits[*byte & 15];
    }
    *out = '\0';
    buffer->length = (size_t)(out - buffer->data);
}

/* Without a branch, which random bytes would make slow. Letters have the bit 64. */
static int hex_digit(char c)
{
    return (c & 15) + 9 * (c >> 6 & 1);
}

size_t il_unhex(char *out, const char *hex, size_t length)
{
    for (size_t i = 0; i < length / 2; i++)
        out[i] = (char)(hex_digit(hex[2 * i]) << 4 | hex_digit(hex[2 * i + 1]));
    return length / 2;
}

const char *il_buffer_finish(il_context *cx, il_buffer *buffer)
{
    if (buffer->failed)
        il_record_memory(cx);
    const char *text = il_copy_bytes(cx, buffer->data, buffer->length);
    il_buffer_free(buffer);
    return text;
}

void il_buffer_free(il_buffer *buffer)
{
    free(buffer->data);
    *buffer = (il_buffer){0};
}

const char *il_replace(il_context *cx, const char *text, const char *old, const char *new)
{
    il_buffer out = {0};
    for (const char *at = NULL; *old && (at = strstr(text, old)); text = at + strlen(old)) {
        il_buffer_add(&out, text, (size_t)(at - text));
        il_buffer_add_text(&out, new);
    }
    il_buffer_add_text(&out, text);
    return il_buffer_finish(cx, &out);
}
