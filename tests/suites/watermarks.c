/* The watermark's cursors, its ways to advance, its stores, and the host's hand on it. */
#include "suites.h"

#include "support/shorthand.h"

#include <string.h>

static void step_positions(fixture *f, const step *self)
{
    expect_text("the old position", incload_report_get_old_position(f->report), self->text);
    expect_text("the new position", incload_report_get_new_position(f->report), self->detail);
}

static void expect_the_mark_to_be_now(fixture *f)
{
    const char *mark = incload_report_get_new_position(f->report);
    EXPECT(mark != NULL);
    if (strcmp(mark, expand(f->source, "@now-1")) < 0 ||
        strcmp(mark, expand(f->source, "@now+600")) > 0) {
        fail("the mark %s is not the time of the run, %s", mark, expand(f->source, "@now"));
    }
}

static database *store_of(fixture *f)
{
    return f->repository ? f->repository : f->source;
}

static void step_store_holds(fixture *f, const step *self)
{
    expect_query(store_of(f), "SELECT mark FROM incload_watermarks", self->text);
}

static void step_in_store(fixture *f, const step *self)
{
    database_run(store_of(f), self->text);
}

static void lose_the_store_before_the_commit(fixture *f)
{
    incload_run *run = new_run(fixture_pipeline(f));
    run_through(run, INCLOAD_STEP_MERGE);
    database_end_other_sessions(f->repository);
    const incload_error *error =
        expect_failure(run_step(run, INCLOAD_STEP_COMMIT), ANY_FAILURE, "");
    EXPECT(incload_error_get_step(error) == INCLOAD_STEP_ACKNOWLEDGE);
    expect_copy_of_items(f);
}

static void write_a_senseless_mark(fixture *f)
{
    expect_failure(incload_pipeline_write_watermark(fixture_pipeline(f), "yesterday", &last_error),
                   ANY_FAILURE, "yesterday");
}

static void ask_a_full_capture_for_its_mark(fixture *f)
{
    expect_failure(incload_pipeline_write_watermark(fixture_pipeline(f), "1", &last_error),
                   INCLOAD_ERROR_USAGE, "watermark");
}

#define POSITIONS(old, new) STEP(step_positions, .text = (old), .detail = (new))
#define STORE_HOLDS(mark) STEP(step_store_holds, .text = (mark))
#define IN_STORE(sql) STEP(step_in_store, .text = (sql))

/* A tie and a later row must arrive, and a row far behind the mark must not be read. */
#define TRACKS(old, mark, later)                                                                   \
    INSERT("1," mark), LOAD("1," mark), MARK(mark), INSERT("2," old "; 3," mark "; 4," later),     \
        LOAD("1," mark "; 3," mark "; 4," later), MARK(later), LOAD_NOTHING

static const scenario cursors[] = {
    {"integers",
     EACH_ENGINE | GENERIC,
     {.columns = "seen BIGINT", .cursor = "seen"},
     {TRACKS("-5", "9007199254740993", "9007199254740995")}},
    {"integers that gain a digit",
     EACH_ENGINE,
     {.columns = "seen INTEGER", .cursor = "seen"},
     {TRACKS("8998", "9999", "10000")}},
    {"negative integers",
     EACH_ENGINE,
     {.columns = "seen INTEGER", .cursor = "seen"},
     {TRACKS("-9000", "-20", "-3")}},
    {"decimals",
     EACH_ENGINE,
     {.columns = "seen DECIMAL(12,4)", .cursor = "seen"},
     {TRACKS("1.5", "5000.0001", "5000.0002")}},
    {"dates",
     ALL_PAIRS | GENERIC,
     {.columns = "seen DATE", .cursor = "seen"},
     {TRACKS("2010-11-01", "2010-12-31", "2011-01-01")}},
    {"text as 20101203",
     ALL_PAIRS | GENERIC,
     {.columns = "seen VARCHAR(8)", .cursor = "seen"},
     {TRACKS("20090101", "20101231", "20110101")}},
    {"text as 2010-12-03",
     EACH_ENGINE,
     {.columns = "seen VARCHAR(10)", .cursor = "seen"},
     {TRACKS("2010-11-01", "2010-12-31", "2011-01-01")}},
    {"text with a space before the time",
     EACH_ENGINE,
     {.columns = "seen VARCHAR(30)", .cursor = "seen"},
     {TRACKS("@01:00", "@10:00", "@10:00.5")}},
    {"text with a T before the time",
     EACH_ENGINE,
     {.columns = "seen VARCHAR(30)", .cursor = "seen"},
     {
         INSERT("1,2020-01-01T10:00:00"),
         LOAD_COPY,
         INSERT("2,2020-01-01T09:30:00; 3,2020-01-01T10:00:00; 4,2020-01-01T11:00:00"),
         LOAD_COPY,
         LOAD_NOTHING,
     }},
    {"SQLite's stamps with both a T and a space",
     ALL_PAIRS | FROM_SQLITE,
     {.cursor = "stamp", .compare = "id"},
     {
         INSERT("1,a,2020-01-01T10:00:00"),
         LOAD("1"),
         INSERT("2,a,@15:00"),
         LOAD("1; 2"),
         INSERT("3,a,2020-01-01T14:30:00; 4,a,@14:45"),
         LOAD("1; 2; 3; 4"),
         LOAD_NOTHING,
     }},
    {"a cursor that is renamed",
     EACH_ENGINE,
     {.cursor = "stamp", .choose = "id,stamp=changed", .compare = "id,changed"},
     {
         INSERT("1,a,@10:00"),
         LOAD("1,@10:00"),
         INSERT("2,a,@11:00"),
         LOAD("1,@10:00; 2,@11:00"),
     }},
    {"a cursor that is not loaded",
     EACH_ENGINE,
     {.cursor = "stamp", .choose = "id,name"},
     {
         INSERT("1,a,@10:00"),
         LOAD("1,a"),
         SOURCE_BECOMES("1,b,@11:00; 2,c,@11:00"),
         LOAD("1,b; 2,c"),
         MARK("@11:00"),
     }},
};

static const scenario behaviour[] = {
    {"the report has both positions",
     EACH_ENGINE,
     {.cursor = "id"},
     {
         MARK(NULL),
         INSERT("7,a"),
         LOAD_COPY,
         POSITIONS(NULL, "7"),
         INSERT("9,a"),
         LOAD_COPY,
         POSITIONS("7", "9"),
         LOAD_NOTHING,
         POSITIONS("9", "9"),
         LANE("none"),
         RESTART,
         MARK("9"),
     }},
    {"the overlap for numbers is 1,000",
     EACH_ENGINE,
     {.cursor = "id"},
     {
         INSERT("5000,a"),
         LOAD_COPY,
         INSERT("3999,behind; 4000,within"),
         LOAD("4000,within; 5000,a"),
     }},
    {"the overlap can be widened",
     EACH_ENGINE | GENERIC,
     {.cursor = "stamp", .overlap = "18000"},
     {
         INSERT("1,a,@10:00"),
         LOAD_COPY,
         INSERT("2,behind,@04:59; 3,within,@05:00"),
         LOAD("1,a,@10:00; 3,within,@05:00"),
     }},
    {"with no overlap, ties still arrive",
     EACH_ENGINE,
     {.cursor = "stamp", .overlap = "0"},
     {
         INSERT("1,a,@10:00"),
         LOAD_COPY,
         INSERT("2,behind,@09:59; 3,tie,@10:00"),
         LOAD("1,a,@10:00; 3,tie,@10:00"),
     }},
    {"it never passes the source's clock",
     EACH_ENGINE | GENERIC,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@now; 2,a,2999-01-01 00:00:00"),
         LOAD_COPY,
         CALL(expect_the_mark_to_be_now),
     }},
    {"advancing to the start of the run",
     EACH_ENGINE | GENERIC,
     {.cursor = "stamp", .advance = INCLOAD_ADVANCE_RUN_START},
     {
         INSERT("1,a,@now-90000"),
         LOAD_COPY,
         CALL(expect_the_mark_to_be_now),
         INSERT("2,lagging,@now-80000; 3,within,@now-60"),
         LOAD_COPY,
         LOAD_NOTHING,
     }},
    {"no mark, but now minus the overlap",
     EACH_ENGINE | GENERIC,
     {.cursor = "stamp", .advance = INCLOAD_ADVANCE_NONE, .overlap = "86400"},
     {
         INSERT("1,a,@now-60"),
         LOAD_COPY,
         INSERT("2,behind,@now-90000; 3,within,@now-80000"),
         LOAD("1,a,@now-60; 3,within,@now-80000"),
         MARK(NULL),
         LOAD_NOTHING,
     }},
    {"the host moves it back, and resets it",
     EACH_ENGINE | GENERIC,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@01:00; 2,a,@05:00; 3,a,@20:00"),
         LOAD_COPY,
         IN_SOURCE("UPDATE items SET name = 'b' WHERE id < 3"),
         LOAD_NOTHING,
         WRITE_MARK("@05:00"),
         MARK("@05:00"),
         LOAD("1,a,@01:00; 2,b,@05:00; 3,a,@20:00"),
         MARK("@20:00"),
         WRITE_MARK(NULL),
         MARK(NULL),
         LOAD_COPY,
         MARK("@20:00"),
     }},
    {"the host moves it ahead",
     EACH_ENGINE,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@01:00"),
         LOAD_COPY,
         INSERT("2,skipped,@05:00; 3,a,@12:00"),
         WRITE_MARK("@12:00"),
         LOAD("1,a,@01:00; 3,a,@12:00"),
     }},
    {"the host sets it for a table that was filled by other means",
     EACH_ENGINE,
     {.cursor = "id"},
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20)", "1,kept"),
         INSERT("1,a; 5000,a"),
         WRITE_MARK("5000"),
         LOAD("1,kept; 5000,a"),
     }},
    {"a reset doubles nothing in append",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "stamp"},
     {
         INSERT("1,a,@01:00; 1,a,@01:00; 2,a,@20:00"),
         LOAD_COPY,
         WRITE_MARK(NULL),
         LOAD_NOTHING,
         WRITE_MARK("@01:00"),
         LOAD_NOTHING,
     }},
    {"a mark that is no value of the cursor is refused",
     EACH_ENGINE,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@10:00"),
         LOAD_COPY,
         CALL(write_a_senseless_mark),
         MARK("@10:00"),
     }},
    {"a full capture has none",
     EACH_ENGINE | FROM_SQLITE,
     DEFAULTS,
     {INSERT("1,a"), LOAD_COPY, POSITIONS(NULL, NULL), CALL(ask_a_full_capture_for_its_mark)}},
    {"a lost store fails the last step, and doubles nothing",
     EACH_ENGINE | NOT_TO_SQLITE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "id", .store = STORE_IN_REPOSITORY},
     {
         INSERT("1,a"),
         LOAD_COPY,
         INSERT("5000,a"),
         CALL(lose_the_store_before_the_commit),
         STORE_HOLDS("1"),
         RESTART,
         LOAD_NOTHING,
         STORE_HOLDS("5000"),
     }},
};

static const scenario stores[] = {
    {"it follows each run, and an edit is followed",
     EACH_ENGINE | ONE_HANDLE,
     {.cursor = "id"},
     {
         INSERT("1,a; 5000,a"),
         LOAD_COPY,
         STORE_HOLDS("5000"),
         INSERT("9000,a"),
         LOAD_COPY,
         STORE_HOLDS("9000"),
         IN_SOURCE("UPDATE items SET name = 'b' WHERE id < 9000"),
         LOAD_NOTHING,
         IN_STORE("UPDATE incload_watermarks SET mark = '4000'"),
         LOAD("1,a; 5000,b; 9000,a"),
         STORE_HOLDS("9000"),
         WRITE_MARK("1"),
         STORE_HOLDS("1"),
         LOAD_COPY,
     }},
    {"losing its row doubles nothing",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "id"},
     {
         INSERT("1,a; 5000,a"),
         LOAD_COPY,
         IN_STORE("DELETE FROM incload_watermarks"),
         INSERT("5001,a"),
         LOAD_COPY,
         STORE_HOLDS("5001"),
     }},
};

static void store_in_source(settings *chosen)
{
    chosen->store = STORE_IN_SOURCE;
}

static void store_in_repository(settings *chosen)
{
    chosen->store = STORE_IN_REPOSITORY;
}

void add_watermark_tests(void)
{
    add_group((group){GROUP("cursors", cursors)});
    add_group((group){GROUP("watermark", behaviour)});
    add_group((group){GROUP("mark in the source", stores), .vary = store_in_source});
    add_group((group){GROUP("mark in a repository", stores), .vary = store_in_repository,
                      .without = ONE_HANDLE});
}
