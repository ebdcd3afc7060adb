/* Sources that the library cannot write to in any way. The test's own connection still can. */
#include "suites.h"

#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static void set_modes(mode_t of_file, mode_t of_folder)
{
    EXPECT(chmod(temporary_path("shelf/source"), of_file) == 0);
    EXPECT(chmod(temporary_path("shelf"), of_folder) == 0);
}

static void unprotect_the_file(void *unused)
{
    (void)unused;
    EXPECT(seteuid(getuid()) == 0);
    set_modes(0644, 0755);
}

/* Modes do not bind root. */
static void give_up_root(void)
{
    const char *const owned[] = {"", "test_target", "shelf", "shelf/source"};
    if (geteuid() != 0) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(owned); i++) {
        EXPECT(chown(temporary_path(owned[i]), NOBODY, NOBODY) == 0);
    }
    EXPECT(seteuid(NOBODY) == 0);
}

/* The library reads a copy of the source, in a folder of its own. */
static void protect_a_copy(fixture *f)
{
    const char *copy = temporary_path("shelf/source");
    if (mkdir(temporary_path("shelf"), 0755) == 0) {
        defer(unprotect_the_file, NULL);
    } else {
        unprotect_the_file(NULL);
        EXPECT(unlink(copy) == 0);
    }
    database_run(f->source, text_format("VACUUM INTO '%s'", copy));
    give_up_root();
    set_modes(0444, 0555);
    f->source_connection = text_format("Driver=SQLite3;Database=%s", copy);
}

static void let_mariadb_write(void *db)
{
    database_run(db, "SET GLOBAL TRANSACTION READ WRITE");
}

/* MariaDB has that default only for all new sessions, so it lasts until the library has its own. */
static void connect_read_only(fixture *f)
{
    fixture_restart(f);
    if (f->route.source == &sqlite) {
        protect_a_copy(f);
    } else if (f->route.source == &postgres) {
        read_with_select_only(f);
        database_run(f->source,
                     "ALTER ROLE reader IN DATABASE @DATABASE"
                     " SET default_transaction_read_only = on");
    } else {
        read_with_select_only(f);
        defer(let_mariadb_write, f->source);
        database_run(f->source, "SET GLOBAL TRANSACTION READ ONLY");
    }
    f->source_db = open_db(f->source_connection);
    if (is_like_mariadb(f->route.source)) {
        let_mariadb_write(f->source);
    }
}

static void let_the_reader_write(void *db)
{
    database_run(db, "ALTER ROLE reader IN DATABASE @DATABASE RESET ALL");
}

static void load_read_only(fixture *f)
{
    connect_read_only(f);
    if (f->route.source == &postgres) {
        defer(let_the_reader_write, f->source);
    }
    fixture_load(f);
    expect_rows("the target", rows_of_table(f->target, "loaded", "id,name"),
                rows_of_table(f->source, "items", "id,name"));
    expect_failure(incload_db_execute(f->source_db, "DELETE FROM items", &last_error), ANY_FAILURE,
                   f->route.source == &sqlite ? "readonly" : "");
    if (f->route.source == &sqlite) {
        unprotect_the_file(NULL);
    }
}

/* A declared width counts towards a page, so these few rows are several pages. */
#define WIDE .columns = "name VARCHAR(16000), stamp @STAMP"
#define DATED .columns = "name VARCHAR(16000), stamp @STAMP, day DATE"
#define TWICE(rows)                                                                                \
    FILL(rows, "n, 'row ' || n, '@10:00', '@d1'"), CALL(load_read_only),                           \
        IN_SOURCE("INSERT INTO items SELECT -id, name, '@10:01', day FROM items"),                 \
        CALL(load_read_only)
#define FEW_AND_MANY(title, ...)                                                                   \
    {title ", few rows", EACH_ENGINE, {__VA_ARGS__}, {CALL(name_the_batch), TWICE(3)}},            \
    {                                                                                              \
        title ", many rows", EACH_ENGINE, {__VA_ARGS__},                                           \
        {                                                                                          \
            CALL(name_the_batch), TWICE(1200)                                                      \
        }                                                                                          \
    }

static void name_the_batch(fixture *f)
{
    fixture_set_time(f, f->settings.batch ? "@d1" : NULL);
}

static const scenario scenarios[] = {
    FEW_AND_MANY("full", DATED, .algorithm = INCLOAD_REPLACE),
    FEW_AND_MANY("watermark", DATED, .cursor = "stamp"),
    FEW_AND_MANY("batch", WIDE, .batch = "day"),
    FEW_AND_MANY("window", WIDE, OVERWRITE, .range = "@d1..@d2"),
};

static void without_a_key(settings *chosen)
{
    chosen->keyless = true;
    chosen->algorithm = chosen->algorithm ? chosen->algorithm : INCLOAD_APPEND;
}

void add_read_only_tests(void)
{
    add_group((group){GROUP("read-only source, keyed", scenarios)});
    add_group((group){GROUP("read-only source, keyless", scenarios), .vary = without_a_key});
}
