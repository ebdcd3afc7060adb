/* Sources whose columns come, go and change their types. */
#include "suites.h"

#include "support/administration.h"
#include "support/changes.h"
#include "support/queue.h"

static void step_retype(fixture *f, const step *self)
{
    const char *form = "ALTER TABLE items MODIFY # ~";
    if (f->route.source == &postgres) {
        form = "ALTER TABLE items ALTER # TYPE ~ USING #::~";
    } else if (f->route.source == &sqlite) {
        form =
            "ALTER TABLE items RENAME # TO former;\nALTER TABLE items ADD # ~;\n"
            "UPDATE items SET # = former;\nALTER TABLE items DROP former";
    }
    database_run_with(f->source, text_replace(form, "~", self->detail), self->text);
}

static list columns_of(fixture *f, const char *table)
{
    return rows_of_query(f->target, text_replace(f->route.target->list_columns, "#", table));
}

static void expect_the_columns_of_a_new_table(fixture *f)
{
    settings afresh = f->settings;
    afresh.into = "fresh";
    run_pipeline(fixture_new_pipeline(f, afresh));
    expect_rows("the columns", columns_of(f, "loaded"), columns_of(f, "fresh"));
}

static list noted_columns;

static void note_columns(fixture *f)
{
    noted_columns = columns_of(f, "loaded");
}

static void expect_the_noted_columns(fixture *f)
{
    expect_rows("the columns", columns_of(f, "loaded"), noted_columns);
}

static void make_the_stamp_coarse(fixture *f)
{
    const char *type = f->route.source == &postgres ? "TIMESTAMP(0)" : "DATETIME(0)";
    step_retype(f, &(step){.text = "stamp", .detail = type});
}

static void expect_name_to_refuse_null(fixture *f)
{
    const char *refusal =
        database_refusal(f->target, "INSERT INTO loaded (id, name) VALUES (9, NULL)");
    EXPECT(text_mentions(refusal, "null"));
}

#define RETYPE(column, type) STEP(step_retype, .text = (column), .detail = (type))
#define ADD_LEGS IN_SOURCE("ALTER TABLE items ADD legs INTEGER;\nUPDATE items SET legs = 2 * id")
#define NOTE_COLUMNS CALL(note_columns)
#define SAME_COLUMNS CALL(expect_the_noted_columns)
#define OLD_AND_RECENT INSERT("1,ant,@01:00; 2,bee,@10:00")

/* A subscription has to be told, and the other captures notice. */
static const scenario for_all[] = {
    {"a new column is filled in",
     EACH_ENGINE,
     {.compare = "id,name"},
     {
         INSERT("1,ant," LONG_AGO "; 2,bee,@now"),
         LOAD_COPY,
         IN_SOURCE("ALTER TABLE items ADD legs INTEGER DEFAULT 6"),
         PUBLISH_IF_SUBSCRIBING,
         LOAD_COPY,
         LOAD_NOTHING,
     }},
    {"a longer text is widened",
     SERVERS,
     {.columns = "name VARCHAR(3), stamp @STAMP"},
     {PUT("1,ant"), LOAD_COPY, RETYPE("name", "VARCHAR(30)"), PUBLISH_IF_SUBSCRIBING,
      PUT("2,bumblebee"), LOAD_COPY}},
};

static const scenario new_columns[] = {
    {"upsert fills it in",
     ALL_LANES | GENERIC,
     {.cursor = "stamp"},
     {OLD_AND_RECENT, LOAD_COPY, ADD_LEGS, LOAD_COPY, SKIPPED(NULL), LOAD_NOTHING, LANE("none"),
      CALL(expect_the_columns_of_a_new_table)}},
    {"replace fills it in",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE},
     {INSERT("1,ant; 2,bee"), LOAD_COPY, LOAD_NOTHING, ADD_LEGS, LOAD_COPY, COUNTS("updated 2")}},
    {"append fills it in, and doubles no row",
     EACH_ENGINE | ONE_HANDLE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "stamp"},
     {
         INSERT("1,ant,@01:00; 1,ant,@01:00; 2,NULL,@02:00; 3,cat,@03:00; 4,dog,@10:00"),
         LOAD_COPY,
         REMOVE(3),
         INSERT("5,eel,@11:00"),
         ADD_LEGS,
         LOAD("1,ant,@01:00,2; 1,ant,@01:00,2; 2,NULL,@02:00,4; 3,cat,@03:00,NULL;"
              "4,dog,@10:00,8; 5,eel,@11:00,10"),
         REFRESH,
         LOAD_NOTHING,
     }},
    {"append of snapshots fills it in",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND},
     {INSERT("1,ant; 2,bee"), LOAD_COPY, RENAME(2, "bat"), ADD_LEGS,
      LOAD("1,ant,2; 2,bee,NULL; 2,bat,4"), LOAD_NOTHING}},
    {"overwrite fills it in outside its window too",
     EACH_ENGINE,
     {OVERWRITE, .last = "2"},
     {INSERT("1,ant,@d1; 2,bee,@d2; 3,cat,@d8"), AT("@d9"), LOAD_COPY, REMOVE(2), ADD_LEGS,
      LOAD("1,ant,@d1,2; 2,bee,@d2,NULL; 3,cat,@d8,6")}},
    {"overwrite without a key does so",
     EACH_ENGINE,
     {OVERWRITE, .keyless = true, .last = "2"},
     {INSERT("1,ant,@d1; 1,ant,@d1; 3,cat,@d8"), AT("@d9"), LOAD_COPY, ADD_LEGS, LOAD_COPY}},
    {"upsert by batch fills in the other batches",
     EACH_ENGINE,
     {BY_BATCH},
     {
         GIVEN("@d1", "1,ant; 2,bee"),
         GIVEN("@d2", "2,bat"),
         INSERT("3,cat,@d3; 4,unasked,@d4"),
         ADD_LEGS,
         AT("@d3"),
         LOAD("1,ant,@d1,2; 2,bat,@d2,4; 3,cat,@d3,6"),
     }},
    {"append by batch fills in the other batches",
     EACH_ENGINE,
     {BY_BATCH, .algorithm = INCLOAD_APPEND},
     {GIVEN("@d1", "1,ant"), INSERT("1,asp,@d2; 4,unasked,@d4"), ADD_LEGS, AT("@d2"),
      LOAD("1,ant,@d1,2; 1,asp,@d2,2")}},
    {"history makes a version where it has a value, and takes late data after",
     EACH_ENGINE,
     {HISTORY(INCREMENTAL), .compare = "id,name,legs,valid_from,valid_to"},
     {
         GIVEN("@d1", "1,ant; 2,eel"),
         GIVEN("@d3", "1,ant; 2,eel"),
         IN_SOURCE("ALTER TABLE items ADD legs INTEGER"),
         OFFER("@d5", "1,ant,6; 2,eel,NULL"),
         LOAD("1,ant,NULL,@d1,@d5; 1,ant,6,@d5,@end; 2,eel,NULL,@d1,@end"),
         OFFER("@d2", "2,elk,4"),
         LOAD("1,ant,NULL,@d1,@d5; 1,ant,6,@d5,@end; 2,eel,NULL,@d1,@d2; 2,elk,4,@d2,@d3;"
              "2,eel,NULL,@d3,@end"),
     }},
    {"an audit trail keeps its past as it was",
     EACH_ENGINE,
     {AUDIT_TRAIL, .capture = BY_SUBSCRIPTION, .compare = "incload_operation,id,legs"},
     {INSERT("1,ant"), CALL(fixture_load),
      IN_SOURCE("ALTER TABLE items ADD legs INTEGER DEFAULT 6"), PUBLISH,
      LOAD("S,1,NULL; T,NULL,NULL; S,1,6")}},
    {"each partition fills in its own rows",
     EACH_ENGINE,
     {.cursor = "stamp", .partition = "site=1"},
     {
         OLD_AND_RECENT,
         CALL(fixture_load),
         SWITCH_TO(.cursor = "stamp", .partition = "site=2", .compare = "site,id,legs"),
         CALL(fixture_load),
         ADD_LEGS,
         LOAD("1,1,NULL; 1,2,NULL; 2,1,2; 2,2,4"),
         SWITCH_TO(.cursor = "stamp", .partition = "site=1", .compare = "site,id,legs"),
         LOAD("1,1,2; 1,2,4; 2,1,2; 2,2,4"),
     }},
    {"it is filled in after a run that added it has died",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .cursor = "stamp"},
     {OLD_AND_RECENT, LOAD_COPY, ADD_LEGS, ABANDON, RESTART, LOAD_COPY}},
    {"the host can declare one, and a longer text",
     EACH_ENGINE,
     {.key = "id"},
     {HOST_ROWS("id INTEGER, name TEXT 3"), SEND("1,ant"), LOAD("1,ant"),
      HOST_ROWS(ID_AND_NAME ", legs INTEGER"), QUEUE_BECOMES("1,ant,6; 2,centipede,100"),
      LOAD("1,ant,6; 2,centipede,100")}},
};

static const scenario changed_columns[] = {
    {"texts and numbers are widened",
     ALL_PAIRS | ONE_HANDLE,
     {.columns = "code VARCHAR(3), note VARCHAR(3), amount SMALLINT, price DECIMAL(5,2),"
                 " total INTEGER, ratio FLOAT4"},
     {
         INSERT("1,ant,a,1,1.25,7,0.5"),
         LOAD_COPY,
         RETYPE("code", "VARCHAR(30)"),
         RETYPE("note", "@TEXT"),
         RETYPE("amount", "BIGINT"),
         RETYPE("price", "DECIMAL(12,4)"),
         RETYPE("total", "DECIMAL(14,2)"),
         RETYPE("ratio", "DOUBLE PRECISION"),
         INSERT("2,bumblebee,a longer note,9000000000,12345678.1234,0.25,0.1234567890123"),
         LOAD_COPY,
         LOAD_NOTHING,
     }},
    {"a widened column has the type that a new one would",
     ALL_PAIRS,
     {.columns = "code VARCHAR(3), price DECIMAL(5,2), day DATE"},
     {INSERT("1,ant,1.25,NULL"), LOAD_COPY, RETYPE("code", "VARCHAR(30)"),
      RETYPE("price", "DECIMAL(12,4)"), RETYPE("day", "@STAMP"), INSERT("2,bee,1,@10:00"),
      LOAD_COPY, CALL(expect_the_columns_of_a_new_table)}},
    {"times are widened, and a decimal past what a double holds",
     ALL_PAIRS | NOT_FROM_SQLITE,
     {.columns = "day DATE, stamp @STAMP, price DECIMAL(10,2)", .cursor = "id"},
     {
         CALL(make_the_stamp_coarse),
         INSERT("1,@d1,@10:00,1.25; 5000,NULL,NULL,NULL"),
         LOAD_COPY,
         RETYPE("day", "@STAMP"),
         RETYPE("stamp", "@STAMP"),
         RETYPE("price", "DECIMAL(30,10)"),
         INSERT("5001,@10:30,@10:00.000001,12345678901234567890.0123456789"),
         LOAD_COPY,
         REFRESH,
         LOAD_NOTHING,
     }},
    {"bytes are widened",
     EACH_ENGINE | FROM_MARIADB,
     {.columns = "bytes VARBINARY(2)"},
     {INSERT("1,0x00ff"), LOAD_COPY, RETYPE("bytes", "VARBINARY(9)"), INSERT("2,0x0011223344"),
      LOAD_COPY}},
    {"a key is widened, and stays exact",
     ALL_PAIRS | FROM_POSTGRES,
     {.definition = "id INTEGER, code VARCHAR(2), PRIMARY KEY (id, code)"},
     {INSERT("1,ab"), LOAD_COPY, RETYPE("id", "BIGINT"), RETYPE("code", "VARCHAR(9)"),
      INSERT("1,Ab; 9000000000,abcdefg"), LOAD_COPY, TARGET_KEY("id,code")}},
    {"history is widened, with what it keeps for late data",
     EACH_ENGINE,
     {HISTORY(INCREMENTAL), .columns = "name VARCHAR(3)"},
     {
         GIVEN("@d1", "1,ant"),
         RETYPE("name", "VARCHAR(30)"),
         GIVEN("@d2", "1,antelope"),
         GIVEN("@d4", "1,antelope"),
         OFFER("@d3", "1,anteater"),
         LOAD("1,ant,@d1,@d2; 1,antelope,@d2,@d3; 1,anteater,@d3,@d4; 1,antelope,@d4,@end"),
     }},
    {"an upsert by batch is widened, with its superseded rows",
     EACH_ENGINE,
     {BY_BATCH, .columns = "name VARCHAR(3)", .compare = "id,name"},
     {GIVEN("@d1", "1,ant"), RETYPE("name", "VARCHAR(30)"),
      IN_SOURCE("INSERT INTO items (id, name, day) VALUES (1, 'antelope', '@d2'),"
                " (1, 'anteater', '@d3')"),
      AT("@d3"), LOAD("1,anteater"), AT("@d2"), LOAD("1,anteater"), REWIND("@d3", "1,antelope")}},
    {"a narrower type changes nothing",
     EACH_ENGINE,
     {.columns = "name VARCHAR(20), amount BIGINT"},
     {INSERT("1,bumblebee,9000000000"), LOAD_COPY, NOTE_COLUMNS, SOURCE_BECOMES("2,ant,1"),
      RETYPE("name", "VARCHAR(3)"), RETYPE("amount", "SMALLINT"),
      LOAD("1,bumblebee,9000000000; 2,ant,1"), SAME_COLUMNS}},
    {"another kind of type is checked value by value",
     ALL_PAIRS,
     {.columns = "amount INTEGER"},
     {INSERT("1,12"), LOAD_COPY, NOTE_COLUMNS, RETYPE("amount", "VARCHAR(20)"), INSERT("2,13"),
      LOAD("1,12; 2,13"), INSERT("4711,many"), REFUSED(INCLOAD_ERROR_DATA, "amount|4711"),
      SAME_COLUMNS}},
    {"a dropped column is kept",
     ALL_PAIRS | ONE_HANDLE,
     {.columns = "name VARCHAR(20), legs INTEGER NOT NULL"},
     {INSERT("1,ant,6; 2,bee,6"), LOAD_COPY, IN_SOURCE("ALTER TABLE items DROP COLUMN legs"),
      SOURCE_BECOMES("1,ant; 2,bat; 3,cat"), LOAD("1,ant,6; 2,bat,6; 3,cat,NULL"), LOAD_NOTHING}},
    {"a dropped column doubles no appended row",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .cursor = "id", .columns = "name VARCHAR(20), legs INTEGER"},
     {INSERT("1,ant,6"), LOAD_COPY, IN_SOURCE("ALTER TABLE items DROP COLUMN legs"),
      INSERT("2,bee"), LOAD("1,ant,6; 2,bee,NULL")}},
};

static const scenario modes[] = {
    {"the strict mode refuses each change, until a rebind",
     EACH_ENGINE,
     {.columns = "name VARCHAR(20), price DECIMAL(5,2)", .compare = "id,name"},
     {
         INSERT("1,ant,1"),
         DRIFT(REFUSE),
         LOAD_COPY,
         NOTE_COLUMNS,
         ADD_LEGS,
         REFUSED(INCLOAD_ERROR_STATE, "legs"),
         IN_SOURCE("ALTER TABLE items DROP COLUMN legs"),
         LOAD_NOTHING,
         RETYPE("price", "DECIMAL(9,2)"),
         REFUSED(INCLOAD_ERROR_STATE, "price"),
         IN_SOURCE("ALTER TABLE items DROP COLUMN price"),
         REFUSED(INCLOAD_ERROR_STATE, "price"),
         SAME_COLUMNS,
         INSERT("2,bee"),
         REBIND,
         LOAD("1,ant; 2,bee"),
         LOAD_NOTHING,
     }},
    {"the strict mode refuses a table that lacks a column",
     EACH_ENGINE,
     DEFAULTS,
     {TARGET_TABLE("id INTEGER PRIMARY KEY", ""), INSERT("1,ant"), DRIFT(REFUSE),
      REFUSED(INCLOAD_ERROR_STATE, "name")}},
    {"another's table is altered only on request",
     ALL_PAIRS,
     {.cursor = "stamp", .columns = "name VARCHAR(20), due @STAMP, stamp @STAMP"},
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(5) DEFAULT 'none' NOT NULL,"
                      " due DATE DEFAULT '@d9', stamp @STAMP",
                      ""),
         NOTE_COLUMNS,
         INSERT("1,ant,NULL,@01:00; 2,bee,NULL,@10:00"),
         ADD_LEGS,
         LOAD("1,ant,NULL,@01:00; 2,bee,NULL,@10:00"),
         SKIPPED("legs"),
         INSERT("3,cat,@12:30,@11:00,4"),
         REFUSED(INCLOAD_ERROR_DATA, "due"),
         SAME_COLUMNS,
         INSERT("4,bumblebee,NULL,@11:00,6"),
         DRIFT(ANY_TABLE),
         LOAD_COPY,
         SKIPPED(NULL),
         IN_TARGET("INSERT INTO loaded (id) VALUES (8)"),
         TARGET_SAYS("SELECT name FROM loaded WHERE id = 8 AND due >= '@d9'", "none"),
         CALL(expect_name_to_refuse_null),
     }},
    {"a table that replaces the library's own is another's",
     EACH_ENGINE,
     DEFAULTS,
     {INSERT("1,ant"), LOAD_COPY, IN_TARGET("DROP TABLE loaded"),
      TARGET_TABLE("id INTEGER PRIMARY KEY", ""), LOAD("1"), SKIPPED("name")}},
    {"a float that became a double is not appended again",
     ACROSS_ENGINES | FROM_POSTGRES | TO_SQLITE,
     {.algorithm = INCLOAD_APPEND,
      .keyless = true,
      .columns = "ratio REAL",
      .cursor = "id",
      .compare = "id"},
     {INSERT("1,0.1; 6000,0.1"), LOAD("1; 6000"),
      IN_SOURCE("ALTER TABLE items ALTER ratio TYPE DOUBLE PRECISION"), INSERT("6001,0.1"),
      LOAD("1; 6000; 6001"), REFRESH, LOAD("1; 6000; 6001")}},
    {"widening keeps views and indexes",
     EACH_ENGINE | NOT_TO_POSTGRES,
     {.columns = "price DECIMAL(4,1)"},
     {INSERT("1,1"), LOAD_COPY,
      IN_TARGET("CREATE VIEW dear AS SELECT id FROM loaded WHERE price > 100;\n"
                "CREATE UNIQUE INDEX one_price ON loaded (price)"),
      RETYPE("price", "DECIMAL(9,3)"), INSERT("2,1234.125"), LOAD_COPY,
      TARGET_SAYS("SELECT id FROM dear", "2"), TARGET_KEY("id,price")}},
};

void add_drift_tests(void)
{
    add_group_by(BY_CHANGES, (group){GROUP("drift", for_all)});
    add_group((group){GROUP("drift, a new column", new_columns)});
    add_group((group){GROUP("drift", changed_columns)});
    add_group((group){GROUP("drift", modes)});
}
