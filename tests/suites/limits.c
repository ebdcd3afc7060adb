/* The limits of docs/limits.md: at each one a load works, and past it nothing is lost. */
#include "suites.h"

#include "support/changes.h"

#include <stdint.h>
#include <stdlib.h>

enum { PACKET = 16 << 20, MEGABYTE = 1000 * 1000 };

/* The source is SQLite wherever it can be, since its own limits are the widest. */
#define INTO_EACH (ALL_PAIRS | FROM_SQLITE)
#define INTO(engine) (INTO_EACH | TO_##engine)

/* Return the item for each number from 1 on, with that in place of #. */
static const char *repeated(const char *item, int count)
{
    list items = {0};
    for (int i = 1; i <= count; i++) {
        list_add(&items, text_replace(item, "#", text_format("%d", i)));
    }
    return list_join(items, ",");
}

static void define_items(fixture *f, const char *definition)
{
    database_run(f->source, text_format("DROP TABLE items;\nCREATE TABLE items (%s)", definition));
}

static void expect_open_versions(fixture *f, const char *columns)
{
    const char *open = f->settings.algorithm == INCLOAD_HISTORY_FULL ? "valid_to >= '@end'" : "1=1";
    expect_rows(
        "the current rows",
        rows_of_query(f->target, text_format("SELECT %s FROM loaded WHERE %s", columns, open)),
        rows_of_query(f->source, text_format("SELECT %s FROM items", columns)));
}

/* A first load does less than later ones, so each limit has to bear a change too. */
static void load_and_change(fixture *f, const char *columns, const char *changed)
{
    fixture_load(f);
    expect_open_versions(f, columns);
    database_run_with(f->source, "UPDATE items SET # = # + 1", changed);
    fixture_load(f);
    expect_open_versions(f, columns);
}

static void step_columns(fixture *f, const step *self)
{
    int added = self->number - 2;
    define_items(
        f, text_format("id INTEGER PRIMARY KEY, day DATE, %s", repeated("c# SMALLINT", added)));
    rows_insert(f->source, "items", text_format("1,@d1,%s", repeated("#", added)));
    if (!self->text) {
        load_and_change(f, text_format("id,%s", repeated("c#", added)), text_format("c%d", added));
    }
}

static void step_one_more_column(fixture *f, const step *self)
{
    database_run(f->source, "ALTER TABLE items ADD more SMALLINT;\nUPDATE items SET c1 = 7");
    fixture_refuse(f, ANY_FAILURE, self->text);
    database_run(f->source, "ALTER TABLE items DROP COLUMN more");
    fixture_load(f);
    expect_open_versions(f, "id,c1");
}

static void repair_a_difference(fixture *f)
{
    incload_report *report = NULL;
    database_run(f->target, "UPDATE loaded SET c1 = 0");
    expect_success(incload_pipeline_repair(f->pipeline, NULL, NULL, &report, &last_error));
    EXPECT(incload_report_get_rows(keep_report(report), INCLOAD_ROWS_DIFFERING) == 1);
    expect_open_versions(f, "id,c1");
}

static void make_a_wide_key(fixture *f, int width)
{
    define_items(f, text_format("%s, amount INTEGER, PRIMARY KEY (%s)",
                                repeated("k# INTEGER NOT NULL", width), repeated("k#", width)));
    rows_insert(f->source, "items", repeated("#", width + 1));
}

/* MySQL's indexes have half as many columns. */
static void step_key_columns(fixture *f, const step *self)
{
    bool on_mysql = f->route.target == &mysql;
    int width = self->number - (on_mysql ? 15 : 0);
    make_a_wide_key(f, width + 1);
    fixture_refuse(f, ANY_FAILURE, on_mysql ? "16" : self->text);
    make_a_wide_key(f, width);
    load_and_change(f, text_format("%s,amount", repeated("k#", width)), "amount");
}

/* Return letters that do not compress, as an index would have them do. */
static const char *noise(int length)
{
    char *text = allocate((size_t)length + 1);
    uint64_t state = 1;
    for (int i = 0; i < length; i++) {
        state = state * 6364136223846793005U + 1;
        text[i] = (char)('a' + (state >> 33) % 26);
    }
    return text;
}

static void step_key_length(fixture *f, const step *self)
{
    rows_insert(f->source, "items", text_format("%s,1", noise(self->number)));
    load_and_change(f, "code,amount", "amount");
    rows_insert(f->source, "items", text_format("%s,0; short,3", noise(self->number + 1)));
    fixture_refuse(f, ANY_FAILURE, self->text);
    database_run(f->source, "DELETE FROM items WHERE amount = 0");
    fixture_load(f);
    expect_open_versions(f, "code,amount");
}

static void step_name_length(fixture *f, const step *self)
{
    const char *longest = noise(self->number);
    define_items(f, text_format("id INTEGER PRIMARY KEY, %sx INTEGER", longest));
    rows_insert(f->source, "items", "1,2");
    fixture_refuse(f, ANY_FAILURE, self->text);
    database_run_with(f->source, "ALTER TABLE items RENAME COLUMN #x TO #", longest);
    load_and_change(f, text_format("id,%s", longest), longest);
}

/* Both ends of the value differ from its middle, so that a cut or a shift shows. */
static const char *long_value(const database *db, int bytes)
{
    const char *middle = db->engine == &sqlite ? "printf('%.*c', #, 'x')" : "repeat('x', #)";
    return text_format("('a' || %s || 'z')",
                       text_replace(middle, "#", text_format("%d", bytes - 2)));
}

static void put_a_value(fixture *f, int bytes)
{
    database_run_with(f->source, "DELETE FROM items;\nINSERT INTO items VALUES (4711, #)",
                      long_value(f->source, bytes));
}

static void expect_the_value(fixture *f, int bytes)
{
    expect_query(f->target,
                 text_format("SELECT id FROM loaded WHERE cell = %s", long_value(f->target, bytes)),
                 "4711");
}

static void step_value_size(fixture *f, const step *self)
{
    if (self->number > PACKET && !getenv("INCLOAD_TEST_HEAVY")) {
        skip("INCLOAD_TEST_HEAVY is not set");
    }
    put_a_value(f, self->number);
    fixture_load(f);
    expect_the_value(f, self->number);
}

static void outgrow_the_packet(fixture *f)
{
    list packet = rows_of_query(f->target, "SELECT @@max_allowed_packet");
    int bytes = (int)strtol(packet.items[0], NULL, 10);
    put_a_value(f, bytes - 2048);
    fixture_load(f);
    put_a_value(f, bytes);
    expect_failure(incload_pipeline_run(f->pipeline, NULL, &last_error), INCLOAD_ERROR_DATA,
                   "cell|4711|max_allowed_packet");
    expect_the_value(f, bytes - 2048);
    put_a_value(f, 9);
    load_copy(f);
}

/* Bytes are read as hex, so half of what one value can hold is too much. */
static void outgrow_a_row(fixture *f)
{
    const char *bytes = f->route.source == &sqlite ? "zeroblob(510000000)"
                                                   : "CAST(repeat('x', 540000000) AS bytea)";
    if (!getenv("INCLOAD_TEST_HEAVY")) {
        skip("INCLOAD_TEST_HEAVY is not set");
    }
    database_run_with(f->source, "UPDATE items SET cell = #", bytes);
    fixture_refuse(f, ANY_FAILURE, f->route.source == &sqlite ? "too big" : "");
    database_run(f->source, "UPDATE items SET cell = NULL");
    load_copy(f);
}

#define COLUMNS(count) STEP(step_columns, .number = (count))
#define UNLOADED_COLUMNS(count) STEP(step_columns, .number = (count), .text = "")
#define ONE_MORE_COLUMN(words) STEP(step_one_more_column, .text = (words))
#define AT_MOST_COLUMNS(count)                                                                     \
    COLUMNS(count), CALL(repair_a_difference), ONE_MORE_COLUMN("at most " #count)
#define KEY_COLUMNS(count, words) STEP(step_key_columns, .number = (count), .text = (words))
#define KEY_LENGTH(length, words) STEP(step_key_length, .number = (length), .text = (words))
#define NAME_LENGTH(length, words) STEP(step_name_length, .number = (length), .text = (words))
#define VALUE_SIZE(bytes) STEP(step_value_size, .number = (bytes))
#define TEXT_KEY .definition = "code TEXT PRIMARY KEY, amount INTEGER"
#define LONG_CELL .columns = "cell @TEXT"

static const scenario scenarios[] = {
    {"columns", EACH_ENGINE | TO_SQLITE, DEFAULTS, {AT_MOST_COLUMNS(950)}},
    {"columns", EACH_ENGINE | TO_POSTGRES, DEFAULTS, {AT_MOST_COLUMNS(1590)}},
    {"columns", EACH_ENGINE | TO_MARIADB, DEFAULTS, {AT_MOST_COLUMNS(1000)}},
    {"too many columns from the start",
     INTO(SQLITE),
     DEFAULTS,
     {UNLOADED_COLUMNS(951), REFUSED(INCLOAD_ERROR_UNSUPPORTED, "951|950")}},
    {"columns of a batch", EACH_ENGINE, {.batch = "day"}, {AT("@d1"), COLUMNS(950)}},
    {"columns of history",
     EACH_ENGINE,
     {HISTORY(FULL)},
     {COLUMNS(750), ONE_MORE_COLUMN("at most 750")}},
    {"columns of a subscription", EACH_ENGINE, {.capture = BY_SUBSCRIPTION}, {COLUMNS(950)}},

    {"columns of a key", INTO(POSTGRES), DEFAULTS, {KEY_COLUMNS(32, "32 columns")}},
    {"columns of a key", INTO(MARIADB), DEFAULTS, {KEY_COLUMNS(31, "at most 31")}},
    {"columns of history's key", INTO(POSTGRES), {HISTORY(FULL)}, {KEY_COLUMNS(31, "32 columns")}},
    {"columns of history's key", INTO(MARIADB), {HISTORY(FULL)}, {KEY_COLUMNS(30, "at most 30")}},

    {"length of a key", INTO(POSTGRES), {TEXT_KEY}, {KEY_LENGTH(2692, "index row size")}},
    {"length of a key", INTO(MARIADB), {TEXT_KEY}, {KEY_LENGTH(768, "code|too long")}},
    {"length of history's key",
     INTO(POSTGRES),
     {TEXT_KEY, HISTORY(FULL)},
     {KEY_LENGTH(2684, "index row size")}},
    {"length of history's key",
     INTO(MARIADB),
     {TEXT_KEY, HISTORY(FULL)},
     {KEY_LENGTH(384, "code|too long")}},

    {"length of a name", INTO(POSTGRES), DEFAULTS, {NAME_LENGTH(63, "63 bytes")}},
    {"length of a name", INTO(MARIADB), DEFAULTS, {NAME_LENGTH(64, "name")}},

    {"an offset that leads past the year 9999",
     INTO_EACH | NOT_TO_SQLITE,
     {.columns = "cell @STAMP"},
     {INSERT("1,@end 18:59:59-05:00"), LOAD("1,@end 23:59:59"), INSERT("4711,@end 19:00:00-05:00"),
      REFUSED(INCLOAD_ERROR_DATA, "cell|4711")}},

    {"size of a row", INTO(MARIADB), {LONG_CELL}, {CALL(outgrow_the_packet)}},
    {"a value of 16 MB", ALL_PAIRS | NOT_TO_MARIADB, {LONG_CELL}, {VALUE_SIZE(16 * MEGABYTE)}},
    {"heavy: a value of 250 MB",
     ALL_PAIRS | NOT_FROM_MARIADB | NOT_TO_MARIADB,
     {LONG_CELL},
     {VALUE_SIZE(250 * MEGABYTE)}},
    {"heavy: a row too large to be read",
     ALL_PAIRS | NOT_FROM_MARIADB | TO_SQLITE,
     {.columns = "cell @BLOB"},
     {INSERT("4711,0x00"), LOAD_COPY, CALL(outgrow_a_row)}},
};

void add_limit_tests(void)
{
    add_group((group){GROUP("limits", scenarios)});
}
