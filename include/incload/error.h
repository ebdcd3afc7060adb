/** @file
 * What went wrong, where, and what to do about it.
 */
#ifndef INCLOAD_ERROR_H
#define INCLOAD_ERROR_H

#include <incload/base.h>

#include <stdbool.h>
#include <stdint.h>

INCLOAD_BEGIN_DECLS

/** The outcome of a call. Later versions may add kinds of failure. */
typedef enum incload_status {
    INCLOAD_OK = 0,
    INCLOAD_ERROR_MEMORY = 1,      /**< An allocation failed. */
    INCLOAD_ERROR_USAGE = 2,       /**< The settings make no sense, or a call came out of turn. */
    INCLOAD_ERROR_CONNECTION = 3,  /**< A connection could not be made, or was lost. */
    INCLOAD_ERROR_NOT_FOUND = 4,   /**< A table or column is missing, or its name is ambiguous. */
    INCLOAD_ERROR_DATA = 5,        /**< The rows cannot be loaded as they are. */
    INCLOAD_ERROR_STATE = 6,       /**< The stored state does not belong to this pipeline. */
    INCLOAD_ERROR_BUSY = 7,        /**< Another run holds the target or the connection. */
    INCLOAD_ERROR_UNSUPPORTED = 8, /**< The database could not keep the library's promises. */
    INCLOAD_ERROR_DATABASE = 9,    /**< A database refused a statement for another reason. */
    INCLOAD_ERROR_CANCELLED = 10,  /**< The host cancelled the run. */
    INCLOAD_ERROR_TIMEOUT = 11, /**< The run, or one statement, took longer than the host allows. */
    INCLOAD_ERROR_HOST = 12     /**< One of the host's callbacks failed the run. */
} incload_status;

/** The parts of a run. */
typedef enum incload_step {
    INCLOAD_STEP_NONE = 0, /**< Outside a run. */
    INCLOAD_STEP_BEGIN = 1,
    INCLOAD_STEP_EXTRACT = 2,
    INCLOAD_STEP_MERGE = 3,
    INCLOAD_STEP_COMMIT = 4,
    INCLOAD_STEP_ACKNOWLEDGE = 5 /**< After the commit: the rows are loaded. */
} incload_step;

/**
 * A failure. A function sets its `incload_error **` only when it fails, and the caller frees the
 * error. It never changes, so any thread may read it. Its strings live as long as it does. It holds
 * no password, and no value from a row except the offending key.
 */
typedef struct incload_error incload_error;

/** Return the status that the failing call returned. */
INCLOAD_API incload_status incload_error_get_status(const incload_error *error);

/** Return the cause and the remedy, for a person to read. */
INCLOAD_API const char *incload_error_get_message(const incload_error *error);

/** Return the driver's five-character SQLSTATE, or "" if the failure was not the driver's. */
INCLOAD_API const char *incload_error_get_sqlstate(const incload_error *error);

/** Return the database's own error number, or 0. */
INCLOAD_API int32_t incload_error_get_native_code(const incload_error *error);

/** Return the step of the run that failed. */
INCLOAD_API incload_step incload_error_get_step(const incload_error *error);

/** Return the statement that failed, or NULL if none was running. */
INCLOAD_API const char *incload_error_get_sql(const incload_error *error);

/**
 * Return whether the same call may succeed later with nothing changed, as after a lost connection,
 * a held lock, a deadlock or a timeout.
 */
INCLOAD_API bool incload_error_is_transient(const incload_error *error);

/** Free the error and its strings. */
INCLOAD_API void incload_error_free(incload_error *error);

/** Return a step's name in lower case, as the run log has it. The string is static. */
INCLOAD_API const char *incload_step_get_name(incload_step step);

INCLOAD_END_DECLS

#endif
