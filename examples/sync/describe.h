/* From flags to the objects of load.h. */
#ifndef SYNC_DESCRIBE_H
#define SYNC_DESCRIBE_H

/* The VALUE of --batch, once the pipeline is described. */
extern const char *batch;

void open_target(void);
void describe_pipeline(void);

/* Reading a history table takes no source, and is the same for all five strategies. */
void describe_history_table(void);

/* Looking after a change set takes no target or strategy. */
void describe_change_set(void);

/* Add --table to the change set. */
void describe_published_table(void);

#endif
