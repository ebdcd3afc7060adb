/* Two days of one table, played with each algorithm, to show that a feature keeps their meaning.
 *
 * A row has an id, a name, an operation and a day. On the second day 1 stays as it is, 2 changes,
 * 3 is flagged as deleted, 4 is absent and 5 is new.
 */
#ifndef TESTS_STORY_H
#define TESTS_STORY_H

#include "dated.h"

#define FIRST_DAY "1,ant,I,@d1; 2,bee,I,@d1; 3,cat,I,@d1; 4,dog,I,@d1"
#define CHANGES_OF_THE_SECOND_DAY "2,bat,U,@d2; 3,cat,D,@d2; 5,eel,I,@d2"
#define SECOND_DAY "1,ant,I,@d1; " CHANGES_OF_THE_SECOND_DAY

/* Expect what the algorithm makes of the two days. */
#define STORY_ENDS CALL(expect_the_end_of_the_story)

void expect_the_end_of_the_story(fixture *f);

/* Add a group once for each algorithm, or for each that takes deltas. */
void add_story(group added);
void add_story_of_deltas(group added);

#endif
