#include "capture/follower.h"

#include "base/digest.h"

#include <string.h>

/* A change of type can rewrite every value with no trace. */
static const char *shape_of(il_reading *reading)
{
    il_sql sql = il_sql_within(&reading->origin->sql);
    il_let(&sql, "shape", il_origin_shape(reading->origin, reading->target->loaded));
    il_columns typed = {0};
    IL_EACH (column, reading->origin->chosen)
        if (column->type.native)
            il_columns_add(sql.cx, &typed, column);
    il_let_list(&sql, "chosen", typed);
    return il_digest_text(sql.cx, il_expand(&sql, "$shape $chosen[$native]"));
}

static bool has_every_word(const char *words, const char *wanted)
{
    for (size_t length = 0; wanted && *wanted; wanted += length) {
        length = strcspn(wanted + 1, "<") + 1;
        if (!memmem(words, strlen(words), wanted, length))
            return false;
    }
    return true;
}

bool il_follower_restore(il_follower *f, il_reading *reading, const char *kind)
{
    il_context *cx = reading->cx;
    const char *stored = reading->before.progress;
    *f = (il_follower){.reading = reading,
                       .kind = kind,
                       .stored = stored,
                       .shape = shape_of(reading),
                       .meanings = il_origin_meanings(reading->origin),
                       .since = il_note(cx, stored, "since"),
                       .order = il_note_number(cx, stored, "order", 0),
                       .rows = il_note_number(cx, stored, "rows", -1)};
    if (stored && il_note_number(cx, stored, kind, 0) != 1)
        return il_fail(cx, INCLOAD_ERROR_STATE,
                       "the stored position has a newer format than this library knows; upgrade "
                       "libincload");
    bool is_altered = !il_same_text(f->shape, il_note(cx, stored, "shape")) ||
                      !has_every_word(f->meanings, il_note(cx, stored, "meanings"));
    f->reloads = !stored || reading->from_start || (is_altered && !reading->appetite->trail);
    return stored && is_altered ? il_origin_outwait_alter(reading->origin) : il_ok(cx);
}

bool il_follower_lose(il_follower *f, const char *reason)
{
    il_reading *reading = f->reading;
    if (f->stored && !reading->from_start)
        return il_fail(reading->cx, INCLOAD_ERROR_STATE,
                       "position lost: %s, so changes of %s are missing; request a refresh to read "
                       "it anew",
                       reason, reading->origin->label);
    f->stored = NULL;
    return il_ok(reading->cx);
}

void il_follower_compare(il_follower *f, const char *incarnation)
{
    f->incarnation = incarnation;
    f->reloads |= !il_same_text(incarnation, il_note(f->reading->cx, f->stored, "incarnation"));
}

/* After a truncation the table has no more rows than there are changes, so counting that many and
 * one more is enough. */
bool il_follower_audit(il_follower *f, il_recorder *recorder, const il_survey *survey)
{
    il_sql sql = il_sql_within(&recorder->sql);
    f->reloads |= survey->asks_reload;
    if (!il_sql_has(&sql, "truncates_silently"))
        return il_ok(sql.cx);
    bool is_known = !f->reloads && f->rows >= 0;
    int64_t enough = survey->rows + 1;
    f->rows += survey->growth;
    il_let_count(&sql, "enough", (uint64_t)enough);
    f->reloads |= is_known && il_query_int(&sql, "$count_up_to($enough)") !=
                                  (f->rows < enough ? f->rows : enough);
    if (f->reloads || !is_known)
        f->rows = il_query_int(&sql, "SELECT COUNT(*) FROM $table");
    return il_ok(sql.cx);
}

bool il_follower_reads_changes(const il_follower *f)
{
    const il_appetite *appetite = f->reading->appetite;
    return f->stored &&
           (!f->reloads || ((appetite->trail || appetite->dated) && !f->reading->starts_over));
}

il_given il_given_start(const il_follower *f, const il_sql *sql)
{
    il_given given = {.sql = il_sql_within(sql)};
    il_let_count(&given.sql, "last_order", (uint64_t)f->order);
    return given;
}

void il_give_own(il_given *given, const il_column *column, const char *template)
{
    il_column own = *column;
    own.expr = il_expand_for(&given->sql, column, template);
    il_columns_add(given->sql.cx, &given->columns, &own);
}

void il_give(il_given *given, il_columns columns, const char *template)
{
    IL_EACH (column, columns)
        il_give_own(given, column, template);
}

void il_give_change(il_given *given, const il_follower *f, const char *letter,
                    const char *operation, const char *order, const char *time)
{
    const il_origin *origin = f->reading->origin;
    const char *const templates[] = {letter, order, time ? time : "$now"};
    il_sql *sql = &given->sql;
    il_let_value(sql, "since", f->since);
    il_let_value(sql, "now", f->now);
    for (size_t i = 0; i < IL_COUNT(templates); i++) {
        il_let_template(sql, "value", templates[i]);
        il_give_own(given, il_origin_change_column(origin, i), "$as_native($value)");
    }
    il_let_template(sql, "value", operation);
    il_give_own(given, &origin->hidden.at[IL_HIDDEN_OPERATION], "$as_native($value)");
}

static const char *stand_in(const il_follower *f, const il_given *given, const char *rest)
{
    return il_origin_stand_in(f->reading->origin, given->sql.cx, given->columns,
                              il_expand(&given->sql, rest));
}

il_part *il_follower_add_changes(il_follower *f, const il_given *given, const char *rest,
                                 il_columns unique)
{
    il_plan *plan = &f->reading->plan;
    plan->ordered = plan->removes = true;
    return il_plan_add(f->reading->cx, plan,
                       (il_part){.from = stand_in(f, given, rest), .unique = unique});
}

const char *il_follower_current(const il_follower *f, const char *letter, const char *where)
{
    const il_origin *origin = f->reading->origin;
    il_given given = il_given_start(f, &origin->sql);
    il_let(&given.sql, "wanted", where);
    il_give(&given, il_origin_stored(origin), "$expr");
    il_give_change(&given, f, letter, "$op_put", "$last_order", NULL);
    return stand_in(f, &given, "FROM $source WHERE $wanted");
}

bool il_follower_read_clock(il_follower *f)
{
    if (!f->now)
        f->now = il_query_text(&f->reading->origin->sql, "SELECT $text($clock)");
    return f->now != NULL;
}

void il_follower_doubt_deletes(il_follower *f)
{
    il_plan *plan = &f->reading->plan;
    const il_appetite *appetite = f->reading->appetite;
    if (f->reloads || !plan->parts || !appetite->removals || appetite->trail ||
        !il_follower_read_clock(f))
        return;
    f->order++;
    plan->current = il_follower_current(f, "'U'", "1 = 1");
    plan->keys_overlap = true;
}

/* What this pipeline delivered before is replaced. What others put there is left alone. */
static void add_reload(il_follower *f, const char *where)
{
    il_reading *reading = f->reading;
    const il_origin *origin = reading->origin;
    il_plan *plan = &reading->plan;
    bool replaces = plan->parts || (reading->state->bond.source && !reading->target->is_empty);
    if (replaces && reading->appetite->removals) {
        f->order++;
        il_given given = il_given_start(f, &origin->sql);
        il_give_change(&given, f, "'T'", "$op_truncate", "$last_order", NULL);
        il_follower_add_changes(f, &given, "", (il_columns){0});
        plan->truncates = true;
    }
    f->order++;
    f->since = f->now;
    plan->scope = plan->ordered ? IL_SCOPE_NONE : IL_SCOPE_ALL;
    il_plan_add(reading->cx, plan,
                (il_part){.from = il_follower_current(f, "'S'", where),
                          .where = origin->filter,
                          .unique = origin->table.key});
}

bool il_follower_finish(il_follower *f, const char *where, const char *mark, const char *notes)
{
    il_reading *reading = f->reading;
    il_context *cx = reading->cx;
    if (f->reloads && il_follower_read_clock(f))
        add_reload(f, where);
    reading->plan.where = "1 = 1";
    reading->plan.polls = true;
    reading->plan.idle = !reading->plan.parts;

    const char *own = il_note_add(cx, NULL, f->kind, "1");
    own = il_note_add(cx, own, "shape", f->shape);
    own = il_note_add(cx, own, "meanings", f->meanings);
    own = il_note_add(cx, own, "incarnation", f->incarnation);
    own = il_note_add(cx, own, "since", f->since);
    own = il_note_add_number(cx, own, "order", f->order);
    own = il_note_add_number(cx, own, "rows", f->rows);
    reading->after = (il_position){mark, il_join(cx, own, "", notes)};
    return il_ok(cx);
}
