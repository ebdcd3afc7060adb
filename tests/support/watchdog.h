/* A second thread that watches a run, to stop it once it is stuck, and the test if that fails.
 *
 * A stuck run would wait ten minutes, and the watchdog gives it twenty seconds. That tells a run
 * that stops from one that does not, on a machine of any speed.
 */
#ifndef TESTS_WATCHDOG_H
#define TESTS_WATCHDOG_H

#include "fixture.h"

enum { TEN_MINUTES = 600 * 1000 };

/* Start watching. If given, stop is called once the control's runs have gone quiet. The watchdog
 * takes over the control's log to tell. */
void watchdog_start(fixture *f, incload_control *control, void (*stop)(incload_control *control));

/* Stop watching, and expect stop to have been called. */
void watchdog_dismiss(void);

/* Return a number that takes ten minutes or more to compute if the given SQL is the text `slow`,
 * and is otherwise 0. */
const char *slow_if(const database *db, const char *value);

#endif
