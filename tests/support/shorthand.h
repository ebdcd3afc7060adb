/* Words that keep SQL, rows and settings short, and the same for every engine.
 *
 *   @STAMP @ZONED @TEXT @BLOB   the engine's type for microsecond timestamps, for instants, and
 *                               for text and bytes of any length
 *   @UUID                       its type for a UUID, or text where it has none
 *   @DATABASE @ANNEX            the database's name, and a name for a second schema
 *   @10:00                      that time on 2020-01-01, to the second
 *   @d1 to @d9, @end            that day of January 2020, and 9999-12-31
 *   @now @now-90 @now+90        when the test first asked, in UTC, and seconds before or after
 */
#ifndef TESTS_SHORTHAND_H
#define TESTS_SHORTHAND_H

#include "database.h"

/* Return the text with its shorthand spelt out for db; NULL for NULL. */
const char *expand(const database *db, const char *text);

#endif
