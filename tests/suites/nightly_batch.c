/* A whole job: 300 small tables, loaded each night into zipper tables that another loader began.
 *
 * The source keeps a snapshot of each day. The old loader has loaded 1 to 3 January 2020.
 */
#include "suites.h"

enum { TABLES = 300, CORRECTED_EVERY = 10 };

static const char *const old_days[] = {"20200101", "20200102", "20200103"};

/* In all of these, # is the table's number. */
static const char source_table[] =
    "CREATE TABLE ods_# (id INTEGER, name VARCHAR(20), dt CHAR(8), PRIMARY KEY (dt, id));\n"
    "INSERT INTO ods_# VALUES (1, 'a#', '20200102'), (2, 'b#', '20200102'),"
    " (1, 'a#', '20200104'), (3, 'd#', '20200104')";
static const char zipper_table[] =
    "CREATE TABLE his_# (id INTEGER, name VARCHAR(20), start_dt CHAR(8), end_dt CHAR(8),"
    " PRIMARY KEY (id, start_dt));\n"
    "INSERT INTO his_# VALUES (1, 'a#', '20200101', '30001231'),"
    " (2, 'b#', '20200101', '20200103'), (2, 'c#', '20200103', '30001231')";
static const char after_the_night[] =
    "1,a#,20200101,30001231; 2,b#,20200101,20200103; 2,c#,20200103,20200104;"
    "3,d#,20200104,30001231";

/* On the second, 1 had another name, and 2 already had that of the third. */
static const char correction[] =
    "UPDATE ods_# SET name = CASE id WHEN 1 THEN 'x#' ELSE 'c#' END WHERE dt = '20200102'";
static const char after_the_correction[] =
    "1,a#,20200101,20200102; 1,x#,20200102,20200103; 1,a#,20200103,30001231;"
    "2,b#,20200101,20200102; 2,c#,20200102,20200104; 3,d#,20200104,30001231";

static const char *numbered(const char *text, size_t table)
{
    return text_replace(text, "#", text_format("%zu", table));
}

static incload_strategy *new_zipper(void)
{
    incload_strategy *zipper = keep_strategy(incload_strategy_new(INCLOAD_HISTORY_FULL));
    incload_strategy_set_column(zipper, INCLOAD_COLUMN_VALID_FROM, "start_dt");
    incload_strategy_set_column(zipper, INCLOAD_COLUMN_VALID_TO, "end_dt");
    incload_strategy_set_open_end(zipper, "30001231");
    for (size_t i = 0; i < COUNT_OF(old_days); i++) {
        incload_strategy_add_loaded_date(zipper, old_days[i]);
    }
    return zipper;
}

/* Load a day of every table, or of every tenth, in one transaction. */
static void load_day(fixture *f, const char *day, size_t stride)
{
    fixture_restart(f);
    fixture_connect(f);
    incload_strategy *zipper = new_zipper();
    incload_run *job = NULL;
    for (size_t table = 0; table < TABLES; table += stride) {
        incload_source *source = incload_source_new_table(f->source_db, numbered("ods_#", table));
        incload_capture *daily = incload_capture_new_batch(source, "dt");
        incload_pipeline *pipeline = keep_pipeline(
            incload_pipeline_new(daily, zipper, f->target_db, numbered("his_#", table)));
        incload_capture_free(daily);
        incload_source_free(source);
        incload_pipeline_set_batch(pipeline, day);
        if (job) {
            incload_run_add(job, pipeline);
        } else {
            job = new_run(pipeline);
        }
    }
    expect_success(incload_run_complete(job, &last_error));
    expect_no_stage(f);
}

static void expect_versions(fixture *f, size_t table, const char *versions)
{
    expect_query(f->target, numbered("SELECT * FROM his_#", table), numbered(versions, table));
}

static void create_the_tables(fixture *f)
{
    for (size_t table = 0; table < TABLES; table++) {
        database_run(f->source, numbered(source_table, table));
        database_run(f->target, numbered(zipper_table, table));
    }
}

static void load_the_night(fixture *f)
{
    load_day(f, "20200104", 1);
    for (size_t table = 0; table < TABLES; table++) {
        expect_versions(f, table, after_the_night);
    }
}

static void correct_an_old_day(fixture *f)
{
    for (size_t table = 0; table < TABLES; table += CORRECTED_EVERY) {
        database_run(f->source, numbered(correction, table));
    }
    load_day(f, "20200102", CORRECTED_EVERY);
    for (size_t table = 0; table < TABLES; table++) {
        expect_versions(f, table, table % CORRECTED_EVERY ? after_the_night : after_the_correction);
    }
}

static const scenario scenarios[] = {
    {"a nightly batch of 300 zipper tables, with an old day corrected",
     EACH_ENGINE,
     DEFAULTS,
     {CALL(create_the_tables), CALL(load_the_night), CALL(correct_an_old_day)}},
};

void add_nightly_batch_tests(void)
{
    add_group((group){GROUP("whole jobs", scenarios)});
}
