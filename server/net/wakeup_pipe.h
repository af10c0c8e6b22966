/* Wakes a loop from another thread.
 *
 * It is not a uv_async_t, because a loop that preempts the sender of one of those yields to it, and
 * then waits out the rest of its time slice: milliseconds, if the sender is writing a snapshot. */
#ifndef CAROM_SERVER_NET_WAKEUP_PIPE_H
#define CAROM_SERVER_NET_WAKEUP_PIPE_H

#include <stdatomic.h>
#include <uv.h>

typedef struct wakeup_pipe {
    uv_poll_t poll; /* the owner closes it with the loop's other handles */
    uv_file pipe[2];
    atomic_int senders;
    void (*on_wakeup)(void *user);
    void *user;
} wakeup_pipe;

/* Returns 0 or an error of libuv's. Either way it has to be freed. */
int wakeup_pipe_init(wakeup_pipe *wakeup, uv_loop_t *loop, void (*on_wakeup)(void *user),
                     void *user);

/* `mutex` guards the message that was left for the loop. Several wakeups may arrive as one. */
void wakeup_pipe_unlock_and_send(wakeup_pipe *wakeup, uv_mutex_t *mutex);

void wakeup_pipe_free(wakeup_pipe *wakeup);

#endif
