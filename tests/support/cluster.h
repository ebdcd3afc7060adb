/* Ways in which a user can spread the target `loaded` over shards or partitions. */
#ifndef TESTS_CLUSTER_H
#define TESTS_CLUSTER_H

#include "fixture.h"

/* The table has a column `id`. */
typedef struct layout {
    const char *columns;
    const char *key;  /* May be NULL. */
    const char *date; /* One of the columns. */
} layout;

typedef struct cluster {
    const char *name;
    const engine *engine;
    const char *variable;       /* Holds its connection string; NULL for the usual server. */
    const char *shard_variable; /* Holds a program that can `stop` and `start` one shard. */
    void (*create)(database *db, layout table);
    list (*count_by_shard)(database *db); /* The rows of `loaded` on each. */
} cluster;

extern const cluster spider, citus, partitioned_by_key, partitioned_by_date;

/* As fixture_start, with the target in the cluster. Its `loaded` and the library's tables are
 * dropped. */
void cluster_start(fixture *f, const cluster *kind, route_set way, settings chosen);

/* Skip the test unless a shard may be stopped. It is running again when the test ends. */
void cluster_borrow_shard(const cluster *kind);
void cluster_stop_shard(const cluster *kind);
void cluster_start_shard(const cluster *kind);

/* Connect to shard 1 or 2 of Spider; the second is the one that is stopped. */
database *spider_join_shard(database *head, int number);

/* Add a test, unless the cluster is missing; cluster_add_skip() then stands for all its tests. */
void cluster_add_test(const cluster *kind, const char *name, void (*body)(const void *data),
                      const void *data, size_t size);
void cluster_add_skip(const cluster *kind);

#endif
