/* A thread that finds time slices which run long while other clients share their loop, and has
 * that loop taken over. A request pays nothing to be watched: it reads no clock and sets no timer.
 */
#ifndef CAROM_SERVER_NET_WATCHDOG_H
#define CAROM_SERVER_NET_WATCHDOG_H

#include "server/net/worker.h"

typedef struct watchdog {
    worker *workers;
    size_t count;
    uint64_t *seen; /* each worker's slice number at the last look */
    uv_thread_t thread;
    uv_sem_t alarm;
    atomic_bool asleep, ending;
} watchdog;

/* The workers are all zero or running. Returns 0, or an error of libuv's and leaves nothing to
 * stop. */
int watchdog_start(watchdog *watchdog, worker *workers, size_t count);
void watchdog_stop(watchdog *watchdog);

/* It sleeps while there is nothing to watch. Call this after a slice has begun on that worker, or a
 * client was added to it. */
static inline void watchdog_alert(watchdog *watchdog, const worker *worker)
{
    if (watchdog->asleep && worker_is_shared(worker) && atomic_exchange(&watchdog->asleep, false)) {
        uv_sem_post(&watchdog->alarm);
    }
}

#endif
