/* The values that COPY writes in binary, at the edges of their types. */
#include "suites.h"

#include "build.h"
#include "support/host.h"
#include "support/queue.h"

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
    expect_text("the lane", incload_report_get_lane(f->report),
                HAVE_LIBPQ && f->route.way != PLAIN_ODBC ? "copy" : "odbc");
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

void add_binary_copy_tests(void)
{
    add_group((group){GROUP("binary copy", edge_values)});
}
