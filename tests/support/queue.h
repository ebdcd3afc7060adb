/* A host's queue of rows, which it hands over two at a time. The position counts its messages.
 *
 * Messages are written "1,ant; 2,NULL", with no quoting. The message `skip` holds no row, and at
 * `fail` the host fails the run with "the queue broke", once.
 */
#ifndef TESTS_QUEUE_H
#define TESTS_QUEUE_H

#include "host.h"

#define SEND(messages) STEP(step_send, .text = (messages))
#define QUEUE_BECOMES(messages) STEP(step_queue_becomes, .text = (messages))

/* Expect this many messages to have been asked for since the last such step, all on this thread. */
#define TAKEN(count) STEP(step_taken, .number = (count))

void step_send(fixture *f, const step *self);
void step_queue_becomes(fixture *f, const step *self);
void step_taken(fixture *f, const step *self);

void queue_fill(void *context, incload_block *block);
void queue_send(fixture *f, const char *messages);

/* Have the process killed when it reaches the last message so far, or no longer. */
void queue_set_deadly(bool deadly);

#endif
