/* The subscription capture.
 *
 * A run reads every change row that its snapshot shows and that it has not delivered, so its target
 * stands where the source stood then. Its position is the last window, and the rows that it read
 * before any window had them. */
#include "capture/follower.h"
#include "publish/set.h"

typedef struct subscriber {
    il_follower follower;
    il_set set;
    il_recorder recorder;
    il_watch watch;

    /* Its row in the set. */
    const char *nonce;
    int64_t settled, low, high, last_window;

    il_spans wanted;
    il_given given;
} subscriber;

static const il_capture_kind by_subscription;

static subscriber *open_set(il_reading *reading)
{
    const incload_subscription *subscription = reading->capture->subscription;
    subscriber *s = reading->own = il_alloc(reading->cx, 1, sizeof *s);
    if (!s || !il_set_open(&s->set, reading->cx, reading->origin->db, subscription->set->name))
        return NULL;
    il_set_name_subscriber(&s->set, subscription->name);
    reading->label =
        il_format(reading->cx, "subscription %s to %s", subscription->name, s->set.name);
    return s;
}

static bool describe(il_reading *reading)
{
    il_context *cx = reading->cx;
    il_origin *origin = reading->origin;
    subscriber *s = open_set(reading);
    if (s && il_set_follow(&s->set, &origin->table, &s->recorder, &s->watch)) {
        il_origin_narrow(origin, s->recorder.published);
        return il_check_no_row_is_hidden(&s->set.sql, &origin->table) &&
               il_origin_follow(origin, IL_CHANGE_NAMES, (il_columns){0});
    }
    if (!il_failed_with(cx, INCLOAD_ERROR_NOT_FOUND) ||
        !il_same_text(reading->state->bond.cursor, reading->label))
        return false;
    cx->error->status = INCLOAD_ERROR_STATE;
    return il_explain(cx, "position lost: ", ", and then request a refresh");
}

/* Whether the triggers tell when the pipeline's key changes. */
static bool key_is_the_table_s(const il_reading *reading)
{
    const il_origin *origin = reading->origin;
    il_columns partition = il_columns_of((il_column *)origin->partitioned_by);
    il_columns key = il_columns_plus(reading->cx, reading->key, partition);
    return il_columns_cover(key, origin->table.key) &&
           il_columns_cover(origin->table.key, reading->key);
}

static bool needs_old_rows(const il_reading *reading)
{
    return reading->appetite->removals && !reading->appetite->trail && !key_is_the_table_s(reading);
}

static bool check_values(const subscriber *s, const il_reading *reading)
{
    if ((s->watch.keeps_new || reading->appetite->trail) &&
        (s->watch.keeps_old || !needs_old_rows(reading)))
        return true;
    return il_fail(
        reading->cx, INCLOAD_ERROR_USAGE,
        "this strategy needs the new values of %s, and the old ones too if its key is not "
        "the table's; publish the table with INCLOAD_VALUES_BOTH",
        reading->origin->label);
}

static bool find_place(subscriber *s)
{
    il_follower *f = &s->follower;
    il_context *cx = f->reading->cx;
    il_rows row;
    if (!il_query(&s->recorder.sql,
                  "SELECT s.nonce, s.settled, s.low, s.high, t.last_window FROM $tables t"
                  "  LEFT JOIN $subscribers s ON s.table_id = t.table_id"
                  " AND s.subscriber_id = $subscriber_id"
                  " WHERE t.table_id = $table_id",
                  &row))
        return false;
    s->nonce = il_rows_at(&row, 0, 0);
    s->settled = il_rows_int(&row, 0, 1);
    s->low = il_rows_int(&row, 0, 2);
    s->high = il_rows_int(&row, 0, 3);
    s->last_window = il_rows_int(&row, 0, 4);

    int64_t window = il_note_number(cx, f->stored, "window", 0);
    if (!il_same_text(s->nonce, il_note(cx, f->stored, "subscriber")))
        return il_follower_lose(f, "the subscription was dropped");
    if (window > s->last_window)
        return il_follower_lose(f, "the source was restored from a backup");
    return window >= s->settled ||
           il_follower_lose(f,
                            "its window was purged by another reader of this subscription, or "
                            "the target was restored from a backup");
}

static bool is_first_of_its_set(const il_reading *reading)
{
    const subscriber *s = reading->own;
    for (const il_reading *other = reading->first; other != reading; other = other->next)
        if (other->capture->kind == &by_subscription && other->origin->db == reading->origin->db &&
            il_same_text(((const subscriber *)other->own)->set.id, s->set.id))
            return false;
    return true;
}

static bool sample(il_reading *reading)
{
    subscriber *s = reading->own;
    il_turn turn;
    if (!il_follower_restore(&s->follower, reading, "subscription") || !check_values(s, reading) ||
        !find_place(s))
        return false;
    if (reading->is_dry)
        return true;
    bool is_behind = is_first_of_its_set(reading) && il_windows_are_behind(&s->set);
    if (s->nonce && !is_behind && s->high == s->last_window)
        return il_ok(reading->cx);
    if (il_turn_begin(&turn, reading->cx, s->set.db, s->set.id) &&
        (!is_behind || il_windows_assign(&s->set)) && (s->nonce || il_windows_join(&s->recorder)))
        il_windows_extend(&s->recorder.sql, "table_id = $table_id");
    return il_turn_end(&turn);
}

/* From the first row that may be new to the last there is, without those that were delivered. */
static bool find_wanted(subscriber *s, il_spans unassigned)
{
    il_context *cx = s->set.sql.cx;
    il_sql sql = il_sql_within(&s->recorder.sql);
    int64_t window = il_note_number(cx, s->follower.stored, "window", 0);
    il_rows ends;
    il_spans delivered;
    if (s->low > window)
        s->follower.rows = -1; /* what was discarded was not counted */
    il_let_count(&sql, "window", (uint64_t)(s->low > window ? s->low : window));
    il_query(&sql,
             "SELECT MIN(first_id), MAX(last_id) FROM $windows"
             " WHERE table_id = $table_id AND window_number > $window",
             &ends);
    il_span all = {il_rows_at(&ends, 0, 0) ? il_rows_int(&ends, 0, 0) : INT64_MAX,
                   il_rows_int(&ends, 0, 1)};
    for (size_t i = 0; i < unassigned.count; i++) {
        all.first = unassigned.at[i].first < all.first ? unassigned.at[i].first : all.first;
        all.last = unassigned.at[i].last > all.last ? unassigned.at[i].last : all.last;
    }
    il_let_count(&sql, "first", (uint64_t)all.first);
    if (all.first > all.last ||
        !il_spans_query(
            &sql, s->set.db,
            "SELECT first_id, last_id FROM $windows"
            " WHERE table_id = $table_id AND window_number <= $window AND first_id > $first",
            &delivered))
        return il_ok(cx);
    s->wanted = il_spans_minus(cx, il_spans_minus(cx, (il_spans){&all, 1}, delivered),
                               il_spans_read(cx, il_note(cx, s->follower.stored, "ahead")));
    return il_ok(cx);
}

static bool advance(il_context *cx, il_part *part)
{
    subscriber *s = part->self;
    const il_reading *reading = s->follower.reading;
    il_sql sql = il_sql_within(&s->recorder.sql);
    sql.cx = cx;
    if (!s->wanted.count)
        return false;
    il_let(&sql, "wanted", il_spans_condition(&sql, il_spans_take(&s->wanted), "c.incload_order"));
    il_let(&sql, "unwanted",
           reading->appetite->trail || needs_old_rows(reading) ? "'R'" : "'R', 'O'");
    part->from = il_origin_stand_in(reading->origin, cx, s->given.columns,
                                    il_expand(&sql,
                                              "FROM $changes c WHERE $wanted AND $happened"
                                              " AND c.incload_operation NOT IN ($unwanted)"));
    return il_ok(cx);
}

/* A filter must compare a change's values as it does the table's. */
static void give_values(subscriber *s)
{
    const il_origin *origin = s->follower.reading->origin;
    il_sql sql = il_sql_within(&s->recorder.sql);
    il_columns texts = {0};
    il_rows collations = {0};
    IL_EACH (column, il_origin_stored(origin))
        if (il_sql_has(&sql, "list_collations") && il_origin_evaluates(origin, column))
            il_columns_add(sql.cx, &texts, column);
    il_let_list(&sql, "texts", texts);
    if (texts.count)
        il_query(&sql, "$list_collations", &collations);
    il_give(&s->given, il_columns_minus(sql.cx, il_origin_stored(origin), texts), "c.#");
    for (size_t i = 0; i < texts.count; i++) {
        const char *collation = il_rows_at(&collations, 0, i);
        il_let(&s->given.sql, "collation", collation ? collation : "");
        il_give_own(&s->given, &texts.at[i], "c.#$collation");
    }
}

/* A change that was committed after the table was read must not be dated before that. */
static void add_changes(subscriber *s, const il_survey *survey)
{
    il_follower *f = &s->follower;
    const il_origin *origin = f->reading->origin;
    il_given *given = &s->given;
    il_column place = {.name = "incload_place", .type = {.kind = IL_INT, .size = 64}};
    *given = il_given_start(f, &origin->sql);
    il_let_count(&given->sql, "first", (uint64_t)survey->first);
    give_values(s);
    il_give(given, (il_columns){il_origin_change_column(origin, IL_CHANGE_USER), 2}, "c.#");
    il_give_own(given, &place, "c.incload_order");
    il_give_change(
        given, f, "c.incload_operation",
        "CASE c.incload_operation WHEN 'T' THEN $op_truncate WHEN 'D' THEN $op_delete"
        " WHEN 'O' THEN $op_delete ELSE $op_put END",
        "c.incload_order - $first + $last_order + 1",
        f->reading->appetite->dated
            ? "CASE WHEN c.incload_changed_at < $since THEN $since ELSE c.incload_changed_at END"
            : "c.incload_changed_at");
    place.expr = il_expand_for(&origin->sql, &place, "$src.#");
    il_part *part = il_follower_add_changes(f, given, "",
                                            il_columns_copy(given->sql.cx, il_columns_of(&place)));
    if (part) {
        part->advance = advance;
        part->self = s;
    }
    f->order += survey->last - survey->first + 1;
    f->reading->plan.truncates = survey->truncates;
    f->reading->plan.removes = survey->deletes || survey->truncates || needs_old_rows(f->reading);
    f->reading->plan.rows = (uint64_t)survey->rows;
    if (needs_old_rows(f->reading))
        il_follower_doubt_deletes(f);
}

/* A reload makes up for a lost change only where the last state is all that counts. */
static bool check_nothing_is_lost(const il_follower *f, const il_survey *survey)
{
    if (!survey->misfit || f->reading->from_start || !il_follower_reads_changes(f))
        return true;
    return il_fail(f->reading->cx, INCLOAD_ERROR_STATE,
                   "changes of %s are lost, as the new type of %s could not hold their values;"
                   " request a refresh to load the others and read the table anew",
                   f->reading->origin->label, survey->misfit);
}

static bool plan(il_reading *reading)
{
    il_context *cx = reading->cx;
    subscriber *s = reading->own;
    il_follower *f = &s->follower;
    il_spans unassigned;
    il_survey survey;
    il_follower_compare(f, s->watch.incarnation);
    if (!find_place(s) ||
        !il_spans_query(&s->recorder.sql, s->set.db, "$islands($unassigned)", &unassigned) ||
        (f->stored && !find_wanted(s, unassigned)) ||
        !il_recorder_survey(&s->recorder, s->wanted, &survey) ||
        !il_follower_audit(f, &s->recorder, &survey) || !check_nothing_is_lost(f, &survey))
        return false;
    if (survey.rows && il_follower_reads_changes(f))
        add_changes(s, &survey);
    const char *notes = il_note_add(cx, NULL, "subscriber", s->nonce);
    notes = il_note_add_number(cx, notes, "window", s->last_window);
    notes = il_note_add(cx, notes, "ahead", il_spans_write(cx, unassigned));
    return il_follower_finish(f, "1 = 1", il_note(cx, notes, "window"), notes);
}

static bool change_place(subscriber *s, const char *statement)
{
    il_turn turn;
    il_let_count(&s->recorder.sql, "window", (uint64_t)s->last_window);
    if (il_turn_begin(&turn, s->set.sql.cx, s->set.db, s->set.id) &&
        il_exec(&s->recorder.sql, statement))
        il_windows_sweep(&s->set);
    return il_turn_end(&turn);
}

static bool acknowledge(il_reading *reading)
{
    subscriber *s = reading->own;
    return s->low >= s->last_window ||
           change_place(s,
                        "UPDATE $subscribers SET settled = $window, low = $window,"
                        "       high = CASE WHEN high < $window THEN $window ELSE high END"
                        " WHERE subscriber_id = $subscriber_id AND table_id = $table_id"
                        " AND low < $window") ||
           il_explain(reading->cx, "the rows are loaded, but their window was not purged: ",
                      "; the next run makes up for that");
}

static bool uninstall(il_reading *reading)
{
    subscriber *s = open_set(reading);
    il_table table;
    if (!s || !il_set_exists(&s->set) || !reading->capture->source->table ||
        !il_table_find(&s->set.sql, s->set.db, reading->capture->source->table, &table))
        return il_ok(reading->cx);
    il_set_recorder(&s->set, &table, &s->recorder);
    return change_place(
        s,
        "DELETE FROM $subscribers WHERE subscriber_id = $subscriber_id AND table_id = $table_id");
}

static const il_capture_kind by_subscription = {.needs_snapshot = true,
                                                .describe = describe,
                                                .sample = sample,
                                                .plan = plan,
                                                .acknowledge = acknowledge,
                                                .uninstall = uninstall};

incload_capture *incload_capture_new_subscription(incload_source *source,
                                                  incload_subscription *subscription)
{
    incload_capture *capture = il_capture_new(&by_subscription, source);
    if (capture)
        capture->subscription =
            il_object_attach(&capture->object, subscription, "capture's subscription");
    return capture;
}
