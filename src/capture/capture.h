/* A capture decides which rows a run reads, and what the position is afterwards. */
#ifndef IL_CAPTURE_CAPTURE_H
#define IL_CAPTURE_CAPTURE_H

#include "base/moment.h"
#include "lane/plan.h"
#include "table/keys.h"

#include <incload/capture.h>

typedef struct il_reading il_reading;

/* The operations are called in this order. All but `plan` are optional. */
typedef struct il_capture_kind {
    il_scope gives;         /* on an ordinary run */
    bool needs_snapshot;    /* even where it is alone, and reads on the target's connection */
    bool waits_for_writers; /* of the source's server, which may be the target's too */
    bool rereads;           /* it can be asked for more rows than have changed */

    /* Before any transaction or lock: looks at what is kept outside the target. */
    bool (*recall)(il_reading *reading);

    /* Changes what columns the origin has, before any is chosen. */
    bool (*describe)(il_reading *reading);
    /* Resolves its names in the origin. */
    bool (*open)(il_reading *reading);

    /* Before the source's snapshot is taken. */
    bool (*sample)(il_reading *reading);

    /* In the snapshot: sets the plan, and the position that is saved with the rows. */
    bool (*plan)(il_reading *reading);

    /* After the target's commit. Doing it twice, or never, must be harmless. */
    bool (*acknowledge)(il_reading *reading);
    /* Instead of a run, after `recall`: removes what it keeps in the source. */
    bool (*uninstall)(il_reading *reading);
    /* Frees what is not the context's, however far the run came. */
    void (*close)(il_reading *reading);
} il_capture_kind;

typedef struct il_window {
    enum { IL_WINDOW_UNSET, IL_WINDOW_GIVEN, IL_WINDOW_ROLLING } kind;
    const char *from;
    const char *to;
    uint32_t count;
    incload_period period;
    const char *zone;
} il_window;

typedef struct il_attached {
    incload_capture *capture;
    struct il_attached *next;
} il_attached;

struct incload_capture {
    il_object object;
    const il_capture_kind *kind;
    incload_source *source;
    incload_watermark *watermark;
    const char *column; /* of a batch, window or image */
    il_window window;
    struct {
        uint32_t prune_days;
        const char *modification_number;
        const char *view;
    } image;
    incload_subscription *subscription;
    const char *slot;
    uint32_t step;
    il_attached *related;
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
    bool has_moved;   /* the host vouches that the source is the same data elsewhere */
    bool from_start;  /* the position is void */
    bool starts_over; /* the target has none of what was delivered */
    bool rebinds;
    bool odbc_only;
    bool is_dry;       /* nothing in the source may change */
    bool is_exhausted; /* the host has supplied no row */
    il_columns key;    /* the pipeline's, as columns of the origin and without the partition */
    const il_appetite *appetite;
    const il_keys *requested;
    il_reading *first; /* the readings of the run */
    il_reading *next;

    il_columns joins;   /* for a related table: its columns that join */
    const char *joiner; /* and a name for it within the pipeline */
    struct il_related *related;

    const il_column *cursor;
    const char *label; /* what it follows, if that is more than a cursor */
    uint64_t lag;
    il_plan plan;
    il_position after;
    void *own; /* the kind's */
};

extern const il_capture_kind il_capture_by_delta;

incload_capture *il_capture_new(const il_capture_kind *kind, incload_source *source);
bool il_capture_check(il_context *cx, const incload_capture *capture);

/* The connection that the capture needs beside its source, or NULL. */
incload_db *il_capture_store(const incload_capture *capture);

/* Whether a setting suits the capture; if not, that is the object's mistake. */
bool il_capture_is(incload_capture *capture, const il_capture_kind *kind, const char *complaint);

/* Opens the origin, and has the capture resolve its names. */
bool il_reading_open(il_reading *reading, incload_db *db, il_partition partition);

/* ---- related.c: the kind's operations, for the capture and its related tables ---- */

bool il_reading_sample(il_reading *reading);
bool il_reading_plan(il_reading *reading);
bool il_reading_acknowledge(il_reading *reading);
bool il_reading_uninstall(il_reading *reading);

#endif
