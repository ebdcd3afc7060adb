/* The sequence guard: which of two rows for one key is the newer. */
#include "suites.h"

#define VERSIONED                                                                                  \
    .keyless = true, .key = "id", .sequence = "version", .columns = "version INTEGER, op VARCHAR(4)"

static const scenario sequences[] = {
    {"an older row never overwrites a newer one",
     ALL_PAIRS | GENERIC | ONE_HANDLE,
     {VERSIONED},
     {
         INSERT("1,9,a; 1,10,b; 1,NULL,c; 2,5,a; 3,NULL,a"),
         LOAD("1,10,b; 2,5,a; 3,NULL,a"),
         SOURCE_BECOMES("1,9,old; 2,6,new; 2,4,old; 3,1,new"),
         LOAD("1,10,b; 2,6,new; 3,1,new"),
         COUNTS("updated 2"),
         SOURCE_BECOMES("1,NULL,old; 2,6,tie"),
         LOAD("1,10,b; 2,6,tie; 3,1,new"),
     }},
    {"an older row never revives a deleted key",
     ALL_PAIRS | GENERIC,
     {VERSIONED, .delete_flag = "op=D"},
     {
         INSERT("1,1,I; 2,5,D; 3,5,I; 4,1,I; 4,2,D"),
         LOAD("1,1,I; 3,5,I"),
         SOURCE_BECOMES("1,5,D; 3,4,D"),
         LOAD("3,5,I"),
         RESTART,
         SOURCE_BECOMES("1,4,I; 2,4,I; 4,1,I"),
         LOAD("3,5,I"),
         SOURCE_BECOMES("1,6,I; 2,3,D"),
         LOAD("1,6,I; 3,5,I"),
         SOURCE_BECOMES("2,4,I"),
         LOAD("1,6,I; 3,5,I"),
     }},
    {"nor one that was deleted softly",
     EACH_ENGINE,
     {VERSIONED, .delete_flag = "op=D", .deletes = INCLOAD_DELETES_SOFT},
     {
         INSERT("1,5,D"),
         LOAD("1,5,D,1"),
         SOURCE_BECOMES("1,4,I"),
         LOAD("1,5,D,1"),
         SOURCE_BECOMES("1,6,I"),
         LOAD("1,6,I,0"),
     }},
    {"a dropped target forgets its deleted keys",
     EACH_ENGINE,
     {VERSIONED, .delete_flag = "op=D"},
     {
         INSERT("1,5,D; 2,1,I"),
         LOAD("2,1,I"),
         IN_TARGET("DROP TABLE loaded"),
         SOURCE_BECOMES("1,1,I"),
         LOAD("1,1,I"),
     }},
    {"a sequence of two columns",
     EACH_ENGINE | GENERIC,
     {.keyless = true, .key = "id", .sequence = "day,turn", .columns = "day DATE, turn INTEGER"},
     {
         INSERT("1,2020-01-02,1; 1,2020-01-01,9; 2,2020-01-01,1"),
         LOAD("1,2020-01-02,1; 2,2020-01-01,1"),
         SOURCE_BECOMES("1,2020-01-01,99; 2,2020-01-01,2"),
         LOAD("1,2020-01-02,1; 2,2020-01-01,2"),
     }},
    {"long decimals are ordered as numbers",
     ACROSS_ENGINES | TO_SQLITE,
     {.keyless = true, .key = "id", .sequence = "version", .columns = "version DECIMAL(30,0)"},
     {
         INSERT("1,9; 1,10"),
         LOAD("1,10"),
         SOURCE_BECOMES("1,9"),
         LOAD("1,10"),
         SOURCE_BECOMES("1,100"),
         LOAD("1,100"),
     }},
    {"different rows that it cannot order are refused",
     EACH_ENGINE | GENERIC,
     {VERSIONED},
     {
         INSERT("4711,5,a; 4711,5,b"),
         REFUSED(INCLOAD_ERROR_DATA, "4711"),
         SOURCE_BECOMES("4711,5,a; 4711,5,a"),
         LOAD("4711,5,a"),
     }},
    {"without one, the later read wins whatever its stamp",
     EACH_ENGINE,
     {.cursor = "stamp"},
     {
         INSERT("1,a,@10:00; 2,a,@10:00"),
         LOAD_COPY,
         SOURCE_BECOMES("1,b,@09:30; 2,a,@10:00"),
         LOAD_COPY,
     }},
    {"text stamps are ordered as times",
     ALL_PAIRS | GENERIC,
     {REPEATED_IDS, .sequence = "version", .columns = "version VARCHAR(40), name VARCHAR(20)",
      .compare = "id,name"},
     {
         INSERT("1,@d1T09:00:00,old; 1,@10:00,new; 2,@d1T12:00:00+08:00,old; 2,@d1T05:00:00Z,new"),
         LOAD("1,new; 2,new"),
         SOURCE_BECOMES("1,@d1T09:30:00,old; 2,@d1T12:30:00+08:00,old"),
         LOAD("1,new; 2,new"),
         SOURCE_BECOMES("1,@d1T10:00:01,newer; 2,@d1 01:00:00-05:00,newer"),
         LOAD("1,newer; 2,newer"),
     }},
};

void add_sequence_tests(void)
{
    add_group((group){GROUP("sequence", sequences)});
}
