/* Comparing a target with its source, and mending it. */
#include "suites.h"

#include "support/changes.h"
#include "support/picture.h"
#include "support/queue.h"

#include <inttypes.h>

static const char *const differences[] = {[INCLOAD_ROWS_MISSING] = "missing",
                                          [INCLOAD_ROWS_EXTRA] = "extra",
                                          [INCLOAD_ROWS_DIFFERING] = "differing"};

typedef struct findings {
    list keys;
    uint64_t counts[COUNT_OF(differences)];
} findings;

static void note_key(void *context, incload_count difference, size_t count,
                     const char *const *names, const char *const *values)
{
    findings *found = context;
    EXPECT(difference >= INCLOAD_ROWS_MISSING && difference <= INCLOAD_ROWS_DIFFERING);
    const char *key = differences[difference];
    for (size_t i = 0; i < count; i++) {
        key = text_format("%s %s=%s", key, names[i], values[i] ? values[i] : "NULL");
    }
    list_add(&found->keys, key);
    found->counts[difference]++;
}

typedef incload_status comparison(incload_pipeline *pipeline, incload_key_callback callback,
                                  void *context, incload_report **report, incload_error **error);

static void expect_findings(fixture *f, comparison *compare, const char *keys)
{
    findings found = {0};
    incload_report *report = NULL;
    expect_success(compare(fixture_pipeline(f), note_key, &found, &report, &last_error));
    f->report = keep_report(report);

    list expected = text_split(keys, "; ");
    list_sort(&expected);
    list_sort(&found.keys);
    expect_rows("the keys", found.keys, expected);
    for (incload_count each = INCLOAD_ROWS_MISSING; each <= INCLOAD_ROWS_DIFFERING; each++) {
        EXPECT(incload_report_get_rows(report, each) == found.counts[each]);
    }
    expect_no_stage(f);
}

static void step_verify(fixture *f, const step *self)
{
    fixture_pipeline(f);
    list before = take_picture(f);
    expect_findings(f, incload_pipeline_verify, self->text);
    expect_picture(f, before);
}

static void step_repair(fixture *f, const step *self)
{
    expect_findings(f, incload_pipeline_repair, self->text);
    expect_target(f, self->detail);
}

/* Rows without a key have none to list, so they are only counted. */
static void expect_totals(fixture *f, comparison *compare, const char *totals)
{
    incload_report *report = NULL;
    expect_success(compare(fixture_pipeline(f), NULL, NULL, &report, &last_error));
    f->report = keep_report(report);
    list actual = {0};
    for (incload_count each = INCLOAD_ROWS_MISSING; each <= INCLOAD_ROWS_DIFFERING; each++) {
        list_add(&actual, text_format("%s %" PRIu64, differences[each],
                                      incload_report_get_rows(report, each)));
    }
    expect_text("the report", list_join(actual, ", "), totals);
}

static void step_verify_rows(fixture *f, const step *self)
{
    expect_totals(f, incload_pipeline_verify, self->text);
}

static void step_repair_rows(fixture *f, const step *self)
{
    expect_totals(f, incload_pipeline_repair, self->text);
    expect_target(f, self->detail);
}

static void step_repair_refused(fixture *f, const step *self)
{
    list before = rows_of_table(f->target, "loaded", NULL);
    expect_failure(incload_pipeline_repair(fixture_pipeline(f), NULL, NULL, NULL, &last_error),
                   INCLOAD_ERROR_DATA, self->text);
    expect_rows("the target after a failure", rows_of_table(f->target, "loaded", NULL), before);
}

static void repair(fixture *f)
{
    expect_success(incload_pipeline_repair(fixture_pipeline(f), NULL, NULL, NULL, &last_error));
}

static void expect_no_verifying(fixture *f)
{
    expect_failure(incload_pipeline_verify(fixture_pipeline(f), NULL, NULL, NULL, &last_error),
                   INCLOAD_ERROR_USAGE, "");
}

static void find_three_among_many(fixture *f)
{
    static const char keys[] = "missing id=7; extra id=19999; differing id=12345";
    expect_findings(f, incload_pipeline_verify, "");
    database_run(f->target,
                 "DELETE FROM loaded WHERE id = 7;\nUPDATE loaded SET name = 'A' WHERE id = 12345");
    database_run(f->source, "DELETE FROM items WHERE id = 19999");
    expect_findings(f, incload_pipeline_verify, keys);
    expect_findings(f, incload_pipeline_repair, keys);
    expect_copy_of_items(f);
}

/* Keys are written as in "missing id=1; extra id=2". */
#define VERIFY(keys) STEP(step_verify, .text = (keys))
#define REPAIR(keys, rows) STEP(step_repair, .text = (keys), .detail = (rows))
#define TOTALS(missing, extra) "missing " #missing ", extra " #extra ", differing 0"
#define VERIFY_ROWS(missing, extra) STEP(step_verify_rows, .text = TOTALS(missing, extra))
#define REPAIR_ROWS(missing, extra, rows)                                                          \
    STEP(step_repair_rows, .text = TOTALS(missing, extra), .detail = (rows))
#define REPAIR_REFUSED(words) STEP(step_repair_refused, .text = (words))
#define NO_VERIFYING CALL(expect_no_verifying)
#define ONE_OF_EACH "missing id=4; extra id=1; differing id=2"

static const scenario for_changes[] = {
    {"a repair mends the target, and the capture goes on",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee; 4,dog"),
         LOAD_COPY,
         VERIFY(""),
         IN_TARGET("DELETE FROM loaded WHERE id = 4;\nUPDATE loaded SET name = 'x' WHERE id = 2"),
         REMOVE(1),
         VERIFY(ONE_OF_EACH),
         REPAIR(ONE_OF_EACH, "2,bee; 4,dog"),
         PUT("5,eel"),
         LOAD_COPY,
     }},
};

static const scenario scenarios[] = {
    {"it finds what a watermark cannot see, and leaves the mark",
     ALL_ROUTES,
     {.cursor = "stamp", .compare = "id,name"},
     {
         INSERT("1,ant,@01:00; 2,bee,@02:00; 3,cat,@10:00"),
         LOAD_COPY,
         VERIFY(""),
         LANE("none"),
         SOURCE_BECOMES("2,bat,@02:00; 3,cat,@10:00; 4,dog,@04:00"),
         VERIFY(ONE_OF_EACH),
         INSERT("5,eel,@15:00"),
         REPAIR(ONE_OF_EACH "; missing id=5", "2,bat; 3,cat; 4,dog; 5,eel"),
         COUNTS("inserted 2, updated 1, deleted 1"),
         MARK("@10:00"),
         VERIFY(""),
         LOAD_NOTHING,
     }},
    {"values of every type compare exactly",
     ALL_PAIRS,
     {.columns = "name VARCHAR(9), yes BOOLEAN, price DECIMAL(12,6), ratio DOUBLE PRECISION,"
                 " day DATE, stamp @STAMP, instant @ZONED, bytes @BLOB"},
     {
         FILL(9, "n, '订😀', TRUE, 1.5, 0.1, '@d1', '@10:00.5', '@10:00', NULL"),
         INSERT("10,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0x00ff; 11,'',0,0,1e+30,NULL,NULL,NULL,0x"),
         LOAD_COPY,
         VERIFY(""),
         LANE("none"),
         IN_SOURCE("UPDATE items SET name = name || ' ' WHERE id = 1;\n"
                   "UPDATE items SET yes = FALSE WHERE id = 2;\n"
                   "UPDATE items SET price = 1.500001 WHERE id = 3;\n"
                   "UPDATE items SET ratio = 0.10000000000000002 WHERE id = 4;\n"
                   "UPDATE items SET stamp = '@10:00.500001' WHERE id = 5;\n"
                   "UPDATE items SET name = '' WHERE id = 10"),
         VERIFY("differing id=1; differing id=2; differing id=3; differing id=4; differing id=5;"
                " differing id=10"),
     }},
    {"a target with other types is still equal",
     ALL_PAIRS,
     {.columns = "amount INTEGER, price DECIMAL(6,1), day DATE, note VARCHAR(9)"},
     {TARGET_TABLE("id BIGINT PRIMARY KEY, amount DECIMAL(12,2), price DECIMAL(12,4), day @STAMP,"
                   " own INTEGER DEFAULT 7",
                   ""),
      INSERT("1,5,1.5,@d1,skipped"), CALL(fixture_load), VERIFY("")}},
    {"values that change places are found",
     EACH_ENGINE,
     {.columns = "a VARCHAR(9), b VARCHAR(9)"},
     {INSERT("1,x,y; 2,y,x; 3,ab,c; 4,NULL,z"), LOAD_COPY,
      SOURCE_BECOMES("1,y,x; 2,x,y; 3,ab,c; 4,NULL,z"), VERIFY("differing id=1; differing id=2"),
      SOURCE_BECOMES("1,x,y; 2,y,x; 3,a,bc; 4,z,NULL"), VERIFY("differing id=3; differing id=4")}},
    {"numbers and times that PostgreSQL hashes alike differ",
     EACH_ENGINE | ONE_HANDLE | FROM_POSTGRES,
     {.columns = "price NUMERIC(10,2), amount BIGINT, stamp @STAMP"},
     {
         INSERT("1,5,1,2000-01-01 00:00:00.000001; 2,6,2,NULL"),
         LOAD_COPY,
         IN_SOURCE("UPDATE items SET price = -5 WHERE id = 1"),
         VERIFY("differing id=1"),
         IN_SOURCE("UPDATE items SET price = 5, amount = 4294967296 WHERE id = 1"),
         VERIFY("differing id=1"),
         IN_SOURCE(
             "UPDATE items SET amount = 1, stamp = '2000-01-01 01:11:34.967297' WHERE id = 1"),
         VERIFY("differing id=1"),
         IN_SOURCE("UPDATE items SET stamp = '2000-01-01 01:11:34.967296' WHERE id = 1"),
         VERIFY("differing id=1"),
         SOURCE_BECOMES("1,5,2,2000-01-01 00:00:00.000001; 2,6,1,NULL"),
         VERIFY("differing id=1; differing id=2"),
         SOURCE_BECOMES("1,6,2,NULL; 2,5,1,2000-01-01 00:00:00.000001"),
         VERIFY("differing id=1; differing id=2"),
     }},
    {"text in SQLite's numeric column keeps its zeros",
     EACH_ENGINE | ONE_HANDLE | FROM_SQLITE,
     {.columns = "version NUMERIC"},
     {INSERT("1,1.1.0"), CALL(fixture_load), VERIFY(""), SOURCE_BECOMES("1,1.1.00"),
      VERIFY("differing id=1")}},
    {"a key that the target has twice is extra, and a repair leaves it once",
     EACH_ENGINE,
     DEFAULTS,
     {TARGET_TABLE("id INTEGER, name VARCHAR(20)", ""), INSERT("1,ant; 2,bee"), LOAD_COPY,
      IN_TARGET("INSERT INTO loaded VALUES (1, 'ant')"), VERIFY("extra id=1"),
      REPAIR("extra id=1", "1,ant; 2,bee"), VERIFY("")}},
    {"a repair mends a row whose sequence has gone down",
     EACH_ENGINE,
     {.columns = "name VARCHAR(20), version INTEGER", .cursor = "version", .sequence = "version"},
     {INSERT("1,ant,5"), LOAD_COPY, SOURCE_BECOMES("1,asp,4"), REPAIR("differing id=1", "1,asp,4"),
      VERIFY("")}},
    {"a repaired row that returns to its old value is loaded",
     EACH_ENGINE,
     {.cursor = "stamp", .compare = "id,name"},
     {INSERT("1,ant,@10:00"), LOAD_COPY, RENAME(1, "asp"), REPAIR("differing id=1", "1,asp"),
      RENAME(1, "ant"), LOAD("1,ant")}},
    {"a key of two columns comes in its order",
     EACH_ENGINE,
     {.definition = "line INTEGER, code VARCHAR(8), amount INTEGER, PRIMARY KEY (code, line)"},
     {INSERT("1,a,10; 2,a,20"), LOAD_COPY, SOURCE_BECOMES("1,a,11; 2,b,20"),
      REPAIR("differing code=a line=1; extra code=a line=2; missing code=b line=2",
             "1,a,11; 2,b,20")}},
    {"an edit of the target is found, whatever the last snapshot was",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE},
     {
         INSERT("2,bee; 3,cat; 4,dog"),
         LOAD_COPY,
         IN_TARGET("UPDATE loaded SET id = 1 WHERE id = 4;\n"
                   "UPDATE loaded SET name = 'Bee' WHERE id = 2"),
         VERIFY(ONE_OF_EACH),
         RENAME(3, "cow"),
         REPAIR(ONE_OF_EACH "; differing id=3", "2,bee; 3,cow; 4,dog"),
         RENAME(3, "cat"),
         LOAD_COPY,
     }},
    {"without a key, whole rows are counted",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE, .keyless = true},
     {INSERT("1,ant; 1,ant; 2,NULL"), LOAD_COPY, VERIFY(""),
      SOURCE_BECOMES("1,ant; 2,NULL; 2,NULL"), VERIFY_ROWS(1, 1),
      REPAIR_ROWS(1, 1, "1,ant; 2,NULL; 2,NULL")}},
    {"append gains what is missing, and keeps the rest",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "id"},
     {INSERT("1,ant; 5000,bee"), LOAD_COPY, RENAME(1, "asp"),
      REPAIR_ROWS(1, 1, "1,ant; 1,asp; 5000,bee"), VERIFY_ROWS(0, 1)}},
    {"history is compared by its open versions",
     ALL_PAIRS,
     {HISTORY(INCREMENTAL)},
     {
         GIVEN("@d1", "1,ant; 2,ape; 3,cat"),
         GIVEN("@d2", "1,ant; 2,bee; 3,cat"),
         VERIFY(""),
         OFFER("@d3", "2,bat; 3,cat; 4,dog"),
         VERIFY(ONE_OF_EACH),
     }},
    {"a repair of history makes and closes versions",
     EACH_ENGINE,
     {HISTORY(DELETES), FLAGGED},
     {GIVEN("@d1", "1,ant,I; 2,bee,I"), OFFER("@d3", "2,bat,U; 3,cat,D; 4,dog,I"),
      REPAIR(ONE_OF_EACH, "1,ant,@d1,@d3; 2,bee,@d1,@d3; 2,bat,@d3,@end; 4,dog,@d3,@end"),
      VERIFY(""), AUDIT_PASSES}},
    {"a window is compared within its range",
     EACH_ENGINE,
     {OVERWRITE, .range = "@d2..@d4"},
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20), day DATE",
                      "0,before,@d1; 1,ant,@d2; 2,bee,@d3"),
         INSERT("2,bat,@d3; 4,dog,@d2; 5,after,@d4"),
         VERIFY(ONE_OF_EACH),
         REPAIR(ONE_OF_EACH, "0,before,@d1; 2,bat,@d3; 4,dog,@d2"),
     }},
    {"a repair keeps a row that has only left the window",
     EACH_ENGINE,
     {.window = "day", .range = "@d2..@d4", .compare = "id,name"},
     {INSERT("1,ant,@d2; 2,bee,@d3; 3,cat,@d3"), LOAD_COPY, SOURCE_BECOMES("1,ant,@d5; 3,cat,@d3"),
      CALL(repair), TARGET_HOLDS("1,ant; 3,cat")}},
    {"and leaves it an open version",
     EACH_ENGINE,
     {HISTORY(DELETES), .window = "day", .range = "@d2..@d4"},
     {GIVEN("@d6", "1,ant,@d2; 2,bee,@d3; 3,cat,@d3"), OFFER("@d7", "1,ant,@d5; 3,cat,@d3"),
      CALL(repair), CALL(expect_target_to_follow), AUDIT_PASSES}},
    {"a partition is compared with its own rows",
     EACH_ENGINE,
     {.partition = "site=1"},
     {
         INSERT("1,ant; 2,bee"),
         CALL(fixture_load),
         SWITCH_TO(.partition = "site=2", .compare = "site,id,name"),
         SOURCE_BECOMES("3,cat"),
         CALL(fixture_load),
         VERIFY(""),
         RENAME(3, "cow"),
         REPAIR("differing site=2 id=3", "1,1,ant; 1,2,bee; 2,3,cow"),
     }},
    {"a softly deleted row counts as absent",
     EACH_ENGINE,
     {SOFTLY},
     {INSERT("1,ant; 2,bee"), CALL(fixture_load), REMOVE(1),
      REPAIR("extra id=1", "1,ant,1; 2,bee,0"), VERIFY(""), INSERT("1,ant"),
      REPAIR("missing id=1", "1,ant,0; 2,bee,0")}},
    {"the source is seen through its filter, names and transform",
     EACH_ENGINE,
     {.filter = "id < 9",
      .choose = "id=code,name",
      .control[INCLOAD_COLUMN_UPDATED_AT] = "seen",
      .compare = "code,name"},
     {INSERT("1,ANT; 2,junk; 3,cat; 9,out"), TIDY, LOAD("1,ant; 3,cat"), VERIFY(""),
      RENAME(1, "Ant"), RENAME(3, "junk"), REPAIR("extra code=3", "1,ant")}},
    {"a repair keeps to the guards against deleting too much",
     EACH_ENGINE,
     {.delete_limit = 0.5},
     {
         INSERT("1,ant; 2,bee; 3,cat"),
         LOAD_COPY,
         SOURCE_BECOMES("3,cat"),
         VERIFY("extra id=1; extra id=2"),
         REPAIR_REFUSED("limit"),
         SWITCH_TO(.algorithm = INCLOAD_UPSERT),
         SOURCE_BECOMES(""),
         VERIFY("extra id=1; extra id=2; extra id=3"),
         REPAIR_REFUSED("empty"),
         ALLOW_EMPTY,
         REPAIR("extra id=1; extra id=2; extra id=3", ""),
     }},
    {"three rows among many",
     EACH_ENGINE,
     {.cursor = "id"},
     {FILL(20000, "n, 'a'"), CALL(fixture_load), CALL(find_three_among_many)}},
    {"the host's snapshot can be verified, and its deltas cannot",
     EACH_ENGINE,
     {.key = "id"},
     {HOST_ROWS(ID_AND_NAME), SEND("1,ant; 2,bee; 3,cat"), CALL(fixture_load), VERIFY(""), TAKEN(6),
      QUEUE_BECOMES("2,bat; 3,cat; 4,dog"), VERIFY(ONE_OF_EACH), TAKEN(3),
      REPAIR(ONE_OF_EACH, "2,bat; 3,cat; 4,dog"), HOST_DELTAS(ID_AND_NAME), NO_VERIFYING}},
    {"batches, audit trails and events cannot",
     EACH_ENGINE | FROM_SQLITE,
     {.batch = "day"},
     {
         GIVEN("@d1", "1,ant"),
         NO_VERIFYING,
         SWITCH_TO(EVENTS, .into = "events"),
         CALL(fixture_load),
         NO_VERIFYING,
         SWITCH_TO(AUDIT_TRAIL, .capture = BY_SUBSCRIPTION, .into = "trail"),
         CALL(fixture_load),
         NO_VERIFYING,
     }},
};

void add_verify_tests(void)
{
    add_group_by(BY_CHANGES, (group){GROUP("verify", for_changes)});
    add_group((group){GROUP("verify", scenarios)});
}
