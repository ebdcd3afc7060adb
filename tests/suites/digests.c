/* Snapshots send only the rows that changed, and the target is right all the same. */
#include "suites.h"

#include "support/host.h"

static void step_load_staging(fixture *f, const step *self)
{
    database_run(f->target, "CREATE TABLE staged (id INTEGER)");
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_EXTRACT);
    const char *stage = incload_run_get_stage(run, f->pipeline);
    if (stage) {
        expect_success(incload_run_execute(
            run, text_format("INSERT INTO staged SELECT id FROM %s", stage), &last_error));
    }
    expect_success(run_on_after(run, INCLOAD_STEP_EXTRACT));
    f->report = incload_run_get_report(run, f->pipeline);
    expect_table(f->target, "staged", NULL, self->text);
    database_run(f->target, "DROP TABLE staged");
}

/* Load, and expect the stage to hold the rows with these ids. */
#define LOAD_STAGING(ids) STEP(step_load_staging, .text = (ids))

/* The run that creates a target need not leave digests. */
#define LOAD_TWICE LOAD_COPY, LOAD_NOTHING

/* A file that is attached has its rows compared, and gets no digests. */
#define NOT_ATTACHED .rollback_journal = true

#define REPLACING .algorithm = INCLOAD_REPLACE

static const scenario scenarios[] = {
    {"upsert stages only what changed",
     ALL_PAIRS | GENERIC | PLAIN_ODBC,
     {.columns = "a VARCHAR(9), b VARCHAR(9)", NOT_ATTACHED},
     {
         INSERT("1,same,same; 2,ab,c; 3,NULL,x; 4,NULL,NULL; 5,x,y"),
         LOAD_TWICE,
         SOURCE_BECOMES("1,same,same; 2,a,bc; 3,x,NULL; 4,'',NULL; 5,x,y; 6,new,new"),
         LOAD_STAGING("2; 3; 4; 6"),
         COUNTS("read 6, inserted 1, updated 3, deleted 0, unchanged 2"),
         CALL(expect_copy_of_items),
     }},
    {"replace, over many blocks and in another process",
     BOTH_DIALECTS,
     {REPLACING, NOT_ATTACHED},
     {
         FILL(12000, "n, 'row ' || n"),
         LOAD_TWICE,
         IN_SOURCE("UPDATE items SET name = 'changed' WHERE id % 5000 = 1"),
         RESTART,
         LOAD_STAGING("1; 5001; 10001"),
         COUNTS("read 12000, updated 3, deleted 0, unchanged 11997"),
         CALL(expect_copy_of_items),
     }},
    {"a first load leaves them, unless its rows never leave SQLite",
     ALL_PAIRS | NOT_FROM_SQLITE,
     {HISTORY(FULL)},
     {GIVEN("@d1", "1,a; 2,a"), OFFER("@d2", "1,a; 2,b"), LOAD_STAGING("2")}},
    {"history stages only what changed",
     ALL_PAIRS | GENERIC | PLAIN_ODBC,
     {HISTORY(FULL), NOT_ATTACHED},
     {
         GIVEN("@d1", "1,a; 2,a"),
         GIVEN("@d1", "1,a; 2,a"),
         OFFER("@d2", "1,a; 2,b; 3,b"),
         LOAD_STAGING("2; 3"),
         COUNTS("read 3, inserted 2, deleted 0, unchanged 1"),
         TARGET_HOLDS("1,a,@d1,@end; 2,a,@d1,@d2; 2,b,@d2,@end; 3,b,@d2,@end"),
         AT("@d3"),
         LOAD_STAGING(""),
     }},
    {"so does history by batch, whose date is no change",
     BOTH_DIALECTS,
     {HISTORY(FULL_DELETES), BY_BATCH, FLAGGED},
     {
         GIVEN("@d1", "1,a,I; 2,a,I; 3,a,I"),
         OFFER("@d2", "1,a,I; 2,b,I; 3,a,D"),
         LOAD_STAGING("2; 3"),
         TARGET_HOLDS("1,a,@d1,@end; 2,a,@d1,@d2; 2,b,@d2,@end; 3,a,@d1,@d2"),
     }},
    {"a key that goes and comes back unchanged is followed",
     BOTH_DIALECTS,
     {REPLACING},
     {
         INSERT("1,a; 2,a"),
         LOAD_TWICE,
         SOURCE_BECOMES("1,a"),
         LOAD_COPY,
         COUNTS("read 1, deleted 1, unchanged 1"),
         INSERT("2,a"),
         LOAD_COPY,
     }},
    {"integer keys of any size and sign are found to be gone",
     ALL_PAIRS | GENERIC | PLAIN_ODBC,
     {REPLACING, NOT_ATTACHED, .definition = "id BIGINT PRIMARY KEY, name VARCHAR(9)"},
     {
         INSERT(
             "0,a; 1,a; -1,a; 200,a; -9223372036854775808,a; 9223372036854775807,a; 4294967296,a"),
         LOAD_TWICE,
         SOURCE_BECOMES("1,a; 200,b; 7,a"),
         LOAD_STAGING("200; 7"),
         COUNTS("read 3, inserted 1, updated 1, deleted 5, unchanged 1"),
         CALL(expect_copy_of_items),
     }},
    {"so are short ones",
     EACH_ENGINE,
     {REPLACING, NOT_ATTACHED, .definition = "id SMALLINT PRIMARY KEY, name VARCHAR(9)"},
     {INSERT("-32768,a; -1,a; 255,a; 5,a"), LOAD_TWICE, SOURCE_BECOMES("5,a"), LOAD_COPY}},
    {"so are other keys",
     ALL_PAIRS,
     {REPLACING, NOT_ATTACHED, .definition = "id VARCHAR(9) PRIMARY KEY, name VARCHAR(9)"},
     {INSERT("a,a; b,a"), LOAD_TWICE, SOURCE_BECOMES("b,a"), LOAD_COPY,
      COUNTS("deleted 1, unchanged 1")}},
    {"so is text in a column of integers",
     EACH_ENGINE | FROM_SQLITE,
     {REPLACING, NOT_ATTACHED, .definition = "id INT PRIMARY KEY, name VARCHAR(9)"},
     {INSERT("1,a; x,a; y,a"), LOAD_TWICE, SOURCE_BECOMES("1,a; y,a"), LOAD_COPY}},
    {"edits to the target are repaired",
     BOTH_DIALECTS,
     {REPLACING},
     {
         INSERT("1,a; 2,b"),
         LOAD_TWICE,
         IN_TARGET("UPDATE loaded SET name = 'x' WHERE id = 1"),
         LOAD_COPY,
         IN_TARGET("DELETE FROM loaded WHERE id = 1"),
         LOAD_COPY,
         IN_TARGET("INSERT INTO loaded VALUES (3, 'stray')"),
         LOAD_COPY,
         IN_TARGET("UPDATE loaded SET name = CASE id WHEN 1 THEN 'b' ELSE 'a' END"),
         LOAD_COPY,
         IN_TARGET("DROP TABLE loaded"),
         LOAD_COPY,
     }},
    {"so are edits to open versions",
     BOTH_DIALECTS,
     {HISTORY(FULL)},
     {
         GIVEN("@d1", "1,a; 2,a"),
         IN_TARGET("UPDATE loaded SET name = 'x' WHERE id = 1"),
         AT("@d2"),
         LOAD("1,x,@d1,@d2; 1,a,@d2,@end; 2,a,@d1,@end"),
         IN_TARGET("DELETE FROM loaded WHERE id = 2"),
         AT("@d3"),
         LOAD("1,x,@d1,@d2; 1,a,@d2,@end; 2,a,@d3,@end"),
     }},
    {"and what another pipeline wrote",
     BOTH_DIALECTS,
     DEFAULTS,
     {
         INSERT("1,a"),
         LOAD_TWICE,
         SWITCH_TO(.name = "other", .query = "SELECT id, upper(name) AS name FROM items",
                   .key = "id"),
         LOAD("1,A"),
         SWITCH_TO(.algorithm = INCLOAD_UPSERT),
         LOAD_COPY,
     }},
    {"a changed twin of an unchanged row is refused",
     BOTH_DIALECTS,
     {REPEATED_IDS},
     {
         INSERT("4711,a; 2,a"),
         LOAD_TWICE,
         INSERT("4711,b"),
         REFUSED(INCLOAD_ERROR_DATA, "4711"),
         SOURCE_BECOMES("4711,b; 2,a; 4711,a"),
         REFUSED(INCLOAD_ERROR_DATA, "4711"),
     }},
    {"an equal twin does not hide an absent key",
     BOTH_DIALECTS,
     {REPLACING, REPEATED_IDS},
     {INSERT("1,a; 2,a"), LOAD_TWICE, SOURCE_BECOMES("1,a; 1,a"), LOAD("1,a")}},
    {"an abandoned run leaves no digests",
     BOTH_DIALECTS,
     DEFAULTS,
     {INSERT("1,a"), LOAD_TWICE, SOURCE_BECOMES("1,b"), ABANDON, LOAD_COPY}},
    {"they do not outlive the choice of columns",
     BOTH_DIALECTS,
     {.columns = "a INTEGER, b INTEGER"},
     {
         INSERT("1,2,3"),
         LOAD_TWICE,
         SWITCH_TO(.choose = "id,a=b,b=a"),
         LOAD("1,3,2"),
     }},
    {"more keys than their index holds in memory",
     EACH_ENGINE | FROM_POSTGRES,
     {REPLACING, .columns = "amount INTEGER"},
     {
         FILL(1500000, "n, n"),
         CALL(fixture_load),
         CALL(fixture_load),
         IN_SOURCE("UPDATE items SET amount = 0 WHERE id IN (1, 750000, 1500000);\n"
                   "DELETE FROM items WHERE id IN (2, 1499999)"),
         INSERT("1500001,0"),
         LOAD_STAGING("1; 750000; 1500000; 1500001"),
         COUNTS("read 1499999, inserted 1, updated 3, deleted 2"),
         TARGET_SAYS("SELECT id, amount FROM loaded WHERE amount <> id",
                     "1,0; 750000,0; 1500000,0; 1500001,0"),
         TARGET_SAYS("SELECT generate_series(1, 1500001) EXCEPT SELECT id FROM loaded",
                     "2; 1499999"),
         CALL(load_in_bounded_memory),
         COUNTS("inserted 0, updated 0, deleted 0"),
     }},
};

void add_digest_tests(void)
{
    add_group((group){GROUP("digests", scenarios)});
}
