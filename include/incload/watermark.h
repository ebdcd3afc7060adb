/** @file
 * How far a source has been read, by a column that grows as rows change.
 */
#ifndef INCLOAD_WATERMARK_H
#define INCLOAD_WATERMARK_H

#include <incload/db.h>

INCLOAD_BEGIN_DECLS

/** The settings of a watermark. Its value belongs to a pipeline: see pipeline.h. */
typedef struct incload_watermark incload_watermark;

/** What the mark becomes after a run. */
typedef enum incload_advance {
    INCLOAD_ADVANCE_LARGEST = 0,   /**< The largest cursor seen, but not past the source's clock. */
    INCLOAD_ADVANCE_RUN_START = 1, /**< The source's clock at the start of the run. */
    INCLOAD_ADVANCE_NONE = 2 /**< No mark is kept: each run reads from now minus the overlap. */
} incload_advance;

/** Track @p cursor: an integer, decimal, date or timestamp column, or text that sorts as one. */
INCLOAD_API incload_watermark *incload_watermark_new(const char *cursor);

/** Choose how the mark advances. All but the default, the largest, need a date or time cursor. */
INCLOAD_API void incload_watermark_set_advance(incload_watermark *watermark,
                                               incload_advance advance);

/**
 * Set how far behind the mark a new row's cursor may be: seconds for dates and times (by default
 * 3,600), units for numbers (by default 1,000).
 */
INCLOAD_API void incload_watermark_set_overlap(incload_watermark *watermark, uint64_t overlap);

/**
 * Keep the mark in the table `incload_watermarks` of @p store: the source's connection, or that of
 * a repository database. It is written after the target's commit, and a value edited there is
 * followed. The target still holds what recovery needs. By default the mark is in the target alone.
 */
INCLOAD_API void incload_watermark_set_store(incload_watermark *watermark, incload_db *store);

/** Drop the caller's reference. */
INCLOAD_API void incload_watermark_free(incload_watermark *watermark);

INCLOAD_END_DECLS

#endif
