/* The command line. A flag is a name in `flag`, a row in the table of flags.c, and a line where its
 * object is described.
 */
#ifndef SYNC_FLAGS_H
#define SYNC_FLAGS_H

#include <incload/incload.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* clang-format off */
typedef enum flag {
    NO_FLAG,
    SOURCE, TABLE, QUERY, PROCEDURE, COLUMNS, EXPRESSION, CONSTANT, FILTER, DELETE_FLAG,
    SOURCE_DIALECT, SOURCE_STATE_SCHEMA,
    CURSOR, ADVANCE, OVERLAP, WATERMARK_STORE,
    BATCH, LAST_BATCH, WINDOW, WINDOW_FROM, WINDOW_TO, WINDOW_LAST, WINDOW_PERIOD, TIME_ZONE,
    IMAGE, PRUNE_DAYS, MODIFICATION_NUMBER, VIEW,
    SUBSCRIBE, PUBLISHED_COLUMNS, VALUES, ROLE, NO_PUBLISH, LOG, STEP, ONCE,
    RELATED, RELATED_JOIN, RELATED_CURSOR, RELATED_IMAGE,
    STRATEGY, KEY, SEQUENCE, DELETES, DELETE_ABSENT, DELETE_LIMIT, ALLOW_EMPTY, HORIZON,
    INSERTED_AT_COLUMN, UPDATED_AT_COLUMN, SOURCE_COLUMN, DELETED_COLUMN,
    TIME_COLUMN, TIME_TYPE, UNTRACKED, OPEN_END, INCLUSIVE_ENDS, LOADED_DATES,
    VALID_FROM_COLUMN, VALID_TO_COLUMN, CURRENT_COLUMN,
    TARGET, INTO, PARTITION, DRIFT, REJECT_LIMIT, TARGET_DIALECT, STATE_SCHEMA, LOG_RETENTION,
    NAME, AS_OF, LANE, READERS, RESUMABLE_FROM, LOCK_TIMEOUT, REFRESH, REREAD_KEY, REBIND,
    BEFORE_MERGE, AFTER_MERGE,
    DRY_RUN, TIMEOUT, STATEMENT_TIMEOUT, VERBOSE,
    VERIFY, REPAIR, SHOW_WATERMARK, SET_WATERMARK, RESET_WATERMARK, REWIND, AUDIT, SHOW_AS_OF_SQL,
    SHOW_PUBLISH_SQL, SHOW_SUBSCRIBERS, DISCARD, UNPUBLISH, UNINSTALL,
    SHOW_STATE_DDL, VERSION, HELP,
    FLAG_END
} flag;
/* clang-format on */

/* Each flag's argument; NULL if the flag is absent. A switch holds its own spelling. */
extern char *given[FLAG_END];

void read_flags(int argc, char **argv);
void print_help(void);

/* Each of these ends the program if the command line is wrong. */
__attribute__((format(printf, 1, 2))) _Noreturn void fail_usage(const char *format, ...);
void refuse_together(flag one, flag other);
char *required(flag id);
int as_choice(flag id);
uint64_t as_number(flag id, uint64_t largest);
double as_share(flag id);
incload_type type_called(const char *name);

/* Return the VALUE of COL=VALUE, leaving COL as the flag's argument. */
const char *cut_value(flag id);

/* Call a function each time that a flag is given, with that argument in `given`. */
void for_each_time(flag id, void (*use)(void));

/* End text at its first separator outside a quoted name, and return the rest; NULL if none. */
char *cut(char *text, char separator);

/* Take the next item off a list with commas; NULL at its end. */
char *next_item(char **list);

#endif
