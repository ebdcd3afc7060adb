#include "base/digest.h"
#include "capture/notes.h"
#include "db/ranges.h"
#include "pipeline/load.h"
#include "table/draft.h"

enum { RANGES = 12, MOST_RANGES = 10 * RANGES };

static const char no_rows[] = "checkpoint=1\n";
static const char the_end[] = "end";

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
    if (load->source_db == load->target.db || load->target.spread.is_spread ||
        il_load_can_attach(load) || !il_sql_has(&sql, "row_after") ||
        !il_sql_has(&load->target.sql, "rename_table") || !il_key_can_bound(origin->table.key))
        return false;
    IL_EACH (column, origin->table.key) {
        const il_column *held = il_target_column(&load->target, il_origin_chosen(origin, column));
        if (!held || !il_columns_add(load->cx, &load->checkpoints.held, held))
            return false;
    }
    return true;
}

static bool drop_kept_tables(il_load *load)
{
    il_sql sql = il_sql_within(&load->target.sql);
    for (int is_draft = 0; is_draft < 2; is_draft++) {
        il_table kept = il_draft_kept_table(&load->target, is_draft);
        il_let(&sql, "kept", kept.sql);
        /* The position may be that of rows which never got their name. */
        if (il_table_probe(&sql, &kept) && kept.exists && il_exec(&sql, "DROP TABLE $kept"))
            load->reading.from_start |= il_note(load->cx, load->state.checkpoint, "up_to") != NULL;
    }
    load->state.checkpoint = NULL;
    return il_ok(load->cx);
}

bool il_checkpoints_discard(il_load *load)
{
    return !load->state.checkpoint || drop_kept_tables(load);
}

bool il_checkpoints_prepare(il_load *load)
{
    il_checkpoints *c = &load->checkpoints;
    uint64_t rows =
        is_plain_first_load(load) && can_be_cut_up(load) ? il_load_count_rows(load, NULL) : 0;
    c->was_stored = load->state.checkpoint && !load->is_dry && !load->compares;
    if (rows > load->pipeline->resumable_from)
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
    incload_db *db = load->target.db;
    if (!il_db_commit(load->cx, db) || (work && !work(load)) || !il_db_begin(load->cx, db, access))
        return false;
    /* Where the transaction is the lock, another run may have come in between. */
    return il_db_has_locks(load->cx, db) ||
           il_state_checkpoint(&load->state, load->state.checkpoint);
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

/* Whether the stage has this snapshot's rows up to a bound, which is NULL if it has them all. */
static bool take_over(il_load *load, il_transfer *whole, const char *describes,
                      const il_value **bound)
{
    il_context *cx = load->cx;
    const char *stored = load->state.checkpoint;
    const char *up_to = il_note(cx, stored, "up_to");
    il_columns key = load->origin.table.key;
    *bound = il_bound_read(cx, key, up_to);
    if (!(*bound || il_same_text(up_to, the_end)) ||
        il_note_number(cx, stored, "checkpoint", 0) != 1 ||
        !il_same_text(describes, il_note(cx, stored, "describes")) ||
        !il_table_probe(&load->target.sql, &whole->stage->table) || !whole->stage->table.exists)
        return false;
    il_transfer done =
        within(load, whole, *bound ? il_range_up_to(&load->origin.sql, key, *bound) : "1 = 1");
    whole->stage->residence = IL_APART;
    whole->lane = "none";
    bool is_current = il_resume(load, &done, il_note(cx, stored, "moment"));
    whole->rows_read += done.rows_read;
    return is_current;
}

/* The state hears of the stage before it exists, so that none is ever forgotten. */
static bool start_anew(il_load *load)
{
    il_stage *stage = &load->merge.stages[IL_STAGE];
    stage->residence = IL_NOT_MADE;
    stage->rows = load->rows_so_far = 0;
    return drop_kept_tables(load) && il_state_checkpoint(&load->state, no_rows) &&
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
                        bound ? il_bound_write(load->cx, load->origin.table.key, bound) : the_end);
    return il_state_checkpoint(&load->state, notes) &&
           il_checkpoints_pause(load, NULL, IL_TO_WRITE);
}

static bool extract_range(il_load *load, il_transfer *whole, const char *range)
{
    il_transfer part = within(load, whole, range);
    part.rows_read = 0;
    il_transfer_run(&part);
    whole->rows_read += part.rows_read;
    whole->lane = part.lane;
    return il_ok(load->cx);
}

/* Some texts do not come back from their literals, or compare in another order than they sort, and
 * a NULL lies in no range. Only a count shows that. */
static bool has_every_row(il_load *load, const il_transfer *whole)
{
    il_sql sql = il_select_scope(load->cx, whole->source, &whole->select);
    IL_EACH (column, load->origin.table.key)
        if (column->type.kind != IL_INT || !column->not_null)
            return (uint64_t)il_query_int(&sql, "SELECT COUNT(*) FROM $source WHERE $wanted") ==
                   whole->stage->rows;
    return true;
}

static bool extract_in_one_piece(il_load *load, il_transfer *whole)
{
    il_sql sql = il_sql_within(&load->target.sql);
    il_let(&sql, "stage", whole->stage->table.sql);
    whole->stage->rows = whole->rows_read = 0;
    return il_exec(&sql, "DELETE FROM $stage") && il_state_checkpoint(&load->state, no_rows) &&
           extract_range(load, whole, "1 = 1");
}

static bool extract_ranges(il_load *load, il_transfer *whole, const char *notes,
                           const il_value *bound)
{
    il_origin *origin = &load->origin;
    il_columns key = origin->table.key;
    size_t ranges = 0;
    do {
        const char *after = bound ? il_range_after(&origin->sql, key, bound) : "1 = 1";
        il_select keys = {.from = il_expand(&origin->sql, "$source"),
                          .where = il_join(load->cx, origin->within, " AND ", after),
                          .columns = key};
        bound = ++ranges < MOST_RANGES
                    ? il_range_bound(load->cx, origin->db, &keys, load->checkpoints.step)
                    : NULL;
        if (!extract_range(
                load, whole,
                bound ? il_join(load->cx, after, " AND ", il_range_up_to(&origin->sql, key, bound))
                      : after))
            return false;
    } while (bound && save(load, notes, bound));
    return has_every_row(load, whole) ? save(load, notes, NULL) : extract_in_one_piece(load, whole);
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
    const char *notes = il_note_add(cx, il_note_add(cx, no_rows, "describes", describes), "moment",
                                    il_resume_moment(load));
    const il_value *bound = NULL;
    if (take_over(load, transfer, describes, &bound)) {
        if (save(load, notes, bound) && (!bound || extract_ranges(load, transfer, notes, bound)))
            renew_constants(load, stage);
    } else if (start_anew_in_turn(load)) {
        extract_ranges(load, transfer, notes, NULL);
    }
    if (!il_ok(cx))
        return false;
    if (stage->residence == IL_APART && load->target.db->session.dialect->speaks_libpq)
        return il_stage_check_count(stage);

    return load->target.db->session.facts.transactional_ddl ||
           il_checkpoints_pause(load, stage->draft.is_on ? build_ledger : build, IL_TO_WRITE);
}

/* The state goes on knowing of a table that can be renamed or dropped only after the commit. */
void il_checkpoints_conclude(il_load *load)
{
    const il_stage *stage = &load->merge.stages[IL_STAGE];
    bool is_gone = stage->draft.is_kept && load->target.db->session.facts.transactional_ddl;
    if (load->checkpoints.step && !il_draft_awaits_name(stage))
        load->state.checkpoint = is_gone ? NULL : no_rows;
}

/* A row that was refused may be corrected with no trace that a cursor shows. */
void il_checkpoints_doubt(il_load *load)
{
    il_context cx = {0};
    il_state state = load->state;
    state.sql.cx = &cx;
    if (load->checkpoints.step && il_failed_with(load->cx, INCLOAD_ERROR_DATA) &&
        !il_resume_is_exact(load) && il_state_read(&state) && state.checkpoint)
        il_state_checkpoint(&state, il_notes_outside(&cx, state.checkpoint, "moment="));
    il_context_clear(&cx);
}

bool il_checkpoints_publish(il_load *load)
{
    il_stage *stage = &load->merge.stages[IL_STAGE];
    return !il_draft_awaits_name(stage) ||
           (il_draft_publish(stage) && il_state_checkpoint(&load->state, NULL));
}
