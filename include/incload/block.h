/** @file
 * Rows in the host's hands: those that it supplies, transforms or reads.
 */
#ifndef INCLOAD_BLOCK_H
#define INCLOAD_BLOCK_H

#include <incload/error.h>

#include <stdbool.h>
#include <stddef.h>

INCLOAD_BEGIN_DECLS

/**
 * Some rows, lent to a callback for the length of its call. Rows and columns count from 0; naming
 * one that is not there, or changing what may not be changed, fails the run.
 */
typedef struct incload_block incload_block;

/** Called on the thread that runs the pipeline. To fail the run, call incload_block_fail(). */
typedef void (*incload_block_callback)(void *context, incload_block *block);

/** What a column holds, and how its values are written as text. */
typedef enum incload_type {
    INCLOAD_TYPE_TEXT = 0,      /**< UTF-8. Arrays, JSON and the like too. */
    INCLOAD_TYPE_BINARY = 1,    /**< The bytes themselves. */
    INCLOAD_TYPE_BOOLEAN = 2,   /**< `1` or `0`. */
    INCLOAD_TYPE_INTEGER = 3,   /**< 64 bits, with a sign. */
    INCLOAD_TYPE_DECIMAL = 4,   /**< `-12.50` */
    INCLOAD_TYPE_DOUBLE = 5,    /**< `0.1`, `1e+30` */
    INCLOAD_TYPE_DATE = 6,      /**< `2010-12-03` */
    INCLOAD_TYPE_TIME = 7,      /**< `10:15:00.25` */
    INCLOAD_TYPE_TIMESTAMP = 8, /**< `2010-12-03 10:15:00.25` */
    INCLOAD_TYPE_INSTANT = 9    /**< The same, in UTC. */
} incload_type;

/** Return how many rows the block has. */
INCLOAD_API size_t incload_block_get_row_count(const incload_block *block);

/** Return how many columns each row has. */
INCLOAD_API size_t incload_block_get_column_count(const incload_block *block);

/** Return a column's name, which lives for the callback's call. */
INCLOAD_API const char *incload_block_get_column_name(incload_block *block, size_t column);

/** Return what a column holds. */
INCLOAD_API incload_type incload_block_get_column_type(incload_block *block, size_t column);

/** Return the place of the column with this name, ignoring case if need be. It must exist. */
INCLOAD_API size_t incload_block_find_column(incload_block *block, const char *name);

/**
 * Return a value with a terminator after it, or NULL for NULL. @p length may be NULL. The value
 * lives until the block is changed. One that is not of its column's type, as SQLite allows, comes
 * as it is.
 */
INCLOAD_API const char *incload_block_get_text(incload_block *block, size_t row, size_t column,
                                               size_t *length);

/** Return a value as an integer, or 0 for NULL. A value that is no such number fails the run. */
INCLOAD_API int64_t incload_block_get_integer(incload_block *block, size_t row, size_t column);

/**
 * Return a value as a floating-point number, or 0 for NULL. A value that is no number fails the
 * run.
 */
INCLOAD_API double incload_block_get_double(incload_block *block, size_t row, size_t column);

/** Return whether a row is a delete, which may have nothing but its key. */
INCLOAD_API bool incload_block_is_delete(incload_block *block, size_t row);

/** For @p length: the text ends at its terminator. */
#define INCLOAD_TERMINATED ((size_t)-1)

/**
 * Set a value, in any spelling that is not ambiguous; NULL sets NULL. The run checks that it fits,
 * as it does a database's.
 */
INCLOAD_API void incload_block_set_text(incload_block *block, size_t row, size_t column,
                                        const char *text, size_t length);

/** Set a value from an integer. */
INCLOAD_API void incload_block_set_integer(incload_block *block, size_t row, size_t column,
                                           int64_t value);

/** Set a value from a floating-point number. */
INCLOAD_API void incload_block_set_double(incload_block *block, size_t row, size_t column,
                                          double value);

/** In a source's callback: add a row of NULLs, and return its place. */
INCLOAD_API size_t incload_block_add_row(incload_block *block);

/** In a source's callback: return whether it is time to hand the block over. */
INCLOAD_API bool incload_block_is_full(const incload_block *block);

/**
 * In a source's callback: return where to go on from, or NULL for the beginning. That is the
 * position that was set last in this run; before that, under a delta capture, the one that was
 * committed.
 */
INCLOAD_API const char *incload_block_get_position(const incload_block *block);

/** In a source's callback: say how far the rows so far reach, such as a queue's offset. */
INCLOAD_API void incload_block_set_position(incload_block *block, const char *position);

/** Leave a row out, as if the source did not have it. The other rows keep their places. */
INCLOAD_API void incload_block_drop_row(incload_block *block, size_t row);

/** Call a row bad: see incload_pipeline_set_reject_limit(). */
INCLOAD_API void incload_block_reject_row(incload_block *block, size_t row, const char *reason);

/** Fail the run with ::INCLOAD_ERROR_HOST and this message, once the callback returns. */
INCLOAD_API void incload_block_fail(incload_block *block, const char *message);

INCLOAD_END_DECLS

#endif
