/* A draft is a stage that becomes the target as it is, so that a first load writes each row once.
 *
 * Where a key is best added last, the draft has only the loaded columns, and is renamed. Elsewhere
 * it is keyed: it has the target's key and columns from the start, and is the target itself unless
 * it has to be hidden. Rows that do not satisfy the key make it an ordinary stage. */
#ifndef IL_TABLE_DRAFT_H
#define IL_TABLE_DRAFT_H

#include "table/stage.h"

/* @p constants are the target's other columns, with their values. @p extras are other columns that
 * the rows come with, which only a draft that is renamed can have. One that a constant's value
 * names becomes that column, and the rest are dropped: incload_op together with the deletes. A
 * draft that is
 * @p hidden can be committed out of sight. Returns whether the stage is a draft now. */
bool il_draft_offer(il_stage *stage, il_columns constants, il_columns extras, bool hidden);
/* Whether a draft that is not hidden needs the target to have been built. */
bool il_draft_needs_target(il_target *target);

/* Makes a stage one that outlasts a failed run, under a name that the next can find. */
void il_draft_keep(il_stage *stage);
/* Where such a stage lies, if it is a draft or not. */
il_table il_draft_kept_table(il_target *target, bool is_draft);
bool il_draft_create(il_stage *stage);

/* Binds $stage, and $inserted and $constants[, $expr][] for an INSERT of the columns @p written.
 * Returns those with expressions that make the draft refuse whatever the key would. */
il_columns il_draft_bind_insert(il_sql *sql, const il_stage *stage, il_columns written);

/* Moves a keyed draft's rows into an ordinary stage. */
bool il_draft_demote(il_stage *stage);
/* Makes it the target. Returns false without a failure if the rows do not satisfy the key; the
 * stage is then an ordinary one. */
bool il_draft_promote(il_stage *stage);
/* Makes a draft that is not keyed an ordinary stage. */
bool il_draft_give_up(il_stage *stage);
/* Where renaming would commit, a hidden draft waits until the transaction has. */
bool il_draft_awaits_name(const il_stage *stage);
bool il_draft_publish(il_stage *stage);
/* Gives the stage its own table back. */
void il_draft_end(il_stage *stage);

#endif
