#include "capture/capture.h"

#include "capture/watermark.h"
#include "publish/set.h"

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
    if (!il_object_check(cx, capture) || !il_object_check(cx, capture->source))
        return false;
    for (const il_attached *related = capture->related; related; related = related->next)
        il_capture_check(cx, related->capture);
    if (capture->subscription && il_object_check(cx, capture->subscription))
        il_object_check(cx, capture->subscription->set);
    return capture->watermark ? il_object_check(cx, capture->watermark) : il_ok(cx);
}

incload_db *il_capture_store(const incload_capture *capture)
{
    return capture->watermark ? capture->watermark->store : NULL;
}

bool il_capture_is(incload_capture *capture, const il_capture_kind *kind, const char *complaint)
{
    return capture && (capture->kind == kind ||
                       il_fail(&capture->object.cx, INCLOAD_ERROR_USAGE, "%s", complaint));
}

bool il_reading_open(il_reading *reading, incload_db *db, il_partition partition)
{
    const il_capture_kind *kind = reading->capture->kind;
    const incload_source *source = reading->capture->source;
    if (source->fill ? kind->gives == IL_SCOPE_NONE && kind != &il_capture_by_delta
                     : kind == &il_capture_by_delta)
        return il_fail(reading->cx, INCLOAD_ERROR_USAGE,
                       "the host's rows take a full, delta, batch or window capture,"
                       " and a delta capture takes no other source");
    bool needs_sql = partition.column || kind->open;
    if (kind->describe && !source->table)
        return il_fail(
            reading->cx, INCLOAD_ERROR_USAGE,
            "an image, a subscription or the log follows a table, not a query; choose "
            "its columns and filter it, or give the query a watermark and related tables");
    return il_origin_find(reading->origin, reading->cx, source, db) &&
           (!source->fill ||
            il_origin_open_supplied(reading->origin, needs_sql, kind == &il_capture_by_delta)) &&
           (!kind->describe || kind->describe(reading)) &&
           il_origin_choose(reading->origin, partition) && (!kind->open || kind->open(reading));
}

void incload_capture_add_related(incload_capture *capture, incload_capture *related)
{
    il_attached *attached = capture ? il_alloc(&capture->object.cx, 1, sizeof *attached) : NULL;
    if (!attached)
        return;
    if (related && (!capture->kind->rereads || !related->kind->rereads || related->related ||
                    related == capture || il_capture_store(related))) {
        il_record(&capture->object.cx, INCLOAD_ERROR_USAGE,
                  "related tables are for watermark and image captures, and are such captures "
                  "themselves, with no store and no related tables of their own");
        return;
    }
    *attached = (il_attached){il_object_attach(&capture->object, related, "related capture"),
                              capture->related};
    capture->related = attached;
}

void incload_capture_free(incload_capture *capture)
{
    if (!il_object_release(capture))
        return;
    for (const il_attached *related = capture->related; related; related = related->next)
        incload_capture_free(related->capture);
    incload_subscription_free(capture->subscription);
    incload_source_free(capture->source);
    incload_watermark_free(capture->watermark);
    il_object_destroy(capture);
}
