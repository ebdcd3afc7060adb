/* Several sources that load one table. */
#include "suites.h"

#define SECOND_SITE(rows)                                                                          \
    IN_SOURCE(                                                                                     \
        "CREATE TABLE south (id INTEGER PRIMARY KEY, name VARCHAR(20));\nINSERT INTO south VALUES " rows)
#define SITE(number) .partition = "site=" #number, .compare = "site,id,name"

static void load_two_partitions_side_by_side(fixture *f)
{
    incload_run *first = new_run(fixture_pipeline(f));
    run_through(first, INCLOAD_STEP_EXTRACT);

    fixture_restart(f);
    fixture_connect(f);
    incload_db_set_lock_timeout(f->target_db, 200);
    run_pipeline(fixture_new_pipeline(f, (settings){SITE(2), .table = "south"}));

    expect_success(run_on_after(first, INCLOAD_STEP_EXTRACT));
    expect_target(f, "1,1,ant; 1,2,bee; 2,1,asp");
}

static const scenario scenarios[] = {
    {"one site's replace leaves the other's rows",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {SITE(1), .algorithm = INCLOAD_REPLACE},
     {
         INSERT("1,ant; 2,bee"),
         LOAD("1,1,ant; 1,2,bee"),
         TARGET_KEY("id,site"),
         SECOND_SITE("(1, 'asp'), (3, 'cat')"),
         SWITCH_TO(SITE(2), .algorithm = INCLOAD_REPLACE, .table = "south"),
         LOAD("1,1,ant; 1,2,bee; 2,1,asp; 2,3,cat"),
         SOURCE_BECOMES("2,bat"),
         SWITCH_TO(SITE(1), .algorithm = INCLOAD_REPLACE),
         LOAD("1,2,bat; 2,1,asp; 2,3,cat"),
         COUNTS("updated 1, deleted 1"),
     }},
    {"so does a replace without a key",
     EACH_ENGINE,
     {SITE(1), .algorithm = INCLOAD_REPLACE, .keyless = true},
     {
         INSERT("1,ant"),
         LOAD("1,1,ant"),
         SWITCH_TO(SITE(2), .algorithm = INCLOAD_REPLACE),
         LOAD("1,1,ant; 2,1,ant"),
         SOURCE_BECOMES("2,bee"),
         LOAD("1,1,ant; 2,2,bee"),
     }},
    {"two sites append equal rows",
     EACH_ENGINE | GENERIC,
     {SITE(1), .algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "id"},
     {
         INSERT("1,ant"),
         LOAD("1,1,ant"),
         SWITCH_TO(SITE(2), .algorithm = INCLOAD_APPEND, .cursor = "id"),
         LOAD("1,1,ant; 2,1,ant"),
         LOAD_NOTHING,
     }},
    {"without them, a second site is refused",
     EACH_ENGINE | GENERIC,
     DEFAULTS,
     {
         INSERT("1,ant"),
         LOAD_COPY,
         SECOND_SITE("(1, 'asp')"),
         SWITCH_TO(.table = "south"),
         REFUSED(INCLOAD_ERROR_STATE, "name|rebind"),
     }},
    {"each has its own mark, and is reloaded if emptied",
     EACH_ENGINE,
     {SITE(1), .cursor = "id"},
     {
         INSERT("1,ant; 9000,bee"),
         LOAD("1,1,ant; 1,9000,bee"),
         SECOND_SITE("(7, 'asp')"),
         SWITCH_TO(SITE(2), .cursor = "id", .table = "south"),
         LOAD("1,1,ant; 1,9000,bee; 2,7,asp"),
         MARK("7"),
         SWITCH_TO(SITE(1), .cursor = "id"),
         MARK("9000"),
         IN_TARGET("DELETE FROM loaded WHERE site = 1"),
         LOAD("1,1,ant; 1,9000,bee; 2,7,asp"),
     }},
    {"an empty snapshot is judged by its own slice",
     EACH_ENGINE,
     {SITE(1), .algorithm = INCLOAD_REPLACE},
     {
         INSERT("1,ant"),
         LOAD("1,1,ant"),
         SOURCE_BECOMES(""),
         REFUSED(INCLOAD_ERROR_DATA, "empty"),
         SWITCH_TO(SITE(2), .algorithm = INCLOAD_REPLACE),
         LOAD("1,1,ant"),
     }},
    {"a column of the source filters it",
     EACH_ENGINE | GENERIC,
     {.algorithm = INCLOAD_REPLACE, .partition = "name=it's"},
     {
         INSERT("1,'it''s'; 2,bee"),
         LOAD("1,'it''s'"),
         SWITCH_TO(.algorithm = INCLOAD_REPLACE, .partition = "name=bee"),
         LOAD_COPY,
     }},
    {"a value that is no integer is text",
     EACH_ENGINE,
     {.partition = "site=north", .compare = "site,id"},
     {
         INSERT("1,ant"),
         LOAD("north,1"),
         SWITCH_TO(.partition = "site=North and far beyond", .compare = "site,id"),
         LOAD("north,1; North and far beyond,1"),
     }},
    {"two are loaded at the same time",
     EACH_ENGINE | NOT_TO_SQLITE,
     {SITE(1)},
     {
         INSERT("1,ant"),
         LOAD("1,1,ant"),
         INSERT("2,bee"),
         SECOND_SITE("(1, 'asp')"),
         CALL(load_two_partitions_side_by_side),
     }},
    {"a value that the table takes for another's is refused",
     BOTH_DIALECTS | TO_MARIADB,
     {.algorithm = INCLOAD_REPLACE, .partition = "site=a"},
     {
         TARGET_TABLE(
             "site VARCHAR(9) COLLATE utf8mb4_general_ci, id INTEGER, name VARCHAR(20), PRIMARY KEY (site, id)",
             ""),
         INSERT("1,ant"),
         LOAD("a,1,ant"),
         SOURCE_BECOMES("2,bee"),
         SWITCH_TO(.algorithm = INCLOAD_REPLACE, .partition = "site=A"),
         REFUSED(ANY_FAILURE, "partition"),
     }},
};

void add_partition_tests(void)
{
    add_group((group){GROUP("partitions", scenarios)});
}
