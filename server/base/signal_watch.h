/* Hears SIGINT and SIGTERM while the server starts, when its own loop is not yet running. That loop
 * hears them too, once it does. */
#ifndef CAROM_SERVER_BASE_SIGNAL_WATCH_H
#define CAROM_SERVER_BASE_SIGNAL_WATCH_H

#include <stdbool.h>
#include <uv.h>

typedef struct signal_watch {
    uv_loop_t loop;
    uv_signal_t interrupt, terminate;
    bool signalled;
} signal_watch;

/* Logs why not, and returns false. */
bool signal_watch_start(signal_watch *watch);

/* Whether one has come since the start. */
bool signal_watch_poll(signal_watch *watch);

void signal_watch_stop(signal_watch *watch);

#endif
