/* A watermark reads all its recent rows again when one of them changes. For a related table that
 * would bring in all their partners, so it remembers a digest of each, if they are not too many. */
#ifndef IL_CAPTURE_PARTNERS_H
#define IL_CAPTURE_PARTNERS_H

#include "capture/watermark.h"

/* After a related watermark's plan. Returns the condition for the rows that are really new, or NULL
 * if there are none or it is not @p wanted; and brings the digests up to date. */
const char *il_partners_narrow(il_reading *related, bool wanted, const char **digests);

#endif
