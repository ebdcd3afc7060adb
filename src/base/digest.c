#include "base/digest.h"

#include "base/error.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

uint64_t il_digest_value(uint64_t digest, il_value value)
{
    return XXH3_64bits_withSeed(value.data, value.length, digest + value.form);
}

const char *il_digest_text(il_context *cx, const char *text)
{
    return il_format(cx, "%016" PRIx64, (uint64_t)XXH3_64bits(text, strlen(text)));
}

const char *il_nonce(il_context *cx)
{
    uint64_t random = 0;
    if (getentropy(&random, sizeof random) != 0)
        il_record(cx, INCLOAD_ERROR_UNSUPPORTED, "the system gives no random numbers");
    return il_format(cx, "%016" PRIx64, random);
}
