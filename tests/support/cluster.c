#include "cluster.h"

#include "processes.h"

#include <stdlib.h>
#include <string.h>

enum { SPIDER_SHARDS = 2 };

static const char *create_table(layout table)
{
    return text_format("CREATE TABLE loaded (%s%s)", table.columns,
                       table.key ? text_format(", PRIMARY KEY (%s)", table.key) : "");
}

database *spider_join_shard(database *head, int number)
{
    const char *address =
        database_query(head, text_format("SELECT 'Server=' || host || ';Port=' || port"
                                         " FROM mysql.servers WHERE server_name = 'shard%d'",
                                         number))
            .cells.items[0];
    database shard = *head;
    shard.connection = text_format("%s;%s", head->connection, address);
    return database_join(&shard);
}

static void create_in_spider(database *db, layout table)
{
    for (int number = 1; number <= SPIDER_SHARDS; number++) {
        database_run(spider_join_shard(db, number),
                     text_format("DROP TABLE IF EXISTS loaded;\n%s", create_table(table)));
    }
    database_run(db, text_format("%s ENGINE=SPIDER COMMENT 'wrapper \"mysql\", table \"loaded\"'"
                                 " PARTITION BY HASH (id) (PARTITION even COMMENT 'srv \"shard1\"',"
                                 " PARTITION odd COMMENT 'srv \"shard2\"')",
                                 create_table(table)));
}

static list count_in_spider(database *db)
{
    list counts = {0};
    for (int number = 1; number <= SPIDER_SHARDS; number++) {
        database *shard = spider_join_shard(db, number);
        list_add(&counts, database_query(shard, "SELECT COUNT(*) FROM loaded").cells.items[0]);
    }
    return counts;
}

static void create_in_citus(database *db, layout table)
{
    database_run(db, create_table(table));
    database_run(db, "SELECT create_distributed_table('loaded', 'id', shard_count => 4)");
}

static list count_in_citus(database *db)
{
    return database_query(db,
                          "SELECT sum(result::int) FROM run_command_on_placements('loaded',"
                          " 'SELECT count(*) FROM %s') GROUP BY nodename, nodeport")
        .cells;
}

static void create_partitions_by_key(database *db, layout table)
{
    database_run(
        db, text_format(
                "%s PARTITION BY HASH (id);\n"
                "CREATE TABLE one PARTITION OF loaded FOR VALUES WITH (MODULUS 2, REMAINDER 0);\n"
                "CREATE TABLE two PARTITION OF loaded FOR VALUES WITH (MODULUS 2, REMAINDER 1)",
                create_table(table)));
}

/* A row moves when its date changes, and no key without the date can be declared. */
static void create_partitions_by_date(database *db, layout table)
{
    table.key = table.key && strstr(table.key, table.date) ? table.key : NULL;
    database_run(
        db, text_format("%s PARTITION BY RANGE (%s);\n"
                        "CREATE TABLE one PARTITION OF loaded DEFAULT;\n"
                        "CREATE TABLE two PARTITION OF loaded FOR VALUES FROM ('@d3') TO ('@d4')",
                        create_table(table), table.date));
}

static list count_in_partitions(database *db)
{
    return database_query(db, "SELECT count(*) FROM one UNION ALL SELECT count(*) FROM two").cells;
}

const cluster spider = {.name = "spider",
                        .engine = &mariadb,
                        .variable = "INCLOAD_TEST_SPIDER",
                        .shard_variable = "INCLOAD_TEST_SPIDER_SHARD",
                        .create = create_in_spider,
                        .count_by_shard = count_in_spider};
const cluster citus = {.name = "citus",
                       .engine = &postgres,
                       .variable = "INCLOAD_TEST_CITUS",
                       .shard_variable = "INCLOAD_TEST_CITUS_SHARD",
                       .create = create_in_citus,
                       .count_by_shard = count_in_citus};
const cluster partitioned_by_key = {.name = "partitioned by key",
                                    .engine = &postgres,
                                    .create = create_partitions_by_key,
                                    .count_by_shard = count_in_partitions};
const cluster partitioned_by_date = {.name = "partitioned by date",
                                     .engine = &postgres,
                                     .create = create_partitions_by_date,
                                     .count_by_shard = count_in_partitions};

void cluster_start(fixture *f, const cluster *kind, route_set way, settings chosen)
{
    fixture_start(f, (route){way, &postgres, kind->engine}, chosen);
    if (!kind->variable) {
        return;
    }
    f->target = database_join(&(database){
        .engine = kind->engine, .name = kind->name, .connection = getenv(kind->variable)});
    list tables = database_list_tables(f->target);
    for (size_t i = 0; i < tables.count; i++) {
        const char *table = tables.items[i];
        if (strcmp(table, "loaded") == 0 || strstr(table, "incload_") == table) {
            database_run_with(f->target, "DROP TABLE #", table);
        }
    }
}

static void control_shard(const cluster *kind, const char *order)
{
    list words = {0};
    list_add(&words, getenv(kind->shard_variable));
    list_add(&words, order);
    process_run(words, "");
}

void cluster_stop_shard(const cluster *kind)
{
    control_shard(kind, "stop");
}

void cluster_start_shard(const cluster *kind)
{
    control_shard(kind, "start");
}

static void give_shard_back(void *kind)
{
    cluster_start_shard(kind);
}

void cluster_borrow_shard(const cluster *kind)
{
    if (!getenv(kind->shard_variable)) {
        skip("%s is not set", kind->shard_variable);
    }
    defer(give_shard_back, (void *)kind);
}

static bool is_missing(const cluster *kind)
{
    return kind->variable && !getenv(kind->variable);
}

void cluster_add_test(const cluster *kind, const char *name, void (*body)(const void *data),
                      const void *data, size_t size)
{
    if (!is_missing(kind)) {
        runner_add(text_format("distributed: %s [%s]", name, kind->name), body, data, size);
    }
}

static void skip_cluster(const void *data)
{
    skip("%s is not set", ((const cluster *)data)->variable);
}

void cluster_add_skip(const cluster *kind)
{
    if (is_missing(kind)) {
        runner_add(text_format("distributed: every test [%s]", kind->name), skip_cluster, kind,
                   sizeof *kind);
    }
}
