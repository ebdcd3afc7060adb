#include "capture/progress.h"

#include <stdlib.h>

static const char version[] = "watermark=1\n";

static const struct {
    const char *name;
    size_t offset;
} fields[] = {
    {"shape", offsetof(il_progress, shape)},
    {"incarnation", offsetof(il_progress, incarnation)},
    {"mark", offsetof(il_progress, mark)},
    {"seen", offsetof(il_progress, seen)},
    {"floor", offsetof(il_progress, floor)},
    {"top", offsetof(il_progress, top)},
    {"recent", offsetof(il_progress, recent)},
    {"unstamped", offsetof(il_progress, unstamped)},
    {"witness", offsetof(il_progress, witness)},
    {"at_witness", offsetof(il_progress, at_witness)},
    {"at_top", offsetof(il_progress, at_top)},
};

static const char **field_of(const il_progress *progress, size_t index)
{
    return (const char **)(void *)((char *)progress + fields[index].offset);
}

bool il_progress_add_straggler(il_context *cx, il_progress *progress, const char *id,
                               const char *floor)
{
    il_straggler *straggler = il_alloc(cx, 1, sizeof *straggler);
    if (!straggler)
        return false;
    *straggler = (il_straggler){id, floor, progress->stragglers};
    progress->stragglers = straggler;
    return true;
}

static void read_line(il_context *cx, il_progress *progress, const char *name, const char *value)
{
    const char *space = strchr(value, ' ');
    if (strcmp(name, "form") == 0)
        progress->form = (il_cursor_form)strtol(value, NULL, 10);
    if (strcmp(name, "open") == 0)
        il_progress_add_straggler(cx, progress, il_copy_bytes(cx, value, strcspn(value, " ")),
                                  space ? space + 1 : NULL);
    for (size_t i = 0; i < IL_COUNT(fields); i++)
        if (strcmp(name, fields[i].name) == 0)
            *field_of(progress, i) = value;
}

bool il_progress_read(il_context *cx, il_progress *progress, const char *stored)
{
    *progress = (il_progress){.known = stored != NULL};
    if (stored && strncmp(stored, version, strlen(version)) != 0)
        return il_fail(cx, INCLOAD_ERROR_STATE,
                       "the stored position has a newer format than this library knows; upgrade "
                       "libincload, or reset the watermark");
    for (const char *line = stored; line && *line; line += strspn(line, "\n")) {
        size_t length = strcspn(line, "\n");
        size_t name = strcspn(line, "=\n");
        if (name < length)
            read_line(cx, progress, il_copy_bytes(cx, line, name),
                      il_copy_bytes(cx, line + name + 1, length - name - 1));
        line += length;
    }
    return il_ok(cx);
}

const char *il_progress_write(il_context *cx, const il_progress *progress)
{
    il_buffer text = {0};
    il_buffer_add_text(&text, il_format(cx, "%sform=%d\n", version, (int)progress->form));
    for (size_t i = 0; i < IL_COUNT(fields); i++) {
        const char *value = *field_of(progress, i);
        if (value)
            il_buffer_add_text(&text, il_format(cx, "%s=%.*s\n", fields[i].name,
                                                (int)strcspn(value, "\n"), value));
    }
    for (const il_straggler *open = progress->stragglers; open; open = open->next)
        il_buffer_add_text(&text, il_format(cx, "open=%s%s%s\n", open->id, open->floor ? " " : "",
                                            open->floor ? open->floor : ""));
    return il_buffer_finish(cx, &text);
}
