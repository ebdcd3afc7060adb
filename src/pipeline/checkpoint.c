#include "base/digest.h"
#include "capture/notes.h"
#include "db/ranges.h"
#include "pipeline/load.h"
#include "table/draft.h"

enum { RANGES = 12 };

/* Whether it is one read of a table whose outcome depends on nothing but that table. */
static bool is_plain_first_load(const il_load *load)
{
    const incload_pipeline *pipeline = load->pipeline;
    bool is_alone = load->reading.first == &load->reading && !load->next;
    return pipeline->resumable_from && load->target.is_empty && !load->target.is_virtual &&
           !load->is_dry && !load->compares && !load->rewind_to && is_alone &&
           load->origin.table.exists && !pipeline->transform && !pipeline->reject_limit &&
           !pipeline->capture->related && load->merge.gives != IL_SCOPE_BATCH;
}

static bool can_be_cut_up(il_load *load)
{
    il_origin *origin = &load->origin;
    il_sql sql = il_sql_within(&origin->sql);
    if (load->source_db == load->target.db || load->target.spread.is_spread || il_load_can_attach(load) ||
        !il_sql_has(&sql, "row_after") || !il_sql_has(&load->target.sql, "rename_table") ||
        !il_key_can_bound(origin->table.key))
        return false;
    IL_EACH (column, origin->table.key) {
        const il_column *held = il_target_column(&load->target, il_origin_chosen(origin, column));
        if (!held || !il_columns_add(load->cx, &load->checkpoints.held, held))
            return false;
    }
    return true;
}

/* A key that is NULL lies in no range. */
static bool has_null_key(il_load *load)
{
    il_sql sql = il_sql_within(&load->origin.sql);
    IL_EACH (column, load->origin.table.key) {
        il_let(&sql, "part", column->expr);
        if (!column->not_null && il_has_row(&sql, "SELECT 1 FROM $source WHERE $part IS NULL"))
            return true;
    }
    return false;
}

bool il_checkpoints_discard(il_load *load)
{
    il_sql sql = il_sql_within(&load->target.sql);
    for (int is_draft = 0; is_draft < 2 && load->state.checkpoint; is_draft++) {
        il_table kept = il_draft_kept_table(&load->target, is_draft);
        il_let(&sql, "kept", kept.sql);
        if (il_table_probe(&sql, &kept) && kept.exists && il_exec(&sql, "DROP TABLE $kept"))
            load->reading.from_start =
                true; /* the position may be that of rows which never got their name */
    }
    load->state.checkpoint = NULL;
    return il_ok(load->cx);
}

bool il_checkpoints_prepare(il_load *load)
{
    il_checkpoints *c = &load->checkpoints;
    uint64_t rows =
        is_plain_first_load(load) && can_be_cut_up(load) ? il_load_count_rows(load, NULL) : 0;
    c->was_stored = load->state.checkpoint && !load->is_dry && !load->compares;
    if (rows > load->pipeline->resumable_from && !has_null_key(load))
        c->step = rows / RANGES + 1;
    return c->step || !c->was_stored ? il_ok(load->cx) : il_checkpoints_discard(load);
}

static bool build(il_load *load)
{
    return load->target.db->session.facts.transactional_ddl || il_merge_build(&load->merge);
}

bool il_checkpoints_give_up(il_load *load)
{
    bool was_cut_up = load->checkpoints.step > 0;
    load->checkpoints.step = 0;
    return !was_cut_up || (il_checkpoints_discard(load) && build(load));
}

bool il_checkpoints_confirm(il_load *load)
{
    const il_plan *plan = &load->reading.plan;
    bool is_one_read =
        !plan->parts || !(plan->parts->next || plan->parts->advance || plan->ordered);
    return (!plan->idle && is_one_read && il_same_text(plan->where, "1 = 1")) ||
           il_checkpoints_give_up(load);
}

bool il_checkpoints_pause(il_load *load, bool (*work)(il_load *), il_access access)
{
    return il_db_commit(load->cx, load->target.db) && (!work || work(load)) &&
           il_db_begin(load->cx, load->target.db, access);
}

/* Everything that decides which rows the stage has up to a key, and in what form. */
static const char *describe(il_load *load, const il_transfer *transfer)
{
    il_origin *origin = &load->origin;
    il_sql sql = il_select_scope(load->cx, origin->db, &transfer->select);
    const char *const parts[] = {origin->db->identity,
                                 origin->identity,
                                 origin->table.incarnation,
                                 il_origin_meanings(origin),
                                 il_sql_has(&sql, "era") ? il_query_text(&sql, "$era") : NULL,
                                 il_expand(&sql, "$selected[$expr] $wanted"),
                                 il_columns_names(load->cx, origin->table.key),
                                 il_table_ddl(&load->target.sql, &load->target.table),
                                 load->merge.name,
                                 load->bond.cursor,
                                 il_columns_names(load->cx, transfer->stage->table.columns)};
    const char *text = "";
    for (size_t i = 0; i < IL_COUNT(parts); i++)
        text = il_format(load->cx, "%s%s\n", text, parts[i] ? parts[i] : "");
    return il_digest_text(load->cx, text);
}

static il_transfer within(il_load *load, const il_transfer *whole, const char *range)
{
    il_transfer part = *whole;
    part.select.where = il_format(load->cx, "(%s) AND %s", whole->select.where, range);
    part.is_large = true;
    return part;
}

/* The key up to which the stage has this snapshot's rows; NULL if the load starts anew. */
static const il_value *take_over(il_load *load, il_transfer *whole, const char *describes)
{
    il_context *cx = load->cx;
    const char *stored = load->state.checkpoint;
    il_columns key = load->origin.table.key;
    const il_value *bound = il_bound_read(cx, key, il_note(cx, stored, "up_to"));
    if (!bound || il_note_number(cx, stored, "checkpoint", 0) != 1 ||
        !il_same_text(describes, il_note(cx, stored, "describes")) ||
        !il_table_probe(&load->target.sql, &whole->stage->table) || !whole->stage->table.exists)
        return NULL;
    il_transfer done = within(load, whole, il_range_up_to(&load->origin.sql, key, bound));
    whole->stage->residence = IL_APART;
    bool is_current = il_resume(load, &done, il_note(cx, stored, "moment"));
    whole->rows_read += done.rows_read;
    return is_current ? bound : NULL;
}

/* The state hears of the stage before it exists, so that none is ever forgotten. */
static bool start_anew(il_load *load)
{
    il_stage *stage = &load->merge.stages[IL_STAGE];
    stage->residence = IL_NOT_MADE;
    stage->rows = load->rows_so_far = 0;
    return il_checkpoints_discard(load) && il_state_checkpoint(&load->state, "checkpoint=1\n") &&
           (load->target.db->session.dialect->speaks_libpq || il_stage_create(stage));
}

static bool start_anew_in_turn(il_load *load)
{
    return load->target.db->session.facts.transactional_ddl
               ? start_anew(load) && il_checkpoints_pause(load, NULL, IL_TO_WRITE)
               : il_checkpoints_pause(load, start_anew, IL_TO_WRITE);
}

/* A draft that has become an ordinary stage does not outlast the run. */
static bool save(il_load *load, const char *notes, const il_value *bound)
{
    il_stage *stage = &load->merge.stages[IL_STAGE];
    if (!stage->draft.is_kept)
        return true;
    stage->residence = IL_APART;
    notes = il_note_add(load->cx, notes, "up_to",
                        il_bound_write(load->cx, load->origin.table.key, bound));
    return il_state_checkpoint(&load->state, notes) &&
           il_checkpoints_pause(load, NULL, IL_TO_WRITE);
}

static bool extract_ranges(il_load *load, il_transfer *whole, const char *notes,
                           const il_value *bound)
{
    il_origin *origin = &load->origin;
    il_columns key = origin->table.key;
    do {
        const char *after = bound ? il_range_after(&origin->sql, key, bound) : "1 = 1";
        il_select keys = {.from = il_expand(&origin->sql, "$source"),
                          .where = il_join(load->cx, origin->within, " AND ", after),
                          .columns = key};
        bound = il_range_bound(load->cx, origin->db, &keys, load->checkpoints.step);
        il_transfer part = within(
            load, whole,
            bound ? il_join(load->cx, after, " AND ", il_range_up_to(&origin->sql, key, bound))
                  : after);
        part.rows_read = 0;
        if (!il_transfer_run(&part))
            return false;
        whole->rows_read += part.rows_read;
        whole->lane = part.lane;
    } while (bound && save(load, notes, bound));
    return il_ok(load->cx);
}

/* The rows of an earlier run have its times. */
static bool renew_constants(il_load *load, il_stage *stage)
{
    il_sql sql = il_sql_within(&load->target.sql);
    il_columns constants =
        il_columns_copy(load->cx, stage->draft.is_keyed ? stage->draft.constants : (il_columns){0});
    const il_column *time = il_columns_find(stage->table.columns, il_fold(&sql, "incload_time"));
    if (time && load->merge.time)
        il_columns_add(
            load->cx, &constants,
            &(il_column){.name = time->name, .type = time->type, .expr = time->default_value});
    il_let(&sql, "stage", stage->table.sql);
    il_let_list(&sql, "constants", constants);
    return !constants.count ||
           il_exec(&sql,
                   "UPDATE $stage SET $constants[# = $expr] WHERE $constants[# <> $expr][ OR ]");
}

static bool build_ledger(il_load *load)
{
    return load->target.db->session.facts.transactional_ddl || il_ledger_build(&load->merge);
}

bool il_checkpoints_extract(il_load *load, il_transfer *transfer)
{
    il_context *cx = load->cx;
    il_stage *stage = transfer->stage;
    const il_part *part = load->reading.plan.parts;
    if (part) {
        transfer->select.from = part->from;
        transfer->select.unique = part->unique;
    }
    il_draft_keep(stage);
    const char *describes = describe(load, transfer);
    const char *notes = il_note_add(cx, il_note_add(cx, "checkpoint=1\n", "describes", describes),
                                    "moment", il_resume_moment(load));
    const il_value *bound = take_over(load, transfer, describes);
    if (!(bound ? save(load, notes, bound) : start_anew_in_turn(load)) ||
        !extract_ranges(load, transfer, notes, bound) || (bound && !renew_constants(load, stage)))
        return false;
    if (stage->residence == IL_APART && load->target.db->session.dialect->speaks_libpq)
        return il_stage_check_count(stage);
    /* What is committed here lies beyond the checkpoint, which a later run can tell. */
    return load->target.db->session.facts.transactional_ddl ||
           il_checkpoints_pause(load, stage->draft.is_on ? build_ledger : build, IL_TO_WRITE);
}

bool il_checkpoints_publish(il_load *load)
{
    il_stage *stage = &load->merge.stages[IL_STAGE];
    return !il_draft_awaits_name(stage) ||
           (il_draft_publish(stage) && il_state_checkpoint(&load->state, NULL));
}
