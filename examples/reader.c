/* Reader: hand a table's changes to the host, and acknowledge them once it has passed them on.
 * Usage: reader [SOURCE STATE], two ODBC connection strings. It remakes the table below.
 */
#include <incload/incload.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SOURCE "incload_demo_parcels"

static incload_db *from, *state;
static incload_error *error;

static void check(incload_status status)
{
    if (status != INCLOAD_OK) {
        fprintf(stderr, "%s\n", incload_error_get_message(error));
        exit(EXIT_FAILURE);
    }
}

static void receive(void *context, incload_block *block)
{
    size_t id = incload_block_find_column(block, "id");
    size_t place = incload_block_find_column(block, "place");

    (void)context;
    for (size_t row = 0; row < incload_block_get_row_count(block); row++) {
        const char *text = incload_block_get_text(block, row, place, NULL);

        printf("  received: id=%" PRId64 ", place=%s\n", incload_block_get_integer(block, row, id),
               text ? text : "NULL");
    }
}

static void change(const char *statement)
{
    printf("\n%s\n", statement);
    check(incload_db_execute(from, statement, &error));
}

static void deliver(incload_pipeline *reader, bool passed_on)
{
    incload_run *run = incload_run_new();

    incload_run_add(run, reader);
    check(incload_run_begin(run, &error));
    check(incload_run_extract(run, &error)); /* calls receive() */
    if (passed_on) {
        check(incload_run_merge(run, &error));
        check(incload_run_commit(run, &error));
    }
    incload_run_free(run); /* without a commit, the rows come again */
}

int main(int argc, char **argv)
{
    check(incload_db_open(&from, argc > 1 ? argv[1] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_open(&state, argc > 2 ? argv[2] : "Driver=SQLite3;Database=:memory:", &error));
    check(incload_db_execute(from, "DROP TABLE IF EXISTS " SOURCE, &error));
    check(incload_db_execute(
        from, "CREATE TABLE " SOURCE " (id INT PRIMARY KEY, place TEXT, stamp DATE)", &error));

    incload_source *source = incload_source_new_table(from, SOURCE);
    incload_watermark *mark = incload_watermark_new("stamp");
    incload_capture *capture = incload_capture_new_watermark(source, mark);
    incload_pipeline *reader =
        incload_pipeline_new_reader(capture, receive, NULL, state, "parcels");

    /* Only because the table was just remade: forget what an earlier start has delivered. */
    incload_pipeline_request_refresh(reader);
    change("INSERT INTO " SOURCE " VALUES (1, 'Oslo', '2024-03-01')");
    deliver(reader, true);

    change("INSERT INTO " SOURCE " VALUES (2, 'Rome', '2024-03-01')");
    deliver(reader, false);
    puts("\nThe host could not pass that on, and gets it again");
    deliver(reader, true);

    change("UPDATE " SOURCE " SET place = 'Bern', stamp = '2024-03-02' WHERE id = 1");
    check(incload_pipeline_run(reader, NULL, &error));

    incload_pipeline_free(reader);
    incload_capture_free(capture);
    incload_watermark_free(mark);
    incload_source_free(source);
    incload_db_free(state);
    incload_db_free(from);
}
