/* Carrying out a plan that comes in parts. */
#include "lane/lane.h"

const size_t *il_feed_places(il_context *cx, const il_feed *feed, il_columns selected)
{
    size_t *places = il_alloc(cx, selected.count, sizeof *places);
    for (size_t i = 0; places && i < selected.count; i++) {
        while (places[i] < feed->columns.count &&
               !il_same_text(feed->columns.at[places[i]].expr, selected.at[i].expr))
            places[i]++;
        if (places[i] == feed->columns.count)
            return NULL;
    }
    return places;
}

/* Each piece has its own memory, since there can be any number of them. */
static bool carry_piece(il_transfer *whole, il_part *part, bool is_fed, uint64_t *most_rows)
{
    il_context cx = {0};
    il_transfer piece = *whole;
    bool found = is_fed || !part->advance || part->advance(&cx, part);
    piece.cx = &cx;
    piece.is_large = true;
    piece.feed = is_fed ? part->feed : NULL;
    if (part->from) {
        piece.select.from = part->from;
        piece.select.unique = part->unique;
    }
    if (part->where)
        piece.select.where = il_format(&cx, "%s AND (%s)", whole->select.where, part->where);
    if (found && il_transfer_run(&piece)) {
        whole->rows_read += piece.rows_read;
        whole->lane = piece.rows_read >= *most_rows ? piece.lane : whole->lane;
        *most_rows = piece.rows_read > *most_rows ? piece.rows_read : *most_rows;
    }
    il_record_copy(whole->cx, cx.error);
    il_context_clear(&cx);
    return found && il_ok(whole->cx);
}

bool il_transfer_parts(il_transfer *transfer, il_part *parts)
{
    uint64_t most_rows = 0;
    transfer->lane = "none";
    for (il_part *part = parts; part && il_ok(transfer->cx); part = part->next) {
        bool is_fed = part->feed && il_same_text(transfer->select.where, "1 = 1") &&
                      il_feed_places(transfer->cx, part->feed, transfer->select.columns);
        while (carry_piece(transfer, part, is_fed, &most_rows) && part->advance && !is_fed)
            continue;
    }
    return il_ok(transfer->cx) && (transfer->sink.apply || il_stage_create(transfer->stage));
}
