/* Telling by digests whether a target's rows are a source's. Equal digests prove that they are;
 * unequal ones may also come from two spellings of one value. */
#ifndef IL_LANE_TWINS_H
#define IL_LANE_TWINS_H

#include "lane/lane.h"

/* @p held selects the target's rows, with the columns that the transfer selects. */
bool il_rows_are_twins(il_transfer *transfer, const il_select *held, uint64_t *rows);

#endif
