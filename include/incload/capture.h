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

/**
 * Read the rows of one business date: those whose @p column holds the value that
 * incload_pipeline_set_batch() names. Batches can be loaded in any order, and loading one again
 * replaces what it said. A batch is a snapshot for the strategies that need one, and for upsert
 * that deletes absent keys; otherwise it is a delta.
 */
INCLOAD_API incload_capture *incload_capture_new_batch(incload_source *source, const char *column);

/**
 * Read the rows whose @p column lies in a range, which one of the next two functions sets. The
 * column holds dates, timestamps or numbers, or text that sorts as one.
 */
INCLOAD_API incload_capture *incload_capture_new_window(incload_source *source, const char *column);

/** Make a window the range from @p from up to, but not including, @p to. NULL leaves a side open.
 */
INCLOAD_API void incload_capture_set_range(incload_capture *capture, const char *from,
                                           const char *to);

typedef enum incload_period {
    INCLOAD_DAYS = 0,
    INCLOAD_MONTHS = 1,
    INCLOAD_QUARTERS = 2
} incload_period;

/**
 * Make a window roll: it starts with the day, month or quarter that lies @p count before the
 * present one, has no end, and holds the rows without a date too. The first run reads everything.
 * After an outage the window starts where the last one ended, if that is earlier. An integer
 * column is taken to hold `YYYYMMDD`.
 */
INCLOAD_API void incload_capture_set_last(incload_capture *capture, uint32_t count,
                                          incload_period period);

/**
 * Say where a rolling window's days begin: an offset such as `+08:00`, or a name such as
 * `Asia/Shanghai` if the source database knows it. The default is UTC.
 */
INCLOAD_API void incload_capture_set_time_zone(incload_capture *capture, const char *zone);

INCLOAD_API void incload_capture_free(incload_capture *capture);

INCLOAD_END_DECLS

#endif
