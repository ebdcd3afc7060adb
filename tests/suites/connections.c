/* Opening, adopting and sharing connections, and the statements that a host runs on them. */
#include "suites.h"

#include <incload/odbc.h>
#include <sqlext.h>

#include <unistd.h>

static const incload_error *expect_no_connection(const char *connection, const char *words)
{
    /* Any pointer but NULL will do, to see that the failure clears it. */
    incload_db *db = allocate(1);
    const incload_error *error = expect_failure(incload_db_open(&db, connection, &last_error),
                                                INCLOAD_ERROR_CONNECTION, words);
    EXPECT(db == NULL);
    return error;
}

static void give_a_wrong_password(fixture *f)
{
    const incload_error *error = expect_no_connection(
        text_format("%s;Pwd=not-the-secret", f->source->connection), "password");
    EXPECT(!text_mentions(incload_error_get_message(error), "not-the-secret"));
    EXPECT(incload_error_get_step(error) == INCLOAD_STEP_NONE);
    EXPECT(incload_error_get_sql(error) == NULL);
}

static void name_what_does_not_exist(fixture *f)
{
    (void)f;
    expect_no_connection("Driver=No Such Driver", "No Such Driver");
    expect_no_connection("incload_no_such_dsn", "incload_no_such_dsn");
}

static void use_files_that_do_not_exist(fixture *f)
{
    const char *mistyped = temporary_path("mistyped");
    f->source_connection = text_format("Driver=SQLite3;Database=%s", mistyped);
    fixture_refuse(f, ANY_FAILURE, "mistyped");
    EXPECT(access(mistyped, F_OK) != 0);

    database fresh = *f->target;
    fresh.connection = text_format("Driver=SQLite3;Database=%s", temporary_path("fresh"));
    f->source_connection = f->source->connection;
    fixture_restart(f);
    f->target_db = open_db(fresh.connection);
    run_pipeline(fixture_pipeline(f));
    expect_copy(database_join(&fresh), "loaded", f->source, "items");
}

static void connect_by_dsn(fixture *f)
{
    database_add_dsn(f->source, "incload_from", text_split(f->source->connection, ";"));
    database_add_dsn(f->target, "incload_to", text_split(f->target->connection, ";"));
    f->source_db = open_db("incload_from");
    f->target_db = open_db("DSN=incload_to");
}

/* Each of these would corrupt text, or keep a failed run's rows, if the library let it stand. */
static void connect_with_harmful_settings(fixture *f)
{
    const char *harmful = "NoTXN=1";
    if (f->route.source == &postgres) {
        harmful = "LFConversion=1;Protocol=7.4-1";
    } else if (f->route.source == &mariadb) {
        harmful = "CHARSET=latin1";
        database_run(f->source, "SET GLOBAL sql_mode = 'EMPTY_STRING_IS_NULL'");
    } else if (f->route.source == &mysql) {
        harmful = "CHARSET=latin1;PREFETCH=1;NO_TRANSACTIONS=1";
        database_run(f->source, "SET GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES'");
    }
    f->source_db = open_db(text_format("%s;%s", f->source->connection, harmful));
    f->target_db = open_db(text_format("%s;%s", f->target->connection, harmful));
}

static void collect_row(void *context, size_t count, const char *const *names,
                        const char *const *values)
{
    for (size_t i = 0; i < count; i++) {
        list_add(context, text_format("%s=%s", names[i], values[i] ? values[i] : "(null)"));
    }
}

static void run_the_hosts_statements(fixture *f)
{
    fixture_connect(f);
    incload_db *db = f->source_db;
    expect_success(incload_db_execute(
        db, "INSERT INTO items VALUES (1, '订单'), (2, NULL), (3, '')", &last_error));
    expect_success(incload_db_execute(db, "DELETE FROM items WHERE id = 9", &last_error));
    expect_table(f->source, "items", NULL, "1,订单; 2,NULL; 3,''");

    const incload_error *error = expect_failure(
        incload_db_execute(db, "DELETE FROM nowhere", &last_error), ANY_FAILURE, "nowhere");
    expect_text("the statement", incload_error_get_sql(error), "DELETE FROM nowhere");

    list cells = {0};
    expect_failure(incload_db_query(db, "SELECT * FROM nowhere", collect_row, &cells, &last_error),
                   ANY_FAILURE, "nowhere");
    expect_success(incload_db_query(db, "SELECT id, name AS label FROM items ORDER BY id",
                                    collect_row, &cells, &last_error));
    expect_text("the result", list_join(cells, " "),
                "id=1 label=订单 id=2 label=(null) id=3 label=");
}

static void free_the_connections_first(fixture *f)
{
    expect_success(incload_db_open(&f->source_db, f->source->connection, &last_error));
    expect_success(incload_db_open(&f->target_db, f->target->connection, &last_error));
    incload_pipeline *pipeline = fixture_pipeline(f);
    incload_db_free(f->source_db);
    incload_db_free(f->target_db);
    expect_success(incload_pipeline_run(pipeline, NULL, NULL));
}

static void set_autocommit(database *host, bool enabled)
{
    SQLPOINTER value = enabled ? (SQLPOINTER)SQL_AUTOCOMMIT_ON : (SQLPOINTER)SQL_AUTOCOMMIT_OFF;
    EXPECT(SQL_SUCCEEDED(SQLSetConnectAttr(host->handle, SQL_ATTR_AUTOCOMMIT, value, 0)));
}

static list session_of(database *host)
{
    SQLUINTEGER autocommit = 0;
    EXPECT(
        SQL_SUCCEEDED(SQLGetConnectAttr(host->handle, SQL_ATTR_AUTOCOMMIT, &autocommit, 0, NULL)));
    list session = rows_of_query(host, host->engine->describe_session);
    list_add(&session, autocommit == SQL_AUTOCOMMIT_ON ? "autocommit" : "manual commit");
    EXPECT(SQL_SUCCEEDED(SQLEndTran(SQL_HANDLE_DBC, host->handle, SQL_COMMIT)));
    return session;
}

static database *unusual_host(const database *db, bool autocommit)
{
    database *host = database_join_untouched(db);
    database_run(host, db->engine->unusual_session);
    set_autocommit(host, autocommit);
    return host;
}

static void step_hand_back(fixture *f, const step *self)
{
    database *source = unusual_host(f->source, self->number);
    database *target = unusual_host(f->target, self->number);
    list source_before = session_of(source);
    list target_before = session_of(target);
    f->source_db = adopt_db(source);
    f->target_db = adopt_db(target);

    rows_insert(f->source, "items", "1,😀\\,@10:00.5");
    load_copy(f);
    expect_text("the lane", incload_report_get_lane(f->report), "odbc");
    expect_rows("the source's session", session_of(source), source_before);
    expect_rows("the target's session", session_of(target), target_before);

    rows_insert(f->source, "items", "1,twice,@10:00.5");
    fixture_refuse(f, INCLOAD_ERROR_DATA, "key");
    expect_rows("the source's session after a failure", session_of(source), source_before);
    expect_rows("the target's session after a failure", session_of(target), target_before);
}

static void outlive_the_wrapper(fixture *f)
{
    incload_db *db = NULL;
    expect_success(incload_db_adopt(&db, f->source->handle, &last_error));
    incload_db_free(db);
    expect_query(f->source, "SELECT name FROM items", "ant");
    expect_failure(incload_db_adopt(&db, NULL, &last_error), INCLOAD_ERROR_USAGE, "");
}

static void leave_a_transaction_open(fixture *f)
{
    database *host = database_join_untouched(f->target);
    f->target_db = adopt_db(host);
    set_autocommit(host, false);
    database_run(host, "INSERT INTO notes VALUES (1)");
    fixture_refuse(f, INCLOAD_ERROR_USAGE, "transaction");

    /* The host's work was neither rolled back nor committed. */
    expect_query(host, "SELECT n FROM notes", "1");
    EXPECT(SQL_SUCCEEDED(SQLEndTran(SQL_HANDLE_DBC, host->handle, SQL_ROLLBACK)));
    expect_query(f->target, "SELECT n FROM notes", "");
    set_autocommit(host, true);
}

static void adopt_a_handle_that_converts_line_ends(fixture *f)
{
    database converting = *f->source;
    converting.connection = text_format("%s;LFConversion=1", f->source->connection);
    database *host = database_join_untouched(&converting);
    incload_db *db = NULL;
    expect_failure(incload_db_adopt(&db, host->handle, &last_error), INCLOAD_ERROR_UNSUPPORTED,
                   "LFConversion");
    EXPECT(db == NULL);
}

static void use_the_unicode_driver_of_mysql(fixture *f)
{
    if (!text_mentions(f->source->connection, "libmyodbc")) {
        skip("the connection string does not name the library of MySQL's Connector/ODBC");
    }
    incload_db *db = NULL;
    const char *connection = text_replace(f->source->connection, "a.so;", "w.so;");
    expect_failure(incload_db_open(&db, connection, &last_error), INCLOAD_ERROR_UNSUPPORTED,
                   "ANSI");
}

#define HAND_BACK(autocommit) STEP(step_hand_back, .number = (autocommit))
#define FOR_A_HOST                                                                                 \
    .keyless = true, .key = "id", .cursor = "stamp", .columns = "name VARCHAR(20), stamp @ZONED"

static const scenario scenarios[] = {
    {"a wrong password", EACH_ENGINE | NOT_FROM_SQLITE, DEFAULTS, {CALL(give_a_wrong_password)}},
    {"an unknown driver or DSN", NO_DATABASE, DEFAULTS, {CALL(name_what_does_not_exist)}},
    {"a missing file is made when written, and not when read",
     EACH_ENGINE | FROM_SQLITE,
     DEFAULTS,
     {INSERT("1,ant"), CALL(use_files_that_do_not_exist)}},
    {"by DSN",
     EACH_ENGINE,
     DEFAULTS,
     {CALL(connect_by_dsn), INSERT("1,ant"), LOAD_COPY, INSERT("2,bee"), LOAD_COPY}},
    {"harmful settings are overridden",
     PLAIN_ODBC,
     {.keyless = true, .key = "id"},
     {
         CALL(connect_with_harmful_settings),
         INSERT("1,😀\n; 2,''"),
         LOAD_COPY,
         INSERT("3,a; 4711,a; 4711,b"),
         REFUSED(INCLOAD_ERROR_DATA, "4711"),
     }},
    {"the host's own statements and queries",
     EACH_ENGINE | ADOPTED,
     DEFAULTS,
     {CALL(run_the_hosts_statements)}},
    {"a pipeline keeps its connections alive",
     EACH_ENGINE,
     DEFAULTS,
     {INSERT("1,ant"), CALL(free_the_connections_first), TARGET_HOLDS("1,ant")}},
    {"adopted handles come back as they were", EACH_ENGINE, {FOR_A_HOST}, {HAND_BACK(true)}},
    {"adopted handles stay in manual commit",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {FOR_A_HOST},
     {HAND_BACK(false)}},
    {"an adopted handle stays connected",
     EACH_ENGINE,
     DEFAULTS,
     {INSERT("1,ant"), CALL(outlive_the_wrapper)}},
    {"an adopted handle with an open transaction is refused",
     EACH_ENGINE,
     DEFAULTS,
     {
         IN_TARGET("CREATE TABLE notes (n INTEGER)"),
         INSERT("1,ant"),
         CALL(leave_a_transaction_open),
         LOAD_COPY,
     }},
    {"an adopted handle that converts line ends is refused",
     EACH_ENGINE | FROM_POSTGRES,
     DEFAULTS,
     {CALL(adopt_a_handle_that_converts_line_ends)}},
    {"MySQL's Unicode driver is refused",
     EACH_ENGINE | ONLY_WITH_MYSQL,
     DEFAULTS,
     {CALL(use_the_unicode_driver_of_mysql)}},
};

void add_connection_tests(void)
{
    add_group((group){GROUP("connections", scenarios)});
}
