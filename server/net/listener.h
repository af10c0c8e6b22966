/* The listening sockets, which hand each client to the worker that has the fewest. */
#ifndef CAROM_SERVER_NET_LISTENER_H
#define CAROM_SERVER_NET_LISTENER_H

#include "server/net/worker_group.h"

typedef struct listener {
    server *server;
    worker_group *workers;
    socket_handle tcp, unix_socket;
    struct sockaddr_storage address; /* as bound */
} listener;

/* Binds, and sets the server's port. Clients are accepted once `loop` runs. Logs why not; the
 * sockets close with the loop's other handles. */
bool listener_open(listener *listener, uv_loop_t *loop, server *server, worker_group *workers);

/* The bound address, with another port. */
struct sockaddr_storage listener_address(const listener *listener, uint64_t port);

void listener_announce(const listener *listener);

#endif
