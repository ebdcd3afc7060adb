/* An image: what a pipeline keeps in the source to tell which recent rows it has delivered.
 *
 *   incload_r_...       the key, stamp and version of each delivered row within the prune period
 *   incload_i_...       the same for the rows of the last increment, and the keys that it deletes
 *   incload_d_...       the keys that were deleted or changed, which a trigger writes
 *   incload_image_...   which increment was built last, and which was synced into the first table
 */
#ifndef IL_CAPTURE_IMAGE_H
#define IL_CAPTURE_IMAGE_H

#include "capture/cursor.h"
#include "capture/follower.h"

typedef struct il_image {
    il_follower follower;
    il_sql source; /* the scope of its schema */
    const char *schema;
    const char *id;
    il_recorder recorder;
    il_cursor cursor;
    /* Binds $delivered, $increment, $control, $key, $version, and $matches(alias): that a row of
     * the first two is the source's row as it is now. */
    il_sql sql;
    il_column version;
    const char *notes; /* of the increment that the position stands for */
    uint64_t built_at; /* $oldest_open before this run built it; 0 if unknown */
    bool is_built;     /* by this run */
    bool is_missing;   /* and a dry run cannot install it */
    bool deletes_only; /* a listed key is not looked up */
} il_image;

/* An increment, as much as its sync needs. */
typedef struct il_increment {
    const char *name;
    const char *floor; /* rows from here on are kept in the image */
    il_spans deletes;
    bool is_whole; /* it has every recent row, and replaces the image */
} il_increment;

/* Names its tables, which may not exist. */
bool il_image_name(il_image *image, il_reading *reading, const char *id);
/* Installs it anew unless it is sound and suits the settings. Sets the names in its control row. */
bool il_image_ensure(il_image *image, const char **built, const char **synced);
/* Binds $is_recent and $is_pending, for the rows from @p floor on. */
void il_image_bind_floor(il_image *image, const char *floor);
bool il_image_build(il_image *image, const il_increment *increment);
bool il_image_sync(il_image *image, const il_increment *increment);
bool il_image_drop(il_image *image);

#endif
