/* Standard SQL for every macro that has it. Dialects and drivers override what they must.
 *
 * These macros have no standard form. Code that uses one first asks whether it exists.
 *
 *   session_facts        query: identity, fingerprint, default schema
 *   session_zone         query: the time zone, before it is set to UTC; it becomes $zone
 *   session_saved        query: the statements that would restore the session's settings
 *   tune_own_session     a setting that could not be restored, for connections that are not adopted
 *   session_is_sound     query: a line feed, if text reaches the server unchanged
 *   in_transaction       query: 1, or an error of class 25, if a transaction is open; it may open
 *                        one itself
 *   shorten_waits, restore_waits
 *                        statements: wait for locks only $seconds, and as long as usual again
 *   begin_write, begin_snapshot, commit, rollback
 *                        statements, in place of ODBC's transactions
 *   isolate_write, isolate_snapshot, isolate_both
 *                        the first statement of a transaction that writes, reads, or does both
 *   isolate_uncommitted  the same for one that sees rows that are not committed
 *   try_lock, unlock     queries on the session lock $lock; the first gives 1 on success
 *   largest_statement    query: the most bytes that a statement and its values may have
 *   rolls_back           query: 0 if the table $table_name keeps what a rollback should undo
 *   table_habits         query: whether $relation refers to itself, and whether it settles
 *                        conflicts by dropping rows unless told $on_conflict_fail
 *   list_schemas         query: every schema's name
 *   open_writers         query: the ids of other transactions that have written
 *   proven_writers       the same, with a row "own" that proves the list fresh; it may be refused
 *   get_listed           makes a new transaction appear in that list
 *   zone_offset          query: the seconds by which $zone is ahead of UTC now; NULL if unknown
 *   cached_sequence      query: a sequence that feeds $column of $relation out of order
 *   hex(x)               bytes as hex digits, where the driver is slow to fetch them as bytes
 *   row_digest           a 64-bit hash of the columns $digested
 *   quick_row_digest     a faster one, which older servers may lack
 *   row_version          a cheaper one that changes whenever a stored row is written
 *   has_odd_time(x)      whether a stamp that is kept as text has an offset or an unusual time
 *   cursor_bucket(x)     a number that grows with a cursor
 *   estimate_rows        query: about how many rows $relation has
 *   count_pages, page(n) query: the pages of $relation; and the first place on one of them
 *   list_json_columns    query: the columns of $table_name that a constraint makes JSON
 *   rows_of_function(x)  a query, where a call may be of a function
 *   returned_cursor, cursor_shape, drain_cursor, run_block
 *                        find the cursor among a procedure's answers, describe it, and copy it to
 *                        $spool; see table/spool.c
 *   table_ddl            query: the text that created $table, where widening a column takes that
 *   write_ddl            replaces that text, with unlock_ddl, lock_ddl, ddl_version and respell_*
 *   index_inside         a clause of CREATE TABLE that does the work of create_index
 *   together(a, b)       two statements as one, which takes effect whole or not at all
 *   temporary(name)      the name of a temporary table; with it create_temporary, and where they
 *                        are needed index_temporary and drop_temporary
 *   opens_temporary_once a mark: no statement may name a temporary table twice
 *   encloses_defaults    a mark: a column's default needs parentheses to be a date or a long text
 *   lacks_arrays         a mark: parameter arrays go to the server row by row
 *   stage_options        in place of table_options, for a stage that is not temporary
 *   rename_table         renames $stage to $table_name, which is $renamed in full; with it
 *                        before_renaming and after_renaming
 *   drafts_with_key      a mark: a new table is filled fastest with its key in place
 *   never_numbered(x)    a key's value, such that NULL is refused
 *   row_after(n)         after a query: only the row that follows the first n
 *   needs_literal_bounds a mark: no index serves a comparison with a subquery
 *   compares_rows        a mark: an index serves (a, b) > (1, 2)
 *   oldest_open, written_since(x), can_tell_since(x), era
 *                        a snapshot's moment, and the rows written since, within one era
 *   attach, attached, read_attached, file_version, lets_writers_pass, names_own_schema, detach,
 *   are_identical(a, b)
 *                        reading another database's $file; see pipeline/attach.c
 *   upsert               does $insert, but updates the rows whose keys exist, if the query
 *                        takes_upserts allows. After start_counting and it, the query counted
 *                        gives how many of the $puts rows were inserted, and how many updated;
 *                        without those two, the staged rows are called upsert_alias in it
 *   analyze              refreshes the planner's knowledge of $stage
 *   tune_merge           sets the planner up for a stage that is small beside its target
 *   savepoint, undo, release
 *                        set a savepoint, go back to it, and forget it
 *   cursor_open, cursor_fetch, cursor_close, cursor_paced,
 *   spool_create, spool_fill, spool_drop, spool_leaves_snapshot, row_slice, row_bytes,
 *   hex_as_text, stream_patiently, stream_error
 *                        ways to read a large result in parts; see db/stream.c and db/pages.c */
#include "dialect/dialect.h"

#include "dialect/operation.h"

static const char numerals[IL_HORIZON + 1][3] = {"0", "1", "2", "3", "4", "5",
                                                 "6", "7", "8", "9", "10"};

static const char *exact(const il_column *column)
{
    if (column->type.kind == IL_OTHER)
        return "$exact_text($text($1))";
    return column->type.kind == IL_TEXT ? "$exact_text($1)" : "$1";
}

static const char *ordered(const il_column *column)
{
    return column->type.kind == IL_TEXT ? "$ordered_text($1)" : "$1";
}

static const char *literal(const il_column *column)
{
    if (!il_type_is_moment(&column->type) || il_type_has(&column->type, IL_LOOSE))
        return "$1";
    return column->type.kind == IL_DATE ? "{d $1}" : "{ts $1}";
}

const il_macro il_standard_macros[] = {
    /* ---- Values. Those that take a column's type into account are used inside a list. ---- */

    /* A form that is equal only for identical values; and a NULL-safe inequality on it. */
    {"exact", NULL, exact},
    {"exact_text", "$1", NULL},
    {"differs",
     "($exact($1) <> $exact($2) OR ($1 IS NULL AND $2 IS NOT NULL)"
     " OR ($1 IS NOT NULL AND $2 IS NULL))",
     NULL},
    /* Expressions that are all equal only for rows that are identical in $compared. */
    {"row_identity", "$compared[$exact(#)]", NULL},
    /* A form that sorts as the values do. */
    {"ordered", NULL, ordered},
    {"ordered_text", "CASE WHEN $1 LIKE '____-__-__%' THEN COALESCE($stamp_of($1), $1) ELSE $1 END",
     NULL},
    {"concatenated", "($1 || $2)", NULL},
    /* A quoted value, as a literal of the column's type. */
    {"literal", NULL, literal},
    /* A literal that is selected as a column. */
    {"constant", "$1", NULL},
    /* A value in a form that the driver fetches as exact text. */
    {"text", "$1", NULL},
    /* What a bound of a query is before it is known. */
    {"lowest", "NULL", NULL},
    {"highest", "NULL", NULL},
    /* The time in UTC, and the earlier of that and the server's local time. */
    {"clock", "CURRENT_TIMESTAMP", NULL},
    {"earliest_clock", "$clock", NULL},

    /* An instant as a timestamp in UTC. */
    {"without_zone", "$1", NULL},
    /* A value as the column's type; bytes that are given in hex. */
    {"as_native", "CAST($1 AS $native)", NULL},
    {"blob", "X$1", NULL},

    /* ---- Times that are $2 units later. Digits are YYYYMMDD. ---- */

    {"shift_days", "(CAST($1 AS DATE) + $2 * INTERVAL '1' DAY)", NULL},
    {"shift_seconds", "(CAST($1 AS TIMESTAMP) + $2 * INTERVAL '1' SECOND)", NULL},
    {"shift_digits", "TO_CHAR(TO_DATE($text($1), 'YYYYMMDD') + $2, 'YYYYMMDD')", NULL},

    /* ---- Cursors that are kept as text. ---- */

    {"number_of", "CAST($1 AS DECIMAL(38, 10))", NULL},
    /* A stamp as YYYYMMDDHHMMSS.f, or the start of that; NULL for one that would sort too early. */
    {"stamp_of", "$any_stamp_of($1)", NULL},
    {"any_stamp_of",
     "COALESCE($plain_stamp_of(REPLACE(REPLACE($1, '+00:00', ''), '/', '-')), $zoned_stamp_of($1))",
     NULL},
    {"zoned_stamp_of", "NULL", NULL},
    {"plain_stamp_of",
     "CASE WHEN ($1 LIKE '19%' OR $1 LIKE '2%') AND $1 NOT LIKE '%+%' AND $1 NOT LIKE '%M'"
     " AND ($1 LIKE '____-__-__%' AND $1 NOT LIKE '__________%-%'"
     "      OR $1 LIKE '________%' AND $1 NOT LIKE '%-%'"
     "         AND SUBSTR($1, 1, 8) NOT LIKE '%.%' AND SUBSTR($1, 1, 8) NOT LIKE '% %')"
     " THEN REPLACE(REPLACE(REPLACE(REPLACE(REPLACE($1,"
     "      '-', ''), ':', ''), ' ', ''), 'T', ''), 'Z', '') END",
     NULL},
    /* A condition that an index can serve, and that holds for every stamp from the hour $3 on, and
       from the day $2 on for every one that has an offset or that stamp_of gives up on. */
    {"stamp_hint", "1 = 1", NULL},

    /* ---- Moving rows. ---- */

    {"read", "$1", NULL},
    {"parameter", "?", NULL},

    /* ---- Changing the table $changed where it meets $joined, which is called $s, on $joined_on
     * and where $joined_where holds. The first condition implies equal $joined_key. ---- */

    /* The alias of the staged rows. The target goes by its own name, so no alias beside it may be a
     * name that a user could give it. */
    {"s", "incload_s", NULL},
    {"update_joined",
     "UPDATE $strictly $changed SET $1"
     " WHERE EXISTS (SELECT 1 FROM $joined WHERE $joined_on AND $joined_where)",
     NULL},
    {"assign", "$1 = (SELECT $2 FROM $joined WHERE $joined_on)", NULL},
    {"delete_joined",
     "DELETE FROM $changed"
     " WHERE EXISTS (SELECT 1 FROM $joined WHERE $joined_on AND $joined_where)",
     NULL},
    /* No row of the table $1, which has an index on it, has the $key of the row $2. The others
     * ask the rows of a query, which have no index and no NULL. */
    {"unlisted",
     "NOT EXISTS (SELECT 1 FROM $1 incload_row WHERE $key[incload_row.# = $2.#][ AND ])", NULL},
    {"among", "EXISTS (SELECT 1 FROM ($1) incload_row WHERE $key[incload_row.# = $2.#][ AND ])",
     NULL},
    {"not_among", "$unlisted(($1), $2)", NULL},
    /* A condition of an UPDATE or a DELETE that has no subquery, and may convert values. */
    {"changed_if", "$1", NULL},
    /* A window over all the rows that one server has. */
    {"on_each_node", "", NULL},
    /* A table, as a subquery reads it in a statement that changes it. */
    {"reread", "$1", NULL},
    /* After a query: only its first row. Before a statement: wait for locks only $1 seconds, where
     * the driver ignores ODBC's timeout. */
    {"first_row", "FETCH FIRST 1 ROW ONLY", NULL},
    {"first_if_any", "$1 $first_row", NULL}, /* of a query that most likely has none */
    {"waiting_at_most", "", NULL},
    /* Between the column list and the SELECT of an INSERT. */
    {"keep_given_values", "", NULL},
    /* After INSERT or UPDATE on the target. */
    {"strictly", "", NULL},

    /* ---- Tables. ---- */

    /* A target is noted as the library's, in or after its definitions or else by $note_table. The
     * query $is_noted tells it from one that a user has put in its place. */
    {"note_inside", "", NULL},
    {"note_after", "", NULL},
    {"table_options", "", NULL},
    {"room_for_updates", "", NULL},
    /* After CREATE TABLE, if it has no key; and after ADD PRIMARY KEY, to undo that. */
    {"without_key", "", NULL},
    {"with_key", "", NULL},
    {"change_type", "ALTER TABLE $1 ALTER COLUMN # SET DATA TYPE $type", NULL},
    {"widen", "$change_type($table)", NULL},
    /* An empty table $shadow that is like $table. */
    {"copy_shape", "CREATE TABLE $shadow AS SELECT * FROM $table WHERE 1 = 0", NULL},
    {"index_part", "#", NULL},
    {"add_column", "ALTER TABLE $1 ADD $2", NULL},
    /* The index $index in $schema, on the columns $indexed of $table, whose own name is $bare. */
    {"create_index", "CREATE INDEX $index ON $table ($indexed[$index_part])", NULL},

    /* ---- The values of incload_op, and tests of one. No dialect overrides these. ---- */

    {"op_put", numerals[IL_PUT], NULL},
    {"op_delete", numerals[IL_DELETE], NULL},
    {"op_gone", numerals[IL_GONE], NULL},
    {"op_withdrawn", numerals[IL_WITHDRAWN], NULL},
    {"op_truncate", numerals[IL_TRUNCATE], NULL},
    {"op_unseen", numerals[IL_UNSEEN], NULL},
    {"op_loaded_empty", numerals[IL_LOADED_EMPTY], NULL},
    {"op_loaded", numerals[IL_LOADED], NULL},
    {"op_horizon", numerals[IL_HORIZON], NULL},
    {"removes_key", "$1 > $op_put", NULL},
    {"carries_values", "$1 < $op_gone", NULL},
    {"lacks_values", "$1 > $op_delete", NULL},
    {"is_observation", "$1 < $op_unseen", NULL},
    {"is_about_key", "$1 < $op_loaded_empty", NULL},
    {"is_about_calendar", "$1 >= $op_loaded_empty", NULL},
    {NULL, NULL, NULL},
};
