/* What the runs did: one line of JSON on stdout, and the details on stderr. */
#ifndef SYNC_REPORT_H
#define SYNC_REPORT_H

#include <incload/incload.h>

/* Add a report to the total: catching up with a log can take several runs. */
void add_report(const incload_report *report);

void print_total(void);

/* Return whether the total has missing, extra or differing rows. */
bool tables_differ(void);

/* An incload_key_callback. */
void print_difference(void *context, incload_count difference, size_t count,
                      const char *const *names, const char *const *values);

#endif
