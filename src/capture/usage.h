/* What a pipeline makes of a table's columns, and so what an unsent value spoils. */
#ifndef IL_CAPTURE_USAGE_H
#define IL_CAPTURE_USAGE_H

#include "capture/capture.h"

/* A loaded column, or the pipeline's conditions. */
typedef struct il_use {
    bool *reads;  /* for each of the origin's columns */
    bool is_copy; /* of the one that it reads */
} il_use;

typedef struct il_usage {
    size_t width; /* of `reads` */
    il_use conditions;
    il_use *loaded; /* in the order of the target's */
    size_t count;
} il_usage;

/* Each of @p generated has its formula, and stands for the columns that this reads. */
bool il_usage_study(il_usage *usage, const il_reading *reading, il_columns generated);

/* The place of the first column that it reads and that is, or is not, marked; else SIZE_MAX. */
size_t il_usage_find(const il_usage *usage, const il_use *use, const bool *marks, bool marked);

/* Whether SQL is run on any of the marked columns. */
bool il_usage_evaluates(const il_usage *usage, const bool *marks);

#endif
