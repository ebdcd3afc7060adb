#include "queue.h"

#include "shorthand.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_AT_A_TIME = 2 };

static struct {
    list messages;
    size_t taken;
    bool deadly;
    pthread_t sender;
    bool asked_on_another_thread;
} queue;

void queue_send(fixture *f, const char *messages)
{
    list each = text_split(expand(f->source, messages), "; ");
    for (size_t i = 0; i < each.count; i++) {
        list_add(&queue.messages, each.items[i]);
    }
    queue.sender = pthread_self();
}

static void queue_clear(void)
{
    queue.messages.count = 0;
}

void queue_set_deadly(bool deadly)
{
    queue.deadly = deadly;
}

static void add_row(incload_block *block, const char *message)
{
    size_t row = incload_block_add_row(block);
    list cells = text_split(message, ",");
    for (size_t i = 0; i < cells.count; i++) {
        if (strcmp(cells.items[i], "NULL") != 0) {
            incload_block_set_text(block, row, i, cells.items[i], INCLOAD_TERMINATED);
        }
    }
}

static void take(incload_block *block, size_t offset)
{
    const char **message = &queue.messages.items[offset];
    queue.taken++;
    queue.asked_on_another_thread |= !pthread_equal(pthread_self(), queue.sender);
    if (queue.deadly && offset + 1 == queue.messages.count) {
        (void)raise(SIGKILL);
    }
    if (strcmp(*message, "fail") == 0) {
        incload_block_fail(block, "the queue broke");
        *message = "skip";
    } else if (strcmp(*message, "skip") != 0) {
        add_row(block, *message);
    }
    incload_block_set_position(block, text_format("%zu", offset + 1));
}

void queue_fill(void *context, incload_block *block)
{
    (void)context;
    const char *position = incload_block_get_position(block);
    size_t offset = position ? strtoul(position, NULL, 10) : 0;
    while (offset < queue.messages.count && incload_block_get_row_count(block) < ROWS_AT_A_TIME) {
        take(block, offset++);
    }
}

void step_send(fixture *f, const step *self)
{
    queue_send(f, self->text);
}

void step_queue_becomes(fixture *f, const step *self)
{
    queue_clear();
    queue_send(f, self->text);
}

void step_taken(fixture *f, const step *self)
{
    (void)f;
    if (queue.taken != (size_t)self->number) {
        fail("%zu messages were asked for, not %d", queue.taken, self->number);
    }
    EXPECT(!queue.asked_on_another_thread);
    queue.taken = 0;
}
