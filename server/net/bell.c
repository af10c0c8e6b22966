#include "server/net/bell.h"

#include <errno.h>
#include <unistd.h>

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    bell *bell = poll->data;
    char rings[256];
    if (read(bell->pipe[0], rings, sizeof rings) > 0) bell->heard(bell->user);
}

int bell_init(bell *bell, uv_loop_t *loop, void (*heard)(void *user), void *user)
{
    *bell = (struct bell){.pipe = {-1, -1}, .heard = heard, .user = user};
    int status = uv_pipe(bell->pipe, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE);
    if (status == 0) status = uv_poll_init(loop, &bell->poll, bell->pipe[0]);
    bell->poll.data = bell;
    return status == 0 ? uv_poll_start(&bell->poll, UV_READABLE, on_readable) : status;
}

/* The loop may find the message, act on it and end before the ring, so ringers are counted. A full
 * pipe is no failure: the loop is sure to wake. */
void bell_unlock_and_ring(bell *bell, uv_mutex_t *mutex)
{
    bell->ringers++;
    uv_mutex_unlock(mutex);
    while (write(bell->pipe[1], "", 1) < 0 && errno == EINTR) continue;
    bell->ringers--;
}

void bell_free(bell *bell)
{
    while (bell->ringers) uv_sleep(1);
    if (bell->pipe[0] < 0) return;
    close(bell->pipe[0]);
    close(bell->pipe[1]);
}
