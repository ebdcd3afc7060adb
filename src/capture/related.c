/* Reading more than has changed: the rows that join to a changed row of a related table, and the
 * keys that a host asked for.
 *
 * A related table has a capture of its own, whose position lies within the pipeline's. What that
 * would read becomes a condition on the pipeline's source. */
#include "base/digest.h"
#include "capture/notes.h"
#include "capture/partners.h"

typedef struct il_related {
    il_reading reading;
    il_origin origin;
    il_columns joined; /* the columns of the pipeline's source */
    const char *prefix;
    const char *delivered; /* see il_partners_narrow */
    struct il_related *next;
} il_related;

static const char all_prefixes[] = "related.";

static const char *name_of(il_context *cx, const incload_capture *capture)
{
    const incload_source *source = capture->source;
    const char *name = il_join(cx, source->table ? source->table : source->query, "\n",
                               capture->watermark ? capture->watermark->cursor : capture->column);
    for (size_t i = 0; i < source->columns.count; i++)
        name = il_format(cx, "%s\n%s\n%s", name, source->columns.at[i], source->renames.at[i]);
    return il_digest_text(cx, il_format(cx, "%s\n%d", name, capture->watermark != NULL));
}

static il_related *start(il_reading *reading, const incload_capture *capture, const char *stored)
{
    static const il_appetite changes_only = {0};
    il_context *cx = reading->cx;
    il_related *r = il_alloc(cx, 1, sizeof *r);
    if (!r)
        return NULL;
    const char *name = name_of(cx, capture);
    r->prefix = il_format(cx, "%s%s.", all_prefixes, name);
    stored = il_notes_under(cx, stored, r->prefix);
    r->delivered = reading->from_start ? NULL : il_note(cx, stored, "delivered");
    r->origin.db = reading->origin->db;
    r->reading = (il_reading){
        .cx = cx,
        .capture = capture,
        .origin = &r->origin,
        .target = reading->target,
        .state = reading->state,
        .started = reading->started,
        .before = {il_note(cx, stored, "mark"), il_notes_outside(cx, stored, "delivered=")},
        .has_moved = reading->has_moved,
        .from_start = reading->from_start,
        .is_dry = reading->is_dry,
        .appetite = &changes_only,
        .first = reading->first,
        .joiner = name};
    r->next = reading->related;
    return reading->related = r;
}

/* Its chosen columns are the join. Once that is known, a change of any column counts. */
static bool open_related(il_reading *reading, il_related *r)
{
    il_context *cx = reading->cx;
    const incload_capture *capture = r->reading.capture;
    const incload_source *source = capture->source;
    if (source->db != reading->capture->source->db || source->procedure || !source->columns.count ||
        reading->origin->has_markers)
        return il_fail(cx, INCLOAD_ERROR_USAGE,
                       "a related table is on the source's connection, and its join is chosen with "
                       "incload_source_add_column; a query with :low or :high takes none");
    if ((capture->kind->recall && !capture->kind->recall(&r->reading)) ||
        !il_reading_open(&r->reading, reading->origin->db, (il_partition){0}))
        return false;
    for (size_t i = 0; i < source->columns.count; i++) {
        const il_column *own = il_origin_column(&r->origin, source->columns.at[i], "join");
        const il_column *joined = il_origin_column(reading->origin, source->renames.at[i], "join");
        if (!own || !joined)
            return false;
        il_columns_add(cx, &r->reading.joins, own);
        il_columns_add(cx, &r->joined, joined);
    }
    r->origin.chosen = il_columns_copy(cx, il_origin_stored(&r->origin));
    return il_ok(cx);
}

static bool sample(il_reading *reading)
{
    return reading->capture->kind->sample ? reading->capture->kind->sample(reading)
                                          : il_ok(reading->cx);
}

/* Takes the related tables' notes out of the position, and returns the whole. */
static const char *split_position(il_reading *reading)
{
    const char *stored = reading->before.progress;
    reading->before.progress = il_notes_outside(reading->cx, stored, all_prefixes);
    return stored;
}

bool il_reading_sample(il_reading *reading)
{
    const char *stored = split_position(reading);
    for (const il_attached *attached = reading->capture->related; attached;
         attached = attached->next) {
        il_related *r = start(reading, attached->capture, stored);
        if (!r || !open_related(reading, r) || !sample(&r->reading))
            return false;
    }
    return sample(reading);
}

/* Adds the rows that meet a condition and are not read yet. */
static void read_also(il_reading *reading, const char *condition)
{
    il_context *cx = reading->cx;
    il_plan *plan = &reading->plan;
    if (!plan->covered)
        plan->covered = plan->idle ? "1 = 0" : plan->where;
    if (!plan->parts && !plan->idle)
        il_plan_add(cx, plan, (il_part){.where = plan->where});
    plan->where = "1 = 1";
    plan->ordered |= plan->current != NULL;
    il_plan_add(cx, plan,
                (il_part){.from = plan->current,
                          .unique = reading->origin->table.key,
                          .where = il_format(cx, "%s AND CASE WHEN %s THEN 0 ELSE 1 END = 1",
                                             condition, plan->covered)});
    plan->covered = il_format(cx, "(%s) OR %s", plan->covered, condition);
}

static void read_partners(il_reading *reading, il_related *r, const char *from, const char *where)
{
    il_sql sql = il_sql_within(&r->origin.sql);
    il_let_list(&sql, "joined", r->joined);
    il_let_list(&sql, "joins", r->reading.joins);
    il_let(&sql, "changed", from ? from : il_expand(&sql, "$source"));
    il_let(&sql, "wanted", where ? where : "1 = 1");
    read_also(
        reading,
        il_expand(&sql, "($joined[$expr]) IN (SELECT $joins[$expr] FROM $changed WHERE $wanted)"));
}

static bool plan_related(il_reading *reading, il_related *r)
{
    il_context *cx = reading->cx;
    const il_plan *plan = &r->reading.plan;
    bool is_needed = reading->plan.scope != IL_SCOPE_ALL && !reading->plan.truncates;
    if (!r->reading.capture->kind->plan(&r->reading))
        return false;
    const char *where = plan->where;
    reading->plan.is_private |= plan->is_private;
    if (!plan->idle && !plan->parts)
        where = il_partners_narrow(&r->reading, is_needed, &r->delivered);
    if (is_needed && plan->parts && (plan->scope == IL_SCOPE_ALL || plan->truncates))
        read_also(reading, "1 = 1"); /* rows that it lost have left no trace */
    else if (is_needed && plan->parts)
        for (const il_part *part = plan->parts; part; part = part->next)
            read_partners(reading, r, part->from, part->where);
    else if (is_needed && !plan->idle && where)
        read_partners(reading, r, NULL, where);
    const char *notes = il_note_add(cx, r->reading.after.progress, "delivered", r->delivered);
    reading->after.progress = il_notes_nest(cx, reading->after.progress, r->prefix, notes);
    return il_ok(cx);
}

static bool plan_requested(il_reading *reading)
{
    il_origin *origin = reading->origin;
    if (!reading->requested->count || reading->plan.scope == IL_SCOPE_ALL ||
        reading->plan.truncates)
        return il_ok(reading->cx);
    if (!reading->capture->kind->rereads || origin->has_markers)
        return il_fail(
            reading->cx, INCLOAD_ERROR_USAGE,
            "only a watermark or an image reads keys on request, and not from a query with "
            ":low or :high; request a refresh");
    read_also(reading, il_keys_condition(&origin->sql, reading->key, reading->requested));
    return il_ok(reading->cx);
}

bool il_reading_plan(il_reading *reading)
{
    if (!reading->capture->kind->plan(reading))
        return false;
    for (il_related *r = reading->related; r; r = r->next)
        if (!plan_related(reading, r))
            return false;
    return plan_requested(reading);
}

bool il_reading_acknowledge(il_reading *reading)
{
    const il_capture_kind *kind = reading->capture->kind;
    for (il_related *r = reading->related; r; r = r->next)
        il_reading_acknowledge(&r->reading);
    return il_ok(reading->cx) && (!kind->acknowledge || kind->acknowledge(reading));
}

bool il_reading_uninstall(il_reading *reading)
{
    const il_capture_kind *kind = reading->capture->kind;
    const char *stored = split_position(reading);
    for (const il_attached *attached = reading->capture->related; attached;
         attached = attached->next) {
        il_related *r = start(reading, attached->capture, stored);
        if (!r || !il_reading_uninstall(&r->reading))
            return false;
    }
    return !kind->uninstall || kind->uninstall(reading);
}
