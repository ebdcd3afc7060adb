/* The full capture: every row, every time. */
#include "capture/capture.h"

static bool plan(il_reading *reading)
{
    reading->plan = (il_plan){.scope = IL_SCOPE_ALL, .where = "1 = 1", .repeats = true};
    return true;
}

static const il_capture_kind full = {.gives = IL_SCOPE_ALL, .plan = plan};

incload_capture *incload_capture_new_full(incload_source *source)
{
    return il_capture_new(&full, source);
}
