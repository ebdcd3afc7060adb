/* The lane that is picked, and what holds on every lane. */
#include "suites.h"

#include "build.h"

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

void add_lane_tests(void)
{
    add_group((group){GROUP("lanes", lanes)});
}
