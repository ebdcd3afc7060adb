/* Views, queries, chosen columns and filters. */
#include "suites.h"

#define WITH_OWNERS                                                                                \
    IN_SOURCE(                                                                                     \
        "CREATE TABLE owners (id INTEGER PRIMARY KEY, owner VARCHAR(20), changed @STAMP);\n"       \
        "INSERT INTO owners VALUES (1, 'ann', '2019-12-01 00:00:00'), (2, 'bob', '@01:00')")

static const scenario scenarios[] = {
    {"a view",
     EACH_ENGINE | GENERIC,
     {.table = "upper_items", .key = "id", .cursor = "id"},
     {
         IN_SOURCE("CREATE VIEW upper_items AS SELECT id, upper(name) AS name FROM items"),
         INSERT("1,ant"),
         LOAD("1,ANT"),
         INSERT("2,bee"),
         LOAD("1,ANT; 2,BEE"),
     }},
    {"a join",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {.algorithm = INCLOAD_REPLACE,
      .key = "id",
      .query =
          "SELECT i.id, o.owner, i.id * 10 AS score FROM items i LEFT JOIN owners o ON o.id = i.id"},
     {
         WITH_OWNERS,
         INSERT("1,ant; 3,cat"),
         LOAD("1,ann,10; 3,NULL,30"),
         SOURCE_BECOMES("2,bee; 3,cat"),
         LOAD("2,bob,20; 3,NULL,30"),
     }},
    {"a query with a comment, WITH, ORDER BY and a semicolon",
     EACH_ENGINE,
     {.key = "id",
      .query =
          "-- the owner's view\nWITH few AS (SELECT * FROM items WHERE id < 3)\nSELECT * FROM few ORDER BY id;"},
     {
         INSERT("1,ant; 2,bee; 3,cat"),
         LOAD("1,ant; 2,bee"),
     }},
    {"a watermark wraps a query",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {.key = "id",
      .cursor = "stamp",
      .query = "SELECT id, stamp FROM items WHERE name = 'a' OR name = ':low?'"},
     {
         INSERT("1,a,@10:00; 2,b,@10:00"),
         LOAD("1,@10:00"),
         INSERT("3,a,@01:00; 4,:low?,@12:00; 5,a,NULL"),
         LOAD("1,@10:00; 4,@12:00; 5,NULL"),
         MARK("@12:00"),
         LOAD_NOTHING,
     }},
    {"a query places :low itself",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {.key = "id",
      .cursor = "stamp",
      .query =
          "SELECT i.id, o.owner, i.stamp FROM items i JOIN owners o ON o.id = i.id WHERE i.stamp >= :low OR o.changed >= :low"},
     {
         WITH_OWNERS,
         INSERT("1,ant,2019-12-01 00:00:00; 2,bee,@10:00"),
         LOAD("1,ann,2019-12-01 00:00:00; 2,bob,@10:00"),
         IN_SOURCE("UPDATE owners SET owner = 'amy' WHERE id = 1"),
         LOAD_NOTHING,
         IN_SOURCE("UPDATE owners SET changed = '@12:00' WHERE id = 1"),
         LOAD("1,amy,2019-12-01 00:00:00; 2,bob,@10:00"),
     }},
    {"a query places :low and :high",
     EACH_ENGINE | GENERIC,
     {.algorithm = INCLOAD_APPEND,
      .keyless = true,
      .cursor = "id",
      .query = "SELECT id, name FROM items WHERE id >= :low AND id <= :high"},
     {
         INSERT("-7,a; 5000,a"),
         LOAD_COPY,
         INSERT("2,behind; 5000,a; 6000,a"),
         LOAD("-7,a; 5000,a; 5000,a; 6000,a"),
         MARK("6000"),
         LOAD_NOTHING,
     }},
    {"a cast of PostgreSQL is no bound",
     EACH_ENGINE | FROM_POSTGRES,
     {.key = "id", .cursor = "id", .query = "SELECT id::low AS id FROM items"},
     {
         IN_SOURCE("CREATE DOMAIN low AS INTEGER"),
         INSERT("5000,a"),
         LOAD("5000"),
         INSERT("1,behind; 5001,a"),
         LOAD("5000; 5001"),
     }},
    {"columns are chosen, ordered and renamed",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {.columns = "name VARCHAR(20), hidden INTEGER", .choose = "name=label,id=code"},
     {
         INSERT("1,ant,7"),
         LOAD("ant,1"),
         TARGET_KEY("code"),
         SOURCE_BECOMES("1,asp,7; 2,bee,7"),
         LOAD("asp,1; bee,2"),
         TARGET_SAYS("SELECT code, label FROM loaded", "1,asp; 2,bee"),
     }},
    {"a filter with OR, on a column that is not loaded",
     EACH_ENGINE | GENERIC | ONE_HANDLE,
     {.algorithm = INCLOAD_REPLACE, .choose = "id", .filter = "name = 'ant' OR name = 'why?'"},
     {
         INSERT("1,ant; 2,bee; 3,why?"),
         LOAD("1; 3"),
         SOURCE_BECOMES("1,asp; 2,ant; 3,why?"),
         LOAD("2; 3"),
     }},
    {"a generated column is read",
     EACH_ENGINE,
     {.columns = "twice INTEGER GENERATED ALWAYS AS (id * 2) STORED"},
     {
         IN_SOURCE("INSERT INTO items (id) VALUES (21)"),
         LOAD("21,42"),
     }},
    {"a column that a key only includes is no part of it",
     EACH_ENGINE | FROM_POSTGRES,
     {.definition = "id INTEGER, name TEXT, PRIMARY KEY (id) INCLUDE (name)"},
     {
         INSERT("1,ant"),
         LOAD_COPY,
         SOURCE_BECOMES("1,asp"),
         LOAD("1,asp"),
     }},
    {"SELECT is all that it needs",
     ALL_PAIRS | GENERIC | NOT_FROM_SQLITE,
     {.cursor = "stamp"},
     {
         READ_WITH_SELECT_ONLY,
         INSERT("1,ant,@10:00"),
         LOAD_COPY,
         INSERT("2,bee,@10:00"),
         LOAD_COPY,
         LOAD_NOTHING,
     }},
};

void add_source_tests(void)
{
    add_group((group){GROUP("sources", scenarios)});
}
