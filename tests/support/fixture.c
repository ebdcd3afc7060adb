#include "fixture.h"

#include "administration.h"
#include "changes.h"
#include "shorthand.h"

#include <stdlib.h>
#include <string.h>

typedef struct assignment {
    const char *name;
    const char *value;
} assignment;

static assignment parse_assignment(const char *text)
{
    list sides = text_split(text, "=");
    return (assignment){sides.items[0], sides.count > 1 ? sides.items[1] : NULL};
}

static const char *definition_of_day(const settings *chosen)
{
    const char *const columns[] = {chosen->batch, chosen->window, chosen->time_column};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (columns[i] && strcmp(columns[i], "day") == 0) {
            return text_format(", day %s", chosen->day_type ? chosen->day_type : "DATE");
        }
    }
    return "";
}

static const char *definition_of_items(const settings *chosen)
{
    if (chosen->definition) {
        return chosen->definition;
    }
    bool stamped = chosen->cursor && strcmp(chosen->cursor, "stamp") == 0;
    const char *usual = stamped ? "name VARCHAR(20), stamp @STAMP" : "name VARCHAR(20)";
    return text_format("id INTEGER%s, %s%s", chosen->keyless ? "" : " NOT NULL PRIMARY KEY",
                       chosen->columns ? chosen->columns : usual, definition_of_day(chosen));
}

void fixture_start(fixture *f, route taken, settings chosen)
{
    *f = (fixture){.route = taken, .settings = chosen};
    if (taken.way == NO_DATABASE) {
        return;
    }
    f->source = database_create(taken.source, ROLE_SOURCE);
    f->source_connection = f->source->connection;
    f->target = taken.way & (ONE_HANDLE | TWO_HANDLES) ? f->source
                                                       : database_create(taken.target, ROLE_TARGET);
    if (chosen.store == STORE_IN_REPOSITORY) {
        f->repository = database_create(taken.target, ROLE_OTHER);
    }
    if (chosen.capture == BY_LOG) {
        database_keep_free_of_slots(f->source);
    }
    if (taken.way == EACH_ENGINE &&
        !chosen.rollback_journal) { /* so that SQLite's later loads take the attach lane too */
        database_allow_writes_during_reads(f->source);
    }
    database_run(f->source, text_format("CREATE TABLE items (%s)", definition_of_items(&chosen)));
}

void fixture_restart(fixture *f)
{
    f->source_db = NULL;
    f->target_db = NULL;
    f->pipeline = NULL;
}

static incload_db *connect_to(const fixture *f, const database *db, const char *connection)
{
    incload_db *opened =
        f->route.way == ADOPTED ? adopt_db(database_join_untouched(db)) : open_db(connection);
    if (f->route.way == GENERIC) {
        incload_db_set_dialect(opened, INCLOAD_DIALECT_GENERIC);
    }
    return opened;
}

void fixture_connect(fixture *f)
{
    if (!f->source_db) {
        f->source_db = connect_to(f, f->source, f->source_connection);
    }
    if (!f->target_db) {
        f->target_db = f->route.way == ONE_HANDLE ? f->source_db
                                                  : connect_to(f, f->target, f->target->connection);
    }
}

incload_source *fixture_new_origin(const fixture *f, const settings *chosen)
{
    const char *table = expand(f->source, chosen->table ? chosen->table : "items");
    return chosen->query ? incload_source_new_query(f->source_db, expand(f->source, chosen->query))
                         : incload_source_new_table(f->source_db, table);
}

void fixture_shape_source(incload_source *source, const settings *chosen)
{
    list columns = text_split(chosen->choose, ",");
    for (size_t i = 0; i < columns.count; i++) {
        assignment column = parse_assignment(columns.items[i]);
        incload_source_add_column(source, column.name, column.value);
    }
    if (chosen->filter) {
        incload_source_set_filter(source, chosen->filter);
    }
    if (chosen->delete_flag) {
        assignment flag = parse_assignment(chosen->delete_flag);
        incload_source_set_delete_flag(source, flag.name, flag.value);
    }
}

static incload_watermark *new_watermark(const fixture *f, const settings *chosen)
{
    incload_watermark *watermark = incload_watermark_new(chosen->cursor);
    if (chosen->advance != INCLOAD_ADVANCE_LARGEST) {
        incload_watermark_set_advance(watermark, chosen->advance);
    }
    if (chosen->overlap) {
        incload_watermark_set_overlap(watermark, strtoull(chosen->overlap, NULL, 10));
    }
    if (chosen->store == STORE_IN_SOURCE) {
        incload_watermark_set_store(watermark, f->source_db);
    } else if (chosen->store == STORE_IN_REPOSITORY) {
        incload_watermark_set_store(watermark, open_db(f->repository->connection));
    }
    return watermark;
}

static void set_window(incload_capture *capture, const fixture *f, const settings *chosen)
{
    if (chosen->range) {
        list sides = text_split(expand(f->source, chosen->range), "..");
        EXPECT(sides.count == 2);
        incload_capture_set_range(capture, *sides.items[0] ? sides.items[0] : NULL,
                                  *sides.items[1] ? sides.items[1] : NULL);
    }
    if (chosen->last) {
        incload_capture_set_last(capture, (uint32_t)strtoul(chosen->last, NULL, 10),
                                 chosen->period);
    }
    if (chosen->zone) {
        incload_capture_set_time_zone(capture, chosen->zone);
    }
}

incload_capture *fixture_new_capture(const fixture *f, const settings *chosen,
                                     incload_source *source)
{
    incload_capture *capture = NULL;
    if (chosen->capture & BY_CHANGES) {
        capture = new_change_capture(f, chosen, source);
    } else if (chosen->cursor) {
        incload_watermark *watermark = new_watermark(f, chosen);
        capture = incload_capture_new_watermark(source, watermark);
        incload_watermark_free(watermark);
    } else if (chosen->batch) {
        capture = incload_capture_new_batch(source, chosen->batch);
    } else if (chosen->window) {
        capture = incload_capture_new_window(source, chosen->window);
    } else {
        capture = incload_capture_new_full(source);
    }
    set_window(capture, f, chosen);
    return capture;
}

static incload_capture *new_capture(const fixture *f, const settings *chosen)
{
    incload_source *source = fixture_new_origin(f, chosen);
    fixture_shape_source(source, chosen);
    incload_capture *capture = fixture_new_capture(f, chosen, source);
    incload_source_free(source);
    if (chosen->related) {
        incload_capture *related = new_capture(f, chosen->related);
        incload_capture_add_related(capture, related);
        incload_capture_free(related);
    }
    return capture;
}

static void add_each(incload_strategy *strategy, void (*add)(incload_strategy *, const char *),
                     const char *columns)
{
    list names = text_split(columns, ",");
    for (size_t i = 0; i < names.count; i++) {
        add(strategy, names.items[i]);
    }
}

static void set_times(incload_strategy *strategy, const fixture *f, const settings *chosen)
{
    if (chosen->horizon) {
        incload_strategy_set_horizon(strategy, expand(f->target, chosen->horizon));
    }
    if (chosen->time_type != INCLOAD_TIME_AUTO) {
        incload_strategy_set_time_type(strategy, chosen->time_type);
    }
    if (chosen->time_column) {
        incload_strategy_set_time_column(strategy, chosen->time_column);
    }
    if (chosen->open_end) {
        bool is_null = strcmp(chosen->open_end, "NULL") == 0;
        incload_strategy_set_open_end(strategy,
                                      is_null ? NULL : expand(f->target, chosen->open_end));
    }
    if (chosen->inclusive) {
        incload_strategy_set_inclusive_ends(strategy, true);
    }
    add_each(strategy, incload_strategy_add_loaded_date, expand(f->target, chosen->loaded_dates));
}

/* A setter is called only where a test asks, so that the library's own defaults are tested. */
static incload_strategy *new_strategy(const fixture *f, const settings *chosen)
{
    incload_strategy *strategy =
        incload_strategy_new(chosen->algorithm ? chosen->algorithm : INCLOAD_UPSERT);
    add_each(strategy, incload_strategy_add_key, chosen->key);
    add_each(strategy, incload_strategy_add_sequence, chosen->sequence);
    add_each(strategy, incload_strategy_add_untracked, chosen->untracked);
    set_times(strategy, f, chosen);
    if (chosen->deletes != INCLOAD_DELETES_HARD) {
        incload_strategy_set_deletes(strategy, chosen->deletes);
    }
    if (chosen->delete_absent) {
        incload_strategy_set_delete_absent(strategy, true);
    }
    if (chosen->allow_empty) {
        incload_strategy_set_allow_empty(strategy, true);
    }
    if (chosen->delete_limit != 0) {
        incload_strategy_set_delete_limit(strategy, chosen->delete_limit);
    }
    for (size_t i = 0; i < COUNT_OF(chosen->control); i++) {
        if (chosen->control[i]) {
            incload_strategy_set_column(strategy, (incload_column)i, chosen->control[i]);
        }
    }
    return strategy;
}

incload_strategy *fixture_strategy(const fixture *f)
{
    return keep_strategy(new_strategy(f, &f->settings));
}

static const char *target_table_of(const settings *chosen)
{
    return chosen->into ? chosen->into : "loaded";
}

void fixture_set_partition_and_lane(const fixture *f, const settings *chosen,
                                    incload_pipeline *pipeline)
{
    if (chosen->partition) {
        assignment partition = parse_assignment(chosen->partition);
        incload_pipeline_set_partition(pipeline, partition.name, partition.value);
    }
    if (f->route.way == PLAIN_ODBC) {
        incload_pipeline_set_lane(pipeline, INCLOAD_LANE_ODBC);
    }
}

incload_pipeline *fixture_new_pipeline(fixture *f, settings chosen)
{
    fixture_connect(f);
    incload_capture *capture = new_capture(f, &chosen);
    incload_strategy *strategy = new_strategy(f, &chosen);
    incload_pipeline *pipeline = keep_pipeline(incload_pipeline_new(
        capture, strategy, f->target_db, expand(f->target, target_table_of(&chosen))));
    incload_capture_free(capture);
    incload_strategy_free(strategy);

    if (chosen.name) {
        incload_pipeline_set_name(pipeline, chosen.name);
    }
    fixture_set_partition_and_lane(f, &chosen, pipeline);
    return pipeline;
}

static void pass_on_the_time(const fixture *f)
{
    if (f->settings.batch) {
        incload_pipeline_set_batch(f->pipeline, f->time);
    } else {
        incload_pipeline_set_as_of(f->pipeline, f->time);
    }
}

void fixture_set_time(fixture *f, const char *time)
{
    f->time = expand(f->source, time);
    if (f->pipeline) {
        pass_on_the_time(f);
    }
}

incload_pipeline *fixture_pipeline(fixture *f)
{
    if (!f->pipeline) {
        f->pipeline = fixture_new_pipeline(f, f->settings);
        if (f->time) {
            pass_on_the_time(f);
        }
    }
    return f->pipeline;
}

const char *fixture_target_table(const fixture *f)
{
    return text_replace(target_table_of(&f->settings), "\"", "");
}

void expect_no_stage(fixture *f)
{
    list stages = database_list_tables_mentioning(f->target, "incload_stage");
    if (stages.count > 0) {
        fail("the stage %s outlived its run", stages.items[0]);
    }
}

void fixture_load(fixture *f)
{
    f->report = run_pipeline(fixture_pipeline(f));
    expect_no_stage(f);
}

static list target_rows_if_any(fixture *f)
{
    const char *table = fixture_target_table(f);
    return database_has_table(f->target, table) ? rows_of_table(f->target, table, NULL)
                                                : rows_parse(f->target, "no table");
}

static list stored_positions(fixture *f)
{
    return database_has_table(f->target, "incload_state")
               ? rows_of_query(f->target,
                               "SELECT id, mark, progress FROM incload_state"
                               " WHERE mark IS NOT NULL")
               : (list){0};
}

const incload_error *fixture_refuse(fixture *f, incload_status expected, const char *words)
{
    list rows = target_rows_if_any(f);
    list positions = stored_positions(f);
    incload_report *report = NULL;
    const incload_error *error = expect_failure(
        incload_pipeline_run(fixture_pipeline(f), &report, &last_error), expected, words);
    EXPECT(report == NULL);
    expect_rows("the target after a failure", target_rows_if_any(f), rows);
    expect_rows("the position after a failure", stored_positions(f), positions);
    expect_no_stage(f);
    return error;
}

void expect_target(fixture *f, const char *rows)
{
    expect_table(f->target, fixture_target_table(f), f->settings.compare, rows);
}

void expect_copy_of_items(fixture *f)
{
    expect_copy(f->target, fixture_target_table(f), f->source, "items");
}

void expect_mark(fixture *f, const char *expected)
{
    char *mark = NULL;
    expect_success(incload_pipeline_read_watermark(&mark, fixture_pipeline(f), &last_error));
    const char *actual = mark ? without_trailing_zeros(text_format("%s", mark)) : NULL;
    incload_string_free(mark);
    expect_text("the watermark", actual, expand(f->source, expected));
}
