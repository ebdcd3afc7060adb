/* The image capture. Its position names the increment that was loaded last, so a sync that a crash
 * skipped is made up for, and an image that stands elsewhere is noticed. */
#include "capture/image.h"

#include "base/digest.h"

#include <string.h>

enum { DEFAULT_PRUNE_DAYS = 14 };

static bool describe(il_reading *reading)
{
    reading->own = il_alloc(reading->cx, 1, sizeof(il_image));
    return reading->own && il_origin_follow(reading->origin, IL_CHANGE_TIME, (il_columns){0});
}

static bool open(il_reading *reading)
{
    reading->cursor = il_origin_column(reading->origin, reading->capture->column, "cursor");
    reading->label =
        reading->cursor ? il_format(reading->cx, "image by %s", reading->cursor->name) : NULL;
    return reading->cursor != NULL;
}

/* It is kept in the position, so that it outlasts a move of the target. */
static const char *id_of(const il_reading *reading)
{
    il_context *cx = reading->cx;
    const char *stored = il_note(cx, reading->before.progress, "id");
    const char *pipeline =
        il_format(cx, "%s\n%s\n%s\n%s", reading->target->db->identity, reading->state->target,
                  reading->state->id, reading->joiner ? reading->joiner : "");
    return stored ? stored
                  : il_digest_text(
                        cx, il_format(cx, "%s\n%s", reading->origin->db->identity, pipeline));
}

static il_increment read_increment(il_context *cx, const char *notes)
{
    return (il_increment){.name = il_note(cx, notes, "increment"),
                          .floor = il_note(cx, notes, "floor"),
                          .deletes = il_spans_read(cx, il_note(cx, notes, "deletes")),
                          .is_whole = il_note_number(cx, notes, "whole", 0) != 0};
}

static const char *write_increment(il_image *image, const il_increment *increment)
{
    il_context *cx = image->sql.cx;
    const char *notes = il_note_add(cx, NULL, "id", image->id);
    notes = il_note_add(cx, notes, "increment", increment->name);
    notes = il_note_add(cx, notes, "floor", increment->floor);
    notes = il_note_add(cx, notes, "deletes", il_spans_write(cx, increment->deletes));
    return il_note_add_number(cx, notes, "whole", increment->is_whole);
}

static bool open_cursor(il_image *image, il_reading *reading)
{
    return il_cursor_open(&image->cursor, reading->origin, reading->cursor, IL_CURSOR_UNDECIDED) &&
           (il_cursor_is_time(&image->cursor) ||
            il_fail(reading->cx, INCLOAD_ERROR_USAGE,
                    "an image is pruned by days, so its cursor %s must be a date or a time",
                    reading->cursor->name));
}

static bool catch_up(il_image *image, const il_increment *last)
{
    const char *built = NULL;
    const char *synced = NULL;
    if (!il_image_ensure(image, &built, &synced) ||
        (last->name && il_same_text(last->name, synced)))
        return il_ok(image->sql.cx);
    if (last->name && il_same_text(last->name, built))
        return il_image_sync(image, last);
    image->follower.reloads = true;
    return true;
}

static bool survey_deletes(il_image *image, il_spans *deletes)
{
    il_context *cx = image->sql.cx;
    incload_db *db = image->recorder.db;
    il_survey survey = {0};
    bool begins = !db->in_transaction;
    if ((!begins || il_db_begin(cx, db, IL_TO_READ)) &&
        il_spans_query(&image->recorder.sql, db,
                       "$islands(SELECT incload_order AS id FROM $changes)", deletes) &&
        il_recorder_survey(&image->recorder, *deletes, &survey)) {
        image->follower.reloads |= survey.truncates;
        il_follower_audit(&image->follower, &image->recorder, &survey);
    }
    if (begins)
        il_db_rollback(db);
    return il_ok(cx);
}

static const char *floor_of_now(il_image *image, const il_reading *reading)
{
    il_cursor *cursor = &image->cursor;
    const char *clock = il_query_text(&cursor->sql, "SELECT $text($earliest_clock)");
    return il_cursor_minus(cursor, il_cursor_value(cursor, clock),
                           (uint64_t)reading->capture->image.prune_days * IL_DAY);
}

/* The image is synced and built in a transaction that serves as the snapshot, and is rolled back.
 */
static bool begin_dry_run(il_image *image)
{
    incload_db *db = image->recorder.db;
    return db->in_transaction || il_db_begin(image->sql.cx, db, IL_TO_WRITE);
}

/* See note_overtaken. */
static bool forget_overtaken(il_image *image, const char *notes)
{
    il_sql sql = il_sql_within(&image->sql);
    il_columns versions = {0};
    const char *list = il_note(sql.cx, notes, "overtaken");
    image->follower.reloads |= il_same_text(list, "many");
    if (!list || image->follower.reloads)
        return il_ok(sql.cx);
    for (size_t length = 0; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, " ");
        char *version = il_alloc(sql.cx, length + 1, 1);
        if (version)
            il_unhex(version, list, length);
        il_columns_add(sql.cx, &versions,
                       &(il_column){.expr = il_literal(&sql, &image->version, version)});
    }
    il_let_list(&sql, "versions", versions);
    return il_exec(&sql, "DELETE FROM $delivered WHERE incload_version IN ($versions[$expr])");
}

static bool sample(il_reading *reading)
{
    il_context *cx = reading->cx;
    il_image *image = reading->own;
    il_follower *f = &image->follower;
    il_increment last = read_increment(cx, reading->before.progress);
    il_increment next = {.name = il_nonce(cx)};
    if (!il_follower_restore(f, reading, "image") || !open_cursor(image, reading) ||
        !il_image_name(image, reading, id_of(reading)) ||
        (reading->is_dry && !begin_dry_run(image)) || !catch_up(image, &last))
        return false;
    if (image->is_missing || !forget_overtaken(image, reading->before.progress) ||
        !survey_deletes(image, &next.deletes))
        return il_ok(cx);
    next.is_whole = f->reloads;
    next.floor =
        il_cursor_max(&image->cursor, floor_of_now(image, reading), f->reloads ? NULL : last.floor);
    il_image_bind_floor(image, f->reloads ? next.floor : last.floor);
    image->is_built = f->reloads || next.deletes.count ||
                      il_has_row(&image->sql, "SELECT 1 FROM $source WHERE $is_pending");
    image->notes = write_increment(image, image->is_built ? &next : &last);
    if (image->is_built && reading->origin->table.versioned &&
        il_sql_has(&image->sql, "oldest_open"))
        image->built_at = (uint64_t)il_query_int(&image->sql, "SELECT $oldest_open");
    return image->is_built ? il_image_build(image, &next) : il_ok(cx);
}

/* Adds the rows that have the keys of @p keys as they are now, and a delete for each that has none.
 */
static void add_keys(il_image *image, const char *keys, const char *where, bool are_unique)
{
    il_follower *f = &image->follower;
    il_columns key = image->recorder.key;
    il_given given = il_given_start(f, &image->sql);
    il_let_template(&given.sql, "listed", keys);
    il_let_template(&given.sql, "wanted", where);
    il_let(&given.sql, "is_gone", il_expand_for(&given.sql, key.at, "$expr IS NULL"));
    il_give(&given, key, "incload_k.#");
    il_give(&given, il_columns_minus(given.sql.cx, image->recorder.table.columns, key), "$expr");
    il_give_change(&given, f, "CASE WHEN $is_gone THEN 'D' ELSE 'U' END",
                   "CASE WHEN $is_gone THEN $op_gone ELSE $op_put END", "$last_order", NULL);
    const char *rest =
        "FROM $listed incload_k LEFT JOIN $source"
        " ON $key[$expr = incload_k.# AND NOT ($differs($expr, incload_k.#))][ AND ] AND $is_joined WHERE $wanted";
    il_let_template(&given.sql, "is_joined", image->deletes_only ? "1 = 0" : "1 = 1");
    if (il_has_row(&given.sql, "SELECT 1 FROM $listed incload_k WHERE $wanted"))
        il_follower_add_changes(f, &given, rest, are_unique ? key : (il_columns){0});
}

static void add_rows(il_image *image, const char *where)
{
    il_reading *reading = image->follower.reading;
    reading->plan.ordered = true;
    il_plan_add(reading->cx, &reading->plan,
                (il_part){.from = il_follower_current(&image->follower, "'U'",
                                                      il_expand(&image->sql, where)),
                          .unique = image->recorder.key});
}

/* A trail must get each version once, so a row that has changed since the increment was built waits
 * for the next. */
static void add_increment(il_image *image)
{
    il_follower *f = &image->follower;
    image->deletes_only = f->reading->appetite->trail;
    f->order++;
    add_keys(image, "$increment", "incload_k.incload_operation = 'D'", true);
    f->order++;
    if (image->deletes_only)
        add_rows(image, "$is_listed($matches(incload_i))");
    else
        add_keys(image, "$increment", "incload_k.incload_operation = 'U'", true);
}

/* A job's tables must stand at one moment, so what changed since the increment was built is read
 * too. The next increment has it again, which does no harm. */
static void add_latest(il_image *image)
{
    il_sql *sql = &image->sql;
    il_let(sql, "is_unread", il_format(sql->cx, "NOT %s", image->follower.reading->plan.covered));
    if (il_has_row(sql, "SELECT 1 FROM $source WHERE $is_pending AND $is_unread")) {
        image->follower.order++;
        add_rows(image, "$is_pending AND $is_unread");
    }
    add_keys(image, "$changes", "incload_k.incload_operation IN ('D', 'I')", false);
}

/* For a related table: the rows as they were before they left, beside those of the increment. */
static void add_partners(il_image *image)
{
    il_given given = il_given_start(&image->follower, &image->sql);
    il_give(&given, image->recorder.published, "incload_d.#");
    if (il_has_row(&image->sql, "SELECT 1 FROM $changes"))
        il_follower_add_changes(&image->follower, &given, "FROM $changes incload_d",
                                (il_columns){0});
    add_rows(image, "$is_listed($key[incload_i.# = $expr][ AND ])");
}

/* A row that changed again before it was read is not what the image says that the target has. It
 * may change back, stamp and all, so the next run takes that version out of the image. A version
 * is a digest that covers the key and the stamp. */
static const char *note_overtaken(il_image *image, bool reads_latest)
{
    enum { MOST = 50000 };
    il_sql sql = il_sql_within(&image->sql);
    il_buffer list = {0};
    il_rows rows = {0};
    il_let_count(&sql, "most", MOST + 1);
    il_let_template(&sql, "overtaken",
                    "SELECT $text(incload_version) FROM $1 incload_o WHERE EXISTS ("
                    " SELECT 1 FROM $source WHERE $key[incload_o.# = $expr][ AND ]"
                    " AND incload_o.incload_version <> $version AND $2)");
    il_let_count(&sql, "built_at", image->built_at);
    il_let_template(&sql, "may_be_newer", image->built_at ? "$written_since($built_at)" : "1 = 1");
    il_let_template(&sql, "listed",
                    "$overtaken($increment, incload_o.incload_operation = 'U' AND $may_be_newer)");
    il_let_template(
        &sql, "unlisted",
        "$overtaken($delivered, $is_recent AND NOT $is_listed($key[incload_i.# = $expr][ AND ]))");
    if (!image->follower.reading->capture->image.modification_number && !image->is_missing &&
        (image->is_built || reads_latest))
        il_query(&sql,
                 reads_latest ? "$listed UNION ALL $unlisted LIMIT $most" : "$listed LIMIT $most",
                 &rows);
    for (size_t row = 0; row < rows.count; row++) {
        const char *version = il_rows_at(&rows, row, 0);
        il_buffer_add_text(&list, row ? " " : "");
        il_buffer_add_hex(&list, version, strlen(version));
    }
    const char *versions = il_buffer_finish(sql.cx, &list);
    return il_note_add(sql.cx, image->notes, "overtaken",
                       rows.count > MOST ? "many"
                       : rows.count      ? versions
                                         : NULL);
}

static bool plan(il_reading *reading)
{
    il_image *image = reading->own;
    il_follower *f = &image->follower;
    il_sql *sql = &image->sql;
    bool is_trail = reading->appetite->trail;
    il_let_template(
        sql, "is_listed",
        "EXISTS (SELECT 1 FROM $increment incload_i WHERE incload_i.incload_operation = 'U' AND $1)");
    reading->plan.covered = il_expand(
        sql, image->is_built ? "$is_listed($key[incload_i.# = $expr][ AND ])" : "(1 = 0)");
    reading->plan.is_private = reading->is_dry;
    if (!il_follower_read_clock(f))
        return false;
    if (image->is_built && !f->reloads)
        (reading->joins.count ? add_partners : add_increment)(image);
    bool reads_latest = reading->first->next && !f->reloads && !is_trail && !reading->joins.count;
    if (reads_latest)
        add_latest(image);
    reading->plan.current = il_follower_current(f, "'U'", "1 = 1");
    const char *reloaded =
        is_trail && !image->is_missing
            ? il_expand(sql, "NOT ($is_recent) OR $is_listed($matches(incload_i))")
            : "1 = 1";
    const char *mark = image->is_built || !reading->before.mark ? f->now : reading->before.mark;
    return il_follower_finish(f, reloaded, mark, note_overtaken(image, reads_latest));
}

static bool acknowledge(il_reading *reading)
{
    il_image *image = reading->own;
    il_increment loaded = read_increment(reading->cx, image->notes);
    return !image->is_built || il_image_sync(image, &loaded) ||
           il_explain(reading->cx, "the rows are loaded, but the image was not synced: ",
                      "; the next run makes up for that");
}

static bool uninstall(il_reading *reading)
{
    il_image image = {.id = id_of(reading)};
    il_turn turn;
    if (!il_source_scope(&image.source, reading->cx, reading->origin->db, &image.schema))
        return false;
    if (il_turn_begin(&turn, reading->cx, reading->origin->db, image.id))
        il_image_drop(&image);
    return il_turn_end(&turn);
}

static const il_capture_kind by_image = {.needs_snapshot = true,
                                         .rereads = true,
                                         .describe = describe,
                                         .open = open,
                                         .sample = sample,
                                         .plan = plan,
                                         .acknowledge = acknowledge,
                                         .uninstall = uninstall};

incload_capture *incload_capture_new_image(incload_source *source, const char *cursor)
{
    incload_capture *capture = il_capture_new(&by_image, source);
    if (capture) {
        capture->column = il_object_text(&capture->object, cursor, "image's cursor");
        capture->image.prune_days = DEFAULT_PRUNE_DAYS;
    }
    return capture;
}

static bool is_image(incload_capture *capture)
{
    return il_capture_is(capture, &by_image,
                         "only an image capture has prune days, a modification number or a view");
}

void incload_capture_set_prune_days(incload_capture *capture, uint32_t days)
{
    if (is_image(capture))
        capture->image.prune_days = days;
}

void incload_capture_set_modification_number(incload_capture *capture, const char *column)
{
    if (is_image(capture))
        capture->image.modification_number =
            il_object_text(&capture->object, column, "modification number");
}

void incload_capture_set_view(incload_capture *capture, const char *view)
{
    if (is_image(capture))
        capture->image.view = il_object_text(&capture->object, view, "view's name");
}
