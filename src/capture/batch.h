/* The batch capture: the rows of one business date. */
#ifndef IL_CAPTURE_BATCH_H
#define IL_CAPTURE_BATCH_H

#include "capture/capture.h"

/* The batches from @p first to @p last that the source has rows for, in order. */
bool il_batch_list(il_reading *reading, const char *first, const char *last, il_names *batches);

#endif
