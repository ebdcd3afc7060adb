/* The library's own threads. */
#ifndef IL_BASE_THREAD_H
#define IL_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Signals are the host's, so none lands on the new thread. */
bool il_thread_start(pthread_t *thread, void *(*work)(void *), void *argument);

#endif
