/* Upsert the rows of a mapped file as a host program's own, with the key `id`.
 *
 *     host_rows FILE TARGET INTO NAME:TYPE:SIZE:SCALE...
 *
 * FILE has a line for each row, with tabs between its values, \N for NULL, and no other escape.
 */
#define _DEFAULT_SOURCE

#include <incload/incload.h>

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
        bool is_null = length == 2 && memcmp(value, "\\N", 2) == 0;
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

static incload_type type_called(const char *name)
{
    static const struct {
        const char *name;
        incload_type type;
    } types[] = {
        {"int4", INCLOAD_TYPE_INTEGER},    {"int8", INCLOAD_TYPE_INTEGER},
        {"numeric", INCLOAD_TYPE_DECIMAL}, {"float8", INCLOAD_TYPE_DOUBLE},
        {"date", INCLOAD_TYPE_DATE},       {"timestamp", INCLOAD_TYPE_TIMESTAMP},
        {"varchar", INCLOAD_TYPE_TEXT},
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
    incload_source_declare_column(source, name, type_called(type),
                                  (uint32_t)strtoul(size, NULL, 10),
                                  (uint32_t)strtoul(declaration, NULL, 10));
}

int main(int argc, char **argv)
{
    incload_error *error = NULL;
    incload_report *report = NULL;
    incload_db *to = NULL;

    if (argc < 5)
        fail("expected FILE TARGET INTO COLUMN...");
    if (incload_db_open(&to, argv[2], &error) != INCLOAD_OK)
        fail(incload_error_get_message(error));

    mapped_rows rows = map_rows(argv[1]);
    incload_source *source = incload_source_new_rows("orders", fill, &rows);
    for (int i = 4; i < argc; i++)
        declare_column(source, argv[i]);
    incload_capture *capture = incload_capture_new_full(source);
    incload_strategy *strategy = incload_strategy_new(INCLOAD_UPSERT);
    incload_strategy_add_key(strategy, "id");
    incload_pipeline *pipeline = incload_pipeline_new(capture, strategy, to, argv[3]);

    if (incload_pipeline_run(pipeline, &report, &error) != INCLOAD_OK)
        fail(incload_error_get_message(error));
    printf("lane %s\n", incload_report_get_lane(report));

    incload_report_free(report);
    incload_pipeline_free(pipeline);
    incload_strategy_free(strategy);
    incload_capture_free(capture);
    incload_source_free(source);
    incload_db_free(to);
    munmap(rows.text, rows.size);
    return EXIT_SUCCESS;
}
