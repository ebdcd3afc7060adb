/* No password shows in anything that the library says or stores. */
#include "suites.h"

#include "support/changes.h"
#include "support/host.h"

#include "build.h"

/* Every password here has this word at each end, so a part of one is found in any encoding. */
#define SECRET "xyzzy"
#define AROUND(marks) SECRET marks SECRET

static list said;

static void note(const char *text)
{
    list_add(&said, text_format("%s", text ? text : ""));
}

static void note_message(void *context, incload_level level, const char *message)
{
    (void)context;
    (void)level;
    note(message);
}

static void note_error(const incload_error *error)
{
    note(incload_error_get_message(error));
    note(incload_error_get_sql(error));
}

static void note_report(const incload_report *report)
{
    note(incload_report_get_statements(report));
    note(incload_report_get_old_position(report));
    note(incload_report_get_new_position(report));
    note(incload_report_get_skipped_columns(report));
}

static void note_tables(database *db)
{
    list tables = database_list_tables(db);
    for (size_t i = 0; i < tables.count; i++) {
        note(list_join(rows_of_table(db, tables.items[i], NULL), "; "));
    }
}

static void expect_no_secret(void)
{
    EXPECT(said.count > 0);
    for (size_t i = 0; i < said.count; i++) {
        if (text_mentions(said.items[i], SECRET)) {
            fail("the password shows in: %.500s", said.items[i]);
        }
    }
}

static void add_keeper(fixture *f, const char *password)
{
    static const char in_postgres[] =
        "DO $$ BEGIN CREATE ROLE keeper LOGIN SUPERUSER;"
        " EXCEPTION WHEN duplicate_object THEN NULL; END $$;\nALTER ROLE keeper PASSWORD '#'";
    static const char in_mariadb[] =
        "DROP USER IF EXISTS keeper;\nCREATE USER keeper IDENTIFIED BY '#';\n"
        "GRANT ALL ON *.* TO keeper";
    database_run_with(f->source, f->route.source == &postgres ? in_postgres : in_mariadb,
                      text_replace(password, "'", "''"));
}

static const char *in_braces(const database *db, const char *password)
{
    return text_format("%s;Uid=keeper;Pwd={%s}", db->connection, text_replace(password, "}", "}}"));
}

static const char *in_a_dsn(const database *db, const char *password)
{
    list keys = text_split(db->connection, ";");
    list_add(&keys, "Uid=keeper");
    list_add(&keys, text_format("Pwd=%s", password));
    database_add_dsn(db, db->name, keys);
    return db->name;
}

static void refuse_to_connect(const char *connection)
{
    incload_db *db = NULL;
    note_error(expect_failure(incload_db_open(&db, connection, &last_error), ANY_FAILURE, ""));
}

static void load_in_every_way(fixture *f)
{
    incload_control_set_log(attach_control(f), INCLOAD_LEVEL_DEBUG, note_message, NULL);
    rows_insert(f->source, "items", "1,ant,@10:00");
    incload_pipeline_set_dry_run(f->pipeline, true);
    note_report(run_pipeline(f->pipeline));
    incload_pipeline_set_dry_run(f->pipeline, false);
    size_t before_the_run = said.count;
    load_copy(f);
    EXPECT(said.count > before_the_run);
    note_report(f->report);
    expect_text("the lane", incload_report_get_lane(f->report),
                f->route.target == &postgres && HAVE_LIBPQ ? "copy" : "odbc");
    rows_insert(f->source, "items", "2,bee,@10:01; 2,asp,@10:01");
    note_error(fixture_refuse(f, INCLOAD_ERROR_DATA, "key"));
}

/* The connections have to be made again, with a password that is no longer right. */
static void lose_the_login(fixture *f)
{
    add_keeper(f, "changed");
    database_end_other_sessions(f->source);
    for (int attempt = 0; attempt < 2; attempt++) {
        note_error(fixture_refuse(f, INCLOAD_ERROR_CONNECTION, ""));
    }
}

static void step_keep(fixture *f, const step *self)
{
    const char *(*const spell)(const database *, const char *) =
        self->number ? in_a_dsn : in_braces;
    const char *source = spell(f->source, self->text);
    const char *target = spell(f->target, self->text);
    add_keeper(f, self->text);
    f->source_db = open_db(source);
    f->target_db = open_db(target);
    load_in_every_way(f);
    lose_the_login(f);
    refuse_to_connect(source);
    note_tables(f->source);
    note_tables(f->target);
    expect_no_secret();
}

/* None of these reaches a driver. */
static void mistype_the_string(fixture *f)
{
    static const char *const strings[] = {
        "postgresql://me:" AROUND(":/@") "@localhost/shop",
        "postgresql://me:" AROUND("=;") "@localhost/shop?sslmode=require",
        "me/" SECRET "@shop",
        "Driver={No Such Driver;Uid=me;Pwd=" AROUND(" "),
        "Driver={No Such Driver;Uid=me;Pwd={" AROUND(";") "}",
        "Driver=No Such Driver,Uid=me,Pwd=" SECRET,
        "Driver=No Such Driver\nPassword = " SECRET,
        "DSN=nowhere PWD=" SECRET,
        "DSN=nowhere;PWD=" AROUND(";"),
    };
    (void)f;
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        refuse_to_connect(strings[i]);
    }
    expect_no_secret();
}

static void leave_out_a_semicolon(fixture *f)
{
    refuse_to_connect(text_format("%s Pwd=" SECRET, f->source->connection));
    refuse_to_connect(text_format("%s;Uid=keeper,Password=" SECRET, f->source->connection));
    expect_no_secret();
}

#define STAMPED .keyless = true, .key = "id", .cursor = "stamp"
#define IN_BRACES(password) STEP(step_keep, .text = (password))
#define IN_A_DSN(password) STEP(step_keep, .text = (password), .number = true)

static const scenario scenarios[] = {
    {"a password in braces", SERVERS, {STAMPED}, {IN_BRACES(AROUND(";='\"\\ {?$é%41+"))}},
    {"a password in a DSN", SERVERS, {STAMPED}, {IN_A_DSN(AROUND("='\"\\ ?$é"))}},
    {"a mistyped connection string", NO_DATABASE, DEFAULTS, {CALL(mistype_the_string)}},
    {"a password that runs into another value", SERVERS, DEFAULTS, {CALL(leave_out_a_semicolon)}},
};

void add_secret_tests(void)
{
    add_group((group){GROUP("secrets", scenarios)});
}
