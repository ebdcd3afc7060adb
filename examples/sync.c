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
#include <strings.h>
#include <unistd.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* The flags */

/* clang-format off */
typedef enum flag {
    NO_FLAG,
    SOURCE, TABLE, QUERY, COLUMNS, FILTER, DELETE_FLAG, SOURCE_DIALECT, SOURCE_STATE_SCHEMA,
    CURSOR, ADVANCE, OVERLAP, WATERMARK_STORE,
    BATCH, LAST_BATCH, WINDOW, WINDOW_FROM, WINDOW_TO, WINDOW_LAST, WINDOW_PERIOD, TIME_ZONE,
    IMAGE, PRUNE_DAYS, MODIFICATION_NUMBER, VIEW,
    SUBSCRIBE, PUBLISHED_COLUMNS, VALUES, ROLE, NO_PUBLISH, LOG, STEP, ONCE,
    RELATED, RELATED_JOIN, RELATED_CURSOR, RELATED_IMAGE,
    STRATEGY, KEY, SEQUENCE, DELETES, DELETE_ABSENT, DELETE_LIMIT, ALLOW_EMPTY, HORIZON,
    INSERTED_AT_COLUMN, UPDATED_AT_COLUMN, SOURCE_COLUMN, DELETED_COLUMN,
    TIME_COLUMN, TIME_TYPE, UNTRACKED, OPEN_END, INCLUSIVE_ENDS, LOADED_DATES,
    VALID_FROM_COLUMN, VALID_TO_COLUMN, CURRENT_COLUMN,
    TARGET, INTO, PARTITION, TARGET_DIALECT, STATE_SCHEMA, LOG_RETENTION,
    NAME, AS_OF, LANE, LOCK_TIMEOUT, REFRESH, REREAD_KEY, REBIND, BEFORE_MERGE, AFTER_MERGE,
    SHOW_WATERMARK, SET_WATERMARK, RESET_WATERMARK, REWIND, AUDIT, SHOW_AS_OF_SQL,
    SHOW_PUBLISH_SQL, SHOW_SUBSCRIBERS, DISCARD, UNPUBLISH, UNINSTALL,
    SHOW_STATE_DDL, VERSION, HELP,
    FLAG_END
} flag;

typedef struct choice {
    const char *name; /* NULL ends a list */
    int value;
} choice;

static const choice strategies[] = {
    {"replace", INCLOAD_REPLACE}, {"upsert", INCLOAD_UPSERT}, {"append", INCLOAD_APPEND},
    {"history-full", INCLOAD_HISTORY_FULL}, {"history-incremental", INCLOAD_HISTORY_INCREMENTAL},
    {"history-deletes", INCLOAD_HISTORY_DELETES},
    {"history-full-deletes", INCLOAD_HISTORY_FULL_DELETES},
    {"history-events", INCLOAD_HISTORY_EVENTS}, {"overwrite", INCLOAD_OVERWRITE}, {0}};
static const choice periods[] = {
    {"days", INCLOAD_DAYS}, {"months", INCLOAD_MONTHS}, {"quarters", INCLOAD_QUARTERS}, {0}};
static const choice time_types[] = {
    {"auto", INCLOAD_TIME_AUTO}, {"date", INCLOAD_TIME_DATE}, {"timestamp", INCLOAD_TIME_TIMESTAMP},
    {"integer", INCLOAD_TIME_INTEGER}, {"yyyymmdd", INCLOAD_TIME_YYYYMMDD}, {0}};
static const choice advances[] = {
    {"largest", INCLOAD_ADVANCE_LARGEST}, {"run-start", INCLOAD_ADVANCE_RUN_START},
    {"none", INCLOAD_ADVANCE_NONE}, {0}};
static const choice delete_modes[] = {
    {"hard", INCLOAD_DELETES_HARD}, {"soft", INCLOAD_DELETES_SOFT},
    {"ignore", INCLOAD_DELETES_IGNORE}, {0}};
static const choice update_values[] = {
    {"new", INCLOAD_VALUES_NEW}, {"old", INCLOAD_VALUES_OLD}, {"both", INCLOAD_VALUES_BOTH}, {0}};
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
    [SOURCE_STATE_SCHEMA] = {"source-state-schema", "NAME",
                             .help = "schema of what a capture keeps in the source"},

    [CURSOR] = {"cursor", "COL", .help = "read only the rows where this column moved",
                .heading = "Capture (every row, by default)"},
    [ADVANCE] = {"advance", "HOW", .help = "the next watermark", .choices = advances,
                 .needs = CURSOR},
    [OVERLAP] = {"overlap", "N", .help = "seconds or units that a new row may be behind",
                 .needs = CURSOR},
    [WATERMARK_STORE] = {"watermark-store", "CONN", .help = "keep the watermark in that database",
                         .needs = CURSOR},
    [BATCH] = {"batch", "COL=VALUE", .help = "read the rows of one business date"},
    [LAST_BATCH] = {"last-batch", "VALUE", .help = "load each batch from that one to this one",
                    .needs = BATCH},
    [WINDOW] = {"window", "COL", .help = "read the rows where this column lies in a range"},
    [WINDOW_FROM] = {"window-from", "VALUE", .help = "the start of the range", .needs = WINDOW},
    [WINDOW_TO] = {"window-to", "VALUE", .help = "its end, which is left out", .needs = WINDOW},
    [WINDOW_LAST] = {"window-last", "N", .help = "or start N periods before the present one",
                     .needs = WINDOW},
    [WINDOW_PERIOD] = {"window-period", "NAME", .help = "the periods, if not days",
                       .choices = periods, .needs = WINDOW_LAST},
    [TIME_ZONE] = {"time-zone", "ZONE", .help = "where the days begin, if not in UTC",
                   .needs = WINDOW_LAST},

    [IMAGE] = {"image", .help = "compare recent rows with an image, and trap deletes",
               .needs = CURSOR, .heading = "Captures that see deletes (set up on first use)"},
    [PRUNE_DAYS] = {"prune-days", "N", .help = "how far back to compare, if not 14 days",
                    .needs = IMAGE},
    [MODIFICATION_NUMBER] = {"modification-number", "COL", .help = "a column that updates raise",
                             .needs = IMAGE},
    [VIEW] = {"view", "NAME", .help = "the source's view of the last increment", .needs = IMAGE},
    [SUBSCRIBE] = {"subscribe", "NAME", .help = "publish the table in this set, and read it"},
    [PUBLISHED_COLUMNS] = {"published-columns", "A,B", .help = "publish only these, and the key",
                           .needs = SUBSCRIBE},
    [VALUES] = {"values", "WHICH", .help = "the rows that an update leaves",
                .choices = update_values, .needs = SUBSCRIBE},
    [ROLE] = {"role", "NAME", .help = "let this role subscribe", .needs = SUBSCRIBE},
    [NO_PUBLISH] = {"no-publish", .help = "only subscribe; another role publishes",
                    .needs = SUBSCRIBE},
    [LOG] = {"log", "SLOT", .help = "read PostgreSQL's log, in as many runs as it takes"},
    [STEP] = {"step", "N", .help = "end a run at the first commit after N messages", .needs = LOG},
    [ONCE] = {"once", .help = "stop after one run, and report the bytes left as lag", .needs = LOG},

    [RELATED] = {"related", "TABLE", .help = "also read the rows that join to its changed rows",
                 .needs = CURSOR, .heading = "Related table"},
    [RELATED_JOIN] = {"related-join", "ITS=OURS,...", .help = "the columns that join",
                      .needs = RELATED},
    [RELATED_CURSOR] = {"related-cursor", "COL", .help = "its cursor, if not named as --cursor",
                        .needs = RELATED},
    [RELATED_IMAGE] = {"related-image", .help = "follow it by image, which sees its deletes",
                       .needs = RELATED},

    [STRATEGY] = {"strategy", "NAME", .help = "how to merge", .choices = strategies,
                  .heading = "Strategy"},
    [KEY] = {"key", "A,B", .help = "the key, if not the source's"},
    [SEQUENCE] = {"sequence", "A,B", .help = "columns that order the rows of one key"},
    [DELETES] = {"deletes", "HOW", .help = "what a delete does", .choices = delete_modes},
    [DELETE_ABSENT] = {"delete-absent", .help = "make upsert delete keys that the source lacks"},
    [DELETE_LIMIT] = {"delete-limit", "SHARE", .help = "refuse to delete more keys (0 to 1)"},
    [ALLOW_EMPTY] = {"allow-empty", .help = "let an empty source empty the target or batch"},
    [HORIZON] = {"horizon", "TIME", .help = "refuse older data, and drop what was kept for it"},
    [INSERTED_AT_COLUMN] = {"inserted-at-column", "COL", .help = "record when a row was inserted"},
    [UPDATED_AT_COLUMN] = {"updated-at-column", "COL", .help = "record when it was last written"},
    [SOURCE_COLUMN] = {"source-column", "COL", .help = "record where it came from"},
    [DELETED_COLUMN] = {"deleted-column", "COL", .help = "the flag of soft deletes"},

    [TIME_COLUMN] = {"time-column", "COL", .help = "date each row by its own column",
                     .heading = "History"},
    [TIME_TYPE] = {"time-type", "NAME", .help = "what the intervals hold", .choices = time_types},
    [UNTRACKED] = {"untracked", "A,B", .help = "columns whose changes make no version"},
    [OPEN_END] = {"open-end", "TIME", .help = "the end of open versions, or NULL"},
    [INCLUSIVE_ENDS] = {"inclusive-ends", .help = "end a version on the day before the next"},
    [LOADED_DATES] = {"loaded-dates", "A,B", .help = "all the dates of a table that is taken over"},
    [VALID_FROM_COLUMN] = {"valid-from-column", "COL", .help = "the start of a version"},
    [VALID_TO_COLUMN] = {"valid-to-column", "COL", .help = "its end"},
    [CURRENT_COLUMN] = {"current-column", "COL", .help = "flag the open versions"},

    [TARGET] = {"target", "CONN", .help = "ODBC connection string, or a DSN's name",
                .heading = "Target"},
    [INTO] = {"into", "NAME", .help = "table to load; created if missing"},
    [PARTITION] = {"partition", "COL=VALUE", .help = "own only this slice of the table"},
    [TARGET_DIALECT] = {"target-dialect", "NAME", .help = "SQL to speak", .choices = dialects},
    [STATE_SCHEMA] = {"state-schema", "NAME", .help = "schema of the library's own tables"},
    [LOG_RETENTION] = {"log-retention", "DAYS", .help = "how long to keep the run log; 0 for good"},

    [NAME] = {"name", "NAME", .help = "the pipeline's, if several load one table",
              .heading = "Run"},
    [AS_OF] = {"as-of", "TIME", .help = "the time that the run stands for, if not now"},
    [LANE] = {"lane", "NAME", .help = "how rows may travel", .choices = lanes},
    [LOCK_TIMEOUT] = {"lock-timeout", "MS", .help = "how long to wait for another run"},
    [REFRESH] = {"refresh", .help = "read the whole source again"},
    [REREAD_KEY] = {"reread-key", "A,B", .help = "read the row with these key values again",
                    .needs = CURSOR},
    [REBIND] = {"rebind", .help = "take over state recorded for other settings"},
    [BEFORE_MERGE] = {"before-merge", "SQL", .help = "run a statement in the target transaction"},
    [AFTER_MERGE] = {"after-merge", "SQL", .help = "the same, once the rows are merged"},

    [SHOW_WATERMARK] = {"show-watermark", .help = "print the watermark, if there is one",
                        .needs = CURSOR, .heading = "Instead of a run"},
    [SET_WATERMARK] = {"set-watermark", "VALUE", .help = "make the next run read from there",
                       .needs = CURSOR},
    [RESET_WATERMARK] = {"reset-watermark", .help = "make the next run read everything",
                         .needs = CURSOR},
    [REWIND] = {"rewind", "TIME", .help = "undo the loads from then on; --batch needs only COL"},
    [AUDIT] = {"audit", .help = "check a history table; needs no source or strategy"},
    [SHOW_AS_OF_SQL] = {"show-as-of-sql", "TIME", .help = "print a SELECT for its rows at a time"},
    [SHOW_PUBLISH_SQL] = {"show-publish-sql", .help = "print what publishing would run",
                          .needs = SUBSCRIBE},
    [SHOW_SUBSCRIBERS] = {"show-subscribers", .help = "print each one's backlog and oldest change",
                          .needs = SUBSCRIBE},
    [DISCARD] = {"discard", .help = "skip the window that a failed run left", .needs = SUBSCRIBE},
    [UNPUBLISH] = {"unpublish", .help = "drop the whole change set", .needs = SUBSCRIBE},
    [UNINSTALL] = {"uninstall", .help = "remove the pipeline's image, subscription or slot"},
    [SHOW_STATE_DDL] = {"show-state-ddl", .help = "print the DDL of the library's own tables"},
    [VERSION] = {"version", .help = "print the library's version"},
    [HELP] = {"help", .help = "print this text"},
};

static const flag captures[] = {CURSOR, BATCH, WINDOW, SUBSCRIBE, LOG};

/* Pairs of flags that do not go together, other than two captures or two actions. */
static const flag conflicts[][2] = {
    {IMAGE, ADVANCE}, {IMAGE, OVERLAP}, {IMAGE, WATERMARK_STORE}, {QUERY, SUBSCRIBE},
    {NO_PUBLISH, PUBLISHED_COLUMNS}, {NO_PUBLISH, VALUES}, {NO_PUBLISH, ROLE},
    {WINDOW_FROM, WINDOW_LAST}, {WINDOW_TO, WINDOW_LAST},
    {LAST_BATCH, BEFORE_MERGE}, {LAST_BATCH, AFTER_MERGE},
    {REWIND, BEFORE_MERGE}, {REWIND, AFTER_MERGE},
};
/* clang-format on */

/* Each flag's argument; NULL if the flag is absent. A switch holds its own spelling. */
static char *given[FLAG_END];

/* The VALUE of --batch, once the capture is described. */
static const char *batch;

/* The library's objects, and the ways out */

static struct {
    incload_db *source_db, *target_db, *store_db;
    incload_source *source;
    incload_watermark *watermark;
    incload_change_set *change_set;
    incload_subscription *subscription;
    incload_capture *capture;
    incload_strategy *strategy;
    incload_pipeline *pipeline;
    incload_run *run;
    incload_report *report;
    incload_error *error;
} load;

static _Noreturn void leave(int exit_status)
{
    incload_report_free(load.report);
    incload_run_free(load.run);
    incload_pipeline_free(load.pipeline);
    incload_strategy_free(load.strategy);
    incload_capture_free(load.capture);
    incload_subscription_free(load.subscription);
    incload_change_set_free(load.change_set);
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
    enum { HELP_COLUMN = 30, WRAP_COLUMN = 76 };
    const choice *choices = flags[id].choices;
    int width = printf("  --%s %s", flags[id].name, flags[id].argument ? flags[id].argument : "");

    width += printf("%*s%s", HELP_COLUMN - width, "", flags[id].help);
    for (size_t i = 0; choices && choices[i].name; i++) {
        putchar(i == 0 ? ':' : ',');
        if (width > WRAP_COLUMN)
            width = printf("\n%*s", HELP_COLUMN - 1, "");
        width += printf(" %s", choices[i].name);
    }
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

static void refuse_together(flag one, flag other)
{
    if (given[one] && given[other])
        fail_usage("--%s and --%s do not go together", flags[one].name, flags[other].name);
}

static void check_combinations(void)
{
    for (flag id = NO_FLAG + 1; id < FLAG_END; id++)
        if (given[id] && flags[id].needs != NO_FLAG && !given[flags[id].needs])
            fail_usage("--%s needs --%s", flags[id].name, flags[flags[id].needs].name);
    for (size_t i = 0; i < LENGTH(captures); i++)
        for (size_t j = i + 1; j < LENGTH(captures); j++)
            refuse_together(captures[i], captures[j]);
    for (size_t i = 0; i < LENGTH(conflicts); i++)
        refuse_together(conflicts[i][0], conflicts[i][1]);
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
    check_combinations();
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

static void open_target(void)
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

static void describe_source(void)
{
    if (!given[TABLE] == !given[QUERY])
        fail_usage("give one of --table and --query");
    open_source();
    load.source = given[TABLE] ? incload_source_new_table(load.source_db, given[TABLE])
                               : incload_source_new_query(load.source_db, given[QUERY]);
    choose_columns(load.source, given[COLUMNS]);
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
                                 given[WINDOW_PERIOD] ? as_choice(WINDOW_PERIOD) : INCLOAD_DAYS);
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

static void describe_published_table(void)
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
        incload_capture_set_step(load.capture, (uint32_t)as_number(STEP, UINT32_MAX));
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

static void describe_pipeline(void)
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
    if (given[REFRESH])
        incload_pipeline_request_refresh(load.pipeline);
    if (given[REREAD_KEY])
        request_key();
    if (given[REBIND])
        incload_pipeline_request_rebind(load.pipeline);
}

/* Reading a history table takes no source, and is the same for all five strategies. */
static void describe_history_table(void)
{
    required(INTO);
    describe_strategy(given[STRATEGY] ? as_choice(STRATEGY) : INCLOAD_HISTORY_FULL);
    open_target();
}

/* Looking after a change set takes no target or strategy. */
static void describe_change_set(void)
{
    open_source();
    describe_subscription();
}

/* What the program can do */

static const choice counts[] = {
    {"read", INCLOAD_ROWS_READ},           {"inserted", INCLOAD_ROWS_INSERTED},
    {"updated", INCLOAD_ROWS_UPDATED},     {"deleted", INCLOAD_ROWS_DELETED},
    {"unchanged", INCLOAD_ROWS_UNCHANGED}, {"rejected", INCLOAD_ROWS_REJECTED},
};

/* The reports so far, added up: catching up with a log can take several runs. */
static struct {
    uint64_t rows[LENGTH(counts)];
    char lane[32];
    double seconds;
    uint64_t lag;
} total = {.lane = "none"};

static void add_report(const incload_report *report)
{
    const char *skipped = incload_report_get_skipped_columns(report);
    const char *lane = incload_report_get_lane(report);

    show_progress("");
    if (skipped)
        fprintf(stderr, "sync: skipped the columns that the target lacks: %s\n", skipped);
    for (size_t i = 0; i < LENGTH(counts); i++)
        total.rows[i] += incload_report_get_rows(report, counts[i].value);
    if (strcmp(lane, "none") != 0)
        snprintf(total.lane, sizeof total.lane, "%s", lane);
    total.seconds += incload_report_get_seconds(report, INCLOAD_STEP_NONE);
    total.lag = incload_report_get_lag(report);
}

static void print_total(void)
{
    putchar('{');
    for (size_t i = 0; i < LENGTH(counts); i++)
        printf("\"%s\": %" PRIu64 ", ", counts[i].name, total.rows[i]);
    printf("\"lane\": \"%s\", \"seconds\": %.6f", total.lane, total.seconds);
    if (given[LOG])
        printf(", \"lag\": %" PRIu64, total.lag);
    puts("}");
}

static void show_step(const char *step)
{
    char text[80];

    snprintf(text, sizeof text, "%s, with a lag of %" PRIu64 " bytes", step, total.lag);
    show_progress(total.lag > 0 ? text : step);
}

static void run_once(void)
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

    incload_run_free(load.run);
    load.run = incload_run_new();
    incload_run_add(load.run, load.pipeline);
    for (size_t i = 0; i < LENGTH(steps); i++) {
        show_step(steps[i].progress);
        check(steps[i].take(load.run, &load.error));
        if (given[steps[i].statement_after])
            check(incload_run_execute(load.run, given[steps[i].statement_after], &load.error));
    }
    add_report(incload_run_get_report(load.run, load.pipeline));
}

static void run_pipeline(void)
{
    describe_pipeline();
    if (given[SUBSCRIBE] && !given[NO_PUBLISH]) {
        describe_published_table();
        check(incload_change_set_publish(load.change_set, &load.error));
    }
    do
        run_once();
    while (total.lag > 0 && !given[ONCE]);
    print_total();
}

static void run_batches(void)
{
    describe_pipeline();
    show_progress("loading the batches");
    check(incload_pipeline_run_batches(load.pipeline, batch, given[LAST_BATCH], &load.report,
                                       &load.error));
    add_report(load.report);
    print_total();
}

static void rewind_pipeline(void)
{
    describe_pipeline();
    show_progress("rewinding");
    check(incload_pipeline_rewind(load.pipeline, given[REWIND], &load.report, &load.error));
    add_report(load.report);
    print_total();
}

static void audit_history(void)
{
    describe_history_table();
    check(incload_history_audit(load.target_db, given[INTO], load.strategy, &load.error));
}

static void print_as_of_sql(void)
{
    char *sql = NULL;

    describe_history_table();
    check(incload_history_get_as_of_sql(&sql, load.target_db, given[INTO], load.strategy,
                                        given[SHOW_AS_OF_SQL], &load.error));
    puts(sql);
    incload_string_free(sql);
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

static void print_publish_sql(void)
{
    char *sql = NULL;

    describe_change_set();
    describe_published_table();
    check(incload_change_set_get_sql(&sql, load.change_set, &load.error));
    fputs(sql, stdout);
    incload_string_free(sql);
}

static void print_row(void *context, size_t count, const char *const *names,
                      const char *const *values)
{
    (void)context;
    (void)names;
    for (size_t i = 0; i < count; i++)
        printf("%s%c", values[i] ? values[i] : "", i + 1 < count ? '\t' : '\n');
}

static void print_subscribers(void)
{
    describe_change_set();
    check(incload_change_set_read_status(load.change_set, print_row, NULL, &load.error));
}

static void discard_window(void)
{
    describe_change_set();
    check(incload_subscription_discard(load.subscription, &load.error));
}

static void drop_change_set(void)
{
    describe_change_set();
    check(incload_change_set_drop(load.change_set, &load.error));
}

static void uninstall_pipeline(void)
{
    describe_pipeline();
    check(incload_pipeline_uninstall(load.pipeline, &load.error));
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
        [LAST_BATCH] = run_batches,
        [SHOW_WATERMARK] = print_watermark,
        [SET_WATERMARK] = write_watermark,
        [RESET_WATERMARK] = write_watermark,
        [REWIND] = rewind_pipeline,
        [AUDIT] = audit_history,
        [SHOW_AS_OF_SQL] = print_as_of_sql,
        [SHOW_PUBLISH_SQL] = print_publish_sql,
        [SHOW_SUBSCRIBERS] = print_subscribers,
        [DISCARD] = discard_window,
        [UNPUBLISH] = drop_change_set,
        [UNINSTALL] = uninstall_pipeline,
        [SHOW_STATE_DDL] = print_state_ddl,
        [VERSION] = print_version,
        [HELP] = print_help,
    };
    flag chosen = NO_FLAG;

    for (flag id = NO_FLAG + 1; id < FLAG_END; id++) {
        if (!given[id] || !actions[id])
            continue;
        refuse_together(chosen, id);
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
