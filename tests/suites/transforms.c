/* Expressions, constants, and callbacks that change, drop and reject rows. */
#include "suites.h"

#include "support/changes.h"
#include "support/queue.h"
#include "support/story.h"

/* The columns are those of the target: code, quantity, price and total. */
static void compute_totals(void *context, incload_block *block)
{
    (void)context;
    size_t total = incload_block_find_column(block, "total");
    for (size_t row = 0; row < incload_block_get_row_count(block); row++) {
        int64_t code =
            incload_block_get_integer(block, row, incload_block_find_column(block, "code"));
        int64_t quantity = incload_block_get_integer(block, row, 1);
        incload_block_set_integer(block, row, 0, code + 100);
        incload_block_set_double(block, row, total,
                                 (double)quantity * incload_block_get_double(block, row, 2));
        if (quantity == 0) {
            incload_block_set_text(block, row, 2, NULL, 0);
        }
    }
}

static void add_totals(fixture *f)
{
    incload_pipeline_set_transform(f->pipeline, compute_totals, NULL);
}

typedef struct writing {
    const char *column;
    list values;
} writing;

static void write_in_turn(void *context, incload_block *block)
{
    const writing *asked = context;
    size_t column = incload_block_find_column(block, asked->column);
    for (size_t row = 0; row < incload_block_get_row_count(block); row++) {
        for (size_t i = 0; i < asked->values.count; i++) {
            incload_block_set_text(block, row, column, asked->values.items[i], INCLOAD_TERMINATED);
        }
    }
}

static void step_writing(fixture *f, const step *self)
{
    writing *asked = allocate(sizeof *asked);
    *asked = (writing){self->text, text_split(self->detail, "|")};
    incload_pipeline_set_transform(fixture_pipeline(f), write_in_turn, asked);
}

static void request_the_first_key(fixture *f)
{
    incload_pipeline_request_key(fixture_pipeline(f), (const char *[]){"1"}, 1);
}

/* Have a transform set a column to each of the values, separated by "|", in turn. */
#define WRITING(column, values) STEP(step_writing, .text = (column), .detail = (values))
#define FORBIDDEN(column, value)                                                                   \
    WRITING(column, value), REFUSED(INCLOAD_ERROR_USAGE, "transform|" column)

static const scenario story[] = {
    {"two days, through an expression and a callback",
     EACH_ENGINE,
     DEFAULTS,
     {
         EXPRESSION("name", "trim(name)"),
         TIDY,
         GIVEN("@d1", "1,ANT,I,@d1; 2,Bee,I,@d1; 9,junk,I,@d1; 3,' cat',I,@d1; 4,dog,I,@d1"),
         GIVEN("@d2", "1,' Ant ',I,@d1; 4,junk,U,@d2; " CHANGES_OF_THE_SECOND_DAY),
         STORY_ENDS,
     }},
};

static const scenario for_increments[] = {
    {"an expression, a constant and a callback",
     EACH_ENGINE,
     {.compare = "id,name,twice,origin"},
     {
         PUT("1,ANT; 2,junk"),
         EXPRESSION("twice", "id * 2"),
         CONSTANT("origin", TEXT, "north"),
         TIDY,
         LOAD("1,ant,2,north"),
         RENAME(1, "ASP"),
         PUT("3,Cat; 4,junk"),
         LOAD("1,asp,2,north; 3,cat,6,north"),
         LOAD_NOTHING,
     }},
};

static const scenario for_changes[] = {
    {"deletes pass through",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ANT; 2,BEE"), EXPRESSION("twice", "id * 2"), TIDY, LOAD("1,ant; 2,bee"), REMOVE(1),
      REKEY(2, 9), LOAD("9,bee")}},
};

static const scenario scenarios[] = {
    {"expressions and constants add to the chosen columns",
     ALL_LANES | GENERIC,
     {.columns = "name VARCHAR(20), price DECIMAL(8,2), quantity INTEGER",
      .choose = "id,name=label",
      .compare = "id,label,total,origin"},
     {
         INSERT("1,ant,2.5,3; 2,bee,NULL,1"),
         EXPRESSION("total", "price * quantity"),
         CONSTANT("origin", TEXT, "it's \\ 北?"),
         LOAD("1,ant,7.5,'it''s \\ 北?'; 2,bee,NULL,'it''s \\ 北?'"),
         TARGET_KEY("id"),
         LOAD_NOTHING,
     }},
    {"a constant of each type",
     ALL_PAIRS,
     {.compare = "cell"},
     {
         INSERT("1,ant"),
         CONSTANT("cell", INTEGER, "-9000000000"),
         LOAD("-9000000000"),
         IN_TARGET("DROP TABLE loaded"),
         CONSTANT("cell", DECIMAL, "0.004321"),
         LOAD("0.004321"),
         IN_TARGET("DROP TABLE loaded"),
         CONSTANT("cell", BOOLEAN, "1"),
         LOAD("1"),
         IN_TARGET("DROP TABLE loaded"),
         CONSTANT("cell", TIMESTAMP, "@10:00.25"),
         LOAD("@10:00.25"),
         IN_TARGET("DROP TABLE loaded"),
         CONSTANT("cell", DATE, "@d3"),
         LOAD("@d3"),
         CONSTANT("cell", DATE, NULL),
         LOAD("NULL"),
         CONSTANT("cell", DATE, "soon"),
         REFUSED(ANY_FAILURE, "cell"),
     }},
    {"a constant takes the place of a column",
     EACH_ENGINE,
     DEFAULTS,
     {INSERT("1,secret; 2,NULL"), CONSTANT("name", TEXT, "hidden"), LOAD("1,hidden; 2,hidden")}},
    {"an expression can be the key",
     EACH_ENGINE,
     {.key = "code", .choose = "name", .compare = "code,name"},
     {INSERT("1,ant"), EXPRESSION("code", "id % 10"), LOAD("1,ant"), TARGET_KEY("code"),
      SOURCE_BECOMES("11,asp; 12,bee"), LOAD("1,asp; 2,bee")}},
    {"an expression can be the cursor",
     EACH_ENGINE,
     {.columns = "name VARCHAR(20), made INTEGER, edited INTEGER",
      .cursor = "changed",
      .compare = "id,name,changed"},
     {
         INSERT("1,ant,1,NULL; 2,bee,2,NULL; 3,cat,5000,NULL"),
         EXPRESSION("changed", "coalesce(edited, made)"),
         LOAD("1,ant,1; 2,bee,2; 3,cat,5000"),
         SOURCE_BECOMES("1,asp,1,6000; 2,unseen,2,NULL; 3,cat,5000,NULL"),
         LOAD("1,asp,6000; 2,bee,2; 3,cat,5000"),
         MARK("6000"),
     }},
    {"an expression can be the flag",
     EACH_ENGINE,
     {.delete_flag = "op=D", .compare = "id,name"},
     {INSERT("1,ant; 2,bee"), EXPRESSION("op", "CASE WHEN name IS NULL THEN 'D' ELSE 'U' END"),
      LOAD("1,ant; 2,bee"), SOURCE_BECOMES("1,NULL"), LOAD("2,bee")}},
    {"a changed expression or constant reads everything",
     EACH_ENGINE,
     {.cursor = "stamp", .compare = "id,more,origin"},
     {
         INSERT("1,ant,@01:00; 2,bee,@10:00"),
         EXPRESSION("more", "id + 1"),
         CONSTANT("origin", TEXT, "north"),
         LOAD("1,2,north; 2,3,north"),
         EXPRESSION("more", "id + 2"),
         LOAD("1,3,north; 2,4,north"),
         CONSTANT("origin", TEXT, "south"),
         LOAD("1,3,south; 2,4,south"),
         LOAD_NOTHING,
         LANE("none"),
     }},
    {"an expression over a query",
     EACH_ENGINE,
     {.query = "SELECT id, id + 1 AS next FROM items", .key = "id"},
     {INSERT("1,ant"), EXPRESSION("twice", "next * 2"), LOAD("1,2,4"),
      EXPRESSION("twice", "no_such_column"), REFUSED(ANY_FAILURE, "no_such_column")}},
    {"a callback reads and writes numbers, under the target's names",
     ALL_LANES | GENERIC,
     {.algorithm = INCLOAD_REPLACE,
      .columns = "quantity INTEGER, price DECIMAL(8,2)",
      .choose = "id=code,quantity,price"},
     {
         INSERT("1,3,2.5; 2,0,9.75; 3,NULL,1"),
         CONSTANT("total", DOUBLE, NULL),
         CALL(add_totals),
         LOAD("101,3,2.5,7.5; 102,0,NULL,0; 103,NULL,NULL,0"),
         SOURCE_BECOMES("1,4,2.5; 2,0,9.75"),
         LOAD("101,4,2.5,10; 102,0,NULL,0"),
         COUNTS("updated 1, deleted 1, unchanged 1"),
     }},
    {"a callback sees every block",
     EACH_ENGINE,
     DEFAULTS,
     {FILL(20000, "n, CASE WHEN n % 2 = 1 THEN 'ODD' ELSE 'junk' END"), TIDY, CALL(fixture_load),
      SAME_ROWS("SELECT * FROM loaded", "SELECT id, lower(name) FROM items WHERE id % 2 = 1")}},
    {"what a callback writes is checked",
     EACH_ENGINE,
     {.columns = "day DATE"},
     {INSERT("4711,@d1"), WRITING("day", "2021-02-29"), REFUSED(INCLOAD_ERROR_DATA, "day|4711"),
      WRITING("day", "20200102"), LOAD("4711,@d2")}},
    {"only the last value that it writes counts",
     EACH_ENGINE,
     {.columns = "amount INTEGER"},
     {INSERT("1,1"), WRITING("amount", "many|5"), LOAD("1,5")}},
    {"it changes one copy of a host's column that is chosen twice",
     EACH_ENGINE,
     {.key = "id", .choose = "id,name,name=label"},
     {HOST_ROWS(ID_AND_NAME), SEND("1,ant"), WRITING("label", "x"), LOAD("1,ant,x"),
      WRITING("name", "y"), LOAD("1,y,ant")}},
    {"a bad value that a callback mends is not refused",
     ALL_PAIRS | FROM_SQLITE,
     {.columns = "day DATE"},
     {INSERT("1,someday"), WRITING("day", "2020-01-02"), LOAD("1,@d2")}},
    {"a callback can fail the run, and without a limit so does a reject",
     EACH_ENGINE | ONE_HANDLE,
     {.cursor = "id"},
     {
         INSERT("1,ant"),
         TIDY,
         LOAD_COPY,
         INSERT("2,bee; 4711,fatal"),
         REFUSED(INCLOAD_ERROR_HOST, "gave up"),
         RENAME(4711, "bad"),
         REFUSED(INCLOAD_ERROR_DATA, "not a name|4711"),
         RENAME(4711, "good"),
         LOAD_COPY,
     }},
    {"append does not double a row that a callback has changed",
     EACH_ENGINE,
     {.algorithm = INCLOAD_APPEND, .keyless = true, .cursor = "id"},
     {INSERT("1,ANT; 2,junk"), TIDY, LOAD("1,ant"), INSERT("1,BEE"), LOAD("1,ant; 1,bee"), REFRESH,
      LOAD_NOTHING}},
    {"a new callback reaches the rows of an unchanged snapshot",
     EACH_ENGINE,
     {.algorithm = INCLOAD_REPLACE},
     {INSERT("1,ANT; 2,junk"), LOAD_COPY, LOAD_NOTHING, TIDY, LOAD("1,ant")}},
};

/* Setting such a column to the value that it has is no change. */
static const scenario fixed_columns[] = {
    {"a partition's column",
     EACH_ENGINE,
     {.partition = "site=north", .compare = "site,id"},
     {INSERT("1,ant"), LOAD("north,1"), FORBIDDEN("site", "NORTH"), WRITING("site", "north"),
      LOAD("north,1")}},
    {"a window's column, or the key of an overwrite",
     EACH_ENGINE,
     {OVERWRITE, .range = "@d2..@d4"},
     {INSERT("1,ant,@d2"), FORBIDDEN("day", "2020-01-05"), FORBIDDEN("id", "101"),
      WRITING("day", "2020-01-02"), LOAD_COPY, RENAME(1, "asp"), WRITING("id", "1"), LOAD_COPY}},
    {"a batch's column",
     EACH_ENGINE,
     {BY_BATCH, .algorithm = INCLOAD_APPEND},
     {OFFER("@d2", "1,ant"), FORBIDDEN("day", "2020-01-03"), WRITING("day", "2020-01-02"),
      LOAD_COPY}},
    {"a key that is requested",
     EACH_ENGINE,
     {.cursor = "stamp"},
     {INSERT("1,ant,@10:00"), LOAD_COPY, RENAME(1, "asp"), CALL(request_the_first_key),
      FORBIDDEN("id", "101"), WRITING("id", "1"), LOAD_COPY}},
};

void add_transform_tests(void)
{
    add_story((group){GROUP("transforms", story)});
    add_group_by(BY_WATERMARK | BY_CHANGES, (group){GROUP("transforms", for_increments)});
    add_group_by(BY_CHANGES, (group){GROUP("transforms", for_changes)});
    add_group((group){GROUP("transforms", scenarios)});
    add_group((group){GROUP("transforms cannot change", fixed_columns)});
}
