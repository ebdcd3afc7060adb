/* Mistakes give an error that names the cause. REFUSED also checks that nothing changed. */
#include "suites.h"

#include <string.h>

static void expect_the_drivers_details(fixture *f)
{
    const incload_error *error = fixture_refuse(f, ANY_FAILURE, "no_such_function");
    EXPECT(strlen(incload_error_get_sqlstate(error)) == 5);
    EXPECT(incload_error_get_native_code(error) != 0);
    EXPECT(incload_error_get_sql(error) &&
           text_mentions(incload_error_get_sql(error), "no_such_function(id)"));
}

static void expect_a_failure_of_the_librarys_own(fixture *f)
{
    const incload_error *error = fixture_refuse(f, INCLOAD_ERROR_NOT_FOUND, "no_such_table");
    EXPECT(incload_error_get_step(error) == INCLOAD_STEP_BEGIN);
    EXPECT(incload_pipeline_run(fixture_pipeline(f), NULL, NULL) == INCLOAD_ERROR_NOT_FOUND);
}

static void expect_only_the_key_to_be_told(fixture *f)
{
    const incload_error *error = fixture_refuse(f, INCLOAD_ERROR_DATA, "4711");
    const char *sql = incload_error_get_sql(error);
    EXPECT(!text_mentions(incload_error_get_message(error), "secret"));
    EXPECT(!sql || !text_mentions(sql, "secret"));
}

static void expect_misuse(fixture *f, incload_capture *capture, incload_strategy *strategy,
                          const char *table)
{
    incload_pipeline *pipeline =
        keep_pipeline(incload_pipeline_new(capture, strategy, f->target_db, table));
    expect_failure(incload_pipeline_run(pipeline, NULL, &last_error), INCLOAD_ERROR_USAGE, "");
    EXPECT(!database_has_table(f->target, "loaded"));
}

static void attach_null(fixture *f)
{
    fixture_connect(f);
    incload_source *source = incload_source_new_table(f->source_db, "items");
    incload_source *unconnected = incload_source_new_table(NULL, "items");
    incload_capture *captures[] = {
        incload_capture_new_full(source),
        incload_capture_new_full(NULL),
        incload_capture_new_full(unconnected),
        incload_capture_new_watermark(source, NULL),
    };
    incload_strategy *upsert = incload_strategy_new(INCLOAD_UPSERT);
    incload_strategy *unknown = incload_strategy_new((incload_algorithm)99);

    expect_misuse(f, NULL, upsert, "loaded");
    expect_misuse(f, captures[0], NULL, "loaded");
    expect_misuse(f, captures[0], unknown, "loaded");
    expect_misuse(f, captures[0], upsert, NULL);
    for (size_t i = 1; i < COUNT_OF(captures); i++) {
        expect_misuse(f, captures[i], upsert, "loaded");
        incload_capture_free(captures[i]);
    }
    incload_strategy_add_key(upsert, NULL);
    expect_misuse(f, captures[0], upsert, "loaded");

    incload_strategy_free(unknown);
    incload_strategy_free(upsert);
    incload_capture_free(captures[0]);
    incload_source_free(unconnected);
    incload_source_free(source);
}

static const scenario scenarios[] = {
    {"a missing table",
     EACH_ENGINE | GENERIC,
     {.table = "no_such_table"},
     {CALL(expect_a_failure_of_the_librarys_own)}},
    {"a table that goes missing",
     EACH_ENGINE,
     {.cursor = "stamp"},
     {
         INSERT("1,ant,@10:00"),
         LOAD_COPY,
         IN_SOURCE("DROP TABLE items"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "items"),
         MARK("@10:00"),
     }},
    {"a missing column, in each place that names one",
     EACH_ENGINE | GENERIC,
     {.key = "no_key"},
     {
         INSERT("1,ant"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "no_key"),
         SWITCH_TO(.cursor = "no_cursor"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "no_cursor"),
         SWITCH_TO(.choose = "id,no_choice"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "no_choice"),
         SWITCH_TO(.sequence = "no_sequence"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "no_sequence"),
         SWITCH_TO(.delete_flag = "no_flag=D"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "no_flag"),
         SWITCH_TO(.key = "id"),
         LOAD("1,ant"),
     }},
    {"a filter that the database rejects",
     EACH_ENGINE,
     {.filter = "no_such_function(id) = 1"},
     {INSERT("1,ant"), CALL(expect_the_drivers_details)}},
    {"a query that the database rejects",
     EACH_ENGINE,
     {.query = "SELECT no_such_function(id) AS id FROM items", .key = "id"},
     {CALL(expect_the_drivers_details)}},
    {"a query with two columns of one name",
     EACH_ENGINE,
     {.query = "SELECT id, name AS twice, name AS twice FROM items", .key = "id"},
     {
         INSERT("1,ant"),
         REFUSED(ANY_FAILURE, "twice"),
     }},
    {"upsert with no key",
     EACH_ENGINE | GENERIC,
     {.keyless = true},
     {INSERT("1,ant"), REFUSED(INCLOAD_ERROR_USAGE, "key")}},
    {"a key twice, with different values",
     ALL_LANES | GENERIC,
     {.keyless = true, .key = "id", .cursor = "stamp"},
     {
         INSERT("1,ant,@10:00; 4711,secret a,@10:00; 4711,secret b,@10:00"),
         CALL(expect_only_the_key_to_be_told),
         SOURCE_BECOMES("1,ant,@10:00"),
         LOAD_COPY,
         INSERT("2,bee,@12:00; 4711,secret,@12:00; 4711,Secret,@12:00"),
         CALL(expect_only_the_key_to_be_told),
         MARK("@10:00"),
         IN_SOURCE("DELETE FROM items WHERE id = 4711"),
         LOAD("1,ant,@10:00; 2,bee,@12:00"),
     }},
    {"a NULL key",
     EACH_ENGINE | PLAIN_ODBC | ONE_HANDLE | GENERIC,
     {.definition = "code INTEGER, name VARCHAR(20)", .key = "code"},
     {
         INSERT("1,ant; NULL,bee"),
         REFUSED(INCLOAD_ERROR_DATA, "NULL|code"),
         SOURCE_BECOMES("1,ant"),
         LOAD_COPY,
         INSERT("2,bee; NULL,cat"),
         REFUSED(INCLOAD_ERROR_DATA, "NULL|code"),
     }},
    {"a value that does not fit is not shown",
     ALL_PAIRS | NOT_TO_SQLITE,
     {.cursor = "stamp"},
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(3), stamp @STAMP", ""),
         INSERT("1,ant,@10:00"),
         LOAD_COPY,
         INSERT("4711,secret,@12:00"),
         CALL(expect_only_the_key_to_be_told),
         MARK("@10:00"),
     }},
    {"a NULL for a column that takes none",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20) NOT NULL", "1,ant"),
         INSERT("1,NULL"),
         REFUSED(INCLOAD_ERROR_DATA, "name"),
         SOURCE_BECOMES("2,NULL"),
         REFUSED(INCLOAD_ERROR_DATA, "name"),
     }},
    {"settings that make no sense",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE, .cursor = "id"},
     {
         INSERT("1,ant"),
         REFUSED(INCLOAD_ERROR_USAGE, "replace"),
         SWITCH_TO(.cursor = "id", .advance = INCLOAD_ADVANCE_RUN_START),
         REFUSED(INCLOAD_ERROR_USAGE, "time"),
         SWITCH_TO(.delete_limit = 1.5),
         REFUSED(INCLOAD_ERROR_USAGE, "limit"),
     }},
    {"a cursor that has no order",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {.columns = "picture @BLOB", .cursor = "picture"},
     {
         INSERT("1,0x00"),
         REFUSED(ANY_FAILURE, "picture"),
     }},
    {"a table loaded into itself",
     ONE_HANDLE | TWO_HANDLES,
     {.algorithm = INCLOAD_REPLACE, .into = "items", .filter = "id > 1"},
     {
         INSERT("1,ant; 2,bee"),
         REFUSED(INCLOAD_ERROR_USAGE, "items"),
     }},
    {"NULL where an object belongs",
     EACH_ENGINE | FROM_SQLITE,
     DEFAULTS,
     {INSERT("1,ant"), CALL(attach_null)}},
    {"a target that cannot roll back",
     EACH_ENGINE | TO_MARIADB,
     DEFAULTS,
     {
         IN_TARGET(
             "CREATE TABLE loaded (id INTEGER PRIMARY KEY, name VARCHAR(20)) ENGINE = MyISAM"),
         INSERT("1,ant"),
         REFUSED(INCLOAD_ERROR_UNSUPPORTED, "MyISAM"),
     }},
};

void add_bad_input_tests(void)
{
    add_group((group){GROUP("bad input", scenarios)});
}
