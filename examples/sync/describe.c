#include "describe.h"

#include "flags.h"
#include "load.h"

#include <string.h>
#include <strings.h>

const char *batch;

static incload_db *open_db(flag connection, flag dialect, flag state_schema)
{
    incload_dialect chosen = given[dialect] ? as_choice(dialect) : INCLOAD_DIALECT_AUTO;
    incload_db *db = NULL;

    check(incload_db_open(&db, required(connection), &load.error));
    incload_db_set_dialect(db, chosen);
    if (given[state_schema])
        incload_db_set_state_schema(db, given[state_schema]);
    if (given[LOCK_TIMEOUT])
        incload_db_set_lock_timeout(db, (uint32_t)as_number(LOCK_TIMEOUT, UINT32_MAX));
    return db;
}

static void open_source(void)
{
    load.source_db = open_db(SOURCE, SOURCE_DIALECT, SOURCE_STATE_SCHEMA);
}

void open_target(void)
{
    load.target_db = open_db(TARGET, TARGET_DIALECT, STATE_SCHEMA);
    if (given[LOG_RETENTION])
        incload_db_set_log_retention(load.target_db,
                                     (uint32_t)as_number(LOG_RETENTION, UINT32_MAX));
}

/* The list is A,B=NEW, or NULL. */
static void choose_columns(incload_source *source, char *list)
{
    for (char *column; (column = next_item(&list));)
        incload_source_add_column(source, column, cut(column, '='));
}

static void add_expression(void)
{
    incload_source_add_expression(load.source, given[EXPRESSION], cut_value(EXPRESSION));
}

static void add_constant(void)
{
    const char *value = cut_value(CONSTANT);
    const char *type = cut(given[CONSTANT], ':');

    incload_source_add_constant(load.source, given[CONSTANT],
                                type ? type_called(type) : INCLOAD_TYPE_TEXT, value);
}

static void describe_source(void)
{
    if (!!given[TABLE] + !!given[QUERY] + !!given[PROCEDURE] != 1)
        fail_usage("give one of --table, --query and --procedure");
    open_source();
    if (given[TABLE])
        load.source = incload_source_new_table(load.source_db, given[TABLE]);
    else if (given[QUERY])
        load.source = incload_source_new_query(load.source_db, given[QUERY]);
    else
        load.source = incload_source_new_procedure(load.source_db, given[PROCEDURE]);
    choose_columns(load.source, given[COLUMNS]);
    for_each_time(EXPRESSION, add_expression);
    for_each_time(CONSTANT, add_constant);
    if (given[FILTER])
        incload_source_set_filter(load.source, given[FILTER]);
    if (given[DELETE_FLAG])
        incload_source_set_delete_flag(load.source, given[DELETE_FLAG], cut_value(DELETE_FLAG));
}

static void describe_watermark(void)
{
    load.watermark = incload_watermark_new(given[CURSOR]);
    if (given[ADVANCE])
        incload_watermark_set_advance(load.watermark, as_choice(ADVANCE));
    if (given[OVERLAP])
        incload_watermark_set_overlap(load.watermark, as_number(OVERLAP, UINT64_MAX));
    if (!given[WATERMARK_STORE])
        return;
    if (strcmp(given[WATERMARK_STORE], given[SOURCE]) != 0)
        load.store_db = open_db(WATERMARK_STORE, NO_FLAG, NO_FLAG);
    incload_watermark_set_store(load.watermark, load.store_db ? load.store_db : load.source_db);
}

static void describe_window(void)
{
    load.capture = incload_capture_new_window(load.source, given[WINDOW]);
    if (given[WINDOW_FROM] || given[WINDOW_TO])
        incload_capture_set_range(load.capture, given[WINDOW_FROM], given[WINDOW_TO]);
    else if (given[WINDOW_LAST])
        incload_capture_set_last(load.capture, (uint32_t)as_number(WINDOW_LAST, UINT32_MAX),
                                 given[WINDOW_PERIOD] ? as_choice(WINDOW_PERIOD)
                                                      : INCLOAD_PERIOD_DAYS);
    else
        fail_usage("--window needs --window-from, --window-to or --window-last");
    if (given[TIME_ZONE])
        incload_capture_set_time_zone(load.capture, given[TIME_ZONE]);
}

static void describe_image(void)
{
    load.capture = incload_capture_new_image(load.source, given[CURSOR]);
    if (given[PRUNE_DAYS])
        incload_capture_set_prune_days(load.capture, (uint32_t)as_number(PRUNE_DAYS, UINT32_MAX));
    if (given[MODIFICATION_NUMBER])
        incload_capture_set_modification_number(load.capture, given[MODIFICATION_NUMBER]);
    if (given[VIEW])
        incload_capture_set_view(load.capture, given[VIEW]);
}

/* The change set and its subscriber have one name. */
static void describe_subscription(void)
{
    load.change_set = incload_change_set_new(load.source_db, given[SUBSCRIBE]);
    load.subscription = incload_subscription_new(load.change_set, given[SUBSCRIBE]);
}

void describe_published_table(void)
{
    incload_values values = given[VALUES] ? as_choice(VALUES) : INCLOAD_VALUES_NEW;
    incload_source *table = incload_source_new_table(load.source_db, required(TABLE));

    choose_columns(table, given[PUBLISHED_COLUMNS]);
    incload_change_set_add_table(load.change_set, table, values);
    incload_source_free(table);
    if (given[ROLE])
        incload_change_set_add_role(load.change_set, given[ROLE]);
}

static void describe_log(void)
{
    load.capture = incload_capture_new_log(load.source, given[LOG]);
    if (given[STEP])
        incload_capture_set_message_limit(load.capture, (uint32_t)as_number(STEP, UINT32_MAX));
}

static void describe_related_table(void)
{
    char *join = required(RELATED_JOIN);
    const char *cursor = given[RELATED_CURSOR] ? given[RELATED_CURSOR] : given[CURSOR];
    incload_source *table = incload_source_new_table(load.source_db, given[RELATED]);
    incload_watermark *mark = incload_watermark_new(cursor);

    choose_columns(table, join);
    incload_capture *related = given[RELATED_IMAGE] ? incload_capture_new_image(table, cursor)
                                                    : incload_capture_new_watermark(table, mark);
    incload_capture_add_related(load.capture, related);
    incload_capture_free(related);
    incload_watermark_free(mark);
    incload_source_free(table);
}

static void describe_capture(void)
{
    describe_source();
    if (given[IMAGE]) {
        describe_image();
    } else if (given[CURSOR]) {
        describe_watermark();
        load.capture = incload_capture_new_watermark(load.source, load.watermark);
    } else if (given[BATCH]) {
        batch = given[REWIND] ? cut(given[BATCH], '=') : cut_value(BATCH);
        load.capture = incload_capture_new_batch(load.source, given[BATCH]);
    } else if (given[WINDOW]) {
        describe_window();
    } else if (given[SUBSCRIBE]) {
        describe_subscription();
        load.capture = incload_capture_new_subscription(load.source, load.subscription);
    } else if (given[LOG]) {
        describe_log();
    } else {
        load.capture = incload_capture_new_full(load.source);
    }
    if (given[RELATED])
        describe_related_table();
}

static void name_column(incload_column column, flag id)
{
    if (given[id])
        incload_strategy_set_column(load.strategy, column, given[id]);
}

static void add_each(void (*add)(incload_strategy *, const char *), flag id)
{
    for (char *list = given[id], *item; (item = next_item(&list));)
        add(load.strategy, item);
}

static void describe_history(void)
{
    if (given[TIME_COLUMN])
        incload_strategy_set_time_column(load.strategy, given[TIME_COLUMN]);
    if (given[TIME_TYPE])
        incload_strategy_set_time_type(load.strategy, as_choice(TIME_TYPE));
    if (given[OPEN_END])
        incload_strategy_set_open_end(
            load.strategy, strcasecmp(given[OPEN_END], "NULL") == 0 ? NULL : given[OPEN_END]);
    if (given[INCLUSIVE_ENDS])
        incload_strategy_set_inclusive_ends(load.strategy, true);
    add_each(incload_strategy_add_untracked, UNTRACKED);
    add_each(incload_strategy_add_loaded_date, LOADED_DATES);
    name_column(INCLOAD_COLUMN_VALID_FROM, VALID_FROM_COLUMN);
    name_column(INCLOAD_COLUMN_VALID_TO, VALID_TO_COLUMN);
    name_column(INCLOAD_COLUMN_CURRENT, CURRENT_COLUMN);
}

static void describe_strategy(incload_algorithm algorithm)
{
    load.strategy = incload_strategy_new(algorithm);
    add_each(incload_strategy_add_key, KEY);
    add_each(incload_strategy_add_sequence, SEQUENCE);
    if (given[DELETES])
        incload_strategy_set_deletes(load.strategy, as_choice(DELETES));
    if (given[DELETE_ABSENT])
        incload_strategy_set_delete_absent(load.strategy, true);
    if (given[DELETE_LIMIT])
        incload_strategy_set_delete_limit(load.strategy, as_share(DELETE_LIMIT));
    if (given[ALLOW_EMPTY])
        incload_strategy_set_allow_empty(load.strategy, true);
    if (given[HORIZON])
        incload_strategy_set_horizon(load.strategy, given[HORIZON]);
    name_column(INCLOAD_COLUMN_INSERTED_AT, INSERTED_AT_COLUMN);
    name_column(INCLOAD_COLUMN_UPDATED_AT, UPDATED_AT_COLUMN);
    name_column(INCLOAD_COLUMN_SOURCE, SOURCE_COLUMN);
    name_column(INCLOAD_COLUMN_DELETED, DELETED_COLUMN);
    describe_history();
}

static void request_key(void)
{
    const char *values[32];
    size_t count = 0;

    for (char *list = given[REREAD_KEY], *value; (value = next_item(&list));) {
        if (count == LENGTH(values))
            fail_usage("--reread-key takes at most %zu values", LENGTH(values));
        values[count++] = value;
    }
    incload_pipeline_request_key(load.pipeline, values, count);
}

void describe_pipeline(void)
{
    const char *table = required(INTO);

    describe_strategy(as_choice(STRATEGY));
    describe_capture();
    open_target();
    load.pipeline = incload_pipeline_new(load.capture, load.strategy, load.target_db, table);
    if (given[NAME])
        incload_pipeline_set_name(load.pipeline, given[NAME]);
    if (given[PARTITION])
        incload_pipeline_set_partition(load.pipeline, given[PARTITION], cut_value(PARTITION));
    if (batch)
        incload_pipeline_set_batch(load.pipeline, batch);
    if (given[AS_OF])
        incload_pipeline_set_as_of(load.pipeline, given[AS_OF]);
    if (given[LANE])
        incload_pipeline_set_lane(load.pipeline, as_choice(LANE));
    if (given[READERS])
        incload_pipeline_set_source_connections(load.pipeline,
                                                (uint32_t)as_number(READERS, UINT32_MAX));
    if (given[RESUMABLE_FROM])
        incload_pipeline_set_resumable_from(load.pipeline, as_number(RESUMABLE_FROM, UINT64_MAX));
    if (given[DRIFT])
        incload_pipeline_set_drift(load.pipeline, as_choice(DRIFT));
    if (given[REJECT_LIMIT])
        incload_pipeline_set_reject_limit(load.pipeline, as_number(REJECT_LIMIT, UINT64_MAX));
    if (given[DRY_RUN])
        incload_pipeline_set_dry_run(load.pipeline, true);
    if (given[REFRESH])
        incload_pipeline_request_refresh(load.pipeline);
    if (given[REREAD_KEY])
        request_key();
    if (given[REBIND])
        incload_pipeline_request_rebind(load.pipeline);
}

void describe_history_table(void)
{
    required(INTO);
    describe_strategy(given[STRATEGY] ? as_choice(STRATEGY) : INCLOAD_HISTORY_FULL);
    open_target();
}

void describe_change_set(void)
{
    open_source();
    describe_subscription();
}
