/* The delta capture: what the host supplies from its position on. The run keeps that position. */
#include "capture/capture.h"

static bool plan(il_reading *reading)
{
    reading->plan = (il_plan){.idle = reading->is_exhausted && reading->target->table.exists,
                              .polls = true,
                              .where = "1 = 1",
                              .repeats = reading->from_start};
    reading->after = (il_position){reading->from_start ? NULL : reading->before.mark, "delta=1\n"};
    return true;
}

const il_capture_kind il_capture_by_delta = {.plan = plan};

incload_capture *incload_capture_new_delta(incload_source *source)
{
    return il_capture_new(&il_capture_by_delta, source);
}
