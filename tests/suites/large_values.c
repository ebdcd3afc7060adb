/* Values that PostgreSQL's log leaves out of an update that keeps them. */
#include "suites.h"

#include "support/changes.h"
#include "support/host.h"

#include <string.h>

enum { LARGE = 5000 };

/* <a> and <b> are values so long that the log leaves them out of an update that keeps them. */
static const char *enlarge(const char *text)
{
    for (const char *letter = "ab"; *letter; letter++) {
        text = text_replace(text, text_format("<%c>", *letter),
                            memset(allocate(LARGE + 1), *letter, LARGE));
    }
    return text;
}

static void step_write_large(fixture *f, const step *self)
{
    database_run(f->source, enlarge(self->text));
}

static void step_load_large(fixture *f, const step *self)
{
    fixture_load(f);
    expect_target(f, enlarge(self->text));
}

#define WRITE(statements) STEP(step_write_large, .text = (statements))
#define LOAD_LARGE(rows) STEP(step_load_large, .text = (rows))
#define WITH_LARGE(compared)                                                                       \
    .columns = "name VARCHAR(20), cell TEXT", .compare = "id,name,cell" compared
#define START                                                                                      \
    WRITE(                                                                                         \
        "ALTER TABLE items ALTER cell SET STORAGE EXTERNAL;\n"                                     \
        "INSERT INTO items VALUES (1, 'ant', '<a>')")

static const scenario large_values[] = {
    {"upsert keeps them, in the same run or a later one",
     ALL_LANES,
     {WITH_LARGE("")},
     {
         START,
         LOAD_COPY,
         RENAME(1, "asp"),
         WRITE("INSERT INTO items VALUES (2, 'bee', '<b>')"),
         RENAME(2, "bat"),
         LOAD_LARGE("1,asp,<a>; 2,bat,<b>"),
         WRITE("UPDATE items SET cell = '<b>' WHERE id = 1"),
         RENAME(1, "ape"),
         IN_SOURCE("UPDATE items SET cell = NULL WHERE id = 2"),
         LOAD_LARGE("1,ape,<b>; 2,bat,NULL"),
     }},
    {"they follow a key that changes",
     ALL_PAIRS,
     {WITH_LARGE("")},
     {
         START,
         WRITE("INSERT INTO items VALUES (2, 'bee', '<b>')"),
         LOAD_COPY,
         REKEY(1, 0),
         REKEY(2, 1),
         REKEY(0, 2),
         RENAME(2, "asp"),
         LOAD_LARGE("1,bee,<b>; 2,asp,<a>"),
     }},
    {"a soft delete keeps them",
     EACH_ENGINE,
     {WITH_LARGE(",is_deleted"), .deletes = INCLOAD_DELETES_SOFT},
     {START, FOLLOWS, REKEY(1, 9), LOAD_LARGE("1,ant,<a>,1; 9,ant,<a>,0")}},
    {"a trail has the value that each change kept",
     ALL_PAIRS,
     {WITH_LARGE(",incload_operation"), AUDIT_TRAIL},
     {
         START,
         FOLLOWS,
         RENAME(1, "asp"),
         WRITE("UPDATE items SET cell = '<b>'"),
         RENAME(1, "ape"),
         LOAD_LARGE("1,ant,<a>,S; 1,asp,<a>,U; 1,asp,<b>,U; 1,ape,<b>,U"),
         REKEY(1, 9),
         FOLLOWS,
         TARGET_SAYS("SELECT length(cell), substr(cell, 1, 1) FROM loaded WHERE id = 9", "5000,b"),
     }},
    {"history keeps them",
     ALL_PAIRS,
     {WITH_LARGE(",valid_from,valid_to"), HISTORY(DELETES)},
     {
         START,
         AT("@d1"),
         FOLLOWS,
         RENAME(1, "asp"),
         AT("@d2"),
         FOLLOWS,
         REKEY(1, 9),
         AT("@d3"),
         LOAD_LARGE("1,ant,<a>,@d1,@d2; 1,asp,<a>,@d2,@d3; 9,asp,<a>,@d3,@end"),
     }},
    {"a row that enters the filter brings one that the target never had",
     EACH_ENGINE,
     {WITH_LARGE(""), .filter = "name <> 'ant'"},
     {START, LOAD(""), RENAME(1, "asp"), LOAD_LARGE("1,asp,<a>")}},
    {"a filter on one still holds",
     EACH_ENGINE,
     {WITH_LARGE(""), .filter = "cell LIKE 'a%'"},
     {START, LOAD_COPY, RENAME(1, "asp"), LOAD_LARGE("1,asp,<a>")}},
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
     EACH_ENGINE | FROM_POSTGRES,
     {FILTERED, AUDIT_TRAIL},
     {LARGE_ANT, FOLLOWS, RENAME(1, "ape"), TRAIL("1: S ant, U ape"), KEEP_AND_REPLACE,
      VALUE_LOST}},
    {"a trail's expression needs one that was replaced",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .compare = "label"},
     {LARGE_ANT, A_LABEL, FOLLOWS, RENAME(1, "ape"), LOAD("anta; apea"), KEEP_AND_REPLACE,
      VALUE_LOST}},
    {"a history's filter needs one that was deleted",
     EACH_ENGINE | FROM_POSTGRES,
     {FILTERED, EVERY_VERSION},
     {LARGE_ANT, LOAD("1,ant"), RENAME(1, "ape"), LOAD("1,ant; 1,ape"), RENAME(1, "asp"), REMOVE(1),
      VALUE_LOST}},
    {"a full identity sends it",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .compare = "name,initial"},
     {LARGE_ANT, IN_SOURCE("ALTER TABLE items REPLICA IDENTITY FULL"), AN_INITIAL, FOLLOWS,
      KEEP_AND_REPLACE, LOAD("ant,a; asp,a; asp,b")}},
    {"upsert needs only the last",
     EACH_ENGINE | FROM_POSTGRES,
     {FILTERED},
     {LARGE_ANT, LOAD("1,ant"), KEEP_AND_REPLACE, LOAD("")}},
    {"an expression of nothing else stays what it was",
     ALL_PAIRS | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .choose = "id,name", .compare = "name,initial"},
     {LARGE_ANT, AN_INITIAL, FOLLOWS, KEEP_AND_REPLACE, LOAD("ant,a; asp,a; asp,b")}},
    {"so it does when a later step replaces the value",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, IN_STEPS, .compare = "name,initial"},
     {LARGE_ANT, AN_INITIAL, FOLLOWS, KEEP_AND_REPLACE, CATCH_UP("ant,a; asp,a; asp,b")}},
    {"or a truncation takes it away",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .compare = "name,initial"},
     {LARGE_ANT, AN_INITIAL, FOLLOWS, RENAME(1, "asp"),
      IN_SOURCE("TRUNCATE items;\nINSERT INTO items VALUES (1, 'bee', 'b')"),
      LOAD("ant,a; asp,a; NULL,NULL; bee,b")}},
    {"or a delete that the strategy ignores",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, .deletes = INCLOAD_DELETES_IGNORE, .compare = "name,initial"},
     {LARGE_ANT, AN_INITIAL, FOLLOWS, RENAME(1, "asp"), REMOVE(1), LOAD("asp,a")}},
    {"a generated column is such an expression",
     EACH_ENGINE | FROM_POSTGRES,
     {.capture = BY_LOG,
      .columns =
          "name VARCHAR(20), cell TEXT, size INTEGER GENERATED ALWAYS AS (length(cell)) STORED",
      AUDIT_TRAIL,
      .compare = "name,size"},
     {LARGE_ANT, FOLLOWS, KEEP_AND_REPLACE, LOAD("ant,5000; asp,5000; asp,1")}},
    {"another expression needs one that a later step replaces",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, IN_STEPS, .compare = "label"},
     {LARGE_ANT, A_LABEL, FOLLOWS, KEEP_AND_REPLACE, VALUE_LOST}},
    {"steps stay short where the target has the value",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, IN_STEPS, .compare = "id,name"},
     {LARGE_ANT, FOLLOWS, KEEP_AND_REPLACE, LOAD("1,asp"), CELLS_ARE("1,asp,a"), CATCH_UP("1,asp"),
      CELLS_ARE("1,asp,b")}},
    {"an expression finds it under the row's later key",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, IN_STEPS, .compare = "id,label"},
     {LARGE_ANT, A_LABEL, FOLLOWS, RENAME(1, "asp"), REKEY(1, 2), REKEY(2, 3),
      IN_SOURCE("INSERT INTO items VALUES (1, 'bee', 'b')"),
      CATCH_UP("1,anta; 1,aspa; 1,NULL; 2,aspa; 2,NULL; 3,aspa; 1,beeb")}},
    {"so does a filter",
     EACH_ENGINE | FROM_POSTGRES,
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
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, .deletes = INCLOAD_DELETES_SOFT, .compare = "name,label,is_deleted"},
     {LARGE_ANT, A_LABEL, FOLLOWS, RENAME(1, "asp"), REMOVE(1), LOAD("ant,anta,1")}},
    {"of a row that the target never had, none is",
     ALL_PAIRS | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, SOFTLY, .filter = "name <> 'ant'"},
     {LARGE_ANT, IN_SOURCE("INSERT INTO items VALUES (2, 'bee', 'b')"), LOAD("2,bee,0"),
      RENAME(1, "asp"), REMOVE(1), LOAD("2,bee,0")}},
    {"a history needs one of a row that it never had",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, HISTORY(DELETES), .time_column = "incload_changed_at",
      .filter = "name <> 'ant'", .compare = "id,name"},
     {LARGE_ANT, LOAD(""), KEEP_AND_REPLACE, VALUE_LOST}},
    {"a filtered trail needs only those of the rows that pass",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .filter = "name = 'bee'", .compare = "id,name"},
     {LARGE_ANT, LOAD(""), KEEP_AND_REPLACE, LOAD(""),
      IN_SOURCE("UPDATE items SET cell = repeat('a', 5000)"), LOAD(""), RENAME(1, "bee"), REMOVE(1),
      VALUE_LOST}},
    {"a trail of random changes has the rows that a trigger saw",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .messages = 10},
     {LARGE_ANT, EXPRESSION("head", "left(cell, 4)"), FOLLOWS, CALL(compare_with_a_trigger)}},
    {"a transform gets it from the table, or a trail fails",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, AUDIT_TRAIL, .compare = "name"},
     {LARGE_ANT, CALL(name_rows_after_their_cells), LOAD("a"), RENAME(1, "ape"), LOAD("a; a"),
      KEEP_AND_REPLACE, VALUE_LOST}},
    {"a soft delete keeps what a transform made of it",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL, SOFTLY},
     {LARGE_ANT, CALL(name_rows_after_their_cells), LOAD("1,a,0"), RENAME(1, "asp"), REMOVE(1),
      LOAD("1,a,1")}},
    {"a reader gets them from the table, or not at all",
     EACH_ENGINE | FROM_POSTGRES,
     {WITH_A_LARGE_CELL},
     {LARGE_ANT, CALL(read_until_one_is_lost)}},
};

void add_large_value_tests(void)
{
    add_group_by(BY_LOG, (group){GROUP("large values", large_values)});
    add_group((group){GROUP("unsent values", unsent_values)});
}
