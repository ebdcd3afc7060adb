/* The Northwind and Chinook databases, copied to each engine and back. They are not part of the
 * project: they are looked for in $INCLOAD_SHARED/data, by default ../shared/data. */
#include "suites.h"

#include "build.h"

#include <stdlib.h>
#include <string.h>

static const char *read_sample(const char *name)
{
    const char *shared = getenv("INCLOAD_SHARED");
    const char *path = text_format("%s/data/%s", shared ? shared : SOURCE_ROOT "/../shared", name);
    const char *script = text_read_file(path);
    if (!script) {
        skip("there is no %s; set INCLOAD_SHARED to the folder that holds data/", path);
    }
    return script;
}

/* What comes before the first table would switch to a database of the sample's own. */
static void install(database *db, const char *script)
{
    const char *first_table = strstr(script, "CREATE TABLE");
    EXPECT(first_table != NULL);
    list statements = text_split(first_table, ";\n");
    for (size_t i = 0; i < statements.count; i++) {
        const char *statement = statements.items[i];
        const char *const starts[] = {"CREATE TABLE", "ALTER TABLE", "INSERT INTO"};
        for (size_t j = 0; j < COUNT_OF(starts); j++) {
            if (strstr(statement, starts[j])) {
                database_run_verbatim(db, strstr(statement, starts[j]));
            }
        }
    }
}

static void copy_table(fixture *f, const char *table, const char *copy, const char *counts)
{
    settings chosen = {.algorithm = INCLOAD_REPLACE, .table = table, .into = copy};
    expect_counts(run_pipeline(fixture_new_pipeline(f, chosen)), counts);
}

static list key_of(database *db, const char *table)
{
    return rows_of_query(db, text_replace(db->engine->list_key, "#", table));
}

static void step_round_trip(fixture *f, const step *self)
{
    database_run(f->source, "DROP TABLE items");
    install(f->source, read_sample(self->text));
    list tables = database_list_tables(f->source);
    EXPECT(tables.count == (size_t)self->number);

    fixture_connect(f);
    fixture back = {.route = f->route,
                    .source = f->target,
                    .target = f->source,
                    .source_db = f->target_db,
                    .target_db = f->source_db};
    size_t rows = 0;
    for (size_t i = 0; i < tables.count; i++) {
        const char *table = tables.items[i];
        const char *returned = text_format("%s_back", table);
        size_t count = rows_of_query(f->source, text_format("SELECT 1 FROM \"%s\"", table)).count;
        rows += count;

        copy_table(f, table, text_format("\"%s\"", table), text_format("inserted %zu", count));
        expect_copy(f->target, table, f->source, table);
        expect_rows("the key", key_of(f->target, table), key_of(f->source, table));
        copy_table(f, table, text_format("\"%s\"", table), text_format("unchanged %zu", count));

        copy_table(&back, table, text_format("\"%s\"", returned),
                   text_format("inserted %zu", count));
        expect_copy(f->source, returned, f->source, table);
    }
    expect_text("the number of rows", text_format("%zu", rows), self->detail);
}

#define ROUND_TRIP(script, tables, rows)                                                           \
    STEP(step_round_trip, .text = (script), .number = (tables), .detail = #rows)

static const scenario scenarios[] = {
    {"Northwind",
     ALL_PAIRS | FROM_POSTGRES,
     DEFAULTS,
     {ROUND_TRIP("northwind/northwind.sql", 14, 3362)}},
    {"Chinook",
     ALL_PAIRS | FROM_POSTGRES,
     DEFAULTS,
     {ROUND_TRIP("chinook/Chinook_PostgreSql.sql", 11, 15607)}},
    {"Chinook",
     ALL_PAIRS | FROM_MARIADB,
     DEFAULTS,
     {ROUND_TRIP("chinook/Chinook_MySql.sql", 11, 15607)}},
    {"Chinook",
     ALL_PAIRS | FROM_SQLITE,
     DEFAULTS,
     {ROUND_TRIP("chinook/Chinook_Sqlite.sql", 11, 15607)}},
};

void add_sample_tests(void)
{
    add_group((group){GROUP("samples", scenarios)});
}
