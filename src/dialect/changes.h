/* What it takes to see a table's changes, and its foreign keys. None of it has a standard form.
 *
 *   list_references      query: (constraint, column, parent's schema, parent, parent's column,
 *                        rule on delete, rule on update) for $relation, in key order
 *   defer_references     lets the transaction check foreign keys at its end, as far as they allow
 *   copies_past_snapshot exists where INSERT ... SELECT does not read the transaction's snapshot
 *   is_followable        query: 1 if every change of $relation can be seen
 *   list_installed       query: (kind, schema, name) of the library's objects in $schema_name that
 *                        have $id in their name, or as views in their text; dependents first
 *   drop_installed       drops the $kind $object
 *   wait_at_most         bounds the waits for locks to $patience milliseconds, until the
 *                        transaction ends or else until wait_as_before
 *   script_start, script_end, statement_end
 *                        what the database's own client needs around statements
 *   grantee              the role $role, or $role at $host where accounts_have_hosts
 *   grant_schema         lets it use $schema, where that takes a right of its own
 *   names_have_schemas   exists where a trigger's name is qualified
 *   stays_in_schema      exists where a trigger or a view cannot name another schema
 *
 * A change table $changes records the columns $published of $table. Its rows are found by $key, and
 * a change of $identity is a delete and an insert. $keeps_old, $keeps_new and $keeps_inserts are
 * conditions that say which other rows are wanted. The `expr` of a published column is a literal of
 * a comma and its name.
 *
 *   order_column         the definition of incload_order and of the dialect's own columns, after
 *                        create_order has made its $numbers
 *   change_time          the present, in a trigger
 *   hold_writers         keeps the table's writers out until the transaction ends
 *   replace_view         instead of DROP and CREATE VIEW, where that would lose the grants
 *   retype_a to _d       give a column of $changes its new type through the column $retyped;
 *                        see publish/retype.c. They take retype_body as $body
 *   trigger_body         the function $recorder's text, which create_recorder takes as $body
 *   trigger_a to _d      statements that create the triggers, named with $trigger_name
 *   key_is_deferrable    query: 1 if rows can share a key for a while
 *   list_rivals          query: (index, column, collation, DDL) of the unique indexes by which
 *                        writing a row can remove another without a trigger; publish/rivals.c has
 *                        the macros that go with it
 *   list_late_values     with it, a query: (column, kind, definition) for publish/late_values.c
 *   cascade_trigger      where cascades fire no trigger: one on $parent, before $event, that takes
 *                        the $steps; publish/cascades.c has the macros that go with it
 *   happened             with it: whether the change row `c` is one that readers are to see
 *   list_hurdles         where an ignored update fires its trigger, a query: (kind, name, column)
 *                        of what it can run into; publish/hurdles.c has the macros that go with it
 *   count_guards         query: what is_sound compares with $guards
 *   is_sound             whether the triggers are there and complete
 *   create_checker       puts that into a function, where a view could not see the triggers; it
 *                        follows drop_checker
 *   incarnation          text that changes when rows may have come or gone with no trigger
 *   list_meanings        query: words, of which one goes when an ALTER may have changed the values
 *                        of the columns $named
 *   outwait_alter        query: returns once a further ALTER could not give the same words
 *   list_strays          query: statements that drop the triggers that a renamed table took along
 *   list_collations      query: a clause for each of $texts, where their types lack it
 *   own_equality         query: the operator for $column, if a trigger would not find it
 *   hides_rows           query: 1 if this user is shown only some of the rows
 *   truncates_silently   exists where TRUNCATE fires no trigger; with it count_up_to(n), a query
 *                        for the number of rows in $table, or n if there are more
 *   ids_in_gaps          query: the `id` of the change rows that lie in the $gaps
 *   delete_changes       deletes those that meet $1, and reads no others
 *   delete_listed_changes  the same for those whose number is an `id` of the query $1
 *   row_print            a value that differs for rows that differ in $digested
 *   increment_view       the query of the view of an image's $increment, after increment_function,
 *                        which takes increment_body as $body
 *
 * The macros of the log are in postgres_log.c. */
#ifndef IL_DIALECT_CHANGES_H
#define IL_DIALECT_CHANGES_H

#include "dialect/dialect.h"

extern const il_macro il_postgres_changes[], il_mysql_changes[], il_sqlite_changes[];
extern const il_macro il_postgres_log[];

/* The type of a PostgreSQL column as its table declares it. */
const char *il_postgres_declared(const il_column *column);

/* Adds the tables that go with a driver to the two places at @p macros. */
void il_add_change_macros(const il_macro **macros, const il_driver *driver);

#endif
