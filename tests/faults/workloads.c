#include "workloads.h"

#include "support/changes.h"
#include "support/queue.h"

enum { LOCK_TIMEOUT = 4 * 1000, TEN_MINUTES = 600 * 1000 };

static const struct {
    const char *statements;
    const char *messages; /* For a host that has a queue. */
} days[DAYS] = {
    {"INSERT INTO items VALUES (1, 'ant', 'I', #), (2, 'Bee', 'I', #), (3, 'cat', 'I', #),"
     " (4, 'dog', 'I', #)",
     "1,ant; 2,bee; 3,cat"},
    {"UPDATE items SET name = 'bat', day = '@d2', stamp = '@now-20' WHERE id = 2;\n"
     "UPDATE items SET op = 'D', day = '@d2', stamp = '@now-20' WHERE id = 3;\n"
     "DELETE FROM items WHERE id = 4;\n"
     "INSERT INTO items VALUES (5, 'eel', 'I', #), (6, 'bad', 'I', #)",
     "2,bat; 4,NULL; 5,eel"},
    {"UPDATE items SET name = 'asp', day = '@d3', stamp = '@now-10' WHERE id = 1;\n"
     "INSERT INTO items (id, name, op, day, stamp) VALUES (7, 'fox', 'I', #)",
     "6,fox"},
};

static void read_the_queue(fixture *f)
{
    step_host_rows(f, &(const step)HOST_DELTAS(ID_AND_NAME));
}

static void tidy_under_control(fixture *f)
{
    tidy_names(f);
    incload_pipeline_set_reject_limit(f->pipeline, 5);
    incload_control_set_timeout(attach_control(f), TEN_MINUTES);
}

static incload_change_set *publication;

static void describe_the_publication(fixture *f)
{
    publication = fixture_publication(f, &f->settings);
}

static incload_status publish_and_run(fixture *f)
{
    incload_status status = incload_change_set_publish(publication, &last_error);
    return status != INCLOAD_OK ? status : incload_pipeline_run(f->pipeline, NULL, &last_error);
}

static incload_status try_and_then_repair(fixture *f)
{
    incload_pipeline_set_dry_run(f->pipeline, true);
    incload_status status = incload_pipeline_run(f->pipeline, NULL, &last_error);
    incload_pipeline_set_dry_run(f->pipeline, false);
    return status != INCLOAD_OK
               ? status
               : incload_pipeline_repair(f->pipeline, NULL, NULL, NULL, &last_error);
}

static incload_pipeline *new_upsert(incload_db *from, incload_db *to, const char *table)
{
    incload_source *source = incload_source_new_table(from, "items");
    incload_watermark *mark = incload_watermark_new("stamp");
    incload_capture *capture = incload_capture_new_watermark(source, mark);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_UPSERT);
    incload_source_set_filter(source, "id > 1");
    incload_source_set_delete_flag(source, "op", "D");
    incload_strategy_add_key(strategy, "id");
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, table);
    incload_pipeline_set_name(pipeline, "nightly");
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_watermark_free(mark);
    incload_source_free(source);
    return pipeline;
}

static incload_status run_a_job(incload_db *from, incload_db *to)
{
    incload_pipeline *pipelines[] = {new_upsert(from, to, "loaded"), new_upsert(from, to, "other")};
    incload_run *job = incload_run_new();
    for (size_t i = 0; i < COUNT_OF(pipelines); i++) {
        incload_run_add(job, pipelines[i]);
        incload_pipeline_free(pipelines[i]);
    }
    incload_status status = incload_run_complete(job, &last_error);
    incload_run_free(job);
    return status;
}

/* All that a host does, which checks nothing but statuses. */
static incload_status open_and_run_a_job(fixture *f)
{
    incload_db *from = NULL;
    incload_db *to = NULL;
    incload_status status = incload_db_open(&from, f->source->connection, &last_error);
    if (status == INCLOAD_OK) {
        status = incload_db_open(&to, f->target->connection, &last_error);
    }
    if (status == INCLOAD_OK) {
        status = run_a_job(from, to);
    }
    incload_db_free(to);
    incload_db_free(from);
    return status;
}

#define VERSIONS .compare = "id,name,valid_from,valid_to"
#define TRAIL_OF(kind) .capture = (kind), AUDIT_TRAIL, .compare = "id,name,incload_operation"
#define BY_STAMP .cursor = "stamp"
#define OP_DELETES .delete_flag = "op=D"
#define LOAD_BY(title, ways, ...) .name = (title), .routes = (ways), .settings = {__VA_ARGS__}

/* Each engine, capture, strategy and lane appears, but not each pairing of them. */
const workload workloads[] = {
    {LOAD_BY("snapshots replace", EACH_ENGINE | GENERIC, .algorithm = INCLOAD_REPLACE)},
    {LOAD_BY("late snapshots into history", ONE_HANDLE, HISTORY(FULL_DELETES), OP_DELETES,
             VERSIONS),
     .times = (const char *const[DAYS]){"@d2", "@d1", "@d3"}},
    {LOAD_BY("a query gains a column", ACROSS_ENGINES | FROM_POSTGRES | TO_MARIADB,
             .query = "SELECT * FROM items", .key = "id", .deletes = INCLOAD_DELETES_SOFT,
             .delete_absent = true, .compare = "id,name,is_deleted"),
     .alteration = "ALTER TABLE items ADD note INTEGER"},
    {LOAD_BY("a watermark appends", EACH_ENGINE | ADOPTED, .algorithm = INCLOAD_APPEND, BY_STAMP)},
    {LOAD_BY("a watermark kept apart upserts", ACROSS_ENGINES | FROM_MARIADB, BY_STAMP, OP_DELETES,
             .store = STORE_IN_REPOSITORY)},
    {LOAD_BY("a watermark into events", ACROSS_ENGINES | FROM_SQLITE, HISTORY(EVENTS), BY_STAMP,
             OP_DELETES, .time_column = "day", VERSIONS)},
    {LOAD_BY("batches upsert a partition", PLAIN_ODBC, .batch = "day", .partition = "site=7")},
    {LOAD_BY("a window overwrites", ACROSS_ENGINES | FROM_POSTGRES, OVERWRITE,
             .range = "@d1..@d9")},
    {LOAD_BY("an image into history", EACH_ENGINE, .capture = BY_IMAGE, BY_STAMP, HISTORY(DELETES),
             VERSIONS)},
    {LOAD_BY("a subscription appends", EACH_ENGINE, TRAIL_OF(BY_SUBSCRIPTION), .unpublished = true),
     .build = describe_the_publication, .work = publish_and_run},
    {LOAD_BY("the log appends", EACH_ENGINE | FROM_POSTGRES, TRAIL_OF(BY_LOG))},
    {LOAD_BY("the log upserts", ACROSS_ENGINES | FROM_POSTGRES | TO_SQLITE, .capture = BY_LOG)},
    {LOAD_BY("the host's rows append", EACH_ENGINE, .algorithm = INCLOAD_APPEND),
     .build = read_the_queue},
    {LOAD_BY("a transform rejects", EACH_ENGINE | NOT_TO_MARIADB, BY_STAMP),
     .build = tidy_under_control},
    {LOAD_BY("many rows replace", EACH_ENGINE, .algorithm = INCLOAD_REPLACE), .more_rows = 2500},
    {LOAD_BY("a dry run and a repair", EACH_ENGINE | NOT_TO_POSTGRES, .algorithm = INCLOAD_REPLACE),
     .work = try_and_then_repair},
    {LOAD_BY("a host opens and runs a job", EACH_ENGINE, BY_STAMP), .work = open_and_run_a_job,
     .makes_objects = true},
};

const size_t workload_count = COUNT_OF(workloads);

void workload_start(fixture *f, const workload *load, route taken)
{
    settings chosen = load->settings;
    chosen.columns = "name VARCHAR(20), op VARCHAR(4), day DATE, stamp @STAMP";
    chosen.definition = text_format("id INTEGER NOT NULL PRIMARY KEY, %s", chosen.columns);
    chosen.compare = chosen.compare ? chosen.compare : "id,name";
    fixture_start(f, taken, chosen);
}

void workload_begin_day(fixture *f, const workload *load, int day)
{
    const char *today = text_format("'@d%d', '@now-%d'", day + 1, 10 * (DAYS - day));
    database_run_with(f->source, days[day].statements, today);
    queue_send(f, days[day].messages);
    if (load->more_rows) {
        const char *cells = text_format("n + %d, 'more', 'I', %s", 100000 * (day + 1), today);
        step_fill(f, &(const step)FILL(load->more_rows, cells));
    }
    if (load->alteration && day == 1) {
        database_run(f->source, load->alteration);
    }
    fixture_set_time(f, load->times ? load->times[day] : text_format("@d%d", day + 1));
}

void workload_connect(fixture *f, const workload *load)
{
    if (load->makes_objects) {
        return;
    }
    fixture_restart(f);
    fixture_pipeline(f);
    incload_db_set_lock_timeout(f->target_db, LOCK_TIMEOUT);
    if (load->build) {
        load->build(f);
    }
}

incload_status workload_run(fixture *f, const workload *load)
{
    return load->work ? load->work(f) : incload_pipeline_run(f->pipeline, NULL, &last_error);
}

static const char *rows_if_any(fixture *f, const char *table, const char *columns)
{
    return database_has_table(f->target, table)
               ? list_join(rows_of_table(f->target, table, columns), "; ")
               : "";
}

const char *workload_result(fixture *f)
{
    return text_format("%s | %s | %s", rows_if_any(f, "loaded", f->settings.compare),
                       rows_if_any(f, "other", f->settings.compare),
                       rows_if_any(f, "incload_rejects", "row_key"));
}
