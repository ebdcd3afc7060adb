#include "publish/turn.h"

#include "base/digest.h"

bool il_turn_begin(il_turn *turn, il_context *cx, incload_db *db, const char *id)
{
    *turn = (il_turn){.cx = cx, .db = db};
    const char *lock = il_digest_text(cx, id);
    if (il_db_has_locks(cx, db) && !il_db_lock(cx, db, lock))
        return il_explain(cx, "the source's change tables are busy: ", "; try again later");
    turn->lock = il_db_has_locks(cx, db) ? lock : NULL;
    turn->began = !db->in_transaction;
    return turn->began ? il_db_begin(cx, db, IL_TO_WRITE) : il_ok(cx);
}

bool il_turn_end(il_turn *turn)
{
    if (turn->began && !il_db_commit(turn->cx, turn->db))
        il_db_rollback(turn->db);
    if (turn->lock)
        il_db_unlock(turn->db, turn->lock);
    return il_ok(turn->cx);
}
