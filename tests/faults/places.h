/* Which points have had their fault, told apart by where in the library they lie.
 *
 * A failed run may leave work done, such as a connection or the state tables. The next run skips
 * that, so its Nth point is not the Nth point of the first.
 */
#ifndef TESTS_PLACES_H
#define TESTS_PLACES_H

#include <stdbool.h>
#include <stdint.h>

/* Return bits that look unrelated to the given ones. */
uint64_t scramble(uint64_t bits);

/* Start with no place taken. The processes that are forked afterwards share what they take. */
void places_reset(void);

typedef enum run_kind {
    SURVEY,      /* It makes its places known, and takes none. */
    CLEAN_RUN,   /* No fault came before it. It may take any place. */
    AFTER_FAULT, /* It may take only places that one of the others has been at. */
} run_kind;

/* Each day has places of its own. */
void places_begin_run(int day, run_kind kind);

/* Follow the calling thread to its next point. */
void places_advance(bool is_exchange);

/* Take the place that the thread is at, unless it is taken or this run may not. */
bool places_take(void);

#endif
