/* Rows that change between the building of an image's increment and its reading, and change back.
 */
#include "suites.h"

#include "support/changes.h"

static const char *control_table_of(fixture *f, const char *table)
{
    list found = database_list_tables_mentioning(f->source, text_format("incload_image_%s", table));
    EXPECT(found.count == 1);
    return found.items[0];
}

/* The control table is written last when an increment is built, so its trigger hits that moment. */
static void step_overtake(fixture *f, const step *self)
{
    const char *trigger =
        "CREATE TRIGGER overtake AFTER UPDATE ON # FOR EACH ROW BEGIN <write>; END";
    if (f->route.source == &postgres) {
        trigger =
            "CREATE FUNCTION overtake() RETURNS trigger LANGUAGE plpgsql"
            " AS $$ BEGIN <write>; RETURN NULL; END $$;\n"
            "CREATE TRIGGER overtake AFTER UPDATE ON # EXECUTE FUNCTION overtake()";
    }
    const char *write = text_format("UPDATE items SET name = 'cat'%s WHERE id = 1", self->detail);
    database_run_with(f->source, text_replace(trigger, "<write>", write),
                      control_table_of(f, self->text));
}

static void change_back(fixture *f)
{
    expect_query(f->source, "SELECT name FROM items WHERE id = 1", "cat");
    database_run(f->source, f->route.source == &postgres ? "DROP FUNCTION overtake CASCADE"
                                                         : "DROP TRIGGER overtake");
    database_run(f->source, "UPDATE items SET name = 'bee', stamp = '@now' WHERE id = 1");
}

static void step_job(fixture *f, const step *self)
{
    settings parts = captured_by(BY_IMAGE, (settings){.table = "parts", .into = "loaded_parts"});
    incload_run *run = new_run(fixture_pipeline(f));
    incload_run_add(run, fixture_new_pipeline(f, parts));
    expect_success(incload_run_complete(run, &last_error));
    expect_target(f, self->text);
}

/* The first item becomes `cat` once that table's next increment is built, and later `bee`. */
#define OVERTAKE_AFTER(table) STEP(step_overtake, .text = (table), .detail = "")
#define RESTAMP_AFTER(table) STEP(step_overtake, .text = (table), .detail = ", stamp = '@now+5'")
#define CHANGE_BACK CALL(change_back)
#define JOB(rows) STEP(step_job, .text = (rows))
#define PARTS IN_SOURCE("CREATE TABLE parts (id INTEGER PRIMARY KEY, stamp @STAMP)")

static const scenario scenarios[] = {
    {"a row changes back to what the increment saw",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant; 2,dog"), LOAD_COPY, RENAME(1, "bee"), OVERTAKE_AFTER("items"),
      LOAD("1,cat; 2,dog"), CHANGE_BACK, LOAD("1,bee; 2,dog"), LOAD_NOTHING}},
    {"so it does after a refresh",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,bee"), LOAD_COPY, OVERTAKE_AFTER("items"), REFRESH, LOAD("1,cat"), CHANGE_BACK,
      LOAD("1,bee")}},
    {"a trail gets that version once",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {PUT("1,ant"), FOLLOWS, RENAME(1, "bee"), OVERTAKE_AFTER("items"), TRAIL("1: S ant"),
      CHANGE_BACK, TRAIL("1: S ant, U bee"), LOAD_NOTHING}},
    {"in a job",
     EACH_ENGINE,
     DEFAULTS,
     {PARTS, PUT("1,ant"), JOB("1,ant"), RENAME(1, "bee"), OVERTAKE_AFTER("items"), JOB("1,cat"),
      CHANGE_BACK, JOB("1,bee")}},
    {"in a job, where no increment had the row",
     EACH_ENGINE,
     DEFAULTS,
     {PARTS, PUT("1,bee"), JOB("1,bee"), IN_SOURCE("INSERT INTO parts VALUES (1, '@now')"),
      OVERTAKE_AFTER("parts"), JOB("1,cat"), CHANGE_BACK, JOB("1,bee")}},
    {"its stamp changes back too",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant; 2,dog"), LOAD_COPY, RENAME(1, "bee"), RESTAMP_AFTER("items"),
      LOAD("1,cat; 2,dog"), CHANGE_BACK, LOAD("1,bee; 2,dog"), LOAD_NOTHING}},
    {"so it does in a trail",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {PUT("1,ant"), FOLLOWS, RENAME(1, "bee"), RESTAMP_AFTER("items"), TRAIL("1: S ant"),
      CHANGE_BACK, TRAIL("1: S ant, U bee"), LOAD_NOTHING}},
    {"and in a job, where no increment had the row",
     EACH_ENGINE,
     DEFAULTS,
     {PARTS, PUT("1,bee"), JOB("1,bee"), IN_SOURCE("INSERT INTO parts VALUES (1, '@now')"),
      RESTAMP_AFTER("parts"), JOB("1,cat"), CHANGE_BACK, JOB("1,bee")}},
};

void add_overtaken_row_tests(void)
{
    add_group_by(BY_IMAGE, (group){GROUP("overtaken rows", scenarios)});
}
