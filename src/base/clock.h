/* Measuring and spending time. */
#ifndef IL_BASE_CLOCK_H
#define IL_BASE_CLOCK_H

/* Seconds on a clock that never goes back. */
double il_now(void);
void il_pause(unsigned milliseconds);

#endif
