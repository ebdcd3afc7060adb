/* Keys that a host named, as text. */
#ifndef IL_TABLE_KEYS_H
#define IL_TABLE_KEYS_H

#include "base/object.h"
#include "dialect/session.h"

enum { IL_MOST_KEYS = 10000 };

typedef struct il_keys {
    il_names values; /* key by key */
    size_t count;
} il_keys;

void il_keys_add(il_context *cx, il_keys *keys, const char *const *values, size_t width);
/* The condition that the expressions of @p key hold one of them. */
const char *il_keys_condition(const il_sql *sql, il_columns key, const il_keys *keys);

#endif
