/* The lane that is picked, MariaDB's pages, and the values that COPY writes in binary. */
#include "suites.h"

#include "build.h"
#include "support/changes.h"
#include "support/queue.h"

enum { MANY = 60000 };

static void expect_the_fastest_lane(fixture *f)
{
    const char *lane = incload_report_get_lane(f->report);
    if (f->route.way & (ONE_HANDLE | TWO_HANDLES)) {
        expect_text("the lane", lane, "same-database");
    } else if (f->route.way == EACH_ENGINE && f->route.source == &postgres) {
        expect_text("the lane", lane, HAVE_LIBPQ ? "copy" : "odbc");
    } else if (f->route.way == EACH_ENGINE && f->route.source == &sqlite) {
        expect_text("the lane", lane, "attach");
    } else if (f->route.way != ACROSS_ENGINES) {
        expect_text("the lane", lane, "odbc");
    } else {
        bool by_sqlite = HAVE_SQLITE && (f->route.source == &sqlite || f->route.target == &sqlite);
        bool by_copy = HAVE_LIBPQ && (f->route.target == &postgres ||
                                      (f->route.source == &postgres && !by_sqlite));
        expect_text("the lane", lane, by_copy ? "copy" : by_sqlite ? "sqlite" : "odbc");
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
         LOAD("0,same; 1,same; 2,same; 3,same; 4,same; 5,same; 6,same"),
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

/* PostgreSQL's own spelling shows a number's scale and the sign of a zero. */
static list spelt_rows(database *db, const char *table)
{
    return rows_of_query(db, text_format("SELECT t::text FROM %s t", table));
}

static void step_both_lanes(fixture *f, const step *self)
{
    step_load(f, self);
    expect_text("the lane", incload_report_get_lane(f->report), HAVE_LIBPQ ? "copy" : "odbc");
    list copied = spelt_rows(f->target, "loaded");
    database_run(f->target, "DELETE FROM loaded");
    incload_pipeline_set_lane(f->pipeline, INCLOAD_LANE_ODBC);
    fixture_load(f);
    expect_text("the lane", incload_report_get_lane(f->report), "odbc");
    expect_rows("the rows by COPY", copied, spelt_rows(f->target, "loaded"));
}

/* The rows come after the first load, and so through the log. */
static void step_logged(fixture *f, const step *self)
{
    fixture_load(f);
    step_insert(f, self);
    fixture_load(f);
    expect_the_fastest_lane(f);
    expect_rows("the target", spelt_rows(f->target, "loaded"), spelt_rows(f->source, "items"));
}

#define BOTH_LANES(rows) STEP(step_both_lanes, .text = (rows))
#define LOGGED(rows) STEP(step_logged, .text = (rows))
#define INTO(columns) TARGET_TABLE("id INTEGER PRIMARY KEY, " columns, "")

#define FROM_THE_OTHERS (ACROSS_ENGINES | TO_POSTGRES)
#define FROM_THE_HOST (EACH_ENGINE | TO_POSTGRES)
#define FROM_THE_LOG (EACH_ENGINE | PLAIN_ODBC | TO_POSTGRES)

/* Row 2 is a zero, which is given as 0.00 and expected as 0. */
#define DECIMALS(zero)                                                                             \
    "1,0; 2," zero                                                                                 \
    "; 3,0.0001; 4,0.00001234; 5,10000; 6,99999999.9999; 7,-0.0001; 8,-10000; 9,-99999999.9999; 10,NULL"
#define LONG_DECIMALS(zero)                                                                        \
    DECIMALS(zero)                                                                                 \
    "; 11,1234567890123456789012345678901234567890123456789012.34567891; 12,-1000000000000000000000000000000000000000000000000000.00000001"
#define ALL_DECIMALS(zero) LONG_DECIMALS(zero) "; 13,NaN"

#define INTEGER_COLUMNS "small SMALLINT, medium INTEGER, large BIGINT, yes BOOLEAN"
#define INTEGERS                                                                                   \
    "1,-32768,-2147483648,-9223372036854775808,0; 2,32767,2147483647,9223372036854775807,1; 3,0,-1,4294967296,NULL"

#define TIME_COLUMNS "day DATE, hour TIME(6), stamp @STAMP"
#define TIMES                                                                                      \
    "1,0001-01-01,00:00:00,0001-01-01 00:00:00.000001; "                                           \
    "2,1900-02-28,00:00:00.000001,1900-02-28 12:00:00.5; "                                         \
    "3,1999-12-31,23:59:59.999999,1999-12-31 23:59:59.999999; "                                    \
    "4,2000-02-29,24:00:00,2000-01-01 00:00:00; "                                                  \
    "5,9999-12-31,NULL,9999-12-31 23:59:59.999999"

#define DOUBLES "1,0.1; 2,-1.7976931348623157e+308; 3,4.94065645841247e-324; 4,NULL"
#define STRING_COLUMNS "name VARCHAR(9), bytes @BLOB, code CHAR(4)"
#define STRINGS "1,'',0x,ab; 2,é\t\\,0x00ff,订单订单; 3,NULL,NULL,''"

static const scenario edge_values[] = {
    {"the host's decimals",
     FROM_THE_HOST,
     DEFAULTS,
     {INTO("cell NUMERIC"), HOST_ROWS("id INTEGER, cell DECIMAL"), SEND(LONG_DECIMALS("0.00")),
      BOTH_LANES(LONG_DECIMALS("0"))}},
    {"the host's decimal that is NaN",
     FROM_THE_HOST,
     DEFAULTS,
     {INTO("cell NUMERIC"), HOST_ROWS("id INTEGER, cell DECIMAL"), SEND("1,NaN"),
      BOTH_LANES("1,NaN")}},
    {"the host's integers and booleans",
     FROM_THE_HOST,
     DEFAULTS,
     {INTO(INTEGER_COLUMNS),
      HOST_ROWS("id INTEGER, small INTEGER, medium INTEGER, large INTEGER, yes BOOLEAN"),
      SEND(INTEGERS), BOTH_LANES(INTEGERS)}},
    {"the host's dates and times",
     FROM_THE_HOST,
     {.key = "id"},
     {HOST_ROWS("id INTEGER, day DATE, hour TIME, stamp TIMESTAMP"), SEND(TIMES),
      BOTH_LANES(TIMES)}},
    {"the host's doubles",
     FROM_THE_HOST,
     {.key = "id"},
     {HOST_ROWS("id INTEGER, cell DOUBLE"), SEND(DOUBLES "; 5,-0.0; 6,Infinity; 7,-Infinity"),
      BOTH_LANES(DOUBLES "; 5,-0; 6,inf; 7,-inf")}},
    {"the host's text and bytes",
     FROM_THE_HOST,
     DEFAULTS,
     {INTO(STRING_COLUMNS), HOST_ROWS("id INTEGER, name TEXT, bytes BINARY, code TEXT 4"),
      SEND("1,,,ab; 2,é,a,订单订单"), BOTH_LANES("1,'',0x,ab; 2,é,0x61,订单订单")}},

    {"MariaDB's decimals",
     FROM_THE_OTHERS | FROM_MARIADB,
     {.columns = "cell DECIMAL(60,8)"},
     {INSERT(LONG_DECIMALS("0.00")), BOTH_LANES(LONG_DECIMALS("0"))}},
    {"SQLite's decimals",
     FROM_THE_OTHERS | FROM_SQLITE,
     {.columns = "cell NUMERIC"},
     {INTO("cell NUMERIC"), INSERT(DECIMALS("0.00")), BOTH_LANES(DECIMALS("0"))}},
    {"decimals that were text",
     FROM_THE_OTHERS,
     {.columns = "cell VARCHAR(70)"},
     {INTO("cell NUMERIC"), INSERT(ALL_DECIMALS("0.00")), BOTH_LANES(ALL_DECIMALS("0"))}},
    {"integers and booleans",
     FROM_THE_OTHERS,
     {.columns = INTEGER_COLUMNS},
     {INTO(INTEGER_COLUMNS), INSERT(INTEGERS), BOTH_LANES(INTEGERS)}},
    {"dates and times",
     FROM_THE_OTHERS,
     {.columns = TIME_COLUMNS},
     {INTO(TIME_COLUMNS), INSERT(TIMES), BOTH_LANES(TIMES)}},
    {"MariaDB's doubles",
     FROM_THE_OTHERS | FROM_MARIADB,
     {.columns = "cell DOUBLE"},
     {INSERT(DOUBLES), BOTH_LANES(DOUBLES)}},
    {"SQLite's doubles",
     FROM_THE_OTHERS | FROM_SQLITE,
     {.columns = "cell DOUBLE"},
     {INSERT(DOUBLES "; 6,9e999; 7,-9e999"), BOTH_LANES(DOUBLES "; 6,inf; 7,-inf")}},
    {"text and bytes",
     FROM_THE_OTHERS,
     {.columns = STRING_COLUMNS},
     {INTO(STRING_COLUMNS), INSERT(STRINGS), BOTH_LANES(STRINGS)}},

    {"the log's decimals",
     FROM_THE_LOG,
     {.capture = BY_LOG, .columns = "cell NUMERIC"},
     {LOGGED(ALL_DECIMALS("0.00") "; 14,Infinity; 15,-Infinity")}},
    {"the log's dates and times, with those BC and infinite",
     FROM_THE_LOG,
     {.capture = BY_LOG, .columns = TIME_COLUMNS},
     {LOGGED(
         TIMES
         "; 6,0044-03-15 BC,NULL,0001-12-31 23:59:59.5 BC; 7,infinity,NULL,-infinity; 8,-infinity,NULL,infinity")}},
    {"the log's other values",
     FROM_THE_LOG,
     {.capture = BY_LOG, .columns = "ratio DOUBLE PRECISION, hour TIME, " STRING_COLUMNS},
     {LOGGED(
         "1,-0.0,24:00:00,'',0x,ab; 2,-Infinity,00:00:00.000001,é,0x00ff,''; 3,NaN,NULL,NULL,NULL,NULL")}},
};

void add_lane_tests(void)
{
    add_group((group){GROUP("lanes", lanes)});
    add_group((group){GROUP("pages", pages)});
    add_group((group){GROUP("binary copy", edge_values)});
}
