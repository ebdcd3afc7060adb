/* What holds without a database: the headers, the exports, the layers and the small functions. */
#include "suites.h"

#include "build.h"
#include "support/processes.h"

static void step_check(fixture *f, const step *self)
{
    (void)f;
    list words = {0};
    list_add(&words, text_format("%s/tests/checks/%s", SOURCE_ROOT, self->text));
    if (self->detail) {
        list_add(&words, self->detail);
    }
    process_run(words, "");
}

static void expect_the_version(fixture *f)
{
    (void)f;
    expect_text("the library's version", incload_version(), INCLOAD_VERSION);
    expect_text("the project's version", PROJECT_VERSION, INCLOAD_VERSION);
}

static void expect_the_names_of_steps(fixture *f)
{
    (void)f;
    list names = {0};
    for (incload_step each = INCLOAD_STEP_BEGIN; each <= INCLOAD_STEP_ACKNOWLEDGE; each++) {
        list_add(&names, incload_step_get_name(each));
    }
    expect_text("the names", list_join(names, " "), "begin extract merge commit acknowledge");
    EXPECT(incload_step_get_name((incload_step)99) != NULL);
}

/* It passes by not crashing. */
static void free_null(fixture *f)
{
    (void)f;
    incload_capture_free(NULL);
    incload_change_set_free(NULL);
    incload_control_free(NULL);
    incload_db_free(NULL);
    incload_error_free(NULL);
    incload_pipeline_free(NULL);
    incload_report_free(NULL);
    incload_run_free(NULL);
    incload_source_free(NULL);
    incload_strategy_free(NULL);
    incload_string_free(NULL);
    incload_subscription_free(NULL);
    incload_watermark_free(NULL);
}

#define CHECK(script, argument) STEP(step_check, .text = (script), .detail = (argument))

static const scenario scenarios[] = {
    {"each header compiles alone as C99 and as C++",
     NO_DATABASE,
     DEFAULTS,
     {CHECK("headers", NULL)}},
    {"the exports are those of the headers and the version script",
     NO_DATABASE,
     DEFAULTS,
     {CHECK("exports", SHARED_LIBRARY)}},
    {"each folder includes only those below it", NO_DATABASE, DEFAULTS, {CHECK("layers", NULL)}},
    {"the version is the same everywhere", NO_DATABASE, DEFAULTS, {CALL(expect_the_version)}},
    {"steps have names", NO_DATABASE, DEFAULTS, {CALL(expect_the_names_of_steps)}},
    {"freeing NULL does nothing", NO_DATABASE, DEFAULTS, {CALL(free_null)}},
};

void add_project_tests(void)
{
    add_group((group){GROUP("project", scenarios)});
}
