/* A thread whose loop keeps some of the connections busy. */
#ifndef CAROM_BENCH_LOAD_THREAD_H
#define CAROM_BENCH_LOAD_THREAD_H

#include <stdatomic.h>

#include "alarm.h"
#include "options.h"
#include "scenario.h"
#include "tally.h"

/* Times are nanoseconds on the clock of uv_hrtime. */
typedef struct schedule {
    const options *options;
    uint64_t start, end;
    uint64_t cutoff; /* requests that are overdue are still sent until this */
    const atomic_int *stop;
} schedule;

typedef struct connection {
    game game;
    carom_client *client;
    uint64_t *started; /* a ring: when each request under way was due */
    double phase;      /* from 0 to 1: its place in each period of the rate */

    /* The rest is its thread's. */
    struct load_thread *thread;
    uint64_t sent, answered;
    bool broken, closed;
    struct watch *watch;
    uv_timer_t timer;
    uv_idle_t again;
} connection;

typedef struct load_thread {
    const schedule *schedule;
    connection *connections; /* in the order of their phases */
    size_t count;

    uv_mutex_t lock; /* guards the next two */
    tally tally;
    uint64_t finished_at; /* 0 until then */

    uv_thread_t handle;
    uv_loop_t loop;
    uv_timer_t patrol;
    fine_alarm pacer;
    uint64_t round;  /* the next request that is due, */
    size_t next_due; /* and whose it is */
    size_t open;
} load_thread;

/* The body of the thread. */
void load_thread_run(void *argument);

#endif
