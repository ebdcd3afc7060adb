#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data,
                           size_t size); // NOLINT(readability-identifier-naming)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    il_context cx = {0};
    fuzz(&(input){&cx, data, size});
    il_context_clear(&cx);
    return 0;
}

void broken(const char *file, int line, const char *property)
{
    (void)fprintf(stderr, "%s:%d: expected %s\n", file, line, property);
    abort();
}

static il_value take(input *in, size_t length, size_t skipped)
{
    il_value taken = {il_copy_bytes(in->cx, (const char *)in->at, length), length, IL_AS_TEXT};
    skipped = length + skipped > in->left ? in->left : length + skipped;
    in->at += skipped;
    in->left -= skipped;
    return taken;
}

unsigned take_byte(input *in)
{
    return (unsigned char)*take(in, in->left > 0, 0).data;
}

const char *take_text(input *in)
{
    return take(in, strnlen((const char *)in->at, in->left), 1).data;
}

il_value take_rest(input *in)
{
    return take(in, in->left, 0);
}

il_sql take_scope(input *in)
{
    static const il_syntax syntaxes[] = {{.quote = '"'}, {.quote = '`', .backslash_escapes = true}};
    return (il_sql){.cx = in->cx, .syntax = &syntaxes[take_byte(in) % 2]};
}

void check_bytes(il_value value, const char *bytes, size_t length)
{
    CHECK(value.length == length && memcmp(value.data, bytes, length) == 0);
}
