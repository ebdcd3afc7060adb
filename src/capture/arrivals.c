#include "capture/arrivals.h"

#include "base/digest.h"
#include "base/file.h"

static il_context *context_of(const il_arrivals *arrivals)
{
    return arrivals->rows.follower->reading->cx;
}

static uint64_t digest_identity(const il_arrivals *arrivals, const il_value *row)
{
    uint64_t digest = 0;
    IL_EACH (column, arrivals->identity)
        digest = il_digest_value(digest, row[il_backlog_place(&arrivals->rows, column)]);
    return digest ? digest : 1;
}

bool il_arrivals_open(il_arrivals *arrivals, const il_backlog *backlog, il_columns identity)
{
    *arrivals = (il_arrivals){.identity = identity};
    return il_backlog_open(&arrivals->rows, backlog->follower, backlog->generated);
}

static bool copy_entry(void *index, il_entry entry)
{
    return il_index_put(index, &entry, 1);
}

static bool grow(il_arrivals *arrivals)
{
    enum { FIRST_ROOM = 32 };
    il_index old = arrivals->numbers;
    arrivals->room = arrivals->room ? arrivals->room * 4 : FIRST_ROOM;
    bool ok = il_index_open(&arrivals->numbers, context_of(arrivals), arrivals->room) &&
              (!old.capacity || il_index_each_unseen(&old, copy_entry, &arrivals->numbers));
    il_index_close(&old);
    return ok;
}

bool il_arrivals_add(il_arrivals *arrivals, const il_value *row)
{
    il_backlog *rows = &arrivals->rows;
    return (rows->rows < arrivals->room || grow(arrivals)) && il_backlog_write(rows, row) &&
           copy_entry(&arrivals->numbers, (il_entry){digest_identity(arrivals, row), rows->rows});
}

uint64_t il_arrivals_find(il_arrivals *arrivals, const il_value *row)
{
    return arrivals->room ? il_index_get(&arrivals->numbers, digest_identity(arrivals, row)) : 0;
}

/* Once no row waits, the file is written from its start again. */
il_value *il_arrivals_take(il_arrivals *arrivals, uint64_t last)
{
    il_context *cx = context_of(arrivals);
    il_backlog *rows = &arrivals->rows;
    if (arrivals->taken >= last || !rows->rows)
        return NULL;
    off_t end = ftello(rows->file);
    bool ok =
        fseeko(rows->file, arrivals->next, SEEK_SET) == 0 && il_backlog_read(cx, rows, rows->file);
    arrivals->next = ftello(rows->file);
    if (++arrivals->taken == rows->rows) {
        il_index_close(&arrivals->numbers);
        arrivals->room = arrivals->taken = rows->rows = 0;
        arrivals->next = end = 0;
    }
    if (ok && fseeko(rows->file, end, SEEK_SET) == 0)
        return rows->values;
    il_record_temporary_file(cx);
    return NULL;
}

void il_arrivals_close(il_arrivals *arrivals)
{
    il_backlog_close(&arrivals->rows);
    il_index_close(&arrivals->numbers);
}
