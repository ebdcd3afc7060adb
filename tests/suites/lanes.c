/* Tables of many blocks: the lane that is picked, and MariaDB's pages. */
#include "suites.h"

#include "build.h"

enum { MANY = 60000 };

static void expect_the_fastest_lane(fixture *f)
{
    const char *lane = incload_report_get_lane(f->report);
    if (f->route.way & (ONE_HANDLE | TWO_HANDLES)) {
        expect_text("the lane", lane, "same-database");
    } else if (f->route.way == EACH_ENGINE && f->route.source == &postgres) {
        expect_text("the lane", lane, HAVE_LIBPQ ? "copy" : "odbc");
    } else if (f->route.way & (PLAIN_ODBC | GENERIC | ADOPTED)) {
        expect_text("the lane", lane, "odbc");
    } else if (f->route.way == ACROSS_ENGINES) {
        EXPECT(text_mentions(lane, "odbc") ||
               (f->route.target == &postgres && text_mentions(lane, "copy")));
    }
}

/* To 100 MB in all, which is more than a load may use. */
static void widen_every_row(fixture *f)
{
    database_run(f->source, text_format("UPDATE items SET note = '%04000d'", 0));
}

static const scenario lanes[] = {
    {"every lane gives the same table",
     ALL_ROUTES,
     {.algorithm = INCLOAD_REPLACE, .columns = "name VARCHAR(20), amount DECIMAL(9,2), note @TEXT"},
     {
         FILL(12000, "n, 'row ' || n, n * 0.25, CASE WHEN n % 5 > 0 THEN 'é\t\\' || n END"),
         LOAD_COPY,
         CALL(expect_the_fastest_lane),
         IN_SOURCE(
             "UPDATE items SET note = 'changed' WHERE id % 100 = 1;\nDELETE FROM items WHERE id % 100 = 2"),
         LOAD_COPY,
         COUNTS("read 11880, inserted 0, updated 120, deleted 120, unchanged 11760"),
     }},
    {"memory does not grow with the source",
     EACH_ENGINE | PLAIN_ODBC,
     {.columns = "note VARCHAR(4000)"},
     {
         FILL(25000, "n, 'x'"),
         CALL(widen_every_row),
         CALL(load_in_bounded_memory),
         TARGET_SAYS("SELECT count(DISTINCT id), min(length(note)), max(length(note)) FROM loaded",
                     "25000,4000,4000"),
     }},
    {"a bad value far into the rows is found",
     ACROSS_ENGINES | TO_POSTGRES,
     {.columns = "born DATE"},
     {
         FILL(30000, "n, CASE WHEN n = 24711 THEN '0000-00-00' ELSE '2020-01-01' END"),
         REFUSED(INCLOAD_ERROR_DATA, "born|24711"),
     }},
};

#define PAGED (ACROSS_ENGINES | FROM_MARIADB | TO_POSTGRES)
#define KEYLESS_TABLE .algorithm = INCLOAD_APPEND, .keyless = true
#define KEYLESS_QUERY KEYLESS_TABLE, .query = "SELECT id, name FROM items WHERE id >= 0"

/* So that a page must end inside a run of equal rows. */
#define REPEATING "n % 7, 'row ' || (n % 3)"

static const scenario pages[] = {
    {"by a key", PAGED | GENERIC, DEFAULTS, {FILL(MANY, "n, 'row ' || n"), LOAD_COPY}},
    {"by a key of two columns",
     PAGED,
     {.definition = "a INTEGER, b VARCHAR(9), PRIMARY KEY (b, a)"},
     {FILL(MANY, "n, 'b' || (n % 7)"), LOAD_COPY}},
    {"by a key that starts with an enum",
     PAGED,
     {.definition = "size ENUM('z', 'm', 'a'), id INTEGER, PRIMARY KEY (size, id)"},
     {FILL(MANY, "1 + n % 3, n"), LOAD_COPY}},
    {"by a key that is named, but not unique",
     PAGED,
     {.keyless = true, .key = "id"},
     {
         FILL(MANY, "n % 7, 'same'"),
         CALL(fixture_load),
         COUNTS("read 60000, inserted 7"),
     }},
    {"under a watermark",
     PAGED,
     {.algorithm = INCLOAD_APPEND, .columns = "seen INTEGER", .cursor = "seen"},
     {
         INSERT("0,5"),
         LOAD_COPY,
         FILL(MANY, "n, 5 + n % 3"),
         LOAD_COPY,
         LOAD_NOTHING,
     }},
    {"of a keyless table", PAGED, {KEYLESS_TABLE}, {FILL(MANY, REPEATING), LOAD_COPY}},
    {"of a keyless table, with no right to a temporary one",
     PAGED,
     {KEYLESS_TABLE},
     {FILL(MANY, REPEATING), READ_WITH_SELECT_ONLY, LOAD_COPY}},
    {"of a query", PAGED, {KEYLESS_QUERY}, {FILL(MANY, REPEATING), LOAD_COPY}},
    {"of a query that fails near its end",
     PAGED,
     {KEYLESS_TABLE,
      .query = "SELECT id, (SELECT n FROM twins WHERE n = id) AS twin, name FROM items"},
     {
         FILL(MANY, "n, 'row'"),
         IN_SOURCE("CREATE TABLE twins (n INTEGER);\nINSERT INTO twins VALUES (59000), (59000)"),
         REFUSED(INCLOAD_ERROR_DATABASE, "more than 1 row"),
     }},
    {"of a keyless table, on a connection that is the host's or also writes",
     ADOPTED | ONE_HANDLE | FROM_MARIADB,
     {KEYLESS_TABLE, .columns = "name VARCHAR(200)"},
     {
         FILL(MANY, REPEATING),
         TARGET_TABLE("id INTEGER, name VARCHAR(9)", ""),
         LOAD_COPY,
     }},
    {"of a query, with no right to a temporary table",
     PAGED,
     {KEYLESS_QUERY},
     {FILL(MANY, REPEATING), READ_WITH_SELECT_ONLY, LOAD_COPY}},
};

void add_lane_tests(void)
{
    add_group((group){GROUP("lanes", lanes)});
    add_group((group){GROUP("pages", pages)});
}
