/* The table of rejected rows. */
#ifndef IL_STATE_REJECTS_H
#define IL_STATE_REJECTS_H

#include "state/state.h"

/* Adds a row, unless the pipeline has rejected the same for the same reason. */
bool il_reject_write(il_context *cx, const il_state *state, const char *key, const char *values,
                     const char *reason);

#endif
