/* Growing bytes. A failed allocation sticks, so a builder checks once, at its end. */
#ifndef IL_BASE_BUFFER_H
#define IL_BASE_BUFFER_H

#include "base/context.h"

#include <string.h>

typedef struct il_buffer {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} il_buffer;

bool il_buffer_grow(il_buffer *buffer, size_t extra);

/* Room for @p extra bytes and a terminator after the current length; NULL on failure. */
static inline char *il_buffer_room(il_buffer *buffer, size_t extra)
{
    if (buffer->capacity - buffer->length <= extra && !il_buffer_grow(buffer, extra))
        return NULL;
    return buffer->data + buffer->length;
}

static inline void il_buffer_add(il_buffer *buffer, const void *bytes, size_t length)
{
    char *room = il_buffer_room(buffer, length);
    if (!room)
        return;
    if (length)
        memcpy(room, bytes, length);
    room[length] = '\0';
    buffer->length += length;
}

static inline void il_buffer_add_char(il_buffer *buffer, char c)
{
    il_buffer_add(buffer, &c, 1);
}

static inline void il_buffer_add_text(il_buffer *buffer, const char *text)
{
    il_buffer_add(buffer, text, strlen(text));
}

void il_buffer_add_hex(il_buffer *buffer, const void *bytes, size_t length);

/* Turns hex digits into bytes, which may be done in place, and returns how many there are. */
size_t il_unhex(char *out, const char *hex, size_t length);

/* Moves the text into the context, and frees the buffer. */
const char *il_buffer_finish(il_context *cx, il_buffer *buffer);
/* The text with each @p old replaced. An empty one, as a failed context gives, is found nowhere. */
const char *il_replace(il_context *cx, const char *text, const char *old, const char *new);
void il_buffer_free(il_buffer *buffer);

#endif
