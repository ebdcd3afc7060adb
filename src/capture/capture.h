/* A capture decides which rows a run reads, and what the position is afterwards. */
#ifndef IL_CAPTURE_CAPTURE_H
#define IL_CAPTURE_CAPTURE_H

#include "base/moment.h"
#include "lane/plan.h"

#include <incload/capture.h>

typedef struct il_reading il_reading;

/* The operations are called in this order. All but `plan` are optional. */
typedef struct il_capture_kind {
    il_scope gives; /* on an ordinary run */

    /* Before any transaction or lock: looks at what is kept outside the target. */
    bool (*recall)(il_reading *reading);

    /* Resolves its names in the origin. */
    bool (*open)(il_reading *reading);

    /* Before the source's snapshot is taken. */
    bool (*sample)(il_reading *reading);

    /* In the snapshot: sets the plan, and the position that is saved with the rows. */
    bool (*plan)(il_reading *reading);

    /* After the target's commit. Doing it twice, or never, must be harmless. */
    bool (*acknowledge)(il_reading *reading);
} il_capture_kind;

typedef struct il_window {
    enum { IL_WINDOW_UNSET, IL_WINDOW_GIVEN, IL_WINDOW_ROLLING } kind;
    const char *from;
    const char *to;
    uint32_t count;
    incload_period period;
    const char *zone;
} il_window;

struct incload_capture {
    il_object object;
    const il_capture_kind *kind;
    incload_source *source;
    incload_watermark *watermark;
    const char *column; /* of a batch or window */
    il_window window;
};

/* A capture at work in one run. */
struct il_reading {
    /* Set by the run. */
    il_context *cx;
    const incload_capture *capture;
    il_origin *origin;
    const il_target *target;
    const il_state *state;
    il_moment started;
    const char *as_of;
    const char *batch;
    il_position before;
    bool has_moved;  /* the host vouches that the source is the same data elsewhere */
    bool from_start; /* the position is void */

    const il_column *cursor;
    il_plan plan;
    il_position after;
    void *own; /* the kind's */
};

incload_capture *il_capture_new(const il_capture_kind *kind, incload_source *source);
bool il_capture_check(il_context *cx, const incload_capture *capture);

/* The connection that the capture needs beside its source, or NULL. */
incload_db *il_capture_store(const incload_capture *capture);

#endif
