/* What is particular to Spider and to Citus: settings, refusals, and commits that break off. */
#include "suites.h"

#include "support/cluster.h"
#include "support/host.h"
#include "support/processes.h"

#include <stdlib.h>
#include <unistd.h>

#define SHARDED(columns, key) STEP(step_sharded, .text = (columns), .detail = (key))
#define NAMES "id INTEGER, name VARCHAR(20)"
#define HISTORY_TABLE SHARDED(NAMES ", valid_from DATE, valid_to DATE", "id, valid_from")
#define TWO_DAYS "1,a,@d1,@d3; 1,c,@d3,@end; 2,a,@d1,@d3; 2,c,@d3,@end"
#define THREE_DAYS "1,a,@d1,@d2; 1,b,@d2,@d3; 1,c,@d3,@end; 2,a,@d1,@d2; 2,c,@d2,@end"

/* Make Spider's own table anew, with more in its comments. */
#define SPIDER_TABLE(comment, second_shard)                                                        \
    IN_TARGET("DROP TABLE loaded;\nCREATE TABLE loaded (" NAMES                                    \
              ", PRIMARY KEY (id))"                                                                \
              " ENGINE=SPIDER COMMENT 'wrapper \"mysql\", table \"loaded\"" comment                \
              "'"                                                                                  \
              " PARTITION BY HASH (id) (PARTITION even COMMENT 'srv \"shard1\"',"                  \
              " PARTITION odd COMMENT 'srv \"shard2\"" second_shard "')")

static const cluster *cluster_of(const fixture *f)
{
    return f->target->engine == spider.engine ? &spider : &citus;
}

static void step_sharded(fixture *f, const step *self)
{
    cluster_of(f)->create(f->target, (layout){.columns = self->text, .key = self->detail});
}

static void await_row(database *db, const char *query)
{
    while (database_query(db, query).cells.count == 0) {
        pause_for(10);
    }
}

/* Whether it succeeds depends on what the server makes of a shard that is lost so late. */
static pid_t load_elsewhere(fixture *f)
{
    pid_t child = process_fork();
    if (child == 0) {
        fixture_restart(f);
        (void)incload_pipeline_run(fixture_pipeline(f), NULL, NULL);
        _exit(0);
    }
    return child;
}

/* Spider notes a commit in one table, its shards in a second as it prepares them, and then the
 * outcome in the first. So locks on the two hold it between its phases. */
static void lose_spiders_shard_between_phases(fixture *f)
{
    cluster_borrow_shard(&spider);
    database *before_first = database_join(f->target);
    database *before_second = database_join(f->target);
    database_run(f->target, "DELETE FROM mysql.spider_xa;\nDELETE FROM mysql.spider_xa_member");
    database_run(before_first, "LOCK TABLES mysql.spider_xa_member WRITE");
    pid_t loader = load_elsewhere(f);
    await_row(f->target, "SELECT 1 FROM mysql.spider_xa");
    database_run(before_second, "LOCK TABLES mysql.spider_xa WRITE");
    database_run(before_first, "UNLOCK TABLES");
    await_row(f->target, "SELECT COUNT(*) FROM mysql.spider_xa_member HAVING COUNT(*) = 2");
    cluster_stop_shard(&spider);
    database_run(before_second, "UNLOCK TABLES");
    EXPECT(process_wait(loader) == 0);
    cluster_start_shard(&spider);
    f->target = database_join(f->target);
    incload_db_set_lock_timeout(f->target_db, 100);
}

static void commit_by_hand(fixture *f)
{
    result commits =
        database_query(f->target,
                       "SELECT 'XA COMMIT 0x' || HEX(LEFT(data, gtrid_length)) || ', 0x'"
                       " || HEX(SUBSTR(data, gtrid_length + 1, bqual_length))"
                       " FROM mysql.spider_xa WHERE status = 'COMMIT'");
    EXPECT(commits.cells.count == 1);
    database_run(spider_join_shard(f->target, 2), commits.cells.items[0]);
    database_run(f->target, "DELETE FROM mysql.spider_xa");
}

static void await_no_standby(void *coordinator)
{
    database_run(coordinator,
                 "ALTER SYSTEM RESET synchronous_standby_names;\nSELECT pg_reload_conf()");
}

/* A coordinator that waits for a standby has committed, and has not yet told the workers. */
static void lose_worker_between_phases(fixture *f)
{
    cluster_borrow_shard(&citus);
    database *coordinator = database_join(f->target);
    defer(await_no_standby, coordinator);
    database_run(coordinator,
                 "ALTER SYSTEM SET synchronous_standby_names = 'absent';\nSELECT pg_reload_conf()");
    pause_for(200);
    pid_t loader = load_elsewhere(f);
    await_row(coordinator,
              "SELECT 1 FROM pg_stat_activity"
              " WHERE wait_event = 'SyncRep' AND backend_type = 'client backend'");
    cluster_stop_shard(&citus);
    await_no_standby(coordinator);
    EXPECT(process_wait(loader) == 0);
    cluster_start_shard(&citus);
    f->target = database_join(f->target);
    fixture_restart(f);
}

static void load_through_careless_session(fixture *f)
{
    database *host = database_join(f->target);
    database_run(host, "SET spider_internal_limit = 1, spider_force_commit = 2");
    list before = rows_of_query(host, host->engine->describe_session);
    fixture_connect(f);
    f->target_db = adopt_db(host);
    f->pipeline = NULL;
    fixture_load(f);
    expect_rows("the host's session", rows_of_query(host, host->engine->describe_session), before);
}

static unsigned long rows_sent_by_shard(fixture *f)
{
    result status =
        database_query(spider_join_shard(f->target, 1), "SHOW GLOBAL STATUS LIKE 'Rows_sent'");
    return strtoul(status.cells.items[1], NULL, 10);
}

static void load_without_reading_the_shards(fixture *f)
{
    enum { HALF_OF_A_SHARD = 5000 };
    unsigned long before = rows_sent_by_shard(f);
    fixture_load(f);
    EXPECT(rows_sent_by_shard(f) - before < HALF_OF_A_SHARD);
    expect_copy_of_items(f);
}

static void expect_ledger_beside_target(fixture *f)
{
    expect_query(
        f->target,
        "SELECT count(*) FROM pg_dist_partition l JOIN pg_dist_partition t USING (colocationid)"
        " WHERE l.logicalrelid::text LIKE 'incload_ledger%' AND t.logicalrelid = 'loaded'::regclass",
        "1");
}

#define LEDGER_IS_BESIDE_IT CALL(expect_ledger_beside_target)

static const scenario on_both[] = {
    {"snapshots send their changes, and a watermark its delta",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE, .columns = "name VARCHAR(20), stamp @STAMP"},
     {
         SHARDED(NAMES ", stamp @STAMP", "id"),
         FILL(300, "n, 'a', '@10:00'"),
         LOAD_COPY,
         IN_SOURCE("DELETE FROM items WHERE id < 3;\nUPDATE items SET name = 'b' WHERE id > 290"),
         LOAD_COPY,
         COUNTS("inserted 0, updated 10, deleted 2"),
         LOAD_NOTHING,
         SWITCH_TO(.cursor = "stamp", .name = "delta"),
         LOAD_COPY,
         IN_SOURCE("UPDATE items SET name = 'c', stamp = '@12:00' WHERE id < 9"),
         LOAD_COPY,
         COUNTS("inserted 0, updated 6"),
     }},
    {"a rewind counts the rows that it deletes",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .batch = "day"},
     {
         SHARDED(NAMES ", day DATE", NULL),
         GIVEN("@d1", "1,a"),
         GIVEN("@d2", "1,b; 2,b; 3,b"),
         REWIND("@d2", "1,a,@d1"),
         COUNTS("deleted 3"),
     }},
    {"a late day lasts through one on which its key was rejected",
     EACH_ENGINE,
     {HISTORY(FULL), BY_BATCH},
     {
         SHARDED("id INTEGER, name VARCHAR(1), valid_from DATE, valid_to DATE", "id, valid_from"),
         REJECT_LIMIT(1),
         GIVEN("@d1", "1,a; 2,a"),
         GIVEN("@d3", "1,long; 2,a"),
         GIVEN("@d4", "1,a; 2,a"),
         OFFER("@d2", "1,b; 2,b"),
         LOAD("1,a,@d1,@d2; 1,b,@d2,@d4; 1,a,@d4,@end; 2,a,@d1,@d2; 2,b,@d2,@d3; 2,a,@d3,@end"),
     }},
    {"a source's TRUNCATE reaches every shard",
     EACH_ENGINE,
     {.capture = BY_LOG, .feed = "feed"},
     {
         SHARDED(NAMES, "id"),
         INSERT("1,a; 2,a; 3,a"),
         LOAD_COPY,
         IN_SOURCE("TRUNCATE items"),
         INSERT("2,b; 4,b"),
         LOAD("2,b; 4,b"),
         IN_SOURCE("TRUNCATE items"),
         LOAD(""),
     }},
};

static const scenario on_spider[] = {
    {"a shard that is lost between the phases of a commit holds up the next run",
     EACH_ENGINE,
     {HISTORY(FULL)},
     {
         HISTORY_TABLE,
         GIVEN("@d1", "1,a; 2,a"),
         OFFER("@d3", "1,c; 2,c"),
         CALL(lose_spiders_shard_between_phases),
         OFFER("@d2", "1,b; 2,c"),
         REFUSED(INCLOAD_ERROR_BUSY, "XA RECOVER|mysql.spider_xa"),
         CALL(commit_by_hand),
         TARGET_HOLDS(TWO_DAYS),
         LOAD(THREE_DAYS),
     }},
    {"a host's session is made safe, and comes back as it was",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE},
     {
         SHARDED(NAMES, "id"),
         IN_TARGET("INSERT INTO loaded VALUES (1, 'a'), (3, 'a'), (5, 'a'), (7, 'a')"),
         INSERT("1,b; 2,b"),
         CALL(load_through_careless_session),
         TARGET_HOLDS("1,b; 2,b"),
     }},
    {"append reads only the rows that a delta may repeat",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .cursor = "id"},
     {
         SHARDED(NAMES, "id"),
         FILL(20000, "n, 'a'"),
         LOAD_COPY,
         FILL(300, "20000 + n, 'b'"),
         CALL(load_without_reading_the_shards),
     }},
    {"it is never altered, as its shards would not be",
     EACH_ENGINE,
     {.columns = "name VARCHAR(20), legs INTEGER"},
     {SHARDED(NAMES, "id"), INSERT("1,ant,6"), DRIFT(ANY_TABLE), LOAD("1,ant")}},
    {"a FLOAT is refused",
     EACH_ENGINE,
     DEFAULTS,
     {SHARDED(NAMES ", weight FLOAT", "id"), REFUSED(INCLOAD_ERROR_UNSUPPORTED, "FLOAT|DOUBLE")}},
    {"a table that hides errors is refused",
     EACH_ENGINE,
     DEFAULTS,
     {
         SHARDED(NAMES, "id"),
         SPIDER_TABLE(", error_write_mode \"1\"", ""),
         REFUSED(INCLOAD_ERROR_UNSUPPORTED, "error_write_mode"),
         SPIDER_TABLE("", ", erm \"1\""),
         REFUSED(INCLOAD_ERROR_UNSUPPORTED, "error_read_mode"),
     }},
    {"two shards on one host cannot commit together",
     EACH_ENGINE,
     DEFAULTS,
     {
         SHARDED(NAMES, "id"),
         SPIDER_TABLE("", ", host \"127.0.0.1\""),
         INSERT("1,a; 2,a"),
         REFUSED(ANY_FAILURE, "an address of its own"),
     }},
    {"the generic dialect is refused",
     GENERIC,
     DEFAULTS,
     {SHARDED(NAMES, "id"), REFUSED(INCLOAD_ERROR_UNSUPPORTED, "rolled back")}},
};

static const scenario on_citus[] = {
    {"the next run ends a commit that lost a worker between its phases",
     PLAIN_ODBC,
     {HISTORY(FULL)},
     {
         HISTORY_TABLE,
         GIVEN("@d1", "1,a; 2,a; 3,a; 6,a"),
         OFFER("@d3", "1,c; 2,c; 3,c; 6,c"),
         CALL(lose_worker_between_phases),
         OFFER("@d2", "1,b; 2,c; 3,a; 6,a"),
         LOAD(THREE_DAYS "; 3,a,@d1,@d3; 3,c,@d3,@end; 6,a,@d1,@d3; 6,c,@d3,@end"),
     }},
    {"the ledger follows a table that is distributed later, anew, and no longer",
     EACH_ENGINE,
     {BY_BATCH},
     {
         GIVEN("@d1", "1,a; 2,a"),
         GIVEN("@d3", "1,c; 2,c"),
         IN_TARGET("SELECT create_distributed_table('loaded', 'id', shard_count => 2)"),
         GIVEN("@d4", "1,d; 2,d"),
         LEDGER_IS_BESIDE_IT,
         IN_TARGET("SELECT alter_distributed_table('loaded', shard_count => 3,"
                   " cascade_to_colocated => false)"),
         OFFER("@d3", "1,c"),
         LOAD("1,d,@d4; 2,d,@d4"),
         LEDGER_IS_BESIDE_IT,
         IN_TARGET("SELECT undistribute_table('loaded')"),
         OFFER("@d4", "3,d"),
         LOAD("1,c,@d3; 2,a,@d1; 3,d,@d4"),
         TARGET_SAYS(
             "SELECT count(*) FROM pg_dist_partition WHERE logicalrelid::text LIKE 'incload%'",
             "0"),
     }},
    {"a reference table",
     EACH_ENGINE,
     {HISTORY(FULL)},
     {
         GIVEN("@d1", "1,a; 2,a"),
         IN_TARGET("SELECT create_reference_table('loaded')"),
         GIVEN("@d3", "1,c; 2,c"),
         OFFER("@d2", "1,b; 2,c"),
         LOAD(THREE_DAYS),
         LEDGER_IS_BESIDE_IT,
     }},
    {"arrays are compared on the workers",
     EACH_ENGINE,
     {.columns = "tags INTEGER[]"},
     {
         SHARDED("id INTEGER, tags INTEGER[]", "id"),
         INSERT("1,{1}; 2,{2}"),
         LOAD_COPY,
         SOURCE_BECOMES("1,{1}; 2,{3}"),
         LOAD("1,{1}; 2,{3}"),
     }},
    {"a key without the distribution column is refused",
     EACH_ENGINE,
     {.key = "name"},
     {SHARDED(NAMES, NULL), REFUSED(INCLOAD_ERROR_UNSUPPORTED, "distributed by id|name")}},
    {"a NULL in the distribution column is refused",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .key = "name"},
     {SHARDED(NAMES, NULL), INSERT("1,ant; NULL,bee"),
      REFUSED(INCLOAD_ERROR_DATA, "id is NULL|bee")}},
};

typedef struct showing {
    const cluster *cluster;
    const scenario *scenario;
} showing;

static void play_on_cluster(const void *data)
{
    const showing *shown = data;
    fixture *f = allocate(sizeof *f);
    cluster_start(f, shown->cluster, shown->scenario->routes, shown->scenario->settings);
    scenario_perform(f, shown->scenario);
}

static void add_on(const cluster *kind, group added)
{
    for (const scenario *each = added.scenarios; each < added.scenarios + added.count; each++) {
        showing planned = {kind, each};
        cluster_add_test(kind, each->name, play_on_cluster, &planned, sizeof planned);
    }
}

void add_shard_tests(void)
{
    add_on(&spider, (group){GROUP(NULL, on_both)});
    add_on(&spider, (group){GROUP(NULL, on_spider)});
    add_on(&citus, (group){GROUP(NULL, on_both)});
    add_on(&citus, (group){GROUP(NULL, on_citus)});
    release_deferred();
}
