/* What a run tells its host as it goes: progress, and log messages. */
#include "suites.h"

#include "support/changes.h"
#include "support/queue.h"

#include <inttypes.h>
#include <pthread.h>

enum { MANY_ROWS = 30000 };

static struct {
    pthread_t thread;
    bool told_on_another_thread;
    list steps; /* With no step twice in a row. */
    list blocks;
    uint64_t rows;
    uint64_t total;
    bool went_backwards;
    list messages[INCLOAD_LEVEL_DEBUG + 1];
} heard;

static void note_progress(void *context, const char *target, incload_step step, uint64_t rows,
                          uint64_t total)
{
    (void)context;
    heard.told_on_another_thread |= !pthread_equal(pthread_self(), heard.thread);
    const char *name = incload_step_get_name(step);
    if (heard.steps.count == 0 || !text_mentions(heard.steps.items[heard.steps.count - 1], name)) {
        list_add(&heard.steps, name);
    }
    if (step == INCLOAD_STEP_EXTRACT && rows > 0) {
        list_add(&heard.blocks, text_format("%s %" PRIu64, target, rows));
        heard.went_backwards |= rows < heard.rows;
        heard.rows = rows;
        heard.total = total;
    }
}

static void note_message(void *context, incload_level level, const char *message)
{
    (void)context;
    heard.told_on_another_thread |= !pthread_equal(pthread_self(), heard.thread);
    list_add(&heard.messages[level], text_format("%s", message));
}

static void step_listen(fixture *f, const step *self)
{
    incload_control *control = attach_control(f);
    incload_control_set_progress(control, note_progress, NULL);
    incload_control_set_log(control, (incload_level)self->number, note_message, NULL);
    heard.thread = pthread_self();
    for (size_t level = 0; level < COUNT_OF(heard.messages); level++) {
        heard.messages[level] = (list){0};
    }
}

static void gather_statistics(fixture *f)
{
    if (is_like_mariadb(f->route.source)) {
        database_query(f->source, "ANALYZE TABLE items");
    } else {
        database_run(f->source, "ANALYZE items");
    }
}

static void expect_each_step_and_all_rows(fixture *f)
{
    EXPECT(text_mentions(list_join(heard.steps, ","), "begin,extract,merge,commit"));
    EXPECT(heard.rows == incload_report_get_rows(f->report, INCLOAD_ROWS_READ));
    EXPECT(!heard.went_backwards && !heard.told_on_another_thread);
    for (size_t i = 0; i < heard.blocks.count; i++) {
        EXPECT(text_mentions(heard.blocks.items[i], "loaded"));
    }
}

static void expect_blocks_and_a_fair_total(fixture *f)
{
    EXPECT(heard.blocks.count > 1 || text_mentions(incload_report_get_lane(f->report), "attach"));
    if (heard.total < MANY_ROWS / 2 || heard.total > MANY_ROWS * 2) {
        fail("%d rows were estimated as %" PRIu64, MANY_ROWS, heard.total);
    }
}

static void expect_no_total(fixture *f)
{
    (void)f;
    EXPECT(heard.total == 0);
}

static void hear_of_both_tables_of_a_job(fixture *f)
{
    incload_run *job =
        new_run(fixture_new_pipeline(f, (settings){.into = "first", .filter = "id = 1"}));
    incload_run_add(job, f->pipeline);
    expect_success(incload_run_complete(job, &last_error));
    const char *blocks =
        text_replace(text_replace(list_join(heard.blocks, "; "), "\"", ""), "`", "");
    EXPECT(text_mentions(blocks, "first 1") && text_mentions(blocks, "loaded 2"));
}

/* Expect the messages of a level to have all the words, or for NULL that there are none. */
static void step_logged(fixture *f, const step *self)
{
    (void)f;
    const char *logged = list_join(heard.messages[self->number], "\n");
    if (!self->text) {
        expect_text("the log", logged, "");
    }
    list words = text_split(self->text, "|");
    for (size_t i = 0; i < words.count; i++) {
        if (!text_mentions(logged, words.items[i])) {
            fail("the log lacks \"%s\": %.2000s", words.items[i], logged);
        }
    }
    EXPECT(!heard.told_on_another_thread);
}

static void expect_no_values_above_debug(fixture *f)
{
    (void)f;
    EXPECT(!text_mentions(list_join(heard.messages[INCLOAD_LEVEL_WARNING], "\n"), "secret"));
    EXPECT(!text_mentions(list_join(heard.messages[INCLOAD_LEVEL_INFO], "\n"), "secret"));
}

#define LISTEN(level) STEP(step_listen, .number = INCLOAD_LEVEL_##level)
#define LOGGED(level, words) STEP(step_logged, .number = INCLOAD_LEVEL_##level, .text = (words))
#define ALL_WAS_TOLD CALL(expect_each_step_and_all_rows)

static const scenario for_increments[] = {
    {"the rows of an increment",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, PUT("2,bee; 3,cat"), LISTEN(DEBUG), LOAD_COPY, ALL_WAS_TOLD}},
};

static const scenario scenarios[] = {
    {"each step and block, with a total",
     EACH_ENGINE | PLAIN_ODBC,
     {.columns = "name VARCHAR(200)"},
     {FILL(MANY_ROWS, "n, 'a name that is long enough for the rows to fill several large blocks'"),
      CALL(gather_statistics), LISTEN(DEBUG), CALL(fixture_load), COUNTS("read 30000"),
      ALL_WAS_TOLD, CALL(expect_blocks_and_a_fair_total)}},
    {"rows that never leave their database",
     ONE_HANDLE,
     DEFAULTS,
     {INSERT("1,ant; 2,bee"), LISTEN(WARNING), LOAD_COPY, ALL_WAS_TOLD}},
    {"the host's rows have no total",
     EACH_ENGINE,
     {.key = "id"},
     {HOST_DELTAS(ID_AND_NAME), SEND("1,ant; 2,bee; 3,cat"), LISTEN(WARNING),
      LOAD("1,ant; 2,bee; 3,cat"), ALL_WAS_TOLD, CALL(expect_no_total)}},
    {"a job tells of each target",
     EACH_ENGINE,
     DEFAULTS,
     {INSERT("1,ant; 2,bee"), LISTEN(WARNING), CALL(hear_of_both_tables_of_a_job)}},
    {"the log has each level, and no more than was asked for",
     EACH_ENGINE,
     DEFAULTS,
     {
         INSERT("1,ant"),
         LISTEN(WARNING),
         LOAD_COPY,
         LOGGED(WARNING, NULL),
         LOGGED(INFO, NULL),
         IN_SOURCE("ALTER TABLE items ADD legs INTEGER DEFAULT 6"),
         LISTEN(INFO),
         LOAD_COPY,
         LOGGED(INFO, "loaded|legs|updated"),
         LOGGED(DEBUG, NULL),
         INSERT("2,bee,6"),
         LISTEN(DEBUG),
         LOAD_COPY,
         LOGGED(INFO, "loaded|inserted"),
         LOGGED(DEBUG, "SELECT|items|INSERT INTO|loaded"),
     }},
    {"the log warns of rejected rows and skipped columns",
     EACH_ENGINE,
     {.columns = "amount VARCHAR(20), legs INTEGER"},
     {TARGET_TABLE("id INTEGER PRIMARY KEY, amount INTEGER", ""), INSERT("1,10,6; 2,secret,6"),
      REJECT_LIMIT(1), LISTEN(INFO), LOAD("1,10"), LOGGED(WARNING, "reject|legs"),
      CALL(expect_no_values_above_debug)}},
};

void add_progress_tests(void)
{
    add_group_by(BY_WATERMARK | BY_CHANGES, (group){GROUP("progress", for_increments)});
    add_group((group){GROUP("progress", scenarios)});
}
