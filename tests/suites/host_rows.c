/* Rows that the host supplies, and the position that is committed with them. */
#include "suites.h"

#include "support/changes.h"
#include "support/queue.h"
#include "support/story.h"

#include <stdlib.h>
#include <string.h>

enum { MANY_ROWS = 30000, LARGE_VALUE = 2 * 1000 * 1000 };

/* Append would show a message that was taken twice, or not at all. */
static void crash_at_each_point(fixture *f)
{
    const char *sent = "0,first";
    for (incload_step last = INCLOAD_STEP_NONE; last <= INCLOAD_STEP_COMMIT; last++) {
        const char *before = sent;
        const char *news = text_replace("#,a; #,b; #,c", "#", text_format("%d", last));
        sent = text_format("%s; %s", sent, news);
        queue_send(f, news);
        queue_set_deadly(last == INCLOAD_STEP_NONE);
        host_crash_after(f, last == INCLOAD_STEP_NONE ? INCLOAD_STEP_COMMIT : last);
        queue_set_deadly(false);

        const char *kept = last == INCLOAD_STEP_COMMIT ? sent : before;
        expect_target(f, kept);
        expect_mark(f, text_format("%zu", text_split(kept, ";").count));
        fixture_load(f);
        expect_target(f, sent);
    }
}

static void fill_with_typed_values(void *context, incload_block *block)
{
    (void)context;
    if (incload_block_get_position(block)) {
        return;
    }
    size_t row = incload_block_add_row(block);
    incload_block_set_integer(block, row, 0, INT64_MIN);
    incload_block_set_double(block, row, 1, 0.1 + 0.2);
    incload_block_set_text(block, row, 2, "\0\xff\0", 3);
    incload_block_set_text(block, row, 3, "antelope", 3);
    row = incload_block_add_row(block);
    incload_block_set_integer(block, row, 0, INT64_MAX);
    incload_block_set_integer(block, row, 1, 7);
    incload_block_set_text(block, row, 2, "", 0);
    incload_block_set_text(block, row, incload_block_find_column(block, "NAME"), "gone", 4);
    incload_block_set_text(block, row, 3, NULL, 0);
    incload_block_set_position(block, "done");
}

static void supply_typed_values(fixture *f)
{
    host_fill_with(f, fill_with_typed_values, NULL);
}

/* The columns are filled last to first, and one name is far larger than a block. */
static void fill_with_many_rows(void *large_name, incload_block *block)
{
    const char *position = incload_block_get_position(block);
    long id = position ? strtol(position, NULL, 10) : 0;
    while (id < MANY_ROWS && !incload_block_is_full(block)) {
        size_t row = incload_block_add_row(block);
        id++;
        incload_block_set_text(block, row, 1, id == 7 ? large_name : "small", INCLOAD_TERMINATED);
        incload_block_set_integer(block, row, 0, id);
    }
    incload_block_set_position(block, text_format("%ld", id));
}

static void supply_many_rows(fixture *f)
{
    char *large_name = memset(allocate(LARGE_VALUE + 1), 'x', LARGE_VALUE);
    database_run_verbatim(f->source,
                          text_format("UPDATE items SET name = '%s' WHERE id = 7", large_name));
    host_fill_with(f, fill_with_many_rows, large_name);
}

static void fill_beyond_the_block(void *place, incload_block *block)
{
    const size_t *row_and_column = place;
    incload_block_set_integer(block, incload_block_add_row(block), 0, 1);
    incload_block_set_integer(block, row_and_column[0], row_and_column[1], 1);
}

static void name_places_that_are_not_there(fixture *f)
{
    static size_t places[][2] = {{1, 0}, {0, 2}};
    host_fill_with(f, fill_beyond_the_block, places[0]);
    fixture_refuse(f, INCLOAD_ERROR_USAGE, "row 1");
    host_fill_with(f, fill_beyond_the_block, places[1]);
    fixture_refuse(f, INCLOAD_ERROR_USAGE, "column 2");
}

static void expect_the_rows_to_be_taken_in_begin(fixture *f)
{
    incload_run *run = new_run(f->pipeline);
    queue_send(f, "fail");
    expect_failure(run_step(run, INCLOAD_STEP_BEGIN), INCLOAD_ERROR_HOST, "the queue broke");
}

static incload_status run_beside_a_table(fixture *f)
{
    incload_run *job = new_run(f->pipeline);
    incload_run_add(job, fixture_new_pipeline(f, (settings){.key = "id", .into = "copied"}));
    return incload_run_complete(job, &last_error);
}

static void share_a_job_with_a_table(fixture *f)
{
    expect_success(run_beside_a_table(f));
    queue_send(f, "2,bee");
    rows_insert(f->source, "items", "4711,one; 4711,other");
    expect_failure(run_beside_a_table(f), INCLOAD_ERROR_DATA, "4711");
    expect_target(f, "1,ant");
    expect_mark(f, "1");
    database_run(f->source, "DELETE FROM items WHERE name = 'other'");
    expect_success(run_beside_a_table(f));
    expect_copy(f->target, "copied", f->source, "items");
}

static void read_a_table_as_a_delta(fixture *f)
{
    fixture_connect(f);
    incload_capture *capture = incload_capture_new_delta(new_table(f->source_db, "items", NULL));
    f->pipeline =
        keep_pipeline(incload_pipeline_new(capture, fixture_strategy(f), f->target_db, "loaded"));
    incload_capture_free(capture);
}

#define STORY_COLUMNS ID_AND_NAME ", op TEXT 4, day DATE"
#define WITH_A_FLAG ID_AND_NAME ", op TEXT 4"
#define FROM_THE_HOST (EACH_ENGINE | GENERIC | ADOPTED)

static const scenario snapshots[] = {
    {"two days",
     EACH_ENGINE,
     DEFAULTS,
     {HOST_ROWS(STORY_COLUMNS), AT("@d1"), SEND(FIRST_DAY), CALL(fixture_load), TAKEN(4), AT("@d2"),
      QUEUE_BECOMES(SECOND_DAY), CALL(fixture_load), TAKEN(4), STORY_ENDS}},
};

static const scenario deltas[] = {
    {"two days",
     EACH_ENGINE,
     DEFAULTS,
     {HOST_DELTAS(STORY_COLUMNS), AT("@d1"), SEND(FIRST_DAY), CALL(fixture_load), AT("@d2"),
      SEND(CHANGES_OF_THE_SECOND_DAY), CALL(fixture_load), TAKEN(7), MARK("7"), STORY_ENDS}},
};

static const scenario positions[] = {
    {"a run goes on from the committed one",
     FROM_THE_HOST,
     {.key = "id"},
     {
         HOST_DELTAS(ID_AND_NAME),
         MARK(NULL),
         SEND("1,ant; 2,bee; 3,NULL"),
         LOAD("1,ant; 2,bee; 3,NULL"),
         TARGET_KEY("id"),
         MARK("3"),
         HOST_RESTART,
         SEND("2,bat; 4,dog"),
         LOAD("1,ant; 2,bat; 3,NULL; 4,dog"),
         COUNTS("read 2, inserted 1, updated 1"),
         TAKEN(5),
         LOAD_NOTHING,
         LANE("none"),
         SEND("skip; skip"),
         LOAD_NOTHING,
         LANE("none"),
         MARK("7"),
     }},
    {"it stays with its rows through a death at any point",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND},
     {HOST_DELTAS(ID_AND_NAME), SEND("0,first"), LOAD("0,first"), CALL(crash_at_each_point)}},
    {"it stays where it is if the host, the target or the commit is wanting",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE(
             "id INTEGER PRIMARY KEY, name VARCHAR(20), CONSTRAINT picky CHECK (name <> 'bad')",
             ""),
         HOST_DELTAS(ID_AND_NAME),
         SEND("1,ant"),
         LOAD("1,ant"),
         SEND("2,bee; 3,cat; 4,dog; fail"),
         REFUSED(INCLOAD_ERROR_HOST, "the queue broke"),
         ABANDON,
         MARK("1"),
         SEND("5,bad"),
         REFUSED(ANY_FAILURE, "picky"),
         MARK("1"),
         SEND("5,eel"),
         LOAD("1,ant; 2,bee; 3,cat; 4,dog; 5,eel"),
     }},
    {"it starts over for a lost target or a refresh, and can be set",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND},
     {
         HOST_DELTAS(ID_AND_NAME),
         SEND("1,ant; 2,bee"),
         LOAD("1,ant; 2,bee"),
         IN_TARGET("DROP TABLE loaded"),
         LOAD("1,ant; 2,bee"),
         IN_TARGET("DELETE FROM loaded"),
         LOAD("1,ant; 2,bee"),
         IN_TARGET("DELETE FROM loaded WHERE id = 1"),
         REFRESH,
         LOAD("1,ant; 2,bee"),
         SEND("3,poison; 4,dog"),
         WRITE_MARK("3"),
         LOAD("1,ant; 2,bee; 4,dog"),
         MARK("4"),
     }},
    {"each partition has its own",
     EACH_ENGINE,
     {.key = "id", .partition = "shard=1", .compare = "shard,id,name"},
     {
         HOST_DELTAS(ID_AND_NAME),
         SEND("1,ant"),
         LOAD("1,1,ant"),
         SWITCH_TO(.key = "id", .partition = "shard=2", .compare = "shard,id,name"),
         REBUILD,
         QUEUE_BECOMES("1,asp; 2,bee"),
         LOAD("1,1,ant; 2,1,asp; 2,2,bee"),
         SWITCH_TO(.key = "id", .partition = "shard=1"),
         REBUILD,
         MARK("1"),
     }},
    {"it commits with the rest of a job",
     EACH_ENGINE,
     {.keyless = true, .key = "id"},
     {HOST_DELTAS(ID_AND_NAME), SEND("1,ant"), INSERT("1,one"), CALL(share_a_job_with_a_table),
      TARGET_HOLDS("1,ant; 2,bee"), MARK("2")}},
};

static const scenario rows[] = {
    {"a first delta that has a key twice is not taken as it is",
     EACH_ENGINE,
     {.key = "id"},
     {HOST_DELTAS(ID_AND_NAME), SEND("1,zebra; 2,bee; 1,ant"), LOAD("1,ant; 2,bee"),
      TARGET_KEY("id")}},
    {"the later row of a key counts",
     BOTH_DIALECTS,
     {.key = "id", .delete_flag = "op=D", .compare = "id,name"},
     {
         HOST_DELTAS(WITH_A_FLAG),
         SEND("1,zebra,I; 1,yak,U; 2,bee,I; 1,ant,U; 2,NULL,D; 3,NULL,D; 3,cat,I"),
         LOAD("1,ant; 3,cat"),
         SEND("1,NULL,D; 3,cow,U; 1,asp,I; 3,NULL,D"),
         LOAD("1,asp"),
     }},
    {"a sequence counts before that",
     EACH_ENGINE,
     {.key = "id", .sequence = "version"},
     {
         HOST_DELTAS(ID_AND_NAME ", version INTEGER"),
         SEND("1,new,10; 2,bee,1; 1,old,9"),
         LOAD("1,new,10; 2,bee,1"),
         SEND("1,older,8; 2,bat,2"),
         LOAD("1,new,10; 2,bat,2"),
     }},
    {"append keeps a message that equals an earlier one",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND},
     {HOST_DELTAS(ID_AND_NAME), SEND("1,ant; 1,ant"), LOAD("1,ant; 1,ant"), SEND("1,ant"),
      LOAD("1,ant; 1,ant; 1,ant")}},
    {"a snapshot may not contradict itself, or be empty",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE, .key = "id"},
     {
         HOST_ROWS(ID_AND_NAME),
         SEND("1,ant"),
         LOAD("1,ant"),
         SEND("4711,bee; 4711,bat"),
         REFUSED(INCLOAD_ERROR_DATA, "4711"),
         QUEUE_BECOMES(""),
         REFUSED(INCLOAD_ERROR_DATA, "empty"),
     }},
    {"batches, in any order",
     EACH_ENGINE,
     {HISTORY(FULL), .key = "id", .batch = "day"},
     {
         HOST_ROWS(ID_AND_NAME ", day DATE"),
         SEND("1,ant,@d1; 1,asp,@d2; 2,bee,@d2; 1,ant,@d3"),
         AT("@d3"),
         LOAD("1,ant,@d3,@end"),
         AT("@d1"),
         LOAD("1,ant,@d1,@end"),
         AT("@d2"),
         LOAD("1,ant,@d1,@d2; 1,asp,@d2,@d3; 1,ant,@d3,@end; 2,bee,@d2,@d3"),
         TAKEN(12),
     }},
    {"a window leaves the rest alone",
     EACH_ENGINE,
     {OVERWRITE, .range = "@d2..@d4"},
     {
         TARGET_TABLE("id INTEGER, name VARCHAR(20), day DATE", "1,old,@d1; 2,old,@d2; 4,old,@d4"),
         HOST_ROWS(ID_AND_NAME ", day DATE"),
         SEND("1,new,@d1; 3,new,@d3; 4,new,@d4"),
         LOAD("1,old,@d1; 3,new,@d3; 4,old,@d4"),
         TAKEN(3),
     }},
    {"a filter, chosen columns, an expression and a transform",
     EACH_ENGINE,
     {.key = "id", .choose = "id=code,name", .filter = "amount > 0", .compare = "code,name,twice"},
     {
         HOST_DELTAS(ID_AND_NAME ", amount INTEGER"),
         EXPRESSION("twice", "amount * 2"),
         TIDY,
         SEND("1,ANT,5; 2,Bee,6; 3,cat,0; 4,junk,1"),
         LOAD("1,ant,10; 2,bee,12"),
         SEND("2,bee,-1"),
         LOAD("1,ant,10"),
         TAKEN(5),
     }},
    {"every type, as text",
     BOTH_DIALECTS | PLAIN_ODBC,
     {.key = "id"},
     {
         HOST_ROWS(
             "id INTEGER, name TEXT 2, yes BOOLEAN, price DECIMAL 12 6, ratio DOUBLE, day DATE,"
             " hour TIME, stamp TIMESTAMP, instant INSTANT"),
         SEND("1,订😀,1,-0.004321,1e+30,2010-12-03,10:15:00.25,2010-12-03 10:15:00.25,"
              "2010-12-03 10:15:00.25"),
         SEND("2,\\N,false,12,-0.5,20101203,10:15:01,2010-12-03T10:15:01,"
              "2010-12-03 10:15:01+08:00"),
         SEND("3,,NULL,NULL,NULL,NULL,NULL,NULL,NULL"),
         LOAD("1,订😀,1,-0.004321,1e+30,2010-12-03,10:15:00.25,2010-12-03 10:15:00.25,"
              "2010-12-03 10:15:00.25;"
              "2,\\N,0,12,-0.5,2010-12-03,10:15:01,2010-12-03 10:15:01,2010-12-03 02:15:01;"
              "3,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL"),
         LOAD_NOTHING,
     }},
    {"numbers and bytes",
     EACH_ENGINE | PLAIN_ODBC,
     {.key = "id"},
     {
         HOST_ROWS("id INTEGER, ratio DOUBLE, bytes BINARY, name TEXT"),
         CALL(supply_typed_values),
         LOAD("-9223372036854775808,0.30000000000000004,0x00ff00,ant;"
              "9223372036854775807,7,0x,NULL"),
     }},
    {"many blocks, and a value larger than one",
     EACH_ENGINE,
     {.key = "id", .columns = "name @TEXT"},
     {FILL(MANY_ROWS, "n, 'small'"), HOST_DELTAS("id INTEGER, name TEXT"), CALL(supply_many_rows),
      LOAD_COPY, MARK("30000")}},
    {"a value must be of its declared type",
     EACH_ENGINE,
     {.key = "id"},
     {
         HOST_ROWS("id INTEGER, code TEXT 3, amount INTEGER, price DECIMAL 4 2, day DATE"),
         QUEUE_BECOMES("4711,four,1,1,@d1"),
         REFUSED(INCLOAD_ERROR_DATA, "code|4711"),
         QUEUE_BECOMES("4711,\xff,1,1,@d1"),
         REFUSED(INCLOAD_ERROR_DATA, "code|4711"),
         QUEUE_BECOMES("4711,a,1.5,1,@d1"),
         REFUSED(INCLOAD_ERROR_DATA, "amount|4711"),
         QUEUE_BECOMES("4711,a,9223372036854775808,1,@d1"),
         REFUSED(INCLOAD_ERROR_DATA, "amount|4711"),
         QUEUE_BECOMES("4711,a,1,0.125,@d1"),
         REFUSED(INCLOAD_ERROR_DATA, "price|4711"),
         QUEUE_BECOMES("4711,a,1,1,2021-02-29"),
         REFUSED(INCLOAD_ERROR_DATA, "day|4711"),
         QUEUE_BECOMES("NULL,a,1,1,@d1"),
         REFUSED(INCLOAD_ERROR_DATA, "NULL|id"),
     }},
    {"a value must fit the target",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, price INTEGER", ""),
         HOST_DELTAS("id INTEGER, price DECIMAL 10 4"),
         SEND("1,2.00"),
         LOAD("1,2"),
         SEND("4711,2.25"),
         REFUSED(INCLOAD_ERROR_DATA, "price|4711"),
     }},
    {"they are first asked for as the run begins",
     EACH_ENGINE,
     {.key = "id"},
     {HOST_DELTAS(ID_AND_NAME), CALL(expect_the_rows_to_be_taken_in_begin)}},
    {"a place beyond the block fails the run",
     EACH_ENGINE | FROM_SQLITE,
     {.key = "id"},
     {HOST_ROWS(ID_AND_NAME), CALL(name_places_that_are_not_there)}},
    {"settings that make no sense",
     EACH_ENGINE | FROM_POSTGRES,
     {.columns = "stamp @STAMP"},
     {
         CALL(read_a_table_as_a_delta),
         REFUSED(INCLOAD_ERROR_USAGE, "delta"),
         HOST_ROWS("id INTEGER, stamp TIMESTAMP"),
         SEND("1,@10:00"),
         REFUSED(INCLOAD_ERROR_USAGE, "key"),
         SWITCH_TO(.key = "id", .cursor = "stamp"),
         REBUILD,
         REFUSED(INCLOAD_ERROR_USAGE, "the host's rows"),
         SWITCH_TO(.key = "id", .cursor = "stamp", .capture = BY_IMAGE),
         REBUILD,
         REFUSED(INCLOAD_ERROR_USAGE, "the host's rows"),
         SWITCH_TO(.key = "id", .capture = BY_SUBSCRIPTION),
         REBUILD,
         REFUSED(INCLOAD_ERROR_USAGE, "the host's rows"),
         SWITCH_TO(.key = "id", .capture = BY_LOG),
         REBUILD,
         REFUSED(INCLOAD_ERROR_USAGE, "the host's rows"),
         SWITCH_TO(.algorithm = INCLOAD_REPLACE),
         HOST_DELTAS("id INTEGER, stamp TIMESTAMP"),
         REFUSED(INCLOAD_ERROR_USAGE, "replace"),
         SWITCH_TO(.algorithm = INCLOAD_APPEND),
         HOST_ROWS(""),
         REFUSED(INCLOAD_ERROR_USAGE, "column"),
     }},
};

void add_host_row_tests(void)
{
    add_story((group){GROUP("host rows", snapshots)});
    add_story_of_deltas((group){GROUP("host rows as deltas", deltas)});
    add_group((group){GROUP("host rows and their position", positions)});
    add_group((group){GROUP("host rows", rows)});
}
