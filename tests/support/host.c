#include "host.h"

#include "processes.h"
#include "queue.h"
#include "shorthand.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static struct {
    const char *declared;
    bool delta;
    incload_block_callback fill;
    incload_block_callback read;
    void *fill_context;
    void *read_context;
    const char *procedure;
    const step *expression;
    const step *constant;
} host = {.fill = queue_fill};

static const char *const type_names[] = {
    [INCLOAD_TYPE_TEXT] = "TEXT",           [INCLOAD_TYPE_BINARY] = "BINARY",
    [INCLOAD_TYPE_BOOLEAN] = "BOOLEAN",     [INCLOAD_TYPE_INTEGER] = "INTEGER",
    [INCLOAD_TYPE_DECIMAL] = "DECIMAL",     [INCLOAD_TYPE_DOUBLE] = "DOUBLE",
    [INCLOAD_TYPE_DATE] = "DATE",           [INCLOAD_TYPE_TIME] = "TIME",
    [INCLOAD_TYPE_TIMESTAMP] = "TIMESTAMP", [INCLOAD_TYPE_INSTANT] = "INSTANT",
};

const char *type_name(incload_type type)
{
    return (size_t)type < COUNT_OF(type_names) ? type_names[type] : "unknown";
}

static incload_type type_called(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(type_names); i++) {
        if (strcmp(type_names[i], name) == 0) {
            return (incload_type)i;
        }
    }
    fail("there is no type %s", name);
}

static uint32_t number_at(list words, size_t place)
{
    return place < words.count ? (uint32_t)strtoul(words.items[place], NULL, 10) : 0;
}

static incload_source *new_host_rows(void)
{
    incload_source *source = incload_source_new_rows("queue", host.fill, host.fill_context);
    list columns = text_split(host.declared, ", ");
    for (size_t i = 0; i < columns.count; i++) {
        list words = text_split(columns.items[i], " ");
        incload_source_declare_column(source, words.items[0], type_called(words.items[1]),
                                      number_at(words, 2), number_at(words, 3));
    }
    return source;
}

static incload_source *new_origin(const fixture *f)
{
    if (host.declared) {
        return new_host_rows();
    }
    if (host.procedure) {
        return incload_source_new_procedure(f->source_db, host.procedure);
    }
    return fixture_new_origin(f, &f->settings);
}

static void shape(incload_source *source, const fixture *f)
{
    fixture_shape_source(source, &f->settings);
    if (host.expression) {
        incload_source_add_expression(source, host.expression->text, host.expression->detail);
    }
    if (host.constant) {
        incload_source_add_constant(source, host.constant->text,
                                    (incload_type)host.constant->number,
                                    expand(f->source, host.constant->detail));
    }
}

void host_rebuild(fixture *f)
{
    fixture_connect(f);
    incload_source *source = new_origin(f);
    shape(source, f);
    incload_capture *capture = host.delta ? incload_capture_new_delta(source)
                                          : fixture_new_capture(f, &f->settings, source);
    const char *name = f->settings.name ? f->settings.name : "inbox";
    f->pipeline =
        keep_pipeline(host.read ? incload_pipeline_new_reader(capture, host.read, host.read_context,
                                                              f->target_db, name)
                                : incload_pipeline_new(capture, fixture_strategy(f), f->target_db,
                                                       fixture_target_table(f)));
    incload_capture_free(capture);
    incload_source_free(source);

    fixture_set_partition_and_lane(f, &f->settings, f->pipeline);
    if (f->time) {
        fixture_set_time(f, f->time);
    }
}

void host_restart(fixture *f)
{
    fixture_restart(f);
    host_rebuild(f);
}

void step_host_rows(fixture *f, const step *self)
{
    host.declared = self->text;
    host.delta = self->number;
    host_rebuild(f);
}

void host_fill_with(fixture *f, incload_block_callback fill, void *context)
{
    host.fill = fill;
    host.fill_context = context;
    host_rebuild(f);
}

void host_read_with(fixture *f, incload_block_callback read, void *context)
{
    host.read = read;
    host.read_context = context;
    host_rebuild(f);
}

void step_calling(fixture *f, const step *self)
{
    host.procedure = self->text;
    host_rebuild(f);
}

void step_expression(fixture *f, const step *self)
{
    host.expression = self;
    host_rebuild(f);
}

void step_constant(fixture *f, const step *self)
{
    host.constant = self;
    host_rebuild(f);
}

void step_reject_limit(fixture *f, const step *self)
{
    incload_pipeline_set_reject_limit(fixture_pipeline(f), (uint64_t)self->number);
}

void step_drift(fixture *f, const step *self)
{
    incload_pipeline_set_drift(fixture_pipeline(f), (incload_drift)self->number);
}

static void tidy_name(incload_block *block, size_t row, size_t column)
{
    size_t length = 0;
    const char *given = incload_block_get_text(block, row, column, &length);
    if (!given) {
        return;
    }
    char *name = text_copy(given, length);
    for (char *letter = name; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    if (strcmp(name, "junk") == 0) {
        incload_block_drop_row(block, row);
    } else if (strcmp(name, "bad") == 0) {
        incload_block_reject_row(block, row, "not a name");
    } else if (strcmp(name, "fatal") == 0) {
        incload_block_fail(block, "the transform gave up");
    } else {
        incload_block_set_text(block, row, column, name, length);
    }
}

static void tidy_block(void *context, incload_block *block)
{
    (void)context;
    size_t column = incload_block_find_column(block, "name");
    for (size_t row = 0; row < incload_block_get_row_count(block); row++) {
        tidy_name(block, row, column);
    }
}

void tidy_names(fixture *f)
{
    incload_pipeline_set_transform(fixture_pipeline(f), tidy_block, NULL);
}

static void release_run(void *slot)
{
    incload_run_free(*(incload_run **)slot);
}

void abandon_a_run(fixture *f)
{
    incload_run **run = allocate(sizeof(incload_run *));
    *run = incload_run_new();
    defer(release_run, run);
    incload_run_add(*run, fixture_pipeline(f));
    run_through(*run, INCLOAD_STEP_MERGE);
    incload_run_free(*run);
    *run = NULL;
}

void host_crash_after(fixture *f, incload_step last)
{
    pid_t child = process_fork();
    if (child == 0) {
        host_restart(f);
        run_through(new_run(f->pipeline), last);
        (void)raise(SIGKILL);
    }
    process_expect_killed(child);
}

static void release_control(void *control)
{
    incload_control_free(control);
}

incload_control *attach_control(fixture *f)
{
    incload_control *control = incload_control_new();
    EXPECT(control != NULL);
    defer(release_control, control);
    incload_pipeline_set_control(fixture_pipeline(f), control);
    return control;
}
