/* Short stable names for things whose own names are too long or too odd. */
#ifndef IL_BASE_DIGEST_H
#define IL_BASE_DIGEST_H

#include "base/context.h"

/* 16 hex digits. These are stored, so the function never changes. */
const char *il_digest_text(il_context *cx, const char *text);

/* 16 hex digits that no other run has. */
const char *il_nonce(il_context *cx);

#endif
