/* What a signal to stop sets going. On SIGTERM a node of a cluster first hands its worlds to the
 * others, and serves meanwhile; then the main loop stops, and what is left is stored. */
#ifndef CAROM_SERVER_SHUTDOWN_H
#define CAROM_SERVER_SHUTDOWN_H

#include "server/host/server.h"

/* All zero until there is a signal. */
typedef struct shutdown_state {
    server *server;
    int signal; /* the first that came */
    bool draining;
    uv_thread_t drainer;
    uv_async_t drained;
    uv_timer_t deadline;
} shutdown_state;

/* Stops `loop`, now or once the drain is over. A later SIGINT cuts the drain short. */
void shutdown_begin(shutdown_state *state, server *server, uv_loop_t *loop, int signal);

/* Once `stopping` is set, and before the loop's handles are closed. */
void shutdown_end_drain(shutdown_state *state);

/* Once no request runs: stores the worlds, and leaves the cluster. False if any that should have
 * been stored was not. */
bool shutdown_finish(const shutdown_state *state, server *server);

#endif
