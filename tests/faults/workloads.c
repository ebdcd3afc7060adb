#include "workloads.h"

#include "inbox.h"

#include "support/administration.h"
#include "support/changes.h"
#include "support/queue.h"
#include "support/shorthand.h"

#include "build.h"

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

static int present_day;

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

/* A later load attaches its source only if that holds up no writer. */
static void let_writers_pass(fixture *f, int day)
{
    if (day == 0) {
        database_allow_writes_during_reads(f->source);
    }
}

static void load_in_ranges(fixture *f)
{
    incload_pipeline_set_resumable_from(f->pipeline, 1);
}

static void cancel_at_third_row(void *control, const char *target, incload_step at, uint64_t rows,
                                uint64_t total)
{
    (void)target, (void)total;
    if (at == INCLOAD_STEP_EXTRACT && rows >= 3) {
        incload_control_cancel(*(incload_control **)control);
    }
}

/* Two rows are saved, and then one of them changes and the other goes. */
static void break_off_the_first_load(fixture *f, int day)
{
    static incload_control *control;
    if (day == 0) {
        control = attach_control(f);
        incload_control_set_progress(control, cancel_at_third_row, &control);
        expect_failure(incload_pipeline_run(f->pipeline, NULL, &last_error),
                       INCLOAD_ERROR_CANCELLED, "");
        EXPECT(text_mentions(list_join(database_list_tables(f->target), " "), "incload_draft"));
        f->pipeline = NULL;
        fixture_pipeline(f);
        load_in_ranges(f);
        database_run(f->source,
                     "UPDATE items SET name = 'bug', stamp = '@now-25' WHERE id = 2;\n"
                     "DELETE FROM items WHERE id = 1");
    }
}

static void read_over_three_connections(fixture *f)
{
    incload_pipeline_set_source_connections(f->pipeline, 3);
}

static void call_the_procedure(fixture *f)
{
    step_calling(f, &(const step)CALLING("picked(:low)"));
}

static void create_the_procedure(fixture *f, int day)
{
    if (day == 0) {
        database_run_with(f->source,
                          f->route.source == &postgres
                              ? "CREATE FUNCTION picked(since @STAMP) RETURNS SETOF items"
                                " LANGUAGE sql AS $$ # $$"
                              : "CREATE PROCEDURE picked(since @STAMP) #",
                          "SELECT * FROM items WHERE stamp >= since");
    }
}

static const settings notes_by_watermark = {
    .table = "notes", .choose = "item=id", .cursor = "stamp"};
static const settings notes_by_image = {
    .table = "notes", .choose = "item=id", .cursor = "stamp", .capture = BY_IMAGE};

/* Only its note tells a watermark that the first row has changed. */
static void write_notes(fixture *f, int day)
{
    static const char *const statements[DAYS] = {
        "CREATE TABLE notes (id INTEGER PRIMARY KEY, item INTEGER, stamp @STAMP);\n"
        "INSERT INTO notes VALUES (1, 3, '@now-30');\n"
        "UPDATE items SET stamp = '" LONG_AGO "' WHERE id = 1",
        "INSERT INTO notes VALUES (2, 1, '@now-20');\nUPDATE items SET name = 'elk' WHERE id = 1",
        "DELETE FROM notes WHERE id = 1"};
    database_run(f->source, statements[day]);
}

static void load_the_second_day(fixture *f, int day)
{
    if (day == 1) {
        run_pipeline(f->pipeline);
    }
}

static incload_status rewind_the_second_day(fixture *f)
{
    return incload_pipeline_rewind(f->pipeline, expand(f->target, "@d2"), NULL, &last_error);
}

static incload_status remove_the_capture(fixture *f)
{
    return incload_pipeline_uninstall(f->pipeline, &last_error);
}

#define VERSIONS .compare = "id,name,valid_from,valid_to"
#define TRAIL_OF(kind) .capture = (kind), AUDIT_TRAIL, .compare = "id,name,incload_operation"
#define BY_STAMP .cursor = "stamp"
#define OP_DELETES .delete_flag = "op=D"
#define IN_RANGES .build = load_in_ranges, .only_day = 1, .calls = "incload_draft"
#define REWINDS .prepare = load_the_second_day, .work = rewind_the_second_day, .only_day = 2
#define UNINSTALLS .work = remove_the_capture, .uninstalls = true, .only_day = 2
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
     .makes_objects = true, .connects = true},
    {LOAD_BY("a file is attached", EACH_ENGINE | TO_SQLITE, BY_STAMP), .only_day = 1,
     .calls = "ATTACH"},
    {LOAD_BY("long rows are read ahead", EACH_ENGINE | TO_SQLITE, .key = "id",
             .query = "SELECT id, name, id / 2.0 AS half, zeroblob(600000) AS bytes FROM items"),
     .only_day = 1, .calls = "pthread_create"},
    {LOAD_BY("long rows are read ahead", ACROSS_ENGINES | FROM_POSTGRES | TO_MARIADB, .key = "id",
             .query = "SELECT id, name, repeat(name, 200000) AS words FROM items"),
     .only_day = 1, .calls = HAVE_LIBPQ ? "pthread_create" : NULL},
    {LOAD_BY("a first load goes by ranges", EACH_ENGINE, BY_STAMP, .filter = "id > 0"), IN_RANGES},
    {LOAD_BY("a first load is resumed", EACH_ENGINE, BY_STAMP, .filter = "id > 0"), IN_RANGES,
     .prepare = break_off_the_first_load},
    {LOAD_BY("a first load starts over", ACROSS_ENGINES | FROM_MARIADB | TO_SQLITE,
             .algorithm = INCLOAD_REPLACE),
     IN_RANGES, .prepare = break_off_the_first_load},
    {LOAD_BY("three connections read", ACROSS_ENGINES | FROM_POSTGRES | TO_SQLITE,
             .algorithm = INCLOAD_REPLACE),
     .build = read_over_three_connections, .only_day = 1, .calls = HAVE_LIBPQ ? "ctid <" : NULL},
    {LOAD_BY("the host reads a watermark's rows", ACROSS_ENGINES | FROM_MARIADB | TO_SQLITE,
             BY_STAMP),
     .build = inbox_attach, .work = inbox_fetch, .result = inbox_rows, .makes_objects = true},
    {LOAD_BY("the host reads the log", ACROSS_ENGINES | FROM_POSTGRES | TO_SQLITE,
             .capture = BY_LOG),
     .build = inbox_attach, .work = inbox_fetch, .result = inbox_rows, .makes_objects = true},
    {LOAD_BY("a procedure upserts", ACROSS_ENGINES | NOT_FROM_SQLITE | TO_SQLITE, BY_STAMP,
             .key = "id"),
     .build = call_the_procedure, .prepare = create_the_procedure},
    {LOAD_BY("a watermark follows a related table", EACH_ENGINE, BY_STAMP,
             .related = &notes_by_watermark),
     .prepare = write_notes, .only_day = 2, .calls = "notes"},
    {LOAD_BY("an image follows a related image", EACH_ENGINE | TO_SQLITE, .capture = BY_IMAGE,
             BY_STAMP, .related = &notes_by_image),
     .prepare = write_notes, .calls = "notes"},
    {LOAD_BY("events are rewound", EACH_ENGINE, HISTORY(EVENTS), BY_STAMP, OP_DELETES,
             .time_column = "day", VERSIONS),
     REWINDS},
    {LOAD_BY("batches are rewound", EACH_ENGINE | TO_SQLITE, .batch = "day"), REWINDS},
    {LOAD_BY("an image is uninstalled", EACH_ENGINE, .capture = BY_IMAGE, BY_STAMP), UNINSTALLS,
     .calls = "DROP"},
    {LOAD_BY("a subscription is uninstalled", EACH_ENGINE, .capture = BY_SUBSCRIPTION), UNINSTALLS,
     .calls = "DELETE"},
    {LOAD_BY("the log is uninstalled", EACH_ENGINE | FROM_POSTGRES, .capture = BY_LOG), UNINSTALLS,
     .calls = "DROP"},
    {LOAD_BY("a snapshot is compared in an attached file", EACH_ENGINE | TO_SQLITE, OP_DELETES,
             .delete_absent = true),
     .prepare = let_writers_pass, .calls = "ATTACH"},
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
    present_day = day;
    if (load->prepare) {
        load->prepare(f, day);
    }
}

void workload_connect(fixture *f, const workload *load)
{
    if (load->connects) {
        return;
    }
    fixture_restart(f);
    fixture_pipeline(f);
    incload_db_set_lock_timeout(f->target_db, LOCK_TIMEOUT);
    if (load->build) {
        load->build(f);
    }
}

bool workload_works_on(const workload *load, int day)
{
    return !load->only_day || load->only_day == day + 1;
}

incload_status workload_run(fixture *f, const workload *load)
{
    return load->work && workload_works_on(load, present_day)
               ? load->work(f)
               : incload_pipeline_run(f->pipeline, NULL, &last_error);
}

static const char *rows_if_any(fixture *f, const char *table, const char *columns)
{
    return database_has_table(f->target, table)
               ? list_join(rows_of_table(f->target, table, columns), "; ")
               : "";
}

const char *workload_result(fixture *f, const workload *load)
{
    if (load->result) {
        return load->result(f);
    }
    return text_format("%s | %s | %s", rows_if_any(f, "loaded", f->settings.compare),
                       rows_if_any(f, "other", f->settings.compare),
                       rows_if_any(f, "incload_rejects", "row_key"));
}
