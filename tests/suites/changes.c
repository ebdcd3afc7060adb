/* What the image, subscription and log captures have in common, under each strategy. */
#include "suites.h"

#include "support/administration.h"
#include "support/changes.h"
#include "support/processes.h"

#include <string.h>

/* The slot and its publication have the name that the host gave them. */
static void expect_only_names_of_the_librarys(fixture *f)
{
    list added = added_objects(f);
    EXPECT(added.count > 0);
    for (size_t i = 0; i < added.count; i++) {
        const char *name = added.items[i] + (added.items[i][0] == '!');
        if (strncmp(name, "incload_", strlen("incload_")) != 0 && strcmp(name, "feed") != 0) {
            fail("%s was installed in the source", added.items[i]);
        }
    }
}

static void remove_everything(fixture *f)
{
    uninstall(f);
    if (f->settings.capture == BY_SUBSCRIPTION) {
        expect_backlog(f, "");
        drop_set(f);
    }
}

static void speak_standard_sql_to_the_target(fixture *f)
{
    fixture_connect(f);
    incload_db_set_dialect(f->target_db, INCLOAD_DIALECT_GENERIC);
}

static void speak_standard_sql_to_the_source(fixture *f)
{
    fixture_connect(f);
    incload_db_set_dialect(f->source_db, INCLOAD_DIALECT_GENERIC);
}

static void write_as_the_application(fixture *f)
{
    database *clerk = database_add_login(f->source, "clerk", "SELECT, INSERT, UPDATE, DELETE");
    load_copy(f);
    database_run(database_join(clerk),
                 "INSERT INTO items VALUES (4, 'dog', '@now');\n"
                 "UPDATE items SET name = 'asp' WHERE id = 1;\n"
                 "UPDATE items SET id = 9 WHERE id = 2;\nDELETE FROM items WHERE id = 3");
}

/* SQLite's clock has only milliseconds, and changes at one time make one version. */
static void let_the_clock_move(fixture *f)
{
    (void)f;
    pause_for(3);
}

static void step_versions(fixture *f, const step *self)
{
    fixture_load(f);
    list names = database_query(f->target, "SELECT name FROM loaded ORDER BY id, valid_from").cells;
    expect_text("the versions", list_join(names, ", "), self->text);
    expect_a_clean_audit(f);
}

#define TICK CALL(let_the_clock_move)
#define VERSIONS(names) STEP(step_versions, .text = (names))
#define CHANGE_EACH_WAY RENAME(1, "asp"), REMOVE(2), PUT("4,dog")
#define AT_SITE(number)                                                                            \
    .partition = "site=" #number, .feed = "feed" #number, .compare = "site,id,name"

static const scenario upserts[] = {
    {"inserts, updates and deletes arrive",
     ALL_LANES | ADOPTED | TWO_HANDLES,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee; 3,cat"),
         LOAD_COPY,
         COUNTS("read 3, inserted 3"),
         CHANGE_EACH_WAY,
         LOAD("1,asp; 3,cat; 4,dog"),
         COUNTS("read 3, inserted 1, updated 1, deleted 1"),
         RESTART,
         LOAD_NOTHING,
         COUNTS("read 0"),
         LANE("none"),
         TARGET_SAYS("SELECT rows_inserted FROM incload_log", "3; 1"),
     }},
    {"a target that is spoken to in standard SQL",
     EACH_ENGINE,
     DEFAULTS,
     {CALL(speak_standard_sql_to_the_target), PUT("1,ant; 2,bee"), LOAD_COPY, CHANGE_EACH_WAY,
      LOAD("1,asp; 4,dog")}},
    {"a key changes, and two keys swap",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee"),
         LOAD_COPY,
         REKEY(1, 9),
         LOAD("2,bee; 9,ant"),
         REKEY(9, 0),
         REKEY(2, 9),
         REKEY(0, 2),
         LOAD("2,ant; 9,bee"),
         IN_SOURCE("UPDATE items SET id = id + 100"),
         LOAD("102,ant; 109,bee"),
     }},
    {"a key that is deleted and inserted again is present",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee; 3,cat"),
         LOAD_COPY,
         SOURCE_BECOMES("1,ant,@now; 2,bat,@now; 4,brief,@now"),
         REMOVE(4),
         LOAD("1,ant; 2,bat"),
         PUT("3,cat"),
         LOAD("1,ant; 2,bat; 3,cat"),
         REMOVE(1),
         PUT("1,again"),
         REMOVE(1),
         LOAD("2,bat; 3,cat"),
         LOAD_NOTHING,
     }},
    {"what was rolled back never arrives",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee"),
         LOAD_COPY,
         IN_SOURCE("BEGIN"),
         CHANGE_EACH_WAY,
         IN_SOURCE("ROLLBACK"),
         LOAD_NOTHING,
         IN_SOURCE("BEGIN"),
         PUT("3,cat"),
         IN_SOURCE("SAVEPOINT doubt"),
         CHANGE_EACH_WAY,
         IN_SOURCE("ROLLBACK TO SAVEPOINT doubt;\nCOMMIT"),
         LOAD("1,ant; 2,bee; 3,cat"),
     }},
    {"thousands of changes, several to a key",
     EACH_ENGINE,
     DEFAULTS,
     {
         LOAD(""),
         FILL(3000, "n, 'a', '@now'"),
         IN_SOURCE("UPDATE items SET name = 'b' WHERE id % 2 = 0;\n"
                   "DELETE FROM items WHERE id % 3 = 0;\n"
                   "UPDATE items SET name = 'c' WHERE id % 5 = 0"),
         LOAD_COPY,
         COUNTS("inserted 2000"),
     }},
    {"a soft delete keeps the values, and can be undone",
     EACH_ENGINE,
     {SOFTLY},
     {
         PUT("1,ant; 2,bee; 3,cat"),
         LOAD("1,ant,0; 2,bee,0; 3,cat,0"),
         CHANGE_EACH_WAY,
         REKEY(3, 9),
         LOAD("1,asp,0; 2,bee,1; 3,cat,1; 4,dog,0; 9,cat,0"),
         PUT("2,bee"),
         LOAD("1,asp,0; 2,bee,0; 3,cat,1; 4,dog,0; 9,cat,0"),
     }},
    {"deletes can be ignored",
     EACH_ENGINE,
     {.deletes = INCLOAD_DELETES_IGNORE},
     {PUT("1,ant; 2,bee"), LOAD_COPY, CHANGE_EACH_WAY, LOAD("1,asp; 2,bee; 4,dog")}},
    {"a delete reaches a target whose columns are NOT NULL",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL, stamp @STAMP NOT NULL",
                      ""),
         PUT("1,ant; 2,bee"),
         LOAD_COPY,
         CHANGE_EACH_WAY,
         LOAD("1,asp; 4,dog"),
     }},
    {"the limit caps deletes, and they are kept for later",
     EACH_ENGINE,
     {.delete_limit = 0.5},
     {
         PUT("1,ant; 2,bee; 3,cat"),
         LOAD_COPY,
         SOURCE_BECOMES(""),
         REFUSED(INCLOAD_ERROR_DATA, "limit"),
         GO_ON_WITH(.algorithm = INCLOAD_UPSERT),
         LOAD(""),
         PUT("4,dog"),
         LOAD("4,dog"),
     }},
    {"a first load deletes nothing, and a refresh does",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20), stamp @STAMP",
                      "1,old,NULL; 7,stray,NULL"),
         PUT("1,ant; 2,bee"),
         LOAD("1,ant; 2,bee; 7,stray"),
         CHANGE_EACH_WAY,
         REFRESH,
         LOAD("1,asp; 4,dog"),
         LOAD_NOTHING,
         REMOVE(4),
         LOAD("1,asp"),
     }},
    {"a first load deletes absent keys when asked",
     EACH_ENGINE,
     {.delete_absent = true},
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20), stamp @STAMP", "7,stray,NULL"),
         PUT("1,ant; 2,bee"),
         LOAD_COPY,
         PUT("3,cat"),
         LOAD_COPY,
     }},
    {"an emptied or dropped target is loaded in full",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee; 3,cat"),
         LOAD_COPY,
         IN_TARGET("DELETE FROM loaded"),
         LOAD_COPY,
         IN_TARGET("DROP TABLE loaded"),
         CHANGE_EACH_WAY,
         LOAD_COPY,
         REMOVE(3),
         LOAD_COPY,
     }},
    {"rows enter and leave a filter, under new names",
     EACH_ENGINE | ONE_HANDLE,
     {.filter = "name <> 'draft'", .choose = "id=code,name=label", .compare = "code,label"},
     {
         PUT("1,ant; 2,draft; 3,cat; 4,draft"),
         LOAD("1,ant; 3,cat"),
         RENAME(1, "draft"),
         RENAME(2, "bee"),
         REMOVE(4),
         PUT("5,draft; 6,NULL"),
         LOAD("2,bee; 3,cat"),
         REMOVE(3),
         LOAD("2,bee"),
     }},
    {"a flag deletes",
     EACH_ENGINE,
     {.delete_flag = "name=gone"},
     {
         PUT("1,ant; 2,gone; 3,cat"),
         LOAD("1,ant; 3,cat"),
         RENAME(1, "Gone"),
         RENAME(2, "bee"),
         LOAD("2,bee; 3,cat"),
     }},
    {"each partition has its own changes, and its own reload",
     EACH_ENGINE,
     {AT_SITE(1)},
     {
         PUT("1,ant; 2,bee"),
         LOAD("1,1,ant; 1,2,bee"),
         GO_ON_WITH(AT_SITE(2)),
         LOAD("1,1,ant; 1,2,bee; 2,1,ant; 2,2,bee"),
         CHANGE_EACH_WAY,
         LOAD("1,1,ant; 1,2,bee; 2,1,asp; 2,4,dog"),
         REFRESH,
         LOAD_NOTHING,
         GO_ON_WITH(AT_SITE(1)),
         LOAD("1,1,asp; 1,4,dog; 2,1,asp; 2,4,dog"),
     }},
    {"a row moves out of a partition and into it",
     EACH_ENGINE,
     {.columns = "name VARCHAR(20), site INTEGER, stamp @STAMP", AT_SITE(1)},
     {
         PUT("1,ant,1; 2,bee,2; 3,cat,1; 4,dog,1"),
         LOAD("1,1,ant; 1,3,cat; 1,4,dog"),
         IN_SOURCE("UPDATE items SET site = 3 - site WHERE id < 3"),
         REMOVE(3),
         LOAD("1,2,bee; 1,4,dog"),
     }},
    {"a generated column",
     EACH_ENGINE,
     {.columns =
          "name VARCHAR(20), stamp @STAMP, loud VARCHAR(20) GENERATED ALWAYS AS (upper(name)) STORED",
      .compare = "id,loud"},
     {
         IN_SOURCE("INSERT INTO items (id, name, stamp) VALUES (1, 'ant', '@now')"),
         LOAD("1,ANT"),
         RENAME(1, "asp"),
         IN_SOURCE("INSERT INTO items (id, name, stamp) VALUES (2, 'bee', '@now')"),
         LOAD("1,ASP; 2,BEE"),
     }},
    {"the application needs no new grant",
     EACH_ENGINE | NOT_FROM_SQLITE,
     DEFAULTS,
     {PUT("1,ant; 2,bee; 3,cat"), CALL(write_as_the_application), LOAD("1,asp; 4,dog; 9,bee")}},
    {"uninstalling leaves nothing, and a later run reloads",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee"),
         NOTE_OBJECTS,
         LOAD_COPY,
         PUT("3,cat"),
         LOAD_COPY,
         CALL(expect_only_names_of_the_librarys),
         CALL(remove_everything),
         NOTHING_ADDED,
         UNINSTALL,
         CHANGE_EACH_WAY,
         TARGET_HOLDS("1,ant; 2,bee; 3,cat"),
         PUBLISH_IF_SUBSCRIBING,
         LOAD("1,asp; 3,cat; 4,dog"),
         REMOVE(3),
         LOAD("1,asp; 4,dog"),
     }},
};

static const scenario trails[] = {
    {"each change is appended once",
     ALL_PAIRS | ONE_HANDLE,
     {AUDIT_TRAIL},
     {
         PUT("1,ant; 2,bee"),
         TRAIL("1: S ant; 2: S bee"),
         CHANGE_EACH_WAY,
         TRAIL("1: S ant, U asp; 2: S bee, D; 4: I dog"),
         LOAD_NOTHING,
         RENAME(1, "ant"),
         PUT("2,bee"),
         REKEY(4, 9),
         TRAIL("1: S ant, U asp, U ant; 2: S bee, D, I bee; 4: I dog, D; 9: I dog"),
         TARGET_SAYS("SELECT id FROM loaded WHERE incload_changed_at IS NULL OR"
                     " incload_changed_at NOT BETWEEN '@now-600' AND '@now+600'",
                     ""),
     }},
    {"a reload is a T and then the rows",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {
         PUT("1,ant; 2,bee"),
         TRAIL("1: S ant; 2: S bee"),
         REMOVE(2),
         TRAIL("1: S ant; 2: S bee, D"),
         REFRESH,
         TRAIL("1: S ant, T, S ant; 2: S bee, D, T"),
         RENAME(1, "asp"),
         TRAIL("1: S ant, T, S ant, U asp; 2: S bee, D, T"),
     }},
    {"the target must have the operation, under any name",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {
         TARGET_TABLE("id INTEGER, name VARCHAR(20), op VARCHAR(1)", ""),
         PUT("1,ant"),
         REFUSED(ANY_FAILURE, "incload_operation"),
         GO_ON_WITH(AUDIT_TRAIL, .choose = "id,name,incload_operation=op", .compare = "id,op"),
         LOAD("1,S"),
         REMOVE(1),
         LOAD("1,S; 1,D"),
     }},
};

static const scenario histories[] = {
    {"a run's net change is dated at its as-of",
     EACH_ENGINE | ONE_HANDLE,
     {VERSIONS_BY(DELETES)},
     {
         PUT("1,ant; 2,bee; 3,cat"),
         AT("@d1"),
         LOAD("1,ant,@d1,@end; 2,bee,@d1,@end; 3,cat,@d1,@end"),
         RENAME(1, "brief"),
         CHANGE_EACH_WAY,
         RENAME(3, "brief"),
         RENAME(3, "cat"),
         AT("@d2"),
         LOAD("1,ant,@d1,@d2; 1,asp,@d2,@end; 2,bee,@d1,@d2; 3,cat,@d1,@end; 4,dog,@d2,@end"),
         REKEY(3, 2),
         AT("@d3"),
         LOAD("1,ant,@d1,@d2; 1,asp,@d2,@end; 2,bee,@d1,@d2; 2,cat,@d3,@end; 3,cat,@d1,@d3;"
              "4,dog,@d2,@end"),
         AUDIT_PASSES,
     }},
    {"a reload closes the keys that are gone",
     EACH_ENGINE,
     {VERSIONS_BY(DELETES)},
     {
         PUT("1,ant; 2,bee; 3,cat"),
         AT("@d1"),
         FOLLOWS,
         CHANGE_EACH_WAY,
         AT("@d2"),
         REFRESH,
         LOAD("1,ant,@d1,@d2; 1,asp,@d2,@end; 2,bee,@d1,@d2; 3,cat,@d1,@end; 4,dog,@d2,@end"),
     }},
    {"history-incremental ignores deletes",
     EACH_ENGINE,
     {VERSIONS_BY(INCREMENTAL)},
     {
         PUT("1,ant; 2,bee"),
         AT("@d1"),
         LOAD("1,ant,@d1,@end; 2,bee,@d1,@end"),
         CHANGE_EACH_WAY,
         AT("@d2"),
         LOAD("1,ant,@d1,@d2; 1,asp,@d2,@end; 2,bee,@d1,@end; 4,dog,@d2,@end"),
     }},
};

static const scenario streams[] = {
    {"a trail has every change between two runs",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {
         PUT("1,a"),
         TRAIL("1: S a"),
         RENAME(1, "b"),
         IN_SOURCE("BEGIN"),
         RENAME(1, "a"),
         RENAME(1, "b"),
         REKEY(1, 2),
         REKEY(2, 1),
         IN_SOURCE("COMMIT"),
         TRAIL("1: S a, U b, U a, U b, D, I b; 2: I b, D"),
     }},
    {"history-events dates every change",
     EACH_ENGINE,
     {HISTORY(EVENTS), .time_column = "incload_changed_at"},
     {
         PUT("1,a; 2,x"),
         VERSIONS("a, x"),
         TICK,
         RENAME(1, "b"),
         TICK,
         RENAME(1, "a"),
         REMOVE(2),
         VERSIONS("a, b, a, x"),
         TARGET_SAYS("SELECT id, name FROM loaded WHERE valid_to >= '@end'", "1,a"),
         TICK,
         PUT("2,x"),
         VERSIONS("a, b, a, x, x"),
     }},
    {"the last of a transaction's changes stays open",
     EACH_ENGINE,
     {HISTORY(DELETES), .time_column = "incload_changed_at"},
     {
         PUT("1,a; 2,x"),
         FOLLOWS,
         TICK,
         IN_SOURCE("BEGIN"),
         RENAME(1, "z"),
         RENAME(1, "b"),
         REMOVE(2),
         PUT("2,y"),
         IN_SOURCE("COMMIT"),
         FOLLOWS,
         AUDIT_PASSES,
     }},
};

#define SENSELESS(words, ...) GO_ON_WITH(__VA_ARGS__), REFUSED(INCLOAD_ERROR_USAGE, words)

static const scenario refusals[] = {
    {"senseless pairings install nothing",
     EACH_ENGINE | FROM_POSTGRES,
     DEFAULTS,
     {
         PUBLISH_IF_SUBSCRIBING,
         NOTE_OBJECTS,
         SENSELESS("snapshot", .algorithm = INCLOAD_REPLACE),
         SENSELESS("snapshot", HISTORY(FULL)),
         SENSELESS("snapshot", HISTORY(FULL_DELETES)),
         SENSELESS("window", .algorithm = INCLOAD_OVERWRITE),
         SENSELESS("sequence", .sequence = "stamp"),
         SENSELESS("query", .query = "SELECT * FROM items", .key = "id"),
         NOTHING_ADDED,
     }},
    {"the generic dialect cannot capture changes",
     EACH_ENGINE | FROM_POSTGRES,
     DEFAULTS,
     {CALL(speak_standard_sql_to_the_source), REFUSED(INCLOAD_ERROR_UNSUPPORTED, "")}},
};

void add_change_tests(void)
{
    add_group_by(BY_CHANGES, (group){GROUP("changes, upsert", upserts)});
    add_group_by(BY_CHANGES, (group){GROUP("changes, append", trails)});
    add_group_by(BY_CHANGES, (group){GROUP("changes, history", histories)});
    add_group_by(BY_STREAMS, (group){GROUP("changes", streams)});
    add_group_by(BY_CHANGES, (group){GROUP("changes", refusals)});
}
