/* Loads between SQLite files, in which the target attaches the source. */
#include "suites.h"

#include "build.h"

static void commit_to_the_file_after_its_snapshot(fixture *f)
{
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_BEGIN);
    rows_insert(f->source, "items", "2,late");
    expect_success(run_on_after(run, INCLOAD_STEP_BEGIN));
    f->report = incload_run_get_report(run, f->pipeline);
}

static void load_and_analyze(fixture *f)
{
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_MERGE);
    expect_success(incload_run_execute(run, "ANALYZE", &last_error));
    expect_success(run_on_after(run, INCLOAD_STEP_MERGE));
}

#define BETWEEN_FILES (EACH_ENGINE | TO_SQLITE)
#define REPLACING .algorithm = INCLOAD_REPLACE
#define NOT_ATTACHED LANE(HAVE_SQLITE ? "sqlite" : "odbc")
#define RESPELL_THE_KEY INSERT("a,ant"), LOAD("a,ant"), SOURCE_BECOMES("A,ant"), LOAD("A,ant")

static const scenario scenarios[] = {
    {"it is read in the run's snapshot",
     BETWEEN_FILES,
     {REPLACING},
     {INSERT("1,ant"), CALL(commit_to_the_file_after_its_snapshot), LANE("attach"),
      TARGET_HOLDS("1,ant"), LOAD_COPY}},
    {"one that names its own schema cannot be",
     BETWEEN_FILES,
     {REPLACING},
     {IN_SOURCE("CREATE VIEW names AS SELECT name FROM main.items"), INSERT("1,ant"), LOAD_COPY,
      NOT_ATTACHED}},
    {"later loads hold up no writer",
     BETWEEN_FILES,
     {.cursor = "stamp", .rollback_journal = true},
     {INSERT("1,ant,@d1 00:00:00"), LOAD_COPY, LANE("attach"), INSERT("2,bee,@d2 00:00:00"),
      LOAD_COPY, NOT_ATTACHED, IN_SOURCE("PRAGMA journal_mode = WAL"), INSERT("3,cat,@d3 00:00:00"),
      LOAD_COPY, LANE("attach")}},
    {"nor does a first load with deletes",
     BETWEEN_FILES,
     {FLAGGED, .rollback_journal = true},
     {INSERT("1,ant,I; 2,bee,D"), LOAD("1,ant,I"), NOT_ATTACHED}},
    {"the host's SQL in a later load does not meet it",
     BETWEEN_FILES,
     {REPLACING},
     {INSERT("1,ant"), LOAD_COPY, INSERT("2,bee"), CALL(load_and_analyze),
      TARGET_HOLDS("1,ant; 2,bee")}},
    {"a snapshot is compared in place",
     BETWEEN_FILES,
     {REPLACING},
     {INSERT("1,ant; 2,bee; 3,cat; 4,NULL"), LOAD_COPY,
      SOURCE_BECOMES("1,ant; 2,Bee; 4,NULL; 5,eel"), LOAD_COPY, LANE("attach"),
      COUNTS("read 4, inserted 1, updated 1, deleted 1, unchanged 2")}},
    {"a key that ignores case changes its case",
     BETWEEN_FILES,
     {REPLACING, .definition = "id TEXT COLLATE NOCASE PRIMARY KEY, name TEXT"},
     {RESPELL_THE_KEY}},
    {"so does one whose index heeds it",
     BETWEEN_FILES,
     {REPLACING,
      .definition = "id TEXT COLLATE NOCASE, name TEXT, PRIMARY KEY (id COLLATE BINARY)"},
     {RESPELL_THE_KEY, LANE("attach")}},
    {"a number is not the text that it could be read from",
     BETWEEN_FILES,
     {REPLACING, .columns = "name"},
     {TARGET_TABLE("id INTEGER PRIMARY KEY, name", "1,'007'"),
      IN_SOURCE("DROP TABLE items;\n"
                "CREATE TABLE items (id INTEGER PRIMARY KEY, name NUMERIC)"),
      INSERT("1,7"), LOAD("1,7"), LANE("attach")}},
    {"keys that only the target's index takes for one are refused",
     BETWEEN_FILES,
     {.definition = "id TEXT PRIMARY KEY, name TEXT"},
     {TARGET_TABLE("id TEXT, name TEXT, PRIMARY KEY (id COLLATE NOCASE)", "a,ant"), INSERT("A,asp"),
      REFUSED(INCLOAD_ERROR_DATA, "loaded|UNIQUE")}},
};

void add_attached_tests(void)
{
    add_group((group){GROUP("attached files", scenarios)});
}
