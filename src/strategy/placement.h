/* Keeps the stages and the ledger on the nodes that have the target's rows of the same keys, so
 * that each node merges its own. For any other target these do nothing. */
#ifndef IL_STRATEGY_PLACEMENT_H
#define IL_STRATEGY_PLACEMENT_H

#include "strategy/merge.h"

/* Refuses a key whose rows could lie on several nodes. */
bool il_placement_check(il_merge *merge);

/* Rows arrive in plain stages. Call this before those are joined with the target. */
bool il_placement_scatter_stages(il_merge *merge);

/* Binds $calendar to where the ledger's rows without a key are now. */
void il_placement_find_calendar(il_merge *merge);

/* Before and after the ledger is built. A target can be distributed, or anew, between two runs; the
 * first brings back a ledger that is no longer beside it. */
bool il_placement_gather_ledger(il_merge *merge);
bool il_placement_scatter_ledger(il_merge *merge);

#endif
