/* Bad rows that are set aside, and the keys that the target is to keep for them. */
#ifndef IL_LANE_REJECTS_H
#define IL_LANE_REJECTS_H

#include "lane/lane.h"

typedef struct il_rejects {
    uint64_t limit;
    uint64_t count;
    bool is_dry;
    bool needs_key;
    bool are_reread; /* so those that are in the table already do not count against the limit */
    uint64_t known;
    il_columns key; /* in the target, without the partition */
    il_block keys;
} il_rejects;

/* Adds the keys to a stage that has those columns. */
bool il_rejects_stage_keys(il_rejects *rejects, il_stage *stage);
void il_rejects_close(il_rejects *rejects);

#endif
