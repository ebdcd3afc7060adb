/* SQL that the host wrote, made fit to go inside another statement. */
#ifndef IL_TABLE_QUERY_H
#define IL_TABLE_QUERY_H

#include "base/template.h"

/* Drops comments, which confuse the drivers, and a closing semicolon. Replaces the markers :low
 * and :high, outside quotes, and says whether there were any. */
const char *il_query_embed(const il_sql *sql, const char *text, const char *low, const char *high,
                           bool *has_markers);

#endif
