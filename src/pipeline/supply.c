/* Loads whose rows come from the host. They go straight into the stage, unless SQL has to be run on
 * them: then they are first put into a table that stands for the source. */
#include "pipeline/load.h"

static bool spool(il_load *load)
{
    il_origin *origin = &load->origin;
    il_stage table = {.target = &load->target, .table = origin->spool, .residence = IL_TEMPORARY};
    il_transfer transfer =
        il_load_transfer(load, &table, (il_select){.columns = load->supplier.feed.columns});
    transfer.feed = &load->supplier.feed;
    transfer.key = load->reading.key;
    transfer.filter_count = 0;
    transfer.keeps_nulls = true;
    transfer.progress = NULL;
    transfer.sink = (il_filter){0};
    bool ok = il_transfer_run(&transfer);
    load->merge.counts.rows[INCLOAD_ROWS_READ] += load->rejects.count;
    return ok;
}

bool il_load_receive(il_load *load)
{
    il_reading *reading = &load->reading;
    bool continues = load->pipeline->capture->kind->gives == IL_SCOPE_NONE &&
                     !reading->from_start && !load->compares;
    if (!il_supplier_start(&load->supplier, &load->origin, continues ? reading->before.mark : NULL))
        return false;
    reading->is_exhausted = load->supplier.has_ended;
    return !load->origin.spool.sql || load->supplier.has_ended || spool(load);
}

void il_load_note_supplied(il_load *load)
{
    if (load->origin.source->fill && load->pipeline->capture->kind->gives == IL_SCOPE_NONE &&
        !load->rewind_to)
        load->reading.after.mark = il_copy(load->cx, load->supplier.lent.position.data);
}
