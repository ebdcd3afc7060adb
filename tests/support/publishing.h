/* Change sets and subscriptions. The set is `shop`, and by default the subscription is `feed`. */
#ifndef TESTS_PUBLISHING_H
#define TESTS_PUBLISHING_H

#include "scenario.h"

/* Publish the settings' table now. Otherwise that happens once, before its first pipeline. */
#define PUBLISH CALL(publish)
#define PUBLISH_IF_SUBSCRIBING CALL(publish_if_subscribing)
#define DROP_SET CALL(drop_set)

/* Expect the status to be these rows of subscriber and backlog. */
#define BACKLOG(rows) STEP(step_backlog, .text = (rows))

void step_backlog(fixture *f, const step *self);
void publish(fixture *f);
void publish_if_subscribing(fixture *f);
void drop_set(fixture *f);

/* What these return is freed when the test ends. */
incload_source *new_table(incload_db *db, const char *table, const char *columns);
incload_change_set *new_change_set(incload_db *db, const char *name);
incload_subscription *new_subscription(incload_change_set *set, const char *name);

/* Return the set with no table added, over the library's connection to the source. */
incload_change_set *fixture_change_set(fixture *f);

/* Return the set with the settings' table added, over an administrator's connection. */
incload_change_set *fixture_publication(const fixture *f, const settings *chosen);

/* Return the name of the subscription or slot. */
const char *feed_of(const settings *chosen);

/* Return the subscription that a pipeline with these settings reads. */
incload_subscription *fixture_subscription(const fixture *f, const settings *chosen);

/* Return the status, in the order that it came in. */
result read_status(incload_change_set *set);

void expect_backlog(fixture *f, const char *rows);

#endif
