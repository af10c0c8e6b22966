/* Wakes a loop from another thread.
 *
 * It is not a uv_async_t, because a loop that preempts the ringer of one of those yields to it, and
 * then waits out the rest of its time slice: milliseconds, if the ringer is writing a snapshot. */
#ifndef CAROM_SERVER_NET_BELL_H
#define CAROM_SERVER_NET_BELL_H

#include <stdatomic.h>
#include <uv.h>

typedef struct bell {
    uv_poll_t poll; /* the owner closes it with the loop's other handles */
    uv_file pipe[2];
    atomic_int ringers;
    void (*heard)(void *user);
    void *user;
} bell;

/* Returns 0 or an error of libuv's. Either way it has to be freed. */
int bell_init(bell *bell, uv_loop_t *loop, void (*heard)(void *user), void *user);

/* `mutex` guards the message that was left for the loop. Rings may be heard as one. */
void bell_unlock_and_ring(bell *bell, uv_mutex_t *mutex);

void bell_free(bell *bell);

#endif
