/* Names and values that are full of SQL's own marks stay text, whatever is done with them. */
#include "suites.h"

#include "support/administration.h"
#include "support/changes.h"

#include <string.h>

/* The backslash comes last, where it would escape a closing quote. */
#define MARKS "'\"`?$x$$:low--/*#%s{d[;)\n.\\"

/* MySQL's driver cannot take a name that ends so, and names.c expects the refusal. */
static const char *marks = MARKS;

typedef struct story {
    const char *name;
    route_set routes;
    settings settings; /* Names are the letters that odd() takes, and values any text. */
    void (*ending)(fixture *f);
} story;

typedef struct telling {
    const story *story;
    route route;
} telling;

static const char *odd(const char *start)
{
    return start ? text_format("%s%s", start, marks) : NULL;
}

static const char *as_name(const char *start)
{
    return start ? text_format("\"%s\"", text_replace(odd(start), "\"", "\"\"")) : NULL;
}

static const char *as_value(const char *start)
{
    return text_format("'%s'", text_replace(odd(start), "'", "''"));
}

/* In the SQL of this file, <k> is an odd name that starts with k, and ~a~ such a value. */
static const char *spell(const char *sql)
{
    list pieces = {0};
    for (const char *at = sql; *at;) {
        size_t plain = strcspn(at, "<~");
        size_t length = plain ? plain : strcspn(at + 1, ">~") + 2;
        const char *inner = text_copy(at + !plain, plain ? plain : length - 2);
        list_add(&pieces, plain ? inner : *at == '<' ? as_name(inner) : as_value(inner));
        at += length;
    }
    return list_join(pieces, "");
}

/* The host's SQL is in the database's own spelling, which on MariaDB is not the tests'. */
static const char *host_name(const fixture *f, const char *start)
{
    return is_like_mariadb(f->route.source)
               ? text_format("`%s`", text_replace(odd(start), "`", "``"))
               : as_name(start);
}

static const char *host_value(const fixture *f, const char *start)
{
    return text_replace(as_value(start), "\\", is_like_mariadb(f->route.source) ? "\\\\" : "\\");
}

static const char *odd_assignment(const char *assignment)
{
    list sides = text_split(assignment, "=");
    return assignment ? text_format("%s=%s", odd(sides.items[0]), odd(sides.items[1])) : NULL;
}

static settings with_odd_names(const fixture *f, settings plain)
{
    settings chosen = plain;
    chosen.table = as_name("items");
    chosen.into = as_name("loaded");
    chosen.view = as_name(plain.view);
    const char **const names[] = {&chosen.cursor,   &chosen.batch,       &chosen.window,
                                  &chosen.key,      &chosen.time_column, &chosen.untracked,
                                  &chosen.sequence, &chosen.name};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        *names[i] = odd(*names[i]);
    }
    for (size_t i = 0; i < COUNT_OF(chosen.control); i++) {
        chosen.control[i] = odd(plain.control[i]);
    }
    chosen.delete_flag = odd_assignment(plain.delete_flag);
    chosen.partition = odd_assignment(plain.partition);
    if (plain.filter) {
        chosen.filter = text_format("%s <> %s", host_name(f, "v"), host_value(f, plain.filter));
    }
    if (plain.query) {
        chosen.query = text_format("SELECT * FROM %s WHERE %s <> %s AND %s >= :low -- it's ?",
                                   host_name(f, "items"), host_name(f, "v"),
                                   host_value(f, plain.query), host_name(f, "t"));
    }
    return chosen;
}

static void in_source(fixture *f, const char *sql)
{
    database_run(f->source, spell(sql));
}

static void expect_same_rows(fixture *f, const char *of_target, const char *of_source)
{
    expect_rows(of_target, rows_of_query(f->target, spell(of_target)),
                rows_of_query(f->source, spell(of_source)));
}

static const char *condition_of_live_rows(const settings *chosen)
{
    if (chosen->control[INCLOAD_COLUMN_VALID_TO]) {
        return "<to> >= '@end'";
    }
    if (chosen->algorithm == INCLOAD_APPEND) {
        return "<v> != ~old~";
    }
    return chosen->control[INCLOAD_COLUMN_DELETED] ? "NOT <gone>" : "1 = 1";
}

static void load_and_compare(fixture *f, const char *condition)
{
    fixture_load(f);
    const char *loaded = text_format("SELECT <k>, <v> FROM <loaded> WHERE %s", condition);
    list expected = rows_of_query(
        f->source, spell("SELECT <k>, <v> FROM <items> WHERE <v> != ~junk~ AND <f> != ~D~"));
    EXPECT(expected.count > 0 && strstr(expected.items[0], text_replace(MARKS, "'", "''")));
    expect_rows("the target", rows_of_query(f->target, spell(loaded)), expected);
}

static void load_live_rows(fixture *f)
{
    load_and_compare(f, condition_of_live_rows(&f->settings));
}

static void change_the_rows(fixture *f)
{
    const settings *chosen = &f->settings;
    in_source(f,
              "UPDATE <items> SET <d> = '@d2';\n"
              "UPDATE <items> SET <v> = ~new~, <t> = '@now' WHERE <k> = ~1~;\n"
              "INSERT INTO <items> VALUES (~4~, ~dog~, ~I~, '@now', '@d2')");
    if (chosen->delete_flag) {
        in_source(f, "UPDATE <items> SET <f> = ~D~, <t> = '@now' WHERE <k> = ~2~");
    } else if (chosen->filter) {
        in_source(f, "UPDATE <items> SET <v> = ~junk~, <t> = '@now' WHERE <k> = ~2~");
    } else if (chosen->algorithm != INCLOAD_APPEND && !chosen->query) {
        in_source(f, "DELETE FROM <items> WHERE <k> = ~2~");
    }
}

static void rehearse(fixture *f)
{
    incload_pipeline_set_dry_run(fixture_pipeline(f), true);
    fixture_load(f);
    incload_pipeline_set_dry_run(fixture_pipeline(f), false);
}

static void publish_by_script(fixture *f)
{
    char *owned = NULL;
    expect_success(
        incload_change_set_get_sql(&owned, fixture_publication(f, &f->settings), &last_error));
    const char *script = text_format("%s", owned);
    incload_string_free(owned);
    database_run_script(f->source, script);
}

static void tell(const void *data)
{
    const telling *told = data;
    fixture *f = allocate(sizeof *f);
    if (told->route.source == &mysql || told->route.target == &mysql) {
        marks = MARKS "x";
    }
    fixture_start(f, told->route, (settings){.capture = told->story->settings.capture});
    f->settings = with_odd_names(f, told->story->settings);
    in_source(f, text_format("CREATE TABLE <items> (<k> VARCHAR(40) %s, <v> VARCHAR(40),"
                             " <f> VARCHAR(40), <t> @STAMP, <d> DATE)",
                             f->settings.keyless ? "" : "NOT NULL PRIMARY KEY"));
    in_source(f,
              "INSERT INTO <items> VALUES (~1~, ~old~, ~I~, '@now-9', '@d1'),"
              " (~2~, ~bee~, ~I~, '@now-9', '@d1'), (~3~, ~cat~, ~I~, '@now-9', '@d1')");
    if (f->settings.capture & BY_CHANGES) {
        note_objects(f);
    }
    if (f->settings.unpublished) {
        publish_by_script(f);
    }
    bool is_dated = f->settings.batch ||
                    (f->settings.control[INCLOAD_COLUMN_VALID_TO] && !f->settings.time_column);
    fixture_set_time(f, is_dated ? "@d1" : NULL);
    load_and_compare(f, "1 = 1");
    change_the_rows(f);
    fixture_set_time(f, is_dated ? "@d2" : NULL);
    rehearse(f);
    if (f->settings.algorithm == INCLOAD_APPEND) {
        fixture_load(f);
        expect_same_rows(f, "SELECT <k> FROM <loaded> WHERE <v> = ~old~", "SELECT ~1~");
        database_run(f->target, spell("DELETE FROM <loaded> WHERE <d> = '@d1'"));
    }
    load_live_rows(f);
    if (told->story->ending) {
        told->story->ending(f);
    }
}

static void note_key(void *keys, incload_count difference, size_t count, const char *const *names,
                     const char *const *values)
{
    EXPECT(difference == INCLOAD_ROWS_DIFFERING && count == 1);
    list_add(keys, text_format("%s=%s", names[0], values[0]));
}

static void spoil_a_row(fixture *f)
{
    database_run(f->target, spell("UPDATE <loaded> SET <v> = 'spoilt' WHERE <k> = ~3~"));
}

static void repair(fixture *f)
{
    list keys = {0};
    spoil_a_row(f);
    expect_success(incload_pipeline_repair(f->pipeline, note_key, &keys, NULL, &last_error));
    expect_text("the keys that differ", list_join(keys, "; "), odd_assignment("k=3"));
    load_live_rows(f);
}

static void request_a_key(fixture *f)
{
    spoil_a_row(f);
    incload_pipeline_request_key(f->pipeline, (const char *[]){odd("3")}, 1);
    load_live_rows(f);
}

static void rewind_and_reload(fixture *f)
{
    fixture_rewind(f, "@d2");
    expect_same_rows(f, "SELECT <k>, <v> FROM <loaded>",
                     "SELECT ~1~, ~old~ UNION ALL SELECT ~2~, ~bee~ UNION ALL SELECT ~3~, ~cat~");
    load_live_rows(f);
}

static void audit(fixture *f)
{
    expect_success(
        incload_history_audit(f->target_db, f->settings.into, fixture_strategy(f), &last_error));
}

static void add_a_column(fixture *f)
{
    in_source(f, "ALTER TABLE <items> ADD <n> VARCHAR(40);\nUPDATE <items> SET <n> = ~more~");
    load_live_rows(f);
    expect_same_rows(f, "SELECT <k>, <n> FROM <loaded>", "SELECT <k>, <n> FROM <items>");
}

static void add_computed_columns(fixture *f)
{
    incload_source *source = new_table(f->source_db, f->settings.table, NULL);
    incload_source_add_constant(source, odd("c"), INCLOAD_TYPE_TEXT, odd("fixed"));
    incload_source_add_expression(
        source, odd("e"), text_format("coalesce(%s, %s)", host_name(f, "v"), host_value(f, "no")));
    incload_capture *all = incload_capture_new_full(source);
    run_pipeline(
        keep_pipeline(incload_pipeline_new(all, fixture_strategy(f), f->target_db, as_name("2"))));
    incload_capture_free(all);
    expect_same_rows(f, "SELECT <k>, <c>, <e> FROM <2>", "SELECT <k>, ~fixed~, <v> FROM <items>");
}

static void read_a_view(fixture *f)
{
    incload_subscription *reader = new_subscription(fixture_change_set(f), odd("reader"));
    incload_subscription_add_view(reader, new_table(f->source_db, f->settings.table, NULL),
                                  as_name("view"));
    expect_success(incload_subscription_activate(reader, &last_error));
    in_source(f, "UPDATE <items> SET <v> = ~last~ WHERE <k> = ~3~");
    expect_success(incload_subscription_extend(reader, &last_error));
    expect_rows("the view",
                rows_of_query(f->source, spell("SELECT <v>, incload_changed FROM <view>")),
                rows_of_query(f->source, spell("SELECT ~last~, ~v~")));
}

static void refresh_and_uninstall(fixture *f)
{
    spoil_a_row(f);
    request_refresh(f);
    load_live_rows(f);
    uninstall(f);
    if (f->settings.capture == BY_SUBSCRIPTION) {
        drop_set(f);
    }
    expect_the_noted_objects(f);
    in_source(f, "DELETE FROM <items>");
}

#define VERSIONS(kind)                                                                             \
    .algorithm = INCLOAD_HISTORY_##kind, .control = {[INCLOAD_COLUMN_VALID_FROM] = "from",         \
                                                     [INCLOAD_COLUMN_VALID_TO] = "to",             \
                                                     [INCLOAD_COLUMN_CURRENT] = "now"}
#define SOFT .deletes = INCLOAD_DELETES_SOFT, .control = {[INCLOAD_COLUMN_DELETED] = "gone"}
#define FROM_THE_LOG (EACH_ENGINE | FROM_POSTGRES)

static const story stories[] = {
    {"replace, and a repair", ALL_LANES | GENERIC, {.algorithm = INCLOAD_REPLACE}, repair},
    {"keyless replace, and computed columns",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE, .keyless = true},
     add_computed_columns},
    {"a named partition",
     EACH_ENGINE,
     {.delete_absent = true,
      .partition = "p=here",
      .name = "mine",
      .control = {[INCLOAD_COLUMN_SOURCE] = "by"}},
     add_a_column},
    {"a watermark with a filter", BOTH_DIALECTS, {.cursor = "t", .filter = "junk"}, request_a_key},
    {"a watermark with a flag and a sequence",
     EACH_ENGINE,
     {.cursor = "t", .delete_flag = "f=D", .sequence = "t", SOFT},
     NULL},
    {"a query with a marker", EACH_ENGINE, {.cursor = "t", .query = "junk", .key = "k"}, NULL},
    {"keyless append", EACH_ENGINE, {.algorithm = INCLOAD_APPEND, .keyless = true}, NULL},
    {"batches", EACH_ENGINE, {.batch = "d", .delete_flag = "f=D"}, rewind_and_reload},
    {"a window",
     EACH_ENGINE,
     {.algorithm = INCLOAD_OVERWRITE, .window = "d", .range = "@d1..@d3"},
     NULL},
    {"history of snapshots", BOTH_DIALECTS, {VERSIONS(FULL), .untracked = "d"}, rewind_and_reload},
    {"history of events",
     EACH_ENGINE,
     {VERSIONS(EVENTS), .cursor = "t", .time_column = "t", .delete_flag = "f=D"},
     audit},
    {"an image",
     EACH_ENGINE,
     {.capture = BY_IMAGE, .cursor = "t", .view = "view", .name = "mine"},
     refresh_and_uninstall},
    {"a subscription", EACH_ENGINE, {.capture = BY_SUBSCRIPTION}, refresh_and_uninstall},
    {"a published script, and a view",
     EACH_ENGINE,
     {.capture = BY_SUBSCRIPTION, .unpublished = true},
     read_a_view},
    {"history of a subscription with a filter",
     EACH_ENGINE,
     {.capture = BY_SUBSCRIPTION, VERSIONS(DELETES), .filter = "junk"},
     NULL},
    {"the log", FROM_THE_LOG, {.capture = BY_LOG}, refresh_and_uninstall},
    {"the log with a filter", FROM_THE_LOG, {.capture = BY_LOG, .filter = "junk", SOFT}, NULL},
};

void add_quoting_tests(void)
{
    for (const story *each = stories; each < stories + COUNT_OF(stories); each++) {
        route routes[MAX_ROUTES];
        size_t count = routes_list(routes, each->routes);
        for (size_t i = 0; i < count; i++) {
            telling told = {each, routes[i]};
            route_add_test(routes[i],
                           text_format("quoting: %s%s", each->name, route_label(routes[i])), tell,
                           &told, sizeof told);
        }
    }
    release_deferred();
}
