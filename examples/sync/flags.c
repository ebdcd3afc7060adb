#include "flags.h"

#include "load.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct choice {
    const char *name; /* NULL ends a list */
    int value;
} choice;

/* clang-format off */
static const choice strategies[] = {
    {"replace", INCLOAD_REPLACE}, {"upsert", INCLOAD_UPSERT}, {"append", INCLOAD_APPEND},
    {"history-full", INCLOAD_HISTORY_FULL}, {"history-incremental", INCLOAD_HISTORY_INCREMENTAL},
    {"history-deletes", INCLOAD_HISTORY_DELETES},
    {"history-full-deletes", INCLOAD_HISTORY_FULL_DELETES},
    {"history-events", INCLOAD_HISTORY_EVENTS}, {"overwrite", INCLOAD_OVERWRITE}, {0}};
static const choice periods[] = {
    {"days", INCLOAD_PERIOD_DAYS}, {"months", INCLOAD_PERIOD_MONTHS},
    {"quarters", INCLOAD_PERIOD_QUARTERS}, {0}};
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
static const choice drifts[] = {
    {"own-tables", INCLOAD_DRIFT_OWN_TABLES}, {"any-table", INCLOAD_DRIFT_ANY_TABLE},
    {"refuse", INCLOAD_DRIFT_REFUSE}, {0}};
static const choice types[] = {
    {"text", INCLOAD_TYPE_TEXT}, {"boolean", INCLOAD_TYPE_BOOLEAN},
    {"integer", INCLOAD_TYPE_INTEGER}, {"decimal", INCLOAD_TYPE_DECIMAL},
    {"double", INCLOAD_TYPE_DOUBLE}, {"date", INCLOAD_TYPE_DATE}, {"time", INCLOAD_TYPE_TIME},
    {"timestamp", INCLOAD_TYPE_TIMESTAMP}, {"instant", INCLOAD_TYPE_INSTANT}, {0}};

static const struct {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *help;
    const char *heading; /* starts a part of the help */
    const choice *choices;
    flag needs;
    bool repeats;
} flags[FLAG_END] = {
    [SOURCE] = {"source", "CONN", .help = "ODBC connection string, or a DSN's name",
                .heading = "Source"},
    [TABLE] = {"table", "NAME", .help = "table or view to read"},
    [QUERY] = {"query", "SQL", .help = "SELECT to read, instead of a table"},
    [PROCEDURE] = {"procedure", "CALL", .help = "or a stored procedure, as in 'changed(:low)'"},
    [COLUMNS] = {"columns", "A,B=NEW", .help = "load only these columns, renamed or not"},
    [EXPRESSION] = {"expression", "COL=SQL", .help = "add a computed column (repeatable)",
                    .repeats = true},
    [CONSTANT] = {"constant", "COL[:TYPE]=VAL", .help = "add a constant (repeatable); TYPE",
                  .choices = types, .repeats = true},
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
    [DRIFT] = {"drift", "HOW", .help = "when columns change", .choices = drifts},
    [REJECT_LIMIT] = {"reject-limit", "N", .help = "set up to N bad rows aside in incload_rejects"},
    [TARGET_DIALECT] = {"target-dialect", "NAME", .help = "SQL to speak", .choices = dialects},
    [STATE_SCHEMA] = {"state-schema", "NAME", .help = "schema of the library's own tables"},
    [LOG_RETENTION] = {"log-retention", "DAYS", .help = "how long to keep the run log; 0 for good"},

    [NAME] = {"name", "NAME", .help = "the pipeline's, if several load one table",
              .heading = "Run"},
    [AS_OF] = {"as-of", "TIME", .help = "the time that the run stands for, if not now"},
    [LANE] = {"lane", "NAME", .help = "how rows may travel", .choices = lanes},
    [READERS] = {"readers", "N", .help = "read a PostgreSQL table over N connections"},
    [RESUMABLE_FROM] = {"resumable-from", "N", .help = "a first load of more rows can be resumed"},
    [LOCK_TIMEOUT] = {"lock-timeout", "MS", .help = "how long to wait for another run"},
    [REFRESH] = {"refresh", .help = "read the whole source again"},
    [REREAD_KEY] = {"reread-key", "A,B", .help = "read the row with these key values again",
                    .needs = CURSOR},
    [REBIND] = {"rebind", .help = "take over state recorded for other settings"},
    [BEFORE_MERGE] = {"before-merge", "SQL", .help = "run a statement in the target transaction"},
    [AFTER_MERGE] = {"after-merge", "SQL", .help = "the same, once the rows are merged"},
    [DRY_RUN] = {"dry-run", .help = "change nothing; print the statements to stderr"},
    [TIMEOUT] = {"timeout", "MS", .help = "stop a run that takes longer"},
    [STATEMENT_TIMEOUT] = {"statement-timeout", "MS", .help = "the same, for any one statement"},
    [VERBOSE] = {"verbose", .help = "log each statement to stderr, values included"},

    [VERIFY] = {"verify", .help = "list the keys that differ on stderr; exit 1 if any",
                .heading = "Instead of a run"},
    [REPAIR] = {"repair", .help = "list them, and mend them"},
    [SHOW_WATERMARK] = {"show-watermark", .help = "print the watermark, if there is one",
                        .needs = CURSOR},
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
    {VERIFY, BEFORE_MERGE}, {VERIFY, AFTER_MERGE}, {REPAIR, BEFORE_MERGE}, {REPAIR, AFTER_MERGE},
    {PROCEDURE, SUBSCRIBE},
    {DRY_RUN, SET_WATERMARK}, {DRY_RUN, RESET_WATERMARK}, {DRY_RUN, DISCARD}, {DRY_RUN, UNPUBLISH},
    {DRY_RUN, UNINSTALL},
};
/* clang-format on */

char *given[FLAG_END];

/* The flags that can repeat, in the order of the command line. */
static struct {
    flag id;
    char *argument;
} repeated[256];
static size_t repeated_count;

_Noreturn void fail_usage(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("sync: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("; see sync --help\n", stderr);
    va_end(arguments);
    leave(EXIT_FAILURE);
}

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

void print_help(void)
{
    puts(
        "Usage: sync --source CONN --target CONN (--table NAME | --query SQL | --procedure CALL)\n"
        "            --into NAME --strategy NAME [FLAG]...\n"
        "Load one table, and print the report as JSON. On failure, exit 1.\n"
        "SIGINT or SIGTERM cancels the run, and a second one ends the program at once.\n"
        "Other users can see a command line, so keep passwords in a DSN.");
    for (flag id = NO_FLAG + 1; id < FLAG_END; id++) {
        if (flags[id].heading)
            printf("\n%s\n", flags[id].heading);
        print_flag(id);
    }
}

void refuse_together(flag one, flag other)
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

static void note_flag(flag id, char *argument)
{
    if (given[id] && !flags[id].repeats)
        fail_usage("--%s is given twice", flags[id].name);
    given[id] = argument;
    if (!flags[id].repeats)
        return;
    if (repeated_count == LENGTH(repeated))
        fail_usage("--%s is given too often", flags[id].name);
    repeated[repeated_count].id = id;
    repeated[repeated_count++].argument = argument;
}

void read_flags(int argc, char **argv)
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
        note_flag(id, flags[id].argument ? optarg : argv[optind - 1]);
    }
    if (optind < argc)
        fail_usage("an argument belongs to no flag (a value with spaces needs quotes)");
    check_combinations();
}

char *required(flag id)
{
    if (!given[id])
        fail_usage("--%s is required", flags[id].name);
    return given[id];
}

void for_each_time(flag id, void (*use)(void))
{
    for (size_t i = 0; i < repeated_count; i++) {
        if (repeated[i].id == id) {
            given[id] = repeated[i].argument;
            use();
        }
    }
}

static int choose(flag id, const char *name)
{
    for (const choice *each = flags[id].choices; each->name; each++)
        if (strcmp(each->name, name) == 0)
            return each->value;
    fail_usage("--%s cannot be \"%s\"", flags[id].name, name);
}

int as_choice(flag id)
{
    return choose(id, required(id));
}

incload_type type_called(const char *name)
{
    return choose(CONSTANT, name);
}

uint64_t as_number(flag id, uint64_t largest)
{
    char *end = NULL;

    errno = 0;
    uint64_t number = strtoull(given[id], &end, 10);
    if (!isdigit((unsigned char)given[id][0]) || *end || errno || number > largest)
        fail_usage("--%s takes a whole number from 0 to %" PRIu64, flags[id].name, largest);
    return number;
}

double as_share(flag id)
{
    char *end = NULL;
    double share = strtod(given[id], &end);

    if (end == given[id] || *end || !(share >= 0 && share <= 1))
        fail_usage("--%s takes a number from 0 to 1", flags[id].name);
    return share;
}

char *cut(char *text, char separator)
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

char *next_item(char **list)
{
    char *item = *list;

    if (item)
        *list = cut(item, ',');
    return item;
}

const char *cut_value(flag id)
{
    const char *value = cut(given[id], '=');

    if (!value)
        fail_usage("--%s takes %s", flags[id].name, flags[id].argument);
    return value;
}
