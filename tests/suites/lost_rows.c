/* The ways in which a watermark could lose or double a row. */
#include "suites.h"

#include <stdlib.h>
#include <time.h>

/* SQLite has one writer at a time, and the generic dialect cannot see open transactions. */
#define WITH_TWO_WRITERS (EACH_ENGINE | ONE_HANDLE | NOT_FROM_SQLITE)
#define WIDELY (ALL_PAIRS | GENERIC | ONE_HANDLE)

static void scatter_time_zones(fixture *f)
{
    if (f->route.target->set_time_zone) {
        database_run_with(f->target, f->route.target->set_time_zone, "-07:00");
    }
    if (f->route.source->set_time_zone) {
        database_run_with(f->source, f->route.source->set_time_zone, "+09:00");
    }
    EXPECT(setenv("TZ", "NPT-5:45", 1) == 0);
    tzset();
}

#define SPAN_A_LARGE_LOAD                                                                          \
    IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (0, 'late', '@10:00')"),                    \
        FILL(30000, "n, 'prompt', '@15:00' + INTERVAL n SECOND"), LOAD_COPY, LOAD_NOTHING,         \
        IN_OTHER_SESSION("COMMIT"), LOAD_COPY, COUNTS("inserted 1")

static const scenario for_both[] = {
    {"a tie with the mark",
     WIDELY,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@10:00"),
         LOAD("1,a,@10:00"),
         INSERT("2,a,@10:00"),
         LOAD("1,a,@10:00; 2,a,@10:00"),
         LOAD_NOTHING,
     }},
    {"a second change at the same stamp",
     WIDELY,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@10:00"),
         LOAD("1,a,@10:00"),
         IN_SOURCE("UPDATE items SET name = 'b'"),
         LOAD_EITHER("1,b,@10:00", "1,a,@10:00; 1,b,@10:00"),
         LOAD_NOTHING,
     }},
    {"a commit hours late",
     ALL_PAIRS | TWO_HANDLES | NOT_FROM_SQLITE,
     {.cursor = "stamp"},
     {
         INSERT("0,first,@08:00"),
         READ_WITH_SELECT_ONLY,
         LOAD("0,first,@08:00"),
         IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (1, 'late', '@10:00')"),
         INSERT("2,prompt,@15:00"),
         LOAD("0,first,@08:00; 2,prompt,@15:00"),
         LOAD_NOTHING,
         IN_OTHER_SESSION("COMMIT"),
         RESTART,
         LOAD("0,first,@08:00; 1,late,@10:00; 2,prompt,@15:00"),
         LOAD_NOTHING,
     }},
    {"a commit thousands of ids late",
     WITH_TWO_WRITERS,
     {.cursor = "id"},
     {
         INSERT("1,first"),
         LOAD("1,first"),
         IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (2, 'late')"),
         INSERT("5000,prompt"),
         LOAD("1,first; 5000,prompt"),
         INSERT("9000,prompt"),
         LOAD("1,first; 5000,prompt; 9000,prompt"),
         IN_OTHER_SESSION("COMMIT"),
         LOAD("1,first; 2,late; 5000,prompt; 9000,prompt"),
         LOAD_NOTHING,
     }},
    {"a transaction that spans the first load",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {.cursor = "stamp"},
     {
         IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (1, 'late', '@10:00')"),
         INSERT("2,prompt,@15:00"),
         LOAD("2,prompt,@15:00"),
         LOAD_NOTHING,
         IN_OTHER_SESSION("COMMIT"),
         LOAD("1,late,@10:00; 2,prompt,@15:00"),
         LOAD_NOTHING,
     }},
    {"an update that commits late",
     WITH_TWO_WRITERS,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@08:00"),
         LOAD("1,a,@08:00"),
         /* At a higher level, MariaDB's scan of a keyless table would block the next insert. */
         IN_OTHER_SESSION("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;\nBEGIN"),
         IN_OTHER_SESSION(
             "SAVEPOINT part;\nUPDATE items SET name = 'b', stamp = '@10:00' WHERE id = 1"),
         INSERT("2,a,@15:00"),
         LOAD("1,a,@08:00; 2,a,@15:00"),
         IN_OTHER_SESSION("COMMIT"),
         LOAD_EITHER("1,b,@10:00; 2,a,@15:00", "1,a,@08:00; 1,b,@10:00; 2,a,@15:00"),
     }},
    {"a transaction that rolls back",
     WITH_TWO_WRITERS,
     {.cursor = "stamp"},
     {
         INSERT("0,a,@08:00"),
         LOAD("0,a,@08:00"),
         IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (1, 'never', '@10:00')"),
         INSERT("2,a,@15:00"),
         LOAD("0,a,@08:00; 2,a,@15:00"),
         IN_OTHER_SESSION("ROLLBACK"),
         LOAD_NOTHING,
     }},
    {"a prepared transaction",
     EACH_ENGINE | FROM_POSTGRES,
     {.cursor = "stamp"},
     {
         INSERT("0,a,@08:00"),
         LOAD("0,a,@08:00"),
         IN_OTHER_SESSION(
             "BEGIN; INSERT INTO items VALUES (1, 'late', '@10:00'); PREPARE TRANSACTION 'late'"),
         INSERT("2,a,@15:00"),
         LOAD("0,a,@08:00; 2,a,@15:00"),
         LOAD_NOTHING,
         IN_SOURCE("COMMIT PREPARED 'late'"),
         LOAD("0,a,@08:00; 1,late,@10:00; 2,a,@15:00"),
     }},
    {"a row within the overlap",
     EACH_ENGINE | GENERIC,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@10:00"),
         LOAD("1,a,@10:00"),
         INSERT("2,a,@09:00"),
         LOAD("1,a,@10:00; 2,a,@09:00"),
         MARK("@10:00"),
         LOAD_NOTHING,
     }},
    {"a NULL cursor",
     WIDELY,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@10:00"),
         LOAD("1,a,@10:00"),
         INSERT("2,a,NULL"),
         LOAD("1,a,@10:00; 2,a,NULL"),
         LOAD_NOTHING,
         INSERT("3,a,@15:00"),
         LOAD("1,a,@10:00; 2,a,NULL; 3,a,@15:00"),
     }},
    {"nothing but NULL cursors",
     EACH_ENGINE,
     {.cursor = "stamp"},
     {
         INSERT("1,a,NULL"),
         LOAD("1,a,NULL"),
         LOAD_NOTHING,
         INSERT("2,a,@10:00"),
         LOAD("1,a,NULL; 2,a,@10:00"),
     }},
    {"a row stamped in the year 2999, and its correction",
     WIDELY,
     {.cursor = "stamp"},
     {
         INSERT("1,typo,2999-01-01 00:00:00"),
         LOAD("1,typo,2999-01-01 00:00:00"),
         INSERT("2,a,@now"),
         LOAD("1,typo,2999-01-01 00:00:00; 2,a,@now"),
         LOAD_NOTHING,
         IN_SOURCE("UPDATE items SET name = 'fixed', stamp = '@now' WHERE id = 1"),
         LOAD_EITHER("1,fixed,@now; 2,a,@now",
                     "1,typo,2999-01-01 00:00:00; 1,fixed,@now; 2,a,@now"),
     }},
    {"three time zones, with instants",
     ALL_PAIRS | GENERIC,
     {.columns = "stamp @ZONED", .cursor = "stamp"},
     {
         CALL(scatter_time_zones),
         INSERT("1,@now-9000"),
         LOAD("1,@now-9000"),
         MARK("@now-9000"),
         INSERT("2,@now-9600; 3,@now-60"),
         LOAD("1,@now-9000; 2,@now-9600; 3,@now-60"),
         MARK("@now-60"),
         LOAD_NOTHING,
     }},
    {"three time zones, with plain timestamps",
     EACH_ENGINE,
     {.cursor = "stamp"},
     {
         CALL(scatter_time_zones),
         INSERT("1,a,@10:00"),
         LOAD("1,a,@10:00"),
         MARK("@10:00"),
         INSERT("2,a,@09:30; 3,a,@now"),
         LOAD("1,a,@10:00; 2,a,@09:30; 3,a,@now"),
         LOAD_NOTHING,
     }},
    {"stamps that differ in the last digit",
     ALL_PAIRS | GENERIC,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@10:00.123456"),
         LOAD("1,a,@10:00.123456"),
         MARK("@10:00.123456"),
         INSERT("2,a,@10:00.123457; 3,a,@10:00.123455"),
         LOAD_COPY,
         MARK("@10:00.123457"),
         LOAD_NOTHING,
     }},
    {"a target that was emptied, and then dropped",
     EACH_ENGINE | GENERIC | ONE_HANDLE,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@01:00; 2,a,@10:00"),
         LOAD_COPY,
         IN_TARGET("DELETE FROM loaded"),
         LOAD_COPY,
         IN_TARGET("DROP TABLE loaded"),
         LOAD_COPY,
         LOAD_NOTHING,
     }},
    {"a target that was truncated",
     EACH_ENGINE | NOT_TO_SQLITE,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@01:00; 2,a,@10:00"),
         LOAD_COPY,
         IN_TARGET("TRUNCATE TABLE loaded"),
         LOAD_COPY,
     }},
    {"a source restored from a backup",
     EACH_ENGINE | GENERIC | ONE_HANDLE,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@10:00; 2,lost,@20:00"),
         LOAD_COPY,
         SOURCE_BECOMES("1,a,@10:00; 3,new,@12:00"),
         LOAD("1,a,@10:00; 2,lost,@20:00; 3,new,@12:00"),
         INSERT("4,new,@13:00"),
         LOAD("1,a,@10:00; 2,lost,@20:00; 3,new,@12:00; 4,new,@13:00"),
         LOAD_NOTHING,
     }},
    {"a restored source that issues its ids again",
     EACH_ENGINE,
     {.cursor = "id"},
     {
         INSERT("1,a; 2,lost; 5000,lost"),
         LOAD_COPY,
         SOURCE_BECOMES("1,a; 2,new"),
         LOAD_EITHER("1,a; 2,new; 5000,lost", "1,a; 2,lost; 2,new; 5000,lost"),
     }},
    {"a transaction that spans a large first load",
     EACH_ENGINE | FROM_MARIADB,
     {.cursor = "stamp"},
     {
         SPAN_A_LARGE_LOAD,
     }},
    {"a transaction that spans a large first load, with only SELECT",
     EACH_ENGINE | FROM_MARIADB,
     {.cursor = "stamp"},
     {
         READ_WITH_SELECT_ONLY,
         SPAN_A_LARGE_LOAD,
     }},
};

static const scenario for_one[] = {
    {"equal rows at the mark are each appended",
     WIDELY,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "stamp"},
     {
         INSERT("1,a,@10:00; 1,a,@10:00; 2,a,NULL"),
         LOAD_COPY,
         INSERT("1,a,@10:00; 2,a,NULL"),
         LOAD_COPY,
         COUNTS("inserted 2"),
         LOAD_NOTHING,
     }},
    {"a row that leaves the filter leaves the target",
     WIDELY,
     {.cursor = "stamp", .filter = "name <> 'draft'"},
     {
         INSERT("1,a,@01:00; 2,a,@02:00; 3,draft,@03:00; 4,a,@04:00"),
         LOAD("1,a,@01:00; 2,a,@02:00; 4,a,@04:00"),
         SOURCE_BECOMES("1,draft,@12:00; 2,NULL,@12:00; 3,a,@12:00; 4,a,@04:00; 5,draft,@12:00"),
         LOAD("3,a,@12:00; 4,a,@04:00"),
         COUNTS("inserted 1, deleted 2"),
         LOAD_NOTHING,
     }},
    {"append never adds a row that is outside the filter",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "stamp", .filter = "name <> 'draft'"},
     {
         INSERT("1,a,@01:00"),
         LOAD_COPY,
         INSERT("2,draft,@12:00; 3,a,@12:00"),
         LOAD("1,a,@01:00; 3,a,@12:00"),
     }},
    {"a cached sequence is refused as a cursor until the overlap is set",
     EACH_ENGINE | FROM_POSTGRES,
     {.definition = "id INTEGER GENERATED BY DEFAULT AS IDENTITY (CACHE 50) PRIMARY KEY",
      .cursor = "id"},
     {
         INSERT("1"),
         REFUSED(ANY_FAILURE, "cache|overlap"),
         SWITCH_TO(.cursor = "id", .overlap = "5000"),
         LOAD("1"),
     }},
};

void add_lost_row_tests(void)
{
    add_group((group){GROUP("lost rows, upsert", for_both)});
    add_group((group){GROUP("lost rows, append", for_both), .vary = as_keyless_append,
                      .without = ACROSS_ENGINES});
    add_group((group){GROUP("lost rows", for_one)});
}
