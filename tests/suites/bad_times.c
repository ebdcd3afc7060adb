/* Settings and times that history, batches and windows refuse. */
#include "suites.h"

#define DATED .columns = "name VARCHAR(20), day DATE"

static void step_refuses(fixture *f, const step *self)
{
    step_switch_to(f, self);
    step_refused(f, self);
}

#define REFUSES(status, words, ...)                                                                \
    STEP(step_refuses, .number = (status), .text = (words),                                        \
         .settings = &(const settings){__VA_ARGS__})
#define SENSELESS(words, ...) REFUSES(INCLOAD_ERROR_USAGE, words, __VA_ARGS__)
#define MISSING(...) REFUSES(INCLOAD_ERROR_NOT_FOUND, "missing", __VA_ARGS__)

static const scenario scenarios[] = {
    {"pairings that make no sense",
     EACH_ENGINE,
     {DATED},
     {
         OFFER("@d1", "1,a,@d1"),
         SENSELESS("flag", HISTORY(FULL), .delete_flag = "name=D"),
         SENSELESS("flag", HISTORY(INCREMENTAL), .delete_flag = "name=D"),
         SENSELESS("snapshot", HISTORY(FULL), .cursor = "id"),
         SENSELESS("snapshot", HISTORY(FULL_DELETES), .window = "day", .range = "@d1.."),
         SENSELESS("time", HISTORY(FULL), .time_column = "day"),
         SENSELESS("time", HISTORY(EVENTS)),
         SENSELESS("window", .algorithm = INCLOAD_OVERWRITE),
         SENSELESS("window", .algorithm = INCLOAD_OVERWRITE, .batch = "day"),
         SENSELESS("snapshot", .algorithm = INCLOAD_REPLACE, .window = "day", .range = "@d1.."),
         SENSELESS("no range", OVERWRITE),
         SENSELESS("window", .range = "@d1.."),
         SENSELESS("window", .batch = "day", .last = "1"),
         SENSELESS("before it starts", OVERWRITE, .range = "@d3..@d1"),
         SENSELESS("period", OVERWRITE, .last = "1", .period = (incload_period)99),
         SENSELESS("time type", HISTORY(FULL), .time_type = (incload_time_type)99),
         SENSELESS("key", HISTORY(FULL), .untracked = "id"),
         AT(NULL),
         SENSELESS("batch", .batch = "day"),
     }},
    {"columns that are missing or clash",
     EACH_ENGINE,
     {DATED, .keyless = true},
     {
         OFFER("@d1", "1,a,@d1"),
         MISSING(.key = "id", .batch = "missing"),
         MISSING(.key = "id", .window = "missing", .range = "@d1.."),
         MISSING(HISTORY(EVENTS), .key = "id", .time_column = "missing"),
         MISSING(HISTORY(FULL), .key = "id", .untracked = "missing"),
         REFUSES(ANY_FAILURE, "key", HISTORY(FULL)),
         REFUSES(ANY_FAILURE, "key", .algorithm = INCLOAD_REPLACE, .batch = "day"),
         REFUSES(ANY_FAILURE, "valid_to", HISTORY(FULL), .key = "id", .choose = "id,day=valid_to"),
     }},
    {"text that is no time",
     EACH_ENGINE,
     {DATED},
     {
         OFFER("@d1", "1,a,@d1"),
         REFUSES(ANY_FAILURE, "never", HISTORY(FULL), .open_end = "never"),
         REFUSES(ANY_FAILURE, "long ago", HISTORY(FULL), .horizon = "long ago"),
         REFUSES(ANY_FAILURE, "soon", OVERWRITE, .range = "@d1..soon"),
         REFUSES(ANY_FAILURE, "Mars/Olympus", OVERWRITE, .last = "1", .zone = "Mars/Olympus"),
         REFUSES(ANY_FAILURE, "+25:99", OVERWRITE, .last = "1", .zone = "+25:99"),
         AT("2020-02-30"),
         REFUSES(ANY_FAILURE, "2020-02-30", HISTORY(FULL)),
         REFUSES(INCLOAD_ERROR_USAGE, "2020-02-30|nor a date", .batch = "day"),
         AT("01/02/2020"),
         REFUSES(ANY_FAILURE, "01/02/2020", HISTORY(FULL)),
         AT("@d1' OR '1' = '1"),
         REFUSES(INCLOAD_ERROR_USAGE, "nor a date", .batch = "day"),
     }},
    {"a time that the table cannot hold, or a NULL key",
     BOTH_DIALECTS,
     {HISTORY(FULL), REPEATED_IDS},
     {
         GIVEN("@d1", "1,a"),
         OFFER("@d2 10:30:00", "1,b"),
         REFUSED(ANY_FAILURE, "10:30"),
         AT("7"),
         REFUSED(INCLOAD_ERROR_USAGE, "'7'|not a date"),
         OFFER("@d2", "1,b; NULL,b"),
         REFUSED(INCLOAD_ERROR_DATA, "id|NULL"),
     }},
    {"a rewind needs a time, and a pipeline that keeps times",
     EACH_ENGINE,
     {HISTORY(FULL)},
     {
         GIVEN("@d1", "1,a"),
         REWIND_REFUSED(NULL, INCLOAD_ERROR_USAGE, "time|NULL"),
         REWIND_REFUSED("yesterday", ANY_FAILURE, "yesterday"),
         SWITCH_TO(.into = "current_rows"),
         LOAD_COPY,
         REWIND_REFUSED("@d1", INCLOAD_ERROR_USAGE, "only history"),
     }},
};

void add_bad_time_tests(void)
{
    add_group((group){GROUP("bad times", scenarios)});
}
