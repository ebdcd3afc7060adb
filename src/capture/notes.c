#include "capture/notes.h"

#include "base/buffer.h"

#include <inttypes.h>
#include <stdlib.h>

static size_t line_length(const char *line)
{
    size_t length = strcspn(line, "\n");
    return length + (line[length] == '\n');
}

static const char *finish(il_context *cx, il_buffer *text)
{
    const char *finished = il_buffer_finish(cx, text);
    return *finished ? finished : NULL;
}

static const char *pick(il_context *cx, const char *notes, const char *prefix, bool under)
{
    il_buffer picked = {0};
    size_t skipped = under ? strlen(prefix) : 0;
    for (const char *line = notes; line && *line; line += line_length(line))
        if ((strncmp(line, prefix, strlen(prefix)) == 0) == under)
            il_buffer_add(&picked, line + skipped, line_length(line) - skipped);
    return finish(cx, &picked);
}

const char *il_notes_under(il_context *cx, const char *notes, const char *prefix)
{
    return pick(cx, notes, prefix, true);
}

const char *il_notes_outside(il_context *cx, const char *notes, const char *prefix)
{
    return pick(cx, notes, prefix, false);
}

const char *il_notes_nest(il_context *cx, const char *notes, const char *prefix, const char *more)
{
    il_buffer text = {0};
    il_buffer_add_text(&text, notes ? notes : "");
    for (const char *line = more; line && *line; line += line_length(line)) {
        il_buffer_add_text(&text, prefix);
        il_buffer_add(&text, line, line_length(line));
    }
    return finish(cx, &text);
}

const char *il_note(il_context *cx, const char *notes, const char *name)
{
    const char *value = il_notes_under(cx, notes, il_format(cx, "%s=", name));
    return value ? il_copy_bytes(cx, value, strcspn(value, "\n")) : NULL;
}

int64_t il_note_number(il_context *cx, const char *notes, const char *name, int64_t otherwise)
{
    const char *value = il_note(cx, notes, name);
    return value ? strtoll(value, NULL, 10) : otherwise;
}

const char *il_note_add(il_context *cx, const char *notes, const char *name, const char *value)
{
    return value ? il_format(cx, "%s%s=%.*s\n", notes ? notes : "", name, (int)strcspn(value, "\n"),
                             value)
                 : notes;
}

const char *il_note_add_number(il_context *cx, const char *notes, const char *name, int64_t value)
{
    return il_note_add(cx, notes, name, il_format(cx, "%" PRId64, value));
}
