/* The image capture: what it sees, what it misses, and what it installs. */
#include "suites.h"

#include "support/administration.h"
#include "support/changes.h"

#include <string.h>

static list with_prefix(list names, const char *prefix)
{
    list found = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (strncmp(names.items[i], prefix, strlen(prefix)) == 0) {
            list_add(&found, names.items[i]);
        }
    }
    return found;
}

static void step_images(fixture *f, const step *self)
{
    static const char *const prefixes[] = {"incload_r_", "incload_i_", "incload_d_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t count = with_prefix(database_list_tables(f->source), prefixes[i]).count;
        if (count != (size_t)self->number) {
            fail("there are %zu tables called %s*", count, prefixes[i]);
        }
    }
}

static void step_increment(fixture *f, const step *self)
{
    const char *view = f->settings.view;
    if (!view) {
        list views = with_prefix(database_list_objects(f->source), "incload_increment_");
        EXPECT(views.count > 0);
        view = views.items[0];
    }
    expect_query(f->source, text_format("SELECT incload_operation, id, name FROM %s", view),
                 self->text);
}

#define IMAGES(count) STEP(step_images, .number = (count))
#define INCREMENT(rows) STEP(step_increment, .text = (rows))
#define NUMBERED                                                                                   \
    .columns = "name VARCHAR(20), version INTEGER, stamp @STAMP", .modification_number = "version"

static const scenario scenarios[] = {
    {"the view shows the last increment, deletes included",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee; 3,cat"),
         LOAD_COPY,
         IMAGES(1),
         RENAME(1, "asp"),
         REMOVE(2),
         PUT("4,dog"),
         LOAD_COPY,
         INCREMENT("U,1,asp; D,2,NULL; U,4,dog"),
         RENAME(3, "cow"),
         LOAD_COPY,
         INCREMENT("U,3,cow"),
     }},
    {"the view can be named, and goes with the rest",
     EACH_ENGINE,
     {.view = "recent"},
     {
         NOTE_OBJECTS,
         PUT("1,ant"),
         LOAD_COPY,
         REKEY(1, 9),
         LOAD_COPY,
         INCREMENT("D,1,NULL; U,9,ant"),
         UNINSTALL,
         NOTHING_ADDED,
     }},
    {"each pipeline has its own images",
     EACH_ENGINE,
     DEFAULTS,
     {
         PUT("1,ant; 2,bee; 3,cat"),
         LOAD_COPY,
         GO_ON_WITH(.into = "other"),
         LOAD_COPY,
         IMAGES(2),
         RENAME(1, "asp"),
         REMOVE(2),
         LOAD("1,asp; 3,cat"),
         UNINSTALL,
         IMAGES(1),
         REMOVE(3),
         GO_ON_WITH(.algorithm = INCLOAD_UPSERT),
         LOAD("1,asp"),
     }},
    {"a modification number tells changes at one stamp",
     EACH_ENGINE,
     {NUMBERED},
     {
         PUT("1,ant,1; 2,bee,1; 3,cat,NULL"),
         LOAD_COPY,
         IN_SOURCE("UPDATE items SET name = 'new', version = 2 WHERE id <> 2"),
         LOAD("1,new; 2,bee; 3,new"),
         COUNTS("read 2"),
         RENAME(2, "unseen"),
         LOAD_NOTHING,
         IN_SOURCE("UPDATE items SET stamp = '@now+1' WHERE id = 2"),
         LOAD_COPY,
     }},
    {"a key comes back with its old number and stamp",
     EACH_ENGINE,
     {NUMBERED},
     {PUT("1,ant,1"), LOAD_COPY, REMOVE(1), PUT("1,asp,1"), LOAD("1,asp"), LOAD_NOTHING}},
    {"a NULL stamp arrives once, and so do its changes",
     EACH_ENGINE,
     {AUDIT_TRAIL},
     {
         INSERT("1,ant,NULL"),
         TRAIL("1: S ant"),
         INSERT("2,bee,NULL"),
         TRAIL("1: S ant; 2: U bee"),
         RENAME(1, "asp"),
         TRAIL("1: S ant, U asp; 2: U bee"),
         LOAD_NOTHING,
     }},
    {"stamps far behind and far ahead hide nothing",
     EACH_ENGINE,
     DEFAULTS,
     {
         INSERT("1,ant,2999-01-01 00:00:00"),
         LOAD_COPY,
         INSERT("2,bee,@now-1123200"),
         LOAD_COPY,
         COUNTS("read 1"),
         PUT("3,cat"),
         LOAD_COPY,
         COUNTS("read 1"),
     }},
    {"a change before the prune period is missed, until a refresh",
     EACH_ENGINE,
     DEFAULTS,
     {
         INSERT("1,ant," LONG_AGO "; 2,bee," LONG_AGO),
         LOAD_COPY,
         RENAME(1, "asp"),
         LOAD("1,ant; 2,bee"),
         REFRESH,
         LOAD("1,asp; 2,bee"),
     }},
    {"an old row is deleted, gets a new key, or is stamped anew",
     EACH_ENGINE,
     DEFAULTS,
     {
         INSERT("1,ant," LONG_AGO "; 2,bee," LONG_AGO "; 3,cat," LONG_AGO),
         LOAD_COPY,
         REMOVE(1),
         IN_SOURCE("UPDATE items SET name = 'cow', stamp = '@now' WHERE id = 3"),
         LOAD("2,bee; 3,cow"),
         REKEY(2, 9),
         LOAD("3,cow; 9,bee"),
     }},
    {"the prune period can be longer, over a date",
     EACH_ENGINE,
     {.prune_days = 30, .columns = "name VARCHAR(20), stamp DATE"},
     {
         IN_SOURCE("INSERT INTO items VALUES (1, 'ant', date('" LONG_AGO "')), (2, 'bee', '@d1')"),
         LOAD_COPY,
         IN_SOURCE("UPDATE items SET name = 'new'"),
         LOAD("1,new; 2,bee"),
     }},
    {"the prune period can be shorter",
     EACH_ENGINE,
     {.prune_days = 1},
     {
         INSERT("1,ant,@now-3600; 2,bee,@now-259200"),
         LOAD_COPY,
         IN_SOURCE("UPDATE items SET name = 'new'"),
         LOAD("1,new; 2,bee"),
     }},
    {"the cursor must be a time, and the columns must exist",
     EACH_ENGINE,
     {.cursor = "id"},
     {
         NOTE_OBJECTS,
         REFUSED(INCLOAD_ERROR_USAGE, "id"),
         GO_ON_WITH(.cursor = "absent"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "absent"),
         GO_ON_WITH(.modification_number = "absent"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "absent"),
         NOTHING_ADDED,
     }},
};

void add_image_tests(void)
{
    add_group_by(BY_IMAGE, (group){GROUP("images", scenarios)});
}
