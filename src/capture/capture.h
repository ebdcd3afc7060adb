/* A capture decides which rows a run reads, and what the position is afterwards. */
#ifndef IL_CAPTURE_CAPTURE_H
#define IL_CAPTURE_CAPTURE_H

#include "lane/plan.h"

#include <incload/capture.h>

typedef struct il_reading il_reading;

/* The operations are called in this order. All but `plan` are optional. */
typedef struct il_capture_kind {
    bool gives_snapshots; /* on every run */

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

struct incload_capture {
    il_object object;
    const il_capture_kind *kind;
    incload_source *source;
    incload_watermark *watermark;
};

/* A capture at work in one run. */
struct il_reading {
    /* Set by the run. */
    il_context *cx;
    const incload_capture *capture;
    il_origin *origin;
    const il_target *target;
    const il_state *state;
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
