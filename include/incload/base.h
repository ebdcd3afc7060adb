/** @file
 * The version, and the conventions that hold in every header.
 *
 * - Objects are opaque. Each `_new` or `_open` is paired with a `_free`, which accepts NULL.
 * - Attaching an object to another takes a reference, so they can be freed in any order.
 * - Constructors return NULL only when memory runs out. Setters copy their arguments and return
 *   nothing: an object remembers its first mistake, and the run reports it.
 * - What touches a database returns an ::incload_status, and takes an optional error last. The
 *   result that a call exists for comes first; the report of a run, which is optional, comes
 *   before the error.
 * - A callback's context stays the host's, and must outlive the runs that use it. A callback must
 *   return: no exception or `longjmp` may pass through the library.
 * - Text is UTF-8. Names are written as in that database's SQL: `Orders`, `sales.orders`,
 *   `"Odd Name"`. An exact match wins, then a unique match that ignores case.
 * - An object is used by one thread at a time; objects that share nothing are independent.
 */
#ifndef INCLOAD_BASE_H
#define INCLOAD_BASE_H

/** The version of these headers. */
#define INCLOAD_VERSION "1.0.0"

#if defined(__GNUC__)
#define INCLOAD_API __attribute__((visibility("default")))
#else
#define INCLOAD_API
#endif

#ifdef __cplusplus
#define INCLOAD_BEGIN_DECLS extern "C" {
#define INCLOAD_END_DECLS }
#else
#define INCLOAD_BEGIN_DECLS
#define INCLOAD_END_DECLS
#endif

INCLOAD_BEGIN_DECLS

/** Return the version of the library in use, which may be newer than #INCLOAD_VERSION. */
INCLOAD_API const char *incload_version(void);

/** Free a string that the library returned through a `char **`. */
INCLOAD_API void incload_string_free(char *string);

INCLOAD_END_DECLS

#endif
