/* DDL that leaves the columns' names as they were, but changes values, types, keys or the table. */
#include "suites.h"

#include "support/changes.h"

#define ON_POSTGRES (EACH_ENGINE | FROM_POSTGRES)
#define START PUT("1,ant; 2,bee"), LOAD_COPY
#define NAMES_FROM_AN_ENUM                                                                         \
    IN_SOURCE(                                                                                     \
        "CREATE TYPE animal AS ENUM ('ant', 'bee');\n"                                             \
        "ALTER TABLE items ALTER name TYPE animal USING name::animal"),                            \
        TARGET_TABLE("id INTEGER PRIMARY KEY, name TEXT, stamp @STAMP", "")
#define NAMES_OF_TYPE(type)                                                                        \
    IN_SOURCE(                                                                                     \
        "CREATE TYPE animal AS ENUM ('ant', 'bee');\n"                                             \
        "CREATE TYPE pet AS (kind animal);\nCREATE DOMAIN pets AS pet[];\n"                        \
        "ALTER TABLE items ALTER name TYPE " type " USING NULL"),                                  \
        TARGET_TABLE("id INTEGER PRIMARY KEY, name TEXT, stamp @STAMP", "")

/* The stamps are old, so that an image does not find the new values by itself. */
#define START_LONG_AGO INSERT("1,ant," LONG_AGO "; 2,bee," LONG_AGO), LOAD("1,ant; 2,bee")
#define NO_RELOAD LOAD_NOTHING, COUNTS("read 0")
#define REMAKE_NAMES                                                                               \
    IN_SOURCE("ALTER TABLE items DROP name;\nALTER TABLE items ADD name VARCHAR(20) DEFAULT 'new'")

static const scenario values[] = {
    {"a column is dropped and added again",
     SERVERS,
     {.columns = "stamp @STAMP, name VARCHAR(20)"},
     {
         INSERT("1," LONG_AGO ",ant"),
         LOAD_COPY,
         REMAKE_NAMES,
         LOAD("1,new"),
         IN_SOURCE("INSERT INTO items VALUES (2, '@now', 'bee')"),
         LOAD("1,new; 2,bee"),
         IN_SOURCE("UPDATE items SET stamp = '" LONG_AGO "'"),
         REMAKE_NAMES,
         LOAD("1,new; 2,new"),
         NO_RELOAD,
     }},
    {"a column is rewritten to the type that it had",
     ON_POSTGRES,
     DEFAULTS,
     {START_LONG_AGO, IN_SOURCE("ALTER TABLE items ALTER name TYPE VARCHAR(20) USING upper(name)"),
      LOAD("1,ANT; 2,BEE"), NO_RELOAD}},
    {"an enum's value is renamed",
     ON_POSTGRES,
     DEFAULTS,
     {NAMES_FROM_AN_ENUM, START_LONG_AGO,
      IN_SOURCE("ALTER TYPE animal RENAME VALUE 'ant' TO 'asp'"), LOAD("1,asp; 2,bee"), NO_RELOAD}},
    {"a value is renamed in an enum that lies deep in another type",
     ON_POSTGRES,
     DEFAULTS,
     {NAMES_OF_TYPE("pets"), INSERT("1,{(ant)}," LONG_AGO), LOAD("1,{(ant)}"),
      IN_SOURCE("ALTER TYPE animal RENAME VALUE 'ant' TO 'asp'"), LOAD("1,{(asp)}"), NO_RELOAD}},
    {"a composite type gains an attribute, and loses one",
     ON_POSTGRES,
     DEFAULTS,
     {
         NAMES_OF_TYPE("pet"),
         INSERT("1,(ant)," LONG_AGO),
         LOAD("1,(ant)"),
         IN_SOURCE("ALTER TYPE pet ADD ATTRIBUTE legs INTEGER"),
         FOLLOWS,
         IN_SOURCE("ALTER TYPE pet DROP ATTRIBUTE kind"),
         LOAD("1,()"),
         NO_RELOAD,
     }},
    {"what changes no loaded value brings no reload",
     ON_POSTGRES,
     {.choose = "id,name,stamp"},
     {
         NAMES_FROM_AN_ENUM,
         START_LONG_AGO,
         IN_SOURCE("ALTER TYPE animal ADD VALUE 'cat' BEFORE 'ant'"),
         NO_RELOAD,
         IN_SOURCE("VACUUM FULL items"),
         NO_RELOAD,
         IN_SOURCE("ALTER TABLE items ADD extra INTEGER DEFAULT 5"),
         NO_RELOAD,
         IN_SOURCE("INSERT INTO items VALUES (3, 'cat', '@now')"),
         LOAD("1,ant; 2,bee; 3,cat"),
     }},
};

static void key_by_name(fixture *f)
{
    database_run(f->source,
                 f->route.source == &postgres
                     ? "ALTER TABLE items DROP CONSTRAINT items_pkey, ADD PRIMARY KEY (name)"
                     : "ALTER TABLE items DROP PRIMARY KEY, ADD PRIMARY KEY (name)");
}

static void step_narrow_cell(fixture *f, const step *self)
{
    const char *change = text_format("ALTER TABLE items %s", f->route.source->retype_cell);
    if (f->route.source == &postgres) {
        change = "ALTER TABLE items ALTER cell TYPE # USING cell::#";
    }
    database_run_with(f->source, change, self->text);
}

static void publish_and_drop_a_set_called_items(fixture *f)
{
    database_run(f->source, "CREATE TABLE parts (id INTEGER PRIMARY KEY)");
    note_objects(f);
    incload_change_set *set = new_change_set(f->source_db, "items");
    incload_change_set_add_table(set, new_table(f->source_db, "parts", NULL), INCLOAD_VALUES_NEW);
    expect_success(incload_change_set_publish(set, &last_error));
    expect_success(incload_change_set_drop(set, &last_error));
    expect_the_noted_objects(f);
}

#define NARROW_CELL(type) STEP(step_narrow_cell, .text = (type))
#define RECORD_AND_MEND(misfit)                                                                    \
    PUT("1,ant,1"), FOLLOWS, PUT("2,bee," misfit "; 3,cat,33"),                                    \
        IN_SOURCE("UPDATE items SET cell = '22' WHERE id = 2")
#define RECORDED(rows)                                                                             \
    TARGET_SAYS(                                                                                   \
        "SELECT incload_operation, id, cell FROM loaded WHERE incload_operation IN ('I', 'U')",    \
        rows)
#define ONLY_THE_MISFIT_IS_LOST(rows)                                                              \
    PUBLISH, REFUSED(INCLOAD_ERROR_STATE, "cell|refresh"), REFRESH, FOLLOWS, RECORDED(rows),       \
        LOAD_NOTHING
#define CELLS(type) .columns = "name VARCHAR(20), cell " type ", stamp @STAMP"
#define WITH_UNLOADED_COLUMNS AUDIT_TRAIL, .choose = "id,name"
#define EVERY_CHANGE_IS_RECORDED                                                                   \
    FOLLOWS, IN_SOURCE("INSERT INTO items (id, name, stamp) VALUES (1, 'ant', '@now')"),           \
        RENAME(1, "asp"), REMOVE(1), TRAIL("1: I ant, U asp, D")

static const scenario published[] = {
    {"the primary key is changed",
     SERVERS,
     {.columns = "name VARCHAR(20) NOT NULL, stamp @STAMP"},
     {
         START,
         CALL(key_by_name),
         GO_ON_WITH(.into = "other"),
         REFUSED(INCLOAD_ERROR_STATE, "key|republish"),
         PUBLISH,
         LOAD_COPY,
         RENAME(1, "asp"),
         LOAD("1,asp; 2,bee"),
     }},
    {"the table is renamed, and a new one takes its name",
     EACH_ENGINE,
     DEFAULTS,
     {
         START,
         IN_SOURCE(
             "ALTER TABLE items RENAME TO old_items;\n"
             "CREATE TABLE items (id INTEGER NOT NULL PRIMARY KEY, name VARCHAR(20), stamp @STAMP)"),
         PUT("2,bat"),
         PUBLISH,
         LOAD("2,bat"),
         IN_SOURCE(
             "INSERT INTO old_items VALUES (7, 'stray', '@now');\nDELETE FROM old_items WHERE id = 2"),
         PUT("3,cat"),
         LOAD("2,bat; 3,cat"),
     }},
    {"a recorded word does not fit a column that became a number",
     SERVERS,
     {CELLS("VARCHAR(20)"), AUDIT_TRAIL},
     {RECORD_AND_MEND("n/a"), NARROW_CELL("INTEGER"), ONLY_THE_MISFIT_IS_LOST("I,3,33; U,2,22")}},
    {"a recorded text does not fit a column that became shorter",
     SERVERS,
     {CELLS("VARCHAR(20)"), AUDIT_TRAIL},
     {RECORD_AND_MEND("too long"), NARROW_CELL("VARCHAR(3)"),
      ONLY_THE_MISFIT_IS_LOST("I,3,33; U,2,22")}},
    {"a recorded number would be rounded",
     SERVERS,
     {CELLS("DECIMAL(9,2)"), AUDIT_TRAIL},
     {RECORD_AND_MEND("1.25"), NARROW_CELL("DECIMAL(9,1)"),
      ONLY_THE_MISFIT_IS_LOST("I,3,33.00; U,2,22.00")}},
    {"recorded numbers that fit their new type are all kept",
     SERVERS,
     {CELLS("DECIMAL(9,2)"), AUDIT_TRAIL},
     {RECORD_AND_MEND("7"), NARROW_CELL("INTEGER"), PUBLISH, FOLLOWS,
      RECORDED("I,2,7.00; I,3,33.00; U,2,22.00")}},
    {"a misfit does not stop a pipeline that wants only the last state",
     SERVERS,
     {CELLS("VARCHAR(20)")},
     {RECORD_AND_MEND("too long"), NARROW_CELL("VARCHAR(3)"), PUBLISH, FOLLOWS,
      TARGET_SAYS("SELECT id, cell FROM loaded", "1,1; 2,22; 3,33")}},
    {"a finer number is not recorded rounded before the republish",
     SERVERS,
     {CELLS("INTEGER"), AUDIT_TRAIL},
     {PUT("1,ant,1"), FOLLOWS, WIDEN_CELL("DECIMAL(9,2)"), PUT("2,bee,0.25; 3,cat,33"), PUBLISH,
      FOLLOWS, RECORDED("I,3,33.00")}},
    {"nor is a code taken for a number",
     SERVERS,
     {CELLS("INTEGER"), AUDIT_TRAIL},
     {PUT("1,ant,1"), FOLLOWS, WIDEN_CELL("VARCHAR(9)"), PUT("2,bee,007"), PUBLISH, FOLLOWS,
      RECORDED("")}},
    {"nor is a finer time cut",
     SERVERS,
     {CELLS("TIME(0)"), AUDIT_TRAIL},
     {PUT("1,ant,NULL"), FOLLOWS, WIDEN_CELL("TIME(3)"), PUT("2,bee,10:00:00.25; 3,cat,NULL"),
      PUBLISH, FOLLOWS, RECORDED("I,3,NULL")}},
    {"recorded documents are kept, although their new type respells them",
     ON_POSTGRES,
     {CELLS("JSON"), AUDIT_TRAIL},
     {PUT("1,ant,1"), FOLLOWS, PUT("2,bee,1e1"), NARROW_CELL("JSONB"), PUBLISH, FOLLOWS,
      RECORDED("I,2,10")}},
    {"odd values of PostgreSQL's are not taken for a new type",
     ON_POSTGRES,
     {WITH_UNLOADED_COLUMNS},
     {IN_SOURCE(
          "CREATE DOMAIN day AS date;\n"
          "ALTER TABLE items ADD a day DEFAULT 'infinity', ADD b real DEFAULT 0.1,"
          " ADD c numeric DEFAULT 'NaN', ADD d money DEFAULT 1.5, ADD e char(5) DEFAULT 'a ',"
          " ADD f numeric(5,2)[] DEFAULT '{1.5}', ADD g timestamptz(2) DEFAULT now(),"
          " ADD h time(1) DEFAULT '24:00', ADD i bit(3) DEFAULT '101', ADD j float8 DEFAULT 'NaN'"),
      EVERY_CHANGE_IS_RECORDED}},
    {"odd values of MariaDB's are not taken for a new type",
     EACH_ENGINE | FROM_MARIADB,
     {WITH_UNLOADED_COLUMNS},
     {IN_SOURCE(
          "ALTER TABLE items ADD a date DEFAULT '9999-12-31', ADD b float DEFAULT 0.1,"
          " ADD c float(7,2) DEFAULT 1.1, ADD d bit(64) DEFAULT 18446744073709551615,"
          " ADD e bigint unsigned DEFAULT 18446744073709551615, ADD f year DEFAULT 2020,"
          " ADD g decimal(65,30) DEFAULT -0.123456789012345678901234567891,"
          " ADD h time(2) DEFAULT '-800:00:00.25', ADD i char(5) DEFAULT 'a ',"
          " ADD j timestamp(5) DEFAULT '2020-01-01 10:00:59.99999', ADD k binary(3) DEFAULT 'a',"
          " ADD l int(5) zerofill DEFAULT 7, ADD m bool DEFAULT 5, ADD n varchar(2) DEFAULT 'é '"),
      EVERY_CHANGE_IS_RECORDED}},
    {"another set, which is called like the table, is dropped",
     EACH_ENGINE,
     DEFAULTS,
     {START, RENAME(1, "asp"), CALL(publish_and_drop_a_set_called_items), REMOVE(2),
      LOAD("1,asp")}},
};

void add_redefinition_tests(void)
{
    add_group_by(BY_CHANGES, (group){GROUP("redefinitions", values)});
    add_group_by(BY_SUBSCRIPTION, (group){GROUP("redefinitions", published)});
}
