#include "server/base/signal_watch.h"

#include <signal.h>

#include "server/base/log.h"

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    ((signal_watch *)handle->loop->data)->signalled = true;
}

/* Once a loop is made, its signal handles cannot fail. */
bool signal_watch_start(signal_watch *watch)
{
    *watch = (signal_watch){.signalled = false};
    const int failure = uv_loop_init(&watch->loop);
    if (failure) {
        log_line(LOG_ERROR, "cannot start a loop: %s", uv_strerror(failure));
        return false;
    }
    watch->loop.data = watch;
    uv_signal_init(&watch->loop, &watch->interrupt);
    uv_signal_init(&watch->loop, &watch->terminate);
    uv_signal_start(&watch->interrupt, on_signal, SIGINT);
    uv_signal_start(&watch->terminate, on_signal, SIGTERM);
    return true;
}

bool signal_watch_poll(signal_watch *watch)
{
    uv_run(&watch->loop, UV_RUN_NOWAIT);
    return watch->signalled;
}

void signal_watch_stop(signal_watch *watch)
{
    uv_close((uv_handle_t *)&watch->interrupt, NULL);
    uv_close((uv_handle_t *)&watch->terminate, NULL);
    uv_run(&watch->loop, UV_RUN_DEFAULT);
    uv_loop_close(&watch->loop);
}
