/* Rows that are read again because a related row changed, or because the host names their keys. */
#include "suites.h"

#include "support/changes.h"

static void step_request(fixture *f, const step *self)
{
    list values = text_split(self->text, "|");
    incload_pipeline_request_key(fixture_pipeline(f), values.items, values.count);
}

#define REQUEST(values) STEP(step_request, .text = (values))

static const settings owners_by_watermark = {
    .table = "owners", .choose = "id=owner", .cursor = "stamp"};
static const settings owners_by_image = {
    .table = "owners", .choose = "id=owner", .cursor = "stamp", .capture = BY_IMAGE};
static const settings notes_by_watermark = {
    .table = "notes", .choose = "item=id", .cursor = "stamp"};
static const settings notes_by_image = {
    .table = "notes", .choose = "item=id", .cursor = "stamp", .capture = BY_IMAGE};

/* The last row of each table is the only one near its mark, and joins to nothing. */
#define OWNED .columns = "name VARCHAR(20), owner INTEGER, stamp @STAMP"
#define OWNERS_AND_ITEMS                                                                           \
    IN_SOURCE(                                                                                     \
        "CREATE TABLE owners (id INTEGER PRIMARY KEY, name VARCHAR(20), stamp @STAMP);\n"          \
        "INSERT INTO owners VALUES (1, 'ann', '@01:00'), (2, 'bob', '@01:00'),"                    \
        " (3, 'cy', '@05:00')"),                                                                   \
        INSERT("1,ant,1,@01:00; 2,bee,1,@01:00; 3,cat,2,@01:00; 4,dog,NULL,@05:00")
#define NOTES                                                                                      \
    IN_SOURCE(                                                                                     \
        "CREATE TABLE notes (id INTEGER PRIMARY KEY, item INTEGER, stamp @STAMP);\n"               \
        "INSERT INTO notes VALUES (1, 3, '@01:00'), (2, NULL, '@05:00')")
#define JOINED                                                                                     \
    "SELECT i.id, i.name, i.owner, i.stamp, o.name AS owner_name"                                  \
    " FROM items i LEFT JOIN owners o ON o.id = i.owner"
#define WIDE OWNED, .query = JOINED, .key = "id", .compare = "id,owner_name"
#define RENAME_OWNER(id, name)                                                                     \
    IN_SOURCE("UPDATE owners SET name = '" name "', stamp = '@now' WHERE id = " #id)

/* No capture of `items` sees this by itself. */
#define RENAME_ALL_QUIETLY IN_SOURCE("UPDATE items SET name = upper(name) WHERE id < 4")

static void relate_notes_and_owners(fixture *f)
{
    fixture_connect(f);
    incload_watermark *stamp = incload_watermark_new("stamp");
    incload_capture *items =
        incload_capture_new_watermark(new_table(f->source_db, "items", NULL), stamp);
    static const char *const joins[][3] = {{"owners", "id", "owner"}, {"notes", "item", "id"}};
    for (size_t i = 0; i < COUNT_OF(joins); i++) {
        incload_source *table = new_table(f->source_db, joins[i][0], NULL);
        incload_source_add_column(table, joins[i][1], joins[i][2]);
        incload_capture *related = incload_capture_new_watermark(table, stamp);
        incload_capture_add_related(items, related);
        incload_capture_free(related);
    }
    f->pipeline =
        keep_pipeline(incload_pipeline_new(items, fixture_strategy(f), f->target_db, "loaded"));
    incload_capture_free(items);
    incload_watermark_free(stamp);
}

static const scenario wide_tables[] = {
    {"a changed dimension row reads just the rows that join to it",
     ALL_LANES | GENERIC,
     {WIDE, .related = &owners_by_watermark},
     {
         OWNERS_AND_ITEMS,
         LOAD("1,ann; 2,ann; 3,bob; 4,NULL"),
         RENAME_OWNER(1, "amy"),
         LOAD("1,amy; 2,amy; 3,bob; 4,NULL"),
         COUNTS("read 2, updated 2"),
         RESTART,
         LOAD_NOTHING,
         COUNTS("read 0"),
         RENAME_OWNER(1, "ada"),
         LOAD("1,ada; 2,ada; 3,bob; 4,NULL"),
     }},
    {"a row that changed both ways is appended once",
     EACH_ENGINE,
     {WIDE, AUDIT_TRAIL, .related = &owners_by_watermark},
     {
         OWNERS_AND_ITEMS,
         CALL(fixture_load),
         RENAME_OWNER(2, "bea"),
         IN_SOURCE("UPDATE items SET stamp = '@now' WHERE id = 3"),
         LOAD("1,ann; 2,ann; 3,bob; 3,bea; 4,NULL"),
         RENAME_OWNER(1, "ann"),
         LOAD_NOTHING,
     }},
    {"a changed dimension row makes versions",
     EACH_ENGINE,
     {OWNED, .query = JOINED, .key = "id", HISTORY(INCREMENTAL), .related = &owners_by_watermark},
     {
         OWNERS_AND_ITEMS,
         AT("@d1"),
         CALL(fixture_load),
         RENAME_OWNER(2, "bea"),
         AT("@d2"),
         CALL(fixture_load),
         TARGET_SAYS("SELECT id, owner_name FROM loaded WHERE valid_to >= '@end'",
                     "1,ann; 2,ann; 3,bea; 4,NULL"),
         TARGET_SAYS("SELECT id, owner_name FROM loaded WHERE valid_to = '@d2'", "3,bob"),
     }},
    {"a related watermark does not see a delete",
     EACH_ENGINE,
     {WIDE, .related = &owners_by_watermark},
     {OWNERS_AND_ITEMS, CALL(fixture_load), IN_SOURCE("DELETE FROM owners WHERE id = 2"),
      LOAD("1,ann; 2,ann; 3,bob; 4,NULL")}},
    {"a related image sees a delete",
     EACH_ENGINE | ONE_HANDLE,
     {WIDE, .related = &owners_by_image},
     {
         OWNERS_AND_ITEMS,
         CALL(fixture_load),
         IN_SOURCE("DELETE FROM owners WHERE id = 2"),
         LOAD("1,ann; 2,ann; 3,NULL; 4,NULL"),
         COUNTS("read 1"),
         RENAME_OWNER(1, "amy"),
         LOAD("1,amy; 2,amy; 3,NULL; 4,NULL"),
         RENAME_OWNER(1, "ada"),
         LOAD("1,ada; 2,ada; 3,NULL; 4,NULL"),
         LOAD_NOTHING,
     }},
    {"a related change that commits late",
     EACH_ENGINE | NOT_FROM_SQLITE,
     {WIDE, .related = &owners_by_watermark},
     {
         OWNERS_AND_ITEMS,
         CALL(fixture_load),
         IN_OTHER_SESSION("BEGIN;\nUPDATE owners SET name = 'amy', stamp = '@10:00' WHERE id = 1"),
         RENAME_OWNER(2, "bea"),
         LOAD("1,ann; 2,ann; 3,bea; 4,NULL"),
         LOAD_NOTHING,
         IN_OTHER_SESSION("COMMIT"),
         LOAD("1,amy; 2,amy; 3,bea; 4,NULL"),
     }},
    {"two related tables",
     EACH_ENGINE,
     {OWNED},
     {
         OWNERS_AND_ITEMS,
         NOTES,
         CALL(relate_notes_and_owners),
         LOAD_COPY,
         RENAME_ALL_QUIETLY,
         RENAME_OWNER(2, "bea"),
         IN_SOURCE("INSERT INTO notes VALUES (3, 1, '@now'), (4, 3, '@now')"),
         LOAD("1,ANT; 2,bee; 3,CAT; 4,dog"),
         COUNTS("read 2"),
     }},
    {"a query with bounds takes none",
     EACH_ENGINE | FROM_SQLITE,
     {OWNED, .query = JOINED " WHERE i.stamp >= :low", .key = "id",
      .related = &owners_by_watermark},
     {OWNERS_AND_ITEMS, REFUSED(INCLOAD_ERROR_USAGE, "related")}},
    {"the join must name a column of each table",
     EACH_ENGINE | FROM_SQLITE,
     {.related = &owners_by_watermark},
     {
         IN_SOURCE("CREATE TABLE owners (id INTEGER PRIMARY KEY, stamp @STAMP)"),
         REFUSED(INCLOAD_ERROR_NOT_FOUND, "no column owner"),
     }},
};

static const scenario auxiliaries[] = {
    {"a changed auxiliary row reads its parent again",
     EACH_ENGINE,
     {OWNED, .related = &notes_by_watermark},
     {
         OWNERS_AND_ITEMS,
         NOTES,
         LOAD_COPY,
         RENAME_ALL_QUIETLY,
         IN_SOURCE("INSERT INTO notes VALUES (3, 2, '@now'), (4, 2, '@now'), (5, 99, '@now')"),
         LOAD("1,ant; 2,BEE; 3,cat; 4,dog"),
         COUNTS("read 1"),
         LOAD_NOTHING,
     }},
    {"a deleted auxiliary row does too, by its image",
     EACH_ENGINE,
     {OWNED, .related = &notes_by_image},
     {
         OWNERS_AND_ITEMS,
         NOTES,
         NOTE_OBJECTS,
         LOAD_COPY,
         RENAME_ALL_QUIETLY,
         IN_SOURCE("DELETE FROM notes WHERE id = 1"),
         LOAD("1,ant; 2,bee; 3,CAT; 4,dog"),
         UNINSTALL,
         NOTHING_ADDED,
     }},
    {"a failed run keeps the related changes",
     EACH_ENGINE,
     {OWNED, .choose = "id,name,stamp", .related = &notes_by_watermark},
     {
         PICKY_TARGET,
         OWNERS_AND_ITEMS,
         NOTES,
         CALL(fixture_load),
         RENAME(1, "bad"),
         IN_SOURCE("INSERT INTO notes VALUES (3, 1, '@now')"),
         REFUSED(ANY_FAILURE, "picky"),
         RENAME(1, "asp"),
         LOAD("1,asp; 2,bee; 3,cat; 4,dog"),
     }},
};

static const scenario requests[] = {
    {"named keys are read again, and one that is gone is deleted",
     EACH_ENGINE | ONE_HANDLE,
     DEFAULTS,
     {
         INSERT("1,ant,@01:00; 2,bee,@01:00; 4,dog,@05:00"),
         LOAD_COPY,
         IN_TARGET("INSERT INTO loaded VALUES (7, 'stray', NULL)"),
         RENAME_ALL_QUIETLY,
         REQUEST("1"),
         REQUEST("1"),
         REQUEST("7"),
         REQUEST("8"),
         LOAD("1,ANT; 2,bee; 4,dog"),
         COUNTS("inserted 0, updated 1, deleted 1"),
         RENAME(1, "unseen"),
         LOAD_NOTHING,
     }},
    {"a request lasts until a run commits",
     EACH_ENGINE,
     DEFAULTS,
     {
         PICKY_TARGET,
         INSERT("1,ant,@01:00; 4,dog,@05:00"),
         LOAD_COPY,
         RENAME(1, "bad"),
         REQUEST("1"),
         REFUSED(ANY_FAILURE, "picky"),
         RENAME(1, "asp"),
         LOAD("1,asp; 4,dog"),
     }},
    {"a key of two columns, in a partition",
     EACH_ENGINE,
     {.definition =
          "id INTEGER, code VARCHAR(9), name VARCHAR(9), stamp @STAMP, PRIMARY KEY (code, id)",
      .partition = "site=7"},
     {
         INSERT("1,'it''s?',ant,@01:00; 2,'it''s?',bee,@01:00; 1,b\\,cat,@01:00; 4,d,dog,@05:00"),
         CALL(fixture_load),
         RENAME_ALL_QUIETLY,
         REQUEST("it's?|2"),
         REQUEST("b\\|1"),
         LOAD("1,ant; 1,CAT; 2,BEE; 4,dog"),
         REQUEST("1"),
         REFUSED(INCLOAD_ERROR_USAGE, "key"),
     }},
    {"a named key that is gone closes",
     EACH_ENGINE,
     {VERSIONS_BY(DELETES)},
     {
         INSERT("1,ant,@01:00; 4,dog,@05:00"),
         AT("@d1"),
         FOLLOWS,
         REMOVE(1),
         REQUEST("1"),
         REQUEST("4"),
         AT("@d2"),
         LOAD("1,ant,@d1,@d2; 4,dog,@d1,@end"),
     }},
};

void add_related_tests(void)
{
    add_group_by(BY_WATERMARK, (group){GROUP("related tables", wide_tables)});
    add_group_by(BY_WATERMARK | BY_IMAGE, (group){GROUP("related tables", auxiliaries)});
    add_group_by(BY_WATERMARK | BY_IMAGE, (group){GROUP("requested keys", requests)});
}
