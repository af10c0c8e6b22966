#include "server/net/wakeup_pipe.h"

#include <errno.h>
#include <unistd.h>

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status;
    (void)events;
    wakeup_pipe *wakeup = poll->data;
    char bytes[256];
    if (read(wakeup->pipe[0], bytes, sizeof bytes) > 0) wakeup->on_wakeup(wakeup->user);
}

int wakeup_pipe_init(wakeup_pipe *wakeup, uv_loop_t *loop, void (*on_wakeup)(void *user),
                     void *user)
{
    *wakeup = (struct wakeup_pipe){.pipe = {-1, -1}, .on_wakeup = on_wakeup, .user = user};
    int status = uv_pipe(wakeup->pipe, UV_NONBLOCK_PIPE, UV_NONBLOCK_PIPE);
    if (status == 0) status = uv_poll_init(loop, &wakeup->poll, wakeup->pipe[0]);
    wakeup->poll.data = wakeup;
    return status == 0 ? uv_poll_start(&wakeup->poll, UV_READABLE, on_readable) : status;
}

/* The loop may find the message, act on it and end before the write, so senders are counted. A full
 * pipe is no failure: the loop is sure to wake. */
void wakeup_pipe_unlock_and_send(wakeup_pipe *wakeup, uv_mutex_t *mutex)
{
    wakeup->senders++;
    uv_mutex_unlock(mutex);
    while (write(wakeup->pipe[1], "", 1) < 0 && errno == EINTR) continue;
    wakeup->senders--;
}

void wakeup_pipe_free(wakeup_pipe *wakeup)
{
    while (wakeup->senders) uv_sleep(1);
    if (wakeup->pipe[0] < 0) return;
    close(wakeup->pipe[0]);
    close(wakeup->pipe[1]);
}
