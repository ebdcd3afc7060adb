/* A value arrives unchanged, or the run fails naming the column and the key. */
#include "suites.h"

#include <stdlib.h>

#define EVERY_WAY (ALL_LANES | GENERIC)

/* The rows must survive a first load, be recognised as unchanged, and survive a later merge. */
static void step_arrives(fixture *f, const step *self)
{
    expect_table(f->source, "items", NULL, self->text);
    step_load(f, self);
    load_nothing(f);
    if (f->settings.algorithm == INCLOAD_APPEND) {
        database_run(f->source, "INSERT INTO items SELECT * FROM items");
        load_copy(f);
        return;
    }
    database_run(f->source,
                 "CREATE TABLE kept AS SELECT * FROM items;\nUPDATE items SET cell = NULL");
    load_copy(f);
    database_run(f->source, "DELETE FROM items;\nINSERT INTO items SELECT * FROM kept");
    step_load(f, self);
}

static void expect_same_types(fixture *f)
{
    const char *query = f->route.source->list_columns;
    expect_rows("the types", rows_of_query(f->target, text_replace(query, "#", "loaded")),
                rows_of_query(f->source, text_replace(query, "#", "items")));
}

static void need_json_kept_as_written(fixture *f)
{
    if (f->route.source == &mysql) {
        skip("MySQL does not keep JSON as it was written");
    }
}

static void use_the_c_locale(fixture *f)
{
    (void)f;
    EXPECT(setenv("LANG", "C", 1) == 0);
    EXPECT(setenv("LC_ALL", "C", 1) == 0);
}

/* More text than any driver expects, among enough short rows to fill a block. */
static void add_a_long_value(fixture *f)
{
    const char *five_megabytes = f->route.source == &sqlite
                                     ? "replace(hex(zeroblob(500000)), '00', 'ab\\cdé订')"
                                     : "repeat('ab\\cdé订', 500000)";
    database_run(f->source,
                 text_format("UPDATE items SET cell = %s WHERE id = 700", five_megabytes));
}

#define ARRIVES(rows) STEP(step_arrives, .text = (rows))
#define CARRIES(rows) INSERT(rows), ARRIVES(rows)
#define SAME_TYPES CALL(expect_same_types)

static const scenario exact[] = {
    {"small decimals",
     EVERY_WAY,
     {.columns = "cell DECIMAL(12,6)"},
     {
         CARRIES("1,0.004321; 2,-999999.999999; 3,0; 4,NULL"),
     }},
    {"a decimal of 40 digits",
     EVERY_WAY | NOT_FROM_SQLITE,
     {.columns = "cell DECIMAL(40,10)"},
     {
         CARRIES("1,123456789012345678901234567890.0123456789; 2,-0.0000000001"),
     }},
    {"the largest unsigned integer",
     EVERY_WAY | FROM_MARIADB,
     {.columns = "cell BIGINT UNSIGNED"},
     {
         CARRIES("1,18446744073709551615; 2,18446744073709551614; 3,0"),
     }},
    {"the ends of 64 bits",
     ALL_PAIRS | GENERIC,
     {.columns = "cell BIGINT"},
     {
         CARRIES("1,9223372036854775807; 2,-9223372036854775808; 3,9007199254740993"),
     }},
    {"doubles",
     EVERY_WAY,
     {.columns = "cell DOUBLE PRECISION"},
     {
         CARRIES("1,0.30000000000000004; 2,0.3; 3,-1.7976931348623157e+308; 4,1e-07"),
     }},
    {"text that looks like syntax",
     EVERY_WAY,
     {.columns = "cell VARCHAR(40)"},
     {
         CARRIES("1,''; 2,NULL; 3,'NULL'; 4,\\N; 5,a\tb; 6,a\nb\r\nc; 7,back\\slash\\; 8,'it''s';"
                 "9,\"quoted\"; 10,'{a,b}'; 11,' padded '; 12,?; 13,\\.; 14,'X''4142'''"),
     }},
    {"four wide characters in a column of four",
     EVERY_WAY,
     {.columns = "cell VARCHAR(4)"},
     {
         CALL(use_the_c_locale),
         CARRIES("1,😀😁😂🤣; 2,订单编号; 3,éßøñ"),
     }},
    {"bytes",
     EVERY_WAY,
     {.columns = "cell @BLOB"},
     {CARRIES("1,0x00ff5c0a2722; 2,0x; 3,NULL; 4,0x4142")}},
    {"dates and times",
     ALL_PAIRS | GENERIC,
     {.columns = "cell @STAMP, day DATE, clock TIME(6)"},
     {
         CARRIES("1,1000-01-01 00:00:00,1000-01-01,00:00:00; 2,NULL,NULL,NULL;"
                 "3,9999-12-31 23:59:59.999999,2020-02-29,23:59:59.000001"),
     }},
    {"booleans", ALL_PAIRS, {.columns = "cell BOOLEAN"}, {CARRIES("1,1; 2,0; 3,NULL")}},
    {"arrays, uuid and json of PostgreSQL",
     ALL_LANES | FROM_POSTGRES,
     {.columns = "cell JSON, tags TEXT[], token UUID, doc JSONB"},
     {
         CARRIES(
             "1,'{\"b\":1,  \"a\":[2]}','{\"a b\",NULL,c}',a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,{\"a\": 1}; 2,null,{},NULL,[]"),
     }},
    {"uuid, json, enum, set and bits of MariaDB",
     ALL_PAIRS | FROM_MARIADB,
     {.columns =
          "cell JSON, token @UUID, size ENUM('small','large'), tags SET('a','b'), flags BIT(12) DEFAULT 2049"},
     {
         IN_SOURCE("INSERT INTO items (id, cell, token, size, tags) VALUES"
                   " (1, '{\"a\":  1}', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'large', 'a,b')"),
         CALL(need_json_kept_as_written),
         ARRIVES("1,{\"a\":  1},a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11,large,'a,b',2049"),
     }},
    {"json in MySQL's spelling, with enum, set and bits",
     ALL_PAIRS | GENERIC | FROM_MARIADB,
     {.columns =
          "cell JSON, size ENUM('small','large'), tags SET('a','b'), flags BIT(12) DEFAULT 2049"},
     {
         IN_SOURCE("INSERT INTO items (id, cell, size, tags) VALUES"
                   " (1, '{\"a\": \"é😀\"}', 'large', 'a,b'), (2, 'null', NULL, '')"),
         ARRIVES("1,{\"a\": \"é😀\"},large,'a,b',2049; 2,null,NULL,'',2049"),
     }},
    {"infinities and years outside the usual",
     EACH_ENGINE | PLAIN_ODBC | FROM_POSTGRES,
     {.columns = "cell DOUBLE PRECISION, amount NUMERIC, stamp TIMESTAMP, day DATE"},
     {
         CARRIES("1,nan,NaN,infinity,-infinity; 2,-inf,0.1,12345-01-01 00:00:00,0044-03-15 BC"),
     }},
    {"zero dates and long times",
     EACH_ENGINE | PLAIN_ODBC | FROM_MARIADB,
     {.columns = "cell DATETIME, span TIME"},
     {
         CARRIES("1,0000-00-00 00:00:00,-838:59:59; 2,@10:00,25:00:00"),
     }},
    {"values that belie their declared type",
     EACH_ENGINE | PLAIN_ODBC | FROM_SQLITE,
     {.columns = "cell INTEGER"},
     {
         CARRIES("1,abc; 2,12abc; 3,1.5; 4,0x00ff; 5,7"),
     }},
};

static const scenario others[] = {
    {"one value of 5 MB among short ones",
     ALL_PAIRS | PLAIN_ODBC | GENERIC,
     {.columns = "cell @TEXT"},
     {
         FILL(1500, "n, 'short'"),
         CALL(add_a_long_value),
         CALL(load_in_bounded_memory),
         CALL(expect_copy_of_items),
     }},
    {"a float keeps all its digits",
     ALL_PAIRS | NOT_FROM_SQLITE,
     {.columns = "cell FLOAT4"},
     {
         INSERT("1,16777216; 2,0.1; 3,1.2345678"),
         LOAD_COPY,
         LOAD_NOTHING,
     }},
    {"PostgreSQL's types stay what they are",
     EACH_ENGINE | PLAIN_ODBC | ONE_HANDLE | FROM_POSTGRES,
     {.columns =
          "a INTEGER[], b UUID, c JSON, d JSONB, e NUMERIC(12,6), f TIMESTAMPTZ, g CHAR(3), h VARCHAR(7), i INTERVAL, j REAL, k BOOLEAN, l BYTEA, m SMALLINT"},
     {
         LOAD(""),
         SAME_TYPES,
     }},
    {"MariaDB's types stay what they are",
     EACH_ENGINE | PLAIN_ODBC | ONE_HANDLE | FROM_MARIADB,
     {.columns =
          "a BIGINT UNSIGNED, b @UUID, c JSON, d DECIMAL(12,6), e DATETIME(3), f VARCHAR(7), g FLOAT, h LONGBLOB, i SMALLINT"},
     {
         LOAD(""),
         SAME_TYPES,
     }},
    {"a query's times keep their fractions, and its bits their width",
     EACH_ENGINE | PLAIN_ODBC | GENERIC | FROM_MARIADB,
     {.columns = "cell DATETIME(6), span TIME(3), flags BIT(12) DEFAULT 2049",
      .query = "SELECT * FROM items",
      .key = "id"},
     {
         IN_SOURCE(
             "INSERT INTO items (id, cell, span) VALUES (1, '@10:00.000001', '10:00:00.125')"),
         LOAD_COPY,
     }},
    {"an enum of PostgreSQL arrives as its labels",
     ALL_PAIRS | FROM_POSTGRES,
     DEFAULTS,
     {
         IN_SOURCE("CREATE TYPE size AS ENUM ('small', 'large'); ALTER TABLE items ADD size size"),
         INSERT("1,a,large"),
         LOAD("1,a,large"),
         SOURCE_BECOMES("1,a,small"),
         LOAD("1,a,small"),
     }},
    {"the two instants of a repeated hour stay apart",
     ALL_PAIRS | FROM_POSTGRES,
     {.columns = "cell TIMESTAMPTZ"},
     {
         IN_SOURCE("ALTER DATABASE @DATABASE SET TimeZone = 'Europe/Berlin'"),
         INSERT("1,2020-10-25 02:30:00+02; 2,2020-10-25 02:30:00+01"),
         LOAD("1,2020-10-25 00:30:00; 2,2020-10-25 01:30:00"),
     }},
    {"a key of 0 is not renumbered",
     EACH_ENGINE | TO_MARIADB,
     DEFAULTS,
     {
         TARGET_TABLE("id INTEGER AUTO_INCREMENT PRIMARY KEY, name VARCHAR(20)", ""),
         INSERT("0,zero"),
         LOAD("0,zero"),
     }},
    {"text with a NUL stays whole",
     ALL_PAIRS | NOT_FROM_POSTGRES | NOT_TO_POSTGRES,
     DEFAULTS,
     {
         IN_SOURCE("INSERT INTO items VALUES (1, 'a' || char(0) || 'b')"),
         CALL(fixture_load),
         TARGET_SAYS("SELECT hex(name) FROM loaded", "610062"),
     }},
    {"text with a NUL is refused by PostgreSQL",
     ACROSS_ENGINES | TO_POSTGRES,
     DEFAULTS,
     {
         INSERT("1,fine"),
         IN_SOURCE("INSERT INTO items VALUES (4711, 'a' || char(0) || 'b')"),
         REFUSED(INCLOAD_ERROR_DATA, "name|4711"),
     }},
    {"a zero date is refused by PostgreSQL",
     ACROSS_ENGINES | TO_POSTGRES,
     {.columns = "born DATE"},
     {
         INSERT("1,2020-01-01"),
         LOAD_COPY,
         INSERT("4711,0000-00-00"),
         REFUSED(INCLOAD_ERROR_DATA, "born|4711"),
     }},
    {"NaN is refused where it cannot be kept",
     ACROSS_ENGINES | FROM_POSTGRES | TO_MARIADB,
     {.columns = "ratio DOUBLE PRECISION"},
     {
         INSERT("1,0.5; 4711,NaN"),
         REFUSED(INCLOAD_ERROR_DATA, "ratio|4711"),
     }},
    {"text in SQLite's integer column is refused elsewhere",
     ACROSS_ENGINES | FROM_SQLITE,
     {.columns = "amount INTEGER"},
     {
         INSERT("1,7; 4711,12abc"),
         REFUSED(INCLOAD_ERROR_DATA, "amount|4711"),
         SOURCE_BECOMES("4711,1.5"),
         REFUSED(INCLOAD_ERROR_DATA, "amount|4711"),
     }},
};

/* SQLite stores any value in any column, so none of its columns is narrow. */
#define INTO_NARROW (ALL_PAIRS | ONE_HANDLE | NOT_TO_SQLITE)
#define HOLDS_ONLY(type, fitting, unfitting)                                                       \
    TARGET_TABLE("id INTEGER PRIMARY KEY, cell " type, ""), INSERT("1," fitting),                  \
        LOAD("1," fitting), INSERT("4711," unfitting), REFUSED(INCLOAD_ERROR_DATA, "cell|4711")

static const scenario narrow[] = {
    {"text is not cut",
     INTO_NARROW | GENERIC,
     {.columns = "cell VARCHAR(20)"},
     {HOLDS_ONLY("VARCHAR(3)", "订单号", "abcd")}},
    {"spaces are not cut",
     INTO_NARROW,
     {.columns = "cell VARCHAR(20)"},
     {HOLDS_ONLY("VARCHAR(3)", "'ab '", "'abc  '")}},
    {"a decimal is not rounded",
     INTO_NARROW | GENERIC,
     {.columns = "cell DECIMAL(12,6)"},
     {HOLDS_ONLY("DECIMAL(8,2)", "1.25", "0.004321")}},
    {"a decimal does not become an integer",
     INTO_NARROW,
     {.columns = "cell DECIMAL(12,6)"},
     {HOLDS_ONLY("INTEGER", "3", "3.5")}},
    {"an integer is not clamped",
     INTO_NARROW,
     {.columns = "cell BIGINT"},
     {HOLDS_ONLY("SMALLINT", "32767", "32768")}},
    {"a double does not become a float",
     INTO_NARROW,
     {.columns = "cell DOUBLE PRECISION"},
     {HOLDS_ONLY("FLOAT4", "0.5", "0.30000000000000004")}},
    {"a fraction of a second is not dropped",
     INTO_NARROW,
     {.columns = "cell @STAMP"},
     {HOLDS_ONLY("TIMESTAMP(3) NULL", "@10:00.123", "@10:00.1234")}},
    {"a time of day is not dropped",
     INTO_NARROW,
     {.columns = "cell @STAMP"},
     {
         TARGET_TABLE("id INTEGER PRIMARY KEY, cell DATE", ""),
         INSERT("4711,@10:00"),
         REFUSED(INCLOAD_ERROR_DATA, "cell|4711"),
     }},
    {"a long decimal does not become SQLite's double",
     ACROSS_ENGINES | TO_SQLITE,
     {.columns = "cell DECIMAL(40,10)"},
     {
         HOLDS_ONLY("NUMERIC(40,10)", "1.25", "123456789012345678901234567890.0123456789"),
     }},
    {"a label does not change its case",
     ALL_PAIRS | GENERIC | ONE_HANDLE | TO_MARIADB,
     {.columns = "cell VARCHAR(20)"},
     {
         HOLDS_ONLY("ENUM('a', 'b')", "a", "A"),
     }},
    {"a number does not pick a label",
     ALL_PAIRS | GENERIC | ONE_HANDLE | TO_MARIADB,
     {.columns = "cell VARCHAR(20)"},
     {
         HOLDS_ONLY("ENUM('a', 'b')", "b", "2"),
     }},
    {"a set is not reordered",
     ALL_PAIRS | GENERIC | ONE_HANDLE | TO_MARIADB,
     {.columns = "cell VARCHAR(20)"},
     {
         HOLDS_ONLY("SET('x', 'y')", "'x,y'", "'y,x'"),
     }},
    {"a year gains no century",
     ALL_PAIRS | GENERIC | ONE_HANDLE | TO_MARIADB,
     {.columns = "cell INTEGER"},
     {
         HOLDS_ONLY("YEAR", "2020", "20"),
     }},
};

void add_value_tests(void)
{
    add_group((group){GROUP("values, upsert", exact)});
    add_group((group){GROUP("values, append", exact), .vary = as_keyless_append,
                      .without = ACROSS_ENGINES | PLAIN_ODBC | GENERIC | ONE_HANDLE});
    add_group((group){GROUP("values", others)});
    add_group((group){GROUP("narrow targets", narrow)});
}
