/** @file
 * Which of a source's rows a run reads.
 */
#ifndef INCLOAD_CAPTURE_H
#define INCLOAD_CAPTURE_H

#include <incload/source.h>
#include <incload/watermark.h>

INCLOAD_BEGIN_DECLS

typedef struct incload_capture incload_capture;

/** Read every row, as one consistent snapshot. */
INCLOAD_API incload_capture *incload_capture_new_full(incload_source *source);

/**
 * Read the rows whose cursor moved since the last run. The first run reads everything, as does a
 * run that finds the target dropped or emptied, or the source gone backwards.
 */
INCLOAD_API incload_capture *incload_capture_new_watermark(incload_source *source,
                                                           incload_watermark *watermark);

INCLOAD_API void incload_capture_free(incload_capture *capture);

INCLOAD_END_DECLS

#endif
