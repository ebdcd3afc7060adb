#include "inbox.h"

#include "support/host.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { LONGEST_TEXT = 1024 };

/* It outlasts a process that is killed, and changes in one step. */
static struct {
    char texts[2][LONGEST_TEXT];
    atomic_int current;
} * kept;

static list received;

static const char *cell(incload_block *block, size_t row, const char *column)
{
    size_t length = 0;
    const char *text =
        incload_block_get_text(block, row, incload_block_find_column(block, column), &length);
    return text ? text_copy(text, length) : "NULL";
}

static void receive(void *context, incload_block *block)
{
    (void)context;
    for (size_t row = 0; row < incload_block_get_row_count(block); row++) {
        list_add(&received, text_format("%s,%s", cell(block, row, "id"), cell(block, row, "name")));
    }
}

void inbox_attach(fixture *f)
{
    if (!kept) {
        kept = mmap(NULL, sizeof *kept, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        EXPECT(kept != MAP_FAILED);
    }
    host_read_with(f, receive, NULL);
}

const char *inbox_rows(fixture *f)
{
    (void)f;
    return text_format("%s", kept->texts[kept->current]);
}

static void keep_received(void)
{
    list distinct = {0};
    list_sort(&received);
    for (size_t i = 0; i < received.count; i++) {
        if (i == 0 || strcmp(received.items[i], received.items[i - 1]) != 0) {
            list_add(&distinct, received.items[i]);
        }
    }
    int next = !kept->current;
    EXPECT(snprintf(kept->texts[next], LONGEST_TEXT, "%s", list_join(distinct, "; ")) <
           LONGEST_TEXT);
    kept->current = next;
}

incload_status inbox_fetch(fixture *f)
{
    incload_status status = INCLOAD_OK;
    incload_run *run = incload_run_new();
    incload_run_add(run, f->pipeline);
    received = text_split(inbox_rows(f), "; ");
    for (incload_step next = INCLOAD_STEP_BEGIN; next <= INCLOAD_STEP_COMMIT; next++) {
        if (status == INCLOAD_OK && next == INCLOAD_STEP_COMMIT) {
            keep_received();
        }
        status = status == INCLOAD_OK ? run_step(run, next) : status;
    }
    incload_run_free(run);
    return status;
}
