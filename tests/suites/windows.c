/* Window captures, and overwrite. */
#include "suites.h"

#define LAST(count, unit) .last = #count, .period = INCLOAD_PERIOD_##unit

/* Load everything, change every row, and load again at the same time. */
static void step_window_holds(fixture *f, const step *self)
{
    load_copy(f);
    database_run(f->source, "UPDATE items SET name = 'new'");
    fixture_load(f);
    expect_query(f->target, "SELECT id FROM loaded WHERE name = 'new'", self->text);
    expect_rows("the dates", rows_of_table(f->target, "loaded", "id,day"),
                rows_of_table(f->source, "items", "id,day"));
}

#define WINDOW_HOLDS(ids) STEP(step_window_holds, .text = (ids))

static const scenario ranges[] = {
    {"overwrite touches only its range, from the first run on",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {OVERWRITE, .keyless = true, .range = "@d2..@d4"},
     {
         TARGET_TABLE("id INTEGER, name VARCHAR(20), day DATE",
                      "1,old,@d1; 2,old,@d2; 3,old,@d3; 4,old,@d4; 5,old,NULL"),
         INSERT("1,new,@d1; 2,new,@d2; 2,new,@d2; 4,new,@d4; 5,new,NULL"),
         LOAD("1,old,@d1; 2,new,@d2; 2,new,@d2; 4,old,@d4; 5,old,NULL"),
         COUNTS("read 2, inserted 2, deleted 2"),
         SOURCE_BECOMES("1,new,@d1"),
         LOAD("1,old,@d1; 4,old,@d4; 5,old,NULL"),
     }},
    {"with a key, rows move in and out of the range",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {OVERWRITE, .range = "@d1.."},
     {
         INSERT(
             "1,enters,@d1; 2,leaves,@d3; 3,goes,@d3; 4,stays,@d4; 5,outside,@d1; 6,undated,@d3"),
         LOAD_COPY,
         SOURCE_BECOMES("1,enters,@d4; 2,left,@d9; 4,stays,@d4; 6,undated,NULL; 7,comes,@d3"),
         SWITCH_TO(OVERWRITE, .range = "@d3..@d5"),
         LOAD("1,enters,@d4; 2,left,@d9; 4,stays,@d4; 5,outside,@d1; 6,undated,NULL; 7,comes,@d3"),
         COUNTS("inserted 1, updated 3, deleted 1"),
         LOAD_NOTHING,
     }},
    {"of timestamps, with an open start",
     BOTH_DIALECTS,
     {OVERWRITE, .day_type = "@STAMP", .range = "..@d2"},
     {
         INSERT("1,a,1999-01-01 00:00:00; 2,a,@d1 23:59:59; 3,a,@d2 00:00:00"),
         LOAD("1,a,1999-01-01 00:00:00; 2,a,@d1 23:59:59"),
     }},
    {"of numbers",
     BOTH_DIALECTS,
     {OVERWRITE, .day_type = "INTEGER", .range = "9..11"},
     {INSERT("1,a,8; 2,a,9; 3,a,10; 4,a,11; 5,a,100"), LOAD("2,a,9; 3,a,10")}},
    {"overwrite can delete softly",
     BOTH_DIALECTS,
     {OVERWRITE, .range = "@d1..", .deletes = INCLOAD_DELETES_SOFT},
     {
         INSERT("1,a,@d1; 2,a,@d2"),
         CALL(fixture_load),
         SOURCE_BECOMES(""),
         SWITCH_TO(OVERWRITE, .range = "@d2..", .deletes = INCLOAD_DELETES_SOFT),
         LOAD("1,a,@d1,0; 2,a,@d2,1"),
     }},
    {"overwrite keeps to its partition",
     BOTH_DIALECTS,
     {OVERWRITE, .keyless = true, .range = "@d1..@d2", .partition = "name=n"},
     {
         TARGET_TABLE("id INTEGER, name VARCHAR(20), day DATE", "1,n,@d1; 1,s,@d1"),
         INSERT("2,n,@d1; 2,s,@d1"),
         LOAD("1,s,@d1; 2,n,@d1"),
     }},
    {"upsert deletes nothing",
     BOTH_DIALECTS,
     {.window = "day", .range = "@d2..@d4"},
     {
         INSERT("1,a,@d1; 2,a,@d2; 3,a,@d3"),
         LOAD("2,a,@d2; 3,a,@d3"),
         SOURCE_BECOMES("2,b,@d2"),
         LOAD("2,b,@d2; 3,a,@d3"),
     }},
    {"append adds each row once",
     BOTH_DIALECTS,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .window = "day", .range = "@d2..@d4"},
     {
         INSERT("1,a,@d1; 2,a,@d2; 3,a,@d3"),
         LOAD("2,a,@d2; 3,a,@d3"),
         SOURCE_BECOMES("2,a,@d2; 2,a,@d2; 4,a,@d4"),
         LOAD("2,a,@d2; 2,a,@d2; 3,a,@d3"),
         LOAD_NOTHING,
     }},
    {"dates between bounds that have a time of day",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {OVERWRITE, .keyless = true, .range = "@d3 12:00..@d5 23:59:59"},
     {
         TARGET_TABLE("id INTEGER, name VARCHAR(20), day DATE",
                      "3,old,@d3; 4,old,@d4; 5,old,@d5; 6,old,@d6"),
         INSERT("3,new,@d3; 4,new,@d4; 5,new,@d5; 6,new,@d6"),
         LOAD("3,old,@d3; 4,new,@d4; 5,new,@d5; 6,old,@d6"),
         LOAD("3,old,@d3; 4,new,@d4; 5,new,@d5; 6,old,@d6"),
     }},
    {"a row moves out whose key is a time spelled with T and Z",
     ALL_PAIRS | GENERIC | FROM_SQLITE,
     {OVERWRITE, .definition = "id DATETIME PRIMARY KEY, name VARCHAR(20), day DATE",
      .range = "@d2..@d4", .compare = "name,day"},
     {
         INSERT("@d1T10:00:00Z,leaves,@d2; @d1T11:00:00Z,stays,@d3"),
         LOAD("leaves,@d2; stays,@d3"),
         IN_SOURCE("UPDATE items SET day = '@d9' WHERE name = 'leaves'"),
         LOAD("leaves,@d9; stays,@d3"),
     }},
    {"a row moves out whose key has no type",
     ALL_PAIRS | GENERIC | FROM_SQLITE,
     {OVERWRITE, .definition = "id PRIMARY KEY, name VARCHAR(20), day DATE", .range = "@d2..@d4"},
     {
         IN_SOURCE(
             "INSERT INTO items VALUES (1, 'leaves', '@d2'), ('b', 'leaves', '@d2'), (3, 'stays', '@d3')"),
         LOAD("1,leaves,@d2; b,leaves,@d2; 3,stays,@d3"),
         IN_SOURCE("UPDATE items SET day = '@d9' WHERE name = 'leaves'"),
         LOAD("1,leaves,@d9; b,leaves,@d9; 3,stays,@d3"),
     }},
    {"thousands move out of a source with no index",
     ALL_PAIRS | GENERIC,
     {OVERWRITE, REPEATED_IDS, .range = "@d2..@d4"},
     {
         FILL(3010, "n, 'row ' || n, '@d2'"),
         LOAD_COPY,
         IN_SOURCE(
             "UPDATE items SET day = '@d9' WHERE id <= 3000;\nDELETE FROM items WHERE id = 3001"),
         LOAD_COPY,
         COUNTS("inserted 0, updated 3000, deleted 1"),
     }},
    {"dates are refused for seconds since the epoch",
     BOTH_DIALECTS,
     {OVERWRITE, .day_type = "BIGINT", .range = "@d1..@d4"},
     {
         INSERT("1,a,1577923200"),
         REFUSED(INCLOAD_ERROR_DATA, "day"),
         SWITCH_TO(OVERWRITE, LAST(2, DAYS)),
         AT("@d3"),
         REFUSED(INCLOAD_ERROR_DATA, "day"),
     }},
    {"text stamps with offsets are overwritten once",
     ALL_PAIRS | GENERIC,
     {OVERWRITE, .keyless = true, .day_type = "VARCHAR(40)", .range = "@d2..@d3",
      .compare = "id,name"},
     {
         INSERT("1,a,@d2T01:00:00+08:00; 2,a,@d3T01:00:00+08:00; 3,a,@d1T23:00:00-05:00;"
                "4,a,@d2T23:00:00-05:00; 5,a,@d2T12:00:00Z"),
         LOAD("2,a; 3,a; 5,a"),
         IN_SOURCE("UPDATE items SET name = 'b'"),
         LOAD("2,b; 3,b; 5,b"),
     }},
    {"instants in a text column are overwritten once",
     ALL_PAIRS | GENERIC | FROM_POSTGRES,
     {OVERWRITE, .keyless = true, .day_type = "@ZONED", .range = "@d2..@d3", .compare = "id,name"},
     {
         TARGET_TABLE("id INTEGER, name VARCHAR(20), day VARCHAR(40)", ""),
         INSERT("1,a,@d1 23:59:59; 2,a,@d2 00:00:00; 3,a,@d2 23:59:59.5; 4,a,@d3 00:00:00"),
         LOAD("2,a; 3,a"),
         IN_SOURCE("UPDATE items SET name = 'b'"),
         LOAD("2,b; 3,b"),
     }},
};

static const scenario rolling[] = {
    {"an outage leaves no hole, and a row that moves out is kept once",
     ALL_PAIRS | GENERIC,
     {OVERWRITE, LAST(30, DAYS)},
     {
         INSERT("1,ancient,2019-01-01; 2,moves,2020-01-31"),
         AT("2020-01-31 12:00:00"),
         LOAD_COPY,
         INSERT("3,that evening,2020-01-31; 4,missed,2020-02-05; 5,recent,2020-03-10"),
         AT("2020-03-11 12:00:00"),
         LOAD_COPY,
         IN_SOURCE("UPDATE items SET day = '2019-06-01' WHERE id = 5"),
         AT("2020-03-12 12:00:00"),
         LOAD_COPY,
         LOAD_NOTHING,
     }},
    {"days, with future and undated rows",
     BOTH_DIALECTS,
     {OVERWRITE, .keyless = true, LAST(2, DAYS)},
     {
         INSERT("1,a,2020-02-27; 2,a,2020-02-28; 3,a,2999-01-01; 4,a,NULL"),
         AT("2020-03-01 23:59:59"),
         WINDOW_HOLDS("2; 3; 4"),
     }},
    {"months, in an integer column",
     BOTH_DIALECTS,
     {OVERWRITE, .day_type = "INTEGER", LAST(3, MONTHS)},
     {INSERT("1,a,20191130; 2,a,20191201"), AT("2020-03-31"), WINDOW_HOLDS("2")}},
    {"quarters, in a text column",
     BOTH_DIALECTS,
     {OVERWRITE, .day_type = "CHAR(8)", LAST(1, QUARTERS)},
     {INSERT("1,a,20190930; 2,a,20191001"), AT("2020-02-15"), WINDOW_HOLDS("2")}},
    {"the present quarter alone, into an upsert",
     BOTH_DIALECTS,
     {.window = "day", .day_type = "@STAMP", LAST(0, QUARTERS)},
     {INSERT("1,a,2020-03-31 23:59:59; 2,a,2020-04-01 00:00:00"), AT("2020-06-30"),
      WINDOW_HOLDS("2")}},
    {"by the clock",
     BOTH_DIALECTS,
     {OVERWRITE, .day_type = "@STAMP", LAST(2, DAYS)},
     {INSERT("1,a,@now-400000; 2,a,@now-80000"), WINDOW_HOLDS("2")}},
    {"where it is already tomorrow",
     BOTH_DIALECTS,
     {OVERWRITE, LAST(1, DAYS), .zone = "+08:00"},
     {INSERT("1,a,@d4; 2,a,@d5"), AT("@d5 20:00:00"), WINDOW_HOLDS("2")}},
    {"where it is still last month",
     BOTH_DIALECTS,
     {OVERWRITE, .keyless = true, LAST(0, MONTHS), .zone = "-03:30"},
     {INSERT("1,a,2019-12-31; 2,a,@d1"), AT("2020-02-01 03:29:00"), WINDOW_HOLDS("2")}},
    {"instants are cut at the zone's midnight",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {OVERWRITE, .day_type = "@ZONED", LAST(1, DAYS), .zone = "+08:00"},
     {INSERT("1,a,@d4 15:59:59; 2,a,@d4 16:00:00"), AT("@d5 20:00:00"), WINDOW_HOLDS("2")}},
    {"a zone by name",
     ALL_PAIRS | FROM_POSTGRES,
     {OVERWRITE, LAST(1, DAYS), .zone = "Asia/Shanghai"},
     {INSERT("1,a,@d4; 2,a,@d5"), AT("@d5 20:00:00"), WINDOW_HOLDS("2")}},
    {"an emptied target is loaded whole",
     BOTH_DIALECTS,
     {OVERWRITE, LAST(1, DAYS)},
     {INSERT("1,a,@d1; 2,a,@d9"), AT("@d9"), LOAD_COPY, IN_TARGET("DELETE FROM loaded"),
      LOAD_COPY}},
};

void add_window_tests(void)
{
    add_group((group){GROUP("ranges", ranges)});
    add_group((group){GROUP("rolling windows", rolling)});
}
