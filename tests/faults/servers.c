#include "servers.h"

#include "support/processes.h"

#include "build.h"

#include <stdlib.h>

bool server_can_restart(const engine *kind)
{
    return (kind == &postgres || kind == &mariadb) && getenv("INCLOAD_TEST_SERVERS");
}

void server_keep_commits(database *db)
{
    if (db->engine == &mariadb && server_can_restart(&mariadb)) {
        database_run(db, "SET GLOBAL innodb_flush_log_at_trx_commit = 2;\nFLUSH ENGINE LOGS");
    }
}

void server_crash_and_restart(const engine *kind, const char *option)
{
    if (!server_can_restart(kind)) {
        return;
    }
    list words = {0};
    list_add(&words, SOURCE_ROOT "/tests/faults/restart-server");
    list_add(&words, kind->name);
    list_add(&words, option);
    process_run(words, "");
}

/* The handles change places, since what the test has deferred points to the old database. */
static void rejoin(database *db)
{
    if (db) {
        database *joined = database_join(db);
        database broken = *db;
        *db = *joined;
        *joined = broken;
    }
}

void fixture_rejoin(fixture *f)
{
    rejoin(f->source);
    rejoin(f->target);
    rejoin(f->repository);
}
