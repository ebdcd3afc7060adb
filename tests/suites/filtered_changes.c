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
#define AN_INITIAL EXPRESSION("initial", "left(cell, 1)")
#define A_LABEL EXPRESSION("label", "name || left(cell, 1)")
#define IN_STEPS .messages = 1
#define CATCH_UP(rows) STEP(step_catch_up, .text = (rows))
#define CELLS_ARE(rows) TARGET_SAYS("SELECT id, name, substr(cell, 1, 1) FROM loaded", rows)

static void catch_up(fixture *f)
{
    do {
        fixture_load(f);
    } while (incload_report_get_lag(f->report) > 0);
}

static void step_catch_up(fixture *f, const step *self)
{
    catch_up(f);
    expect_target(f, self->text);
}

static void note_cells(void *context, incload_block *block)
{
    size_t column = incload_block_find_column(block, "cell");
    for (size_t row = 0; row < incload_block_get_row_count(block); row++) {
        const char *cell = incload_block_get_text(block, row, column, NULL);
        list_add(context, cell ? text_copy(cell, 1) : "NULL");
    }
}

static void read_until_one_is_lost(fixture *f)
{
    list cells = {0};
    host_read_with(f, note_cells, &cells);
    fixture_load(f);
    database_run(f->source,
                 "UPDATE items SET name = 'asp';\nUPDATE items SET id = 2;\n"
                 "INSERT INTO items VALUES (1, 'bee', 'b')");
    fixture_load(f);
    expect_text("the cells, in their order", list_join(cells, ","), "a,a,NULL,a,b");
    database_run(f->source, "UPDATE items SET name = 'ape';\nDELETE FROM items");
    expect_failure(incload_pipeline_run(f->pipeline, NULL, &last_error), INCLOAD_ERROR_UNSUPPORTED,
                   "cell|REPLICA IDENTITY FULL");
}

static void name_after_cell(void *context, incload_block *block)
{
    (void)context;
    for (size_t row = 0; row < incload_block_get_row_count(block); row++) {
        const char *cell =
            incload_block_get_text(block, row, incload_block_find_column(block, "cell"), NULL);
        incload_block_set_text(block, row, incload_block_find_column(block, "name"), cell, 1);
    }
}

static void name_rows_after_their_cells(fixture *f)
{
    incload_pipeline_set_transform(fixture_pipeline(f), name_after_cell, NULL);
}

/* Each change is drawn from the hash of its number, and meets one of a few keys. */
static void change_at_random(fixture *f, int number)
{
    static const char *const changes[] = {
        "INSERT INTO items VALUES (<a>, 'n<n>', repeat('<n>.', 2000)) ON CONFLICT DO NOTHING",
        "INSERT INTO items VALUES (<b>, 'n<n>', repeat('<n>.', 2000)) ON CONFLICT DO NOTHING",
        "UPDATE items SET name = 'n<n>' WHERE id IN (<a>, <b>)",
        "UPDATE items SET id = <b> WHERE id = <a> AND <b> NOT IN (SELECT id FROM items)",
        "UPDATE items SET id = <a> WHERE id = <b> AND <a> NOT IN (SELECT id FROM items)",
        "UPDATE items SET cell = repeat('<n>.', 2000) WHERE id = <a>",
        "DELETE FROM items WHERE id = <a>"};
    uint32_t drawn = (uint32_t)number * (uint32_t)number * 2654435761U >> 8;
    const char *change = number % 97 ? changes[drawn % COUNT_OF(changes)] : "TRUNCATE items";
    change = text_replace(change, "<a>", text_format("%u", drawn / 7 % 6));
    change = text_replace(change, "<b>", text_format("%u", drawn / 42 % 6));
    database_run(f->source, text_replace(change, "<n>", text_format("%d", number)));
}

static void compare_with_a_trigger(fixture *f)
{
    database_run(
        f->source,
        "CREATE TABLE written AS SELECT id, name, cell, left(cell, 4) AS head FROM items;\n"
        "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO written"
        " VALUES (NEW.id, NEW.name, NEW.cell, left(NEW.cell, 4)); RETURN NULL; END $$;\n"
        "CREATE TRIGGER note AFTER INSERT OR UPDATE ON items FOR EACH ROW EXECUTE FUNCTION note()");
    for (int number = 1; number <= 300; number++) {
        change_at_random(f, number);
        if (number % 15 == 0) {
            catch_up(f);
        }
    }
    const char *query = "SELECT id, name, head, substr(cell, 1, 4) FROM #";
    expect_rows(
        "the trail",
        rows_of_query(f->target,
                      text_replace(query, "#", "loaded WHERE incload_operation NOT IN ('D', 'T')")),
        rows_of_query(f->source, text_replace(query, "#", "written")));
}

static const scenario unsent_values[] = {
    {"a trail's filter needs one that was replaced",
     ON_POSTGRES,
     {FILTERED, AUDIT_TRAIL},
     {LARGE_ANT, FOLLOWS, RENAME(1, "ape"), TRAIL("1: S ant, U ape"), KEEP_AND_REPLACE,
      VALUE_LOST}},
    {"a trail's expression needs one that was replaced",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .compare = "label"},
     {LARGE_ANT, A_LABEL, FOLLOWS, RENAME(1, "ape"), LOAD("anta; apea"), KEEP_AND_REPLACE,
      VALUE_LOST}},
    {"a history's filter needs one that was deleted",
     ON_POSTGRES,
     {FILTERED, EVERY_VERSION},
     {LARGE_ANT, LOAD("1,ant"), RENAME(1, "ape"), LOAD("1,ant; 1,ape"), RENAME(1, "asp"), REMOVE(1),
      VALUE_LOST}},
    {"a full identity sends it",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .compare = "name,initial"},
     {LARGE_ANT, IN_SOURCE("ALTER TABLE items REPLICA IDENTITY FULL"), AN_INITIAL, FOLLOWS,
      KEEP_AND_REPLACE, LOAD("ant,a; asp,a; asp,b")}},
    {"upsert needs only the last",
     ON_POSTGRES,
     {FILTERED},
     {LARGE_ANT, LOAD("1,ant"), KEEP_AND_REPLACE, LOAD("")}},
    {"an expression of nothing else stays what it was",
     ALL_PAIRS | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .choose = "id,name", .compare = "name,initial"},
     {LARGE_ANT, AN_INITIAL, FOLLOWS, KEEP_AND_REPLACE, LOAD("ant,a; asp,a; asp,b")}},
    {"so it does when a later step replaces the value",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, IN_STEPS, .compare = "name,initial"},
     {LARGE_ANT, AN_INITIAL, FOLLOWS, KEEP_AND_REPLACE, CATCH_UP("ant,a; asp,a; asp,b")}},
    {"or a truncation takes it away",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .compare = "name,initial"},
     {LARGE_ANT, AN_INITIAL, FOLLOWS, RENAME(1, "asp"),
      IN_SOURCE("TRUNCATE items;\nINSERT INTO items VALUES (1, 'bee', 'b')"),
      LOAD("ant,a; asp,a; NULL,NULL; bee,b")}},
    {"or a delete that the strategy ignores",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, .deletes = INCLOAD_DELETES_IGNORE, .compare = "name,initial"},
     {LARGE_ANT, AN_INITIAL, FOLLOWS, RENAME(1, "asp"), REMOVE(1), LOAD("asp,a")}},
    {"a generated column is such an expression",
     ON_POSTGRES,
     {.capture = BY_LOG,
      .columns =
          "name VARCHAR(20), cell TEXT, size INTEGER GENERATED ALWAYS AS (length(cell)) STORED",
      AUDIT_TRAIL,
      .compare = "name,size"},
     {LARGE_ANT, FOLLOWS, KEEP_AND_REPLACE, LOAD("ant,5000; asp,5000; asp,1")}},
    {"another expression needs one that a later step replaces",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, IN_STEPS, .compare = "label"},
     {LARGE_ANT, A_LABEL, FOLLOWS, KEEP_AND_REPLACE, VALUE_LOST}},
    {"steps stay short where the target has the value",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, IN_STEPS, .compare = "id,name"},
     {LARGE_ANT, FOLLOWS, KEEP_AND_REPLACE, LOAD("1,asp"), CELLS_ARE("1,asp,a"), CATCH_UP("1,asp"),
      CELLS_ARE("1,asp,b")}},
    {"an expression finds it under the row's later key",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, IN_STEPS, .compare = "id,label"},
     {LARGE_ANT, A_LABEL, FOLLOWS, RENAME(1, "asp"), REKEY(1, 2), REKEY(2, 3),
      IN_SOURCE("INSERT INTO items VALUES (1, 'bee', 'b')"),
      CATCH_UP("1,anta; 1,aspa; 1,NULL; 2,aspa; 2,NULL; 3,aspa; 1,beeb")}},
    {"so does a filter",
     ON_POSTGRES,
     {FILTERED, AUDIT_TRAIL},
     {LARGE_ANT, FOLLOWS, RENAME(1, "asp"), REKEY(1, 2), TRAIL("1: S ant, U asp, D; 2: I asp")}},
    {"so does a row that enters the filter, for a column that takes no NULL",
     ALL_PAIRS | FROM_POSTGRES,
     {.capture = BY_LOG,
      .columns = "name VARCHAR(20), cell TEXT NOT NULL",
      .filter = "name <> 'ant'",
      .compare = "id,name"},
     {TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20), cell @TEXT NOT NULL", ""), LARGE_ANT,
      LOAD(""), RENAME(1, "asp"), REKEY(1, 2), LOAD("2,asp"), CELLS_ARE("2,asp,a")}},
    {"so does a flagged row",
     ALL_PAIRS | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, SOFTLY, .delete_flag = "name=ant"},
     {LARGE_ANT, LOAD("1,ant,1"), RENAME(1, "asp"), REKEY(1, 2), LOAD("1,asp,1; 2,asp,0"),
      CELLS_ARE("1,asp,a; 2,asp,a")}},
    {"a flagged row keeps it when it is deleted",
     ALL_PAIRS | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, SOFTLY, .delete_flag = "name=ant"},
     {LARGE_ANT, LOAD("1,ant,1"), RENAME(1, "asp"), REMOVE(1), LOAD("1,asp,1"),
      CELLS_ARE("1,asp,a")}},
    {"a soft delete keeps the last version that is known",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, .deletes = INCLOAD_DELETES_SOFT, .compare = "name,label,is_deleted"},
     {LARGE_ANT, A_LABEL, FOLLOWS, RENAME(1, "asp"), REMOVE(1), LOAD("ant,anta,1")}},
    {"of a row that the target never had, none is",
     ALL_PAIRS | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, SOFTLY, .filter = "name <> 'ant'"},
     {LARGE_ANT, IN_SOURCE("INSERT INTO items VALUES (2, 'bee', 'b')"), LOAD("2,bee,0"),
      RENAME(1, "asp"), REMOVE(1), LOAD("2,bee,0")}},
    {"a history needs one of a row that it never had",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, HISTORY(DELETES), .time_column = "incload_changed_at",
      .filter = "name <> 'ant'", .compare = "id,name"},
     {LARGE_ANT, LOAD(""), KEEP_AND_REPLACE, VALUE_LOST}},
    {"a filtered trail needs only those of the rows that pass",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .filter = "name = 'bee'", .compare = "id,name"},
     {LARGE_ANT, LOAD(""), KEEP_AND_REPLACE, LOAD(""),
      IN_SOURCE("UPDATE items SET cell = repeat('a', 5000)"), LOAD(""), RENAME(1, "bee"), REMOVE(1),
      VALUE_LOST}},
    {"a trail of random changes has the rows that a trigger saw",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .messages = 10},
     {LARGE_ANT, EXPRESSION("head", "left(cell, 4)"), FOLLOWS, CALL(compare_with_a_trigger)}},
    {"a transform gets it from the table, or a trail fails",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .compare = "name"},
     {LARGE_ANT, CALL(name_rows_after_their_cells), LOAD("a"), RENAME(1, "ape"), LOAD("a; a"),
      KEEP_AND_REPLACE, VALUE_LOST}},
    {"a soft delete keeps what a transform made of it",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL, SOFTLY},
     {LARGE_ANT, CALL(name_rows_after_their_cells), LOAD("1,a,0"), RENAME(1, "asp"), REMOVE(1),
      LOAD("1,a,1")}},
    {"a reader gets them from the table, or not at all",
     ON_POSTGRES,
     {WITH_A_LARGE_CELL},
     {LARGE_ANT, CALL(read_until_one_is_lost)}},
};

void add_filtered_change_tests(void)
{
    add_group_by(BY_STREAMS, (group){GROUP("a filter's collation", collations)});
    add_group_by(BY_STREAMS, (group){GROUP("row-level security", hidden_rows)});
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("row-level security", forced_security)});
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("unpublished columns", withheld_columns)});
    add_group((group){GROUP("unsent values", unsent_values)});
}
