/* Each algorithm into a table that is spread over shards or partitions. */
#include "suites.h"

#include "support/cluster.h"

#include <stdlib.h>
#include <string.h>

/* A row has an id, a name and an operation. The second day comes last, and is then corrected. */
#define DAY_1 "1,a,I; 2,a,I; 3,a,I; 4,a,I"
#define DAY_2 "1,b,I; 2,a,I; 3,a,I; 4,b,I"
#define DAY_2_CORRECTED "1,a,I; 2,b,I; 3,a,I"
#define DAY_3 "1,a,I; 2,c,I; 3,a,D; 5,c,I; 6,c,I"

#define LATEST "1,a,@d3; 2,c,@d3; 5,c,@d3; 6,c,@d3"
#define ALL_BUT_DAY_2 "1,a,@d1; 2,a,@d1; 3,a,@d1; 4,a,@d1; 3,a,@d3;" LATEST
#define ALL_ROWS                                                                                   \
    ALL_BUT_DAY_2 "; 1,b,@d2; 2,a,@d2; 3,a,@d2; 4,b,@d2",                                          \
        ALL_BUT_DAY_2 "; 1,a,@d2; 2,b,@d2; 3,a,@d2"

/* The algorithms differ in when 3 ends, when 4 does, and in what the correction leaves of 4. */
#define VERSIONS(end_of_3, end_of_4, corrected_4)                                                  \
    "1,a,@d1,@d2; 1,b,@d2,@d3; 1,a,@d3,@end; 2,a,@d1,@d3; 2,c,@d3,@end; 3,a,@d1," end_of_3         \
    "; 4,a,@d1,@d2; 4,b,@d2," end_of_4 "; 5,c,@d3,@end; 6,c,@d3,@end",                             \
        "1,a,@d1,@end; 2,a,@d1,@d2; 2,b,@d2,@d3; 2,c,@d3,@end; 3,a,@d1," end_of_3 ";" corrected_4  \
        "; 5,c,@d3,@end; 6,c,@d3,@end"

#define UNFLAGGED .columns = "name VARCHAR(20), op VARCHAR(4)"

static const layout current = {"id INTEGER, name VARCHAR(20), day DATE", "id", "day"};
static const layout keyless = {"id INTEGER, name VARCHAR(20), day DATE", NULL, "day"};
static const layout versions = {"id INTEGER, name VARCHAR(20), valid_from DATE, valid_to DATE",
                                "id, valid_from", "valid_from"};

typedef struct subject {
    const char *name;
    settings settings;
    const layout *table;
    const char *after_late_day;
    const char *after_correction;
} subject;

static const subject subjects[] = {
    {"replace", {.algorithm = INCLOAD_REPLACE, BY_BATCH, FLAGGED}, &current, LATEST, LATEST},
    {"upsert", {BY_BATCH, FLAGGED}, &current, LATEST "; 4,b,@d2", LATEST "; 4,a,@d1"},
    {"append",
     {.algorithm = INCLOAD_APPEND, .keyless = true, .batch = "day", UNFLAGGED},
     &keyless,
     ALL_ROWS},
    {"history-full",
     {HISTORY(FULL), BY_BATCH, UNFLAGGED},
     &versions,
     VERSIONS("@end", "@d3", "4,a,@d1,@d2")},
    {"history-incremental",
     {HISTORY(INCREMENTAL), BY_BATCH, UNFLAGGED},
     &versions,
     VERSIONS("@end", "@end", "4,a,@d1,@end")},
    {"history-deletes",
     {HISTORY(DELETES), BY_BATCH, FLAGGED},
     &versions,
     VERSIONS("@d3", "@end", "4,a,@d1,@end")},
    {"history-full-deletes",
     {HISTORY(FULL_DELETES), BY_BATCH, FLAGGED},
     &versions,
     VERSIONS("@d3", "@d3", "4,a,@d1,@d2")},
    {"history-events",
     {EVENTS, .batch = "day", FLAGGED},
     &versions,
     VERSIONS("@d3", "@end", "4,a,@d1,@d2; 4,b,@d2,@end")},
    {"overwrite", {OVERWRITE, .keyless = true, UNFLAGGED}, &keyless, ALL_ROWS},
};

typedef struct trial {
    const cluster *cluster;
    const subject *subject;
} trial;

static fixture *start(const trial *tried)
{
    fixture *f = allocate(sizeof *f);
    cluster_start(f, tried->cluster, EACH_ENGINE, tried->subject->settings);
    tried->cluster->create(f->target, *tried->subject->table);
    return f;
}

static void choose_day(fixture *f, int day)
{
    if (f->settings.window) {
        f->settings.range = text_format("@d%d..@d%d", day, day + 1);
        f->pipeline = NULL;
    } else {
        fixture_set_time(f, text_format("@d%d", day));
    }
}

static void offer_day(fixture *f, int day, const char *rows)
{
    const char *date = text_format(",@d%d", day);
    database_run_with(f->source, "DELETE FROM items WHERE day = '#'", date + 1);
    rows_insert(f->source, "items",
                text_format("%s%s", text_replace(rows, ";", text_format("%s;", date)), date));
    choose_day(f, day);
}

static void load_day(fixture *f, int day, const char *rows)
{
    offer_day(f, day, rows);
    fixture_load(f);
}

static void expect_rows_on_every_shard(fixture *f, const cluster *kind)
{
    list counts = kind->count_by_shard(f->target);
    size_t total = 0;
    EXPECT(counts.count >= 2);
    for (size_t i = 0; i < counts.count; i++) {
        size_t count = strtoul(counts.items[i], NULL, 10);
        EXPECT(count > 0);
        total += count;
    }
    EXPECT(total == rows_of_table(f->target, "loaded", NULL).count);
}

static void load_days_in_any_order(const void *data)
{
    const trial *tried = data;
    fixture *f = start(tried);
    load_day(f, 1, DAY_1);
    /* By date, replace leaves all its rows in one partition. */
    bool gathers =
        tried->cluster == &partitioned_by_date && f->settings.algorithm == INCLOAD_REPLACE;
    load_day(f, 3, DAY_3);
    load_day(f, 2, DAY_2);
    expect_target(f, tried->subject->after_late_day);
    if (!gathers) {
        expect_rows_on_every_shard(f, tried->cluster);
    }
    load_day(f, 3, DAY_3);
    load_day(f, 1, DAY_1);
    load_day(f, 2, DAY_2);
    expect_target(f, tried->subject->after_late_day);
    load_day(f, 2, DAY_2_CORRECTED);
    expect_target(f, tried->subject->after_correction);
}

typedef struct saboteur {
    const cluster *cluster;
    bool struck;
} saboteur;

/* A merge inserts last, so by then it has sent its updates and deletes. */
static void stop_shard_before_insert(void *context, incload_level level, const char *message)
{
    saboteur *self = context;
    const char *insert = strstr(message, "INSERT ");
    const char *columns = insert ? strchr(insert, '(') : NULL;
    (void)level;
    if (!self->struck && columns &&
        strstr(text_copy(insert, (size_t)(columns - insert)), "loaded")) {
        cluster_stop_shard(self->cluster);
        self->struck = true;
    }
}

static void lose_shard_in_merge(fixture *f, const cluster *kind)
{
    saboteur *stopper = allocate(sizeof *stopper);
    *stopper = (saboteur){.cluster = kind};
    incload_control *control = incload_control_new();
    incload_control_set_log(control, INCLOAD_LEVEL_DEBUG, stop_shard_before_insert, stopper);
    incload_pipeline_set_control(fixture_pipeline(f), control);
    incload_control_free(control);
    incload_run *run = new_run(f->pipeline);
    run_through(run, INCLOAD_STEP_EXTRACT);
    expect_failure(run_step(run, INCLOAD_STEP_MERGE), ANY_FAILURE, "");
    EXPECT(stopper->struck);
    cluster_start_shard(kind);
}

/* The shard is back in time for the commit, but has forgotten its part. */
static void restart_shard_before_commit(fixture *f, const cluster *kind)
{
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_MERGE);
    cluster_stop_shard(kind);
    cluster_start_shard(kind);
    expect_failure(run_step(run, INCLOAD_STEP_COMMIT), ANY_FAILURE, "");
}

static void survive_a_stopped_shard(const void *data)
{
    static void (*const mishaps[])(fixture *, const cluster *) = {lose_shard_in_merge,
                                                                  restart_shard_before_commit};
    const trial *tried = data;
    cluster_borrow_shard(tried->cluster);
    fixture *f = start(tried);
    load_day(f, 1, DAY_1);
    list before = rows_of_table(f->target, "loaded", NULL);
    offer_day(f, 3, DAY_3);
    for (size_t i = 0; i < COUNT_OF(mishaps); i++) {
        mishaps[i](f, tried->cluster);
        f->target = database_join(f->target);
        expect_rows("the target after a failure", rows_of_table(f->target, "loaded", NULL), before);
    }
    fixture_load(f);
    load_day(f, 2, DAY_2);
    expect_target(f, tried->subject->after_late_day);
}

/* What the workers have returned from shards, whether to a client or for another step of a plan. */
static unsigned long rows_sent_by_workers(fixture *f)
{
    result sent =
        database_query(f->target,
                       "SELECT sum(result::bigint) FROM run_command_on_workers($$"
                       " SELECT coalesce(sum(rows), 0) FROM pg_stat_statements"
                       "  WHERE query ~ '(loaded|incload_\\w+)_\\d+'"
                       "    AND query !~ '^\\s*(INSERT|UPDATE|DELETE|COPY .* FROM STDIN)'$$)");
    return strtoul(sent.cells.items[0], NULL, 10);
}

static void load_large_day(fixture *f, int day, int version)
{
    database_run(
        f->source,
        text_format("DELETE FROM items WHERE day = '@d%d';\n"
                    "INSERT INTO items SELECT n, CASE n %% 2 WHEN 0 THEN 'same' ELSE 'v%d' END,"
                    " CASE n %% 7 WHEN %d THEN 'D' ELSE 'I' END, '@d%d'"
                    " FROM generate_series(1, 10000) n WHERE n %% 5 <> %d",
                    day, version, version, day, version));
    choose_day(f, day);
    fixture_load(f);
}

static void load_large_days(fixture *f)
{
    load_large_day(f, 1, 0);
    load_large_day(f, 3, 1);
    load_large_day(f, 2, 2);
    load_large_day(f, 2, 3);
    load_large_day(f, 4, 4);
    if (!f->settings.window) {
        fixture_rewind(f, "@d3");
    }
}

static void keep_rows_on_workers(const void *data)
{
    enum { FEW_ROWS = 500, ROWS_OF_A_DAY = 6000 };
    const trial *tried = data;
    fixture *f = start(tried);
    const char *loaded = database_query(f->target, "SHOW shared_preload_libraries").cells.items[0];
    if (!text_mentions(loaded, "pg_stat_statements")) {
        skip("the nodes do not preload pg_stat_statements");
    }
    database_run(f->target, "CREATE EXTENSION IF NOT EXISTS pg_stat_statements");
    database_run(f->target, "SELECT run_command_on_workers('SELECT pg_stat_statements_reset()')");
    load_large_days(f);
    unsigned long sent = rows_sent_by_workers(f);
    if (sent > FEW_ROWS) {
        fail("the workers sent %lu rows to the coordinator", sent);
    }
    list spread = rows_of_table(f->target, "loaded", NULL);
    EXPECT(rows_sent_by_workers(f) >= sent + ROWS_OF_A_DAY);

    f = start(&(trial){&partitioned_by_key, tried->subject});
    load_large_days(f);
    expect_rows("the distributed table", spread, rows_of_table(f->target, "loaded", NULL));
}

static void add_for_each_algorithm(const cluster *kind, const char *name,
                                   void (*body)(const void *data))
{
    for (const subject *each = subjects; each < subjects + COUNT_OF(subjects); each++) {
        trial planned = {kind, each};
        cluster_add_test(kind, text_format("%s, %s", each->name, name), body, &planned,
                         sizeof planned);
    }
}

void add_distributed_tests(void)
{
    const cluster *const clusters[] = {&partitioned_by_key, &partitioned_by_date, &spider, &citus};
    for (size_t i = 0; i < COUNT_OF(clusters); i++) {
        cluster_add_skip(clusters[i]);
        add_for_each_algorithm(clusters[i], "with late and repeated days", load_days_in_any_order);
        if (clusters[i]->shard_variable) {
            add_for_each_algorithm(clusters[i], "all or nothing when a shard stops",
                                   survive_a_stopped_shard);
        }
    }
    add_for_each_algorithm(&citus, "no rows through the coordinator", keep_rows_on_workers);
    release_deferred();
}
