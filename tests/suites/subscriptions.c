/* Publish and subscribe: windows, views, several subscribers, rights and the install script. */
#include "suites.h"

#include "support/administration.h"
#include "support/changes.h"
#include "support/shorthand.h"

#include <string.h>

static incload_subscription *subscriber(fixture *f, const char *name)
{
    return new_subscription(fixture_change_set(f), name);
}

/* The view has the subscriber's name. */
static incload_status activate(fixture *f, const char *name, const char *columns)
{
    incload_subscription *subscription = subscriber(f, name);
    incload_subscription_add_view(subscription, new_table(f->source_db, "items", columns), name);
    return incload_subscription_activate(subscription, &last_error);
}

static void step_activate(fixture *f, const step *self)
{
    expect_success(activate(f, self->text, self->detail));
}

static void step_activation_refused(fixture *f, const step *self)
{
    expect_failure(activate(f, "ann", self->text), INCLOAD_ERROR_NOT_FOUND, self->detail);
}

enum { EXTENDS, PURGES, DISCARDS, DROPS };

static void step_subscriber(fixture *f, const step *self)
{
    static incload_status (*const calls[])(incload_subscription *, incload_error **) = {
        [EXTENDS] = incload_subscription_extend,
        [PURGES] = incload_subscription_purge,
        [DISCARDS] = incload_subscription_discard,
        [DROPS] = incload_subscription_drop,
    };
    expect_success(calls[self->number](subscriber(f, self->text), &last_error));
}

static void step_window(fixture *f, const step *self)
{
    expect_changes(f->source, self->text, self->detail);
}

#define ACTIVATE(name) STEP(step_activate, .text = (name))
#define ACTIVATE_WITH(name, columns) STEP(step_activate, .text = (name), .detail = (columns))
#define CANNOT_ACTIVATE(columns, words)                                                            \
    STEP(step_activation_refused, .text = (columns), .detail = (words))
#define EXTEND(name) STEP(step_subscriber, .text = (name), .number = EXTENDS)
#define PURGE(name) STEP(step_subscriber, .text = (name), .number = PURGES)
#define DISCARD(name) STEP(step_subscriber, .text = (name), .number = DISCARDS)
#define DROP(name) STEP(step_subscriber, .text = (name), .number = DROPS)
#define WINDOW(name, changes) STEP(step_window, .text = (name), .detail = (changes))

/* Expect whether any table of the library's holds this text. */
static void step_kept(fixture *f, const step *self)
{
    list tables = database_list_tables(f->source);
    bool kept = false;
    for (size_t i = 0; i < tables.count; i++) {
        if (text_mentions(tables.items[i], "incload_")) {
            list rows = rows_of_table(f->source, tables.items[i], NULL);
            kept = kept || text_mentions(list_join(rows, ";"), self->text);
        }
    }
    if (kept != (bool)self->number) {
        fail("the change to %s is %s", self->text, kept ? "still kept" : "gone");
    }
}

#define KEPT(name) STEP(step_kept, .text = (name), .number = true)
#define GONE(name) STEP(step_kept, .text = (name), .number = false)

static void expect_the_oldest_changes(fixture *f)
{
    result status = read_status(fixture_change_set(f));
    EXPECT(status.cells.count == 2 * status.width);
    const char *ann = status.cells.items[2];
    const char *bob = status.cells.items[status.width + 2];
    EXPECT(strcmp(expand(f->source, "@now-600"), bob) < 0);
    EXPECT(strcmp(bob, ann) < 0);
    EXPECT(strcmp(ann, expand(f->source, "@now+600")) < 0);
}

static void move_the_source_east(fixture *f)
{
    if (f->route.source->set_time_zone) {
        database_run_with(f->source, f->route.source->set_time_zone,
                          f->route.source == &postgres ? "Asia/Tokyo" : "+09:00");
        f->writer = database_join_untouched(f->source);
    }
}

static void expect_the_writers_name(fixture *f)
{
    if (f->route.source == &sqlite) {
        database_run(f->source, "DELETE FROM items");
    } else {
        database_run(database_join(database_add_login(f->source, "clerk", "DELETE")),
                     "DELETE FROM items");
    }
    fixture_load(f);
    expect_query(f->target,
                 "SELECT substr(incload_user, 1, 5) FROM loaded WHERE incload_operation = 'D'",
                 f->route.source == &sqlite ? "NULL" : "clerk");
}

static void expect_only_chosen_columns(fixture *f)
{
    EXPECT(text_mentions(database_refusal(f->source, "SELECT v.stamp FROM bob v"), "stamp"));
    expect_query(f->source, "SELECT id FROM ann WHERE stamp IS NOT NULL", "1");
}

static void watch_two_tables(fixture *f)
{
    database_run(f->source, "CREATE TABLE parts (id INTEGER PRIMARY KEY, name VARCHAR(20))");
    incload_change_set *set = fixture_change_set(f);
    incload_change_set_add_table(set, new_table(f->source_db, "parts", NULL), INCLOAD_VALUES_NEW);
    expect_success(incload_change_set_publish(set, &last_error));
    incload_subscription *both = new_subscription(set, "ann");
    incload_subscription_add_view(both, new_table(f->source_db, "items", NULL), "ann");
    incload_subscription_add_view(both, new_table(f->source_db, "parts", NULL), "ann_parts");
    expect_success(incload_subscription_activate(both, &last_error));
}

static const scenario views[] = {
    {"a window holds still until it is extended or purged",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUBLISH,
         PUT("1,early"),
         ACTIVATE("ann"),
         PUT("2,bee"),
         WINDOW("ann", ""),
         EXTEND("ann"),
         RENAME(2, "bat"),
         WINDOW("ann", "2: I bee"),
         ACTIVATE("ann"),
         EXTEND("ann"),
         WINDOW("ann", "2: I bee, U bat"),
         REKEY(1, 9),
         PURGE("ann"),
         PURGE("ann"),
         WINDOW("ann", ""),
         EXTEND("ann"),
         WINDOW("ann", "1: D; 9: I early"),
         DISCARD("ann"),
         WINDOW("ann", ""),
         BACKLOG("ann,0"),
     }},
    {"a window holds whole transactions, across tables, in whatever order they commit",
     EACH_ENGINE | NOT_FROM_SQLITE,
     DEFAULTS,
     {
         PUBLISH,
         CALL(watch_two_tables),
         IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (1, 'late', NULL)"),
         IN_SOURCE("BEGIN;\nINSERT INTO items VALUES (2, 'never', NULL);\nROLLBACK"),
         IN_SOURCE("BEGIN;\nINSERT INTO items VALUES (3, 'cat', NULL);\n"
                   "INSERT INTO parts VALUES (3, 'paw');\nCOMMIT"),
         EXTEND("ann"),
         IN_OTHER_SESSION("INSERT INTO parts VALUES (1, 'late');\nCOMMIT"),
         WINDOW("ann", "3: I cat"),
         WINDOW("ann_parts", "3: I paw"),
         PURGE("ann"),
         BACKLOG("ann,2"),
         EXTEND("ann"),
         WINDOW("ann", "1: I late"),
         WINDOW("ann_parts", "1: I late"),
     }},
    {"rows go once every subscriber has purged them",
     EACH_ENGINE,
     DEFAULTS,
     {
         CALL(move_the_source_east),
         PUBLISH,
         ACTIVATE("bob"),
         ACTIVATE("ann"),
         IN_OTHER_SESSION("INSERT INTO items VALUES (1, 'zebra', NULL)"),
         EXTEND("ann"),
         PURGE("ann"),
         BACKLOG("ann,0; bob,1"),
         KEPT("zebra"),
         EXTEND("bob"),
         IN_OTHER_SESSION("INSERT INTO items VALUES (2, 'yak', NULL)"),
         BACKLOG("ann,1; bob,2"),
         CALL(expect_the_oldest_changes),
         WINDOW("bob", "1: I zebra"),
         PURGE("bob"),
         GONE("zebra"),
         EXTEND("ann"),
         PURGE("ann"),
         KEPT("yak"),
         DROP("bob"),
         GONE("yak"),
         BACKLOG("ann,0"),
     }},
    {"an update leaves the old row, and says what it changed",
     EACH_ENGINE,
     {.values = INCLOAD_VALUES_BOTH},
     {
         PUT("1,ant"),
         PUBLISH,
         ACTIVATE("ann"),
         RENAME(1, "asp"),
         RENAME(1, "asp"),
         IN_SOURCE("UPDATE items SET name = 'ape', stamp = NULL"),
         REMOVE(1),
         EXTEND("ann"),
         WINDOW("ann", "1: O ant, U asp, O asp, U ape, D"),
         SOURCE_SAYS("SELECT name, incload_changed FROM ann WHERE incload_operation = 'U'",
                     "asp,name; ape,'name,stamp'"),
         SOURCE_SAYS("SELECT name FROM ann WHERE incload_operation = 'D'", "ape"),
     }},
    {"each subscriber picks its columns",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUBLISH,
         ACTIVATE("ann"),
         ACTIVATE_WITH("bob", "id,name"),
         PUT("1,ant"),
         EXTEND("ann"),
         EXTEND("bob"),
         WINDOW("bob", "1: I ant"),
         CALL(expect_only_chosen_columns),
     }},
    {"only what is published can be subscribed to",
     EACH_ENGINE,
     {.published = "name"},
     {CANNOT_ACTIVATE(NULL, "shop"), PUBLISH, CANNOT_ACTIVATE("id,stamp", "stamp"), BACKLOG("")}},
    /* MariaDB's TRUNCATE fires no trigger; only a pipeline, which counts the rows, notices it. */
    {"a view shows a truncation",
     EACH_ENGINE | FROM_POSTGRES,
     DEFAULTS,
     {
         PUT("1,ant"),
         PUBLISH,
         ACTIVATE("ann"),
         IN_SOURCE("TRUNCATE items"),
         EXTEND("ann"),
         SOURCE_SAYS("SELECT count(*) FROM ann WHERE incload_operation IN ('T', 'R')", "1"),
     }},
    {"dropping leaves nothing",
     EACH_ENGINE,
     DEFAULTS,
     {
         NOTE_OBJECTS,
         DROP_SET,
         PUBLISH,
         ACTIVATE("ann"),
         PUT("1,ant"),
         LOAD_COPY,
         EXTEND("ann"),
         DROP_SET,
         NOTHING_ADDED,
         REKEY(1, 9),
         PUBLISH,
         NOTE_OBJECTS,
         ACTIVATE("ann"),
         DROP("ann"),
         NOTHING_ADDED,
     }},
};

static void publish_in_a_second_set_and_drop_it(fixture *f)
{
    incload_change_set *set = new_change_set(f->source_db, "Odd 'Set' 订");
    incload_change_set_add_table(set, new_table(f->source_db, "items", NULL), INCLOAD_VALUES_BOTH);
    expect_success(incload_change_set_publish(set, &last_error));
    incload_subscription *odd = new_subscription(set, "it's \"odd\"?");
    incload_subscription_add_view(odd, new_table(f->source_db, "items", NULL), "\"Odd View\"");
    expect_success(incload_subscription_activate(odd, &last_error));
    database_run(f->source, "UPDATE items SET name = 'asp'");
    expect_success(incload_subscription_extend(odd, &last_error));
    expect_changes(f->source, "\"Odd View\"", "1: O ant, U asp");
    expect_success(incload_change_set_drop(set, &last_error));
}

static void keep_the_set_in_the_annex(fixture *f)
{
    database_run(f->source, "CREATE SCHEMA @ANNEX");
    fixture_connect(f);
    incload_db_set_state_schema(f->source_db, expand(f->source, "@ANNEX"));
    incload_change_set *set = fixture_change_set(f);
    incload_change_set_add_table(set, new_table(f->source_db, "items", NULL), INCLOAD_VALUES_NEW);
    expect_success(incload_change_set_publish(set, &last_error));
    expect_query(f->source, f->route.source->list_tables, "items");
}

static void read_as(fixture *f, const database *login)
{
    f->source_connection = login->connection;
    fixture_restart(f);
}

static void publish_by_script(fixture *f, incload_change_set *set)
{
    note_objects(f);
    char *owned = NULL;
    expect_success(incload_change_set_get_sql(&owned, set, &last_error));
    const char *script = text_format("%s", owned);
    incload_string_free(owned);
    expect_the_noted_objects(f);
    database_run_script(f->source, script);
}

static void run_the_install_script(fixture *f)
{
    publish_by_script(f, fixture_publication(f, &f->settings));
}

static void step_subscribe_with_select_only(fixture *f, const step *self)
{
    const database *login = database_add_login(f->source, "subscriber", "SELECT");
    incload_change_set *set = fixture_publication(f, &f->settings);
    incload_change_set_add_role(set, database_role_of(f->source, "subscriber"));
    if (self->number) {
        publish_by_script(f, set);
    } else {
        expect_success(incload_change_set_publish(set, &last_error));
    }
    read_as(f, login);
    EXPECT(text_mentions(database_refusal(database_join(login), "DELETE FROM items"), "denied"));
}

static void read_as_a_stranger(fixture *f)
{
    read_as(f, database_add_login(f->source, "stranger", "SELECT"));
}

#define BY_SCRIPT true
#define SUBSCRIBE_WITH_SELECT_ONLY(by_script)                                                      \
    STEP(step_subscribe_with_select_only, .number = (by_script))
#define SLOW AUDIT_TRAIL, .feed = "slow", .into = "slow"

static const scenario pipelines[] = {
    {"two subscribers at different speeds each get everything",
     EACH_ENGINE,
     {SLOW},
     {
         PUT("1,ant"),
         TRAIL("1: S ant"),
         GO_ON_WITH(.algorithm = INCLOAD_UPSERT),
         LOAD_COPY,
         RENAME(1, "zebra"),
         LOAD_COPY,
         REKEY(1, 9),
         LOAD_COPY,
         BACKLOG("feed,0; slow,3"),
         GO_ON_WITH(SLOW),
         TRAIL("1: S ant, U zebra, D; 9: I zebra"),
         BACKLOG("feed,0; slow,0"),
         GONE("zebra"),
     }},
    {"each table of a subscription keeps its own place",
     EACH_ENGINE,
     {.table = "parts", .into = "other"},
     {
         IN_SOURCE("CREATE TABLE parts (id INTEGER PRIMARY KEY, name VARCHAR(20))"),
         LOAD(""),
         IN_SOURCE("INSERT INTO parts VALUES (7, 'paw')"),
         GO_ON_WITH(.algorithm = INCLOAD_UPSERT),
         LOAD(""),
         PUT("1,ant"),
         LOAD("1,ant"),
         BACKLOG("feed,1"),
         GO_ON_WITH(.table = "parts", .into = "other"),
         LOAD("7,paw"),
     }},
    {"a first load misses no transaction that was open",
     SERVERS,
     {AUDIT_TRAIL},
     {
         PUBLISH,
         IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (1, 'late', NULL)"),
         PUT("2,bee"),
         TRAIL("2: S bee"),
         IN_OTHER_SESSION("COMMIT"),
         TRAIL("1: I late; 2: S bee"),
     }},
    {"a failed run keeps its window, which can be discarded",
     EACH_ENGINE,
     DEFAULTS,
     {
         PICKY_TARGET,
         PUT("1,ant"),
         LOAD_COPY,
         PUT("2,bad; 3,skipped"),
         REFUSED(ANY_FAILURE, "picky"),
         BACKLOG("feed,2"),
         PUT("4,dog"),
         DISCARD("feed"),
         LOAD("1,ant; 4,dog"),
     }},
    {"a purge by someone else loses the position",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, REKEY(1, 9), EXTEND("feed"), PURGE("feed"), POSITION_LOST,
      POSITION_LOST, REFRESH, LOAD("9,ant"), PUT("2,bee"), LOAD_COPY}},
    {"so does a second pipeline that runs apart on the same subscription",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, REKEY(1, 9), GO_ON_WITH(.into = "other"), LOAD("9,ant"),
      GO_ON_WITH(.algorithm = INCLOAD_UPSERT), POSITION_LOST}},
    {"so does a dropped subscription",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, DROP("feed"), REKEY(1, 9), POSITION_LOST, ACTIVATE("feed"),
      POSITION_LOST, REFRESH, LOAD("9,ant")}},
    {"so does a set that is dropped and published again",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant"), LOAD_COPY, DROP_SET, REKEY(1, 9), PUBLISH, POSITION_LOST, REFRESH,
      LOAD("9,ant")}},
    {"an unpublished set or table is not found",
     EACH_ENGINE,
     {.unpublished = true},
     {
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "shop"),
         PUBLISH,
         IN_SOURCE("CREATE TABLE parts (id INTEGER PRIMARY KEY)"),
         GO_ON_WITH(.table = "parts", .unpublished = true),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "parts"),
     }},
    {"only published columns are loaded, and only their changes recorded",
     EACH_ENGINE,
     {.published = "name"},
     {
         PUT("1,ant"),
         LOAD("1,ant"),
         SKIPPED("stamp"),
         TARGET_SAYS("SELECT * FROM loaded", "1,ant"),
         IN_SOURCE("UPDATE items SET stamp = NULL"),
         BACKLOG("feed,0"),
         RENAME(1, "asp"),
         BACKLOG("feed,1"),
         LOAD("1,asp"),
     }},
    {"old values feed only append",
     EACH_ENGINE,
     {.values = INCLOAD_VALUES_OLD},
     {
         PUT("1,ant"),
         REFUSED(INCLOAD_ERROR_USAGE, ""),
         GO_ON_WITH(AUDIT_TRAIL),
         TRAIL("1: S ant"),
         RENAME(1, "asp"),
         PUT("2,bee"),
         TRAIL("1: S ant, O ant; 2: I bee"),
     }},
    {"another key than the table's needs both values",
     EACH_ENGINE,
     {.key = "name"},
     {
         PUT("1,ant; 2,bee"),
         REFUSED(INCLOAD_ERROR_USAGE, ""),
         GO_ON_WITH(.key = "name", .values = INCLOAD_VALUES_BOTH),
         PUBLISH,
         LOAD_COPY,
         RENAME(1, "asp"),
         REKEY(2, 9),
         LOAD("1,asp; 9,bee"),
     }},
    {"a trail can say who made a change, and to which columns",
     EACH_ENGINE,
     {AUDIT_TRAIL, .choose = "id,name,incload_user,incload_changed=columns_changed"},
     {
         PUT("1,ant"),
         FOLLOWS,
         RENAME(1, "asp"),
         CALL(expect_the_writers_name),
         TARGET_SAYS("SELECT columns_changed FROM loaded WHERE incload_operation = 'U'", "name"),
     }},
    {"a second set on the table, with odd names, comes and goes",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {PUT("1,ant"), FOLLOWS, NOTE_OBJECTS, CALL(publish_in_a_second_set_and_drop_it), NOTHING_ADDED,
      REMOVE(1), TRAIL("1: S ant, U asp, D")}},
    {"the set lies in the state schema",
     SERVERS,
     {.unpublished = true},
     {CALL(keep_the_set_in_the_annex), PUT("1,ant"), LOAD_COPY, REKEY(1, 9), LOAD("9,ant")}},
    {"a subscriber needs only SELECT on the table",
     SERVERS,
     {.unpublished = true},
     {
         SUBSCRIBE_WITH_SELECT_ONLY(!BY_SCRIPT),
         PUT("1,ant"),
         LOAD_COPY,
         REKEY(1, 9),
         LOAD("9,ant"),
         BACKLOG("feed,0"),
         IN_SOURCE("TRUNCATE items"),
         PUT("2,bee"),
         LOAD("2,bee"),
         UNINSTALL,
         BACKLOG(""),
     }},
    {"a role that the set does not know is refused",
     SERVERS,
     DEFAULTS,
     {PUBLISH, CALL(read_as_a_stranger), PUT("1,ant"), REFUSED(ANY_FAILURE, "")}},
    {"the install script runs in the engine's own client",
     EACH_ENGINE,
     {AUDIT_TRAIL, .unpublished = true,
      .columns = "name VARCHAR(20), \"订单; it's \\:x $$\" INTEGER, stamp @STAMP"},
     {
         CALL(run_the_install_script),
         PUT("1,ant,7"),
         TRAIL("1: S ant"),
         RENAME(1, "asp"),
         CALL(run_the_install_script),
         PUBLISH,
         REKEY(1, 9),
         TRAIL("1: S ant, U asp, D; 9: I asp"),
         TARGET_SAYS("SELECT \"订单; it's \\:x $$\" FROM loaded WHERE id = 9", "7"),
     }},
    {"the install script has the subscriber's grants",
     SERVERS,
     {.unpublished = true},
     {SUBSCRIBE_WITH_SELECT_ONLY(BY_SCRIPT), PUT("1,ant"), LOAD_COPY, REKEY(1, 9), LOAD("9,ant")}},
};

void add_subscription_tests(void)
{
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("views", views)});
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("subscribers", pipelines)});
}
