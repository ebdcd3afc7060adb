/* Names of tables and columns, and keys that only a collation would call equal. */
#include "suites.h"

#include <string.h>

#define ODD_COLUMNS                                                                                \
    "\"myId\" INTEGER PRIMARY KEY, \"select\" VARCHAR(9), \"a\"\"b\" INTEGER, \"订单号\" INTEGER"

static void tell_keys_apart_in_mariadb(fixture *f)
{
    if (is_like_mariadb(f->route.source)) {
        database_run_with(f->source, "ALTER TABLE items MODIFY code VARCHAR(8) COLLATE #",
                          f->route.source->exact_collation);
    }
}

static void heed_padding_in_the_target(fixture *f)
{
    database_run_with(f->target, "ALTER TABLE loaded MODIFY code TEXT COLLATE utf8mb4_#_ci",
                      f->route.target == &mysql ? "0900_ai" : "general_nopad");
}

static void expect_backslash_refusal(fixture *f)
{
    expect_failure(incload_pipeline_run(fixture_pipeline(f), NULL, &last_error),
                   INCLOAD_ERROR_UNSUPPORTED, "backslash");
}

/* REFUSED ignores case, and so would find either spelling in the name that was asked for. */
static void expect_both_spellings_to_be_listed(fixture *f)
{
    const char *message =
        incload_error_get_message(fixture_refuse(f, INCLOAD_ERROR_NOT_FOUND, "ambiguous"));
    EXPECT(strstr(message, "Pair") && strstr(message, "pAIR"));
}

static const scenario for_both[] = {
    {"odd column names",
     ALL_LANES | GENERIC,
     {.definition = ODD_COLUMNS, .cursor = "订单号"},
     {
         INSERT("1,a,10,100"),
         LOAD_COPY,
         SOURCE_BECOMES("1,b,11,101; 2,c,12,102"),
         LOAD_EITHER("1,b,11,101; 2,c,12,102", "1,a,10,100; 1,b,11,101; 2,c,12,102"),
         LOAD_NOTHING,
     }},
    {"columns named like markers, aliases and placeholders",
     EACH_ENGINE | GENERIC,
     {.columns =
          "\"why?\" INTEGER, \"it's\" INTEGER, \"a.b\" INTEGER, \"$x #\" INTEGER, s INTEGER, t INTEGER, n INTEGER"},
     {
         INSERT("1,2,3,4,5,6,7,8"),
         LOAD_COPY,
         INSERT("2,3,4,5,6,7,8,9"),
         LOAD_COPY,
     }},
    {"keys that differ in case or padding",
     ALL_PAIRS | ONE_HANDLE,
     {.definition = "code VARCHAR(8) PRIMARY KEY, amount INTEGER"},
     {
         CALL(tell_keys_apart_in_mariadb),
         INSERT("ab,1; Ab,2; 'ab ',3"),
         LOAD("ab,1; Ab,2; 'ab ',3"),
         INSERT("AB,1"),
         LOAD_COPY,
     }},
};

#define SIXTY_LETTERS "abcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghij"

static const scenario for_one[] = {
    {"a target that would merge two keys refuses them",
     ALL_PAIRS | TO_MARIADB,
     {.definition = "code VARCHAR(8) PRIMARY KEY, amount INTEGER"},
     {
         CALL(tell_keys_apart_in_mariadb),
         TARGET_TABLE("code VARCHAR(8) PRIMARY KEY, amount INTEGER", ""),
         INSERT("ab,1; Ab,2; 'ab ',3"),
         REFUSED(INCLOAD_ERROR_DATA, "code = ab|collation"),
         SOURCE_BECOMES("ab,1; Ab,1"),
         REFUSED(INCLOAD_ERROR_DATA, "code = ab|collation"),
         SOURCE_BECOMES("ab,1"),
         LOAD("ab,1"),
         INSERT("Ab,2"),
         REFUSED(INCLOAD_ERROR_DATA, "code = ab|collation"),
     }},
    {"long keys stay apart where the collation ignores case but heeds padding",
     ALL_PAIRS | FROM_SQLITE | TO_MARIADB,
     {.definition = "code TEXT PRIMARY KEY, amount INTEGER"},
     {
         TARGET_TABLE("code TEXT, amount INTEGER", "ab,1"),
         CALL(heed_padding_in_the_target),
         INSERT("ab,1; 'ab ',2"),
         LOAD("ab,1; 'ab ',2"),
     }},
    {"an index on an expression is no key",
     EACH_ENGINE | ONLY_WITH_MYSQL,
     {.algorithm = INCLOAD_REPLACE,
      .definition = "id INTEGER NOT NULL, name VARCHAR(9) NOT NULL, UNIQUE (id, (lower(name)))"},
     {
         INSERT("1,ant; 1,bee"),
         LOAD_COPY,
     }},
    {"a name that MySQL's driver would misread is refused",
     EACH_ENGINE | ONLY_WITH_MYSQL,
     {.into = "ends in \\"},
     {
         INSERT("1,ant"),
         CALL(expect_backslash_refusal),
     }},
    {"a table with the name that an upsert gives to its new row",
     EACH_ENGINE,
     {.into = "excluded"},
     {INSERT("1,ant"), LOAD("1,ant"), SOURCE_BECOMES("1,asp"), LOAD("1,asp")}},
    {"quoted table names",
     EACH_ENGINE | GENERIC,
     {.table = "\"Odd Name\"", .into = "\"Select.From\""},
     {
         IN_SOURCE(
             "CREATE TABLE \"Odd Name\" (id INTEGER PRIMARY KEY);\nINSERT INTO \"Odd Name\" VALUES (1)"),
         LOAD("1"),
         IN_SOURCE("INSERT INTO \"Odd Name\" VALUES (2)"),
         LOAD("1; 2"),
     }},
    {"case is ignored where that leaves one match",
     EACH_ENGINE | GENERIC,
     {.table = "ITEMS", .key = "ID", .cursor = "Id"},
     {
         TARGET_TABLE("\"NAME\" VARCHAR(20), \"Id\" INTEGER PRIMARY KEY", "old,1"),
         INSERT("1,ant; 2,bee"),
         LOAD("ant,1; bee,2"),
     }},
    {"an exact match wins, and two near ones are listed",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {.table = "\"Items\""},
     {
         IN_SOURCE(
             "CREATE TABLE \"Items\" (id INTEGER PRIMARY KEY);\nINSERT INTO \"Items\" VALUES (7)"),
         LOAD("7"),
         IN_SOURCE("CREATE TABLE \"Pair\" (id INTEGER);\nCREATE TABLE \"pAIR\" (id INTEGER)"),
         SWITCH_TO(.table = "PAIR", .key = "id", .into = "other"),
         CALL(expect_both_spellings_to_be_listed),
     }},
    {"an underscore is no wildcard",
     EACH_ENGINE | GENERIC,
     {.table = "a_b"},
     {
         IN_SOURCE(
             "CREATE TABLE a_b (id INTEGER PRIMARY KEY);\nCREATE TABLE axb (other INTEGER);\nINSERT INTO a_b VALUES (1)"),
         LOAD("1"),
     }},
    {"tables in another schema",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {.table = "@ANNEX.items", .into = "@ANNEX.loaded"},
     {
         IN_SOURCE(
             "CREATE SCHEMA @ANNEX;\nCREATE TABLE @ANNEX.items (id INTEGER PRIMARY KEY);\nINSERT INTO @ANNEX.items VALUES (7)"),
         IN_TARGET("CREATE SCHEMA @ANNEX"),
         CALL(fixture_load),
         IN_SOURCE("INSERT INTO @ANNEX.items VALUES (8)"),
         CALL(fixture_load),
         TARGET_SAYS("SELECT id FROM @ANNEX.loaded", "7; 8"),
         TARGET_SAYS("SELECT count(*) FROM @ANNEX.incload_state", "1"),
     }},
    {"long target names that differ at the end",
     EACH_ENGINE,
     {.into = SIXTY_LETTERS "_01", .sequence = "id"},
     {
         INSERT("1,ant"),
         LOAD_COPY,
         INSERT("2,bee"),
         SWITCH_TO(.into = SIXTY_LETTERS "_02", .sequence = "id"),
         LOAD_COPY,
         TARGET_SAYS("SELECT id FROM " SIXTY_LETTERS "_01", "1"),
     }},
    {"a target called s is updated and deleted from",
     BOTH_DIALECTS | ONE_HANDLE,
     {FLAGGED, .into = "s"},
     {
         INSERT("1,a,I; 2,a,I; 3,a,I"),
         LOAD_COPY,
         SOURCE_BECOMES("1,b,U; 2,a,D; 4,b,I"),
         LOAD("1,b,U; 3,a,I; 4,b,I"),
     }},
    {"a target called s has soft deletes",
     BOTH_DIALECTS | ONE_HANDLE,
     {FLAGGED, .into = "s", .deletes = INCLOAD_DELETES_SOFT, .delete_absent = true},
     {
         INSERT("1,a,I; 2,a,I; 3,a,I"),
         CALL(fixture_load),
         SOURCE_BECOMES("1,b,U; 2,a,D"),
         LOAD("1,b,U,0; 2,a,D,1; 3,a,I,1"),
     }},
    {"a target called s is loaded by batch",
     BOTH_DIALECTS | ONE_HANDLE,
     {BY_BATCH, .into = "s"},
     {
         GIVEN("@d1", "1,a; 2,a"),
         OFFER("@d2", "1,b; 3,b"),
         LOAD("1,b,@d2; 2,a,@d1; 3,b,@d2"),
         REWIND("@d2", "1,a,@d1; 2,a,@d1"),
     }},
    {"a target called s keeps history",
     BOTH_DIALECTS | ONE_HANDLE,
     {HISTORY(FULL), .into = "s"},
     {
         GIVEN("@d1", "1,a; 2,a; 3,a"),
         GIVEN("@d3", "1,c; 3,a"),
         OFFER("@d2", "1,b; 3,a"),
         LOAD("1,a,@d1,@d2; 1,b,@d2,@d3; 1,c,@d3,@end; 2,a,@d1,@d2; 3,a,@d1,@end"),
     }},
};

void add_name_tests(void)
{
    add_group((group){GROUP("names, upsert", for_both)});
    add_group((group){GROUP("names, append", for_both), .vary = as_keyless_append,
                      .without = ACROSS_ENGINES | PLAIN_ODBC | GENERIC});
    add_group((group){GROUP("names", for_one)});
}
