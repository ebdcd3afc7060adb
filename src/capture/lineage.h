/* Follows each row that has unsent values through a backlog, to tell where it stands at the end.
 * Such a row is known by the key that it had before the backlog began. */
#ifndef IL_CAPTURE_LINEAGE_H
#define IL_CAPTURE_LINEAGE_H

#include "capture/backlog.h"
#include "lane/index.h"

/* A place is where a row starts in the file, plus one. */
typedef struct il_lineages {
    il_backlog rows;    /* each with the values that its earlier changes have */
    il_backlog found;   /* reads a row from the middle of those */
    il_index places;    /* from a key to the place of its last row */
    il_index roots;     /* from a key to the first that its row had, while that has unsent values */
    il_index ends;      /* from that first key to the place of the row's last change */
    uint64_t truncated; /* the place of the last truncation */
    il_buffer list;
} il_lineages;

/* Reads the whole backlog into `rows`. */
bool il_lineages_trace(il_lineages *lineages, il_backlog *backlog);

/* The last change of one of the incomplete `rows`. NULL if the row was deleted since, or has none
 * of those values any more. */
const il_value *il_lineages_last(il_lineages *lineages, const il_value *row);

void il_lineages_close(il_lineages *lineages);

#endif
