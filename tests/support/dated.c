#include "dated.h"

#include "shorthand.h"

void step_at(fixture *f, const step *self)
{
    fixture_set_time(f, self->text);
}

void fixture_offer(fixture *f, const char *time, const char *rows)
{
    fixture_set_time(f, time);
    if (!f->settings.batch) {
        database_run(f->source, "DELETE FROM items");
        rows_insert(f->source, "items", rows);
        return;
    }
    database_run_with(f->source, "DELETE FROM items WHERE day = '#'", time);
    list each = text_split(rows, ";");
    for (size_t i = 0; i < each.count; i++) {
        rows_insert(f->source, "items", text_format("%s,%s", each.items[i], time));
    }
}

void step_offer(fixture *f, const step *self)
{
    fixture_offer(f, self->text, self->detail);
}

void step_given(fixture *f, const step *self)
{
    step_offer(f, self);
    fixture_load(f);
}

void allow_empty(fixture *f)
{
    f->settings.allow_empty = true;
    f->pipeline = NULL;
}

void step_horizon(fixture *f, const step *self)
{
    f->settings.horizon = self->text;
    f->pipeline = NULL;
}

static incload_status rewind_to(fixture *f, const char *time, incload_report **report)
{
    return incload_pipeline_rewind(fixture_pipeline(f), expand(f->target, time), report,
                                   &last_error);
}

void fixture_rewind(fixture *f, const char *time)
{
    incload_report *report = NULL;
    expect_success(rewind_to(f, time, &report));
    f->report = keep_report(report);
    expect_no_stage(f);
}

void step_rewind(fixture *f, const step *self)
{
    fixture_rewind(f, self->text);
    expect_target(f, self->detail);
}

void step_rewind_refused(fixture *f, const step *self)
{
    const char *table = fixture_target_table(f);
    list before = rows_of_table(f->target, table, NULL);
    expect_failure(rewind_to(f, self->text, NULL), (incload_status)self->number, self->detail);
    expect_rows("the target after a failure", rows_of_table(f->target, table, NULL), before);
}

incload_status fixture_audit(fixture *f)
{
    fixture_connect(f);
    return incload_history_audit(f->target_db, fixture_target_table(f), fixture_strategy(f),
                                 &last_error);
}

void expect_a_clean_audit(fixture *f)
{
    expect_success(fixture_audit(f));
}

void step_valid_at(fixture *f, const step *self)
{
    fixture_connect(f);
    char *owned = NULL;
    expect_success(incload_history_get_as_of_sql(&owned, f->target_db, fixture_target_table(f),
                                                 fixture_strategy(f), expand(f->target, self->text),
                                                 &last_error));
    const char *query = text_format("SELECT id, name FROM (%s) found", owned);
    incload_string_free(owned);
    expect_query(f->target, query, self->detail);
}
