/* What the column incload_op holds. Ledgers store these numbers, and SQL compares them by order, so
 * none may change. Templates use the names and tests that dialect/standard.c gives them. */
#ifndef IL_DIALECT_OPERATION_H
#define IL_DIALECT_OPERATION_H

typedef enum il_operation {
    /* What a change row says. */
    IL_PUT = 0,
    IL_DELETE = 1,    /* the row carries its values */
    IL_GONE = 2,      /* a delete that carries only the key and the sequence */
    IL_ABSENT = 3,    /* the target has the key, and the scope that was read does not */
    IL_WITHDRAWN = 4, /* what was said of the key at this time is taken back */
    IL_TRUNCATE = 5,  /* it has no key: every row that came before it is gone */

    /* Only in a ledger: the key's row of this snapshot was rejected. */
    IL_UNSEEN = 7,

    /* The marks of a calendar, which have no key. */
    IL_LOADED_EMPTY = 8,
    IL_LOADED = 9,
    IL_HORIZON = 10
} il_operation;

#endif
