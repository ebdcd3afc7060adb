#include "base/object.h"

#include <stdlib.h>
#include <string.h>

void *il_object_new(size_t size)
{
    il_object *object = calloc(1, size);
    if (object)
        atomic_init(&object->references, 1);
    return object;
}

void *il_object_attach(il_object *owner, void *attached, const char *what)
{
    if (attached)
        atomic_fetch_add(&((il_object *)attached)->references, 1);
    else
        il_record(&owner->cx, INCLOAD_ERROR_USAGE, "the %s is NULL", what);
    return attached;
}

bool il_object_release(void *object)
{
    return object && atomic_fetch_sub(&((il_object *)object)->references, 1) == 1;
}

void il_object_destroy(void *object)
{
    il_context_clear(&((il_object *)object)->cx);
    free(object);
}

const char *il_object_text(il_object *object, const char *text, const char *what)
{
    if (text && *text)
        return il_copy(&object->cx, text);
    il_record(&object->cx, INCLOAD_ERROR_USAGE, "the %s is %s", what, text ? "empty" : "NULL");
    return "";
}

void il_names_add(il_context *cx, il_names *names, const char *name)
{
    if ((names->count & (names->count - 1)) == 0) {
        const char **grown = il_alloc(cx, 2 * names->count + 1, sizeof *grown);
        if (!grown)
            return;
        for (size_t i = 0; i < names->count; i++)
            grown[i] = names->at[i];
        names->at = grown;
    }
    names->at[names->count++] = name;
}

void il_object_add_name(il_object *object, il_names *names, const char *name, const char *what)
{
    il_names_add(&object->cx, names, il_object_text(object, name, what));
}

bool il_object_choice(il_object *object, int value, int first, int last, const char *what)
{
    return (value >= first && value <= last) ||
           il_fail(&object->cx, INCLOAD_ERROR_USAGE, "%d is not a known %s", value, what);
}

bool il_object_check(il_context *cx, const void *object)
{
    if (!object)
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "an object is NULL: it was never made, or memory ran out");
    il_record_copy(cx, ((const il_object *)object)->cx.error);
    return il_ok(cx);
}

bool il_string_export(il_context *cx, char **out, const char *text)
{
    *out = text && il_ok(cx) ? strdup(text) : NULL;
    return *out || !text || il_fail_memory(cx);
}

void incload_string_free(char *string)
{
    free(string);
}

const char *incload_version(void)
{
    return INCLOAD_VERSION;
}
