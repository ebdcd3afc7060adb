/* Hosts that read a capture's rows themselves, and acknowledge them by committing. */
#include "suites.h"

#include "support/changes.h"
#include "support/host.h"

#include <string.h>

/* What the reader was given, in that order. A delete has `gone` for all but its id. */
static struct {
    list rows;
    const char *types;
    void (*mischief)(incload_block *block); /* Done to the next block. */
} inbox;

static const char *spell_cell(incload_block *block, size_t row, const char *name)
{
    size_t column = incload_block_find_column(block, name);
    bool is_data = strcmp(name, "id") != 0 && !text_mentions(name, "incload_");
    if (is_data && incload_block_is_delete(block, row)) {
        return "gone";
    }
    size_t length = 0;
    const char *text = incload_block_get_text(block, row, column, &length);
    if (!text || incload_block_get_column_type(block, column) != INCLOAD_TYPE_BINARY) {
        return text ? without_trailing_zeros(text_copy(text, length)) : "NULL";
    }
    const char *digits = "0x";
    for (size_t i = 0; i < length; i++) {
        digits = text_format("%s%02x", digits, (unsigned char)text[i]);
    }
    return digits;
}

static const char *spell_types(incload_block *block)
{
    list columns = {0};
    for (size_t i = 0; i < incload_block_get_column_count(block); i++) {
        list_add(&columns, text_format("%s %s", incload_block_get_column_name(block, i),
                                       type_name(incload_block_get_column_type(block, i))));
    }
    return list_join(columns, ", ");
}

static void receive(void *context, incload_block *block)
{
    const fixture *f = context;
    list names = text_split(f->settings.compare ? f->settings.compare : "id,name", ",");
    inbox.types = spell_types(block);
    for (size_t row = 0; row < incload_block_get_row_count(block); row++) {
        list cells = {0};
        for (size_t i = 0; i < names.count; i++) {
            list_add(&cells, spell_cell(block, row, names.items[i]));
        }
        list_add(&inbox.rows, list_join(cells, ","));
    }
    if (inbox.mischief) {
        inbox.mischief(block);
        inbox.mischief = NULL;
    }
}

static void become_a_reader(fixture *f)
{
    host_read_with(f, receive, f);
}

static list read_rows(fixture *f)
{
    inbox.rows = (list){0};
    fixture_load(f);
    return inbox.rows;
}

static void expect_to_read(fixture *f, list expected)
{
    list rows = read_rows(f);
    list_sort(&rows);
    expect_rows("what was read", rows, expected);
}

static void step_reads(fixture *f, const step *self)
{
    expect_to_read(f, rows_parse(f->source, self->text));
}

static void step_reads_in_order(fixture *f, const step *self)
{
    expect_text("what was read", list_join(read_rows(f), "; "), self->text);
}

static void read_all_items(fixture *f)
{
    expect_to_read(f, rows_of_table(f->source, "items", f->settings.compare));
}

static void expect_only_state_tables(fixture *f)
{
    list tables = database_list_tables(f->target);
    EXPECT(tables.count > 0);
    for (size_t i = 0; i < tables.count; i++) {
        if (strncmp(tables.items[i], "incload_", strlen("incload_")) != 0) {
            fail("a reader made the table %s", tables.items[i]);
        }
    }
}

static void give_up(incload_block *block)
{
    incload_block_fail(block, "the mailbox is full");
}

static void fail_to_read(fixture *f)
{
    inbox.mischief = give_up;
    fixture_refuse(f, INCLOAD_ERROR_HOST, "the mailbox is full");
}

static void die_before_the_commit(fixture *f)
{
    host_crash_after(f, INCLOAD_STEP_MERGE);
}

static void die_after_the_commit(fixture *f)
{
    host_crash_after(f, INCLOAD_STEP_COMMIT);
}

static void read_as_a_dry_run(fixture *f)
{
    incload_pipeline_set_dry_run(f->pipeline, true);
    fixture_load(f);
    incload_pipeline_set_dry_run(f->pipeline, false);
}

static void expect_the_rows_before_the_merge(fixture *f)
{
    inbox.rows = (list){0};
    run_through(new_run(f->pipeline), INCLOAD_STEP_EXTRACT);
    expect_text("what was read", list_join(inbox.rows, "; "), "1,ant");
}

static void change_a_value(incload_block *block)
{
    incload_block_set_text(block, 0, 1, "mine", INCLOAD_TERMINATED);
}

static void add_a_row(incload_block *block)
{
    incload_block_add_row(block);
}

static void drop_a_row(incload_block *block)
{
    incload_block_drop_row(block, 0);
}

static void take_a_name_for_a_number(incload_block *block)
{
    incload_block_get_integer(block, 0, 1);
}

static void look_for_a_missing_column(incload_block *block)
{
    incload_block_find_column(block, "missing");
}

static void misuse_the_block(fixture *f)
{
    void (*const misuses[])(incload_block *) = {
        change_a_value, add_a_row, drop_a_row, take_a_name_for_a_number, look_for_a_missing_column};
    for (size_t i = 0; i < COUNT_OF(misuses); i++) {
        inbox.mischief = misuses[i];
        fixture_refuse(f, ANY_FAILURE, "");
        EXPECT(inbox.mischief == NULL);
    }
}

static void ask_for_what_needs_a_table(fixture *f)
{
    expect_failure(incload_pipeline_verify(f->pipeline, NULL, NULL, NULL, &last_error),
                   INCLOAD_ERROR_USAGE, "");
    expect_failure(incload_pipeline_repair(f->pipeline, NULL, NULL, NULL, &last_error),
                   INCLOAD_ERROR_USAGE, "");
    expect_failure(incload_pipeline_rewind(f->pipeline, "2020-01-01", NULL, &last_error),
                   INCLOAD_ERROR_USAGE, "");
}

#define READER CALL(become_a_reader)
#define READS(rows) STEP(step_reads, .text = (rows))
#define READS_IN_ORDER(rows) STEP(step_reads_in_order, .text = (rows))

/* MariaDB's BOOLEAN is a small integer, and can hold 5. */
static void expect_every_type(fixture *f)
{
    const char *truth = is_like_mariadb(f->route.source) ? "INTEGER" : "BOOLEAN";
    expect_text("the columns", inbox.types,
                text_format("id INTEGER, label TEXT, yes %s, price DECIMAL, ratio DOUBLE, day DATE,"
                            " hour TIME, stamp TIMESTAMP, bytes BINARY",
                            truth));
}

static const scenario for_increments[] = {
    {"each change comes once",
     EACH_ENGINE | ONE_HANDLE,
     DEFAULTS,
     {PUT("1,ant; 2,bee"), READER, READS("1,ant; 2,bee"), READS(""), LANE("none"), RENAME(2, "bat"),
      PUT("3,NULL"), HOST_RESTART, READS("2,bat; 3,NULL"), READS("")}},
    {"rows come again until a run commits",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUT("1,ant"),
         READER,
         ABANDON,
         READS("1,ant"),
         PUT("2,bee"),
         ABANDON,
         CALL(fail_to_read),
         CALL(die_before_the_commit),
         CALL(read_as_a_dry_run),
         READS("2,bee"),
         PUT("3,cat"),
         CALL(die_after_the_commit),
         READS(""),
         CALL(expect_only_state_tables),
     }},
    {"a transform comes first",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ANT; 2,junk"), READER, TIDY, READS("1,ant"), PUT("3,junk; 4,Dog"), READS("4,dog"),
      READS("")}},
};

static const scenario for_changes[] = {
    {"deletes come too",
     EACH_ENGINE,
     DEFAULTS,
     {PUT("1,ant; 2,bee"), READER, READS("1,ant; 2,bee"), REMOVE(1), REKEY(2, 9),
      READS("1,gone; 2,gone; 9,bee"), READS("")}},
    {"the state can be on another engine",
     ACROSS_ENGINES,
     DEFAULTS,
     {PUT("1,ant; 2,bee"), READER, READS("1,ant; 2,bee"), REMOVE(1), RENAME(2, "bat"),
      READS("1,gone; 2,bat"), READS("")}},
    {"a refresh withdraws all rows, and gives them again",
     EACH_ENGINE,
     {.compare = "incload_operation"},
     {PUT("1,ant; 2,bee"), READER, READS("S; S"), REFRESH, READS_IN_ORDER("T; S; S"), READS("")}},
};

static const scenario for_streams[] = {
    {"a key's changes come in their order",
     EACH_ENGINE,
     {.compare = "incload_operation,name"},
     {READER, READS(""), PUT("1,ant"), RENAME(1, "asp"), REMOVE(1), PUT("1,ape"),
      READS_IN_ORDER("I,ant; U,asp; D,gone; I,ape")}},
};

static const scenario scenarios[] = {
    {"a snapshot comes whole each time",
     ALL_PAIRS | GENERIC | ADOPTED,
     DEFAULTS,
     {INSERT("1,ant; 2,bee"), READER, READS("1,ant; 2,bee"), READS("1,ant; 2,bee"),
      COUNTS("read 2"), SOURCE_BECOMES("1,ant; 3,cat"), READS("1,ant; 3,cat"),
      CALL(expect_only_state_tables)}},
    {"so do a batch and a window",
     EACH_ENGINE,
     {.keyless = true, .batch = "day"},
     {
         INSERT("1,ant,@d1; 2,bee,@d2; 3,cat,@d3; 4,dog,@d4"),
         READER,
         AT("@d2"),
         READS("2,bee"),
         READS("2,bee"),
         AT("@d1"),
         READS("1,ant"),
         SWITCH_TO(.window = "day", .range = "@d2..@d4", .name = "window"),
         REBUILD,
         READS("2,bee; 3,cat"),
         READS("2,bee; 3,cat"),
     }},
    {"ties, second changes, NULL cursors and equal rows come once",
     BOTH_DIALECTS,
     {.keyless = true, .cursor = "stamp", .compare = "id,name"},
     {
         INSERT("0,old,@01:00; 1,ant,@10:00; 2,bee,NULL"),
         READER,
         READS("0,old; 1,ant; 2,bee"),
         INSERT("1,ant,@10:00; 3,cat,@10:00; 4,dog,NULL; 5,eel,@09:30"),
         READS("1,ant; 3,cat; 4,dog; 5,eel"),
         RENAME(3, "cow"),
         READS("3,cow"),
         RENAME(3, "cat"),
         READS("3,cat"),
         INSERT("6,fox,@15:00; 2,bee,NULL"),
         READS("6,fox; 2,bee"),
         READS(""),
         MARK("@15:00"),
         REFRESH,
         CALL(read_all_items),
         READS(""),
     }},
    {"a late commit comes once, and alone",
     SERVERS,
     {.cursor = "stamp"},
     {
         INSERT("1,ant,@09:00"),
         READER,
         READS("1,ant"),
         IN_OTHER_SESSION("BEGIN;\nINSERT INTO items VALUES (2, 'late', '@10:00')"),
         INSERT("3,cat,@12:00; 4,dog,@15:00"),
         READS("3,cat; 4,dog"),
         INSERT("5,eel,@20:00"),
         READS("5,eel"),
         IN_OTHER_SESSION("COMMIT"),
         READS("2,late"),
         READS(""),
     }},
    {"a flagged row is a delete, and so is one that leaves the filter",
     EACH_ENGINE,
     {FLAGGED, .cursor = "id", .filter = "name <> 'hidden'"},
     {
         INSERT("1,ant,I; 2,bee,I"),
         READER,
         READS("1,ant; 2,bee"),
         SOURCE_BECOMES("1,ant,D; 2,hidden,U"),
         READS("1,gone; 2,gone"),
         READS(""),
     }},
    {"a filter makes no row come twice",
     EACH_ENGINE,
     {.cursor = "stamp", .filter = "name <> 'hidden'"},
     {INSERT("1,ant,@10:00; 2,bee,@10:00; 3,cat,NULL"), READER, READS("1,ant; 2,bee; 3,cat"),
      READS(""), INSERT("4,dog,@10:00"), READS("4,dog"), RENAME(1, "hidden"), READS("1,gone"),
      READS("")}},
    {"each name has its own place",
     EACH_ENGINE,
     {.cursor = "id", .name = "first"},
     {INSERT("1,ant"), READER, READS("1,ant"), INSERT("2,bee"),
      SWITCH_TO(.cursor = "id", .name = "second"), REBUILD, READS("1,ant; 2,bee"),
      SWITCH_TO(.cursor = "id", .name = "first"), REBUILD, READS("2,bee")}},
    {"every engine's values are spelt alike",
     EACH_ENGINE,
     {.columns = "name VARCHAR(20), yes BOOLEAN, price DECIMAL(8,2), ratio DOUBLE PRECISION,"
                 " day DATE, hour TIME, stamp @STAMP, bytes @BLOB",
      .choose = "id,name=label,yes,price,ratio,day,hour,stamp,bytes",
      .compare = "id,label,yes,price,ratio,day,hour,stamp,bytes"},
     {
         INSERT("1,订😀,1,-12.5,0.1,@d1,10:15:00,@10:00.25,0x00ff;"
                "2,NULL,0,NULL,1e+30,NULL,NULL,NULL,NULL"),
         READER,
         READS("1,订😀,1,-12.5,0.1,@d1,10:15:00,@10:00.25,0x00ff;"
               "2,NULL,0,NULL,1e+30,NULL,NULL,NULL,NULL"),
         CALL(expect_every_type),
     }},
    {"many blocks",
     EACH_ENGINE,
     {.cursor = "id", .compare = "id,name"},
     {FILL(20000, "n, 'a'"), READER, CALL(read_all_items), INSERT("20001,last"),
      READS("20001,last")}},
    {"the rows come in the extract step",
     EACH_ENGINE,
     DEFAULTS,
     {INSERT("1,ant"), READER, CALL(expect_the_rows_before_the_merge)}},
    {"its blocks are only for reading, and it has no table to verify or rewind",
     EACH_ENGINE | FROM_SQLITE,
     {.cursor = "id"},
     {INSERT("1,ant"), READER, CALL(misuse_the_block), READS("1,ant"),
      CALL(ask_for_what_needs_a_table)}},
};

void add_reader_tests(void)
{
    add_group_by(BY_WATERMARK | BY_CHANGES, (group){GROUP("readers", for_increments)});
    add_group_by(BY_CHANGES, (group){GROUP("readers", for_changes)});
    add_group_by(BY_STREAMS, (group){GROUP("readers", for_streams)});
    add_group((group){GROUP("readers", scenarios)});
}
