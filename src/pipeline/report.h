/* The public report object. */
#ifndef IL_PIPELINE_REPORT_H
#define IL_PIPELINE_REPORT_H

#include "base/object.h"
#include "state/log.h"

enum { IL_STEPS = INCLOAD_STEP_ACKNOWLEDGE + 1 };

struct incload_report {
    il_object object;
    il_counts counts;
    uint64_t lag;
    const char *old_position;
    const char *new_position;
    const char *lane;
    const char *statements;
    const char *skipped_columns;
    double seconds[IL_STEPS];
};

/* Makes @p sum the report of its runs and of one more. */
void il_report_add(incload_report *sum, const incload_report *report);

#endif
