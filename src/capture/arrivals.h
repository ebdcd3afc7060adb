/* The rows that bring a key, where the table lets two rows have one for a while.
 *
 * `SET id = id + 1` gives each key to one row before it takes it from another, and the log does not
 * say where a statement ends. So such a row waits until it changes again, or its transaction ends,
 * and the key's old row goes first. */
#ifndef IL_CAPTURE_ARRIVALS_H
#define IL_CAPTURE_ARRIVALS_H

#include "capture/backlog.h"
#include "lane/index.h"

typedef struct il_arrivals {
    il_columns identity; /* tells the rows of one key apart */
    il_backlog rows;
    il_index numbers; /* from an identity to its row's number, from 1 */
    uint64_t room;    /* in that */
    uint64_t taken;
    off_t next; /* where the first row that waits starts */
} il_arrivals;

bool il_arrivals_open(il_arrivals *arrivals, const il_backlog *backlog, il_columns identity);
bool il_arrivals_add(il_arrivals *arrivals, const il_value *row);

/* The number of the last row that came with this identity; 0 if none did. */
uint64_t il_arrivals_find(il_arrivals *arrivals, const il_value *row);
/* The first row that waits, unless its number is above @p last; else NULL. */
il_value *il_arrivals_take(il_arrivals *arrivals, uint64_t last);

void il_arrivals_close(il_arrivals *arrivals);

#endif
