/* What every public object starts with: a reference count, its settings' memory, and its first
 * configuration mistake. */
#ifndef IL_BASE_OBJECT_H
#define IL_BASE_OBJECT_H

#include "base/error.h"

#include <stdatomic.h>

typedef struct il_object {
    atomic_uint references;
    il_context cx;
} il_object;

/* A list of names that a host added one by one. */
typedef struct il_names {
    const char **at;
    size_t count;
} il_names;

/* Allocates a zeroed struct whose first member is an il_object. */
void *il_object_new(size_t size);

/* Takes a reference to @p attached for @p owner. Attaching NULL is the owner's mistake. */
void *il_object_attach(il_object *owner, void *attached, const char *what);

/* Drops a reference. True when it was the last: the caller then calls il_object_destroy. */
bool il_object_release(void *object);
void il_object_destroy(void *object);

/* Copies a setting that must not be NULL or empty. */
const char *il_object_text(il_object *object, const char *text, const char *what);
void il_names_add(il_context *cx, il_names *names, const char *name);
void il_object_add_name(il_object *object, il_names *names, const char *name, const char *what);

/* Whether an enum setting is in range; if not, that is the object's mistake. */
bool il_object_choice(il_object *object, int value, int first, int last, const char *what);

/* Fails with the object's mistake, if it made one. A NULL object ran out of memory. */
bool il_object_check(il_context *cx, const void *object);

/* Gives the host its own copy of a string, or of NULL. */
bool il_string_export(il_context *cx, char **out, const char *text);

#endif
