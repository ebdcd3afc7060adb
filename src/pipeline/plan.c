/* Deciding what a load reads. */
#include "pipeline/load.h"

#include "capture/cursor.h"

bool il_load_sample(il_load *load)
{
    return load->rewind_to || load->compares || il_reading_sample(&load->reading);
}

/* A comparison reads everything, or a window's range, and leaves the position alone. */
static bool plan_comparison(il_load *load)
{
    il_reading *reading = &load->reading;
    const il_capture_kind *kind = load->pipeline->capture->kind;
    il_cursor cursor;
    reading->plan = (il_plan){.scope = IL_SCOPE_ALL, .where = "1 = 1", .repeats = true};
    if (load->origin.has_markers &&
        il_cursor_open(&cursor, &load->origin, reading->cursor, IL_CURSOR_UNDECIDED))
        il_cursor_bound_query(&cursor, NULL);
    if (kind->gives == IL_SCOPE_RANGE && kind->plan(reading))
        reading->plan.where = reading->plan.range;
    reading->plan.polls = true;
    reading->after = reading->from_start ? (il_position){0} : reading->before;
    return il_ok(load->cx);
}

static bool drop_stages_of_crashed_runs(il_load *load)
{
    const il_stage *stages = load->merge.stages;
    const char *suffixes = il_format(
        load->cx, "%s%s%s", load->checkpoints.was_stored ? IL_PATCH_SUFFIX IL_PRESENT_SUFFIX : "",
        load->merge.sifts ? IL_KEYS_SUFFIX : "",
        stages[IL_FILLING].target ? IL_FILLING_SUFFIX : "");
    if (load->target.db->session.dialect->speaks_libpq && !load->target.is_virtual &&
        il_stage_find_leftovers(&load->target, suffixes))
        il_stage_drop_leftovers(&load->target);
    return il_ok(load->cx);
}

bool il_load_plan(il_load *load)
{
    il_reading *reading = &load->reading;
    il_origin *origin = &load->origin;
    if (load->rewind_to)
        reading->plan.idle = !load->target.table.exists;
    else if ((origin->source->fill && !il_load_receive(load)) ||
             (!(load->compares && origin->has_markers) && !il_origin_call(origin)) ||
             !(load->compares ? plan_comparison(load) : il_reading_plan(reading)))
        return false;
    if (origin->source->fill && !load->rewind_to)
        reading->plan.ordered = load->merge.of_changes.count > 0;
    if (!load->rewind_to)
        il_load_estimate(load);
    return reading->plan.idle || drop_stages_of_crashed_runs(load);
}
