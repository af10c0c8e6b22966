/* A timer for a libuv loop that is finer than libuv's milliseconds, where the system has one. A
 * request's latency counts from when it is due, so a late timer would be blamed on the server. */
#ifndef CAROM_BENCH_ALARM_H
#define CAROM_BENCH_ALARM_H

#include <uv.h>

typedef struct fine_alarm {
    union {
        uv_poll_t poll;
        uv_timer_t timer;
    } handle;
    int descriptor;
    void (*ring)(void *user);
    void *user;
} fine_alarm;

/* Returns 0, or an error of libuv's. */
int alarm_init(fine_alarm *alarm, uv_loop_t *loop, void (*ring)(void *user), void *user);

/* `when` is on the clock of uv_hrtime. */
void alarm_set(fine_alarm *alarm, uint64_t when);

void alarm_close(fine_alarm *alarm);

#endif
