/* Writes that run into a constraint, and are then ignored or remove the rows in their way. */
#include "suites.h"

#include "support/changes.h"

#define ON_MARIADB (EACH_ENGINE | FROM_MARIADB)
#define ON_SQLITE (EACH_ENGINE | FROM_SQLITE)
#define UNIQUE_NAMES .columns = "name VARCHAR(20) UNIQUE, stamp @STAMP"
#define START PUT("1,ant; 2,bee; 3,cat"), FOLLOWS

#define UPDATE_IN_VAIN                                                                             \
    IN_SOURCE(                                                                                     \
        "UPDATE IGNORE items SET name = 'bee' WHERE id = 1;\n"                                     \
        "UPDATE IGNORE items SET id = 2 WHERE id = 3;\n"                                           \
        "INSERT IGNORE INTO items VALUES (1, 'new', '@now') ON DUPLICATE KEY UPDATE name = 'cat'")

/* The first owner cannot go while it has a debt. In a table with fewer other rows, the count that
 * looks for a truncation would notice a false delete too. */
#define OWNERS_WITH_A_DEBT                                                                         \
    IN_SOURCE(                                                                                     \
        "CREATE TABLE owners (id INTEGER PRIMARY KEY);\n"                                          \
        "CREATE TABLE debts (owner INTEGER, FOREIGN KEY (owner) REFERENCES owners (id));\n"        \
        "ALTER TABLE items ADD FOREIGN KEY (owner) REFERENCES owners (id) ON DELETE CASCADE;\n"    \
        "INSERT INTO owners VALUES (1), (2);\nINSERT INTO debts VALUES (1)"),                      \
        PUT("1,ant,1; 2,bee,1; 3,cat,2"), FILL(20, "n + 10, 'wild', NULL, '@now'"), FOLLOWS
#define OWNED_ROWS(rows) TARGET_SAYS("SELECT id, name FROM loaded WHERE id < 10", rows)
#define OWNED .columns = "name VARCHAR(20), owner INTEGER, stamp @STAMP"

static const scenario ignored[] = {
    {"an update that is ignored changes nothing",
     ON_MARIADB,
     {UNIQUE_NAMES},
     {START, UPDATE_IN_VAIN, LOAD_NOTHING, TARGET_HOLDS("1,ant; 2,bee; 3,cat")}},
    {"nor does it show in a trail",
     ON_MARIADB,
     {UNIQUE_NAMES, AUDIT_TRAIL},
     {START, UPDATE_IN_VAIN, TRAIL("1: S ant; 2: S bee; 3: S cat")}},
    {"an update that is ignored for some rows loads the others",
     ON_MARIADB,
     {UNIQUE_NAMES, SOFTLY},
     {
         START,
         IN_SOURCE("UPDATE IGNORE items SET name = 'new' ORDER BY id"),
         LOAD("1,new,0; 2,bee,0; 3,cat,0"),
         IN_SOURCE("UPDATE IGNORE items SET id = id + 1 ORDER BY id"),
         LOAD("1,new,0; 2,bee,0; 3,cat,1; 4,cat,0"),
     }},
    {"a cascade that is called off deletes nothing",
     ON_MARIADB,
     {OWNED},
     {
         OWNERS_WITH_A_DEBT,
         IN_SOURCE("DELETE IGNORE FROM owners WHERE id = 1"),
         LOAD_COPY,
         OWNED_ROWS("1,ant; 2,bee; 3,cat"),
         IN_SOURCE("DELETE IGNORE FROM owners"),
         LOAD_COPY,
         OWNED_ROWS("1,ant; 2,bee"),
         LOAD_NOTHING,
     }},
    {"a row whose cascade was called off is updated",
     ON_MARIADB,
     {OWNED, SOFTLY},
     {OWNERS_WITH_A_DEBT, IN_SOURCE("DELETE IGNORE FROM owners"), RENAME(1, "asp"), FOLLOWS,
      TARGET_SAYS("SELECT id, name FROM loaded WHERE is_deleted", "3,cat")}},
};

#define TRAIL_OF_THE_OWNED(rows)                                                                   \
    FOLLOWS, TARGET_SAYS(                                                                          \
                 "SELECT incload_operation, id FROM loaded WHERE incload_operation <> 'S'", rows)
#define CASCADE_IN_VAIN                                                                            \
    OWNERS_WITH_A_DEBT, IN_SOURCE("DELETE IGNORE FROM owners"), TRAIL_OF_THE_OWNED("D,3"),         \
        IN_SOURCE("DELETE IGNORE FROM owners;\nDELETE FROM debts;\nDELETE FROM owners"),           \
        TRAIL_OF_THE_OWNED("D,1; D,2; D,3"), LOAD_NOTHING
#define KEYLESS_TRAIL .keyless = true, AUDIT_TRAIL

static void view_a_cascade_in_vain(fixture *f)
{
    incload_subscription *desk = new_subscription(fixture_change_set(f), "desk");
    incload_subscription_add_view(desk, new_table(f->source_db, "items", NULL), "seen");
    expect_success(incload_subscription_activate(desk, &last_error));
    database_run(f->source, "DELETE IGNORE FROM owners");
    expect_success(incload_subscription_extend(desk, &last_error));
    expect_query(f->source, "SELECT incload_operation, id FROM seen", "D,3");
}

static void skip_on_mysql(fixture *f)
{
    if (f->route.source == &mysql) {
        skip("the tests' MySQL refuses such a table");
    }
}

static const scenario unrecorded[] = {
    {"a trail has no delete of a cascade that was called off",
     ON_MARIADB,
     {OWNED, AUDIT_TRAIL},
     {CASCADE_IN_VAIN}},
    {"nor has the trail of a table without a key",
     ON_MARIADB,
     {OWNED, KEYLESS_TRAIL},
     {CASCADE_IN_VAIN}},
    {"nor has a view", ON_MARIADB, {OWNED}, {OWNERS_WITH_A_DEBT, CALL(view_a_cascade_in_vain)}},
    {"without a key, an update runs into a unique index",
     ON_MARIADB,
     {UNIQUE_NAMES, KEYLESS_TRAIL},
     {
         START,
         PUT("1,bat"),
         IN_SOURCE("UPDATE IGNORE items SET name = 'bat' WHERE name = 'ant';\n"
                   "INSERT IGNORE INTO items VALUES (9, 'bee', '@now')"
                   " ON DUPLICATE KEY UPDATE name = 'cat';\n"
                   "UPDATE IGNORE items SET name = 'new' WHERE id > 1 ORDER BY id"),
         TRAIL("1: S ant, I bat; 2: S bee, U new; 3: S cat"),
     }},
    {"without a key, rows that a unique index does not tell apart are updated",
     ON_MARIADB,
     {UNIQUE_NAMES, KEYLESS_TRAIL},
     {
         PUT("1,NULL; 2,NULL"),
         FOLLOWS,
         IN_SOURCE("UPDATE IGNORE items SET name = 'ant' ORDER BY id"),
         TRAIL("1: S NULL, U ant; 2: S NULL"),
         PUT("2,bee"),
         IN_SOURCE("UPDATE IGNORE items SET name = 'bee' WHERE name IS NULL"),
         CALL(fixture_load),
         TARGET_SAYS(
             "SELECT incload_operation, id FROM loaded WHERE incload_operation IN ('I', 'U')",
             "I,2; U,1"),
     }},
    {"without a key, writers do not wait for the gaps that another has looked at",
     ON_MARIADB,
     {UNIQUE_NAMES, KEYLESS_TRAIL},
     {
         IN_SOURCE("CREATE INDEX ids ON items (id)"),
         PUT("1,NULL; 2,NULL; 3,cat; 4,yak"),
         FOLLOWS,
         IN_OTHER_SESSION("BEGIN;\nUPDATE items FORCE INDEX (ids) SET name = 'ant' WHERE id = 1;\n"
                          "UPDATE items FORCE INDEX (ids) SET name = 'cow' WHERE id = 3"),
         IN_SOURCE("SET innodb_lock_wait_timeout = 1;\n"
                   "UPDATE items FORCE INDEX (ids) SET name = 'bee' WHERE id = 4"),
         IN_OTHER_SESSION("COMMIT"),
         TRAIL("1: S NULL, U ant; 2: S NULL; 3: S cat, U cow; 4: S yak, U bee"),
     }},
    {"without a key, an update runs into a foreign key",
     ON_MARIADB,
     {OWNED, KEYLESS_TRAIL},
     {
         OWNERS_WITH_A_DEBT,
         IN_SOURCE("UPDATE IGNORE items SET owner = owner + 1 WHERE id < 10"),
         TRAIL_OF_THE_OWNED("U,1; U,2"),
     }},
    {"without a key, a row that another refers to is neither updated nor deleted",
     ON_MARIADB,
     {UNIQUE_NAMES, KEYLESS_TRAIL},
     {
         IN_SOURCE(
             "CREATE TABLE pets (name VARCHAR(20), FOREIGN KEY (name) REFERENCES items (name))"),
         START,
         IN_SOURCE("INSERT INTO pets VALUES ('ant');\n"
                   "UPDATE IGNORE items SET name = upper(name) WHERE id < 3;\n"
                   "DELETE IGNORE FROM items WHERE id <> 2;\n"
                   "DELETE IGNORE items FROM items JOIN (SELECT 1 AS id) one USING (id)"),
         TRAIL("1: S ant; 2: S bee, U BEE; 3: S cat, D"),
     }},
    {"without a key, an index that is not unique is referred to",
     ON_MARIADB,
     {REPEATED_IDS, .values = INCLOAD_VALUES_BOTH},
     {
         CALL(skip_on_mysql),
         IN_SOURCE(
             "CREATE INDEX names ON items (name);\n"
             "CREATE TABLE pets (name VARCHAR(20), FOREIGN KEY (name) REFERENCES items (name))"),
         START,
         IN_SOURCE("INSERT INTO pets VALUES ('ant');\nUPDATE IGNORE items SET name = 'new'"),
         LOAD("1,ant; 2,new; 3,new"),
     }},
    {"without a key, an update finds no partition",
     ON_MARIADB,
     {REPEATED_IDS, .values = INCLOAD_VALUES_BOTH},
     {
         CALL(skip_on_mysql),
         IN_SOURCE(
             "ALTER TABLE items PARTITION BY RANGE (id) (PARTITION low VALUES LESS THAN (12))"),
         START,
         IN_SOURCE("UPDATE IGNORE items SET id = id + 10, name = 'new'"),
         LOAD("11,new; 2,bee; 3,cat"),
     }},
    {"without a key, a new unique index takes a republish",
     ON_MARIADB,
     {REPEATED_IDS, .values = INCLOAD_VALUES_BOTH},
     {
         START,
         IN_SOURCE("CREATE UNIQUE INDEX names ON items (name)"),
         REFUSED(INCLOAD_ERROR_STATE, "republish"),
         PUBLISH,
         FOLLOWS,
         IN_SOURCE("UPDATE IGNORE items SET name = 'bee'"),
         LOAD("1,ant; 2,bee; 3,cat"),
     }},
};

#define REPLACE_WITH(cells) IN_SOURCE("REPLACE INTO items VALUES (" cells ", '@now')")
#define RENAME_OR_REPLACE(id, name)                                                                \
    IN_SOURCE("UPDATE OR REPLACE items SET name = '" name "' WHERE id = " #id)
#define REPLACE_IN_CAPITALS                                                                        \
    START, REPLACE_WITH("9, 'ANT'"), LOAD("2,bee; 3,cat; 9,ANT"), RENAME_OR_REPLACE(2, "CAT"),     \
        LOAD("2,CAT; 9,ANT")
#define INDEX_IGNORING_CASE IN_SOURCE("CREATE UNIQUE INDEX names ON items (lower(name))")
#define SHOUT                                                                                      \
    IN_SOURCE(                                                                                     \
        "CREATE TRIGGER shout AFTER INSERT ON items BEGIN"                                         \
        " UPDATE items SET name = upper(name) WHERE id = NEW.id; END")

static const scenario replaced[] = {
    {"through an index on an expression",
     ON_SQLITE,
     DEFAULTS,
     {INDEX_IGNORING_CASE, REPLACE_IN_CAPITALS}},
    {"through an index with directions, comments and quoted names",
     ON_SQLITE,
     DEFAULTS,
     {IN_SOURCE("CREATE UNIQUE INDEX \"a (b, c)\" /* (, */ ON [items] ( -- it's (\n"
                " lower(\"name\") || ',)' DESC /* ) */, length([name]) ASC, upper(`name`) DESC)"),
      REPLACE_IN_CAPITALS}},
    {"through an index with a collation",
     ON_SQLITE,
     DEFAULTS,
     {IN_SOURCE("CREATE UNIQUE INDEX names ON items (name COLLATE NOCASE DESC)"),
      REPLACE_IN_CAPITALS}},
    {"through a partial index, which spares the rows outside it",
     ON_SQLITE,
     DEFAULTS,
     {
         IN_SOURCE("CREATE UNIQUE INDEX names ON items (name) WHERE id < 10"),
         PUT("1,ant; 2,bee; 11,ant; 12,bee"),
         LOAD_COPY,
         REPLACE_WITH("9, 'ant'"),
         REPLACE_WITH("13, 'bee'"),
         LOAD("2,bee; 9,ant; 11,ant; 12,bee; 13,bee"),
         IN_SOURCE("UPDATE OR REPLACE items SET id = 3 WHERE id = 12"),
         LOAD("3,bee; 9,ant; 11,ant; 13,bee"),
     }},
    {"a key that ignores case is respelled",
     ON_SQLITE,
     {.definition = "id TEXT COLLATE NOCASE PRIMARY KEY, name TEXT, stamp @STAMP"},
     {
         PUT("a,ant; b,bee; c,cat"),
         LOAD_COPY,
         REPLACE_WITH("'A', 'asp'"),
         LOAD("A,asp; b,bee; c,cat"),
         IN_SOURCE("UPDATE OR REPLACE items SET id = 'C' WHERE id = 'b'"),
         LOAD("A,asp; C,bee"),
     }},
    {"through the primary key, where the pipeline has another",
     ON_SQLITE,
     {UNIQUE_NAMES, .key = "name", .values = INCLOAD_VALUES_BOTH},
     {START, REPLACE_WITH("1, 'asp'"), LOAD("1,asp; 2,bee; 3,cat"),
      IN_SOURCE("UPDATE OR REPLACE items SET id = 3 WHERE id = 2"), LOAD("1,asp; 3,bee")}},
    {"in a table without a primary key",
     ON_SQLITE,
     {REPEATED_IDS, .values = INCLOAD_VALUES_BOTH},
     {INDEX_IGNORING_CASE, REPLACE_IN_CAPITALS}},
    {"through a default that stands in for a NULL",
     ON_SQLITE,
     {.columns = "name VARCHAR(20) NOT NULL DEFAULT 'ant' UNIQUE, stamp @STAMP"},
     {START, REPLACE_WITH("9, NULL"), LOAD("2,bee; 3,cat; 9,ant"),
      IN_SOURCE("UPDATE OR REPLACE items SET name = NULL WHERE id = 2"), LOAD("2,ant; 3,cat")}},
    {"through such a default, in an index on an expression",
     ON_SQLITE,
     {.columns = "name VARCHAR(20) NOT NULL DEFAULT ('AN' || 'T'), stamp @STAMP"},
     {INDEX_IGNORING_CASE, START, REPLACE_WITH("9, NULL"), LOAD("2,bee; 3,cat; 9,ANT")}},
    {"through such a default, which is a bare word",
     ON_SQLITE,
     {.columns = "name VARCHAR(20) NOT NULL DEFAULT ant UNIQUE, stamp @STAMP"},
     {START, REPLACE_WITH("9, NULL"), LOAD("2,bee; 3,cat; 9,ant")}},
    {"through a column that is generated from such a default",
     ON_SQLITE,
     {.columns = "name VARCHAR(20) NOT NULL DEFAULT 'asp', stamp @STAMP,"
                 " initial TEXT AS (substr(name, 1, 1)) UNIQUE"},
     {START, REPLACE_WITH("9, NULL"), LOAD("2,bee; 3,cat; 9,asp")}},
    {"through the rowid of a table with another key",
     ON_SQLITE,
     {.definition = "id TEXT PRIMARY KEY, name TEXT, stamp @STAMP"},
     {
         PUT("a,ant; b,bee; c,cat"),
         LOAD_COPY,
         IN_SOURCE("REPLACE INTO items (rowid, id, name, stamp) VALUES (1, 'd', 'dog', '@now')"),
         LOAD("b,bee; c,cat; d,dog"),
         IN_SOURCE("UPDATE OR REPLACE items SET oid = 3 WHERE id = 'b'"),
         LOAD("b,bee; d,dog"),
         IN_SOURCE("REPLACE INTO items (rowid, id, name, stamp) VALUES (1, 'd', 'doe', '@now')"),
         LOAD("b,bee; d,doe"),
         COUNTS("read 1"),
     }},
    {"through an expression on an automatic id",
     ON_SQLITE,
     {.definition = "id INTEGER PRIMARY KEY, name TEXT, stamp @STAMP"},
     {IN_SOURCE("CREATE UNIQUE INDEX ring ON items (id % 3)"), START, REPLACE_WITH("NULL, 'dog'"),
      LOAD("2,bee; 3,cat; 4,dog"), COUNTS("read 2")}},
    {"through an expression on an id that is never used again",
     ON_SQLITE,
     {.definition = "id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, stamp @STAMP"},
     {IN_SOURCE("CREATE UNIQUE INDEX ring ON items (id % 3)"), START, REMOVE(3),
      REPLACE_WITH("NULL, 'dog'"), LOAD("2,bee; 4,dog")}},
    {"through a column that is generated from an automatic id",
     ON_SQLITE,
     {.definition = "id INTEGER PRIMARY KEY, name TEXT, stamp @STAMP, slot INT AS (id % 3) UNIQUE"},
     {START, REPLACE_WITH("NULL, 'dog'"), LOAD("2,bee; 3,cat; 4,dog")}},
    {"an older trigger of the application's rewrites the new row",
     ON_SQLITE,
     DEFAULTS,
     {INDEX_IGNORING_CASE, SHOUT, START, REPLACE_WITH("9, 'ant'"), LOAD("2,BEE; 3,CAT; 9,ANT")}},
    {"a newer trigger of the application's rewrites the new row",
     ON_SQLITE,
     DEFAULTS,
     {INDEX_IGNORING_CASE, START, SHOUT, REPLACE_WITH("9, 'ant'"), LOAD("2,bee; 3,cat; 9,ANT")}},
    {"a trail has a delete only for a row that went",
     ON_SQLITE,
     {AUDIT_TRAIL},
     {
         INDEX_IGNORING_CASE,
         START,
         IN_SOURCE("INSERT OR IGNORE INTO items VALUES (9, 'ANT', '@now')"),
         RENAME(1, "asp"),
         IN_SOURCE("INSERT INTO items VALUES (9, 'BEE', '@now')"
                   " ON CONFLICT (lower(name)) DO UPDATE SET name = 'bat'"),
         IN_SOURCE("INSERT OR IGNORE INTO items VALUES (9, 'CAT', '@now')"),
         REMOVE(3),
         PUT("4,dog"),
         TRAIL("1: S ant, U asp; 2: S bee, U bat; 3: S cat, D; 4: I dog"),
         REPLACE_WITH("9, 'DOG'"),
         TRAIL("1: S ant, U asp; 2: S bee, U bat; 3: S cat, D; 4: I dog, D; 9: I DOG"),
     }},
};

static const scenario with_old_values[] = {
    {"an update after a conflict is no delete",
     ON_SQLITE,
     {UNIQUE_NAMES, AUDIT_TRAIL, .values = INCLOAD_VALUES_BOTH},
     {
         START,
         IN_SOURCE("INSERT OR IGNORE INTO items VALUES (1, 'new', '@now')"),
         RENAME(1, "asp"),
         IN_SOURCE("INSERT INTO items VALUES (2, 'bat', '@now')"
                   " ON CONFLICT (id) DO UPDATE SET name = excluded.name"),
         TRAIL("1: S ant, O ant, U asp; 2: S bee, O bee, U bat; 3: S cat"),
     }},
};

void add_conflict_tests(void)
{
    add_group_by(BY_TRIGGERS, (group){GROUP("ignored writes", ignored)});
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("ignored writes", unrecorded)});
    add_group_by(BY_TRIGGERS, (group){GROUP("replaced rows", replaced)});
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("replaced rows", with_old_values)});
}
