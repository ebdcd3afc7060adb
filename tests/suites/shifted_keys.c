/* A key or a unique value that passes from one row to another, so that both have it for a while. */
#include "suites.h"

#include "support/changes.h"

static void log_whole_rows(fixture *f)
{
    if (f->settings.capture == BY_LOG) {
        database_run(f->source, "ALTER TABLE items REPLICA IDENTITY FULL");
    }
}

#define UNENFORCED_KEY                                                                             \
    .definition =                                                                                  \
        "place INTEGER PRIMARY KEY, id INTEGER NOT NULL, name VARCHAR(20), stamp @STAMP",          \
    .key = "id", .values = INCLOAD_VALUES_BOTH
#define START CALL(log_whole_rows), PUT("1,1,ant; 2,2,bee; 3,3,cat"), FOLLOWS
#define SHIFT IN_SOURCE("UPDATE items SET id = id + 1")
#define SHIFT_AND_SWAP                                                                             \
    SHIFT, LOAD("2,ant; 3,bee; 4,cat"), IN_SOURCE("UPDATE items SET id = 6 - id"),                 \
        LOAD("2,cat; 3,bee; 4,ant"), LOAD_NOTHING

static const scenario keys[] = {
    {"a deferrable key is shifted and swapped",
     EACH_ENGINE | FROM_POSTGRES,
     {.definition = "id INTEGER PRIMARY KEY DEFERRABLE, name VARCHAR(20), stamp @STAMP"},
     {CALL(log_whole_rows), PUT("1,ant; 2,bee; 3,cat"), FOLLOWS, SHIFT_AND_SWAP}},
    {"so is one that the table does not enforce",
     EACH_ENGINE | ONE_HANDLE,
     {UNENFORCED_KEY},
     {START, SHIFT_AND_SWAP}},
    {"a key's new row comes before its old one goes, and a brief row stays gone",
     EACH_ENGINE,
     {UNENFORCED_KEY},
     {
         START,
         PUT("4,1,asp; 5,2,brief; 6,9,brief"),
         IN_SOURCE("DELETE FROM items WHERE name IN ('ant', 'brief')"),
         LOAD("1,asp; 2,bee; 3,cat"),
     }},
    {"only the key that was given up is flagged",
     EACH_ENGINE,
     {UNENFORCED_KEY, SOFTLY},
     {START, SHIFT, LOAD("1,ant,1; 2,ant,0; 3,bee,0; 4,cat,0")}},
    {"a key passes to a row outside the filter",
     EACH_ENGINE,
     {UNENFORCED_KEY, .filter = "name <> 'ant'"},
     {CALL(log_whole_rows), PUT("1,1,ant; 2,2,bee; 3,3,cat"), LOAD("2,bee; 3,cat"), SHIFT,
      LOAD("3,bee; 4,cat")}},
    {"history closes only the key that was given up",
     EACH_ENGINE,
     {UNENFORCED_KEY, VERSIONS_BY(DELETES)},
     {
         AT("@d1"),
         START,
         SHIFT,
         AT("@d2"),
         LOAD("1,ant,@d1,@d2; 2,bee,@d1,@d2; 3,cat,@d1,@d2;"
              " 2,ant,@d2,@end; 3,bee,@d2,@end; 4,cat,@d2,@end"),
     }},
};

static void load_with_the_parts(fixture *f)
{
    settings parts = f->settings;
    parts.table = "parts";
    parts.into = "loaded_parts";
    incload_run *run = new_run(fixture_new_pipeline(f, parts));
    incload_run_add(run, fixture_pipeline(f));
    expect_success(incload_run_complete(run, &last_error));
    expect_copy_of_items(f);
    expect_copy(f->target, "loaded_parts", f->source, "parts");
}

#define PART_COLUMNS "id INTEGER PRIMARY KEY, item INTEGER, stamp @STAMP"

static const scenario unique_values[] = {
    {"a parent hands its unique value and its children to a new one, and goes",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20) UNIQUE, stamp @STAMP", ""),
         IN_TARGET("CREATE TABLE loaded_parts (" PART_COLUMNS
                   ", FOREIGN KEY (item) REFERENCES loaded (id))"),
         CALL(enforce_foreign_keys),
         IN_SOURCE("CREATE TABLE parts (" PART_COLUMNS ");\n"
                   "INSERT INTO parts VALUES (1, 1, '@now'), (2, 5, '@now')"),
         PUT("1,ant; 5,eel"),
         CALL(load_with_the_parts),
         RENAME(1, "old"),
         PUT("2,ant"),
         IN_SOURCE("UPDATE parts SET item = 2 WHERE item = 1"),
         REMOVE(1),
         CALL(load_with_the_parts),
     }},
};

void add_shifted_key_tests(void)
{
    add_group_by(BY_STREAMS, (group){GROUP("shifted keys", keys)});
    add_group_by(BY_STREAMS, (group){GROUP("shifted keys", unique_values)});
}
