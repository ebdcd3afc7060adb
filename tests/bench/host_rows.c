/* Load the rows of a mapped file as a host program's own.
 *
 *     host_rows --table FILE --columns NAME:TYPE:SIZE:SCALE,... --target CONN --into NAME ...
 *
 * The other flags are these of `sync`: --strategy, --key, --delete-flag, --time-column and --as-of.
 * With --cursor the rows are a delta, and otherwise a snapshot.
 *
 * FILE has a line for each row, with tabs between its values, the word NULL, and no escapes.
 */
#define _DEFAULT_SOURCE

#include "describe.h"
#include "flags.h"
#include "load.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct mapped_rows {
    char *text;
    size_t size;
    size_t offset;
} mapped_rows;

static _Noreturn void fail(const char *message)
{
    fprintf(stderr, "host_rows: %s\n", message);
    exit(EXIT_FAILURE);
}

static mapped_rows map_rows(const char *path)
{
    struct stat facts;
    int file = open(path, O_RDONLY);

    if (file < 0 || fstat(file, &facts) != 0)
        fail("the file cannot be read");

    char *text = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_SHARED, file, 0);
    if (text == MAP_FAILED)
        fail("the file cannot be mapped");
    close(file);
    return (mapped_rows){text, (size_t)facts.st_size, 0};
}

static void add_row(incload_block *block, mapped_rows *rows, size_t columns)
{
    size_t row = incload_block_add_row(block);

    for (size_t column = 0; column < columns; column++) {
        const char *value = rows->text + rows->offset;
        const char *end =
            memchr(value, column + 1 < columns ? '\t' : '\n', rows->size - rows->offset);

        if (!end)
            fail("a row is cut short");

        size_t length = (size_t)(end - value);
        bool is_null = length == 4 && memcmp(value, "NULL", 4) == 0;
        incload_block_set_text(block, row, column, is_null ? NULL : value, is_null ? 0 : length);
        rows->offset += length + 1;
    }
}

static void fill(void *context, incload_block *block)
{
    mapped_rows *rows = context;
    size_t columns = incload_block_get_column_count(block);

    while (rows->offset < rows->size && !incload_block_is_full(block))
        add_row(block, rows, columns);
    /* Otherwise the file's pages would count in the peak memory. */
    madvise(rows->text, rows->offset, MADV_DONTNEED);
}

static incload_type postgres_type(const char *name)
{
    static const struct {
        const char *name;
        incload_type type;
    } types[] = {
        {"int4", INCLOAD_TYPE_INTEGER},    {"int8", INCLOAD_TYPE_INTEGER},
        {"numeric", INCLOAD_TYPE_DECIMAL}, {"float8", INCLOAD_TYPE_DOUBLE},
        {"date", INCLOAD_TYPE_DATE},       {"timestamp", INCLOAD_TYPE_TIMESTAMP},
        {"varchar", INCLOAD_TYPE_TEXT},    {"text", INCLOAD_TYPE_TEXT},
    };

    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (strcmp(types[i].name, name) == 0)
            return types[i].type;
    fail("a column's type is not known");
}

static void declare_column(incload_source *source, char *declaration)
{
    const char *name = strsep(&declaration, ":");
    const char *type = strsep(&declaration, ":");
    const char *size = strsep(&declaration, ":");

    if (!declaration)
        fail("a column is not NAME:TYPE:SIZE:SCALE");
    incload_source_declare_column(source, name, postgres_type(type),
                                  (uint32_t)strtoul(size, NULL, 10),
                                  (uint32_t)strtoul(declaration, NULL, 10));
}

static void describe_rows(mapped_rows *rows)
{
    load.source = incload_source_new_rows("rows", fill, rows);
    for (char *list = required(COLUMNS), *column; (column = next_item(&list));)
        declare_column(load.source, column);
    if (given[DELETE_FLAG])
        incload_source_set_delete_flag(load.source, given[DELETE_FLAG], cut_value(DELETE_FLAG));
    load.capture = given[CURSOR] ? incload_capture_new_delta(load.source)
                                 : incload_capture_new_full(load.source);
}

static void describe_merge(void)
{
    load.strategy = incload_strategy_new(as_choice(STRATEGY));
    for (char *list = given[KEY], *column; (column = next_item(&list));)
        incload_strategy_add_key(load.strategy, column);
    if (given[TIME_COLUMN])
        incload_strategy_set_time_column(load.strategy, given[TIME_COLUMN]);
    load.pipeline =
        incload_pipeline_new(load.capture, load.strategy, load.target_db, required(INTO));
    if (given[AS_OF])
        incload_pipeline_set_as_of(load.pipeline, given[AS_OF]);
}

int main(int argc, char **argv)
{
    read_flags(argc, argv);
    open_target();

    mapped_rows rows = map_rows(required(TABLE));
    describe_rows(&rows);
    describe_merge();
    check(incload_pipeline_run(load.pipeline, &load.report, &load.error));
    printf("lane %s\n", incload_report_get_lane(load.report));
    leave(EXIT_SUCCESS);
}
