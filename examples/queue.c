/* Host rows: load a queue's messages, and commit its offset together with them.
 * Usage: queue [TARGET], an ODBC connection string. It remakes the table below.
 */
#include <incload/incload.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define TARGET "incload_demo_readings"

/* This stands for a broker's client: a message's offset is its place. */
static const struct message {
    int64_t sensor;
    const char *celsius;
} messages[] = {{1, "20.5"}, {2, "18.5"}, {1, "21.5"}, {3, "-4.5"}, {3, "-5.5"}};
static size_t arrived;

static incload_db *to;
static incload_error *error;

static void check(incload_status status)
{
    if (status != INCLOAD_OK) {
        fprintf(stderr, "%s\n", incload_error_get_message(error));
        exit(EXIT_FAILURE);
    }
}

static void show(void *label, size_t count, const char *const *names, const char *const *row)
{
    for (size_t i = 0; i < count; i++)
        printf("%s %s=%s", i == 0 ? (char *)label : ",", names[i], row[i] ? row[i] : "NULL");
    putchar('\n');
}

static void consume(void *context, incload_block *block)
{
    const char *position = incload_block_get_position(block);
    size_t offset = position ? strtoul(position, NULL, 10) : 0;
    char reached[24];

    (void)context;
    for (; offset < arrived && !incload_block_is_full(block); offset++) {
        size_t row = incload_block_add_row(block);

        incload_block_set_integer(block, row, 0, messages[offset].sensor);
        incload_block_set_text(block, row, 1, messages[offset].celsius, INCLOAD_TERMINATED);
    }
    snprintf(reached, sizeof reached, "%zu", offset);
    incload_block_set_position(block, reached);
}

static void load(incload_pipeline *pipeline, size_t new_messages)
{
    incload_report *report = NULL;

    printf("\n%zu messages arrive\n", new_messages);
    arrived += new_messages;
    check(incload_pipeline_run(pipeline, &report, &error));
    printf("  read: %" PRIu64 "\n", incload_report_get_rows(report, INCLOAD_ROWS_READ));
    printf("  offset: %s\n", incload_report_get_new_position(report));
    incload_report_free(report);
    check(incload_db_query(to, "SELECT * FROM " TARGET " ORDER BY 1", show, "  target:", &error));
}

int main(int argc, char **argv)
{
    check(incload_db_open(&to, argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_execute(to, "DROP TABLE IF EXISTS " TARGET, &error));

    incload_source *source = incload_source_new_rows("readings", consume, NULL);
    incload_source_declare_column(source, "sensor", INCLOAD_TYPE_INTEGER, 0, 0);
    incload_source_declare_column(source, "celsius", INCLOAD_TYPE_DECIMAL, 4, 1);
    incload_capture *capture = incload_capture_new_delta(source);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_UPSERT);
    incload_strategy_add_key(strategy, "sensor");
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, TARGET);

    load(pipeline, 2);
    /* The host keeps no offset, so a new process would go on from the same place. */
    load(pipeline, 3);

    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_source_free(source);
    incload_db_free(to);
}
