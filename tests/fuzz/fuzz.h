/* What the fuzz targets share. Each defines fuzz(), which takes its arguments off one input. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "base/block.h"
#include "base/template.h"

#define CHECK(property) ((property) ? (void)0 : broken(__FILE__, __LINE__, #property))

typedef struct input {
    il_context *cx;
    const uint8_t *at;
    size_t left;
} input;

void fuzz(input *in);

_Noreturn void broken(const char *file, int line, const char *property);

/* Past the end of the input these give 0, "" and no bytes. */
unsigned take_byte(input *in);
const char *take_text(input *in);
il_value take_rest(input *in);

/* A scope with the quoting of PostgreSQL or of MariaDB, as the next byte says. */
il_sql take_scope(input *in);

/* Expect a value to be these very bytes. */
void check_bytes(il_value value, const char *bytes, size_t length);

#endif
