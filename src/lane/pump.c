/* Reading on a second thread while the caller's thread filters and writes. */
#include "base/thread.h"
#include "lane/copy_source.h"
#include "lane/lane.h"

typedef struct pump {
    il_stream *stream; /* or one of the next two */
    il_copy_source *copy;
    const il_feed *feed;
    const size_t *places;
    size_t width;
    il_context reader_cx;
    il_block ready; /* the reader's own, unless `full` */
    bool full;
    bool stop;
    bool threaded;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
} pump;

static bool read_block(il_context *cx, pump *p, il_block *block)
{
    if (p->copy)
        return il_copy_source_read(cx, p->copy, block);
    if (!p->feed)
        return il_stream_read(cx, p->stream, block);
    il_block_reset(block, p->width);
    return p->feed->read(cx, p->feed->self, p->places, block) &&
           (!il_block_failed(block) || il_fail_memory(cx));
}

static bool open_query(pump *p, il_transfer *transfer)
{
    transfer->select.odbc_only = transfer->odbc_only;
    p->copy = il_copy_source_open(transfer, false);
    if (p->copy || (transfer->source->session.odbc.sqlite && !transfer->odbc_only))
        transfer->lane = p->copy ? "copy" : "sqlite";
    p->stream = p->copy ? NULL : il_stream_open(transfer->cx, transfer->source, &transfer->select);
    return p->copy || p->stream;
}

static bool open_rows(pump *p, il_transfer *transfer)
{
    il_context *cx = transfer->cx;
    p->feed = transfer->feed;
    p->width = transfer->select.columns.count;
    transfer->lane = "odbc";
    if (!p->feed)
        return open_query(p, transfer);
    p->places = il_feed_places(cx, p->feed, transfer->select.columns);
    return p->places && (!p->feed->start || p->feed->start(cx, p->feed->self));
}

/* Waits until `full` is as wanted, or the pump is stopped. */
static bool await(pump *p, bool full)
{
    pthread_mutex_lock(&p->mutex);
    while (p->full != full && !p->stop)
        pthread_cond_wait(&p->changed, &p->mutex);
    bool running = !p->stop;
    pthread_mutex_unlock(&p->mutex);
    return running;
}

static void announce(pump *p, bool *flag, bool value)
{
    pthread_mutex_lock(&p->mutex);
    *flag = value;
    pthread_cond_broadcast(&p->changed);
    pthread_mutex_unlock(&p->mutex);
}

static void *read_ahead(void *argument)
{
    pump *p = argument;
    for (bool more = true; more && await(p, false);) {
        more = read_block(&p->reader_cx, p, &p->ready) && p->ready.rows > 0;
        announce(p, &p->full, true);
    }
    return NULL;
}

static bool take_block(il_context *cx, pump *p, il_block *block)
{
    if (!p->threaded)
        return read_block(cx, p, block);
    await(p, true);
    il_block spent = *block;
    *block = p->ready;
    p->ready = spent;
    il_record_copy(cx, p->reader_cx.error);
    announce(p, &p->full, false);
    return il_ok(cx);
}

static bool pass_on(il_transfer *transfer, il_block_writer write, void *writer, il_block *block)
{
    const il_feed *feed = transfer->feed;
    if (!il_transfer_count(transfer, block->rows) ||
        (feed && feed->judge && !feed->judge(transfer, feed->self, block)))
        return false;
    for (size_t i = 0; i < transfer->filter_count; i++)
        if (!transfer->filters[i].apply(transfer, transfer->filters[i].self, block))
            return false;
    transfer->rows_staged += block->rows;
    return block->rows == 0 || write(writer, block);
}

bool il_pump(il_transfer *transfer, il_block_writer write, void *writer, il_block *block)
{
    il_context *cx = transfer->cx;
    if (!il_transfer_start(transfer))
        return false;
    pump p = {.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    bool two_connections = transfer->feed ? transfer->feed->start != NULL
                                          : transfer->source != transfer->stage->target->db;
    bool ok = open_rows(&p, transfer);
    while (ok && take_block(cx, &p, block) && block->rows > 0) {
        if (two_connections && !p.threaded && il_block_is_full(block))
            p.threaded =
                il_thread_start(&p.thread, read_ahead, &p); /* without it, the rows still move */
        ok = pass_on(transfer, write, writer, block);
    }
    if (p.threaded) {
        announce(&p, &p.stop, true);
        pthread_join(p.thread, NULL);
    }
    il_stream_close(p.stream);
    il_copy_source_close(p.copy);
    il_block_free(&p.ready);
    il_context_clear(&p.reader_cx);
    pthread_cond_destroy(&p.changed);
    pthread_mutex_destroy(&p.mutex);
    return ok && il_ok(cx);
}
