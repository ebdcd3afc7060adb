/* A count and an order-free digest of some rows. Where two agree, the rows are as they were. */
#ifndef IL_DB_TALLY_H
#define IL_DB_TALLY_H

#include "db/stream.h"

typedef struct il_tally {
    uint64_t count;
    uint64_t sum;
} il_tally;

enum { IL_TALLY_CLASSES = 16 };

typedef struct il_tallied {
    il_select rows;       /* its columns are digested */
    const char *class_of; /* SQL for each row's class, which is below IL_TALLY_CLASSES */
    bool by_version;      /* `from` is a table whose rows have versions, which are cheaper */
    bool is_quick;        /* see $quick_row_digest */
} il_tallied;

/* Works in the server where it has a hash function, and else reads the rows. */
bool il_tally_rows(il_context *cx, incload_db *db, const il_tallied *tallied,
                   il_tally tallies[IL_TALLY_CLASSES]);

/* Adds up the classes that have all the bits of @p wanted. */
il_tally il_tally_total(const il_tally tallies[IL_TALLY_CLASSES], unsigned wanted);
const char *il_tally_text(il_context *cx, il_tally tally);

#endif
