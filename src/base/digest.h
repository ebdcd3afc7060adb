/* Digests. They are stored, so these functions never change. */
#ifndef IL_BASE_DIGEST_H
#define IL_BASE_DIGEST_H

#include "base/block.h"

/* Adds a value to the digest of those before it. */
uint64_t il_digest_value(uint64_t digest, il_value value);

/* 16 hex digits: a short name for something whose own is too long or too odd. */
const char *il_digest_text(il_context *cx, const char *text);

/* 16 hex digits that no other run has. */
const char *il_nonce(il_context *cx);

#endif
