/* Stored procedures as sources. */
#include "suites.h"

#include "support/changes.h"
#include "support/host.h"
#include "support/story.h"

static void step_procedure(fixture *f, const step *self)
{
    const char *form = f->route.source == &postgres
                           ? "CREATE FUNCTION picked(#) RETURNS SETOF items LANGUAGE sql AS $$ ~ $$"
                           : "CREATE PROCEDURE picked(#) ~";
    database_run_with(f->source, text_replace(form, "~", self->detail), self->text);
}

static void read_with_few_rights(fixture *f)
{
    read_with_select_only(f);
    if (f->route.source != &postgres) {
        database_run(f->source, "GRANT EXECUTE, CREATE TEMPORARY TABLES ON @DATABASE.* TO reader");
    } else {
        database_run(f->source, "GRANT TEMPORARY ON DATABASE @DATABASE TO reader");
    }
}

/* Create one called `picked`, whose rows are like those of `items`. */
#define PROCEDURE(parameters, query) STEP(step_procedure, .text = (parameters), .detail = (query))
#define ALL_ITEMS PROCEDURE("", "SELECT * FROM items"), CALLING("picked()")
#define ITEMS_SINCE                                                                                \
    PROCEDURE("since @STAMP", "SELECT * FROM items WHERE stamp >= since"), CALLING("picked(:low)")
#define FROM_SERVERS (ALL_PAIRS | PLAIN_ODBC | ONE_HANDLE | ADOPTED | NOT_FROM_SQLITE)

static const scenario story[] = {
    {"two days",
     SERVERS,
     DEFAULTS,
     {ALL_ITEMS, GIVEN("@d1", FIRST_DAY), GIVEN("@d2", SECOND_DAY), STORY_ENDS}},
};

static const scenario scenarios[] = {
    {"the watermark is a parameter",
     FROM_SERVERS,
     {.key = "id", .cursor = "stamp"},
     {
         ITEMS_SINCE,
         INSERT("1,ant,@01:00; 2,bee,@10:00"),
         LOAD_COPY,
         MARK("@10:00"),
         /* The change to 1 moves no cursor, so it arrives only if too much is read. */
         SOURCE_BECOMES("1,unseen,@01:00; 2,bat,@10:00; 3,cat,@12:00"),
         LOAD("1,ant,@01:00; 2,bat,@10:00; 3,cat,@12:00"),
         MARK("@12:00"),
         LOAD_NOTHING,
         REFRESH,
         LOAD_COPY,
     }},
    {"with both bounds and arguments of its own, it decides what has changed",
     SERVERS,
     {.key = "id",
      .cursor = "stamp",
      .compare = "id,name",
      .columns = "name VARCHAR(20), stamp @STAMP, touched @STAMP"},
     {
         PROCEDURE("but VARCHAR(20), since @STAMP, upto @STAMP",
                   "SELECT * FROM items WHERE name <> but"
                   " AND (stamp BETWEEN since AND upto OR touched >= since)"),
         CALLING("picked('it''s :low', :low, :high)"),
         INSERT("1,ant,@01:00,NULL; 2,bee,@10:00,NULL; 3,'it''s :low',@10:00,NULL"),
         LOAD("1,ant; 2,bee"),
         IN_SOURCE("UPDATE items SET name = 'asp', touched = '@11:00' WHERE id = 1"),
         LOAD("1,asp; 2,bee"),
     }},
    {"append takes each row once, by a number",
     SERVERS,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "id"},
     {
         PROCEDURE("since INTEGER", "SELECT * FROM items WHERE id >= since"),
         CALLING("picked(:low)"),
         INSERT("1,ant; 5000,bee"),
         LOAD_COPY,
         INSERT("5000,bee; 5001,cat"),
         LOAD_COPY,
         LOAD_NOTHING,
     }},
    {"without markers, the watermark is applied to its result",
     SERVERS,
     {.key = "id", .cursor = "stamp"},
     {ALL_ITEMS, INSERT("1,ant,@01:00; 2,bee,@10:00"), LOAD_COPY,
      SOURCE_BECOMES("1,unseen,@01:00; 2,bat,@12:00"), LOAD("1,ant,@01:00; 2,bat,@12:00")}},
    {"a late commit is not lost",
     SERVERS,
     {.key = "id", .cursor = "stamp"},
     {
         ITEMS_SINCE,
         INSERT("1,ant,@09:00"),
         LOAD_COPY,
         IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (2, 'late', '@10:00')"),
         INSERT("3,cat,@15:00"),
         LOAD_COPY,
         LOAD_NOTHING,
         IN_OTHER_SESSION("COMMIT"),
         LOAD_COPY,
     }},
    {"batches, with a filter and chosen columns",
     SERVERS,
     {BY_BATCH, HISTORY(FULL), .filter = "id < 9", .choose = "id,name=label,day",
      .compare = "id,label,valid_from,valid_to"},
     {ALL_ITEMS, GIVEN("@d2", "1,asp; 9,no"), OFFER("@d1", "1,ant; 2,bee"),
      LOAD("1,ant,@d1,@d2; 1,asp,@d2,@end; 2,bee,@d1,@d2")}},
    {"values arrive exactly",
     ALL_PAIRS | NOT_FROM_SQLITE,
     {.key = "id",
      .columns = "name VARCHAR(4), price DECIMAL(30,6), ratio DOUBLE PRECISION, stamp @STAMP,"
                 " note @TEXT, bytes @BLOB"},
     {
         ALL_ITEMS,
         INSERT("1,😀😀😀😀,123456789012345678901234.004321,0.30000000000000004,@10:00.000001,"
                "'a\\b\t',0x00ff; 2,'',NULL,NULL,NULL,'',NULL"),
         LOAD_COPY,
     }},
    {"many rows, read by a user with few rights",
     SERVERS,
     {.key = "id"},
     {PROCEDURE("", "SELECT * FROM items"), FILL(20000, "n, 'a'"), CALL(read_with_few_rights),
      CALLING("picked()"), LOAD_COPY}},
    {"one that returns a cursor",
     ALL_PAIRS | ONE_HANDLE | FROM_POSTGRES,
     {.key = "id", .cursor = "stamp"},
     {
         IN_SOURCE("CREATE PROCEDURE picked(since TIMESTAMP, INOUT chosen refcursor)"
                   " LANGUAGE plpgsql AS $$ BEGIN"
                   " OPEN chosen FOR SELECT * FROM items WHERE stamp >= since; END $$"),
         CALLING("picked(:low, NULL)"),
         INSERT("1,ant,@01:00; 2,NULL,@10:00.5"),
         LOAD_COPY,
         SOURCE_BECOMES("1,unseen,@01:00; 2,bee,@12:00"),
         LOAD("1,ant,@01:00; 2,bee,@12:00"),
         LOAD_NOTHING,
     }},
    {"one that is missing, and one that fails",
     SERVERS,
     {.key = "id"},
     {
         CALLING("picked()"),
         REFUSED(ANY_FAILURE, "picked"),
         PROCEDURE("", "SELECT * FROM items WHERE id >= (SELECT id FROM items WHERE name = 'ant')"),
         INSERT("1,ant"),
         LOAD_COPY,
         INSERT("2,ant"),
         REFUSED(ANY_FAILURE, "more than"),
         RENAME(2, "bee"),
         LOAD_COPY,
     }},
    {"columns that its result would not give exactly are refused",
     EACH_ENGINE | FROM_MARIADB,
     {.key = "id", .columns = "ratio FLOAT"},
     {ALL_ITEMS, REFUSED(ANY_FAILURE, "ratio"),
      IN_SOURCE("ALTER TABLE items DROP ratio, ADD flags BIT(3);\nDROP PROCEDURE picked"),
      ALL_ITEMS, REFUSED(ANY_FAILURE, "flags")}},
    {"SQLite has none",
     EACH_ENGINE | FROM_SQLITE,
     {.key = "id"},
     {CALLING("picked()"), REFUSED(INCLOAD_ERROR_UNSUPPORTED, "procedure")}},
};

void add_procedure_tests(void)
{
    add_story((group){GROUP("procedures", story)});
    add_group((group){GROUP("procedures", scenarios)});
}
