/* Bad rows that are set aside, up to a limit. */
#include "suites.h"

#include "support/changes.h"
#include "support/queue.h"
#include "support/story.h"

/* The database reads the JSON, which shows that it is JSON. */
static void step_value(fixture *f, const step *self)
{
    const char *member =
        "CASE WHEN json_type(json_extract(row_values, '$.#')) <> 'NULL'"
        " THEN json_unquote(json_extract(row_values, '$.#')) END";
    if (f->route.target == &postgres) {
        member = "row_values::json ->> '#'";
    } else if (f->route.target == &sqlite) {
        member = "json_extract(row_values, '$.#')";
    }
    const char *query = text_format("SELECT %s FROM incload_rejects", member);
    expect_query(f->target, text_replace(query, "#", self->text), self->detail);
}

static void expect_no_rejects(fixture *f)
{
    if (database_has_table(f->target, "incload_rejects")) {
        expect_table(f->target, "incload_rejects", "row_key", "");
    }
}

static void expect_them_to_appear_with_the_commit(fixture *f)
{
    incload_run *run = new_run(f->pipeline);
    run_through(run, INCLOAD_STEP_MERGE);
    expect_query(f->target, "SELECT row_key FROM incload_rejects", "id = 2");
    expect_success(run_step(run, INCLOAD_STEP_COMMIT));
}

static void load_three_days_in_every_order(fixture *f)
{
    list orders = text_split("123 132 213 231 312 321", " ");
    for (size_t i = 0; i < orders.count; i++) {
        f->settings.into = text_format("order_%s", orders.items[i]);
        runner_set_note(f->settings.into);
        f->pipeline = NULL;
        tidy_names(f);
        incload_pipeline_set_reject_limit(f->pipeline, 1);
        for (const char *day = orders.items[i]; *day; day++) {
            fixture_set_time(f, text_format("@d%c", *day));
            fixture_load(f);
        }
        expect_target(f, "1,ant,@d1,@end; 2,bee,@d1,@end");
    }
}

#define VALUE(column, value) STEP(step_value, .text = (column), .detail = (value))
#define NO_REJECTS CALL(expect_no_rejects)
#define REASON_MENTIONS(word, keys)                                                                \
    TARGET_SAYS("SELECT row_key FROM incload_rejects WHERE reason LIKE '%" word "%'", keys)

/* The source has text where the target wants a number. */
#define AMOUNTS .columns = "amount VARCHAR(20)"
#define NUMERIC_TARGET TARGET_TABLE("id INTEGER PRIMARY KEY, amount INTEGER", "")

static const scenario story[] = {
    {"the target keeps what it has for a rejected key",
     EACH_ENGINE,
     DEFAULTS,
     {
         TIDY,
         REJECT_LIMIT(2),
         GIVEN("@d1", FIRST_DAY),
         GIVEN("@d2", "1,bad,U,@d2; 9,bad,I,@d2; " CHANGES_OF_THE_SECOND_DAY),
         COUNTS("read 5, rejected 2"),
         STORY_ENDS,
         VALUE("id", "1; 9"),
     }},
};

static const scenario for_increments[] = {
    {"a run gets past a bad row, and takes it once it is mended",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL, stamp @STAMP", ""),
         PUT("1,ant; 2,NULL"),
         REJECT_LIMIT(2),
         LOAD("1,ant"),
         IN_SOURCE("UPDATE items SET name = NULL WHERE id = 1"),
         PUT("3,cat"),
         LOAD("1,ant; 3,cat"),
         LOAD_NOTHING,
         REJECTED("id = 1; id = 2"),
         RENAME(2, "bee"),
         LOAD("1,ant; 2,bee; 3,cat"),
     }},
};

static const scenario for_changes[] = {
    {"a delete needs only its key, and a reload deletes no rejected key",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL, stamp @STAMP", ""),
         PUT("1,ant; 2,bee; 3,cat"),
         REJECT_LIMIT(5),
         LOAD_COPY,
         REMOVE(3),
         LOAD_COPY,
         NO_REJECTS,
         IN_SOURCE("UPDATE items SET name = NULL WHERE id = 1"),
         REFRESH,
         LOAD("1,ant; 2,bee"),
     }},
};

static const scenario scenarios[] = {
    {"a bad row fails the run, or is stored once with its key, values and reason",
     ALL_LANES | GENERIC,
     {.algorithm = INCLOAD_REPLACE, .columns = "amount VARCHAR(20), note VARCHAR(20)"},
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, amount INTEGER, note VARCHAR(20)", "4711,1,kept"),
         INSERT("1,10,a; 4711,'it''s \"😀\"\\\n',NULL"),
         REFUSED(INCLOAD_ERROR_DATA, "amount|4711"),
         NO_REJECTS,
         REJECT_LIMIT(1),
         LOAD("1,10,a; 4711,1,kept"),
         COUNTS("read 2, inserted 1, deleted 0, unchanged 0, rejected 1"),
         LOAD_NOTHING,
         COUNTS("rejected 1"),
         REASON_MENTIONS("amount", "id = 4711"),
         VALUE("id", "4711"),
         VALUE("amount", "'it''s \"😀\"\\\n'"),
         VALUE("note", "NULL"),
         TARGET_SAYS("SELECT count(*) FROM incload_rejects r JOIN incload_state s"
                     " ON s.id = r.pipeline_id WHERE r.target LIKE '%loaded%'"
                     " AND r.rejected_at >= '@now-600'",
                     "1"),
         REMOVE(4711),
         LOAD("1,10,a"),
     }},
    {"one over the limit commits nothing",
     EACH_ENGINE,
     {AMOUNTS, .cursor = "id"},
     {NUMERIC_TARGET, INSERT("1,10; 2,two; 3,three; 4,four"), REJECT_LIMIT(2),
      REFUSED(INCLOAD_ERROR_DATA, "limit"), NO_REJECTS, REJECT_LIMIT(3), LOAD("1,10"),
      REJECTED("id = 2; id = 3; id = 4"), MARK("4")}},
    {"they commit with the rows",
     EACH_ENGINE,
     {AMOUNTS},
     {NUMERIC_TARGET, INSERT("1,10; 2,two"), REJECT_LIMIT(9), ABANDON, NO_REJECTS, LOAD("1,10"),
      INSERT("3,three"), CALL(expect_them_to_appear_with_the_commit), REJECTED("id = 2; id = 3")}},
    {"a key that is bad in a new way is stored again",
     EACH_ENGINE,
     {AMOUNTS},
     {NUMERIC_TARGET, REJECT_LIMIT(1), INSERT("1,one"), LOAD(""), SOURCE_BECOMES("1,uno"), LOAD(""),
      VALUE("amount", "one; uno")}},
    {"a snapshot of nothing but bad rows deletes only the absent keys",
     EACH_ENGINE,
     {AMOUNTS, .algorithm = INCLOAD_REPLACE, .allow_empty = true},
     {NUMERIC_TARGET, REJECT_LIMIT(9), INSERT("1,10; 2,20"), LOAD("1,10; 2,20"),
      SOURCE_BECOMES("1,one"), LOAD("1,10"), SOURCE_BECOMES("1,11"), LOAD("1,11")}},
    {"NULL keys, and keys that do not fit",
     EACH_ENGINE | ONE_HANDLE,
     {.algorithm = INCLOAD_REPLACE, .definition = "id VARCHAR(9), amount INTEGER", .key = "id"},
     {NUMERIC_TARGET, REJECT_LIMIT(2), INSERT("1,10; NULL,20; x,30"), LOAD("1,10"),
      VALUE("amount", "20; 30")}},
    {"a reloaded batch keeps the row that it had",
     EACH_ENGINE,
     {BY_BATCH, HISTORY(FULL)},
     {TIDY, REJECT_LIMIT(1), GIVEN("@d1", "1,ant; 2,bee"), GIVEN("@d2", "1,asp; 2,bat"),
      OFFER("@d2", "1,bad; 2,bee"), LOAD("1,ant,@d1,@d2; 1,asp,@d2,@end; 2,bee,@d1,@end"),
      REASON_MENTIONS("not a name", "id = 1")}},
    {"so does an appended one",
     EACH_ENGINE,
     {BY_BATCH, .algorithm = INCLOAD_APPEND},
     {TIDY, REJECT_LIMIT(1), GIVEN("@d1", "1,ant; 2,bee; 3,cat"), OFFER("@d1", "1,asp; 2,bad"),
      LOAD("1,asp,@d1; 2,bee,@d1"), REJECTED("id = 2")}},
    {"a rejected day breaks no version, in whatever order the days come",
     EACH_ENGINE,
     {BY_BATCH, HISTORY(FULL)},
     {INSERT("1,ant,@d1; 2,bee,@d1; 1,bad,@d2; 2,bee,@d2; 1,ant,@d3; 2,bee,@d3"),
      CALL(load_three_days_in_every_order)}},
    {"a row that a watermark reads again does not count again",
     EACH_ENGINE,
     {AMOUNTS, .cursor = "id"},
     {NUMERIC_TARGET, REJECT_LIMIT(1), INSERT("1,10; 2,two"), LOAD("1,10"), INSERT("3,three"),
      LOAD("1,10"), INSERT("4,four; 5,50"), LOAD("1,10; 5,50"), REJECTED("id = 2; id = 3; id = 4"),
      INSERT("6,six; 7,seven"), REFUSED(INCLOAD_ERROR_DATA, "limit")}},
    {"the host's delete needs only its key",
     EACH_ENGINE,
     {.key = "id", .delete_flag = "op=D", .compare = "id,amount"},
     {HOST_DELTAS("id INTEGER, amount INTEGER, op TEXT 4"), REJECT_LIMIT(5), SEND("1,10,I; 2,20,I"),
      LOAD("1,10; 2,20"), SEND("1,many,D"), LOAD("2,20")}},
    {"the key of the host's rows cannot be an expression",
     EACH_ENGINE,
     {.key = "code", .compare = "code,name"},
     {HOST_ROWS(ID_AND_NAME), EXPRESSION("code", "id + 100"), SEND("1,ant"), LOAD("101,ant"),
      REJECT_LIMIT(5), REFUSED(INCLOAD_ERROR_USAGE, "key|expression")}},
    {"the host's rows, with their position",
     EACH_ENGINE,
     {.key = "id"},
     {HOST_DELTAS("id INTEGER, day DATE"), REJECT_LIMIT(1), SEND("1,@d1; 2,@d2; 1,someday"),
      LOAD("1,@d1; 2,@d2"), MARK("3"), VALUE("day", "someday"), SEND("3,never"), LOAD_NOTHING,
      MARK("4"), REJECTED("id = 1; id = 3")}},
    {"bad rows in many blocks",
     EACH_ENGINE,
     {AMOUNTS},
     {NUMERIC_TARGET, FILL(20000, "n, CASE WHEN n % 1000 = 0 THEN 'many' ELSE '1' END"),
      REJECT_LIMIT(20), CALL(fixture_load),
      SAME_ROWS("SELECT id, amount FROM loaded",
                "SELECT id, amount FROM items WHERE id % 1000 <> 0"),
      SAME_ROWS("SELECT row_key FROM incload_rejects",
                "SELECT 'id = ' || id FROM items WHERE id % 1000 = 0")}},
    {"what SQLite let in",
     ALL_PAIRS | FROM_SQLITE | NOT_TO_SQLITE,
     {.columns = "amount INTEGER, day DATE"},
     {INSERT("1,10,@d1; 2,many,@d1; 3,30,03/12/2010; 4,0x00ff,@d1"), REJECT_LIMIT(3),
      LOAD("1,10,@d1"), VALUE("id", "2; 3; 4")}},
    {"a zero date and a NUL, bound for PostgreSQL",
     ACROSS_ENGINES | FROM_MARIADB | TO_POSTGRES,
     {.columns = "name VARCHAR(20), day DATE"},
     {INSERT("1,ant,@d1; 2,bee,0000-00-00; 3,0x610062,@d1"), REJECT_LIMIT(2), LOAD("1,ant,@d1"),
      REJECTED("id = 2; id = 3")}},
    {"values that only PostgreSQL can judge",
     ALL_LANES | TO_POSTGRES,
     {.columns = "document VARCHAR(20), token VARCHAR(40), mood VARCHAR(9)", .compare = "id"},
     {
         IN_TARGET("CREATE TYPE mood AS ENUM ('glad', 'sad')"),
         TARGET_TABLE("id INTEGER PRIMARY KEY, document JSONB, token UUID, mood mood", ""),
         INSERT("1,{},a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,glad; 2,{,NULL,NULL;"
                "3,NULL,nonsense,NULL; 4,NULL,NULL,cross; 5,[],NULL,sad"),
         REJECT_LIMIT(3),
         LOAD("1; 5"),
         REJECTED("id = 2; id = 3; id = 4"),
     }},
    {"values that only MariaDB can judge",
     ALL_LANES | TO_MARIADB,
     {.columns = "document VARCHAR(20), token VARCHAR(40), mood VARCHAR(9)", .compare = "id"},
     {
         TARGET_TABLE(
             "id INTEGER PRIMARY KEY, document JSON, token @UUID, mood ENUM('glad', 'sad')", ""),
         INSERT("1,{},a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,glad; 2,{,NULL,NULL;"
                "3,NULL,a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11-x,NULL; 4,NULL,NULL,cross;"
                "5,[],NULL,sad"),
         REJECT_LIMIT(3),
         LOAD("1; 5"),
         REJECTED("id = 2; id = 3; id = 4"),
     }},
    {"duplicates and the target's constraints still fail the run",
     EACH_ENGINE,
     {REPEATED_IDS, AMOUNTS},
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, amount INTEGER UNIQUE,"
                      " CONSTRAINT small CHECK (amount < 99)",
                      ""),
         REJECT_LIMIT(9),
         INSERT("1,one; 4711,1; 4711,2"),
         REFUSED(INCLOAD_ERROR_DATA, "4711"),
         SOURCE_BECOMES("1,one; 2,100"),
         REFUSED(ANY_FAILURE, "small"),
         SOURCE_BECOMES("1,one; 2,5; 3,5"),
         REFUSED(ANY_FAILURE, "amount"),
         NO_REJECTS,
     }},
    {"their table lies in the state schema",
     SERVERS,
     {AMOUNTS},
     {IN_TARGET("CREATE SCHEMA @ANNEX"), STATE_IN_THE_ANNEX, NUMERIC_TARGET, REJECT_LIMIT(1),
      INSERT("1,10; 2,two"), LOAD("1,10"),
      TARGET_SAYS("SELECT row_key FROM @ANNEX.incload_rejects", "id = 2"), NO_REJECTS}},
};

void add_reject_tests(void)
{
    add_story((group){GROUP("rejects", story)});
    add_group_by(BY_WATERMARK | BY_CHANGES, (group){GROUP("rejects", for_increments)});
    add_group_by(BY_CHANGES, (group){GROUP("rejects", for_changes)});
    add_group((group){GROUP("rejects", scenarios)});
}
