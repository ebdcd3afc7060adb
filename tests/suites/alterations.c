/* A source that is altered or restored under a change capture. The application's writes go on. */
#include "suites.h"

#include "support/administration.h"
#include "support/changes.h"

static const char *backup;

static void back_up(fixture *f)
{
    backup = database_back_up(f->source);
}

static void restore(fixture *f)
{
    database_run_script(f->source, backup);
}

static void drop_triggers(fixture *f)
{
    database_drop_triggers(f->source);
}

static void step_alter_both(fixture *f, const step *self)
{
    database_run(f->source, text_format("ALTER TABLE items %s", self->text));
    database_run(f->target, text_format("ALTER TABLE loaded %s", self->text));
}

static void fail_to_drop_a_published_column(fixture *f)
{
    EXPECT(text_mentions(database_refusal(f->source, "ALTER TABLE items DROP COLUMN cell"),
                         "republish"));
}

#define ALTER_BOTH(change) STEP(step_alter_both, .text = (change))
#define WITH_CELL .columns = "name VARCHAR(20), cell INTEGER, stamp @STAMP"
#define START PUT("1,ant,1; 2,bee,2"), LOAD_COPY
#define WRITE_EACH_WAY                                                                             \
    IN_SOURCE(                                                                                     \
        "INSERT INTO items (id, name, stamp) VALUES (3, 'cat', '@now');\n"                         \
        "UPDATE items SET name = 'asp' WHERE id = 1;\nDELETE FROM items WHERE id = 2")
#define MUST_REPUBLISH REFUSED(INCLOAD_ERROR_STATE, "republish"), PUBLISH, LOAD_COPY
#define GOES_ON REKEY(3, 9), LOAD_COPY, TARGET_HOLDS("1,asp; 9,cat")
#define RESTORE_AND_WRITE_AGAIN                                                                    \
    CALL(back_up), RENAME(1, "lost"), LOAD_COPY, PUT("7,lost,7"), LOAD_COPY, CALL(restore),        \
        WRITE_EACH_WAY

static const scenario published[] = {
    {"a column is dropped",
     SERVERS,
     {WITH_CELL},
     {START, ALTER_BOTH("DROP COLUMN cell"), WRITE_EACH_WAY, MUST_REPUBLISH, GOES_ON}},
    {"SQLite drops a column only once it is not published",
     EACH_ENGINE | FROM_SQLITE,
     {WITH_CELL},
     {
         START,
         CALL(fail_to_drop_a_published_column),
         GO_ON_WITH(.published = "name,stamp"),
         PUBLISH,
         ALTER_BOTH("DROP COLUMN cell"),
         WRITE_EACH_WAY,
         LOAD_COPY,
         GOES_ON,
     }},
    {"a column is renamed",
     EACH_ENGINE,
     {WITH_CELL},
     {START, ALTER_BOTH("RENAME COLUMN cell TO other"), WRITE_EACH_WAY, MUST_REPUBLISH, GOES_ON}},
    {"a column gets a type that the change table cannot hold",
     SERVERS,
     {WITH_CELL},
     {START, WIDEN_CELL("VARCHAR(9)"), IN_SOURCE("UPDATE items SET cell = 'text'"), WRITE_EACH_WAY,
      MUST_REPUBLISH, GOES_ON}},
    {"a column gets a finer type, which the change table would round",
     SERVERS,
     {WITH_CELL},
     {START, WIDEN_CELL("DECIMAL(9,2)"), IN_SOURCE("UPDATE items SET cell = 0.25"), WRITE_EACH_WAY,
      MUST_REPUBLISH, GOES_ON}},
    {"the triggers are dropped",
     EACH_ENGINE,
     {WITH_CELL},
     {START, CALL(drop_triggers), WRITE_EACH_WAY, MUST_REPUBLISH, GOES_ON}},
    {"the table is dropped and made again",
     EACH_ENGINE,
     {WITH_CELL},
     {
         START,
         IN_SOURCE(
             "DROP TABLE items;\n"
             "CREATE TABLE items (id INTEGER NOT NULL PRIMARY KEY, name VARCHAR(20), cell INTEGER, stamp @STAMP)"),
         PUT("1,ant,1"),
         WRITE_EACH_WAY,
         MUST_REPUBLISH,
         GOES_ON,
     }},
    {"an added column is loaded after a republish",
     EACH_ENGINE,
     {WITH_CELL},
     {
         START,
         ALTER_BOTH("ADD COLUMN extra INTEGER"),
         IN_SOURCE("UPDATE items SET extra = 5 WHERE id = 1"),
         WRITE_EACH_WAY,
         LOAD("1,asp; 3,cat"),
         SKIPPED("extra"),
         PUBLISH,
         LOAD_COPY,
         TARGET_SAYS("SELECT id, extra FROM loaded", "1,5; 3,NULL"),
         GOES_ON,
     }},
    {"a republish shows in a trail as a reload",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {
         PUT("1,ant"),
         TRAIL("1: S ant"),
         CALL(drop_triggers),
         RENAME(1, "asp"),
         PUBLISH,
         TRAIL("1: S ant, T, S asp"),
     }},
    {"a restored source has lost the position",
     EACH_ENGINE,
     {WITH_CELL},
     {START, RESTORE_AND_WRITE_AGAIN, POSITION_LOST, REFRESH, LOAD_COPY, GOES_ON}},
};

static const scenario unpublished[] = {
    {"a column is added",
     EACH_ENGINE,
     {WITH_CELL},
     {START, RENAME(1, "before"), ALTER_BOTH("ADD COLUMN extra INTEGER DEFAULT 5"), WRITE_EACH_WAY,
      LOAD_COPY, GOES_ON}},
    {"a column is renamed",
     EACH_ENGINE,
     {WITH_CELL},
     {START, RENAME(1, "before"), ALTER_BOTH("RENAME COLUMN cell TO other"), WRITE_EACH_WAY,
      FOLLOWS_OR_ASKS, GOES_ON}},
    {"a column is dropped",
     SERVERS,
     {WITH_CELL},
     {START, RENAME(1, "before"), ALTER_BOTH("DROP COLUMN cell"), WRITE_EACH_WAY, FOLLOWS_OR_ASKS,
      GOES_ON}},
    {"a column gets another type",
     SERVERS,
     {WITH_CELL},
     {START, RENAME(1, "before"), WIDEN_CELL("VARCHAR(9)"),
      IN_SOURCE("UPDATE items SET cell = 'text'"), WRITE_EACH_WAY, FOLLOWS_OR_ASKS, GOES_ON}},
};

static const scenario imaged[] = {
    {"the triggers are dropped",
     EACH_ENGINE,
     {WITH_CELL},
     {START, CALL(drop_triggers), WRITE_EACH_WAY, FOLLOWS_OR_ASKS, GOES_ON}},
    {"the source is restored",
     EACH_ENGINE,
     {WITH_CELL},
     {START, RESTORE_AND_WRITE_AGAIN, FOLLOWS_OR_ASKS, GOES_ON}},
};

void add_alteration_tests(void)
{
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("alterations", published)});
    add_group_by(BY_IMAGE | BY_LOG, (group){GROUP("alterations", unpublished)});
    add_group_by(BY_IMAGE, (group){GROUP("alterations", imaged)});
}
