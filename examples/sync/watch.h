/* Watching runs: the progress line, the log, timeouts and signals. */
#ifndef SYNC_WATCH_H
#define SYNC_WATCH_H

/* Give load.pipeline its control. From then on SIGINT and SIGTERM cancel its runs. */
void start_watching(void);

/* Leave signals to the system again, so that the control can be freed. */
void stop_watching(void);

/* Take the progress line off the terminal, before anything else is printed. */
void clear_progress(void);

#endif
