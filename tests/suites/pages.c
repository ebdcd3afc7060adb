/* MariaDB's rows are read in pages, and none is lost or doubled where two meet. */
#include "suites.h"

enum { MANY = 60000 };

#define PAGED (ACROSS_ENGINES | FROM_MARIADB | TO_POSTGRES)
#define KEYLESS_TABLE .algorithm = INCLOAD_APPEND, .keyless = true
#define KEYLESS_QUERY KEYLESS_TABLE, .query = "SELECT id, name FROM items WHERE id >= 0"

/* So that a page must end inside a run of equal rows. */
#define REPEATING "n % 7, 'row ' || (n % 3)"

static const scenario pages[] = {
    {"by a key", PAGED | GENERIC, DEFAULTS, {FILL(MANY, "n, 'row ' || n"), LOAD_COPY}},
    {"by a key of two columns",
     PAGED,
     {.definition = "a INTEGER, b VARCHAR(9), PRIMARY KEY (b, a)"},
     {FILL(MANY, "n, 'b' || (n % 7)"), LOAD_COPY}},
    {"by a key that starts with an enum",
     PAGED,
     {.definition = "size ENUM('z', 'm', 'a'), id INTEGER, PRIMARY KEY (size, id)"},
     {FILL(MANY, "1 + n % 3, n"), LOAD_COPY}},
    {"by a key that is named, but not unique",
     PAGED,
     {.keyless = true, .key = "id"},
     {
         FILL(MANY, "n % 7, 'same'"),
         LOAD("0,same; 1,same; 2,same; 3,same; 4,same; 5,same; 6,same"),
         COUNTS("read 60000, inserted 7"),
     }},
    {"under a watermark",
     PAGED,
     {.algorithm = INCLOAD_APPEND, .columns = "seen INTEGER", .cursor = "seen"},
     {
         INSERT("0,5"),
         LOAD_COPY,
         FILL(MANY, "n, 5 + n % 3"),
         LOAD_COPY,
         LOAD_NOTHING,
     }},
    {"of a keyless table", PAGED, {KEYLESS_TABLE}, {FILL(MANY, REPEATING), LOAD_COPY}},
    {"of a keyless table, with no right to a temporary one",
     PAGED,
     {KEYLESS_TABLE},
     {FILL(MANY, REPEATING), READ_WITH_SELECT_ONLY, LOAD_COPY}},
    {"of a query", PAGED, {KEYLESS_QUERY}, {FILL(MANY, REPEATING), LOAD_COPY}},
    {"of a query that fails near its end",
     PAGED,
     {KEYLESS_TABLE,
      .query = "SELECT id, (SELECT n FROM twins WHERE n = id) AS twin, name FROM items"},
     {
         FILL(MANY, "n, 'row'"),
         IN_SOURCE("CREATE TABLE twins (n INTEGER);\nINSERT INTO twins VALUES (59000), (59000)"),
         REFUSED(INCLOAD_ERROR_DATABASE, "more than 1 row"),
     }},
    {"of a keyless table, on a connection that is the host's or also writes",
     ADOPTED | ONE_HANDLE | FROM_MARIADB,
     {KEYLESS_TABLE, .columns = "name VARCHAR(200)"},
     {
         FILL(MANY, REPEATING),
         TARGET_TABLE("id INTEGER, name VARCHAR(9)", ""),
         LOAD_COPY,
     }},
    {"of a query, with no right to a temporary table",
     PAGED,
     {KEYLESS_QUERY},
     {FILL(MANY, REPEATING), READ_WITH_SELECT_ONLY, LOAD_COPY}},
};

void add_page_tests(void)
{
    add_group((group){GROUP("pages", pages)});
}
