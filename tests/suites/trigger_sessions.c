/* PostgreSQL's triggers run in the writer's session, with a search path of their own. */
#include "suites.h"

#include "support/changes.h"

/* The session is new, so its counters hold only this transaction. */
static void insert_without_a_scan(fixture *f)
{
    database *writer = database_join(f->source);
    database_run(
        writer,
        "BEGIN;\nSET LOCAL enable_seqscan = off;\nINSERT INTO items VALUES ('c', 'cat', '@now')");
    expect_query(writer, "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'items'",
                 "0");
    database_run(writer, "COMMIT");
}

static const scenario scenarios[] = {
    {"a nested write is looked up by its index, where the key's type is an extension's",
     EACH_ENGINE | FROM_POSTGRES,
     DEFAULTS,
     {
         IN_SOURCE("CREATE EXTENSION citext;\nALTER TABLE items ALTER id TYPE citext"),
         TARGET_TABLE("id TEXT PRIMARY KEY, name VARCHAR(20), stamp @STAMP", ""),
         PUT("a,ant; b,bee"),
         LOAD("a,ant; b,bee"),
         IN_SOURCE("CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
                   " UPDATE items SET name = upper(name) WHERE id = 'A';"
                   " UPDATE items SET id = 'B' WHERE id = 'b'; RETURN NULL; END $$;\n"
                   "CREATE TRIGGER shout AFTER INSERT ON items EXECUTE FUNCTION shout()"),
         CALL(insert_without_a_scan),
         LOAD("a,ANT; B,bee; c,cat"),
     }},
    {"a writer who is shown rounded numbers changes an array's last digit",
     EACH_ENGINE | FROM_POSTGRES,
     {.columns = "cell float8[], stamp @STAMP"},
     {
         PUT("1,{1}"),
         LOAD_COPY,
         IN_OTHER_SESSION(
             "SET extra_float_digits = 0;\nUPDATE items SET cell = '{1.0000000000000002}'"),
         LOAD_COPY,
         COUNTS("updated 1"),
     }},
};

void add_trigger_session_tests(void)
{
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("trigger sessions", scenarios)});
}
