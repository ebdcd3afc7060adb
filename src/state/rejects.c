#include "state/rejects.h"

#include "base/digest.h"
#include "db/tables.h"
#include "state/log.h"

bool il_reject_write(il_context *cx, const il_state *state, const char *key, const char *values,
                     const char *reason)
{
    il_sql sql = il_sql_within(&state->sql);
    il_moment now = il_moment_now();
    sql.cx = cx;
    il_let_value(&sql, "digest", il_digest_text(cx, il_join(cx, reason, "\n", values)));
    il_let_value(&sql, "key", key);
    il_let_value(&sql, "values", values);
    il_let_value(&sql, "reason", il_storable(cx, reason));
    il_let_moment(&sql, "now", &now);
    return il_has_row(&sql,
                      "SELECT 1 FROM $rejects WHERE pipeline_id = $id AND digest = $digest") ||
           il_exec(
               &sql,
               "INSERT INTO $rejects (pipeline_id, digest, target, rejected_at, row_key, row_values, reason)"
               " VALUES ($id, $digest, $target, $now, $key, $values, $reason)");
}
