#include "capture/capture.h"

#include "capture/watermark.h"

incload_capture *il_capture_new(const il_capture_kind *kind, incload_source *source)
{
    incload_capture *capture = il_object_new(sizeof *capture);
    if (capture) {
        capture->kind = kind;
        capture->source = il_object_attach(&capture->object, source, "capture's source");
    }
    return capture;
}

bool il_capture_check(il_context *cx, const incload_capture *capture)
{
    return il_object_check(cx, capture) && il_object_check(cx, capture->source) &&
           (!capture->watermark || il_object_check(cx, capture->watermark));
}

incload_db *il_capture_store(const incload_capture *capture)
{
    return capture->watermark ? capture->watermark->store : NULL;
}

void incload_capture_free(incload_capture *capture)
{
    if (!il_object_release(capture))
        return;
    incload_source_free(capture->source);
    incload_watermark_free(capture->watermark);
    il_object_destroy(capture);
}
