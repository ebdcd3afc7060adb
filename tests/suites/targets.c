/* Targets that the user made, sources that gain columns, and the library's own columns. */
#include "suites.h"

#include "support/changes.h"

#define IN_THIS_RUN " BETWEEN '@now-600' AND '@now+600'"

static void add_45_text_columns(fixture *f)
{
    for (int i = 1; i <= 45; i++) {
        database_run(
            f->source,
            text_format("ALTER TABLE items ADD text_%d VARCHAR(50) DEFAULT '%050d'", i, i));
    }
}

/* The note is the target's own, so it shows that a row was not deleted and inserted again. */
#define BOSSES_CHANGE(action)                                                                      \
    TARGET_TABLE(                                                                                  \
        "id INTEGER PRIMARY KEY, boss INTEGER, note VARCHAR(9),"                                   \
        " FOREIGN KEY (boss) REFERENCES loaded (id)" action,                                       \
        "1,NULL,mine; 2,1,mine; 3,2,mine"),                                                        \
        INSERT("2,9; 3,2; 9,NULL"), LOAD("2,9,mine; 3,2,mine; 9,NULL,NULL"),                       \
        SOURCE_BECOMES("2,NULL; 3,2"), LOAD("2,NULL,mine; 3,2,mine")

#define CLASH_IS_REFUSED(resolution)                                                               \
    TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20) UNIQUE ON CONFLICT " resolution,        \
                 "1,ant; 2,bee"),                                                                  \
        INSERT("3,ant"), REFUSED(INCLOAD_ERROR_DATA, "name"), SOURCE_BECOMES("2,ant"),             \
        REFUSED(INCLOAD_ERROR_DATA, "name"), SOURCE_BECOMES("3,cat"), LOAD("1,ant; 2,bee; 3,cat")

static const scenario scenarios[] = {
    {"the user's table is used as it stands",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {.keyless = true},
     {
         TARGET_TABLE("note VARCHAR(9) DEFAULT 'new', name VARCHAR(50), id BIGINT PRIMARY KEY",
                      "mine,old,1; mine,kept,9"),
         INSERT("1,ant; 2,bee"),
         LOAD("mine,ant,1; new,bee,2; mine,kept,9"),
         SKIPPED(NULL),
     }},
    {"the user's table needs no index on the key",
     EACH_ENGINE | GENERIC,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER, name VARCHAR(20)", "1,old"),
         INSERT("1,ant; 2,bee"),
         LOAD_COPY,
         TARGET_KEY(""),
     }},
    {"a new key whose unique value is taken does not overwrite the row that has it",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20) UNIQUE", "1,ant"),
         INSERT("2,ant"),
         REFUSED(INCLOAD_ERROR_DATA, "name"),
     }},
    {"the user's triggers fire only for what happens",
     EACH_ENGINE | TO_MARIADB,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20)", "1,ant; 2,bee"),
         IN_TARGET("CREATE TABLE fired (id INTEGER, event CHAR(1))"),
         IN_TARGET("CREATE TRIGGER on_insert BEFORE INSERT ON loaded"
                   " FOR EACH ROW INSERT INTO fired VALUES (NEW.id, 'I')"),
         IN_TARGET("CREATE TRIGGER on_update BEFORE UPDATE ON loaded"
                   " FOR EACH ROW INSERT INTO fired VALUES (NEW.id, 'U')"),
         INSERT("1,ant; 2,bat; 3,cat"),
         LOAD_COPY,
         TARGET_SAYS("SELECT id, event FROM fired", "2,U; 3,I"),
     }},
    {"so do SQLite's",
     EACH_ENGINE | TO_SQLITE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20)", "1,ant; 2,bee"),
         IN_TARGET("CREATE TABLE fired (id INTEGER)"),
         IN_TARGET("CREATE TRIGGER on_insert BEFORE INSERT ON LOADED"
                   " BEGIN INSERT INTO fired VALUES (NEW.id); END"),
         INSERT("1,ant; 2,bat; 3,cat"),
         LOAD_COPY,
         TARGET_SAYS("SELECT id FROM fired", "3"),
     }},
    {"new, changed and unchanged rows are counted apart",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20)", "1,ant; 2,bee; 3,cat"),
         INSERT("1,ant; 2,Bee; 3,NULL; 4,dog; 5,eel; 6,fox"),
         LOAD_COPY,
         COUNTS("read 6, inserted 3, updated 2, unchanged 1"),
     }},
    {"columns that the user's table lacks are skipped, unless chosen",
     EACH_ENGINE | GENERIC,
     {.columns = "name VARCHAR(20), legs INTEGER, wings INTEGER"},
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(20)", ""),
         INSERT("1,ant,6,0"),
         LOAD("1,ant"),
         SKIPPED("legs, wings"),
         SWITCH_TO(.choose = "id,name,legs"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "legs"),
     }},
    {"the user's table must have the key",
     EACH_ENGINE,
     DEFAULTS,
     {
         TARGET_TABLE("code INTEGER, name VARCHAR(20)", ""),
         INSERT("1,ant"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "no column id"),
     }},
    {"a table that the library made gains the source's new column",
     ALL_PAIRS | GENERIC,
     DEFAULTS,
     {
         INSERT("1,ant; 2,bee"),
         LOAD_COPY,
         IN_SOURCE("ALTER TABLE items ADD legs INTEGER;\nUPDATE items SET legs = 6 WHERE id = 1"),
         LOAD("1,ant,6; 2,bee,NULL"),
         SKIPPED(NULL),
         COUNTS("updated 1"),
     }},
    {"a new column doubles nothing in append",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "id"},
     {
         INSERT("1,ant"),
         LOAD_COPY,
         IN_SOURCE("ALTER TABLE items ADD legs INTEGER"),
         INSERT("2,bee,6"),
         LOAD("1,ant,NULL; 2,bee,6"),
     }},
    {"a column that the source drops keeps its values",
     EACH_ENGINE,
     {.columns = "name VARCHAR(20), legs INTEGER"},
     {
         INSERT("1,ant,6"),
         LOAD_COPY,
         IN_SOURCE("ALTER TABLE items DROP COLUMN legs"),
         SOURCE_BECOMES("1,asp; 2,bee"),
         LOAD("1,asp,6; 2,bee,NULL"),
     }},
    {"control columns say when a row was written",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {.control = {[INCLOAD_COLUMN_INSERTED_AT] = "born", [INCLOAD_COLUMN_UPDATED_AT] = "touched"},
      .compare = "id,name"},
     {
         INSERT("1,ant; 2,bee"),
         LOAD("1,ant; 2,bee"),
         TARGET_SAYS("SELECT id FROM loaded WHERE born = touched AND born" IN_THIS_RUN, "1; 2"),
         IN_TARGET("UPDATE loaded SET born = '@01:00', touched = '@01:00'"),
         SOURCE_BECOMES("1,ant; 2,bat; 3,cat"),
         LOAD("1,ant; 2,bat; 3,cat"),
         TARGET_SAYS("SELECT id FROM loaded WHERE born" IN_THIS_RUN, "3"),
         TARGET_SAYS("SELECT id FROM loaded WHERE touched" IN_THIS_RUN, "2; 3"),
     }},
    {"control columns do not make appended rows differ",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND,
      .control = {[INCLOAD_COLUMN_INSERTED_AT] = "born"},
      .compare = "id"},
     {
         INSERT("1,ant"),
         LOAD("1"),
         IN_TARGET("UPDATE loaded SET born = '@01:00'"),
         INSERT("2,bee"),
         LOAD("1; 2"),
         TARGET_SAYS("SELECT id FROM loaded WHERE born" IN_THIS_RUN, "2"),
     }},
    {"a control column says where a row came from",
     EACH_ENGINE,
     {.control = {[INCLOAD_COLUMN_SOURCE] = "origin"}},
     {
         INSERT("1,ant"),
         LOAD("1,ant,items"),
         SOURCE_BECOMES("2,bee"),
         SWITCH_TO(.control = {[INCLOAD_COLUMN_SOURCE] = "origin"}, .name = "it's north"),
         LOAD("1,ant,items; 2,bee,'it''s north'"),
     }},
    {"a control column cannot take a source column's name",
     EACH_ENGINE | FROM_SQLITE,
     {.control = {[INCLOAD_COLUMN_SOURCE] = "name"}},
     {
         INSERT("1,ant"),
         REFUSED(INCLOAD_ERROR_USAGE, "name"),
     }},
    {"replace removes a row that others referred to",
     BOTH_DIALECTS,
     {.algorithm = INCLOAD_REPLACE, .columns = "boss INTEGER"},
     {
         BOSSES_CHANGE(""),
     }},
    {"replace sets off no cascade into the rows that stay",
     BOTH_DIALECTS,
     {.algorithm = INCLOAD_REPLACE, .columns = "boss INTEGER"},
     {
         BOSSES_CHANGE(" ON DELETE CASCADE"),
     }},
    {"a clash is refused where the table would replace a row",
     BOTH_DIALECTS | ONE_HANDLE | TO_SQLITE,
     DEFAULTS,
     {
         CLASH_IS_REFUSED("REPLACE"),
     }},
    {"a clash is refused where the table would ignore a row",
     BOTH_DIALECTS | ONE_HANDLE | TO_SQLITE,
     DEFAULTS,
     {
         CLASH_IS_REFUSED("IGNORE"),
     }},
    {"the user's table has a key of unlimited text",
     ALL_PAIRS | GENERIC | TO_MARIADB,
     {.definition = "code @TEXT, name VARCHAR(20)", .key = "code"},
     {
         TARGET_TABLE("code TEXT, name VARCHAR(20)", ""),
         INSERT("a,ant; b,bee"),
         LOAD_COPY,
         SOURCE_BECOMES("a,asp; b,bee; c,cat"),
         LOAD_COPY,
         LOAD_NOTHING,
     }},
    {"a table of 45 short text columns",
     ALL_PAIRS | NOT_FROM_MARIADB | TO_MARIADB,
     DEFAULTS,
     {
         INSERT("1,ant; 2,bee"),
         CALL(add_45_text_columns),
         LOAD_COPY,
         IN_SOURCE("UPDATE items SET text_45 = 'changed' WHERE id = 1"),
         LOAD_COPY,
         COUNTS("updated 1"),
     }},
};

void add_target_tests(void)
{
    add_group((group){GROUP("targets", scenarios)});
}
