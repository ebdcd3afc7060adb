/* History tables that something else has loaded so far. */
#include "suites.h"

#define NOTED_NEIGHBOURS                                                                           \
    TARGET_TABLE("id INTEGER, name VARCHAR(20), note VARCHAR(20), valid_from DATE, valid_to DATE", \
                 "1,a,x,@d1,@d2; 1,a,y,@d2,@end")

static const scenario scenarios[] = {
    {"its horizon is its latest boundary",
     ALL_PAIRS | GENERIC,
     {HISTORY(FULL)},
     {
         OLD_HISTORY("DATE", "1,a,@d1,@d2; 1,b,@d2,@end; 2,a,@d1,@d4"),
         OFFER("@d3", "1,c"),
         REFUSED(INCLOAD_ERROR_DATA, "horizon"),
         AT("@d6"),
         LOAD("1,a,@d1,@d2; 1,b,@d2,@d6; 1,c,@d6,@end; 2,a,@d1,@d4"),
         AT("@d3"),
         REFUSED(INCLOAD_ERROR_DATA, "horizon"),
         OFFER("@d4", "1,c; 2,a"),
         LOAD("1,a,@d1,@d2; 1,b,@d2,@d4; 1,c,@d4,@end; 2,a,@d1,@d6"),
     }},
    {"with its dates declared, its past can be corrected",
     BOTH_DIALECTS,
     {HISTORY(FULL), .loaded_dates = "@d5,@d1,@d3"},
     {
         OLD_HISTORY("DATE", "1,a,@d1,@end; 2,a,@d1,@d5; 2,b,@d5,@end"),
         OFFER("@d2", "1,x; 3,x"),
         LOAD(
             "1,a,@d1,@d2; 1,x,@d2,@d3; 1,a,@d3,@end; 2,a,@d1,@d2; 2,a,@d3,@d5; 2,b,@d5,@end; 3,x,@d2,@d3"),
         REWIND("@d2", "1,a,@d1,@end; 2,a,@d1,@end"),
     }},
    {"one that ends at 30001231",
     BOTH_DIALECTS,
     {HISTORY(FULL)},
     {
         OLD_HISTORY("CHAR(8)", "1,a,20200101,20200102; 1,b,20200102,30001231"),
         OFFER("20200105", "1,c"),
         REFUSED(INCLOAD_ERROR_DATA, "open end"),
         SWITCH_TO(HISTORY(FULL), .open_end = "30001231"),
         LOAD("1,a,20200101,20200102; 1,b,20200102,20200105; 1,c,20200105,30001231"),
     }},
    {"one that ends on the day before",
     BOTH_DIALECTS,
     {HISTORY(FULL)},
     {
         OLD_HISTORY("DATE", "1,a,@d1,@d2; 1,b,@d3,@end"),
         OFFER("@d6", "1,c"),
         REFUSED(INCLOAD_ERROR_DATA, "inclusive ends"),
         SWITCH_TO(HISTORY(FULL), .inclusive = true),
         LOAD("1,a,@d1,@d2; 1,b,@d3,@d5; 1,c,@d6,@end"),
     }},
    {"one that ends in NULL",
     BOTH_DIALECTS,
     {HISTORY(INCREMENTAL)},
     {
         OLD_HISTORY("@STAMP", "1,a,@01:00,NULL; 2,a,@02:00,NULL"),
         OFFER("@10:00", "1,b"),
         REFUSED(INCLOAD_ERROR_DATA, "open end"),
         SWITCH_TO(HISTORY(INCREMENTAL), .open_end = "NULL"),
         LOAD("1,a,@01:00,@10:00; 1,b,@10:00,NULL; 2,a,@02:00,NULL"),
     }},
    {"one with dates as numbers, and its own names and key",
     BOTH_DIALECTS,
     {HISTORY(FULL), .keyless = true, .time_type = INCLOAD_TIME_YYYYMMDD, .inclusive = true,
      .control = {[INCLOAD_COLUMN_VALID_FROM] = "start_dt", [INCLOAD_COLUMN_VALID_TO] = "end_dt"}},
     {
         TARGET_TABLE(
             "start_dt INTEGER, end_dt INTEGER, id INTEGER, name VARCHAR(20), PRIMARY KEY (id, start_dt)",
             "20200101,99991231,1,a"),
         OFFER("2020-02-01", "1,b"),
         LOAD("20200101,20200131,1,a; 20200201,99991231,1,b"),
     }},
    {"one with a fault is refused until it is mended",
     BOTH_DIALECTS,
     {HISTORY(FULL)},
     {
         OLD_HISTORY("DATE", "4711,a,@d1,@d3; 4711,b,@d2,@end"),
         OFFER("@d5", "4711,b"),
         REFUSED(INCLOAD_ERROR_DATA, "4711"),
         IN_TARGET("UPDATE loaded SET valid_to = '@d2' WHERE name = 'a'"),
         LOAD("4711,a,@d1,@d2; 4711,b,@d2,@end"),
     }},
    {"one without interval columns is refused",
     EACH_ENGINE,
     {HISTORY(FULL)},
     {
         TARGET_TABLE("id INTEGER, name VARCHAR(20)", "1,a"),
         OFFER("@d1", "1,b"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "valid_from"),
     }},
    {"of equal neighbours, only the open one is closed",
     BOTH_DIALECTS,
     {HISTORY(FULL), .key = "id"},
     {
         OLD_HISTORY(
             "DATE",
             "1,a,@d1,@d2; 1,a,@d2,@end; 2,a,@d1,@d2; 2,a,@d2,@end; 3,a,@d1,@d2; 3,a,@d2,@end"),
         OFFER("@d4", "1,b; 3,a"),
         LOAD("1,a,@d1,@d2; 1,a,@d2,@d4; 1,b,@d4,@end; 2,a,@d1,@d2; 2,a,@d2,@d4;"
              "3,a,@d1,@d2; 3,a,@d2,@end"),
         AUDIT_PASSES,
     }},
    {"neighbours that differ only in an untracked column stay apart",
     BOTH_DIALECTS,
     {HISTORY(INCREMENTAL), .columns = "name VARCHAR(20), note VARCHAR(20)", .untracked = "note"},
     {
         NOTED_NEIGHBOURS,
         OFFER("@d4", "1,b,z"),
         LOAD("1,a,x,@d1,@d2; 1,a,y,@d2,@d4; 1,b,z,@d4,@end"),
     }},
    {"neighbours that differ only in a column that the source lacks stay apart",
     BOTH_DIALECTS,
     {HISTORY(FULL)},
     {
         NOTED_NEIGHBOURS,
         OFFER("@d4", "1,b"),
         LOAD("1,a,x,@d1,@d2; 1,a,y,@d2,@d4; 1,b,NULL,@d4,@end"),
     }},
    {"timestamps that end on the day before are refused",
     BOTH_DIALECTS,
     {HISTORY(FULL)},
     {
         OLD_HISTORY("@STAMP", "1,a,@d1 00:00:00,@d2 00:00:00; 1,b,@d3 00:00:00,@end 00:00:00"),
         OFFER("@d6", "1,c"),
         REFUSED(INCLOAD_ERROR_DATA, "inclusive ends"),
         IN_TARGET("UPDATE loaded SET valid_to = '@d3 00:00:00' WHERE name = 'a'"),
         LOAD(
             "1,a,@d1 00:00:00,@d3 00:00:00; 1,b,@d3 00:00:00,@d6 00:00:00; 1,c,@d6 00:00:00,@end 00:00:00"),
     }},
    {"timestamps that end a millisecond early are refused",
     BOTH_DIALECTS,
     {HISTORY(FULL)},
     {
         OLD_HISTORY("@STAMP", "1,a,@d1 00:00:00,@d2 23:59:59.999; 1,b,@d3 00:00:00,@end 00:00:00"),
         OFFER("@d6", "1,c"),
         REFUSED(INCLOAD_ERROR_DATA, "inclusive ends"),
     }},
    {"a later row in another spelling is refused",
     BOTH_DIALECTS | TO_SQLITE,
     {HISTORY(INCREMENTAL)},
     {
         OLD_HISTORY("@STAMP", "1,a,@01:00,@end 00:00:00; 2,a,@d1T02:00:00,@end 00:00:00"),
         OFFER("@10:00", "2,b"),
         REFUSED(INCLOAD_ERROR_DATA, "spelling"),
         IN_TARGET("UPDATE loaded SET valid_from = '@02:00' WHERE id = 2"),
         LOAD("1,a,@01:00,@end 00:00:00; 2,a,@02:00,@10:00; 2,b,@10:00,@end 00:00:00"),
     }},
    {"one that ends at infinity",
     BOTH_DIALECTS | TO_POSTGRES,
     {HISTORY(FULL), .key = "id", .open_end = "infinity"},
     {
         OLD_HISTORY("@STAMP", "1,a,@01:00,@02:00; 1,b,@02:00,infinity; 2,a,@01:00,infinity"),
         OFFER("@10:00", "1,c; 2,a"),
         LOAD("1,a,@01:00,@02:00; 1,b,@02:00,@10:00; 1,c,@10:00,infinity; 2,a,@01:00,infinity"),
         LOAD_NOTHING,
         AUDIT_PASSES,
     }},
};

void add_takeover_tests(void)
{
    add_group((group){GROUP("takeover", scenarios)});
}
