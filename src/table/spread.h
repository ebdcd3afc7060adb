/* A target whose rows lie on other servers. Its dialect's `spread_macros` hide the usual ones:
 *
 *   describe_spread      query on $relation, with no row for a plain table: the column that places
 *                        a row, the group of tables that are placed alike, why it is refused, and
 *                        whether this server has some of its shards
 *   analyze_beside_shards
 *                        in place of analyze, if it has
 *   spread_saved         query: a statement that would undo the statement $coming
 *   spread_session       statement: makes the session safe for the length of a run
 *   spread_transaction   statements: the same for a transaction
 *   unsettled            query: the transactions that only some nodes have ended, separated by
 *                        commas. Unless $earlier is NULL, only those that it lists too
 *   settle               query: ends them, if the role may
 *   how_to_settle        what the user can do about them
 *   commit_refusal       the native code of a failed commit that commit_remedy explains
 *   scatter, gather      place the rows of $relation as the target's are, and bring them back
 *   miscounts_deletes    a mark: a DELETE that is passed on whole reports no rows
 *   keeps_its_columns    a mark: ALTER TABLE does not reach the nodes */
#ifndef IL_TABLE_SPREAD_H
#define IL_TABLE_SPREAD_H

#include "db/tables.h"

typedef struct il_spread {
    bool is_spread;
    bool has_shards_here;
    const char *column; /* NULL if none places a row, or if it does not matter */
    const char *group;
    const char *objection;
    const char *restore; /* the session's settings */
    long commit_refusal;
    const char *commit_remedy;
} il_spread;

/* How a table that was found or probed is spread. */
il_spread il_spread_describe(const il_sql *sql, const il_table *table);

/* For a target, under its lock and before it is read: refuses it, or readies the session and binds
 * the macros in @p sql. il_spread_leave must follow, once the transaction has ended. */
bool il_spread_enter(il_spread *spread, il_sql *sql, il_table *table);
void il_spread_leave(il_spread *spread, const il_sql *sql);
void il_spread_explain_commit(const il_spread *spread, il_context *cx);

/* Whether the rows of a table with these columns can be put beside the target's. */
bool il_spread_can_scatter(const il_spread *spread, const il_sql *sql, il_columns columns);
bool il_spread_scatter(const il_sql *sql, const il_table *table);
bool il_spread_gather(const il_sql *sql, const il_table *table);

#endif
