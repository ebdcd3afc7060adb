/* The stored form of a position: lines of `name=value`. The first says whose they are, and which
 * version. */
#ifndef IL_CAPTURE_NOTES_H
#define IL_CAPTURE_NOTES_H

#include "base/context.h"

#include <stdint.h>

/* NULL, or @p otherwise, if there is no such line. */
const char *il_note(il_context *cx, const char *notes, const char *name);
int64_t il_note_number(il_context *cx, const char *notes, const char *name, int64_t otherwise);

/* The notes with one more line; a NULL value adds none. */
const char *il_note_add(il_context *cx, const char *notes, const char *name, const char *value);
const char *il_note_add_number(il_context *cx, const char *notes, const char *name, int64_t value);

/* The lines that start with a prefix, without it; or the others. NULL if there are none. */
const char *il_notes_under(il_context *cx, const char *notes, const char *prefix);
const char *il_notes_outside(il_context *cx, const char *notes, const char *prefix);
/* The notes, and then each line of @p more after the prefix. */
const char *il_notes_nest(il_context *cx, const char *notes, const char *prefix, const char *more);

#endif
