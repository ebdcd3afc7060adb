/* Filters, expressions and row-level security must treat a change as they treat the table. */
#include "suites.h"

#include "support/administration.h"
#include "support/changes.h"

#define ON_POSTGRES (EACH_ENGINE | FROM_POSTGRES)
#define NAMES_LIKE_ANT(type) .columns = "name " type ", stamp @STAMP", .filter = "name = 'ant'"
#define FOLLOW_THE_SPELLING(other)                                                                 \
    PUT("1,'" other "'; 2,ant; 3,bee"), LOAD("1,'" other "'; 2,ant"), PUT("4,'" other "'; 5,eel"), \
        RENAME(2, other), REKEY(1, 9), LOAD("2,'" other "'; 4,'" other "'; 9,'" other "'")

static const scenario collations[] = {
    {"NOCASE",
     EACH_ENGINE | FROM_SQLITE,
     {NAMES_LIKE_ANT("TEXT COLLATE NOCASE")},
     {FOLLOW_THE_SPELLING("ANT")}},
    {"RTRIM",
     EACH_ENGINE | FROM_SQLITE,
     {NAMES_LIKE_ANT("TEXT COLLATE RTRIM")},
     {FOLLOW_THE_SPELLING("ant  ")}},
    {"MariaDB's default",
     EACH_ENGINE | FROM_MARIADB,
     {NAMES_LIKE_ANT("VARCHAR(20)")},
     {FOLLOW_THE_SPELLING("ANT")}},
    {"a nondeterministic one",
     ON_POSTGRES,
     {NAMES_LIKE_ANT("TEXT")},
     {IN_SOURCE(
          "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);\n"
          "ALTER TABLE items ALTER name TYPE TEXT COLLATE caseless"),
      FOLLOW_THE_SPELLING("ANT")}},
    {"an exact one stays exact",
     EACH_ENGINE | NOT_FROM_MARIADB,
     {NAMES_LIKE_ANT("TEXT")},
     {PUT("1,ant; 2,ant"), LOAD_COPY, RENAME(2, "ANT"), PUT("3,'ant '"), LOAD("1,ant")}},
};

static void step_read_as_a_tenant(fixture *f, const step *self)
{
    f->source_connection = database_add_login(f->source, "tenant", "SELECT")->connection;
    database_run_with(f->source, "ALTER ROLE tenant REPLICATION #", self->text);
    if (f->settings.capture == BY_SUBSCRIPTION) {
        incload_change_set *set = fixture_publication(f, &f->settings);
        incload_change_set_add_role(set, "tenant");
        expect_success(incload_change_set_publish(set, &last_error));
    }
    fixture_restart(f);
}

#define READ_AS_A_TENANT(attribute) STEP(step_read_as_a_tenant, .text = (attribute))

static const scenario hidden_rows[] = {
    {"a reader from whom rows are hidden is refused, until it sees them all",
     ON_POSTGRES,
     DEFAULTS,
     {
         PUT("1,ant"),
         LOAD_COPY,
         IN_SOURCE("ALTER TABLE items ENABLE ROW LEVEL SECURITY;\n"
                   "CREATE POLICY ants ON items USING (name = 'ant')"),
         PUT("2,secret"),
         READ_AS_A_TENANT("NOBYPASSRLS"),
         REFUSED(INCLOAD_ERROR_UNSUPPORTED, "row-level security|items"),
         READ_AS_A_TENANT("BYPASSRLS"),
         LOAD("1,ant; 2,secret"),
     }},
};

/* The owner's triggers then see no row of the table. */
static void publish_as_an_owner_who_is_shut_out(fixture *f)
{
    const database *login = database_add_login(f->source, "steward", "ALL");
    database_run(
        f->source,
        "GRANT CREATE ON SCHEMA public TO steward;\n"
        "ALTER TABLE items OWNER TO steward, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY");
    incload_db *db = open_db(login->connection);
    incload_change_set *set = new_change_set(db, "shop");
    incload_change_set_add_table(set, new_table(db, "items", NULL), INCLOAD_VALUES_NEW);
    expect_success(incload_change_set_publish(set, &last_error));
}

static const scenario forced_security[] = {
    {"a nested write that is hidden from the publisher reaches a reader who sees all",
     ON_POSTGRES,
     {.unpublished = true},
     {
         PUT("1,ant; 2,bee"),
         CALL(publish_as_an_owner_who_is_shut_out),
         LOAD_COPY,
         IN_SOURCE("CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
                   " UPDATE items SET name = upper(name) WHERE id = 1; RETURN NULL; END $$;\n"
                   "CREATE TRIGGER shout AFTER INSERT ON items EXECUTE FUNCTION shout()"),
         PUT("3,cat"),
         LOAD("1,ANT; 2,bee; 3,cat"),
     }},
};

static void add_an_initial(fixture *f)
{
    fixture_connect(f);
    incload_source *source = new_table(f->source_db, "items", NULL);
    incload_source_add_expression(source, "initial", "left(cell, 1)");
    incload_capture *capture = new_change_capture(f, &f->settings, source);
    f->pipeline =
        keep_pipeline(incload_pipeline_new(capture, fixture_strategy(f), f->target_db, "loaded"));
    incload_capture_free(capture);
}

/* The log leaves a value of this size out of an update that keeps it. */
#define WITH_A_LARGE_CELL .capture = BY_LOG, .columns = "name VARCHAR(20), cell TEXT"
#define FILTERED WITH_A_LARGE_CELL, .filter = "cell LIKE 'a%'", .compare = "id,name"
#define EVERY_VERSION HISTORY(EVENTS), .time_column = "incload_changed_at"
#define LARGE_ANT                                                                                  \
    IN_SOURCE(                                                                                     \
        "ALTER TABLE items ALTER cell SET STORAGE EXTERNAL;\n"                                     \
        "INSERT INTO items VALUES (1, 'ant', repeat('a', 5000))")
#define KEEP_AND_REPLACE RENAME(1, "asp"), IN_SOURCE("UPDATE items SET cell = 'b'")
#define VALUE_LOST REFUSED(INCLOAD_ERROR_UNSUPPORTED, "cell|REPLICA IDENTITY FULL")

static const scenario unsent_values[] = {
    {"a trail's filter needs one that was replaced",
     ON_POSTGRES,
     {FILTERED, AUDIT_TRAIL},
     {LARGE_ANT, FOLLOWS, RENAME(1, "ape"), TRAIL("1: S ant, U ape"), KEEP_AND_REPLACE,
      VALUE_LOST}},
    {"a trail's expression needs one that was replaced",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .compare = "name,initial"},
     {LARGE_ANT, CALL(add_an_initial), FOLLOWS, RENAME(1, "ape"), LOAD("ant,a; ape,a"),
      KEEP_AND_REPLACE, VALUE_LOST}},
    {"a history's filter needs one that was deleted",
     ON_POSTGRES,
     {FILTERED, EVERY_VERSION},
     {LARGE_ANT, LOAD("1,ant"), RENAME(1, "ape"), LOAD("1,ant; 1,ape"), RENAME(1, "asp"), REMOVE(1),
      VALUE_LOST}},
    {"a full identity sends it",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .compare = "name,initial"},
     {LARGE_ANT, IN_SOURCE("ALTER TABLE items REPLICA IDENTITY FULL"), CALL(add_an_initial),
      FOLLOWS, KEEP_AND_REPLACE, LOAD("ant,a; asp,a; asp,b")}},
    {"upsert needs only the last",
     ON_POSTGRES,
     {FILTERED},
     {LARGE_ANT, LOAD("1,ant"), KEEP_AND_REPLACE, LOAD("")}},
};

void add_filtered_change_tests(void)
{
    add_group_by(BY_STREAMS, (group){GROUP("a filter's collation", collations)});
    add_group_by(BY_STREAMS, (group){GROUP("row-level security", hidden_rows)});
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("row-level security", forced_security)});
    add_group((group){GROUP("unsent values", unsent_values)});
}
