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
#define DEFERRABLE_KEY                                                                             \
    .definition = "id INTEGER PRIMARY KEY DEFERRABLE, name VARCHAR(20), stamp @STAMP"
#define THREE_ROWS CALL(log_whole_rows), PUT("1,ant; 2,bee; 3,cat"), FOLLOWS
#define SHIFT IN_SOURCE("UPDATE items SET id = id + 1")
#define SHIFT_AND_SWAP                                                                             \
    SHIFT, LOAD("2,ant; 3,bee; 4,cat"), IN_SOURCE("UPDATE items SET id = 6 - id"),                 \
        LOAD("2,cat; 3,bee; 4,ant"), LOAD_NOTHING

static const scenario keys[] = {
    {"a deferrable key is shifted and swapped",
     EACH_ENGINE | FROM_POSTGRES,
     {DEFERRABLE_KEY},
     {THREE_ROWS, SHIFT_AND_SWAP}},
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

static void shift_many_rows(fixture *f)
{
    database_run(f->source, "INSERT INTO items SELECT n, n FROM generate_series(1, 3000) n");
    load_and_follow(f);
    database_run(f->source,
                 "BEGIN;\nUPDATE items SET id = id + 1;\nUPDATE items SET id = id + 1;\nCOMMIT");
    fixture_load(f);
    expect_query(
        f->target,
        "SELECT incload_operation, id - name::int, count(*) FROM (SELECT DISTINCT ON (id) *"
        " FROM loaded ORDER BY id, incload_order DESC) last WHERE id > 2 GROUP BY 1, 2",
        "I,2,3000");
}

static const scenario logged_keys[] = {
    {"a trail has a key's old row go before its new one comes",
     ALL_PAIRS,
     {DEFERRABLE_KEY, AUDIT_TRAIL},
     {THREE_ROWS, SHIFT, TRAIL("1: S ant, D; 2: S bee, D, I ant; 3: S cat, D, I bee; 4: I cat")}},
    {"so it has where the table does not enforce the key",
     EACH_ENGINE,
     {UNENFORCED_KEY, AUDIT_TRAIL},
     {START, IN_SOURCE("UPDATE items SET id = 4 - id"),
      TRAIL("1: S ant, D, I cat; 2: S bee, U bee; 3: S cat, D, I ant")}},
    {"a transaction's other statements keep their order",
     EACH_ENGINE,
     {DEFERRABLE_KEY, AUDIT_TRAIL},
     {THREE_ROWS,
      IN_SOURCE(
          "BEGIN;\nUPDATE items SET id = id + 1;\nUPDATE items SET name = 'asp' WHERE id = 2;\n"
          "UPDATE items SET id = 9 WHERE id = 4;\nDELETE FROM items WHERE id = 9;\n"
          "INSERT INTO items VALUES (7, 'eel');\nTRUNCATE items;\nCOMMIT"),
      TRAIL("1: S ant, D, T; 2: S bee, D, I ant, U asp, T; 3: S cat, D, I bee, T;"
            " 4: I cat, D, T; 7: I eel, T; 9: I cat, D, T")}},
    {"a deferred key's new row is inserted before its old one is deleted",
     EACH_ENGINE,
     {DEFERRABLE_KEY, AUDIT_TRAIL},
     {THREE_ROWS,
      IN_SOURCE("BEGIN;\nSET CONSTRAINTS ALL DEFERRED;\nINSERT INTO items VALUES (1, 'asp');\n"
                "DELETE FROM items WHERE name = 'ant';\nCOMMIT"),
      TRAIL("1: S ant, D, I asp; 2: S bee; 3: S cat")}},
    {"many keys are shifted twice in a transaction",
     EACH_ENGINE,
     {DEFERRABLE_KEY, AUDIT_TRAIL},
     {CALL(log_whole_rows), CALL(shift_many_rows)}},
    {"a history has no gap where a key passes on",
     EACH_ENGINE,
     {DEFERRABLE_KEY, HISTORY(DELETES), .time_column = "incload_changed_at"},
     {THREE_ROWS, SHIFT, FOLLOWS,
      TARGET_SAYS("SELECT a.name, b.name FROM loaded a JOIN loaded b"
                  " ON a.id = b.id AND a.valid_to = b.valid_from",
                  "bee,ant; cat,bee")}},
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

#define UNIQUE_IN_TARGET(columns)                                                                  \
    TARGET_TABLE("id INTEGER PRIMARY KEY, " columns ", stamp @STAMP", "")
#define PARENTS_AND_PARTS(unique)                                                                  \
    UNIQUE_IN_TARGET(unique),                                                                      \
        IN_TARGET("CREATE TABLE loaded_parts (" PART_COLUMNS                                       \
                  ", FOREIGN KEY (item) REFERENCES loaded (id))"),                                 \
                                                                                                   \
        IN_SOURCE("CREATE TABLE parts (" PART_COLUMNS                                              \
                  ");\n"                                                                           \
                  "INSERT INTO parts VALUES (1, 1, '@now'), (2, 5, '@now')")
#define JOB CALL(load_with_the_parts)
#define HAND_OVER_THE_PARTS IN_SOURCE("UPDATE parts SET item = 2 WHERE item = 1")

static const scenario unique_values[] = {
    {"a parent hands its unique value and its children to a new one, and goes",
     EACH_ENGINE,
     DEFAULTS,
     {PARENTS_AND_PARTS("name VARCHAR(20) UNIQUE"), PUT("1,ant; 5,eel"), JOB, RENAME(1, "old"),
      PUT("2,ant"), HAND_OVER_THE_PARTS, REMOVE(1), JOB}},
    {"so it does with a value that it keeps to the end, and that cannot be NULL",
     EACH_ENGINE,
     DEFAULTS,
     {PARENTS_AND_PARTS("name VARCHAR(3) NOT NULL UNIQUE"), PUT("1,ant; 5,eel"), JOB, REMOVE(1),
      PUT("2,ant"), HAND_OVER_THE_PARTS, JOB}},
    {"a unique value passes between rows that stay, in either direction",
     EACH_ENGINE,
     DEFAULTS,
     {PARENTS_AND_PARTS("name VARCHAR(20) UNIQUE"), PUT("1,ant; 5,eel"), JOB, RENAME(1, "asp"),
      RENAME(5, "ant"), JOB, RENAME(5, "eel"), RENAME(1, "ant"), JOB, RENAME(5, "elk"),
      PUT("2,eel"), JOB}},
    {"rows swap unique values, or one gives its own up for NULL",
     EACH_ENGINE,
     DEFAULTS,
     {UNIQUE_IN_TARGET("name VARCHAR(20) UNIQUE"), PUT("1,ant; 2,bee; 3,cat"), LOAD_COPY,
      RENAME(1, "bee"), RENAME(2, "ant"), LOAD_COPY, COUNTS("updated 2"), RENAME(1, "cat"),
      IN_SOURCE("UPDATE items SET name = NULL WHERE id = 3"), LOAD_COPY, COUNTS("updated 2")}},
    {"places in a list are shifted",
     EACH_ENGINE,
     {.columns = "name VARCHAR(20), place INTEGER, stamp @STAMP"},
     {UNIQUE_IN_TARGET("name VARCHAR(20) NOT NULL CHECK (name LIKE 'a%'), place INTEGER NOT NULL"),
      IN_TARGET("CREATE UNIQUE INDEX places ON loaded (name, place)"),
      PUT("1,ant,1; 2,ant,3; 3,ant,2; 4,ant,4"), LOAD_COPY,
      IN_SOURCE("UPDATE items SET place = place + 1"), PUT("5,ant,1"), LOAD_COPY,
      COUNTS("inserted 1, updated 4")}},
    {"a softly deleted row keeps its value",
     EACH_ENGINE,
     {SOFTLY},
     {UNIQUE_IN_TARGET("name VARCHAR(20) UNIQUE, is_deleted BOOLEAN"), PUT("1,ant"),
      LOAD("1,ant,0"), REMOVE(1), PUT("2,ant"), REFUSED(INCLOAD_ERROR_DATA, "loaded")}},
    {"a spare value does not reach the rows that refer to the column",
     EACH_ENGINE,
     DEFAULTS,
     {UNIQUE_IN_TARGET("name VARCHAR(20) UNIQUE"),
      IN_TARGET("CREATE TABLE tags (name VARCHAR(20),"
                " FOREIGN KEY (name) REFERENCES loaded (name) ON UPDATE CASCADE)"),
      PUT("1,ant; 2,bee"), LOAD_COPY, IN_TARGET("INSERT INTO tags VALUES ('ant')"),
      RENAME(1, "bee"), RENAME(2, "ant"), REFUSED(INCLOAD_ERROR_DATA, "loaded"),
      TARGET_SAYS("SELECT name FROM tags", "ant")}},
};

void add_shifted_key_tests(void)
{
    add_group_by(BY_STREAMS, (group){GROUP("shifted keys", keys)});
    add_group_by(BY_LOG, (group){GROUP("shifted keys", logged_keys)});
    add_group_by(BY_CHANGES, (group){GROUP("shifted keys", unique_values)});
}
