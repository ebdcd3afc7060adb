#include "changes.h"

#include "administration.h"

#include <string.h>

enum { MOST_LOG_SCENARIOS = 256 };

static list noted_objects;

settings captured_by(capture_kind kind, settings chosen)
{
    chosen.capture = kind;
    if (!chosen.cursor && kind & (BY_WATERMARK | BY_IMAGE)) {
        chosen.cursor = "stamp";
    }
    chosen.columns = chosen.columns ? chosen.columns : "name VARCHAR(20), stamp @STAMP";
    chosen.compare = chosen.compare ? chosen.compare : "id,name";
    return chosen;
}

static capture_kind kind_being_added;

static void use_the_kind_being_added(settings *chosen)
{
    *chosen = captured_by(kind_being_added, *chosen);
}

/* The tests point to their scenarios, so the copies have to last. */
static group from_postgres_only(group whole)
{
    static scenario copies[MOST_LOG_SCENARIOS];
    static size_t used;
    group narrowed = whole;
    narrowed.scenarios = copies + used;
    narrowed.count = 0;
    for (const scenario *each = whole.scenarios; each < whole.scenarios + whole.count; each++) {
        route routes[MAX_ROUTES];
        if (routes_list(routes, each->routes | FROM_POSTGRES) > 0) {
            EXPECT(used < MOST_LOG_SCENARIOS);
            copies[used] = *each;
            copies[used++].routes |= FROM_POSTGRES;
            narrowed.count++;
        }
    }
    return narrowed;
}

void add_group_by(unsigned captures, group added)
{
    static const struct {
        capture_kind kind;
        const char *name;
    } kinds[] = {{BY_SNAPSHOT, "snapshot"},
                 {BY_WATERMARK, "watermark"},
                 {BY_IMAGE, "image"},
                 {BY_SUBSCRIPTION, "subscription"},
                 {BY_LOG, "log"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (captures & kinds[i].kind) {
            kind_being_added = kinds[i].kind;
            group pass = kinds[i].kind == BY_LOG ? from_postgres_only(added) : added;
            pass.name = text_format("%s, by %s", added.name, kinds[i].name);
            pass.vary = use_the_kind_being_added;
            add_group(pass);
        }
    }
}

static incload_capture *new_image(const settings *chosen, incload_source *source)
{
    incload_capture *capture = incload_capture_new_image(source, chosen->cursor);
    if (chosen->prune_days) {
        incload_capture_set_prune_days(capture, chosen->prune_days);
    }
    if (chosen->modification_number) {
        incload_capture_set_modification_number(capture, chosen->modification_number);
    }
    if (chosen->view) {
        incload_capture_set_view(capture, chosen->view);
    }
    return capture;
}

incload_capture *new_change_capture(const fixture *f, const settings *chosen,
                                    incload_source *source)
{
    if (chosen->capture == BY_IMAGE) {
        return new_image(chosen, source);
    }
    if (chosen->capture == BY_SUBSCRIPTION) {
        return incload_capture_new_subscription(source, fixture_subscription(f, chosen));
    }
    incload_capture *capture = incload_capture_new_log(source, feed_of(chosen));
    if (chosen->messages) {
        incload_capture_set_message_limit(capture, chosen->messages);
    }
    return capture;
}

void step_put(fixture *f, const step *self)
{
    rows_insert(f->source, "items",
                text_format("%s,@now", text_replace(self->text, ";", ",@now;")));
}

void step_go_on_with(fixture *f, const step *self)
{
    f->settings = captured_by(f->settings.capture, *self->settings);
    f->pipeline = NULL;
}

void uninstall(fixture *f)
{
    expect_success(incload_pipeline_uninstall(fixture_pipeline(f), &last_error));
}

typedef struct change {
    const char *id;
    const char *operation;
    const char *name;
    const char *order;
} change;

/* Captures differ in what they know of a deleted row, so that is left out. */
static const char *spell_change(change now, change before)
{
    bool same_key = before.id && strcmp(now.id, before.id) == 0;
    if (same_key && strcmp(now.order, before.order) == 0 && strcmp(before.operation, "O") != 0) {
        fail("two changes of key %s have the order %s", now.id, now.order);
    }
    const char *lead = same_key ? ", " : text_format("%s%s: ", before.id ? "; " : "", now.id);
    if (strchr("DT", now.operation[0])) {
        return text_format("%s%s", lead, now.operation);
    }
    return text_format("%s%s %s", lead, now.operation, now.name ? now.name : "NULL");
}

void expect_changes(database *db, const char *table, const char *changes)
{
    static const char query[] =
        "SELECT k.id, c.incload_operation, c.name, c.incload_order"
        " FROM (SELECT DISTINCT id FROM # WHERE incload_operation <> 'T') k"
        " JOIN # c ON c.id = k.id OR c.incload_operation = 'T' ORDER BY 1, 4, 2";
    result found = database_query(db, text_replace(query, "#", table));
    list spelt = {0};
    change before = {0};
    for (size_t i = 0; i < found.cells.count; i += found.width) {
        const char *const *cells = found.cells.items + i;
        EXPECT(cells[1] != NULL && cells[3] != NULL);
        change now = {cells[0], cells[1], cells[2], cells[3]};
        list_add(&spelt, spell_change(now, before));
        before = now;
    }
    expect_text(table, list_join(spelt, ""), changes);
}

void step_trail(fixture *f, const step *self)
{
    fixture_load(f);
    bool by_image = f->settings.capture == BY_IMAGE;
    expect_changes(f->target, fixture_target_table(f),
                   by_image ? text_replace(self->text, " I ", " U ") : self->text);
}

static const char *condition_of_current_rows(const settings *chosen)
{
    if (chosen->algorithm == INCLOAD_APPEND) {
        return "incload_operation IN ('S', 'I', 'U') AND NOT EXISTS (SELECT 1 FROM # later"
               " WHERE later.incload_order > c.incload_order"
               " AND (later.id = c.id OR later.incload_operation = 'T'))";
    }
    if (chosen->algorithm == INCLOAD_HISTORY_DELETES) {
        return "valid_to >= '@end'";
    }
    return chosen->deletes == INCLOAD_DELETES_SOFT ? "NOT is_deleted" : "1 = 1";
}

void expect_target_to_follow(fixture *f)
{
    const char *query =
        text_format("SELECT id, name FROM # c WHERE %s", condition_of_current_rows(&f->settings));
    expect_rows("the current rows",
                rows_of_query(f->target, text_replace(query, "#", fixture_target_table(f))),
                rows_of_query(f->source, "SELECT id, name FROM items"));
}

void load_and_follow(fixture *f)
{
    fixture_load(f);
    expect_target_to_follow(f);
}

void follow_or_ask_for_a_reload(fixture *f)
{
    incload_status status = incload_pipeline_run(fixture_pipeline(f), NULL, &last_error);
    if (status != INCLOAD_OK) {
        expect_failure(status, INCLOAD_ERROR_STATE, "refresh");
        request_refresh(f);
        fixture_load(f);
    }
    expect_target_to_follow(f);
}

void step_source_says(fixture *f, const step *self)
{
    expect_query(f->source, self->text, self->detail);
}

void step_skipped(fixture *f, const step *self)
{
    expect_text("the skipped columns", incload_report_get_skipped_columns(f->report), self->text);
}

void note_objects(fixture *f)
{
    noted_objects = database_list_objects(f->source);
}

void expect_the_noted_objects(fixture *f)
{
    expect_rows("the source's objects", database_list_objects(f->source), noted_objects);
}

list added_objects(fixture *f)
{
    list all = database_list_objects(f->source);
    list added = {0};
    for (size_t i = 0, matched = 0; i < all.count; i++) {
        if (matched < noted_objects.count &&
            strcmp(all.items[i], noted_objects.items[matched]) == 0) {
            matched++;
        } else {
            list_add(&added, all.items[i]);
        }
    }
    return added;
}
