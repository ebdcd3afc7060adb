#include "state/rejects.h"

#include "base/digest.h"
#include "state/log.h"

static il_sql scope_of(il_context *cx, const il_state *state, const il_reject *reject)
{
    il_sql sql = il_sql_within(&state->sql);
    sql.cx = cx;
    il_let_value(&sql, "digest",
                 il_digest_text(cx, il_join(cx, reject->reason, "\n", reject->values)));
    return sql;
}

bool il_reject_is_known(il_context *cx, const il_state *state, const il_reject *reject)
{
    il_sql sql = scope_of(cx, state, reject);
    return il_has_row(&sql, "SELECT 1 FROM $rejects WHERE pipeline_id = $id AND digest = $digest");
}

bool il_reject_write(il_context *cx, const il_state *state, const il_reject *reject)
{
    il_sql sql = scope_of(cx, state, reject);
    il_moment now = il_moment_now();
    il_let_value(&sql, "key", reject->key);
    il_let_value(&sql, "values", reject->values);
    il_let_value(&sql, "reason", il_storable(cx, reject->reason));
    il_let_moment(&sql, "now", &now);
    return il_exec(
        &sql,
        "INSERT INTO $rejects (pipeline_id, digest, target, rejected_at, row_key, row_values,"
        " reason)"
        " VALUES ($id, $digest, $target, $now, $key, $values, $reason)");
}
