/* Rows in one notation for every engine: "1,ant,@10:00; 2,NULL,0x00ff; 3,'a, b',''".
 *
 * A cell is quoted as in SQL if it is empty, is the text NULL, has a space at either end, or holds
 * a comma, semicolon or quote. Fractions have no trailing zeros, a floating-point number has the
 * fewest digits that identify it, a boolean is 1 or 0, and an instant is in UTC. A list of rows
 * is sorted, so their order never matters, but how often each occurs does.
 */
#ifndef TESTS_ROWS_H
#define TESTS_ROWS_H

#include "database.h"

/* Return the rows that the notation stands for, shorthand included. */
list rows_parse(const database *db, const char *notation);

void rows_insert(database *db, const char *table, const char *notation);

/* Return the given columns of a table, such as "id,name", or all of them for NULL. */
list rows_of_table(database *db, const char *table, const char *columns);

/* Return a query's rows as the driver spells them, which suits integers and text. */
list rows_of_query(database *db, const char *query);

/* Return a time or a decimal without the zeros at the end of its fraction. */
const char *without_trailing_zeros(const char *value);

void expect_rows(const char *what, list actual, list expected);
void expect_table(database *db, const char *table, const char *columns, const char *notation);
void expect_query(database *db, const char *query, const char *notation);

/* Expect a copy to have the columns of the original, and the same rows cell for cell. */
void expect_copy(database *db, const char *copy, database *original_db, const char *original);

#endif
