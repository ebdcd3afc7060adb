/* The full capture: every row, every time. */
#include "capture/capture.h"

static bool plan(il_reading *reading)
{
    if (reading->origin->has_markers)
        return il_fail(reading->cx, INCLOAD_ERROR_USAGE,
                       "the query has :low or :high, which only a watermark capture fills in");
    reading->plan = (il_plan){.scope = IL_SCOPE_ALL, .where = "1 = 1", .repeats = true};
    return true;
}

static const il_capture_kind full = {.gives_snapshots = true, .plan = plan};

incload_capture *incload_capture_new_full(incload_source *source)
{
    return il_capture_new(&full, source);
}
