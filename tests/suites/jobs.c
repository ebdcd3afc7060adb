/* Several pipelines in one run: one snapshot, one transaction, and the targets' foreign keys. */
#include "suites.h"

#include "support/changes.h"

/* `items` has the children `parts`, which have the children `bolts`. Each target has its name. */
#define CHILD(name, parent)                                                                        \
    "CREATE TABLE " name                                                                           \
    " (id INTEGER PRIMARY KEY, name VARCHAR(20), stamp @STAMP, parent INTEGER" parent ")"
#define REFERRING_TO(table) ", FOREIGN KEY (parent) REFERENCES " table " (id)"

static void create_family(fixture *f)
{
    database_run(f->source, CHILD("parts", "") ";\n" CHILD("bolts", ""));
    database_run(
        f->target,
        "CREATE TABLE loaded_items (id INTEGER PRIMARY KEY, name VARCHAR(20), stamp @STAMP)");
    database_run(f->target, CHILD("loaded_parts", REFERRING_TO("loaded_items")));
    database_run(f->target, CHILD("loaded_bolts", REFERRING_TO("loaded_parts")));
    database_run(f->source,
                 "INSERT INTO items VALUES (1, 'ant', '@now'), (2, 'bee', '@now');\n"
                 "INSERT INTO parts VALUES (1, 'leg', '@now', 1), (2, 'wing', '@now', 2);\n"
                 "INSERT INTO bolts VALUES (1, 'knee', '@now', 1), (2, 'hinge', '@now', 2)");
}

static incload_pipeline *pipeline_of(fixture *f, settings chosen, const char *table)
{
    chosen.table = table;
    chosen.into = text_format("loaded_%s", table);
    chosen.delete_absent = chosen.capture == BY_SNAPSHOT;
    return fixture_new_pipeline(f, chosen);
}

static incload_run *new_job(fixture *f, const char *tables, bool rebinding)
{
    list names = text_split(tables, ",");
    incload_run *run = NULL;
    for (size_t i = 0; i < names.count; i++) {
        incload_pipeline *pipeline = pipeline_of(f, f->settings, names.items[i]);
        if (rebinding) {
            incload_pipeline_request_rebind(pipeline);
        }
        if (run) {
            incload_run_add(run, pipeline);
        } else {
            run = new_run(pipeline);
        }
    }
    return run;
}

static void expect_copies(fixture *f, const char *tables)
{
    list names = text_split(tables, ",");
    for (size_t i = 0; i < names.count; i++) {
        expect_copy(f->target, text_format("loaded_%s", names.items[i]), f->source, names.items[i]);
    }
    expect_no_stage(f);
}

static void step_job(fixture *f, const step *self)
{
    expect_success(incload_run_complete(new_job(f, self->text, self->number), &last_error));
    expect_copies(f, self->text);
}

static const char family_rows[] =
    "SELECT 'item', id, name FROM loaded_items UNION ALL SELECT 'part', id, name FROM loaded_parts"
    " UNION ALL SELECT 'bolt', id, name FROM loaded_bolts";

static void step_job_refused(fixture *f, const step *self)
{
    list before = rows_of_query(f->target, family_rows);
    expect_failure(incload_run_complete(new_job(f, self->text, false), &last_error),
                   (incload_status)self->number, self->detail);
    expect_rows("the targets after a failure", rows_of_query(f->target, family_rows), before);
}

static void write_to_both_tables_between_the_steps(fixture *f)
{
    incload_run *run = new_job(f, "items,parts", false);
    for (incload_step next = INCLOAD_STEP_BEGIN; next <= INCLOAD_STEP_COMMIT; next++) {
        database_run_with(
            f->source,
            "BEGIN;\nUPDATE items SET name = 'v#';\nUPDATE parts SET name = 'v#';\nCOMMIT",
            text_format("%d", next));
        expect_success(run_step(run, next));
    }
    expect_rows("the two tables", rows_of_table(f->target, "loaded_parts", "id,name"),
                rows_of_table(f->target, "loaded_items", "id,name"));
}

static void load_one_table_twice(fixture *f)
{
    settings trail = f->settings;
    trail.algorithm = INCLOAD_APPEND;
    trail.into = "trail";
    incload_run *run = new_run(fixture_pipeline(f));
    incload_run_add(run, fixture_new_pipeline(f, trail));
    expect_success(incload_run_complete(run, &last_error));
    expect_copy_of_items(f);
}

static void expect_the_trail(fixture *f)
{
    expect_changes(f->target, "trail", "1: S ant, U asp, D; 9: I asp");
}

static void load_each_table_another_way(fixture *f)
{
    incload_run *run = new_run(pipeline_of(f, captured_by(BY_IMAGE, (settings){0}), "bolts"));
    incload_run_add(run, pipeline_of(f, f->settings, "parts"));
    incload_run_add(run, pipeline_of(f, captured_by(BY_SNAPSHOT, (settings){0}), "items"));
    expect_success(incload_run_complete(run, &last_error));
    expect_copies(f, "items,parts,bolts");
}

#define FAMILY CALL(create_family)
#define JOB(tables) STEP(step_job, .text = (tables))
#define JOB_REBINDING(tables) STEP(step_job, .text = (tables), .number = true)
#define JOB_REFUSED(tables, status, words)                                                         \
    STEP(step_job_refused, .text = (tables), .number = (status), .detail = (words))
#define ALL_THREE "items,parts,bolts"

/* One line of descent goes and one comes, and a child moves from a lost parent to a new one. */
#define CHANGE_THE_FAMILY                                                                          \
    IN_SOURCE(                                                                                     \
        "DELETE FROM bolts WHERE id = 1;\nDELETE FROM parts WHERE id = 1;\n"                       \
        "DELETE FROM items WHERE id = 1;\nINSERT INTO items VALUES (3, 'cat', '@now');\n"          \
        "INSERT INTO parts VALUES (3, 'paw', '@now', 3);\n"                                        \
        "INSERT INTO bolts VALUES (3, 'claw', '@now', 3);\n"                                       \
        "UPDATE items SET id = 9 WHERE id = 2;\nUPDATE parts SET parent = 9 WHERE id = 2")

static const scenario for_all[] = {
    {"foreign keys hold, with the parents added last",
     EACH_ENGINE,
     DEFAULTS,
     {FAMILY, JOB("bolts,parts,items"), CHANGE_THE_FAMILY, JOB("parts,bolts,items")}},
    {"if one pipeline fails none commits, and nothing is lost",
     EACH_ENGINE,
     DEFAULTS,
     {
         FAMILY,
         JOB(ALL_THREE),
         CHANGE_THE_FAMILY,
         IN_SOURCE("INSERT INTO bolts VALUES (4, 'orphan', '@now', 4711)"),
         JOB_REFUSED(ALL_THREE, ANY_FAILURE, "foreign key"),
         IN_SOURCE("UPDATE bolts SET parent = 3 WHERE id = 4"),
         JOB(ALL_THREE),
     }},
    {"the tables are read as of one moment",
     EACH_ENGINE | ONE_HANDLE | NOT_FROM_SQLITE,
     DEFAULTS,
     {FAMILY, CALL(write_to_both_tables_between_the_steps), JOB("items,parts"),
      CALL(write_to_both_tables_between_the_steps), JOB("items,parts")}},
};

static const scenario for_streams[] = {
    {"two pipelines share a table",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), CALL(load_one_table_twice), RENAME(1, "asp"), REKEY(1, 9),
      CALL(load_one_table_twice), CALL(expect_the_trail)}},
    {"a table joins the job later",
     EACH_ENGINE,
     DEFAULTS,
     {FAMILY, JOB("items,parts"), CHANGE_THE_FAMILY, JOB(ALL_THREE),
      IN_SOURCE("DELETE FROM bolts WHERE id = 3"), JOB(ALL_THREE)}},
    {"other captures take part",
     EACH_ENGINE,
     DEFAULTS,
     {FAMILY, CALL(load_each_table_another_way), CHANGE_THE_FAMILY,
      CALL(load_each_table_another_way)}},
    {"a truncation of all tables respects the foreign keys",
     EACH_ENGINE | NOT_FROM_SQLITE,
     DEFAULTS,
     {FAMILY, JOB(ALL_THREE), IN_SOURCE("TRUNCATE items;\nTRUNCATE parts;\nTRUNCATE bolts"),
      CHANGE_THE_FAMILY, JOB(ALL_THREE)}},
};

static const scenario for_the_log[] = {
    {"a run that lacks a table of the slot is refused, unless it rebinds",
     EACH_ENGINE,
     DEFAULTS,
     {
         FAMILY,
         JOB("items,parts"),
         PUT("3,cat"),
         IN_SOURCE("UPDATE parts SET name = 'new'"),
         JOB_REFUSED("items", INCLOAD_ERROR_USAGE, "parts"),
         JOB("items,parts"),
         PUT("4,dog"),
         JOB_REBINDING("items"),
         PUT("5,eel"),
         JOB("items"),
     }},
};

void add_job_tests(void)
{
    add_group_by(BY_SNAPSHOT | BY_CHANGES, (group){GROUP("jobs", for_all)});
    add_group_by(BY_STREAMS, (group){GROUP("jobs", for_streams)});
    add_group_by(BY_LOG, (group){GROUP("jobs", for_the_log)});
}
