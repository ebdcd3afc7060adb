/* Changes that fire no trigger, or not in the usual order. None may silently leave a stale row. */
#include "suites.h"

#include "support/changes.h"

/* SQLite has no TRUNCATE, but a shortcut for a DELETE without a condition. */
static void truncate_items(fixture *f)
{
    database_run(f->source, f->route.source == &sqlite ? "DELETE FROM items" : "TRUNCATE items");
}

static void step_remake_items(fixture *f, const step *self)
{
    if (f->route.source == &sqlite) {
        database_run(f->source, "PRAGMA foreign_keys = ON");
    }
    database_run(f->source, text_format("DROP TABLE items;\n%s", self->text));
}

#define TRUNCATE CALL(truncate_items)
#define REMAKE_ITEMS(statements) STEP(step_remake_items, .text = (statements))
#define ITEMS(rest)                                                                                \
    "CREATE TABLE items (id INTEGER NOT NULL, name VARCHAR(20), owner INTEGER, stamp @STAMP, " rest
#define OWNERS                                                                                     \
    "CREATE TABLE owners (id INTEGER PRIMARY KEY);\nINSERT INTO owners VALUES (1), (2);\n"
#define OWNED(action) "FOREIGN KEY (owner) REFERENCES owners (id) " action ")"
#define WITH_OWNERS .compare = "id,name,owner"

static const scenario truncations[] = {
    {"upsert follows",
     EACH_ENGINE | ONE_HANDLE,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee"),
         LOAD_COPY,
         PUT("3,before"),
         TRUNCATE,
         PUT("2,bat; 4,dog"),
         LOAD("2,bat; 4,dog"),
         LOAD_NOTHING,
         TRUNCATE,
         LOAD(""),
         PUT("2,bat"),
         LOAD("2,bat"),
     }},
    {"as many rows come back as went",
     EACH_ENGINE,
     {SOFTLY},
     {
         PUT("1,ant; 2,bee"),
         FOLLOWS,
         TRUNCATE,
         PUT("1,ant; 3,cat"),
         LOAD("1,ant,0; 2,bee,1; 3,cat,0"),
     }},
    {"a trail can be replayed",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {AUDIT_TRAIL},
     {PUT("1,ant; 2,bee"), FOLLOWS, TRUNCATE, PUT("1,ant; 3,cat"), FOLLOWS, LOAD_NOTHING}},
    {"history closes the keys",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {VERSIONS_BY(DELETES)},
     {
         PUT("1,ant; 2,bee"),
         AT("@d1"),
         FOLLOWS,
         TRUNCATE,
         PUT("1,ant; 3,cat"),
         AT("@d2"),
         LOAD("1,ant,@d1,@end; 2,bee,@d1,@d2; 3,cat,@d2,@end"),
     }},
    {"the delete limit applies",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {.delete_limit = 0.5},
     {
         PUT("1,ant; 2,bee"),
         LOAD_COPY,
         TRUNCATE,
         REFUSED(INCLOAD_ERROR_DATA, "limit"),
         GO_ON_WITH(.algorithm = INCLOAD_UPSERT),
         LOAD(""),
     }},
    {"every reader learns of it",
     EACH_ENGINE | NOT_FROM_SQLITE,
     DEFAULTS,
     {
         PUT("1,ant"),
         LOAD_COPY,
         GO_ON_WITH(.feed = "other", .into = "other"),
         LOAD_COPY,
         TRUNCATE,
         PUT("2,bee"),
         LOAD("2,bee"),
         GO_ON_WITH(.algorithm = INCLOAD_UPSERT),
         LOAD("2,bee"),
     }},
};

static const scenario cascades[] = {
    {"ON DELETE CASCADE",
     EACH_ENGINE,
     {WITH_OWNERS},
     {
         REMAKE_ITEMS(OWNERS ITEMS("PRIMARY KEY (id), " OWNED("ON DELETE CASCADE"))),
         PUT("1,ant,1; 2,bee,1; 3,cat,2"),
         LOAD_COPY,
         PUT("4,brief,1"),
         IN_SOURCE("DELETE FROM owners WHERE id = 1"),
         LOAD("3,cat,2"),
         LOAD_NOTHING,
     }},
    {"ON DELETE SET NULL",
     EACH_ENGINE,
     {WITH_OWNERS},
     {
         REMAKE_ITEMS(OWNERS ITEMS("PRIMARY KEY (id), " OWNED("ON DELETE SET NULL"))),
         PUT("1,ant,1; 2,bee,2"),
         LOAD_COPY,
         IN_SOURCE("DELETE FROM owners WHERE id = 1"),
         LOAD("1,ant,NULL; 2,bee,2"),
     }},
    {"ON UPDATE CASCADE, into the key",
     EACH_ENGINE,
     {WITH_OWNERS},
     {
         REMAKE_ITEMS(OWNERS ITEMS("PRIMARY KEY (owner, id), " OWNED("ON UPDATE CASCADE"))),
         PUT("1,ant,1; 2,bee,2"),
         LOAD_COPY,
         IN_SOURCE("UPDATE owners SET id = 9 WHERE id = 1"),
         LOAD("1,ant,9; 2,bee,2"),
     }},
    {"a chain of two",
     EACH_ENGINE,
     {WITH_OWNERS},
     {
         REMAKE_ITEMS("CREATE TABLE towns (id INTEGER PRIMARY KEY);\n"
                      "CREATE TABLE owners (id INTEGER PRIMARY KEY, town INTEGER,"
                      " FOREIGN KEY (town) REFERENCES towns (id) ON DELETE CASCADE);\n"
                      "INSERT INTO towns VALUES (7), (8);\n"
                      "INSERT INTO owners VALUES (1, 7), (2, 8);\n" ITEMS(
                          "PRIMARY KEY (id), " OWNED("ON DELETE CASCADE"))),
         PUT("1,ant,1; 2,bee,2"),
         LOAD_COPY,
         IN_SOURCE("DELETE FROM towns WHERE id = 7"),
         LOAD("2,bee,2"),
     }},
    {"a table that refers to itself",
     EACH_ENGINE,
     {WITH_OWNERS},
     {
         REMAKE_ITEMS(ITEMS(
             "PRIMARY KEY (id), FOREIGN KEY (owner) REFERENCES items (id) ON DELETE CASCADE)")),
         PUT("1,ant,NULL; 2,bee,1; 3,cat,2; 4,dog,NULL"),
         LOAD_COPY,
         REMOVE(1),
         LOAD("4,dog,NULL"),
     }},
};

#define ONLY_FROM(engine) (EACH_ENGINE | FROM_##engine)
#define PARTITIONED                                                                                \
    REMAKE_ITEMS(                                                                                  \
        "CREATE TABLE items (id INTEGER PRIMARY KEY, name VARCHAR(20), stamp @STAMP)"              \
        " PARTITION BY RANGE (id);\n"                                                              \
        "CREATE TABLE low PARTITION OF items FOR VALUES FROM (0) TO (10);\n"                       \
        "CREATE TABLE high PARTITION OF items FOR VALUES FROM (10) TO (20)")

/* The trigger's name decides when it fires on PostgreSQL, and its age on the others. */
static void step_add_a_trigger_that_shouts(fixture *f, const step *self)
{
    const char *trigger =
        "CREATE TRIGGER #_in BEFORE INSERT ON items FOR EACH ROW SET NEW.name = upper(NEW.name);\n"
        "CREATE TRIGGER #_up BEFORE UPDATE ON items FOR EACH ROW SET NEW.name = upper(NEW.name)";
    if (f->route.source == &sqlite) {
        trigger =
            "CREATE TRIGGER #_in AFTER INSERT ON items BEGIN"
            " UPDATE items SET name = upper(name) WHERE id = NEW.id; END;\n"
            "CREATE TRIGGER #_up AFTER UPDATE ON items BEGIN"
            " UPDATE items SET name = upper(name) WHERE id = NEW.id; END";
    } else if (f->route.source == &postgres) {
        trigger =
            "CREATE FUNCTION #() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN UPDATE items"
            " SET name = upper(name) WHERE id = NEW.id AND name <> upper(name); RETURN NULL; END $$;\n"
            "CREATE TRIGGER # AFTER INSERT OR UPDATE ON items FOR EACH ROW EXECUTE FUNCTION #()";
    }
    database_run_with(f->source, trigger, self->text);
}

#define SHOUT(name) STEP(step_add_a_trigger_that_shouts, .text = (name))

static const scenario others[] = {
    {"REPLACE removes a row through a second unique index",
     EACH_ENGINE | NOT_FROM_POSTGRES,
     {.columns = "name VARCHAR(20) UNIQUE, stamp @STAMP"},
     {
         PUT("1,ant; 2,bee; 3,cat"),
         LOAD_COPY,
         IN_SOURCE("REPLACE INTO items VALUES (9, 'ant', '@now')"),
         LOAD("2,bee; 3,cat; 9,ant"),
         IN_SOURCE("REPLACE INTO items VALUES (2, 'cat', '@now')"),
         LOAD("2,cat; 9,ant"),
     }},
    {"a conflict that is ignored removes nothing, and one in an update does",
     ONLY_FROM(SQLITE),
     {.columns = "name VARCHAR(20) UNIQUE, stamp @STAMP"},
     {
         PUT("1,ant; 2,bee"),
         LOAD_COPY,
         IN_SOURCE("INSERT OR IGNORE INTO items VALUES (9, 'ant', '@now')"),
         PUT("3,cat"),
         LOAD("1,ant; 2,bee; 3,cat"),
         IN_SOURCE("UPDATE OR REPLACE items SET name = 'ant' WHERE id = 2"),
         LOAD("2,ant; 3,cat"),
     }},
    {"an older trigger of the application's rewrites the row",
     EACH_ENGINE,
     DEFAULTS,
     {SHOUT("a"), PUT("1,ant"), LOAD_COPY, RENAME(1, "asp"), PUT("2,bee"), LOAD("1,ASP; 2,BEE")}},
    {"a newer trigger of the application's rewrites the row",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, SHOUT("z"), RENAME(1, "asp"), PUT("2,bee"), LOAD("1,ASP; 2,BEE")}},
    {"rows move between partitions, and one is truncated",
     ONLY_FROM(POSTGRES),
     DEFAULTS,
     {
         PARTITIONED,
         PUT("1,ant; 2,bee; 11,cat"),
         LOAD_COPY,
         REKEY(1, 12),
         IN_SOURCE("INSERT INTO low VALUES (3, 'dog', '@now');\nDELETE FROM high WHERE id = 11"),
         LOAD("2,bee; 3,dog; 12,ant"),
         IN_SOURCE("TRUNCATE low"),
         LOAD("12,ant"),
     }},
    {"a partition is detached, and attached again",
     ONLY_FROM(POSTGRES),
     DEFAULTS,
     {
         PARTITIONED,
         PUT("1,ant; 11,cat"),
         LOAD_COPY,
         IN_SOURCE("ALTER TABLE items DETACH PARTITION low"),
         LOAD("11,cat"),
         IN_SOURCE("UPDATE low SET name = 'asp'"),
         LOAD("11,cat"),
         IN_SOURCE("ALTER TABLE items ATTACH PARTITION low FOR VALUES FROM (0) TO (10)"),
         LOAD("1,asp; 11,cat"),
     }},
};

void add_quiet_change_tests(void)
{
    add_group_by(BY_CHANGES, (group){GROUP("truncation", truncations)});
    add_group_by(BY_CHANGES, (group){GROUP("cascades", cascades)});
    add_group_by(BY_CHANGES, (group){GROUP("quiet changes", others)});
}
