#include "publishing.h"

#include "shorthand.h"

#include <string.h>

static const char set_name[] = "shop";

static list published_tables;

static void release_source(void *source)
{
    incload_source_free(source);
}

static void release_change_set(void *set)
{
    incload_change_set_free(set);
}

static void release_subscription(void *subscription)
{
    incload_subscription_free(subscription);
}

static void *keep(void (*release)(void *object), void *object)
{
    EXPECT(object != NULL);
    defer(release, object);
    return object;
}

incload_source *new_table(incload_db *db, const char *table, const char *columns)
{
    incload_source *source = keep(release_source, incload_source_new_table(db, table));
    list names = text_split(columns, ",");
    for (size_t i = 0; i < names.count; i++) {
        incload_source_add_column(source, names.items[i], NULL);
    }
    return source;
}

incload_change_set *new_change_set(incload_db *db, const char *name)
{
    return keep(release_change_set, incload_change_set_new(db, name));
}

incload_subscription *new_subscription(incload_change_set *set, const char *name)
{
    return keep(release_subscription, incload_subscription_new(set, name));
}

incload_change_set *fixture_change_set(fixture *f)
{
    fixture_connect(f);
    return new_change_set(f->source_db, set_name);
}

static const char *table_of(const fixture *f, const settings *chosen)
{
    return expand(f->source, chosen->table ? chosen->table : "items");
}

incload_change_set *fixture_publication(const fixture *f, const settings *chosen)
{
    incload_db *db = open_db(f->source->connection);
    incload_change_set *set = new_change_set(db, set_name);
    incload_change_set_add_table(set, new_table(db, table_of(f, chosen), chosen->published),
                                 chosen->values);
    return set;
}

static void publish_table(const fixture *f, const settings *chosen)
{
    expect_success(incload_change_set_publish(fixture_publication(f, chosen), &last_error));
    list_add(&published_tables, table_of(f, chosen));
}

void publish(fixture *f)
{
    publish_table(f, &f->settings);
}

void publish_if_subscribing(fixture *f)
{
    if (f->settings.capture == BY_SUBSCRIPTION) {
        publish(f);
    }
}

static bool was_published(const char *table)
{
    for (size_t i = 0; i < published_tables.count; i++) {
        if (strcmp(published_tables.items[i], table) == 0) {
            return true;
        }
    }
    return false;
}

const char *feed_of(const settings *chosen)
{
    return chosen->feed ? chosen->feed : "feed";
}

incload_subscription *fixture_subscription(const fixture *f, const settings *chosen)
{
    if (!chosen->unpublished && !was_published(table_of(f, chosen))) {
        publish_table(f, chosen);
    }
    return new_subscription(new_change_set(f->source_db, set_name), feed_of(chosen));
}

void drop_set(fixture *f)
{
    expect_success(incload_change_set_drop(fixture_change_set(f), &last_error));
}

static void note_subscriber(void *context, size_t count, const char *const *names,
                            const char *const *values)
{
    result *status = context;
    list header = {0};
    for (size_t i = 0; i < count; i++) {
        list_add(&header, names[i]);
        list_add(&status->cells, values[i] ? text_format("%s", values[i]) : NULL);
    }
    expect_text("the status's columns", list_join(header, ","), "subscriber,backlog,oldest_change");
}

result read_status(incload_change_set *set)
{
    result status = {.width = 3};
    expect_success(incload_change_set_read_status(set, note_subscriber, &status, &last_error));
    return status;
}

void expect_backlog(fixture *f, const char *rows)
{
    result status = read_status(fixture_change_set(f));
    list actual = {0};
    for (size_t i = 0; i < status.cells.count; i += status.width) {
        const char *const *row = status.cells.items + i;
        list_add(&actual, text_format("%s,%s", row[0], row[1]));
        EXPECT((strcmp(row[1], "0") == 0) == (row[2] == NULL));
    }
    expect_text("the backlog", list_join(actual, "; "), rows);
}

void step_backlog(fixture *f, const step *self)
{
    expect_backlog(f, self->text);
}
