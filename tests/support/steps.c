/* The steps that scenario.h offers to every suite. */
#include "scenario.h"
#include "shorthand.h"

#include "build.h"

#include <sys/resource.h>

enum { MOST_KILOBYTES = 64 * 1024 };

void step_insert(fixture *f, const step *self)
{
    rows_insert(f->source, "items", self->text);
}

void step_source_becomes(fixture *f, const step *self)
{
    database_run(f->source, "DELETE FROM items");
    step_insert(f, self);
}

void step_fill(fixture *f, const step *self)
{
    const char *series =
        text_replace(f->route.source->series, "#", text_format("%d", self->number));
    database_run(f->source, text_format("INSERT INTO items SELECT %s FROM %s", self->text, series));
}

void step_in_source(fixture *f, const step *self)
{
    database_run(f->source, self->text);
}

void step_in_target(fixture *f, const step *self)
{
    database_run(f->target, self->text);
}

void step_in_other_session(fixture *f, const step *self)
{
    if (!f->writer) {
        f->writer = database_join(f->source);
    }
    database_run(f->writer, self->text);
}

void step_target_table(fixture *f, const step *self)
{
    const char *table = fixture_target_table(f);
    database_run(f->target, text_format("CREATE TABLE %s (%s)", table, self->text));
    rows_insert(f->target, table, self->detail);
}

static void retype_cell(database *db, const char *table, const char *type)
{
    EXPECT(db->engine->retype_cell != NULL);
    database_run_with(db, text_format("ALTER TABLE %s %s", table, db->engine->retype_cell), type);
}

void step_widen_cell(fixture *f, const step *self)
{
    retype_cell(f->source, "items", self->text);
    retype_cell(f->target, fixture_target_table(f), self->text);
}

void step_switch_to(fixture *f, const step *self)
{
    f->settings = *self->settings;
    f->pipeline = NULL;
}

void step_write_mark(fixture *f, const step *self)
{
    expect_success(incload_pipeline_write_watermark(fixture_pipeline(f),
                                                    expand(f->source, self->text), &last_error));
}

void step_load(fixture *f, const step *self)
{
    fixture_load(f);
    bool appending = f->settings.algorithm == INCLOAD_APPEND;
    expect_target(f, appending && self->detail ? self->detail : self->text);
}

void step_refused(fixture *f, const step *self)
{
    fixture_refuse(f, (incload_status)self->number, self->text);
}

void step_counts(fixture *f, const step *self)
{
    expect_counts(f->report, self->text);
}

void step_lane(fixture *f, const step *self)
{
    expect_text("the lane", incload_report_get_lane(f->report), self->text);
}

void step_mark(fixture *f, const step *self)
{
    expect_mark(f, self->text);
}

void step_target_holds(fixture *f, const step *self)
{
    expect_target(f, self->text);
}

void step_target_key(fixture *f, const step *self)
{
    expect_query(f->target, text_replace(f->route.target->list_key, "#", fixture_target_table(f)),
                 text_replace(self->text, ",", ";"));
}

void step_target_says(fixture *f, const step *self)
{
    expect_query(f->target, self->text, self->detail);
}

void step_same_rows(fixture *f, const step *self)
{
    expect_rows(self->text, rows_of_query(f->target, self->text),
                rows_of_query(f->source, self->detail));
}

void step_call(fixture *f, const step *self)
{
    self->function(f);
}

void read_with_select_only(fixture *f)
{
    database_run_with(f->source, f->route.source->add_reader, f->source->name);
    f->source_connection = text_format("%s;Uid=reader;Pwd=reader", f->source->connection);
    fixture_restart(f);
}

void keep_state_in_the_annex(fixture *f)
{
    fixture_connect(f);
    incload_db_set_state_schema(f->target_db, expand(f->target, "@ANNEX"));
}

void request_refresh(fixture *f)
{
    incload_pipeline_request_refresh(fixture_pipeline(f));
}

void request_rebind(fixture *f)
{
    incload_pipeline_request_rebind(fixture_pipeline(f));
}

void load_copy(fixture *f)
{
    fixture_load(f);
    expect_copy_of_items(f);
}

void load_in_bounded_memory(fixture *f)
{
    fixture_load(f);
    struct rusage usage;
    EXPECT(getrusage(RUSAGE_SELF, &usage) == 0);
    /* A sanitizer's own memory would drown the library's. */
    if (!SANITIZED && usage.ru_maxrss > MOST_KILOBYTES) {
        fail("the load took %ld kB of memory", usage.ru_maxrss);
    }
}

void load_nothing(fixture *f)
{
    const char *table = fixture_target_table(f);
    list before = rows_of_table(f->target, table, NULL);
    fixture_load(f);
    expect_rows("the target after an idle run", rows_of_table(f->target, table, NULL), before);
    expect_counts(f->report, "inserted 0, updated 0, deleted 0");
}
