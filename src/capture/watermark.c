#include "capture/watermark.h"

incload_watermark *incload_watermark_new(const char *cursor)
{
    incload_watermark *watermark = il_object_new(sizeof *watermark);
    if (watermark)
        watermark->cursor = il_object_text(&watermark->object, cursor, "cursor column");
    return watermark;
}

void incload_watermark_set_advance(incload_watermark *watermark, incload_advance advance)
{
    if (watermark && il_object_choice(&watermark->object, (int)advance, 0, INCLOAD_ADVANCE_NONE,
                                      "way to advance"))
        watermark->advance = advance;
}

void incload_watermark_set_overlap(incload_watermark *watermark, uint64_t overlap)
{
    if (watermark) {
        watermark->overlap = overlap;
        watermark->has_overlap = true;
    }
}

void incload_watermark_set_store(incload_watermark *watermark, incload_db *store)
{
    if (!watermark)
        return;
    incload_db *previous = watermark->store;
    watermark->store = il_object_attach(&watermark->object, store, "watermark's store");
    incload_db_free(previous);
}

void incload_watermark_free(incload_watermark *watermark)
{
    if (!il_object_release(watermark))
        return;
    incload_db_free(watermark->store);
    il_object_destroy(watermark);
}
