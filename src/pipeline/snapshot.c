/* When a snapshot's digests can be trusted, and keeping them true through a merge. */
#include "pipeline/load.h"

#include "base/digest.h"
#include "base/name.h"
#include "table/draft.h"

static il_tally tally(il_load *load, const il_table *table, il_columns columns, const char *where)
{
    il_tally tallies[IL_TALLY_CLASSES] = {{0}};
    il_sql sql = il_sql_within(&load->merge.sql);
    il_let(&sql, "stage", load->merge.stages[IL_STAGE].table.sql);
    il_let(&sql, "tallied", table->sql);
    il_tallied tallied = {.rows = {.from = table->sql,
                                   .where = il_expand(&sql, where),
                                   .columns = il_columns_copy(load->cx, columns)},
                          .class_of = "0",
                          .by_version = table->versioned};
    IL_EACH (column, tallied.rows.columns)
        column->expr = il_expand_for(&sql, column, "$tallied.#");
    il_tally_rows(load->cx, load->target.db, &tallied, tallies);
    return tallies[0];
}

static il_tally tally_stage(il_load *load)
{
    const il_table *stage = &load->merge.stages[IL_STAGE].table;
    return tally(load, stage, stage->columns, "1 = 1");
}

/* Digests are of use only while the target's rows are as the run that stored them left them, so
 * they are stored with a tally of those. */
static il_tally tally_target(il_load *load, bool only_staged)
{
    il_target *target = &load->target;
    il_column *flag = load->merge.flag.name ? &load->merge.flag : NULL;
    if (!target->table.exists || target->added.count || target->widened.count)
        return (il_tally){0};
    return tally(load, &target->table,
                 il_columns_plus(load->cx, target->loaded, il_columns_of(flag)),
                 only_staged ? "$slice AND $current AND EXISTS (SELECT 1 FROM $stage $s"
                               " WHERE $key[$s.# = $target.#][ AND ])"
                             : "$slice AND $current");
}

/* Everything that decides what a row's digest means. */
static const char *describe(il_load *load, const il_select *select, il_tally target_rows)
{
    il_context *cx = load->cx;
    const incload_strategy *strategy = load->merge.strategy;
    il_buffer text = {0};
    il_buffer_add_text(&text, il_format(cx, "%s\n%s\n%d %d\n", load->merge.name, load->bond.key,
                                        (int)strategy->deletes, strategy->delete_absent));
    IL_EACH (column, select->columns) {
        const il_column *loaded = il_columns_find(load->target.loaded, column->name);
        il_buffer_add_text(&text,
                           il_format(cx, "%s %d %s\n", column->name, (int)column->type.kind,
                                     loaded ? il_format(cx, "%d/%u/%d", (int)loaded->type.kind,
                                                        loaded->type.size, loaded->type.scale)
                                            : ""));
    }
    return il_format(cx, "2 %s %s", il_digest_text(cx, il_buffer_finish(cx, &text)),
                     il_tally_text(cx, target_rows));
}

bool il_load_add_sieve(il_load *load, il_transfer *transfer)
{
    il_merge *merge = &load->merge;
    il_digest_log stored;
    bool stays_inside = transfer->source == load->target.db && !transfer->odbc_only;
    if (stays_inside || transfer->is_once || transfer->feed || load->is_dry || load->compares ||
        load->checkpoints.step || !il_merge_may_sift(merge) ||
        !il_digest_log_read(&load->state, &stored))
        return il_ok(load->cx);
    if (load->reading.from_start || load->target.added.count || load->target.widened.count)
        stored.describes = NULL;
    if (stored.describes)
        load->target_rows = tally_target(load, false);
    load->select = transfer->select;
    load->sifted = true;
    return il_sieve_add(&load->sieve, transfer, &stored,
                        describe(load, &load->select, load->target_rows));
}

/* The host's SQL finds a target and a stage that are apart, in a transaction that commits once. */
static void make_way_for_host(il_load *load, incload_step done)
{
    il_stage *stage = &load->merge.stages[IL_STAGE];
    if (done == INCLOAD_STEP_BEGIN)
        il_checkpoints_give_up(load);
    if (done == INCLOAD_STEP_BEGIN && il_draft_needs_target(&load->target))
        load->merge.may_promote = false;
    if (done == INCLOAD_STEP_EXTRACT && stage->residence == IL_IN_TARGET)
        il_draft_demote(stage);
    if (done == INCLOAD_STEP_EXTRACT)
        il_stage_index(stage);
}

void il_load_expect_host_sql(il_load *load, const char *statement, incload_step done)
{
    make_way_for_host(load, done);
    const char *table = il_name_lower(load->cx, load->target.table.name);
    load->spoils_digests |= strstr(il_name_lower(load->cx, statement), table) != NULL;
    if (done == INCLOAD_STEP_EXTRACT && load->sifted && !load->merge.edited)
        load->stage_rows = tally_stage(load);
    load->merge.edited |= done == INCLOAD_STEP_EXTRACT;
}

bool il_load_before_merge(il_load *load)
{
    if (!load->sifted || !load->merge.edited)
        return true;
    il_tally now = tally_stage(load);
    load->spoils_digests |= now.count != load->stage_rows.count || now.sum != load->stage_rows.sum;
    return il_ok(load->cx);
}

/* The stage has the absent keys by now, so the tally is kept up at the cost of its rows. If others
 * change too, the next run finds another tally, and does without the digests. */
bool il_load_before_writing(il_load *load)
{
    load->merged_rows =
        load->sifted && load->merge.spared ? tally_target(load, true) : load->target_rows;
    return il_ok(load->cx);
}

bool il_load_after_merge(il_load *load)
{
    il_merge *merge = &load->merge;
    if (!load->sifted)
        return true;
    if (load->spoils_digests || merge->had_duplicates)
        return il_digest_log_clear(&load->state, &load->sieve.log);
    il_tally after = tally_target(load, merge->spared > 0);
    after.count += load->target_rows.count - load->merged_rows.count;
    after.sum += load->target_rows.sum - load->merged_rows.sum;
    /* A cascade or a trigger may have taken rows that the digests would then vouch for. */
    if (merge->prunes && !merge->reads_operations && !merge->flag.name &&
        after.count != merge->counts.rows[INCLOAD_ROWS_READ])
        return il_digest_log_clear(&load->state, &load->sieve.log);
    return il_sieve_save(&load->sieve, describe(load, &load->select, after));
}
