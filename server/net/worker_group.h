/* All the loops, and the threads that run them and their requests. */
#ifndef CAROM_SERVER_NET_WORKER_GROUP_H
#define CAROM_SERVER_NET_WORKER_GROUP_H

#include "server/net/roll_call.h"
#include "server/net/watchdog.h"

enum {
    MAX_LONG_SLICES = 128, /* at once; a further one keeps its loop until one of them ends */
    MAX_POOL_JOBS = 128,   /* at once; further ones wait in line */
};

typedef struct worker_group {
    server *server;
    worker *workers;
    size_t count;
    thread_pool loop_threads, pool;
    watchdog watchdog;
    roll_call roll_call;
    uv_sem_t loop_ended;
} worker_group;

/* Starts --threads loops. Returns 0 or an error of libuv's. Either way it has to be stopped. */
int worker_group_start(worker_group *group, server *server);

/* The loops answer what has arrived, and end. Their counts of requests last until
 * worker_group_free. Both may be given a group that is all zero. */
void worker_group_stop(worker_group *group);
void worker_group_free(worker_group *group);

#endif
