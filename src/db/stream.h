/* Reading a result of any size into blocks, in bounded memory, whatever the driver does. */
#ifndef IL_DB_STREAM_H
#define IL_DB_STREAM_H

#include "db/db.h"

typedef struct il_select {
    const char *from;
    const char *where;
    il_columns columns; /* with their expressions and types */
    il_columns unique;  /* columns of `from` that an index proves unique; may be empty */
    bool is_private;    /* no other session sees these rows */
    bool odbc_only;
    bool is_small; /* the result can be held in memory */
} il_select;

typedef struct il_stream il_stream;

/* A scope with $source, $wanted and the list $selected. */
il_sql il_select_scope(il_context *cx, incload_db *db, const il_select *select);

/* The connection must be in a transaction. */
il_stream *il_stream_open(il_context *cx, incload_db *db, const il_select *select);

/* Refills the block; it is left empty at the end. This may be called on another thread, with that
 * thread's context. */
bool il_stream_read(il_context *cx, il_stream *stream, il_block *block);
void il_stream_close(il_stream *stream);

#endif
