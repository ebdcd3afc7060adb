/* Run any pipeline from flags, and print its report as one line of JSON. See `sync --help`.
 *
 * A flag is a name in `flag`, a row in `flags`, and a line where its object is described.
 */
#define _POSIX_C_SOURCE 200809L

#include <incload/incload.h>

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* The flags */

/* clang-format off */
typedef enum flag {
    NO_FLAG,
    SOURCE, TABLE, QUERY, COLUMNS, FILTER, DELETE_FLAG, SOURCE_DIALECT,
    CURSOR, ADVANCE, OVERLAP, WATERMARK_STORE,
    STRATEGY, KEY, SEQUENCE, DELETES, DELETE_ABSENT, DELETE_LIMIT, ALLOW_EMPTY,
    INSERTED_AT_COLUMN, UPDATED_AT_COLUMN, SOURCE_COLUMN, DELETED_COLUMN,
    TARGET, INTO, PARTITION, TARGET_DIALECT, STATE_SCHEMA, LOG_RETENTION,
    NAME, LANE, LOCK_TIMEOUT, REFRESH, REBIND, BEFORE_MERGE, AFTER_MERGE,
    SHOW_WATERMARK, SET_WATERMARK, RESET_WATERMARK, SHOW_STATE_DDL, VERSION, HELP,
    FLAG_END
} flag;

typedef struct choice {
    const char *name; /* NULL ends a list */
    int value;
} choice;

static const choice strategies[] = {
    {"replace", INCLOAD_REPLACE}, {"upsert", INCLOAD_UPSERT}, {"append", INCLOAD_APPEND}, {0}};
static const choice advances[] = {
    {"largest", INCLOAD_ADVANCE_LARGEST}, {"run-start", INCLOAD_ADVANCE_RUN_START},
    {"none", INCLOAD_ADVANCE_NONE}, {0}};
static const choice delete_modes[] = {
    {"hard", INCLOAD_DELETES_HARD}, {"soft", INCLOAD_DELETES_SOFT},
    {"ignore", INCLOAD_DELETES_IGNORE}, {0}};
static const choice dialects[] = {
    {"auto", INCLOAD_DIALECT_AUTO}, {"generic", INCLOAD_DIALECT_GENERIC}, {0}};
static const choice lanes[] = {{"auto", INCLOAD_LANE_AUTO}, {"odbc", INCLOAD_LANE_ODBC}, {0}};

static const struct {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *help;
    const char *heading; /* starts a part of the help */
    const choice *choices;
    flag needs;
} flags[FLAG_END] = {
    [SOURCE] = {"source", "CONN", .help = "ODBC connection string, or a DSN's name",
                .heading = "Source"},
    [TABLE] = {"table", "NAME", .help = "table or view to read"},
    [QUERY] = {"query", "SQL", .help = "SELECT to read, instead of a table"},
    [COLUMNS] = {"columns", "A,B=NEW", .help = "load only these columns, renamed or not"},
    [FILTER] = {"filter", "SQL", .help = "load only the rows that meet a condition"},
    [DELETE_FLAG] = {"delete-flag", "COL=VALUE", .help = "treat such a row as a delete"},
    [SOURCE_DIALECT] = {"source-dialect", "NAME", .help = "SQL to speak", .choices = dialects},

    [CURSOR] = {"cursor", "COL", .help = "read only the rows where this column moved",
                .heading = "Capture (every row, by default)"},
    [ADVANCE] = {"advance", "HOW", .help = "the next watermark", .choices = advances,
                 .needs = CURSOR},
    [OVERLAP] = {"overlap", "N", .help = "seconds or units that a new row may be behind",
                 .needs = CURSOR},
    [WATERMARK_STORE] = {"watermark-store", "CONN", .help = "keep the watermark in that database",
                         .needs = CURSOR},

    [STRATEGY] = {"strategy", "NAME", .help = "how to merge", .choices = strategies,
                  .heading = "Strategy"},
    [KEY] = {"key", "A,B", .help = "the key, if not the source's"},
    [SEQUENCE] = {"sequence", "A,B", .help = "columns that order the rows of one key"},
    [DELETES] = {"deletes", "HOW", .help = "what a delete does", .choices = delete_modes},
    [DELETE_ABSENT] = {"delete-absent", .help = "make upsert delete keys that the source lacks"},
    [DELETE_LIMIT] = {"delete-limit", "SHARE", .help = "refuse to delete more keys (0 to 1)"},
    [ALLOW_EMPTY] = {"allow-empty", .help = "let an empty source empty the target"},
    [INSERTED_AT_COLUMN] = {"inserted-at-column", "COL", .help = "record when a row was inserted"},
    [UPDATED_AT_COLUMN] = {"updated-at-column", "COL", .help = "record when it was last written"},
    [SOURCE_COLUMN] = {"source-column", "COL", .help = "record where it came from"},
    [DELETED_COLUMN] = {"deleted-column", "COL", .help = "the flag of soft deletes"},

    [TARGET] = {"target", "CONN", .help = "ODBC connection string, or a DSN's name",
                .heading = "Target"},
    [INTO] = {"into", "NAME", .help = "table to load; created if missing"},
    [PARTITION] = {"partition", "COL=VALUE", .help = "own only this slice of the table"},
    [TARGET_DIALECT] = {"target-dialect", "NAME", .help = "SQL to speak", .choices = dialects},
    [STATE_SCHEMA] = {"state-schema", "NAME", .help = "schema of the library's own tables"},
    [LOG_RETENTION] = {"log-retention", "DAYS", .help = "how long to keep the run log; 0 for good"},

    [NAME] = {"name", "NAME", .help = "the pipeline's, if several load one table",
              .heading = "Run"},
    [LANE] = {"lane", "NAME", .help = "how rows may travel", .choices = lanes},
    [LOCK_TIMEOUT] = {"lock-timeout", "MS", .help = "how long to wait for another run"},
    [REFRESH] = {"refresh", .help = "read the whole source again"},
    [REBIND] = {"rebind", .help = "take over state recorded for other settings"},
    [BEFORE_MERGE] = {"before-merge", "SQL", .help = "run a statement in the target transaction"},
    [AFTER_MERGE] = {"after-merge", "SQL", .help = "the same, once the rows are merged"},

    [SHOW_WATERMARK] = {"show-watermark", .help = "print the watermark, if there is one",
                        .needs = CURSOR, .heading = "Instead of a run"},
    [SET_WATERMARK] = {"set-watermark", "VALUE", .help = "make the next run read from there",
                       .needs = CURSOR},
    [RESET_WATERMARK] = {"reset-watermark", .help = "make the next run read everything",
                         .needs = CURSOR},
    [SHOW_STATE_DDL] = {"show-state-ddl", .help = "print the DDL of the library's own tables"},
    [VERSION] = {"version", .help = "print the library's version"},
    [HELP] = {"help", .help = "print this text"},
};
/* clang-format on */

/* Each flag's argument; NULL if the flag is absent. A switch holds its own spelling. */
static char *given[FLAG_END];

/* The library's objects, and the ways out */

static struct {
    incload_db *source_db, *target_db, *store_db;
    incload_source *source;
    incload_watermark *watermark;
    incload_capture *capture;
    incload_strategy *strategy;
    incload_pipeline *pipeline;
    incload_run *run;
    incload_error *error;
} load;

static _Noreturn void leave(int exit_status)
{
    incload_run_free(load.run);
    incload_pipeline_free(load.pipeline);
    incload_strategy_free(load.strategy);
    incload_capture_free(load.capture);
    incload_watermark_free(load.watermark);
    incload_source_free(load.source);
    incload_db_free(load.store_db);
    incload_db_free(load.target_db);
    incload_db_free(load.source_db);
    incload_error_free(load.error);
    exit(exit_status);
}

__attribute__((format(printf, 1, 2))) static _Noreturn void fail_usage(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("sync: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("; see sync --help\n", stderr);
    va_end(arguments);
    leave(EXIT_FAILURE);
}

/* Draw over the last progress line, on a terminal only. */
static void show_progress(const char *text)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r\033[K%s", text);
}

static void check(incload_status status)
{
    if (status == INCLOAD_OK)
        return;
    show_progress("");
    fprintf(stderr, "sync: %s\n", incload_error_get_message(load.error));
    if (incload_error_get_sql(load.error))
        fprintf(stderr, "sync: the statement was: %s\n", incload_error_get_sql(load.error));
    leave(EXIT_FAILURE);
}

/* Reading the command line */

static void print_flag(flag id)
{
    enum { HELP_COLUMN = 28 };
    const choice *choices = flags[id].choices;
    int width = printf("  --%s %s", flags[id].name, flags[id].argument ? flags[id].argument : "");

    printf("%*s%s", HELP_COLUMN - width, "", flags[id].help);
    for (size_t i = 0; choices && choices[i].name; i++)
        printf("%s %s", i == 0 ? ":" : ",", choices[i].name);
    putchar('\n');
}

static void print_help(void)
{
    puts(
        "Usage: sync --source CONN --target CONN (--table NAME | --query SQL) --into NAME\n"
        "            --strategy NAME [FLAG]...\n"
        "Load one table, and print the report as JSON. On failure, exit 1.\n"
        "Other users can see a command line, so keep passwords in a DSN.");
    for (flag id = NO_FLAG + 1; id < FLAG_END; id++) {
        if (flags[id].heading)
            printf("\n%s\n", flags[id].heading);
        print_flag(id);
    }
}

static void read_flags(int argc, char **argv)
{
    struct option options[FLAG_END] = {0};
    int index = 0;
    int result;

    /* Distinct values make getopt refuse an ambiguous abbreviation. */
    for (flag id = NO_FLAG + 1; id < FLAG_END; id++)
        options[id - 1] =
            (struct option){flags[id].name, flags[id].argument ? required_argument : no_argument,
                            NULL, -1 - (int)id};
    while ((result = getopt_long(argc, argv, "", options, &index)) != -1) {
        flag id = (flag)(index + 1);

        if (result == '?')
            fail_usage("the flags are not valid");
        if (given[id])
            fail_usage("--%s is given twice", flags[id].name);
        given[id] = flags[id].argument ? optarg : argv[optind - 1];
    }
    if (optind < argc)
        fail_usage("an argument belongs to no flag (a value with spaces needs quotes)");
    for (flag id = NO_FLAG + 1; id < FLAG_END; id++)
        if (given[id] && flags[id].needs != NO_FLAG && !given[flags[id].needs])
            fail_usage("--%s needs --%s", flags[id].name, flags[flags[id].needs].name);
}

static char *required(flag id)
{
    if (!given[id])
        fail_usage("--%s is required", flags[id].name);
    return given[id];
}

static int as_choice(flag id)
{
    const char *name = required(id);

    for (const choice *each = flags[id].choices; each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each->value;
    fail_usage("--%s cannot be \"%s\"", flags[id].name, name);
}

static uint64_t as_number(flag id, uint64_t largest)
{
    char *end = NULL;

    errno = 0;
    uint64_t number = strtoull(given[id], &end, 10);
    if (!isdigit((unsigned char)given[id][0]) || *end || errno || number > largest)
        fail_usage("--%s takes a whole number from 0 to %" PRIu64, flags[id].name, largest);
    return number;
}

static double as_share(flag id)
{
    char *end = NULL;
    double share = strtod(given[id], &end);

    if (end == given[id] || *end || !(share >= 0 && share <= 1))
        fail_usage("--%s takes a number from 0 to 1", flags[id].name);
    return share;
}

/* End text at its first separator outside a quoted name, and return the rest; NULL if none. */
static char *cut(char *text, char separator)
{
    char open_quote = '\0';

    for (char *at = text; *at; at++) {
        if (*at == open_quote) {
            open_quote = '\0';
        } else if (!open_quote && (*at == '"' || *at == '`')) {
            open_quote = *at;
        } else if (!open_quote && *at == separator) {
            *at = '\0';
            return at + 1;
        }
    }
    return NULL;
}

/* Take the next item off a list with commas; NULL at its end. */
static char *next_item(char **list)
{
    char *item = *list;

    if (item)
        *list = cut(item, ',');
    return item;
}

/* Return the VALUE of COL=VALUE, leaving COL as the flag's argument. */
static const char *cut_value(flag id)
{
    const char *value = cut(given[id], '=');

    if (!value)
        fail_usage("--%s takes %s", flags[id].name, flags[id].argument);
    return value;
}

/* From flags to objects */

static incload_db *open_db(flag connection, flag dialect)
{
    incload_dialect chosen = given[dialect] ? as_choice(dialect) : INCLOAD_DIALECT_AUTO;
    incload_db *db = NULL;

    check(incload_db_open(&db, required(connection), &load.error));
    incload_db_set_dialect(db, chosen);
    return db;
}

static void open_target(void)
{
    load.target_db = open_db(TARGET, TARGET_DIALECT);
    if (given[STATE_SCHEMA])
        incload_db_set_state_schema(load.target_db, given[STATE_SCHEMA]);
    if (given[LOG_RETENTION])
        incload_db_set_log_retention(load.target_db,
                                     (uint32_t)as_number(LOG_RETENTION, UINT32_MAX));
    if (given[LOCK_TIMEOUT])
        incload_db_set_lock_timeout(load.target_db, (uint32_t)as_number(LOCK_TIMEOUT, UINT32_MAX));
}

static void describe_source(void)
{
    if (!given[TABLE] == !given[QUERY])
        fail_usage("give one of --table and --query");
    load.source_db = open_db(SOURCE, SOURCE_DIALECT);
    load.source = given[TABLE] ? incload_source_new_table(load.source_db, given[TABLE])
                               : incload_source_new_query(load.source_db, given[QUERY]);
    for (char *list = given[COLUMNS], *column; (column = next_item(&list));)
        incload_source_add_column(load.source, column, cut(column, '='));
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
        load.store_db = open_db(WATERMARK_STORE, NO_FLAG);
    incload_watermark_set_store(load.watermark, load.store_db ? load.store_db : load.source_db);
}

static void describe_capture(void)
{
    describe_source();
    if (given[CURSOR]) {
        describe_watermark();
        load.capture = incload_capture_new_watermark(load.source, load.watermark);
    } else {
        load.capture = incload_capture_new_full(load.source);
    }
}

static void name_column(incload_column column, flag id)
{
    if (given[id])
        incload_strategy_set_column(load.strategy, column, given[id]);
}

static void describe_strategy(void)
{
    load.strategy = incload_strategy_new(as_choice(STRATEGY));
    for (char *list = given[KEY], *column; (column = next_item(&list));)
        incload_strategy_add_key(load.strategy, column);
    for (char *list = given[SEQUENCE], *column; (column = next_item(&list));)
        incload_strategy_add_sequence(load.strategy, column);
    if (given[DELETES])
        incload_strategy_set_deletes(load.strategy, as_choice(DELETES));
    if (given[DELETE_ABSENT])
        incload_strategy_set_delete_absent(load.strategy, true);
    if (given[DELETE_LIMIT])
        incload_strategy_set_delete_limit(load.strategy, as_share(DELETE_LIMIT));
    if (given[ALLOW_EMPTY])
        incload_strategy_set_allow_empty(load.strategy, true);
    name_column(INCLOAD_COLUMN_INSERTED_AT, INSERTED_AT_COLUMN);
    name_column(INCLOAD_COLUMN_UPDATED_AT, UPDATED_AT_COLUMN);
    name_column(INCLOAD_COLUMN_SOURCE, SOURCE_COLUMN);
    name_column(INCLOAD_COLUMN_DELETED, DELETED_COLUMN);
}

static void describe_pipeline(void)
{
    const char *table = required(INTO);

    describe_strategy();
    describe_capture();
    open_target();
    load.pipeline = incload_pipeline_new(load.capture, load.strategy, load.target_db, table);
    if (given[NAME])
        incload_pipeline_set_name(load.pipeline, given[NAME]);
    if (given[PARTITION])
        incload_pipeline_set_partition(load.pipeline, given[PARTITION], cut_value(PARTITION));
    if (given[LANE])
        incload_pipeline_set_lane(load.pipeline, as_choice(LANE));
    if (given[REFRESH])
        incload_pipeline_request_refresh(load.pipeline);
    if (given[REBIND])
        incload_pipeline_request_rebind(load.pipeline);
}

/* What the program can do */

static void print_report(const incload_report *report)
{
    static const choice counts[] = {
        {"read", INCLOAD_ROWS_READ},           {"inserted", INCLOAD_ROWS_INSERTED},
        {"updated", INCLOAD_ROWS_UPDATED},     {"deleted", INCLOAD_ROWS_DELETED},
        {"unchanged", INCLOAD_ROWS_UNCHANGED}, {"rejected", INCLOAD_ROWS_REJECTED},
    };
    const char *skipped = incload_report_get_skipped_columns(report);

    if (skipped)
        fprintf(stderr, "sync: skipped the columns that the target lacks: %s\n", skipped);
    putchar('{');
    for (size_t i = 0; i < LENGTH(counts); i++)
        printf("\"%s\": %" PRIu64 ", ", counts[i].name,
               incload_report_get_rows(report, counts[i].value));
    printf("\"lane\": \"%s\", \"seconds\": %.6f}\n", incload_report_get_lane(report),
           incload_report_get_seconds(report, INCLOAD_STEP_NONE));
}

static void run_pipeline(void)
{
    static const struct {
        const char *progress;
        incload_status (*take)(incload_run *, incload_error **);
        flag statement_after;
    } steps[] = {
        {"[    ] beginning", incload_run_begin, NO_FLAG},
        {"[#   ] extracting", incload_run_extract, BEFORE_MERGE},
        {"[##  ] merging", incload_run_merge, AFTER_MERGE},
        {"[### ] committing", incload_run_commit, NO_FLAG},
    };

    describe_pipeline();
    load.run = incload_run_new();
    incload_run_add(load.run, load.pipeline);
    for (size_t i = 0; i < LENGTH(steps); i++) {
        show_progress(steps[i].progress);
        check(steps[i].take(load.run, &load.error));
        if (given[steps[i].statement_after])
            check(incload_run_execute(load.run, given[steps[i].statement_after], &load.error));
    }
    show_progress("");
    print_report(incload_run_get_report(load.run, load.pipeline));
}

static void print_watermark(void)
{
    char *value = NULL;

    describe_pipeline();
    check(incload_pipeline_read_watermark(&value, load.pipeline, &load.error));
    if (value)
        puts(value);
    incload_string_free(value);
}

/* Without --set-watermark the value is NULL, which resets it. */
static void write_watermark(void)
{
    describe_pipeline();
    check(incload_pipeline_write_watermark(load.pipeline, given[SET_WATERMARK], &load.error));
}

static void print_state_ddl(void)
{
    char *ddl = NULL;

    open_target();
    check(incload_db_get_state_ddl(&ddl, load.target_db, &load.error));
    fputs(ddl, stdout);
    incload_string_free(ddl);
}

static void print_version(void)
{
    printf("libincload %s\n", incload_version());
}

typedef void action(void);

static action *choose_action(void)
{
    static action *const actions[FLAG_END] = {
        [NO_FLAG] = run_pipeline,
        [SHOW_WATERMARK] = print_watermark,
        [SET_WATERMARK] = write_watermark,
        [RESET_WATERMARK] = write_watermark,
        [SHOW_STATE_DDL] = print_state_ddl,
        [VERSION] = print_version,
        [HELP] = print_help,
    };
    flag chosen = NO_FLAG;

    for (flag id = NO_FLAG + 1; id < FLAG_END; id++) {
        if (!given[id] || !actions[id])
            continue;
        if (chosen != NO_FLAG)
            fail_usage("--%s and --%s do not go together", flags[chosen].name, flags[id].name);
        chosen = id;
    }
    return actions[chosen];
}

int main(int argc, char **argv)
{
    read_flags(argc, argv);
    choose_action()();
    if (fflush(stdout) != 0) {
        perror("sync: standard output");
        leave(EXIT_FAILURE);
    }
    leave(EXIT_SUCCESS);
}
