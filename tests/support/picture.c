#include "picture.h"

#include "administration.h"

static void add_all(list *picture, const char *caption, list lines)
{
    for (size_t i = 0; i < lines.count; i++) {
        list_add(picture, text_format("%s: %s", caption, lines.items[i]));
    }
}

static void add_database(list *picture, database *db)
{
    add_all(picture, db->name, database_list_objects(db));
    list tables = database_list_tables(db);
    list_sort(&tables);
    for (size_t i = 0; i < tables.count; i++) {
        const char *table = tables.items[i];
        const char *caption = text_format("%s.%s", db->name, table);
        add_all(picture, caption,
                rows_of_query(db, text_replace(db->engine->list_columns, "#", table)));
        add_all(picture, caption, rows_of_table(db, table, NULL));
    }
    if (db->engine == &postgres) {
        add_all(picture, "slot",
                rows_of_query(db, "SELECT confirmed_flush_lsn::text FROM pg_replication_slots"));
    }
}

list take_picture(fixture *f)
{
    list picture = {0};
    add_database(&picture, f->source);
    if (f->target != f->source) {
        add_database(&picture, f->target);
    }
    return picture;
}

void expect_picture(fixture *f, list before)
{
    expect_rows("what the databases hold", take_picture(f), before);
}
