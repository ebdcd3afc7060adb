/* Crashing the servers that tests/with-servers started. No other server is ever touched. */
#ifndef TESTS_SERVERS_H
#define TESTS_SERVERS_H

#include "support/fixture.h"

bool server_can_restart(const engine *kind);

/* Have the server hand each commit to the system, so that its own death loses none. */
void server_keep_commits(database *db);

/* Kill it if it is ours, and return once it is back. MariaDB can be given one more option. */
void server_crash_and_restart(const engine *kind, const char *option);

/* Give the test's own sides of the fixture new connections. */
void fixture_rejoin(fixture *f);

#endif
