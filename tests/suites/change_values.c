/* Values and names pass through triggers, images and the log unchanged. */
#include "suites.h"

#include "support/changes.h"

/* Each row passes as an insert, and then as an update from NULL. */
static void step_passes(fixture *f, const step *self)
{
    list columns = text_split(f->settings.compare, ",");
    list emptied = {0};
    list restored = {0};
    for (size_t i = 1; i < columns.count; i++) {
        list_add(&emptied, text_format("%s = NULL", columns.items[i]));
        list_add(&restored, text_replace("# = (SELECT # FROM kept WHERE kept.id = items.id)", "#",
                                         columns.items[i]));
    }
    load_copy(f);
    step_put(f, self);
    step_load(f, self);
    database_run(f->source, text_format("CREATE TABLE kept AS SELECT * FROM items;\n"
                                        "UPDATE items SET %s",
                                        list_join(emptied, ", ")));
    load_copy(f);
    database_run(f->source, text_format("UPDATE items SET %s", list_join(restored, ", ")));
    step_load(f, self);
    load_nothing(f);
}

static void write_a_long_value(fixture *f)
{
    const char *megabyte = f->route.source == &sqlite
                               ? "replace(hex(zeroblob(100000)), '00', 'ab\\cdé订')"
                               : "repeat('ab\\cdé订', 100000)";
    database_run(f->source, text_format("UPDATE items SET cell = %s WHERE id = 2", megabyte));
}

static void write_in_an_unusual_session(fixture *f)
{
    database *writer = database_join(f->source);
    database_run(writer, f->route.source->unusual_session);
    database_run(writer,
                 "INSERT INTO items SELECT id + 1, a, b, c, d, stamp FROM items;\n"
                 "DELETE FROM items WHERE id = 1");
}

#define PASSES(rows) STEP(step_passes, .text = (rows))
#define CELLS(definitions, names) .columns = definitions ", stamp @STAMP", .compare = "id," names
#define SET(assignment) IN_SOURCE("UPDATE items SET " assignment), LOAD_COPY

static const scenario values[] = {
    {"numbers, bytes and times",
     ALL_PAIRS,
     {CELLS(
         "a DECIMAL(12,6), b BIGINT, c DOUBLE PRECISION, d @BLOB, e @STAMP, f DATE, g TIME(6), h BOOLEAN",
         "a,b,c,d,e,f,g,h")},
     {
         PASSES(
             "1,0.004321,9223372036854775807,0.30000000000000004,0x00ff5c0a2722,9999-12-31 23:59:59.999999,2020-02-29,23:59:59.000001,1;"
             "2,-999999.999999,-9223372036854775808,-1.7976931348623157e+308,0x,1000-01-01 00:00:00,1000-01-01,00:00:00,0"),
     }},
    {"text that looks like syntax",
     EACH_ENGINE | PLAIN_ODBC,
     {CELLS("cell VARCHAR(12)", "cell")},
     {
         PASSES("1,''; 2,NULL; 3,'NULL'; 4,\\N; 5,a\tb; 6,a\nb\r\nc; 7,back\\slash\\; 8,'it''s';"
                "9,\"quoted\"; 10,'{a,b}'; 11,' padded '; 12,?; 13,\\.; 14,😀订单é; 15,null"),
     }},
    {"PostgreSQL's own types",
     ALL_PAIRS | FROM_POSTGRES,
     {CELLS("a JSON, b TEXT[], c UUID, d JSONB, e DECIMAL(40,10), f TIMESTAMPTZ, g POINT",
            "a,b,c,d,e,f,g")},
     {
         PASSES(
             "1,'{\"b\":1,  \"a\":[2]}','{\"a b\",NULL,c}',a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,{\"a\": 1},123456789012345678901234567890.0123456789,2020-10-25 00:30:00,'(1,2)';"
             "2,null,{},NULL,null,-0.0000000001,NULL,NULL"),
     }},
    {"infinities and years outside the usual",
     EACH_ENGINE | FROM_POSTGRES,
     {CELLS("a DOUBLE PRECISION, b NUMERIC, c TIMESTAMP, d DATE", "a,b,c,d")},
     {PASSES("1,nan,NaN,infinity,-infinity; 2,-inf,0.1,12345-01-01 00:00:00,0044-03-15 BC")}},
    {"MariaDB's own types",
     EACH_ENGINE | FROM_MARIADB,
     {CELLS(
         "a BIGINT UNSIGNED, b DECIMAL(40,10), c ENUM('small','large'), d SET('a','b'), e FLOAT, f DATETIME, g TIME, h BIT(12)",
         "a,b,c,d,e,f,g,h")},
     {
         PASSES(
             "1,18446744073709551615,123456789012345678901234567890.0123456789,large,'a,b',16777216,0000-00-00 00:00:00,-838:59:59,NULL"),
         SET("h = 2049"),
     }},
    {"values that belie their declared type",
     EACH_ENGINE | FROM_SQLITE,
     {CELLS("cell INTEGER", "cell")},
     {PASSES("1,abc; 2,12abc; 3,1.5; 4,0x00ff; 5,7")}},
    {"the smallest change is a change",
     EACH_ENGINE,
     {CELLS("a VARCHAR(9), b VARCHAR(9), c DOUBLE PRECISION, d FLOAT4", "a,b,c,d")},
     {
         PUT("1,e,NULL,0.3,16777216"),
         LOAD_COPY,
         SET("a = 'E'"),
         SET("a = 'É'"),
         SET("a = 'É '"),
         SET("b = ''"),
         SET("a = '', b = 'É '"),
         SET("a = b, b = NULL"),
         SET("c = 0.30000000000000004"),
         SET("d = 16777218"),
     }},
    {"a long value changes at its very end",
     EACH_ENGINE,
     {CELLS("cell @TEXT", "cell")},
     {PUT("1,short; 2,short"), LOAD_COPY, CALL(write_a_long_value), LOAD_COPY,
      SET("cell = cell || '.'")}},
    {"the writer's session settings change no value",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {CELLS("a @ZONED, b DOUBLE PRECISION, c VARCHAR(9), d @BLOB", "a,b,c,d")},
     {
         PUT("1,@10:00.000001,0.30000000000000004,订\\单,0x00ff"),
         LOAD_COPY,
         CALL(write_in_an_unusual_session),
         LOAD("2,@10:00.000001,0.30000000000000004,订\\单,0x00ff"),
     }},
    {"text with a NUL stays whole",
     EACH_ENGINE | NOT_FROM_POSTGRES,
     DEFAULTS,
     {
         IN_SOURCE("INSERT INTO items VALUES (1, 'a' || char(0) || 'b', '@now')"),
         CALL(fixture_load),
         IN_SOURCE("UPDATE items SET name = 'a' || char(0) || 'c'"),
         CALL(fixture_load),
         TARGET_SAYS("SELECT hex(name) FROM loaded", "610063"),
     }},
    {"a value that does not fit is refused, with its column and key",
     EACH_ENGINE | NOT_TO_SQLITE,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, name VARCHAR(3), stamp @STAMP", ""),
         PUT("1,ant"),
         LOAD_COPY,
         PUT("4711,antelope"),
         REFUSED(INCLOAD_ERROR_DATA, "name|4711"),
     }},
    {"a key of text, a decimal and a time",
     EACH_ENGINE,
     {.definition =
          "name VARCHAR(9), code VARCHAR(9), price DECIMAL(8,3), born @STAMP, stamp @STAMP, PRIMARY KEY (born, code, price)"},
     {
         PUT("ant,'a,b',0.125,@10:00.000001; bee,'a,b',0.125,@10:00.000002; cat,'it''s',1,@10:00"),
         LOAD_COPY,
         IN_SOURCE("DELETE FROM items WHERE name = 'ant'"),
         LOAD_COPY,
         SET("code = upper(code)"),
         SET("code = code || ' '"),
         SET("price = price + 1"),
     }},
};

#define ODD_TABLE "\"Odd 'Name' 订\""
#define SIXTY_LETTERS "abcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghij"
#define CREATE(table)                                                                              \
    IN_SOURCE("CREATE TABLE " table                                                                \
              " (id INTEGER PRIMARY KEY, name VARCHAR(9), stamp @STAMP);\n"                        \
              "INSERT INTO " table " VALUES (1, 'ant', '@now')")
#define MOVE_KEY(table, id) IN_SOURCE("UPDATE " table " SET id = " #id)

static const scenario names[] = {
    {"odd column names",
     EACH_ENGINE,
     {.definition =
          "\"myId\" INTEGER PRIMARY KEY, \"select\" INTEGER, \"a\"\"b\" INTEGER, \"why?\" INTEGER, \"it's\" INTEGER, \"$$ #%s\" INTEGER, \"a\\b\" INTEGER, \"new\" INTEGER, \"old\" INTEGER, t INTEGER, \"订单\" @STAMP",
      .cursor = "订单"},
     {
         PUT("1,2,3,4,5,6,7,8,9,10; 2,2,3,4,5,6,7,8,9,10"),
         LOAD_COPY,
         PUT("3,3,4,5,6,7,8,9,10,11"),
         IN_SOURCE("DELETE FROM items WHERE \"myId\" = 1"),
         SET("\"a\"\"b\" = 0, \"new\" = NULL"),
         SET("\"myId\" = \"myId\" + 10"),
     }},
    {"a quoted table name",
     EACH_ENGINE,
     {.table = ODD_TABLE},
     {CREATE(ODD_TABLE), LOAD("1,ant"), MOVE_KEY(ODD_TABLE, 9), LOAD("9,ant")}},
    {"long table names that differ at the end",
     EACH_ENGINE,
     {.table = SIXTY_LETTERS "_01"},
     {
         CREATE(SIXTY_LETTERS "_01"),
         CREATE(SIXTY_LETTERS "_02"),
         LOAD("1,ant"),
         GO_ON_WITH(.table = SIXTY_LETTERS "_02", .feed = "other", .into = "other"),
         LOAD("1,ant"),
         MOVE_KEY(SIXTY_LETTERS "_01", 8),
         MOVE_KEY(SIXTY_LETTERS "_02", 9),
         LOAD("9,ant"),
         GO_ON_WITH(.table = SIXTY_LETTERS "_01"),
         LOAD("8,ant"),
     }},
    {"a table in another schema, with a namesake",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {.table = "@ANNEX.items"},
     {
         IN_SOURCE("CREATE SCHEMA @ANNEX"),
         CREATE("@ANNEX.items"),
         LOAD("1,ant"),
         PUT("7,namesake"),
         MOVE_KEY("@ANNEX.items", 9),
         LOAD("9,ant"),
     }},
};

void add_change_value_tests(void)
{
    add_group_by(BY_CHANGES, (group){GROUP("change values", values)});
    add_group_by(BY_CHANGES, (group){GROUP("change names", names)});
}
