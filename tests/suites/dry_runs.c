/* Runs that do all their work, and then undo it. */
#include "suites.h"

#include "support/changes.h"
#include "support/picture.h"
#include "support/queue.h"
#include "support/story.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const char *counts_of(const incload_report *report)
{
    list counts = {0};
    for (incload_count each = INCLOAD_ROWS_READ; each <= INCLOAD_ROWS_REJECTED; each++) {
        list_add(&counts, text_format("%" PRIu64, incload_report_get_rows(report, each)));
    }
    return list_join(counts, ", ");
}

static const incload_report *run_dry(fixture *f)
{
    incload_pipeline_set_dry_run(fixture_pipeline(f), true);
    list before = take_picture(f);
    const incload_report *report = run_pipeline(f->pipeline);
    expect_picture(f, before);
    incload_pipeline_set_dry_run(f->pipeline, false);
    return report;
}

static list statements_of(const incload_report *report)
{
    const char *text = incload_report_get_statements(report);
    EXPECT(text != NULL && text_mentions(text, "loaded"));
    list statements = text_split(text, ";\n");
    expect_text("what follows the last statement", statements.items[--statements.count], "");
    return statements;
}

static void rehearse_and_load(fixture *f)
{
    const incload_report *rehearsal = run_dry(f);
    EXPECT(incload_report_get_statements(rehearsal) != NULL);
    fixture_load(f);
    expect_text("the dry run's counts", counts_of(rehearsal), counts_of(f->report));
    EXPECT(incload_report_get_statements(f->report) == NULL);
}

static void note_message(void *messages, incload_level level, const char *message)
{
    (void)level;
    list_add(messages, text_format("%s", message));
}

static bool writes_the_target(const char *statement)
{
    const char *first_words = text_format("%.60s", statement);
    bool writes = text_mentions(first_words, "INSERT") || text_mentions(first_words, "UPDATE") ||
                  text_mentions(first_words, "DELETE");
    return writes && text_mentions(first_words, "loaded");
}

/* A stage that cannot be temporary has a name that ends in its run's own nonce. */
static const char *without_nonces(const char *statements)
{
    enum { DIGITS = 16 };
    static const char stage[] = "incload_stage_";
    char *text = (char *)text_format("%s", statements);
    for (char *at = text; (at = strstr(at, stage)) != NULL;) {
        at += strlen(stage);
        at += strspn(at, "0123456789abcdefghijklmnopqrstuvwxyz");
        if (*at == '_' && strspn(at + 1, "0123456789abcdef") == DIGITS) {
            memset(at + 1, '0', DIGITS);
        }
    }
    return text;
}

static void expect_the_statements_of_the_real_run(fixture *f)
{
    list rehearsed = statements_of(run_dry(f));
    list *messages = allocate(sizeof *messages);
    incload_control_set_log(attach_control(f), INCLOAD_LEVEL_DEBUG, note_message, messages);
    load_copy(f);
    const char *performed = without_nonces(list_join(*messages, "\n"));

    size_t writes = 0;
    for (size_t i = 0; i < rehearsed.count; i++) {
        if (writes_the_target(rehearsed.items[i])) {
            writes++;
            if (!strstr(performed, without_nonces(rehearsed.items[i]))) {
                fail("the real run did not send: %s", rehearsed.items[i]);
            }
        }
    }
    EXPECT(writes >= 2);
    EXPECT(text_mentions(list_join(rehearsed, "\n"), "items"));
}

static void step_would_send(fixture *f, const step *self)
{
    const char *statements = list_join(statements_of(run_dry(f)), "\n");
    if (!text_mentions(statements, self->text)) {
        fail("the statements lack \"%s\": %s", self->text, statements);
    }
}

static void fail_as_the_real_run_would(fixture *f)
{
    list before = take_picture(f);
    incload_pipeline_set_dry_run(fixture_pipeline(f), true);
    fixture_refuse(f, ANY_FAILURE, "picky");
    expect_picture(f, before);
}

static void aim_at_a_missing_file(fixture *f)
{
    const char *path = temporary_path("missing");
    f->target_db = open_db(text_format("Driver=SQLite3;Database=%s", path));
    expect_counts(run_dry(f), "inserted 1");
    EXPECT(access(path, F_OK) != 0);
    expect_counts(run_pipeline(f->pipeline), "inserted 1");
    EXPECT(access(path, F_OK) == 0);
}

static void make_one_pipeline_of_a_job_dry(fixture *f)
{
    incload_pipeline *second = fixture_new_pipeline(f, (settings){.into = "second"});
    incload_pipeline_set_dry_run(second, true);
    incload_run *job = new_run(fixture_pipeline(f));
    incload_run_add(job, second);
    list before = take_picture(f);
    expect_success(incload_run_complete(job, &last_error));
    expect_picture(f, before);
    expect_counts(incload_run_get_report(job, f->pipeline), "inserted 1");
    expect_counts(incload_run_get_report(job, second), "inserted 2");
}

static void rewind_dry(fixture *f)
{
    list before = take_picture(f);
    incload_pipeline_set_dry_run(f->pipeline, true);
    fixture_rewind(f, "@d2");
    const char *rehearsed = counts_of(f->report);
    expect_picture(f, before);
    incload_pipeline_set_dry_run(f->pipeline, false);
    fixture_rewind(f, "@d2");
    expect_text("the dry run's counts", rehearsed, counts_of(f->report));
}

#define REHEARSE_AND_LOAD CALL(rehearse_and_load)
#define WOULD_SEND(words) STEP(step_would_send, .text = (words))

static const scenario story[] = {
    {"two days",
     EACH_ENGINE,
     DEFAULTS,
     {OFFER("@d1", FIRST_DAY), REHEARSE_AND_LOAD, COUNTS("read 4, inserted 4"),
      OFFER("@d2", SECOND_DAY), REHEARSE_AND_LOAD, STORY_ENDS}},
};

static const scenario for_increments[] = {
    {"nothing is installed or acknowledged",
     EACH_ENGINE | ONE_HANDLE,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee"),
         REHEARSE_AND_LOAD,
         TARGET_HOLDS("1,ant; 2,bee"),
         RENAME(1, "asp"),
         PUT("3,cat"),
         REHEARSE_AND_LOAD,
         COUNTS("inserted 1, updated 1"),
         TARGET_HOLDS("1,asp; 2,bee; 3,cat"),
     }},
};

static const scenario scenarios[] = {
    {"on every route",
     ACROSS_ENGINES | PLAIN_ODBC | GENERIC | ADOPTED | TWO_HANDLES,
     {.algorithm = INCLOAD_REPLACE},
     {INSERT("1,ant; 2,bee"), REHEARSE_AND_LOAD, SOURCE_BECOMES("1,asp; 3,cat"), REHEARSE_AND_LOAD,
      COUNTS("inserted 1, updated 1, deleted 1"), TARGET_HOLDS("1,asp; 3,cat")}},
    {"its statements are those of the real run",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE},
     {INSERT("1,ant; 2,bee"), WOULD_SEND("CREATE TABLE"), LOAD_COPY, SOURCE_BECOMES("1,asp; 3,cat"),
      CALL(expect_the_statements_of_the_real_run)}},
    {"it alters no table",
     EACH_ENGINE,
     {.cursor = "stamp"},
     {INSERT("1,ant,@01:00; 2,bee,@10:00"), LOAD_COPY,
      IN_SOURCE("ALTER TABLE items ADD legs INTEGER DEFAULT 6"), WOULD_SEND("ALTER TABLE"),
      REHEARSE_AND_LOAD, COUNTS("updated 2"), CALL(expect_copy_of_items)}},
    {"it stores no rejects, position or partition",
     EACH_ENGINE,
     {.key = "id", .partition = "site=1", .compare = "id,name"},
     {HOST_DELTAS(ID_AND_NAME), TIDY, REJECT_LIMIT(1), SEND("1,ant; 2,bad"), REHEARSE_AND_LOAD,
      COUNTS("inserted 1, rejected 1"), SEND("3,bad; 4,dog"), REHEARSE_AND_LOAD,
      TARGET_HOLDS("1,ant; 4,dog"), REJECTED("'site = 1, id = 2'; 'site = 1, id = 3'")}},
    {"it publishes no mark, and uses up no refresh",
     EACH_ENGINE,
     {.cursor = "stamp", .store = STORE_IN_SOURCE},
     {INSERT("1,ant,@01:00; 2,bee,@10:00"), REHEARSE_AND_LOAD, INSERT("3,cat,@12:00"),
      RENAME(1, "asp"), REFRESH, REHEARSE_AND_LOAD, CALL(expect_copy_of_items)}},
    {"it corrects and rewinds no batch",
     EACH_ENGINE,
     {BY_BATCH, HISTORY(FULL)},
     {GIVEN("@d1", "1,ant"), GIVEN("@d2", "1,asp"), GIVEN("@d3", "1,ant"), OFFER("@d2", "1,ape"),
      REHEARSE_AND_LOAD, CALL(rewind_dry), TARGET_HOLDS("1,ant,@d1,@end")}},
    {"it fails as the real run would, and logs nothing",
     EACH_ENGINE,
     {.columns = "name VARCHAR(20), stamp @STAMP"},
     {PICKY_TARGET, PUT("1,ant"), LOAD_COPY, PUT("2,bad"), CALL(fail_as_the_real_run_would)}},
    {"it holds for the whole job",
     EACH_ENGINE,
     DEFAULTS,
     {INSERT("1,ant"), LOAD_COPY, INSERT("2,bee"), CALL(make_one_pipeline_of_a_job_dry)}},
    {"it makes no file",
     EACH_ENGINE | FROM_SQLITE,
     DEFAULTS,
     {INSERT("1,ant"), CALL(aim_at_a_missing_file)}},
};

void add_dry_run_tests(void)
{
    add_story((group){GROUP("dry runs", story)});
    add_group_by(BY_WATERMARK | BY_CHANGES, (group){GROUP("dry runs", for_increments)});
    add_group((group){GROUP("dry runs", scenarios)});
}
