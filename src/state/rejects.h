/* The table of rejected rows. */
#ifndef IL_STATE_REJECTS_H
#define IL_STATE_REJECTS_H

#include "state/state.h"

typedef struct il_reject {
    const char *key;
    const char *values;
    const char *reason;
} il_reject;

/* Whether the pipeline has rejected the same values for the same reason. */
bool il_reject_is_known(il_context *cx, const il_state *state, const il_reject *reject);
bool il_reject_write(il_context *cx, const il_state *state, const il_reject *reject);

#endif
