/* The messages of PostgreSQL's pgoutput plug-in, in version 1 of its protocol. */
#ifndef IL_CAPTURE_PGOUTPUT_H
#define IL_CAPTURE_PGOUTPUT_H

#include "base/block.h"

/* Bytes that are read from the front. Reading past their end gives zeros, and spoils them. */
typedef struct il_wire {
    const unsigned char *at;
    size_t left;
    bool is_spoiled;
} il_wire;

typedef struct il_message {
    char kind; /* B begin, C commit, R relation, I insert, U update, D delete, T truncate; or
                  another */
    uint32_t relation;
    uint32_t transaction;
    uint64_t position; /* where the commit starts, in a begin; where it ends, in a commit */
    int64_t time;      /* of the commit, in microseconds since 2000 */
    size_t count;      /* of a relation's columns, or of the truncated relations */
    il_wire items;     /* those */
    il_wire old_row;   /* empty if there is none */
    il_wire new_row;
    bool old_is_whole; /* else it has only the replica identity */
} il_message;

/* A value that an update left as it was, and that was too large to be sent again. */
#define IL_UNSENT ((il_value){NULL, 0, IL_NULL})

/* Each of these returns false, or spoils the wire, for bytes that are not what they should be. */
bool il_message_parse(il_message *message, il_value bytes);
const char *il_wire_column_name(il_wire *items);
uint32_t il_wire_relation(il_wire *items);
/* Reads a row of @p count values, each as text with no terminator. */
bool il_wire_row(il_wire row, il_value *values, size_t count);

#endif
