/** @file
 * Watching runs, and stopping them.
 */
#ifndef INCLOAD_CONTROL_H
#define INCLOAD_CONTROL_H

#include <incload/error.h>

INCLOAD_BEGIN_DECLS

/**
 * Attach one with incload_pipeline_set_control(). A job obeys that of its first pipeline that has
 * one. Once it is set up, runs on any number of threads can share it; callbacks run on each run's.
 */
typedef struct incload_control incload_control;

/**
 * Called as each step starts, and for each block of @p target that is extracted. @p rows have been
 * read so far, of about @p total, which is 0 if there is no telling.
 */
typedef void (*incload_progress_callback)(void *context, const char *target, incload_step step,
                                          uint64_t rows, uint64_t total);

/** How severe a message is. */
typedef enum incload_level {
    INCLOAD_LEVEL_WARNING = 0, /**< Rejected rows, and columns that are not loaded. */
    INCLOAD_LEVEL_INFO = 1,    /**< What a run did to each target, and changes of its columns. */
    INCLOAD_LEVEL_DEBUG = 2    /**< Each statement. These can hold values. */
} incload_level;

/** Receives one message, which lives for this call. */
typedef void (*incload_log_callback)(void *context, incload_level level, const char *message);

/** Make a control with no callbacks and no limits. */
INCLOAD_API incload_control *incload_control_new(void);

/** Receive the progress of its runs. A NULL @p callback turns that off. */
INCLOAD_API void incload_control_set_progress(incload_control *control,
                                              incload_progress_callback callback, void *context);

/** Receive the messages of @p level and of the more severe ones. */
INCLOAD_API void incload_control_set_log(incload_control *control, incload_level level,
                                         incload_log_callback callback, void *context);

/** Stop a run that takes longer, from its begin to its commit. The default, 0, is no limit. */
INCLOAD_API void incload_control_set_timeout(incload_control *control, uint32_t milliseconds);

/** Stop a run when a database takes longer to answer one statement. The default is no limit. */
INCLOAD_API void incload_control_set_statement_timeout(incload_control *control,
                                                       uint32_t milliseconds);

/**
 * Stop its runs, also in the middle of a statement, and refuse new ones until it is reset. A run
 * whose commit has been sent goes on. Any thread, a callback or a signal handler may call this.
 */
INCLOAD_API void incload_control_cancel(incload_control *control);

/** Accept runs again after a cancel. */
INCLOAD_API void incload_control_reset(incload_control *control);

/** Drop the caller's reference. No other thread may cancel through it afterwards. */
INCLOAD_API void incload_control_free(incload_control *control);

INCLOAD_END_DECLS

#endif
