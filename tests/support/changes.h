/* Scenarios that are played with several captures, above all those that see each change.
 *
 * Here `items` has an id, a name and a stamp, which is the cursor, and the id and name are
 * compared.
 */
#ifndef TESTS_CHANGES_H
#define TESTS_CHANGES_H

#include "dated.h"
#include "publishing.h"

enum {
    BY_TRIGGERS = BY_IMAGE | BY_SUBSCRIPTION,
    BY_STREAMS = BY_SUBSCRIPTION | BY_LOG,
    BY_CHANGES = BY_IMAGE | BY_STREAMS
};

/* Add a group once for each of these captures. The log takes only the routes from PostgreSQL. */
void add_group_by(unsigned captures, group added);

/* Return the settings, with that capture and the defaults above. */
settings captured_by(capture_kind kind, settings chosen);

/* For the fixture: return the image, subscription or log capture that the settings ask for. */
incload_capture *new_change_capture(const fixture *f, const settings *chosen,
                                    incload_source *source);

#define SERVERS (EACH_ENGINE | NOT_FROM_SQLITE)
#define AUDIT_TRAIL .algorithm = INCLOAD_APPEND
#define SOFTLY .deletes = INCLOAD_DELETES_SOFT, .compare = "id,name,is_deleted"
#define VERSIONS_BY(kind) HISTORY(kind), .compare = "id,name,valid_from,valid_to"

/* A stamp that lies before the default prune period: 20 days ago. */
#define LONG_AGO "@now-1728000"

/* Insert rows, each with the present stamp after its cells. */
#define PUT(rows) STEP(step_put, .text = (rows))
#define RENAME(id, name) IN_SOURCE("UPDATE items SET name = '" name "' WHERE id = " #id)
#define REKEY(id, new_id) IN_SOURCE("UPDATE items SET id = " #new_id " WHERE id = " #id)
#define REMOVE(id) IN_SOURCE("DELETE FROM items WHERE id = " #id)

/* A target that refuses the name `bad`, with the word `picky`. */
#define PICKY_TARGET                                                                               \
    TARGET_TABLE(                                                                                  \
        "id INTEGER PRIMARY KEY, name VARCHAR(20), stamp @STAMP,"                                  \
        " CONSTRAINT picky CHECK (name <> 'bad')",                                                 \
        "")

/* As SWITCH_TO, but with the same kind of capture. */
#define GO_ON_WITH(...) STEP(step_go_on_with, .settings = &(const settings){__VA_ARGS__})
#define UNINSTALL CALL(uninstall)

/* Load, and expect an audit trail: each key's changes in their order, as in "1: S ant, U asp, D;
 * 2: I bee". A T shows under every key. An image is expected to say U for I. */
#define TRAIL(changes) STEP(step_trail, .text = (changes))

#define FOLLOWS CALL(load_and_follow)
#define FOLLOWS_OR_ASKS CALL(follow_or_ask_for_a_reload)
#define POSITION_LOST REFUSED(INCLOAD_ERROR_STATE, "position lost")

#define SOURCE_SAYS(query, rows) STEP(step_source_says, .text = (query), .detail = (rows))
#define SKIPPED(columns) STEP(step_skipped, .text = (columns))
#define NOTE_OBJECTS CALL(note_objects)
#define NOTHING_ADDED CALL(expect_the_noted_objects)

void step_put(fixture *f, const step *self);
void step_go_on_with(fixture *f, const step *self);
void step_trail(fixture *f, const step *self);
void step_source_says(fixture *f, const step *self);
void step_skipped(fixture *f, const step *self);

void uninstall(fixture *f);

/* Expect changes, written as for TRAIL, in an audit trail or a subscriber's view. */
void expect_changes(database *db, const char *table, const char *changes);

/* Expect the target's current rows to be the ids and names of `items`, under any strategy. */
void expect_target_to_follow(fixture *f);
void load_and_follow(fixture *f);

/* Load, where the library may choose between following and failing until a refresh. */
void follow_or_ask_for_a_reload(fixture *f);

/* Remember what the source has, and later expect it to have just that. */
void note_objects(fixture *f);
void expect_the_noted_objects(fixture *f);

/* Return the source's objects that were not noted. */
list added_objects(fixture *f);

#endif
