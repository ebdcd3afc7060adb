#include "story.h"

#define VERSIONS_OF_1_2_AND_5 "1,ant,@d1,@end; 2,bee,@d1,@d2; 2,bat,@d2,@end; 5,eel,@d2,@end;"

typedef struct telling {
    const char *name;
    bool takes_deltas;
    bool heeds_the_flag;
    const char *end;
} telling;

static const telling tellings[] = {
    [INCLOAD_REPLACE] = {"replace", false, true, "1,ant; 2,bat; 5,eel"},
    [INCLOAD_UPSERT] = {"upsert", true, true, "1,ant; 2,bat; 4,dog; 5,eel"},
    [INCLOAD_APPEND] = {"append", true, false, "1,ant; 2,bee; 2,bat; 3,cat; 3,cat; 4,dog; 5,eel"},
    [INCLOAD_HISTORY_FULL] = {"history-full", false, false,
                              VERSIONS_OF_1_2_AND_5 "3,cat,@d1,@d2; 3,cat,@d2,@end; 4,dog,@d1,@d2"},
    [INCLOAD_HISTORY_INCREMENTAL] = {"history-incremental", true, false,
                                     VERSIONS_OF_1_2_AND_5
                                     "3,cat,@d1,@d2; 3,cat,@d2,@end; 4,dog,@d1,@end"},
    [INCLOAD_HISTORY_DELETES] = {"history-deletes", true, true,
                                 VERSIONS_OF_1_2_AND_5 "3,cat,@d1,@d2; 4,dog,@d1,@end"},
    [INCLOAD_HISTORY_FULL_DELETES] = {"history-full-deletes", false, true,
                                      VERSIONS_OF_1_2_AND_5 "3,cat,@d1,@d2; 4,dog,@d1,@d2"},
    [INCLOAD_HISTORY_EVENTS] = {"history-events", true, true,
                                VERSIONS_OF_1_2_AND_5 "3,cat,@d1,@d2; 4,dog,@d1,@end"},
    [INCLOAD_OVERWRITE] = {"overwrite", false, false, "1,ant; 2,bat; 3,cat; 5,eel"},
};

static incload_algorithm algorithm_being_added;

static void use_the_algorithm_being_added(settings *chosen)
{
    incload_algorithm algorithm = algorithm_being_added;
    bool versioned = algorithm >= INCLOAD_HISTORY_FULL && algorithm <= INCLOAD_HISTORY_EVENTS;
    chosen->algorithm = algorithm;
    chosen->definition = "id INTEGER, name VARCHAR(20), op VARCHAR(4), day DATE";
    chosen->key = algorithm == INCLOAD_APPEND ? NULL : "id";
    chosen->delete_flag = tellings[algorithm].heeds_the_flag ? "op=D" : NULL;
    chosen->time_column = algorithm == INCLOAD_HISTORY_EVENTS ? "day" : NULL;
    chosen->compare = versioned ? "id,name,valid_from,valid_to" : "id,name";
    if (algorithm == INCLOAD_OVERWRITE) {
        chosen->window = "day";
        chosen->range = "@d1..@d9";
    }
}

static void add_tellings(group added, bool deltas_only)
{
    for (incload_algorithm each = INCLOAD_REPLACE; each <= INCLOAD_OVERWRITE; each++) {
        if (!deltas_only || tellings[each].takes_deltas) {
            algorithm_being_added = each;
            group pass = added;
            pass.name = text_format("%s, into %s", added.name, tellings[each].name);
            pass.vary = use_the_algorithm_being_added;
            add_group(pass);
        }
    }
}

void add_story(group added)
{
    add_tellings(added, false);
}

void add_story_of_deltas(group added)
{
    add_tellings(added, true);
}

void expect_the_end_of_the_story(fixture *f)
{
    expect_target(f, tellings[f->settings.algorithm].end);
}
