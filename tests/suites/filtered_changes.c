/* Filters, expressions and row-level security must treat a change as they treat the table. */
#include "suites.h"

#include "support/administration.h"
#include "support/changes.h"
#include "support/host.h"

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

#define NOT_PUBLISHED REFUSED(INCLOAD_ERROR_USAGE, "stamp|not published")

static const scenario withheld_columns[] = {
    {"a filter or an expression cannot use one",
     EACH_ENGINE,
     {.published = "name", .filter = "stamp IS NOT NULL"},
     {PUT("1,ant"), NOT_PUBLISHED, GO_ON_WITH(.published = "name"),
      EXPRESSION("dated", "stamp IS NOT NULL"), NOT_PUBLISHED}},
    {"nor can it in quotes, which SQLite would take for a text",
     EACH_ENGINE | NOT_FROM_MARIADB,
     {.published = "name", .filter = "\"stamp\" IS NOT NULL"},
     {PUT("1,ant"), NOT_PUBLISHED}},
    {"its name can be a value",
     EACH_ENGINE,
     {.published = "name", .filter = "name <> 'stamp'"},
     {PUT("1,ant"), LOAD("1,ant"), PUT("2,stamp; 3,cat"), LOAD("1,ant; 3,cat")}},
};

void add_filtered_change_tests(void)
{
    add_group_by(BY_STREAMS, (group){GROUP("a filter's collation", collations)});
    add_group_by(BY_STREAMS, (group){GROUP("row-level security", hidden_rows)});
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("row-level security", forced_security)});
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("unpublished columns", withheld_columns)});
}
